// RUN: torchdown-opt %s -p onnx-fuse | filecheck %s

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

// CHECK-LABEL: @gelu
// CHECK-NEXT: onnx.Gelu(%x)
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
