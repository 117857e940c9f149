// RUN: torchdown-opt %s -p to-torch-mlir --split-input-file --verify-diagnostics

func.func @all_are_reported(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  // expected-error@below {{aten.lgamma: has no form in torch-mlir that IREE compiles correctly}}
  %y = aten.lgamma(%x) : tensor<4xf32>
  // expected-error@below {{aten.rand: has no form}}
  %z = aten.rand_like(%x) : tensor<4xf32>
  return %y, %z : tensor<4xf32>, tensor<4xf32>
}

// -----

func.func @no_library_for_f64(%x: tensor<4xf64>) -> tensor<4xf64> {
  // expected-error@below {{aten.exp: is not computed correctly by IREE for f64}}
  %y = aten.exp(%x) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// -----

func.func @mask_as_index(%x: tensor<4xf32>, %mask: tensor<4xi1>) -> tensor<?xf32> {
  %indices = prim.list(%mask) : !prim.list<!prim.tensor>
  // expected-error@below {{has a mask for an index}}
  %y = aten.index.Tensor(%x, %indices) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @sum_of_nothing(%x: tensor<0xf32>) -> tensor<f32> {
  // expected-error@below {{has an operand without elements}}
  %y = aten.sum(%x) : tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func @what_pytorch_rejects(%x: tensor<2x3xf32>) -> !prim.tensor {
  // expected-error@below {{aten.mm: cannot}}
  %y = aten.mm(%x, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @large_power_of_integers(%n: tensor<4xi64>) -> tensor<4xi64> {
  // expected-error@below {{aten.pow.Tensor_Tensor: has no form}}
  %y = aten.pow.Tensor_Tensor(%n, %n) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// -----

func.func @indices_of_a_pool_are_read(%x: tensor<1x1x4x4xf32>) -> (tensor<1x1x2x2xf32>, tensor<1x1x2x2xi64>) {
  %two = prim.constant [2, 2] : !prim.list<!prim.int>
  // expected-error@below {{aten.max_pool2d_with_indices: has no form}}
  %y, %indices = aten.max_pool2d_with_indices(%x, %two) : tensor<1x1x2x2xf32>, tensor<1x1x2x2xi64>
  return %y, %indices : tensor<1x1x2x2xf32>, tensor<1x1x2x2xi64>
}

// -----

func.func @many_values_under_a_mask(%x: tensor<3xf32>, %mask: tensor<3xi1>, %values: tensor<2xf32>) -> tensor<3xf32> {
  %indices = prim.list(%mask) : !prim.list<!prim.tensor>
  // expected-error@below {{has a mask for an index}}
  %y = aten.index_put(%x, %indices, %values) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

func.func @indices_of_an_adaptive_pool_are_read(%x: tensor<1x4x4xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xi64>) {
  %size = prim.constant [2, 2] : !prim.list<!prim.int>
  // expected-error@below {{aten.adaptive_max_pool2d: has no form}}
  %y, %indices = aten.adaptive_max_pool2d(%x, %size) : tensor<1x2x2xf32>, tensor<1x2x2xi64>
  return %y, %indices : tensor<1x2x2xf32>, tensor<1x2x2xi64>
}

// -----

func.func @convolution_in_f64(%x: tensor<1x2x5xf64>, %w: tensor<4x2x3xf64>) -> tensor<1x4x3xf64> {
  // expected-error@below {{is not computed correctly by IREE for f64}}
  %y = aten.conv1d(%x, %w) : tensor<1x4x3xf64>
  return %y : tensor<1x4x3xf64>
}
