// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// A power series in -x * x / 4 below 13, and Hankel's expansion from there on.
// CHECK-LABEL: @bessel_j0(
// CHECK:       %[[SIZE:.*]] = onnx.Abs(%x)
// CHECK:       %[[QUARTER_PI:.*]] = onnx.Constant #prim.dense<f64[] [0.7853981633974483]>
// CHECK:       %[[PHASE:.*]] = onnx.Sub(%[[SIZE]], %[[QUARTER_PI]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[COS:.*]] = onnx.Cos(%[[PHASE]])
// CHECK:       %[[EVEN:.*]] = onnx.Mul(%{{.*}}, %[[COS]])
// CHECK:       %[[ODD:.*]] = onnx.Div(%{{.*}}, %[[SIZE]])
// CHECK:       %[[SIN:.*]] = onnx.Sin(%[[PHASE]])
// CHECK:       %[[ODD_WAVE:.*]] = onnx.Mul(%[[ODD]], %[[SIN]])
// CHECK:       %[[WAVE:.*]] = onnx.Sub(%[[EVEN]], %[[ODD_WAVE]])
// CHECK:       %[[TWO_OVER_PI:.*]] = onnx.Constant #prim.dense<f64[] [0.6366197723675814]>
// CHECK:       %[[SCALE:.*]] = onnx.Div(%[[TWO_OVER_PI]], %[[SIZE]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[SCALE]])
// CHECK:       %[[FAR:.*]] = onnx.Mul(%[[WAVE]], %[[ROOT]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[] [13.0]>
// CHECK:       %[[IS_NEAR:.*]] = onnx.Less(%[[SIZE]], %[[BOUND]])
// CHECK:       %[[SQUARE:.*]] = onnx.Mul(%x, %x)
// CHECK:       %[[MINUS_QUARTER:.*]] = onnx.Constant #prim.dense<f64[] [-0.25]>
// CHECK:       %[[STEP:.*]] = onnx.Mul(%[[SQUARE]], %[[MINUS_QUARTER]])
// CHECK:       %[[INNER:.*]] = onnx.Add(%{{.*}}, %[[ONE]])
// CHECK:       %[[OUTER:.*]] = onnx.Mul(%[[INNER]], %[[STEP]])
// CHECK:       %[[SERIES:.*]] = onnx.Add(%[[OUTER]], %[[ONE]])
// CHECK:       %y = onnx.Where(%[[IS_NEAR]], %[[SERIES]], %[[FAR]]) : tensor<4xf64>
func.func @bessel_j0(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.special_bessel_j0(%x) : !prim.tensor
  return %y : !prim.tensor
}

// The series has a logarithm and a pole. Far out, Y lags J by a quarter of a wave.
// CHECK-LABEL: @bessel_y1(
// CHECK:       onnx.Log(%{{.*}})
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[POLE:.*]] = onnx.Div(%[[ONE]], %x)
// CHECK:       %[[WITH_POLE:.*]] = onnx.Sub(%{{.*}}, %[[POLE]])
// CHECK:       %[[TWO_OVER_PI:.*]] = onnx.Constant #prim.dense<f64[] [0.6366197723675814]>
// CHECK:       %[[NEAR:.*]] = onnx.Mul(%[[WITH_POLE]], %[[TWO_OVER_PI]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_ZERO:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[] [13.0]>
// CHECK:       %[[IS_NEAR:.*]] = onnx.Less(%x, %[[BOUND]])
// CHECK:       %[[LAG:.*]] = onnx.Constant #prim.dense<f64[] [3.9269908169872414]>
// CHECK:       %[[PHASE:.*]] = onnx.Sub(%x, %[[LAG]])
// CHECK:       onnx.Cos(%[[PHASE]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%{{.*}}, %{{.*}})
// CHECK:       %[[FAR:.*]] = onnx.Mul(%[[DIFFERENCE]], %{{.*}})
// CHECK:       %[[EITHER:.*]] = onnx.Where(%[[IS_NEAR]], %[[NEAR]], %[[FAR]])
// CHECK:       %[[MINUS_INF:.*]] = onnx.Constant #prim.dense<f64[] [-inf]>
// CHECK:       %y = onnx.Where(%[[IS_ZERO]], %[[MINUS_INF]], %[[EITHER]]) : tensor<4xf64>
func.func @bessel_y1(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.special_bessel_y1(%x) : !prim.tensor
  return %y : !prim.tensor
}

// The scaled function, which switches at 25, times exp(|x|).
// CHECK-LABEL: @i0(
// CHECK:       %[[SIZE:.*]] = onnx.Abs(%x)
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f64[] [-1.0]>
// CHECK:       onnx.Div(%[[MINUS_ONE]], %[[SIZE]])
// CHECK:       %[[TAU:.*]] = onnx.Constant #prim.dense<f64[] [6.283185307179586]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[SIZE]], %[[TAU]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[PRODUCT]])
// CHECK:       %[[FAR:.*]] = onnx.Div(%{{.*}}, %[[ROOT]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[] [25.0]>
// CHECK:       %[[IS_NEAR:.*]] = onnx.Less(%[[SIZE]], %[[BOUND]])
// CHECK:       %[[SQUARE:.*]] = onnx.Mul(%x, %x)
// CHECK:       %[[QUARTER:.*]] = onnx.Constant #prim.dense<f64[] [0.25]>
// CHECK:       onnx.Mul(%[[SQUARE]], %[[QUARTER]])
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[SIZE]])
// CHECK:       %[[DAMPING:.*]] = onnx.Exp(%[[NEGATED]])
// CHECK:       %[[NEAR:.*]] = onnx.Mul(%{{.*}}, %[[DAMPING]])
// CHECK:       %[[SCALED:.*]] = onnx.Where(%[[IS_NEAR]], %[[NEAR]], %[[FAR]])
// CHECK:       %[[GROWTH:.*]] = onnx.Exp(%[[SIZE]])
// CHECK:       %y = onnx.Mul(%[[SCALED]], %[[GROWTH]]) : tensor<4xf64>
func.func @i0(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.i0(%x) : !prim.tensor
  return %y : !prim.tensor
}

// A series below 2, and an integral by trapezoids from there on.
// CHECK-LABEL: @scaled_modified_bessel_k0(
// CHECK:       %[[SERIES:.*]] = onnx.Neg(%{{.*}})
// CHECK:       %[[X_EXP:.*]] = onnx.Exp(%x)
// CHECK:       %[[NEAR:.*]] = onnx.Mul(%[[SERIES]], %[[X_EXP]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[COLUMN:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[DOUBLED:.*]] = onnx.Mul(%[[COLUMN]], %[[TWO]])
// CHECK:       %[[SUMS:.*]] = onnx.Add(%[[DOUBLED]], %{{.*}})
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[SUMS]])
// CHECK:       %[[SAMPLES:.*]] = onnx.Reciprocal(%[[ROOT]])
// CHECK:       %[[INTEGRAL:.*]] = onnx.MatMul(%[[SAMPLES]], %{{.*}})
// CHECK:       %[[FAR:.*]] = onnx.Squeeze(%[[INTEGRAL]], %[[AXES]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_ZERO:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[IS_NEAR:.*]] = onnx.Less(%x, %[[TWO]])
// CHECK:       %[[EITHER:.*]] = onnx.Where(%[[IS_NEAR]], %[[NEAR]], %[[FAR]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f64[] [inf]>
// CHECK:       %y = onnx.Where(%[[IS_ZERO]], %[[INF]], %[[EITHER]]) : tensor<4xf64>
func.func @scaled_modified_bessel_k0(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.special_scaled_modified_bessel_k0(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @spherical_bessel_j0(
// CHECK:       %[[X_IS_INF:.*]] = onnx.IsInf(%x) : tensor<4xi1>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[X_SIN:.*]] = onnx.Sin(%x)
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[X_SIN]], %x)
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[ONE]], %[[QUOTIENT]])
// CHECK:       %y = onnx.Where(%[[X_IS_INF]], %[[ZERO]], %[[CHOSEN]]) : tensor<4xf32>
func.func @spherical_bessel_j0(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.special_spherical_bessel_j0(%x) : !prim.tensor
  return %y : !prim.tensor
}

// J1 is odd, so the wave at |x| takes the sign of x.
// CHECK-LABEL: @bessel_j1(
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f64[] [2.356194490192345]>
// CHECK:       onnx.Sub(%{{.*}}, %[[OFFSET]])
// CHECK:       %[[X_SIGN:.*]] = onnx.Sign(%x)
// CHECK:       %[[ODD_WAVE:.*]] = onnx.Mul(%{{.*}}, %[[X_SIGN]])
// CHECK:       %y = onnx.Where(%{{.*}}, %{{.*}}, %[[ODD_WAVE]]) : tensor<4xf64>
func.func @bessel_j1(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.special_bessel_j1(%x) : !prim.tensor
  return %y : !prim.tensor
}
