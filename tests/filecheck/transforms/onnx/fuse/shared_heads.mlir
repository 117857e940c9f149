// RUN: torchdown-opt %s -p onnx-fuse,onnx-canonicalize,onnx-dce | filecheck %s

// The three heads of a group become 15 rows. The scale stays next to the product, and every op keeps its scope.
// CHECK-LABEL: @repeated_keys
func.func @repeated_keys(%query: tensor<1x6x5x8xf32>, %key: tensor<1x2x7x8xf32>) -> tensor<1x6x5x7xf32> {
  // CHECK:      %[[KEYS:.*]] = onnx.Transpose(%key) {{.*}}scope = "Net/Attention[attention]"} : tensor<1x2x8x7xf32>
  // CHECK:      %[[ROWS:.*]] = onnx.Reshape(%query, {{.*}} : tensor<1x2x15x8xf32>
  // CHECK:      %[[SCALED:.*]] = onnx.Mul(%[[ROWS]],
  // CHECK-NEXT: %[[SCORES:.*]] = onnx.MatMul(%[[SCALED]], %[[KEYS]]) {scope = "Net/Attention[attention]"}
  // CHECK:      %y = onnx.Reshape(%[[SCORES]],
  %axes = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %wide = onnx.Constant #prim.dense<i64[3] [3, 1, 1]> : tensor<3xi64>
  %heads = onnx.Constant #prim.dense<i64[4] [1, 6, 7, 8]> : tensor<4xi64>
  %scale = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %once = onnx.Unsqueeze(%key, %axes) : tensor<1x2x1x7x8xf32>
  %copies = onnx.Expand(%once, %wide) : tensor<1x2x3x7x8xf32>
  %repeated = onnx.Reshape(%copies, %heads) : tensor<1x6x7x8xf32>
  %turned = onnx.Transpose(%repeated) {perm = [0, 1, 3, 2]} : tensor<1x6x8x7xf32>
  %scaled = onnx.Mul(%query, %scale) : tensor<1x6x5x8xf32>
  %y = onnx.MatMul(%scaled, %turned) {scope = "Net/Attention[attention]"} : tensor<1x6x5x7xf32>
  return %y : tensor<1x6x5x7xf32>
}

// CHECK-LABEL: @one_head_for_all
func.func @one_head_for_all(%weights: tensor<6x?x7xf32, ["", "s", ""]>, %value: tensor<1x7x8xf16>) -> tensor<6x?x8xf32, ["", "s", ""]> {
  // CHECK:      %[[WIDE:.*]] = onnx.Cast(%value) {{.*}} : tensor<1x7x8xf32>
  // CHECK:      %[[ROWS:.*]] = onnx.Reshape(%weights, {{.*}} : tensor<1x?x7xf32, ["", "6*s", ""]>
  // CHECK-NEXT: onnx.MatMul(%[[ROWS]], %[[WIDE]])
  %wide = onnx.Constant #prim.dense<i64[3] [6, 1, 1]> : tensor<3xi64>
  %copies = onnx.Expand(%value, %wide) : tensor<6x7x8xf16>
  %floats = onnx.Cast(%copies) {to = 1} : tensor<6x7x8xf32>
  %y = onnx.MatMul(%weights, %floats) : tensor<6x?x8xf32, ["", "s", ""]>
  return %y : tensor<6x?x8xf32, ["", "s", ""]>
}

// Here the heads take turns, as after `repeat`, so those that share are no neighbours.
// CHECK-LABEL: @heads_in_turns
func.func @heads_in_turns(%weights: tensor<1x6x5x7xf32>, %value: tensor<1x1x2x7x8xf32>) -> tensor<1x6x5x8xf32> {
  // CHECK: %y = onnx.MatMul(%weights, %repeated)
  %wide = onnx.Constant #prim.dense<i64[4] [3, 1, 1, 1]> : tensor<4xi64>
  %heads = onnx.Constant #prim.dense<i64[4] [1, 6, 7, 8]> : tensor<4xi64>
  %copies = onnx.Expand(%value, %wide) : tensor<1x3x2x7x8xf32>
  %repeated = onnx.Reshape(%copies, %heads) : tensor<1x6x7x8xf32>
  %y = onnx.MatMul(%weights, %repeated) : tensor<1x6x5x8xf32>
  return %y : tensor<1x6x5x8xf32>
}

// CHECK-LABEL: @repeated_rows
func.func @repeated_rows(%weights: tensor<6x5x6xf32>, %value: tensor<2x1x6x8xf32>) -> tensor<6x5x8xf32> {
  // CHECK: %y = onnx.MatMul(%weights, %turned)
  %wide = onnx.Constant #prim.dense<i64[3] [3, 1, 1]> : tensor<3xi64>
  %heads = onnx.Constant #prim.dense<i64[3] [6, 6, 8]> : tensor<3xi64>
  %copies = onnx.Expand(%value, %wide) : tensor<2x3x6x8xf32>
  %repeated = onnx.Reshape(%copies, %heads) : tensor<6x6x8xf32>
  %turned = onnx.Transpose(%repeated) {perm = [1, 0, 2]} : tensor<6x6x8xf32>
  %y = onnx.MatMul(%weights, %turned) : tensor<6x5x8xf32>
  return %y : tensor<6x5x8xf32>
}

// CHECK-LABEL: @scale_next_to_product
func.func @scale_next_to_product(%rows: tensor<2x6x8xf32>, %keys: tensor<2x8x7xf32>) -> tensor<4x3x7xf32> {
  // CHECK:      %[[SCALED:.*]] = onnx.Div(%product, %four)
  // CHECK-NEXT: %y = onnx.Reshape(%[[SCALED]], %heads)
  %heads = onnx.Constant #prim.dense<i64[3] [4, 3, 7]> : tensor<3xi64>
  %four = onnx.Constant #prim.dense<f32[] [4.0]> : tensor<f32>
  %product = onnx.MatMul(%rows, %keys) : tensor<2x6x7xf32>
  %scores = onnx.Reshape(%product, %heads) : tensor<4x3x7xf32>
  %y = onnx.Div(%scores, %four) : tensor<4x3x7xf32>
  return %y : tensor<4x3x7xf32>
}
