// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @narrow_signed_grid
func.func @narrow_signed_grid(%x: tensor<4xf32>, %scale: tensor<f32>) -> tensor<4xf32> {
  // CHECK-NEXT: %[[ZERO:.*]] = onnx.Constant #prim.dense<u8[] [125]>
  // CHECK-NEXT: %[[LEVELS:.*]] = onnx.QuantizeLinear(%x, %scale, %[[ZERO]])
  // CHECK-NEXT: %[[LOW:.*]] = onnx.Constant #prim.dense<u8[] [120]>
  // CHECK-NEXT: %[[CLIPPED:.*]] = onnx.Clip(%[[LEVELS]], %[[LOW]])
  // CHECK-NEXT: %y = onnx.DequantizeLinear(%[[CLIPPED]], %scale, %[[ZERO]])
  %zero = onnx.Constant #prim.dense<i8[] [-3]> : tensor<i8>
  %low = onnx.Constant #prim.dense<i8[] [-8]> : tensor<i8>
  %levels = onnx.QuantizeLinear(%x, %scale, %zero) : tensor<4xi8>
  %clipped = onnx.Clip(%levels, %low) : tensor<4xi8>
  %y = onnx.DequantizeLinear(%clipped, %scale, %zero) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @constant_term
func.func @constant_term(%x: tensor<2xf32>, %scale: tensor<f32>) -> tensor<2xf32> {
  // CHECK: onnx.Constant #prim.dense<u8[2] [0, 133]>
  // CHECK: onnx.Constant #prim.dense<u8[] [128]>
  %levels = onnx.Constant #prim.dense<i8[2] [-128, 5]> : tensor<2xi8>
  %term = onnx.DequantizeLinear(%levels, %scale) : tensor<2xf32>
  %y = onnx.Add(%x, %term) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @signed_input
func.func @signed_input(%x: tensor<4xi8>, %scale: tensor<f32>) -> tensor<4xf32> {
  // CHECK-NEXT: onnx.DequantizeLinear(%x, %scale)
  %y = onnx.DequantizeLinear(%x, %scale) : tensor<4xf32>
  return %y : tensor<4xf32>
}
