// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// `test::show` has no lowering, so its operands stay to be seen.

// A parameter and its views have the flag. An input does not, nor what is computed under `no_grad`.
// CHECK-LABEL: @saved(
func.func @saved(%x: tensor<1xf32>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %weight = prim.constant #prim.dense<f32[1] [1.0]> {name = "weight"} : tensor<1xf32>
  %self = prim.object(%weight) {fields = ["weight"]} : !prim.module<"Net">
  prim.loaded(%self) {trainable = ["weight"]}
  %view = aten.unsqueeze(%weight, %zero) : !prim.tensor
  %product = aten.mul.Tensor(%x, %weight) : !prim.tensor
  %detached = aten.detach(%weight) : !prim.tensor
  %of_weight = prim.requires_grad(%weight) : !prim.bool
  %of_view = prim.requires_grad(%view) : !prim.bool
  %of_input = prim.requires_grad(%x) : !prim.bool
  %of_product = prim.requires_grad(%product) : !prim.bool
  %of_detached = prim.requires_grad(%detached) : !prim.bool
  // CHECK-NEXT: prim.constant [true, true, false, false, false]
  %flags = prim.list(%of_weight, %of_view, %of_input, %of_product, %of_detached) : !prim.list<!prim.bool>
  %y = prim.custom(%flags) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @set_and_cleared(
func.func @set_and_cleared() -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %x = aten.tensor.float(%half, %none, %none, %true) : !prim.tensor
  %as_made = prim.requires_grad(%x) : !prim.bool
  %detached = aten.detach_(%x) : !prim.tensor
  %cleared = prim.requires_grad(%x) : !prim.bool
  %tracked = aten.requires_grad_(%x) : !prim.tensor
  %set = prim.requires_grad(%x) : !prim.bool
  // CHECK-NEXT: prim.constant [true, false, true]
  %flags = prim.list(%as_made, %cleared, %set) : !prim.list<!prim.bool>
  %y = prim.custom(%flags) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @never_read(
func.func @never_read(%x: tensor<2xf32>) -> !prim.tensor {
  %same = aten.requires_grad_(%x) : !prim.tensor
  // CHECK-NEXT: return %x :
  return %same : !prim.tensor
}

// -----

// CHECK-LABEL: @mode(
func.func @mode() -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %at_first = aten.is_grad_enabled() : !prim.bool
  aten.set_grad_enabled(%true)
  %later = aten.is_grad_enabled() : !prim.bool
  // CHECK-NEXT: prim.constant [false, true]
  %flags = prim.list(%at_first, %later) : !prim.list<!prim.bool>
  %y = prim.custom(%flags) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// With the mode on, an op may hand the flag on.
func.func @recorded(%x: tensor<2xf32>) -> !prim.bool {
  %true = prim.constant true : !prim.bool
  %same = aten.requires_grad_(%x) : !prim.tensor
  aten.set_grad_enabled(%true)
  %y = aten.neg(%x) : !prim.tensor
  // expected-error @below {{whether this tensor requires a gradient is not known}}
  %flag = prim.requires_grad(%y) : !prim.bool
  return %flag : !prim.bool
}

// -----

// `contiguous` may have returned `x` itself.
func.func @set_on_what_may_be_another(%x: tensor<2xf32>) -> !prim.bool {
  %dense = aten.contiguous(%x) : !prim.tensor
  // expected-error @below {{whether this tensor requires a gradient is not known}}
  %same = aten.requires_grad_(%dense) : !prim.tensor
  %flag = prim.requires_grad(%x) : !prim.bool
  return %flag : !prim.bool
}

// -----

func.func @read_by_the_next_call() -> !prim.bool {
  %weight = prim.constant #prim.dense<f32[1] [1.0]> {name = "weight"} : tensor<1xf32>
  %flag = prim.requires_grad(%weight) : !prim.bool
  // expected-error @below {{changes a flag of an attribute that the next call would read}}
  %same = aten.requires_grad_(%weight) : !prim.tensor
  return %flag : !prim.bool
}

// -----

// Setting the flag that a tensor has already changes nothing, even for an attribute.
// CHECK-LABEL: @set_again(
func.func @set_again() -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %false = prim.constant false : !prim.bool
  %weight = prim.constant #prim.dense<f32[1] [1.0]> {name = "weight"} : tensor<1xf32>
  %new = aten.tensor.float(%half) : !prim.tensor
  %of_weight = prim.requires_grad(%weight) : !prim.bool
  %same = aten.requires_grad_(%weight, %false) : !prim.tensor
  %of_new = prim.requires_grad(%new) : !prim.bool
  // CHECK-NEXT: prim.constant [false, false]
  %flags = prim.list(%of_weight, %of_new) : !prim.list<!prim.bool>
  %y = prim.custom(%flags) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}
