// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @traced_convolution(
// CHECK:       %y = aten.conv2d(%x, %w, %none, %twos)
// CHECK-NEXT:  return %y :
func.func @traced_convolution(%x: tensor<1x2x5x5xf32>, %w: tensor<2x2x3x3xf32>) -> tensor<1x2x2x2xf32> {
  %none = prim.constant none : !prim.none
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %zeros = prim.constant [0, 0] : !prim.list<!prim.int>
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %false = prim.constant false : !prim.bool
  %one = prim.constant 1 : !prim.int
  %true = prim.constant true : !prim.bool
  %y = aten._convolution(%x, %w, %none, %twos, %zeros, %ones, %false, %zeros, %one, %false, %false, %true, %true) : tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @transposed_convolution(
// CHECK:       %y = aten.conv_transpose1d(%x, %w, %none, %stride, %padding, %output_padding, %one, %dilation)
// CHECK-NEXT:  return %y :
func.func @transposed_convolution(%x: tensor<1x2x5xf32>, %w: tensor<2x2x3xf32>) -> tensor<1x2x16xf32> {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [0] : !prim.list<!prim.int>
  %dilation = prim.constant [3] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %output_padding = prim.constant [1] : !prim.list<!prim.int>
  %one = prim.constant 1 : !prim.int
  %y = aten.convolution(%x, %w, %none, %stride, %padding, %dilation, %true, %output_padding, %one) : tensor<1x2x16xf32>
  return %y : tensor<1x2x16xf32>
}

// No operator is named for it.
// CHECK-LABEL: @transposed_at_four_axes(
// CHECK:       %y = aten.convolution(%x, %w, %none, %stride, %padding, %stride, %true, %padding, %one)
func.func @transposed_at_four_axes(%x: tensor<1x1x2x2x2x2xf32>, %w: tensor<1x1x1x1x1x1xf32>) -> tensor<1x1x2x2x2x2xf32> {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %padding = prim.constant [0] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %one = prim.constant 1 : !prim.int
  %y = aten.convolution(%x, %w, %none, %stride, %padding, %stride, %true, %padding, %one) : tensor<1x1x2x2x2x2xf32>
  return %y : tensor<1x1x2x2x2x2xf32>
}

// CHECK-LABEL: @same_padding(
// CHECK:       %[[BIAS:[0-9]+]] = prim.constant none
// CHECK-NEXT:  %[[STRIDE:.*]] = prim.constant [1, 1]
// CHECK-NEXT:  %[[PADDING:.*]] = prim.constant [1, 2]
// CHECK-NEXT:  %[[DILATION:.*]] = prim.constant [1, 2]
// CHECK-NEXT:  %y = aten.conv2d(%x, %w, %[[BIAS]], %[[STRIDE]], %[[PADDING]], %[[DILATION]])
// CHECK-NEXT:  return %y :
func.func @same_padding(%x: tensor<1x2x5x5xf32>, %w: tensor<2x2x3x3xf32>) -> tensor<1x2x5x5xf32> {
  %none = prim.constant none : !prim.none
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %same = prim.constant "same" : !prim.str
  %dilation = prim.constant [1, 2] : !prim.list<!prim.int>
  %y = aten.conv2d.padding(%x, %w, %none, %ones, %same, %dilation) : tensor<1x2x5x5xf32>
  return %y : tensor<1x2x5x5xf32>
}

// CHECK-LABEL: @uneven_same_padding(
// CHECK:       %[[PAD:.*]] = prim.constant [0, 1, 0, 0]
// CHECK-NEXT:  %[[PADDED:.*]] = aten.pad(%x, %[[PAD]])
// CHECK-NEXT:  %[[BIAS:.*]] = prim.constant none
// CHECK-NEXT:  %[[STRIDE:.*]] = prim.constant [1, 1]
// CHECK-NEXT:  %[[PADDING:.*]] = prim.constant [1, 0]
// CHECK-NEXT:  %y = aten.conv2d(%[[PADDED]], %w, %[[BIAS]], %[[STRIDE]], %[[PADDING]])
// CHECK-NEXT:  return %y :
func.func @uneven_same_padding(%x: tensor<1x2x5x5xf32>, %w: tensor<2x2x3x2xf32>) -> tensor<1x2x5x5xf32> {
  %none = prim.constant none : !prim.none
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %same = prim.constant "same" : !prim.str
  %one = prim.constant 1 : !prim.int
  %y = aten._convolution_mode(%x, %w, %none, %ones, %same, %ones, %one) : tensor<1x2x5x5xf32>
  return %y : tensor<1x2x5x5xf32>
}

// CHECK-LABEL: @valid_padding(
// CHECK:       %y = aten.conv2d(%x, %w)
// CHECK-NEXT:  return %y :
func.func @valid_padding(%x: tensor<1x2x5x5xf32>, %w: tensor<2x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %y = aten.conv2d.padding(%x, %w) : tensor<1x2x3x3xf32>
  return %y : tensor<1x2x3x3xf32>
}

// CHECK-LABEL: @same_padding_of_an_unknown_kernel(
// CHECK:       %y = aten.conv2d.padding(%x, %w, %none, %ones, %same)
func.func @same_padding_of_an_unknown_kernel(%x: tensor<1x2x5x5xf32>, %w: tensor<2x2x?x3xf32, ["", "", "k", ""]>) -> tensor<1x2x5x5xf32> {
  %none = prim.constant none : !prim.none
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %same = prim.constant "same" : !prim.str
  %y = aten.conv2d.padding(%x, %w, %none, %ones, %same) : tensor<1x2x5x5xf32>
  return %y : tensor<1x2x5x5xf32>
}

// CHECK-LABEL: @unbatched_convolution(
// CHECK:       %y = aten.conv1d(%x, %w)
// CHECK-NEXT:  return %y :
func.func @unbatched_convolution(%x: tensor<2x5xf32>, %w: tensor<2x2x3xf32>) -> tensor<2x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %batch = aten.unsqueeze(%x, %zero) : tensor<1x2x5xf32>
  %result = aten.conv1d(%batch, %w) : tensor<1x2x3xf32>
  %y = aten.squeeze.dim(%result, %zero) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @added_channel(
// CHECK:       %y = aten.squeeze.dim(%result, %one)
func.func @added_channel(%x: tensor<2x5xf32>, %w: tensor<1x1x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %channel = aten.unsqueeze(%x, %one) : tensor<2x1x5xf32>
  %result = aten.conv1d(%channel, %w) : tensor<2x1x3xf32>
  %y = aten.squeeze.dim(%result, %one) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @pooling_of_a_row(
// CHECK:       %[[KERNEL_SIZE:.*]] = prim.constant [2]
// CHECK-NEXT:  %[[STRIDE:.*]] = prim.constant [3]
// CHECK-NEXT:  %y = aten.max_pool1d(%x, %[[KERNEL_SIZE]], %[[STRIDE]])
// CHECK-NEXT:  return %y :
func.func @pooling_of_a_row(%x: tensor<1x2x6xf32>) -> tensor<1x2x2xf32> {
  %minus_two = prim.constant -2 : !prim.int
  %kernel_size = prim.constant [1, 2] : !prim.list<!prim.int>
  %stride = prim.constant [1, 3] : !prim.list<!prim.int>
  %dim = prim.constant [-2] : !prim.list<!prim.int>
  %image = aten.unsqueeze(%x, %minus_two) : tensor<1x2x1x6xf32>
  %result, %0 = aten.max_pool2d_with_indices(%image, %kernel_size, %stride) : tensor<1x2x1x2xf32>, tensor<1x2x1x2xi64>
  %y = aten.squeeze.dims(%result, %dim) : tensor<1x2x2xf32>
  return %y : tensor<1x2x2xf32>
}

// CHECK-LABEL: @window_taller_than_the_row(
// CHECK:       %y = aten.squeeze.dim(%result, %two)
func.func @window_taller_than_the_row(%x: tensor<1x2x6xf32>) -> tensor<1x2x3xf32> {
  %two = prim.constant 2 : !prim.int
  %kernel_size = prim.constant [3, 2] : !prim.list<!prim.int>
  %stride = prim.constant [1, 2] : !prim.list<!prim.int>
  %padding = prim.constant [1, 0] : !prim.list<!prim.int>
  %image = aten.unsqueeze(%x, %two) : tensor<1x2x1x6xf32>
  %result = aten.avg_pool2d(%image, %kernel_size, %stride, %padding) : tensor<1x2x1x3xf32>
  %y = aten.squeeze.dim(%result, %two) : tensor<1x2x3xf32>
  return %y : tensor<1x2x3xf32>
}

// CHECK-LABEL: @global_pooling(
// CHECK:       %[[OUTPUT_SIZE:.*]] = prim.constant [1, 1]
// CHECK-NEXT:  %y = aten.adaptive_avg_pool2d(%x, %[[OUTPUT_SIZE]])
// CHECK-NEXT:  return %y :
func.func @global_pooling(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x1x1xf32> {
  %dim = prim.constant [-1, -2] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %y = aten.mean.dim(%x, %dim, %true) : tensor<1x2x1x1xf32>
  return %y : tensor<1x2x1x1xf32>
}

// CHECK-LABEL: @mean_of_an_image_that_may_be_empty(
// CHECK:       %y = aten.mean.dim(%x, %dim, %true)
func.func @mean_of_an_image_that_may_be_empty(%x: tensor<1x2x?x?xf32, ["", "", "h", "w"]>) -> tensor<1x2x1x1xf32> {
  %dim = prim.constant [3, 2] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %y = aten.mean.dim(%x, %dim, %true) : tensor<1x2x1x1xf32>
  return %y : tensor<1x2x1x1xf32>
}

// CHECK-LABEL: @mean_as_users_write_it(
// CHECK:       %y = aten.mean.dim(%x, %dim, %true)
func.func @mean_as_users_write_it(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x1x1xf32> {
  %dim = prim.constant [2, 3] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %y = aten.mean.dim(%x, %dim, %true) : tensor<1x2x1x1xf32>
  return %y : tensor<1x2x1x1xf32>
}
