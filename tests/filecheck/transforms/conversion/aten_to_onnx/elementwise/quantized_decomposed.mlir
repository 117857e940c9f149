// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @narrower_than_the_type(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i8[] [3]>
// CHECK:       %[[LEVELS:.*]] = onnx.QuantizeLinear(%x, %[[SCALE:.*]], %[[ZERO]])
// CHECK:       %levels = onnx.Clip(%[[LEVELS]],
// CHECK:       %y = onnx.DequantizeLinear(%levels, %[[SCALE]], %[[ZERO]]) : tensor<4xf32>
func.func @narrower_than_the_type(%x: tensor<4xf32>) -> tensor<4xf32> {
  %scale = prim.constant 0.25 : !prim.float
  %zero = prim.constant 3 : !prim.int
  %low = prim.constant -8 : !prim.int
  %high = prim.constant 7 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  %levels = quantized_decomposed.quantize_per_tensor(%x, %scale, %zero, %low, %high, %i8) : tensor<4xi8>
  %y = quantized_decomposed.dequantize_per_tensor(%levels, %scale, %zero, %low, %high, %i8) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// Zero points that come at run time need not be levels of the type, as DequantizeLinear wants them.
// CHECK-LABEL: @per_channel(
// CHECK:       %a = onnx.DequantizeLinear(%x, %scales, %{{.*}}) {axis = 1}
// CHECK:       %[[CENTRED:.*]] = onnx.Sub(
// CHECK-NEXT:  %b = onnx.Mul(%[[CENTRED]], %scales)
func.func @per_channel(%x: tensor<4x2xi8>, %scales: tensor<2xf32>, %zeros: tensor<2xi64>) -> (tensor<4x2xf32>, tensor<4x2xf32>) {
  %none = prim.constant none : !prim.none
  %last = prim.constant -1 : !prim.int
  %low = prim.constant -128 : !prim.int
  %high = prim.constant 127 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  %a = quantized_decomposed.dequantize_per_channel(%x, %scales, %none, %last, %low, %high, %i8) : tensor<4x2xf32>
  %b = quantized_decomposed.dequantize_per_channel(%x, %scales, %zeros, %last, %low, %high, %i8) : tensor<4x2xf32>
  return %a, %b : tensor<4x2xf32>, tensor<4x2xf32>
}

// -----

// CHECK-LABEL: @chosen_at_run_time(
// CHECK:       onnx.ReduceMin(%x)
// CHECK:       %y = onnx.QuantizeLinear(%x,
func.func @chosen_at_run_time(%x: tensor<4xf32>) -> tensor<4xui8> {
  %least = prim.constant 1.0e-7 : !prim.float
  %low = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %u8 = prim.constant 0 : !prim.int
  %scale, %zero = quantized_decomposed.choose_qparams.tensor(%x, %low, %high, %least, %u8) : tensor<1xf64>, tensor<1xi64>
  %y = quantized_decomposed.quantize_per_tensor.tensor(%x, %scale, %zero, %low, %high, %u8) : tensor<4xui8>
  return %y : tensor<4xui8>
}

// -----

// CHECK-LABEL: @groups(
// CHECK:       %[[GROUPS:.*]] = onnx.Reshape(%x, {{.*}} : tensor<6x4xi8>
// CHECK:       %[[REAL:.*]] = onnx.DequantizeLinear(%[[GROUPS]], {{.*}} {axis = 0}
// CHECK:       %y = onnx.Reshape(%[[REAL]], {{.*}} : tensor<3x8xf32>
func.func @groups(%x: tensor<3x8xi8>, %scales: tensor<3x2xf32>) -> tensor<3x8xf32> {
  %none = prim.constant none : !prim.none
  %low = prim.constant -8 : !prim.int
  %high = prim.constant 7 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  %four = prim.constant 4 : !prim.int
  %f32 = prim.constant 6 : !prim.int
  %y = quantized_decomposed.dequantize_per_channel_group(%x, %scales, %none, %low, %high, %i8, %four, %f32) : tensor<3x8xf32>
  return %y : tensor<3x8xf32>
}

// -----

// CHECK: i8 does not have the levels from 0 to 255
func.func @beyond_the_type(%x: tensor<4xf32>) -> tensor<4xi8> {
  %scale = prim.constant 0.25 : !prim.float
  %low = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  %y = quantized_decomposed.quantize_per_tensor(%x, %scale, %low, %low, %high, %i8) : tensor<4xi8>
  return %y : tensor<4xi8>
}
