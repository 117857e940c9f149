// RUN: torchdown-opt %s -p 'decompose{ops="aten._log_softmax_backward_data","aten._scaled_dot_product_flash_attention_for_cpu_backward","aten._softmax_backward_data","aten._weight_norm_interface_backward","aten.native_batch_norm_backward","aten.native_group_norm_backward","aten.native_layer_norm_backward"}' | filecheck %s

// CHECK-LABEL: @softmax(
// CHECK:       %y = aten.mul.Tensor(%x
// CHECK:       aten.exp(%x)
func.func @softmax(%grad: tensor<2x4xf32>, %x: tensor<2x4xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  %one = prim.constant 1 : !prim.int
  %input_dtype = prim.constant 6 : !prim.int
  %y = aten._softmax_backward_data(%grad, %x, %one, %input_dtype) : tensor<2x4xf32>
  %z = aten._log_softmax_backward_data(%grad, %x, %one, %input_dtype) : tensor<2x4xf32>
  return %y, %z : tensor<2x4xf32>, tensor<2x4xf32>
}

// CHECK-LABEL: @layer(
// CHECK:       aten.sub.Tensor(%x, %mean)
// CHECK:       %y = aten.mul.Tensor({{.*}}, %rstd)
func.func @layer(%grad: tensor<2x4xf32>, %x: tensor<2x4xf32>, %mean: tensor<2x1xf32>, %rstd: tensor<2x1xf32>) -> tensor<2x4xf32> {
  %normalized_shape = prim.constant [4] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %output_mask = prim.constant [true, true, true] : !prim.list<!prim.bool>
  %y, %for_weight, %for_bias = aten.native_layer_norm_backward(%grad, %x, %normalized_shape, %mean, %rstd, %none, %none, %output_mask) : tensor<2x4xf32>, tensor<4xf32>, tensor<4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @batch(
// CHECK:       aten.rsqrt(
// CHECK:       %y = aten.mul.Tensor(%grad
func.func @batch(%grad: tensor<2x4xf32>, %x: tensor<2x4xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>) -> tensor<2x4xf32> {
  %none = prim.constant none : !prim.none
  %false = prim.constant false : !prim.bool
  %eps = prim.constant 0.1 : !prim.float
  %output_mask = prim.constant [true, true, true] : !prim.list<!prim.bool>
  %y, %for_weight, %for_bias = aten.native_batch_norm_backward(%grad, %x, %none, %mean, %variance, %none, %none, %false, %eps, %output_mask) : tensor<2x4xf32>, tensor<4xf32>, tensor<4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @group(
// CHECK:       aten.mean.dim({{.*}} : tensor<2x2x1x1xf32>
func.func @group(%grad: tensor<2x4xf32>, %x: tensor<2x4xf32>, %mean: tensor<2x2xf32>, %rstd: tensor<2x2xf32>) -> tensor<2x4xf32> {
  %none = prim.constant none : !prim.none
  %two = prim.constant 2 : !prim.int
  %C = prim.constant 4 : !prim.int
  %one = prim.constant 1 : !prim.int
  %output_mask = prim.constant [true, true, true] : !prim.list<!prim.bool>
  %y, %for_weight, %for_bias = aten.native_group_norm_backward(%grad, %x, %mean, %rstd, %none, %two, %C, %one, %two, %output_mask) : tensor<2x4xf32>, tensor<4xf32>, tensor<4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @weight(
// CHECK:       aten.div.Tensor(%gain, %norms)
func.func @weight(%grad: tensor<2x4xf32>, %x: tensor<2x4xf32>, %gain: tensor<2x1xf32>, %norms: tensor<2x1xf32>) -> tensor<2x4xf32> {
  %zero = prim.constant 0 : !prim.int
  %y, %for_gain = aten._weight_norm_interface_backward(%grad, %x, %gain, %norms, %zero) : tensor<2x4xf32>, tensor<2x1xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @attention(
// CHECK-NOT:   aten.softmax
// CHECK:       aten.exp(
// CHECK:       %y = aten.matmul(
func.func @attention(%grad: tensor<1x1x2x4xf32>, %x: tensor<1x1x2x4xf32>, %logs: tensor<1x1x2xf32>) -> tensor<1x1x2x4xf32> {
  %dropout_p = prim.constant 0.0 : !prim.float
  %false = prim.constant false : !prim.bool
  %y, %for_key, %for_value = aten._scaled_dot_product_flash_attention_for_cpu_backward(%grad, %x, %x, %x, %x, %logs, %dropout_p, %false) : tensor<1x1x2x4xf32>, tensor<1x1x2x4xf32>, tensor<1x1x2x4xf32>
  return %y : tensor<1x1x2x4xf32>
}
