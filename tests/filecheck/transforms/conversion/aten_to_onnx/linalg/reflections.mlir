// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// A column is reflected to the side that is opposite its head.
// CHECK-LABEL: @geqrf(
// CHECK:       onnx.Loop(
// CHECK:       %[[LENGTH:.*]] = onnx.Sqrt(
// CHECK:       %[[IS_NEGATIVE:.*]] = onnx.Less(
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[LENGTH]])
// CHECK:       onnx.Where(%[[IS_NEGATIVE]], %[[LENGTH]], %[[NEGATED]])
// CHECK:       return {{.*}} : tensor<3x2xf32>, tensor<2xf32>
func.func @geqrf(%a: tensor<3x2xf32>) -> (!prim.tensor, !prim.tensor) {
  %packed, %tau = aten.geqrf(%a) : !prim.tensor, !prim.tensor
  return %packed, %tau : !prim.tensor, !prim.tensor
}

// The reflections act on the identity, the last one first.
// CHECK-LABEL: @householder_product(
// CHECK:       %[[IDENTITY:.*]] = onnx.Constant #prim.dense<f64[3,2] [1.0, 0.0, 0.0, 1.0, 0.0, 0.0]>
// CHECK:       onnx.Loop(%{{.*}}, %[[IDENTITY]])
// CHECK:       %[[K:.*]] = onnx.Sub({{.*}} : tensor<i64>
// CHECK:       %[[INDEX:.*]] = onnx.Unsqueeze(%[[K]],
// CHECK:       onnx.Gather(%packed, %[[INDEX]])
func.func @householder_product(%packed: tensor<3x2xf64>, %tau: tensor<2xf64>) -> !prim.tensor {
  %q = aten.linalg_householder_product(%packed, %tau) : !prim.tensor
  return %q : !prim.tensor
}

// CHECK-LABEL: @ormqr(
// CHECK:       %y = onnx.Loop(%{{.*}}, %x)
func.func @ormqr(%packed: tensor<3x2xf64>, %tau: tensor<2xf64>, %x: tensor<3x5xf64>) -> !prim.tensor {
  %y = aten.ormqr(%packed, %tau, %x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @qr(
// CHECK:       onnx.Trilu(
// CHECK:       return {{.*}} : tensor<3x2xf32>, tensor<2x2xf32>
func.func @qr(%a: tensor<3x2xf32>) -> (!prim.tensor, !prim.tensor) {
  %q, %r = aten.linalg_qr(%a) : !prim.tensor, !prim.tensor
  return %q, %r : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @only_r(
// CHECK:       onnx.Loop(
// CHECK-NOT:   onnx.Loop
// CHECK:       return {{.*}} : tensor<0xf32>, tensor<2x2xf32>
func.func @only_r(%a: tensor<3x2xf32>) -> (!prim.tensor, !prim.tensor) {
  %mode = prim.constant "r" : !prim.str
  %q, %r = aten.linalg_qr(%a, %mode) : !prim.tensor, !prim.tensor
  return %q, %r : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @complete(
// CHECK:       return {{.*}} : tensor<3x3xf32>, tensor<3x2xf32>
func.func @complete(%a: tensor<3x2xf32>) -> (!prim.tensor, !prim.tensor) {
  %some = prim.constant false : !prim.bool
  %q, %r = aten.qr(%a, %some) : !prim.tensor, !prim.tensor
  return %q, %r : !prim.tensor, !prim.tensor
}

// -----

func.func @refused(%a: tensor<3x2xf32>) {
  %mode = prim.constant "raw" : !prim.str
  // expected-error @+1 {{the mode must be 'reduced', 'complete' or 'r'}}
  %q, %r = aten.linalg_qr(%a, %mode) : !prim.tensor, !prim.tensor
  return
}
