// RUN: torchdown-opt %s --split-input-file --verify-diagnostics -p to-onnx | filecheck %s

// -----

// The ways to point at a line.
func.func @main(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  // expected-error @+1 {{demo::a}}
  %a = prim.custom(%x) {operator = "demo::a"} : !prim.tensor
  %b = prim.custom(%x) {operator = "demo::b"} : !prim.tensor // expected-error {{demo::b}}
  // expected-error@below {{demo::c}}

  // Comments and blank lines do not count.
  %c = prim.custom(%x) {operator = "demo::c"} : !prim.tensor
  %d = prim.custom(%x) {operator = "demo::d"} : !prim.tensor
  // expected-error @above {{demo::d}} expected-error-re @+1 {{de{{[a-z]{2}}}::e}}
  %e = prim.custom(%x) {operator = "demo::e"} : !prim.tensor
  return %a, %b, %c, %d, %e : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// -----

// The scope and the source line follow the message. Ops with the same `loc` keep their own lines.
func.func @main(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %a = prim.custom(%x) {operator = "demo::a", scope = "Net/A[a]"} : !prim.tensor loc(#line)
  // expected-error @-1 {{in Net/A[a] at net.py:40}}
  %b = prim.custom(%x) {operator = "demo::a", scope = "Net/B[b]"} : !prim.tensor loc(#line)
  // expected-error @-1 {{in Net/B[b] at net.py:40}}
  return %a, %b : !prim.tensor, !prim.tensor
}
#line = loc("net.py":40:0)

// -----

// An op that has been inlined twice, and made anew by specialize, is still at its line.
func.func @helper(%x: !prim.tensor) -> !prim.tensor {
  // expected-error @+1 {{demo::a}}
  %y = prim.custom(%x) {operator = "demo::a"} : !prim.tensor
  return %y : !prim.tensor
}
func.func @main(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %a = prim.call(%x) {callee = "helper"} : !prim.tensor
  %b = prim.call(%x) {callee = "helper"} : !prim.tensor loc("net.py":7:0)
  return %a, %b : !prim.tensor, !prim.tensor
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{values used but not defined: [%y]}}
  return %y : tensor<4xf32>
}

// -----

// Warnings leave the result to be checked.
// CHECK: onnx.Add
builtin.module attributes {torchdown.remove_ops = ["aten.add", "aten.sin"]} {
  // expected-warning @unknown {{there is no operator aten.sin to remove}}
  func.func @main(%x: tensor<1xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
    // expected-warning @+1 {{is not removed}}
    %z = aten.add.Tensor(%x, %y) : tensor<4xf32>
    return %z : tensor<4xf32>
  }
}
