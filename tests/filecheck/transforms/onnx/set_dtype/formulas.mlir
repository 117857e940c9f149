// RUN: torchdown-opt %s -p 'onnx-set-dtype{dtype=f16}' --split-input-file --verify-diagnostics | filecheck %s

// A product stays wide if its operand may leave the range of f16.
// CHECK-LABEL: @exponential(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf32>
func.func @exponential(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %a = onnx.Exp(%x) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// A logarithm brings it back.
// CHECK-LABEL: @logarithm(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf16>
func.func @logarithm(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %large = onnx.Exp(%x) : tensor<2x2xf32>
  %a = onnx.Log(%large) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// So do limits on both sides.
// CHECK-LABEL: @clipped(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf16>
func.func @clipped(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %least = onnx.Constant #prim.dense<f32[] [0.0]> : tensor<f32>
  %most = onnx.Constant #prim.dense<f32[] [6.0]> : tensor<f32>
  %large = onnx.Exp(%x) : tensor<2x2xf32>
  %a = onnx.Clip(%large, %least, %most) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// A lower limit does not.
// CHECK-LABEL: @one_limit(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf32>
func.func @one_limit(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %least = onnx.Constant #prim.dense<f32[] [0.0]> : tensor<f32>
  %large = onnx.Exp(%x) : tensor<2x2xf32>
  %a = onnx.Max(%large, %least) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// The square of an ordinary value is just beyond f16.
// CHECK-LABEL: @square(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf32>
func.func @square(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %a = onnx.Mul(%x, %x) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// A constant factor counts.
// CHECK-LABEL: @scaled_up(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf32>
func.func @scaled_up(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %c = onnx.Constant #prim.dense<f32[] [1000.0]> : tensor<f32>
  %a = onnx.Mul(%x, %c) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// So does a divisor.
// CHECK-LABEL: @scaled_back(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf16>
func.func @scaled_back(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %c = onnx.Constant #prim.dense<f32[] [1000.0]> : tensor<f32>
  %large = onnx.Mul(%x, %c) : tensor<2x2xf32>
  %a = onnx.Div(%large, %c) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// The root of a large value is ordinary.
// CHECK-LABEL: @root(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf16>
func.func @root(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %c = onnx.Constant #prim.dense<f32[] [1000.0]> : tensor<f32>
  %large = onnx.Mul(%x, %c) : tensor<2x2xf32>
  %a = onnx.Sqrt(%large) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// A value times an inverse is taken to be normalized.
// CHECK-LABEL: @normalized(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf16>
func.func @normalized(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %c = onnx.Constant #prim.dense<f32[] [1000.0]> : tensor<f32>
  %large = onnx.Mul(%x, %c) : tensor<2x2xf32>
  %inverse = onnx.Reciprocal(%large) : tensor<2x2xf32>
  %a = onnx.Mul(%large, %inverse) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// So is a share of a total.
// CHECK-LABEL: @share(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf16>
func.func @share(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %large = onnx.Exp(%x) : tensor<2x2xf32>
  %total = onnx.ReduceSum(%large) : tensor<1x1xf32>
  %a = onnx.Div(%large, %total) : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// A sum grows with the number of its terms.
// CHECK-LABEL: @short_sum(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf16>
func.func @short_sum(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>, %terms: tensor<2x2x3xf32>) -> tensor<2x2xf32> {
  %last = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %a = onnx.ReduceSum(%terms, %last) {keepdims = 0} : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// -----

// That number may be unknown.
// CHECK-LABEL: @open_sum(
// CHECK:       %y = onnx.MatMul({{.*}} : tensor<2x2xf32>
func.func @open_sum(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>, %terms: tensor<2x2x?xf32>) -> tensor<2x2xf32> {
  %last = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %a = onnx.ReduceSum(%terms, %last) {keepdims = 0} : tensor<2x2xf32>
  %y = onnx.MatMul(%a, %w) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
