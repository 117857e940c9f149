// RUN: torchdown-opt %s -p 'onnx-legalize{opset=21}' | filecheck %s --check-prefixes CHECK,NEW
// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s --check-prefixes CHECK,OLD

// CHECK-LABEL: @four_bits
func.func @four_bits() -> tensor<1x4xf32> {
  // NEW: %[[LEVELS:.*]] = onnx.OpaqueConstant #prim.computed<u8[2]
  // NEW: %y = onnx.DequantizeLinear(%[[LEVELS]], {{.*}}) {axis = 1, block_size = 2}
  // OLD: onnx.DequantizeLinear(%levels, %scales) {axis = 0}
  %levels = onnx.Constant #prim.dense<i8[2,2] [-8, 7, 0, 1]> : tensor<2x2xi8>
  %scales = onnx.Constant #prim.dense<f32[2] [0.5, 2.0]> : tensor<2xf32>
  %shape = onnx.Constant #prim.dense<i64[2] [1, 4]> : tensor<2xi64>
  %groups = onnx.DequantizeLinear(%levels, %scales) {axis = 0} : tensor<2x2xf32>
  %y = onnx.Reshape(%groups, %shape) : tensor<1x4xf32>
  return %y : tensor<1x4xf32>
}

// CHECK-LABEL: @a_zero_point_of_five_bits
func.func @a_zero_point_of_five_bits() -> tensor<1x4xf32> {
  // NEW-NOT: OpaqueConstant
  // NEW:     block_size = 2
  %levels = onnx.Constant #prim.dense<i8[2,2] [-8, 7, 0, 1]> : tensor<2x2xi8>
  %scales = onnx.Constant #prim.dense<f32[2] [0.5, 2.0]> : tensor<2xf32>
  %zeros = onnx.Constant #prim.dense<i8[2] [0, 8]> : tensor<2xi8>
  %shape = onnx.Constant #prim.dense<i64[2] [1, 4]> : tensor<2xi64>
  %groups = onnx.DequantizeLinear(%levels, %scales, %zeros) {axis = 0} : tensor<2x2xf32>
  %y = onnx.Reshape(%groups, %shape) : tensor<1x4xf32>
  return %y : tensor<1x4xf32>
}

// CHECK-LABEL: @groups_that_cross_rows
func.func @groups_that_cross_rows() -> tensor<3x2xf32> {
  // CHECK: onnx.DequantizeLinear(%levels, %scales) {axis = 0}
  %levels = onnx.Constant #prim.dense<i8[2,3] [1, 2, 3, 4, 5, 6]> : tensor<2x3xi8>
  %scales = onnx.Constant #prim.dense<f32[2] [0.5, 2.0]> : tensor<2xf32>
  %shape = onnx.Constant #prim.dense<i64[2] [3, 2]> : tensor<2xi64>
  %groups = onnx.DequantizeLinear(%levels, %scales) {axis = 0} : tensor<2x3xf32>
  %y = onnx.Reshape(%groups, %shape) : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @embedding
func.func @embedding(%ids: tensor<3xi64>) -> tensor<3x4xf32> {
  // CHECK: onnx.Gather({{.*}}, %ids) : tensor<3x4xi8>
  // CHECK: onnx.DequantizeLinear({{.*}}) {axis = 0} : tensor<6x2xf32>
  %levels = onnx.Constant #prim.dense<i8[4,2] [1, 2, 3, 4, 5, 6, 7, 8]> : tensor<4x2xi8>
  %scales = onnx.Constant #prim.dense<f32[4] [0.5, 2.0, 1.0, 4.0]> : tensor<4xf32>
  %shape = onnx.Constant #prim.dense<i64[2] [2, 4]> : tensor<2xi64>
  %groups = onnx.DequantizeLinear(%levels, %scales) {axis = 0} : tensor<4x2xf32>
  %table = onnx.Reshape(%groups, %shape) : tensor<2x4xf32>
  %y = onnx.Gather(%table, %ids) : tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}

// CHECK-LABEL: @embedding_of_halves
func.func @embedding_of_halves(%ids: tensor<3xi64>) -> tensor<3x2xf16> {
  // CHECK: onnx.Gather(%levels,
  // CHECK: %[[ROWS:.*]] = onnx.DequantizeLinear
  // CHECK: onnx.Cast(%[[ROWS]]) {to = 10} : tensor<3x2xf16>
  %levels = onnx.Constant #prim.dense<i8[2,2] [1, 2, 3, 4]> : tensor<2x2xi8>
  %scales = onnx.Constant #prim.dense<f32[2] [0.5, 2.0]> : tensor<2xf32>
  %real = onnx.DequantizeLinear(%levels, %scales) {axis = 0} : tensor<2x2xf32>
  %table = onnx.Cast(%real) {to = 10} : tensor<2x2xf16>
  %y = onnx.Gather(%table, %ids) : tensor<3x2xf16>
  return %y : tensor<3x2xf16>
}
