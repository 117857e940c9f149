// RUN: torchdown-opt %s -p convert-aten-to-onnx --split-input-file --verify-diagnostics

// An op that follows from a refused one is reported only if it has no lowering at all.
func.func @followers(%x: tensor<2x2xf32>) {
  // expected-error @+1 {{or keep it as a custom node with --keep-custom-ops}}
  %y = prim.custom(%x) {operator = "my::op"} : !prim.tensor
  %0 = aten.relu(%y) : !prim.tensor
  // expected-error @+1 {{aten.linalg_eig: has no lowering to ONNX}}
  %1, %2 = aten.linalg_eig(%0) : !prim.tensor, !prim.tensor
  return
}

// -----

func.func @for_an_assertion(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{only an assertion needs it, which --no-checks leaves out}}
  %fits = prim.custom(%x) {operator = "my::fits", pure = true} : !prim.bool
  prim.check(%fits) {condition = "fits(x)", message = "it does not fit"}
  return %x : tensor<4xf32>
}

// -----

// Strides address the memory under a tensor, and ONNX has only the tensor's own elements.
func.func @memory_of_a_view(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %t = aten.t(%x) : tensor<3x2xf32>
  // expected-error @+1 {{depends on how its input lies in memory, which is not known}}
  %y = aten.as_strided(%t, %size, %stride) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// Neither a lowering nor a custom node would help an operator that writes.
func.func @writing(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{has no lowering to ONNX, and seems to write to an argument}}
  prim.custom(%x) {operator = "my::bump_"}
  return %x : tensor<4xf32>
}
