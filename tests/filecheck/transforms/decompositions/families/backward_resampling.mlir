// RUN: torchdown-opt %s -p 'decompose{ops="aten.affine_grid_generator_backward","aten.grid_sampler_2d_backward","aten.upsample_nearest1d_backward"}' | filecheck %s

// CHECK-LABEL: @nearest(
// CHECK:       %y = aten.index_add({{.*}}, %grad)
func.func @nearest(%grad: tensor<1x1x5xf32>) -> tensor<1x1x3xf32> {
  %output_size = prim.constant [5] : !prim.list<!prim.int>
  %input_size = prim.constant [1, 1, 3] : !prim.list<!prim.int>
  %y = aten.upsample_nearest1d_backward(%grad, %output_size, %input_size) : tensor<1x1x3xf32>
  return %y : tensor<1x1x3xf32>
}

// CHECK-LABEL: @grid(
// CHECK:       aten.round(
// CHECK:       aten.scatter_add(
func.func @grid(%grad: tensor<1x1x2x2xf32>, %x: tensor<1x1x3x3xf32>, %grid: tensor<1x2x2x2xf32>) -> tensor<1x1x3x3xf32> {
  %one = prim.constant 1 : !prim.int
  %false = prim.constant false : !prim.bool
  %output_mask = prim.constant [true, true] : !prim.list<!prim.bool>
  %y, %for_grid = aten.grid_sampler_2d_backward(%grad, %x, %grid, %one, %one, %false, %output_mask) : tensor<1x1x3x3xf32>, tensor<1x2x2x2xf32>
  return %y : tensor<1x1x3x3xf32>
}

// CHECK-LABEL: @affine(
// CHECK:       aten.affine_grid_generator(
// CHECK:       %y = aten.matmul(
func.func @affine(%grad: tensor<1x2x2x2xf32>) -> tensor<1x2x3xf32> {
  %size = prim.constant [1, 1, 2, 2] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %y = aten.affine_grid_generator_backward(%grad, %size, %true) : tensor<1x2x3xf32>
  return %y : tensor<1x2x3xf32>
}
