// RUN: torchdown-opt %s -p onnx-fold,onnx-fold,onnx-dce | filecheck %s

// ONNX's inference counts a fourth window, which would start in the padding.
// CHECK-LABEL: @disputed
// CHECK:      %[[POOLED:.*]] = onnx.MaxPool(%x) {{.*}} : tensor<1x1x?xf32>
// CHECK-NEXT: onnx.Reshape(%[[POOLED]], {{.*}} : tensor<1x1x3xf32>
// CHECK-NEXT: return
func.func @disputed(%x: tensor<1x1x5xf32>) -> tensor<1x1x?xf32> {
  %y = onnx.MaxPool(%x) {kernel_shape = [2], strides = [2], pads = [1, 1], ceil_mode = 1} : tensor<1x1x?xf32>
  return %y : tensor<1x1x?xf32>
}

// CHECK-LABEL: @agreed
// CHECK-NOT: onnx.Reshape
func.func @agreed(%x: tensor<1x1x6xf32>) -> tensor<1x1x?xf32> {
  %y = onnx.MaxPool(%x) {kernel_shape = [2], strides = [2], pads = [1, 1], ceil_mode = 1} : tensor<1x1x?xf32>
  return %y : tensor<1x1x?xf32>
}
