// RUN: torchdown-opt %s --opset 23 -p onnx-fuse,onnx-canonicalize,onnx-dce | filecheck %s
// RUN: torchdown-opt %s --opset 22 -p onnx-fuse | filecheck %s --check-prefix NONE
// RUN: torchdown-opt %s --opset 25 -p onnx-fuse | filecheck %s --check-prefix NONE
// Opset 22 lacks the operator, and ONNX Runtime has no kernel for that of opset 25.
// NONE-NOT: onnx.Attention

// CHECK-LABEL: @plain
func.func @plain(%query: tensor<1x2x3x8xf32>, %key: tensor<1x2x5x8xf32>) -> tensor<1x2x3x8xf32> {
  // CHECK-NEXT: %y = onnx.Attention(%query, %key, %key) {scale = 0.5, scope = "Net/Attention[attention]"}
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x2x3x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<1x2x3x5xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x2x3x5xf32>
  %y = onnx.MatMul(%weights, %key) {scope = "Net/Attention[attention]"} : tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// The kernel wants a row of the mask for each query, and must not take the lowest f32 for -inf.
// CHECK-LABEL: @padding_mask
func.func @padding_mask(%query: tensor<1x2x3x8xf32>, %key: tensor<1x2x5x8xf32>, %mask: tensor<1x1x1x5xf32>) -> tensor<1x2x3x8xf32> {
  // CHECK:      onnx.ReduceMax(%mask,
  // CHECK:      %[[SAFE:.*]] = onnx.Mul(%mask,
  // CHECK:      %[[ROWS:.*]] = onnx.Expand(%[[SAFE]], {{.*}} : tensor<1x1x3x5xf32>
  // CHECK-NEXT: %y = onnx.Attention(%query, %key, %key, %[[ROWS]])
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x2x3x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<1x2x3x5xf32>
  %masked = onnx.Add(%scores, %mask) : tensor<1x2x3x5xf32>
  %weights = onnx.Softmax(%masked) {axis = -1} : tensor<1x2x3x5xf32>
  %y = onnx.MatMul(%weights, %key) : tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// The kernel fails on empty tensors. It reads heads within their tokens, which saves more than padding costs.
// CHECK-LABEL: @batch_may_be_empty
func.func @batch_may_be_empty(%tokens: tensor<?x3x2x8xf32, ["n", "", "", ""]>) -> tensor<?x2x3x8xf32, ["n", "", "", ""]> {
  // CHECK:      %[[FLAT:.*]] = onnx.Reshape(%tokens,
  // CHECK:      %[[QUERY:.*]] = onnx.Pad(%[[FLAT]],
  // CHECK:      %[[PADDED:.*]] = onnx.Attention(%[[QUERY]], {{.*}}q_num_heads = 2
  // CHECK:      onnx.Slice(%[[PADDED]],
  %heads = onnx.Transpose(%tokens) {perm = [0, 2, 1, 3]} : tensor<?x2x3x8xf32, ["n", "", "", ""]>
  %turned = onnx.Transpose(%tokens) {perm = [0, 2, 3, 1]} : tensor<?x2x8x3xf32, ["n", "", "", ""]>
  %scores = onnx.MatMul(%heads, %turned) : tensor<?x2x3x3xf32, ["n", "", "", ""]>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<?x2x3x3xf32, ["n", "", "", ""]>
  %y = onnx.MatMul(%weights, %heads) : tensor<?x2x3x8xf32, ["n", "", "", ""]>
  return %y : tensor<?x2x3x8xf32, ["n", "", "", ""]>
}

// To pad a cache would take as long as to attend to it.
// CHECK-LABEL: @cache_may_be_empty
func.func @cache_may_be_empty(%query: tensor<1x2x1x8xf32>, %key: tensor<1x2x?x8xf32, ["", "", "t", ""]>) -> tensor<1x2x1x8xf32> {
  // CHECK:      %y = onnx.If(
  // CHECK-NEXT:   onnx.Attention(%query, %key, %key)
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x?xf32, ["", "", "", "t"]>
  %scores = onnx.MatMul(%query, %turned) : tensor<1x2x1x?xf32, ["", "", "", "t"]>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x2x1x?xf32, ["", "", "", "t"]>
  %y = onnx.MatMul(%weights, %key) : tensor<1x2x1x8xf32>
  return %y : tensor<1x2x1x8xf32>
}

// The heads of a group become rows, so that the kernel reads their keys once.
// CHECK-LABEL: @shared_heads_with_few_queries
func.func @shared_heads_with_few_queries(%query: tensor<1x4x1x8xf32>, %key: tensor<1x2x1x200x8xf32>) -> tensor<1x4x1x8xf32> {
  // CHECK: onnx.Attention({{.*}} : tensor<1x2x2x8xf32>
  %wide = onnx.Constant #prim.dense<i64[3] [2, 1, 1]> : tensor<3xi64>
  %merged = onnx.Constant #prim.dense<i64[4] [1, 4, 200, 8]> : tensor<4xi64>
  %copies = onnx.Expand(%key, %wide) : tensor<1x2x2x200x8xf32>
  %heads = onnx.Reshape(%copies, %merged) : tensor<1x4x200x8xf32>
  %turned = onnx.Transpose(%heads) {perm = [0, 1, 3, 2]} : tensor<1x4x8x200xf32>
  %scores = onnx.MatMul(%query, %turned) : tensor<1x4x1x200xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x4x1x200xf32>
  %y = onnx.MatMul(%weights, %heads) : tensor<1x4x1x8xf32>
  return %y : tensor<1x4x1x8xf32>
}

// CHECK-LABEL: @one_group_with_few_queries
func.func @one_group_with_few_queries(%query: tensor<1x2x1x8xf32>, %key: tensor<1x1x1x200x8xf32>) -> tensor<1x2x1x8xf32> {
  // CHECK-NOT: onnx.Attention
  %wide = onnx.Constant #prim.dense<i64[3] [2, 1, 1]> : tensor<3xi64>
  %merged = onnx.Constant #prim.dense<i64[4] [1, 2, 200, 8]> : tensor<4xi64>
  %copies = onnx.Expand(%key, %wide) : tensor<1x1x2x200x8xf32>
  %heads = onnx.Reshape(%copies, %merged) : tensor<1x2x200x8xf32>
  %turned = onnx.Transpose(%heads) {perm = [0, 1, 3, 2]} : tensor<1x2x8x200xf32>
  %scores = onnx.MatMul(%query, %turned) : tensor<1x2x1x200xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x2x1x200xf32>
  %y = onnx.MatMul(%weights, %heads) : tensor<1x2x1x8xf32>
  return %y : tensor<1x2x1x8xf32>
}

// A fill hides a score that is NaN or huge, and a mask does not. The formula remains for those.
// CHECK-LABEL: @filled
func.func @filled(%query: tensor<1x2x3x8xf32>, %key: tensor<1x2x3x8xf32>, %hidden: tensor<3x3xi1>) -> tensor<1x2x3x8xf32> {
  // CHECK: onnx.Where(%hidden, {{.*}} : tensor<3x3xf32>
  // CHECK: onnx.Attention(
  // CHECK: onnx.ReduceSumSquare(%query)
  // CHECK: %y = onnx.If(
  // CHECK-NOT: onnx.Attention
  // CHECK: onnx.Softmax(
  %fill = onnx.Constant #prim.dense<f32[] [-1000000000.0]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x3xf32>
  %scores = onnx.MatMul(%query, %turned) : tensor<1x2x3x3xf32>
  %masked = onnx.Where(%hidden, %fill, %scores) : tensor<1x2x3x3xf32>
  %weights = onnx.Softmax(%masked) {axis = -1} : tensor<1x2x3x3xf32>
  %y = onnx.MatMul(%weights, %query) : tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: @filled_within_reach_of_the_scores
func.func @filled_within_reach_of_the_scores(%query: tensor<1x2x3x8xf32>, %key: tensor<1x2x3x8xf32>, %hidden: tensor<3x3xi1>) -> tensor<1x2x3x8xf32> {
  // CHECK-NOT: onnx.Attention
  %fill = onnx.Constant #prim.dense<f32[] [-100.0]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x3xf32>
  %scores = onnx.MatMul(%query, %turned) : tensor<1x2x3x3xf32>
  %masked = onnx.Where(%hidden, %fill, %scores) : tensor<1x2x3x3xf32>
  %weights = onnx.Softmax(%masked) {axis = -1} : tensor<1x2x3x3xf32>
  %y = onnx.MatMul(%weights, %query) : tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: @mask_copied_for_each_head
func.func @mask_copied_for_each_head(%query: tensor<1x2x3x8xf32>, %causal: tensor<3x3xf32>, %padding: tensor<1x1x1x3xf32>) -> tensor<1x2x3x8xf32> {
  // CHECK: onnx.Slice({{.*}} : tensor<1x1x3x3xf32>
  // CHECK: %y = onnx.Attention(
  %wide = onnx.Constant #prim.dense<i64[3] [2, 1, 1]> : tensor<3xi64>
  %copies = onnx.Expand(%padding, %wide) : tensor<1x2x1x3xf32>
  %mask = onnx.Add(%copies, %causal) : tensor<1x2x3x3xf32>
  %turned = onnx.Transpose(%query) {perm = [0, 1, 3, 2]} : tensor<1x2x8x3xf32>
  %scores = onnx.MatMul(%query, %turned) : tensor<1x2x3x3xf32>
  %masked = onnx.Add(%scores, %mask) : tensor<1x2x3x3xf32>
  %weights = onnx.Softmax(%masked) {axis = -1} : tensor<1x2x3x3xf32>
  %y = onnx.MatMul(%weights, %query) : tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: @heads_in_the_batch
func.func @heads_in_the_batch(%query: tensor<2x3x8xf32>, %key: tensor<2x5x8xf32>) -> tensor<2x3x8xf32> {
  // CHECK: onnx.Attention({{.*}} : tensor<2x1x3x8xf32>
  %turned = onnx.Transpose(%key) {perm = [0, 2, 1]} : tensor<2x8x5xf32>
  %scores = onnx.MatMul(%query, %turned) : tensor<2x3x5xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<2x3x5xf32>
  %y = onnx.MatMul(%weights, %key) : tensor<2x3x8xf32>
  return %y : tensor<2x3x8xf32>
}

// The kernel would use one thread.
// CHECK-LABEL: @single_head
func.func @single_head(%query: tensor<1x1x3x8xf32>, %key: tensor<1x1x5x8xf32>) -> tensor<1x1x3x8xf32> {
  // CHECK-NOT: onnx.Attention
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x1x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x1x3x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<1x1x3x5xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x1x3x5xf32>
  %y = onnx.MatMul(%weights, %key) : tensor<1x1x3x8xf32>
  return %y : tensor<1x1x3x8xf32>
}

// CHECK-LABEL: @keys_for_the_whole_batch
func.func @keys_for_the_whole_batch(%query: tensor<2x2x3x8xf32>, %key: tensor<1x2x5x8xf32>) -> tensor<2x2x3x8xf32> {
  // CHECK-NOT: onnx.Attention
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<2x2x3x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<2x2x3x5xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<2x2x3x5xf32>
  %y = onnx.MatMul(%weights, %key) : tensor<2x2x3x8xf32>
  return %y : tensor<2x2x3x8xf32>
}

// To make it safe would cost more than the kernel saves.
// CHECK-LABEL: @mask_for_each_head
func.func @mask_for_each_head(%query: tensor<1x2x3x8xf32>, %key: tensor<1x2x5x8xf32>, %mask: tensor<1x2x3x5xf32>) -> tensor<1x2x3x8xf32> {
  // CHECK-NOT: onnx.Attention
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x2x3x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<1x2x3x5xf32>
  %masked = onnx.Add(%scores, %mask) : tensor<1x2x3x5xf32>
  %weights = onnx.Softmax(%masked) {axis = -1} : tensor<1x2x3x5xf32>
  %y = onnx.MatMul(%weights, %key) : tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: @negative_scale
func.func @negative_scale(%query: tensor<1x2x3x8xf32>, %key: tensor<1x2x5x8xf32>) -> tensor<1x2x3x8xf32> {
  // CHECK-NOT: onnx.Attention
  %scale = onnx.Constant #prim.dense<f32[] [-0.5]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x2x3x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<1x2x3x5xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x2x3x5xf32>
  %y = onnx.MatMul(%weights, %key) : tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: @softmax_over_queries
func.func @softmax_over_queries(%query: tensor<1x2x3x8xf32>, %key: tensor<1x2x5x8xf32>) -> tensor<1x2x3x8xf32> {
  // CHECK-NOT: onnx.Attention
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x2x3x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<1x2x3x5xf32>
  %weights = onnx.Softmax(%scores) {axis = 2} : tensor<1x2x3x5xf32>
  %y = onnx.MatMul(%weights, %key) : tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: @keys_stored_transposed
func.func @keys_stored_transposed(%query: tensor<1x2x3x8xf32>, %turned: tensor<1x2x8x5xf32>, %value: tensor<1x2x5x8xf32>) -> tensor<1x2x3x8xf32> {
  // CHECK-NOT: onnx.Attention
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x2x3x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<1x2x3x5xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x2x3x5xf32>
  %y = onnx.MatMul(%weights, %value) : tensor<1x2x3x8xf32>
  return %y : tensor<1x2x3x8xf32>
}

// CHECK-LABEL: @weights_are_returned
func.func @weights_are_returned(%query: tensor<1x2x3x8xf32>, %key: tensor<1x2x5x8xf32>) -> (tensor<1x2x3x8xf32>, tensor<1x2x3x5xf32>) {
  // CHECK-NOT: onnx.Attention
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<1x2x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x2x3x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<1x2x3x5xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x2x3x5xf32>
  %y = onnx.MatMul(%weights, %key) : tensor<1x2x3x8xf32>
  return %y, %weights : tensor<1x2x3x8xf32>, tensor<1x2x3x5xf32>
}
