// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The lengths of the rotated rows, sorted. Without vectors there is one loop.
// CHECK-LABEL: @svdvals(
// CHECK:       onnx.Transpose(%a)
// CHECK:       onnx.Loop(
// CHECK:       prim.check({{.*}}a matrix without NaN
// CHECK:       onnx.Sqrt(
// CHECK:       onnx.TopK(
// CHECK-NOT:   onnx.Loop
// CHECK:       return {{.*}} : tensor<2xf32>
func.func @svdvals(%a: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.linalg_svdvals(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @wide_already(
// CHECK-NOT:   onnx.Transpose
// CHECK:       onnx.Cast(%a)
func.func @wide_already(%a: tensor<2x3xf32>) -> !prim.tensor {
  %y = aten.linalg_svdvals(%a) : !prim.tensor
  return %y : !prim.tensor
}

// One loop serves tall and wide matrices.
// CHECK-LABEL: @tall_or_wide(
// CHECK:       onnx.If(
// CHECK:       onnx.Transpose(%a)
// CHECK:       onnx.Loop(
// CHECK-NOT:   onnx.Loop
// CHECK:       return {{.*}}["min(m,n)"]
func.func @tall_or_wide(%a: tensor<?x?xf32, ["m", "n"]>) -> !prim.tensor {
  %y = aten.linalg_svdvals(%a) : !prim.tensor
  return %y : !prim.tensor
}

// Rotations, and then a QR that completes the left vectors.
// CHECK-LABEL: @svd(
// CHECK:       onnx.Loop(
// CHECK:       onnx.Loop(
// CHECK:       onnx.Loop(
// CHECK:       return {{.*}} : tensor<3x3xf32>, tensor<2xf32>, tensor<2x2xf32>
func.func @svd(%a: tensor<3x2xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %u, %s, %vh = aten.linalg_svd(%a) : !prim.tensor, !prim.tensor, !prim.tensor
  return %u, %s, %vh : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @without_vectors(
// CHECK:       return {{.*}} : tensor<0xf32>, tensor<2xf32>, tensor<0xf32>
func.func @without_vectors(%a: tensor<3x2xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %no = prim.constant false : !prim.bool
  %u, %s, %vh = aten._linalg_svd(%a, %no, %no) : !prim.tensor, !prim.tensor, !prim.tensor
  return %u, %s, %vh : !prim.tensor, !prim.tensor, !prim.tensor
}

// torch.svd is reduced, and gives V.
// CHECK-LABEL: @old_svd(
// CHECK:       return {{.*}} : tensor<2x2xf32>, tensor<2xf32>, tensor<3x2xf32>
func.func @old_svd(%a: tensor<2x3xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %u, %s, %v = aten.svd(%a) : !prim.tensor, !prim.tensor, !prim.tensor
  return %u, %s, %v : !prim.tensor, !prim.tensor, !prim.tensor
}

// The lower triangle is mirrored, and the least value comes first.
// CHECK-LABEL: @eigh(
// CHECK:       %[[WIDE:.*]] = onnx.Cast(%a)
// CHECK:       %[[MIRRORED:.*]] = onnx.Transpose(%[[WIDE]])
// CHECK:       %[[IS_ABOVE:.*]] = onnx.Constant #prim.dense<bool[2,2] [false, true, false, false]>
// CHECK:       onnx.Where(%[[IS_ABOVE]], %[[MIRRORED]], %[[WIDE]])
// CHECK:       prim.check({{.*}}eigenvalues that converge
// CHECK:       onnx.TopK({{.*}}largest = 0
// CHECK:       return {{.*}} : tensor<2xf32>, tensor<2x2xf32>
func.func @eigh(%a: tensor<2x2xf32>) -> (!prim.tensor, !prim.tensor) {
  %values, %vectors = aten.linalg_eigh(%a) : !prim.tensor, !prim.tensor
  return %values, %vectors : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @upper_triangle(
// CHECK:       %[[LOWER:.*]] = onnx.Transpose(%a)
// CHECK:       onnx.Cast(%[[LOWER]])
func.func @upper_triangle(%a: tensor<2x2xf32>) -> !prim.tensor {
  %upper = prim.constant "U" : !prim.str
  %y = aten.linalg_eigvalsh(%a, %upper) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%a: tensor<3x2xf32>, %counts: tensor<3x2xi64>) {
  %neither = prim.constant "X" : !prim.str
  // expected-error @+1 {{expected matrices of floating-point numbers}}
  %0 = aten.linalg_svdvals(%counts) : !prim.tensor
  // expected-error @+1 {{expected square matrices}}
  %1 = aten.linalg_eigvalsh(%a) : !prim.tensor
  // expected-error @+1 {{UPLO must be 'L' or 'U'}}
  %2 = aten.linalg_eigvalsh(%a, %neither) : !prim.tensor
  return
}
