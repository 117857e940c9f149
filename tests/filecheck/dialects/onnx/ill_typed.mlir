// RUN: torchdown-opt %s --split-input-file --verify-diagnostics

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{onnx.Less: does not verify: result 1 is a tensor<4xf32>, but must be a tensor<4xi1>}}
  %y = onnx.Less(%x, %x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<1x1x8xf32>) -> tensor<1x1x8xf32> {
  // expected-error @+1 {{is a tensor<1x1x8xf32>, but must be a tensor<1x1x6xf32>}}
  %y = onnx.MaxPool(%x) {kernel_shape = [3]} : tensor<1x1x8xf32>
  return %y : tensor<1x1x8xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf16> {
  // expected-error @+1 {{is a tensor<4xf16>, but must be a tensor<4xf64>}}
  %y = onnx.Cast(%x) {to = 11} : tensor<4xf16>
  return %y : tensor<4xf16>
}

// -----

func.func @main(%x: tensor<?xf32, ["n"]>, %z: tensor<?xf32, ["m"]>) -> tensor<?xf32, ["n"]> {
  // expected-error @+1 {{is a tensor<?xf32, ["n"]>, but must be a tensor<?xf32, ["m+n"]>}}
  %y = onnx.Concat(%x, %z) {axis = 0} : tensor<?xf32, ["n"]>
  return %y : tensor<?xf32, ["n"]>
}

// -----

// The contents of small tensors are followed.
func.func @main(%x: tensor<24xf32>, %like: tensor<6x4xf32>) -> tensor<4x6xf32> {
  %size = onnx.Shape(%like) : tensor<2xi64>
  // expected-error @+1 {{is a tensor<4x6xf32>, but must be a tensor<6x4xf32>}}
  %y = onnx.Reshape(%x, %size) : tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{is a tensor<4xf32>, but must be a !onnx.sequence<tensor<4xf32>>}}
  %y = onnx.SequenceConstruct(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>, %z: tensor<4xf64>) -> tensor<4xf32> {
  // expected-error @+1 {{cannot take the mixed types}}
  %y = onnx.Mul(%x, %z) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{Where cannot take f32 as input 1}}
  %y = onnx.Where(%x, %x, %x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%x: tensor<2x3x4xf32>) -> tensor<3x2xf32> {
  // expected-error @+1 {{is no order of the axes}}
  %y = onnx.Transpose(%x) {perm = [1, 0]} : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// -----

func.func @main(%x: tensor<4x4xf32>, %bias: tensor<5xf32>) -> tensor<4x4xf32> {
  // expected-error @+1 {{do not broadcast}}
  %y = onnx.Gemm(%x, %x, %bias) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// -----

func.func @main(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %absent = onnx.NoValue() : none
  // expected-error @+1 {{an input that is not optional is left out}}
  %y = onnx.MatMul(%x, %absent) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> vector<4xf32> {
  // expected-error @+1 {{ONNX has no type vector<4xf32>}}
  %y = onnx.Neg(%x) : vector<4xf32>
  return %y : vector<4xf32>
}

// -----

// No pass would widen the nodes of a file.
builtin.module attributes {onnx.opset = 13, onnx.ir_version = 8} {
  func.func @main(%x: tensor<4xi64>) -> tensor<4xi64> {
    // expected-error @+1 {{in opset 13, input 1 cannot hold i64}}
    %y = onnx.Relu(%x) : tensor<4xi64>
    return %y : tensor<4xi64>
  }
}

// -----

func.func @main(%go: tensor<f32>) -> tensor<f32> {
  // expected-error @+1 {{the condition is a tensor<f32>, but must be a tensor<*xi1>}}
  %y = onnx.If(%go) ({
    onnx.Yield(%go)
  }, {
    onnx.Yield(%go)
  }) : tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func @main(%go: tensor<i1>, %x: tensor<4xf32>, %z: tensor<4x1xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{yielded value 1 is a tensor<4x1xf32>, but must be a tensor<4xf32>}}
  %y = onnx.If(%go) ({
    onnx.Yield(%z)
  }, {
    onnx.Yield(%x)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @main(%trips: tensor<i64>, %go: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf64> {
  // expected-error @+1 {{operand 3 is a tensor<4xf32>, but must be a tensor<4xf64>}}
  %y = onnx.Loop(%trips, %go, %x) ({
  ^body(%trip: tensor<i64>, %going: tensor<i1>, %held: tensor<4xf64>):
    onnx.Yield(%going, %held)
  }) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// -----

func.func @main(%trips: tensor<i64>, %go: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{yielded value 2 is a tensor<i64>, but must be a tensor<4xf32>}}
  %y = onnx.Loop(%trips, %go, %x) ({
  ^body(%trip: tensor<i64>, %going: tensor<i1>, %held: tensor<4xf32>):
    onnx.Yield(%going, %trip)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// A further result is stacked over the trips.
func.func @main(%trips: tensor<i64>, %go: tensor<i1>, %x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  // expected-error @+1 {{result 2 is a tensor<4xf32>, but must be a tensor<?x4xf32>}}
  %y, %all = onnx.Loop(%trips, %go, %x) ({
  ^body(%trip: tensor<i64>, %going: tensor<i1>, %held: tensor<4xf32>):
    onnx.Yield(%going, %held, %held)
  }) : tensor<4xf32>, tensor<4xf32>
  return %y, %all : tensor<4xf32>, tensor<4xf32>
}
