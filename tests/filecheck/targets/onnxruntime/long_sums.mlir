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

// Along the last axes each lane of a vector has its own sum, so more terms are harmless there.
// CHECK-LABEL: @limit_depends_on_the_axis
// CHECK:      %rows = onnx.ReduceMean(%x, %last)
// CHECK:      onnx.Reshape(%x, {{.*}} : tensor<20x250x5000xf32>
// CHECK:      %[[COUNT:.*]] = onnx.Constant #prim.dense<f64[] [5000.0]>
// CHECK-NEXT: onnx.Div(%{{.*}}, %[[COUNT]])
func.func @limit_depends_on_the_axis(%x: tensor<5000x5000xf32>) -> (tensor<5000x1xf32>, tensor<1x5000xf32>) {
  %first = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %last = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %rows = onnx.ReduceMean(%x, %last) : tensor<5000x1xf32>
  %columns = onnx.ReduceMean(%x, %first) : tensor<1x5000xf32>
  return %rows, %columns : tensor<5000x1xf32>, tensor<1x5000xf32>
}

// CHECK-LABEL: @unknown_axes
// CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 11}
// CHECK-NEXT: onnx.ReduceSum(%[[WIDE]], %axes)
func.func @unknown_axes(%x: tensor<2x3xf32>, %axes: tensor<1xi64>) -> tensor<?x?xf32> {
  %y = onnx.ReduceSum(%x, %axes) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @count_that_only_asks_for_any
// CHECK: %count = onnx.ReduceSum(%ones)
func.func @count_that_only_asks_for_any(%mask: tensor<?xi1>) -> tensor<1xi1> {
  %zero = onnx.Constant #prim.dense<f32[] [0.0]> : tensor<f32>
  %ones = onnx.Cast(%mask) {to = 1} : tensor<?xf32>
  %count = onnx.ReduceSum(%ones) : tensor<1xf32>
  %y = onnx.Greater(%count, %zero) : tensor<1xi1>
  return %y : tensor<1xi1>
}

// Along another axis than the last, PyTorch adds the squares one by one as well.
// CHECK-LABEL: @norms
// CHECK:      %columns = onnx.ReduceL2(%x, %first)
// CHECK:      onnx.ReduceSumSquare({{.*}} : tensor<{{.*}}800xf32>
// CHECK:      onnx.Sqrt({{.*}} : tensor<1x1xf64>
func.func @norms(%x: tensor<100000x2xf32>) -> (tensor<1x2xf32>, tensor<1x1xf32>) {
  %first = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %columns = onnx.ReduceL2(%x, %first) : tensor<1x2xf32>
  %all = onnx.ReduceL2(%x) : tensor<1x1xf32>
  return %columns, %all : tensor<1x2xf32>, tensor<1x1xf32>
}

// CHECK-LABEL: @long_log_sum_exp
// CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 11}
// CHECK-NEXT: onnx.ReduceLogSumExp(%[[WIDE]])
func.func @long_log_sum_exp(%x: tensor<100000xf32>) -> tensor<1xf32> {
  %y = onnx.ReduceLogSumExp(%x) : tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @dot_product_but_no_matrix_product
// CHECK-NEXT: %rows = onnx.MatMul(%matrix, %x)
// CHECK-NEXT: %[[PRODUCTS:.*]] = onnx.Mul(%x, %z)
// CHECK:      onnx.Reshape(%[[PRODUCTS]], {{.*}} : tensor<400x250xf32>
func.func @dot_product_but_no_matrix_product(%x: tensor<100000xf32>, %z: tensor<100000xf32>, %matrix: tensor<2x100000xf32>) -> (tensor<2xf32>, tensor<f32>) {
  %rows = onnx.MatMul(%matrix, %x) : tensor<2xf32>
  %dot = onnx.MatMul(%x, %z) : tensor<f32>
  return %rows, %dot : tensor<2xf32>, tensor<f32>
}

// CHECK-LABEL: @running_sums
// CHECK:      %short = onnx.CumSum(%x, %first)
// CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 11}
// CHECK-NEXT: onnx.CumSum(%[[WIDE]], %last)
func.func @running_sums(%x: tensor<256x257xf32>) -> (tensor<256x257xf32>, tensor<256x257xf32>) {
  %first = onnx.Constant #prim.dense<i64[] [0]> : tensor<i64>
  %last = onnx.Constant #prim.dense<i64[] [1]> : tensor<i64>
  %short = onnx.CumSum(%x, %first) : tensor<256x257xf32>
  %long = onnx.CumSum(%x, %last) : tensor<256x257xf32>
  return %short, %long : tensor<256x257xf32>, tensor<256x257xf32>
}

// CHECK-LABEL: @long_layer_norm
// CHECK:      %[[CENTERED:.*]] = onnx.Sub(%x,
// CHECK:      onnx.ReduceSumSquare
// CHECK:      %[[FACTOR:.*]] = onnx.Div(%scale,
// CHECK-NEXT: %[[SCALED:.*]] = onnx.Mul(%[[CENTERED]], %[[FACTOR]])
// CHECK-NEXT: onnx.Add(%[[SCALED]], %bias)
func.func @long_layer_norm(%x: tensor<2x100000xf32>, %scale: tensor<100000xf32>, %bias: tensor<100000xf32>) -> tensor<2x100000xf32> {
  %y = onnx.LayerNormalization(%x, %scale, %bias) : tensor<2x100000xf32>
  return %y : tensor<2x100000xf32>
}

// CHECK-LABEL: @scale_shows_that_the_rows_are_short
// CHECK-NOT:  onnx.If
// CHECK:      %y = onnx.LayerNormalization(%x, %scale,
func.func @scale_shows_that_the_rows_are_short(%x: tensor<2x?xf32>, %scale: tensor<768xf32>) -> tensor<2x?xf32> {
  %y = onnx.LayerNormalization(%x, %scale) : tensor<2x?xf32>
  return %y : tensor<2x?xf32>
}

// Around zero, the kernel's own mean has no room to drift.
// CHECK-LABEL: @instance_norm_is_centered_first
// CHECK:      %[[MEAN:.*]] = onnx.ReduceMean(%x, {{.*}} : tensor<1x2x1xf32>
// CHECK-NEXT: %[[CENTERED:.*]] = onnx.Sub(%x, %[[MEAN]])
// CHECK-NEXT: onnx.InstanceNormalization(%[[CENTERED]], %w, %w)
func.func @instance_norm_is_centered_first(%x: tensor<1x2x999xf32>, %w: tensor<2xf32>) -> tensor<1x2x999xf32> {
  %y = onnx.InstanceNormalization(%x, %w, %w) : tensor<1x2x999xf32>
  return %y : tensor<1x2x999xf32>
}

// CHECK-LABEL: @outer_product_adds_nothing
// CHECK-NEXT: %y = onnx.Einsum(%x, %z)
func.func @outer_product_adds_nothing(%x: tensor<100000xf32>, %z: tensor<2xf32>) -> tensor<100000x2xf32> {
  %y = onnx.Einsum(%x, %z) {equation = "a,b->ab"} : tensor<100000x2xf32>
  return %y : tensor<100000x2xf32>
}

// A prime length has no divisor but 1 to be the length of a block.
// CHECK-LABEL: @blocks_of_a_prime_length
// CHECK: onnx.Reshape(%x, {{.*}} : tensor<100003x1xf32>
func.func @blocks_of_a_prime_length(%x: tensor<100003xf32>) -> tensor<f32> {
  %y = onnx.ReduceSum(%x) {keepdims = 0} : tensor<f32>
  return %y : tensor<f32>
}
