// RUN: torchdown-opt %s -p 'select-outputs{keep="total",0}' --split-input-file | filecheck %s

// CHECK:      @main{{.*}}outputs = ["total", "first"]
// CHECK-NEXT:   %first = aten.relu(%x)
// CHECK-NEXT:   %total = aten.sum(%x)
// CHECK-NEXT:   return %total, %first
func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<f32>) attributes {outputs = ["first", "waves", "total"]} {
  %first = aten.relu(%x) : tensor<4xf32>
  %waves = aten.sin(%x) : tensor<4xf32>
  %total = aten.sum(%x) : tensor<f32>
  return %first, %waves, %total : tensor<4xf32>, tensor<4xf32>, tensor<f32>
}

// -----

// A key stands for its members. State and checks stay, with what they need.
// CHECK:       @state_and_checks{{.*}}outputs = ["total.0", "total.1", "h.next"]
// CHECK-NEXT:    %all = aten.all(%x)
// CHECK:         prim.check
// CHECK-NEXT:    %next = aten.cos(%h)
// CHECK-NEXT:    return %x, %h, %next
func.func @state_and_checks(%x: tensor<4xf32>, %h: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<i1>, tensor<4xf32>) attributes {outputs = ["total.0", "total.1", "totality", "h.next"]} {
  %all = aten.all(%x) : tensor<i1>
  %holds = aten.Bool.Tensor(%all) : !prim.bool
  prim.check(%holds) {message = "no zeros"}
  %next = aten.cos(%h) : tensor<4xf32>
  return %x, %h, %all, %next : tensor<4xf32>, tensor<4xf32>, tensor<i1>, tensor<4xf32>
}

// -----

// A check in ONNX form that hung on another output is returned, for onnx-legalize to tie in again.
// CHECK:       @check_of_another_output{{.*}}outputs = ["total", "(checks)"], ends_in_checks = true
// CHECK-NEXT:    %token = onnx.Gather
// CHECK-NEXT:    return %index, %token
func.func @check_of_another_output(%table: tensor<1xi64>, %index: tensor<i64>) -> (tensor<i64>, tensor<i64>) attributes {outputs = ["total", "tied"]} {
  %token = onnx.Gather(%table, %index) {onnx.notes = [["check", "Net needs n > 2"]]} : tensor<i64>
  %tied = onnx.Mul(%index, %token) : tensor<i64>
  return %index, %tied : tensor<i64>, tensor<i64>
}

// -----

// A custom op may write to its operand. It goes only if no kept output could tell.
// CHECK:      @custom_ops
// CHECK-NEXT:   %total = aten.relu(%x)
// CHECK-NEXT:   prim.custom(%total) {operator = "my::shares"}
// CHECK-NEXT:   return %total
func.func @custom_ops(%x: tensor<4xf32>) -> (tensor<4xf32>, !prim.tensor, !prim.tensor) attributes {outputs = ["total", "a", "b"]} {
  %total = aten.relu(%x) : tensor<4xf32>
  %a = prim.custom(%total) {operator = "my::shares"} : !prim.tensor
  %own = aten.sin(%total) : tensor<4xf32>
  %b = prim.custom(%own) {operator = "my::apart"} : !prim.tensor
  return %total, %a, %b : tensor<4xf32>, !prim.tensor, !prim.tensor
}
