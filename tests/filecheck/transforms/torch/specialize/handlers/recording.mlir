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
