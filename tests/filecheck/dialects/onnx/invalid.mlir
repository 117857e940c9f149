// RUN: torchdown-opt %s --split-input-file --verify-diagnostics

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{onnx.Add: does not verify: Add cannot have 1 inputs}}
  %y = onnx.Add(%x) : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{Relu cannot have 2 outputs}}
  %y, %z = onnx.Relu(%x) : tensor<2xf32>, tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{Relu has no attribute 'alpha'}}
  %y = onnx.Relu(%x) {alpha = 1.0} : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{the attribute 'perm' must be of kind INTS}}
  %y = onnx.Transpose(%x) {perm = [0.5]} : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{Cast needs the attribute 'to'}}
  %y = onnx.Cast(%x) : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{ONNX has no type !prim.tensor}}
  %y = onnx.Relu(%x) : !prim.tensor
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{the value is not a tensor<2xf32>}}
  %y = onnx.Constant #prim.dense<f32[1] [1.0]> : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{expected 2 regions, found 1}}
  %y = onnx.If(%go) ({ onnx.Yield(%x) }) : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{a branch takes no arguments, and yields one value per result}}
  %y = onnx.If(%go) ({ onnx.Yield(%x) }, { onnx.Yield(%x, %x) }) : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{expected the string attribute 'onnx.domain'}}
  %y = onnx.Custom(%x) {onnx.op_type = "Mine"} : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{malformed scope "Net/Relu"}}
  %y = onnx.Relu(%x) {scope = "Net/Relu"} : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{malformed scope ""}}
  %y = onnx.Relu(%x) {scope = ""} : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{malformed scope 3}}
  %y = onnx.Relu(%x) {scope = 3} : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  // expected-error @+1 {{an operand is used before its definition}}
  %y = "onnx.Relu"(%y) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{expected neither properties nor successors}}
  %y = "onnx.Elu"(%x) <{alpha = 0.5 : f64}> : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// expected-error @+1 {{a function is one block that ends in func.return}}
func.func @main(%x: tensor<2xf32>) {
  onnx.Yield(%x)
}

// -----

// expected-error @+1 {{onnx.opset must be the number of an opset}}
builtin.module attributes {onnx.opset = -1} {}

// -----

// expected-error @+1 {{func.return: does not verify: a part is missing or malformed: 'function_type'}}
"func.func"() <{sym_name = "main"}> ({ return }) : () -> ()

// -----

// expected-error @+1 {{the scales of this weight cannot be a f32[2]}}
%0 = onnx.Constant #onnx.quantized<f32[2] scales of #prim.dense<f32[2] [1.0, 2.0]> as [2,1] axis 0 bits 8 block 2 f32> : tensor<2xf32>

// -----

// expected-error @+1 {{the levels of this weight cannot be a i8[2,1]}}
%0 = onnx.Constant #onnx.quantized<i8[2,1] levels of #prim.dense<f32[2] [1.0, 2.0]> as [2,1] axis 0 bits 8 block 0 f32> : tensor<2x1xi8>
