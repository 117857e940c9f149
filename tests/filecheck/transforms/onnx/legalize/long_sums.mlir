// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @short
// CHECK-NEXT: %y = onnx.GlobalAveragePool(%x)
// CHECK-NEXT: return
func.func @short(%x: tensor<?x8x56x56xf32>) -> tensor<?x8x1x1xf32> {
  %y = onnx.GlobalAveragePool(%x) : tensor<?x8x1x1xf32>
  return %y : tensor<?x8x1x1xf32>
}

// CHECK-LABEL: @long
// CHECK: %[[BLOCKS:.*]] = onnx.Reshape(%x, {{.*}} : tensor<400x250xf32>
// CHECK: %[[SUMS:.*]] = onnx.ReduceSum(%[[BLOCKS]], {{.*}} : tensor<400xf32>
// CHECK: %[[WIDE:.*]] = onnx.Cast(%[[SUMS]]) {to = 11}
// CHECK: onnx.ReduceSum(%[[WIDE]], {{.*}} : tensor<f64>
func.func @long(%x: tensor<100000xf32>) -> tensor<f32> {
  %y = onnx.ReduceSum(%x) {keepdims = 0} : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @perhaps_long
// CHECK: onnx.If
// CHECK: onnx.ReduceSum
// CHECK: onnx.GlobalAveragePool(%x)
func.func @perhaps_long(%x: tensor<1x8x?xf32>) -> tensor<1x8x1xf32> {
  %y = onnx.GlobalAveragePool(%x) : tensor<1x8x1xf32>
  return %y : tensor<1x8x1xf32>
}

// CHECK-LABEL: @wide_already
// CHECK-NEXT: %y = onnx.ReduceSum(%x)
// CHECK-NEXT: return
func.func @wide_already(%x: tensor<?xf64>) -> tensor<1xf64> {
  %y = onnx.ReduceSum(%x) : tensor<1xf64>
  return %y : tensor<1xf64>
}
