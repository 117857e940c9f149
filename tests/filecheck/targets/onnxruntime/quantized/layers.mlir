// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @linear_on_tokens
func.func @linear_on_tokens(%x: tensor<2x3x4xui8>, %w: tensor<2x4xui8>) -> tensor<2x3x2xui8> {
  // CHECK:      %[[ROWS:.*]] = onnx.Flatten(%x) {axis = 2}
  // CHECK-NEXT: %[[REAL:.*]] = onnx.DequantizeLinear(%[[ROWS]], %scale, %zero)
  // CHECK:      %[[STORED:.*]] = onnx.Constant #prim.dense<i32[2] [64, -33]>
  // CHECK:      %[[BIAS:.*]] = onnx.DequantizeLinear(%[[STORED]],
  // CHECK-NEXT: %[[PRODUCT:.*]] = onnx.Gemm(%[[REAL]], %weight, %[[BIAS]]) {transB = 1}
  // CHECK:      %[[LEVELS:.*]] = onnx.QuantizeLinear(%[[PRODUCT]], %scale, %zero)
  // CHECK-NEXT: %y = onnx.Reshape(%[[LEVELS]],
  %scale = onnx.Constant #prim.dense<f32[] [0.125]> : tensor<f32>
  %zero = onnx.Constant #prim.dense<u8[] [3]> : tensor<ui8>
  %bias = onnx.Constant #prim.dense<f32[2] [1.0, -0.51]> : tensor<2xf32>
  %real = onnx.DequantizeLinear(%x, %scale, %zero) : tensor<2x3x4xf32>
  %weight = onnx.DequantizeLinear(%w, %scale, %zero) : tensor<2x4xf32>
  %flipped = onnx.Transpose(%weight) : tensor<4x2xf32>
  %product = onnx.MatMul(%real, %flipped) : tensor<2x3x2xf32>
  %sum = onnx.Add(%product, %bias) : tensor<2x3x2xf32>
  %y = onnx.QuantizeLinear(%sum, %scale, %zero) : tensor<2x3x2xui8>
  return %y : tensor<2x3x2xui8>
}

// Half a step of the bias would be lost.
// CHECK-LABEL: @coarse_sums
func.func @coarse_sums(%x: tensor<1x4xui8>, %w: tensor<4x1xui8>) -> tensor<1x1xui8> {
  // CHECK:      %[[PRODUCT:.*]] = onnx.Gemm(%real, %weight) :
  // CHECK-NEXT: onnx.Add(%[[PRODUCT]], %bias)
  %scale = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %zero = onnx.Constant #prim.dense<u8[] [3]> : tensor<ui8>
  %bias = onnx.Constant #prim.dense<f32[1] [0.5]> : tensor<1xf32>
  %real = onnx.DequantizeLinear(%x, %scale, %zero) : tensor<1x4xf32>
  %weight = onnx.DequantizeLinear(%w, %scale, %zero) : tensor<4x1xf32>
  %sum = onnx.Gemm(%real, %weight, %bias) : tensor<1x1xf32>
  %y = onnx.QuantizeLinear(%sum, %scale, %zero) : tensor<1x1xui8>
  return %y : tensor<1x1xui8>
}

// CHECK-LABEL: @bias_beyond_i32
func.func @bias_beyond_i32(%x: tensor<1x1x4xui8>, %w: tensor<1x1x1xui8>) -> tensor<1x1x4xui8> {
  // CHECK:      %[[SUMS:.*]] = onnx.ConvInteger(%x, %w, %zero, %zero)
  // CHECK:      %[[REAL:.*]] = onnx.DequantizeLinear(%[[SUMS]],
  // CHECK:      onnx.Add(%[[REAL]],
  %scale = onnx.Constant #prim.dense<f32[] [0.125]> : tensor<f32>
  %tiny = onnx.Constant #prim.dense<f32[] [1.0e-9]> : tensor<f32>
  %zero = onnx.Constant #prim.dense<u8[] [3]> : tensor<ui8>
  %bias = onnx.Constant #prim.dense<f32[1] [1.0]> : tensor<1xf32>
  %real = onnx.DequantizeLinear(%x, %scale, %zero) : tensor<1x1x4xf32>
  %weight = onnx.DequantizeLinear(%w, %tiny, %zero) : tensor<1x1x1xf32>
  %sum = onnx.Conv(%real, %weight, %bias) : tensor<1x1x4xf32>
  %y = onnx.QuantizeLinear(%sum, %scale, %zero) : tensor<1x1x4xui8>
  return %y : tensor<1x1x4xui8>
}

// CHECK-LABEL: @float_activations
func.func @float_activations(%x: tensor<3x4xf32>, %w: tensor<2x4xi8>, %scales: tensor<2xf32>) -> tensor<3x2xf32> {
  // CHECK: %y = onnx.Gemm(%x, %weight) {transB = 1}
  %weight = onnx.DequantizeLinear(%w, %scales) {axis = 0} : tensor<2x4xf32>
  %flipped = onnx.Transpose(%weight) : tensor<4x2xf32>
  %y = onnx.MatMul(%x, %flipped) : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
