// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Jacobi rotations in f64 until the columns are orthogonal. Their lengths, sorted, are the singular values.
// CHECK-LABEL: @svdvals(
// CHECK:       %[[OWN:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[NORM:.*]] = onnx.ReduceSum(%{{.*}}, %[[OWN]]) : tensor<1x1xf64>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_POSITIVE:.*]] = onnx.Greater(%[[NORM]], %[[ZERO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[SCALE:.*]] = onnx.Where(%[[IS_POSITIVE]], %[[NORM]], %[[ONE]])
// CHECK:       %[[START:.*]] = onnx.Div(%{{.*}}, %[[SCALE]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[COSINE:.*]] = onnx.Constant #prim.dense<f64[] [1.0e-14]>
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [120]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ROTATED:.*]], %{{.*}} = onnx.Loop(%[[TRIPS]], %[[GO]], %[[START]], %[[ZERO2]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[COLUMNS:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:         %[[OFFSET:.*]] = onnx.Sub(%[[TRIP]], %[[OWN]])
// CHECK:         %[[PARTNER:.*]] = onnx.Mod(%[[OFFSET]], %[[TWO]]) : tensor<2xi64>
// CHECK:         %[[SQUARES:.*]] = onnx.Mul(%[[COLUMNS]], %[[COLUMNS]])
// CHECK:         %[[MINE:.*]] = onnx.ReduceSum(%[[SQUARES]], %[[AXES]]) : tensor<1x2xf64>
// CHECK:         %[[THEIRS:.*]] = onnx.Gather(%[[MINE]], %[[PARTNER]]) {axis = -1}
// CHECK:         %[[PARTNERS:.*]] = onnx.Gather(%[[COLUMNS]], %[[PARTNER]]) {axis = -1}
// CHECK:         %[[PRODUCTS:.*]] = onnx.Mul(%[[COLUMNS]], %[[PARTNERS]])
// CHECK:         %[[SHARED:.*]] = onnx.ReduceSum(%[[PRODUCTS]], %[[AXES]]) : tensor<1x2xf64>
// CHECK:         %[[SIZE:.*]] = onnx.Abs(%[[SHARED]])
// CHECK:         %[[BOTH:.*]] = onnx.Mul(%[[MINE]], %[[THEIRS]])
// CHECK:         %[[ROOT:.*]] = onnx.Sqrt(%[[BOTH]])
// CHECK:         %[[LIMIT:.*]] = onnx.Mul(%[[ROOT]], %[[COSINE]])
// CHECK:         onnx.Greater(%[[SIZE]], %[[LIMIT]])
// CHECK:       %[[FINAL_SQUARES:.*]] = onnx.Mul(%[[ROTATED]], %[[ROTATED]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[FINAL_SQUARES]], %[[AXES]]) : tensor<1x2xf64>
// CHECK:       %[[UNIT_LENGTHS:.*]] = onnx.Sqrt(%[[TOTAL]])
// CHECK:       %[[LENGTHS:.*]] = onnx.Mul(%[[UNIT_LENGTHS]], %[[SCALE]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [-2]>
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[LENGTHS]], %[[AXES2]])
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%[[SQUEEZED]], %[[K]]) {axis = 0}
// CHECK:       %y = onnx.Cast(%[[SORTED]]) {to = 1} : tensor<2xf32>
func.func @svdvals(%a: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.linalg_svdvals(%a) : !prim.tensor
  return %y : !prim.tensor
}

// A wide matrix is transposed, since the work grows with the columns.
// CHECK-LABEL: @wide_matrix(
// CHECK:       %[[A_T:.*]] = onnx.Transpose(%a) {perm = [1, 0]}
// CHECK:       onnx.Cast(%[[A_T]]) {to = 11} : tensor<3x2xf64>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [120]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}}, %[[ZERO]])
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       onnx.TopK(%{{.*}}, %[[K]]) {axis = 0}
// CHECK:       return {{.*}} : tensor<2xf32>
func.func @wide_matrix(%a: tensor<2x3xf32>) -> !prim.tensor {
  %y = aten.linalg_svdvals(%a) : !prim.tensor
  return %y : !prim.tensor
}

// The singular values of shift * I - a, taken from the shift.
// CHECK-LABEL: @eigvalsh(
// CHECK:       %[[A_F64:.*]] = onnx.Cast(%a) {to = 11} : tensor<2x2xf64>
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[A_F64]]) {perm = [1, 0]}
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2,2] [false, true, false, false]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[MASK]], %[[TRANSPOSED]], %[[A_F64]])
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[CHOSEN]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[ABS]], %[[AXES]]) : tensor<1x1xf64>
// CHECK:       %[[MASK2:.*]] = onnx.Constant #prim.dense<bool[2,2] [true, false, false, true]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[MASK2]], %[[TOTAL]], %[[ZERO]])
// CHECK:       onnx.Sub(%[[CHOSEN2]], %[[CHOSEN]])
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%{{.*}}, %[[K]]) {axis = 0}
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%{{.*}}, %[[SORTED]])
// CHECK:       %y = onnx.Cast(%[[DIFFERENCE]]) {to = 1} : tensor<2xf32>
func.func @eigvalsh(%a: tensor<2x2xf32>) -> !prim.tensor {
  %y = aten.linalg_eigvalsh(%a) : !prim.tensor
  return %y : !prim.tensor
}

// The default tolerance is the longer side times the epsilon of f32, relative to the largest value.
// CHECK-LABEL: @matrix_rank(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-2]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%{{.*}}, %[[AXES]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[LIFTED]], %[[AXES2]]) : tensor<1x1xf64>
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[1,1] [3.5762786865234375e-07]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[FACTOR]], %[[LARGEST]])
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f64[1,1] [0.0]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[ZEROS]], %[[PRODUCT]])
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[LIFTED]], %[[MAX]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[IS_GREATER]]) {to = 7} : tensor<1x2xi64>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]], %[[AXES2]]) : tensor<1x1xi64>
// CHECK:       %[[AXES3:.*]] = onnx.Constant #prim.dense<i64[2] [-2, -1]>
// CHECK:       %y = onnx.Squeeze(%[[TOTAL]], %[[AXES3]]) : tensor<i64>
func.func @matrix_rank(%a: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.linalg_matrix_rank.atol_rtol_float(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @rank_above_tolerance(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%{{.*}}, %[[AXES]]) : tensor<1x1xf64>
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[1,1] [1.0e-15]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[FACTOR]], %[[LARGEST]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[1,1] [0.25]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[BOUND]], %[[PRODUCT]])
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%{{.*}}, %[[MAX]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[IS_GREATER]]) {to = 7} : tensor<1x2xi64>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]], %[[AXES]]) : tensor<1x1xi64>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[2] [-2, -1]>
// CHECK:       %y = onnx.Squeeze(%[[TOTAL]], %[[AXES2]]) : tensor<i64>
func.func @rank_above_tolerance(%a: tensor<3x2xf32>) -> !prim.tensor {
  %tol = prim.constant 0.25 : !prim.float
  %y = aten.linalg_matrix_rank(%a, %tol) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @pinv(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [120]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<f64[2,2] [1.0, 0.0, 0.0, 1.0]>
// CHECK:       %[[FINAL:.*]], %[[ROTATION:.*]], %{{.*}} = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}}, %[[START]], %[[ZERO2]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[FINAL]], %[[FINAL]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) : tensor<1x2xf64>
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[TOTAL]])
// CHECK:       %[[LENGTHS:.*]] = onnx.Mul(%[[ROOT]], %{{.*}})
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[LENGTHS]], %[[AXES2]]) : tensor<1x1xf64>
// CHECK:       %[[NOISE:.*]] = onnx.Constant #prim.dense<f64[1,1] [1.0e-15]>
// CHECK:       %[[RELATIVE:.*]] = onnx.Mul(%[[NOISE]], %[[LARGEST]])
// CHECK:       %[[ATOL:.*]] = onnx.Constant #prim.dense<f64[1,1] [0.25]>
// CHECK:       %[[CUTOFF:.*]] = onnx.Max(%[[ATOL]], %[[RELATIVE]])
// CHECK:       %[[IS_SIGNIFICANT:.*]] = onnx.Greater(%[[LENGTHS]], %[[CUTOFF]])
// CHECK:       %[[UNIT:.*]] = onnx.Div(%{{.*}}, %[[LENGTHS]])
// CHECK:       %[[INVERTED:.*]] = onnx.Div(%[[UNIT]], %[[LENGTHS]])
// CHECK:       %[[KEPT:.*]] = onnx.Where(%[[IS_SIGNIFICANT]], %[[INVERTED]], %[[ZERO]])
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[KEPT]]) {perm = [1, 0]}
// CHECK:       %[[PRODUCT2:.*]] = onnx.MatMul(%[[ROTATION]], %[[TRANSPOSED]])
// CHECK:       %y = onnx.Cast(%[[PRODUCT2]]) {to = 1} : tensor<2x3xf32>
func.func @pinv(%a: tensor<3x2xf32>) -> !prim.tensor {
  %atol = prim.constant 0.25 : !prim.float
  %y = aten.linalg_pinv.atol_rtol_float(%a, %atol) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @pinverse(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [120]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<f64[2,2] [1.0, 0.0, 0.0, 1.0]>
// CHECK:       %[[FINAL:.*]], %{{.*}}, %{{.*}} = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}}, %[[START]], %[[ZERO]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[FINAL]], %[[FINAL]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) : tensor<1x2xf64>
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[TOTAL]])
// CHECK:       %[[LENGTHS:.*]] = onnx.Mul(%[[ROOT]], %{{.*}})
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[LENGTHS]], %[[AXES2]]) : tensor<1x1xf64>
// CHECK:       %[[RCOND:.*]] = onnx.Constant #prim.dense<f64[1,1] [0.25]>
// CHECK:       %[[RELATIVE:.*]] = onnx.Mul(%[[RCOND]], %[[LARGEST]])
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f64[1,1] [0.0]>
// CHECK:       %[[CUTOFF:.*]] = onnx.Max(%[[ZEROS]], %[[RELATIVE]])
// CHECK:       onnx.Greater(%[[LENGTHS]], %[[CUTOFF]])
// CHECK:       return {{.*}} : tensor<2x3xf32>
func.func @pinverse(%a: tensor<3x2xf32>) -> !prim.tensor {
  %rcond = prim.constant 0.25 : !prim.float
  %y = aten.pinverse(%a, %rcond) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @frobenius(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %y = onnx.ReduceL2(%a, %[[AXES]]) {keepdims = 0} : tensor<f32>
func.func @frobenius(%a: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.linalg_matrix_norm.str_ord(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @largest_column_sum(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[L1:.*]] = onnx.ReduceL1(%a, %[[AXES]]) {keepdims = 0}
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[L1]])
// CHECK:       onnx.ReduceMax(%[[ABS]], %[[AXES]]) {keepdims = 0}
// CHECK:       return {{.*}} : tensor<f32>
func.func @largest_column_sum(%a: tensor<3x2xf32>) -> !prim.tensor {
  %ord = prim.constant 1 : !prim.int
  %y = aten.linalg_matrix_norm(%a, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @least_row_sum(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[L1:.*]] = onnx.ReduceL1(%a, %[[AXES]]) {keepdims = 0}
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[L1]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       onnx.ReduceMin(%[[ABS]], %[[AXES2]]) {keepdims = 0}
// CHECK:       return {{.*}} : tensor<f32>
func.func @least_row_sum(%a: tensor<3x2xf32>) -> !prim.tensor {
  %ord = prim.constant -inf : !prim.float
  %y = aten.linalg_norm(%a, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @norm_of_vector(
// CHECK:       %y = onnx.ReduceL1(%x) {keepdims = 0} : tensor<f32>
func.func @norm_of_vector(%x: tensor<3xf32>) -> !prim.tensor {
  %ord = prim.constant 1 : !prim.int
  %y = aten.linalg_norm(%x, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @nuclear_norm(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%{{.*}}, %[[K]]) {axis = 0}
// CHECK:       %[[L1:.*]] = onnx.ReduceL1(%[[SORTED]], %[[AXES]]) {keepdims = 0}
// CHECK:       %y = onnx.Cast(%[[L1]]) {to = 1} : tensor<f32>
func.func @nuclear_norm(%a: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.nuclear_norm(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cond(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%{{.*}}, %[[K]]) {axis = 0}
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[SORTED]], %[[INDICES]]) {axis = -1}
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[SORTED]], %[[INDICES2]]) {axis = -1}
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[PICKED]], %[[PICKED2]])
// CHECK:       %y = onnx.Cast(%[[QUOTIENT]]) {to = 1} : tensor<f32>
func.func @cond(%a: tensor<2x2xf32>) -> !prim.tensor {
  %y = aten.linalg_cond(%a) : !prim.tensor
  return %y : !prim.tensor
}

// That of a singular matrix is infinite.
// CHECK-LABEL: @cond_by_inverse(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i32[] [0]>
// CHECK:       %[[L2:.*]] = onnx.ReduceL2(%a, %[[AXES]]) {keepdims = 0}
// CHECK:       %[[L2_2:.*]] = onnx.ReduceL2(%{{.*}}, %[[AXES]]) {keepdims = 0}
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[L2]], %[[L2_2]])
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%{{.*}}, %[[ZERO]])
// CHECK:       %[[IS_NAN:.*]] = onnx.IsNaN(%[[PRODUCT]])
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[IS_GREATER]], %[[IS_NAN]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f32[] [inf]>
// CHECK:       %y = onnx.Where(%[[EITHER]], %[[INF]], %[[PRODUCT]]) : tensor<f32>
func.func @cond_by_inverse(%a: tensor<2x2xf32>) -> !prim.tensor {
  %fro = prim.constant "fro" : !prim.str
  %y = aten.linalg_cond.p_str(%a, %fro) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @kept_dimensions(
// CHECK:       %[[A_T:.*]] = onnx.Transpose(%a) {perm = [1, 2, 0]}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       onnx.ReduceL1(%[[A_T]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[2] [0, 2]>
// CHECK:       %y = onnx.Unsqueeze(%{{.*}}, %[[AXES2]]) : tensor<1x3x1xf32>
func.func @kept_dimensions(%a: tensor<4x3x2xf32>) -> !prim.tensor {
  %ord = prim.constant inf : !prim.float
  %dim = prim.constant [2, 0] : !prim.list<!prim.int>
  %keepdim = prim.constant true : !prim.bool
  %y = aten.linalg_matrix_norm(%a, %ord, %dim, %keepdim) : !prim.tensor
  return %y : !prim.tensor
}

// The spectral norm is the largest singular value.
// CHECK-LABEL: @spectral_norm(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%{{.*}}, %[[K]]) {axis = 0}
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[SORTED]])
// CHECK:       onnx.ReduceMax(%[[ABS]], %[[AXES]]) {keepdims = 0}
// CHECK:       return {{.*}} : tensor<f32>
func.func @spectral_norm(%a: tensor<3x2xf32>) -> !prim.tensor {
  %ord = prim.constant 2 : !prim.int
  %y = aten.linalg_matrix_norm(%a, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @wide_pseudoinverse(
// CHECK:       onnx.Transpose(%a) {perm = [1, 0]}
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%{{.*}}, %{{.*}})
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[PRODUCT]]) {to = 1} : tensor<2x3xf32>
// CHECK:       %y = onnx.Transpose(%[[AS_F32]]) {perm = [1, 0]} : tensor<3x2xf32>
func.func @wide_pseudoinverse(%a: tensor<2x3xf32>) -> !prim.tensor {
  %y = aten.pinverse(%a) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%a: tensor<3x2xf32>, %counts: tensor<3x2xi64>) {
  %ord = prim.constant 3 : !prim.int
  // expected-error @+1 {{there is no matrix norm of order 3}}
  %0 = aten.linalg_matrix_norm(%a, %ord) : !prim.tensor
  // expected-error @+1 {{expected matrices of floating-point numbers}}
  %1 = aten.linalg_svdvals(%counts) : !prim.tensor
  return
}
