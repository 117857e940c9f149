// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Gauss-Jordan elimination of [a | I] in f64. Each step swaps the largest of the rows left into place.
// CHECK-LABEL: @inverse(
// CHECK:       %[[A_F64:.*]] = onnx.Cast(%a) {to = 11} : tensor<2x2xf64>
// CHECK:       %[[IDENTITY:.*]] = onnx.Constant #prim.dense<f64[2,2] [1.0, 0.0, 0.0, 1.0]>
// CHECK:       %[[START:.*]] = onnx.Concat(%[[A_F64]], %[[IDENTITY]]) {axis = -1}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ROWS:.*]] = onnx.Constant #prim.dense<i64[2,1] [0, 1]>
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f64[] [-1.0]>
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [2, 4]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[START]])
// CHECK:       ^bb{{.*}}(%[[K:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[WORK:[0-9]+]]: {{.*}})
// CHECK:         %[[AT_K:.*]] = onnx.Unsqueeze(%[[K]], %[[AXES]])
// CHECK:         %[[COLUMN:.*]] = onnx.Gather(%[[WORK]], %[[AT_K]]) {axis = -1}
// CHECK:         %[[SIZES:.*]] = onnx.Abs(%[[COLUMN]])
// CHECK:         %[[IS_DONE:.*]] = onnx.Less(%[[ROWS]], %[[K]])
// CHECK:         %[[IS_NAN:.*]] = onnx.IsNaN(%[[SIZES]])
// CHECK:         %[[ORDERED:.*]] = onnx.Where(%[[IS_NAN]], %{{.*}}, %[[SIZES]])
// CHECK:         %[[CANDIDATES:.*]] = onnx.Where(%[[IS_DONE]], %[[MINUS_ONE]], %[[ORDERED]])
// CHECK:         %[[BEST:.*]] = onnx.ArgMax(%[[CANDIDATES]]) {axis = 0}
// CHECK:         %[[IS_K:.*]] = onnx.Equal(%[[ROWS]], %[[K]])
// CHECK:         %[[IS_BEST:.*]] = onnx.Equal(%[[ROWS]], %[[BEST]])
// CHECK:         %[[WITH_K:.*]] = onnx.Where(%[[IS_BEST]], %[[K]], %[[ROWS]])
// CHECK:         %[[ORDER:.*]] = onnx.Where(%[[IS_K]], %[[BEST]], %[[WITH_K]])
// CHECK:         %[[INDICES:.*]] = onnx.Expand(%[[ORDER]], %[[SHAPE]])
// CHECK:         %[[SWAPPED:.*]] = onnx.GatherElements(%[[WORK]], %[[INDICES]]) {axis = -2}
// CHECK:         %[[ROW:.*]] = onnx.Gather(%[[SWAPPED]], %[[AT_K]]) {axis = -2}
// CHECK:         %[[PIVOT:.*]] = onnx.Gather(%[[ROW]], %[[AT_K]]) {axis = -1}
// CHECK:         %[[IS_SINGULAR:.*]] = onnx.Equal(%[[PIVOT]], %[[ZERO]])
// CHECK:         %[[SWAPPED_COLUMN:.*]] = onnx.Gather(%[[SWAPPED]], %[[AT_K]]) {axis = -1}
// CHECK:         %[[RATIOS:.*]] = onnx.Div(%[[SWAPPED_COLUMN]], %[[PIVOT]])
// CHECK:         %[[FACTORS:.*]] = onnx.Where(%[[IS_SINGULAR]], %[[ZERO]], %[[RATIOS]])
// CHECK:         %[[MULTIPLES:.*]] = onnx.Mul(%[[FACTORS]], %[[ROW]])
// CHECK:         %[[REDUCED:.*]] = onnx.Sub(%[[SWAPPED]], %[[MULTIPLES]])
// CHECK:         %[[NEXT:.*]] = onnx.Where(%[[IS_K]], %[[ROW]], %[[REDUCED]])
// CHECK:         onnx.Yield(%[[GOING]], %[[NEXT]])
// CHECK:       %[[DIAGONAL:.*]] = onnx.GatherElements(%[[FINAL]], %[[ROWS]]) {axis = -1}
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[RIGHT_HALF:.*]] = onnx.Slice(%[[FINAL]], %[[STARTS]], %[[ENDS]], %[[AXES2]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[RIGHT_HALF]], %[[DIAGONAL]])
// CHECK:       %y = onnx.Cast(%[[QUOTIENT]]) {to = 1} : tensor<2x2xf32>
func.func @inverse(%a: tensor<2x2xf32>) -> !prim.tensor {
  %y = aten.linalg_inv(%a) : !prim.tensor
  return %y : !prim.tensor
}

// The first step with a zero pivot, counted from 1.
// CHECK-LABEL: @inv_ex(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[NO_FAILURE:.*]] = onnx.Constant #prim.dense<i32[] [0]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [-2, -1]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %{{.*}}, %info = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}}, %[[NO_FAILURE]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[INFO:[0-9]+]]: {{.*}})
// CHECK:         %[[IS_SINGULAR:.*]] = onnx.Equal(%{{.*}}, %[[ZERO]])
// CHECK:         %[[NONE_YET:.*]] = onnx.Equal(%[[INFO]], %[[NO_FAILURE]])
// CHECK:         %[[FAILS:.*]] = onnx.Squeeze(%[[IS_SINGULAR]], %[[AXES]])
// CHECK:         %[[IS_FIRST:.*]] = onnx.And(%[[NONE_YET]], %[[FAILS]])
// CHECK:         %[[STEP:.*]] = onnx.Add(%[[TRIP]], %[[ONE]])
// CHECK:         %[[AS_I32:.*]] = onnx.Cast(%[[STEP]]) {to = 6} : tensor<i32>
// CHECK:         %[[NEXT:.*]] = onnx.Where(%[[IS_FIRST]], %[[AS_I32]], %[[INFO]])
// CHECK:         onnx.Yield(%[[GOING]], %{{.*}}, %[[NEXT]])
func.func @inv_ex(%a: tensor<2x2xf32>) -> !prim.tensor {
  %unused, %info = aten.linalg_inv_ex(%a) : !prim.tensor, !prim.tensor
  return %info : !prim.tensor
}

// CHECK-LABEL: @solve_vector(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[RHS_LIFTED:.*]] = onnx.Unsqueeze(%rhs, %[[AXES]])
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,1] [0, 1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:       %[[DIAGONAL:.*]] = onnx.GatherElements(%[[FINAL]], %[[INDICES]]) {axis = -1}
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[RIGHT_HALF:.*]] = onnx.Slice(%[[FINAL]], %[[STARTS]], %[[ENDS]], %[[AXES2]])
// CHECK:       %[[INVERSE:.*]] = onnx.Div(%[[RIGHT_HALF]], %[[DIAGONAL]])
// CHECK:       %[[AS_F64:.*]] = onnx.Cast(%[[RHS_LIFTED]]) {to = 11} : tensor<2x1xf64>
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%[[INVERSE]], %[[AS_F64]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[PRODUCT]]) {to = 1} : tensor<2x1xf32>
// CHECK:       %y = onnx.Squeeze(%[[AS_F32]], %[[AXES]]) : tensor<2xf32>
func.func @solve_vector(%a: tensor<2x2xf32>, %rhs: tensor<2xf32>) -> !prim.tensor {
  %y = aten.linalg_solve(%a, %rhs) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @solve_from_right(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,1] [0, 1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:       %[[DIAGONAL:.*]] = onnx.GatherElements(%[[FINAL]], %[[INDICES]]) {axis = -1}
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[RIGHT_HALF:.*]] = onnx.Slice(%[[FINAL]], %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %[[INVERSE:.*]] = onnx.Div(%[[RIGHT_HALF]], %[[DIAGONAL]])
// CHECK:       %[[RHS_F64:.*]] = onnx.Cast(%rhs) {to = 11} : tensor<3x2xf64>
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%[[RHS_F64]], %[[INVERSE]])
// CHECK:       %x = onnx.Cast(%[[PRODUCT]]) {to = 1} : tensor<3x2xf32>
func.func @solve_from_right(%a: tensor<2x2xf32>, %rhs: tensor<3x2xf32>) -> !prim.tensor {
  %left = prim.constant false : !prim.bool
  %x, %unused = aten.linalg_solve_ex(%a, %rhs, %left) : !prim.tensor, !prim.tensor
  return %x : !prim.tensor
}

// CHECK-LABEL: @solve_without_factors(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,1] [0, 1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:       %[[DIAGONAL:.*]] = onnx.GatherElements(%[[FINAL]], %[[INDICES]]) {axis = -1}
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[RIGHT_HALF:.*]] = onnx.Slice(%[[FINAL]], %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %[[INVERSE:.*]] = onnx.Div(%[[RIGHT_HALF]], %[[DIAGONAL]])
// CHECK:       %[[RHS_F64:.*]] = onnx.Cast(%rhs) {to = 11} : tensor<2x3xf64>
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%[[INVERSE]], %[[RHS_F64]])
// CHECK:       %x = onnx.Cast(%[[PRODUCT]]) {to = 1} : tensor<2x3xf32>
func.func @solve_without_factors(%a: tensor<2x2xf32>, %rhs: tensor<2x3xf32>) -> !prim.tensor {
  %x, %unused, %unused2, %unused3 = aten._linalg_solve_ex(%a, %rhs) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %x : !prim.tensor
}

// CHECK-LABEL: @det(
// CHECK:       %y = onnx.Det(%a) : tensor<3xf32>
func.func @det(%a: tensor<3x2x2xf32>) -> !prim.tensor {
  %y = aten.linalg_det(%a) : !prim.tensor
  return %y : !prim.tensor
}

// ONNX Runtime has no Det in f64. A swap of rows negates its pivot.
// CHECK-LABEL: @det_in_f64(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f64[2] [1.0, 1.0]>
// CHECK:       %{{.*}}, %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}}, %[[ONES]])
// CHECK:         %[[NEGATED:.*]] = onnx.Neg(%{{.*}})
// CHECK:         onnx.Where(%{{.*}}, %{{.*}}, %[[NEGATED]])
// CHECK:       %det = onnx.ReduceProd(%[[FINAL]], %[[AXES]]) {keepdims = 0} : tensor<f64>
func.func @det_in_f64(%a: tensor<2x2xf64>) -> !prim.tensor {
  %det, %unused, %unused2 = aten._linalg_det(%a) : !prim.tensor, !prim.tensor, !prim.tensor
  return %det : !prim.tensor
}

// CHECK-LABEL: @slogdet(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f64[2] [1.0, 1.0]>
// CHECK:       %{{.*}}, %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}}, %[[ONES]])
// CHECK:       %[[SIGN:.*]] = onnx.Sign(%[[FINAL]])
// CHECK:       %[[PRODUCT:.*]] = onnx.ReduceProd(%[[SIGN]], %[[AXES]]) {keepdims = 0}
// CHECK:       %sign = onnx.Cast(%[[PRODUCT]]) {to = 1} : tensor<f32>
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[FINAL]])
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[ABS]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[LOG]], %[[AXES]]) {keepdims = 0}
// CHECK:       %logabsdet = onnx.Cast(%[[TOTAL]]) {to = 1} : tensor<f32>
func.func @slogdet(%a: tensor<2x2xf32>) -> (!prim.tensor, !prim.tensor) {
  %sign, %logabsdet = aten.linalg_slogdet(%a) : !prim.tensor, !prim.tensor
  return %sign, %logabsdet : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @slogdet_without_factors(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f64[2] [1.0, 1.0]>
// CHECK:       %{{.*}}, %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}}, %[[ONES]])
// CHECK:       %[[SIGN:.*]] = onnx.Sign(%[[FINAL]])
// CHECK:       %[[PRODUCT:.*]] = onnx.ReduceProd(%[[SIGN]], %[[AXES]]) {keepdims = 0}
// CHECK:       %sign = onnx.Cast(%[[PRODUCT]]) {to = 1} : tensor<f32>
func.func @slogdet_without_factors(%a: tensor<2x2xf32>) -> !prim.tensor {
  %sign, %unused, %unused2, %unused3 = aten._linalg_slogdet(%a) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %sign : !prim.tensor
}

// A negative determinant has no logarithm.
// CHECK-LABEL: @logdet(
// CHECK:       onnx.Log(%{{.*}})
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%{{.*}}, %[[ZERO]])
// CHECK:       %[[NAN:.*]] = onnx.Constant #prim.dense<f32[] [nan]>
// CHECK:       %y = onnx.Where(%[[IS_LESS]], %[[NAN]], %{{.*}}) : tensor<f32>
func.func @logdet(%a: tensor<2x2xf32>) -> !prim.tensor {
  %y = aten.logdet(%a) : !prim.tensor
  return %y : !prim.tensor
}

// An upper triangle is solved from the last row up.
// CHECK-LABEL: @back_substitution(
// CHECK:       %[[A_F64:.*]] = onnx.Cast(%a) {to = 11} : tensor<2x2xf64>
// CHECK:       %[[RHS_F64:.*]] = onnx.Cast(%rhs) {to = 11} : tensor<2x3xf64>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ROWS:.*]] = onnx.Constant #prim.dense<i64[2,1] [0, 1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %[[RHS_F64]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[X:[0-9]+]]: {{.*}})
// CHECK:         %[[K:.*]] = onnx.Sub(%[[ONE]], %[[TRIP]])
// CHECK:         %[[AT_K:.*]] = onnx.Unsqueeze(%[[K]], %[[AXES]])
// CHECK:         %[[COLUMN:.*]] = onnx.Gather(%[[A_F64]], %[[AT_K]]) {axis = -1}
// CHECK:         %[[OLD_ROW:.*]] = onnx.Gather(%[[X]], %[[AT_K]]) {axis = -2}
// CHECK:         %[[PIVOT:.*]] = onnx.Gather(%[[COLUMN]], %[[AT_K]]) {axis = -2}
// CHECK:         %[[ROW:.*]] = onnx.Div(%[[OLD_ROW]], %[[PIVOT]])
// CHECK:         %[[IS_ABOVE:.*]] = onnx.Less(%[[ROWS]], %[[K]])
// CHECK:         %[[MULTIPLES:.*]] = onnx.Mul(%[[COLUMN]], %[[ROW]])
// CHECK:         %[[REDUCED:.*]] = onnx.Sub(%[[X]], %[[MULTIPLES]])
// CHECK:         %[[REST:.*]] = onnx.Where(%[[IS_ABOVE]], %[[REDUCED]], %[[X]])
// CHECK:         %[[IS_K:.*]] = onnx.Equal(%[[ROWS]], %[[K]])
// CHECK:         %[[NEXT:.*]] = onnx.Where(%[[IS_K]], %[[ROW]], %[[REST]])
// CHECK:         onnx.Yield(%[[GOING]], %[[NEXT]])
// CHECK:       return {{.*}} : tensor<2x3xf32>
func.func @back_substitution(%a: tensor<2x2xf32>, %rhs: tensor<2x3xf32>) -> !prim.tensor {
  %upper = prim.constant true : !prim.bool
  %y = aten.linalg_solve_triangular(%a, %rhs, %upper) : !prim.tensor
  return %y : !prim.tensor
}

// The transpose of an upper triangle is a lower one, and a unit diagonal is not read.
// CHECK-LABEL: @transposed_unit_triangle(
// CHECK:       %[[A_T:.*]] = onnx.Transpose(%a) {perm = [1, 0]}
// CHECK:       %[[AS_F64:.*]] = onnx.Cast(%[[A_T]]) {to = 11} : tensor<2x2xf64>
// CHECK:       %[[RHS_F64:.*]] = onnx.Cast(%rhs) {to = 11} : tensor<2x3xf64>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<i64[2,1] [0, 1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[RHS_F64]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         %[[INDICES:.*]] = onnx.Unsqueeze(%[[TRIP]], %[[AXES]])
// CHECK:         %[[PICKED:.*]] = onnx.Gather(%[[AS_F64]], %[[INDICES]]) {axis = -1}
// CHECK:         %[[PICKED2:.*]] = onnx.Gather(%[[CARRIED]], %[[INDICES]]) {axis = -2}
// CHECK:         %[[IS_GREATER:.*]] = onnx.Greater(%[[BOUND]], %[[TRIP]])
// CHECK:         %[[PRODUCT:.*]] = onnx.Mul(%[[PICKED]], %[[PICKED2]])
// CHECK:         %[[DIFFERENCE:.*]] = onnx.Sub(%[[CARRIED]], %[[PRODUCT]])
// CHECK:         %[[CHOSEN:.*]] = onnx.Where(%[[IS_GREATER]], %[[DIFFERENCE]], %[[CARRIED]])
// CHECK:         %[[IS_EQUAL:.*]] = onnx.Equal(%[[BOUND]], %[[TRIP]])
// CHECK:         %[[CHOSEN2:.*]] = onnx.Where(%[[IS_EQUAL]], %[[PICKED2]], %[[CHOSEN]])
// CHECK:         onnx.Yield(%[[GOING]], %[[CHOSEN2]])
// CHECK:       %x = onnx.Cast(%[[FINAL]]) {to = 1} : tensor<2x3xf32>
func.func @transposed_unit_triangle(%rhs: tensor<2x3xf32>, %a: tensor<2x2xf32>) -> !prim.tensor {
  %upper = prim.constant true : !prim.bool
  %transpose = prim.constant true : !prim.bool
  %unitriangular = prim.constant true : !prim.bool
  %x, %unused = aten.triangular_solve(%rhs, %a, %upper, %transpose, %unitriangular) : !prim.tensor, !prim.tensor
  return %x : !prim.tensor
}

// CHECK-LABEL: @cholesky(
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<i64[2,1] [0, 1]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[BOUND2:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         %[[IS_LESS:.*]] = onnx.Less(%[[BOUND]], %[[TRIP]])
// CHECK:         %[[ROOT:.*]] = onnx.Sqrt(%{{.*}})
// CHECK:         %[[QUOTIENT:.*]] = onnx.Div(%{{.*}}, %[[ROOT]])
// CHECK:         %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[ZERO]], %[[QUOTIENT]])
// CHECK:         %[[IS_GREATER:.*]] = onnx.Greater(%[[BOUND2]], %[[TRIP]])
// CHECK:         %[[TRANSPOSED:.*]] = onnx.Transpose(%[[CHOSEN]]) {perm = [1, 0]}
// CHECK:         %[[PRODUCT:.*]] = onnx.Mul(%[[CHOSEN]], %[[TRANSPOSED]])
// CHECK:         %[[DIFFERENCE:.*]] = onnx.Sub(%[[CARRIED]], %[[PRODUCT]])
// CHECK:         %[[CHOSEN2:.*]] = onnx.Where(%[[IS_GREATER]], %[[DIFFERENCE]], %[[CARRIED]])
// CHECK:         onnx.Where(%{{.*}}, %[[CHOSEN]], %[[CHOSEN2]])
// CHECK:       return {{.*}} : tensor<2x2xf32>
func.func @cholesky(%a: tensor<2x2xf32>) -> !prim.tensor {
  %y = aten.linalg_cholesky(%a) : !prim.tensor
  return %y : !prim.tensor
}

// The first pivot that is not positive.
// CHECK-LABEL: @cholesky_info(
// CHECK:       onnx.Transpose(%a) {perm = [1, 0]}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<i32[] [0]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [-2, -1]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %{{.*}}, %info = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}}, %[[ZERO2]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         %[[IS_GREATER:.*]] = onnx.Greater(%{{.*}}, %[[ZERO]])
// CHECK:         %[[INVERTED:.*]] = onnx.Not(%[[IS_GREATER]])
// CHECK:         %[[IS_EQUAL:.*]] = onnx.Equal(%[[CARRIED]], %[[ZERO2]])
// CHECK:         %[[SQUEEZED:.*]] = onnx.Squeeze(%[[INVERTED]], %[[AXES]])
// CHECK:         %[[BOTH:.*]] = onnx.And(%[[IS_EQUAL]], %[[SQUEEZED]])
// CHECK:         %[[SUM:.*]] = onnx.Add(%[[TRIP]], %[[ONE]])
// CHECK:         %[[AS_I32:.*]] = onnx.Cast(%[[SUM]]) {to = 6} : tensor<i32>
// CHECK:         %[[CHOSEN:.*]] = onnx.Where(%[[BOTH]], %[[AS_I32]], %[[CARRIED]])
// CHECK:         onnx.Yield(%[[GOING]], %{{.*}}, %[[CHOSEN]])
func.func @cholesky_info(%a: tensor<2x2xf32>) -> !prim.tensor {
  %upper = prim.constant true : !prim.bool
  %unused, %info = aten.linalg_cholesky_ex(%a, %upper) : !prim.tensor, !prim.tensor
  return %info : !prim.tensor
}

// Forwards through the factor, and backwards through its transpose.
// CHECK-LABEL: @cholesky_solve(
// CHECK:       %[[FACTOR_F64:.*]] = onnx.Cast(%factor) {to = 11} : tensor<2x2xf64>
// CHECK:       %[[RHS_F64:.*]] = onnx.Cast(%rhs) {to = 11} : tensor<2x3xf64>
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<i64[2,1] [0, 1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[RHS_F64]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %{{.*}}: {{.*}})
// CHECK:         onnx.Greater(%[[BOUND]], %[[TRIP]])
// CHECK:       onnx.Transpose(%[[FACTOR_F64]]) {perm = [1, 0]}
// CHECK:       %[[FINAL2:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[FINAL]])
// CHECK:         onnx.Less(%[[BOUND]], %{{.*}})
// CHECK:       %y = onnx.Cast(%[[FINAL2]]) {to = 1} : tensor<2x3xf32>
func.func @cholesky_solve(%rhs: tensor<2x3xf32>, %factor: tensor<2x2xf32>) -> !prim.tensor {
  %y = aten.cholesky_solve(%rhs, %factor) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cholesky_inverse(
// CHECK:       %[[FACTOR_T:.*]] = onnx.Transpose(%factor) {perm = [1, 0]}
// CHECK:       %[[AS_F64:.*]] = onnx.Cast(%[[FACTOR_T]]) {to = 11} : tensor<2x2xf64>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<f64[2,2] [1.0, 0.0, 0.0, 1.0]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[START]])
// CHECK:       onnx.Transpose(%[[AS_F64]]) {perm = [1, 0]}
// CHECK:       %[[FINAL2:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[FINAL]])
// CHECK:       %y = onnx.Cast(%[[FINAL2]]) {to = 1} : tensor<2x2xf32>
func.func @cholesky_inverse(%factor: tensor<2x2xf32>) -> !prim.tensor {
  %upper = prim.constant true : !prim.bool
  %y = aten.cholesky_inverse(%factor, %upper) : !prim.tensor
  return %y : !prim.tensor
}

// A right-hand side shaped like the rows of the matrices is a batch of vectors.
// CHECK-LABEL: @batch_of_vectors(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       onnx.Unsqueeze(%rhs, %[[AXES]])
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%{{.*}}, %{{.*}})
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[PRODUCT]]) {to = 1} : tensor<3x2x1xf32>
// CHECK:       %y = onnx.Squeeze(%[[AS_F32]], %[[AXES]]) : tensor<3x2xf32>
func.func @batch_of_vectors(%a: tensor<3x2x2xf32>, %rhs: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.linalg_solve(%a, %rhs) : !prim.tensor
  return %y : !prim.tensor
}

// x @ a = rhs is solved in its transpose, where the upper triangle is the lower one.
// CHECK-LABEL: @triangle_on_the_right(
// CHECK:       %[[A_T:.*]] = onnx.Transpose(%a) {perm = [1, 0]}
// CHECK:       %[[RHS_T:.*]] = onnx.Transpose(%rhs) {perm = [1, 0]}
// CHECK:       onnx.Cast(%[[A_T]]) {to = 11} : tensor<2x2xf64>
// CHECK:       %[[AS_F64:.*]] = onnx.Cast(%[[RHS_T]]) {to = 11} : tensor<2x3xf64>
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<i64[2,1] [0, 1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[AS_F64]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %{{.*}}: {{.*}})
// CHECK:         onnx.Greater(%[[BOUND]], %[[TRIP]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[FINAL]]) {to = 1} : tensor<2x3xf32>
// CHECK:       %y = onnx.Transpose(%[[AS_F32]]) {perm = [1, 0]} : tensor<3x2xf32>
func.func @triangle_on_the_right(%a: tensor<2x2xf32>, %rhs: tensor<3x2xf32>) -> !prim.tensor {
  %upper = prim.constant true : !prim.bool
  %left = prim.constant false : !prim.bool
  %y = aten.linalg_solve_triangular(%a, %rhs, %upper, %left) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @upper_cholesky(
// CHECK:       %[[A_T:.*]] = onnx.Transpose(%a) {perm = [1, 0]}
// CHECK:       %[[AS_F64:.*]] = onnx.Cast(%[[A_T]]) {to = 11} : tensor<2x2xf64>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[AS_F64]])
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[FINAL]]) {perm = [1, 0]}
// CHECK:       %y = onnx.Cast(%[[TRANSPOSED]]) {to = 1} : tensor<2x2xf32>
func.func @upper_cholesky(%a: tensor<2x2xf32>) -> !prim.tensor {
  %upper = prim.constant true : !prim.bool
  %y = aten.linalg_cholesky(%a, %upper) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(
    %a: tensor<2x3xf32>, %batch: tensor<?x2x2xf32, ["n", "", ""]>, %rhs: tensor<?x2xf32, ["m", ""]>
) {
  // expected-error @+1 {{expected square matrices, found f32[2,3]}}
  %0 = aten.linalg_inv(%a) : !prim.tensor
  // expected-error @+1 {{only its sizes tell whether B holds vectors or matrices}}
  %1 = aten.linalg_solve(%batch, %rhs) : !prim.tensor
  return
}
