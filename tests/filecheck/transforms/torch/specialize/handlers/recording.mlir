// RUN: torchdown-opt %s -p specialize --split-input-file | filecheck %s

// What reads a tensor before it gets its flag, or under `no_grad`, reads it detached.
// CHECK-LABEL: @unrecorded(
func.func @unrecorded(%x: tensor<f32>) -> !prim.list<!prim.optional<!prim.tensor>> {
  %no = prim.constant false : !prim.bool
  // CHECK-NEXT: %[[BEFORE:.*]] = aten.detach(%x)
  // CHECK-NEXT: %early = aten.cos(%[[BEFORE]])
  %early = aten.cos(%x) : !prim.tensor
  %leaf = aten.requires_grad_(%x) : !prim.tensor
  // CHECK-NEXT: %y = aten.mul.Tensor(%x, %early)
  %y = aten.mul.Tensor(%x, %early) : !prim.tensor
  aten.set_grad_enabled(%no)
  // CHECK-NEXT: %[[HIDDEN:.*]] = aten.detach(%y)
  // CHECK-NEXT: aten.neg_(%[[HIDDEN]])
  %same = aten.neg_(%y) : !prim.tensor
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %found = aten.grad(%outputs, %inputs) : !prim.list<!prim.optional<!prim.tensor>>
  return %found : !prim.list<!prim.optional<!prim.tensor>>
}

// -----

// A program that takes no gradient gets no `detach`, and a note that it is too late for one.
// CHECK:       torchdown.gradients_lost = "specialize"
// CHECK-LABEL: @no_gradient(
// CHECK-NEXT:  aten.cos(%x)
func.func @no_gradient(%x: tensor<f32>) -> !prim.tensor {
  %no = prim.constant false : !prim.bool
  aten.set_grad_enabled(%no)
  %y = aten.cos(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Under `no_grad` each item of a list is read detached.
// CHECK-LABEL: @listed(
// CHECK:       %[[APART:.*]] = aten.detach(%x)
// CHECK-NEXT:  %[[ITEMS:.*]] = prim.list(%[[APART]])
// CHECK-NEXT:  aten.cat(%[[ITEMS]]
func.func @listed(%x: tensor<1xf32>) -> !prim.tensor {
  %no = prim.constant false : !prim.bool
  %yes = prim.constant true : !prim.bool
  %leaf = aten.requires_grad_(%x) : !prim.tensor
  aten.set_grad_enabled(%no)
  %items = prim.list(%x) : !prim.list<!prim.tensor>
  %joined = aten.cat(%items) : !prim.tensor
  aten.set_grad_enabled(%yes)
  %y = aten.mul.Tensor(%x, %joined) : !prim.tensor
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %found = aten.grad(%outputs, %inputs) : !prim.list<!prim.optional<!prim.tensor>>
  %slope = prim.unpack(%found) : !prim.tensor
  return %slope : !prim.tensor
}

// -----

// A mode that only a run knows leaves a doubt.
// CHECK-LABEL: @run_time_mode(
// CHECK:       %[[APART:.*]] = aten.detach(%x) {doubt = "whether this op runs under no_grad is known only at run time"}
// CHECK-NEXT:  aten.cos(%[[APART]])
func.func @run_time_mode(%x: tensor<1xf32>) -> !prim.tensor {
  %mode = aten.Bool.Tensor(%x) : !prim.bool
  %yes = prim.constant true : !prim.bool
  %leaf = aten.requires_grad_(%x) : !prim.tensor
  aten.set_grad_enabled(%mode)
  %factor = aten.cos(%x) : !prim.tensor
  aten.set_grad_enabled(%yes)
  %y = aten.mul.Tensor(%x, %factor) : !prim.tensor
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %found = aten.grad(%outputs, %inputs) : !prim.list<!prim.optional<!prim.tensor>>
  %slope = prim.unpack(%found) : !prim.tensor
  return %slope : !prim.tensor
}

// -----

// What reads a leaf while its flag is cleared reads it detached. Then it is the same leaf again.
// CHECK-LABEL: @cleared_for_a_while(
// CHECK:       %[[APART:.*]] = aten.detach(%x)
// CHECK:       %factor = aten.cos(%[[APART]])
// CHECK:       aten.mul.Tensor(%x, %factor)
func.func @cleared_for_a_while(%x: tensor<1xf32>) -> !prim.tensor {
  %leaf = aten.requires_grad_(%x) : !prim.tensor
  %cleared = aten.detach_(%x) : !prim.tensor
  %factor = aten.cos(%x) : !prim.tensor
  %again = aten.requires_grad_(%x) : !prim.tensor
  %y = aten.mul.Tensor(%x, %factor) : !prim.tensor
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %found = aten.grad(%outputs, %inputs) : !prim.list<!prim.optional<!prim.tensor>>
  %slope = prim.unpack(%found) : !prim.tensor
  return %slope : !prim.tensor
}

// -----

// A view has the flag of its base, even one that is made under `no_grad`.
// CHECK-LABEL: @flag_of_a_view(
// CHECK:       %[[YES:.*]] = prim.constant true
// CHECK:       aten.scalar_tensor(%[[YES]],
func.func @flag_of_a_view(%x: tensor<1xf32>) -> (!prim.bool, !prim.tensor) {
  %no = prim.constant false : !prim.bool
  %leaf = aten.requires_grad_(%x) : !prim.tensor
  %y = aten.sin(%x) : !prim.tensor
  aten.set_grad_enabled(%no)
  %view = aten.t(%x) : !prim.tensor
  %flag = prim.requires_grad(%view) : !prim.bool
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %found = aten.grad(%outputs, %inputs) : !prim.list<!prim.optional<!prim.tensor>>
  %slope = prim.unpack(%found) : !prim.tensor
  return %flag, %slope : !prim.bool, !prim.tensor
}
