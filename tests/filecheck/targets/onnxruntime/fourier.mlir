// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// The filter, the signal and the way back are transformed at 16, the first power of two from 2 * 6 - 1.
// CHECK-LABEL: @known_lengths
func.func @known_lengths(%six: tensor<3x6x2xf32>, %eight: tensor<3x8x2xf32>) -> (tensor<3x6x2xf32>, tensor<3x8x2xf32>) {
  // CHECK: onnx.DFT({{.*}} : tensor<1x16x2xf32>
  // CHECK: onnx.DFT({{.*}} : tensor<3x16x2xf32>
  // CHECK: onnx.DFT({{.*}}inverse = 1{{.*}} : tensor<3x16x2xf32>
  // CHECK: %b = onnx.DFT(%eight)
  %a = onnx.DFT(%six) : tensor<3x6x2xf32>
  %b = onnx.DFT(%eight) : tensor<3x8x2xf32>
  return %a, %b : tensor<3x6x2xf32>, tensor<3x8x2xf32>
}

// CHECK-LABEL: @unknown_length
func.func @unknown_length(%x: tensor<1x?x1xf32>) -> tensor<1x?x2xf32> {
  // CHECK:         onnx.If
  // CHECK-NEXT:    onnx.DFT(%x)
  // CHECK-COUNT-3: onnx.DFT
  %y = onnx.DFT(%x) {inverse = 1} : tensor<1x?x2xf32>
  return %y : tensor<1x?x2xf32>
}

// CHECK-LABEL: @length_as_an_input
func.func @length_as_an_input(%x: tensor<1x8x2xf32>, %length: tensor<i64>) -> tensor<1x?x2xf32> {
  // CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 11}
  // CHECK-NEXT: onnx.DFT(%[[WIDE]], %length)
  %y = onnx.DFT(%x, %length) : tensor<1x?x2xf32>
  return %y : tensor<1x?x2xf32>
}
