// The last result of each function is a token: the number 1, which only a check that holds can give.
// RUN: torchdown-opt %s -p onnx-legalize --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @smallest_output_carries_the_checks
// CHECK-SAME:  -> (tensor<99xf32>, tensor<2xf32>)
// CHECK-NOT:   ends_in_checks
func.func @smallest_output_carries_the_checks(%large: tensor<99xf32>, %small: tensor<2xf32>, %first: tensor<i64>, %second: tensor<i64>) -> (tensor<99xf32>, tensor<2xf32>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK:      %[[BOTH:.*]] = onnx.Min(%first, %second)
  // CHECK-NEXT: %[[ONE:.*]] = onnx.Cast(%[[BOTH]]) {to = 1}
  // CHECK-NEXT: %[[TIED:.*]] = onnx.Mul(%small, %[[ONE]])
  // CHECK-NEXT: return %large, %[[TIED]] :
  %token = onnx.Min(%first, %second) : tensor<i64>
  return %large, %small, %token : tensor<99xf32>, tensor<2xf32>, tensor<i64>
}

// CHECK-LABEL: @settled_checks_cost_nothing
func.func @settled_checks_cost_nothing(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK-NEXT: return %x :
  %passed = onnx.Constant #prim.dense<i64[] [1]> : tensor<i64>
  %token = onnx.Min(%passed, %passed) : tensor<i64>
  return %x, %token : tensor<2xf32>, tensor<i64>
}

// An optimiser would fold a product with an empty tensor away.
// CHECK-LABEL: @empty_output_carries_nothing
func.func @empty_output_carries_nothing(%empty: tensor<0xi64>, %x: tensor<9xi64>, %token: tensor<i64>) -> (tensor<0xi64>, tensor<9xi64>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK-NEXT: %[[TIED:.*]] = onnx.Mul(%x, %token)
  // CHECK-NEXT: return %empty, %[[TIED]] :
  return %empty, %x, %token : tensor<0xi64>, tensor<9xi64>, tensor<i64>
}

// The check comes after the Gather, and has to move ahead of it.
// CHECK-LABEL: @small_input_carries_them_if_the_output_is_large
func.func @small_input_carries_them_if_the_output_is_large(%table: tensor<9x99999xf32>, %ids: tensor<2xi64>, %bulk: tensor<999xi64>, %failed: tensor<i64>) -> (tensor<2x99999xf32>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK-NEXT: %sorted = onnx.Neg(%bulk)
  // CHECK-NEXT: %token = onnx.Gather(%sorted, %failed) {scope = "Net/Embed[words]"}
  // CHECK-NEXT: %[[IDS:.*]] = onnx.Mul(%ids, %token) {scope = "Net"}
  // CHECK-NEXT: %rows = onnx.Gather(%table, %[[IDS]])
  %rows = onnx.Gather(%table, %ids) : tensor<2x99999xf32>
  %sorted = onnx.Neg(%bulk) : tensor<999xi64>
  %token = onnx.Gather(%sorted, %failed) {scope = "Net/Embed[words]"} : tensor<i64>
  return %rows, %token : tensor<2x99999xf32>, tensor<i64>
}

// A runtime may know the shape without running what comes before.
// CHECK-LABEL: @input_that_is_only_measured_carries_nothing
func.func @input_that_is_only_measured_carries_nothing(%x: tensor<2xf32>, %token: tensor<i64>) -> (tensor<99999xf32>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK:      %[[TIED:.*]] = onnx.Mul(%y,
  // CHECK-NEXT: return %[[TIED]] :
  %noise = onnx.RandomUniformLike(%x) : tensor<2xf32>
  %pads = onnx.Constant #prim.dense<i64[2] [0, 99997]> : tensor<2xi64>
  %y = onnx.Pad(%noise, %pads) : tensor<99999xf32>
  return %y, %token : tensor<99999xf32>, tensor<i64>
}

// A value that the check itself needs cannot wait for it.
// CHECK-LABEL: @operand_of_the_check_carries_nothing
func.func @operand_of_the_check_carries_nothing(%x: tensor<i64>, %large: tensor<99999xi64>) -> (tensor<99999xi64>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK:      %index = onnx.Neg(%x)
  // CHECK:      %[[TIED:.*]] = onnx.Mul(%index, %token)
  // CHECK-NEXT: %y = onnx.Add(%large, %[[TIED]])
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %index = onnx.Neg(%x) : tensor<i64>
  %y = onnx.Add(%large, %index) : tensor<99999xi64>
  %token = onnx.Gather(%one, %index) : tensor<i64>
  return %y, %token : tensor<99999xi64>, tensor<i64>
}

// CHECK-LABEL: @bools_are_tied_by_and
func.func @bools_are_tied_by_and(%flags: tensor<2xi1>, %token: tensor<i64>) -> (tensor<2xi1>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK-NEXT: %[[TRUE:.*]] = onnx.Cast(%token) {to = 9}
  // CHECK-NEXT: onnx.And(%flags, %[[TRUE]])
  return %flags, %token : tensor<2xi1>, tensor<i64>
}

// CHECK-LABEL: @sequence_takes_the_token_in_and_out
func.func @sequence_takes_the_token_in_and_out(%items: !onnx.sequence<tensor<?xi64>>, %token: tensor<i64>) -> (!onnx.sequence<tensor<?xi64>>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK:      %[[ITEM:.*]] = onnx.{{Reshape|Unsqueeze}}(%token, {{.*}} : tensor<1xi64>
  // CHECK-NEXT: %[[LONGER:.*]] = onnx.SequenceInsert(%items, %[[ITEM]])
  // CHECK-NEXT: %[[TIED:.*]] = onnx.SequenceErase(%[[LONGER]])
  // CHECK-NEXT: return %[[TIED]] :
  return %items, %token : !onnx.sequence<tensor<?xi64>>, tensor<i64>
}

// Otherwise the Softmax may run first, and fail with a message that says less.
// CHECK-LABEL: @measured_input_waits_for_a_check_of_sizes
func.func @measured_input_waits_for_a_check_of_sizes(%x: tensor<?xf32, ["n"]>, %other: tensor<f32>) -> (tensor<?xf32, ["n"]>, tensor<f32>, tensor<i64>) attributes {ends_in_checks = true} {
  // CHECK:      %token = onnx.Gather(%one, %size)
  // CHECK:      %[[SHAPE:.*]] = onnx.Mul(%{{.*}}, %token)
  // CHECK-NEXT: %[[HELD:.*]] = onnx.Reshape(%x, %[[SHAPE]])
  // CHECK-NEXT: %y = onnx.Softmax(%[[HELD]])
  // CHECK-NEXT: %z = onnx.Neg(%other)
  %y = onnx.Softmax(%x) : tensor<?xf32, ["n"]>
  %z = onnx.Neg(%other) : tensor<f32>
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %size = onnx.Size(%x) : tensor<i64>
  %token = onnx.Gather(%one, %size) : tensor<i64>
  return %y, %z, %token : tensor<?xf32, ["n"]>, tensor<f32>, tensor<i64>
}

// -----

func.func @check_that_always_fails(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<i64>) attributes {ends_in_checks = true} {
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %failed = onnx.Constant #prim.dense<i64[] [1]> : tensor<i64>
  // expected-error@below {{with these inputs a check always fails: Net needs n > 2}}
  %token = onnx.Gather(%one, %failed) {onnx.notes = [["check", "Net needs n > 2"]]} : tensor<i64>
  return %x, %token : tensor<2xf32>, tensor<i64>
}
