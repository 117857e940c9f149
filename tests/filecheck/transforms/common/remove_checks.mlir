// RUN: torchdown-opt %s -p remove-checks --split-input-file | filecheck %s

// CHECK:      @main
// CHECK-NEXT:   %y = aten.log(%x)
// CHECK-NEXT:   return %y
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.log(%x) : tensor<4xf32>
  %all = aten.all(%y) : tensor<i1>
  %holds = aten.Bool.Tensor(%all) : !prim.bool
  prim.check(%holds) {message = "no ones"}
  return %y : tensor<4xf32>
}

// -----

// A write is no check, and the request for this pass is used up.
// CHECK-NOT:   torchdown.no_checks
// CHECK-LABEL: @check_in_a_branch
builtin.module attributes {torchdown.no_checks = true} {
  func.func @check_in_a_branch(%x: tensor<4xf32>, %flag: !prim.bool) {
    // CHECK-NEXT: prim.if(%flag)
    // CHECK-NEXT:   aten.relu_(%x)
    // CHECK-NEXT:   prim.yield()
    prim.if(%flag) ({
      prim.check(%flag) {message = "no"}
      %same = aten.relu_(%x) : tensor<4xf32>
      prim.yield()
    }, {
      prim.yield()
    })
    return
  }
}

// -----

// CHECK-LABEL: @check_in_onnx_form_passes
func.func @check_in_onnx_form_passes(%table: tensor<1xi64>, %index: tensor<i64>) -> (tensor<i64>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK-NEXT: %plain = onnx.Gather(%table, %index)
  // CHECK-NEXT: %token = onnx.Constant #prim.dense<i64[] [1]>
  // CHECK-NEXT: return %plain, %token
  %plain = onnx.Gather(%table, %index) : tensor<i64>
  %token = onnx.Gather(%table, %index) {onnx.notes = [["check", "Net needs n > 2"]]} : tensor<i64>
  return %plain, %token : tensor<i64>, tensor<i64>
}
