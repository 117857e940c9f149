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

// CHECK-LABEL: @batch_may_be_empty
func.func @batch_may_be_empty(%query: tensor<?x2x3x8xf32, ["n", "", "", ""]>, %key: tensor<?x2x5x8xf32, ["n", "", "", ""]>) -> tensor<?x2x3x8xf32, ["n", "", "", ""]> {
  // CHECK:      %y = onnx.If(
  // CHECK-NEXT:   onnx.Attention(%query, %key, %key)
  // CHECK:      }, {
  // CHECK-NEXT:   onnx.Expand(
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %turned = onnx.Transpose(%key) {perm = [0, 1, 3, 2]} : tensor<?x2x8x5xf32, ["n", "", "", ""]>
  %product = onnx.MatMul(%query, %turned) : tensor<?x2x3x5xf32, ["n", "", "", ""]>
  %scores = onnx.Mul(%product, %scale) : tensor<?x2x3x5xf32, ["n", "", "", ""]>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<?x2x3x5xf32, ["n", "", "", ""]>
  %y = onnx.MatMul(%weights, %key) : tensor<?x2x3x8xf32, ["n", "", "", ""]>
  return %y : tensor<?x2x3x8xf32, ["n", "", "", ""]>
}

// CHECK-LABEL: @shared_heads_choose_by_the_length
func.func @shared_heads_choose_by_the_length(%query: tensor<1x2x?x8xf32, ["", "", "s", ""]>, %key: tensor<1x1x5x8xf32>) -> tensor<1x2x?x8xf32, ["", "", "s", ""]> {
  // CHECK:      onnx.Constant #prim.dense<i64[] [127]>
  // CHECK:      %y = onnx.If(
  // CHECK-NEXT:   onnx.Attention(%query, %key, %key)
  // CHECK:      }, {
  // CHECK:        onnx.MatMul({{.*}} : tensor<1x1x?x5xf32, ["", "", "2*s", ""]>
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %wide = onnx.Constant #prim.dense<i64[3] [2, 1, 1]> : tensor<3xi64>
  %copies = onnx.Expand(%key, %wide) : tensor<1x2x5x8xf32>
  %turned = onnx.Transpose(%copies) {perm = [0, 1, 3, 2]} : tensor<1x2x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x2x?x5xf32, ["", "", "s", ""]>
  %scores = onnx.Mul(%product, %scale) : tensor<1x2x?x5xf32, ["", "", "s", ""]>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x2x?x5xf32, ["", "", "s", ""]>
  %y = onnx.MatMul(%weights, %copies) : tensor<1x2x?x8xf32, ["", "", "s", ""]>
  return %y : tensor<1x2x?x8xf32, ["", "", "s", ""]>
}

// CHECK-LABEL: @shared_heads_with_few_queries
func.func @shared_heads_with_few_queries(%query: tensor<1x2x127x8xf32>, %key: tensor<1x1x5x8xf32>) -> tensor<1x2x127x8xf32> {
  // CHECK-NOT: onnx.Attention
  // CHECK: onnx.MatMul({{.*}} : tensor<1x1x254x5xf32>
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %wide = onnx.Constant #prim.dense<i64[3] [2, 1, 1]> : tensor<3xi64>
  %copies = onnx.Expand(%key, %wide) : tensor<1x2x5x8xf32>
  %turned = onnx.Transpose(%copies) {perm = [0, 1, 3, 2]} : tensor<1x2x8x5xf32>
  %product = onnx.MatMul(%query, %turned) : tensor<1x2x127x5xf32>
  %scores = onnx.Mul(%product, %scale) : tensor<1x2x127x5xf32>
  %weights = onnx.Softmax(%scores) {axis = -1} : tensor<1x2x127x5xf32>
  %y = onnx.MatMul(%weights, %copies) : tensor<1x2x127x8xf32>
  return %y : tensor<1x2x127x8xf32>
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
