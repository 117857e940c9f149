// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @l1_loss(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %target)
// CHECK:       %[[ABS:.*]] = aten.abs(%[[DIFFERENCE]])
// CHECK:       %y = aten.mean(%[[ABS]]) : tensor<f32>
func.func @l1_loss(%x: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<f32> {
  %y = aten.l1_loss(%x, %target) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @mse_loss(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %target)
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %y = aten.sum.dim_IntList(%[[PRODUCT]], %[[LIST]]) : tensor<f32>
func.func @mse_loss(%x: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<f32> {
  %reduction = prim.constant 2 : !prim.int
  %y = aten.mse_loss(%x, %target, %reduction) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @smooth_l1_loss(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%x, %target)
// CHECK:       %[[ABS:.*]] = aten.abs(%[[DIFFERENCE]])
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[LESS:.*]] = aten.lt.Scalar(%[[ABS]], %[[HALF]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[ABS]], %[[ABS]])
// CHECK:       %[[ONE:.*]] = prim.constant 1.0 :
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Scalar(%[[PRODUCT]], %[[ONE]])
// CHECK:       %[[QUARTER:.*]] = prim.constant 0.25 :
// CHECK:       %[[DIFFERENCE2:.*]] = aten.sub.Scalar(%[[ABS]], %[[QUARTER]])
// CHECK:       %y = aten.where.self(%[[LESS]], %[[PRODUCT2]], %[[DIFFERENCE2]]) : tensor<4xf32>
func.func @smooth_l1_loss(%x: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<4xf32> {
  %reduction = prim.constant 0 : !prim.int
  %beta = prim.constant 0.5 : !prim.float
  %y = aten.smooth_l1_loss(%x, %target, %reduction, %beta) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @huber_loss(
// CHECK:       %[[TWO:.*]] = prim.constant 2.0 :
// CHECK:       %[[CHOSEN:.*]] = aten.where.self({{.*}})
// CHECK:       %y = aten.mul.Scalar(%[[CHOSEN]], %[[TWO]]) : tensor<4xf32>
func.func @huber_loss(%x: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<4xf32> {
  %reduction = prim.constant 0 : !prim.int
  %delta = prim.constant 2.0 : !prim.float
  %y = aten.huber_loss(%x, %target, %reduction, %delta) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @soft_margin_loss(
// CHECK:       %[[NEGATED:.*]] = aten.neg(%x)
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[NEGATED]], %target)
// CHECK:       %[[EXP:.*]] = aten.exp(%[[PRODUCT]])
// CHECK:       %[[LOG1P:.*]] = aten.log1p(%[[EXP]])
// CHECK:       %y = aten.mean(%[[LOG1P]]) : tensor<f32>
func.func @soft_margin_loss(%x: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<f32> {
  %y = aten.soft_margin_loss(%x, %target) : tensor<f32>
  return %y : tensor<f32>
}

// The logarithms are kept above -100.
// CHECK-LABEL: @binary_cross_entropy(
// CHECK:       %[[LOG:.*]] = aten.log(%x)
// CHECK:       %[[LOG1P:.*]] = aten.log1p(%{{.*}})
// CHECK:       %[[MIN:.*]] = prim.constant -100 :
// CHECK:       aten.clamp(%[[LOG]], %[[MIN]])
// CHECK:       aten.clamp(%[[LOG1P]], %[[MIN]]) : tensor<4xf32>
func.func @binary_cross_entropy(%x: tensor<4xf32>, %target: tensor<4xf32>, %weight: tensor<4xf32>) -> tensor<f32> {
  %y = aten.binary_cross_entropy(%x, %target, %weight) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @binary_cross_entropy_with_logits(
// CHECK:       aten.where.self({{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Scalar(%pos_weight, %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[DIFFERENCE]], %target)
// CHECK:       aten.add.Scalar(%[[PRODUCT]], %{{.*}})
// CHECK:       aten.sub.Tensor(%{{.*}}, %target)
// CHECK:       %[[SUM:.*]] = aten.add.Tensor({{.*}})
// CHECK:       %y = aten.mean(%[[SUM]]) : tensor<f32>
func.func @binary_cross_entropy_with_logits(%x: tensor<4xf32>, %target: tensor<4xf32>, %pos_weight: tensor<4xf32>) -> tensor<f32> {
  %weight = prim.constant none : !prim.none
  %y = aten.binary_cross_entropy_with_logits(%x, %target, %weight, %pos_weight) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @kl_div(
// CHECK:       %[[EXP:.*]] = aten.exp(%target)
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%target, %x)
// CHECK:       %y = aten.mul.Tensor(%[[EXP]], %[[DIFFERENCE]]) : tensor<4xf32>
func.func @kl_div(%x: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<4xf32> {
  %reduction = prim.constant 0 : !prim.int
  %log_target = prim.constant true : !prim.bool
  %y = aten.kl_div(%x, %target, %reduction, %log_target) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @poisson_nll_loss(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor({{.*}})
// CHECK:       aten.log(%target)
// CHECK:       %[[FACTOR:.*]] = prim.constant 6.283185{{[0-9]*}} :
// CHECK:       aten.mul.Scalar(%target, %[[FACTOR]])
// CHECK:       %[[SUM:.*]] = aten.add.Tensor({{.*}})
// CHECK:       %[[AT_MOST:.*]] = aten.le.Scalar(%target, %{{.*}})
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[AT_MOST]], %{{.*}}, %[[SUM]])
// CHECK:       %y = aten.add.Tensor(%[[DIFFERENCE]], %[[CHOSEN]]) : tensor<4xf32>
func.func @poisson_nll_loss(%x: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<4xf32> {
  %log_input = prim.constant true : !prim.bool
  %full = prim.constant true : !prim.bool
  %eps = prim.constant 0.0 : !prim.float
  %reduction = prim.constant 0 : !prim.int
  %y = aten.poisson_nll_loss(%x, %target, %log_input, %full, %eps, %reduction) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @margin_ranking_loss(
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%input1, %input2)
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%target, %[[DIFFERENCE]])
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%[[HALF]], %{{.*}})
// CHECK:       %[[DIFFERENCE2:.*]] = aten.sub.Tensor(%[[SCALAR]], %[[PRODUCT]])
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%[[DIFFERENCE2]], %{{.*}})
// CHECK:       %y = aten.mean(%[[CLAMPED]]) : tensor<f32>
func.func @margin_ranking_loss(%input1: tensor<4xf32>, %input2: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<f32> {
  %margin = prim.constant 0.5 : !prim.float
  %y = aten.margin_ranking_loss(%input1, %input2, %target, %margin) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @hinge_embedding_loss(
// CHECK:       %[[EQUAL:.*]] = aten.eq.Scalar(%target, %{{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor(%{{.*}}, %x)
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%[[DIFFERENCE]], %{{.*}})
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[EQUAL]], %{{.*}}, %[[CLAMPED]])
// CHECK:       %[[SUM:.*]] = aten.add.Tensor(%[[CHOSEN]], %{{.*}})
// CHECK:       %y = aten.mean(%[[SUM]]) : tensor<f32>
func.func @hinge_embedding_loss(%x: tensor<4xf32>, %target: tensor<4xf32>) -> tensor<f32> {
  %y = aten.hinge_embedding_loss(%x, %target) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @cosine_embedding_loss(
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Tensor({{.*}})
// CHECK:       %[[EQUAL:.*]] = aten.eq.Scalar(%target, %{{.*}})
// CHECK:       %[[ZERO:.*]] = prim.constant 0.0 :
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Scalar(%[[QUOTIENT]], %[[ZERO]])
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%[[DIFFERENCE]], %{{.*}})
// CHECK:       aten.where.self(%[[EQUAL]], %[[CLAMPED]], %{{.*}})
// CHECK:       aten.sub.Tensor(%{{.*}}, %[[QUOTIENT]])
// CHECK:       %y = aten.mean(%{{.*}}) : tensor<f32>
func.func @cosine_embedding_loss(%input1: tensor<2x3xf32>, %input2: tensor<2x3xf32>, %target: tensor<2xf32>) -> tensor<f32> {
  %y = aten.cosine_embedding_loss(%input1, %input2, %target) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @triplet_margin_loss(
// CHECK:       aten.minimum({{.*}})
// CHECK:       aten.sub.Tensor(%anchor, %positive)
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[CLAMPED:.*]] = aten.clamp(%{{.*}}, %[[ZERO]])
// CHECK:       %y = aten.mean(%[[CLAMPED]]) : tensor<f32>
func.func @triplet_margin_loss(%anchor: tensor<2x3xf32>, %positive: tensor<2x3xf32>, %negative: tensor<2x3xf32>) -> tensor<f32> {
  %margin = prim.constant 1.0 : !prim.float
  %p = prim.constant 2.0 : !prim.float
  %eps = prim.constant 0.0 : !prim.float
  %swap = prim.constant true : !prim.bool
  %y = aten.triplet_margin_loss(%anchor, %positive, %negative, %margin, %p, %eps, %swap) : tensor<f32>
  return %y : tensor<f32>
}

// The mean is over the weights of the labels that count.
// CHECK-LABEL: @nll_loss(
// CHECK:       aten.eq.Scalar(%target, %{{.*}})
// CHECK:       aten.gather(%x, {{.*}})
// CHECK:       aten.index.Tensor(%weight, %{{.*}})
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList({{.*}})
// CHECK:       %[[SUM2:.*]] = aten.sum.dim_IntList({{.*}})
// CHECK:       %y = aten.div.Tensor(%[[SUM2]], %[[SUM]]) : tensor<f32>
func.func @nll_loss(%x: tensor<2x3xf32>, %target: tensor<2xi64>, %weight: tensor<3xf32>) -> tensor<f32> {
  %y = aten.nll_loss(%x, %target, %weight) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @perhaps_no_classes(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[PADDED:.*]] = aten.constant_pad_nd(%x, %{{.*}})
// CHECK:       aten.gather(%[[PADDED]], %[[ONE]], %{{.*}}) : tensor<2x1xf32>
func.func @perhaps_no_classes(%x: tensor<2x?xf32, ["", "n"]>, %target: tensor<2xi64>) -> tensor<f32> {
  %y = aten.nll_loss(%x, %target) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @smoothed_labels(
// CHECK:       %[[LOG_SOFTMAX:.*]] = aten._log_softmax(%x, {{.*}})
// CHECK:       aten.gather(%[[LOG_SOFTMAX]], {{.*}})
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Tensor({{.*}})
// CHECK:       %[[FACTOR:.*]] = prim.constant 0.75 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%[[QUOTIENT]], %[[FACTOR]])
// CHECK:       %y = aten.add.Tensor(%[[PRODUCT]], %{{.*}}) : tensor<f32>
func.func @smoothed_labels(%x: tensor<2x3xf32>, %target: tensor<2xi64>) -> tensor<f32> {
  %weight = prim.constant none : !prim.none
  %reduction = prim.constant 1 : !prim.int
  %ignore_index = prim.constant -100 : !prim.int
  %label_smoothing = prim.constant 0.25 : !prim.float
  %y = aten.cross_entropy_loss(%x, %target, %weight, %reduction, %ignore_index, %label_smoothing) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @labels(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[HALF_TO_FLOAT:.*]] = prim.constant false :
// CHECK:       %[[LOG_SOFTMAX:.*]] = aten._log_softmax(%x, %[[ONE]], %[[HALF_TO_FLOAT]])
// CHECK:       aten.gather(%[[LOG_SOFTMAX]], %[[ONE]], %{{.*}})
// CHECK:       aten.neg(%{{.*}})
// CHECK:       %y = aten.div.Tensor({{.*}}) : tensor<f32>
func.func @labels(%x: tensor<2x3xf32>, %target: tensor<2xi64>) -> tensor<f32> {
  %y = aten.cross_entropy_loss(%x, %target) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @probabilities(
// CHECK:       %[[LOG_SOFTMAX:.*]] = aten._log_softmax(%x, {{.*}})
// CHECK:       %[[SUM:.*]] = aten.add.Tensor({{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[LOG_SOFTMAX]], %[[SUM]])
// CHECK:       %[[SUM2:.*]] = aten.sum.dim_IntList(%[[PRODUCT]], %{{.*}})
// CHECK:       %[[NEGATED:.*]] = aten.neg(%[[SUM2]])
// CHECK:       aten.mean(%[[NEGATED]]) : tensor<f32>
func.func @probabilities(%x: tensor<2x?xf32, ["", "n"]>, %target: tensor<2x?xf32, ["", "n"]>) -> tensor<f32> {
  %weight = prim.constant none : !prim.none
  %reduction = prim.constant 1 : !prim.int
  %ignore_index = prim.constant -100 : !prim.int
  %label_smoothing = prim.constant 0.25 : !prim.float
  %y = aten.cross_entropy_loss(%x, %target, %weight, %reduction, %ignore_index, %label_smoothing) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @multi_margin_loss(
// CHECK:       %[[POSITIONS:.*]] = aten.arange.start_step({{.*}})
// CHECK:       %[[UNEQUAL:.*]] = aten.ne.Tensor(%[[POSITIONS]], %{{.*}})
// CHECK:       %[[BOTH:.*]] = aten.bitwise_and.Tensor(%{{.*}}, %[[UNEQUAL]])
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[BOTH]], {{.*}})
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[CHOSEN]], %{{.*}})
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Scalar(%[[SUM]], %{{.*}})
// CHECK:       %y = aten.mean(%[[QUOTIENT]]) : tensor<f32>
func.func @multi_margin_loss(%x: tensor<2x3xf32>, %target: tensor<2xi64>) -> tensor<f32> {
  %y = aten.multi_margin_loss(%x, %target) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @multilabel_margin_loss(
// CHECK:       %[[SUM:.*]] = aten.add.Tensor({{.*}})
// CHECK:       aten.bitwise_not(%{{.*}})
// CHECK:       aten.gt.Scalar(%[[SUM]], %{{.*}})
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%{{.*}}, %[[SUM]], %{{.*}})
// CHECK:       %[[SUM2:.*]] = aten.sum.dim_IntList(%[[CHOSEN]], %{{.*}})
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Scalar(%[[SUM2]], %{{.*}})
// CHECK:       %y = aten.mean(%[[QUOTIENT]]) : tensor<f32>
func.func @multilabel_margin_loss(%x: tensor<2x3xf32>, %target: tensor<2x3xi64>) -> tensor<f32> {
  %y = aten.multilabel_margin_loss(%x, %target) : tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func @unknown_reduction(%x: tensor<4xf32>, %target: tensor<4xf32>) -> !prim.tensor {
  %reduction = prim.constant 3 : !prim.int
  // expected-error @+1 {{the reduction 3 is none of}}
  %y = aten.l1_loss(%x, %target, %reduction) : !prim.tensor
  return %y : !prim.tensor
}

func.func @too_many_labels(%x: tensor<2x3xf32>, %target: tensor<3xi64>) -> !prim.tensor {
  // expected-error @+1 {{does not fit the scores}}
  %y = aten.nll_loss(%x, %target) : !prim.tensor
  return %y : !prim.tensor
}
