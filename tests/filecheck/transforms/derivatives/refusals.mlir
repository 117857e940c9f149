// RUN: torchdown-opt %s -p differentiate --split-input-file --verify-diagnostics

// Without Q there is no formula.
func.func @only_r(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %mode = prim.constant "r" : !prim.str
  // expected-error @below {{has no derivative in the mode 'r'}}
  %q, %r = aten.linalg_qr(%x, %mode) : tensor<0xf32>, tensor<2x2xf32>
  %outputs = prim.list(%r) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// -----

// Running statistics are constants to PyTorch.
func.func @running_mean(%x: tensor<3xf32>, %input: tensor<2x3xf32>, %variance: tensor<3xf32>) -> tensor<3xf32> {
  %none = prim.constant none : !prim.none
  %small = prim.constant 0.125 : !prim.float
  // expected-error @below {{has no derivative for its running statistics}}
  %y, %mean, %inverse = aten._native_batch_norm_legit_no_training(%input, %none, %none, %x, %variance, %small, %small) : tensor<2x3xf32>, tensor<0xf32>, tensor<0xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// -----

// The norms only serve the backward op.
func.func @weight_norms(%x: tensor<2x2xf32>, %g: tensor<2x1xf32>) -> tensor<2x2xf32> {
  // expected-error @below {{has no derivative for its norms}}
  %y, %norms = aten._weight_norm_interface(%x, %g) : tensor<2x2xf32>, tensor<2x1xf32>
  %outputs = prim.list(%norms) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}

// -----

// So does the second result of a fused RMS norm.
func.func @saved_statistic(%x: tensor<3xf32>) -> tensor<3xf32> {
  %shape = prim.constant [3] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  // expected-error @below {{has no derivative for its second result}}
  %y, %inverse = aten._fused_rms_norm(%x, %shape, %none, %none) : tensor<3xf32>, tensor<1xf32>
  %outputs = prim.list(%inverse) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// -----

// A backward op does not say how its statistics vary with its input.
func.func @backward_op(%x: tensor<2x2xf32>, %grad: tensor<2x2xf32>, %g: tensor<2x1xf32>, %norms: tensor<2x1xf32>) -> tensor<2x2xf32> {
  %zero = prim.constant 0 : !prim.int
  // expected-error @below {{does not say how its saved statistics were computed}}
  %of_v, %of_g = aten._weight_norm_interface_backward(%grad, %x, %g, %norms, %zero) : tensor<2x2xf32>, tensor<2x1xf32>
  %outputs = prim.list(%of_v) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2x2xf32>
  return %slope : tensor<2x2xf32>
}
