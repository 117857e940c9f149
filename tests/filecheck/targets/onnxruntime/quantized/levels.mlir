// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @same_grid_around_a_pool
func.func @same_grid_around_a_pool(%x: tensor<1x1x4xui8>) -> tensor<1x1x3xui8> {
  // CHECK-NEXT: %[[POOLED:.*]] = onnx.MaxPool(%x)
  // CHECK-NEXT: return %[[POOLED]]
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %zero = onnx.Constant #prim.dense<u8[] [3]> : tensor<ui8>
  %real = onnx.DequantizeLinear(%x, %scale, %zero) : tensor<1x1x4xf32>
  %pooled = onnx.MaxPool(%real) {kernel_shape = [2]} : tensor<1x1x3xf32>
  %y = onnx.QuantizeLinear(%pooled, %scale, %zero) : tensor<1x1x3xui8>
  return %y : tensor<1x1x3xui8>
}

// The largest level would be the least number.
// CHECK-LABEL: @negative_scale
func.func @negative_scale(%x: tensor<1x1x4xui8>) -> tensor<1x1x3xf32> {
  // CHECK: onnx.MaxPool(%real)
  %scale = onnx.Constant #prim.dense<f32[] [-0.5]> : tensor<f32>
  %zero = onnx.Constant #prim.dense<u8[] [3]> : tensor<ui8>
  %real = onnx.DequantizeLinear(%x, %scale, %zero) : tensor<1x1x4xf32>
  %y = onnx.MaxPool(%real) {kernel_shape = [2]} : tensor<1x1x3xf32>
  return %y : tensor<1x1x3xf32>
}

// CHECK-LABEL: @relu_after_a_layer
func.func @relu_after_a_layer(%x: tensor<4xui8>) -> tensor<4xui8> {
  // CHECK:      %[[LEVELS:.*]] = onnx.QuantizeLinear(%sum, %scale, %zero)
  // CHECK:      onnx.Clip(%[[LEVELS]], %zero,
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %zero = onnx.Constant #prim.dense<u8[] [3]> : tensor<ui8>
  %real = onnx.DequantizeLinear(%x, %scale, %zero) : tensor<4xf32>
  %sum = onnx.Add(%real, %real) : tensor<4xf32>
  %positive = onnx.Relu(%sum) : tensor<4xf32>
  %y = onnx.QuantizeLinear(%positive, %scale, %zero) : tensor<4xui8>
  return %y : tensor<4xui8>
}

// CHECK-LABEL: @grid_without_negative_numbers
func.func @grid_without_negative_numbers(%x: tensor<4xui8>) -> tensor<4xui8> {
  // CHECK:      %y = onnx.QuantizeLinear(%sum, %scale, %zero)
  // CHECK-NEXT: return %y
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %zero = onnx.Constant #prim.dense<u8[] [0]> : tensor<ui8>
  %real = onnx.DequantizeLinear(%x, %scale, %zero) : tensor<4xf32>
  %sum = onnx.Add(%real, %real) : tensor<4xf32>
  %positive = onnx.Relu(%sum) : tensor<4xf32>
  %y = onnx.QuantizeLinear(%positive, %scale, %zero) : tensor<4xui8>
  return %y : tensor<4xui8>
}

// CHECK-LABEL: @rows_of_a_table
func.func @rows_of_a_table(%table: tensor<9x4xi8>, %scales: tensor<9xf32>, %ids: tensor<2x3xi64>) -> tensor<2x3x4xf32> {
  // CHECK:      %[[ROWS:.*]] = onnx.Gather(%table, %[[FLAT:.*]]) :
  // CHECK-NEXT: %[[SCALES:.*]] = onnx.Gather(%scales, %[[FLAT]])
  // CHECK-NEXT: onnx.DequantizeLinear(%[[ROWS]], %[[SCALES]]) {axis = 0} : tensor<6x4xf32>
  %real = onnx.DequantizeLinear(%table, %scales) {axis = 0} : tensor<9x4xf32>
  %y = onnx.Gather(%real, %ids) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @size_of_levels
func.func @size_of_levels(%x: tensor<?xui8>, %scale: tensor<f32>) -> tensor<1xi64> {
  // CHECK-NEXT: onnx.Shape(%x)
  %real = onnx.DequantizeLinear(%x, %scale) : tensor<?xf32>
  %y = onnx.Shape(%real) : tensor<1xi64>
  return %y : tensor<1xi64>
}
