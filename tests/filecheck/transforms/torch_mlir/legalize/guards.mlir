// The second run must find nothing to guard.
// RUN: torchdown-opt %s -p torch-mlir-legalize,torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @size_that_may_be_one
// CHECK:      prim.check({{.*}}"the sizes do not broadcast"
// CHECK:      %[[STRETCHED:.*]] = aten.index_select(%x, {{.*}} : tensor<4xf32>
// CHECK-NOT:  aten.index_select
// CHECK:      aten.add.Tensor(%[[STRETCHED]], %y, {{.*}}guarded = true
func.func @size_that_may_be_one(%x: tensor<?xf32, ["n"]>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %z = aten.add.Tensor(%x, %y) : tensor<4xf32>
  return %z : tensor<4xf32>
}

// -----

// CHECK-LABEL: @sizes_that_agree
// CHECK-NEXT: %z = aten.add.Tensor(%x, %y) :
// CHECK-NEXT: %w = aten.mul.Tensor(%z, %one) :
func.func @sizes_that_agree(%x: tensor<?xf32, ["n"]>, %y: tensor<?xf32, ["n"]>, %one: tensor<1xf32>) -> tensor<?xf32, ["n"]> {
  %z = aten.add.Tensor(%x, %y) : tensor<?xf32, ["n"]>
  %w = aten.mul.Tensor(%z, %one) : tensor<?xf32, ["n"]>
  return %w : tensor<?xf32, ["n"]>
}

// -----

// CHECK-LABEL: @inferred_size
// CHECK:      %[[ROWS:.*]] = aten.floordiv.int
// CHECK:      prim.check({{.*}}another number of elements
// CHECK:      %[[SHAPE:.*]] = prim.list(%[[ROWS]],
// CHECK-NEXT: aten.view(%x, %[[SHAPE]]) {guarded = true}
func.func @inferred_size(%x: tensor<?xf32, ["n"]>) -> tensor<?x2xf32> {
  %shape = prim.constant [-1, 2] : !prim.list<!prim.int>
  %y = aten.reshape(%x, %shape) : tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}

// -----

// CHECK-LABEL: @batches
// CHECK:      %[[COPIES:.*]] = aten.expand(%w, {{.*}} : tensor<5x3x3xf32>
// CHECK-NEXT: aten.matmul(%{{.*}}, %[[COPIES]]) {guarded = true}
func.func @batches(%x: tensor<5x2x3xf32>, %w: tensor<1x3x3xf32>) -> tensor<5x2x3xf32> {
  %y = aten.matmul(%x, %w) : tensor<5x2x3xf32>
  return %y : tensor<5x2x3xf32>
}

// -----

// CHECK-LABEL: @angle
// CHECK-COUNT-2: aten.remainder.Tensor
// CHECK-NOT:  aten.remainder.Tensor
// CHECK:      aten.sin({{.*}}) {guarded = true}
func.func @angle(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.sin(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: @needs_f64
// CHECK:      prim.check({{.*}}--iree-input-demote-f64-to-f32=false
// CHECK-NEXT: aten.neg(%x)
func.func @needs_f64(%x: tensor<4xf64>) -> tensor<4xf64> {
  %y = aten.neg(%x) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// -----

// CHECK-LABEL: @factors_must_fit
// CHECK:      prim.check({{.*}}the matrices cannot be multiplied
// CHECK-NEXT: aten.matmul(%x, %y)
func.func @factors_must_fit(%x: tensor<2x?xf32>, %y: tensor<?x3xf32>) -> tensor<2x3xf32> {
  %z = aten.matmul(%x, %y) : tensor<2x3xf32>
  return %z : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @channels_and_windows_must_fit
// CHECK:      prim.check({{.*}}other channels than the weight
// CHECK:      prim.check({{.*}}the window is larger
// CHECK:      aten.convolution(%x, %w,
func.func @channels_and_windows_must_fit(%x: tensor<1x?x?xf32>, %w: tensor<2x4x3xf32>) -> tensor<1x2x?xf32> {
  %y = aten.conv1d(%x, %w) : tensor<1x2x?xf32>
  return %y : tensor<1x2x?xf32>
}

// -----

// CHECK-LABEL: @fixed_sizes_need_no_check
// CHECK-NOT:  prim.check
// CHECK:      return
func.func @fixed_sizes_need_no_check(%x: tensor<?x4x5xf32>, %w: tensor<2x4x3xf32>) -> tensor<?x2x3xf32> {
  %y = aten.conv1d(%x, %w) : tensor<?x2x3xf32>
  return %y : tensor<?x2x3xf32>
}

// -----

// CHECK-LABEL: @indices_that_may_broadcast
// CHECK:      prim.check({{.*}}the sizes do not broadcast
// CHECK:      %[[STRETCHED:.*]] = aten.index_select(%rows,
// CHECK:      %[[INDICES:.*]] = prim.list(%[[STRETCHED]], %columns)
// CHECK:      aten.index.Tensor(%x, %[[INDICES]]) {guarded = true}
func.func @indices_that_may_broadcast(%x: tensor<3x3xf32>, %rows: tensor<?xi64>, %columns: tensor<2xi64>) -> tensor<2xf32> {
  %indices = prim.list(%rows, %columns) : !prim.list<!prim.tensor>
  %y = aten.index.Tensor(%x, %indices) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @expansion_of_a_symbolic_size
// CHECK:      prim.check({{.*}}the sizes do not broadcast
// CHECK:      %[[STRETCHED:.*]] = aten.index_select(%x,
// CHECK:      aten.expand(%[[STRETCHED]], {{.*}}guarded = true
func.func @expansion_of_a_symbolic_size(%x: tensor<?xf32>) -> tensor<2x4xf32> {
  %size = prim.constant [2, 4] : !prim.list<!prim.int>
  %y = aten.expand(%x, %size) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @window_of_a_pool_must_fit
// CHECK:      prim.check({{.*}}the window is larger
// CHECK-NOT:  prim.check
// CHECK:      aten.max_pool2d(%x, {{.*}}guarded = true
func.func @window_of_a_pool_must_fit(%x: tensor<1x1x?x4xf32>) -> tensor<1x1x?x2xf32> {
  %two = prim.constant [2, 2] : !prim.list<!prim.int>
  %y = aten.max_pool2d(%x, %two, %two) : tensor<1x1x?x2xf32>
  return %y : tensor<1x1x?x2xf32>
}

// -----

// CHECK-LABEL: @features_must_fit
// CHECK:      prim.check({{.*}}does not end in the normalized shape
// CHECK:      aten.layer_norm(%x, {{.*}}guarded = true
func.func @features_must_fit(%x: tensor<2x?xf32>) -> tensor<2x4xf32> {
  %shape = prim.constant [4] : !prim.list<!prim.int>
  %y = aten.layer_norm(%x, %shape) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// -----

// CHECK-LABEL: @index_must_be_no_larger
// CHECK:      prim.check({{.*}}the index is larger than the input
// CHECK:      aten.gather(%x, {{.*}}guarded = true
func.func @index_must_be_no_larger(%x: tensor<?x3xf32>, %index: tensor<2x3xi64>) -> tensor<2x3xf32> {
  %dim = prim.constant 1 : !prim.int
  %y = aten.gather(%x, %dim, %index) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @fixed_features_and_indices_need_no_check
// CHECK-NOT:  {{prim.check|guarded}}
// CHECK:      return %z
func.func @fixed_features_and_indices_need_no_check(%x: tensor<2x4xf32>, %index: tensor<2x3xi64>) -> tensor<2x3xf32> {
  %shape = prim.constant [4] : !prim.list<!prim.int>
  %dim = prim.constant 1 : !prim.int
  %y = aten.layer_norm(%x, %shape) : tensor<2x4xf32>
  %z = aten.gather(%y, %dim, %index) : tensor<2x3xf32>
  return %z : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @subnormal_halves_are_looked_up
// CHECK:      %[[SMALL:.*]] = aten.index.Tensor({{.*}} : tensor<4xf16>
// CHECK:      %[[NORMAL:.*]] = aten.to.dtype(%x, {{.*}}guarded = true
// CHECK:      aten.where.self(%{{.*}}, %[[SMALL]], %[[NORMAL]])
func.func @subnormal_halves_are_looked_up(%x: tensor<4xf32>) -> tensor<4xf16> {
  %f16 = prim.constant 5 : !prim.int
  %y = aten.to.dtype(%x, %f16) : tensor<4xf16>
  return %y : tensor<4xf16>
}
