// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// No element is false.
// CHECK-LABEL: @all(
// CHECK:       %[[X_BOOL:.*]] = onnx.Cast(%x) {to = 9} : tensor<4x5xi1>
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[X_BOOL]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<4x5xi64>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %y = onnx.Equal(%[[TOTAL]], %[[ZERO]]) : tensor<4xi1>
func.func @all(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.all.dim(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @any(
// CHECK:       %[[X_I64:.*]] = onnx.Cast(%x) {to = 7} : tensor<4x5xi64>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[X_I64]]) {keepdims = 0}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %y = onnx.Greater(%[[TOTAL]], %[[ZERO]]) : tensor<i1>
func.func @any(%x: tensor<4x5xi1>) -> !prim.tensor {
  %y = aten.any(%x) : !prim.tensor
  return %y : !prim.tensor
}

// For all and any alone, an empty list of dimensions means none.
// CHECK-LABEL: @any_over_no_dimensions(
// CHECK:       %y = onnx.Cast(%x) {to = 9} : tensor<4xi1>
func.func @any_over_no_dimensions(%x: tensor<4xf32>) -> !prim.tensor {
  %dim = prim.constant [] : !prim.list<!prim.int>
  %y = aten.any.dims(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @any_of_bytes(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%{{.*}}, %[[ZERO]])
// CHECK:       %y = onnx.Cast(%[[IS_GREATER]]) {to = 2} : tensor<ui8>
func.func @any_of_bytes(%x: tensor<4xui8>) -> !prim.tensor {
  %y = aten.any(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @sum(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 2]>
// CHECK:       %y = onnx.ReduceSum(%x, %[[AXES]]) {keepdims = 1} : tensor<1x5x1xf32>
func.func @sum(%x: tensor<4x5x6xf32>) -> !prim.tensor {
  %dim = prim.constant [-1, 0] : !prim.list<!prim.int>
  %keepdim = prim.constant true : !prim.bool
  %y = aten.sum.dim_IntList(%x, %dim, %keepdim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @sum_of_integers(
// CHECK:       %[[X_I64:.*]] = onnx.Cast(%x) {to = 7} : tensor<4xi64>
// CHECK:       %y = onnx.ReduceSum(%[[X_I64]]) {keepdims = 0} : tensor<i64>
func.func @sum_of_integers(%x: tensor<4xi32>) -> !prim.tensor {
  %y = aten.sum(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @sum_of_halves(
// CHECK:       %[[X_F32:.*]] = onnx.Cast(%x) {to = 1} : tensor<4xf32>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[X_F32]]) {keepdims = 0}
// CHECK:       %y = onnx.Cast(%[[TOTAL]]) {to = 10} : tensor<f16>
func.func @sum_of_halves(%x: tensor<4xf16>) -> !prim.tensor {
  %y = aten.sum(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @mean(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.ReduceMean(%x, %[[AXES]]) {keepdims = 0} : tensor<4xf32>
func.func @mean(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.mean.dim(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// ONNX does not say what the mean of nothing is. This gives NaN.
// CHECK-LABEL: @mean_of_any_length(
// CHECK:       %[[X_COUNT:.*]] = onnx.Size(%x)
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%x) {keepdims = 0}
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[X_COUNT]]) {to = 1} : tensor<f32>
// CHECK:       %y = onnx.Div(%[[TOTAL]], %[[AS_F32]]) : tensor<f32>
func.func @mean_of_any_length(%x: tensor<?xf32>) -> !prim.tensor {
  %y = aten.mean(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @prod(
// CHECK:       %[[X_F64:.*]] = onnx.Cast(%x) {to = 11} : tensor<4x5xf64>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.ReduceProd(%[[X_F64]], %[[AXES]]) {keepdims = 0} : tensor<4xf64>
func.func @prod(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %keepdim = prim.constant false : !prim.bool
  %f64 = prim.constant 7 : !prim.int
  %y = aten.prod.dim_int(%x, %dim, %keepdim, %f64) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @logsumexp(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.ReduceLogSumExp(%x, %[[AXES]]) {keepdims = 1} : tensor<4x1xf32>
func.func @logsumexp(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %keepdim = prim.constant true : !prim.bool
  %y = aten.logsumexp(%x, %dim, %keepdim) : !prim.tensor
  return %y : !prim.tensor
}

// The sum of magnitudes brings in the NaN that ReduceMax may drop.
// CHECK-LABEL: @amax(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%x, %[[AXES]]) {keepdims = 0}
// CHECK:       %[[L1:.*]] = onnx.ReduceL1(%x, %[[AXES]]) {keepdims = 0}
// CHECK:       %y = onnx.Min(%[[LARGEST]], %[[L1]]) : tensor<4xf32>
func.func @amax(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.amax(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @amin_of_bools(
// CHECK:       %[[X_I32:.*]] = onnx.Cast(%x) {to = 6} : tensor<4x5xi32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LEAST:.*]] = onnx.ReduceMin(%[[X_I32]], %[[AXES]]) {keepdims = 1}
// CHECK:       %y = onnx.Cast(%[[LEAST]]) {to = 9} : tensor<1x5xi1>
func.func @amin_of_bools(%x: tensor<4x5xi1>) -> !prim.tensor {
  %dim = prim.constant [0] : !prim.list<!prim.int>
  %keepdim = prim.constant true : !prim.bool
  %y = aten.amin(%x, %dim, %keepdim) : !prim.tensor
  return %y : !prim.tensor
}

// The first NaN wins.
// CHECK-LABEL: @argmax(
// CHECK:       %[[ARG_MAX:.*]] = onnx.ArgMax(%x) {axis = 1, keepdims = 0}
// CHECK:       %[[X_IS_NAN:.*]] = onnx.IsNaN(%x)
// CHECK:       %[[AS_I32:.*]] = onnx.Cast(%[[X_IS_NAN]]) {to = 6} : tensor<4x5xi32>
// CHECK:       %[[ARG_MAX2:.*]] = onnx.ArgMax(%[[AS_I32]]) {axis = 1, keepdims = 0}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[L1:.*]] = onnx.ReduceL1(%x, %[[AXES]]) {keepdims = 0}
// CHECK:       %[[IS_NAN:.*]] = onnx.IsNaN(%[[L1]])
// CHECK:       %y = onnx.Where(%[[IS_NAN]], %[[ARG_MAX2]], %[[ARG_MAX]]) : tensor<4xi64>
func.func @argmax(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.argmax(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @argmin_of_all(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<20xi64>
// CHECK:       %[[ARG_MIN:.*]] = onnx.ArgMin(%[[X_FLAT]]) {axis = 0, keepdims = 0}
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[2] [1, 1]>
// CHECK:       %y = onnx.Reshape(%[[ARG_MIN]], %[[SHAPE2]]) : tensor<1x1xi64>
func.func @argmin_of_all(%x: tensor<4x5xi64>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %keepdim = prim.constant true : !prim.bool
  %y = aten.argmin(%x, %none, %keepdim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @max(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %values = onnx.ReduceMax(%x, %[[AXES]]) {keepdims = 0} : tensor<4xi64>
// CHECK:       %indices = onnx.ArgMax(%x) {axis = 1, keepdims = 0} : tensor<4xi64>
func.func @max(%x: tensor<4x5xi64>) -> (!prim.tensor, !prim.tensor) {
  %dim = prim.constant 1 : !prim.int
  %values, %indices = aten.max.dim(%x, %dim) : !prim.tensor, !prim.tensor
  return %values, %indices : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @min(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %values = onnx.ReduceMin(%x, %[[AXES]]) {keepdims = 1} : tensor<1x5xi64>
// CHECK:       %indices = onnx.ArgMin(%x) {axis = 0, keepdims = 1} : tensor<1x5xi64>
func.func @min(%x: tensor<4x5xi64>) -> (!prim.tensor, !prim.tensor) {
  %dim = prim.constant 0 : !prim.int
  %keepdim = prim.constant true : !prim.bool
  %values, %indices = aten.min.dim(%x, %dim, %keepdim) : !prim.tensor, !prim.tensor
  return %values, %indices : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @logsumexp_of_integers(
// CHECK:       %[[X_F32:.*]] = onnx.Cast(%x) {to = 1} : tensor<4xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %y = onnx.ReduceLogSumExp(%[[X_F32]], %[[AXES]]) {keepdims = 0} : tensor<f32>
func.func @logsumexp_of_integers(%x: tensor<4xi64>) -> !prim.tensor {
  %dim = prim.constant [0] : !prim.list<!prim.int>
  %y = aten.logsumexp(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4x5xf32>, %counts: tensor<4xi64>) {
  %dim = prim.constant [1, -1] : !prim.list<!prim.int>
  // expected-error @+1 {{the dimensions [1, -1] name an axis twice}}
  %0 = aten.sum.dim_IntList(%x, %dim) : !prim.tensor
  // expected-error @+1 {{PyTorch has no mean of i64}}
  %1 = aten.mean(%counts) : !prim.tensor
  return
}
