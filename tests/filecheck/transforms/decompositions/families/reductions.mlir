// RUN: torchdown-opt %s -p 'decompose{core=true ops=var}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @sum(
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %y = aten.sum.dim_IntList(%x, %[[LIST]]) : tensor<f32>
func.func @sum(%x: tensor<2x3xf32>) -> tensor<f32> {
  %y = aten.sum(%x) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @max(
// CHECK:       %y = aten.amax(%x) : tensor<f32>
func.func @max(%x: tensor<2x3xf32>) -> tensor<f32> {
  %y = aten.max(%x) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @min(
// CHECK:       %y = aten.amin(%x) : tensor<f32>
func.func @min(%x: tensor<2x3xf32>) -> tensor<f32> {
  %y = aten.min(%x) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @aminmax(
// CHECK:       %[[DIM:.*]] = prim.constant [1] :
// CHECK:       %y = aten.amin(%x, %[[DIM]])
// CHECK:       %second = aten.amax(%x, %[[DIM]]) : tensor<2xf32>
func.func @aminmax(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %dim = prim.constant 1 : !prim.int
  %y, %second = aten.aminmax(%x, %dim) : tensor<2xf32>, tensor<2xf32>
  return %y, %second : tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @all(
// CHECK:       %[[NOT:.*]] = aten.logical_not(%x)
// CHECK:       %[[ANY:.*]] = aten.any.dims(%[[NOT]])
// CHECK:       %y = aten.logical_not(%[[ANY]]) : tensor<i1>
func.func @all(%x: tensor<4xi1>) -> tensor<i1> {
  %y = aten.all(%x) : tensor<i1>
  return %y : tensor<i1>
}

// CHECK-LABEL: @count_nonzero(
// CHECK:       %[[CAST:.*]] = aten._to_copy(%x, %{{.*}})
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %y = aten.sum.dim_IntList(%[[CAST]], %[[LIST]]) : tensor<i64>
func.func @count_nonzero(%x: tensor<4xf32>) -> tensor<i64> {
  %y = aten.count_nonzero(%x) : tensor<i64>
  return %y : tensor<i64>
}

// CHECK-LABEL: @nansum(
// CHECK:       %[[ISNAN:.*]] = aten.isnan(%x)
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor({{.*}})
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[ISNAN]], %[[SCALAR]], %x)
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %y = aten.sum.dim_IntList(%[[CHOSEN]], %[[LIST]]) : tensor<f32>
func.func @nansum(%x: tensor<4xf32>) -> tensor<f32> {
  %y = aten.nansum(%x) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @nanmean(
// CHECK:       %[[ISNAN:.*]] = aten.isnan(%x)
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[ISNAN]], %{{.*}}, %x)
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[CHOSEN]], %{{.*}})
// CHECK:       %[[ISNAN2:.*]] = aten.isnan(%x)
// CHECK:       %[[NOT:.*]] = aten.bitwise_not(%[[ISNAN2]])
// CHECK:       %[[SUM2:.*]] = aten.sum.dim_IntList(%[[NOT]], %{{.*}})
// CHECK:       %y = aten.div.Tensor(%[[SUM]], %[[SUM2]]) : tensor<f32>
func.func @nanmean(%x: tensor<4xf32>) -> tensor<f32> {
  %y = aten.nanmean(%x) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @sum_to_size(
// CHECK:       %[[DIM:.*]] = prim.constant [0, 2] :
// CHECK:       %[[KEEPDIM:.*]] = prim.constant true :
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%x, %[[DIM]], %[[KEEPDIM]])
// CHECK:       %[[DIM2:.*]] = prim.constant [0] :
// CHECK:       %y = aten.squeeze.dims(%[[SUM]], %[[DIM2]]) : tensor<3x1xf32>
func.func @sum_to_size(%x: tensor<2x3x4xf32>) -> tensor<3x1xf32> {
  %size = prim.constant [3, 1] : !prim.list<!prim.int>
  %y = aten.sum_to_size(%x, %size) : tensor<3x1xf32>
  return %y : tensor<3x1xf32>
}

// CHECK-LABEL: @sum_to_a_scalar(
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %y = aten.sum.dim_IntList(%x, %[[LIST]]) : tensor<f32>
func.func @sum_to_a_scalar(%x: tensor<2x3xf32>) -> tensor<f32> {
  %size = prim.list() : !prim.list<!prim.any>
  %y = aten.sum_to_size(%x, %size) : tensor<f32>
  return %y : tensor<f32>
}

// An infinite largest element is not subtracted.
// CHECK-LABEL: @logsumexp(
// CHECK:       %[[ISINF:.*]] = aten.isinf(%{{.*}})
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[ISINF]], {{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %[[CHOSEN]])
// CHECK:       %[[EXP:.*]] = aten.exp(%[[DIFFERENCE]])
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[EXP]], {{.*}})
// CHECK:       %[[LOG:.*]] = aten.log(%[[SUM]])
// CHECK:       aten.add.Tensor(%[[LOG]], %[[CHOSEN]]) : tensor<2x1xf32>
func.func @logsumexp(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.logsumexp(%x, %dim) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @var(
// CHECK:       %[[MEAN:.*]] = aten.mean.dim(%x, {{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %[[MEAN]])
// CHECK:       %[[DIFFERENCE2:.*]] = aten.sub.Scalar({{.*}})
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%[[DIFFERENCE2]], %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[PRODUCT]], %{{.*}})
// CHECK:       %y = aten.div.Tensor(%[[SUM]], %[[CLAMPED]]) : tensor<2xf32>
func.func @var(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %correction = prim.constant 1 : !prim.int
  %y = aten.var.correction(%x, %dim, %correction) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @negative_correction(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%{{.*}}, %[[ZERO]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%[[CLAMPED]], %[[ONE]])
// CHECK:       %y = aten.div.Tensor(%{{.*}}, %[[PRODUCT]]) : tensor<f32>
func.func @negative_correction(%x: tensor<4xf32>) -> tensor<f32> {
  %dim = prim.constant none : !prim.none
  %correction = prim.constant -1 : !prim.int
  %y = aten.var.correction(%x, %dim, %correction) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @std_mean(
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList({{.*}})
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Tensor(%[[SUM]], %{{.*}})
// CHECK:       %y = aten.sqrt(%[[QUOTIENT]])
// CHECK:       %second = aten.mean.dim(%x, %{{.*}}) : tensor<f32>
func.func @std_mean(%x: tensor<4xf32>) -> (tensor<f32>, tensor<f32>) {
  %y, %second = aten.std_mean(%x) : tensor<f32>, tensor<f32>
  return %y, %second : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @cov(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mm(%[[DIFFERENCE]], %{{.*}})
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%{{.*}}, %[[ZERO]])
// CHECK:       aten.div.Tensor(%[[PRODUCT]], %[[CLAMPED]]) : tensor<2x2xf32>
func.func @cov(%x: tensor<2x3xf32>, %aweights: tensor<3xf32>) -> tensor<2x2xf32> {
  %correction = prim.constant 1 : !prim.int
  %fweights = prim.constant none : !prim.none
  %y = aten.cov(%x, %correction, %fweights, %aweights) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @corrcoef(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       aten.mm({{.*}})
// CHECK:       %[[DIAGONAL:.*]] = aten.diagonal(%{{.*}})
// CHECK:       aten.sqrt(%[[DIAGONAL]])
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       aten.clamp(%{{.*}}, %[[MINUS_ONE]], %[[ONE]]) : tensor<2x2xf32>
func.func @corrcoef(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %y = aten.corrcoef(%x) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @count_norm(
// CHECK:       %[[CAST:.*]] = aten._to_copy(%x, %{{.*}})
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[CAST]], %[[LIST]])
// CHECK:       %y = aten._to_copy(%[[SUM]], %{{.*}}) : tensor<f32>
func.func @count_norm(%x: tensor<4xf32>) -> tensor<f32> {
  %ord = prim.constant 0 : !prim.int
  %y = aten.linalg_vector_norm(%x, %ord) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @manhattan_norm(
// CHECK:       %[[ABS:.*]] = aten.abs(%x)
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %y = aten.sum.dim_IntList(%[[ABS]], %[[LIST]]) : tensor<f32>
func.func @manhattan_norm(%x: tensor<4xf32>) -> tensor<f32> {
  %ord = prim.constant 1 : !prim.int
  %y = aten.linalg_vector_norm(%x, %ord) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @cubic_norm(
// CHECK:       %[[ABS:.*]] = aten.abs(%x)
// CHECK:       %[[POWER:.*]] = aten.pow.Tensor_Scalar(%[[ABS]], %{{.*}})
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[POWER]], %[[LIST]])
// CHECK:       %[[EXPONENT:.*]] = prim.constant 0.333333{{[0-9]*}} :
// CHECK:       %y = aten.pow.Tensor_Scalar(%[[SUM]], %[[EXPONENT]]) : tensor<f32>
func.func @cubic_norm(%x: tensor<4xf32>) -> tensor<f32> {
  %ord = prim.constant 3 : !prim.int
  %y = aten.linalg_vector_norm(%x, %ord) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @largest_norm(
// CHECK:       %[[ABS:.*]] = aten.abs(%x)
// CHECK:       %[[LARGEST:.*]] = aten.amax(%[[ABS]])
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %y = aten.clamp(%[[LARGEST]], %[[ZERO]]) : tensor<f32>
func.func @largest_norm(%x: tensor<4xf32>) -> tensor<f32> {
  %ord = prim.constant inf : !prim.float
  %y = aten.linalg_vector_norm(%x, %ord) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @smallest_norm(
// CHECK:       %[[ABS:.*]] = aten.abs(%x)
// CHECK:       %y = aten.amin(%[[ABS]]) : tensor<f32>
func.func @smallest_norm(%x: tensor<4xf32>) -> tensor<f32> {
  %ord = prim.constant -inf : !prim.float
  %y = aten.linalg_vector_norm(%x, %ord) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @argsort(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[DESCENDING:.*]] = prim.constant true :
// CHECK:       aten.sort(%x, %[[ZERO]], %[[DESCENDING]])
func.func @argsort(%x: tensor<4xf32>) -> tensor<4xi64> {
  %dim = prim.constant 0 : !prim.int
  %descending = prim.constant true : !prim.bool
  %y = aten.argsort(%x, %dim, %descending) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CHECK-LABEL: @msort(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SORT:[^,]*]], {{.*}} = aten.sort(%x, %[[ZERO]])
// CHECK:       return %[[SORT]] :
func.func @msort(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = aten.msort(%x) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @linalg_norm(
// CHECK:       %[[ABS:.*]] = aten.abs(%x)
// CHECK:       %[[DIM:.*]] = prim.constant [1] :
// CHECK:       %y = aten.sum.dim_IntList(%[[ABS]], %[[DIM]]) : tensor<2xf32>
func.func @linalg_norm(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %ord = prim.constant 1 : !prim.int
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.linalg_norm(%x, %ord, %dim) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @norm(
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%x, %x)
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[PRODUCT]], %[[LIST]])
// CHECK:       %y = aten.sqrt(%[[SUM]]) : tensor<f32>
func.func @norm(%x: tensor<4xf32>) -> tensor<f32> {
  %y = aten.norm.Scalar(%x) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @dist(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %other)
// CHECK:       %[[ABS:.*]] = aten.abs(%[[DIFFERENCE]])
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %y = aten.sum.dim_IntList(%[[ABS]], %[[LIST]]) : tensor<f32>
func.func @dist(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<f32> {
  %p = prim.constant 1 : !prim.int
  %y = aten.dist(%x, %other, %p) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @renorm(
// CHECK:       %[[ABS:.*]] = aten.abs(%x)
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[ABS]], {{.*}})
// CHECK:       %[[TWO:.*]] = prim.constant 2.0 :
// CHECK:       %[[GREATER:.*]] = aten.gt.Scalar(%[[SUM]], %[[TWO]])
// CHECK:       %[[TERM:.*]] = prim.constant 1.0e-07 :
// CHECK:       %[[SUM2:.*]] = aten.add.Scalar(%[[SUM]], %[[TERM]])
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Tensor(%{{.*}}, %[[SUM2]])
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[GREATER]], %[[QUOTIENT]], %{{.*}})
// CHECK:       %y = aten.mul.Tensor(%x, %[[CHOSEN]]) : tensor<2x3xf32>
func.func @renorm(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %p = prim.constant 1 : !prim.int
  %dim = prim.constant 0 : !prim.int
  %maxnorm = prim.constant 2.0 : !prim.float
  %y = aten.renorm(%x, %p, %dim, %maxnorm) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @pairwise_distance(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x1, %x2)
// CHECK:       %[[TERM:.*]] = prim.constant 1.0e-06 :
// CHECK:       %[[SUM:.*]] = aten.add.Scalar(%[[DIFFERENCE]], %[[TERM]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[SUM]], %[[SUM]])
// CHECK:       %[[SUM2:.*]] = aten.sum.dim_IntList(%[[PRODUCT]], %{{.*}})
// CHECK:       %y = aten.sqrt(%[[SUM2]]) : tensor<2xf32>
func.func @pairwise_distance(%x1: tensor<2x3xf32>, %x2: tensor<2x3xf32>) -> tensor<2xf32> {
  %y = aten.pairwise_distance(%x1, %x2) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @cosine_similarity(
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%x1, %{{.*}})
// CHECK:       %[[ROOT:.*]] = aten.sqrt(%{{.*}})
// CHECK:       %[[MIN:.*]] = prim.constant 1.0e-08 :
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%[[ROOT]], %[[MIN]])
// CHECK:       aten.div.Tensor(%[[EXPANDED]], %[[CLAMPED]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor({{.*}})
// CHECK:       aten.sum.dim_IntList(%[[PRODUCT]], {{.*}}) : tensor<2x1xf32>
func.func @cosine_similarity(%x1: tensor<2x3xf32>, %x2: tensor<2x1xf32>) -> tensor<2xf32> {
  %y = aten.cosine_similarity(%x1, %x2) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @no_matrix(%x: tensor<4xf32>) -> !prim.tensor {
  %ord = prim.constant "fro" : !prim.str
  // expected-error @+1 {{needs two dimensions}}
  %y = aten.linalg_norm.ord_str(%x, %ord) : !prim.tensor
  return %y : !prim.tensor
}

func.func @norm_of_integers(%x: tensor<4xi64>) -> !prim.tensor {
  // expected-error @+1 {{PyTorch has no norm of i64}}
  %y = aten.linalg_vector_norm(%x) : !prim.tensor
  return %y : !prim.tensor
}

func.func @perhaps_one(%x: tensor<4xf32>, %first: !prim.int) -> !prim.tensor {
  %size = prim.list(%first) : !prim.list<!prim.int>
  // expected-error @+1 {{whether a size is 1 must be known}}
  %y = aten.sum_to_size(%x, %size) : !prim.tensor
  return %y : !prim.tensor
}
