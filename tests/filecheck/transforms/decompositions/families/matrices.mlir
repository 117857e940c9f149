// RUN: torchdown-opt %s -p 'decompose{ops=linalg_matrix_norm,nuclear_norm,linalg_cond,linalg_tensorinv,linalg_tensorsolve,vander}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @frobenius(
// CHECK:       %y = aten.linalg_vector_norm(%a,
func.func @frobenius(%a: tensor<3x2xf32>) -> tensor<f32> {
  %y = aten.linalg_matrix_norm.str_ord(%a) : tensor<f32>
  return %y : tensor<f32>
}

// A running product over [1, x], with the highest power first.
// CHECK-LABEL: @vander(
// CHECK:       %[[FACTORS:.*]] = aten.where.{{.*}} : tensor<3x2xi64>
// CHECK:       %[[POWERS:.*]] = aten.cumprod(%[[FACTORS]],
// CHECK:       %y = aten.flip(%[[POWERS]],
func.func @vander(%x: tensor<3xi32>) -> tensor<3x2xi64> {
  %N = prim.constant 2 : !prim.int
  %y = aten.vander(%x, %N) : tensor<3x2xi64>
  return %y : tensor<3x2xi64>
}

// CHECK-LABEL: @largest_column_sum(
// CHECK:       %[[SUMS:.*]] = aten.linalg_vector_norm({{.*}} : tensor<2xf32>
// CHECK:       %y = aten.amax(%[[SUMS]],
func.func @largest_column_sum(%a: tensor<3x2xf32>) -> tensor<f32> {
  %ord = prim.constant 1 : !prim.int
  %y = aten.linalg_matrix_norm(%a, %ord) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @least_row_sum(
// CHECK:       %[[SUMS:.*]] = aten.linalg_vector_norm({{.*}} : tensor<3xf32>
// CHECK:       %y = aten.amin(%[[SUMS]],
func.func @least_row_sum(%a: tensor<3x2xf32>) -> tensor<f32> {
  %ord = prim.constant -inf : !prim.float
  %y = aten.linalg_matrix_norm(%a, %ord) : tensor<f32>
  return %y : tensor<f32>
}

// It is 0 if there are no singular values.
// CHECK-LABEL: @spectral_norm(
// CHECK:       %[[VALUES:.*]] = aten.linalg_svdvals(
// CHECK:       %[[PADDED:.*]] = aten.constant_pad_nd(%[[VALUES]],
// CHECK:       %[[LARGEST:.*]] = aten.amax(%[[PADDED]],
// CHECK:       %y = aten.clamp(%[[LARGEST]],
func.func @spectral_norm(%a: tensor<?x2xf32>) -> tensor<f32> {
  %ord = prim.constant 2 : !prim.int
  %y = aten.linalg_matrix_norm(%a, %ord) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @nuclear_norm(
// CHECK:       %[[VALUES:.*]] = aten.linalg_svdvals(
// CHECK:       %y = aten.sum.dim_IntList(%[[VALUES]],
func.func @nuclear_norm(%a: tensor<3x2xf32>) -> tensor<f32> {
  %y = aten.nuclear_norm(%a) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @cond(
// CHECK:       %[[VALUES:.*]] = aten.linalg_svdvals(%a)
// CHECK:       %[[LARGEST:.*]] = aten.slice.Tensor(%[[VALUES]],
// CHECK:       %[[SMALLEST:.*]] = aten.slice.Tensor(%[[VALUES]],
// CHECK:       aten.div.Tensor(%[[LARGEST]], %[[SMALLEST]])
func.func @cond(%a: tensor<2x2xf32>) -> tensor<f32> {
  %y = aten.linalg_cond(%a) : tensor<f32>
  return %y : tensor<f32>
}

// That of a singular matrix is infinite.
// CHECK-LABEL: @cond_by_inverse(
// CHECK:       %[[INVERSE:.*]], %[[INFO:.*]] = aten.linalg_inv_ex(%a)
// CHECK:       aten.linalg_vector_norm(%[[INVERSE]],
// CHECK:       aten.gt.Scalar(%[[INFO]],
// CHECK:       %y = aten.masked_fill
func.func @cond_by_inverse(%a: tensor<2x2xf32>) -> tensor<f32> {
  %ord = prim.constant "fro" : !prim.str
  %y = aten.linalg_cond.p_str(%a, %ord) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @tensorinv(
// CHECK:       aten.linalg_inv({{.*}} : tensor<6x6xf32>
func.func @tensorinv(%a: tensor<2x3x6xf32>) -> tensor<6x2x3xf32> {
  %y = aten.linalg_tensorinv(%a) : tensor<6x2x3xf32>
  return %y : tensor<6x2x3xf32>
}

// CHECK-LABEL: @tensorsolve(
// CHECK:       aten.linalg_solve({{.*}} : tensor<6x1xf32>
func.func @tensorsolve(%a: tensor<6x2x3xf32>, %b: tensor<6xf32>) -> tensor<2x3xf32> {
  %y = aten.linalg_tensorsolve(%a, %b) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

func.func @refused(%a: tensor<3x2xf32>) -> tensor<f32> {
  %ord = prim.constant 3 : !prim.int
  // expected-error @+1 {{there is no matrix norm of order 3}}
  %y = aten.linalg_matrix_norm(%a, %ord) : tensor<f32>
  return %y : tensor<f32>
}
