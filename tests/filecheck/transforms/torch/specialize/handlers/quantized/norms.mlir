// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// The statistics stay floats, and the ReLU clamps the levels.
// CHECK-LABEL: @batch_norm(
// CHECK:       %[[REAL:.*]] = aten.batch_norm(%{{[^,]*}}, %w, %bias, %mean, %var,
// CHECK:       %[[LEVELS:.*]] = quantized_decomposed.quantize_per_tensor(%[[REAL]],
// CHECK:       aten.clamp(%[[LEVELS]],
func.func @batch_norm(%x: tensor<1x2x4x4xui8>, %w: tensor<2xf32>, %bias: tensor<2xf32>, %mean: tensor<2xf32>, %var: tensor<2xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %eps = prim.constant 1.0e-5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %ten = prim.constant 10 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = quantized.batch_norm2d_relu(%q, %w, %bias, %mean, %var, %eps, %quarter, %ten) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The last two operands are the result's grid.
// CHECK-LABEL: @group_norm(
// CHECK:       %[[REAL:.*]] = aten.group_norm(%{{[^,]*}}, %{{[^,]*}}, %w, %bias,
// CHECK:       %[[SCALE:.*]] = prim.constant 0.25 :
// CHECK:       %[[POINT:.*]] = prim.constant 10 :
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[REAL]], %[[SCALE]], %[[POINT]],
func.func @group_norm(%x: tensor<1x2x4x4xui8>, %w: tensor<2xf32>, %bias: tensor<2xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %eps = prim.constant 1.0e-5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %ten = prim.constant 10 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = quantized.group_norm(%q, %two, %w, %bias, %eps, %quarter, %ten) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// It has no running statistics, and uses those of its input.
// CHECK-LABEL: @instance_norm(
// CHECK-DAG:   %[[NONE:.*]] = prim.constant none
// CHECK-DAG:   %[[TRUE:.*]] = prim.constant true
// CHECK:       %[[REAL:.*]] = aten.instance_norm(%{{[^,]*}}, %w, %bias, %[[NONE]], %[[NONE]], %[[TRUE]],
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[REAL]],
func.func @instance_norm(%x: tensor<1x2x4x4xui8>, %w: tensor<2xf32>, %bias: tensor<2xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %eps = prim.constant 1.0e-5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %ten = prim.constant 10 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = quantized.instance_norm(%q, %w, %bias, %eps, %quarter, %ten) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}
