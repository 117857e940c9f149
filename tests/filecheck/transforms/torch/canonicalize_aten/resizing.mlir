// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @reflection(
// CHECK:       %[[MODE:.*]] = prim.constant "reflect"
// CHECK-NEXT:  %y = aten.pad(%x, %ones, %[[MODE]])
// CHECK-NEXT:  return %y :
func.func @reflection(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x7x7xf32> {
  %ones = prim.constant [1, 1, 1, 1] : !prim.list<!prim.int>
  %y = aten.reflection_pad2d(%x, %ones) : tensor<1x2x7x7xf32>
  return %y : tensor<1x2x7x7xf32>
}

// CHECK-LABEL: @one_amount_known_at_run_time(
// CHECK:       %y = aten.reflection_pad2d(%x, %amount)
func.func @one_amount_known_at_run_time(%x: tensor<1x2x5x5xf32>, %amount: !prim.int) -> tensor<1x2x?x?xf32> {
  %y = aten.reflection_pad2d(%x, %amount) : tensor<1x2x?x?xf32>
  return %y : tensor<1x2x?x?xf32>
}

// CHECK-LABEL: @padding_with_zeros(
// CHECK:       %y = aten.pad(%x, %ones)
// CHECK-NEXT:  return %y :
func.func @padding_with_zeros(%x: tensor<2x3xf32>) -> tensor<2x5xf32> {
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %zero = prim.constant 0 : !prim.int
  %y = aten.constant_pad_nd(%x, %ones, %zero) : tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}

// CHECK-LABEL: @padding_with_negative_zeros(
// CHECK:       %[[MODE:.*]] = prim.constant "constant"
// CHECK-NEXT:  %[[VALUE:.*]] = prim.constant -0.0
// CHECK-NEXT:  %y = aten.pad(%x, %ones, %[[MODE]], %[[VALUE]])
// CHECK-NEXT:  return %y :
func.func @padding_with_negative_zeros(%x: tensor<2x3xf32>) -> tensor<2x5xf32> {
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %value = prim.constant -0.0 : !prim.float
  %y = aten.constant_pad_nd(%x, %ones, %value) : tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}

// CHECK-LABEL: @fill_that_no_float_holds(
// CHECK:       %y = aten.constant_pad_nd(%x, %ones, %value)
func.func @fill_that_no_float_holds(%x: tensor<3xi64>) -> tensor<5xi64> {
  %ones = prim.constant [1, 1] : !prim.list<!prim.int>
  %value = prim.constant 9007199254740993 : !prim.int
  %y = aten.constant_pad_nd(%x, %ones, %value) : tensor<5xi64>
  return %y : tensor<5xi64>
}

// CHECK-LABEL: @sizes(
// CHECK:       %[[OUTPUT_SIZE:[0-9]+]] = prim.constant [3, 4]
// CHECK-NEXT:  %[[SCALE_FACTORS:.*]] = prim.constant none
// CHECK-NEXT:  %y = aten.upsample_bilinear2d.vec(%x, %[[OUTPUT_SIZE]], %false, %[[SCALE_FACTORS]])
// CHECK-NEXT:  return %y :
func.func @sizes(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x3x4xf32> {
  %output_size = prim.constant [3, 4] : !prim.list<!prim.int>
  %false = prim.constant false : !prim.bool
  %y = aten.upsample_bilinear2d(%x, %output_size, %false) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// The scales decide where the samples lie.
// CHECK-LABEL: @sizes_and_scales(
// CHECK:       %y = aten.upsample_nearest2d(%x, %output_size, %scales_h, %scales_h)
func.func @sizes_and_scales(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x7x7xf32> {
  %output_size = prim.constant [7, 7] : !prim.list<!prim.int>
  %scales_h = prim.constant 1.5 : !prim.float
  %y = aten.upsample_nearest2d(%x, %output_size, %scales_h, %scales_h) : tensor<1x2x7x7xf32>
  return %y : tensor<1x2x7x7xf32>
}

// CHECK-LABEL: @scripted_scale(
// CHECK:       %[[OUTPUT_SIZE:[0-9]+]] = prim.constant none
// CHECK-NEXT:  %[[ALIGN_CORNERS:.*]] = prim.constant true
// CHECK-NEXT:  %[[SCALE_FACTORS:.*]] = prim.constant [2.0, 2.0]
// CHECK-NEXT:  %y = aten.upsample_bicubic2d.vec(%x, %[[OUTPUT_SIZE]], %[[ALIGN_CORNERS]], %[[SCALE_FACTORS]])
// CHECK-NEXT:  return %y :
func.func @scripted_scale(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x10x10xf32> {
  %none = prim.constant none : !prim.none
  %scale_factor = prim.constant 2.0 : !prim.float
  %bicubic = prim.constant "bicubic" : !prim.str
  %true = prim.constant true : !prim.bool
  %y = aten.__interpolate(%x, %none, %scale_factor, %bicubic, %true) : tensor<1x2x10x10xf32>
  return %y : tensor<1x2x10x10xf32>
}

// CHECK-LABEL: @scripted_area(
// CHECK:       %[[OUTPUT_SIZE:.*]] = prim.constant [3, 3]
// CHECK-NEXT:  %y = aten.adaptive_avg_pool2d(%x, %[[OUTPUT_SIZE]])
// CHECK-NEXT:  return %y :
func.func @scripted_area(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x3x3xf32> {
  %three = prim.constant 3 : !prim.int
  %none = prim.constant none : !prim.none
  %area = prim.constant "area" : !prim.str
  %y = aten.__interpolate(%x, %three, %none, %area) : tensor<1x2x3x3xf32>
  return %y : tensor<1x2x3x3xf32>
}

// CHECK-LABEL: @recomputed_scale(
// CHECK:       %[[OUTPUT_SIZE:.*]] = prim.constant [7, 7]
// CHECK-NEXT:  %[[SCALE_FACTORS:.*]] = prim.constant none
// CHECK-NEXT:  %y = aten.upsample_nearest2d.vec(%x, %[[OUTPUT_SIZE]], %[[SCALE_FACTORS]])
// CHECK-NEXT:  return %y :
func.func @recomputed_scale(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x7x7xf32> {
  %none = prim.constant none : !prim.none
  %scale_factor = prim.constant 1.5 : !prim.float
  %nearest = prim.constant "nearest" : !prim.str
  %true = prim.constant true : !prim.bool
  %y = aten.__interpolate(%x, %none, %scale_factor, %nearest, %none, %true) : tensor<1x2x7x7xf32>
  return %y : tensor<1x2x7x7xf32>
}

// CHECK-LABEL: @recomputed_scale_of_an_unknown_size(
// CHECK:       %y = aten.__interpolate(%x, %none, %scale_factor, %nearest, %none, %true)
func.func @recomputed_scale_of_an_unknown_size(%x: tensor<1x2x?x?xf32, ["", "", "h", "w"]>) -> tensor<1x2x?x?xf32, ["", "", "((3*h)//2)", "((3*w)//2)"]> {
  %none = prim.constant none : !prim.none
  %scale_factor = prim.constant 1.5 : !prim.float
  %nearest = prim.constant "nearest" : !prim.str
  %true = prim.constant true : !prim.bool
  %y = aten.__interpolate(%x, %none, %scale_factor, %nearest, %none, %true) : tensor<1x2x?x?xf32, ["", "", "((3*h)//2)", "((3*w)//2)"]>
  return %y : tensor<1x2x?x?xf32, ["", "", "((3*h)//2)", "((3*w)//2)"]>
}
