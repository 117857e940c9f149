// RUN: torchdown-opt %s -p 'differentiate{grad="output:x"}' --split-input-file | filecheck %s

// One index adds along its axis.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.index_add({{.*}} : tensor<4x3xf32>
func.func @main(%x: tensor<4x3xf32>, %i: tensor<2x2xi64>) -> tensor<4x2x2xf32> {
  %0 = prim.constant none : !prim.none
  %indices = prim.list(%0, %i) : !prim.list<!prim.optional<!prim.tensor>>
  %y = aten.index.Tensor(%x, %indices) : tensor<4x2x2xf32>
  return %y : tensor<4x2x2xf32>
}

// -----

// Several accumulate.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.index_put({{.*}} : tensor<4x3xf32>
func.func @main(%x: tensor<4x3xf32>, %i: tensor<2xi64>) -> tensor<2xf32> {
  %indices = prim.list(%i, %i) : !prim.list<!prim.tensor>
  %y = aten.index.Tensor(%x, %indices) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// Written values read their gradient from where they went.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.index_select(
// CHECK:       aten.index.Tensor(
// CHECK:       aten.add.Tensor(
func.func @main(%x: tensor<2xf32>, %z: tensor<4xf32>, %i: tensor<2xi64>) -> tensor<4xf32> {
  %indices = prim.list(%i) : !prim.list<!prim.tensor>
  %put = aten.index_put(%z, %indices, %x) : tensor<4xf32>
  %zero = prim.constant 0 : !prim.int
  %y = aten.index_add(%put, %zero, %i, %x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// Rows that are picked twice add up.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.repeat_interleave.Tensor(%i)
// CHECK:       aten.index_add(
// CHECK:       aten.index_add({{.*}} : tensor<4x3xf32>
func.func @main(%x: tensor<4x3xf32>, %i: tensor<2xi64>) -> tensor<?x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %rows = aten.index_select(%x, %zero, %i) : tensor<2x3xf32>
  %y = aten.repeat_interleave.self_Tensor(%rows, %i, %zero) : tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

// -----

// A value that fills gets the sum over its places.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.where.
// CHECK:       aten.sum(
func.func @main(%x: tensor<f32>, %z: tensor<4xf32>, %i: tensor<2xi64>) -> tensor<4xf32> {
  %zero = prim.constant 0 : !prim.int
  %y = aten.index_fill.int_Tensor(%z, %zero, %i, %x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// The source of a masked write may be longer than is needed.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.masked_select(
// CHECK:       aten.constant_pad_nd({{.*}} : tensor<6xf32>
func.func @main(%x: tensor<6xf32>, %z: tensor<4xf32>, %mask: tensor<4xi1>) -> tensor<4xf32> {
  %y = aten.masked_scatter(%z, %mask, %x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// The masked read and the masked sum are each other's gradients.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten._unsafe_masked_index_put_accumulate(
// CHECK:       aten._unsafe_masked_index(
func.func @main(%x: tensor<2xf32>, %z: tensor<4xf32>, %mask: tensor<2xi1>, %i: tensor<2xi64>) -> tensor<2xf32> {
  %indices = prim.list(%i) : !prim.list<!prim.tensor>
  %sums = aten._unsafe_masked_index_put_accumulate(%z, %mask, %indices, %x) : tensor<4xf32>
  %indices_1 = prim.list(%i) : !prim.list<!prim.tensor>
  %zero = prim.constant 0 : !prim.int
  %y = aten._unsafe_masked_index(%sums, %mask, %indices_1, %zero) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// Combinations of the positions tell where to add.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.combinations({{.*}}xi64>
// CHECK:       aten.index_add(
func.func @main(%x: tensor<3xf32>) -> tensor<?x2xf32> {
  %y = aten.combinations(%x) : tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// -----

// Sorting is undone with its indices.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.scatter.src({{.*}}%where
// CHECK:       aten.sort(%x
// CHECK:       aten.scatter.src(
func.func @main(%x: tensor<4xf32>) -> tensor<2xf32> {
  %ordered = aten.msort(%x) : tensor<4xf32>
  %two = prim.constant 2 : !prim.int
  %y, %where = aten.topk(%ordered, %two) : tensor<2xf32>, tensor<2xi64>
  return %y : tensor<2xf32>
}

// -----

// The padding row gets nothing.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.eq.Scalar(
// CHECK:       aten.where.
// CHECK:       aten.index_add(
func.func @main(%x: tensor<4x3xf32>, %i: tensor<2xi64>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %y = aten.embedding(%x, %i, %one) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// Each index finds its bag.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.searchsorted.Tensor(%offsets
// CHECK:       aten.index_select(
// CHECK:       aten.index_add(
func.func @main(%x: tensor<4x3xf32>, %i: tensor<5xi64>, %offsets: tensor<2xi64>) -> tensor<2x3xf32> {
  %y, %bags, %sizes, %maxima = aten._embedding_bag(%x, %i, %offsets) : tensor<2x3xf32>, !prim.tensor, !prim.tensor, !prim.tensor
  return %y : tensor<2x3xf32>
}
