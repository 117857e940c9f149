// RUN: torchdown-opt %s -p differentiate | filecheck %s

// The gradient of the values needs the vectors.
// CHECK-LABEL: @svdvals(
// CHECK:       aten.linalg_svd(%a
// CHECK:       aten.matmul(
func.func @svdvals(%a: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %s = aten.linalg_svdvals(%a) : tensor<2xf32>
  %outputs = prim.list(%s) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3x2xf32>
  return %slope : tensor<3x2xf32>
}

// It divides by no gap, so that equal values do no harm.
// CHECK-LABEL: @only_values(
// CHECK-NOT:   aten.div
// CHECK:       func.return
func.func @only_values(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %u, %s, %vh = aten.linalg_svd(%a) : tensor<2x2xf32>, tensor<2xf32>, tensor<2x2xf32>
  %outputs = prim.list(%s) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// The vectors of a square matrix only turn among themselves.
// CHECK-LABEL: @square_vectors(
// CHECK:       aten.mul.Tensor(%s, %s)
// CHECK:       aten.div.Tensor(
// CHECK-NOT:   aten.div
// CHECK:       func.return
func.func @square_vectors(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %u, %s, %vh = aten.linalg_svd(%a) : tensor<2x2xf32>, tensor<2xf32>, tensor<2x2xf32>
  %outputs = prim.list(%u) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// CHECK-LABEL: @eigenvectors(
// CHECK:       aten.unsqueeze(%values
// CHECK:       aten.sub.Tensor(
// CHECK:       aten.div.Tensor(
// CHECK:       aten.matmul(%vectors
func.func @eigenvectors(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %values, %vectors = aten.linalg_eigh(%a) : tensor<2xf32>, tensor<2x2xf32>
  %outputs = prim.list(%vectors) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// A tall matrix has no columns beyond the square.
// CHECK-LABEL: @qr(
// CHECK-NOT:   aten.slice
// CHECK:       aten.linalg_solve_triangular(
func.func @qr(%a: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %q, %r = aten.linalg_qr(%a) : tensor<3x2xf32>, tensor<2x2xf32>
  %outputs = prim.list(%q) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3x2xf32>
  return %slope : tensor<3x2xf32>
}

// CHECK-LABEL: @lu(
// CHECK:       aten.linalg_solve_triangular(
// CHECK:       aten.linalg_solve_triangular(
// CHECK:       aten.matmul(%p
func.func @lu(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %p, %l, %u = aten.linalg_lu(%a) : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
  %outputs = prim.list(%u) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// No product is 3x3.
// CHECK-LABEL: @pinv(
// CHECK-NOT:   tensor<3x3xf32>
// CHECK:       func.return
func.func @pinv(%a: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %y = aten.pinverse(%a) : tensor<2x3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3x2xf32>
  return %slope : tensor<3x2xf32>
}

// CHECK-LABEL: @lstsq(
// CHECK:       aten.linalg_pinv
func.func @lstsq(%a: tensor<3x2xf32>, %b: tensor<3xf32>) -> tensor<3x2xf32> {
  %x, %errors, %rank, %values = aten.linalg_lstsq(%a, %b) : tensor<2xf32>, tensor<0xf32>, tensor<i64>, tensor<0xf32>
  %outputs = prim.list(%x) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3x2xf32>
  return %slope : tensor<3x2xf32>
}

// The gradient of the eigenvalues needs the vectors.
// CHECK-LABEL: @eigenvalues_alone(
// CHECK:       %{{.*}}, %[[VECTORS:.*]] = aten.linalg_eigh(%x
// CHECK:       aten.mul.Tensor(%[[VECTORS]],
func.func @eigenvalues_alone(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = aten.linalg_eigvalsh(%x) : tensor<2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// Packed factors are unpacked first.
// CHECK-LABEL: @packed_factors(
// CHECK:       %[[PERMUTATION:[^,]*]], {{.*}} = aten.lu_unpack(%y, %pivots
// CHECK:       aten.matmul(%[[PERMUTATION]],
func.func @packed_factors(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y, %pivots = aten.linalg_lu_factor(%x) : tensor<2x2xf32>, tensor<2xi32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// The ones on the diagonal of L are not stored, so they pass nothing on.
// CHECK-LABEL: @unpacked_lower(
// CHECK:       %[[ONES:.*]] = aten.ones_like(%l)
// CHECK:       %[[BELOW:.*]] = prim.constant -1
// CHECK:       aten.tril(%[[ONES]], %[[BELOW]])
// CHECK-NOT:   aten.triu
// CHECK:       func.return
func.func @unpacked_lower(%x: tensor<2x2xf32>, %pivots: tensor<2xi32>) -> tensor<2x2xf32> {
  %p, %l, %u = aten.lu_unpack(%x, %pivots) : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>
  %outputs = prim.list(%l) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// The same factors solve for the gradient. Each triangle gets its own part.
// CHECK-LABEL: @solved_with_factors(
// CHECK:       aten.linalg_lu_solve(%x, %pivots,
// CHECK:       %[[LOWER:.*]] = aten.tril(
// CHECK:       %[[UPPER:.*]] = aten.triu(
// CHECK:       aten.add.Tensor(%[[LOWER]], %[[UPPER]])
func.func @solved_with_factors(%x: tensor<2x2xf32>, %pivots: tensor<2xi32>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %y = aten.lu_solve(%b, %x, %pivots) : tensor<2x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// The columns beyond the square are only multiplied by Q.
// CHECK-LABEL: @qr_of_a_wide_matrix(
// CHECK:       %[[BEYOND:.*]] = aten.matmul(%q, {{.*}} : tensor<2x3xf32>
// CHECK:       %[[SQUARE:.*]] = aten.linalg_solve_triangular(
// CHECK:       prim.list(%[[SQUARE]], %[[BEYOND]])
func.func @qr_of_a_wide_matrix(%x: tensor<2x5xf32>) -> tensor<2x5xf32> {
  %q, %r = aten.linalg_qr(%x) : tensor<2x2xf32>, tensor<2x5xf32>
  %outputs = prim.list(%r) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x5xf32>
  return %slope : tensor<2x5xf32>
}

// No product is a square of the long side.
// CHECK-LABEL: @pseudoinverse_of_a_wide_matrix(
// CHECK-NOT:   tensor<5x5xf32>
// CHECK:       func.return
func.func @pseudoinverse_of_a_wide_matrix(%x: tensor<2x5xf32>) -> tensor<2x5xf32> {
  %y = aten.pinverse(%x) : tensor<5x2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x5xf32>
  return %slope : tensor<2x5xf32>
}
