// A second run must find each update spelled out already.
// RUN: torchdown-opt %s -p functionalize,functionalize | filecheck %s

// CHECK-LABEL: @batch_norm_in_training
func.func @batch_norm_in_training(%x: tensor<4x2x3xf32>, %mean: tensor<2xf32>, %var: tensor<2xf32>) -> (tensor<4x2x3xf32>, tensor<2xf32>, tensor<2xf32>) {
  // CHECK:      %[[DETACHED:.*]] = aten.detach(%x)
  // CHECK:      %[[AXES:.*]] = prim.constant [0, 2]
  // CHECK-NEXT: %[[SEEN:.*]] = aten.mean.dim(%[[DETACHED]], %[[AXES]])
  // CHECK-NEXT: %[[MIXED:.*]] = aten.lerp.Scalar(%mean, %[[SEEN]], %rate)
  // CHECK-NEXT: %[[COUNT:.*]] = aten.numel(%[[DETACHED]])
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0
  // CHECK-NEXT: aten.gt.int(%[[COUNT]], %[[ZERO]])
  // CHECK:      %[[UNLESS_EMPTY:.*]] = aten.where.self(%{{.*}}, %[[MIXED]], %mean)
  // CHECK-NEXT: %[[MEAN:.*]] = aten.copy(%mean, %[[UNLESS_EMPTY]])
  // CHECK-NEXT: %[[CHANNELS:.*]] = prim.constant 1
  // CHECK-NEXT: aten.size.int(%[[DETACHED]], %[[CHANNELS]])
  // CHECK:      %[[FIRST:.*]] = aten.ones(
  // CHECK:      %[[UNBIASED:.*]] = prim.constant true
  // CHECK-NEXT: aten.var.dim(%[[DETACHED]], %{{.*}}, %[[UNBIASED]])
  // CHECK:      %[[VAR:.*]] = aten.copy(%var,
  // CHECK:      %[[SECOND:.*]] = aten.ones(
  // CHECK-NEXT: %y = aten.batch_norm(%x, %none, %none, %[[FIRST]], %[[SECOND]], %yes, %rate,
  // CHECK-NEXT: return %y, %[[MEAN]], %[[VAR]]
  %none = prim.constant none : !prim.none
  %yes = prim.constant true : !prim.bool
  %rate = prim.constant 0.1 : !prim.float
  %y = aten.batch_norm(%x, %none, %none, %mean, %var, %yes, %rate, %rate, %yes) : tensor<4x2x3xf32>
  return %y, %mean, %var : tensor<4x2x3xf32>, tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @batch_norm_in_eval
func.func @batch_norm_in_eval(%x: tensor<4x2xf32>, %mean: tensor<2xf32>, %var: tensor<2xf32>) -> (tensor<4x2xf32>, tensor<2xf32>) {
  // CHECK:      %y = aten.batch_norm(%x, %none, %none, %mean, %var,
  // CHECK-NEXT: return %y, %mean
  %none = prim.constant none : !prim.none
  %no = prim.constant false : !prim.bool
  %rate = prim.constant 0.1 : !prim.float
  %y = aten.batch_norm(%x, %none, %none, %mean, %var, %no, %rate, %rate, %no) : tensor<4x2xf32>
  return %y, %mean : tensor<4x2xf32>, tensor<2xf32>
}

// Each instance is measured by itself, in f32, and the batch is averaged afterwards.
// CHECK-LABEL: @instance_norm_of_halves
func.func @instance_norm_of_halves(%x: tensor<4x2x3xf16>, %mean: tensor<2xf16>, %var: tensor<2xf16>) -> tensor<2xf16> {
  // CHECK:      %[[DETACHED:.*]] = aten.detach(%x)
  // CHECK:      %[[WIDE:.*]] = aten.to.dtype(%[[DETACHED]], {{.*}} : tensor<4x2x3xf32>
  // CHECK:      aten.mean.dim(%[[WIDE]], {{.*}} : tensor<4x2xf32>
  // CHECK:      %[[EACH:.*]] = aten.where.self
  // CHECK-NEXT: %[[BATCH:.*]] = prim.constant [0]
  // CHECK-NEXT: %[[AVERAGE:.*]] = aten.mean.dim(%[[EACH]], %[[BATCH]])
  // CHECK:      %[[NARROW:.*]] = aten.to.dtype(%[[AVERAGE]], {{.*}} : tensor<2xf16>
  // CHECK-NEXT: aten.copy(%mean, %[[NARROW]])
  %none = prim.constant none : !prim.none
  %yes = prim.constant true : !prim.bool
  %rate = prim.constant 0.1 : !prim.float
  %y = aten.instance_norm(%x, %none, %none, %mean, %var, %yes, %rate, %rate, %yes) : tensor<4x2x3xf16>
  return %mean : tensor<2xf16>
}

// The form that torch.export writes returns the new statistics, and leaves the old ones alone.
// CHECK-LABEL: @functional_form
func.func @functional_form(%x: tensor<4x2xf64>, %mean: tensor<2xf64>, %var: tensor<2xf64>) -> (tensor<2xf64>, tensor<2xf64>) {
  // CHECK:      %[[DETACHED:.*]] = aten.detach(%x)
  // CHECK:      %[[SEEN:.*]] = aten.var.dim(%[[DETACHED]],
  // CHECK-NEXT: %[[MIXED:.*]] = aten.lerp.Scalar(%var, %[[SEEN]], %rate) : tensor<2xf64>
  // CHECK:      %[[NEW:.*]] = aten.where.self(%{{.*}}, %[[MIXED]], %var)
  // CHECK:      return %var, %[[NEW]]
  %none = prim.constant none : !prim.none
  %yes = prim.constant true : !prim.bool
  %rate = prim.constant 0.1 : !prim.float
  %y, %center, %scale, %new_mean, %new_var = aten._native_batch_norm_legit_functional(%x, %none, %none, %mean, %var, %yes, %rate, %rate) : tensor<4x2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
  return %var, %new_var : tensor<2xf64>, tensor<2xf64>
}

// The lowering wants a constant momentum, which has no part in the result.
// CHECK-LABEL: @no_statistics_to_update
func.func @no_statistics_to_update(%x: tensor<4x2xf32>, %momentum: !prim.float) -> tensor<4x2xf32> {
  // CHECK:      %[[ZERO:.*]] = prim.constant 0.0
  // CHECK-NEXT: aten.batch_norm(%x, %none, %none, %none, %none, %yes, %[[ZERO]], %eps,
  %none = prim.constant none : !prim.none
  %yes = prim.constant true : !prim.bool
  %eps = prim.constant 0.1 : !prim.float
  %y = aten.batch_norm(%x, %none, %none, %none, %none, %yes, %momentum, %eps, %yes) : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}
