// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @eye(
// CHECK:       %y = onnx.Constant #prim.dense<f32[2,3] [1.0, 0.0, 0.0, 0.0, 1.0, 0.0]>
func.func @eye() -> !prim.tensor {
  %n = prim.constant 2 : !prim.int
  %m = prim.constant 3 : !prim.int
  %y = aten.eye.m(%n, %m) : !prim.tensor
  return %y : !prim.tensor
}

// In the flat matrix, the diagonal is a slice with a step of one row and one column.
// CHECK-LABEL: @diagonal(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [12]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<12xf32>
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [16]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[STEPS:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %y = onnx.Slice(%[[X_FLAT]], %[[STARTS]], %[[ENDS]], %[[AXES]], %[[STEPS]]) : tensor<3xf32>
func.func @diagonal(%x: tensor<3x4xf32>) -> !prim.tensor {
  %offset = prim.constant 1 : !prim.int
  %y = aten.diagonal(%x, %offset) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @below_the_diagonal(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [12]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<12xf32>
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [14]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[STEPS:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %y = onnx.Slice(%[[X_FLAT]], %[[STARTS]], %[[ENDS]], %[[AXES]], %[[STEPS]]) : tensor<2xf32>
func.func @below_the_diagonal(%x: tensor<3x4xf32>) -> !prim.tensor {
  %diagonal = prim.constant -1 : !prim.int
  %y = aten.diag(%x, %diagonal) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @diagonal_scatter(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,2] [1, 0, 2, 1]>
// CHECK:       %y = onnx.ScatterND(%x, %[[INDICES]], %src) : tensor<3x4xf32>
func.func @diagonal_scatter(%x: tensor<3x4xf32>, %src: tensor<2xf32>) -> !prim.tensor {
  %offset = prim.constant -1 : !prim.int
  %y = aten.diagonal_scatter(%x, %src, %offset) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @diag_embed(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[2] [1, 0]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%x, %[[PADS]]) : tensor<3xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PADDED]], %[[AXES]])
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[3,3] [false, true, false, false, false, true, false, false, false]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %y = onnx.Where(%[[MASK]], %[[LIFTED]], %[[ZERO]]) : tensor<3x3xf32>
func.func @diag_embed(%x: tensor<2xf32>) -> !prim.tensor {
  %offset = prim.constant 1 : !prim.int
  %y = aten.diag_embed(%x, %offset) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @diagflat(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<2xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[X_FLAT]], %[[AXES]])
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2,2] [true, false, false, true]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %y = onnx.Where(%[[MASK]], %[[LIFTED]], %[[ZERO]]) : tensor<2x2xf32>
func.func @diagflat(%x: tensor<1x2xf32>) -> !prim.tensor {
  %y = aten.diagflat(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @trace(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [9]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<9xf32>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [12]>
// CHECK:       %[[STEPS:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[PART:.*]] = onnx.Slice(%[[X_FLAT]], %[[ZEROS]], %[[ENDS]], %[[ZEROS]], %[[STEPS]])
// CHECK:       %y = onnx.ReduceSum(%[[PART]]) {keepdims = 0} : tensor<f32>
func.func @trace(%x: tensor<3x3xf32>) -> !prim.tensor {
  %y = aten.trace(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @fill_diagonal(
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2,3] [true, false, false, false, true, false]>
// CHECK:       %[[FILL_VALUE:.*]] = onnx.Constant #prim.dense<f32[] [7.0]>
// CHECK:       %y = onnx.Where(%[[MASK]], %[[FILL_VALUE]], %x) : tensor<2x3xf32>
func.func @fill_diagonal(%x: tensor<2x3xf32>) -> !prim.tensor {
  %fill_value = prim.constant 7.0 : !prim.float
  %y = aten.fill_diagonal(%x, %fill_value) : !prim.tensor
  return %y : !prim.tensor
}

// A tall matrix starts another diagonal after one free row.
// CHECK-LABEL: @wrapped_diagonal(
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[4,2] [true, false, false, true, false, false, true, false]>
// CHECK:       %[[FILL_VALUE:.*]] = onnx.Constant #prim.dense<f32[] [7.0]>
// CHECK:       %y = onnx.Where(%[[MASK]], %[[FILL_VALUE]], %x) : tensor<4x2xf32>
func.func @wrapped_diagonal(%x: tensor<4x2xf32>) -> !prim.tensor {
  %fill_value = prim.constant 7.0 : !prim.float
  %wrap = prim.constant true : !prim.bool
  %y = aten.fill_diagonal(%x, %fill_value, %wrap) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @triangles(
// CHECK:       %lower = onnx.Trilu(%x) {upper = 0} : tensor<3x4xf32>
// CHECK:       %[[DIAGONAL:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %upper = onnx.Trilu(%x, %[[DIAGONAL]]) : tensor<3x4xf32>
func.func @triangles(%x: tensor<3x4xf32>) -> (!prim.tensor, !prim.tensor) {
  %lower = aten.tril(%x) : !prim.tensor
  %diagonal = prim.constant 1 : !prim.int
  %upper = aten.triu(%x, %diagonal) : !prim.tensor
  return %lower, %upper : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @tril_indices(
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<bool[2,3] [true, true, false, true, true, true]>
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[VALUE]])
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[PLACES]]) {perm = [1, 0]}
// CHECK:       %y = onnx.Transpose(%[[TRANSPOSED]]) {perm = [1, 0]} : tensor<2x?xi64>
func.func @tril_indices() -> !prim.tensor {
  %row = prim.constant 2 : !prim.int
  %col = prim.constant 3 : !prim.int
  %offset = prim.constant 1 : !prim.int
  %y = aten.tril_indices(%row, %col, %offset) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @triu_indices(
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<bool[2,3] [false, true, true, false, false, true]>
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[VALUE]])
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[PLACES]]) {perm = [1, 0]}
// CHECK:       %[[TRANSPOSED2:.*]] = onnx.Transpose(%[[TRANSPOSED]]) {perm = [1, 0]}
// CHECK:       %y = onnx.Cast(%[[TRANSPOSED2]]) {to = 6} : tensor<2x?xi32>
func.func @triu_indices() -> !prim.tensor {
  %row = prim.constant 2 : !prim.int
  %col = prim.constant 3 : !prim.int
  %offset = prim.constant 1 : !prim.int
  %i32 = prim.constant 3 : !prim.int
  %y = aten.triu_indices(%row, %col, %offset, %i32) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cube_diagonal(
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2,2,2] [true, false, false, false, false, false, false, true]>
// CHECK:       %[[FILL_VALUE:.*]] = onnx.Constant #prim.dense<f32[] [7.0]>
// CHECK:       %y = onnx.Where(%[[MASK]], %[[FILL_VALUE]], %x) : tensor<2x2x2xf32>
func.func @cube_diagonal(%x: tensor<2x2x2xf32>) -> !prim.tensor {
  %fill_value = prim.constant 7.0 : !prim.float
  %y = aten.fill_diagonal(%x, %fill_value) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<3xf32>) {
  %fill_value = prim.constant 7.0 : !prim.float
  // expected-error @+1 {{f32[3] has no diagonal}}
  %0 = aten.fill_diagonal(%x, %fill_value) : !prim.tensor
  return
}
