// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @old_linear_layer
// CHECK-NEXT:  %y = aten.linear(%x, %weight, %bias) {scope = "Net/Linear[fc]"} : tensor<2x4xf32>
// CHECK-NEXT:  return %y
func.func @old_linear_layer(%x: tensor<2x3xf32>, %weight: tensor<4x3xf32>, %bias: tensor<4xf32>) -> tensor<2x4xf32> {
  %one = prim.constant 1 : !prim.int
  %copy = aten.contiguous(%x) {scope = "Net"} : tensor<2x3xf32>
  %transposed = aten.t(%weight) {scope = "Net/Linear[fc]"} : tensor<3x4xf32>
  %y = aten.addmm(%bias, %copy, %transposed, %one, %one) {scope = "Net/Linear[fc]"} : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}
