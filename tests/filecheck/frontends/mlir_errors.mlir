// RUN: torchdown-opt %s --split-input-file --parsing-diagnostics | filecheck %s

// CHECK: mlir_errors.mlir:5:{{.*}}onnx.Nope
func.func @main(%x: tensor<2xf32>) {
  %y = onnx.Nope(%x) : tensor<2xf32>
  return
}

// -----

// CHECK: mlir_errors.mlir:13:18: this value is not defined before its use
func.func @main(%x: tensor<2xf32>) {
  %y = onnx.Relu(%z) : tensor<2xf32>
  return
}

// -----

// CHECK: these are not the elements of a f32[2]
func.func @main(%x: tensor<2xf32>) {
  %y = onnx.Constant #prim.dense<f32[2] [1.0]> : tensor<2xf32>
  return
}

// -----

// CHECK: ../lit.cfg, which is outside the model's folder; name that file with --weights
func.func @main(%x: tensor<2xf32>) {
  %w = onnx.Constant #prim.weight<f32[2] "../lit.cfg" offset 0 size 8 crc 0x0> : tensor<2xf32>
  return
}

// -----

// CHECK: /model.pt, which is outside the model's folder
func.func @main(%x: tensor<2xf32>) {
  %w = onnx.Constant #prim.weight<f32[2] "/model.pt" offset 0 size 8 crc 0x0> : tensor<2xf32>
  return
}

// -----

// CHECK: missing.pt, which is not in the folder of the IR
func.func @main(%x: tensor<2xf32>) {
  %w = onnx.Constant #prim.weight<f32[2] "missing.pt" offset 0 size 8 crc 0x0> : tensor<2xf32>
  return
}

// -----

// CHECK: reaches outside its storage
func.func @main(%x: tensor<2xf32>) {
  %w = onnx.Constant #prim.weight<f32[2] "mlir_errors.mlir" offset 0 size 4 crc 0x0> : tensor<2xf32>
  return
}

// -----

// CHECK: is IR of format 99, and this torchdown reads format 1
builtin.module attributes {torchdown.format = 99} {}
