// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// A power series in -x * x / 4 below 13, and Hankel's expansion from there on.
// CHECK-LABEL: @bessel_j0(
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f64[] [0.7853981633974483]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[X_ABS]], %[[OFFSET]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X_ABS]], %[[X_ABS]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f64[] [-1.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[MINUS_ONE]], %[[PRODUCT]])
// CHECK:       %[[OFFSET2:.*]] = onnx.Constant #prim.dense<f64[] [0.0703125]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%{{.*}}, %[[OFFSET2]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[SUM]], %[[QUOTIENT]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[SUM2:.*]] = onnx.Add(%[[PRODUCT2]], %[[ONE]])
// CHECK:       %[[COS:.*]] = onnx.Cos(%[[DIFFERENCE]])
// CHECK:       %[[PRODUCT3:.*]] = onnx.Mul(%[[SUM2]], %[[COS]])
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%{{.*}}, %[[X_ABS]])
// CHECK:       %[[SIN:.*]] = onnx.Sin(%[[DIFFERENCE]])
// CHECK:       %[[PRODUCT4:.*]] = onnx.Mul(%[[QUOTIENT2]], %[[SIN]])
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%[[PRODUCT3]], %[[PRODUCT4]])
// CHECK:       %[[DIVISOR:.*]] = onnx.Constant #prim.dense<f64[] [0.6366197723675814]>
// CHECK:       %[[QUOTIENT3:.*]] = onnx.Div(%[[DIVISOR]], %[[X_ABS]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[QUOTIENT3]])
// CHECK:       %[[PRODUCT5:.*]] = onnx.Mul(%[[DIFFERENCE2]], %[[ROOT]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[] [13.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[X_ABS]], %[[BOUND]])
// CHECK:       %[[PRODUCT6:.*]] = onnx.Mul(%x, %x)
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[] [-0.25]>
// CHECK:       %[[PRODUCT7:.*]] = onnx.Mul(%[[PRODUCT6]], %[[FACTOR]])
// CHECK:       %[[OFFSET3:.*]] = onnx.Constant #prim.dense<f64[] [0.25]>
// CHECK:       %[[SUM3:.*]] = onnx.Add(%{{.*}}, %[[OFFSET3]])
// CHECK:       %[[PRODUCT8:.*]] = onnx.Mul(%[[SUM3]], %[[PRODUCT7]])
// CHECK:       %[[SUM4:.*]] = onnx.Add(%[[PRODUCT8]], %[[ONE]])
// CHECK:       %[[PRODUCT9:.*]] = onnx.Mul(%[[SUM4]], %[[PRODUCT7]])
// CHECK:       %[[SUM5:.*]] = onnx.Add(%[[PRODUCT9]], %[[ONE]])
// CHECK:       %y = onnx.Where(%[[IS_LESS]], %[[SUM5]], %[[PRODUCT5]]) : tensor<4xf64>
func.func @bessel_j0(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.special_bessel_j0(%x) : !prim.tensor
  return %y : !prim.tensor
}

// The series has a logarithm and a pole. Far out, Y lags J by a quarter of a wave.
// CHECK-LABEL: @bessel_y1(
// CHECK:       onnx.Log(%{{.*}})
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%{{.*}}, %{{.*}})
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[ONE]], %x)
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%[[DIFFERENCE]], %[[QUOTIENT]])
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[] [0.6366197723675814]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE2]], %[[FACTOR]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[] [13.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%x, %[[BOUND]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f64[] [3.9269908169872414]>
// CHECK:       %[[DIFFERENCE3:.*]] = onnx.Sub(%x, %[[OFFSET]])
// CHECK:       %[[COS:.*]] = onnx.Cos(%[[DIFFERENCE3]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%{{.*}}, %[[COS]])
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%{{.*}}, %x)
// CHECK:       %[[SIN:.*]] = onnx.Sin(%[[DIFFERENCE3]])
// CHECK:       %[[PRODUCT3:.*]] = onnx.Mul(%[[QUOTIENT2]], %[[SIN]])
// CHECK:       %[[DIFFERENCE4:.*]] = onnx.Sub(%[[PRODUCT2]], %[[PRODUCT3]])
// CHECK:       %[[QUOTIENT3:.*]] = onnx.Div(%[[FACTOR]], %x)
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[QUOTIENT3]])
// CHECK:       %[[PRODUCT4:.*]] = onnx.Mul(%[[DIFFERENCE4]], %[[ROOT]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[PRODUCT]], %[[PRODUCT4]])
// CHECK:       %[[MINUS_INF:.*]] = onnx.Constant #prim.dense<f64[] [-inf]>
// CHECK:       %y = onnx.Where(%[[IS_EQUAL]], %[[MINUS_INF]], %[[CHOSEN]]) : tensor<4xf64>
func.func @bessel_y1(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.special_bessel_y1(%x) : !prim.tensor
  return %y : !prim.tensor
}

// The scaled function, which switches at 25, times exp(|x|).
// CHECK-LABEL: @i0(
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f64[] [-1.0]>
// CHECK:       onnx.Div(%[[MINUS_ONE]], %[[X_ABS]])
// CHECK:       %[[TAU:.*]] = onnx.Constant #prim.dense<f64[] [6.283185307179586]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X_ABS]], %[[TAU]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[PRODUCT]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%{{.*}}, %[[ROOT]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[] [25.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[X_ABS]], %[[BOUND]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%x, %x)
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[] [0.25]>
// CHECK:       onnx.Mul(%[[PRODUCT2]], %[[FACTOR]])
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[X_ABS]])
// CHECK:       %[[EXP:.*]] = onnx.Exp(%[[NEGATED]])
// CHECK:       %[[PRODUCT3:.*]] = onnx.Mul(%{{.*}}, %[[EXP]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[PRODUCT3]], %[[QUOTIENT]])
// CHECK:       %[[EXP2:.*]] = onnx.Exp(%[[X_ABS]])
// CHECK:       %y = onnx.Mul(%[[CHOSEN]], %[[EXP2]]) : tensor<4xf64>
func.func @i0(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.i0(%x) : !prim.tensor
  return %y : !prim.tensor
}

// A series below 2, and an integral by trapezoids from there on.
// CHECK-LABEL: @scaled_modified_bessel_k0(
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%{{.*}}, %{{.*}})
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[DIFFERENCE]])
// CHECK:       %[[X_EXP:.*]] = onnx.Exp(%x)
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[NEGATED]], %[[X_EXP]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[X_LIFTED]], %[[TWO]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT2]], %{{.*}})
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[SUM]])
// CHECK:       %[[RECIPROCAL:.*]] = onnx.Reciprocal(%[[ROOT]])
// CHECK:       %[[PRODUCT3:.*]] = onnx.MatMul(%[[RECIPROCAL]], %{{.*}})
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[PRODUCT3]], %[[AXES]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[ZERO]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%x, %[[TWO]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[PRODUCT]], %[[SQUEEZED]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f64[] [inf]>
// CHECK:       %y = onnx.Where(%[[IS_EQUAL]], %[[INF]], %[[CHOSEN]]) : tensor<4xf64>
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
