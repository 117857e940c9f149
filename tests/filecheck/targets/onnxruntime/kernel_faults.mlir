// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// Only the pooling of what may be -inf takes the slower kernel for f64.
// CHECK-LABEL: @pooling
func.func @pooling(%x: tensor<1x1x4xf32>) -> (tensor<1x1x3xf32>, tensor<1x1x3xf32>) {
  // CHECK:      %[[WIDE:.*]] = onnx.Cast(%shifted) {to = 11}
  // CHECK-NEXT: onnx.MaxPool(%[[WIDE]])
  // CHECK:      %plain = onnx.MaxPool(%bounded)
  %log = onnx.Log(%x) : tensor<1x1x4xf32>
  %shifted = onnx.Add(%x, %log) : tensor<1x1x4xf32>
  %masked = onnx.MaxPool(%shifted) {kernel_shape = [2]} : tensor<1x1x3xf32>
  %bounded = onnx.Tanh(%log) : tensor<1x1x4xf32>
  %plain = onnx.MaxPool(%bounded) {kernel_shape = [2]} : tensor<1x1x3xf32>
  return %masked, %plain : tensor<1x1x3xf32>, tensor<1x1x3xf32>
}

// CHECK-LABEL: @sigmoid
func.func @sigmoid(%x: tensor<4xf64>, %single: tensor<4xf32>) -> (tensor<4xf64>, tensor<4xf32>) {
  // CHECK-NEXT: %[[NEGATED:.*]] = onnx.Neg(%x)
  // CHECK-NEXT: %[[EXP:.*]] = onnx.Exp(%[[NEGATED]])
  // CHECK-NEXT: %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
  // CHECK-NEXT: %[[SUM:.*]] = onnx.Add(%[[EXP]], %[[ONE]])
  // CHECK-NEXT: %a = onnx.Reciprocal(%[[SUM]])
  // CHECK-NEXT: %b = onnx.Sigmoid(%single)
  %a = onnx.Sigmoid(%x) : tensor<4xf64>
  %b = onnx.Sigmoid(%single) : tensor<4xf32>
  return %a, %b : tensor<4xf64>, tensor<4xf32>
}

// CHECK-LABEL: @scatters_of_narrow_types
func.func @scatters_of_narrow_types(%flags: tensor<2xi1>, %half: tensor<2xf16>, %index: tensor<2xi64>) -> (tensor<2xi1>, tensor<2xf16>, tensor<2xf16>) {
  // CHECK: onnx.ScatterElements({{.*}}) {reduction = "max"} : tensor<2xi64>
  // CHECK: onnx.ScatterElements({{.*}}) {reduction = "add"} : tensor<2xf32>
  // CHECK: %plain = onnx.ScatterElements(%half, %index, %half)
  %any = onnx.ScatterElements(%flags, %index, %flags) {reduction = "add"} : tensor<2xi1>
  %sum = onnx.ScatterElements(%half, %index, %half) {reduction = "add"} : tensor<2xf16>
  %plain = onnx.ScatterElements(%half, %index, %half) : tensor<2xf16>
  return %any, %sum, %plain : tensor<2xi1>, tensor<2xf16>, tensor<2xf16>
}

// The first two axes become one of 6 rows.
// CHECK-LABEL: @coordinates_that_may_repeat
func.func @coordinates_that_may_repeat(%x: tensor<2x3x4xf32>, %at: tensor<5x2xi64>, %updates: tensor<5x4xf32>) -> (tensor<2x3x4xf32>, tensor<2x3x4xf32>) {
  // CHECK:      %[[OUTER:.*]] = onnx.Gather(%at,
  // CHECK:      %[[INNER:.*]] = onnx.Gather(%at,
  // CHECK-NEXT: %[[THREE:.*]] = onnx.Constant #prim.dense<i64[] [3]>
  // CHECK-NEXT: onnx.Mul(%[[OUTER]], %[[THREE]])
  // CHECK:      %[[WRAPPED:.*]] = onnx.Add(%[[INNER]], %[[THREE]])
  // CHECK-NEXT: onnx.Where(%{{.*}}, %[[WRAPPED]], %[[INNER]])
  // CHECK:      %[[ROWS:.*]] = onnx.Reshape(%x, {{.*}} : tensor<6x4xf32>
  // CHECK:      onnx.ScatterElements(%[[ROWS]], %{{.*}}, %updates) {reduction = "add"}
  // CHECK:      %plain = onnx.ScatterND(%x, %at, %updates)
  %sum = onnx.ScatterND(%x, %at, %updates) {reduction = "add"} : tensor<2x3x4xf32>
  %plain = onnx.ScatterND(%x, %at, %updates) : tensor<2x3x4xf32>
  return %sum, %plain : tensor<2x3x4xf32>, tensor<2x3x4xf32>
}

// CHECK-LABEL: @negative_axes
func.func @negative_axes(%x: tensor<2x3x4xf32>) -> (tensor<1x3x1xf32>, tensor<1x3x4xf32>) {
  // CHECK:      %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 2]>
  // CHECK-NEXT: %a = onnx.ReduceMax(%x, %[[AXES]])
  // CHECK-NEXT: %b = onnx.ReduceMax(%x, %first)
  %first = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %ends = onnx.Constant #prim.dense<i64[2] [0, -1]> : tensor<2xi64>
  %a = onnx.ReduceMax(%x, %ends) : tensor<1x3x1xf32>
  %b = onnx.ReduceMax(%x, %first) : tensor<1x3x4xf32>
  return %a, %b : tensor<1x3x1xf32>, tensor<1x3x4xf32>
}

// CHECK-LABEL: @output_padding_of_a_whole_stride
func.func @output_padding_of_a_whole_stride(%x: tensor<1x1x3xf32>, %w: tensor<1x1x2xf32>) -> (tensor<1x1x?xf32>, tensor<1x1x?xf32>) {
  // CHECK-NEXT: %[[PADS:.*]] = onnx.Constant #prim.dense<i64[6] [0, 0, 0, 0, 0, 1]>
  // CHECK-NEXT: %[[LONGER:.*]] = onnx.Pad(%x, %[[PADS]])
  // CHECK-NEXT: %long = onnx.ConvTranspose(%[[LONGER]], %w) {{.*}}output_padding = [1]
  // CHECK-NEXT: %short = onnx.ConvTranspose(%x, %w)
  %long = onnx.ConvTranspose(%x, %w) {strides = [2], dilations = [4], output_padding = [3]} : tensor<1x1x?xf32>
  %short = onnx.ConvTranspose(%x, %w) {strides = [2], output_padding = [1]} : tensor<1x1x?xf32>
  return %long, %short : tensor<1x1x?xf32>, tensor<1x1x?xf32>
}

// CHECK-LABEL: @far_coordinates
func.func @far_coordinates(%image: tensor<1x1x3x3xf32>, %grid: tensor<1x2x2x2xf32>) -> (tensor<1x1x2x2xf32>, tensor<1x1x2x2xf32>) {
  // CHECK-NEXT: %[[LOW:.*]] = onnx.Constant #prim.dense<f32[] [-1000.0]>
  // CHECK-NEXT: %[[HIGH:.*]] = onnx.Constant #prim.dense<f32[] [1000.0]>
  // CHECK-NEXT: %[[NEAR:.*]] = onnx.Clip(%grid, %[[LOW]], %[[HIGH]])
  // CHECK-NEXT: %border = onnx.GridSample(%image, %[[NEAR]])
  // CHECK-NEXT: %zeros = onnx.GridSample(%image, %grid)
  %border = onnx.GridSample(%image, %grid) {padding_mode = "border"} : tensor<1x1x2x2xf32>
  %zeros = onnx.GridSample(%image, %grid) : tensor<1x1x2x2xf32>
  return %border, %zeros : tensor<1x1x2x2xf32>, tensor<1x1x2x2xf32>
}
