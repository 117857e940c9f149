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

// CHECK-LABEL: @batch_is_copied_for_each_result
func.func @batch_is_copied_for_each_result(%x: tensor<?x1x5xf32, ["n", "", ""]>) -> (tensor<?x1x?xf32>, tensor<?x1x?xi64>) {
  // CHECK-NEXT: %[[TARGET:.*]] = onnx.Constant #prim.dense<i64[3] [0, 1, 3]>
  // CHECK-NEXT: %[[VALUES:[^,]*]], %[[INDICES:.*]] = onnx.MaxPool(%x)
  // CHECK-NEXT: onnx.Reshape(%[[VALUES]], %[[TARGET]]) : tensor<?x1x3xf32
  // CHECK-NEXT: onnx.Reshape(%[[INDICES]], %[[TARGET]]) : tensor<?x1x3xi64
  %y, %where = onnx.MaxPool(%x) {kernel_shape = [2], strides = [2], pads = [1, 1], ceil_mode = 1} : tensor<?x1x?xf32>, tensor<?x1x?xi64>
  return %y, %where : tensor<?x1x?xf32>, tensor<?x1x?xi64>
}

// CHECK-LABEL: @declared_in_full
func.func @declared_in_full(%x: tensor<1x1x5xf32>) -> tensor<1x1x3xf32> {
  // CHECK-NOT: onnx.Reshape
  %y = onnx.MaxPool(%x) {kernel_shape = [2], strides = [2], pads = [1, 1], ceil_mode = 1} : tensor<1x1x3xf32>
  return %y : tensor<1x1x3xf32>
}
