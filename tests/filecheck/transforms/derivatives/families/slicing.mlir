// RUN: torchdown-opt %s -p 'differentiate{grad="output:x"}' --split-input-file | filecheck %s

// The gradient of a slice is padded.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.constant_pad_nd({{.*}} : tensor<3x3xf32>
// CHECK:       aten.constant_pad_nd({{.*}} : tensor<3x6xf32>
func.func @main(%x: tensor<3x6xf32>) -> tensor<3xf32> {
  %one = prim.constant 1 : !prim.int
  %end = prim.constant -2 : !prim.int
  %part = aten.slice.Tensor(%x, %one, %one, %end) : tensor<3x3xf32>
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %y = aten.select.int(%part, %zero, %two) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// Steps and diagonals are scattered.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.diagonal_scatter(
// CHECK:       aten.slice_scatter(
func.func @main(%x: tensor<3x6xf32>) -> tensor<3xf32> {
  %one = prim.constant 1 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %none = prim.constant none : !prim.none
  %two = prim.constant 2 : !prim.int
  %part = aten.slice.Tensor(%x, %one, %zero, %none, %two) : tensor<3x3xf32>
  %y = aten.diagonal(%part) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// Windows that tile need no sum.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK-NOT:   aten.index_add
// CHECK:       aten.constant_pad_nd({{.*}} : tensor<7xf32>
func.func @main(%x: tensor<7xf32>) -> tensor<3x2xf32> {
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %y = aten.unfold(%x, %zero, %two, %two) : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// -----

// What is written to a view gets that view of the gradient.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.fill_diagonal(
// CHECK:       aten.select.int({{.*}} : tensor<3xf32>
func.func @main(%x: tensor<3xf32>, %z: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %row = aten.select_scatter(%z, %x, %zero, %one) : tensor<2x3xf32>
  %two = prim.constant 2 : !prim.int
  %y = aten.fill_diagonal(%row, %two) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// A diagonal matrix gives its diagonal back.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.diagonal(
func.func @main(%x: tensor<3xf32>) -> tensor<3x3xf32> {
  %y = aten.diag_embed(%x) : tensor<3x3xf32>
  return %y : tensor<3x3xf32>
}

// -----

// Padding with a constant is cropped, and a mirror image is added to its source.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.constant_pad_nd({{.*}} : tensor<1x7xf32>
// CHECK:       aten.index_add({{.*}} : tensor<1x4xf32>
func.func @main(%x: tensor<1x4xf32>) -> tensor<1x8xf32> {
  %padding = prim.constant [2, 1] : !prim.list<!prim.int>
  %mirrored = aten.reflection_pad1d(%x, %padding) : tensor<1x7xf32>
  %pad = prim.constant [1, 0] : !prim.list<!prim.int>
  %y = aten.constant_pad_nd(%mirrored, %pad) : tensor<1x8xf32>
  return %y : tensor<1x8xf32>
}

// -----

// Joining is undone by slices.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.select.int(
// CHECK:       aten.slice.Tensor({{.*}} : tensor<2xf32>
func.func @main(%x: tensor<2xf32>, %z: tensor<3xf32>) -> tensor<2x5xf32> {
  %tensors = prim.list(%x, %z) : !prim.list<!prim.tensor>
  %row = aten.cat(%tensors) : tensor<5xf32>
  %tensors_1 = prim.list(%row, %row) : !prim.list<!prim.tensor>
  %y = aten.stack(%tensors_1) : tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}

// -----

// Pieces that nothing reads get zeros.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.zeros_like(%other)
// CHECK:       aten.cat(
func.func @main(%x: tensor<4xf32>) -> tensor<2xf32> {
  %two = prim.constant 2 : !prim.int
  %parts = aten.chunk(%x, %two) : !prim.list<!prim.tensor>
  %y, %other = prim.unpack(%parts) : tensor<2xf32>, tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// So do rows.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.zeros_like(%other)
// CHECK:       aten.stack(
func.func @main(%x: tensor<2x3xf32>) -> tensor<3xf32> {
  %parts = aten.unbind.int(%x) : !prim.list<!prim.tensor>
  %y, %other = prim.unpack(%parts) : tensor<3xf32>, tensor<3xf32>
  return %y : tensor<3xf32>
}
