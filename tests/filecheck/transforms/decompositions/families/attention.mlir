// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// The query is scaled, which is less work than scaling the scores.
// CHECK-LABEL: @attention(
// CHECK:       %[[QUARTER:.*]] = prim.constant 0.25 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%query, %[[QUARTER]])
// CHECK:       %[[PERMUTED:.*]] = aten.permute(%key, %{{.*}})
// CHECK:       %[[PRODUCT2:.*]] = aten.bmm(%[[PRODUCT]], %[[PERMUTED]])
// CHECK:       %[[SOFTMAX:.*]] = aten._softmax(%[[PRODUCT2]], {{.*}})
// CHECK:       %y = aten.bmm(%[[SOFTMAX]], %value) : tensor<2x3x8xf32>
func.func @attention(%query: tensor<2x3x16xf32>, %key: tensor<2x5x16xf32>, %value: tensor<2x5x8xf32>) -> tensor<2x3x8xf32> {
  %y = aten.scaled_dot_product_attention(%query, %key, %value) : tensor<2x3x8xf32>
  return %y : tensor<2x3x8xf32>
}

// A query that may attend to nothing gives zeros, and not NaN.
// CHECK-LABEL: @masked(
// CHECK:       %[[MINUS_INF:.*]] = prim.constant -inf :
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%attn_mask, {{.*}})
// CHECK:       aten.ne.Scalar(%[[CHOSEN]], %[[MINUS_INF]])
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList({{.*}})
// CHECK:       %[[GREATER:.*]] = aten.gt.Scalar(%[[SUM]], %{{.*}})
// CHECK:       %[[CHOSEN2:.*]] = aten.where.self(%[[GREATER]], %[[CHOSEN]], %{{.*}})
// CHECK:       %[[SUM2:.*]] = aten.add.Tensor(%{{.*}}, %[[CHOSEN2]])
// CHECK:       aten._softmax(%[[SUM2]], {{.*}})
// CHECK:       %y = aten.mul.Tensor({{.*}}) : tensor<2x4x3x16xf32>
func.func @masked(%query: tensor<2x4x3x16xf32>, %key: tensor<2x4x3x16xf32>, %value: tensor<2x4x3x16xf32>, %attn_mask: tensor<3x3xi1>) -> tensor<2x4x3x16xf32> {
  %y = aten.scaled_dot_product_attention(%query, %key, %value, %attn_mask) : tensor<2x4x3x16xf32>
  return %y : tensor<2x4x3x16xf32>
}

// CHECK-LABEL: @causal(
// CHECK:       aten.arange.start_step({{.*}})
// CHECK:       %[[POSITIONS:.*]] = aten.arange.start_step({{.*}})
// CHECK:       %[[AT_LEAST:.*]] = aten.ge.Tensor(%{{.*}}, %[[POSITIONS]])
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%[[AT_LEAST]], {{.*}})
// CHECK:       %[[SUM:.*]] = aten.add.Tensor(%{{.*}}, %[[CHOSEN]])
// CHECK:       aten._softmax(%[[SUM]], {{.*}}) : tensor<2x4x3x3xf32>
func.func @causal(%query: tensor<2x4x3x16xf32>, %key: tensor<2x4x3x16xf32>, %value: tensor<2x4x3x16xf32>) -> tensor<2x4x3x16xf32> {
  %attn_mask = prim.constant none : !prim.none
  %dropout_p = prim.constant 0.0 : !prim.float
  %is_causal = prim.constant true : !prim.bool
  %y = aten.scaled_dot_product_attention(%query, %key, %value, %attn_mask, %dropout_p, %is_causal) : tensor<2x4x3x16xf32>
  return %y : tensor<2x4x3x16xf32>
}

// CHECK-LABEL: @shared_heads(
// CHECK:       %[[DIM:.*]] = prim.constant -3 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%key, %[[DIM]])
// CHECK:       %[[SIZE:.*]] = prim.constant [-1, -1, 2, -1, -1] :
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%[[UNSQUEEZED]], %[[SIZE]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [2, 4, 3, 16] :
// CHECK:       aten.view(%[[EXPANDED]], %[[SIZE2]]) : tensor<2x4x3x16xf32>
func.func @shared_heads(%query: tensor<2x4x3x16xf32>, %key: tensor<2x2x3x16xf32>, %value: tensor<2x2x3x16xf32>) -> tensor<2x4x3x16xf32> {
  %attn_mask = prim.constant none : !prim.none
  %dropout_p = prim.constant 0.0 : !prim.float
  %is_causal = prim.constant false : !prim.bool
  %scale = prim.constant none : !prim.none
  %enable_gqa = prim.constant true : !prim.bool
  %y = aten.scaled_dot_product_attention(%query, %key, %value, %attn_mask, %dropout_p, %is_causal, %scale, %enable_gqa) : tensor<2x4x3x16xf32>
  return %y : tensor<2x4x3x16xf32>
}

// Without queries PyTorch gives another shape, so a run fails then.
// CHECK-LABEL: @broadcast_query(
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       %[[HALF_TO_FLOAT:.*]] = prim.constant false :
// CHECK:       aten._softmax(%{{.*}}, %[[MINUS_ONE]], %[[HALF_TO_FLOAT]])
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[GREATER:.*]] = aten.gt.int(%{{.*}}, %[[ZERO]])
// CHECK:       prim.check(%[[GREATER]])
func.func @broadcast_query(%query: tensor<1x?x4xf32, ["", "n", ""]>, %key: tensor<2x3x4xf32>, %value: tensor<2x3x4xf32>) -> tensor<2x?x4xf32, ["", "n", ""]> {
  %y = aten.scaled_dot_product_attention(%query, %key, %value) : tensor<2x?x4xf32, ["", "n", ""]>
  return %y : tensor<2x?x4xf32, ["", "n", ""]>
}

// CHECK-LABEL: @with_the_logarithm_of_the_sums(
// CHECK:       aten._softmax({{.*}})
// CHECK:       aten.amax({{.*}})
// CHECK:       %[[EXP:.*]] = aten.exp(%{{.*}})
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[EXP]], {{.*}})
// CHECK:       aten.log(%[[SUM]]) : tensor<2x4x3x1xf32>
func.func @with_the_logarithm_of_the_sums(%query: tensor<2x4x3x16xf32>, %key: tensor<2x4x3x16xf32>, %value: tensor<2x4x3x16xf32>) -> (tensor<2x4x3x16xf32>, tensor<2x4x3xf32>) {
  %y, %second = aten._scaled_dot_product_flash_attention_for_cpu(%query, %key, %value) : tensor<2x4x3x16xf32>, tensor<2x4x3xf32>
  return %y, %second : tensor<2x4x3x16xf32>, tensor<2x4x3xf32>
}

// CHECK-LABEL: @native_multi_head_attention(
// CHECK:       aten.slice.Tensor(%qkv_weight, {{.*}})
// CHECK:       aten.addmm({{.*}})
// CHECK:       aten.logical_not(%mask)
// CHECK:       %[[SOFTMAX:.*]] = aten._softmax({{.*}})
// CHECK:       %second = aten.mean.dim(%[[SOFTMAX]], %{{.*}})
// CHECK:       aten.addmm(%proj_bias, {{.*}}) : tensor<6x4xf32>
func.func @native_multi_head_attention(%query: tensor<2x3x4xf32>, %key: tensor<2x3x4xf32>, %value: tensor<2x3x4xf32>, %qkv_weight: tensor<12x4xf32>, %qkv_bias: tensor<12xf32>, %proj_weight: tensor<4x4xf32>, %proj_bias: tensor<4xf32>, %mask: tensor<2x3xi1>) -> (tensor<2x3x4xf32>, tensor<2x3x3xf32>) {
  %embed_dim = prim.constant 4 : !prim.int
  %num_head = prim.constant 2 : !prim.int
  %need_weights = prim.constant true : !prim.bool
  %average_attn_weights = prim.constant true : !prim.bool
  %mask_type = prim.constant 1 : !prim.int
  %y, %second = aten._native_multi_head_attention(%query, %key, %value, %embed_dim, %num_head, %qkv_weight, %qkv_bias, %proj_weight, %proj_bias, %mask, %need_weights, %average_attn_weights, %mask_type) : tensor<2x3x4xf32>, tensor<2x3x3xf32>
  return %y, %second : tensor<2x3x4xf32>, tensor<2x3x3xf32>
}

// Unlike in plain attention, a row that is masked out gives NaN.
// CHECK-LABEL: @without_the_weights(
// CHECK:       %[[NOT:.*]] = aten.logical_not(%mask)
// CHECK:       %[[KEEPDIM:.*]] = prim.constant true :
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       %[[HALF_TO_FLOAT:.*]] = prim.constant false :
// CHECK:       aten._softmax(%{{.*}}, %[[MINUS_ONE]], %[[HALF_TO_FLOAT]])
// CHECK:       %[[ANY:.*]] = aten.any.dim(%[[NOT]], %[[MINUS_ONE]], %[[KEEPDIM]])
// CHECK:       aten.where.self(%[[ANY]], {{.*}}) : tensor<2x2x3x2xf32>
func.func @without_the_weights(%query: tensor<2x3x4xf32>, %key: tensor<2x3x4xf32>, %value: tensor<2x3x4xf32>, %qkv_weight: tensor<12x4xf32>, %qkv_bias: tensor<12xf32>, %proj_weight: tensor<4x4xf32>, %proj_bias: tensor<4xf32>, %mask: tensor<3x3xi1>) -> tensor<2x3x4xf32> {
  %embed_dim = prim.constant 4 : !prim.int
  %num_head = prim.constant 2 : !prim.int
  %need_weights = prim.constant false : !prim.bool
  %y, %second = aten._native_multi_head_attention(%query, %key, %value, %embed_dim, %num_head, %qkv_weight, %qkv_bias, %proj_weight, %proj_bias, %mask, %need_weights) : tensor<2x3x4xf32>, !prim.tensor
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @norms_last(
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       %[[HALF_TO_FLOAT:.*]] = prim.constant false :
// CHECK:       aten._softmax(%{{.*}}, %[[MINUS_ONE]], %[[HALF_TO_FLOAT]])
// CHECK:       %[[NORMALIZED_SHAPE:.*]] = prim.constant [4] :
// CHECK:       %[[EPS:.*]] = prim.constant 1.0e-05 :
// CHECK:       aten.native_layer_norm(%{{.*}}, %[[NORMALIZED_SHAPE]], %norm_weight1, %norm_bias1, %[[EPS]])
// CHECK:       aten.relu(%{{.*}})
// CHECK:       %[[NATIVE_LAYER_NORM:[^,]*]], {{.*}} = aten.native_layer_norm(%{{.*}}, %[[NORMALIZED_SHAPE]], %norm_weight2, %norm_bias2, %[[EPS]])
// CHECK:       return %[[NATIVE_LAYER_NORM]] :
func.func @norms_last(%src: tensor<2x3x4xf32>, %qkv_weight: tensor<12x4xf32>, %qkv_bias: tensor<12xf32>, %proj_weight: tensor<4x4xf32>, %proj_bias: tensor<4xf32>, %norm_weight1: tensor<4xf32>, %norm_bias1: tensor<4xf32>, %norm_weight2: tensor<4xf32>, %norm_bias2: tensor<4xf32>, %ffn_weight1: tensor<8x4xf32>, %ffn_bias1: tensor<8xf32>, %ffn_weight2: tensor<4x8xf32>, %ffn_bias2: tensor<4xf32>) -> tensor<2x3x4xf32> {
  %embed_dim = prim.constant 4 : !prim.int
  %num_heads = prim.constant 2 : !prim.int
  %use_gelu = prim.constant false : !prim.bool
  %norm_first = prim.constant false : !prim.bool
  %eps = prim.constant 1.0e-05 : !prim.float
  %y = aten._transformer_encoder_layer_fwd(%src, %embed_dim, %num_heads, %qkv_weight, %qkv_bias, %proj_weight, %proj_bias, %use_gelu, %norm_first, %eps, %norm_weight1, %norm_bias1, %norm_weight2, %norm_bias2, %ffn_weight1, %ffn_bias1, %ffn_weight2, %ffn_bias2) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// CHECK-LABEL: @norms_first(
// CHECK:       %[[NORMALIZED_SHAPE:.*]] = prim.constant [4] :
// CHECK:       %[[EPS:.*]] = prim.constant 1.0e-05 :
// CHECK:       aten.native_layer_norm(%src, %[[NORMALIZED_SHAPE]], %norm_weight1, %norm_bias1, %[[EPS]])
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       %[[HALF_TO_FLOAT:.*]] = prim.constant false :
// CHECK:       aten._softmax(%{{.*}}, %[[MINUS_ONE]], %[[HALF_TO_FLOAT]])
// CHECK:       aten.native_layer_norm(%{{.*}}, %[[NORMALIZED_SHAPE]], %norm_weight2, %norm_bias2, %[[EPS]])
// CHECK:       aten.gelu(%{{.*}}) : tensor<2x3x8xf32>
func.func @norms_first(%src: tensor<2x3x4xf32>, %qkv_weight: tensor<12x4xf32>, %qkv_bias: tensor<12xf32>, %proj_weight: tensor<4x4xf32>, %proj_bias: tensor<4xf32>, %norm_weight1: tensor<4xf32>, %norm_bias1: tensor<4xf32>, %norm_weight2: tensor<4xf32>, %norm_bias2: tensor<4xf32>, %ffn_weight1: tensor<8x4xf32>, %ffn_bias1: tensor<8xf32>, %ffn_weight2: tensor<4x8xf32>, %ffn_bias2: tensor<4xf32>) -> tensor<2x3x4xf32> {
  %embed_dim = prim.constant 4 : !prim.int
  %num_heads = prim.constant 2 : !prim.int
  %use_gelu = prim.constant true : !prim.bool
  %norm_first = prim.constant true : !prim.bool
  %eps = prim.constant 1.0e-05 : !prim.float
  %y = aten._transformer_encoder_layer_fwd(%src, %embed_dim, %num_heads, %qkv_weight, %qkv_bias, %proj_weight, %proj_bias, %use_gelu, %norm_first, %eps, %norm_weight1, %norm_bias1, %norm_weight2, %norm_bias2, %ffn_weight1, %ffn_bias1, %ffn_weight2, %ffn_bias2) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// -----

func.func @vectors(%query: tensor<4xf32>, %key: tensor<4xf32>, %value: tensor<4xf32>) -> !prim.tensor {
  // expected-error @+1 {{cannot attend with the query f32[4]}}
  %y = aten.scaled_dot_product_attention(%query, %key, %value) : !prim.tensor
  return %y : !prim.tensor
}

func.func @uneven_heads(%query: tensor<2x4x3x16xf32>, %key: tensor<2x3x3x16xf32>, %value: tensor<2x3x3x16xf32>) -> !prim.tensor {
  %attn_mask = prim.constant none : !prim.none
  %dropout_p = prim.constant 0.0 : !prim.float
  %is_causal = prim.constant false : !prim.bool
  %scale = prim.constant none : !prim.none
  %enable_gqa = prim.constant true : !prim.bool
  // expected-error @+1 {{4 query heads cannot share 3}}
  %y = aten.scaled_dot_product_attention(%query, %key, %value, %attn_mask, %dropout_p, %is_causal, %scale, %enable_gqa) : !prim.tensor
  return %y : !prim.tensor
}
