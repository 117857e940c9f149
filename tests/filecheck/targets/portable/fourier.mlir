// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @half_spectra_of_images
func.func @half_spectra_of_images(%x: tensor<2x3x8x1xf32>) -> tensor<2x3x5x2xf32> {
  // CHECK:      %[[ROWS:.*]] = onnx.Reshape(%x, {{.*}} : tensor<6x8x1xf32>
  // CHECK-NEXT: %[[WHOLE:.*]] = onnx.DFT(%[[ROWS]])
  // CHECK-NOT:  onesided
  // CHECK:      %[[HALF:.*]] = onnx.Slice(%[[WHOLE]], {{.*}} : tensor<6x5x2xf32>
  // CHECK:      %y = onnx.Reshape(%[[HALF]]
  %y = onnx.DFT(%x) {onesided = 1} : tensor<2x3x5x2xf32>
  return %y : tensor<2x3x5x2xf32>
}
