// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @batch_norm(
// CHECK:       %y = onnx.BatchNormalization(%x, %weight, %bias, %mean, %variance) {epsilon = 0.25} : tensor<2x3x4xf32>
func.func @batch_norm(
    %x: tensor<2x3x4xf32>, %weight: tensor<3xf32>, %bias: tensor<3xf32>, %mean: tensor<3xf32>,
    %variance: tensor<3xf32>
) -> !prim.tensor {
  %training = prim.constant false : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.25 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %y = aten.batch_norm(%x, %weight, %bias, %mean, %variance, %training, %momentum, %eps, %cudnn_enabled) : !prim.tensor
  return %y : !prim.tensor
}

// ONNX needs a scale and a shift.
// CHECK-LABEL: @without_parameters(
// CHECK:       %[[SCALE:.*]] = onnx.Constant #prim.dense<f32[3] [1.0, 1.0, 1.0]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[3] [0.0, 0.0, 0.0]>
// CHECK:       %y = onnx.BatchNormalization(%x, %[[SCALE]], %[[ZEROS]], %mean, %variance) {epsilon = 0.25} : tensor<2x3xf32>
func.func @without_parameters(%x: tensor<2x3xf32>, %mean: tensor<3xf32>, %variance: tensor<3xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.25 : !prim.float
  %y, %unused, %unused2 = aten._native_batch_norm_legit_no_training(%x, %none, %none, %mean, %variance, %momentum, %eps) : !prim.tensor, !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// The attribute epsilon is an f32, so it is added beforehand.
// CHECK-LABEL: @batch_norm_in_f64(
// CHECK:       %[[MOMENTUM:.*]] = onnx.Constant #prim.dense<f64[] [0.1]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%variance, %[[MOMENTUM]])
// CHECK:       %y = onnx.BatchNormalization(%x, %weight, %bias, %mean, %[[SUM]]) {epsilon = 0.0} : tensor<2x3xf64>
func.func @batch_norm_in_f64(
    %x: tensor<2x3xf64>, %weight: tensor<3xf64>, %bias: tensor<3xf64>, %mean: tensor<3xf64>,
    %variance: tensor<3xf64>
) -> !prim.tensor {
  %training = prim.constant false : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.1 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %y = aten.batch_norm(%x, %weight, %bias, %mean, %variance, %training, %momentum, %eps, %cudnn_enabled) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @batch_statistics(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 2]>
// CHECK:       %[[MEAN:.*]] = onnx.ReduceMean(%x, %[[AXES]]) {keepdims = 1}
// CHECK:       %[[CENTRED:.*]] = onnx.Sub(%x, %[[MEAN]])
// CHECK:       %[[SQUARES:.*]] = onnx.Mul(%[[CENTRED]], %[[CENTRED]])
// CHECK:       %[[VARIANCE:.*]] = onnx.ReduceMean(%[[SQUARES]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[EPS:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[VARIANCE]], %[[EPS]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[SUM]])
// CHECK:       %[[INVERSE:.*]] = onnx.Reciprocal(%[[ROOT]])
// CHECK:       %[[STANDARD:.*]] = onnx.Mul(%[[CENTRED]], %[[INVERSE]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[WEIGHT_LIFTED:.*]] = onnx.Unsqueeze(%weight, %[[AXES2]])
// CHECK:       %[[SCALED:.*]] = onnx.Mul(%[[STANDARD]], %[[WEIGHT_LIFTED]])
// CHECK:       %[[BIAS_LIFTED:.*]] = onnx.Unsqueeze(%bias, %[[AXES2]])
// CHECK:       %y = onnx.Add(%[[SCALED]], %[[BIAS_LIFTED]]) : tensor<2x3x4xf32>
func.func @batch_statistics(%x: tensor<2x3x4xf32>, %weight: tensor<3xf32>, %bias: tensor<3xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %training = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.25 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %y = aten.batch_norm(%x, %weight, %bias, %none, %none, %training, %momentum, %eps, %cudnn_enabled) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @instance_norm(
// CHECK:       %y = onnx.InstanceNormalization(%x, %weight, %bias) {epsilon = 0.25} : tensor<2x3x4xf32>
func.func @instance_norm(%x: tensor<2x3x4xf32>, %weight: tensor<3xf32>, %bias: tensor<3xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %use_input_stats = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.25 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %y = aten.instance_norm(%x, %weight, %bias, %none, %none, %use_input_stats, %momentum, %eps, %cudnn_enabled) : !prim.tensor
  return %y : !prim.tensor
}

// Each group is normalised as an instance. The parameters are those of the channels.
// CHECK-LABEL: @group_norm(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [2, 3, 8]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<2x3x8xf32>
// CHECK:       %[[SCALE:.*]] = onnx.Constant #prim.dense<f32[3] [1.0, 1.0, 1.0]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[3] [0.0, 0.0, 0.0]>
// CHECK:       %[[INSTANCE_NORMALIZATION:.*]] = onnx.InstanceNormalization(%[[X_RESHAPED]], %[[SCALE]], %[[ZEROS]]) {epsilon = 0.25}
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[3] [2, 6, 4]>
// CHECK:       %[[RESHAPED:.*]] = onnx.Reshape(%[[INSTANCE_NORMALIZATION]], %[[SHAPE2]]) : tensor<2x6x4xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[WEIGHT_LIFTED:.*]] = onnx.Unsqueeze(%weight, %[[AXES]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[RESHAPED]], %[[WEIGHT_LIFTED]])
// CHECK:       %[[BIAS_LIFTED:.*]] = onnx.Unsqueeze(%bias, %[[AXES]])
// CHECK:       %y = onnx.Add(%[[PRODUCT]], %[[BIAS_LIFTED]]) : tensor<2x6x4xf32>
func.func @group_norm(%x: tensor<2x6x4xf32>, %weight: tensor<6xf32>, %bias: tensor<6xf32>) -> !prim.tensor {
  %num_groups = prim.constant 3 : !prim.int
  %eps = prim.constant 0.25 : !prim.float
  %y = aten.group_norm(%x, %num_groups, %weight, %bias, %eps) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @group_statistics(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [2, 3, 8]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<2x3x8xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[MEAN:.*]] = onnx.ReduceMean(%[[X_RESHAPED]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[X_RESHAPED]], %[[MEAN]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[MEAN2:.*]] = onnx.ReduceMean(%[[PRODUCT]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[EPS:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[MEAN2]], %[[EPS]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[SUM]])
// CHECK:       %[[RECIPROCAL:.*]] = onnx.Reciprocal(%[[ROOT]])
// CHECK:       %mean = onnx.Squeeze(%[[MEAN]], %[[AXES]]) : tensor<2x3xf32>
// CHECK:       %inverse = onnx.Squeeze(%[[RECIPROCAL]], %[[AXES]]) : tensor<2x3xf32>
func.func @group_statistics(%x: tensor<2x6x4xf32>) -> (!prim.tensor, !prim.tensor) {
  %none = prim.constant none : !prim.none
  %N = prim.constant 2 : !prim.int
  %C = prim.constant 6 : !prim.int
  %HxW = prim.constant 4 : !prim.int
  %group = prim.constant 3 : !prim.int
  %eps = prim.constant 0.25 : !prim.float
  %unused, %mean, %inverse = aten.native_group_norm(%x, %none, %none, %N, %C, %HxW, %group, %eps) : !prim.tensor, !prim.tensor, !prim.tensor
  return %mean, %inverse : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @layer_norm(
// CHECK:       %y = onnx.LayerNormalization(%x, %weight, %bias) {axis = -2, epsilon = 0.25} : tensor<2x3x4xf32>
func.func @layer_norm(%x: tensor<2x3x4xf32>, %weight: tensor<3x4xf32>, %bias: tensor<3x4xf32>) -> !prim.tensor {
  %normalized_shape = prim.constant [3, 4] : !prim.list<!prim.int>
  %eps = prim.constant 0.25 : !prim.float
  %y = aten.layer_norm(%x, %normalized_shape, %weight, %bias, %eps) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @layer_norm_without_parameters(
// CHECK:       %[[SCALE:.*]] = onnx.Constant #prim.dense<f32[3] [1.0, 1.0, 1.0]>
// CHECK:       %y = onnx.LayerNormalization(%x, %[[SCALE]]) {axis = -1, epsilon = 0.25} : tensor<2x3xf32>
func.func @layer_norm_without_parameters(%x: tensor<2x3xf32>) -> !prim.tensor {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %eps = prim.constant 0.25 : !prim.float
  %y = aten.layer_norm(%x, %normalized_shape, %none, %none, %eps) : !prim.tensor
  return %y : !prim.tensor
}

// LayerNormalization would compute its statistics in f32.
// CHECK-LABEL: @layer_norm_in_f64(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[MEAN:.*]] = onnx.ReduceMean(%x, %[[AXES]]) {keepdims = 1}
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%x, %[[MEAN]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[MEAN2:.*]] = onnx.ReduceMean(%[[PRODUCT]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[EPS:.*]] = onnx.Constant #prim.dense<f64[] [0.25]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[MEAN2]], %[[EPS]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[SUM]])
// CHECK:       %[[RECIPROCAL:.*]] = onnx.Reciprocal(%[[ROOT]])
// CHECK:       %y = onnx.Mul(%[[DIFFERENCE]], %[[RECIPROCAL]]) : tensor<2x3xf64>
func.func @layer_norm_in_f64(%x: tensor<2x3xf64>) -> !prim.tensor {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %eps = prim.constant 0.25 : !prim.float
  %y = aten.layer_norm(%x, %normalized_shape, %none, %none, %eps) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @layer_statistics(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %mean = onnx.ReduceMean(%x, %[[AXES]]) {keepdims = 1} : tensor<2x1xf32>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%x, %mean)
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[MEAN:.*]] = onnx.ReduceMean(%[[PRODUCT]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[EPS:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[MEAN]], %[[EPS]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[SUM]])
// CHECK:       %inverse = onnx.Reciprocal(%[[ROOT]]) : tensor<2x1xf32>
func.func @layer_statistics(%x: tensor<2x3xf32>) -> (!prim.tensor, !prim.tensor) {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %eps = prim.constant 0.25 : !prim.float
  %unused, %mean, %inverse = aten.native_layer_norm(%x, %normalized_shape, %none, %none, %eps) : !prim.tensor, !prim.tensor, !prim.tensor
  return %mean, %inverse : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @instance_norm_in_f64(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       onnx.ReduceMean(%x, %[[AXES]]) {keepdims = 1}
// CHECK:       %[[MEAN:.*]] = onnx.ReduceMean(%{{.*}}, %[[AXES]]) {keepdims = 1}
// CHECK:       %[[EPS:.*]] = onnx.Constant #prim.dense<f64[] [0.25]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[MEAN]], %[[EPS]])
// CHECK:       onnx.Sqrt(%[[SUM]])
// CHECK:       return {{.*}} : tensor<2x3x4xf64>
func.func @instance_norm_in_f64(%x: tensor<2x3x4xf64>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %use_input_stats = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.25 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %y = aten.instance_norm(%x, %none, %none, %none, %none, %use_input_stats, %momentum, %eps, %cudnn_enabled) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @empty_input(
// CHECK:       return %x, %x
func.func @empty_input(
    %x: tensor<0x3xf32>, %mean: tensor<3xf32>, %variance: tensor<3xf32>
) -> (!prim.tensor, !prim.tensor) {
  %none = prim.constant none : !prim.none
  %training = prim.constant false : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.25 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %batch = aten.batch_norm(%x, %none, %none, %mean, %variance, %training, %momentum, %eps, %cudnn_enabled) : !prim.tensor
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %layer = aten.layer_norm(%x, %normalized_shape) : !prim.tensor
  return %batch, %layer : !prim.tensor, !prim.tensor
}

// -----

func.func @refused(%x: tensor<2x3xf32>, %weight: tensor<4xf32>) {
  %none = prim.constant none : !prim.none
  %training = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.25 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  // expected-error @+1 {{the input has 3 channels, but a parameter of the layer is f32[4]}}
  %0 = aten.batch_norm(%x, %weight, %none, %none, %none, %training, %momentum, %eps, %cudnn_enabled) : !prim.tensor
  %training2 = prim.constant false : !prim.bool
  // expected-error @+1 {{it needs a running mean and a running variance}}
  %1 = aten.batch_norm(%x, %none, %none, %none, %none, %training2, %momentum, %eps, %cudnn_enabled) : !prim.tensor
  %num_groups = prim.constant 2 : !prim.int
  // expected-error @+1 {{3 channels cannot be split into 2 groups}}
  %2 = aten.group_norm(%x, %num_groups) : !prim.tensor
  %normalized_shape = prim.constant [2] : !prim.list<!prim.int>
  // expected-error @+1 {{does not end in the normalized_shape}}
  %3 = aten.layer_norm(%x, %normalized_shape) : !prim.tensor
  return
}
