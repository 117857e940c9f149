// RUN: torchdown-opt %s -p 'onnx-set-dtype{dtype=f16}' | filecheck %s

// The product is narrow. The mask keeps its value, and the softmax its digits.
// CHECK-LABEL: @attention(%q: tensor<4x8xf16>, %k: tensor<8x4xf16>, %keep: tensor<4x4xi1>) -> tensor<4x4xf16>
// CHECK-NEXT: %scores = onnx.MatMul(%q, %k) : tensor<4x4xf16>
// CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%scores) {to = 1}
// CHECK-NEXT: %lowest = onnx.Constant #prim.dense<f32[] [-1.0e+30]>
// CHECK-NEXT: %masked = onnx.Where(%keep, %[[WIDE]], %lowest)
// CHECK-NEXT: %y = onnx.Softmax(%masked) : tensor<4x4xf32>
// CHECK-NEXT: onnx.Cast(%y) {to = 10}
func.func @attention(%q: tensor<4x8xf32>, %k: tensor<8x4xf32>, %keep: tensor<4x4xi1>) -> tensor<4x4xf32> {
  %scores = onnx.MatMul(%q, %k) : tensor<4x4xf32>
  %lowest = onnx.Constant #prim.dense<f32[] [-1.0e+30]> : tensor<f32>
  %masked = onnx.Where(%keep, %scores, %lowest) : tensor<4x4xf32>
  %y = onnx.Softmax(%masked) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// The bias stays with its product. The residual sum is on the way to a norm, so the cast comes before it.
// CHECK-LABEL: @residual
// CHECK:      onnx.Add(%product, %bias) : tensor<4x2xf16>
// CHECK:      %sum = onnx.Add({{.*}}) : tensor<4x2xf32>
// CHECK:      %gain = onnx.Constant #prim.dense<f32[2]
// CHECK-NEXT: onnx.LayerNormalization(%sum, %gain) : tensor<4x2xf32>
func.func @residual(%x: tensor<4x2xf32>, %w: tensor<2x2xf32>) -> tensor<4x2xf32> {
  %product = onnx.MatMul(%x, %w) : tensor<4x2xf32>
  %bias = onnx.Constant #prim.dense<f32[2] [0.5, 0.25]> : tensor<2xf32>
  %layer = onnx.Add(%product, %bias) : tensor<4x2xf32>
  %sum = onnx.Add(%x, %layer) : tensor<4x2xf32>
  %gain = onnx.Constant #prim.dense<f32[2] [1.5, 2.0]> : tensor<2xf32>
  %y = onnx.LayerNormalization(%sum, %gain) : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// CHECK-LABEL: @no_casts_between_layers
// CHECK-NOT: f32
func.func @no_casts_between_layers(%x: tensor<4x2xf32>, %w: tensor<2x2xf32>) -> tensor<4x2xf32> {
  %a = onnx.MatMul(%x, %w) : tensor<4x2xf32>
  %gate = onnx.Sigmoid(%a) : tensor<4x2xf32>
  %b = onnx.Mul(%a, %gate) : tensor<4x2xf32>
  %y = onnx.MatMul(%b, %w) : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// The cosine is rounded, and not the angle.
// CHECK-LABEL: @angles
// CHECK:      %angle = onnx.MatMul(%at, %speed) : tensor<4x2xf32>
// CHECK-NEXT: %cos = onnx.Cos(%angle) : tensor<4x2xf32>
// CHECK-NEXT: %[[NARROW:.*]] = onnx.Cast(%cos) {to = 10}
// CHECK-NEXT: onnx.Mul(%x, %[[NARROW]])
func.func @angles(%x: tensor<4x2xf32>, %position: tensor<4x1xi64>) -> tensor<4x2xf32> {
  %at = onnx.Cast(%position) {to = 1} : tensor<4x1xf32>
  %speed = onnx.Constant #prim.dense<f32[1,2] [1.0, 0.1]> : tensor<1x2xf32>
  %angle = onnx.MatMul(%at, %speed) : tensor<4x2xf32>
  %cos = onnx.Cos(%angle) : tensor<4x2xf32>
  %y = onnx.Mul(%x, %cos) : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// A byte is exact in f16, so an image goes straight into its first layer.
// CHECK-LABEL: @pixels
// CHECK: onnx.MatMul({{.*}}) : tensor<4x2xf16>
func.func @pixels(%image: tensor<4x2xui8>, %w: tensor<2x2xf32>) -> tensor<4x2xf32> {
  %x = onnx.Cast(%image) {to = 1} : tensor<4x2xf32>
  %y = onnx.MatMul(%x, %w) : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// A square needs the wide product. Its weight is stored narrow all the same.
// CHECK-LABEL: @weight_of_a_wide_product
// CHECK:      %w = onnx.Constant #prim.dense<f16[2,2]
// CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%w) {to = 1, torchdown.unfolded = true}
// CHECK-NEXT: onnx.MatMul(%power, %[[WIDE]]) : tensor<4x2xf32>
func.func @weight_of_a_wide_product(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %power = onnx.Mul(%x, %x) : tensor<4x2xf32>
  %w = onnx.Constant #prim.dense<f32[2,2] [1.0, 2.0, 3.0, 4.0]> : tensor<2x2xf32>
  %y = onnx.MatMul(%power, %w) : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// CHECK-LABEL: @scales_and_grids
// CHECK: onnx.Resize(%x, %none, %scales) : tensor<1x1x3x3xf16>
// CHECK: %grid = onnx.Add({{.*}}) : tensor<1x2x2x2xf32>
func.func @scales_and_grids(%x: tensor<1x1x2x2xf32>, %flow: tensor<1x2x2x2xf32>) -> tensor<1x1x2x2xf32> {
  %none = onnx.NoValue() : none
  %scales = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 1.5, 1.5]> : tensor<4xf32>
  %large = onnx.Resize(%x, %none, %scales) : tensor<1x1x3x3xf32>
  %base = onnx.Constant #prim.dense<f32[2] [0.1, 0.2]> : tensor<2xf32>
  %grid = onnx.Add(%flow, %base) : tensor<1x2x2x2xf32>
  %y = onnx.GridSample(%x, %grid) : tensor<1x1x2x2xf32>
  return %y : tensor<1x1x2x2xf32>
}

// What a loop adds up is wide. What it only hands from product to product is not.
// CHECK-LABEL: @loop
// CHECK: ^bb0({{.*}}%h: tensor<2x2xf16>, %total: tensor<2x2xf32>)
func.func @loop(%n: tensor<i64>, %go: tensor<i1>, %x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %last, %y = onnx.Loop(%n, %go, %x, %x) ({
  ^bb0(%trip: tensor<i64>, %on: tensor<i1>, %h: tensor<2x2xf32>, %total: tensor<2x2xf32>):
    %next = onnx.MatMul(%h, %x) : tensor<2x2xf32>
    %more = onnx.Add(%total, %next) : tensor<2x2xf32>
    onnx.Yield(%on, %next, %more)
  }) : tensor<2x2xf32>, tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// A loop keeps f64 if f32 could not meet its tolerance.
// CHECK-LABEL: @fine_tolerance(
// CHECK: %square = onnx.Mul({{.*}} : tensor<1xf64>
func.func @fine_tolerance(%x: tensor<1xf64>, %n: tensor<i64>, %go: tensor<i1>) -> tensor<1xf64> {
  %tolerance = onnx.Constant #prim.dense<f64[] [1.0e-12]> : tensor<f64>
  %y = onnx.Loop(%n, %go, %x) ({
  ^bb0(%trip: tensor<i64>, %on: tensor<i1>, %h: tensor<1xf64>):
    %square = onnx.Mul(%h, %h) : tensor<1xf64>
    %largest = onnx.ReduceMax(%square) {keepdims = 0} : tensor<f64>
    %more = onnx.Greater(%largest, %tolerance) : tensor<i1>
    onnx.Yield(%more, %square)
  }) : tensor<1xf64>
  return %y : tensor<1xf64>
}

// This one f32 can meet.
// CHECK-LABEL: @coarse_tolerance(
// CHECK: %square = onnx.Mul({{.*}} : tensor<1xf32>
func.func @coarse_tolerance(%x: tensor<1xf64>, %n: tensor<i64>, %go: tensor<i1>) -> tensor<1xf64> {
  %tolerance = onnx.Constant #prim.dense<f64[] [1.0e-03]> : tensor<f64>
  %y = onnx.Loop(%n, %go, %x) ({
  ^bb0(%trip: tensor<i64>, %on: tensor<i1>, %h: tensor<1xf64>):
    %square = onnx.Mul(%h, %h) : tensor<1xf64>
    %largest = onnx.ReduceMax(%square) {keepdims = 0} : tensor<f64>
    %more = onnx.Greater(%largest, %tolerance) : tensor<i1>
    onnx.Yield(%more, %square)
  }) : tensor<1xf64>
  return %y : tensor<1xf64>
}

// A number, a custom op, bits, and a layer that is quantized.
// CHECK-LABEL: @left_alone(%x: tensor<2x2xf16>, %number: tensor<f64>
// CHECK: onnx.Neg(%number) : tensor<f64>
// CHECK: onnx.Custom(%[[X:.*]]) {{.*}} : tensor<2x2xf32>
// CHECK: onnx.BitCast(%[[X]])
// CHECK: %step = onnx.Constant #prim.dense<f32[] [0.1]>
// CHECK: onnx.MatMul(%[[X]], %w) : tensor<2x2xf32>
func.func @left_alone(%x: tensor<2x2xf32>, %number: tensor<f64>, %levels: tensor<2x2xi8>) {
  %a = onnx.Neg(%number) : tensor<f64>
  %b = onnx.Custom(%x) {onnx.domain = "mine", onnx.op_type = "Op"} : tensor<2x2xf32>
  %c = onnx.BitCast(%x) {to = 6} : tensor<2x2xi32>
  %step = onnx.Constant #prim.dense<f32[] [0.1]> : tensor<f32>
  %w = onnx.DequantizeLinear(%levels, %step) : tensor<2x2xf32>
  %d = onnx.MatMul(%x, %w) : tensor<2x2xf32>
  return
}
