// RUN: torchdown-opt %s -p 'decompose{ops="aten._adaptive_avg_pool2d_backward","aten.adaptive_max_pool2d_backward","aten.avg_pool2d_backward","aten.convolution_backward"}' | filecheck %s

// CHECK-LABEL: @convolution(
// CHECK:       %for_x = aten.convolution(%grad, %w
// CHECK-NOT:   aten.convolution
// CHECK:       func.return
func.func @convolution(%grad: tensor<1x4x2xf32>, %x: tensor<1x2x6xf32>, %w: tensor<4x2x3xf32>) -> tensor<1x2x6xf32> {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [0] : !prim.list<!prim.int>
  %dilation = prim.constant [1] : !prim.list<!prim.int>
  %false = prim.constant false : !prim.bool
  %one = prim.constant 1 : !prim.int
  %output_mask = prim.constant [true, true, true] : !prim.list<!prim.bool>
  %for_x, %for_w, %for_bias = aten.convolution_backward(%grad, %x, %w, %none, %stride, %padding, %dilation, %false, %padding, %one, %output_mask) : tensor<1x2x6xf32>, tensor<4x2x3xf32>, tensor<4xf32>
  return %for_x : tensor<1x2x6xf32>
}

// CHECK-LABEL: @maximum(
// CHECK:       aten.scatter_add({{.*}} : tensor<1x9xf32>
func.func @maximum(%grad: tensor<1x2x2xf32>, %x: tensor<1x3x3xf32>, %where: tensor<1x2x2xi64>) -> tensor<1x3x3xf32> {
  %y = aten.adaptive_max_pool2d_backward(%grad, %x, %where) : tensor<1x3x3xf32>
  return %y : tensor<1x3x3xf32>
}

// CHECK-LABEL: @average(
// CHECK:       aten.div.Tensor(%grad
// CHECK:       aten.index_add(
// CHECK:       aten.index_add(
func.func @average(%grad: tensor<1x2x2xf32>, %x: tensor<1x3x3xf32>) -> tensor<1x3x3xf32> {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %stride = prim.constant [1, 1] : !prim.list<!prim.int>
  %padding = prim.constant [0, 0] : !prim.list<!prim.int>
  %false = prim.constant false : !prim.bool
  %true = prim.constant true : !prim.bool
  %none = prim.constant none : !prim.none
  %y = aten.avg_pool2d_backward(%grad, %x, %kernel_size, %stride, %padding, %false, %true, %none) : tensor<1x3x3xf32>
  return %y : tensor<1x3x3xf32>
}

// CHECK-LABEL: @adaptive(
// CHECK:       aten.where.
// CHECK:       aten.index_add(
func.func @adaptive(%grad: tensor<1x2x2xf32>, %x: tensor<1x3x3xf32>) -> tensor<1x3x3xf32> {
  %y = aten._adaptive_avg_pool2d_backward(%grad, %x) : tensor<1x3x3xf32>
  return %y : tensor<1x3x3xf32>
}
