// RUN: torchdown-opt %s -p 'decompose{core=true ops=batch_norm,group_norm,layer_norm}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @layer_norm(
// CHECK:       %[[MEAN:.*]] = aten.mean.dim(%x, {{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %[[MEAN]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[MEAN2:.*]] = aten.mean.dim(%[[PRODUCT]], {{.*}})
// CHECK:       %[[TERM:.*]] = prim.constant 1.0e-05 :
// CHECK:       %[[SUM:.*]] = aten.add.Scalar(%[[MEAN2]], %[[TERM]])
// CHECK:       %[[INVERSE_ROOT:.*]] = aten.rsqrt(%[[SUM]])
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Tensor(%[[DIFFERENCE]], %[[INVERSE_ROOT]])
// CHECK:       %[[PRODUCT3:.*]] = aten.mul.Tensor(%[[PRODUCT2]], %weight)
// CHECK:       %y = aten.add.Tensor(%[[PRODUCT3]], %bias) : tensor<2x3xf32>
func.func @layer_norm(%x: tensor<2x3xf32>, %weight: tensor<3xf32>, %bias: tensor<3xf32>) -> tensor<2x3xf32> {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %y = aten.layer_norm(%x, %normalized_shape, %weight, %bias) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @batch_norm(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %{{.*}})
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[SUM:.*]] = aten.add.Scalar(%{{.*}}, %[[HALF]])
// CHECK:       %[[INVERSE_ROOT:.*]] = aten.rsqrt(%[[SUM]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[DIFFERENCE]], %[[INVERSE_ROOT]])
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Tensor(%[[PRODUCT]], %{{.*}})
// CHECK:       %y = aten.add.Tensor(%[[PRODUCT2]], %{{.*}}) : tensor<1x4x3x3xf32>
func.func @batch_norm(%x: tensor<1x4x3x3xf32>, %weight: tensor<4xf32>, %bias: tensor<4xf32>, %running_mean: tensor<4xf32>, %running_var: tensor<4xf32>) -> tensor<1x4x3x3xf32> {
  %training = prim.constant false : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.5 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %y = aten.batch_norm(%x, %weight, %bias, %running_mean, %running_var, %training, %momentum, %eps, %cudnn_enabled) : tensor<1x4x3x3xf32>
  return %y : tensor<1x4x3x3xf32>
}

// CHECK-LABEL: @empty_batch(
// CHECK:       return %x :
func.func @empty_batch(%x: tensor<0x4xf32>, %weight: tensor<4xf32>, %bias: tensor<4xf32>, %running_mean: tensor<4xf32>, %running_var: tensor<4xf32>) -> tensor<0x4xf32> {
  %training = prim.constant false : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.5 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %y = aten.batch_norm(%x, %weight, %bias, %running_mean, %running_var, %training, %momentum, %eps, %cudnn_enabled) : tensor<0x4xf32>
  return %y : tensor<0x4xf32>
}

// CHECK-LABEL: @running_statistics(
// CHECK:       %[[DIM:.*]] = prim.constant [0] :
// CHECK:       aten.mean.dim(%{{.*}}, %[[DIM]])
// CHECK:       aten.rsqrt(%{{.*}}) : tensor<1x4xf32>
func.func @running_statistics(%x: tensor<2x4xf16>, %running_mean: tensor<4xf32>, %running_var: tensor<4xf32>) -> (tensor<2x4xf16>, tensor<4xf32>, tensor<4xf32>, tensor<0xui8>, tensor<4xf32>, tensor<4xf32>) {
  %weight = prim.constant none : !prim.none
  %bias = prim.constant none : !prim.none
  %momentum = prim.constant 0.25 : !prim.float
  %eps = prim.constant 0.5 : !prim.float
  %y, %second, %third, %fourth, %fifth, %sixth = aten._batch_norm_with_update_functional(%x, %weight, %bias, %running_mean, %running_var, %momentum, %eps) : tensor<2x4xf16>, tensor<4xf32>, tensor<4xf32>, tensor<0xui8>, tensor<4xf32>, tensor<4xf32>
  return %y, %second, %third, %fourth, %fifth, %sixth : tensor<2x4xf16>, tensor<4xf32>, tensor<4xf32>, tensor<0xui8>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @batch_norm_no_update(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %running_mean)
// CHECK:       %[[INVERSE_ROOT:.*]] = aten.rsqrt(%{{.*}})
// CHECK:       %y = aten.mul.Tensor(%[[DIFFERENCE]], %[[INVERSE_ROOT]]) : tensor<2x4xf32>
func.func @batch_norm_no_update(%x: tensor<2x4xf32>, %running_mean: tensor<4xf32>, %running_var: tensor<4xf32>) -> (tensor<2x4xf32>, tensor<0xf32>, tensor<0xf32>, tensor<0xui8>) {
  %weight = prim.constant none : !prim.none
  %bias = prim.constant none : !prim.none
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.5 : !prim.float
  %y, %second, %third, %fourth = aten._batch_norm_no_update(%x, %weight, %bias, %running_mean, %running_var, %momentum, %eps) : tensor<2x4xf32>, tensor<0xf32>, tensor<0xf32>, tensor<0xui8>
  return %y, %second, %third, %fourth : tensor<2x4xf32>, tensor<0xf32>, tensor<0xf32>, tensor<0xui8>
}

// CHECK-LABEL: @instance_norm(
// CHECK:       %[[DIM:.*]] = prim.constant [2, 3] :
// CHECK:       %[[KEEPDIM:.*]] = prim.constant true :
// CHECK:       %[[MEAN:.*]] = aten.mean.dim(%x, %[[DIM]], %[[KEEPDIM]])
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %[[MEAN]])
// CHECK:       %[[INVERSE_ROOT:.*]] = aten.rsqrt(%{{.*}})
// CHECK:       %y = aten.mul.Tensor(%[[DIFFERENCE]], %[[INVERSE_ROOT]]) : tensor<1x4x3x3xf32>
func.func @instance_norm(%x: tensor<1x4x3x3xf32>) -> tensor<1x4x3x3xf32> {
  %weight = prim.constant none : !prim.none
  %bias = prim.constant none : !prim.none
  %running_mean = prim.constant none : !prim.none
  %running_var = prim.constant none : !prim.none
  %use_input_stats = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.5 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %y = aten.instance_norm(%x, %weight, %bias, %running_mean, %running_var, %use_input_stats, %momentum, %eps, %cudnn_enabled) : tensor<1x4x3x3xf32>
  return %y : tensor<1x4x3x3xf32>
}

// CHECK-LABEL: @instance_norm_as_saved(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %{{.*}})
// CHECK:       %[[INVERSE_ROOT:.*]] = aten.rsqrt(%{{.*}})
// CHECK:       %y = aten.mul.Tensor(%[[DIFFERENCE]], %[[INVERSE_ROOT]]) : tensor<1x4x3x3xf32>
func.func @instance_norm_as_saved(%x: tensor<1x4x3x3xf32>, %running_mean: tensor<4xf32>, %running_var: tensor<4xf32>) -> tensor<1x4x3x3xf32> {
  %weight = prim.constant none : !prim.none
  %bias = prim.constant none : !prim.none
  %use_input_stats = prim.constant false : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.5 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  %y = aten.instance_norm(%x, %weight, %bias, %running_mean, %running_var, %use_input_stats, %momentum, %eps, %cudnn_enabled) : tensor<1x4x3x3xf32>
  return %y : tensor<1x4x3x3xf32>
}

// CHECK-LABEL: @group_norm(
// CHECK:       %[[SIZE:.*]] = prim.constant [1, 2, 18] :
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %[[SIZE]])
// CHECK:       %[[DIM:.*]] = prim.constant [2] :
// CHECK:       %[[KEEPDIM:.*]] = prim.constant true :
// CHECK:       aten.mean.dim(%[[VIEW]], %[[DIM]], %[[KEEPDIM]])
// CHECK:       aten.rsqrt(%{{.*}})
// CHECK:       %[[SIZE2:.*]] = prim.constant [1, 4, 3, 3] :
// CHECK:       aten.view(%{{.*}}, %[[SIZE2]]) : tensor<1x4x3x3xf32>
func.func @group_norm(%x: tensor<1x4x3x3xf32>, %weight: tensor<4xf32>) -> tensor<1x4x3x3xf32> {
  %num_groups = prim.constant 2 : !prim.int
  %y = aten.group_norm(%x, %num_groups, %weight) : tensor<1x4x3x3xf32>
  return %y : tensor<1x4x3x3xf32>
}

// CHECK-LABEL: @rms_norm(
// CHECK:       %[[POWER:.*]] = aten.pow.Tensor_Scalar(%x, %{{.*}})
// CHECK:       %[[MEAN:.*]] = aten.mean.dim(%[[POWER]], {{.*}})
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[SUM:.*]] = aten.add.Scalar(%[[MEAN]], %[[HALF]])
// CHECK:       %[[ROOT:.*]] = aten.sqrt(%[[SUM]])
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Tensor(%x, %[[ROOT]])
// CHECK:       %y = aten.mul.Tensor(%[[QUOTIENT]], %weight) : tensor<2x3xf32>
func.func @rms_norm(%x: tensor<2x3xf32>, %weight: tensor<3xf32>) -> tensor<2x3xf32> {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %eps = prim.constant 0.5 : !prim.float
  %y = aten.rms_norm(%x, %normalized_shape, %weight, %eps) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @norm_except_dim(
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%v, %v)
// CHECK:       %[[DIM:.*]] = prim.constant [1] :
// CHECK:       %[[KEEPDIM:.*]] = prim.constant true :
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[PRODUCT]], %[[DIM]], %[[KEEPDIM]])
// CHECK:       %y = aten.sqrt(%[[SUM]]) : tensor<2x1xf32>
func.func @norm_except_dim(%v: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %pow = prim.constant 2 : !prim.int
  %dim = prim.constant 0 : !prim.int
  %y = aten.norm_except_dim(%v, %pow, %dim) : tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// CHECK-LABEL: @weight_norm(
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%v, %v)
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[PRODUCT]], {{.*}})
// CHECK:       %[[ROOT:.*]] = aten.sqrt(%[[SUM]])
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Tensor(%g, %[[ROOT]])
// CHECK:       %y = aten.mul.Tensor(%v, %[[QUOTIENT]]) : tensor<2x3xf32>
func.func @weight_norm(%v: tensor<2x3xf32>, %g: tensor<2x1xf32>) -> tensor<2x3xf32> {
  %y = aten._weight_norm(%v, %g) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// Outside training they come back unchanged.
// CHECK-LABEL: @statistics_as_saved(
// CHECK:       aten.sub.Tensor(%x, %running_mean)
// CHECK:       aten.rsqrt(%{{.*}}) : tensor<4xf32>
// CHECK:       return {{.*}}, %running_mean, %running_var :
func.func @statistics_as_saved(%x: tensor<2x4xf32>, %running_mean: tensor<4xf32>, %running_var: tensor<4xf32>) -> (tensor<2x4xf32>, tensor<0xf32>, tensor<0xf32>, tensor<4xf32>, tensor<4xf32>) {
  %weight = prim.constant none : !prim.none
  %bias = prim.constant none : !prim.none
  %training = prim.constant false : !prim.bool
  %momentum = prim.constant 0.25 : !prim.float
  %eps = prim.constant 0.5 : !prim.float
  %y, %second, %third, %fourth, %fifth = aten._native_batch_norm_legit_functional(%x, %weight, %bias, %running_mean, %running_var, %training, %momentum, %eps) : tensor<2x4xf32>, tensor<0xf32>, tensor<0xf32>, tensor<4xf32>, tensor<4xf32>
  return %y, %second, %third, %fourth, %fifth : tensor<2x4xf32>, tensor<0xf32>, tensor<0xf32>, tensor<4xf32>, tensor<4xf32>
}

// -----

func.func @wrong_shape(%x: tensor<2x3xf32>) -> !prim.tensor {
  %normalized_shape = prim.constant [2] : !prim.list<!prim.int>
  // expected-error @+1 {{does not end in the normalized_shape}}
  %y = aten.layer_norm(%x, %normalized_shape) : !prim.tensor
  return %y : !prim.tensor
}

func.func @uneven_groups(%x: tensor<1x4x3x3xf32>) -> !prim.tensor {
  %num_groups = prim.constant 3 : !prim.int
  // expected-error @+1 {{4 channels cannot be split into 3 groups}}
  %y = aten.group_norm(%x, %num_groups) : !prim.tensor
  return %y : !prim.tensor
}

func.func @wrong_channels(%x: tensor<1x4x3x3xf32>, %weight: tensor<3xf32>) -> !prim.tensor {
  %num_groups = prim.constant 2 : !prim.int
  // expected-error @+1 {{the input has 4 channels}}
  %y = aten.group_norm(%x, %num_groups, %weight) : !prim.tensor
  return %y : !prim.tensor
}

func.func @no_statistics(%x: tensor<1x4x3x3xf32>) -> !prim.tensor {
  %weight = prim.constant none : !prim.none
  %bias = prim.constant none : !prim.none
  %running_mean = prim.constant none : !prim.none
  %running_var = prim.constant none : !prim.none
  %training = prim.constant false : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 0.5 : !prim.float
  %cudnn_enabled = prim.constant false : !prim.bool
  // expected-error @+1 {{it needs a running mean}}
  %y = aten.batch_norm(%x, %weight, %bias, %running_mean, %running_var, %training, %momentum, %eps, %cudnn_enabled) : !prim.tensor
  return %y : !prim.tensor
}

func.func @integers(%x: tensor<4xi64>) -> !prim.tensor {
  %normalized_shape = prim.constant [4] : !prim.list<!prim.int>
  // expected-error @+1 {{expected a floating-point tensor, found i64[4]}}
  %y = aten.rms_norm(%x, %normalized_shape) : !prim.tensor
  return %y : !prim.tensor
}
