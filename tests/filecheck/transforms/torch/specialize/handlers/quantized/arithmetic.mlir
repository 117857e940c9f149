// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// The ReLU comes after the rounding, as a clamp at the zero point.
// CHECK-LABEL: @add_relu(
// CHECK:       %[[SUM:.*]] = aten.add.Tensor(
// CHECK:       %[[POINT:.*]] = prim.constant 10 :
// CHECK:       %[[LEVELS:.*]] = quantized_decomposed.quantize_per_tensor(%[[SUM]], %{{[^,]*}}, %[[POINT]],
// CHECK:       aten.clamp(%[[LEVELS]], %[[POINT]]
func.func @add_relu(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %three = prim.constant 3 : !prim.int
  %ten = prim.constant 10 : !prim.int
  %a = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %b = aten._make_per_tensor_quantized_tensor(%z, %half, %three) : !prim.tensor
  %sum = quantized.add_relu(%a, %b, %quarter, %ten) : !prim.tensor
  %y = aten.dequantize.self(%sum) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A product of matrices is done in floats.
// CHECK-LABEL: @matmul(
// CHECK:       %[[PRODUCT:.*]] = aten.matmul({{.*}} : tensor<2x2xf32>
// CHECK:       %[[SCALE:.*]] = prim.constant 0.25 :
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[PRODUCT]], %[[SCALE]],
func.func @matmul(%x: tensor<2x2xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %product = quantized.matmul(%q, %q, %quarter, %zero) : !prim.tensor
  %y = aten.dequantize.self(%product) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The result takes the scale of `out`, and is written to it.
// CHECK-LABEL: @out(
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.25 :
// CHECK:       %[[LEVELS:.*]] = quantized_decomposed.quantize_per_tensor(%[[PRODUCT]], %[[SCALE]],
// CHECK:       aten.copy_(%{{[^,]*}}, %[[LEVELS]]
func.func @out(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %out = aten._make_per_tensor_quantized_tensor(%z, %quarter, %three) : !prim.tensor
  %written = quantized.mul.out(%q, %q, %out) : !prim.tensor
  %y = aten.dequantize.self(%out) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @out_of_another_rank(%x: tensor<4xui8>, %z: tensor<1x4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %out = aten._make_per_tensor_quantized_tensor(%z, %half, %three) : !prim.tensor
  // expected-error @+1 {{a quantized out= tensor must have the shape of the result}}
  %written = quantized.mul.out(%q, %q, %out) : !prim.tensor
  %y = aten.dequantize.self(%out) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Adding 1 moves the zero point down by two steps, and keeps the integers.
// CHECK-LABEL: @shifted(
// CHECK-NOT:   aten.add
// CHECK:       %[[POINT:.*]] = prim.constant 8 :
// CHECK:       quantized_decomposed.dequantize_per_tensor(%{{[^,]*}}, %{{[^,]*}}, %[[POINT]],
func.func @shifted(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %one = prim.constant 1 : !prim.int
  %ten = prim.constant 10 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %ten) : !prim.tensor
  %sum = quantized.add.Scalar2(%one, %q) : !prim.tensor
  %y = aten.dequantize.self(%sum) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The zero point would be -17, so 255 steps must span 272.
// CHECK-LABEL: @spread(
// CHECK:       %[[SUM:.*]] = aten.add.Scalar(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.5333{{.*}}
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[SUM]], %[[SCALE]],
func.func @spread(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %ten = prim.constant 10 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %sum = quantized.add_scalar(%q, %ten) : !prim.tensor
  %y = aten.dequantize.self(%sum) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A negative factor mirrors the levels and the zero point.
// CHECK-LABEL: @mirrored(
// CHECK:       aten.rsub.Scalar({{.*}} : tensor<4xi32>
// CHECK:       %[[POINT:.*]] = prim.constant 252 :
// CHECK:       quantized_decomposed.dequantize_per_tensor(%{{[^,]*}}, %{{[^,]*}}, %[[POINT]],
func.func @mirrored(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %minus_two = prim.constant -2 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %product = quantized.mul_scalar(%q, %minus_two) : !prim.tensor
  %y = aten.dequantize.self(%product) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A scale cannot be 0, so the integers are.
// CHECK-LABEL: @times_zero(
// CHECK:       %[[ZEROS:.*]] = aten.zeros_like(
// CHECK:       %[[SCALE:.*]] = prim.constant 1.0 :
// CHECK:       quantized_decomposed.dequantize_per_tensor(%[[ZEROS]], %[[SCALE]],
func.func @times_zero(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %product = quantized.mul_scalar(%q, %zero) : !prim.tensor
  %y = aten.dequantize.self(%product) : !prim.tensor
  return %y : !prim.tensor
}
