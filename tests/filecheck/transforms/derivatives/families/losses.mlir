// RUN: torchdown-opt %s -p differentiate | filecheck %s

// CHECK-LABEL: @cross_entropy(
// CHECK-DAG:   aten.binary_cross_entropy_backward(
// CHECK-DAG:   aten.logit(%x)
func.func @cross_entropy(%x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = aten.binary_cross_entropy(%x, %y) : tensor<f32>
  %outputs = prim.list(%0) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dy = prim.unpack(%all) : tensor<3xf32>, tensor<3xf32>
  return %dx, %dy : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @distances(
// CHECK-DAG:   aten.sign(
// CHECK-DAG:   aten.triu_indices(
func.func @distances(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %0 = prim.constant inf : !prim.float
  %1 = prim.constant none : !prim.none
  %2 = aten._cdist_forward(%x, %x, %0, %1) : tensor<2x2xf32>
  %3 = aten._pdist_forward(%x) : tensor<1xf32>
  %outputs = prim.list(%2, %3) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<2x3xf32>
  return %dx : tensor<2x3xf32>
}
