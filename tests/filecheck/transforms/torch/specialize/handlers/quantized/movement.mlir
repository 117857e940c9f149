// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Each piece keeps the scale.
// CHECK-LABEL: @pieces(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.5 :
// CHECK:       quantized_decomposed.dequantize_per_tensor(%{{[^,]*}}, %[[SCALE]], {{.*}} : tensor<2xf32>
func.func @pieces(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %pieces = aten.chunk(%q, %two) : !prim.list<!prim.tensor>
  %last = aten.__getitem__.t(%pieces, %one) : !prim.tensor
  %y = aten.dequantize.self(%last) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Indices are plain.
// CHECK-LABEL: @indices(
// CHECK:       %[[LEVELS:.*]], %[[ORDER:.*]] = aten.sort(
// CHECK:       %[[Y:.*]] = quantized_decomposed.dequantize_per_tensor(%[[LEVELS]],
// CHECK:       return %[[Y]], %[[ORDER]]
func.func @indices(%x: tensor<4xui8>) -> (!prim.tensor, !prim.tensor) {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %sorted, %order = aten.sort(%q) : !prim.tensor, !prim.tensor
  %y = aten.dequantize.self(%sorted) : !prim.tensor
  return %y, %order : !prim.tensor, !prim.tensor
}

// -----

// A plain tensor may take the shape of a quantized one.
// CHECK-LABEL: @only_its_shape(
// CHECK-NOT:   quantized_decomposed
// CHECK:       return {{.*}} : tensor<4xf32>
func.func @only_its_shape(%x: tensor<4xui8>, %plain: tensor<2x2xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %y = aten.view_as(%plain, %q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A copy leaves each element in its channel.
// CHECK-LABEL: @channels_stay(
// CHECK:       quantized_decomposed.dequantize_per_channel({{.*}} : tensor<2x4xf32>
func.func @channels_stay(%x: tensor<2x4xi8>, %scales: tensor<2xf64>, %points: tensor<2xi64>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %q = aten._make_per_channel_quantized_tensor(%x, %scales, %points, %zero) : !prim.tensor
  %r = aten.clone(%q) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @channels_move(%x: tensor<2x4xi8>, %scales: tensor<2xf64>, %points: tensor<2xi64>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %q = aten._make_per_channel_quantized_tensor(%x, %scales, %points, %zero) : !prim.tensor
  // expected-error @+1 {{is not supported on a tensor that is quantized per channel}}
  %r = aten.t(%q) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Nothing is converted to its own type, or dropped outside training.
// CHECK-LABEL: @same_type(
// CHECK-NOT:   aten.dropout
// CHECK:       %[[SCALE:.*]] = prim.constant 0.5 :
// CHECK:       quantized_decomposed.dequantize_per_tensor(%{{[^,]*}}, %[[SCALE]],
func.func @same_type(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %no = prim.constant false : !prim.bool
  %three = prim.constant 3 : !prim.int
  %quint8 = prim.constant 13 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %other = aten._make_per_tensor_quantized_tensor(%z, %quarter, %three) : !prim.tensor
  %same = aten.to.dtype(%q, %quint8) : !prim.tensor
  %like = aten.type_as(%same, %other) : !prim.tensor
  %r = aten.dropout(%like, %half, %no) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @other_type(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %f32 = prim.constant 6 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  // expected-error @+1 {{is not supported on a quantized tensor}}
  %y = aten.to.dtype(%q, %f32) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The level of 0 is the zero point.
// CHECK-LABEL: @padded(
// CHECK:       %[[POINT:.*]] = prim.constant 10 :
// CHECK:       aten.constant_pad_nd(%{{[^,]*}}, %{{[^,]*}}, %[[POINT]]) : tensor<6xui8>
func.func @padded(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %ten = prim.constant 10 : !prim.int
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %ten) : !prim.tensor
  %r = aten.pad(%q, %ones) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Other modes only move levels.
// CHECK-LABEL: @reflected(
// CHECK:       aten.pad({{.*}} : tensor<1x6xui8>
func.func @reflected(%x: tensor<1x4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %reflect = prim.constant "reflect" : !prim.str
  %three = prim.constant 3 : !prim.int
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = aten.pad(%q, %ones, %reflect) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The value becomes a level: 2 / 0.5 + 3.
// CHECK-LABEL: @filled(
// CHECK:       %[[LEVEL:.*]] = prim.constant 7 :
// CHECK:       aten.masked_fill.Scalar(%{{[^,]*}}, %mask, %[[LEVEL]])
func.func @filled(%x: tensor<4xui8>, %mask: tensor<4xi1>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = aten.masked_fill.Scalar(%q, %mask, %two) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A float source is rounded to the target's levels.
// CHECK-LABEL: @copy_of_floats(
// CHECK:       %[[LEVELS:.*]] = quantized_decomposed.quantize_per_tensor(%source,
// CHECK:       aten.copy_(%{{[^,]*}}, %[[LEVELS]]
func.func @copy_of_floats(%x: tensor<4xui8>, %source: tensor<4xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = aten.copy_(%q, %source) : !prim.tensor
  %y = aten.dequantize.self(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A quantized source brings its scale.
// CHECK-LABEL: @copy_of_levels(
// CHECK:       aten.copy_(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.25 :
// CHECK:       quantized_decomposed.dequantize_per_tensor(%{{[^,]*}}, %[[SCALE]],
func.func @copy_of_levels(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %source = aten._make_per_tensor_quantized_tensor(%z, %quarter, %three) : !prim.tensor
  %r = aten.copy_(%q, %source) : !prim.tensor
  %y = aten.dequantize.self(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The view would keep the old scale.
func.func @copy_under_a_view(%x: tensor<4xui8>, %z: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %source = aten._make_per_tensor_quantized_tensor(%z, %quarter, %three) : !prim.tensor
  %view = aten.view(%q, %twos) : !prim.tensor
  // expected-error @+1 {{changes in place the scale of a tensor that has a view or another name}}
  %r = aten.copy_(%q, %source) : !prim.tensor
  %y = aten.dequantize.self(%view) : !prim.tensor
  return %y : !prim.tensor
}
