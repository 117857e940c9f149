// RUN: torchdown-opt %s --split-input-file --verify-diagnostics

func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{onnx.Nope}}
  %y = onnx.Nope(%x) : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{this value is not defined before its use}}
  %y = onnx.Relu(%z) : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{these are not the elements of a f32[2]}}
  %y = onnx.Constant #prim.dense<f32[2] [1.0]> : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{../lit.cfg, which is outside the model's folder; name that file with --weights}}
  %w = onnx.Constant #prim.weight<f32[2] "../lit.cfg" offset 0 size 8 crc 0x0> : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{/model.pt, which is outside the model's folder}}
  %w = onnx.Constant #prim.weight<f32[2] "/model.pt" offset 0 size 8 crc 0x0> : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{missing.pt, which is not in the folder of the IR}}
  %w = onnx.Constant #prim.weight<f32[2] "missing.pt" offset 0 size 8 crc 0x0> : tensor<2xf32>
  return
}

// -----

func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{reaches outside its storage}}
  %w = onnx.Constant #prim.weight<f32[2] "mlir_errors.mlir" offset 0 size 4 crc 0x0> : tensor<2xf32>
  return
}

// -----

// expected-error @+1 {{is IR of format 99, and this torchdown reads format 1}}
builtin.module attributes {torchdown.format = 99} {}
