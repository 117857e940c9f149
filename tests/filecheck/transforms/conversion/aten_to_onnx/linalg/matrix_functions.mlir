// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// CHECK-LABEL: @fifth_power(
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%a, %a)
// CHECK:       %[[PRODUCT2:.*]] = onnx.MatMul(%[[PRODUCT]], %[[PRODUCT]])
// CHECK:       %y = onnx.MatMul(%[[PRODUCT2]], %a) : tensor<2x2xf32>
func.func @fifth_power(%a: tensor<2x2xf32>) -> !prim.tensor {
  %n = prim.constant 5 : !prim.int
  %y = aten.linalg_matrix_power(%a, %n) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @zeroth_power(
// CHECK:       %y = onnx.Constant #prim.dense<f32[2,2] [1.0, 0.0, 0.0, 1.0]>
func.func @zeroth_power(%a: tensor<2x2xf32>) -> !prim.tensor {
  %n = prim.constant 0 : !prim.int
  %y = aten.linalg_matrix_power(%a, %n) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @negative_power(
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%{{.*}}) {to = 1} : tensor<2x2xf32>
// CHECK:       %y = onnx.MatMul(%[[AS_F32]], %[[AS_F32]]) : tensor<2x2xf32>
func.func @negative_power(%a: tensor<2x2xf32>) -> !prim.tensor {
  %n = prim.constant -2 : !prim.int
  %y = aten.linalg_matrix_power(%a, %n) : !prim.tensor
  return %y : !prim.tensor
}

// The matrix is halved until its norm is at most 1. One loop sums the series, and the other squares the sum.
// CHECK-LABEL: @matrix_exp(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%{{.*}}, %[[AXES]]) : tensor<1x1xf64>
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[TOTAL]])
// CHECK:       %[[LN2:.*]] = onnx.Constant #prim.dense<f64[] [0.6931471805599453]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[LOG]], %[[LN2]])
// CHECK:       %[[CEIL:.*]] = onnx.Ceil(%[[QUOTIENT]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %[[CEIL]], %[[ZERO]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[HALF]], %[[CHOSEN]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%{{.*}}, %[[POWER]])
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [18]>
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<f64[2,2] [1.0, 0.0, 0.0, 1.0]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[START]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         %[[PRODUCT2:.*]] = onnx.MatMul(%[[PRODUCT]], %[[CARRIED]])
// CHECK:         %[[DIFFERENCE:.*]] = onnx.Sub(%[[TRIPS]], %[[TRIP]])
// CHECK:         %[[AS_F64:.*]] = onnx.Cast(%[[DIFFERENCE]]) {to = 11} : tensor<f64>
// CHECK:         %[[QUOTIENT2:.*]] = onnx.Div(%[[PRODUCT2]], %[[AS_F64]])
// CHECK:         %[[SUM:.*]] = onnx.Add(%[[START]], %[[QUOTIENT2]])
// CHECK:         onnx.Yield(%[[GOING]], %[[SUM]])
// CHECK:       onnx.Loop(%{{.*}}, %[[GO]], %[[FINAL]])
// CHECK:       ^bb{{.*}}(%[[TRIP2:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED2:[0-9]+]]: {{.*}})
// CHECK:         %[[AS_F64_2:.*]] = onnx.Cast(%[[TRIP2]]) {to = 11} : tensor<f64>
// CHECK:         %[[IS_LESS:.*]] = onnx.Less(%[[AS_F64_2]], %[[CHOSEN]])
// CHECK:         %[[PRODUCT3:.*]] = onnx.MatMul(%[[CARRIED2]], %[[CARRIED2]])
// CHECK:         onnx.Where(%[[IS_LESS]], %[[PRODUCT3]], %[[CARRIED2]])
// CHECK:       return {{.*}} : tensor<2x2xf32>
func.func @matrix_exp(%a: tensor<2x2xf32>) -> !prim.tensor {
  %y = aten.linalg_matrix_exp(%a) : !prim.tensor
  return %y : !prim.tensor
}

// The reflections are applied from the last to the first.
// CHECK-LABEL: @householder_product(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<i64[3,1] [0, 1, 2]>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<f32[3,2] [1.0, 0.0, 0.0, 1.0, 0.0, 0.0]>
// CHECK:       %y = onnx.Loop(%[[TRIPS]], %[[GO]], %[[START]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         %[[DIFFERENCE:.*]] = onnx.Sub(%[[ONE]], %[[TRIP]])
// CHECK:         %[[LIFTED:.*]] = onnx.Unsqueeze(%[[DIFFERENCE]], %[[AXES]])
// CHECK:         %[[IS_GREATER:.*]] = onnx.Greater(%[[BOUND]], %[[LIFTED]])
// CHECK:         %[[PICKED:.*]] = onnx.Gather(%vectors, %[[LIFTED]]) {axis = -1}
// CHECK:         %[[IS_EQUAL:.*]] = onnx.Equal(%[[BOUND]], %[[LIFTED]])
// CHECK:         %[[AS_F32:.*]] = onnx.Cast(%[[IS_EQUAL]]) {to = 1} : tensor<3x1xf32>
// CHECK:         %[[CHOSEN:.*]] = onnx.Where(%[[IS_GREATER]], %[[PICKED]], %[[AS_F32]])
// CHECK:         %[[PICKED2:.*]] = onnx.Gather(%tau, %[[LIFTED]]) {axis = -1}
// CHECK:         %[[LIFTED2:.*]] = onnx.Unsqueeze(%[[PICKED2]], %[[AXES2]])
// CHECK:         %[[PRODUCT:.*]] = onnx.Mul(%[[CHOSEN]], %[[LIFTED2]])
// CHECK:         %[[TRANSPOSED:.*]] = onnx.Transpose(%[[CHOSEN]]) {perm = [1, 0]}
// CHECK:         %[[PRODUCT2:.*]] = onnx.MatMul(%[[TRANSPOSED]], %[[CARRIED]])
// CHECK:         %[[PRODUCT3:.*]] = onnx.Mul(%[[PRODUCT]], %[[PRODUCT2]])
// CHECK:         %[[DIFFERENCE2:.*]] = onnx.Sub(%[[CARRIED]], %[[PRODUCT3]])
// CHECK:         onnx.Yield(%[[GOING]], %[[DIFFERENCE2]])
func.func @householder_product(%vectors: tensor<3x2xf32>, %tau: tensor<2xf32>) -> !prim.tensor {
  %y = aten.linalg_householder_product(%vectors, %tau) : !prim.tensor
  return %y : !prim.tensor
}

// A running product over [1, x], with the highest power first.
// CHECK-LABEL: @vander(
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2] [false, true]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[MASK]], %{{.*}}, %[[ONE]])
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[MASK]], %{{.*}}, %[[CHOSEN]])
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-9223372036854775807]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.Slice(%[[CHOSEN2]], %[[STARTS]], %[[ENDS]], %[[AXES]], %[[STARTS]]) : tensor<3x2xi64>
func.func @vander(%x: tensor<3xi64>) -> !prim.tensor {
  %N = prim.constant 2 : !prim.int
  %y = aten.vander(%x, %N) : !prim.tensor
  return %y : !prim.tensor
}
