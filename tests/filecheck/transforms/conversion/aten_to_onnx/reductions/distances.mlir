// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @few_rows(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[X1_LIFTED:.*]] = onnx.Unsqueeze(%x1, %[[AXES]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X2_LIFTED:.*]] = onnx.Unsqueeze(%x2, %[[AXES2]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[X1_LIFTED]], %[[X2_LIFTED]])
// CHECK:       %[[AXES3:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %y = onnx.ReduceL2(%[[DIFFERENCE]], %[[AXES3]]) {keepdims = 0} : tensor<4x25xf32>
func.func @few_rows(%x1: tensor<4x3xf32>, %x2: tensor<25x3xf32>) -> !prim.tensor {
  %y = aten.cdist(%x1, %x2) : !prim.tensor
  return %y : !prim.tensor
}

// Beyond 25 rows, a matrix product spares the tensor of all differences. Its terms cancel, so it is in f64.
// CHECK-LABEL: @many_rows(
// CHECK:       %[[ROWS:.*]] = onnx.Cast(%x1) {to = 11} : tensor<4x3xf64>
// CHECK:       %[[X2_F64:.*]] = onnx.Cast(%x2) {to = 11} : tensor<26x3xf64>
// CHECK:       %[[COLUMNS:.*]] = onnx.Transpose(%[[X2_F64]]) {perm = [1, 0]}
// CHECK:       %[[ROW_SQUARES:.*]] = onnx.Mul(%[[ROWS]], %[[ROWS]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ROW_NORMS:.*]] = onnx.ReduceSum(%[[ROW_SQUARES]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[COLUMN_SQUARES:.*]] = onnx.Mul(%[[COLUMNS]], %[[COLUMNS]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[COLUMN_NORMS:.*]] = onnx.ReduceSum(%[[COLUMN_SQUARES]], %[[AXES2]]) {keepdims = 1}
// CHECK:       %[[NORMS:.*]] = onnx.Add(%[[ROW_NORMS]], %[[COLUMN_NORMS]])
// CHECK:       %[[DOTS:.*]] = onnx.MatMul(%[[ROWS]], %[[COLUMNS]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[TWICE:.*]] = onnx.Mul(%[[DOTS]], %[[TWO]])
// CHECK:       %[[SQUARED:.*]] = onnx.Sub(%[[NORMS]], %[[TWICE]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_NEGATIVE:.*]] = onnx.Less(%[[SQUARED]], %[[ZERO]])
// CHECK:       %[[CLAMPED:.*]] = onnx.Where(%[[IS_NEGATIVE]], %[[ZERO]], %[[SQUARED]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[CLAMPED]])
// CHECK:       %y = onnx.Cast(%[[ROOT]]) {to = 1} : tensor<4x26xf32>
func.func @many_rows(%x1: tensor<4x3xf32>, %x2: tensor<26x3xf32>) -> !prim.tensor {
  %y = aten.cdist(%x1, %x2) : !prim.tensor
  return %y : !prim.tensor
}

// Only the Euclidean distance can be had that way.
// CHECK-LABEL: @many_rows_manhattan(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[X1_LIFTED:.*]] = onnx.Unsqueeze(%x1, %[[AXES]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X2_LIFTED:.*]] = onnx.Unsqueeze(%x2, %[[AXES2]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[X1_LIFTED]], %[[X2_LIFTED]])
// CHECK:       %[[AXES3:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %y = onnx.ReduceL1(%[[DIFFERENCE]], %[[AXES3]]) {keepdims = 0} : tensor<4x26xf32>
func.func @many_rows_manhattan(%x1: tensor<4x3xf32>, %x2: tensor<26x3xf32>) -> !prim.tensor {
  %p = prim.constant 1.0 : !prim.float
  %y = aten.cdist(%x1, %x2, %p) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @pdist(
// CHECK:       %[[ABOVE_DIAGONAL:.*]] = onnx.Constant #prim.dense<bool[3,3] [false, true, true, false, false, true, false, false, false]>
// CHECK:       %[[PAIRS:.*]] = onnx.NonZero(%[[ABOVE_DIAGONAL]])
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[I:.*]] = onnx.Gather(%[[PAIRS]], %[[INDICES]]) : tensor<?xi64>
// CHECK:       %[[FIRST:.*]] = onnx.Gather(%x, %[[I]]) : tensor<?x5xf32>
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[J:.*]] = onnx.Gather(%[[PAIRS]], %[[INDICES2]]) : tensor<?xi64>
// CHECK:       %[[SECOND:.*]] = onnx.Gather(%x, %[[J]]) : tensor<?x5xf32>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[FIRST]], %[[SECOND]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.ReduceL2(%[[DIFFERENCE]], %[[AXES]]) {keepdims = 0} : tensor<3xf32>
func.func @pdist(%x: tensor<3x5xf32>) -> !prim.tensor {
  %y = aten.pdist(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4x3xf32>, %other: tensor<4x2xf32>, %row: tensor<3xf32>) {
  // expected-error @+1 {{expected rows of one length}}
  %0 = aten.cdist(%x, %other) : !prim.tensor
  %p = prim.constant -1.0 : !prim.float
  // expected-error @+1 {{'p' must not be negative}}
  %1 = aten.cdist(%x, %x, %p) : !prim.tensor
  // expected-error @+1 {{expected a matrix}}
  %2 = aten.pdist(%row) : !prim.tensor
  return
}
