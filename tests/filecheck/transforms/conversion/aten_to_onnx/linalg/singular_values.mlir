// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The default tolerance is the longer side times the epsilon of f32, relative to the largest value.
// CHECK-LABEL: @matrix_rank(
// CHECK:       %[[LARGEST:.*]] = onnx.Slice(%[[VALUES:[0-9]+]], {{.*}} : tensor<1xf64>
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[1] [3.5762786865234375e-07]>
// CHECK:       %[[RELATIVE:.*]] = onnx.Mul(%[[FACTOR]], %[[LARGEST]])
// CHECK:       %[[CUTOFF:.*]] = onnx.Max(%{{.*}}, %[[RELATIVE]])
// CHECK:       onnx.Greater(%[[VALUES]], %[[CUTOFF]])
// CHECK:       return {{.*}} : tensor<i64>
func.func @matrix_rank(%a: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.linalg_matrix_rank.atol_rtol_float(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @rank_above_tolerance(
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[1] [0.25]>
// CHECK:       %[[CUTOFF:.*]] = onnx.Max(%[[BOUND]], %{{.*}})
// CHECK:       onnx.Greater(%{{.*}}, %[[CUTOFF]])
func.func @rank_above_tolerance(%a: tensor<3x2xf32>) -> !prim.tensor {
  %tol = prim.constant 0.25 : !prim.float
  %y = aten.linalg_matrix_rank(%a, %tol) : !prim.tensor
  return %y : !prim.tensor
}

// Values up to the cutoff count as 0, and the others are inverted.
// CHECK-LABEL: @pinv(
// CHECK:       %[[ATOL:.*]] = onnx.Constant #prim.dense<f64[1] [0.25]>
// CHECK:       %[[CUTOFF:.*]] = onnx.Max(%[[ATOL]], %{{.*}})
// CHECK:       %[[GOES:.*]] = onnx.LessOrEqual(%[[VALUES:.*]], %[[CUTOFF]])
// CHECK:       %[[INVERTED:.*]] = onnx.Div(%{{.*}}, %[[VALUES]])
// CHECK:       onnx.Where(%[[GOES]], %{{.*}}, %[[INVERTED]])
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(
// CHECK:       %y = onnx.Cast(%[[PRODUCT]]) {to = 1} : tensor<2x3xf32>
func.func @pinv(%a: tensor<3x2xf32>) -> !prim.tensor {
  %atol = prim.constant 0.25 : !prim.float
  %y = aten.linalg_pinv.atol_rtol_float(%a, %atol) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @pinverse(
// CHECK:       %[[LARGEST:.*]] = onnx.Slice({{.*}} : tensor<1xf64>
// CHECK:       %[[RCOND:.*]] = onnx.Constant #prim.dense<f64[1] [0.25]>
// CHECK:       onnx.Mul(%[[RCOND]], %[[LARGEST]])
// CHECK:       return {{.*}} : tensor<3x2xf32>
func.func @pinverse(%a: tensor<2x3xf32>) -> !prim.tensor {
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
// CHECK:       onnx.TopK(
// CHECK:       %[[SUM:.*]] = onnx.ReduceL1(
// CHECK:       %y = onnx.Cast(%[[SUM]]) {to = 1} : tensor<f32>
func.func @nuclear_norm(%a: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.nuclear_norm(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cond(
// CHECK:       onnx.TopK(
// CHECK:       %[[LARGEST:.*]] = onnx.Slice(%[[VALUES:[0-9]+]],
// CHECK:       %[[SMALLEST:.*]] = onnx.Slice(%[[VALUES]],
// CHECK:       onnx.Div(%[[LARGEST]], %[[SMALLEST]])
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
// CHECK:       onnx.TopK(
// CHECK:       onnx.ReduceMax(
// CHECK:       return {{.*}} : tensor<f32>
func.func @spectral_norm(%a: tensor<3x2xf32>) -> !prim.tensor {
  %ord = prim.constant 2 : !prim.int
  %y = aten.linalg_matrix_norm(%a, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%a: tensor<3x2xf32>) {
  %ord = prim.constant 3 : !prim.int
  // expected-error @+1 {{there is no matrix norm of order 3}}
  %0 = aten.linalg_matrix_norm(%a, %ord) : !prim.tensor
  return
}
