// RUN: torchdown-opt %s -p onnx-fuse | filecheck %s --check-prefixes CHECK,NEW
// RUN: torchdown-opt %s --opset 13 -p onnx-fuse | filecheck %s --check-prefixes CHECK,OLD

// CHECK-LABEL: @conv_batch_norm
// CHECK-NEXT: %[[W:.*]] = onnx.Constant #prim.dense<f32[1,1,1] [6.0]> {name = "conv.weight.folded"
// CHECK-NEXT: %[[B:.*]] = onnx.Constant #prim.dense<f32[1] [-4.0]> {name = "conv.bias.folded"
// CHECK-NEXT: onnx.Conv(%x, %[[W]], %[[B]]) {scope = "Net/Conv1d[conv]"}
// CHECK-NEXT: return
func.func @conv_batch_norm(%x: tensor<1x1x5xf32>) -> tensor<1x1x5xf32> {
  %w = onnx.Constant #prim.dense<f32[1,1,1] [3.0]> {name = "conv.weight"} : tensor<1x1x1xf32>
  %four = onnx.Constant #prim.dense<f32[1] [4.0]> : tensor<1xf32>
  %c = onnx.Conv(%x, %w) {scope = "Net/Conv1d[conv]"} : tensor<1x1x5xf32>
  %y = onnx.BatchNormalization(%c, %four, %four, %four, %four) {epsilon = 0.0, scope = "Net/BatchNorm1d[bn]"} : tensor<1x1x5xf32>
  return %y : tensor<1x1x5xf32>
}

// CHECK-LABEL: @conv_with_two_readers
// CHECK: onnx.BatchNormalization
func.func @conv_with_two_readers(%x: tensor<1x1x5xf32>) -> (tensor<1x1x5xf32>, tensor<1x1x5xf32>) {
  %w = onnx.Constant #prim.dense<f32[1,1,1] [3.0]> : tensor<1x1x1xf32>
  %four = onnx.Constant #prim.dense<f32[1] [4.0]> : tensor<1xf32>
  %c = onnx.Conv(%x, %w) : tensor<1x1x5xf32>
  %y = onnx.BatchNormalization(%c, %four, %four, %four, %four) : tensor<1x1x5xf32>
  return %c, %y : tensor<1x1x5xf32>, tensor<1x1x5xf32>
}

// CHECK-LABEL: @gemm
// CHECK-NEXT: onnx.Gemm(%x, %w, %bias) {transB = 1, scope = "Net/Linear[fc]"}
// CHECK-NEXT: return
func.func @gemm(%x: tensor<2x3xf32>, %w: tensor<4x3xf32>, %bias: tensor<4xf32>) -> tensor<2x4xf32> {
  %t = onnx.Transpose(%w) : tensor<3x4xf32>
  %p = onnx.MatMul(%x, %t) {scope = "Net/Linear[fc]"} : tensor<2x4xf32>
  %y = onnx.Add(%bias, %p) {scope = "Net"} : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// Gemm cannot broadcast its product.
// CHECK-LABEL: @bias_larger_than_product
// CHECK-NEXT: onnx.MatMul
func.func @bias_larger_than_product(%x: tensor<1x3xf32>, %w: tensor<3x4xf32>, %bias: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %p = onnx.MatMul(%x, %w) : tensor<1x4xf32>
  %y = onnx.Add(%p, %bias) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @gelu
// NEW-NEXT: onnx.Gelu(%x)
// OLD: onnx.Erf
func.func @gelu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %root = onnx.Constant #prim.dense<f32[] [1.4142135]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %half = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %a = onnx.Div(%x, %root) : tensor<4xf32>
  %b = onnx.Erf(%a) : tensor<4xf32>
  %c = onnx.Add(%one, %b) : tensor<4xf32>
  %d = onnx.Mul(%x, %half) : tensor<4xf32>
  %y = onnx.Mul(%d, %c) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @nearly_gelu
// CHECK: onnx.Erf
func.func @nearly_gelu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %root = onnx.Constant #prim.dense<f32[] [1.41]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %half = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %a = onnx.Div(%x, %root) : tensor<4xf32>
  %b = onnx.Erf(%a) : tensor<4xf32>
  %c = onnx.Add(%one, %b) : tensor<4xf32>
  %d = onnx.Mul(%x, %half) : tensor<4xf32>
  %y = onnx.Mul(%d, %c) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// 300 * 300 is no f16, but 300 * 2 is.
// CHECK-LABEL: @range_of_f16
// CHECK: onnx.Mul
// CHECK: f16[1,1,1] [600.0]
// CHECK-NOT: onnx.Mul
// CHECK: return
func.func @range_of_f16(%x: tensor<1x1x5xf16>) -> (tensor<1x1x5xf16>, tensor<1x1x5xf16>) {
  %large = onnx.Constant #prim.dense<f16[1,1,1] [300.0]> : tensor<1x1x1xf16>
  %small = onnx.Constant #prim.dense<f16[1,1,1] [2.0]> : tensor<1x1x1xf16>
  %a = onnx.Conv(%x, %large) : tensor<1x1x5xf16>
  %y = onnx.Mul(%a, %large) : tensor<1x1x5xf16>
  %b = onnx.Conv(%x, %large) : tensor<1x1x5xf16>
  %z = onnx.Mul(%b, %small) : tensor<1x1x5xf16>
  return %y, %z : tensor<1x1x5xf16>, tensor<1x1x5xf16>
}
