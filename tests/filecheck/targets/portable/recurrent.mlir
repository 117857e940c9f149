// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @first_state
func.func @first_state(%x: tensor<5x3x1xf32>, %w: tensor<1x6x1xf32>, %r: tensor<1x6x2xf32>) -> tensor<5x1x3x2xf32> {
  // CHECK: %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[1,3,2] [0.0,
  // CHECK: onnx.GRU(%x, %w, %r, %{{.*}}, %{{.*}}, %[[ZEROS]])
  %y = onnx.GRU(%x, %w, %r) {hidden_size = 2} : tensor<5x1x3x2xf32>
  return %y : tensor<5x1x3x2xf32>
}

// CHECK-LABEL: @both_directions
func.func @both_directions(%x: tensor<5x3x1xf32>, %w: tensor<2x2x1xf32>, %r: tensor<2x2x2xf32>, %bias: tensor<2x4xf32>, %lengths: tensor<3xi32>) -> tensor<5x2x3x2xf32> {
  // CHECK: onnx.RNN(%x, {{.*}}activations = ["Relu"]
  // CHECK: %[[BACKWARD:.*]] = onnx.ReverseSequence(%x
  // CHECK: onnx.RNN(%[[BACKWARD]], {{.*}}activations = ["Tanh"]
  // CHECK: onnx.Where
  // CHECK: onnx.ReverseSequence
  %y = onnx.RNN(%x, %w, %r, %bias, %lengths) {hidden_size = 2, direction = "bidirectional", activations = ["Relu", "Tanh"]} : tensor<5x2x3x2xf32>
  return %y : tensor<5x2x3x2xf32>
}

// A second feature holds the cell state once a sequence has ended.
// CHECK-LABEL: @last_cell_state
func.func @last_cell_state(%x: tensor<5x3x1xf32>, %w: tensor<1x4x1xf32>, %r: tensor<1x4x1xf32>, %bias: tensor<1x8xf32>, %lengths: tensor<3xi32>) -> tensor<1x3x1xf32> {
  // CHECK: %[[STEPS:.*]] = onnx.Concat({{.*}} : tensor<5x3x2xf32>
  // CHECK: #prim.dense<f32[1,4,1] [-1{{.*}}e+30, 0.0, 1{{.*}}e+30, 0.0]>
  // CHECK: onnx.LSTM(%[[STEPS]]
  %y, %h, %c = onnx.LSTM(%x, %w, %r, %bias, %lengths) {hidden_size = 1} : tensor<5x1x3x1xf32>, tensor<1x3x1xf32>, tensor<1x3x1xf32>
  return %c : tensor<1x3x1xf32>
}
