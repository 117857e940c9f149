// RUN: torchdown-opt %s -p 'differentiate{grad="output:x"}' --split-input-file | filecheck %s

// Reshaping and permuting are undone, from the last op to the first.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.squeeze.dim(
// CHECK:       aten.permute({{.*}} : tensor<2x3x2xf32>
// CHECK:       aten.reshape({{.*}} : tensor<2x6xf32>
func.func @main(%x: tensor<2x6xf32>) -> tensor<1x3x2x2xf32> {
  %size = prim.constant [2, 3, 2] : !prim.list<!prim.int>
  %cube = aten.view(%x, %size) : tensor<2x3x2xf32>
  %dims = prim.constant [1, 2, 0] : !prim.list<!prim.int>
  %turned = aten.permute(%cube, %dims) : tensor<3x2x2xf32>
  %zero = prim.constant 0 : !prim.int
  %y = aten.unsqueeze(%turned, %zero) : tensor<1x3x2x2xf32>
  return %y : tensor<1x3x2x2xf32>
}

// -----

// These are their own adjoints, and a roll goes the other way.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       prim.constant [-1]
// CHECK:       aten.roll(
// CHECK:       aten.tril(
func.func @main(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %lower = aten.tril(%x) : tensor<3x3xf32>
  %shifts = prim.constant [1] : !prim.list<!prim.int>
  %dims = prim.constant [0] : !prim.list<!prim.int>
  %y = aten.roll(%lower, %shifts, %dims) : tensor<3x3xf32>
  return %y : tensor<3x3xf32>
}

// -----

// Copies add up.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.reshape({{.*}} : tensor<2x2x3xf32>
// CHECK:       aten.sum.dim_IntList({{.*}} : tensor<2x3xf32>
// CHECK:       aten.sum.dim_IntList({{.*}} : tensor<2x1xf32>
func.func @main(%x: tensor<2x1xf32>) -> tensor<4x3xf32> {
  %size = prim.constant [2, 3] : !prim.list<!prim.int>
  %wide = aten.expand(%x, %size) : tensor<2x3xf32>
  %repeats = prim.constant [2, 1] : !prim.list<!prim.int>
  %y = aten.repeat(%wide, %repeats) : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// -----

// The source of a copy gets the gradient, in its own type.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.to.dtype({{.*}} : tensor<3xf32>
func.func @main(%x: tensor<3xf32>, %z: tensor<3xf64>) -> tensor<3xf64> {
  %same = aten.clone(%x) : tensor<3xf32>
  %y = aten.copy(%z, %same) : tensor<3xf64>
  return %y : tensor<3xf64>
}

// -----

// What is overwritten gets none.
// CHECK-LABEL: @main(
// CHECK:       aten.zeros_like(%x)
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %two = prim.constant 2 : !prim.int
  %y = aten.fill.Scalar(%x, %two) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// Windows that overlap add up.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.as_strided({{.*}} : tensor<3x2xi64>
// CHECK:       aten.put(
func.func @main(%x: tensor<4xf32>) -> tensor<3x2xf32> {
  %size = prim.constant [3, 2] : !prim.list<!prim.int>
  %stride = prim.constant [1, 1] : !prim.list<!prim.int>
  %y = aten.as_strided(%x, %size, %stride) : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// -----

// A strided write hands its part to the source.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.take({{.*}} : tensor<2xf32>
func.func @main(%x: tensor<2xf32>, %z: tensor<4xf32>) -> tensor<4xf32> {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.as_strided_scatter(%z, %x, %size, %size) : tensor<4xf32>
  return %y : tensor<4xf32>
}
