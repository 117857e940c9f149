// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// An average is taken in floats, and keeps the scale.
// CHECK-LABEL: @average(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.5 :
// CHECK:       %[[REAL:.*]] = aten.avg_pool2d({{.*}} : tensor<1x2x2x2xf32>
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[REAL]], %[[SCALE]],
func.func @average(%x: tensor<1x2x4x4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = aten.avg_pool2d(%q, %twos) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A mean over the image is a pool, which runtimes have on integers.
// CHECK-LABEL: @spatial_mean(
// CHECK:       %[[REAL:.*]] = aten.adaptive_avg_pool2d(
// CHECK:       %[[LEVELS:.*]] = quantized_decomposed.quantize_per_tensor(%[[REAL]],
// CHECK:       aten.flatten.using_ints(%[[LEVELS]], {{.*}} : tensor<1x2xui8>
func.func @spatial_mean(%x: tensor<1x2x4x4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %spatial = prim.constant [2, 3] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = aten.mean.dim(%q, %spatial) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Any other mean stays one.
// CHECK-LABEL: @other_mean(
// CHECK:       aten.mean.dim({{.*}} : tensor<1x4x4xf32>
func.func @other_mean(%x: tensor<1x2x4x4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %just_one = prim.constant [1] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = aten.mean.dim(%q, %just_one) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @no_batch(%x: tensor<1x2x4x4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %size = prim.constant [1, 1, 1] : !prim.list<!prim.int>
  // expected-error @+1 {{needs a batch axis}}
  %r = aten.adaptive_avg_pool3d(%q, %size) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The largest level is the largest value.
// CHECK-LABEL: @maximum(
// CHECK:       aten.max_pool2d({{.*}} : tensor<1x2x2x2xui8>
func.func @maximum(%x: tensor<1x2x4x4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = aten.quantized_max_pool2d(%q, %twos) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Only blending needs floats.
// CHECK-LABEL: @resized(
// CHECK:       aten.upsample_nearest2d({{.*}} : tensor<1x2x8x8xui8>
// CHECK:       aten.upsample_bilinear2d({{.*}} : tensor<1x2x2x2xf32>
func.func @resized(%x: tensor<1x2x4x4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %no = prim.constant false : !prim.bool
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %eights = prim.constant [8, 8] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %large = aten.upsample_nearest2d(%q, %eights) : !prim.tensor
  %r = aten.upsample_bilinear2d(%large, %twos, %no) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A factor of 1.25 is safe where the size grows.
// CHECK-LABEL: @fraction(
// CHECK:       aten.upsample_nearest2d.vec({{.*}} : tensor<1x2x5x5xui8>
func.func @fraction(%x: tensor<1x2x4x4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %factor = prim.constant 1.25 : !prim.float
  %none = prim.constant none : !prim.none
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %factors = prim.list(%factor, %factor) : !prim.list<!prim.float>
  %r = aten.upsample_nearest2d.vec(%q, %none, %factors) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Here the size stays.
func.func @lost_fraction(%x: tensor<1x2x3x3xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %factor = prim.constant 1.25 : !prim.float
  %none = prim.constant none : !prim.none
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %factors = prim.list(%factor, %factor) : !prim.list<!prim.float>
  // expected-error @+1 {{scales a quantized tensor by a factor at which PyTorch's kernels disagree}}
  %r = aten.upsample_nearest2d.vec(%q, %none, %factors) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}
