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
