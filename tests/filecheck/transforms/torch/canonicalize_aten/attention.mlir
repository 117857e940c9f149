// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @flash_kernel(
// CHECK:       %[[ATTN_MASK:.*]] = prim.constant none
// CHECK-NEXT:  %[[DROPOUT_P:.*]] = prim.constant 0.0
// CHECK-NEXT:  %[[IS_CAUSAL:.*]] = prim.constant true
// CHECK-NEXT:  %y = aten.scaled_dot_product_attention(%q, %k, %v, %[[ATTN_MASK]], %[[DROPOUT_P]], %[[IS_CAUSAL]])
// CHECK-NEXT:  return %y :
func.func @flash_kernel(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %dropout_p = prim.constant 0.0 : !prim.float
  %true = prim.constant true : !prim.bool
  %y, %0 = aten._scaled_dot_product_flash_attention_for_cpu(%q, %k, %v, %dropout_p, %true) : tensor<1x2x3x4xf32>, tensor<1x2x3xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @flash_kernel_with_shared_heads(
// CHECK:       %[[ATTN_MASK:.*]] = prim.constant none
// CHECK-NEXT:  %[[DROPOUT_P:.*]] = prim.constant 0.0
// CHECK-NEXT:  %[[IS_CAUSAL:.*]] = prim.constant false
// CHECK-NEXT:  %[[SCALE:.*]] = prim.constant none
// CHECK-NEXT:  %[[ENABLE_GQA:.*]] = prim.constant true
// CHECK-NEXT:  %y = aten.scaled_dot_product_attention(%q, %k, %k, %[[ATTN_MASK]], %[[DROPOUT_P]], %[[IS_CAUSAL]], %[[SCALE]], %[[ENABLE_GQA]])
// CHECK-NEXT:  return %y :
func.func @flash_kernel_with_shared_heads(%q: tensor<1x4x3x4xf32>, %k: tensor<1x2x3x4xf32>) -> tensor<1x4x3x4xf32> {
  %y, %0 = aten._scaled_dot_product_flash_attention_for_cpu(%q, %k, %k) : tensor<1x4x3x4xf32>, tensor<1x4x3xf32>
  return %y : tensor<1x4x3x4xf32>
}

// CHECK-LABEL: @log_sum_is_used(
// CHECK:       %y, %log_sum = aten._scaled_dot_product_flash_attention_for_cpu(%q, %k, %v)
func.func @log_sum_is_used(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>) -> (tensor<1x2x3x4xf32>, tensor<1x2x3xf32>) {
  %y, %log_sum = aten._scaled_dot_product_flash_attention_for_cpu(%q, %k, %v) : tensor<1x2x3x4xf32>, tensor<1x2x3xf32>
  return %y, %log_sum : tensor<1x2x3x4xf32>, tensor<1x2x3xf32>
}

// CHECK-LABEL: @default_options(
// CHECK:       %y = aten.scaled_dot_product_attention(%q, %k, %v)
// CHECK-NEXT:  return %y :
func.func @default_options(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %none = prim.constant none : !prim.none
  %dropout_p = prim.constant 0.0 : !prim.float
  %false = prim.constant false : !prim.bool
  %scale = prim.constant 0.5 : !prim.float
  %true = prim.constant true : !prim.bool
  %y = aten.scaled_dot_product_attention(%q, %k, %v, %none, %dropout_p, %false, %scale, %true) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @negative_scale(
// CHECK:       %y = aten.scaled_dot_product_attention(%q, %k, %v, %none, %dropout_p, %false, %scale)
func.func @negative_scale(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %none = prim.constant none : !prim.none
  %dropout_p = prim.constant 0.0 : !prim.float
  %false = prim.constant false : !prim.bool
  %scale = prim.constant -0.5 : !prim.float
  %y = aten.scaled_dot_product_attention(%q, %k, %v, %none, %dropout_p, %false, %scale) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @scale_whose_square_overflows(
// CHECK:       %y = aten.scaled_dot_product_attention(%q, %q, %q, %none, %dropout_p, %false, %scale)
func.func @scale_whose_square_overflows(%q: tensor<3x4xf64>) -> tensor<3x4xf64> {
  %none = prim.constant none : !prim.none
  %dropout_p = prim.constant 0.0 : !prim.float
  %false = prim.constant false : !prim.bool
  %scale = prim.constant 1.0e200 : !prim.float
  %y = aten.scaled_dot_product_attention(%q, %q, %q, %none, %dropout_p, %false, %scale) : tensor<3x4xf64>
  return %y : tensor<3x4xf64>
}

// CHECK-LABEL: @safe_softmax(
// CHECK:       %[[DIM:[0-9]+]] = prim.constant 1
// CHECK-NEXT:  %y = aten._safe_softmax(%x, %[[DIM]])
// CHECK-NEXT:  return %y :
func.func @safe_softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %minus_inf = prim.constant -inf : !prim.float
  %true = prim.constant true : !prim.bool
  %six = prim.constant 6 : !prim.int
  %weights = aten.softmax.int(%x, %one) : tensor<2x3xf32>
  %masked = aten.eq.Scalar(%x, %minus_inf) : tensor<2x3xi1>
  %allowed = aten.logical_not(%masked) : tensor<2x3xi1>
  %some = aten.any.dim(%allowed, %one, %true) : tensor<2x1xi1>
  %empty = aten.logical_not(%some) : tensor<2x1xi1>
  %fill = aten.zeros_like(%weights, %six) : tensor<2x3xf32>
  %y = aten.where.self(%empty, %fill, %weights) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @masked_columns(
// CHECK:       %y = aten.where.self(%empty, %fill, %weights)
func.func @masked_columns(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %minus_inf = prim.constant -inf : !prim.float
  %zero = prim.constant 0 : !prim.int
  %true = prim.constant true : !prim.bool
  %six = prim.constant 6 : !prim.int
  %weights = aten.softmax.int(%x, %one) : tensor<2x3xf32>
  %masked = aten.eq.Scalar(%x, %minus_inf) : tensor<2x3xi1>
  %allowed = aten.logical_not(%masked) : tensor<2x3xi1>
  %some = aten.any.dim(%allowed, %zero, %true) : tensor<1x3xi1>
  %empty = aten.logical_not(%some) : tensor<1x3xi1>
  %fill = aten.zeros_like(%weights, %six) : tensor<2x3xf32>
  %y = aten.where.self(%empty, %fill, %weights) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @masked_rows_of_ones(
// CHECK:       %y = aten.where.self(%empty, %fill, %weights)
func.func @masked_rows_of_ones(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %minus_inf = prim.constant -inf : !prim.float
  %true = prim.constant true : !prim.bool
  %six = prim.constant 6 : !prim.int
  %weights = aten.softmax.int(%x, %one) : tensor<2x3xf32>
  %masked = aten.eq.Scalar(%x, %minus_inf) : tensor<2x3xi1>
  %allowed = aten.logical_not(%masked) : tensor<2x3xi1>
  %some = aten.any.dim(%allowed, %one, %true) : tensor<2x1xi1>
  %empty = aten.logical_not(%some) : tensor<2x1xi1>
  %fill = aten.ones_like(%weights, %six) : tensor<2x3xf32>
  %y = aten.where.self(%empty, %fill, %weights) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @decomposed_attention(
// CHECK:       %[[ATTN_MASK:.*]] = prim.constant none
// CHECK-NEXT:  %[[DROPOUT_P:.*]] = prim.constant 0.0
// CHECK-NEXT:  %[[IS_CAUSAL:.*]] = prim.constant false
// CHECK-NEXT:  %[[SCALE:.*]] = prim.constant 0.25
// CHECK-NEXT:  %y = aten.scaled_dot_product_attention(%q, %k, %v, %[[ATTN_MASK]], %[[DROPOUT_P]], %[[IS_CAUSAL]], %[[SCALE]]) {safe_softmax = true}
// CHECK-NEXT:  return %y :
func.func @decomposed_attention(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf32>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf32>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf32>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf32>
  %weights = aten._safe_softmax(%scores, %three) : tensor<1x2x3x3xf32>
  %y = aten.matmul(%weights, %v) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @bool_mask(
// CHECK:       %[[DROPOUT_P:[0-9]+]] = prim.constant 0.0
// CHECK-NEXT:  %[[IS_CAUSAL:.*]] = prim.constant false
// CHECK-NEXT:  %[[SCALE:.*]] = prim.constant 0.25
// CHECK-NEXT:  %y = aten.scaled_dot_product_attention(%q, %k, %v, %mask, %[[DROPOUT_P]], %[[IS_CAUSAL]], %[[SCALE]])
// CHECK-NEXT:  return %y :
func.func @bool_mask(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>, %mask: tensor<3x3xi1>) -> tensor<1x2x3x4xf32> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %s = prim.constant 0.0 : !prim.float
  %six = prim.constant 6 : !prim.int
  %minus_inf = prim.constant -inf : !prim.float
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf32>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf32>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf32>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf32>
  %open = aten.scalar_tensor(%s, %six) : tensor<f32>
  %closed = aten.scalar_tensor(%minus_inf, %six) : tensor<f32>
  %term = aten.where.self(%mask, %open, %closed) : tensor<3x3xf32>
  %total = aten.add.Tensor(%scores, %term) : tensor<1x2x3x3xf32>
  %weights = aten._safe_softmax(%total, %three) : tensor<1x2x3x3xf32>
  %y = aten.matmul(%weights, %v) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @float_mask(
// CHECK:       %term = aten.neg(%mask)
// CHECK-NEXT:  %[[DROPOUT_P:.*]] = prim.constant 0.0
// CHECK-NEXT:  %[[IS_CAUSAL:.*]] = prim.constant false
// CHECK-NEXT:  %[[SCALE:.*]] = prim.constant 0.25
// CHECK-NEXT:  %y = aten.scaled_dot_product_attention(%q, %k, %v, %term, %[[DROPOUT_P]], %[[IS_CAUSAL]], %[[SCALE]])
// CHECK-NEXT:  return %y :
func.func @float_mask(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>, %mask: tensor<3x3xf32>) -> tensor<1x2x3x4xf32> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf32>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf32>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf32>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf32>
  %term = aten.neg(%mask) : tensor<3x3xf32>
  %total = aten.add.Tensor(%scores, %term) : tensor<1x2x3x3xf32>
  %weights = aten._safe_softmax(%total, %three) : tensor<1x2x3x3xf32>
  %y = aten.matmul(%weights, %v) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @causal_mask(
// CHECK:       %[[ATTN_MASK:.*]] = prim.constant none
// CHECK-NEXT:  %[[DROPOUT_P:.*]] = prim.constant 0.0
// CHECK-NEXT:  %[[IS_CAUSAL:.*]] = prim.constant true
// CHECK-NEXT:  %[[SCALE:.*]] = prim.constant 0.25
// CHECK-NEXT:  %y = aten.scaled_dot_product_attention(%q, %k, %v, %[[ATTN_MASK]], %[[DROPOUT_P]], %[[IS_CAUSAL]], %[[SCALE]])
// CHECK-NEXT:  return %y :
func.func @causal_mask(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %size = prim.constant [3, 3] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %dtype = prim.constant 11 : !prim.int
  %four = prim.constant 4 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %s = prim.constant 0.0 : !prim.float
  %six = prim.constant 6 : !prim.int
  %minus_inf = prim.constant -inf : !prim.float
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf32>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf32>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf32>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf32>
  %trues = aten.full(%size, %true, %dtype) : tensor<3x3xi1>
  %line = aten.arange(%three, %four) : tensor<3xi64>
  %columns = aten.unsqueeze(%line, %zero) : tensor<1x3xi64>
  %rows = aten.unsqueeze(%line, %one) : tensor<3x1xi64>
  %offsets = aten.sub.Tensor(%columns, %rows) : tensor<3x3xi64>
  %lower = aten.le.Scalar(%offsets, %zero) : tensor<3x3xi1>
  %mask = aten.logical_and(%lower, %trues) : tensor<3x3xi1>
  %open = aten.scalar_tensor(%s, %six) : tensor<f32>
  %closed = aten.scalar_tensor(%minus_inf, %six) : tensor<f32>
  %term = aten.where.self(%mask, %open, %closed) : tensor<3x3xf32>
  %total = aten.add.Tensor(%scores, %term) : tensor<1x2x3x3xf32>
  %weights = aten._safe_softmax(%total, %three) : tensor<1x2x3x3xf32>
  %y = aten.matmul(%weights, %v) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @mask_of_the_future(
// CHECK:       %trues = aten.ones(%size, %dtype)
// CHECK-NEXT:  %line = aten.arange(%three, %four)
// CHECK-NEXT:  %columns = aten.unsqueeze(%line, %zero)
// CHECK-NEXT:  %rows = aten.unsqueeze(%line, %one)
// CHECK-NEXT:  %offsets = aten.sub.Tensor(%rows, %columns)
// CHECK-NEXT:  %lower = aten.le.Scalar(%offsets, %zero)
// CHECK-NEXT:  %mask = aten.logical_and(%lower, %trues)
// CHECK-NEXT:  %[[DROPOUT_P:.*]] = prim.constant 0.0
// CHECK-NEXT:  %[[IS_CAUSAL:.*]] = prim.constant false
// CHECK-NEXT:  %[[SCALE:.*]] = prim.constant 0.25
// CHECK-NEXT:  %y = aten.scaled_dot_product_attention(%q, %k, %v, %mask, %[[DROPOUT_P]], %[[IS_CAUSAL]], %[[SCALE]])
// CHECK-NEXT:  return %y :
func.func @mask_of_the_future(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %size = prim.constant [3, 3] : !prim.list<!prim.int>
  %true = prim.constant true : !prim.bool
  %dtype = prim.constant 11 : !prim.int
  %four = prim.constant 4 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %s = prim.constant 0.0 : !prim.float
  %six = prim.constant 6 : !prim.int
  %minus_inf = prim.constant -inf : !prim.float
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf32>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf32>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf32>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf32>
  %trues = aten.full(%size, %true, %dtype) : tensor<3x3xi1>
  %line = aten.arange(%three, %four) : tensor<3xi64>
  %columns = aten.unsqueeze(%line, %zero) : tensor<1x3xi64>
  %rows = aten.unsqueeze(%line, %one) : tensor<3x1xi64>
  %offsets = aten.sub.Tensor(%rows, %columns) : tensor<3x3xi64>
  %lower = aten.le.Scalar(%offsets, %zero) : tensor<3x3xi1>
  %mask = aten.logical_and(%lower, %trues) : tensor<3x3xi1>
  %open = aten.scalar_tensor(%s, %six) : tensor<f32>
  %closed = aten.scalar_tensor(%minus_inf, %six) : tensor<f32>
  %term = aten.where.self(%mask, %open, %closed) : tensor<3x3xf32>
  %total = aten.add.Tensor(%scores, %term) : tensor<1x2x3x3xf32>
  %weights = aten._safe_softmax(%total, %three) : tensor<1x2x3x3xf32>
  %y = aten.matmul(%weights, %v) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @mask_that_adds_a_batch(
// CHECK:       %y = aten.matmul(%weights, %v)
func.func @mask_that_adds_a_batch(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>, %mask: tensor<5x1x3x3xf32>) -> tensor<5x2x3x4xf32> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf32>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf32>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf32>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf32>
  %term = aten.neg(%mask) : tensor<5x1x3x3xf32>
  %total = aten.add.Tensor(%scores, %term) : tensor<5x2x3x3xf32>
  %weights = aten._safe_softmax(%total, %three) : tensor<5x2x3x3xf32>
  %y = aten.matmul(%weights, %v) : tensor<5x2x3x4xf32>
  return %y : tensor<5x2x3x4xf32>
}

// Each of these ops rounds, where the one op would not.
// CHECK-LABEL: @attention_in_half_precision(
// CHECK:       %y = aten.matmul(%weights, %v)
func.func @attention_in_half_precision(%q: tensor<1x2x3x4xf16>, %k: tensor<1x2x3x4xf16>, %v: tensor<1x2x3x4xf16>) -> tensor<1x2x3x4xf16> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf16>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf16>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf16>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf16>
  %weights = aten._safe_softmax(%scores, %three) : tensor<1x2x3x3xf16>
  %y = aten.matmul(%weights, %v) : tensor<1x2x3x4xf16>
  return %y : tensor<1x2x3x4xf16>
}

// CHECK-LABEL: @values_for_every_head(
// CHECK:       %y = aten.matmul(%weights, %v)
func.func @values_for_every_head(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<3x4xf32>) -> tensor<1x2x3x4xf32> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf32>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf32>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf32>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf32>
  %weights = aten._safe_softmax(%scores, %three) : tensor<1x2x3x3xf32>
  %y = aten.matmul(%weights, %v) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// It gives NaN for a row that is masked out altogether.
// CHECK-LABEL: @plain_softmax(
// CHECK:       %y = aten.matmul(%weights, %v)
func.func @plain_softmax(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf32>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf32>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf32>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf32>
  %weights = aten.softmax.int(%scores, %three) : tensor<1x2x3x3xf32>
  %y = aten.matmul(%weights, %v) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}

// CHECK-LABEL: @softmax_over_queries(
// CHECK:       %y = aten.matmul(%weights, %v)
func.func @softmax_over_queries(%q: tensor<1x2x3x4xf32>, %k: tensor<1x2x3x4xf32>, %v: tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32> {
  %other = prim.constant 0.5 : !prim.float
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %query = aten.mul.Tensor(%q, %other) : tensor<1x2x3x4xf32>
  %transposed = aten.transpose.int(%k, %two, %three) : tensor<1x2x4x3xf32>
  %key = aten.mul.Tensor(%transposed, %other) : tensor<1x2x4x3xf32>
  %scores = aten.matmul(%query, %key) : tensor<1x2x3x3xf32>
  %weights = aten._safe_softmax(%scores, %two) : tensor<1x2x3x3xf32>
  %y = aten.matmul(%weights, %v) : tensor<1x2x3x4xf32>
  return %y : tensor<1x2x3x4xf32>
}
