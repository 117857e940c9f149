// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// A Transpose cannot lie behind an input.
// CHECK-LABEL: @matrix_times_vector
func.func @matrix_times_vector(%x: tensor<2x2xf32>, %vector: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  // CHECK:      %[[COLUMN:.*]] = onnx.Unsqueeze(%vector, {{.*}} : tensor<2x1xf32>
  // CHECK-NEXT: %[[PRODUCT:.*]] = onnx.MatMul(%flipped, %[[COLUMN]])
  // CHECK-NEXT: %a = onnx.Squeeze(%[[PRODUCT]],
  // CHECK-NEXT: %b = onnx.MatMul(%x, %vector)
  %flipped = onnx.Transpose(%x) : tensor<2x2xf32>
  %a = onnx.MatMul(%flipped, %vector) : tensor<2xf32>
  %b = onnx.MatMul(%x, %vector) : tensor<2xf32>
  return %a, %b : tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @cast_after_transpose
func.func @cast_after_transpose(%x: tensor<2x3x4xui8>, %scale: tensor<f32>, %w: tensor<4x5xf32>) -> tensor<3x2x5xf32> {
  // CHECK-NEXT: %[[CAST:.*]] = onnx.Cast(%x)
  // CHECK-NEXT: %[[SCALED:.*]] = onnx.Div(%[[CAST]], %scale)
  // CHECK-NEXT: %[[MOVED:.*]] = onnx.Transpose(%[[SCALED]]) {perm = [1, 0, 2]}
  // CHECK-NEXT: onnx.MatMul(%[[MOVED]], %w)
  %moved = onnx.Transpose(%x) {perm = [1, 0, 2]} : tensor<3x2x4xui8>
  %cast = onnx.Cast(%moved) {to = 1} : tensor<3x2x4xf32>
  %scaled = onnx.Div(%cast, %scale) : tensor<3x2x4xf32>
  %y = onnx.MatMul(%scaled, %w) : tensor<3x2x5xf32>
  return %y : tensor<3x2x5xf32>
}

// The runtime would add the Cast itself, but only the first Transpose moves the batch.
// CHECK-LABEL: @transposed_halves
func.func @transposed_halves(%x: tensor<4x4x4xf16>, %w: tensor<4x4xf16>) -> (tensor<4x4x4xf16>, tensor<4x4x4xf16>) {
  // CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 1}
  // CHECK-NEXT: onnx.Transpose(%[[WIDE]]) {perm = [1, 0, 2]}
  // CHECK:      %b = onnx.MatMul(%flipped, %w)
  %moved = onnx.Transpose(%x) {perm = [1, 0, 2]} : tensor<4x4x4xf16>
  %a = onnx.MatMul(%moved, %w) : tensor<4x4x4xf16>
  %flipped = onnx.Transpose(%x) {perm = [0, 2, 1]} : tensor<4x4x4xf16>
  %b = onnx.MatMul(%flipped, %w) : tensor<4x4x4xf16>
  return %a, %b : tensor<4x4x4xf16>, tensor<4x4x4xf16>
}

// CHECK-LABEL: @one_over_an_integer
func.func @one_over_an_integer(%x: tensor<4xi64>, %z: tensor<4xi64>) -> (tensor<4xi64>, tensor<4xi64>) {
  // CHECK:      %[[SIZE:.*]] = onnx.Abs(%x)
  // CHECK-NEXT: %[[IS_UNIT:.*]] = onnx.Equal(%[[SIZE]], %one)
  // CHECK-NEXT: %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
  // CHECK-NEXT: %inverse = onnx.Where(%[[IS_UNIT]], %x, %[[ZERO]])
  // CHECK:      %alone = onnx.Div(%one, %z)
  %one = onnx.Constant #prim.dense<i64[] [1]> : tensor<i64>
  %inverse = onnx.Div(%one, %x) : tensor<4xi64>
  %y = onnx.Mul(%inverse, %z) : tensor<4xi64>
  %alone = onnx.Div(%one, %z) : tensor<4xi64>
  return %y, %alone : tensor<4xi64>, tensor<4xi64>
}

// CHECK-LABEL: @one_that_adds_an_axis
func.func @one_that_adds_an_axis(%x: tensor<4xf32>) -> tensor<1x4xf32> {
  // CHECK: %plain = onnx.Div(%one, %x)
  // CHECK: %[[INVERSE:.*]] = onnx.Reciprocal(%x)
  // CHECK: %row = onnx.Expand(%[[INVERSE]],
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %matrix = onnx.Constant #prim.dense<f32[1,1] [1.0]> : tensor<1x1xf32>
  %plain = onnx.Div(%one, %x) : tensor<4xf32>
  %row = onnx.Div(%matrix, %x) : tensor<1x4xf32>
  %y = onnx.Mul(%plain, %row) : tensor<1x4xf32>
  return %y : tensor<1x4xf32>
}

// CHECK-LABEL: @relu_before_a_clip
func.func @relu_before_a_clip(%double: tensor<f64>, %single: tensor<f32>) -> (tensor<f64>, tensor<f32>) {
  // CHECK-NEXT: %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
  // CHECK-NEXT: %a = onnx.Max(%double, %[[ZERO]])
  // CHECK:      %c = onnx.Relu(%single)
  %a = onnx.Relu(%double) : tensor<f64>
  %b = onnx.Clip(%a, %double) : tensor<f64>
  %c = onnx.Relu(%single) : tensor<f32>
  %d = onnx.Clip(%c, %single) : tensor<f32>
  return %b, %d : tensor<f64>, tensor<f32>
}

// CHECK-LABEL: @nearly_a_layer_norm
func.func @nearly_a_layer_norm(%x: tensor<4xf32>) -> (tensor<1xf32>, tensor<1xf32>) {
  // CHECK:      %[[HIDDEN:.*]] = onnx.Max(%of_cubes, %of_cubes)
  // CHECK-NEXT: %a = onnx.Sqrt(%[[HIDDEN]])
  // CHECK:      %b = onnx.Sqrt(%of_squares)
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %three = onnx.Constant #prim.dense<f32[] [3.0]> : tensor<f32>
  %cubes = onnx.Pow(%x, %three) : tensor<4xf32>
  %skew = onnx.ReduceMean(%cubes) : tensor<1xf32>
  %of_cubes = onnx.Add(%skew, %two) : tensor<1xf32>
  %a = onnx.Sqrt(%of_cubes) : tensor<1xf32>
  %squares = onnx.Pow(%x, %two) : tensor<4xf32>
  %variance = onnx.ReduceMean(%squares) : tensor<1xf32>
  %of_squares = onnx.Add(%variance, %two) : tensor<1xf32>
  %b = onnx.Sqrt(%of_squares) : tensor<1xf32>
  return %a, %b : tensor<1xf32>, tensor<1xf32>
}

// Max has a kernel for f16, and so rounds. An input is rounded already.
// CHECK-LABEL: @decisions_on_halves
func.func @decisions_on_halves(%x: tensor<4xf16>) -> (tensor<4xi1>, tensor<4xi64>, tensor<4xf32>, tensor<4xf16>) {
  // CHECK:      %[[ROUNDED:.*]] = onnx.Max(%exp, %exp)
  // CHECK-NEXT: %[[LEFT:.*]] = onnx.Cast(%[[ROUNDED]]) {to = 1}
  // CHECK-NEXT: %[[RIGHT:.*]] = onnx.Cast(%x) {to = 1}
  // CHECK-NEXT: %less = onnx.Less(%[[LEFT]], %[[RIGHT]])
  // CHECK-NEXT: %whole = onnx.Cast(%[[ROUNDED]]) {to = 7}
  // CHECK-NEXT: %wide = onnx.Cast(%exp) {to = 1}
  // CHECK-NEXT: %floor = onnx.Floor(%x)
  %exp = onnx.Exp(%x) : tensor<4xf16>
  %less = onnx.Less(%exp, %x) : tensor<4xi1>
  %whole = onnx.Cast(%exp) {to = 7} : tensor<4xi64>
  %wide = onnx.Cast(%exp) {to = 1} : tensor<4xf32>
  %floor = onnx.Floor(%x) : tensor<4xf16>
  return %less, %whole, %wide, %floor : tensor<4xi1>, tensor<4xi64>, tensor<4xf32>, tensor<4xf16>
}

// Only a constant could be folded into the f16 weight.
// CHECK-LABEL: @scaling_after_a_convolution_of_halves
func.func @scaling_after_a_convolution_of_halves(%x: tensor<1x1x1xf16>, %w: tensor<1x1x1xf16>) -> tensor<1x1x1xf16> {
  // CHECK: %[[WIDE:.*]] = onnx.Cast(%first) {to = 1}
  // CHECK: onnx.Mul(%[[WIDE]], {{.*}} : tensor<1x1x1xf32>
  // CHECK: %y = onnx.Mul(%second, %x)
  %gain = onnx.Constant #prim.dense<f16[] [999.0]> : tensor<f16>
  %first = onnx.Conv(%x, %w) : tensor<1x1x1xf16>
  %scaled = onnx.Mul(%first, %gain) : tensor<1x1x1xf16>
  %second = onnx.Conv(%scaled, %w) : tensor<1x1x1xf16>
  %y = onnx.Mul(%second, %x) : tensor<1x1x1xf16>
  return %y : tensor<1x1x1xf16>
}

// CHECK-LABEL: @term_that_is_zero_as_an_f32
func.func @term_that_is_zero_as_an_f32(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK:      %a = onnx.Sum(%x, %tiny)
  // CHECK-NEXT: %[[NEGATED:.*]] = onnx.Constant #prim.dense<f64[] [-1.0e-100]>
  // CHECK-NEXT: %b = onnx.Sum(%a, %[[NEGATED]])
  // CHECK-NEXT: %c = onnx.Add(%b, %small)
  %tiny = onnx.Constant #prim.dense<f64[] [1.0e-100]> : tensor<f64>
  %small = onnx.Constant #prim.dense<f64[] [1.0e-30]> : tensor<f64>
  %a = onnx.Add(%x, %tiny) : tensor<4xf64>
  %b = onnx.Sub(%a, %tiny) : tensor<4xf64>
  %c = onnx.Add(%b, %small) : tensor<4xf64>
  return %c : tensor<4xf64>
}

// CHECK-LABEL: @factor_that_is_one_as_an_f32
func.func @factor_that_is_one_as_an_f32(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK:      %[[NEGATED:.*]] = onnx.Constant #prim.dense<f64[] [-1.00000005]>
  // CHECK-NEXT: %[[PRODUCT:.*]] = onnx.Mul(%x, %[[NEGATED]])
  // CHECK-NEXT: %a = onnx.Neg(%[[PRODUCT]])
  // CHECK-NEXT: %b = onnx.Mul(%a, %apart)
  %near = onnx.Constant #prim.dense<f64[] [1.00000005]> : tensor<f64>
  %apart = onnx.Constant #prim.dense<f64[] [1.00000007]> : tensor<f64>
  %a = onnx.Mul(%x, %near) : tensor<4xf64>
  %b = onnx.Mul(%a, %apart) : tensor<4xf64>
  return %b : tensor<4xf64>
}

// CHECK-LABEL: @expansion_to_nothing
func.func @expansion_to_nothing(%x: tensor<1x3xf32>) -> (tensor<0x3xf32>, tensor<2x3xf32>) {
  // CHECK: %a = onnx.Constant #prim.dense<f32[0,3] []>
  // CHECK: %b = onnx.Expand(%x, %two)
  %none = onnx.Constant #prim.dense<i64[2] [0, 3]> : tensor<2xi64>
  %two = onnx.Constant #prim.dense<i64[2] [2, 3]> : tensor<2xi64>
  %a = onnx.Expand(%x, %none) : tensor<0x3xf32>
  %b = onnx.Expand(%x, %two) : tensor<2x3xf32>
  return %a, %b : tensor<0x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @range_that_may_start_below_zero
func.func @range_that_may_start_below_zero(%x: tensor<9xf32>, %start: tensor<i64>, %end: tensor<i64>) -> tensor<?xf32> {
  // CHECK:      %[[RANGE:.*]] = onnx.Range(%start, %end, %one)
  // CHECK-NEXT: %indices = onnx.Max(%[[RANGE]], %[[RANGE]])
  // CHECK-NEXT: onnx.Gather(%x, %indices)
  %one = onnx.Constant #prim.dense<i64[] [1]> : tensor<i64>
  %indices = onnx.Range(%start, %end, %one) : tensor<?xi64>
  %y = onnx.Gather(%x, %indices) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @epsilon_of_a_norm
func.func @epsilon_of_a_norm(%x: tensor<2x4xf32>, %scale: tensor<4xf32>, %epsilon: tensor<f32>) -> tensor<2x4xf32> {
  // CHECK:      %[[HIDDEN:.*]] = onnx.Max(%sum, %sum)
  // CHECK-NEXT: %root = onnx.Sqrt(%[[HIDDEN]])
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %axes = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %squares = onnx.Pow(%x, %two) : tensor<2x4xf32>
  %mean = onnx.ReduceMean(%squares, %axes) : tensor<2x1xf32>
  %sum = onnx.Add(%mean, %epsilon) : tensor<2x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<2x1xf32>
  %normal = onnx.Div(%x, %root) : tensor<2x4xf32>
  %y = onnx.Mul(%normal, %scale) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @scale_of_a_norm
func.func @scale_of_a_norm(%x: tensor<2x4xf32>, %one: tensor<1xf32>, %row: tensor<4xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  // CHECK:      %[[HIDDEN:.*]] = onnx.Max(%sum, %sum)
  // CHECK-NEXT: %root = onnx.Sqrt(%[[HIDDEN]])
  // CHECK:      %sound = onnx.Sqrt(%other)
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %three = onnx.Constant #prim.dense<f32[] [3.0]> : tensor<f32>
  %axes = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %squares = onnx.Pow(%x, %two) : tensor<2x4xf32>
  %mean = onnx.ReduceMean(%squares, %axes) : tensor<2x1xf32>
  %sum = onnx.Add(%mean, %two) : tensor<2x1xf32>
  %root = onnx.Sqrt(%sum) : tensor<2x1xf32>
  %normal = onnx.Div(%x, %root) : tensor<2x4xf32>
  %a = onnx.Mul(%normal, %one) : tensor<2x4xf32>
  %other = onnx.Add(%mean, %three) : tensor<2x1xf32>
  %sound = onnx.Sqrt(%other) : tensor<2x1xf32>
  %quotient = onnx.Div(%x, %sound) : tensor<2x4xf32>
  %b = onnx.Mul(%quotient, %row) : tensor<2x4xf32>
  return %a, %b : tensor<2x4xf32>, tensor<2x4xf32>
}

// It fuses no sum that broadcasts.
// CHECK-LABEL: @sum_before_layer_norm
func.func @sum_before_layer_norm(%x: tensor<2x3x4xf32>, %skip: tensor<2x3x4xf32>, %row: tensor<4xf32>) -> tensor<2x3x4xf32> {
  // CHECK: %residual = onnx.Sum(%x, %skip)
  // CHECK: %shifted = onnx.Add(%normal, %row)
  %residual = onnx.Add(%x, %skip) : tensor<2x3x4xf32>
  %normal = onnx.LayerNormalization(%residual, %row) : tensor<2x3x4xf32>
  %shifted = onnx.Add(%normal, %row) : tensor<2x3x4xf32>
  %y = onnx.LayerNormalization(%shifted, %row) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}
