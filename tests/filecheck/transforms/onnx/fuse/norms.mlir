// RUN: torchdown-opt %s --opset 23 -p onnx-fuse | filecheck %s --check-prefixes CHECK,NEW
// RUN: torchdown-opt %s --opset 13 -p onnx-fuse | filecheck %s --check-prefixes CHECK,OLD

// CHECK-LABEL: @rms_norm
func.func @rms_norm(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // NEW-NEXT: %y = onnx.RMSNormalization(%x, %scale) {axis = -1, epsilon = 0.25}
  // OLD: onnx.Sqrt
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %normal = onnx.Div(%x, %root) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @rms_norm_by_a_reciprocal
func.func @rms_norm_by_a_reciprocal(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // NEW-NEXT: %y = onnx.RMSNormalization(%x, %scale)
  // OLD: onnx.Pow(%x,
  // OLD-NOT: onnx.Reciprocal
  // OLD: onnx.Div(%x,
  %axes = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %inverse = onnx.Reciprocal(%root) : tensor<4x1xf32>
  %normal = onnx.Mul(%x, %inverse) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @scale_comes_first
func.func @scale_comes_first(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {
  // CHECK:      %[[NORMAL:.*]] = onnx.Div(%x, %root)
  // CHECK-NEXT: %y = onnx.Mul(%[[NORMAL]], %scale)
  %scale = onnx.Constant #prim.dense<f32[2] [0.5, 2.0]> : tensor<2xf32>
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4x2xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %scaled = onnx.Mul(%scale, %x) : tensor<4x2xf32>
  %y = onnx.Div(%scaled, %root) : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// CHECK-LABEL: @mean_over_the_first_axis
func.func @mean_over_the_first_axis(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // CHECK-NOT: Normalization
  %axes = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<1x4xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<1x4xf32>
  %root = onnx.Sqrt(%sum) : tensor<1x4xf32>
  %normal = onnx.Div(%x, %root) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// The means then broadcast along the rows.
// CHECK-LABEL: @mean_that_drops_its_axis
func.func @mean_that_drops_its_axis(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // CHECK-NOT: Normalization
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) {keepdims = 0} : tensor<4xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4xf32>
  %root = onnx.Sqrt(%sum) : tensor<4xf32>
  %normal = onnx.Div(%x, %root) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @mean_of_no_square
func.func @mean_of_no_square(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // CHECK-NOT: Normalization
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %square = onnx.Mul(%x, %scale) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %normal = onnx.Div(%x, %root) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @epsilon_is_no_constant
func.func @epsilon_is_no_constant(%x: tensor<4x4xf32>, %scale: tensor<4xf32>, %epsilon: tensor<f32>) -> tensor<4x4xf32> {
  // CHECK-NOT: Normalization
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %normal = onnx.Div(%x, %root) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @scale_for_each_row
func.func @scale_for_each_row(%x: tensor<4x4xf32>, %scale: tensor<4x1xf32>) -> tensor<4x4xf32> {
  // NEW-NEXT: %[[ONES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 1.0, 1.0]>
  // NEW-NEXT: %normal = onnx.RMSNormalization(%x, %[[ONES]])
  // CHECK: %y = onnx.Mul(%scale, %normal)
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %normal = onnx.Div(%x, %root) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// The fused op would take the mean in f32.
// CHECK-LABEL: @norm_of_halves
func.func @norm_of_halves(%x: tensor<4x4xf16>, %scale: tensor<4xf16>) -> tensor<4x4xf16> {
  // CHECK-NOT: Normalization
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f16[] [0.25]> : tensor<f16>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf16>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf16>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf16>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf16>
  %normal = onnx.Div(%x, %root) : tensor<4x4xf16>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf16>
  return %y : tensor<4x4xf16>
}

// CHECK-LABEL: @layer_norm
func.func @layer_norm(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // NEW-NEXT: %y = onnx.LayerNormalization(%x, %scale) {axis = -1, epsilon = 0.25}
  // OLD: onnx.Sqrt
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %center = onnx.ReduceMean(%x, %axes) : tensor<4x1xf32>
  %centered = onnx.Sub(%x, %center) : tensor<4x4xf32>
  %square = onnx.Mul(%centered, %centered) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %normal = onnx.Div(%centered, %root) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @centered_on_another_mean
func.func @centered_on_another_mean(%x: tensor<4x4xf32>, %scale: tensor<4xf32>, %other: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // NEW: %y = onnx.RMSNormalization(%centered, %scale)
  // OLD: onnx.Sqrt
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %center = onnx.ReduceMean(%other, %axes) : tensor<4x1xf32>
  %centered = onnx.Sub(%x, %center) : tensor<4x4xf32>
  %square = onnx.Mul(%centered, %centered) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %normal = onnx.Div(%centered, %root) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @layer_norm_takes_one_bias
func.func @layer_norm_takes_one_bias(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // CHECK:      %a = onnx.LayerNormalization(%x, %scale, %bias)
  // CHECK-NEXT: %y = onnx.Add(%a, %bias)
  %bias = onnx.Constant #prim.dense<f32[4] [1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %normal = onnx.LayerNormalization(%x, %scale) : tensor<4x4xf32>
  %a = onnx.Add(%bias, %normal) : tensor<4x4xf32>
  %y = onnx.Add(%a, %bias) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @additions_that_are_no_bias
func.func @additions_that_are_no_bias(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // CHECK: %a = onnx.Add(%first, %column)
  // CHECK: %b = onnx.Add(%second, %scale)
  // CHECK: %y = onnx.Add(%third, %bias)
  %bias = onnx.Constant #prim.dense<f32[4] [1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %column = onnx.Constant #prim.dense<f32[4,1] [1.0, 2.0, 3.0, 4.0]> : tensor<4x1xf32>
  %first = onnx.LayerNormalization(%x, %scale) : tensor<4x4xf32>
  %a = onnx.Add(%first, %column) : tensor<4x4xf32>
  %second = onnx.LayerNormalization(%a, %scale) : tensor<4x4xf32>
  %b = onnx.Add(%second, %scale) : tensor<4x4xf32>
  %third, %mean = onnx.LayerNormalization(%b, %scale) : tensor<4x4xf32>, tensor<4x1xf32>
  %y = onnx.Add(%third, %bias) : tensor<4x4xf32>
  %z = onnx.Add(%y, %mean) : tensor<4x4xf32>
  return %z : tensor<4x4xf32>
}

// CHECK-LABEL: @rms_norm_with_a_power
func.func @rms_norm_with_a_power(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // NEW-NEXT: %y = onnx.RMSNormalization(%x, %scale)
  // OLD: onnx.Sqrt
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %squares = onnx.Pow(%x, %two) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%squares, %axes) : tensor<4x1xf32>
  %guarded = onnx.Add(%mean, %two) : tensor<4x1xf32>
  %root = onnx.Sqrt(%guarded) : tensor<4x1xf32>
  %normal = onnx.Div(%x, %root) : tensor<4x4xf32>
  %y = onnx.Mul(%normal, %scale) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @rms_norm_by_a_negative_power
func.func @rms_norm_by_a_negative_power(%x: tensor<4x4xf32>, %scale: tensor<4xf32>) -> tensor<4x4xf32> {
  // NEW-NEXT: %y = onnx.RMSNormalization(%x, %scale) {axis = -1, epsilon = 0.25}
  // OLD:      %[[MEAN:.*]] = onnx.ReduceMean
  // OLD:      %[[SUM:.*]] = onnx.Add(%[[MEAN]],
  // OLD-NEXT: %[[ROOT:.*]] = onnx.Sqrt(%[[SUM]])
  // OLD-NEXT: onnx.Div(%x, %[[ROOT]])
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %exponent = onnx.Constant #prim.dense<f32[] [-0.5]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%epsilon, %mean) : tensor<4x1xf32>
  %inverse = onnx.Pow(%sum, %exponent) : tensor<4x1xf32>
  %normal = onnx.Mul(%x, %inverse) : tensor<4x4xf32>
  %y = onnx.Mul(%scale, %normal) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// CHECK-LABEL: @product_with_the_root
func.func @product_with_the_root(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // CHECK-NOT: Normalization
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %y = onnx.Mul(%x, %root) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// The mean would be taken twice.
// CHECK-LABEL: @root_with_another_reader
func.func @root_with_another_reader(%x: tensor<4x4xf32>) -> (tensor<4x4xf32>, tensor<4x1xf32>) {
  // CHECK-NOT: Normalization
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %epsilon = onnx.Constant #prim.dense<f32[] [0.25]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4x4xf32>
  %mean = onnx.ReduceMean(%square, %axes) : tensor<4x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<4x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<4x1xf32>
  %y = onnx.Div(%x, %root) : tensor<4x4xf32>
  return %y, %root : tensor<4x4xf32>, tensor<4x1xf32>
}
