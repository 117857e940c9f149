// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @nan_and_infinity
// CHECK:      %[[NAN:.*]] = aten.ne.Tensor(%x, %x)
// CHECK:      %[[SIZE:.*]] = aten.abs(%x)
// CHECK:      %[[INF:.*]] = prim.constant #prim.dense<f32[] [inf]>
// CHECK:      aten.ne.Tensor(%[[SIZE]], %[[INF]])
// CHECK:      return %[[NAN]],
func.func @nan_and_infinity(%x: tensor<4xf32>) -> (tensor<4xi1>, tensor<4xi1>) {
  %nan = aten.isnan(%x) : tensor<4xi1>
  %inf = aten.isinf(%x) : tensor<4xi1>
  return %nan, %inf : tensor<4xi1>, tensor<4xi1>
}

// -----

// CHECK-LABEL: @logic_on_numbers
// CHECK:      %[[TRUTH:.*]] = aten.to.dtype(%n, {{.*}} : tensor<4xi1>
// CHECK:      aten.bitwise_xor.Tensor(%[[TRUTH]], %mask)
func.func @logic_on_numbers(%n: tensor<4xi64>, %mask: tensor<4xi1>) -> tensor<4xi1> {
  %y = aten.logical_xor(%n, %mask) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// -----

// CHECK-LABEL: @asinh_gets_its_sign_back
// CHECK:      %[[SIZE:.*]] = aten.abs(%x)
// CHECK:      %[[SMALL:.*]] = aten.log1p
// CHECK:      aten.log(%[[SIZE]])
// CHECK:      %[[EITHER:.*]] = aten.where.self(%{{.*}}, %[[SMALL]],
// CHECK:      aten.neg(%[[EITHER]])
func.func @asinh_gets_its_sign_back(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.asinh(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: @acosh_of_a_large_number_is_a_logarithm
// CHECK:      %[[SMALL:.*]] = aten.log1p
// CHECK:      %[[IS_SMALL:.*]] = aten.lt.Tensor(%x,
// CHECK:      aten.log(%x)
// CHECK:      aten.where.self(%[[IS_SMALL]], %[[SMALL]],
func.func @acosh_of_a_large_number_is_a_logarithm(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.acosh(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: @atan2_in_the_first_quadrant
// CHECK:      %[[UP:.*]] = aten.abs(%y)
// CHECK:      %[[ACROSS:.*]] = aten.abs(%x)
// CHECK:      %[[SLOPE:.*]] = aten.div.Tensor(%[[UP]], %[[ACROSS]])
// CHECK:      %[[RATIO:.*]] = aten.where.self({{.*}}, %[[SLOPE]])
// CHECK:      aten.atan(%[[RATIO]])
func.func @atan2_in_the_first_quadrant(%y: tensor<4xf32>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %angle = aten.atan2(%y, %x) : tensor<4xf32>
  return %angle : tensor<4xf32>
}

// -----

// CHECK-LABEL: @only_floats_are_rounded
// CHECK-NEXT: %y = aten.floor(%x)
// CHECK-NEXT: return %n, %y
func.func @only_floats_are_rounded(%n: tensor<4xi64>, %x: tensor<4xf32>) -> (tensor<4xi64>, tensor<4xf32>) {
  %whole = aten.floor(%n) : tensor<4xi64>
  %y = aten.floor(%x) : tensor<4xf32>
  return %whole, %y : tensor<4xi64>, tensor<4xf32>
}

// -----

// CHECK-LABEL: @clamp_from_below_only
// CHECK-NEXT: %[[RAISED:.*]] = aten.maximum(%n, %low)
// CHECK-NEXT: return %[[RAISED]]
func.func @clamp_from_below_only(%n: tensor<4xi64>, %low: tensor<4xi64>) -> tensor<4xi64> {
  %y = aten.clamp.Tensor(%n, %low) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// -----

// CHECK-LABEL: @fmod_of_integers
// CHECK:      %[[MODE:.*]] = prim.constant "trunc"
// CHECK:      %[[QUOTIENT:.*]] = aten.div.Tensor_mode(%n, %m, %[[MODE]])
// CHECK:      %[[WHOLE:.*]] = aten.mul.Tensor(%[[QUOTIENT]], %m)
// CHECK:      aten.sub.Tensor(%n, %[[WHOLE]]
func.func @fmod_of_integers(%n: tensor<4xi64>, %m: tensor<4xi64>) -> tensor<4xi64> {
  %y = aten.fmod.Tensor(%n, %m) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// -----

// CHECK-LABEL: @truncated_division_of_floats
// CHECK-NEXT: %[[QUOTIENT:.*]] = aten.div.Tensor(%x, %y)
// CHECK-NEXT: aten.trunc(%[[QUOTIENT]])
func.func @truncated_division_of_floats(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %mode = prim.constant "trunc" : !prim.str
  %z = aten.div.Tensor_mode(%x, %y, %mode) : tensor<4xf32>
  return %z : tensor<4xf32>
}

// -----

// CHECK-LABEL: @floored_division_takes_the_rest_off_first
// CHECK:      aten.remainder.Tensor
// CHECK:      %[[EVEN:.*]] = aten.sub.Tensor(%x,
// CHECK:      %[[QUOTIENT:.*]] = aten.div.Tensor(%[[EVEN]], %y)
// CHECK:      aten.round(%[[QUOTIENT]])
func.func @floored_division_takes_the_rest_off_first(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %mode = prim.constant "floor" : !prim.str
  %z = aten.div.Tensor_mode(%x, %y, %mode) : tensor<4xf32>
  return %z : tensor<4xf32>
}

// -----

// CHECK-LABEL: @power_of_a_half
// CHECK-NEXT: %[[ROOT:.*]] = aten.rsqrt(%x)
// CHECK-NEXT: return %[[ROOT]]
func.func @power_of_a_half(%x: tensor<4xf32>) -> tensor<4xf32> {
  %exponent = prim.constant -0.5 : !prim.float
  %y = aten.pow.Tensor_Scalar(%x, %exponent) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: @negated_floats_and_wide_casts_stay
// CHECK:      %y = aten.neg(%x)
// CHECK-NEXT: %z = aten.to.dtype(%y, %i64
func.func @negated_floats_and_wide_casts_stay(%x: tensor<4xf32>) -> tensor<4xi64> {
  %i64 = prim.constant 4 : !prim.int
  %y = aten.neg(%x) : tensor<4xf32>
  %z = aten.to.dtype(%y, %i64) : tensor<4xi64>
  return %z : tensor<4xi64>
}
