// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @equality
// CHECK-NEXT: %[[DIFFER:.*]] = aten.ne.Tensor(%x, %x)
// CHECK-NEXT: aten.bitwise_not(%[[DIFFER]])
// CHECK-NEXT: aten.eq.Tensor(%n, %n)
func.func @equality(%x: tensor<4xf32>, %n: tensor<4xi64>) -> (tensor<4xi1>, tensor<4xi1>) {
  %floats = aten.eq.Tensor(%x, %x) : tensor<4xi1>
  %ints = aten.eq.Tensor(%n, %n) : tensor<4xi1>
  return %floats, %ints : tensor<4xi1>, tensor<4xi1>
}

// -----

// CHECK-LABEL: @integers_stay_out_of_floating_point
// CHECK-NOT:  xf
// CHECK:      aten.mul.Tensor(%n,
// CHECK:      %[[MODE:.*]] = prim.constant "trunc"
// CHECK-NEXT: aten.div.Tensor_mode(%{{.*}}, %n, %[[MODE]])
// CHECK-NOT:  xf
// CHECK:      return
func.func @integers_stay_out_of_floating_point(%n: tensor<4xi64>) -> tensor<4xi64> {
  %negative = aten.neg(%n) : tensor<4xi64>
  %y = aten.floor_divide(%negative, %n) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// -----

// CHECK-LABEL: @powers
// CHECK-NEXT: %[[SQUARE:.*]] = aten.mul.Tensor(%x, %x)
// CHECK-NEXT: %[[CUBE:.*]] = aten.mul.Tensor(%[[SQUARE]], %x)
// CHECK:      %[[SIZE:.*]] = aten.abs(%[[CUBE]])
// CHECK-NEXT: aten.log(%[[SIZE]])
func.func @powers(%x: tensor<4xf32>) -> tensor<4xf32> {
  %three = prim.constant 3 : !prim.int
  %cube = aten.pow.Tensor_Scalar(%x, %three) : tensor<4xf32>
  %y = aten.pow.Tensor_Tensor(%cube, %x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: @narrow_cast
// CHECK:      %[[STEP:.*]] = aten.to.dtype(%x, {{.*}} : tensor<4xi32>
// CHECK:      aten.to.dtype(%[[STEP]], {{.*}} : tensor<4xf32>
func.func @narrow_cast(%x: tensor<4xui8>) -> tensor<4xf32> {
  %f32 = prim.constant 6 : !prim.int
  %y = aten.to.dtype(%x, %f32) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: @argmax_finds_nan
// CHECK:      aten.amax(%x,
// CHECK:      aten.ne.Tensor(%x, %x)
// CHECK:      aten.amin({{.*}} : tensor<2xi64>
func.func @argmax_finds_nan(%x: tensor<2x3xf32>) -> tensor<2xi64> {
  %dim = prim.constant 1 : !prim.int
  %y = aten.argmax(%x, %dim) : tensor<2xi64>
  return %y : tensor<2xi64>
}

// -----

// CHECK-LABEL: @mean_of_all
// CHECK:      %[[AXES:.*]] = prim.constant [0, 1]
// CHECK:      %[[SUM:.*]] = aten.sum.dim_IntList(%x, %[[AXES]],
// CHECK:      %[[COUNT:.*]] = prim.constant #prim.dense<f32[] [6.0]>
// CHECK-NEXT: aten.div.Tensor(%[[SUM]], %[[COUNT]])
func.func @mean_of_all(%x: tensor<2x3xf32>) -> tensor<f32> {
  %y = aten.mean(%x) : tensor<f32>
  return %y : tensor<f32>
}

// -----

// CHECK-LABEL: @sort_by_counting
// CHECK-COUNT-2: aten.sum.dim_IntList
// CHECK:      aten.gather(%x,
func.func @sort_by_counting(%x: tensor<3xf32>) -> tensor<3xf32> {
  %values, %indices = aten.sort(%x) : tensor<3xf32>, tensor<3xi64>
  return %values : tensor<3xf32>
}

// -----

// CHECK-LABEL: @last_of_a_symbolic_size
// CHECK:      prim.check({{.*}}out of range
// CHECK:      %[[PIECE:.*]] = aten.slice.Tensor(%x, {{.*}} : tensor<1xf32>
// CHECK:      aten.squeeze.dim(%[[PIECE]],
func.func @last_of_a_symbolic_size(%x: tensor<?xf32, ["n"]>) -> tensor<f32> {
  %dim = prim.constant 0 : !prim.int
  %last = prim.constant -1 : !prim.int
  %y = aten.select.int(%x, %dim, %last) : tensor<f32>
  return %y : tensor<f32>
}

// -----

// CHECK-LABEL: @scatter_into_a_flat_table
// CHECK:      %[[TABLE:.*]] = aten.view({{.*}} : tensor<6xf32>
// CHECK:      aten.index_put(%[[TABLE]], {{.*}}guarded = true
func.func @scatter_into_a_flat_table(%x: tensor<2x3xf32>, %index: tensor<2x1xi64>) -> tensor<2x3xf32> {
  %dim = prim.constant 1 : !prim.int
  %y = aten.scatter.src(%x, %dim, %index, %x) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @one_value_under_a_mask
// CHECK:      aten.where.self(%mask, %{{.*}}, %x)
func.func @one_value_under_a_mask(%x: tensor<3xf32>, %mask: tensor<3xi1>, %value: tensor<f32>) -> tensor<3xf32> {
  %indices = prim.list(%mask) : !prim.list<!prim.tensor>
  %y = aten.index_put(%x, %indices, %value) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// CHECK-LABEL: @pieces
// CHECK:      %[[HEAD:.*]] = aten.slice.Tensor(%x, {{.*}} : tensor<1xf32>
// CHECK:      %[[TAIL:.*]] = aten.slice.Tensor(%x, {{.*}} : tensor<3xf32>
// CHECK-NEXT: return %[[HEAD]], %[[TAIL]]
func.func @pieces(%x: tensor<4xf32>) -> (tensor<1xf32>, tensor<3xf32>) {
  %sizes = prim.constant [1, 3] : !prim.list<!prim.int>
  %both = aten.split_with_sizes(%x, %sizes) : !prim.list<!prim.tensor>
  %head, %tail = prim.unpack(%both) : tensor<1xf32>, tensor<3xf32>
  return %head, %tail : tensor<1xf32>, tensor<3xf32>
}

// -----

// CHECK-LABEL: @matrix_times_vector
// CHECK:      %[[COLUMN:.*]] = aten.unsqueeze(%v, {{.*}} : tensor<3x1xf32>
// CHECK-NEXT: aten.matmul(%m, %[[COLUMN]])
func.func @matrix_times_vector(%m: tensor<2x3xf32>, %v: tensor<3xf32>) -> tensor<2xf32> {
  %y = aten.matmul(%m, %v) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @transposed_convolution
// CHECK:      %[[PADDED:.*]] = aten.constant_pad_nd({{.*}} : tensor<1x2x9xf32>
// CHECK:      %[[MIRRORED:.*]] = aten.flip({{.*}} : tensor<4x2x3xf32>
// CHECK:      aten.convolution(%[[PADDED]], %[[MIRRORED]],
func.func @transposed_convolution(%x: tensor<1x2x3xf32>, %w: tensor<2x4x3xf32>) -> tensor<1x4x7xf32> {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.conv_transpose1d(%x, %w, %none, %stride) : tensor<1x4x7xf32>
  return %y : tensor<1x4x7xf32>
}

// -----

// CHECK-LABEL: @pool_pads_first
// CHECK:      %[[LOWEST:.*]] = prim.constant -inf
// CHECK-NEXT: %[[PADDED:.*]] = aten.constant_pad_nd(%x, %{{.*}}, %[[LOWEST]]) : tensor<1x1x6x6xf32>
// CHECK:      aten.max_pool2d(%[[PADDED]],
func.func @pool_pads_first(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x3x3xf32> {
  %two = prim.constant [2, 2] : !prim.list<!prim.int>
  %one = prim.constant [1, 1] : !prim.list<!prim.int>
  %y = aten.max_pool2d(%x, %two, %two, %one) : tensor<1x1x3x3xf32>
  return %y : tensor<1x1x3x3xf32>
}

// -----

// CHECK-LABEL: @adaptive_pool_gathers_its_windows
// CHECK:      aten.index.Tensor(%x, {{.*}} : tensor<1x2x4xf32>
// CHECK:      aten.div.Tensor({{.*}} : tensor<1x2xf32>
func.func @adaptive_pool_gathers_its_windows(%x: tensor<1x5xf32>) -> tensor<1x2xf32> {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.adaptive_avg_pool1d(%x, %size) : tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

// -----

// CHECK-LABEL: @reflection
// CHECK-COUNT-2: aten.abs
// CHECK:      aten.index_select(%x, {{.*}} : tensor<1x7xf32>
func.func @reflection(%x: tensor<1x4xf32>) -> tensor<1x7xf32> {
  %amounts = prim.constant [1, 2] : !prim.list<!prim.int>
  %y = aten.reflection_pad1d(%x, %amounts) : tensor<1x7xf32>
  return %y : tensor<1x7xf32>
}

// -----

// CHECK-LABEL: @long_sum
// CHECK:      %[[BLOCKS:.*]] = aten.view({{.*}} : tensor<10x512xf32>
// CHECK:      %[[SUMS:.*]] = aten.sum.dim_IntList(%[[BLOCKS]], {{.*}} : tensor<10xf32>
// CHECK:      aten.sum.dim_IntList(%[[SUMS]],
func.func @long_sum(%x: tensor<5000xf32>) -> tensor<f32> {
  %y = aten.sum(%x) : tensor<f32>
  return %y : tensor<f32>
}
