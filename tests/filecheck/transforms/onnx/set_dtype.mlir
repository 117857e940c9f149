// RUN: torchdown-opt %s -p 'onnx-set-dtype{dtype=f16}' | filecheck %s

// The product is narrow. The mask keeps its value, and the softmax its digits.
// CHECK-LABEL: @attention(%q: tensor<4x8xf16>, %k: tensor<8x4xf16>, %keep: tensor<4x4xi1>) -> tensor<4x4xf16>
// CHECK-NEXT: %scores = onnx.MatMul(%q, %k) : tensor<4x4xf16>
// CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%scores) {to = 1}
// CHECK-NEXT: %lowest = onnx.Constant #prim.dense<f32[] [-1.0e+30]>
// CHECK-NEXT: %masked = onnx.Where(%keep, %[[WIDE]], %lowest)
// CHECK-NEXT: %y = onnx.Softmax(%masked) : tensor<4x4xf32>
// CHECK-NEXT: onnx.Cast(%y) {to = 10}
func.func @attention(%q: tensor<4x8xf32>, %k: tensor<8x4xf32>, %keep: tensor<4x4xi1>) -> tensor<4x4xf32> {
  %scores = onnx.MatMul(%q, %k) : tensor<4x4xf32>
  %lowest = onnx.Constant #prim.dense<f32[] [-1.0e+30]> : tensor<f32>
  %masked = onnx.Where(%keep, %scores, %lowest) : tensor<4x4xf32>
  %y = onnx.Softmax(%masked) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}
