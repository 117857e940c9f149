// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// CHECK-LABEL: @signs(
// CHECK:       %abs = onnx.Abs(%x) : tensor<4xf32>
// CHECK:       %neg = onnx.Neg(%x) : tensor<4xf32>
func.func @signs(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %abs = aten.abs(%x) : !prim.tensor
  %neg = aten.neg(%x) : !prim.tensor
  return %abs, %neg : !prim.tensor, !prim.tensor
}

// In PyTorch, the sign of NaN is 0.
// CHECK-LABEL: @sign(
// CHECK:       %[[X_IS_NAN:.*]] = onnx.IsNaN(%x)
// CHECK:       %[[X_SIGN:.*]] = onnx.Sign(%x)
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %y = onnx.Where(%[[X_IS_NAN]], %[[ZERO]], %[[X_SIGN]]) : tensor<4xf32>
func.func @sign(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.sign(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @rounding(
// CHECK:       %floor = onnx.Floor(%x) : tensor<4xf32>
// CHECK:       %ceil = onnx.Ceil(%x) : tensor<4xf32>
// CHECK:       %round = onnx.Round(%x) : tensor<4xf32>
func.func @rounding(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %floor = aten.floor(%x) : !prim.tensor
  %ceil = aten.ceil(%x) : !prim.tensor
  %round = aten.round(%x) : !prim.tensor
  return %floor, %ceil, %round : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @rounding_integers(
// CHECK:       return %x, %x, %x
func.func @rounding_integers(%x: tensor<4xi64>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %floor = aten.floor(%x) : !prim.tensor
  %ceil = aten.ceil(%x) : !prim.tensor
  %round = aten.round(%x) : !prim.tensor
  return %floor, %ceil, %round : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @decimals(
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f32[] [100.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[FACTOR]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%[[PRODUCT]])
// CHECK:       %hundredths = onnx.Div(%[[ROUNDED]], %[[FACTOR]]) : tensor<4xf32>
// CHECK:       %[[TEN:.*]] = onnx.Constant #prim.dense<f32[] [10.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%x, %[[TEN]])
// CHECK:       %[[ROUNDED2:.*]] = onnx.Round(%[[QUOTIENT]])
// CHECK:       %tens = onnx.Mul(%[[ROUNDED2]], %[[TEN]]) : tensor<4xf32>
func.func @decimals(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %decimals = prim.constant 2 : !prim.int
  %hundredths = aten.round.decimals(%x, %decimals) : !prim.tensor
  %decimals2 = prim.constant -1 : !prim.int
  %tens = aten.round.decimals(%x, %decimals2) : !prim.tensor
  return %hundredths, %tens : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @frac(
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %{{.*}}, %{{.*}})
// CHECK:       %y = onnx.Sub(%x, %[[CHOSEN]]) : tensor<4xf32>
func.func @frac(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.frac(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @exponentials(
// CHECK:       %exp = onnx.Exp(%x) : tensor<4xf32>
// CHECK:       %log = onnx.Log(%x) : tensor<4xf32>
// CHECK:       %sqrt = onnx.Sqrt(%x) : tensor<4xf32>
// CHECK:       %reciprocal = onnx.Reciprocal(%x) : tensor<4xf32>
// CHECK:       %sigmoid = onnx.Sigmoid(%x) : tensor<4xf32>
func.func @exponentials(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %exp = aten.exp(%x) : !prim.tensor
  %log = aten.log(%x) : !prim.tensor
  %sqrt = aten.sqrt(%x) : !prim.tensor
  %reciprocal = aten.reciprocal(%x) : !prim.tensor
  %sigmoid = aten.sigmoid(%x) : !prim.tensor
  return %exp, %log, %sqrt, %reciprocal, %sigmoid : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @trigonometry(
// CHECK:       %sin = onnx.Sin(%x) : tensor<4xf32>
// CHECK:       %cos = onnx.Cos(%x) : tensor<4xf32>
// CHECK:       %tan = onnx.Tan(%x) : tensor<4xf32>
// CHECK:       %asin = onnx.Asin(%x) : tensor<4xf32>
// CHECK:       %acos = onnx.Acos(%x) : tensor<4xf32>
// CHECK:       %atan = onnx.Atan(%x) : tensor<4xf32>
func.func @trigonometry(
    %x: tensor<4xf32>
) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %sin = aten.sin(%x) : !prim.tensor
  %cos = aten.cos(%x) : !prim.tensor
  %tan = aten.tan(%x) : !prim.tensor
  %asin = aten.asin(%x) : !prim.tensor
  %acos = aten.acos(%x) : !prim.tensor
  %atan = aten.atan(%x) : !prim.tensor
  return %sin, %cos, %tan, %asin, %acos, %atan : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @hyperbolic(
// CHECK:       %sinh = onnx.Sinh(%x) : tensor<4xf32>
// CHECK:       %cosh = onnx.Cosh(%x) : tensor<4xf32>
// CHECK:       %tanh = onnx.Tanh(%x) : tensor<4xf32>
// CHECK:       %asinh = onnx.Asinh(%x) : tensor<4xf32>
// CHECK:       %acosh = onnx.Acosh(%x) : tensor<4xf32>
// CHECK:       %atanh = onnx.Atanh(%x) : tensor<4xf32>
func.func @hyperbolic(
    %x: tensor<4xf32>
) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %sinh = aten.sinh(%x) : !prim.tensor
  %cosh = aten.cosh(%x) : !prim.tensor
  %tanh = aten.tanh(%x) : !prim.tensor
  %asinh = aten.asinh(%x) : !prim.tensor
  %acosh = aten.acosh(%x) : !prim.tensor
  %atanh = aten.atanh(%x) : !prim.tensor
  return %sinh, %cosh, %tanh, %asinh, %acosh, %atanh : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// A formula rounds to half precision only once, at the end.
// CHECK-LABEL: @rsqrt(
// CHECK:       %[[X_F32:.*]] = onnx.Cast(%x) {to = 1} : tensor<4xf32>
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[X_F32]])
// CHECK:       %[[RECIPROCAL:.*]] = onnx.Reciprocal(%[[ROOT]])
// CHECK:       %y = onnx.Cast(%[[RECIPROCAL]]) {to = 10} : tensor<4xf16>
func.func @rsqrt(%x: tensor<4xf16>) -> !prim.tensor {
  %y = aten.rsqrt(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @other_bases(
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %exp2 = onnx.Pow(%[[TWO]], %x) : tensor<4xf32>
// CHECK:       %[[X_LOG:.*]] = onnx.Log(%x)
// CHECK:       %[[LN10:.*]] = onnx.Constant #prim.dense<f32[] [2.3025851]>
// CHECK:       %log10 = onnx.Div(%[[X_LOG]], %[[LN10]]) : tensor<4xf32>
func.func @other_bases(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %exp2 = aten.exp2(%x) : !prim.tensor
  %log10 = aten.log10(%x) : !prim.tensor
  return %exp2, %log10 : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @degrees(
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f32[] [0.017453292]>
// CHECK:       %deg2rad = onnx.Mul(%x, %[[FACTOR]]) : tensor<4xf32>
// CHECK:       %[[FACTOR2:.*]] = onnx.Constant #prim.dense<f32[] [57.29578]>
// CHECK:       %rad2deg = onnx.Mul(%x, %[[FACTOR2]]) : tensor<4xf32>
func.func @degrees(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %deg2rad = aten.deg2rad(%x) : !prim.tensor
  %rad2deg = aten.rad2deg(%x) : !prim.tensor
  return %deg2rad, %rad2deg : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @angle(
// CHECK:       %[[X_IS_NAN:.*]] = onnx.IsNaN(%x)
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[IS_LESS]]) {to = 1} : tensor<4xf32>
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f32[] [3.1415927]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[AS_F32]], %[[PI]])
// CHECK:       %y = onnx.Where(%[[X_IS_NAN]], %x, %[[PRODUCT]]) : tensor<4xf32>
func.func @angle(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.angle(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @sinc(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f32[] [3.1415927]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[PI]])
// CHECK:       %[[SIN:.*]] = onnx.Sin(%[[PRODUCT]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[SIN]], %[[PRODUCT]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %y = onnx.Where(%[[IS_EQUAL]], %[[ONE]], %[[QUOTIENT]]) : tensor<4xf32>
func.func @sinc(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.sinc(%x) : !prim.tensor
  return %y : !prim.tensor
}

// Exact at powers of two, since models take its floor.
// CHECK-LABEL: @log2(
// CHECK:       %[[X_LOG:.*]] = onnx.Log(%x)
// CHECK:       %[[LN2:.*]] = onnx.Constant #prim.dense<f32[] [0.6931472]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[X_LOG]], %[[LN2]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%[[QUOTIENT]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[TWO]], %[[ROUNDED]])
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[POWER]], %x)
// CHECK:       %y = onnx.Where(%[[IS_EQUAL]], %[[ROUNDED]], %[[QUOTIENT]]) : tensor<4xf32>
func.func @log2(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.log2(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @copysign(
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[RECIPROCAL:.*]] = onnx.Reciprocal(%y)
// CHECK:       %[[SUM:.*]] = onnx.Add(%y, %[[RECIPROCAL]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[SUM]], %[[ZERO]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f32[] [-1.0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[MINUS_ONE]], %[[ONE]])
// CHECK:       %z = onnx.Mul(%[[X_ABS]], %[[CHOSEN]]) : tensor<4xf32>
func.func @copysign(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.copysign.Tensor(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @atan2(
// CHECK:       %[[Y_ABS:.*]] = onnx.Abs(%y)
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[Y_ABS]], %[[X_ABS]])
// CHECK:       %[[SIGN:.*]] = onnx.Sign(%[[Y_ABS]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[Y_ABS]], %[[X_ABS]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[SIGN]], %[[QUOTIENT]])
// CHECK:       %[[ATAN:.*]] = onnx.Atan(%[[CHOSEN]])
// CHECK:       %[[RECIPROCAL:.*]] = onnx.Reciprocal(%x)
// CHECK:       %[[SUM:.*]] = onnx.Add(%x, %[[RECIPROCAL]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[SUM]], %[[ZERO]])
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f32[] [3.1415927]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[PI]], %[[ATAN]])
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[IS_LESS]], %[[DIFFERENCE]], %[[ATAN]])
// CHECK:       %[[RECIPROCAL2:.*]] = onnx.Reciprocal(%y)
// CHECK:       %[[SUM2:.*]] = onnx.Add(%y, %[[RECIPROCAL2]])
// CHECK:       %[[IS_LESS2:.*]] = onnx.Less(%[[SUM2]], %[[ZERO]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f32[] [-1.0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[CHOSEN3:.*]] = onnx.Where(%[[IS_LESS2]], %[[MINUS_ONE]], %[[ONE]])
// CHECK:       %z = onnx.Mul(%[[CHOSEN2]], %[[CHOSEN3]]) : tensor<4xf32>
func.func @atan2(%y: tensor<4xf32>, %x: tensor<4xf32>) -> !prim.tensor {
  %z = aten.atan2(%y, %x) : !prim.tensor
  return %z : !prim.tensor
}

// Equal infinities have no difference.
// CHECK-LABEL: @logaddexp(
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %y)
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%x, %y)
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[DIFFERENCE]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[ZERO]], %[[ABS]])
// CHECK:       %[[MAX:.*]] = onnx.Max(%x, %y)
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[CHOSEN]])
// CHECK:       %[[SOFTPLUS:.*]] = onnx.Softplus(%[[NEGATED]])
// CHECK:       %z = onnx.Add(%[[MAX]], %[[SOFTPLUS]]) : tensor<4xf32>
func.func @logaddexp(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.logaddexp(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @logaddexp2(
// CHECK:       %[[LN2:.*]] = onnx.Constant #prim.dense<f32[] [0.6931472]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[LN2]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%y, %[[LN2]])
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[PRODUCT]], %[[PRODUCT2]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[MAX]], %{{.*}})
// CHECK:       %z = onnx.Div(%[[SUM]], %[[LN2]]) : tensor<4xf32>
func.func @logaddexp2(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.logaddexp2(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @ldexp(
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[TWO]], %exponent)
// CHECK:       %y = onnx.Mul(%x, %[[POWER]]) : tensor<4xf32>
func.func @ldexp(%x: tensor<4xf32>, %exponent: tensor<4xf32>) -> !prim.tensor {
  %y = aten.ldexp.Tensor(%x, %exponent) : !prim.tensor
  return %y : !prim.tensor
}

// The mantissa is scaled in two steps, since the power alone may be out of range.
// CHECK-LABEL: @frexp(
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[X_ABS]])
// CHECK:       %[[LN2:.*]] = onnx.Constant #prim.dense<f32[] [0.6931472]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[LOG]], %[[LN2]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%[[QUOTIENT]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[TWO]], %[[ROUNDED]])
// CHECK:       %[[AT_LEAST:.*]] = onnx.GreaterOrEqual(%[[X_ABS]], %[[POWER]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[AT_LEAST]]) {to = 1} : tensor<4xf32>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[ROUNDED]], %[[AS_F32]])
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[ROUNDED]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f32[] [inf]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[ABS]], %[[INF]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[SUM]], %[[ZERO]])
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[CHOSEN]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[NEGATED]], %[[HALF]])
// CHECK:       %[[FLOOR:.*]] = onnx.Floor(%[[PRODUCT]])
// CHECK:       %[[POWER2:.*]] = onnx.Pow(%[[TWO]], %[[FLOOR]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%x, %[[POWER2]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[NEGATED]], %[[FLOOR]])
// CHECK:       %[[POWER3:.*]] = onnx.Pow(%[[TWO]], %[[DIFFERENCE]])
// CHECK:       %mantissa = onnx.Mul(%[[PRODUCT2]], %[[POWER3]]) : tensor<4xf32>
// CHECK:       %exponent = onnx.Cast(%[[CHOSEN]]) {to = 6} : tensor<4xi32>
func.func @frexp(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %mantissa, %exponent = aten.frexp.Tensor(%x) : !prim.tensor, !prim.tensor
  return %mantissa, %exponent : !prim.tensor, !prim.tensor
}

// The step is 2 to the exponent less the 24 digits of f32.
// CHECK-LABEL: @nextafter(
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%{{.*}}, %{{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%{{.*}}, %{{.*}})
// CHECK:       %[[SIGN:.*]] = onnx.Sign(%[[DIFFERENCE]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[ZERO]], %[[SIGN]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%{{.*}}, %[[CHOSEN]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[PRODUCT]], %[[ZERO]])
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[] [1.1102230246251565e-16]>
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%{{.*}}, %[[FACTOR]])
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%{{.*}}, %[[PRODUCT2]])
// CHECK:       onnx.Where(%[[IS_LESS]], %[[DIFFERENCE2]], %{{.*}})
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%{{.*}}, %[[ZERO]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[] [-125.0]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%{{.*}}, %[[BOUND]])
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[IS_EQUAL2]], %[[BOUND]], %[[MAX]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f64[] [24.0]>
// CHECK:       %[[DIFFERENCE3:.*]] = onnx.Sub(%[[CHOSEN2]], %[[OFFSET]])
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[TWO]], %[[DIFFERENCE3]])
// CHECK:       %[[PRODUCT3:.*]] = onnx.Mul(%[[CHOSEN]], %[[POWER]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%{{.*}}, %[[PRODUCT3]])
// CHECK:       %[[IS_INF:.*]] = onnx.IsInf(%{{.*}}) : tensor<4xi1>
// CHECK:       %[[IS_EQUAL3:.*]] = onnx.Equal(%[[CHOSEN]], %[[ZERO]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_EQUAL3]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[IS_INF]], %[[INVERTED]])
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<f64[] [-3.4028234663852886e+38]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<f64[] [3.4028234663852886e+38]>
// CHECK:       %[[CLIPPED:.*]] = onnx.Clip(%[[SUM]], %[[LOW]], %[[HIGH]])
// CHECK:       %[[CHOSEN3:.*]] = onnx.Where(%[[BOTH]], %[[CLIPPED]], %[[SUM]])
// CHECK:       %z = onnx.Cast(%[[CHOSEN3]]) {to = 1} : tensor<4xf32>
func.func @nextafter(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.nextafter(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}
