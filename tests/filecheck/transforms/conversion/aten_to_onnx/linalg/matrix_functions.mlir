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
// CHECK:       %[[ABS:.*]] = onnx.Abs(%{{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[NORM:.*]] = onnx.ReduceSum(%[[ABS]], %[[AXES]]) : tensor<1x1xf64>
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[NORM]])
// CHECK:       %[[LN2:.*]] = onnx.Constant #prim.dense<f64[] [0.6931471805599453]>
// CHECK:       %[[LOG2:.*]] = onnx.Div(%[[LOG]], %[[LN2]])
// CHECK:       %[[NEEDED:.*]] = onnx.Ceil(%[[LOG2]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[HALVINGS:.*]] = onnx.Where(%{{.*}}, %[[NEEDED]], %[[ZERO]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[SCALE:.*]] = onnx.Pow(%[[HALF]], %[[HALVINGS]])
// CHECK:       %[[SMALL:.*]] = onnx.Mul(%{{.*}}, %[[SCALE]])
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [18]>
// CHECK:       %[[IDENTITY:.*]] = onnx.Constant #prim.dense<f64[2,2] [1.0, 0.0, 0.0, 1.0]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[SERIES:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[IDENTITY]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[PARTIAL:[0-9]+]]: {{.*}})
// CHECK:         %[[PRODUCT:.*]] = onnx.MatMul(%[[SMALL]], %[[PARTIAL]])
// CHECK:         %[[TERM:.*]] = onnx.Sub(%[[TRIPS]], %[[TRIP]])
// CHECK:         %[[AS_F64:.*]] = onnx.Cast(%[[TERM]]) {to = 11} : tensor<f64>
// CHECK:         %[[QUOTIENT:.*]] = onnx.Div(%[[PRODUCT]], %[[AS_F64]])
// CHECK:         %[[NEXT:.*]] = onnx.Add(%[[IDENTITY]], %[[QUOTIENT]])
// CHECK:         onnx.Yield(%[[GOING]], %[[NEXT]])
// CHECK:       onnx.Loop(%{{.*}}, %[[GO]], %[[SERIES]])
// CHECK:       ^bb{{.*}}(%[[SQUARING:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[POWER:[0-9]+]]: {{.*}})
// CHECK:         %[[ROUND:.*]] = onnx.Cast(%[[SQUARING]]) {to = 11} : tensor<f64>
// CHECK:         %[[IS_DUE:.*]] = onnx.Less(%[[ROUND]], %[[HALVINGS]])
// CHECK:         %[[SQUARE:.*]] = onnx.MatMul(%[[POWER]], %[[POWER]])
// CHECK:         onnx.Where(%[[IS_DUE]], %[[SQUARE]], %[[POWER]])
// CHECK:       return {{.*}} : tensor<2x2xf32>
func.func @matrix_exp(%a: tensor<2x2xf32>) -> !prim.tensor {
  %y = aten.linalg_matrix_exp(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @first_power(
// CHECK:       return %a
func.func @first_power(%a: tensor<2x2xf32>) -> !prim.tensor {
  %n = prim.constant 1 : !prim.int
  %y = aten.linalg_matrix_power(%a, %n) : !prim.tensor
  return %y : !prim.tensor
}
