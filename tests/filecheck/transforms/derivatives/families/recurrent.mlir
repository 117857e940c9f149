// RUN: torchdown-opt %s -p 'differentiate{grad="output:x"}' --split-input-file | filecheck %s

// One loop carries the gradient of the state. The gates come before it, and the input after it.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.sigmoid(
// CHECK:       prim.loop(
// CHECK-NOT:   aten.sigmoid
// CHECK:       prim.yield
// CHECK-NOT:   prim.loop
// CHECK:       aten.matmul({{.*}}, %w)
func.func @main(%x: tensor<?x1x2xf32, ["n", "", ""]>, %h: tensor<1x1x3xf32>, %w: tensor<9x2xf32>, %u: tensor<9x3xf32>) -> tensor<?x1x3xf32, ["n", "", ""]> {
  %params = prim.list(%w, %u) : !prim.list<!prim.tensor>
  %false = prim.constant false : !prim.bool
  %one = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %y, %last = aten.gru.input(%x, %h, %params, %false, %one, %dropout, %false, %false, %false) : tensor<?x1x3xf32, ["n", "", ""]>, tensor<1x1x3xf32>
  return %y : tensor<?x1x3xf32, ["n", "", ""]>
}

// -----

// An LSTM first needs a loop for its memories.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       prim.loop(
// CHECK:       prim.loop(
func.func @main(%x: tensor<?x1x2xf32, ["n", "", ""]>, %h: tensor<1x1x3xf32>, %w: tensor<12x2xf32>, %u: tensor<12x3xf32>) -> tensor<?x1x3xf32, ["n", "", ""]> {
  %hx = prim.list(%h, %h) : !prim.list<!prim.tensor>
  %params = prim.list(%w, %u) : !prim.list<!prim.tensor>
  %false = prim.constant false : !prim.bool
  %one = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %y, %last, %memory = aten.lstm.input(%x, %hx, %params, %false, %one, %dropout, %false, %false, %false) : tensor<?x1x3xf32, ["n", "", ""]>, tensor<1x1x3xf32>, tensor<1x1x3xf32>
  return %y : tensor<?x1x3xf32, ["n", "", ""]>
}

// -----

// A cell needs none.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK-NOT:   prim.loop
// CHECK:       aten.tanh(
// CHECK:       aten.gt.Scalar(
func.func @main(%x: tensor<1x2xf32>, %h: tensor<1x3xf32>, %w: tensor<3x2xf32>, %u: tensor<3x3xf32>) -> tensor<1x3xf32> {
  %first = aten.rnn_relu_cell(%x, %h, %w, %u) : tensor<1x3xf32>
  %y = aten.rnn_tanh_cell(%x, %first, %w, %u) : tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

// -----

// Packing and padding are each other's gradients.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten._pack_padded_sequence(
// CHECK:       aten._pad_packed_sequence(
func.func @main(%x: tensor<4x2x3xf32>, %lengths: tensor<2xi64>) -> tensor<4x?x3xf32> {
  %false = prim.constant false : !prim.bool
  %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %false) : tensor<?x3xf32>, tensor<?xi64>
  %zero = prim.constant 0 : !prim.int
  %total_length = prim.constant 4 : !prim.int
  %y, %counts = aten._pad_packed_sequence(%data, %sizes, %false, %zero, %total_length) : tensor<4x?x3xf32>, tensor<?xi64>
  return %y : tensor<4x?x3xf32>
}

// -----

// A sequence gets its part of the batch.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.narrow({{.*}} : tensor<2x3xf32>
func.func @main(%x: tensor<2x3xf32>, %z: tensor<4x3xf32>) -> tensor<4x2x3xf32> {
  %sequences = prim.list(%x, %z) : !prim.list<!prim.tensor>
  %y = aten.pad_sequence(%sequences) : tensor<4x2x3xf32>
  return %y : tensor<4x2x3xf32>
}
