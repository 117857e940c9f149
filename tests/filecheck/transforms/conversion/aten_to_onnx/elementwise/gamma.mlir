// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Stirling's series at x + 10, less the logarithms of the steps. Below 0, the reflection formula.
// CHECK-LABEL: @lgamma(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_NEGATIVE:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[MIRRORED:.*]] = onnx.Sub(%[[ONE]], %x)
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[POSITIVE:.*]] = onnx.Where(%[[IS_NEGATIVE]], %[[MIRRORED]], %[[X_ABS]])
// CHECK:       %[[TEN:.*]] = onnx.Constant #prim.dense<f64[] [10.0]>
// CHECK:       %[[Z:.*]] = onnx.Add(%[[POSITIVE]], %[[TEN]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[Z_LESS_HALF:.*]] = onnx.Sub(%[[Z]], %[[HALF]])
// CHECK:       %[[LOG_Z:.*]] = onnx.Log(%[[Z]])
// CHECK:       %[[LEADING:.*]] = onnx.Mul(%[[Z_LESS_HALF]], %[[LOG_Z]])
// CHECK:       %[[LESS_Z:.*]] = onnx.Sub(%[[LEADING]], %[[Z]])
// CHECK:       %[[HALF_LOG_TAU:.*]] = onnx.Constant #prim.dense<f64[] [0.9189385332046727]>
// CHECK:       %[[STIRLING:.*]] = onnx.Add(%[[LESS_Z]], %[[HALF_LOG_TAU]])
// CHECK:       %[[CORRECTED:.*]] = onnx.Add(%[[STIRLING]], %{{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[COLUMN:.*]] = onnx.Unsqueeze(%[[POSITIVE]], %[[AXES]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f64[10] [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]>
// CHECK:       %[[STEPS:.*]] = onnx.Add(%[[COLUMN]], %[[OFFSET]])
// CHECK:       %[[LOGS:.*]] = onnx.Log(%[[STEPS]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[LOGS]], %[[AXES2]]) {keepdims = 0}
// CHECK:       %[[RIGHT:.*]] = onnx.Sub(%[[CORRECTED]], %[[TOTAL]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%x)
// CHECK:       %[[FRACTION:.*]] = onnx.Sub(%x, %[[ROUNDED]])
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f64[] [3.141592653589793]>
// CHECK:       %[[ANGLE:.*]] = onnx.Mul(%[[FRACTION]], %[[PI]])
// CHECK:       %[[SIN:.*]] = onnx.Sin(%[[ANGLE]])
// CHECK:       %[[SIZE:.*]] = onnx.Abs(%[[SIN]])
// CHECK:       %[[REFLECTION:.*]] = onnx.Div(%[[PI]], %[[SIZE]])
// CHECK:       %[[LOG_REFLECTION:.*]] = onnx.Log(%[[REFLECTION]])
// CHECK:       %[[LEFT:.*]] = onnx.Sub(%[[LOG_REFLECTION]], %[[RIGHT]])
// CHECK:       onnx.Where(%[[IS_NEGATIVE]], %[[LEFT]], %[[RIGHT]])
// CHECK:       return {{.*}} : tensor<4xf64>
func.func @lgamma(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.lgamma(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @mvlgamma(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f64[2] [0.0, 0.5]>
// CHECK:       onnx.Sub(%[[X_LIFTED]], %[[OFFSET]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%{{.*}}, %[[AXES2]]) {keepdims = 0}
// CHECK:       %[[OFFSET2:.*]] = onnx.Constant #prim.dense<f64[] [0.5723649429247001]>
// CHECK:       %y = onnx.Add(%[[TOTAL]], %[[OFFSET2]]) : tensor<4xf64>
func.func @mvlgamma(%x: tensor<4xf64>) -> !prim.tensor {
  %p = prim.constant 2 : !prim.int
  %y = aten.mvlgamma(%x, %p) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @digamma(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_NEGATIVE:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[MIRRORED:.*]] = onnx.Sub(%[[ONE]], %x)
// CHECK:       %[[POSITIVE:.*]] = onnx.Where(%[[IS_NEGATIVE]], %[[MIRRORED]], %x)
// CHECK:       %[[TEN:.*]] = onnx.Constant #prim.dense<f64[] [10.0]>
// CHECK:       %[[Z:.*]] = onnx.Add(%[[POSITIVE]], %[[TEN]])
// CHECK:       %[[LOG_Z:.*]] = onnx.Log(%[[Z]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[CORRECTION:.*]] = onnx.Div(%[[HALF]], %[[Z]])
// CHECK:       %[[LEADING:.*]] = onnx.Sub(%[[LOG_Z]], %[[CORRECTION]])
// CHECK:       %[[SERIES:.*]] = onnx.Sub(%[[LEADING]], %{{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[COLUMN:.*]] = onnx.Unsqueeze(%[[POSITIVE]], %[[AXES]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f64[10] [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]>
// CHECK:       %[[STEPS:.*]] = onnx.Add(%[[COLUMN]], %[[OFFSET]])
// CHECK:       %[[INVERSES:.*]] = onnx.Div(%[[ONE]], %[[STEPS]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[INVERSES]], %[[AXES2]]) {keepdims = 0}
// CHECK:       %[[RIGHT:.*]] = onnx.Sub(%[[SERIES]], %[[TOTAL]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%x)
// CHECK:       %[[FRACTION:.*]] = onnx.Sub(%x, %[[ROUNDED]])
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f64[] [3.141592653589793]>
// CHECK:       %[[ANGLE:.*]] = onnx.Mul(%[[FRACTION]], %[[PI]])
// CHECK:       %[[IS_POLE:.*]] = onnx.Equal(%[[ANGLE]], %[[ZERO]])
// CHECK:       %[[COS:.*]] = onnx.Cos(%[[ANGLE]])
// CHECK:       %[[SIN:.*]] = onnx.Sin(%[[ANGLE]])
// CHECK:       %[[COTANGENT:.*]] = onnx.Div(%[[COS]], %[[SIN]])
// CHECK:       %[[REFLECTION:.*]] = onnx.Mul(%[[COTANGENT]], %[[PI]])
// CHECK:       %[[REFLECTED:.*]] = onnx.Sub(%[[RIGHT]], %[[REFLECTION]])
// CHECK:       %[[NAN:.*]] = onnx.Constant #prim.dense<f64[] [nan]>
// CHECK:       %[[LEFT:.*]] = onnx.Where(%[[IS_POLE]], %[[NAN]], %[[REFLECTED]])
// CHECK:       %[[IS_ZERO:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f64[] [-1.0]>
// CHECK:       %[[INFINITY:.*]] = onnx.Div(%[[MINUS_ONE]], %x)
// CHECK:       %[[EITHER:.*]] = onnx.Where(%[[IS_NEGATIVE]], %[[LEFT]], %[[RIGHT]])
// CHECK:       %y = onnx.Where(%[[IS_ZERO]], %[[INFINITY]], %[[EITHER]]) : tensor<4xf64>
func.func @digamma(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.digamma(%x) : !prim.tensor
  return %y : !prim.tensor
}

// The Euler-Maclaurin formula from q + 10 on. It is infinite at s = 1, and undefined below.
// CHECK-LABEL: @zeta(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[FLOOR:.*]] = onnx.Floor(%q)
// CHECK:       %[[FRACTION:.*]] = onnx.Sub(%q, %[[FLOOR]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_POSITIVE:.*]] = onnx.Greater(%q, %[[ZERO]])
// CHECK:       %[[BASE:.*]] = onnx.Where(%[[IS_POSITIVE]], %q, %[[FRACTION]])
// CHECK:       %[[TEN:.*]] = onnx.Constant #prim.dense<f64[] [10.0]>
// CHECK:       %[[Z:.*]] = onnx.Add(%[[BASE]], %[[TEN]])
// CHECK:       %[[S_LESS_ONE:.*]] = onnx.Sub(%s, %[[ONE]])
// CHECK:       %[[INTEGRAL:.*]] = onnx.Div(%[[Z]], %[[S_LESS_ONE]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       onnx.Add(%[[INTEGRAL]], %[[HALF]])
// CHECK:       %[[IS_WHOLE:.*]] = onnx.Equal(%q, %[[FLOOR]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f64[] [-1.0]>
// CHECK:       %[[SIGN:.*]] = onnx.Pow(%[[MINUS_ONE]], %s)
// CHECK:       %[[STRETCH:.*]] = onnx.Mul(%[[SIGN]], %{{.*}})
// CHECK:       %[[SUM:.*]] = onnx.Add(%{{.*}}, %[[STRETCH]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f64[] [inf]>
// CHECK:       %[[LEFT:.*]] = onnx.Where(%[[IS_WHOLE]], %[[INF]], %[[SUM]])
// CHECK:       %[[IS_BELOW_ONE:.*]] = onnx.Less(%s, %[[ONE]])
// CHECK:       %[[IS_ONE:.*]] = onnx.Equal(%s, %[[ONE]])
// CHECK:       %[[EITHER:.*]] = onnx.Where(%[[IS_POSITIVE]], %{{.*}}, %[[LEFT]])
// CHECK:       %[[WITH_POLE:.*]] = onnx.Where(%[[IS_ONE]], %[[INF]], %[[EITHER]])
// CHECK:       %[[NAN:.*]] = onnx.Constant #prim.dense<f64[] [nan]>
// CHECK:       onnx.Where(%[[IS_BELOW_ONE]], %[[NAN]], %[[WITH_POLE]])
// CHECK:       return {{.*}} : tensor<4xf64>
func.func @zeta(%s: tensor<4xf64>, %q: tensor<4xf64>) -> !prim.tensor {
  %y = aten.special_zeta(%s, %q) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @trigamma(
// CHECK:       %[[SIN:.*]] = onnx.Sin(%{{.*}})
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[] [false]>
// CHECK:       %[[NAN:.*]] = onnx.Constant #prim.dense<f64[] [nan]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[MASK]], %[[NAN]], %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[SIN]], %[[SIN]])
// CHECK:       %[[DIVISOR:.*]] = onnx.Constant #prim.dense<f64[] [9.869604401089358]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[DIVISOR]], %[[PRODUCT]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[QUOTIENT]], %[[CHOSEN]])
// CHECK:       %y = onnx.Where(%{{.*}}, %[[DIFFERENCE]], %[[CHOSEN]]) : tensor<4xf64>
func.func @trigamma(%x: tensor<4xf64>) -> !prim.tensor {
  %n = prim.constant 1 : !prim.int
  %y = aten.polygamma(%n, %x) : !prim.tensor
  return %y : !prim.tensor
}

// The second derivative is -2! times zeta(3, x).
// CHECK-LABEL: @polygamma(
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[] [-2.0]>
// CHECK:       %y = onnx.Mul(%{{.*}}, %[[FACTOR]]) : tensor<4xf64>
func.func @polygamma(%x: tensor<4xf64>) -> !prim.tensor {
  %n = prim.constant 2 : !prim.int
  %y = aten.polygamma(%n, %x) : !prim.tensor
  return %y : !prim.tensor
}

// A power series where x < a + 1, and Lentz's continued fraction elsewhere, in one loop.
// CHECK-LABEL: @igamma(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[A_ABS:.*]] = onnx.Abs(%a)
// CHECK:       %[[EDGE:.*]] = onnx.Add(%[[A_ABS]], %[[ONE]])
// CHECK:       %[[BY_SERIES:.*]] = onnx.Less(%{{.*}}, %[[EDGE]])
// CHECK:       %[[SMALL:.*]] = onnx.Where(%[[BY_SERIES]], %{{.*}}, %[[ZERO]])
// CHECK:       %[[X_PLUS_ONE:.*]] = onnx.Add(%{{.*}}, %[[ONE]])
// CHECK:       %[[DISTANCE:.*]] = onnx.Sub(%[[X_PLUS_ONE]], %a)
// CHECK:       %[[HUGE:.*]] = onnx.Constant #prim.dense<f64[] [1.0e+30]>
// CHECK:       %[[GAP:.*]] = onnx.Where(%[[BY_SERIES]], %[[HUGE]], %[[DISTANCE]])
// CHECK:       %[[LARGE:.*]] = onnx.Constant #prim.dense<f64[4] [1.0e+300, 1.0e+300, 1.0e+300, 1.0e+300]>
// CHECK:       %[[ONE2:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [100000]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f64[4] [1.0, 1.0, 1.0, 1.0]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %[[ONES]], %[[ONES]], %[[LARGE]], %{{.*}}, %{{.*}})
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[TERM:[0-9]+]]: {{.*}}, %[[SERIES:[0-9]+]]: {{.*}}, %[[C:[0-9]+]]: {{.*}}, %[[D:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:         %[[COUNT:.*]] = onnx.Add(%[[TRIP]], %[[ONE2]])
// CHECK:         %[[K:.*]] = onnx.Cast(%[[COUNT]]) {to = 11} : tensor<f64>
// CHECK:         %[[RAISED:.*]] = onnx.Mul(%[[TERM]], %[[SMALL]])
// CHECK:         %[[A_PLUS_K:.*]] = onnx.Add(%a, %[[K]])
// CHECK:         %[[NEXT_TERM:.*]] = onnx.Div(%[[RAISED]], %[[A_PLUS_K]])
// CHECK:         %[[A_LESS_K:.*]] = onnx.Sub(%a, %[[K]])
// CHECK:         %[[NUMERATOR:.*]] = onnx.Mul(%[[K]], %[[A_LESS_K]])
// CHECK:         %[[TWICE_K:.*]] = onnx.Mul(%[[K]], %[[TWO]])
// CHECK:         %[[DENOMINATOR:.*]] = onnx.Add(%[[GAP]], %[[TWICE_K]])
// CHECK:         %[[OVER_C:.*]] = onnx.Div(%[[NUMERATOR]], %[[C]])
// CHECK:         %[[NEXT_C:.*]] = onnx.Add(%[[DENOMINATOR]], %[[OVER_C]])
// CHECK:         %[[TIMES_D:.*]] = onnx.Mul(%[[NUMERATOR]], %[[D]])
// CHECK:         %[[INVERSE_D:.*]] = onnx.Add(%[[DENOMINATOR]], %[[TIMES_D]])
// CHECK:         %[[NEXT_D:.*]] = onnx.Div(%[[ONE]], %[[INVERSE_D]])
// CHECK:         %[[NEXT_SERIES:.*]] = onnx.Add(%[[SERIES]], %[[NEXT_TERM]])
// CHECK:         onnx.Yield(%{{.*}}, %[[NEXT_TERM]], %[[NEXT_SERIES]], %[[NEXT_C]], %[[NEXT_D]], %{{.*}})
// CHECK:       %[[AT_INFINITY:.*]] = onnx.Where(%{{.*}}, %[[ONE]], %{{.*}})
// CHECK:       onnx.Where(%{{.*}}, %[[ZERO]], %[[AT_INFINITY]])
// CHECK:       return {{.*}} : tensor<4xf64>
func.func @igamma(%a: tensor<4xf64>, %x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.igamma(%a, %x) : !prim.tensor
  return %y : !prim.tensor
}

// The upper part is 0 at infinity, and 1 at 0.
// CHECK-LABEL: @igammac(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[A_IS_ZERO:.*]] = onnx.Equal(%a, %[[ZERO]])
// CHECK:       %[[X_IS_POSITIVE:.*]] = onnx.Greater(%x, %[[ZERO]])
// CHECK:       %[[IS_PAST:.*]] = onnx.And(%[[A_IS_ZERO]], %[[X_IS_POSITIVE]])
// CHECK:       %[[X_IS_INF:.*]] = onnx.IsInf(%x) : tensor<4xi1>
// CHECK:       %[[IS_COMPLETE:.*]] = onnx.Or(%[[IS_PAST]], %[[X_IS_INF]])
// CHECK:       %[[AT_INFINITY:.*]] = onnx.Where(%[[IS_COMPLETE]], %[[ZERO]], %{{.*}})
// CHECK:       %[[X_IS_ZERO:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[IS_START:.*]] = onnx.Or(%[[X_IS_ZERO]], %{{.*}})
// CHECK:       onnx.Where(%[[IS_START]], %[[ONE]], %[[AT_INFINITY]])
// CHECK:       return {{.*}} : tensor<4xf64>
func.func @igammac(%a: tensor<4xf64>, %x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.igammac(%a, %x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @zeroth_polygamma(
// CHECK:       onnx.Log(%{{.*}})
// CHECK:       onnx.Cos(%{{.*}})
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f64[] [-1.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[MINUS_ONE]], %x)
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %{{.*}}, %{{.*}})
// CHECK:       %y = onnx.Where(%{{.*}}, %[[QUOTIENT]], %[[CHOSEN]]) : tensor<4xf64>
func.func @zeroth_polygamma(%x: tensor<4xf64>) -> !prim.tensor {
  %n = prim.constant 0 : !prim.int
  %y = aten.polygamma(%n, %x) : !prim.tensor
  return %y : !prim.tensor
}

// For a huge a, Wilson and Hilferty's normal approximation takes over. The lower part is the tail of the other
// side.
// CHECK-LABEL: @huge_order(
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[] [1000000.0]>
// CHECK:       %[[IS_HUGE:.*]] = onnx.Greater(%a, %[[BOUND]])
// CHECK:       %[[RATIO:.*]] = onnx.Div(%x, %a)
// CHECK:       %[[THIRD:.*]] = onnx.Constant #prim.dense<f64[] [0.3333333333333333]>
// CHECK:       %[[CUBE_ROOT:.*]] = onnx.Pow(%[[RATIO]], %[[THIRD]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[LESS_ONE:.*]] = onnx.Sub(%[[CUBE_ROOT]], %[[ONE]])
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[] [9.0]>
// CHECK:       %[[NINE_A:.*]] = onnx.Mul(%a, %[[FACTOR]])
// CHECK:       %[[CORRECTION:.*]] = onnx.Div(%[[ONE]], %[[NINE_A]])
// CHECK:       %[[CENTRED:.*]] = onnx.Add(%[[LESS_ONE]], %[[CORRECTION]])
// CHECK:       %[[FACTOR2:.*]] = onnx.Constant #prim.dense<f64[] [4.5]>
// CHECK:       %[[VARIANCE:.*]] = onnx.Mul(%a, %[[FACTOR2]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[VARIANCE]])
// CHECK:       %[[DEVIATION:.*]] = onnx.Mul(%[[CENTRED]], %[[ROOT]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[MIRRORED:.*]] = onnx.Neg(%[[DEVIATION]])
// CHECK:       onnx.Less(%[[MIRRORED]], %[[ZERO]])
// CHECK:       %[[TAIL:.*]] = onnx.Mul(%{{.*}}, %[[HALF]])
// CHECK:       onnx.Where(%[[IS_HUGE]], %[[TAIL]], %{{.*}})
// CHECK:       return {{.*}} : tensor<4xf64>
func.func @huge_order(%a: tensor<4xf64>, %x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.igamma(%a, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4xf32>) {
  %n = prim.constant 171 : !prim.int
  // expected-error @+1 {{the order must be from 0 to 170}}
  %0 = aten.polygamma(%n, %x) : !prim.tensor
  return
}
