// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @float_weight
func.func @float_weight(%x: tensor<1x1x4xui8>, %scale: tensor<f32>, %w: tensor<1x1x1xf32>) -> tensor<1x1x4xf32> {
  // CHECK:      %[[FENCE:.*]] = onnx.Max(%real, %real)
  // CHECK-NEXT: onnx.Conv(%[[FENCE]], %w)
  %real = onnx.DequantizeLinear(%x, %scale) : tensor<1x1x4xf32>
  %y = onnx.Conv(%real, %w) : tensor<1x1x4xf32>
  return %y : tensor<1x1x4xf32>
}

// CHECK-LABEL: @scales_along_the_sum
func.func @scales_along_the_sum(%x: tensor<1x2xui8>, %scale: tensor<f32>, %w: tensor<2x2xui8>, %scales: tensor<2xf32>) -> tensor<1x2xf32> {
  // CHECK: onnx.Max(%real, %real)
  %real = onnx.DequantizeLinear(%x, %scale) : tensor<1x2xf32>
  %weight = onnx.DequantizeLinear(%w, %scales) {axis = 0} : tensor<2x2xf32>
  %y = onnx.MatMul(%real, %weight) : tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

// Whoever marked the second has asked for the faster kernel.
// CHECK-LABEL: @float_activations
func.func @float_activations(%x: tensor<1x2xf32>, %w: tensor<2x2xi8>, %scale: tensor<f32>) -> (tensor<1x2xf32>, tensor<1x2xf32>) {
  // CHECK:      %[[FENCE:.*]] = onnx.Max(%weight, %weight)
  // CHECK-NEXT: %a = onnx.MatMul(%x, %[[FENCE]])
  // CHECK-NEXT: %b = onnx.MatMul(%x, %marked)
  %weight = onnx.DequantizeLinear(%w, %scale) : tensor<2x2xf32>
  %marked = onnx.DequantizeLinear(%w, %scale) {torchdown.guarded = true} : tensor<2x2xf32>
  %a = onnx.MatMul(%x, %weight) : tensor<1x2xf32>
  %b = onnx.MatMul(%x, %marked) : tensor<1x2xf32>
  return %a, %b : tensor<1x2xf32>, tensor<1x2xf32>
}

// CHECK-LABEL: @two_grids
func.func @two_grids(%x: tensor<4xui8>, %first: tensor<f32>, %second: tensor<f32>) -> tensor<4xui8> {
  // CHECK:      %[[FENCE:.*]] = onnx.Max(%real, %real)
  // CHECK-NEXT: onnx.QuantizeLinear(%[[FENCE]], %second)
  %real = onnx.DequantizeLinear(%x, %first) : tensor<4xf32>
  %y = onnx.QuantizeLinear(%real, %second) : tensor<4xui8>
  return %y : tensor<4xui8>
}

// CHECK-LABEL: @scales_far_apart
func.func @scales_far_apart(%x: tensor<4xui8>) -> (tensor<4xui8>, tensor<4xui8>) {
  // CHECK:      %[[FENCE:.*]] = onnx.Max(%square, %square)
  // CHECK-NEXT: %a = onnx.QuantizeLinear(%[[FENCE]], %tiny, %zero)
  // CHECK-NEXT: %b = onnx.QuantizeLinear(%square, %scale, %zero)
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %tiny = onnx.Constant #prim.dense<f32[] [1.0e-7]> : tensor<f32>
  %zero = onnx.Constant #prim.dense<u8[] [3]> : tensor<ui8>
  %real = onnx.DequantizeLinear(%x, %scale, %zero) : tensor<4xf32>
  %square = onnx.Mul(%real, %real) : tensor<4xf32>
  %a = onnx.QuantizeLinear(%square, %tiny, %zero) : tensor<4xui8>
  %b = onnx.QuantizeLinear(%square, %scale, %zero) : tensor<4xui8>
  return %a, %b : tensor<4xui8>, tensor<4xui8>
}

// CHECK-LABEL: @dilated_average
func.func @dilated_average(%x: tensor<1x1x4xui8>, %scale: tensor<f32>) -> (tensor<1x1x2xf32>, tensor<1x1x2xf32>) {
  // CHECK:      %[[FENCE:.*]] = onnx.Max(%real, %real)
  // CHECK-NEXT: %a = onnx.AveragePool(%[[FENCE]])
  // CHECK-NEXT: %b = onnx.AveragePool(%real)
  %real = onnx.DequantizeLinear(%x, %scale) : tensor<1x1x4xf32>
  %a = onnx.AveragePool(%real) {kernel_shape = [2], dilations = [2]} : tensor<1x1x2xf32>
  %b = onnx.AveragePool(%real) {kernel_shape = [3]} : tensor<1x1x2xf32>
  return %a, %b : tensor<1x1x2xf32>, tensor<1x1x2xf32>
}

// CHECK-LABEL: @negative_scale
func.func @negative_scale(%x: tensor<4xf32>) -> tensor<4xui8> {
  // CHECK: onnx.Max(%positive, %positive)
  %scale = onnx.Constant #prim.dense<f32[] [-0.5]> : tensor<f32>
  %positive = onnx.Relu(%x) : tensor<4xf32>
  %y = onnx.QuantizeLinear(%positive, %scale) : tensor<4xui8>
  return %y : tensor<4xui8>
}

// CHECK-LABEL: @pooled_sums
func.func @pooled_sums(%x: tensor<1x1x4xi32>, %scale: tensor<f32>) -> tensor<1x1x3xf32> {
  // CHECK:      %[[FENCE:.*]] = onnx.Max
  // CHECK-NEXT: onnx.MaxPool(%[[FENCE]])
  %real = onnx.DequantizeLinear(%x, %scale) : tensor<1x1x4xf32>
  %y = onnx.MaxPool(%real) {kernel_shape = [2]} : tensor<1x1x3xf32>
  return %y : tensor<1x1x3xf32>
}

// The integer kernel gets only tensors with elements.
// CHECK-LABEL: @softmax
func.func @softmax(%x: tensor<?x4xui8>, %full: tensor<2x4xui8>) -> (tensor<?x4xui8>, tensor<?x4xf32>, tensor<2x4xf32>) {
  // CHECK:      onnx.If
  // CHECK:        onnx.DequantizeLinear
  // CHECK-NEXT:   onnx.Softmax
  // CHECK-NEXT:   onnx.QuantizeLinear
  // CHECK:      %[[FENCE:.*]] = onnx.Max(%real, %real)
  // CHECK-NEXT: %fenced = onnx.Softmax(%[[FENCE]])
  // CHECK:      %plain = onnx.Softmax(%known)
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %zero = onnx.Constant #prim.dense<u8[] [0]> : tensor<ui8>
  %real = onnx.DequantizeLinear(%x, %scale, %zero) : tensor<?x4xf32>
  %shares = onnx.Softmax(%real) : tensor<?x4xf32>
  %y = onnx.QuantizeLinear(%shares, %scale, %zero) : tensor<?x4xui8>
  %fenced = onnx.Softmax(%real) {axis = 0} : tensor<?x4xf32>
  %known = onnx.DequantizeLinear(%full, %scale) : tensor<2x4xf32>
  %plain = onnx.Softmax(%known) : tensor<2x4xf32>
  return %y, %fenced, %plain : tensor<?x4xui8>, tensor<?x4xf32>, tensor<2x4xf32>
}
