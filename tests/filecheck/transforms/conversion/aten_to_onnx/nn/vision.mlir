// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Swapped corners make an empty box. The threshold is rounded down: the f32 nearest to 0.1 is above it.
// CHECK-LABEL: @nms(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LOW:.*]] = onnx.Slice(%boxes, %[[ZERO]], %[[TWO]], %[[AXES]])
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[HIGH:.*]] = onnx.Slice(%boxes, %[[TWO]], %[[FOUR]], %[[AXES]])
// CHECK:       %[[ORDERED:.*]] = onnx.Max(%[[LOW]], %[[HIGH]])
// CHECK:       %[[CORNERS:.*]] = onnx.Concat(%[[LOW]], %[[ORDERED]]) {axis = 1}
// CHECK:       %[[BOXES:.*]] = onnx.Unsqueeze(%[[CORNERS]], %[[ZERO]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[SCORES:.*]] = onnx.Unsqueeze(%scores, %[[AXES2]])
// CHECK:       %[[MOST:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[THRESHOLD:.*]] = onnx.Constant #prim.dense<f32[1] [0.099999994]>
// CHECK:       %[[KEPT:.*]] = onnx.NonMaxSuppression(%[[BOXES]], %[[SCORES]], %[[MOST]], %[[THRESHOLD]]) : tensor<?x3xi64>
// CHECK:       %[[BOX_COLUMN:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %y = onnx.Gather(%[[KEPT]], %[[BOX_COLUMN]]) {axis = 1} : tensor<?xi64>
func.func @nms(%boxes: tensor<5x4xf32>, %scores: tensor<5xf32>) -> !prim.tensor {
  %iou_threshold = prim.constant 0.1 : !prim.float
  %y = torchvision.nms(%boxes, %scores, %iou_threshold) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @roi_align(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%regions, %[[INDICES]]) {axis = 1}
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %[[REGIONS_PART:.*]] = onnx.Slice(%regions, %[[ONES]], %[[ENDS]], %[[ONES]])
// CHECK:       %[[SPATIAL_SCALE:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[REGIONS_PART]], %[[SPATIAL_SCALE]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[PICKED]]) {to = 7} : tensor<3xi64>
// CHECK:       %y = onnx.RoiAlign(%x, %[[PRODUCT]], %[[AS_I64]]) {output_height = 2, output_width = 3, sampling_ratio = 0, coordinate_transformation_mode = "half_pixel"} : tensor<3x2x2x3xf32>
func.func @roi_align(%x: tensor<1x2x8x8xf32>, %regions: tensor<3x5xf32>) -> !prim.tensor {
  %spatial_scale = prim.constant 0.5 : !prim.float
  %pooled_height = prim.constant 2 : !prim.int
  %pooled_width = prim.constant 3 : !prim.int
  %sampling_ratio = prim.constant -1 : !prim.int
  %aligned = prim.constant true : !prim.bool
  %y = torchvision.roi_align(%x, %regions, %spatial_scale, %pooled_height, %pooled_width, %sampling_ratio, %aligned) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @roi_pool(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%regions, %[[INDICES]]) {axis = 1}
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %[[REGIONS_PART:.*]] = onnx.Slice(%regions, %[[ONES]], %[[ENDS]], %[[ONES]])
// CHECK:       %[[SPATIAL_SCALE:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[REGIONS_PART]], %[[SPATIAL_SCALE]])
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PICKED]], %[[ONES]])
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[LIFTED]], %[[PRODUCT]]) {axis = 1}
// CHECK:       %y = onnx.MaxRoiPool(%x, %[[JOINED]]) {pooled_shape = [2, 3]} : tensor<3x2x2x3xf32>
func.func @roi_pool(%x: tensor<1x2x8x8xf32>, %regions: tensor<3x5xf32>) -> !prim.tensor {
  %spatial_scale = prim.constant 0.5 : !prim.float
  %pooled_height = prim.constant 2 : !prim.int
  %pooled_width = prim.constant 3 : !prim.int
  %y, %unused = torchvision.roi_pool(%x, %regions, %spatial_scale, %pooled_height, %pooled_width) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// ONNX Runtime has no MaxRoiPool in f64. A loop over the regions masks the pixels of each bin.
// CHECK-LABEL: @roi_pool_in_f64(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[ABS:.*]] = onnx.Abs(%{{.*}})
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[ABS]], %[[HALF]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Floor(%[[SUM]])
// CHECK:       onnx.Mul(%{{.*}}, %[[ROUNDED]])
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[POOLED_HEIGHT:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[2,1] [1.0, 2.0]>
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f64[] [4.0]>
// CHECK:       %[[FACTOR2:.*]] = onnx.Constant #prim.dense<f64[2,1] [0.0, 1.0]>
// CHECK:       %[[PIXELS:.*]] = onnx.Constant #prim.dense<f64[4] [0.0, 1.0, 2.0, 3.0]>
// CHECK:       %[[MINUS_INF:.*]] = onnx.Constant #prim.dense<f64[] [-inf]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [3, 4]>
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[THREE]], %[[GO]])
// CHECK:         %[[TOP:.*]] = onnx.Gather(%{{.*}}, %[[INDICES]]) : tensor<f64>
// CHECK:         %[[BOTTOM:.*]] = onnx.Gather(%{{.*}}, %[[THREE]]) : tensor<f64>
// CHECK:         %[[SPAN:.*]] = onnx.Sub(%[[BOTTOM]], %[[TOP]])
// CHECK:         %[[HEIGHT:.*]] = onnx.Add(%[[SPAN]], %[[ONE]])
// CHECK:         %[[NOT_EMPTY:.*]] = onnx.Max(%[[HEIGHT]], %[[ONE]])
// CHECK:         %[[STEP:.*]] = onnx.Div(%[[NOT_EMPTY]], %[[POOLED_HEIGHT]])
// CHECK:         %[[BIN_ENDS:.*]] = onnx.Mul(%[[FACTOR]], %[[STEP]])
// CHECK:         %[[CEIL:.*]] = onnx.Ceil(%[[BIN_ENDS]])
// CHECK:         %[[ENDS:.*]] = onnx.Add(%[[CEIL]], %[[TOP]])
// CHECK:         %[[STOPS:.*]] = onnx.Min(%[[ENDS]], %[[FOUR]])
// CHECK:         %[[BIN_STARTS:.*]] = onnx.Mul(%[[FACTOR2]], %[[STEP]])
// CHECK:         %[[FLOOR:.*]] = onnx.Floor(%[[BIN_STARTS]])
// CHECK:         %[[STARTS:.*]] = onnx.Add(%[[FLOOR]], %[[TOP]])
// CHECK:         %[[FROM_START:.*]] = onnx.GreaterOrEqual(%[[PIXELS]], %[[STARTS]])
// CHECK:         %[[BEFORE_STOP:.*]] = onnx.Less(%[[PIXELS]], %[[STOPS]])
// CHECK:         onnx.And(%[[FROM_START]], %[[BEFORE_STOP]])
// CHECK:         %[[MASKED:.*]] = onnx.Where(%{{.*}}, %{{.*}}, %[[MINUS_INF]])
// CHECK:         %[[LARGEST:.*]] = onnx.ReduceMax(%[[MASKED]], %[[AXES]]) {keepdims = 0}
// CHECK:         %[[HAS_PIXELS:.*]] = onnx.Greater(%{{.*}}, %[[ZERO]])
// CHECK:         onnx.Where(%[[HAS_PIXELS]], %[[LARGEST]], %[[ZERO2]])
// CHECK:       return {{.*}} : tensor<3x2x2x2xf64>
func.func @roi_pool_in_f64(%x: tensor<1x2x4x4xf64>, %regions: tensor<3x5xf64>) -> !prim.tensor {
  %spatial_scale = prim.constant 1.0 : !prim.float
  %pooled_height = prim.constant 2 : !prim.int
  %pooled_width = prim.constant 2 : !prim.int
  %y, %unused = torchvision.roi_pool(%x, %regions, %spatial_scale, %pooled_height, %pooled_width) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// All channels are pooled for both bins, and each bin keeps its own.
// CHECK-LABEL: @ps_roi_align(
// CHECK:       %[[ROI_ALIGN:.*]] = onnx.RoiAlign(%x, %{{.*}}, %{{.*}}) {output_height = 1, output_width = 2, sampling_ratio = 2, coordinate_transformation_mode = "half_pixel"}
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [3, 2, 4]>
// CHECK:       %[[RESHAPED:.*]] = onnx.Reshape(%[[ROI_ALIGN]], %[[SHAPE]]) : tensor<3x2x4xf32>
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[STEPS:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[PART:.*]] = onnx.Slice(%[[RESHAPED]], %[[STARTS]], %[[ENDS]], %[[AXES]], %[[STEPS]])
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[4] [3, 2, 1, 2]>
// CHECK:       %y = onnx.Reshape(%[[PART]], %[[SHAPE2]]) : tensor<3x2x1x2xf32>
func.func @ps_roi_align(%x: tensor<1x4x8x8xf32>, %regions: tensor<3x5xf32>) -> !prim.tensor {
  %spatial_scale = prim.constant 1.0 : !prim.float
  %pooled_height = prim.constant 1 : !prim.int
  %pooled_width = prim.constant 2 : !prim.int
  %sampling_ratio = prim.constant 2 : !prim.int
  %y, %unused = torchvision.ps_roi_align(%x, %regions, %spatial_scale, %pooled_height, %pooled_width, %sampling_ratio) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @ps_roi_pool(
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[5] [2, 1, 2, 4, 4]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [2, 3]>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[2] [3, 4]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]])
// CHECK:       ^bb{{.*}}(%{{.*}}: {{.*}}, %[[GOING:[0-9]+]]: {{.*}})
// CHECK:         %[[BINNED:.*]] = onnx.Reshape(%{{.*}}, %[[SHAPE]]) : tensor<2x1x2x4x4xf32>
// CHECK:         %[[FLAGS:.*]] = onnx.Cast(%{{.*}}) {to = 1} : tensor<1x2x4x4xf32>
// CHECK:         %[[AREA:.*]] = onnx.ReduceSum(%[[FLAGS]], %[[AXES]]) {keepdims = 0}
// CHECK:         %[[MASKED:.*]] = onnx.Where(%{{.*}}, %[[BINNED]], %[[ZERO]])
// CHECK:         %[[SUMS:.*]] = onnx.ReduceSum(%[[MASKED]], %[[AXES2]]) {keepdims = 0}
// CHECK:         %[[DIVISOR:.*]] = onnx.Max(%[[AREA]], %[[ONE]])
// CHECK:         %[[MEANS:.*]] = onnx.Div(%[[SUMS]], %[[DIVISOR]])
// CHECK:         onnx.Yield(%[[GOING]], %[[MEANS]])
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[4] [3, 2, 1, 2]>
// CHECK:       %y = onnx.Reshape(%[[FINAL]], %[[SHAPE2]]) {allowzero = 1} : tensor<3x2x1x2xf32>
func.func @ps_roi_pool(%x: tensor<1x4x4x4xf32>, %regions: tensor<3x5xf32>) -> !prim.tensor {
  %spatial_scale = prim.constant 1.0 : !prim.float
  %pooled_height = prim.constant 1 : !prim.int
  %pooled_width = prim.constant 2 : !prim.int
  %y, %unused = torchvision.ps_roi_pool(%x, %regions, %spatial_scale, %pooled_height, %pooled_width) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @deform_conv2d(
// CHECK:       %y = onnx.DeformConv(%x, %weight, %offset, %bias, %mask) {strides = [2, 1], pads = [1, 0, 1, 0], dilations = [1, 1], group = 2, offset_group = 1} : tensor<1x4x3x3xf32>
func.func @deform_conv2d(
    %x: tensor<1x2x5x5xf32>, %weight: tensor<4x1x3x3xf32>, %offset: tensor<1x18x3x3xf32>,
    %mask: tensor<1x9x3x3xf32>, %bias: tensor<4xf32>
) -> !prim.tensor {
  %stride_h = prim.constant 2 : !prim.int
  %stride_w = prim.constant 1 : !prim.int
  %pad_h = prim.constant 1 : !prim.int
  %pad_w = prim.constant 0 : !prim.int
  %dilation_h = prim.constant 1 : !prim.int
  %dilation_w = prim.constant 1 : !prim.int
  %groups = prim.constant 2 : !prim.int
  %offset_groups = prim.constant 1 : !prim.int
  %use_mask = prim.constant true : !prim.bool
  %y = torchvision.deform_conv2d(%x, %weight, %offset, %mask, %bias, %stride_h, %stride_w, %pad_h, %pad_w, %dilation_h, %dilation_w, %groups, %offset_groups, %use_mask) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cuda_version(
// CHECK:       %y = prim.constant -1
func.func @cuda_version() -> !prim.int {
  %y = torchvision._cuda_version() : !prim.int
  return %y : !prim.int
}

// -----

func.func @refused(
    %boxes: tensor<5x4xf64>, %scores: tensor<5xf64>, %x: tensor<1x3x8x8xf32>, %regions: tensor<3x5xf32>
) {
  %iou_threshold = prim.constant 0.5 : !prim.float
  // expected-error @+1 {{ONNX suppresses boxes only in f32}}
  %0 = torchvision.nms(%boxes, %scores, %iou_threshold) : !prim.tensor
  %spatial_scale = prim.constant 1.0 : !prim.float
  %pooled_height = prim.constant 2 : !prim.int
  %pooled_width = prim.constant 2 : !prim.int
  %sampling_ratio = prim.constant 2 : !prim.int
  %aligned = prim.constant true : !prim.bool
  // expected-error @+1 {{expected regions as rows of 5 numbers}}
  %1 = torchvision.roi_align(%x, %boxes, %spatial_scale, %pooled_height, %pooled_width, %sampling_ratio, %aligned) : !prim.tensor
  %pooled_height2 = prim.constant 1 : !prim.int
  // expected-error @+1 {{3 channels cannot be shared among 2 bins}}
  %2, %3 = torchvision.ps_roi_align(%x, %regions, %spatial_scale, %pooled_height2, %pooled_width, %sampling_ratio) : !prim.tensor, !prim.tensor
  return
}
