// RUN: torchdown-opt %s -p 'decompose{core=true ops=elu,gelu,hardtanh,leaky_relu,softmax,log_softmax}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @silu(
// CHECK:       %[[SIGMOID:.*]] = aten.sigmoid(%x)
// CHECK:       %y = aten.mul.Tensor(%x, %[[SIGMOID]]) : tensor<4xf32>
func.func @silu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.silu(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @relu6(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%[[ZERO]], %{{.*}})
// CHECK:       %[[SIX:.*]] = prim.constant 6 :
// CHECK:       %[[SCALAR2:.*]] = aten.scalar_tensor(%[[SIX]], %{{.*}})
// CHECK:       %y = aten.clamp.Tensor(%x, %[[SCALAR]], %[[SCALAR2]]) : tensor<4xf32>
func.func @relu6(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.relu6(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @hardsigmoid(
// CHECK:       %[[THREE:.*]] = prim.constant 3 :
// CHECK:       %[[SUM:.*]] = aten.add.Scalar(%x, %[[THREE]])
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SIX:.*]] = prim.constant 6 :
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%[[SUM]], %[[ZERO]], %[[SIX]])
// CHECK:       %y = aten.div.Scalar(%[[CLAMPED]], %[[SIX]]) : tensor<4xf32>
func.func @hardsigmoid(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.hardsigmoid(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @hardswish(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SIX:.*]] = prim.constant 6 :
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%{{.*}}, %[[ZERO]], %[[SIX]])
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Scalar(%[[CLAMPED]], %[[SIX]])
// CHECK:       %y = aten.mul.Tensor(%x, %[[QUOTIENT]]) : tensor<4xf32>
func.func @hardswish(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.hardswish(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// It is rounded once, at the end.
// CHECK-LABEL: @half_is_computed_in_f32(
// CHECK:       aten._to_copy(%x, %{{.*}})
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SIX:.*]] = prim.constant 6 :
// CHECK:       aten.clamp(%{{.*}}, %[[ZERO]], %[[SIX]])
// CHECK:       %y = aten._to_copy({{.*}}) : tensor<4xf16>
func.func @half_is_computed_in_f32(%x: tensor<4xf16>) -> tensor<4xf16> {
  %y = aten.hardsigmoid(%x) : tensor<4xf16>
  return %y : tensor<4xf16>
}

// CHECK-LABEL: @selu(
// CHECK:       %[[EXPM1:.*]] = aten.expm1(%x)
// CHECK:       %[[FACTOR:.*]] = prim.constant 1.673263{{[0-9]*}} :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%[[EXPM1]], %[[FACTOR]])
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%{{.*}}, %x, %[[PRODUCT]])
// CHECK:       %[[FACTOR2:.*]] = prim.constant 1.050700{{[0-9]*}} :
// CHECK:       %y = aten.mul.Scalar(%[[CHOSEN]], %[[FACTOR2]]) : tensor<4xf32>
func.func @selu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.selu(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @celu(
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%x, %[[HALF]])
// CHECK:       %[[EXPM1:.*]] = aten.expm1(%[[PRODUCT]])
// CHECK:       %[[TWO:.*]] = prim.constant 2.0 :
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Scalar(%[[EXPM1]], %[[TWO]])
// CHECK:       %y = aten.where.self(%{{.*}}, %x, %[[PRODUCT2]]) : tensor<4xf32>
func.func @celu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %alpha = prim.constant 2.0 : !prim.float
  %y = aten.celu(%x, %alpha) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @mish(
// CHECK:       %[[LOG1P:.*]] = aten.log1p(%{{.*}})
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%{{.*}}, %x, %[[LOG1P]])
// CHECK:       %[[TANH:.*]] = aten.tanh(%[[CHOSEN]])
// CHECK:       %y = aten.mul.Tensor(%x, %[[TANH]]) : tensor<4xf32>
func.func @mish(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.mish(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @gelu(
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%x, %[[HALF]])
// CHECK:       %[[FACTOR:.*]] = prim.constant 0.707106{{[0-9]*}} :
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Scalar(%x, %[[FACTOR]])
// CHECK:       %[[ERF:.*]] = aten.erf(%[[PRODUCT2]])
// CHECK:       %[[SUM:.*]] = aten.add.Scalar(%[[ERF]], %{{.*}})
// CHECK:       %y = aten.mul.Tensor(%[[PRODUCT]], %[[SUM]]) : tensor<4xf32>
func.func @gelu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.gelu(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @gelu_by_tanh(
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       aten.mul.Scalar(%x, %[[HALF]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%x, %x)
// CHECK:       aten.mul.Tensor(%[[PRODUCT]], %x)
// CHECK:       %[[SUM:.*]] = aten.add.Tensor(%x, %{{.*}})
// CHECK:       %[[FACTOR:.*]] = prim.constant 0.797884{{[0-9]*}} :
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Scalar(%[[SUM]], %[[FACTOR]])
// CHECK:       aten.tanh(%[[PRODUCT2]]) : tensor<4xf32>
func.func @gelu_by_tanh(%x: tensor<4xf32>) -> tensor<4xf32> {
  %approximate = prim.constant "tanh" : !prim.str
  %y = aten.gelu(%x, %approximate) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// Above the threshold it is the identity.
// CHECK-LABEL: @softplus(
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%x, %{{.*}})
// CHECK:       %[[EXP:.*]] = aten.exp(%[[PRODUCT]])
// CHECK:       %[[LOG1P:.*]] = aten.log1p(%[[EXP]])
// CHECK:       %[[GREATER:.*]] = aten.gt.Scalar(%[[PRODUCT]], %{{.*}})
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Scalar(%[[LOG1P]], %{{.*}})
// CHECK:       %y = aten.where.self(%[[GREATER]], %x, %[[QUOTIENT]]) : tensor<4xf32>
func.func @softplus(%x: tensor<4xf32>) -> tensor<4xf32> {
  %beta = prim.constant 2 : !prim.int
  %threshold = prim.constant 5 : !prim.int
  %y = aten.softplus(%x, %beta, %threshold) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @log_sigmoid_forward(
// CHECK:       %[[NEGATED:.*]] = aten.neg(%x)
// CHECK:       aten.exp(%[[NEGATED]])
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%{{.*}}, %[[NEGATED]], %{{.*}})
// CHECK:       %y = aten.neg(%[[CHOSEN]]) : tensor<4xf32>
func.func @log_sigmoid_forward(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y, %second = aten.log_sigmoid_forward(%x) : tensor<4xf32>, !prim.tensor
  return %y : tensor<4xf32>
}

// The weights lie along the channels.
// CHECK-LABEL: @prelu(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%weight, %[[ONE]])
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[GREATER:.*]] = aten.gt.Scalar(%x, %[[ZERO]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%x, %[[UNSQUEEZED]])
// CHECK:       %y = aten.where.self(%[[GREATER]], %x, %[[PRODUCT]]) : tensor<2x3x4xf32>
func.func @prelu(%x: tensor<2x3x4xf32>, %weight: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %y = aten.prelu(%x, %weight) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @prelu_of_a_scalar(
// CHECK:       %[[VIEW:.*]] = aten.view(%weight, %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%x, %[[VIEW]])
// CHECK:       %y = aten.where.self(%{{.*}}, %x, %[[PRODUCT]]) : tensor<f32>
func.func @prelu_of_a_scalar(%x: tensor<f32>, %weight: tensor<1xf32>) -> tensor<f32> {
  %y = aten.prelu(%x, %weight) : tensor<f32>
  return %y : tensor<f32>
}

// Outside training the slope is the middle of the range.
// CHECK-LABEL: @rrelu(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[GREATER:.*]] = aten.gt.Scalar(%x, %[[ZERO]])
// CHECK:       %[[FACTOR:.*]] = prim.constant 0.375 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%x, %[[FACTOR]])
// CHECK:       %y = aten.where.self(%[[GREATER]], %x, %[[PRODUCT]]) : tensor<4xf32>
func.func @rrelu(%x: tensor<4xf32>) -> tensor<4xf32> {
  %lower = prim.constant 0.25 : !prim.float
  %upper = prim.constant 0.5 : !prim.float
  %y = aten.rrelu(%x, %lower, %upper) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @rrelu_with_noise_functional(
// CHECK:       %[[GREATER:.*]] = aten.gt.Scalar(%x, %{{.*}})
// CHECK:       %[[RAND:.*]] = aten.rand({{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor({{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[RAND]], %[[DIFFERENCE]])
// CHECK:       %[[SUM:.*]] = aten.add.Tensor(%[[PRODUCT]], %{{.*}})
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Tensor(%x, %[[SUM]])
// CHECK:       %y = aten.where.self(%[[GREATER]], %x, %[[PRODUCT2]]) : tensor<4xf32>
func.func @rrelu_with_noise_functional(%x: tensor<4xf32>, %noise: tensor<4xf32>) -> tensor<4xf32> {
  %lower = prim.constant 0.25 : !prim.float
  %upper = prim.constant 0.5 : !prim.float
  %training = prim.constant true : !prim.bool
  %y, %second = aten.rrelu_with_noise_functional(%x, %noise, %lower, %upper, %training) : tensor<4xf32>, !prim.tensor
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @threshold(
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%[[HALF]], %{{.*}})
// CHECK:       %[[AT_MOST:.*]] = aten.le.Tensor(%x, %[[SCALAR]])
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1.0 :
// CHECK:       %[[SCALAR2:.*]] = aten.scalar_tensor(%[[MINUS_ONE]], %{{.*}})
// CHECK:       %y = aten.where.self(%[[AT_MOST]], %[[SCALAR2]], %x) : tensor<4xf32>
func.func @threshold(%x: tensor<4xf32>) -> tensor<4xf32> {
  %threshold = prim.constant 0.5 : !prim.float
  %value = prim.constant -1.0 : !prim.float
  %y = aten.threshold(%x, %threshold, %value) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @hardshrink(
// CHECK:       %[[ABS:.*]] = aten.abs(%x)
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%[[HALF]], %{{.*}})
// CHECK:       %[[AT_MOST:.*]] = aten.le.Tensor(%[[ABS]], %[[SCALAR]])
// CHECK:       %[[SCALAR2:.*]] = aten.scalar_tensor({{.*}})
// CHECK:       %y = aten.where.self(%[[AT_MOST]], %[[SCALAR2]], %x) : tensor<4xf32>
func.func @hardshrink(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.hardshrink(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @softshrink(
// CHECK:       %[[MIN:.*]] = prim.constant -0.5 :
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%x, %[[MIN]], %[[HALF]])
// CHECK:       %y = aten.sub.Tensor(%x, %[[CLAMPED]]) : tensor<4xf32>
func.func @softshrink(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.softshrink(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @glu(
// CHECK:       %[[SPLIT_SIZES:.*]] = prim.constant [2, 2] :
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       %[[SPLIT_WITH_SIZES:.*]] = aten.split_with_sizes(%x, %[[SPLIT_SIZES]], %[[MINUS_ONE]])
// CHECK:       %[[UNPACK:[^,]*]], {{.*}} = prim.unpack(%[[SPLIT_WITH_SIZES]])
// CHECK:       %[[SIGMOID:.*]] = aten.sigmoid(%{{.*}})
// CHECK:       %y = aten.mul.Tensor(%[[UNPACK]], %[[SIGMOID]]) : tensor<2x2xf32>
func.func @glu(%x: tensor<2x4xf32>) -> tensor<2x2xf32> {
  %y = aten.glu(%x) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// The largest element is subtracted, so that nothing overflows.
// CHECK-LABEL: @softmax(
// CHECK:       %[[LARGEST:.*]] = aten.amax(%x, {{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %[[LARGEST]])
// CHECK:       %[[EXP:.*]] = aten.exp(%[[DIFFERENCE]])
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[EXP]], {{.*}})
// CHECK:       %y = aten.div.Tensor(%[[EXP]], %[[SUM]]) : tensor<2x3xf32>
func.func @softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %dim = prim.constant 1 : !prim.int
  %y = aten.softmax.int(%x, %dim) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @log_softmax(
// CHECK:       %[[LARGEST:.*]] = aten.amax(%x, {{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %[[LARGEST]])
// CHECK:       %[[EXP:.*]] = aten.exp(%[[DIFFERENCE]])
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[EXP]], {{.*}})
// CHECK:       %[[LOG:.*]] = aten.log(%[[SUM]])
// CHECK:       %y = aten.sub.Tensor(%[[DIFFERENCE]], %[[LOG]]) : tensor<2x3xf32>
func.func @log_softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %dim = prim.constant 1 : !prim.int
  %y = aten.log_softmax.int(%x, %dim) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// A row of nothing but -inf gives zeros.
// CHECK-LABEL: @safe_softmax(
// CHECK:       %[[MINUS_INF:.*]] = prim.constant -inf :
// CHECK:       aten.eq.Scalar(%x, %[[MINUS_INF]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[KEEPDIM:.*]] = prim.constant true :
// CHECK:       %[[ANY:.*]] = aten.any.dim(%{{.*}}, %[[ONE]], %[[KEEPDIM]])
// CHECK:       %[[NOT:.*]] = aten.logical_not(%[[ANY]])
// CHECK:       %y = aten.where.self(%[[NOT]], {{.*}}) : tensor<2x3xf32>
func.func @safe_softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %dim = prim.constant 1 : !prim.int
  %y = aten._safe_softmax(%x, %dim) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @dropout_outside_training(
// CHECK:       return %x :
func.func @dropout_outside_training(%x: tensor<4xf32>) -> tensor<4xf32> {
  %p = prim.constant 0.5 : !prim.float
  %train = prim.constant false : !prim.bool
  %y = aten.dropout(%x, %p, %train) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @dropout_of_everything(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %y = aten.mul.Scalar(%x, %[[ZERO]]) : tensor<4xf32>
func.func @dropout_of_everything(%x: tensor<4xf32>) -> tensor<4xf32> {
  %p = prim.constant 1.0 : !prim.float
  %train = prim.constant true : !prim.bool
  %y = aten.dropout(%x, %p, %train) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// One draw for each channel.
// CHECK-LABEL: @feature_dropout(
// CHECK:       %[[SIZE:.*]] = prim.constant [1, 4, 1, 1] :
// CHECK:       %[[RAND:.*]] = aten.rand(%[[SIZE]])
// CHECK:       %[[QUARTER:.*]] = prim.constant 0.25 :
// CHECK:       aten.ge.Scalar(%[[RAND]], %[[QUARTER]])
// CHECK:       %[[DIVISOR:.*]] = prim.constant 0.75 :
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Scalar(%{{.*}}, %[[DIVISOR]])
// CHECK:       %y = aten.mul.Tensor(%x, %[[QUOTIENT]]) : tensor<1x4x3x3xf32>
func.func @feature_dropout(%x: tensor<1x4x3x3xf32>) -> tensor<1x4x3x3xf32> {
  %p = prim.constant 0.25 : !prim.float
  %train = prim.constant true : !prim.bool
  %y = aten.feature_dropout(%x, %p, %train) : tensor<1x4x3x3xf32>
  return %y : tensor<1x4x3x3xf32>
}

// CHECK-LABEL: @alpha_dropout(
// CHECK:       %[[SIZE:.*]] = prim.constant [4] :
// CHECK:       aten.rand(%[[SIZE]])
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%{{.*}}, %x, %{{.*}})
// CHECK:       %[[TERM:.*]] = prim.constant -0.879049{{[0-9]*}} :
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Scalar(%[[CHOSEN]], %[[TERM]])
// CHECK:       %[[FACTOR:.*]] = prim.constant 0.886404{{[0-9]*}} :
// CHECK:       %y = aten.mul.Scalar(%[[DIFFERENCE]], %[[FACTOR]]) : tensor<4xf32>
func.func @alpha_dropout(%x: tensor<4xf32>) -> tensor<4xf32> {
  %p = prim.constant 0.5 : !prim.float
  %train = prim.constant true : !prim.bool
  %y = aten.alpha_dropout(%x, %p, %train) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @celu_without_alpha(%x: tensor<4xf32>) -> !prim.tensor {
  %alpha = prim.constant 0.0 : !prim.float
  // expected-error @+1 {{alpha must not be 0}}
  %y = aten.celu(%x, %alpha) : !prim.tensor
  return %y : !prim.tensor
}

func.func @prelu_by_a_matrix(%x: tensor<2x3xf32>, %weight: tensor<2x3xf32>) -> !prim.tensor {
  // expected-error @+1 {{must be a number or a vector}}
  %y = aten.prelu(%x, %weight) : !prim.tensor
  return %y : !prim.tensor
}

func.func @dropout_at_a_run_time_rate(%x: tensor<4xf32>, %p: !prim.float) -> !prim.tensor {
  %train = prim.constant true : !prim.bool
  // expected-error @+1 {{must be a known number from 0 to 1}}
  %y = aten.dropout(%x, %p, %train) : !prim.tensor
  return %y : !prim.tensor
}
