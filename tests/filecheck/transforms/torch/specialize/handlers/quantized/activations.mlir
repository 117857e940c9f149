// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// The bounds become levels: 6 is 12 steps above the zero point.
// CHECK-LABEL: @relu6(
// CHECK:       %[[TOP:.*]] = prim.constant 15 :
// CHECK:       %[[LEVELS:.*]] = aten.clamp(%{{[^,]*}}, %{{[^,]*}}, %[[TOP]]) : tensor<4xui8>
// CHECK:       quantized_decomposed.dequantize_per_tensor(%[[LEVELS]],
func.func @relu6(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = quantized.relu6(%q) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// No level is negative, so there is nothing to clamp.
// CHECK-LABEL: @idle_relu(
// CHECK-NOT:   aten.clamp
// CHECK:       return
func.func @idle_relu(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %zero) : !prim.tensor
  %r = aten.relu(%q) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// An aten op rounds to its operand's scale.
// CHECK-LABEL: @same_grid(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.5 :
// CHECK:       %[[REAL:.*]] = aten.gelu(
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[REAL]], %[[SCALE]],
func.func @same_grid(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = aten.gelu(%q) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The range of tanh is known, and so is its scale.
// CHECK-LABEL: @fixed_grid(
// CHECK:       %[[REAL:.*]] = aten.tanh(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.0078125 :
// CHECK:       %[[MIDDLE:.*]] = prim.constant 128 :
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[REAL]], %[[SCALE]], %[[MIDDLE]],
func.func @fixed_grid(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = aten.tanh(%q) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// There is no such scale for 32 bits.
func.func @no_fixed_grid(%x: tensor<4xi32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  // expected-error @+1 {{is not supported on a quantized tensor}}
  %r = aten.tanh(%q) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Each of these rounds to the scale that it is given.
// CHECK-LABEL: @given_grid(
// CHECK:       %[[LEAKY:.*]] = aten.leaky_relu(
// CHECK:       %[[FIRST:.*]] = prim.constant 0.25 :
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[LEAKY]], %[[FIRST]],
// CHECK:       %[[SOFT:.*]] = aten.softmax.int(
// CHECK:       %[[SECOND:.*]] = prim.constant 1.25 :
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[SOFT]], %[[SECOND]],
func.func @given_grid(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %factor = prim.constant 1.25 : !prim.float
  %no = prim.constant false : !prim.bool
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %leaky = quantized.leaky_relu(%q, %half, %no, %quarter, %three) : !prim.tensor
  %r = quantized.softmax(%leaky, %zero, %factor, %zero) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The weight's level nearest to 1 stands for 1.25, so positive values grow by a quarter.
// CHECK-LABEL: @prelu(
// CHECK:       %[[PRELU:.*]] = aten.prelu(
// CHECK:       %[[POSITIVE:.*]] = aten.relu(
// CHECK:       %[[GAIN:.*]] = prim.constant 0.25 :
// CHECK:       aten.add.Tensor(%[[PRELU]], %[[POSITIVE]], %[[GAIN]])
func.func @prelu(%x: tensor<4xui8>, %w: tensor<1xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %factor = prim.constant 1.25 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %slope = aten._make_per_tensor_quantized_tensor(%w, %factor, %three) : !prim.tensor
  %r = quantized.prelu(%q, %slope, %half, %three) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Even in training it gives its operand, with the old scale.
// CHECK-LABEL: @dropout(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.5 :
// CHECK-NOT:   dropout
// CHECK:       quantized_decomposed.dequantize_per_tensor(%{{[^,]*}}, %[[SCALE]],
func.func @dropout(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %yes = prim.constant true : !prim.bool
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = quantized.dropout(%q, %quarter, %zero, %half, %yes) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}
