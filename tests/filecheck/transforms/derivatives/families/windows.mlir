// RUN: torchdown-opt %s -p 'differentiate{grad="output:x"}' --split-input-file | filecheck %s

// Without a stride, the gradient is a plain convolution with the mirrored weight.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.flip({{.*}} : tensor<2x4x3xf32>
// CHECK:       aten.convolution({{.*}} : tensor<1x2x6xf32>
func.func @main(%x: tensor<1x2x6xf32>, %w: tensor<4x2x3xf32>) -> tensor<1x4x6xf32> {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %false = prim.constant false : !prim.bool
  %output_padding = prim.constant [0] : !prim.list<!prim.int>
  %one = prim.constant 1 : !prim.int
  %y = aten.convolution(%x, %w, %none, %stride, %stride, %stride, %false, %output_padding, %one) : tensor<1x4x6xf32>
  return %y : tensor<1x4x6xf32>
}

// -----

// With one it is transposed, and takes the weight as it is.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK-NOT:   aten.flip
// CHECK:       aten.convolution({{.*}}, %w, {{.*}} : tensor<1x2x6xf32>
func.func @main(%x: tensor<1x2x6xf32>, %w: tensor<4x2x3xf32>) -> tensor<1x4x3xf32> {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [1] : !prim.list<!prim.int>
  %false = prim.constant false : !prim.bool
  %output_padding = prim.constant [0] : !prim.list<!prim.int>
  %one = prim.constant 1 : !prim.int
  %y = aten.convolution(%x, %w, %none, %stride, %padding, %padding, %false, %output_padding, %one) : tensor<1x4x3xf32>
  return %y : tensor<1x4x3xf32>
}

// -----

// For the weight, the batch takes the place of the channels.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.transpose.int(%signal{{.*}} : tensor<2x5x6xf32>
// CHECK:       aten.convolution({{.*}} : tensor<2x4x3xf32>
func.func @main(%signal: tensor<5x2x6xf32>, %x: tensor<4x2x3xf32>) -> tensor<5x4x6xf32> {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %false = prim.constant false : !prim.bool
  %output_padding = prim.constant [0] : !prim.list<!prim.int>
  %one = prim.constant 1 : !prim.int
  %y = aten.convolution(%signal, %x, %none, %stride, %stride, %stride, %false, %output_padding, %one) : tensor<5x4x6xf32>
  return %y : tensor<5x4x6xf32>
}

// -----

// The maximum of each window gets the gradient.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.gather(
// CHECK:       aten.scatter_add({{.*}} : tensor<1x2x36xf32>
func.func @main(%x: tensor<1x2x6x6xf32>) -> tensor<1x2x6x6xf32> {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %small, %where = aten.max_pool2d_with_indices(%x, %kernel_size) : tensor<1x2x3x3xf32>, tensor<1x2x3x3xi64>
  %output_size = prim.constant [6, 6] : !prim.list<!prim.int>
  %y = aten.max_unpool2d(%small, %where, %output_size) : tensor<1x2x6x6xf32>
  return %y : tensor<1x2x6x6xf32>
}

// -----

// An average is spread over its window.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.expand({{.*}} : tensor<1x2x3x3xf32>
// CHECK-NOT:   aten.index_add
// CHECK:       func.return
func.func @main(%x: tensor<1x2x6x6xf32>) -> tensor<1x2x1x1xf32> {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %small = aten.avg_pool2d(%x, %kernel_size) : tensor<1x2x3x3xf32>
  %output_size = prim.constant [1, 1] : !prim.list<!prim.int>
  %y = aten._adaptive_avg_pool2d(%small, %output_size) : tensor<1x2x1x1xf32>
  return %y : tensor<1x2x1x1xf32>
}

// -----

// Patches and their sum are each other's gradients.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.im2col(
// CHECK:       aten.col2im(
func.func @main(%x: tensor<1x2x6x6xf32>) -> tensor<1x2x6x6xf32> {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %dilation = prim.constant [1, 1] : !prim.list<!prim.int>
  %padding = prim.constant [0, 0] : !prim.list<!prim.int>
  %patches = aten.im2col(%x, %kernel_size, %dilation, %padding, %kernel_size) : tensor<1x8x9xf32>
  %output_size = prim.constant [6, 6] : !prim.list<!prim.int>
  %y = aten.col2im(%patches, %output_size, %kernel_size, %dilation, %padding, %kernel_size) : tensor<1x2x6x6xf32>
  return %y : tensor<1x2x6x6xf32>
}
