// RUN: torchdown-opt %s -p differentiate | filecheck %s

// CHECK-LABEL: @mean_of_a_draw(
// CHECK:       %[[ZEROS:.*]] = aten.zeros_like(
// CHECK:       %dx = aten.detach(%[[ZEROS]])
func.func @mean_of_a_draw(%x: tensor<3xf32>) -> (tensor<3xf32>) {
  %y = aten.normal.Tensor_float(%x) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<3xf32>
  return %dx : tensor<3xf32>
}
