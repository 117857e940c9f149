// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// An unknown op blocks nothing if its result is not needed.
// CHECK-LABEL: @unread(
// CHECK-NOT:   aten.sin
// CHECK:       quantized_decomposed.dequantize_per_tensor(
func.func @unread(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %unread = aten.sin(%q) : !prim.tensor
  %y = aten.dequantize.self(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A write always counts.
func.func @write(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  // expected-error @+1 {{is not supported on a quantized tensor}}
  %unread = aten.sin_(%q) : !prim.tensor
  %y = aten.dequantize.self(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @custom(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  // expected-error @+1 {{rare::observe is not supported on a quantized tensor}}
  %r = prim.custom(%q) {operator = "rare::observe"} : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// An operator that the user removes hands on its operand, with the scale.
// CHECK-LABEL: @removed(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.5 :
// CHECK:       quantized_decomposed.dequantize_per_tensor(%{{[^,]*}}, %[[SCALE]],
builtin.module attributes {torchdown.remove_ops = ["rare::observe"]} {
  func.func @removed(%x: tensor<4xui8>) -> !prim.tensor {
    %half = prim.constant 0.5 : !prim.float
    %three = prim.constant 3 : !prim.int
    %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
    %r = prim.custom(%q) {operator = "rare::observe"} : !prim.tensor
    %y = aten.dequantize.self(%r) : !prim.tensor
    return %y : !prim.tensor
  }
}
