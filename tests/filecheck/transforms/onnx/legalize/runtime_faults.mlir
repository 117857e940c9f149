// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @gru_of_any_batch
// CHECK:       onnx.Size(%x)
// CHECK:       onnx.If
// CHECK-NEXT:  onnx.GRU(%x, %w, %r) {{.*}}scope = "Net/GRU[gru]"
// CHECK:       onnx.Reshape
func.func @gru_of_any_batch(%x: tensor<5x?x3xf32>, %w: tensor<1x6x3xf32>, %r: tensor<1x6x2xf32>) -> tensor<5x1x?x2xf32> {
  %y = onnx.GRU(%x, %w, %r) {hidden_size = 2, scope = "Net/GRU[gru]"} : tensor<5x1x?x2xf32>
  return %y : tensor<5x1x?x2xf32>
}

// CHECK-LABEL: @never_empty
// CHECK-NEXT:  onnx.Einsum(%x, %x)
// CHECK-NEXT:  return
func.func @never_empty(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %y = onnx.Einsum(%x, %x) {equation = "ab,cb->ac"} : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// An empty batch does this kernel no harm.
// CHECK-LABEL: @instance_norm_of_any_batch
// CHECK-NEXT:  onnx.InstanceNormalization(%x, %w, %w)
// CHECK-NEXT:  return
func.func @instance_norm_of_any_batch(%x: tensor<?x2x3xf32>, %w: tensor<2xf32>) -> tensor<?x2x3xf32> {
  %y = onnx.InstanceNormalization(%x, %w, %w) : tensor<?x2x3xf32>
  return %y : tensor<?x2x3xf32>
}

// CHECK-LABEL: @cast_after_transpose
// CHECK-NEXT:  %[[CAST:.*]] = onnx.Cast(%x)
// CHECK-NEXT:  %[[MOVED:.*]] = onnx.Transpose(%[[CAST]])
// CHECK-NEXT:  onnx.MatMul(%[[MOVED]], %w)
func.func @cast_after_transpose(%x: tensor<2x3x4xui8>, %w: tensor<4x5xf32>) -> tensor<3x2x5xf32> {
  %moved = onnx.Transpose(%x) {perm = [1, 0, 2]} : tensor<3x2x4xui8>
  %cast = onnx.Cast(%moved) {to = 1} : tensor<3x2x4xf32>
  %y = onnx.MatMul(%cast, %w) : tensor<3x2x5xf32>
  return %y : tensor<3x2x5xf32>
}

// CHECK-LABEL: @batch_stays_first
// CHECK-NEXT:  onnx.Transpose(%x)
// CHECK-NEXT:  onnx.MatMul(%moved, %w)
func.func @batch_stays_first(%x: tensor<2x4x3xf16>, %w: tensor<4x5xf16>) -> tensor<2x3x5xf16> {
  %moved = onnx.Transpose(%x) {perm = [0, 2, 1]} : tensor<2x3x4xf16>
  %y = onnx.MatMul(%moved, %w) : tensor<2x3x5xf16>
  return %y : tensor<2x3x5xf16>
}

// Only the pooling of what may be -inf takes the slower kernel for f64.
// CHECK-LABEL: @pooling
// CHECK:       %[[WIDE:.*]] = onnx.Cast(%log) {to = 11}
// CHECK-NEXT:  onnx.MaxPool(%[[WIDE]])
// CHECK:       %plain = onnx.MaxPool(%x)
func.func @pooling(%x: tensor<1x1x4xf32>) -> (tensor<1x1x3xf32>, tensor<1x1x3xf32>) {
  %log = onnx.Log(%x) : tensor<1x1x4xf32>
  %masked = onnx.MaxPool(%log) {kernel_shape = [2]} : tensor<1x1x3xf32>
  %plain = onnx.MaxPool(%x) {kernel_shape = [2]} : tensor<1x1x3xf32>
  return %masked, %plain : tensor<1x1x3xf32>, tensor<1x1x3xf32>
}
