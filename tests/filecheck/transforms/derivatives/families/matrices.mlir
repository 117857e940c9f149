// RUN: torchdown-opt %s -p differentiate | filecheck %s

// It uses the inverse that is there.
// CHECK-LABEL: @inverse(
// CHECK:       aten.transpose.int(%y,
// CHECK:       aten.neg(
func.func @inverse(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = aten.linalg_inv(%a) : tensor<2x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// CHECK-LABEL: @solve(
// CHECK:       %[[FLIPPED:.*]] = aten.transpose.int(%a,
// CHECK:       aten.linalg_solve(%[[FLIPPED]], {{.*}} : tensor<2x1xf32>
func.func @solve(%a: tensor<2x2xf32>, %b: tensor<2xf32>) -> tensor<2x2xf32> {
  %y = aten.linalg_solve(%a, %b) : tensor<2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// A singular matrix is told by the info.
// CHECK-LABEL: @determinant(
// CHECK:       %{{.*}}, %[[INFO:.*]] = aten.linalg_inv_ex(%a)
// CHECK:       aten.gt.Scalar(%[[INFO]],
func.func @determinant(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = aten.linalg_det(%a) : tensor<f32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// CHECK-LABEL: @cholesky(
// CHECK:       aten.linalg_solve_triangular(
// CHECK:       aten.linalg_solve_triangular(%y,
func.func @cholesky(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = aten.linalg_cholesky(%a) : tensor<2x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// The same function, of a matrix of twice the order.
// CHECK-LABEL: @exponential(
// CHECK:       aten.linalg_matrix_exp({{.*}} : tensor<4x4xf32>
func.func @exponential(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = aten.linalg_matrix_exp(%a) : tensor<2x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}
