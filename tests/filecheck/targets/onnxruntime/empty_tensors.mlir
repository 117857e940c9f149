// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @gru_of_any_batch
func.func @gru_of_any_batch(%x: tensor<5x?x3xf32>, %w: tensor<1x6x3xf32>, %r: tensor<1x6x2xf32>) -> tensor<5x1x?x2xf32> {
  // CHECK-NEXT: %[[COUNT:.*]] = onnx.Size(%x)
  // CHECK-NEXT: %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
  // CHECK-NEXT: %[[FILLED:.*]] = onnx.Greater(%[[COUNT]], %[[ZERO]])
  // CHECK:      %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[4] [0, 1, 0, 2]>
  // CHECK-NEXT: onnx.If(%[[FILLED]])
  // CHECK:        onnx.GRU(%x, %w, %r, {{.*}}) {{.*}}scope = "Net/GRU[gru]"
  // CHECK:        onnx.Reshape(%{{.*}}, %[[SHAPE]])
  %y = onnx.GRU(%x, %w, %r) {hidden_size = 2, scope = "Net/GRU[gru]"} : tensor<5x1x?x2xf32>
  return %y : tensor<5x1x?x2xf32>
}

// CHECK-LABEL: @never_empty
func.func @never_empty(%x: tensor<2x3xf32>, %steps: tensor<5x1x3xf32>, %w: tensor<1x6x3xf32>, %r: tensor<1x6x2xf32>) -> (tensor<2x2xf32>, tensor<5x1x1x2xf32>) {
  // CHECK-NEXT: %a = onnx.Einsum(%x, %x)
  // CHECK-NOT:  onnx.If
  // CHECK:      %b = onnx.GRU(%steps, %w, %r,
  %a = onnx.Einsum(%x, %x) {equation = "ab,cb->ac"} : tensor<2x2xf32>
  %b = onnx.GRU(%steps, %w, %r) {hidden_size = 2} : tensor<5x1x1x2xf32>
  return %a, %b : tensor<2x2xf32>, tensor<5x1x1x2xf32>
}

// CHECK-LABEL: @contraction_of_no_terms_is_zero
func.func @contraction_of_no_terms_is_zero(%x: tensor<2x?xf32>, %w: tensor<3x?xf32>) -> tensor<2x3xf32> {
  // CHECK-NEXT: %[[LEFT:.*]] = onnx.Size(%x)
  // CHECK-NEXT: %[[RIGHT:.*]] = onnx.Size(%w)
  // CHECK-NEXT: onnx.Min(%[[LEFT]], %[[RIGHT]])
  // CHECK:      %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2,3] [0.0,
  // CHECK:      onnx.If
  // CHECK-NEXT:   onnx.Einsum(%x, %w)
  // CHECK:        onnx.Yield(%[[ZEROS]],
  %y = onnx.Einsum(%x, %w) {equation = "ab,cb->ac"} : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// An empty batch does this kernel no harm.
// CHECK-LABEL: @instance_norm_of_any_batch
func.func @instance_norm_of_any_batch(%x: tensor<?x2x3xf32>, %w: tensor<2xf32>) -> tensor<?x2x3xf32> {
  // CHECK-NEXT: %y = onnx.InstanceNormalization(%x, %w, %w)
  %y = onnx.InstanceNormalization(%x, %w, %w) : tensor<?x2x3xf32>
  return %y : tensor<?x2x3xf32>
}

// CHECK-LABEL: @instance_norm_of_any_length
func.func @instance_norm_of_any_length(%x: tensor<1x2x?xf32>, %w: tensor<2xf32>) -> tensor<1x2x?xf32> {
  // CHECK-NEXT: onnx.Size(%x)
  // CHECK:      onnx.InstanceNormalization
  // CHECK:      onnx.Yield(%x,
  %y = onnx.InstanceNormalization(%x, %w, %w) : tensor<1x2x?xf32>
  return %y : tensor<1x2x?xf32>
}

// CHECK-LABEL: @rows_of_any_width
func.func @rows_of_any_width(%x: tensor<2x?xf32, ["", "n"]>, %scale: tensor<?xf32, ["n"]>) -> tensor<2x?xf32, ["", "n"]> {
  // CHECK: onnx.Size(%scale)
  // CHECK: onnx.If
  // CHECK: onnx.LayerNormalization(%x, %scale,
  %y = onnx.LayerNormalization(%x, %scale) : tensor<2x?xf32, ["", "n"]>
  return %y : tensor<2x?xf32, ["", "n"]>
}

// CHECK-LABEL: @scale_tells_the_width
func.func @scale_tells_the_width(%x: tensor<?x?xf32>, %scale: tensor<8xf32>) -> tensor<?x?xf32> {
  // CHECK-NOT: onnx.If
  // CHECK:     %y = onnx.LayerNormalization(%x, %scale,
  %y = onnx.LayerNormalization(%x, %scale) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// Without keys, there are no queries either, unless they are of another sequence.
// CHECK-LABEL: @products
func.func @products(%own: tensor<?x?xf32, ["2*s", "p+s"]>, %cross: tensor<?x?xf32, ["q", "p+s"]>, %values: tensor<?x4xf32, ["p+s", ""]>) -> (tensor<?x4xf32, ["2*s", ""]>, tensor<?x4xf32, ["q", ""]>) {
  // CHECK-NEXT: %a = onnx.MatMul(%own, %values)
  // CHECK:      %[[FILLED:.*]] = onnx.Greater
  // CHECK-NEXT: %[[PRODUCT:.*]] = onnx.MatMul(%cross, %values)
  // CHECK:      %b = onnx.Where(%[[FILLED]], %[[PRODUCT]],
  %a = onnx.MatMul(%own, %values) : tensor<?x4xf32, ["2*s", ""]>
  %b = onnx.MatMul(%cross, %values) : tensor<?x4xf32, ["q", ""]>
  return %a, %b : tensor<?x4xf32, ["2*s", ""]>, tensor<?x4xf32, ["q", ""]>
}

// CHECK-LABEL: @layers
func.func @layers(%x: tensor<2x?xf32>, %any: tensor<3x?xf32>, %w: tensor<3x4xf32>, %bias: tensor<3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  // CHECK: onnx.MatMul(%x
  // CHECK: onnx.Where
  // CHECK: %b = onnx.Gemm(%x, %w, %bias)
  %a = onnx.Gemm(%x, %any, %bias) {transB = 1} : tensor<2x3xf32>
  %b = onnx.Gemm(%x, %w, %bias) {transB = 1} : tensor<2x3xf32>
  return %a, %b : tensor<2x3xf32>, tensor<2x3xf32>
}
