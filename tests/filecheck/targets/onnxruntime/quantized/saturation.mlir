// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @full_range
func.func @full_range(%x: tensor<1x2xui8>) -> tensor<1x1xi32> {
  // CHECK: %[[WEIGHT:.*]] = onnx.Constant #prim.dense<u8[2,1] [193, 128]>
  // CHECK: %[[ZERO:.*]] = onnx.Constant #prim.dense<u8[] [128]>
  // CHECK: onnx.MatMulInteger(%x, %[[WEIGHT]], %{{.*}}, %[[ZERO]])
  %w = onnx.Constant #prim.dense<i8[2,1] [65, 0]> : tensor<2x1xi8>
  %y = onnx.MatMulInteger(%x, %w) : tensor<1x1xi32>
  return %y : tensor<1x1xi32>
}

// 2 * 255 * 64 fits into an i16.
// CHECK-LABEL: @small_weights
func.func @small_weights(%x: tensor<1x2xui8>) -> tensor<1x1xi32> {
  // CHECK: onnx.MatMulInteger(%x, %w)
  %w = onnx.Constant #prim.dense<i8[2,1] [64, -64]> : tensor<2x1xi8>
  %y = onnx.MatMulInteger(%x, %w) : tensor<1x1xi32>
  return %y : tensor<1x1xi32>
}

// CHECK-LABEL: @small_activations
func.func @small_activations(%x: tensor<1x2xui8>, %w: tensor<2x1xi8>) -> tensor<1x1xi32> {
  // CHECK: onnx.MatMulInteger(%clipped, %w)
  %low = onnx.Constant #prim.dense<u8[] [0]> : tensor<ui8>
  %high = onnx.Constant #prim.dense<u8[] [128]> : tensor<ui8>
  %clipped = onnx.Clip(%x, %low, %high) : tensor<1x2xui8>
  %y = onnx.MatMulInteger(%clipped, %w) : tensor<1x1xi32>
  return %y : tensor<1x1xi32>
}

// CHECK-LABEL: @between_grids
func.func @between_grids(%x: tensor<1x2xui8>, %w: tensor<2x1xi8>, %scale: tensor<f32>) -> tensor<1x1xf32> {
  // CHECK: %[[WRAPPED:.*]] = onnx.Cast(%w) {to = 2}
  // CHECK: %[[HALF:.*]] = onnx.Constant #prim.dense<u8[] [128]>
  // CHECK: %[[WIDE:.*]] = onnx.Cast(%[[WRAPPED]]) {to = 6}
  // CHECK: %[[STEP:.*]] = onnx.Constant #prim.dense<i32[] [128]>
  // CHECK: %[[SUM:.*]] = onnx.Add(%[[WIDE]], %[[STEP]])
  // CHECK: %[[SHIFTED:.*]] = onnx.Cast(%[[SUM]]) {to = 2}
  // CHECK: %[[WEIGHT:.*]] = onnx.DequantizeLinear(%[[SHIFTED]], %scale, %[[HALF]])
  // CHECK: onnx.MatMul(%real, %[[WEIGHT]])
  %real = onnx.DequantizeLinear(%x, %scale) : tensor<1x2xf32>
  %weight = onnx.DequantizeLinear(%w, %scale) : tensor<2x1xf32>
  %y = onnx.MatMul(%real, %weight) : tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

// CHECK-LABEL: @depthwise
func.func @depthwise(%x: tensor<1x2x4xui8>, %w: tensor<2x1x3xi8>, %scale: tensor<f32>) -> tensor<1x2x2xf32> {
  // CHECK: %weight = onnx.DequantizeLinear(%w, %scale)
  %real = onnx.DequantizeLinear(%x, %scale) : tensor<1x2x4xf32>
  %weight = onnx.DequantizeLinear(%w, %scale) : tensor<2x1x3xf32>
  %y = onnx.Conv(%real, %weight) {group = 2} : tensor<1x2x2xf32>
  return %y : tensor<1x2x2xf32>
}
