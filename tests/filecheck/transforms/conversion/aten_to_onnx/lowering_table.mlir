// RUN: torchdown-opt %s --plugin %S/lowering_table_plugin.py -p convert-aten-to-onnx --split-input-file --verify-diagnostics | filecheck %s

// A plug-in's lowering replaces ours.
// CHECK-LABEL: @replaced(
// CHECK:       %y = onnx.Max(%x,
func.func @replaced(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.relu(%x) : !prim.tensor
  return %y : !prim.tensor
}

// It is called for each op, also for equal ones, since it may depend on more than its operands.
// The number 2 has gone to the check of types.
// CHECK-LABEL: @called_for_each(
// CHECK:       onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       onnx.Constant #prim.dense<f32[] [4.0]>
func.func @called_for_each(%x: tensor<4xf32>) -> tensor<4xf32> {
  %first = aten.tanh(%x) : tensor<4xf32>
  %second = aten.tanh(%first) : tensor<4xf32>
  return %second : tensor<4xf32>
}

// The keyword skips `offset`.
// CHECK-LABEL: @by_keyword(
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       onnx.Mul(%x, %[[FACTOR]])
func.func @by_keyword(%x: tensor<4xf32>) -> !prim.tensor {
  %factor = prim.constant 3.0 : !prim.float
  %y = prim.custom(%x, %factor) {operator = "my::scale", keywords = ["factor"]} : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4xf32>) {
  // expected-error @+1 {{its lowering does not take these arguments}}
  %0, %1 = prim.custom(%x, %x) {operator = "my::halves"} : !prim.tensor, !prim.tensor
  // expected-error @+1 {{its lowering gives 2 results instead of 3}}
  %2, %3, %4 = prim.custom(%x) {operator = "my::halves"} : !prim.tensor, !prim.tensor, !prim.tensor
  return
}
