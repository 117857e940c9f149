// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Sizes are those of the integers.
// CHECK-LABEL: @count(
// CHECK:       %[[ANSWER:.*]] = prim.constant 4 :
// CHECK:       aten.full(%{{[^,]*}}, %[[ANSWER]]
func.func @count(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %answer = aten.numel(%q) : !prim.int
  %y = aten.full(%twos, %answer) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @is_quantized(
// CHECK:       %[[ANSWER:.*]] = prim.constant true :
// CHECK:       aten.full(%{{[^,]*}}, %[[ANSWER]]
func.func @is_quantized(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %answer = prim.is_quantized(%q) : !prim.bool
  %y = aten.full(%twos, %answer) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The type is quint8, and not that of the integers.
// CHECK-LABEL: @dtype(
// CHECK:       %[[ANSWER:.*]] = prim.constant 13 :
// CHECK:       aten.full(%{{[^,]*}}, %[[ANSWER]]
func.func @dtype(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %answer = prim.dtype(%q) : !prim.int
  %y = aten.full(%twos, %answer) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// 1 is per_channel_affine.
// CHECK-LABEL: @scheme(
// CHECK:       %[[ANSWER:.*]] = prim.constant 1 :
// CHECK:       aten.full(%{{[^,]*}}, %[[ANSWER]]
func.func @scheme(%x: tensor<2x4xi8>, %scales: tensor<2xf64>, %points: tensor<2xi64>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_channel_quantized_tensor(%x, %scales, %points, %zero) : !prim.tensor
  %answer = aten.qscheme(%q) : !prim.int
  %y = aten.full(%twos, %answer) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Values are compared, and not levels.
// CHECK-LABEL: @comparison(
// CHECK:       %[[REAL:.*]] = quantized_decomposed.dequantize_per_tensor(
// CHECK:       aten.gt.Scalar(%[[REAL]], {{.*}} : tensor<4xi1>
func.func @comparison(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %one = prim.constant 1 : !prim.int
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %y = aten.gt.Scalar(%q, %one) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// On one grid the integers decide.
// CHECK-LABEL: @equal_on_one_grid(
// CHECK-NOT:   dequantize
// CHECK:       %[[ANSWER:.*]] = aten.equal(
// CHECK:       aten.full(%{{[^,]*}}, %[[ANSWER]]
func.func @equal_on_one_grid(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %a = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %b = aten._make_per_tensor_quantized_tensor(%z, %half, %three) : !prim.tensor
  %answer = aten.equal(%a, %b) : !prim.bool
  %y = aten.full(%twos, %answer) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Tensors with different scales are never equal.
// CHECK-LABEL: @equal_on_two_grids(
// CHECK:       %[[ANSWER:.*]] = prim.constant false :
// CHECK:       aten.full(%{{[^,]*}}, %[[ANSWER]]
func.func @equal_on_two_grids(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %a = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %b = aten._make_per_tensor_quantized_tensor(%z, %quarter, %three) : !prim.tensor
  %answer = aten.equal(%a, %b) : !prim.bool
  %y = aten.full(%twos, %answer) : !prim.tensor
  return %y : !prim.tensor
}
