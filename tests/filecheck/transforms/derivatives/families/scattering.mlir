// RUN: torchdown-opt %s -p 'differentiate{grad="output:x"}' --split-input-file | filecheck %s

// A gather is undone by a sum.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.scatter_add({{.*}} : tensor<4x3xf32>
func.func @main(%x: tensor<4x3xf32>, %i: tensor<2x3xi64>) -> tensor<2x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %y = aten.gather(%x, %zero, %i) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// A scatter is undone by a gather, and what it overwrites gets nothing.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.gather(
// CHECK:       aten.scatter.value(
// CHECK:       aten.gather(
func.func @main(%x: tensor<2x3xf32>, %z: tensor<4x3xf32>, %i: tensor<2x3xi64>) -> tensor<4x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %sums = aten.scatter_add(%z, %zero, %i, %x) : tensor<4x3xf32>
  %y = aten.scatter.src(%sums, %zero, %i, %x) : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// -----

// Ties share.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.eq.Tensor(%z, %y)
// CHECK:       aten.scatter_add(
// CHECK:       aten.div.Tensor(
func.func @main(%x: tensor<2x3xf32>, %z: tensor<4x3xf32>, %i: tensor<2x3xi64>) -> tensor<4x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %reduce = prim.constant "amax" : !prim.str
  %y = aten.scatter_reduce.two(%z, %zero, %i, %x, %reduce) : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// -----

// A factor of 0 needs the product of the others.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.scatter_add(
// CHECK:       aten.scatter_reduce.two(%z
func.func @main(%x: tensor<2x3xf32>, %z: tensor<4x3xf32>, %i: tensor<2x3xi64>) -> tensor<4x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %reduce = prim.constant "prod" : !prim.str
  %y = aten.scatter_reduce.two(%z, %zero, %i, %x, %reduce) : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}
