// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Zero points are widened, so that a difference with them cannot wrap around.
// CHECK-LABEL: @per_channel(
// CHECK:       %[[POINTS:.*]] = aten.to.dtype(%points, {{.*}} : tensor<2xi64>
// CHECK:       %[[SCALES:.*]] = aten.to.dtype(%scales, {{.*}} : tensor<2xf64>
// CHECK:       quantized_decomposed.quantize_per_channel(%x, %[[SCALES]], %[[POINTS]], {{.*}} : tensor<2x4xi8>
func.func @per_channel(%x: tensor<2x4xf32>, %scales: tensor<2xf32>, %points: tensor<2xi8>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %qint8 = prim.constant 12 : !prim.int
  %q = aten.quantize_per_channel(%x, %scales, %points, %zero, %qint8) : !prim.tensor
  %y = aten.int_repr(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @float_zero_points(%x: tensor<2x4xf32>, %scales: tensor<2xf32>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %qint8 = prim.constant 12 : !prim.int
  // expected-error @+1 {{a floating-point zero point is not supported}}
  %q = aten.quantize_per_channel(%x, %scales, %scales, %zero, %qint8) : !prim.tensor
  %y = aten.dequantize.self(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @plain_type(%x: tensor<2x4xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %f32 = prim.constant 6 : !prim.int
  // expected-error @+1 {{quantizes to another type than quint8, qint8 and qint32}}
  %q = aten.quantize_per_tensor(%x, %half, %zero, %f32) : !prim.tensor
  %y = aten.dequantize.self(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @float_levels(%x: tensor<2x4xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  // expected-error @+1 {{cannot make a quantized tensor of f32}}
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %y = aten.dequantize.self(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Each tensor of a list takes its own element of the parameters.
// CHECK-LABEL: @list(
// CHECK:       %[[FIRST:.*]] = aten.select.int(%scales,
// CHECK:       %[[SCALE:.*]] = aten.Float.Tensor(%[[FIRST]])
// CHECK:       %[[LEVELS:.*]] = quantized_decomposed.quantize_per_tensor(%{{[^,]*}}, %[[SCALE]],
// CHECK:       quantized_decomposed.dequantize_per_tensor(%[[LEVELS]], %[[SCALE]],
func.func @list(%x: tensor<2x4xf32>, %scales: tensor<1xf32>, %points: tensor<1xi64>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %quint8 = prim.constant 13 : !prim.int
  %xs = prim.list(%x) : !prim.list<!prim.tensor>
  %qs = aten.quantize_per_tensor.tensors(%xs, %scales, %points, %quint8) : !prim.list<!prim.tensor>
  %ys = aten.dequantize.tensors(%qs) : !prim.list<!prim.tensor>
  %y = aten.__getitem__.t(%ys, %zero) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// An empty tensor has the scale 1 unless told, and hands it on to one like it.
// CHECK-LABEL: @empty(
// CHECK:       %[[LEVELS:.*]] = aten.empty_like({{.*}} : tensor<2x2xi8>
// CHECK:       %[[SCALE:.*]] = prim.constant 1.0 :
// CHECK:       quantized_decomposed.dequantize_per_tensor(%[[LEVELS]], %[[SCALE]],
func.func @empty() -> !prim.tensor {
  %qint8 = prim.constant 12 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._empty_affine_quantized(%twos, %qint8) : !prim.tensor
  %like = aten.empty_like(%q) : !prim.tensor
  %y = aten.dequantize.self(%like) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Dequantizing leaves an f32 tensor alone.
// CHECK-LABEL: @plain_operand(
// CHECK-NEXT:  return %x
func.func @plain_operand(%x: tensor<2x4xf32>) -> !prim.tensor {
  %y = aten.dequantize.self(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Parameters are known when converting.
// CHECK-LABEL: @parameters(
// CHECK:       %[[SCALE:.*]] = prim.constant 0.5 :
// CHECK:       aten.full(%{{[^,]*}}, %[[SCALE]]
// CHECK:       %[[POINT:.*]] = prim.constant 3 :
// CHECK:       aten.full(%{{[^,]*}}, %[[POINT]]
func.func @parameters(%x: tensor<4xui8>) -> (!prim.tensor, !prim.tensor) {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %scale = aten.q_scale(%q) : !prim.float
  %point = aten.q_zero_point(%q) : !prim.int
  %y = aten.full(%twos, %scale) : !prim.tensor
  %z = aten.full(%twos, %point) : !prim.tensor
  return %y, %z : !prim.tensor, !prim.tensor
}

// -----

// The scales come back in f64.
// CHECK-LABEL: @channel_scales(
// CHECK:       %[[SCALES:.*]] = aten.to.dtype(%scales,
// CHECK:       return %[[SCALES]] : tensor<2xf64>
func.func @channel_scales(%x: tensor<2x4xf32>, %scales: tensor<2xf32>, %points: tensor<2xi64>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %qint8 = prim.constant 12 : !prim.int
  %q = aten.quantize_per_channel(%x, %scales, %points, %zero, %qint8) : !prim.tensor
  %y = aten.q_per_channel_scales(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @no_channels(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  // expected-error @+1 {{needs a tensor that is quantized per channel}}
  %y = aten.q_per_channel_scales(%q) : !prim.tensor
  return %y : !prim.tensor
}
