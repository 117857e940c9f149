// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// Bytes are summed as integers, and rounded after each axis: the columns first. The channels stay apart.
// CHECK-LABEL: @bytes(
// CHECK:       aten.index.Tensor(%x, {{.*}} : tensor<1x3x4x2x{{.*}}xui8>
// CHECK:       aten.sum.dim_IntList({{.*}} : tensor<1x3x4x2xi32>
// CHECK:       %[[NARROW:.*]] = aten._to_copy({{.*}} : tensor<1x3x4x2xui8>
// CHECK:       aten.index.Tensor(%[[NARROW]],
// CHECK:       aten.sum.dim_IntList({{.*}} : tensor<1x3x3x2xi32>
func.func @bytes(%x: tensor<1x3x4x4xui8>) -> tensor<1x3x3x2xui8> {
  %output_size = prim.constant [3, 2] : !prim.list<!prim.int>
  %align_corners = prim.constant false : !prim.bool
  %scale_factors = prim.constant none : !prim.none
  %y = aten._upsample_bilinear2d_aa.vec(%x, %output_size, %align_corners, %scale_factors) : tensor<1x3x3x2xui8>
  return %y : tensor<1x3x3x2xui8>
}

// Core ATen has the overload that takes either sizes or scales.
// CHECK-LABEL: @sizes(
// CHECK:       %[[OUTPUT_SIZE:.*]] = prim.constant [8, 8] :
// CHECK:       %y = aten.upsample_nearest2d.vec(%x, %[[OUTPUT_SIZE]], %{{.*}}) : tensor<1x1x8x8xf32>
func.func @sizes(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x8x8xf32> {
  %output_size = prim.constant [8, 8] : !prim.list<!prim.int>
  %y = aten.upsample_nearest2d(%x, %output_size) : tensor<1x1x8x8xf32>
  return %y : tensor<1x1x8x8xf32>
}

// CHECK-LABEL: @scales_that_give_the_sizes(
// CHECK:       %[[ALIGN_CORNERS:.*]] = prim.constant false :
// CHECK:       %[[SCALE_FACTORS:.*]] = prim.constant [1.5, 2.0] :
// CHECK:       %y = aten.upsample_bilinear2d.vec(%x, %{{.*}}, %[[ALIGN_CORNERS]], %[[SCALE_FACTORS]]) : tensor<1x1x6x8xf32>
func.func @scales_that_give_the_sizes(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x6x8xf32> {
  %output_size = prim.constant [6, 8] : !prim.list<!prim.int>
  %align_corners = prim.constant false : !prim.bool
  %scales_h = prim.constant 1.5 : !prim.float
  %scales_w = prim.constant 2.0 : !prim.float
  %y = aten.upsample_bilinear2d(%x, %output_size, %align_corners, %scales_h, %scales_w) : tensor<1x1x6x8xf32>
  return %y : tensor<1x1x6x8xf32>
}

// CHECK-LABEL: @scales_that_do_not(
// CHECK:       aten.where.self({{.*}})
// CHECK:       %[[THREE:.*]] = prim.constant 3 :
// CHECK:       %[[PICKED:.*]] = aten.index_select(%x, %[[THREE]], %{{.*}})
// CHECK:       aten.where.self({{.*}})
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %y = aten.index_select(%[[PICKED]], %[[TWO]], %{{.*}}) : tensor<1x1x7x7xf32>
func.func @scales_that_do_not(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x7x7xf32> {
  %output_size = prim.constant [7, 7] : !prim.list<!prim.int>
  %scales_h = prim.constant 1.5 : !prim.float
  %scales_w = prim.constant 1.5 : !prim.float
  %y = aten.upsample_nearest2d(%x, %output_size, %scales_h, %scales_w) : tensor<1x1x7x7xf32>
  return %y : tensor<1x1x7x7xf32>
}

// CHECK-LABEL: @nearest_exact(
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[SUM:.*]] = aten.add.Scalar(%{{.*}}, %[[HALF]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[SUM]], %{{.*}})
// CHECK:       aten.sub.Scalar(%[[PRODUCT]], %[[HALF]])
// CHECK:       %[[THREE:.*]] = prim.constant 3 :
// CHECK:       %y = aten.index_select(%x, %[[THREE]], %{{.*}}) : tensor<1x1x4x6xf32>
func.func @nearest_exact(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x4x6xf32> {
  %output_size = prim.constant [4, 6] : !prim.list<!prim.int>
  %scale_factors = prim.constant none : !prim.none
  %y = aten._upsample_nearest_exact2d.vec(%x, %output_size, %scale_factors) : tensor<1x1x4x6xf32>
  return %y : tensor<1x1x4x6xf32>
}

// Four neighbours on each axis.
// CHECK-LABEL: @bicubic(
// CHECK:       aten.floor(%{{.*}})
// CHECK:       aten.arange.start_step({{.*}})
// CHECK:       %[[CHOSEN:.*]] = aten.where.self({{.*}})
// CHECK:       %[[PICKED:.*]] = aten.index.Tensor(%x, %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[PICKED]], %[[CHOSEN]])
// CHECK:       aten.sum.dim_IntList(%[[PRODUCT]], %{{.*}}) : tensor<1x1x4x6xf32>
func.func @bicubic(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x4x6xf32> {
  %output_size = prim.constant [4, 6] : !prim.list<!prim.int>
  %align_corners = prim.constant false : !prim.bool
  %scale_factors = prim.constant none : !prim.none
  %y = aten.upsample_bicubic2d.vec(%x, %output_size, %align_corners, %scale_factors) : tensor<1x1x4x6xf32>
  return %y : tensor<1x1x4x6xf32>
}

// CHECK-LABEL: @linear_between_the_corners(
// CHECK:       %[[B:.*]] = prim.constant 1.7 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.int_float(%{{.*}}, %[[B]])
// CHECK:       aten.Int.float(%[[PRODUCT]])
// CHECK:       aten.floor(%{{.*}})
// CHECK:       %[[PICKED:.*]] = aten.index.Tensor(%x, %{{.*}})
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Tensor(%[[PICKED]], %{{.*}})
// CHECK:       %y = aten.sum.dim_IntList(%[[PRODUCT2]], %{{.*}}) : tensor<1x1x?xf32>
func.func @linear_between_the_corners(%x: tensor<1x1x?xf32, ["", "", "n"]>) -> tensor<1x1x?xf32> {
  %output_size = prim.constant none : !prim.none
  %align_corners = prim.constant true : !prim.bool
  %scale_factors = prim.constant [1.7] : !prim.list<!prim.float>
  %y = aten.upsample_linear1d.vec(%x, %output_size, %align_corners, %scale_factors) : tensor<1x1x?xf32>
  return %y : tensor<1x1x?xf32>
}

// CHECK-LABEL: @one_axis_changes(
// CHECK:       %[[PICKED:.*]] = aten.index.Tensor(%x, %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[PICKED]], %{{.*}})
// CHECK:       %[[DIM:.*]] = prim.constant [5] :
// CHECK:       %y = aten.sum.dim_IntList(%[[PRODUCT]], %[[DIM]]) : tensor<1x1x2x2x4xf32>
func.func @one_axis_changes(%x: tensor<1x1x2x2x2xf32>) -> tensor<1x1x2x2x4xf32> {
  %output_size = prim.constant [2, 2, 4] : !prim.list<!prim.int>
  %align_corners = prim.constant false : !prim.bool
  %scale_factors = prim.constant none : !prim.none
  %y = aten.upsample_trilinear3d.vec(%x, %output_size, %align_corners, %scale_factors) : tensor<1x1x2x2x4xf32>
  return %y : tensor<1x1x2x2x4xf32>
}

// The weights are scaled to add up to 1.
// CHECK-LABEL: @antialiased(
// CHECK:       aten.sin(%{{.*}})
// CHECK:       aten.sum.dim_IntList({{.*}})
// CHECK:       %[[PICKED:.*]] = aten.index.Tensor(%x, %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[PICKED]], %{{.*}})
// CHECK:       %y = aten.sum.dim_IntList(%[[PRODUCT]], %{{.*}}) : tensor<1x1x4x2xf32>
func.func @antialiased(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x4x2xf32> {
  %output_size = prim.constant [4, 2] : !prim.list<!prim.int>
  %align_corners = prim.constant false : !prim.bool
  %scale_factors = prim.constant none : !prim.none
  %y = aten._upsample_lanczos2d_aa.vec(%x, %output_size, %align_corners, %scale_factors) : tensor<1x1x4x2xf32>
  return %y : tensor<1x1x4x2xf32>
}

// CHECK-LABEL: @interpolate(
// CHECK:       %[[ALIGN_CORNERS:.*]] = prim.constant false :
// CHECK:       %[[SCALE_FACTORS:.*]] = prim.constant [2.0, 2.0] :
// CHECK:       %y = aten.upsample_bilinear2d.vec(%x, %{{.*}}, %[[ALIGN_CORNERS]], %[[SCALE_FACTORS]]) : tensor<1x1x8x8xf32>
func.func @interpolate(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x8x8xf32> {
  %size = prim.constant none : !prim.none
  %scale_factor = prim.constant 2.0 : !prim.float
  %mode = prim.constant "bilinear" : !prim.str
  %y = aten.__interpolate(%x, %size, %scale_factor, %mode) : tensor<1x1x8x8xf32>
  return %y : tensor<1x1x8x8xf32>
}

// CHECK-LABEL: @recomputed_scale(
// CHECK:       %[[OUTPUT_SIZE:.*]] = prim.constant [6, 6] :
// CHECK:       %y = aten.upsample_nearest2d.vec(%x, %[[OUTPUT_SIZE]], %{{.*}}) : tensor<1x1x6x6xf32>
func.func @recomputed_scale(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x6x6xf32> {
  %size = prim.constant none : !prim.none
  %scale_factor = prim.constant 1.5 : !prim.float
  %mode = prim.constant "nearest" : !prim.str
  %align_corners = prim.constant none : !prim.none
  %recompute_scale_factor = prim.constant true : !prim.bool
  %y = aten.__interpolate(%x, %size, %scale_factor, %mode, %align_corners, %recompute_scale_factor) : tensor<1x1x6x6xf32>
  return %y : tensor<1x1x6x6xf32>
}

// CHECK-LABEL: @area(
// CHECK:       %[[OUTPUT_SIZE:.*]] = prim.constant [2, 2] :
// CHECK:       %y = aten._adaptive_avg_pool2d(%x, %[[OUTPUT_SIZE]]) : tensor<1x1x2x2xf32>
func.func @area(%x: tensor<1x1x4x4xf32>) -> tensor<1x1x2x2xf32> {
  %size = prim.constant 2 : !prim.int
  %scale_factor = prim.constant none : !prim.none
  %mode = prim.constant "area" : !prim.str
  %y = aten.__interpolate.scale_list(%x, %size, %scale_factor, %mode) : tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// -----

func.func @unknown_mode(%x: tensor<1x1x4x4xf32>) -> !prim.tensor {
  %size = prim.constant 2 : !prim.int
  %scale_factor = prim.constant none : !prim.none
  %mode = prim.constant "box" : !prim.str
  // expected-error @+1 {{the mode 'box' is none of}}
  %y = aten.__interpolate.scale_list(%x, %size, %scale_factor, %mode) : !prim.tensor
  return %y : !prim.tensor
}

func.func @neither(%x: tensor<1x1x4x4xf32>) -> !prim.tensor {
  // expected-error @+1 {{exactly one of a size and a scale factor}}
  %y = aten.__interpolate.scale_list(%x) : !prim.tensor
  return %y : !prim.tensor
}

func.func @wrong_rank(%x: tensor<1x1x4x4xf32>) -> !prim.tensor {
  %size = prim.constant 2 : !prim.int
  %scale_factor = prim.constant none : !prim.none
  %mode = prim.constant "linear" : !prim.str
  // expected-error @+1 {{is for 1 spatial dimensions}}
  %y = aten.__interpolate.scale_list(%x, %size, %scale_factor, %mode) : !prim.tensor
  return %y : !prim.tensor
}

func.func @no_corners(%x: tensor<1x1x4x4xf32>) -> !prim.tensor {
  %size = prim.constant 2 : !prim.int
  %scale_factor = prim.constant none : !prim.none
  %mode = prim.constant "nearest" : !prim.str
  %align_corners = prim.constant true : !prim.bool
  // expected-error @+1 {{takes neither align_corners nor antialias}}
  %y = aten.__interpolate.scale_list(%x, %size, %scale_factor, %mode, %align_corners) : !prim.tensor
  return %y : !prim.tensor
}

func.func @negative_scale(%x: tensor<1x1x4x4xf32>) -> !prim.tensor {
  %size = prim.constant none : !prim.none
  %scale_factor = prim.constant -1.0 : !prim.float
  // expected-error @+1 {{the scale factor must be positive}}
  %y = aten.__interpolate(%x, %size, %scale_factor) : !prim.tensor
  return %y : !prim.tensor
}

func.func @integers(%x: tensor<1x1x4x4xi32>) -> !prim.tensor {
  %output_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %align_corners = prim.constant false : !prim.bool
  %scale_factors = prim.constant none : !prim.none
  // expected-error @+1 {{only floats and 2-D images of u8 can be filtered}}
  %y = aten.upsample_bicubic2d.vec(%x, %output_size, %align_corners, %scale_factors) : !prim.tensor
  return %y : !prim.tensor
}
