// RUN: torchdown-opt %s --split-input-file --verify-diagnostics -p 'extract-scope{scope="layer.1"}' | filecheck %s

// What enters is an input, what leaves is an output, and a weight stays a weight. layer.10 is another module.
// CHECK:      @main({{.*}}) -> (tensor<2xf32>, tensor<2xf32>)
// CHECK-SAME: inputs = ["input", "mask"], outputs = ["output_0", "output_1"]
// CHECK-NEXT: %w = prim.constant {{.*}}name = "layer.1.weight"
// CHECK-NEXT: %b = aten.mul.Tensor(%{{.*}}, %w)
// CHECK-NEXT: %c = aten.add.Tensor(%b, %{{.*}})
// CHECK-NEXT: %d = aten.relu(%c)
// CHECK-NEXT: func.return %b, %d
func.func @main(%x: tensor<2xf32>, %mask: tensor<2xf32>) -> tensor<2xf32> {
  %w = prim.constant #prim.dense<f32[2] [1.0, 2.0]> {name = "layer.1.weight"} : tensor<2xf32>
  %a = aten.sin(%x) {scope = "Net/Layer[layer.0]"} : tensor<2xf32>
  %b = aten.mul.Tensor(%a, %w) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  %c = aten.add.Tensor(%b, %mask) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  %d = aten.relu(%c) {scope = "Net/Layer[layer.1]/ReLU[act]"} : tensor<2xf32>
  %y = aten.add.Tensor(%b, %d) {scope = "Net/Layer[layer.10]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// A size that an input has is read off that input. Another number enters as a tensor.
// CHECK:      @main(%[[A:.*]]: tensor<?xf32, ["n"]>, %[[M:.*]]: tensor<i64>)
// CHECK:      %[[N:.*]] = aten.size.int(%[[A]],
// CHECK-NEXT: %b = aten.mul.Scalar(%[[A]], %[[N]])
// CHECK-NEXT: %[[NUMBER:.*]] = aten.Int.Tensor(%[[M]])
// CHECK-NEXT: aten.mul.Scalar(%b, %[[NUMBER]])
func.func @main(%x: tensor<?xf32, ["n"]>, %z: tensor<?xf32, ["m"]>) -> tensor<?xf32, ["n"]> {
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) {scope = "Net"} : !prim.int
  %m = aten.size.int(%z, %zero) {scope = "Net"} : !prim.int
  %a = aten.sin(%x) {scope = "Net"} : tensor<?xf32, ["n"]>
  %b = aten.mul.Scalar(%a, %n) {scope = "Net/Layer[layer.1]"} : tensor<?xf32, ["n"]>
  %y = aten.mul.Scalar(%b, %m) {scope = "Net/Layer[layer.1]"} : tensor<?xf32, ["n"]>
  return %y : tensor<?xf32, ["n"]>
}

// -----

// A view that is written leaves as itself, and the written input as `input.next`. Another module's write stays out.
// CHECK:      @main(%[[A:.*]]: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>)
// CHECK-SAME: inputs = ["input"], outputs = ["output", "input.next"]
// CHECK-NEXT: %v = aten.t(%[[A]])
// CHECK-NEXT: aten.relu_(%v)
// CHECK-NEXT: func.return %v, %[[A]]
func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %a = aten.sin(%x) {scope = "Net"} : tensor<2x2xf32>
  %v = aten.t(%a) {scope = "Net/Layer[layer.1]"} : tensor<2x2xf32>
  %w = aten.relu_(%v) {scope = "Net/Layer[layer.1]"} : tensor<2x2xf32>
  %y = aten.neg_(%w) {scope = "Net"} : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// CHECK-LABEL: @called_in_a_branch
// CHECK-SAME:  (%[[X:.*]]: tensor<2xf32>) -> tensor<2xf32>
func.func @called_in_a_branch(%x: tensor<2xf32>, %flag: !prim.bool) -> tensor<2xf32> {
  // CHECK-NEXT: %a = aten.sin(%[[X]])
  // CHECK-NEXT: return %a
  %y = prim.if(%flag) {scope = "Net"} ({
    %a = aten.sin(%x) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
    prim.yield(%a)
  }, {
    prim.yield(%x)
  }) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @tensors_cross_in_lists
// CHECK-SAME:  inputs = ["x", "input"], outputs = ["output"]
func.func @tensors_cross_in_lists(%x: tensor<2xf32>) -> tensor<8xf32> {
  // CHECK-NEXT: %pair = prim.list(
  // CHECK-NEXT: %joined = aten.cat(%pair)
  // CHECK-NEXT: return %joined :
  %a = aten.sin(%x) {scope = "Net"} : tensor<2xf32>
  %pair = prim.list(%x, %a) {scope = "Net"} : !prim.list<!prim.tensor>
  %joined = aten.cat(%pair) {scope = "Net/Layer[layer.1]"} : tensor<4xf32>
  %twice = prim.list(%joined, %joined) {scope = "Net/Layer[layer.1]"} : !prim.list<!prim.tensor>
  %y = aten.cat(%twice) {scope = "Net"} : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// CHECK-LABEL: @number_leaves_as_a_tensor
func.func @number_leaves_as_a_tensor(%x: tensor<?xf32>) -> !prim.int {
  // CHECK:      %n = aten.size.int(
  // CHECK:      %[[HELD:.*]] = aten.scalar_tensor(%n, {{.*}} : tensor<i64>
  // CHECK-NEXT: return %[[HELD]]
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) {scope = "Net/Layer[layer.1]"} : !prim.int
  return %n : !prim.int
}

// -----

// CHECK-LABEL: @check_of_another_tensor_goes
// CHECK-SAME:  inputs = ["x"]
func.func @check_of_another_tensor_goes(%x: tensor<?xf32, ["n"]>, %z: tensor<?xf32, ["m"]>) -> tensor<?xf32, ["n"]> {
  // CHECK:     prim.check({{.*}}message = "x is empty"
  // CHECK-NOT: prim.check
  // CHECK:     return %y
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) {scope = "Net"} : !prim.int
  %m = aten.size.int(%z, %zero) {scope = "Net"} : !prim.int
  %has_x = aten.gt.int(%n, %zero) {scope = "Net"} : !prim.bool
  %has_z = aten.gt.int(%m, %zero) {scope = "Net"} : !prim.bool
  prim.check(%has_x) {message = "x is empty", scope = "Net/Layer[layer.1]"}
  prim.check(%has_z) {message = "z is empty", scope = "Net/Layer[layer.1]"}
  %y = aten.sin(%x) {scope = "Net/Layer[layer.1]"} : tensor<?xf32, ["n"]>
  return %y : tensor<?xf32, ["n"]>
}

// -----

// The module is called twice. In between, the model writes its first result, which so enters again.
// CHECK-LABEL: @result_is_written_between_two_calls
// CHECK-SAME:  (%{{.*}}: tensor<2xf32>, %[[AGAIN:.*]]: tensor<2xf32>)
func.func @result_is_written_between_two_calls(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: %a = aten.sin(
  // CHECK-NEXT: %y = aten.cos(%[[AGAIN]])
  // CHECK-NEXT: return %a, %y
  %a = aten.sin(%x) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  %same = aten.neg_(%a) {scope = "Net"} : tensor<2xf32>
  %y = aten.cos(%a) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// The first result leaves as it was when the model read it.
// CHECK-LABEL: @second_call_writes_the_first_result
func.func @second_call_writes_the_first_result(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: %a = aten.sin(
  // CHECK-NEXT: %[[AS_READ:.*]] = aten.clone(%a)
  // CHECK-NEXT: aten.neg_(%a)
  // CHECK-NEXT: return %[[AS_READ]] :
  %a = aten.sin(%x) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  %y = aten.cos(%a) {scope = "Net"} : tensor<2xf32>
  %same = aten.neg_(%a) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @module_only_writes_its_input
// CHECK-SAME:  outputs = ["output", "x.next"]
func.func @module_only_writes_its_input(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: aten.relu_(%[[X:[^)]*]])
  // CHECK-NEXT: return %[[X]], %[[X]]
  %y = aten.relu_(%x) {scope = "Net/ReLU[layer.1]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @state_stays_state
// CHECK-SAME:  inputs = ["x", "total"], outputs = ["output", "total.next"], states = ["total"], defaults = {{\[\[}}"total",
func.func @state_stays_state(%x: tensor<1xf32>, %total: tensor<1xf32>, %other: tensor<1xf32>) -> (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) attributes {inputs = ["x", "total", "other"], outputs = ["output", "total.next", "other.next"], states = ["total", "other"], defaults = [["total", #prim.dense<f32[1] [0.0]>]]} {
  // CHECK: return %y, %sum :
  %sum = aten.add.Tensor(%x, %total) {scope = "Net/Layer[layer.1]"} : tensor<1xf32>
  %y = aten.sin(%sum) {scope = "Net/Layer[layer.1]"} : tensor<1xf32>
  return %y, %sum, %y : tensor<1xf32>, tensor<1xf32>, tensor<1xf32>
}

// -----

// expected-error@unknown {{no module called 'layer.1' computes anything; among those that do are layer.0}}
func.func @no_such_module(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = aten.sin(%x) {scope = "Net/Layer[layer.0]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// expected-error@unknown {{nothing that layer.1 computes is used outside it}}
func.func @unused_module(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = aten.sin(%x) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  return %x : tensor<2xf32>
}

// -----

// expected-error@unknown {{layer.1 is called in several branches or loops}}
func.func @called_on_both_sides(%x: tensor<2xf32>, %flag: !prim.bool) -> tensor<2xf32> {
  %y = prim.if(%flag) {scope = "Net"} ({
    %a = aten.sin(%x) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
    prim.yield(%a)
  }, {
    %b = aten.cos(%x) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
    prim.yield(%b)
  }) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @complex_input(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error@below {{crosses the boundary of layer.1, and cannot be an input or output}}
  %z = aten.complex(%x, %x) {scope = "Net"} : tensor<2xcomplex<f32>>
  %y = aten.abs(%z) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @state_that_is_written_in_place
// CHECK-SAME:  inputs = ["total", "x"], outputs = ["total.next"], states = ["total"]
func.func @state_that_is_written_in_place(%x: tensor<1xf32>, %total: tensor<1xf32>) -> tensor<1xf32> attributes {inputs = ["x", "total"], outputs = ["total.next"], states = ["total"]} {
  // CHECK-NEXT: aten.add_.Tensor(%[[TOTAL:[^,]*]],
  // CHECK-NEXT: return %[[TOTAL]] :
  %same = aten.add_.Tensor(%total, %x) {scope = "Net/Layer[layer.1]"} : tensor<1xf32>
  return %total : tensor<1xf32>
}

// -----

// The model reads the state after the module has written it, so that is a result of the module too.
// CHECK-LABEL: @written_state_is_read_outside
// CHECK-SAME:  outputs = ["output_0", "output_1", "total.next"]
func.func @written_state_is_read_outside(%total: tensor<1xf32>) -> (tensor<1xf32>, tensor<1xf32>) attributes {inputs = ["total"], outputs = ["output", "total.next"], states = ["total"]} {
  %same = aten.neg_(%total) {scope = "Net/Layer[layer.1]"} : tensor<1xf32>
  %a = aten.sin(%total) {scope = "Net/Layer[layer.1]"} : tensor<1xf32>
  %y = aten.add.Tensor(%a, %total) {scope = "Net"} : tensor<1xf32>
  return %y, %total : tensor<1xf32>, tensor<1xf32>
}
