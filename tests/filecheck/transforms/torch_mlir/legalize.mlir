// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// torch-mlir's own maximum would drop a NaN in %x.
// CHECK-LABEL: @maximum_of_floats
// CHECK-NEXT: %[[LARGER:.*]] = aten.gt.Tensor(%x, %y)
// CHECK-NEXT: %[[NAN:.*]] = aten.ne.Tensor(%x, %x)
// CHECK-NEXT: %[[FIRST:.*]] = aten.bitwise_or.Tensor(%[[LARGER]], %[[NAN]])
// CHECK-NEXT: aten.where.self(%[[FIRST]], %x, %y) {scope = "Net"}
func.func @maximum_of_floats(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %z = aten.maximum(%x, %y) {scope = "Net"} : tensor<4xf32>
  return %z : tensor<4xf32>
}

// -----

// CHECK-LABEL: @trusted_ops_stay
// CHECK-NEXT: %y = aten.maximum(%n, %n)
// CHECK-NEXT: %z = aten.linear(%x, %x)
// CHECK-NEXT: %g = aten.gelu(%z)
func.func @trusted_ops_stay(%n: tensor<4xi64>, %x: tensor<2x2xf32>) -> (tensor<4xi64>, tensor<2x2xf32>) {
  %y = aten.maximum(%n, %n) : tensor<4xi64>
  %z = aten.linear(%x, %x) : tensor<2x2xf32>
  %g = aten.gelu(%z) : tensor<2x2xf32>
  return %y, %g : tensor<4xi64>, tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @decomposed_and_renamed
// CHECK:      %[[TWO:.*]] = prim.constant #prim.dense<f32[] [2.0]>
// CHECK:      aten.mul.Tensor(%x, %[[TWO]])
// CHECK:      aten.slice.Tensor
// CHECK:      aten.sub.Tensor({{.*}}) {scope = "Net/Delta[d]"} : tensor<3xf32>
func.func @decomposed_and_renamed(%x: tensor<4xf32>) -> tensor<3xf32> {
  %two = prim.constant 2 : !prim.int
  %copy = aten.clone(%x) : tensor<4xf32>
  %y = aten.mul.Scalar(%copy, %two) : tensor<4xf32>
  %z = aten.diff(%y) {scope = "Net/Delta[d]"} : tensor<3xf32>
  return %z : tensor<3xf32>
}

// -----

// CHECK-LABEL: @half_precision_is_widened
// CHECK:      %[[WIDE:.*]] = aten.to.dtype(%x, {{.*}} : tensor<4xf32>
// CHECK-NEXT: %[[EXP:.*]] = aten.exp(%[[WIDE]])
// CHECK:      aten.to.dtype(%[[EXP]], {{.*}} : tensor<4xf16>
func.func @half_precision_is_widened(%x: tensor<4xf16>) -> tensor<4xf16> {
  %y = aten.exp(%x) : tensor<4xf16>
  return %y : tensor<4xf16>
}

// -----

// CHECK-LABEL: @no_elements
// CHECK:      %[[EMPTY:.*]] = prim.constant #prim.dense<f32[0] []>
// CHECK:      prim.list(%x, %x)
// CHECK:      return %[[EMPTY]],
func.func @no_elements(%x: tensor<4xf32>, %none: tensor<0xf32>) -> (tensor<0xf32>, tensor<8xf32>) {
  %y = aten.exp(%none) : tensor<0xf32>
  %pieces = prim.list(%x, %y, %x) : !prim.list<!prim.tensor>
  %z = aten.cat(%pieces) : tensor<8xf32>
  return %y, %z : tensor<0xf32>, tensor<8xf32>
}
