// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @whole_factor(
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[SCALES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 2.0, 3.0]>
// CHECK:       %y = onnx.Resize(%x, %[[NONE]], %[[SCALES]]) {mode = "nearest", coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"} : tensor<1x2x?x?xf32>
func.func @whole_factor(%x: tensor<1x2x?x?xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %scale_factors = prim.constant [2.0, 3.0] : !prim.list<!prim.float>
  %y = aten.upsample_nearest2d.vec(%x, %none, %scale_factors) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @same_size(
// CHECK:       return %x
func.func @same_size(%x: tensor<1x2x4xf32>) -> !prim.tensor {
  %output_size = prim.constant [4] : !prim.list<!prim.int>
  %y = aten.upsample_nearest1d(%x, %output_size) : !prim.tensor
  return %y : !prim.tensor
}

// Resize may round a tie to the other side, so other factors are gathered.
// CHECK-LABEL: @other_factor(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[5] [0, 0, 1, 1, 2]>
// CHECK:       %y = onnx.Gather(%x, %[[INDICES]]) {axis = 2} : tensor<1x2x5xf32>
func.func @other_factor(%x: tensor<1x2x3xf32>) -> !prim.tensor {
  %output_size = prim.constant [5] : !prim.list<!prim.int>
  %y = aten.upsample_nearest1d(%x, %output_size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @nearest_exact(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[5] [0, 0, 1, 2, 2]>
// CHECK:       %y = onnx.Gather(%x, %[[INDICES]]) {axis = 2} : tensor<1x2x5xf32>
func.func @nearest_exact(%x: tensor<1x2x3xf32>) -> !prim.tensor {
  %output_size = prim.constant [5] : !prim.list<!prim.int>
  %y = aten._upsample_nearest_exact1d(%x, %output_size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @by_scales(
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[SCALES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 2.0, 0.5]>
// CHECK:       %y = onnx.Resize(%x, %[[NONE]], %[[SCALES]]) {mode = "linear", coordinate_transformation_mode = "half_pixel"} : tensor<1x2x8x2xf32>
func.func @by_scales(%x: tensor<1x2x4x4xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %align_corners = prim.constant false : !prim.bool
  %scale_factors = prim.constant [2.0, 0.5] : !prim.list<!prim.float>
  %y = aten.upsample_bilinear2d.vec(%x, %none, %align_corners, %scale_factors) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @by_sizes(
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[SIZES:.*]] = onnx.Constant #prim.dense<i64[3] [1, 2, 7]>
// CHECK:       %y = onnx.Resize(%x, %[[NONE]], %[[NONE]], %[[SIZES]]) {mode = "linear", coordinate_transformation_mode = "half_pixel"} : tensor<1x2x7xf32>
func.func @by_sizes(%x: tensor<1x2x4xf32>) -> !prim.tensor {
  %output_size = prim.constant [7] : !prim.list<!prim.int>
  %align_corners = prim.constant false : !prim.bool
  %y = aten.upsample_linear1d(%x, %output_size, %align_corners) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @aligned_corners(
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[SIZES:.*]] = onnx.Constant #prim.dense<i64[4] [1, 2, 7, 5]>
// CHECK:       %y = onnx.Resize(%x, %[[NONE]], %[[NONE]], %[[SIZES]]) {mode = "cubic", coordinate_transformation_mode = "align_corners"} : tensor<1x2x7x5xf32>
func.func @aligned_corners(%x: tensor<1x2x4x4xf32>) -> !prim.tensor {
  %output_size = prim.constant [7, 5] : !prim.list<!prim.int>
  %align_corners = prim.constant true : !prim.bool
  %y = aten.upsample_bicubic2d(%x, %output_size, %align_corners) : !prim.tensor
  return %y : !prim.tensor
}

// The samples are 1 / 1.7 apart. A Resize to the size 5 would spread them evenly.
// CHECK-LABEL: @uneven_scale(
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[SCALES:.*]] = onnx.Constant #prim.dense<f32[3] [1.0, 1.0, 1.7]>
// CHECK:       %y = onnx.Resize(%x, %[[NONE]], %[[SCALES]]) {mode = "linear", coordinate_transformation_mode = "half_pixel"} : tensor<1x2x5xf32>
func.func @uneven_scale(%x: tensor<1x2x3xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %align_corners = prim.constant false : !prim.bool
  %scale_factors = prim.constant [1.7] : !prim.list<!prim.float>
  %y = aten.upsample_linear1d.vec(%x, %none, %align_corners, %scale_factors) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @halved_open_size(
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[SCALES:.*]] = onnx.Constant #prim.dense<f32[3] [1.0, 1.0, 0.5]>
// CHECK:       %y = onnx.Resize(%x, %[[NONE]], %[[SCALES]]) {mode = "linear", coordinate_transformation_mode = "half_pixel"} : tensor<1x2x?xf32, ["", "", "(n//2)"]>
func.func @halved_open_size(%x: tensor<1x2x?xf32, ["", "", "n"]>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %align_corners = prim.constant false : !prim.bool
  %scale_factors = prim.constant [0.5] : !prim.list<!prim.float>
  %y = aten.upsample_linear1d.vec(%x, %none, %align_corners, %scale_factors) : !prim.tensor
  return %y : !prim.tensor
}

// The size stays, so PyTorch copies the axis where Resize would sample it.
// CHECK-LABEL: @unchanged_size(
// CHECK:       return %x
func.func @unchanged_size(%x: tensor<1x2x3xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %align_corners = prim.constant false : !prim.bool
  %scale_factors = prim.constant [1.25] : !prim.list<!prim.float>
  %y = aten.upsample_linear1d.vec(%x, %none, %align_corners, %scale_factors) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<1x2x4xf32>, %bytes: tensor<1x2x4xi32>) {
  %output_size = prim.constant [8] : !prim.list<!prim.int>
  %scale_factors = prim.constant [2.0] : !prim.list<!prim.float>
  // expected-error @+1 {{exactly one of a size and a scale factor must be given}}
  %0 = aten.upsample_nearest1d.vec(%x, %output_size, %scale_factors) : !prim.tensor
  %none = prim.constant none : !prim.none
  %scale_factors2 = prim.constant [-1.0] : !prim.list<!prim.float>
  // expected-error @+1 {{the scale factor must be positive}}
  %1 = aten.upsample_nearest1d.vec(%x, %none, %scale_factors2) : !prim.tensor
  %align_corners = prim.constant false : !prim.bool
  // expected-error @+1 {{only floats and 2-D images of u8 can be filtered}}
  %2 = aten.upsample_linear1d(%bytes, %output_size, %align_corners) : !prim.tensor
  return
}
