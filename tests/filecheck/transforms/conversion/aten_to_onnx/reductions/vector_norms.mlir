// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @euclidean(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.ReduceL2(%x, %[[AXES]]) {keepdims = 1} : tensor<4x1xf32>
func.func @euclidean(%x: tensor<4x5xf32>) -> !prim.tensor {
  %ord = prim.constant 2 : !prim.int
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %keepdim = prim.constant true : !prim.bool
  %y = aten.linalg_vector_norm(%x, %ord, %dim, %keepdim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @manhattan(
// CHECK:       %y = onnx.ReduceL1(%x) {keepdims = 0} : tensor<f32>
func.func @manhattan(%x: tensor<4x5xf32>) -> !prim.tensor {
  %p = prim.constant 1 : !prim.int
  %y = aten.norm.Scalar(%x, %p) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @count_of_nonzeros(
// CHECK:       %[[X_BOOL:.*]] = onnx.Cast(%x) {to = 9} : tensor<4xi1>
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[X_BOOL]]) {to = 7} : tensor<4xi64>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]]) {keepdims = 0}
// CHECK:       %y = onnx.Cast(%[[TOTAL]]) {to = 1} : tensor<f32>
func.func @count_of_nonzeros(%x: tensor<4xf32>) -> !prim.tensor {
  %ord = prim.constant 0 : !prim.int
  %y = aten.linalg_vector_norm(%x, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// The norm of nothing is 0, and not -inf.
// CHECK-LABEL: @largest_magnitude(
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[X_ABS]]) {keepdims = 0}
// CHECK:       %[[L1:.*]] = onnx.ReduceL1(%[[X_ABS]]) {keepdims = 0}
// CHECK:       %[[MIN:.*]] = onnx.Min(%[[LARGEST]], %[[L1]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %y = onnx.Max(%[[MIN]], %[[ZERO]]) : tensor<f32>
func.func @largest_magnitude(%x: tensor<4xf32>) -> !prim.tensor {
  %ord = prim.constant inf : !prim.float
  %y = aten.linalg_vector_norm(%x, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @least_magnitude(
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       onnx.ReduceMin(%[[X_ABS]]) {keepdims = 0}
// CHECK:       return {{.*}} : tensor<f32>
func.func @least_magnitude(%x: tensor<4xf32>) -> !prim.tensor {
  %ord = prim.constant -inf : !prim.float
  %y = aten.linalg_vector_norm(%x, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @fourth_power(
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[ORD:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[X_ABS]], %[[ORD]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[POWER]]) {keepdims = 0}
// CHECK:       %[[EXPONENT:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK:       %y = onnx.Pow(%[[TOTAL]], %[[EXPONENT]]) : tensor<f32>
func.func @fourth_power(%x: tensor<4xf32>) -> !prim.tensor {
  %ord = prim.constant 4 : !prim.int
  %y = aten.linalg_vector_norm(%x, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4xi64>) {
  // expected-error @+1 {{PyTorch has no norm of i64}}
  %0 = aten.linalg_vector_norm(%x) : !prim.tensor
  return
}
