// RUN: torchdown-opt %s -p convert-aten-to-onnx --split-input-file --verify-diagnostics | filecheck %s

// Run-time arguments become inputs. The others become attributes, under their position or their keyword.
// CHECK-LABEL: @kept(
// CHECK-NEXT:  %y = onnx.Custom(%x, %w, %x) {onnx.domain = "my", onnx.op_type = "mix", arg1 = 3, mode = "fast"} : tensor<4xf32>
builtin.module attributes {torchdown.keep_custom = 1} {
  func.func @kept(%x: tensor<4xf32>, %w: tensor<2xf32>) -> tensor<4xf32> {
    %count = prim.constant 3 : !prim.int
    %none = prim.constant none : !prim.none
    %mode = prim.constant "fast" : !prim.str
    %more = prim.list(%w, %x) : !prim.list<!prim.tensor>
    %y = prim.custom(%x, %count, %none, %more, %mode) {operator = "my::mix", keywords = ["mode"]} : tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

builtin.module attributes {torchdown.keep_custom = 1} {
  func.func @cannot_be_kept(%x: tensor<4xf32>, %n: !prim.int) {
    %two = prim.constant 2 : !prim.int
    %partly_known = prim.list(%n, %two) : !prim.list<!prim.int>
    // expected-error @+1 {{my::mix has an argument, number 2, that a custom node cannot take}}
    %0 = prim.custom(%x, %partly_known) {operator = "my::mix"} : tensor<4xf32>
    // expected-error @+1 {{my::mix has a result of unknown type}}
    %1 = prim.custom(%x) {operator = "my::mix"} : !prim.tensor
    return
  }
}
