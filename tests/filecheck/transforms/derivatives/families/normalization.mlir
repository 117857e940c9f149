// RUN: torchdown-opt %s -p 'differentiate{grad="output:x"}' --split-input-file | filecheck %s

// The gradient of a softmax needs only its result.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK-NOT:   %x
// CHECK:       aten.sum.dim_IntList(
// CHECK:       aten.mul.Tensor(%y
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %y = aten.softmax.int(%x, %one) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// So does that of its logarithm.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.exp(%y)
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %y = aten.log_softmax.int(%x, %one) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// A layer norm takes out the mean, and the part along its result.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.rsqrt(
// CHECK:       aten.mean.dim(
// CHECK:       aten.mean.dim(
func.func @main(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %y = aten.layer_norm(%x, %normalized_shape) : tensor<2x4x3xf32>
  return %y : tensor<2x4x3xf32>
}

// -----

// An RMS norm has no mean to take out.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.rsqrt(
// CHECK:       aten.mean.dim(
// CHECK-NOT:   aten.mean.dim(
// CHECK:       func.return
func.func @main(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %y = aten.rms_norm(%x, %normalized_shape) : tensor<2x4x3xf32>
  return %y : tensor<2x4x3xf32>
}

// -----

// Groups get an axis of their own.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.mean.dim({{.*}} : tensor<2x2x1x1xf32>
func.func @main(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %two = prim.constant 2 : !prim.int
  %y = aten.group_norm(%x, %two) : tensor<2x4x3xf32>
  return %y : tensor<2x4x3xf32>
}

// -----

// With running statistics, a batch norm is a factor.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK-NOT:   aten.mean.dim
// CHECK:       aten.rsqrt(
// CHECK:       aten.mul.Tensor(
func.func @main(%x: tensor<2x4x3xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>) -> tensor<2x4x3xf32> {
  %none = prim.constant none : !prim.none
  %false = prim.constant false : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %y = aten.batch_norm(%x, %none, %none, %mean, %variance, %false, %momentum, %momentum, %false) : tensor<2x4x3xf32>
  return %y : tensor<2x4x3xf32>
}

// -----

// An instance norm has statistics for each sample.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.mean.dim({{.*}} : tensor<2x4x1xf32>
func.func @main(%x: tensor<2x4x3xf32>) -> tensor<2x4x3xf32> {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %false = prim.constant false : !prim.bool
  %y = aten.instance_norm(%x, %none, %none, %none, %none, %true, %momentum, %momentum, %false) : tensor<2x4x3xf32>
  return %y : tensor<2x4x3xf32>
}

// -----

// Dropout uses its mask again.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.mul.Tensor(%{{.*}}, %mask)
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %p = prim.constant 0.5 : !prim.float
  %true = prim.constant true : !prim.bool
  %y, %mask = aten.native_dropout(%x, %p, %true) : tensor<3xf32>, tensor<3xi1>
  return %y : tensor<3xf32>
}

// -----

// The gradient of a weight norm divides by the norms, which only the fused op returns.
// CHECK-LABEL: @main(
// CHECK:       %{{.*}}, %[[NORMS:.*]] = aten._weight_norm_interface(%x, %g
// CHECK:       aten.div.Tensor(%{{.*}}, %[[NORMS]])
func.func @main(%x: tensor<2x3xf32>, %g: tensor<2x1xf32>) -> tensor<2x3xf32> {
  %y = aten._weight_norm(%x, %g) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
