// RUN: torchdown-opt %s -p 'differentiate{grad="output:x"}' --split-input-file | filecheck %s

// Whole copies are summed without any index.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK-NOT:   aten.index_add
// CHECK:       aten.sum.dim_IntList({{.*}} : tensor<1x2x3xf32>
func.func @main(%x: tensor<1x2x3xf32>) -> tensor<1x2x6xf32> {
  %output_size = prim.constant [6] : !prim.list<!prim.int>
  %y = aten.upsample_nearest1d(%x, %output_size) : tensor<1x2x6xf32>
  return %y : tensor<1x2x6xf32>
}

// -----

// A filter adds to the samples that it has read.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.index_add({{.*}} : tensor<1x2x3xf32>
func.func @main(%x: tensor<1x2x3xf32>) -> tensor<1x2x5xf32> {
  %output_size = prim.constant [5] : !prim.list<!prim.int>
  %false = prim.constant false : !prim.bool
  %y = aten.upsample_linear1d(%x, %output_size, %false) : tensor<1x2x5xf32>
  return %y : tensor<1x2x5xf32>
}

// -----

// The image gets a sum over the points.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK-NOT:   aten.gather
// CHECK:       aten.scatter_add({{.*}} : tensor<1x2x9xf32>
func.func @main(%x: tensor<1x2x3x3xf32>, %grid: tensor<1x2x2x2xf32>) -> tensor<1x2x2x2xf32> {
  %zero = prim.constant 0 : !prim.int
  %false = prim.constant false : !prim.bool
  %y = aten.grid_sampler_2d(%x, %grid, %zero, %zero, %false) : tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// -----

// The grid gets the slopes of the image, and the matrix a product with the points.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK-NOT:   aten.scatter_add
// CHECK:       aten.gather(
// CHECK:       aten.matmul({{.*}} : tensor<1x2x3xf32>
func.func @main(%x: tensor<1x2x3xf32>, %image: tensor<1x2x3x3xf32>) -> tensor<1x2x3x3xf32> {
  %size = prim.constant [1, 2, 3, 3] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %grid = aten.affine_grid_generator(%x, %size, %true) : tensor<1x3x3x2xf32>
  %two = prim.constant 2 : !prim.int
  %y = aten.grid_sampler_2d(%image, %grid, %two, %two, %true) : tensor<1x2x3x3xf32>
  return %y : tensor<1x2x3x3xf32>
}

// -----

// Regions are undone by a product along each axis.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.matmul({{.*}} : tensor<3x4x5xf32>
// CHECK:       aten.matmul({{.*}} : tensor<1x4x10xf32>
func.func @main(%x: tensor<1x2x4x5xf32>, %rois: tensor<3x5xf32>) -> tensor<3x2x2x2xf32> {
  %spatial_scale = prim.constant 1.0 : !prim.float
  %two = prim.constant 2 : !prim.int
  %true = prim.constant true : !prim.bool
  %y = torchvision.roi_align(%x, %rois, %spatial_scale, %two, %two, %two, %true) : tensor<3x2x2x2xf32>
  return %y : tensor<3x2x2x2xf32>
}
