// RUN: torchdown-opt %s -p differentiate | filecheck %s

// CHECK-LABEL: @by_backward_ops(
// CHECK-DAG:   aten.threshold_backward(
// CHECK-DAG:   aten.silu_backward(
// CHECK-DAG:   aten.hardtanh_backward(
// CHECK-DAG:   aten.gelu_backward(
// CHECK-DAG:   aten.elu_backward(
// CHECK-DAG:   aten.softplus_backward(
// CHECK-DAG:   aten.softshrink_backward(
func.func @by_backward_ops(%x: tensor<3xf32>) -> (tensor<3xf32>) {
  %0 = aten.relu(%x) : tensor<3xf32>
  %1 = aten.silu(%x) : tensor<3xf32>
  %2 = aten.hardtanh(%x) : tensor<3xf32>
  %3 = aten.gelu(%x) : tensor<3xf32>
  %4 = aten.elu(%x) : tensor<3xf32>
  %5 = aten.softplus(%x) : tensor<3xf32>
  %6 = aten.softshrink(%x) : tensor<3xf32>
  %outputs = prim.list(%0, %1, %2, %3, %4, %5, %6) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<3xf32>
  return %dx : tensor<3xf32>
}
