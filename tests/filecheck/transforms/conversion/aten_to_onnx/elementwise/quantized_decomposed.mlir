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

func.func @beyond_the_type(%x: tensor<4xf32>) -> tensor<4xi8> {
  %scale = prim.constant 0.25 : !prim.float
  %low = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  // expected-error @+1 {{i8 does not have the levels from 0 to 255}}
  %y = quantized_decomposed.quantize_per_tensor(%x, %scale, %low, %low, %high, %i8) : tensor<4xi8>
  return %y : tensor<4xi8>
}

// -----

// Zero points of the levels' own type suit QuantizeLinear.
// CHECK-LABEL: @quantized_per_channel(
// CHECK:       onnx.QuantizeLinear(%x, %scales, {{.*}}) {axis = 1} : tensor<4x2xi8>
func.func @quantized_per_channel(%x: tensor<4x2xf32>, %scales: tensor<2xf32>, %points: tensor<2xi8>) -> !prim.tensor {
  %one = prim.constant 1 : !prim.int
  %low = prim.constant -128 : !prim.int
  %high = prim.constant 127 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  %y = quantized_decomposed.quantize_per_channel(%x, %scales, %points, %one, %low, %high, %i8) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The result is rounded, and stays a float.
// CHECK-LABEL: @fake_per_channel(
// CHECK:       onnx.Round(
// CHECK:       %y = onnx.Mul({{.*}} : tensor<4x2xf32>
func.func @fake_per_channel(%x: tensor<4x2xf32>, %scales: tensor<2xf32>, %points: tensor<2xi32>) -> !prim.tensor {
  %one = prim.constant 1 : !prim.int
  %low = prim.constant -128 : !prim.int
  %high = prim.constant 127 : !prim.int
  %y = quantized_decomposed.fake_quant_per_channel(%x, %scales, %points, %one, %low, %high) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A change of type that must not be fused is a plain cast.
// CHECK-LABEL: @element_type(
// CHECK-NEXT:  %y = onnx.Cast(%x) {to = 10}
func.func @element_type(%x: tensor<4xf32>) -> !prim.tensor {
  %f16 = prim.constant 5 : !prim.int
  %y = quantized_decomposed.convert_element_type.no_fuse(%x, %f16) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The zero point is added before the rounding.
// CHECK-LABEL: @per_token(
// CHECK:       %[[SCALED:.*]] = onnx.Mul(%x,
// CHECK-NEXT:  %[[SHIFTED:.*]] = onnx.Add(%[[SCALED]], %points)
// CHECK-NEXT:  onnx.Round(%[[SHIFTED]])
// CHECK:       %y = {{.*}} : tensor<3x4xi8>
func.func @per_token(%x: tensor<3x4xf32>, %scales: tensor<3x1xf32>, %points: tensor<3x1xf32>) -> !prim.tensor {
  %low = prim.constant -128 : !prim.int
  %high = prim.constant 127 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  %y = quantized_decomposed.quantize_per_token(%x, %scales, %points, %low, %high, %i8) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A scale for each token has no kernel, so this is arithmetic.
// CHECK-LABEL: @from_tokens(
// CHECK:       %[[CENTRED:.*]] = onnx.Sub(%{{[^,]*}}, %points)
// CHECK-NEXT:  %y = onnx.Mul(%[[CENTRED]], %scales)
func.func @from_tokens(%x: tensor<3x4xi8>, %scales: tensor<3x1xf32>, %points: tensor<3x1xf32>) -> !prim.tensor {
  %low = prim.constant -128 : !prim.int
  %high = prim.constant 127 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  %f32 = prim.constant 6 : !prim.int
  %y = quantized_decomposed.dequantize_per_token(%x, %scales, %points, %low, %high, %i8, %f32) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Each group is rounded as a row of its own.
// CHECK-LABEL: @into_groups(
// CHECK:       onnx.Round({{.*}} : tensor<6x4xf32>
// CHECK:       %y = onnx.Reshape({{.*}} : tensor<3x8xi8>
func.func @into_groups(%x: tensor<3x8xf32>, %scales: tensor<3x2xf32>, %points: tensor<3x2xf32>) -> !prim.tensor {
  %four = prim.constant 4 : !prim.int
  %low = prim.constant -128 : !prim.int
  %high = prim.constant 127 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  %y = quantized_decomposed.quantize_per_channel_group(%x, %scales, %points, %low, %high, %i8, %four) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @uneven_groups(%x: tensor<3x8xf32>, %scales: tensor<3x2xf32>, %points: tensor<3x2xf32>) -> !prim.tensor {
  %three = prim.constant 3 : !prim.int
  %low = prim.constant -128 : !prim.int
  %high = prim.constant 127 : !prim.int
  %i8 = prim.constant 1 : !prim.int
  // expected-error @+1 {{8 columns do not make groups of 3}}
  %y = quantized_decomposed.quantize_per_channel_group(%x, %scales, %points, %low, %high, %i8, %three) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The largest magnitude gets half of the levels.
// CHECK-LABEL: @symmetric(
// CHECK:       %[[SIZES:.*]] = onnx.Abs(%x)
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[SIZES]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [127.5]>
// CHECK:       onnx.Div(%[[LARGEST]], %[[HALF]])
// CHECK:       return {{.*}} : tensor<1xf64>, tensor<1xi64>
func.func @symmetric(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %eps = prim.constant 1.0e-5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %top = prim.constant 255 : !prim.int
  %u8 = prim.constant 0 : !prim.int
  %scale, %point = quantized_decomposed.choose_qparams_symmetric.tensor(%x, %zero, %top, %eps, %u8) : !prim.tensor, !prim.tensor
  return %scale, %point : !prim.tensor, !prim.tensor
}

// -----

// The scales of f16 tokens are in f32.
// CHECK-LABEL: @chosen_per_token(
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax({{.*}} : tensor<3x1xf16>
// CHECK-NEXT:  onnx.Cast(%[[LARGEST]]) {to = 1}
// CHECK:       %scales = onnx.Div({{.*}} : tensor<3x1xf32>
func.func @chosen_per_token(%x: tensor<3x4xf16>) -> (!prim.tensor, !prim.tensor) {
  %i8 = prim.constant 1 : !prim.int
  %scales, %points = quantized_decomposed.choose_qparams_per_token(%x, %i8) : !prim.tensor, !prim.tensor
  return %scales, %points : !prim.tensor, !prim.tensor
}

// -----

func.func @unsigned_tokens(%x: tensor<3x4xf32>) -> (!prim.tensor, !prim.tensor) {
  %u8 = prim.constant 0 : !prim.int
  // expected-error @+1 {{it chooses parameters only for i8, not for u8}}
  %scales, %points = quantized_decomposed.choose_qparams_per_token(%x, %u8) : !prim.tensor, !prim.tensor
  return %scales, %points : !prim.tensor, !prim.tensor
}

// -----

// The levels are those of i8, whatever type is asked for.
// CHECK-LABEL: @asymmetric_per_token(
// CHECK-DAG:   %[[LOW:.*]] = onnx.Constant #prim.dense<f32[] [-128.0]>
// CHECK-DAG:   %[[HIGH:.*]] = onnx.Constant #prim.dense<f32[] [127.0]>
// CHECK:       onnx.Clip(%{{[^,]*}}, %[[LOW]], %[[HIGH]])
// CHECK:       return {{.*}} : tensor<3x1xf64>, tensor<3x1xi64>
func.func @asymmetric_per_token(%x: tensor<3x4xf32>) -> (!prim.tensor, !prim.tensor) {
  %u8 = prim.constant 0 : !prim.int
  %scales, %points = quantized_decomposed.choose_qparams_per_token_asymmetric(%x, %u8) : !prim.tensor, !prim.tensor
  return %scales, %points : !prim.tensor, !prim.tensor
}
