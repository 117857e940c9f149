// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Up to 100 sweeps, of one step for each row. The loop ends after a sweep without a rotation.
// CHECK-LABEL: @until_settled(
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [1000]>
// CHECK:       onnx.Loop(%[[TRIPS]],
// CHECK:       %[[PARTNER:.*]] = onnx.Mod({{.*}} : tensor<10xi64>
// CHECK:       onnx.Gather(%{{.*}}, %[[PARTNER]]) {axis = 0} : tensor<10x20xf64>
// CHECK:       %[[QUIET:.*]] = onnx.Where({{.*}} : tensor<i64>
// CHECK:       %[[GOES_ON:.*]] = onnx.Less(%[[QUIET]],
// CHECK:       onnx.Yield(%[[GOES_ON]],
func.func @until_settled(%a: tensor<10x20xf64>) -> !prim.tensor {
  %y = aten.linalg_svdvals(%a) : !prim.tensor
  return %y : !prim.tensor
}

// Short rows go ahead of the batch.
// CHECK-LABEL: @many_small(
// CHECK:       onnx.Transpose({{.*}} {perm = [1, 2, 0]} : tensor<3x3x50xf64>
// CHECK:       onnx.Loop(
func.func @many_small(%a: tensor<50x3x3xf64>) -> !prim.tensor {
  %y = aten.linalg_eigvalsh(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @few_large(
// CHECK-NOT:   perm = [1, 2, 0]
// CHECK:       onnx.Loop(
// CHECK:       onnx.Gather({{.*}} {axis = 1} : tensor<2x9x1xf64>
func.func @few_large(%a: tensor<2x9x9xf64>) -> !prim.tensor {
  %y = aten.linalg_eigvalsh(%a) : !prim.tensor
  return %y : !prim.tensor
}
