// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The range holds zero. An empty one gets a step of 0.1, and a narrow one the finest scale.
// CHECK-LABEL: @choose_qparams(
// CHECK:       %[[LEAST:.*]] = onnx.ReduceMin(%x) {keepdims = 0}
// CHECK:       %[[LOW:.*]] = onnx.Min(%[[LEAST]],
// CHECK:       %[[BELOW:.*]] = onnx.Neg(%[[LOW]])
// CHECK:       %[[HALF:.*]] = onnx.Div(%[[BELOW]],
// CHECK:       %[[SPAN:.*]] = onnx.Add(%{{.*}}, %[[HALF]])
// CHECK:       %[[TOP:.*]] = onnx.Constant #prim.dense<f32[] [127.5]>
// CHECK:       %[[RAW:.*]] = onnx.Div(%[[SPAN]], %[[TOP]])
// CHECK:       %[[STEP:.*]] = onnx.Where({{.*}}, %[[RAW]])
// CHECK:       %[[FINEST:.*]] = onnx.Constant #prim.dense<f32[] [6.1e-05]>
// CHECK:       onnx.Max(%[[STEP]], %[[FINEST]])
// CHECK:       onnx.QuantizeLinear(%[[BELOW]], %[[STEP]], {{.*}} : tensor<ui8>
func.func @choose_qparams(%x: tensor<2x3xf32>) -> (!prim.float, !prim.int) {
  %scale, %zero_point = aten._choose_qparams_per_tensor(%x) : !prim.float, !prim.int
  return %scale, %zero_point : !prim.float, !prim.int
}

// With seven bits, a Clip states the bound. A weight's zero point of 0 is left out.
// CHECK-LABEL: @seven_bits(
// CHECK:       onnx.Constant #prim.dense<f32[] [63.5]>
// CHECK:       %[[LEVELS:.*]] = onnx.QuantizeLinear(%x, %[[STEP:[^,]*]], %[[ZERO:[^)]*]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<u8[] [128]>
// CHECK:       %[[BOUNDED:.*]] = onnx.Clip(%[[LEVELS]], %{{.*}}, %[[BOUND]])
// CHECK:       %[[COLUMNS:.*]] = onnx.Transpose(%weight)
// CHECK:       %[[SUMS:.*]] = onnx.MatMulInteger(%[[BOUNDED]], %[[COLUMNS]], %[[ZERO]]) : tensor<2x4xi32>
// CHECK:       %[[REAL:.*]] = onnx.Cast(%[[SUMS]])
// CHECK:       %[[UNIT:.*]] = onnx.Mul(%[[STEP]],
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[REAL]], %[[UNIT]])
// CHECK:       %y = onnx.Add(%[[PRODUCT]], %bias)
func.func @seven_bits(%x: tensor<2x3xf32>, %weight: tensor<4x3xi8>, %bias: tensor<4xf32>) -> !prim.tensor {
  %scale = prim.constant 0.5 : !prim.float
  %zero_point = prim.constant 0 : !prim.int
  %reduce_range = prim.constant true : !prim.bool
  %y = quantized.linear_dynamic.unpacked(%x, %weight, %scale, %zero_point, %bias, %reduce_range) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @eight_bits_by_row(
// CHECK-NOT:   onnx.Clip
// CHECK:       %[[ZEROS:.*]] = onnx.Cast(%zero_points) {to = 3}
// CHECK:       onnx.MatMulInteger(%{{.*}}, %{{.*}}, %{{.*}}, %[[ZEROS]])
// CHECK:       %[[UNITS:.*]] = onnx.Mul(%{{.*}}, %scales) : tensor<4xf32>
// CHECK:       %y = onnx.Mul(%{{.*}}, %[[UNITS]])
func.func @eight_bits_by_row(%x: tensor<2x3xf32>, %weight: tensor<4x3xi8>, %scales: tensor<4xf32>, %zero_points: tensor<4xi64>) -> !prim.tensor {
  %bias = prim.constant none : !prim.none
  %reduce_range = prim.constant false : !prim.bool
  %y = quantized.linear_dynamic.unpacked(%x, %weight, %scales, %zero_points, %bias, %reduce_range) : !prim.tensor
  return %y : !prim.tensor
}

// The weight saturates, and the way back to f32 is not to be folded.
// CHECK-LABEL: @round_to_half(
// CHECK:       %[[KEPT:.*]] = onnx.Clip(%weight,
// CHECK:       %[[HALF:.*]] = onnx.Cast(%[[KEPT]]) {to = 10}
// CHECK:       %y = onnx.Cast(%[[HALF]]) {to = 1, torchdown.unfolded = true}
func.func @round_to_half(%weight: tensor<4x3xf32>) -> !prim.tensor {
  %y = quantized.round_to_half(%weight) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK: does not hold one parameter for each of 4 outputs
func.func @scales_by_column(%x: tensor<2x3xf32>, %weight: tensor<4x3xi8>, %scales: tensor<3xf32>, %bias: tensor<4xf32>) -> !prim.tensor {
  %zero_point = prim.constant 0 : !prim.int
  %reduce_range = prim.constant false : !prim.bool
  %y = quantized.linear_dynamic.unpacked(%x, %weight, %scales, %zero_point, %bias, %reduce_range) : !prim.tensor
  return %y : !prim.tensor
}
