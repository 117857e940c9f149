// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Tensors on one grid are joined as integers.
// CHECK-LABEL: @one_grid(
// CHECK:       %[[LEVELS:.*]] = aten.cat({{.*}} : tensor<8xui8>
// CHECK:       quantized_decomposed.dequantize_per_tensor(%[[LEVELS]],
func.func @one_grid(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %a = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %b = aten._make_per_tensor_quantized_tensor(%z, %half, %three) : !prim.tensor
  %both = prim.list(%a, %b) : !prim.list<!prim.tensor>
  %r = aten.cat(%both, %zero) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Others are joined as floats, and take the first one's scale.
// CHECK-LABEL: @two_grids(
// CHECK:       %[[FIRST:.*]] = prim.constant 0.5 :
// CHECK:       %[[REAL:.*]] = aten.stack({{.*}} : tensor<2x4xf32>
// CHECK:       quantized_decomposed.quantize_per_tensor(%[[REAL]], %[[FIRST]],
func.func @two_grids(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %a = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %b = aten._make_per_tensor_quantized_tensor(%z, %quarter, %three) : !prim.tensor
  %both = prim.list(%a, %b) : !prim.list<!prim.tensor>
  %r = aten.stack(%both, %zero) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A new scale costs one rounding of the whole.
// CHECK-LABEL: @new_grid(
// CHECK:       %[[LEVELS:.*]] = aten.cat({{.*}} : tensor<8xui8>
// CHECK:       quantized_decomposed.dequantize_per_tensor(%[[LEVELS]],
// CHECK:       %[[SCALE:.*]] = prim.constant 0.25 :
// CHECK:       quantized_decomposed.quantize_per_tensor(%{{[^,]*}}, %[[SCALE]],
func.func @new_grid(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %a = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %b = aten._make_per_tensor_quantized_tensor(%z, %half, %three) : !prim.tensor
  %both = prim.list(%a, %b) : !prim.list<!prim.tensor>
  %r = quantized.cat(%both, %zero, %quarter, %none) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The result is written to `out`.
// CHECK-LABEL: @out(
// CHECK:       %[[LEVELS:.*]] = aten.cat({{.*}} : tensor<8xui8>
// CHECK:       aten.copy_(%{{[^,]*}}, %[[LEVELS]]
func.func @out(%x: tensor<4xui8>, %z: tensor<4xui8>, %room: tensor<8xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %a = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %b = aten._make_per_tensor_quantized_tensor(%z, %half, %three) : !prim.tensor
  %out = aten._make_per_tensor_quantized_tensor(%room, %half, %three) : !prim.tensor
  %both = prim.list(%a, %b) : !prim.list<!prim.tensor>
  %r = quantized.cat_out(%both, %zero, %out) : !prim.tensor
  %y = aten.dequantize.self(%out) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @plain_item(%x: tensor<4xui8>, %b: tensor<4xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %a = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %both = prim.list(%a, %b) : !prim.list<!prim.tensor>
  // expected-error @+1 {{needs a quantized tensor, and gets a plain one}}
  %r = aten.cat(%both, %zero) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}
