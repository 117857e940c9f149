// RUN: torchdown-opt %s -p set-mode --split-input-file --verify-diagnostics | filecheck %s

// Here the module asks for a mode, or for none.

// `eval()` clears the flag of each module. A plain object and what the call assigns are not its business.
// CHECK-LABEL: @flags(
builtin.module attributes {torchdown.mode = "eval"} {
  func.func @flags(%x: tensor<2xf32>) -> tensor<2xf32> {
    %true = prim.constant true : !prim.bool
    // CHECK:      %[[FALSE:.*]] = prim.constant false :
    // CHECK-NEXT: prim.object(%[[FALSE]]) {fields = ["training"]} : !prim.module<"Inner">
    %inner = prim.object(%true) {fields = ["training"]} : !prim.module<"Inner">
    // CHECK-NEXT: prim.object(%true) {fields = ["training"]} : !prim.object<"Options">
    %options = prim.object(%true) {fields = ["training"]} : !prim.object<"Options">
    %self = prim.object(%inner, %options) {fields = ["inner", "options"]} : !prim.module<"Net">
    // CHECK:      %[[OFF:.*]] = prim.constant false
    // CHECK-NEXT: prim.set_attr(%self, %[[OFF]])
    prim.set_attr(%self, %true) {name = "training"}
    prim.loaded(%self)
    // CHECK:      prim.set_attr(%self, %true)
    prim.set_attr(%self, %true) {name = "training"}
    return %x : tensor<2xf32>
  }
}

// -----

// A recorded norm goes by its running statistics, and its momentum no longer counts.
// CHECK-LABEL: @norm(
builtin.module attributes {torchdown.mode = "eval"} {
  func.func @norm(%x: tensor<4x1xf32>, %mean: tensor<1xf32>, %variance: tensor<1xf32>) -> !prim.tensor {
    %none = prim.constant none : !prim.none
    %true = prim.constant true : !prim.bool
    %half = prim.constant 0.5 : !prim.float
    %self = prim.object() : !prim.module<"Net">
    prim.loaded(%self) {training = true}
    // CHECK:      %[[FALSE:.*]] = prim.constant false :
    // CHECK-NEXT: %[[STILL:.*]] = prim.constant 0.0 :
    // CHECK-NEXT: aten.batch_norm(%x, %none, %none, %mean, %variance, %[[FALSE]], %[[STILL]], %half, %true)
    %y = aten.batch_norm(%x, %none, %none, %mean, %variance, %true, %half, %half, %true) : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.mode = "eval"} {
  func.func @no_switch(%x: tensor<2xf32>) -> !prim.tensor {
    %half = prim.constant 0.5 : !prim.float
    %true = prim.constant true : !prim.bool
    // expected-error @below {{does not say what --mode eval would make of it}}
    %noise = aten.rand_like(%x) {training = "certain"} : !prim.tensor
    // expected-error @below {{does not say what --mode eval would make of it}}
    %y = aten.dropout(%noise, %half, %true) {training = "possible"} : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

// CHECK-LABEL: @as_saved(
builtin.module attributes {torchdown.mode = "saved"} {
  func.func @as_saved(%x: tensor<2xf32>) -> !prim.tensor {
    %half = prim.constant 0.5 : !prim.float
    %true = prim.constant true : !prim.bool
    // CHECK:      aten.dropout(%x, %half, %true)
    %y = aten.dropout(%x, %half, %true) {training = "certain"} : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

func.func @recorded_without_a_mode(%x: tensor<2xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %true = prim.constant true : !prim.bool
  // expected-error @below {{give --mode eval to convert it as after eval(), or --mode saved}}
  %y = aten.dropout(%x, %half, %true) {training = "certain"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// With no mode, a flag that changes the result is refused,
func.func @flag_that_matters(%x: tensor<2xf32>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %self = prim.object(%true) {fields = ["training"]} : !prim.module<"Net">
  prim.loaded(%self)
  %training = prim.get_attr(%self) {name = "training"} : !prim.bool
  %y = prim.if(%training) ({
    // expected-error @below {{give --mode eval}}
    %negated = aten.neg(%x) : !prim.tensor
    prim.yield(%negated)
  }, {
    prim.yield(%x)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// and so is one that lets only one mode convert.
func.func @flag_that_blocks(%x: tensor<2xf32>) -> tensor<2xf32> {
  %true = prim.constant true : !prim.bool
  %needs_labels = prim.constant "needs labels" : !prim.str
  %self = prim.object(%true) {fields = ["training"]} : !prim.module<"Net">
  prim.loaded(%self)
  %training = prim.get_attr(%self) {name = "training"} : !prim.bool
  prim.if(%training) ({
    prim.raise(%needs_labels)
    prim.yield()
  }, {
    prim.yield()
  })
  // expected-error @unknown {{give --mode eval}}
  return %x : tensor<2xf32>
}

// -----

// A dropout of nothing is the same in both modes.
// CHECK-LABEL: @flag_that_does_not_matter(
func.func @flag_that_does_not_matter(%x: tensor<2xf32>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %nothing = prim.constant 0.0 : !prim.float
  // CHECK:      prim.object(%true)
  %self = prim.object(%true) {fields = ["training"]} : !prim.module<"Net">
  prim.loaded(%self)
  %training = prim.get_attr(%self) {name = "training"} : !prim.bool
  %y = aten.dropout(%x, %nothing, %training) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// What stops both modes is left for a later pass to report.
// CHECK-LABEL: @both_modes_blocked(
func.func @both_modes_blocked(%x: tensor<2xf32>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %self = prim.object(%true) {fields = ["training"]} : !prim.module<"Net">
  prim.loaded(%self)
  %training = prim.get_attr(%self) {name = "training"} : !prim.bool
  // CHECK:      prim.custom(%x)
  %y = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// PyTorch's attention only picks a kernel by its flag, unless it has dropout.
// CHECK-LABEL: @attention(
func.func @attention(%x: tensor<2xf32>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %nothing = prim.constant 0.0 : !prim.float
  // CHECK:      prim.object(%true, %nothing)
  %attention = prim.object(%true, %nothing) {fields = ["training", "dropout"]} : !prim.module<"__torch__.torch.nn.modules.activation.MultiheadAttention">
  %self = prim.object(%attention) {fields = ["attention"]} : !prim.module<"Net">
  prim.loaded(%self)
  %training = prim.get_attr(%attention) {name = "training"} : !prim.bool
  %y = aten.mul.Scalar(%x, %training) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @attention_with_dropout(%x: tensor<2xf32>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %half = prim.constant 0.5 : !prim.float
  %attention = prim.object(%true, %half) {fields = ["training", "dropout"]} : !prim.module<"__torch__.torch.nn.modules.activation.MultiheadAttention">
  %self = prim.object(%attention) {fields = ["attention"]} : !prim.module<"Net">
  prim.loaded(%self)
  %training = prim.get_attr(%attention) {name = "training"} : !prim.bool
  // expected-error @below {{give --mode eval}}
  %y = aten.dropout(%x, %half, %training) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A draw that is no dropout may be the model's own noise.
// CHECK-LABEL: @own_noise(
func.func @own_noise(%x: tensor<2xf32>) -> !prim.tensor {
  // CHECK-NEXT: aten.rand_like(%x)
  %noise = aten.rand_like(%x) {training = "certain"} : !prim.tensor
  return %noise : !prim.tensor
}
