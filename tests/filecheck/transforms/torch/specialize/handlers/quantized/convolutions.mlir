// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// The stride comes from the packed weights.
// CHECK-LABEL: @packed_settings(
// CHECK:       %[[REAL:.*]] = aten.convolution({{.*}} : tensor<1x3x2x2xf32>
// CHECK:       %[[SCALE:.*]] = prim.constant 0.25 :
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[REAL]], %[[SCALE]],
func.func @packed_settings(%x: tensor<1x2x4x4xui8>, %w: tensor<3x2x1x1xi8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %three = prim.constant 3 : !prim.int
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %zeros = prim.constant [0, 0] : !prim.list<!prim.int>
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %weight = aten._make_per_tensor_quantized_tensor(%w, %half, %zero) : !prim.tensor
  %packed = quantized.conv2d_prepack(%weight, %none, %twos, %zeros, %ones, %one) : !prim.object<"Conv2dPackedParamsBase">
  %r = quantized.conv2d.new(%q, %packed, %quarter, %zero) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The sum is rounded, and the convolution is not.
// CHECK-LABEL: @fused_sum(
// CHECK:       %[[REAL:.*]] = aten.convolution(
// CHECK:       %[[SUM:.*]] = aten.add.Tensor(%[[REAL]],
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[SUM]],
func.func @fused_sum(%x: tensor<1x2x4x4xui8>, %w: tensor<3x2x1x1xi8>, %z: tensor<1x3x2x2xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %three = prim.constant 3 : !prim.int
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %zeros = prim.constant [0, 0] : !prim.list<!prim.int>
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %other = aten._make_per_tensor_quantized_tensor(%z, %half, %three) : !prim.tensor
  %weight = aten._make_per_tensor_quantized_tensor(%w, %half, %zero) : !prim.tensor
  %packed = quantized.conv2d_prepack(%weight, %none, %twos, %zeros, %ones, %one) : !prim.object<"Conv2dPackedParamsBase">
  %r = quantized.conv2d_add(%q, %other, %packed, %quarter, %zero) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// PyTorch packs one axis as two. The first goes again.
// CHECK-LABEL: @one_axis(
// CHECK:       aten.squeeze.dim({{.*}} : tensor<3x2x1xi8>
// CHECK:       aten.convolution({{.*}} : tensor<1x3x2xf32>
func.func @one_axis(%x: tensor<1x2x4xui8>, %w: tensor<3x2x1x1xi8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %three = prim.constant 3 : !prim.int
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %zeros = prim.constant [0, 0] : !prim.list<!prim.int>
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %weight = aten._make_per_tensor_quantized_tensor(%w, %half, %zero) : !prim.tensor
  %packed = quantized.conv2d_prepack(%weight, %none, %twos, %zeros, %ones, %one) : !prim.object<"Conv2dPackedParamsBase">
  %r = quantized.conv1d(%q, %packed, %quarter, %zero) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The weight and the settings can be read back.
// CHECK-LABEL: @unpacked(
// CHECK-NOT:   quantized.conv2d
// CHECK:       return {{.*}} : tensor<3x2x1x1xf32>, tensor<2x2xf32>
func.func @unpacked(%w: tensor<3x2x1x1xi8>) -> (!prim.tensor, !prim.tensor) {
  %half = prim.constant 0.5 : !prim.float
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %zeros = prim.constant [0, 0] : !prim.list<!prim.int>
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %weight = aten._make_per_tensor_quantized_tensor(%w, %half, %zero) : !prim.tensor
  %packed = quantized.conv2d_prepack(%weight, %none, %twos, %zeros, %ones, %one) : !prim.object<"Conv2dPackedParamsBase">
  %same, %bias = quantized.conv2d_unpack(%packed) : !prim.tensor, !prim.tensor
  %stride = quantized.conv2d_stride(%packed) : !prim.list<!prim.int>
  %y = aten.dequantize.self(%same) : !prim.tensor
  %z = aten.zeros(%stride) : !prim.tensor
  return %y, %z : !prim.tensor, !prim.tensor
}

// -----

func.func @too_few_axes(%x: tensor<1x2x4x4xui8>, %w: tensor<3x2x1x1xi8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %three = prim.constant 3 : !prim.int
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %zeros = prim.constant [0, 0] : !prim.list<!prim.int>
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %weight = aten._make_per_tensor_quantized_tensor(%w, %half, %zero) : !prim.tensor
  %packed = quantized.conv2d_prepack(%weight, %none, %twos, %zeros, %ones, %one) : !prim.object<"Conv2dPackedParamsBase">
  // expected-error @+1 {{needs the packed weights of a convolution over 3 axes}}
  %r = quantized.conv3d.new(%q, %packed, %quarter, %zero) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @uneven_settings(%w: tensor<3x2x1x1xi8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %just_zero = prim.constant [0] : !prim.list<!prim.int>
  %weight = aten._make_per_tensor_quantized_tensor(%w, %half, %zero) : !prim.tensor
  // expected-error @+1 {{needs a stride, a padding and a dilation for each axis}}
  %packed = quantized.conv2d_prepack(%weight, %none, %twos, %just_zero, %ones, %one) : !prim.object<"Conv2dPackedParamsBase">
  %y, %bias = quantized.conv2d_unpack(%packed) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}
