// RUN: torchdown-opt %s --split-input-file --verify-diagnostics

func.func @main(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  // expected-error @+1 {{aten.t: does not verify: result 1 is a tensor<4x6xf32>, but must be a tensor<6x4xf32>}}
  %y = aten.t(%x) : tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

// -----

// Promotion counts.
func.func @main(%x: tensor<4xf32>, %z: tensor<4xf64>) -> tensor<4xf32> {
  // expected-error @+1 {{is a tensor<4xf32>, but must be a tensor<4xf64>}}
  %y = aten.add.Tensor(%x, %z) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4x6xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %dim = prim.constant 1 : !prim.int
  // expected-error @+1 {{result 2 is a tensor<4xf32>, but must be a tensor<4xi64>}}
  %y, %at = aten.max.dim(%x, %dim) : tensor<4xf32>, tensor<4xf32>
  return %y, %at : tensor<4xf32>, tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4x6xf32>) -> tensor<4x1xf32> {
  %dims = prim.constant [1] : !prim.list<!prim.int>
  // expected-error @+1 {{is a tensor<4x1xf32>, but must be a tensor<4xf32>}}
  %y = aten.sum.dim_IntList(%x, %dims) : tensor<4x1xf32>
  return %y : tensor<4x1xf32>
}

// -----

// Sizes are followed through numbers and lists.
func.func @main(%x: tensor<4x6xf32>) -> tensor<5xf32> {
  %dim = prim.constant 0 : !prim.int
  %rows = aten.size.int(%x, %dim) : !prim.int
  %size = prim.list(%rows) : !prim.list<!prim.int>
  // expected-error @+1 {{is a tensor<5xf32>, but must be a tensor<4xf32>}}
  %y = aten.zeros(%size) : tensor<5xf32>
  return %y : tensor<5xf32>
}

// -----

func.func @main(%x: tensor<5xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %size = prim.constant 3 : !prim.int
  %parts = aten.split.Tensor(%x, %size) : !prim.list<!prim.tensor>
  // expected-error @+1 {{prim.unpack: does not verify: result 2 is a tensor<3xf32>, but must be a tensor<2xf32>}}
  %a, %b = prim.unpack(%parts) : tensor<3xf32>, tensor<3xf32>
  return %a, %b : tensor<3xf32>, tensor<3xf32>
}

// -----

func.func @main(%x: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
  %times = prim.constant [2] : !prim.list<!prim.int>
  // expected-error @+1 {{is a tensor<?xf32, ["n"]>, but must be a tensor<?xf32, ["2*n"]>}}
  %y = aten.repeat(%x, %times) : tensor<?xf32, ["n"]>
  return %y : tensor<?xf32, ["n"]>
}

// -----

func.func @main(%x: tensor<?x?xf32, ["rows", "columns"]>) -> tensor<?x?xf32, ["rows", "columns"]> {
  // expected-error @+1 {{is a tensor<?x?xf32, ["rows", "columns"]>, but must be a tensor<?x?xf32, ["columns", "rows"]>}}
  %y = aten.t(%x) : tensor<?x?xf32, ["rows", "columns"]>
  return %y : tensor<?x?xf32, ["rows", "columns"]>
}

// -----

// What is written in place keeps its element type.
func.func @main(%x: tensor<4xf32>, %z: tensor<4xf64>) -> tensor<4xf64> {
  // expected-error @+1 {{is a tensor<4xf64>, but must be a tensor<4xf32>}}
  %y = aten.add_.Tensor(%x, %z) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// -----

// The schema holds even where nothing can be inferred.
func.func @main(%x: !prim.tensor) -> !prim.float {
  // expected-error @+1 {{is a !prim.float, but must be a !prim.tensor}}
  %y = aten.cos(%x) : !prim.float
  return %y : !prim.float
}

// -----

func.func @main(%items: !prim.list<!prim.int>, %at: !prim.int) -> !prim.str {
  // expected-error @+1 {{is a !prim.str, but must be a !prim.int}}
  %y = aten.__getitem__.t(%items, %at) : !prim.str
  return %y : !prim.str
}

// -----

func.func @main(%x: !prim.tensor, %size: !prim.list<!prim.float>) -> !prim.tensor {
  // expected-error @+1 {{'size' is a !prim.list<!prim.float>, but must be a !prim.list<!prim.int>}}
  %y = aten.view(%x, %size) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Operands that PyTorch rejects.
func.func @main(%x: tensor<4x6xf32>, %w: tensor<8x5xf32>) -> tensor<4x8xf32> {
  // expected-error @+1 {{the input has 6 features, but the layer takes 5}}
  %y = aten.linear(%x, %w) : tensor<4x8xf32>
  return %y : tensor<4x8xf32>
}

// -----

func.func @main(%x: tensor<9x4x6xf32>, %w: tensor<6x8xf32>) -> tensor<9x4x8xf32> {
  // expected-error @+1 {{'self' must be a 2-d tensor}}
  %y = aten.mm(%x, %w) : tensor<9x4x8xf32>
  return %y : tensor<9x4x8xf32>
}

// -----

func.func @main(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %dim = prim.constant -3 : !prim.int
  // expected-error @+1 {{dimension -3 is out of range}}
  %y = aten.squeeze.dim(%x, %dim) : tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

// -----

func.func @main(%x: tensor<4x6xf32>, %at: tensor<2xf32>) -> tensor<2x6xf32> {
  %dim = prim.constant 0 : !prim.int
  // expected-error @+1 {{Gather cannot take f32 as input 2}}
  %y = aten.index_select(%x, %dim, %at) : tensor<2x6xf32>
  return %y : tensor<2x6xf32>
}
