// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @only_a_size_of_one_is_squeezed
// CHECK:      %row = aten.squeeze.dim(%x, %first)
// CHECK-NEXT: return %row, %x
func.func @only_a_size_of_one_is_squeezed(%x: tensor<1x3xf32>) -> (tensor<3xf32>, tensor<1x3xf32>) {
  %first = prim.constant 0 : !prim.int
  %second = prim.constant 1 : !prim.int
  %row = aten.squeeze.dim(%x, %first) : tensor<3xf32>
  %same = aten.squeeze.dim(%x, %second) : tensor<1x3xf32>
  return %row, %same : tensor<3xf32>, tensor<1x3xf32>
}

// -----

// CHECK-LABEL: @squeeze_from_the_back
// CHECK:      %[[ROW:.*]] = aten.squeeze.dim(%x, {{.*}} : tensor<1x3xf32>
// CHECK:      aten.squeeze.dim(%[[ROW]], {{.*}} : tensor<3xf32>
func.func @squeeze_from_the_back(%x: tensor<1x3x1xf32>) -> tensor<3xf32> {
  %dims = prim.constant [0, 1, 2] : !prim.list<!prim.int>
  %y = aten.squeeze.dims(%x, %dims) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// CHECK-LABEL: @one_element_is_not_flipped
// CHECK:      %y = aten.flip(%x, %dims)
// CHECK-NEXT: return %one, %y
func.func @one_element_is_not_flipped(%one: tensor<f32>, %x: tensor<3xf32>) -> (tensor<f32>, tensor<3xf32>) {
  %dims = prim.constant [0] : !prim.list<!prim.int>
  %same = aten.flip(%one, %dims) : tensor<f32>
  %y = aten.flip(%x, %dims) : tensor<3xf32>
  return %same, %y : tensor<f32>, tensor<3xf32>
}

// -----

// CHECK-LABEL: @repeat_reads_round_and_round
// CHECK:      %[[STEPS:.*]] = aten.arange({{.*}} : tensor<6xi64>
// CHECK:      %[[INDEX:.*]] = aten.remainder.Tensor(%[[STEPS]],
// CHECK:      aten.index_select(%x, %{{.*}}, %[[INDEX]]) : tensor<2x6xf32>
func.func @repeat_reads_round_and_round(%x: tensor<2x3xf32>) -> tensor<2x6xf32> {
  %counts = prim.constant [1, 2] : !prim.list<!prim.int>
  %y = aten.repeat(%x, %counts) : tensor<2x6xf32>
  return %y : tensor<2x6xf32>
}

// -----

// CHECK-LABEL: @filled_by_expanding
// CHECK:      %[[VALUE:.*]] = prim.constant #prim.dense<f32[] [7.0]>
// CHECK:      aten.expand(%[[VALUE]], {{.*}} : tensor<2x3xf32>
func.func @filled_by_expanding(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %seven = prim.constant 7 : !prim.int
  %y = aten.full_like(%x, %seven) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @copy_converts_and_broadcasts
// CHECK:      %[[FLOATS:.*]] = aten.to.dtype(%source, {{.*}} : tensor<3xf32>
// CHECK:      aten.expand(%[[FLOATS]], {{.*}} : tensor<2x3xf32>
func.func @copy_converts_and_broadcasts(%x: tensor<2x3xf32>, %source: tensor<3xi64>) -> tensor<2x3xf32> {
  %y = aten.copy(%x, %source) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @range_of_integers_counts_from_zero
// CHECK:      %[[STEPS:.*]] = aten.arange({{.*}} : tensor<3xi64>
// CHECK:      %[[STEP:.*]] = prim.constant #prim.dense<i64[] [3]>
// CHECK:      %[[SCALED:.*]] = aten.mul.Tensor(%[[STEPS]], %[[STEP]])
// CHECK:      %[[START:.*]] = prim.constant #prim.dense<i64[] [2]>
// CHECK:      aten.add.Tensor(%[[SCALED]], %[[START]]
func.func @range_of_integers_counts_from_zero() -> tensor<3xi64> {
  %start = prim.constant 2 : !prim.int
  %end = prim.constant 9 : !prim.int
  %step = prim.constant 3 : !prim.int
  %y = aten.arange.start_step(%start, %end, %step) : tensor<3xi64>
  return %y : tensor<3xi64>
}

// -----

// CHECK-LABEL: @range_of_floats_is_a_constant
// CHECK-NEXT: %[[VALUES:.*]] = prim.constant #prim.dense<f32[3] [0.5, 1.5, 2.5]>
// CHECK-NEXT: return %[[VALUES]]
func.func @range_of_floats_is_a_constant() -> tensor<3xf32> {
  %start = prim.constant 0.5 : !prim.float
  %end = prim.constant 3.0 : !prim.float
  %y = aten.arange.start(%start, %end) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// CHECK-LABEL: @diagonal_is_read_at_indices
// CHECK:      %[[STEPS:.*]] = aten.arange({{.*}} : tensor<2xi64>
// CHECK:      %[[OFFSET:.*]] = prim.constant #prim.dense<i64[] [1]>
// CHECK:      %[[COLUMNS:.*]] = aten.add.Tensor(%[[STEPS]], %[[OFFSET]]
// CHECK:      %[[INDICES:.*]] = prim.list(%{{.*}}, %[[COLUMNS]])
// CHECK:      aten.index.Tensor(%{{.*}}, %[[INDICES]])
func.func @diagonal_is_read_at_indices(%x: tensor<3x3xf32>) -> tensor<2xf32> {
  %offset = prim.constant 1 : !prim.int
  %y = aten.diagonal(%x, %offset) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @full_pieces_and_plain_ranges_stay
// CHECK:      %steps = aten.arange(%end)
// CHECK-NEXT: %pieces = prim.list(%n, %steps)
// CHECK-NEXT: %y = aten.cat(%pieces)
func.func @full_pieces_and_plain_ranges_stay(%n: tensor<2xi64>) -> tensor<5xi64> {
  %end = prim.constant 3 : !prim.int
  %steps = aten.arange(%end) : tensor<3xi64>
  %pieces = prim.list(%n, %steps) : !prim.list<!prim.tensor>
  %y = aten.cat(%pieces) : tensor<5xi64>
  return %y : tensor<5xi64>
}
