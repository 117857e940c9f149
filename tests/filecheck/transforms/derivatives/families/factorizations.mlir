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
