// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// CHECK-LABEL: @erf(
// CHECK:       %y = onnx.Erf(%x) : tensor<4xf32>
func.func @erf(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.erf(%x) : !prim.tensor
  return %y : !prim.tensor
}

// Unlike 1 - erf(x), this keeps its digits in the tail.
// CHECK-LABEL: @erfc(
// CHECK:       %[[SQUARE:.*]] = onnx.Mul(%x, %x)
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[SQUARE]])
// CHECK:       %[[GAUSSIAN:.*]] = onnx.Exp(%[[NEGATED]])
// CHECK:       %[[SIZE:.*]] = onnx.Abs(%x)
// CHECK:       %[[PIVOT:.*]] = onnx.Constant #prim.dense<f32[] [3.75]>
// CHECK:       %[[SHIFTED:.*]] = onnx.Add(%[[SIZE]], %[[PIVOT]])
// CHECK:       %[[TWICE_PIVOT:.*]] = onnx.Constant #prim.dense<f32[] [7.5]>
// CHECK:       %[[RATIO:.*]] = onnx.Div(%[[TWICE_PIVOT]], %[[SHIFTED]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       onnx.Sub(%[[ONE]], %[[RATIO]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[DOUBLED:.*]] = onnx.Mul(%[[SIZE]], %[[TWO]])
// CHECK:       %[[DIVISOR:.*]] = onnx.Add(%[[DOUBLED]], %[[ONE]])
// CHECK:       %[[SCALED:.*]] = onnx.Div(%{{.*}}, %[[DIVISOR]])
// CHECK:       %[[TAIL:.*]] = onnx.Mul(%[[GAUSSIAN]], %[[SCALED]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_NEGATIVE:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[MIRRORED:.*]] = onnx.Sub(%[[TWO]], %[[TAIL]])
// CHECK:       %y = onnx.Where(%[[IS_NEGATIVE]], %[[MIRRORED]], %[[TAIL]]) : tensor<4xf32>
func.func @erfc(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.erfc(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @erfcx(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[DOUBLED:.*]] = onnx.Mul(%{{.*}}, %[[TWO]])
// CHECK:       %[[DIVISOR:.*]] = onnx.Add(%[[DOUBLED]], %[[ONE]])
// CHECK:       %[[RIGHT:.*]] = onnx.Div(%{{.*}}, %[[DIVISOR]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_NEGATIVE:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[SQUARE:.*]] = onnx.Mul(%x, %x)
// CHECK:       %[[EXP:.*]] = onnx.Exp(%[[SQUARE]])
// CHECK:       %[[TWICE:.*]] = onnx.Mul(%[[EXP]], %[[TWO]])
// CHECK:       %[[LEFT:.*]] = onnx.Sub(%[[TWICE]], %[[RIGHT]])
// CHECK:       %y = onnx.Where(%[[IS_NEGATIVE]], %[[LEFT]], %[[RIGHT]]) : tensor<4xf32>
func.func @erfcx(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.special_erfcx(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @ndtr(
// CHECK:       %[[ROOT_HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.70710677]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[ROOT_HALF]])
// CHECK:       %[[ERF:.*]] = onnx.Erf(%[[PRODUCT]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[ERF]], %[[ONE]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %y = onnx.Mul(%[[SUM]], %[[HALF]]) : tensor<4xf32>
func.func @ndtr(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.special_ndtr(%x) : !prim.tensor
  return %y : !prim.tensor
}

// Below 0, the square stays outside the logarithm, so that nothing underflows.
// CHECK-LABEL: @log_ndtr(
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[ROOT_HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.70710677]>
// CHECK:       %[[T:.*]] = onnx.Mul(%[[X_ABS]], %[[ROOT_HALF]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[TAIL:.*]] = onnx.Mul(%{{.*}}, %[[HALF]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_NEGATIVE:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[TAIL]])
// CHECK:       %[[SQUARE:.*]] = onnx.Mul(%[[T]], %[[T]])
// CHECK:       %[[LEFT:.*]] = onnx.Sub(%[[LOG]], %[[SQUARE]])
// CHECK:       %y = onnx.Where(%[[IS_NEGATIVE]], %[[LEFT]], %{{.*}}) : tensor<4xf32>
func.func @log_ndtr(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.special_log_ndtr(%x) : !prim.tensor
  return %y : !prim.tensor
}

// Five steps of Newton's method on log(erfc(y)) = log(1 - |x|), or a series near 0.
// CHECK-LABEL: @erfinv(
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %{{.*}}, %{{.*}})
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[CHOSEN]])
// CHECK:       %[[ABOVE:.*]] = onnx.Sqrt(%[[NEGATED]])
// CHECK:       onnx.IsInf(%[[ABOVE]]) : tensor<4xi1>
// CHECK:       %[[HALF_ROOT_PI:.*]] = onnx.Constant #prim.dense<f64[] [0.8862269254527579]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [5]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %[[ABOVE]])
// CHECK:       ^bb{{.*}}(%{{.*}}: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[Y:[0-9]+]]: {{.*}})
// CHECK:         %[[LOG:.*]] = onnx.Log(%{{.*}})
// CHECK:         %[[SQUARE:.*]] = onnx.Mul(%[[Y]], %[[Y]])
// CHECK:         %[[VALUE:.*]] = onnx.Sub(%[[LOG]], %[[SQUARE]])
// CHECK:         %[[ERROR:.*]] = onnx.Sub(%[[VALUE]], %[[CHOSEN]])
// CHECK:         %[[SCALED:.*]] = onnx.Mul(%[[ERROR]], %{{.*}})
// CHECK:         %[[STEP:.*]] = onnx.Mul(%[[SCALED]], %[[HALF_ROOT_PI]])
// CHECK:         %[[NEXT:.*]] = onnx.Add(%[[Y]], %[[STEP]])
// CHECK:         onnx.Yield(%[[GOING]], %[[NEXT]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[] [-0.02]>
// CHECK:       %[[IS_SMALL:.*]] = onnx.Greater(%[[CHOSEN]], %[[BOUND]])
// CHECK:       %[[SIZE:.*]] = onnx.Where(%[[IS_SMALL]], %{{.*}}, %{{.*}})
// CHECK:       onnx.Reciprocal(%x)
// CHECK:       %[[X_SIGN:.*]] = onnx.Where(
// CHECK:       %y = onnx.Mul(%[[SIZE]], %[[X_SIGN]]) : tensor<4xf64>
func.func @erfinv(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.erfinv(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @ndtri(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[ONE]], %p)
// CHECK:       %[[MIN:.*]] = onnx.Min(%p, %[[DIFFERENCE]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[MIN]], %[[TWO]])
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[PRODUCT]])
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[LOG]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[NEGATED]])
// CHECK:       onnx.IsInf(%[[ROOT]]) : tensor<4xi1>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [5]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %[[ROOT]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%p, %[[HALF]])
// CHECK:       %[[SIGN:.*]] = onnx.Sign(%[[DIFFERENCE2]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%{{.*}}, %[[SIGN]])
// CHECK:       %[[ROOT_HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.7071067811865476]>
// CHECK:       %y = onnx.Div(%[[PRODUCT2]], %[[ROOT_HALF]]) : tensor<4xf64>
func.func @ndtri(%p: tensor<4xf64>) -> !prim.tensor {
  %y = aten.special_ndtri(%p) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @entr(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[X_LOG:.*]] = onnx.Log(%x)
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[X_IS_NAN:.*]] = onnx.IsNaN(%x)
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[X_IS_NAN]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[IS_EQUAL]], %[[INVERTED]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[X_LOG]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[BOTH]], %[[ZERO]], %[[PRODUCT]])
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[CHOSEN]])
// CHECK:       %[[MINUS_INF:.*]] = onnx.Constant #prim.dense<f32[] [-inf]>
// CHECK:       %y = onnx.Where(%[[IS_LESS]], %[[MINUS_INF]], %[[NEGATED]]) : tensor<4xf32>
func.func @entr(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.special_entr(%x) : !prim.tensor
  return %y : !prim.tensor
}

// 0 times any logarithm is 0, unless its argument is NaN.
// CHECK-LABEL: @xlogy(
// CHECK:       %[[Y_LOG:.*]] = onnx.Log(%y)
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[Y_IS_NAN:.*]] = onnx.IsNaN(%y)
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[Y_IS_NAN]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[IS_EQUAL]], %[[INVERTED]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[Y_LOG]])
// CHECK:       %z = onnx.Where(%[[BOTH]], %[[ZERO]], %[[PRODUCT]]) : tensor<4xf32>
func.func @xlogy(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.xlogy.Tensor(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @xlog1py(
// CHECK:       onnx.Log(%{{.*}})
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[Y_IS_NAN:.*]] = onnx.IsNaN(%y)
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[Y_IS_NAN]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[IS_EQUAL]], %[[INVERTED]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %{{.*}})
// CHECK:       %z = onnx.Where(%[[BOTH]], %[[ZERO]], %[[PRODUCT]]) : tensor<4xf32>
func.func @xlog1py(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.special_xlog1py(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @logit(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[ONE]], %x)
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%x, %[[DIFFERENCE]])
// CHECK:       %y = onnx.Log(%[[QUOTIENT]]) : tensor<4xf32>
func.func @logit(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.logit(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @clamped_logit(
// CHECK:       %[[EPS:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%x, %[[EPS]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f32[] [0.75]>
// CHECK:       %[[MIN:.*]] = onnx.Min(%x, %[[BOUND]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[EPS]], %[[MIN]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[ONE]], %[[CHOSEN]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[CHOSEN]], %[[DIFFERENCE]])
// CHECK:       %y = onnx.Log(%[[QUOTIENT]]) : tensor<4xf32>
func.func @clamped_logit(%x: tensor<4xf32>) -> !prim.tensor {
  %eps = prim.constant 0.25 : !prim.float
  %y = aten.logit(%x, %eps) : !prim.tensor
  return %y : !prim.tensor
}
