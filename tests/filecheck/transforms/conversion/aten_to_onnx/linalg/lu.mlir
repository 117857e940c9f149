// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The largest element of a column is its pivot.
// CHECK-LABEL: @factor(
// CHECK:       onnx.Loop(
// CHECK:       onnx.Abs(
// CHECK:       onnx.ArgMax(
// CHECK:       onnx.GatherElements(
// CHECK:       return {{.*}} : tensor<3x2xf32>, tensor<2xi32>, tensor<i32>
func.func @factor(%a: tensor<3x2xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %packed, %pivots, %info = aten.linalg_lu_factor_ex(%a) : !prim.tensor, !prim.tensor, !prim.tensor
  return %packed, %pivots, %info : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @without_info(
// CHECK:       return {{.*}} : tensor<3x2xf32>, tensor<2xi32>
func.func @without_info(%a: tensor<3x2xf32>) -> (!prim.tensor, !prim.tensor) {
  %packed, %pivots = aten.linalg_lu_factor(%a) : !prim.tensor, !prim.tensor
  return %packed, %pivots : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @unpack(
// CHECK:       onnx.Loop(
// CHECK:       onnx.Trilu(%packed, {{.*}}upper = 0
// CHECK:       %u = onnx.Trilu(%packed
func.func @unpack(%packed: tensor<3x3xf64>, %pivots: tensor<3xi32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %p, %l, %u = aten.lu_unpack(%packed, %pivots) : !prim.tensor, !prim.tensor, !prim.tensor
  return %p, %l, %u : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @lu(
// CHECK:       return {{.*}} : tensor<3x3xf32>, tensor<3x2xf32>, tensor<2x2xf32>
func.func @lu(%a: tensor<3x2xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %p, %l, %u = aten.linalg_lu(%a) : !prim.tensor, !prim.tensor, !prim.tensor
  return %p, %l, %u : !prim.tensor, !prim.tensor, !prim.tensor
}

// The rows are swapped, and then come two substitutions.
// CHECK-LABEL: @solve(
// CHECK:       onnx.GatherElements(%rhs,
// CHECK:       onnx.Loop(
// CHECK:       onnx.Loop(
func.func @solve(%packed: tensor<3x3xf64>, %pivots: tensor<3xi32>, %rhs: tensor<3x5xf64>) -> !prim.tensor {
  %y = aten.lu_solve(%rhs, %packed, %pivots) : !prim.tensor
  return %y : !prim.tensor
}

// For the transpose, the swaps are undone at the end.
// CHECK-LABEL: @adjoint(
// CHECK:       onnx.Transpose(%packed)
// CHECK:       %y = onnx.ScatterElements(
func.func @adjoint(%packed: tensor<3x3xf64>, %pivots: tensor<3xi32>, %rhs: tensor<3x5xf64>) -> !prim.tensor {
  %yes = prim.constant true : !prim.bool
  %y = aten.linalg_lu_solve(%packed, %pivots, %rhs, %yes, %yes) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%a: tensor<3x2xf32>) {
  %no = prim.constant false : !prim.bool
  // expected-error @+1 {{no LU without pivoting}}
  %0, %1 = aten.linalg_lu_factor(%a, %no) : !prim.tensor, !prim.tensor
  return
}
