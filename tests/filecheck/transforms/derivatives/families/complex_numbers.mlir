// RUN: torchdown-opt %s -p differentiate | filecheck %s

// CHECK-LABEL: @parts(
// CHECK-DAG:   aten.conj_physical(
// CHECK-DAG:   aten.real(
func.func @parts(%x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = aten.complex(%x, %y) : tensor<3xcomplex<f32>>
  %1 = aten.polar(%x, %y) : tensor<3xcomplex<f32>>
  %2 = aten.mul.Tensor(%0, %1) : tensor<3xcomplex<f32>>
  %3 = aten.imag(%2) : tensor<3xf32>
  %outputs = prim.list(%3) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dy = prim.unpack(%all) : tensor<3xf32>, tensor<3xf32>
  return %dx, %dy : tensor<3xf32>, tensor<3xf32>
}
