// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @exported_batch_norm(
// CHECK:       %[[TRAINING:.*]] = prim.constant false
// CHECK-NEXT:  %[[MOMENTUM:.*]] = prim.constant 0.1
// CHECK-NEXT:  %[[EPS:.*]] = prim.constant 1.0e-05
// CHECK-NEXT:  %[[CUDNN_ENABLED:.*]] = prim.constant true
// CHECK-NEXT:  %y = aten.batch_norm(%x, %none, %none, %mean, %var, %[[TRAINING]], %[[MOMENTUM]], %[[EPS]], %[[CUDNN_ENABLED]])
// CHECK-NEXT:  return %y :
func.func @exported_batch_norm(%x: tensor<2x3x4xf32>, %mean: tensor<3xf32>, %var: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %none = prim.constant none : !prim.none
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %y, %0, %1 = aten._native_batch_norm_legit_no_training(%x, %none, %none, %mean, %var, %momentum, %eps) : tensor<2x3x4xf32>, tensor<0xf32>, tensor<0xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @statistics_that_nothing_sees(
// CHECK:       %[[RUNNING_MEAN:[0-9]+]] = prim.constant none
// CHECK-NEXT:  %[[RUNNING_VAR:.*]] = prim.constant none
// CHECK-NEXT:  %[[TRAINING:.*]] = prim.constant true
// CHECK-NEXT:  %[[MOMENTUM:.*]] = prim.constant 0.1
// CHECK-NEXT:  %[[EPS:.*]] = prim.constant 1.0e-05
// CHECK-NEXT:  %[[CUDNN_ENABLED:.*]] = prim.constant true
// CHECK-NEXT:  %y = aten.batch_norm(%x, %none, %none, %[[RUNNING_MEAN]], %[[RUNNING_VAR]], %[[TRAINING]], %[[MOMENTUM]], %[[EPS]], %[[CUDNN_ENABLED]])
// CHECK-NEXT:  return %y :
func.func @statistics_that_nothing_sees(%x: tensor<2x3x4xf32>, %mean: tensor<3xf32>, %var: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %means = aten.clone(%mean) : tensor<3xf32>
  %vars = aten.clone(%var) : tensor<3xf32>
  %y = aten.batch_norm(%x, %none, %none, %means, %vars, %true, %momentum, %eps, %true) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @batch_mean_is_used(
// CHECK:       %y, %mean, %0 = aten._native_batch_norm_legit.no_stats(%x, %none, %none, %true, %momentum, %eps)
func.func @batch_mean_is_used(%x: tensor<2x3x4xf32>) -> (tensor<2x3x4xf32>, tensor<3xf32>) {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %y, %mean, %0 = aten._native_batch_norm_legit.no_stats(%x, %none, %none, %true, %momentum, %eps) : tensor<2x3x4xf32>, tensor<3xf32>, tensor<3xf32>
  return %y, %mean : tensor<2x3x4xf32>, tensor<3xf32>
}

// CHECK-LABEL: @instance_norm_with_running_statistics(
// CHECK:       %y = aten.batch_norm(%x, %none, %none, %mean, %var, %false, %momentum, %eps, %true)
// CHECK-NEXT:  return %y :
func.func @instance_norm_with_running_statistics(%x: tensor<2x3x4xf32>, %mean: tensor<3xf32>, %var: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %none = prim.constant none : !prim.none
  %false = prim.constant false : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %true = prim.constant true : !prim.bool
  %y = aten.instance_norm(%x, %none, %none, %mean, %var, %false, %momentum, %eps, %true) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @instance_norm_that_updates_copies(
// CHECK:       %[[RUNNING_MEAN:[0-9]+]] = prim.constant none
// CHECK-NEXT:  %[[RUNNING_VAR:.*]] = prim.constant none
// CHECK-NEXT:  %y = aten.instance_norm(%x, %none, %none, %[[RUNNING_MEAN]], %[[RUNNING_VAR]], %true, %momentum, %eps, %true)
// CHECK-NEXT:  return %y :
func.func @instance_norm_that_updates_copies(%x: tensor<2x3x4xf32>, %mean: tensor<3xf32>, %var: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %means = aten.clone(%mean) : tensor<3xf32>
  %vars = aten.clone(%var) : tensor<3xf32>
  %y = aten.instance_norm(%x, %none, %none, %means, %vars, %true, %momentum, %eps, %true) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @batch_of_one(
// CHECK:       %y = aten.instance_norm(%x, %none, %none, %none, %none, %true, %momentum, %eps, %true)
// CHECK-NEXT:  return %y :
func.func @batch_of_one(%x: tensor<1x3x4xf32>) -> tensor<1x3x4xf32> {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %y = aten.batch_norm(%x, %none, %none, %none, %none, %true, %momentum, %eps, %true) : tensor<1x3x4xf32>
  return %y : tensor<1x3x4xf32>
}

// CHECK-LABEL: @batch_of_any_size(
// CHECK:       %y = aten.batch_norm(%x, %none, %none, %none, %none, %true, %momentum, %eps, %true)
func.func @batch_of_any_size(%x: tensor<?x3x4xf32, ["n", "", ""]>) -> tensor<?x3x4xf32, ["n", "", ""]> {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %y = aten.batch_norm(%x, %none, %none, %none, %none, %true, %momentum, %eps, %true) : tensor<?x3x4xf32, ["n", "", ""]>
  return %y : tensor<?x3x4xf32, ["n", "", ""]>
}

// CHECK-LABEL: @batch_as_channels(
// CHECK:       %[[BIAS:[0-9]+]] = prim.constant none
// CHECK-NEXT:  %[[RUNNING_MEAN:.*]] = prim.constant none
// CHECK-NEXT:  %[[RUNNING_VAR:.*]] = prim.constant none
// CHECK-NEXT:  %y = aten.instance_norm(%x, %weight, %[[BIAS]], %[[RUNNING_MEAN]], %[[RUNNING_VAR]], %true, %momentum, %eps, %true)
// CHECK-NEXT:  return %y :
func.func @batch_as_channels(%x: tensor<2x3x4xf32>, %weight: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %repeats = prim.constant [2] : !prim.list<!prim.int>
  %size = prim.constant [1, 6, 4] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %size_1 = prim.constant [2, 3, 4] : !prim.list<!prim.int>
  %weights = aten.repeat(%weight, %repeats) : tensor<6xf32>
  %one = aten.view(%x, %size) : tensor<1x6x4xf32>
  %normed = aten.batch_norm(%one, %weights, %none, %none, %none, %true, %momentum, %eps, %true) : tensor<1x6x4xf32>
  %y = aten.view(%normed, %size_1) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @weight_for_each_sample(
// CHECK:       %y = aten.reshape(%normed, %shape_1)
func.func @weight_for_each_sample(%x: tensor<2x3x4xf32>, %weights: tensor<6xf32>) -> tensor<2x3x4xf32> {
  %shape = prim.constant [1, 6, 4] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %shape_1 = prim.constant [2, 3, 4] : !prim.list<!prim.int>
  %sample = aten.reshape(%x, %shape) : tensor<1x6x4xf32>
  %normed = aten.instance_norm(%sample, %weights, %none, %none, %none, %true, %momentum, %eps, %true) : tensor<1x6x4xf32>
  %y = aten.reshape(%normed, %shape_1) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @groups_of_channels(
// CHECK:       %y = aten.reshape(%normed, %shape_1)
func.func @groups_of_channels(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %shape = prim.constant [1, 2, 12] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %shape_1 = prim.constant [2, 3, 4] : !prim.list<!prim.int>
  %sample = aten.reshape(%x, %shape) : tensor<1x2x12xf32>
  %normed = aten.instance_norm(%sample, %none, %none, %none, %none, %true, %momentum, %eps, %true) : tensor<1x2x12xf32>
  %y = aten.reshape(%normed, %shape_1) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @group_norm(
// CHECK:       %[[NUM_GROUPS:[0-9]+]] = prim.constant 2
// CHECK-NEXT:  %y = aten.group_norm(%x, %[[NUM_GROUPS]])
// CHECK-NEXT:  return %y :
func.func @group_norm(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %none = prim.constant none : !prim.none
  %two = prim.constant 2 : !prim.int
  %four = prim.constant 4 : !prim.int
  %three = prim.constant 3 : !prim.int
  %eps = prim.constant 1.0e-05 : !prim.float
  %y, %0, %1 = aten.native_group_norm(%x, %none, %none, %two, %four, %three, %two, %eps) : tensor<2x4x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>
  return %y : tensor<2x4x3xf32>
}

// CHECK-LABEL: @group_mean_is_used(
// CHECK:       %y, %mean, %0 = aten.native_group_norm(%x, %none, %none, %two, %four, %three, %two, %eps)
func.func @group_mean_is_used(%x: tensor<2x4x3xf32>) -> (tensor<2x4x3xf32>, tensor<2x2xf32>) {
  %none = prim.constant none : !prim.none
  %two = prim.constant 2 : !prim.int
  %four = prim.constant 4 : !prim.int
  %three = prim.constant 3 : !prim.int
  %eps = prim.constant 1.0e-05 : !prim.float
  %y, %mean, %0 = aten.native_group_norm(%x, %none, %none, %two, %four, %three, %two, %eps) : tensor<2x4x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>
  return %y, %mean : tensor<2x4x3xf32>, tensor<2x2xf32>
}

// CHECK-LABEL: @rms_norm(
// CHECK:       %[[NORMALIZED_SHAPE:.*]] = prim.constant [3]
// CHECK-NEXT:  %[[EPS:.*]] = prim.constant 1.0e-06
// CHECK-NEXT:  %z = aten.rms_norm(%x, %[[NORMALIZED_SHAPE]], %weight, %[[EPS]])
// CHECK-NEXT:  return %z :
func.func @rms_norm(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %weight = prim.constant #prim.dense<f32[3] [2.0, 3.0, 4.0]> {name = "weight"} : tensor<3xf32>
  %two = prim.constant 2 : !prim.int
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %other = prim.constant 1.0e-06 : !prim.float
  %squares = aten.pow.Tensor_Scalar(%x, %two) : tensor<2x3xf32>
  %mean = aten.mean.dim(%squares, %dim, %true) : tensor<2x1xf32>
  %shifted = aten.add.Tensor(%mean, %other) : tensor<2x1xf32>
  %factor = aten.rsqrt(%shifted) : tensor<2x1xf32>
  %y = aten.mul.Tensor(%x, %factor) : tensor<2x3xf32>
  %z = aten.mul.Tensor(%weight, %y) : tensor<2x3xf32>
  return %z : tensor<2x3xf32>
}

// CHECK-LABEL: @rms_of_the_first_axis(
// CHECK:       %y = aten.mul.Tensor(%x, %factor)
func.func @rms_of_the_first_axis(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %two = prim.constant 2 : !prim.int
  %dim = prim.constant [0] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %other = prim.constant 1.0e-06 : !prim.float
  %squares = aten.pow.Tensor_Scalar(%x, %two) : tensor<2x3xf32>
  %mean = aten.mean.dim(%squares, %dim, %true) : tensor<1x3xf32>
  %shifted = aten.add.Tensor(%mean, %other) : tensor<1x3xf32>
  %factor = aten.rsqrt(%shifted) : tensor<1x3xf32>
  %y = aten.mul.Tensor(%x, %factor) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @rms_in_half_precision(
// CHECK:       %y = aten.mul.Tensor(%x, %factor)
func.func @rms_in_half_precision(%x: tensor<2x3xf16>) -> tensor<2x3xf16> {
  %two = prim.constant 2 : !prim.int
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %other = prim.constant 1.0e-06 : !prim.float
  %squares = aten.pow.Tensor_Scalar(%x, %two) : tensor<2x3xf16>
  %mean = aten.mean.dim(%squares, %dim, %true) : tensor<2x1xf16>
  %shifted = aten.add.Tensor(%mean, %other) : tensor<2x1xf16>
  %factor = aten.rsqrt(%shifted) : tensor<2x1xf16>
  %y = aten.mul.Tensor(%x, %factor) : tensor<2x3xf16>
  return %y : tensor<2x3xf16>
}

// CHECK-LABEL: @mean_of_cubes(
// CHECK:       %y = aten.mul.Tensor(%x, %factor)
func.func @mean_of_cubes(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %three = prim.constant 3 : !prim.int
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %other = prim.constant 1.0e-06 : !prim.float
  %squares = aten.pow.Tensor_Scalar(%x, %three) : tensor<2x3xf32>
  %mean = aten.mean.dim(%squares, %dim, %true) : tensor<2x1xf32>
  %shifted = aten.add.Tensor(%mean, %other) : tensor<2x1xf32>
  %factor = aten.rsqrt(%shifted) : tensor<2x1xf32>
  %y = aten.mul.Tensor(%x, %factor) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @default_epsilon(
// CHECK:       %y = aten.rms_norm(%x, %normalized_shape)
// CHECK-NEXT:  return %y :
func.func @default_epsilon(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %eps = prim.constant 1.1920928955078125e-07 : !prim.float
  %y = aten.rms_norm(%x, %normalized_shape, %none, %eps) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @epsilon_of_another_type(
// CHECK:       %y = aten.rms_norm(%x, %normalized_shape, %none, %eps)
func.func @epsilon_of_another_type(%x: tensor<2x3xf64>) -> tensor<2x3xf64> {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %eps = prim.constant 1.1920928955078125e-07 : !prim.float
  %y = aten.rms_norm(%x, %normalized_shape, %none, %eps) : tensor<2x3xf64>
  return %y : tensor<2x3xf64>
}

// CHECK-LABEL: @weight_for_each_row(
// CHECK:       %y = aten.mul.Tensor(%normed, %weight)
func.func @weight_for_each_row(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %weight = prim.constant #prim.dense<f32[2,1] [2.0, 3.0]> {name = "weight"} : tensor<2x1xf32>
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %normed = aten.rms_norm(%x, %normalized_shape) : tensor<2x3xf32>
  %y = aten.mul.Tensor(%normed, %weight) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
