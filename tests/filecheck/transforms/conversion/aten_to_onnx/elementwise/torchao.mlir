// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @channels(
// CHECK:       %y = onnx.DequantizeLinear(%levels, %scale, {{.*}}) {axis = 1} : tensor<4x2xf32>
func.func @channels(%levels: tensor<4x2xi8>) -> !prim.tensor {
  %block = prim.constant [4, 1] : !prim.list<!prim.int>
  %scale = prim.constant #prim.dense<f32[2] [0.5, 2.0]> : tensor<2xf32>
  %none = prim.constant none : !prim.none
  %i8 = prim.constant 1 : !prim.int
  %y = torchao.dequantize_affine(%levels, %block, %scale, %none, %i8) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @groups(
// CHECK:       %[[ROWS:.*]] = onnx.Reshape(%levels, {{.*}}) : tensor<2x4xi8>
// CHECK:       %[[REAL:.*]] = onnx.DequantizeLinear(%[[ROWS]], %scale, {{.*}}) {axis = 0}
// CHECK:       %y = onnx.Reshape(%[[REAL]], {{.*}}) : tensor<1x8xf32>
func.func @groups(%levels: tensor<1x8xi8>) -> !prim.tensor {
  %block = prim.constant [1, 4] : !prim.list<!prim.int>
  %scale = prim.constant #prim.dense<f32[2] [0.5, 2.0]> : tensor<2xf32>
  %none = prim.constant none : !prim.none
  %i8 = prim.constant 1 : !prim.int
  %y = torchao.dequantize_affine(%levels, %block, %scale, %none, %i8) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @static_activation(
// CHECK:       %y = onnx.QuantizeLinear(%x,
func.func @static_activation(%x: tensor<8xf32>) -> !prim.tensor {
  %block = prim.constant [8] : !prim.list<!prim.int>
  %scale = prim.constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %zero = prim.constant #prim.dense<i32[] [3]> : tensor<i32>
  %i8 = prim.constant 1 : !prim.int
  %y = torchao.quantize_affine(%x, %block, %scale, %zero, %i8) : !prim.tensor
  return %y : !prim.tensor
}

// No runtime has a kernel for a scale for each token, so this is PyTorch's arithmetic.
// CHECK-LABEL: @tokens(
// CHECK:       onnx.ReduceMax(%x, {{.*}}) {keepdims = 0} : tensor<3xf32>
// CHECK:       onnx.Constant #prim.dense<f32[] [127.5]>
// CHECK:       %[[INVERSE:.*]] = onnx.Reciprocal({{.*}}) : tensor<3x1xf32>
// CHECK:       onnx.Mul(%x, %[[INVERSE]])
// CHECK:       %levels = onnx.Cast({{.*}}) {to = 3} : tensor<3x8xi8>
// CHECK:       %y = onnx.Mul({{.*}}) : tensor<3x8xf32>
func.func @tokens(%x: tensor<3x8xf32>) -> !prim.tensor {
  %block = prim.constant [1, 8] : !prim.list<!prim.int>
  %mapping = prim.constant "SYMMETRIC" : !prim.str
  %i8 = prim.constant 1 : !prim.int
  %scale, %zero = torchao.choose_qparams_affine(%x, %mapping, %block, %i8) : !prim.tensor, !prim.tensor
  %levels = torchao.quantize_affine(%x, %block, %scale, %zero, %i8) : !prim.tensor
  %y = torchao.dequantize_affine(%levels, %block, %scale, %zero, %i8) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<2x8xf32>, %packed: tensor<16x4xui8>) {
  %three = prim.constant [1, 3] : !prim.list<!prim.int>
  %i8 = prim.constant 1 : !prim.int
  // expected-error @+1 {{an axis of 8 elements does not make blocks of 3}}
  %0 = torchao.quantize_affine(%x, %three, %x, %x, %i8) : !prim.tensor
  // expected-error @+1 {{packed for one kind of processor}}
  %1 = aten._weight_int4pack_mm_for_cpu(%x, %packed, %i8, %x) : !prim.tensor
  return
}
