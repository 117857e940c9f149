// A second run adds nothing.
// RUN: torchdown-opt %s -p onnx-legalize,onnx-legalize | filecheck %s

// CHECK-NOT:   torchdown.formulas
// CHECK-LABEL: @formula_is_checked_once
builtin.module attributes {torchdown.formulas = true} {
  func.func @formula_is_checked_once(%x: tensor<?xf32, ["n"]>, %y: tensor<?xf32, ["n+1"]>, %z: tensor<?xf32, ["n+1"]>) -> tensor<?xf32, ["n+1"]> attributes {inputs = ["x", "y", "z"]} {
    // CHECK:     onnx.Equal
    // CHECK:     needs y.size(0) == n+1
    // CHECK-NOT: needs
    return %z : tensor<?xf32, ["n+1"]>
  }
}
