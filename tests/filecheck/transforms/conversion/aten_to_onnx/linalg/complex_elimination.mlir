// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Each part has the identity beside it, or zeros.
// CHECK-LABEL: @inverse(
// CHECK:       %[[REAL:.*]] = onnx.Concat({{.*}} : tensor<3x6xf64>
// CHECK:       %[[IMAG:.*]] = onnx.Concat({{.*}} : tensor<3x6xf64>
// CHECK:       onnx.Loop(%{{.*}}, %[[REAL]], %[[IMAG]]
// CHECK:       onnx.ArgMax(
// CHECK:       return {{.*}} : tensor<3x3xcomplex<f32>>
func.func @inverse(%a: tensor<3x3xcomplex<f32>>) -> !prim.tensor {
  %y = aten.linalg_inv(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @solve(
// CHECK:       onnx.Loop(
// CHECK:       onnx.MatMul({{.*}} : tensor<3x1xf64>
// CHECK:       return {{.*}} : tensor<3xcomplex<f32>>
func.func @solve(%a: tensor<3x3xcomplex<f32>>, %b: tensor<3xcomplex<f32>>) -> !prim.tensor {
  %y = aten.linalg_solve(%a, %b) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @solve_with_info(
// CHECK:       return {{.*}} : tensor<3xcomplex<f32>>, tensor<i32>
func.func @solve_with_info(%a: tensor<3x3xcomplex<f32>>, %b: tensor<3xcomplex<f32>>) -> (!prim.tensor, !prim.tensor) {
  %y, %info = aten.linalg_solve_ex(%a, %b) : !prim.tensor, !prim.tensor
  return %y, %info : !prim.tensor, !prim.tensor
}

// The sizes of the pivots are multiplied as logarithms.
// CHECK-LABEL: @det(
// CHECK:       onnx.Loop(
// CHECK:       onnx.Log(
// CHECK:       onnx.Exp(
// CHECK:       return {{.*}} : tensor<complex<f32>>
func.func @det(%a: tensor<3x3xcomplex<f32>>) -> !prim.tensor {
  %y = aten.linalg_det(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @slogdet(
// CHECK-NOT:   onnx.Exp(
// CHECK:       return {{.*}} : tensor<complex<f32>>, tensor<f32>
func.func @slogdet(%a: tensor<3x3xcomplex<f32>>) -> (!prim.tensor, !prim.tensor) {
  %sign, %size = aten.linalg_slogdet(%a) : !prim.tensor, !prim.tensor
  return %sign, %size : !prim.tensor, !prim.tensor
}

// The private forms also give LU factors, and convert if nothing reads those.
// CHECK-LABEL: @solve_without_factors(
// CHECK:       onnx.Loop(
// CHECK:       onnx.MatMul(
// CHECK:       return {{.*}} : tensor<3xcomplex<f32>>, tensor<i32>
func.func @solve_without_factors(%a: tensor<3x3xcomplex<f32>>, %b: tensor<3xcomplex<f32>>) -> (!prim.tensor, !prim.tensor) {
  %y, %lu, %pivots, %info = aten._linalg_solve_ex(%a, %b) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %y, %info : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @det_without_factors(
// CHECK:       onnx.Loop(
// CHECK:       onnx.Exp(
// CHECK:       return {{.*}} : tensor<complex<f32>>
func.func @det_without_factors(%a: tensor<3x3xcomplex<f32>>) -> !prim.tensor {
  %y, %lu, %pivots = aten._linalg_det(%a) : !prim.tensor, !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @slogdet_without_factors(
// CHECK:       onnx.Loop(
// CHECK-NOT:   onnx.Exp(
// CHECK:       return {{.*}} : tensor<complex<f32>>, tensor<f32>
func.func @slogdet_without_factors(%a: tensor<3x3xcomplex<f32>>) -> (!prim.tensor, !prim.tensor) {
  %sign, %size, %lu, %pivots = aten._linalg_slogdet(%a) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %sign, %size : !prim.tensor, !prim.tensor
}

// With no wider type to invert in, it solves a real system of twice the order.
// CHECK-LABEL: @solve_in_f64(
// CHECK:       onnx.Concat({{.*}} : tensor<6x6xf64>
// CHECK:       return {{.*}} : tensor<3xcomplex<f64>>
func.func @solve_in_f64(%a: tensor<3x3xcomplex<f64>>, %b: tensor<3xcomplex<f64>>) -> !prim.tensor {
  %y = aten.linalg_solve(%a, %b) : !prim.tensor
  return %y : !prim.tensor
}
