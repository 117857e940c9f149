// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Stirling's series at x + 10, less the logarithms of the steps. Below 0, the reflection formula.
// CHECK-LABEL: @lgamma(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[ONE]], %x)
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[DIFFERENCE]], %[[X_ABS]])
// CHECK:       %[[TEN:.*]] = onnx.Constant #prim.dense<f64[] [10.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[CHOSEN]], %[[TEN]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[SUM]], %[[SUM]])
// CHECK:       onnx.Div(%[[ONE]], %[[PRODUCT]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f64[] [0.08333333333333333]>
// CHECK:       %[[SUM2:.*]] = onnx.Add(%{{.*}}, %[[OFFSET]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[SUM2]], %[[SUM]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%[[SUM]], %[[HALF]])
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[SUM]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[DIFFERENCE2]], %[[LOG]])
// CHECK:       %[[DIFFERENCE3:.*]] = onnx.Sub(%[[PRODUCT2]], %[[SUM]])
// CHECK:       %[[OFFSET2:.*]] = onnx.Constant #prim.dense<f64[] [0.9189385332046727]>
// CHECK:       %[[SUM3:.*]] = onnx.Add(%[[DIFFERENCE3]], %[[OFFSET2]])
// CHECK:       %[[SUM4:.*]] = onnx.Add(%[[SUM3]], %[[QUOTIENT]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[CHOSEN]], %[[AXES]])
// CHECK:       %[[OFFSET3:.*]] = onnx.Constant #prim.dense<f64[10] [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]>
// CHECK:       %[[SUM5:.*]] = onnx.Add(%[[LIFTED]], %[[OFFSET3]])
// CHECK:       %[[LOG2:.*]] = onnx.Log(%[[SUM5]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[LOG2]], %[[AXES2]]) {keepdims = 0}
// CHECK:       %[[DIFFERENCE4:.*]] = onnx.Sub(%[[SUM4]], %[[TOTAL]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%x)
// CHECK:       %[[DIFFERENCE5:.*]] = onnx.Sub(%x, %[[ROUNDED]])
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f64[] [3.141592653589793]>
// CHECK:       %[[PRODUCT3:.*]] = onnx.Mul(%[[DIFFERENCE5]], %[[PI]])
// CHECK:       %[[SIN:.*]] = onnx.Sin(%[[PRODUCT3]])
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[SIN]])
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%[[PI]], %[[ABS]])
// CHECK:       %[[LOG3:.*]] = onnx.Log(%[[QUOTIENT2]])
// CHECK:       %[[DIFFERENCE6:.*]] = onnx.Sub(%[[LOG3]], %[[DIFFERENCE4]])
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[ONE]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%x, %[[TWO]])
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[IS_EQUAL]], %[[IS_EQUAL2]])
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[IS_LESS]], %[[DIFFERENCE6]], %[[DIFFERENCE4]])
// CHECK:       %[[CHOSEN3:.*]] = onnx.Where(%[[EITHER]], %[[ZERO]], %[[CHOSEN2]])
// CHECK:       %[[X_IS_INF:.*]] = onnx.IsInf(%x) : tensor<4xi1>
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f64[] [inf]>
// CHECK:       %y = onnx.Where(%[[X_IS_INF]], %[[INF]], %[[CHOSEN3]]) : tensor<4xf64>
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
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[ONE]], %x)
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[DIFFERENCE]], %x)
// CHECK:       %[[TEN:.*]] = onnx.Constant #prim.dense<f64[] [10.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[CHOSEN]], %[[TEN]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[SUM]], %[[SUM]])
// CHECK:       onnx.Div(%[[ONE]], %[[PRODUCT]])
// CHECK:       %[[SUM2:.*]] = onnx.Add(%{{.*}}, %[[ZERO]])
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[SUM]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[HALF]], %[[SUM]])
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%[[LOG]], %[[QUOTIENT]])
// CHECK:       %[[DIFFERENCE3:.*]] = onnx.Sub(%[[DIFFERENCE2]], %[[SUM2]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[CHOSEN]], %[[AXES]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f64[10] [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]>
// CHECK:       %[[SUM3:.*]] = onnx.Add(%[[LIFTED]], %[[OFFSET]])
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%[[ONE]], %[[SUM3]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[QUOTIENT2]], %[[AXES2]]) {keepdims = 0}
// CHECK:       %[[DIFFERENCE4:.*]] = onnx.Sub(%[[DIFFERENCE3]], %[[TOTAL]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%x)
// CHECK:       %[[DIFFERENCE5:.*]] = onnx.Sub(%x, %[[ROUNDED]])
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f64[] [3.141592653589793]>
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[DIFFERENCE5]], %[[PI]])
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[PRODUCT2]], %[[ZERO]])
// CHECK:       %[[COS:.*]] = onnx.Cos(%[[PRODUCT2]])
// CHECK:       %[[SIN:.*]] = onnx.Sin(%[[PRODUCT2]])
// CHECK:       %[[QUOTIENT3:.*]] = onnx.Div(%[[COS]], %[[SIN]])
// CHECK:       %[[PRODUCT3:.*]] = onnx.Mul(%[[QUOTIENT3]], %[[PI]])
// CHECK:       %[[DIFFERENCE6:.*]] = onnx.Sub(%[[DIFFERENCE4]], %[[PRODUCT3]])
// CHECK:       %[[NAN:.*]] = onnx.Constant #prim.dense<f64[] [nan]>
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[IS_EQUAL]], %[[NAN]], %[[DIFFERENCE6]])
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f64[] [-1.0]>
// CHECK:       %[[QUOTIENT4:.*]] = onnx.Div(%[[MINUS_ONE]], %x)
// CHECK:       %[[CHOSEN3:.*]] = onnx.Where(%[[IS_LESS]], %[[CHOSEN2]], %[[DIFFERENCE4]])
// CHECK:       %y = onnx.Where(%[[IS_EQUAL2]], %[[QUOTIENT4]], %[[CHOSEN3]]) : tensor<4xf64>
func.func @digamma(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.digamma(%x) : !prim.tensor
  return %y : !prim.tensor
}

// The Euler-Maclaurin formula from q + 10 on. It is infinite at s = 1, and undefined below.
// CHECK-LABEL: @zeta(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%q, %[[ONE]])
// CHECK:       %[[Q_IS_INF:.*]] = onnx.IsInf(%q) : tensor<4xi1>
// CHECK:       %[[EXPONENT:.*]] = onnx.Constant #prim.dense<f64[] [23.0]>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%s, %[[EXPONENT]])
// CHECK:       %[[IS_INF:.*]] = onnx.IsInf(%[[POWER]]) : tensor<4xi1>
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[Q_IS_INF]], %[[IS_INF]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[IS_GREATER]], %[[EITHER]])
// CHECK:       %[[IS_GREATER2:.*]] = onnx.Greater(%s, %[[ONE]])
// CHECK:       %[[BOTH2:.*]] = onnx.And(%[[BOTH]], %[[IS_GREATER2]])
// CHECK:       %[[FLOOR:.*]] = onnx.Floor(%q)
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%q, %[[FLOOR]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_GREATER3:.*]] = onnx.Greater(%q, %[[ZERO]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_GREATER3]], %q, %[[DIFFERENCE]])
// CHECK:       %[[TEN:.*]] = onnx.Constant #prim.dense<f64[] [10.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[CHOSEN]], %[[TEN]])
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%s, %[[ONE]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[SUM]], %[[DIFFERENCE2]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       onnx.Add(%[[QUOTIENT]], %[[HALF]])
// CHECK:       onnx.Div(%s, %[[SUM]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[POWER2:.*]] = onnx.Pow(%{{.*}}, %{{.*}}) : tensor<4x10xf64>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[POWER2]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[SUM2:.*]] = onnx.Add(%[[TOTAL]], %{{.*}})
// CHECK:       %[[DIFFERENCE3:.*]] = onnx.Sub(%[[SUM2]], %{{.*}})
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%q, %[[FLOOR]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f64[] [-1.0]>
// CHECK:       %[[POWER3:.*]] = onnx.Pow(%[[MINUS_ONE]], %s)
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[POWER3]], %[[DIFFERENCE3]])
// CHECK:       %[[SUM3:.*]] = onnx.Add(%{{.*}}, %[[PRODUCT]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f64[] [inf]>
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[IS_EQUAL]], %[[INF]], %[[SUM3]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%s, %[[ONE]])
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%s, %[[ONE]])
// CHECK:       %[[CHOSEN3:.*]] = onnx.Where(%[[IS_GREATER3]], %{{.*}}, %[[CHOSEN2]])
// CHECK:       %[[CHOSEN4:.*]] = onnx.Where(%[[IS_EQUAL2]], %[[INF]], %[[CHOSEN3]])
// CHECK:       %[[NAN:.*]] = onnx.Constant #prim.dense<f64[] [nan]>
// CHECK:       %[[CHOSEN5:.*]] = onnx.Where(%[[IS_LESS]], %[[NAN]], %[[CHOSEN4]])
// CHECK:       %y = onnx.Where(%[[BOTH2]], %[[NAN]], %[[CHOSEN5]]) : tensor<4xf64>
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
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %[[ZERO]], %x)
// CHECK:       %[[A_ABS:.*]] = onnx.Abs(%a)
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[A_ABS]], %[[ONE]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[CHOSEN]], %[[SUM]])
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[IS_LESS]], %[[CHOSEN]], %[[ZERO]])
// CHECK:       %[[SUM2:.*]] = onnx.Add(%[[CHOSEN]], %[[ONE]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[SUM2]], %a)
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<f64[] [1.0e+30]>
// CHECK:       %[[CHOSEN3:.*]] = onnx.Where(%[[IS_LESS]], %[[FILL]], %[[DIFFERENCE]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[ONE]], %[[CHOSEN3]])
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<f64[4] [1.0e+300, 1.0e+300, 1.0e+300, 1.0e+300]>
// CHECK:       %[[ONE2:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [100000]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f64[4] [1.0, 1.0, 1.0, 1.0]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %[[ONES]], %[[ONES]], %[[START]], %[[QUOTIENT]], %[[QUOTIENT]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}}, %[[CARRIED2:[0-9]+]]: {{.*}}, %[[CARRIED3:[0-9]+]]: {{.*}}, %[[CARRIED4:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:         %[[SUM3:.*]] = onnx.Add(%[[TRIP]], %[[ONE2]])
// CHECK:         %[[AS_F64:.*]] = onnx.Cast(%[[SUM3]]) {to = 11} : tensor<f64>
// CHECK:         %[[PRODUCT:.*]] = onnx.Mul(%[[CARRIED]], %[[CHOSEN2]])
// CHECK:         %[[SUM4:.*]] = onnx.Add(%a, %[[AS_F64]])
// CHECK:         %[[QUOTIENT2:.*]] = onnx.Div(%[[PRODUCT]], %[[SUM4]])
// CHECK:         %[[DIFFERENCE2:.*]] = onnx.Sub(%a, %[[AS_F64]])
// CHECK:         %[[PRODUCT2:.*]] = onnx.Mul(%[[AS_F64]], %[[DIFFERENCE2]])
// CHECK:         %[[PRODUCT3:.*]] = onnx.Mul(%[[AS_F64]], %[[TWO]])
// CHECK:         %[[SUM5:.*]] = onnx.Add(%[[CHOSEN3]], %[[PRODUCT3]])
// CHECK:         %[[QUOTIENT3:.*]] = onnx.Div(%[[PRODUCT2]], %[[CARRIED3]])
// CHECK:         %[[SUM6:.*]] = onnx.Add(%[[SUM5]], %[[QUOTIENT3]])
// CHECK:         %[[PRODUCT4:.*]] = onnx.Mul(%[[PRODUCT2]], %[[CARRIED4]])
// CHECK:         %[[SUM7:.*]] = onnx.Add(%[[SUM5]], %[[PRODUCT4]])
// CHECK:         %[[QUOTIENT4:.*]] = onnx.Div(%[[ONE]], %[[SUM7]])
// CHECK:         %[[SUM8:.*]] = onnx.Add(%[[CARRIED2]], %[[QUOTIENT2]])
// CHECK:         onnx.Yield(%{{.*}}, %[[QUOTIENT2]], %[[SUM8]], %[[SUM6]], %[[QUOTIENT4]], %{{.*}})
// CHECK:       %[[CHOSEN4:.*]] = onnx.Where(%{{.*}}, %[[ONE]], %{{.*}})
// CHECK:       onnx.Where(%{{.*}}, %[[ZERO]], %[[CHOSEN4]])
// CHECK:       return {{.*}} : tensor<4xf64>
func.func @igamma(%a: tensor<4xf64>, %x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.igamma(%a, %x) : !prim.tensor
  return %y : !prim.tensor
}

// The upper part is 0 at infinity, and 1 at 0.
// CHECK-LABEL: @igammac(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%{{.*}}, %[[HALF]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %[[PRODUCT]], %{{.*}})
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%a, %[[ZERO]])
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%x, %[[ZERO]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[IS_EQUAL]], %[[IS_GREATER]])
// CHECK:       %[[X_IS_INF:.*]] = onnx.IsInf(%x) : tensor<4xi1>
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[BOTH]], %[[X_IS_INF]])
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[EITHER]], %[[ZERO]], %[[CHOSEN]])
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[EITHER2:.*]] = onnx.Or(%[[IS_EQUAL2]], %{{.*}})
// CHECK:       %[[CHOSEN3:.*]] = onnx.Where(%[[EITHER2]], %[[ONE]], %[[CHOSEN2]])
// CHECK:       %[[EITHER3:.*]] = onnx.Or(%{{.*}}, %{{.*}})
// CHECK:       %[[BOTH2:.*]] = onnx.And(%[[IS_EQUAL]], %[[IS_EQUAL2]])
// CHECK:       %[[EITHER4:.*]] = onnx.Or(%[[EITHER3]], %[[BOTH2]])
// CHECK:       %[[BOTH3:.*]] = onnx.And(%{{.*}}, %[[X_IS_INF]])
// CHECK:       %[[EITHER5:.*]] = onnx.Or(%[[EITHER4]], %[[BOTH3]])
// CHECK:       %[[NAN:.*]] = onnx.Constant #prim.dense<f64[] [nan]>
// CHECK:       %y = onnx.Where(%[[EITHER5]], %[[NAN]], %[[CHOSEN3]]) : tensor<4xf64>
func.func @igammac(%a: tensor<4xf64>, %x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.igammac(%a, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4xf32>) {
  %n = prim.constant 171 : !prim.int
  // expected-error @+1 {{the order must be from 0 to 170}}
  %0 = aten.polygamma(%n, %x) : !prim.tensor
  return
}
