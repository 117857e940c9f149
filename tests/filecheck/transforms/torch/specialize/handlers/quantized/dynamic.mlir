// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// The integers and their parameters become operands.
// CHECK-LABEL: @int8(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.5 :
// CHECK:       %[[PLAIN:.*]] = quantized.linear_dynamic.unpacked(%x, %{{.*}}, %[[SCALE]], {{.*}} : tensor<2x4xf32>
// CHECK:       %[[OTHER:.*]] = quantized.linear_dynamic.unpacked(
// CHECK:       %[[RELU:.*]] = aten.relu(%[[OTHER]])
// CHECK:       return %[[PLAIN]], %[[RELU]]
func.func @int8(%x: tensor<2x3xf32>, %levels: tensor<4x3xi8>, %bias: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %scale = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %weight = aten._make_per_tensor_quantized_tensor(%levels, %scale, %zero) {saved = true} : !prim.tensor
  %packed = quantized.linear_prepack(%weight, %bias) : !prim.object<"__torch__.torch.classes.quantized.LinearPackedParamsBase">
  %yes = prim.constant true : !prim.bool
  %y = quantized.linear_dynamic(%x, %packed, %yes) : !prim.tensor
  %z = quantized.linear_relu_dynamic(%x, %packed) : !prim.tensor
  return %y, %z : !prim.tensor, !prim.tensor
}

// -----

// The weight is rounded to f16, and the product is in f32.
// CHECK-LABEL: @half(
// CHECK:       %[[WIDE:.*]] = quantized.round_to_half({{.*}} : tensor<4x3xf32>
// CHECK:       aten.linear(%x, %[[WIDE]], %bias)
// CHECK:       aten.relu(
// CHECK:       aten.linear(%x,
// CHECK:       %[[UNPACKED:.*]] = quantized.round_to_half({{.*}} : tensor<4x3xf32>
// CHECK:       return {{.*}}, %[[UNPACKED]] :
func.func @half(%x: tensor<2x3xf32>, %weight: tensor<4x3xf32>, %bias: tensor<4xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %packed = quantized.linear_prepack_fp16(%weight, %bias) : !prim.object<"__torch__.torch.classes.quantized.LinearPackedParamsBase">
  %y = quantized.linear_dynamic_fp16(%x, %packed) : !prim.tensor
  %relu = quantized.linear_relu_dynamic_fp16(%x, %packed) : !prim.tensor
  %direct = quantized.linear_dynamic_fp16_unpacked_weight(%x, %weight, %bias) : !prim.tensor
  %rounded, %same = quantized.linear_unpack_fp16(%packed) : !prim.tensor, !prim.optional<!prim.tensor>
  return %y, %relu, %direct, %rounded : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// -----

// The result goes to the grid of the input.
// CHECK-LABEL: @convolution(
// CHECK:       %[[SCALE:.*]], %[[ZERO:.*]] = aten._choose_qparams_per_tensor(%x,
// CHECK:       quantized_decomposed.quantize_per_tensor(%x, %[[SCALE]], %[[ZERO]],
// CHECK:       %[[REAL:.*]] = aten.convolution(
// CHECK:       %[[LEVELS:.*]] = quantized_decomposed.quantize_per_tensor(%[[REAL]], %[[SCALE]], %[[ZERO]],
// CHECK:       quantized_decomposed.dequantize_per_tensor(%[[LEVELS]], %[[SCALE]], %[[ZERO]], {{.*}} : tensor<1x4x5x5xf32>
func.func @convolution(%x: tensor<1x3x3x3xf32>, %levels: tensor<4x3x1x1xi8>, %bias: tensor<4xf32>) -> !prim.tensor {
  %scale = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %weight = aten._make_per_tensor_quantized_tensor(%levels, %scale, %zero) {saved = true} : !prim.tensor
  %one = prim.constant 1 : !prim.int
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %packed = quantized.conv2d_prepack(%weight, %bias, %ones, %ones, %ones, %one) : !prim.object<"__torch__.torch.classes.quantized.Conv2dPackedParamsBase">
  %y = quantized.conv2d_dynamic(%x, %packed) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Signed levels of seven bits lie 64 lower.
// CHECK-LABEL: @signed(
// CHECK:       %[[SCALE:.*]], %{{.*}} = aten._choose_qparams_per_tensor(%x,
// CHECK:       %[[MIDDLE:.*]] = prim.constant 64 :
// CHECK:       %[[ZERO:.*]] = aten.sub.int(%{{.*}}, %[[MIDDLE]])
// CHECK:       quantized_decomposed.quantize_per_tensor(%x, %[[SCALE]], %[[ZERO]], {{.*}} : tensor<3xi8>
func.func @signed(%x: tensor<3xf32>) -> !prim.tensor {
  %yes = prim.constant true : !prim.bool
  %qint8 = prim.constant 12 : !prim.int
  %levels = aten.quantize_per_tensor_dynamic(%x, %qint8, %yes) : !prim.tensor
  %y = aten.dequantize.self(%levels) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK: a weight is quantized by output, and not along its axis 1
func.func @by_column(%x: tensor<2x3xf32>, %levels: tensor<4x3xi8>, %bias: tensor<4xf32>, %scales: tensor<3xf64>, %zeros: tensor<3xi64>) -> !prim.tensor {
  %axis = prim.constant 1 : !prim.int
  %weight = aten._make_per_channel_quantized_tensor(%levels, %scales, %zeros, %axis) : !prim.tensor
  %packed = quantized.linear_prepack(%weight, %bias) : !prim.object<"__torch__.torch.classes.quantized.LinearPackedParamsBase">
  %y = quantized.linear_dynamic(%x, %packed) : !prim.tensor
  return %y : !prim.tensor
}
