// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @activation(
// CHECK-DAG:   %[[SCALE:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK-DAG:   %[[ZERO:.*]] = onnx.Constant #prim.dense<i8[] [3]>
// CHECK:       %[[LEVELS:.*]] = onnx.QuantizeLinear(%x, %[[SCALE]], %[[ZERO]])
// CHECK:       %y = onnx.DequantizeLinear(%[[LEVELS]], %[[SCALE]], %[[ZERO]])
// CHECK:       %mask = onnx.And(
func.func @activation(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %scale = prim.constant 0.25 : !prim.float
  %zero = prim.constant 3 : !prim.int
  %low = prim.constant -128 : !prim.int
  %high = prim.constant 127 : !prim.int
  %y, %mask = aten.fake_quantize_per_tensor_affine_cachemask(%x, %scale, %zero, %low, %high) : !prim.tensor, !prim.tensor
  return %y, %mask : !prim.tensor, !prim.tensor
}

// A weight is multiplied by the inverse of the scale, as in PyTorch, so that ties go the same way.
// CHECK-LABEL: @weight(
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       onnx.Mul(%w, %[[FOUR]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[LEVELS:.*]] = onnx.QuantizeLinear({{.*}}, %[[ONE]], {{.*}}) : tensor<2xui8>
// CHECK:       %[[CLAMPED:.*]] = onnx.Clip(%[[LEVELS]],
// CHECK:       %y = onnx.DequantizeLinear(%[[CLAMPED]],
func.func @weight() -> !prim.tensor {
  %w = prim.constant #prim.dense<f32[2] [0.3, 0.7]> : tensor<2xf32>
  %scale = prim.constant 0.25 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %high = prim.constant 15 : !prim.int
  %y = aten.fake_quantize_per_tensor_affine(%w, %scale, %zero, %zero, %high) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @more_levels_than_a_byte_has(
// CHECK-NOT:   QuantizeLinear
// CHECK:       onnx.Round
// CHECK:       onnx.Clip
// CHECK-NOT:   DequantizeLinear
// CHECK:       return
func.func @more_levels_than_a_byte_has(%x: tensor<2x3xf32>, %scale: tensor<2xf32>, %zero: tensor<2xi32>) -> !prim.tensor {
  %0 = prim.constant 0 : !prim.int
  %high = prim.constant 256 : !prim.int
  %y = aten.fake_quantize_per_channel_affine(%x, %scale, %zero, %0, %0, %high) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @real_zero_points_come_before_rounding(
// CHECK:       %[[SUM:.*]] = onnx.Add({{.*}}, %zero)
// CHECK:       onnx.Round(%[[SUM]])
func.func @real_zero_points_come_before_rounding(%x: tensor<2xf32>, %scale: tensor<2xf32>, %zero: tensor<2xf32>) -> !prim.tensor {
  %0 = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %y, %mask = aten.fake_quantize_per_channel_affine_cachemask(%x, %scale, %zero, %0, %0, %high) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @learnt_zero_points_are_rounded(
// CHECK:       onnx.Round(%zero)
// CHECK:       %a = onnx.DequantizeLinear({{.*}}) {axis = 0}
// CHECK:       %[[FIRST:.*]] = onnx.Gather(%zero,
// CHECK:       onnx.Round(%[[FIRST]])
// CHECK:       %b = onnx.DequantizeLinear(
func.func @learnt_zero_points_are_rounded(%x: tensor<2xf32>, %scale: tensor<2xf32>, %zero: tensor<2xf32>) -> (!prim.tensor, !prim.tensor) {
  %0 = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %a = aten._fake_quantize_learnable_per_channel_affine(%x, %scale, %zero, %0, %0, %high) : !prim.tensor
  %b = aten._fake_quantize_learnable_per_tensor_affine(%x, %scale, %zero, %0, %high) : !prim.tensor
  return %a, %b : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @enabled_at_run_time(
// CHECK:       onnx.If
// CHECK:       onnx.Round
// CHECK:       onnx.Identity(%x)
func.func @enabled_at_run_time(%x: tensor<4xf32>, %scale: tensor<f32>, %zero: tensor<i32>, %on: tensor<1xi64>) -> !prim.tensor {
  %0 = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %y, %mask = aten._fake_quantize_per_tensor_affine_cachemask_tensor_qparams(%x, %scale, %zero, %on, %0, %high) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<2xf32>) {
  %scale = prim.constant 0.25 : !prim.float
  %0 = prim.constant 0 : !prim.int
  %1 = prim.constant 1 : !prim.int
  // expected-error @+1 {{there are no levels from 1 to 0}}
  %y = aten.fake_quantize_per_tensor_affine(%x, %scale, %0, %1, %0) : !prim.tensor
  return
}
