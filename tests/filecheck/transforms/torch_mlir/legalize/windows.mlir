// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @replication_clamps_its_positions
// CHECK:      %[[RAISED:.*]] = aten.maximum
// CHECK:      %[[INDEX:.*]] = aten.minimum(%[[RAISED]],
// CHECK:      aten.index_select(%x, %{{.*}}, %[[INDEX]]) : tensor<1x2x5xf32>
func.func @replication_clamps_its_positions(%x: tensor<1x2x3xf32>) -> tensor<1x2x5xf32> {
  %amounts = prim.constant [1, 1, 0, 0] : !prim.list<!prim.int>
  %y = aten.replication_pad2d(%x, %amounts) : tensor<1x2x5xf32>
  return %y : tensor<1x2x5xf32>
}

// -----

// CHECK-LABEL: @cropping_reads_the_value_from_an_extra_element
// CHECK:      %[[LONGER:.*]] = aten.cat({{.*}} : tensor<5xf32>
// CHECK:      %[[INDEX:.*]] = aten.where.self
// CHECK:      aten.index_select(%[[LONGER]], %{{.*}}, %[[INDEX]]) : tensor<6xf32>
func.func @cropping_reads_the_value_from_an_extra_element(%x: tensor<4xf32>) -> tensor<6xf32> {
  %amounts = prim.constant [-1, 3] : !prim.list<!prim.int>
  %y = aten.constant_pad_nd(%x, %amounts) : tensor<6xf32>
  return %y : tensor<6xf32>
}

// -----

// CHECK-LABEL: @fixed_border_stays
// CHECK:      %y = aten.constant_pad_nd(%x, %amounts
func.func @fixed_border_stays(%x: tensor<4xf32>) -> tensor<7xf32> {
  %amounts = prim.constant [1, 2] : !prim.list<!prim.int>
  %y = aten.constant_pad_nd(%x, %amounts) : tensor<7xf32>
  return %y : tensor<7xf32>
}

// -----

// CHECK-LABEL: @single_window_loses_its_stride
// CHECK:      %[[STRIDE:.*]] = prim.constant [1]
// CHECK:      aten.convolution(%x, %w, %{{[^,]*}}, %[[STRIDE]],
func.func @single_window_loses_its_stride(%x: tensor<1x2x3xf32>, %w: tensor<4x2x3xf32>) -> tensor<1x4x1xf32> {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.conv1d(%x, %w, %none, %stride) : tensor<1x4x1xf32>
  return %y : tensor<1x4x1xf32>
}

// -----

// CHECK-LABEL: @volume_is_convolved_group_by_group
// CHECK:      %[[FIRST:.*]] = aten.convolution({{.*}} : tensor<1x1x2x2x2xf32>
// CHECK:      %[[SECOND:.*]] = aten.convolution({{.*}} : tensor<1x1x2x2x2xf32>
// CHECK:      prim.list(%[[FIRST]], %[[SECOND]])
// CHECK:      %[[JOINED:.*]] = aten.cat
// CHECK:      aten.add.Tensor(%[[JOINED]],
func.func @volume_is_convolved_group_by_group(%x: tensor<1x2x3x3x3xf32>, %w: tensor<2x1x2x2x2xf32>, %bias: tensor<2xf32>) -> tensor<1x2x2x2x2xf32> {
  %one = prim.constant [1, 1, 1] : !prim.list<!prim.int>
  %zero = prim.constant [0, 0, 0] : !prim.list<!prim.int>
  %groups = prim.constant 2 : !prim.int
  %y = aten.conv3d(%x, %w, %bias, %one, %zero, %one, %groups) : tensor<1x2x2x2x2xf32>
  return %y : tensor<1x2x2x2x2xf32>
}

// -----

// CHECK-LABEL: @overhang_does_not_count_in_an_average
// CHECK:      %[[PADDED:.*]] = aten.constant_pad_nd(%x, {{.*}} : tensor<1x1x4x4xf32>
// CHECK:      %[[MEAN:.*]] = aten.avg_pool2d(%[[PADDED]],
// CHECK:      aten.expand({{.*}} : tensor<3x3xf32>
// CHECK:      aten.avg_pool2d
// CHECK:      aten.div.Tensor(%[[MEAN]],
func.func @overhang_does_not_count_in_an_average(%x: tensor<1x1x3x3xf32>) -> tensor<1x1x2x2xf32> {
  %two = prim.constant [2, 2] : !prim.list<!prim.int>
  %zero = prim.constant [0, 0] : !prim.list<!prim.int>
  %ceil = prim.constant true : !prim.bool
  %y = aten.avg_pool2d(%x, %two, %two, %zero, %ceil) : tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// -----

// CHECK-LABEL: @divisor_rescales_the_average
// CHECK:      %[[MEAN:.*]] = aten.avg_pool2d(%x,
// CHECK:      %[[FACTOR:.*]] = prim.constant #prim.dense<f32[] [0.5]>
// CHECK:      aten.mul.Tensor(%[[MEAN]], %[[FACTOR]])
func.func @divisor_rescales_the_average(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x2x2xf32> {
  %two = prim.constant [2, 2] : !prim.list<!prim.int>
  %zero = prim.constant [0, 0] : !prim.list<!prim.int>
  %no = prim.constant false : !prim.bool
  %divisor = prim.constant 8 : !prim.int
  %y = aten.avg_pool2d(%x, %two, %two, %zero, %no, %no, %divisor) : tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// -----

// CHECK-LABEL: @whole_windows_stay
// CHECK:      %y = aten.max_pool2d(%x, %two, %two
func.func @whole_windows_stay(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x2x2xf32> {
  %two = prim.constant [2, 2] : !prim.list<!prim.int>
  %y = aten.max_pool2d(%x, %two, %two) : tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// -----

// CHECK-LABEL: @adaptive_maximum
// CHECK:      %[[ROW:.*]] = aten.amax(%x, {{.*}} : tensor<1x1x5xf32>
// CHECK:      %[[TAPS:.*]] = aten.index.Tensor(%[[ROW]],
// CHECK:      aten.amax(%[[TAPS]], {{.*}} : tensor<1x1x2xf32>
func.func @adaptive_maximum(%x: tensor<1x4x5xf32>) -> tensor<1x1x2xf32> {
  %size = prim.constant [1, 2] : !prim.list<!prim.int>
  %y, %indices = aten.adaptive_max_pool2d(%x, %size) : tensor<1x1x2xf32>, tensor<1x1x2xi64>
  return %y : tensor<1x1x2xf32>
}
