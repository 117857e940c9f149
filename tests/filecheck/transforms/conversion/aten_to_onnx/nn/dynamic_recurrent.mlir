// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The input is quantized once for all steps, and the state at each.
// CHECK-LABEL: @lstm(
// CHECK:       onnx.QuantizeLinear(%x,
// CHECK:       onnx.MatMulInteger({{.*}} : tensor<5x3x8xi32>
// CHECK:       onnx.Loop(
// CHECK:       onnx.QuantizeLinear({{.*}} : tensor<3x2xui8>
// CHECK:       onnx.MatMulInteger({{.*}} : tensor<3x8xi32>
// CHECK:       onnx.Yield
func.func @lstm(%x: tensor<5x3x2xf32>, %h: tensor<1x3x2xf32>, %w: tensor<8x2xi8>, %scale: tensor<f32>, %zero: tensor<i64>, %bias: tensor<8xf32>) -> !prim.tensor {
  %weights = prim.list(%w, %w) : !prim.list<!prim.tensor>
  %scales = prim.list(%scale, %scale) : !prim.list<!prim.tensor>
  %zeros = prim.list(%zero, %zero) : !prim.list<!prim.tensor>
  %biases = prim.list(%bias, %bias) : !prim.list<!prim.tensor>
  %state = prim.list(%h, %h) : !prim.list<!prim.tensor>
  %none = prim.constant none : !prim.none
  %no = prim.constant false : !prim.bool
  %layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %y, %hidden, %memory = aten.quantized_lstm.unpacked(%x, %none, %state, %weights, %scales, %zeros, %biases, %no, %layers, %dropout, %no, %no, %no) : !prim.tensor, !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// The state of a sequence that has ended is no part of the range.
// CHECK-LABEL: @packed_gru(
// CHECK:       onnx.Loop(
// CHECK:       %[[RUNNING:.*]] = onnx.Less(
// CHECK:       %[[STATE:.*]] = onnx.Where(%[[RUNNING]],
// CHECK:       onnx.ReduceMax(%[[STATE]])
func.func @packed_gru(%x: tensor<7x2xf32>, %sizes: tensor<3xi64>, %h: tensor<1x3x2xf32>, %w: tensor<6x2xi8>, %scale: tensor<f32>, %zero: tensor<i64>, %bias: tensor<6xf32>) -> !prim.tensor {
  %weights = prim.list(%w, %w) : !prim.list<!prim.tensor>
  %scales = prim.list(%scale, %scale) : !prim.list<!prim.tensor>
  %zeros = prim.list(%zero, %zero) : !prim.list<!prim.tensor>
  %biases = prim.list(%bias, %bias) : !prim.list<!prim.tensor>
  %no = prim.constant false : !prim.bool
  %layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %y, %hidden = aten.quantized_gru.unpacked(%x, %sizes, %h, %weights, %scales, %zeros, %biases, %no, %layers, %dropout, %no, %no, %no) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// Cells always have seven bits. The two simple ones share their products here.
// CHECK-LABEL: @simple_cells(
// CHECK:       onnx.Constant #prim.dense<f32[] [63.5]>
// CHECK:       onnx.QuantizeLinear(%x,
// CHECK:       onnx.QuantizeLinear(%h,
// CHECK:       %tanh = onnx.Tanh(%[[SUM:.*]])
// CHECK:       %relu = onnx.Relu(%[[SUM]])
func.func @simple_cells(%x: tensor<3x2xf32>, %h: tensor<3x2xf32>, %w: tensor<2x2xi8>, %scale: tensor<f32>, %zero: tensor<i64>, %bias: tensor<2xf32>) -> (!prim.tensor, !prim.tensor) {
  %weights = prim.list(%w, %w) : !prim.list<!prim.tensor>
  %scales = prim.list(%scale, %scale) : !prim.list<!prim.tensor>
  %zeros = prim.list(%zero, %zero) : !prim.list<!prim.tensor>
  %biases = prim.list(%bias, %bias) : !prim.list<!prim.tensor>
  %tanh = quantized.quantized_rnn_tanh_cell_dynamic.unpacked(%x, %h, %weights, %scales, %zeros, %biases) : !prim.tensor
  %relu = quantized.quantized_rnn_relu_cell_dynamic.unpacked(%x, %h, %weights, %scales, %zeros, %biases) : !prim.tensor
  return %tanh, %relu : !prim.tensor, !prim.tensor
}

// CHECK-LABEL:   @gru_cell(
// CHECK-COUNT-2: onnx.MatMulInteger
// CHECK-COUNT-2: onnx.Split({{.*}}num_outputs = 3
func.func @gru_cell(%x: tensor<3x2xf32>, %h: tensor<3x2xf32>, %w: tensor<6x2xi8>, %scale: tensor<f32>, %zero: tensor<i64>, %bias: tensor<6xf32>) -> !prim.tensor {
  %weights = prim.list(%w, %w) : !prim.list<!prim.tensor>
  %scales = prim.list(%scale, %scale) : !prim.list<!prim.tensor>
  %zeros = prim.list(%zero, %zero) : !prim.list<!prim.tensor>
  %biases = prim.list(%bias, %bias) : !prim.list<!prim.tensor>
  %y = quantized.quantized_gru_cell_dynamic.unpacked(%x, %h, %weights, %scales, %zeros, %biases) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL:   @lstm_cell(
// CHECK-COUNT-2: onnx.MatMulInteger
// CHECK:         onnx.Split({{.*}}num_outputs = 4
func.func @lstm_cell(%x: tensor<3x2xf32>, %h: tensor<3x2xf32>, %w: tensor<8x2xi8>, %scale: tensor<f32>, %zero: tensor<i64>, %bias: tensor<8xf32>) -> !prim.tensor {
  %weights = prim.list(%w, %w) : !prim.list<!prim.tensor>
  %scales = prim.list(%scale, %scale) : !prim.list<!prim.tensor>
  %zeros = prim.list(%zero, %zero) : !prim.list<!prim.tensor>
  %biases = prim.list(%bias, %bias) : !prim.list<!prim.tensor>
  %state = prim.list(%h, %h) : !prim.list<!prim.tensor>
  %y, %memory = quantized.quantized_lstm_cell_dynamic.unpacked(%x, %state, %weights, %scales, %zeros, %biases) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK: 2 weights do not fit 2 cells
func.func @missing_layer(%x: tensor<7x2xf32>, %sizes: tensor<3xi64>, %h: tensor<2x3x2xf32>, %w: tensor<6x2xi8>, %scale: tensor<f32>, %zero: tensor<i64>, %bias: tensor<6xf32>) -> !prim.tensor {
  %weights = prim.list(%w, %w) : !prim.list<!prim.tensor>
  %scales = prim.list(%scale, %scale) : !prim.list<!prim.tensor>
  %zeros = prim.list(%zero, %zero) : !prim.list<!prim.tensor>
  %biases = prim.list(%bias, %bias) : !prim.list<!prim.tensor>
  %no = prim.constant false : !prim.bool
  %layers = prim.constant 2 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %y, %hidden = aten.quantized_gru.unpacked(%x, %sizes, %h, %weights, %scales, %zeros, %biases, %no, %layers, %dropout, %no, %no, %no) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}
