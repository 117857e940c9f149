// RUN: torchdown-opt %s -p 'decompose{core=true}' | filecheck %s

// CHECK-LABEL: @conv2d(
// CHECK:       %[[STRIDE:.*]] = prim.constant [2, 2] :
// CHECK:       %[[PADDING:.*]] = prim.constant [0, 0] :
// CHECK:       %[[DILATION:.*]] = prim.constant [1, 1] :
// CHECK:       %[[TRANSPOSED:.*]] = prim.constant false :
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %y = aten.convolution(%x, %weight, %bias, %[[STRIDE]], %[[PADDING]], %[[DILATION]], %[[TRANSPOSED]], %[[PADDING]], %[[ONE]]) : tensor<1x2x1x1xf32>
func.func @conv2d(%x: tensor<1x4x3x3xf32>, %weight: tensor<2x4x2x3xf32>, %bias: tensor<2xf32>) -> tensor<1x2x1x1xf32> {
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.conv2d(%x, %weight, %bias, %stride) : tensor<1x2x1x1xf32>
  return %y : tensor<1x2x1x1xf32>
}

// What is the same on both sides stays with the convolution.
// CHECK-LABEL: @same_padding(
// CHECK:       %[[PAD:.*]] = prim.constant [0, 0, 0, 1] :
// CHECK:       %[[PADDED:.*]] = aten.constant_pad_nd(%x, %[[PAD]])
// CHECK:       %[[STRIDE:.*]] = prim.constant [1, 1] :
// CHECK:       %[[PADDING:.*]] = prim.constant [0, 1] :
// CHECK:       %[[TRANSPOSED:.*]] = prim.constant false :
// CHECK:       %[[OUTPUT_PADDING:.*]] = prim.constant [0, 0] :
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %y = aten.convolution(%[[PADDED]], %weight, %{{.*}}, %[[STRIDE]], %[[PADDING]], %[[STRIDE]], %[[TRANSPOSED]], %[[OUTPUT_PADDING]], %[[ONE]]) : tensor<1x2x3x3xf32>
func.func @same_padding(%x: tensor<1x4x3x3xf32>, %weight: tensor<2x4x2x3xf32>) -> tensor<1x2x3x3xf32> {
  %bias = prim.constant none : !prim.none
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %padding = prim.constant "same" : !prim.str
  %y = aten.conv2d.padding(%x, %weight, %bias, %stride, %padding) : tensor<1x2x3x3xf32>
  return %y : tensor<1x2x3x3xf32>
}

// CHECK-LABEL: @without_a_batch(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%x, %[[ZERO]])
// CHECK:       %[[STRIDE:.*]] = prim.constant [1] :
// CHECK:       %[[PADDING:.*]] = prim.constant [0] :
// CHECK:       %[[TRANSPOSED:.*]] = prim.constant false :
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[CONVOLUTION:.*]] = aten.convolution(%[[UNSQUEEZED]], %weight, %{{.*}}, %[[STRIDE]], %[[PADDING]], %[[STRIDE]], %[[TRANSPOSED]], %[[PADDING]], %[[ONE]])
// CHECK:       %y = aten.squeeze.dim(%[[CONVOLUTION]], %[[ZERO]]) : tensor<2x3xf32>
func.func @without_a_batch(%x: tensor<4x5xf32>, %weight: tensor<2x4x3xf32>) -> tensor<2x3xf32> {
  %y = aten.conv1d(%x, %weight) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @conv_transpose2d(
// CHECK:       %[[STRIDE:.*]] = prim.constant [1, 1] :
// CHECK:       %[[PADDING:.*]] = prim.constant [0, 0] :
// CHECK:       %[[TRANSPOSED:.*]] = prim.constant true :
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %y = aten.convolution(%x, %weight, %{{.*}}, %[[STRIDE]], %[[PADDING]], %[[STRIDE]], %[[TRANSPOSED]], %[[PADDING]], %[[ONE]]) : tensor<1x2x4x4xf32>
func.func @conv_transpose2d(%x: tensor<1x4x3x3xf32>, %weight: tensor<4x2x2x2xf32>) -> tensor<1x2x4x4xf32> {
  %y = aten.conv_transpose2d.input(%x, %weight) : tensor<1x2x4x4xf32>
  return %y : tensor<1x2x4x4xf32>
}

// CHECK-LABEL: @conv_tbc(
// CHECK:       %[[DIMS:.*]] = prim.constant [1, 2, 0] :
// CHECK:       %[[PERMUTED:.*]] = aten.permute(%x, %[[DIMS]])
// CHECK:       %[[STRIDE:.*]] = prim.constant [1] :
// CHECK:       %[[PADDING:.*]] = prim.constant [0] :
// CHECK:       %[[TRANSPOSED:.*]] = prim.constant false :
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[CONVOLUTION:.*]] = aten.convolution(%[[PERMUTED]], %{{.*}}, %bias, %[[STRIDE]], %[[PADDING]], %[[STRIDE]], %[[TRANSPOSED]], %[[PADDING]], %[[ONE]])
// CHECK:       %[[DIMS2:.*]] = prim.constant [2, 0, 1] :
// CHECK:       %y = aten.permute(%[[CONVOLUTION]], %[[DIMS2]]) : tensor<3x1x2xf32>
func.func @conv_tbc(%x: tensor<5x1x4xf32>, %weight: tensor<3x4x2xf32>, %bias: tensor<2xf32>) -> tensor<3x1x2xf32> {
  %y = aten.conv_tbc(%x, %weight, %bias) : tensor<3x1x2xf32>
  return %y : tensor<3x1x2xf32>
}

// CHECK-LABEL: @max_pool2d(
// CHECK:       %[[KERNEL_SIZE:.*]] = prim.constant [2, 2] :
// CHECK:       %[[MAX_POOL2D_WITH_INDICES:[^,]*]], {{.*}} = aten.max_pool2d_with_indices(%x, %[[KERNEL_SIZE]])
// CHECK:       return %[[MAX_POOL2D_WITH_INDICES]] :
func.func @max_pool2d(%x: tensor<1x4x3x3xf32>) -> tensor<1x4x1x1xf32> {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %y = aten.max_pool2d(%x, %kernel_size) : tensor<1x4x1x1xf32>
  return %y : tensor<1x4x1x1xf32>
}

// CHECK-LABEL: @max_pool1d(
// CHECK:       %[[MINUS_TWO:.*]] = prim.constant -2 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%x, %[[MINUS_TWO]])
// CHECK:       %[[KERNEL_SIZE:.*]] = prim.constant [1, 2] :
// CHECK:       %[[MAX_POOL2D_WITH_INDICES:[^,]*]], {{.*}} = aten.max_pool2d_with_indices(%[[UNSQUEEZED]], %[[KERNEL_SIZE]], %[[KERNEL_SIZE]])
// CHECK:       %y = aten.squeeze.dim(%[[MAX_POOL2D_WITH_INDICES]], %[[MINUS_TWO]]) : tensor<2x3xf32>
func.func @max_pool1d(%x: tensor<2x6xf32>) -> tensor<2x3xf32> {
  %kernel_size = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.max_pool1d(%x, %kernel_size) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @grid_sampler(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[ALIGN_CORNERS:.*]] = prim.constant false :
// CHECK:       %y = aten.grid_sampler_2d(%x, %grid, %[[ZERO]], %[[ZERO]], %[[ALIGN_CORNERS]]) : tensor<1x4x2x2xf32>
func.func @grid_sampler(%x: tensor<1x4x3x3xf32>, %grid: tensor<1x2x2x2xf32>) -> tensor<1x4x2x2xf32> {
  %interpolation_mode = prim.constant 0 : !prim.int
  %padding_mode = prim.constant 0 : !prim.int
  %align_corners = prim.constant false : !prim.bool
  %y = aten.grid_sampler(%x, %grid, %interpolation_mode, %padding_mode, %align_corners) : tensor<1x4x2x2xf32>
  return %y : tensor<1x4x2x2xf32>
}

// The last row is named from the start, since -1 would mean none.
// CHECK-LABEL: @embedding_bag(
// CHECK:       %[[SCALE_GRAD_BY_FREQ:.*]] = prim.constant false :
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[FOUR:.*]] = prim.constant 4 :
// CHECK:       %[[EMBEDDING_BAG:[^,]*]], {{.*}} = aten._embedding_bag(%weight, %indices, %offsets, %[[SCALE_GRAD_BY_FREQ]], %[[ONE]], %[[SCALE_GRAD_BY_FREQ]], %{{.*}}, %[[SCALE_GRAD_BY_FREQ]], %[[FOUR]])
// CHECK:       return %[[EMBEDDING_BAG]] :
func.func @embedding_bag(%weight: tensor<5x2xf32>, %indices: tensor<4xi64>, %offsets: tensor<2xi64>) -> tensor<2x2xf32> {
  %scale_grad_by_freq = prim.constant false : !prim.bool
  %mode = prim.constant 1 : !prim.int
  %sparse = prim.constant false : !prim.bool
  %per_sample_weights = prim.constant none : !prim.none
  %include_last_offset = prim.constant false : !prim.bool
  %padding_idx = prim.constant -1 : !prim.int
  %y, %second, %third, %fourth = aten.embedding_bag.padding_idx(%weight, %indices, %offsets, %scale_grad_by_freq, %mode, %sparse, %per_sample_weights, %include_last_offset, %padding_idx) : tensor<2x2xf32>, !prim.tensor, !prim.tensor, !prim.tensor
  return %y : tensor<2x2xf32>
}
