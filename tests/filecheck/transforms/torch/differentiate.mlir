// RUN: torchdown-opt %s -p differentiate | filecheck %s

// The gradient of a product is computed where it is asked for, in the scope of the product.
// CHECK-LABEL: @square
// CHECK:       %[[ONES:.*]] = aten.ones_like(%y) {scope = "Net"}
// CHECK-NEXT:  %[[SLOPE:.*]] = aten.mul.Tensor(%[[ONES]], %w) {scope = "Net/Scale[scale]"}
// CHECK-NEXT:  %[[CONSTANT:.*]] = aten.detach(%[[SLOPE]])
// CHECK-NEXT:  func.return %[[CONSTANT]]
func.func @square(%x: tensor<3xf32>, %w: tensor<3xf32>) -> tensor<3xf32> {
  %y = aten.mul.Tensor(%x, %w) {scope = "Net/Scale[scale]"} : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) {scope = "Net"} : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}
