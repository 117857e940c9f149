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

// Only the triangle that is read gets a gradient, and a unit diagonal is not read.
// CHECK-LABEL: @triangular(
// CHECK:       %[[WHOLE:.*]] = aten.neg(
// CHECK:       aten.triu(%[[WHOLE]], %{{.*}})
func.func @triangular(%x: tensor<2x2xf32>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %true = prim.constant true : !prim.bool
  %y = aten.linalg_solve_triangular(%x, %b, %true, %true, %true) : tensor<2x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// The older form takes the right-hand side first.
// CHECK-LABEL: @triangular_with_rhs_first(
// CHECK:       %[[FLIPPED:.*]] = aten.transpose.int(%a,
// CHECK:       aten.linalg_solve_triangular(%[[FLIPPED]],
func.func @triangular_with_rhs_first(%x: tensor<2x2xf32>, %a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y, %copy = aten.triangular_solve(%x, %a) : tensor<2x2xf32>, tensor<2x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// A negative determinant gives NaN, through which no gradient flows.
// CHECK-LABEL: @log_determinant(
// CHECK:       %[[IS_NEGATIVE:.*]] = aten.isnan(%y)
// CHECK:       aten.where{{.*}}(%[[IS_NEGATIVE]],
// CHECK:       aten.linalg_inv(%x)
func.func @log_determinant(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = aten.logdet(%x) : tensor<f32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// The factor's gradient comes from that of the right-hand side, which takes one more solution.
// CHECK-LABEL: @cholesky_solve(
// CHECK:       %[[ONES:.*]] = aten.ones_like(%y)
// CHECK:       aten.cholesky_solve(%[[ONES]], %x
// CHECK:       %[[SYMMETRIC:.*]] = aten.add.Tensor(
// CHECK:       aten.matmul(%[[SYMMETRIC]], %x)
func.func @cholesky_solve(%x: tensor<2x2xf32>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = aten.cholesky_solve(%b, %x) : tensor<2x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// It uses the inverse that is there, on both sides.
// CHECK-LABEL: @cholesky_inverse(
// CHECK:       %[[LEFT:.*]] = aten.matmul(%y,
// CHECK-NEXT:  aten.matmul(%[[LEFT]], %y)
func.func @cholesky_inverse(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = aten.cholesky_inverse(%x) : tensor<2x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// The same power of a block matrix holds the gradient.
// CHECK-LABEL: @power(
// CHECK:       %[[BLOCKS:.*]] = aten.cat({{.*}} : tensor<4x4xf32>
// CHECK:       aten.linalg_matrix_power(%[[BLOCKS]],
func.func @power(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %three = prim.constant 3 : !prim.int
  %y = aten.linalg_matrix_power(%x, %three) : tensor<2x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}
