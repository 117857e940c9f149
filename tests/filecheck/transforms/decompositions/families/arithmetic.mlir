// RUN: torchdown-opt %s -p 'decompose{core=true}' | filecheck %s

// CHECK-LABEL: @rsub(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%[[ONE]], %{{.*}})
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %y = aten.sub.Tensor(%[[SCALAR]], %x, %[[TWO]]) : tensor<4xf32>
func.func @rsub(%x: tensor<4xf32>) -> tensor<4xf32> {
  %other = prim.constant 1 : !prim.int
  %alpha = prim.constant 2 : !prim.int
  %y = aten.rsub.Scalar(%x, %other, %alpha) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @floor_divide(
// CHECK:       %[[ROUNDING_MODE:.*]] = prim.constant "floor" :
// CHECK:       %y = aten.div.Tensor_mode(%x, %other, %[[ROUNDING_MODE]]) : tensor<4xf32>
func.func @floor_divide(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.floor_divide(%x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @remainder(
// CHECK:       %[[NUMBER:.*]] = prim.constant 7 :
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%[[NUMBER]], %{{.*}})
// CHECK:       %y = aten.remainder.Tensor(%[[SCALAR]], %other) : tensor<4xi64>
func.func @remainder(%other: tensor<4xi64>) -> tensor<4xi64> {
  %x = prim.constant 7 : !prim.int
  %y = aten.remainder.Scalar_Tensor(%x, %other) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CHECK-LABEL: @float_power(
// CHECK:       %[[CAST:.*]] = aten._to_copy(%x, %{{.*}})
// CHECK:       %[[CAST2:.*]] = aten._to_copy(%exponent, %{{.*}})
// CHECK:       %y = aten.pow.Tensor_Tensor(%[[CAST]], %[[CAST2]]) : tensor<4xf64>
func.func @float_power(%x: tensor<4xf32>, %exponent: tensor<4xf32>) -> tensor<4xf64> {
  %y = aten.float_power.Tensor_Tensor(%x, %exponent) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CHECK-LABEL: @square(
// CHECK:       %y = aten.mul.Tensor(%x, %x) : tensor<4xf32>
func.func @square(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.square(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @square_of_bools(
// CHECK:       %[[CAST:.*]] = aten._to_copy(%x, %{{.*}})
// CHECK:       %y = aten.mul.Tensor(%[[CAST]], %[[CAST]]) : tensor<4xi64>
func.func @square_of_bools(%x: tensor<4xi1>) -> tensor<4xi64> {
  %y = aten.square(%x) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CHECK-LABEL: @addcmul(
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%tensor1, %[[HALF]])
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Tensor(%[[PRODUCT]], %tensor2)
// CHECK:       %y = aten.add.Tensor(%x, %[[PRODUCT2]]) : tensor<4xf32>
func.func @addcmul(%x: tensor<4xf32>, %tensor1: tensor<4xf32>, %tensor2: tensor<4xf32>) -> tensor<4xf32> {
  %value = prim.constant 0.5 : !prim.float
  %y = aten.addcmul(%x, %tensor1, %tensor2, %value) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @addcdiv(
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Tensor(%tensor1, %tensor2)
// CHECK:       %y = aten.add.Tensor(%x, %[[QUOTIENT]]) : tensor<4xf32>
func.func @addcdiv(%x: tensor<4xf32>, %tensor1: tensor<4xf32>, %tensor2: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.addcdiv(%x, %tensor1, %tensor2) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @operands_are_promoted(
// CHECK:       %[[CAST:.*]] = aten._to_copy(%tensor1, %{{.*}})
// CHECK:       %[[CAST2:.*]] = aten._to_copy(%tensor2, %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[CAST]], %[[CAST2]])
// CHECK:       %y = aten.add.Tensor(%x, %[[PRODUCT]]) : tensor<4xf32>
func.func @operands_are_promoted(%x: tensor<4xf32>, %tensor1: tensor<4xi64>, %tensor2: tensor<f64>) -> tensor<4xf32> {
  %y = aten.addcmul(%x, %tensor1, %tensor2) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// It is measured from the nearer end.
// CHECK-LABEL: @lerp(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%end, %x)
// CHECK:       %[[QUARTER:.*]] = prim.constant 0.25 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%[[DIFFERENCE]], %[[QUARTER]])
// CHECK:       %y = aten.sub.Tensor(%end, %[[PRODUCT]]) : tensor<4xf32>
func.func @lerp(%x: tensor<4xf32>, %end: tensor<4xf32>) -> tensor<4xf32> {
  %weight = prim.constant 0.75 : !prim.float
  %y = aten.lerp.Scalar(%x, %end, %weight) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @lerp_by_a_tensor(
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[LESS:.*]] = aten.lt.Scalar(%{{.*}}, %[[HALF]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%weight, %{{.*}})
// CHECK:       %[[SUM:.*]] = aten.add.Tensor(%x, %[[PRODUCT]])
// CHECK:       %y = aten.where.self(%[[LESS]], %[[SUM]], %{{.*}}) : tensor<4xf32>
func.func @lerp_by_a_tensor(%x: tensor<4xf32>, %end: tensor<4xf32>, %weight: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.lerp.Tensor(%x, %end, %weight) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// No operand is squared, which could overflow.
// CHECK-LABEL: @hypot(
// CHECK:       %[[MAXIMUM:.*]] = aten.maximum({{.*}})
// CHECK:       %[[MINIMUM:.*]] = aten.minimum({{.*}})
// CHECK:       aten.div.Tensor(%[[MINIMUM]], %[[MAXIMUM]])
// CHECK:       aten.sqrt(%{{.*}})
// CHECK:       %y = aten.where.self({{.*}}) : tensor<4xf32>
func.func @hypot(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.hypot(%x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @frac(
// CHECK:       %[[TRUNC:.*]] = aten.trunc(%x)
// CHECK:       %y = aten.sub.Tensor(%x, %[[TRUNC]]) : tensor<4xf32>
func.func @frac(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.frac(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @exp2(
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %y = aten.pow.Scalar(%[[TWO]], %x) : tensor<4xf32>
func.func @exp2(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.exp2(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @ldexp(
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %[[POWER:.*]] = aten.pow.Scalar(%[[TWO]], %other)
// CHECK:       %y = aten.mul.Tensor(%x, %[[POWER]]) : tensor<4xf32>
func.func @ldexp(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.ldexp.Tensor(%x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @deg2rad(
// CHECK:       %[[FACTOR:.*]] = prim.constant 0.017453{{[0-9]*}} :
// CHECK:       %y = aten.mul.Scalar(%x, %[[FACTOR]]) : tensor<4xf32>
func.func @deg2rad(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.deg2rad(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @rad2deg(
// CHECK:       %[[FACTOR:.*]] = prim.constant 57.295779{{[0-9]*}} :
// CHECK:       %y = aten.mul.Scalar(%x, %[[FACTOR]]) : tensor<4xf32>
func.func @rad2deg(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.rad2deg(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @sinc(
// CHECK:       %[[FACTOR:.*]] = prim.constant 3.141592{{[0-9]*}} :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%x, %[[FACTOR]])
// CHECK:       %[[EQUAL:.*]] = aten.eq.Scalar(%x, %{{.*}})
// CHECK:       %[[SIN:.*]] = aten.sin(%[[PRODUCT]])
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Tensor(%[[SIN]], %[[PRODUCT]])
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor({{.*}})
// CHECK:       %y = aten.where.self(%[[EQUAL]], %[[SCALAR]], %[[QUOTIENT]]) : tensor<4xf32>
func.func @sinc(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.sinc(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @logaddexp(
// CHECK:       %[[MAXIMUM:.*]] = aten.maximum(%x, %other)
// CHECK:       aten.neg(%{{.*}})
// CHECK:       aten.log1p(%{{.*}})
// CHECK:       %y = aten.add.Tensor(%[[MAXIMUM]], %{{.*}}) : tensor<4xf32>
func.func @logaddexp(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.logaddexp(%x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @logaddexp2(
// CHECK:       %[[FACTOR:.*]] = prim.constant 0.693147{{[0-9]*}} :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%x, %[[FACTOR]])
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Scalar(%other, %[[FACTOR]])
// CHECK:       aten.maximum(%[[PRODUCT]], %[[PRODUCT2]])
// CHECK:       %y = aten.div.Scalar(%{{.*}}, %[[FACTOR]]) : tensor<4xf32>
func.func @logaddexp2(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.logaddexp2(%x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// It is 0 where x is, unless the other is NaN.
// CHECK-LABEL: @xlogy(
// CHECK:       %[[LOG:.*]] = aten.log(%other)
// CHECK:       %[[EQUAL:.*]] = aten.eq.Scalar(%x, %{{.*}})
// CHECK:       %[[ISNAN:.*]] = aten.isnan(%other)
// CHECK:       %[[NOT:.*]] = aten.bitwise_not(%[[ISNAN]])
// CHECK:       %[[BOTH:.*]] = aten.bitwise_and.Tensor(%[[EQUAL]], %[[NOT]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%x, %[[LOG]])
// CHECK:       %y = aten.where.self(%[[BOTH]], %{{.*}}, %[[PRODUCT]]) : tensor<4xf32>
func.func @xlogy(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.xlogy.Tensor(%x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @special_xlog1py(
// CHECK:       %[[LOG1P:.*]] = aten.log1p(%other)
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%x, %[[LOG1P]])
// CHECK:       %y = aten.where.self({{.*}}, %[[PRODUCT]]) : tensor<4xf32>
func.func @special_xlog1py(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.special_xlog1py(%x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @special_entr(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[LESS:.*]] = aten.lt.Scalar(%x, %[[ZERO]])
// CHECK:       aten.log(%x)
// CHECK:       %[[NEGATED:.*]] = aten.neg(%{{.*}})
// CHECK:       %y = aten.where.self(%[[LESS]], %{{.*}}, %[[NEGATED]]) : tensor<4xf32>
func.func @special_entr(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.special_entr(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @special_ndtr(
// CHECK:       %[[FACTOR:.*]] = prim.constant 0.707106{{[0-9]*}} :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%x, %[[FACTOR]])
// CHECK:       %[[ERF:.*]] = aten.erf(%[[PRODUCT]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[SUM:.*]] = aten.add.Scalar(%[[ERF]], %[[ONE]])
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %y = aten.mul.Scalar(%[[SUM]], %[[HALF]]) : tensor<4xf32>
func.func @special_ndtr(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.special_ndtr(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @logit(
// CHECK:       %[[LESS:.*]] = aten.lt.Tensor(%x, %{{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor({{.*}})
// CHECK:       %[[MINIMUM:.*]] = aten.minimum(%x, %[[DIFFERENCE]])
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[LESS]], %{{.*}}, %[[MINIMUM]])
// CHECK:       %[[DIFFERENCE2:.*]] = aten.sub.Tensor(%{{.*}}, %[[CHOSEN]])
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Tensor(%[[CHOSEN]], %[[DIFFERENCE2]])
// CHECK:       %y = aten.log(%[[QUOTIENT]]) : tensor<4xf32>
func.func @logit(%x: tensor<4xf32>) -> tensor<4xf32> {
  %eps = prim.constant 0.125 : !prim.float
  %y = aten.logit(%x, %eps) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @isfinite(
// CHECK:       %[[ABS:.*]] = aten.abs(%x)
// CHECK:       %[[INF:.*]] = prim.constant inf :
// CHECK:       %y = aten.lt.Scalar(%[[ABS]], %[[INF]]) : tensor<4xi1>
func.func @isfinite(%x: tensor<4xf32>) -> tensor<4xi1> {
  %y = aten.isfinite(%x) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @integers_are_finite(
// CHECK:       %[[FILL_VALUE:.*]] = prim.constant true :
// CHECK:       %y = aten.full_like(%x, %[[FILL_VALUE]], %{{.*}}) : tensor<4xi1>
func.func @integers_are_finite(%x: tensor<4xi64>) -> tensor<4xi1> {
  %y = aten.isfinite(%x) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @isposinf(
// CHECK:       %[[INF:.*]] = prim.constant inf :
// CHECK:       %y = aten.eq.Scalar(%x, %[[INF]]) : tensor<4xi1>
func.func @isposinf(%x: tensor<4xf32>) -> tensor<4xi1> {
  %y = aten.isposinf(%x) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @isneginf(
// CHECK:       %[[MINUS_INF:.*]] = prim.constant -inf :
// CHECK:       %y = aten.eq.Scalar(%x, %[[MINUS_INF]]) : tensor<4xi1>
func.func @isneginf(%x: tensor<4xf32>) -> tensor<4xi1> {
  %y = aten.isneginf(%x) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @isclose(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %other)
// CHECK:       %[[ABS:.*]] = aten.abs(%[[DIFFERENCE]])
// CHECK:       aten.mul.Tensor(%other, %{{.*}})
// CHECK:       %[[SUM:.*]] = aten.add.Tensor({{.*}})
// CHECK:       %[[INF:.*]] = prim.constant inf :
// CHECK:       aten.lt.Scalar(%[[ABS]], %[[INF]])
// CHECK:       aten.le.Tensor(%[[ABS]], %[[SUM]])
// CHECK:       %y = aten.bitwise_or.Tensor({{.*}}) : tensor<4xi1>
func.func @isclose(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xi1> {
  %rtol = prim.constant 0.5 : !prim.float
  %atol = prim.constant 0.25 : !prim.float
  %equal_nan = prim.constant true : !prim.bool
  %y = aten.isclose(%x, %other, %rtol, %atol, %equal_nan) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @allclose(
// CHECK:       aten.le.Tensor({{.*}})
// CHECK:       aten.any.dims(%{{.*}})
// CHECK:       %y = aten._local_scalar_dense(%{{.*}}) : !prim.bool
func.func @allclose(%x: tensor<4xf32>, %other: tensor<4xf32>) -> !prim.bool {
  %y = aten.allclose(%x, %other) : !prim.bool
  return %y : !prim.bool
}

// A NaN gives way to the other operand.
// CHECK-LABEL: @fmax(
// CHECK:       %[[ISNAN:.*]] = aten.isnan(%x)
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[ISNAN]], %other, %x)
// CHECK:       %[[ISNAN2:.*]] = aten.isnan(%other)
// CHECK:       %[[CHOSEN2:.*]] = aten.where.self(%[[ISNAN2]], %x, %other)
// CHECK:       %y = aten.maximum(%[[CHOSEN]], %[[CHOSEN2]]) : tensor<4xf32>
func.func @fmax(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.fmax(%x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @clamp_max(
// CHECK:       %[[TWO:.*]] = prim.constant 2.0 :
// CHECK:       %y = aten.clamp(%x, %{{.*}}, %[[TWO]]) : tensor<4xf32>
func.func @clamp_max(%x: tensor<4xf32>) -> tensor<4xf32> {
  %max = prim.constant 2.0 : !prim.float
  %y = aten.clamp_max(%x, %max) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @where(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%[[ONE]], %{{.*}})
// CHECK:       %y = aten.where.self(%condition, %x, %[[SCALAR]]) : tensor<4xf32>
func.func @where(%condition: tensor<4xi1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %other = prim.constant 1 : !prim.int
  %y = aten.where.ScalarOther(%condition, %x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// The number takes the type of the tensor.
// CHECK-LABEL: @masked_fill(
// CHECK:       %[[NUMBER:.*]] = prim.constant 2.5 :
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%[[NUMBER]], %{{.*}})
// CHECK:       %y = aten.where.self(%mask, %[[SCALAR]], %x) : tensor<4xi64>
func.func @masked_fill(%x: tensor<4xi64>, %mask: tensor<4xi1>) -> tensor<4xi64> {
  %value = prim.constant 2.5 : !prim.float
  %y = aten.masked_fill.Scalar(%x, %mask, %value) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CHECK-LABEL: @heaviside(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[EQUAL:.*]] = aten.eq.Scalar(%x, %[[ZERO]])
// CHECK:       %[[GREATER:.*]] = aten.gt.Scalar(%x, %[[ZERO]])
// CHECK:       %[[CAST:.*]] = aten._to_copy(%[[GREATER]], %{{.*}})
// CHECK:       %y = aten.where.self(%[[EQUAL]], %values, %[[CAST]]) : tensor<4xf32>
func.func @heaviside(%x: tensor<4xf32>, %values: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.heaviside(%x, %values) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @round(
// CHECK:       %[[FACTOR:.*]] = prim.constant 100.0 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%x, %[[FACTOR]])
// CHECK:       %[[ROUND:.*]] = aten.round(%[[PRODUCT]])
// CHECK:       %y = aten.div.Scalar(%[[ROUND]], %[[FACTOR]]) : tensor<4xf32>
func.func @round(%x: tensor<4xf32>) -> tensor<4xf32> {
  %decimals = prim.constant 2 : !prim.int
  %y = aten.round.decimals(%x, %decimals) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @special_round(
// CHECK:       %y = aten.round(%x) : tensor<4xf32>
func.func @special_round(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.special_round(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @nan_to_num(
// CHECK:       %[[ISNAN:.*]] = aten.isnan(%x)
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor({{.*}})
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[ISNAN]], %[[SCALAR]], %x)
// CHECK:       %[[CHOSEN2:.*]] = aten.where.self({{.*}}, %[[CHOSEN]])
// CHECK:       %y = aten.where.self({{.*}}, %[[CHOSEN2]]) : tensor<4xf16>
func.func @nan_to_num(%x: tensor<4xf16>) -> tensor<4xf16> {
  %y = aten.nan_to_num(%x) : tensor<4xf16>
  return %y : tensor<4xf16>
}

// CHECK-LABEL: @integers_are_numbers(
// CHECK:       return %x :
func.func @integers_are_numbers(%x: tensor<4xi64>) -> tensor<4xi64> {
  %y = aten.nan_to_num(%x) : tensor<4xi64>
  return %y : tensor<4xi64>
}
