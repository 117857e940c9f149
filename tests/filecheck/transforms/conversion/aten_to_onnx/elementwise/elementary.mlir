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
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[POSITIVE:.*]] = onnx.Greater(%x, %[[ZERO]])
// CHECK:       %[[FLOOR:.*]] = onnx.Floor(%x)
// CHECK:       %[[CEIL:.*]] = onnx.Ceil(%x)
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[POSITIVE]], %[[FLOOR]], %[[CEIL]])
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
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f32[] [3.1415927]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[PI]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[ZERO]])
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
// CHECK:       %[[HEIGHT:.*]] = onnx.Abs(%y)
// CHECK:       %[[WIDTH:.*]] = onnx.Abs(%x)
// CHECK:       %[[ARE_EQUAL:.*]] = onnx.Equal(%[[HEIGHT]], %[[WIDTH]])
// CHECK:       %[[SIGN:.*]] = onnx.Sign(%[[HEIGHT]])
// CHECK:       %[[RATIO:.*]] = onnx.Div(%[[HEIGHT]], %[[WIDTH]])
// CHECK:       %[[SLOPE:.*]] = onnx.Where(%[[ARE_EQUAL]], %[[SIGN]], %[[RATIO]])
// CHECK:       %[[ANGLE:.*]] = onnx.Atan(%[[SLOPE]])
// CHECK:       %[[X_INVERSE:.*]] = onnx.Reciprocal(%x)
// CHECK:       %[[X_SIGNED:.*]] = onnx.Add(%x, %[[X_INVERSE]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_LEFT:.*]] = onnx.Less(%[[X_SIGNED]], %[[ZERO]])
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f32[] [3.1415927]>
// CHECK:       %[[MIRRORED:.*]] = onnx.Sub(%[[PI]], %[[ANGLE]])
// CHECK:       %[[UPPER:.*]] = onnx.Where(%[[IS_LEFT]], %[[MIRRORED]], %[[ANGLE]])
// CHECK:       %[[Y_INVERSE:.*]] = onnx.Reciprocal(%y)
// CHECK:       %[[Y_SIGNED:.*]] = onnx.Add(%y, %[[Y_INVERSE]])
// CHECK:       %[[IS_BELOW:.*]] = onnx.Less(%[[Y_SIGNED]], %[[ZERO]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f32[] [-1.0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[SIDE:.*]] = onnx.Where(%[[IS_BELOW]], %[[MINUS_ONE]], %[[ONE]])
// CHECK:       %z = onnx.Mul(%[[UPPER]], %[[SIDE]]) : tensor<4xf32>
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
// CHECK:       %[[SIZE:.*]] = onnx.Abs(%x)
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[SIZE]])
// CHECK:       %[[LN2:.*]] = onnx.Constant #prim.dense<f32[] [0.6931472]>
// CHECK:       %[[LOG2:.*]] = onnx.Div(%[[LOG]], %[[LN2]])
// CHECK:       %[[NEAREST:.*]] = onnx.Round(%[[LOG2]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[TWO]], %[[NEAREST]])
// CHECK:       %[[REACHES:.*]] = onnx.GreaterOrEqual(%[[SIZE]], %[[POWER]])
// CHECK:       %[[CARRY:.*]] = onnx.Cast(%[[REACHES]]) {to = 1} : tensor<4xf32>
// CHECK:       %[[FOUND:.*]] = onnx.Add(%[[NEAREST]], %[[CARRY]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f32[] [inf]>
// CHECK:       %[[IS_FINITE:.*]] = onnx.Less(%{{.*}}, %[[INF]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[EXPONENT:.*]] = onnx.Where(%[[IS_FINITE]], %[[FOUND]], %[[ZERO]])
// CHECK:       %[[DOWN:.*]] = onnx.Neg(%[[EXPONENT]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[HALVED:.*]] = onnx.Mul(%[[DOWN]], %[[HALF]])
// CHECK:       %[[FIRST:.*]] = onnx.Floor(%[[HALVED]])
// CHECK:       %[[FIRST_FACTOR:.*]] = onnx.Pow(%[[TWO]], %[[FIRST]])
// CHECK:       %[[HALFWAY:.*]] = onnx.Mul(%x, %[[FIRST_FACTOR]])
// CHECK:       %[[SECOND:.*]] = onnx.Sub(%[[DOWN]], %[[FIRST]])
// CHECK:       %[[SECOND_FACTOR:.*]] = onnx.Pow(%[[TWO]], %[[SECOND]])
// CHECK:       %mantissa = onnx.Mul(%[[HALFWAY]], %[[SECOND_FACTOR]]) : tensor<4xf32>
// CHECK:       %exponent = onnx.Cast(%[[EXPONENT]]) {to = 6} : tensor<4xi32>
func.func @frexp(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %mantissa, %exponent = aten.frexp.Tensor(%x) : !prim.tensor, !prim.tensor
  return %mantissa, %exponent : !prim.tensor, !prim.tensor
}

// The step is 2 to the exponent less the 24 digits of f32.
// CHECK-LABEL: @nextafter(
// CHECK:       %[[X_F64:.*]] = onnx.Cast(%x) {to = 11} : tensor<4xf64>
// CHECK:       %[[Y_F64:.*]] = onnx.Cast(%y) {to = 11} : tensor<4xf64>
// CHECK:       %[[ARE_EQUAL:.*]] = onnx.Equal(%[[X_F64]], %[[Y_F64]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[Y_F64]], %[[X_F64]])
// CHECK:       %[[SIGN:.*]] = onnx.Sign(%[[DIFFERENCE]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[DIRECTION:.*]] = onnx.Where(%[[ARE_EQUAL]], %[[ZERO]], %[[SIGN]])
// CHECK:       %[[ALONG:.*]] = onnx.Mul(%[[X_F64]], %[[DIRECTION]])
// CHECK:       %[[IS_INWARDS:.*]] = onnx.Less(%[[ALONG]], %[[ZERO]])
// CHECK:       %[[EPSILON:.*]] = onnx.Constant #prim.dense<f64[] [1.1102230246251565e-16]>
// CHECK:       %[[NUDGE:.*]] = onnx.Mul(%[[X_F64]], %[[EPSILON]])
// CHECK:       %[[NUDGED:.*]] = onnx.Sub(%[[X_F64]], %[[NUDGE]])
// CHECK:       onnx.Where(%[[IS_INWARDS]], %[[NUDGED]], %[[X_F64]])
// CHECK:       %[[IS_ZERO:.*]] = onnx.Equal(%[[X_F64]], %[[ZERO]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[LOWEST:.*]] = onnx.Constant #prim.dense<f64[] [-125.0]>
// CHECK:       %[[NORMAL:.*]] = onnx.Max(%{{.*}}, %[[LOWEST]])
// CHECK:       %[[EXPONENT:.*]] = onnx.Where(%[[IS_ZERO]], %[[LOWEST]], %[[NORMAL]])
// CHECK:       %[[DIGITS:.*]] = onnx.Constant #prim.dense<f64[] [24.0]>
// CHECK:       %[[LAST_DIGIT:.*]] = onnx.Sub(%[[EXPONENT]], %[[DIGITS]])
// CHECK:       %[[SPACING:.*]] = onnx.Pow(%[[TWO]], %[[LAST_DIGIT]])
// CHECK:       %[[STEP:.*]] = onnx.Mul(%[[DIRECTION]], %[[SPACING]])
// CHECK:       %[[FOUND:.*]] = onnx.Add(%[[X_F64]], %[[STEP]])
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<f64[] [-3.4028234663852886e+38]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<f64[] [3.4028234663852886e+38]>
// CHECK:       onnx.Clip(%[[FOUND]], %[[LOW]], %[[HIGH]])
// CHECK:       return {{.*}} : tensor<4xf32>
func.func @nextafter(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.nextafter(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @sign_of_integers(
// CHECK:       %signed = onnx.Sign(%x) : tensor<4xi64>
// CHECK:       return %signed, %p
func.func @sign_of_integers(%x: tensor<4xi64>, %p: tensor<4xi1>) -> (!prim.tensor, !prim.tensor) {
  %signed = aten.sign(%x) : !prim.tensor
  %same = aten.sign(%p) : !prim.tensor
  return %signed, %same : !prim.tensor, !prim.tensor
}

// Both operands are widened.
// CHECK-LABEL: @atan2_of_halves(
// CHECK:       onnx.Cast(%y) {to = 1} : tensor<4xf32>
// CHECK:       onnx.Cast(%x) {to = 1} : tensor<4xf32>
// CHECK:       %z = onnx.Cast(%{{.*}}) {to = 10} : tensor<4xf16>
func.func @atan2_of_halves(%y: tensor<4xf16>, %x: tensor<4xf16>) -> !prim.tensor {
  %z = aten.atan2(%y, %x) : !prim.tensor
  return %z : !prim.tensor
}
