// RUN: torchdown-opt %s -p onnx-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @halves_are_drawn_in_f32
func.func @halves_are_drawn_in_f32() -> (tensor<4xf16>, tensor<4xf32>) {
  // CHECK-NEXT: %[[WIDE:.*]] = onnx.RandomNormal() {shape = [4], dtype = 1}
  // CHECK-NEXT: %half = onnx.Cast(%[[WIDE]]) {to = 10}
  // CHECK-NEXT: %single = onnx.RandomNormal() {shape = [4]}
  %half = onnx.RandomNormal() {shape = [4], dtype = 10} : tensor<4xf16>
  %single = onnx.RandomNormal() {shape = [4]} : tensor<4xf32>
  return %half, %single : tensor<4xf16>, tensor<4xf32>
}

// -----

// Without a seed, the first node of each graph would draw the same numbers.
// CHECK-LABEL: @draws_in_several_graphs
func.func @draws_in_several_graphs(%flag: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: %outer = onnx.RandomUniformLike(%x) :
  // CHECK:      %first = onnx.RandomUniformLike(%outer) {seed = [[SEED:[0-9.]+]]}
  // CHECK-NOT:  seed = [[SEED]]
  // CHECK:      %second = onnx.RandomUniformLike(%outer) {seed =
  // CHECK-NOT:  [[SEED]]
  // CHECK:      return
  %outer = onnx.RandomUniformLike(%x) : tensor<4xf32>
  %y = onnx.If(%flag) ({
    %first = onnx.RandomUniformLike(%outer) : tensor<4xf32>
    onnx.Yield(%first)
  }, {
    %second = onnx.RandomUniformLike(%outer) : tensor<4xf32>
    onnx.Yield(%second)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: @draws_in_one_graph
func.func @draws_in_one_graph(%flag: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: %only = onnx.RandomUniformLike(%x) :
  %y = onnx.If(%flag) ({
    %only = onnx.RandomUniformLike(%x) : tensor<4xf32>
    onnx.Yield(%only)
  }, {
    onnx.Yield(%x)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

builtin.module attributes {torchdown.opset = 22 : i64} {
  // Each of the 24 digits is a coin toss.
  // CHECK-LABEL: @only_dropout_draws
  func.func @only_dropout_draws() -> tensor<4xf32> {
    // CHECK:      %{{.*}}, %[[HEADS:.*]] = onnx.Dropout({{.*}}, tensor<4x24xi1>
    // CHECK-NEXT: %[[DIGITS:.*]] = onnx.Cast(%[[HEADS]])
    // CHECK-NEXT: %[[PLACES:.*]] = onnx.Constant #prim.dense<f32[24,1]
    // CHECK-NEXT: onnx.MatMul(%[[DIGITS]], %[[PLACES]])
    // CHECK:      %[[SPAN:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
    // CHECK-NEXT: %[[SCALED:.*]] = onnx.Mul(%{{.*}}, %[[SPAN]])
    // CHECK-NEXT: %[[LOW:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
    // CHECK-NEXT: onnx.Add(%[[SCALED]], %[[LOW]])
    %y = onnx.RandomUniform() {shape = [4], low = 2.0, high = 5.0} : tensor<4xf32>
    return %y : tensor<4xf32>
  }

  // CHECK-LABEL: @normal_from_two_uniform_draws
  func.func @normal_from_two_uniform_draws(%x: tensor<4xf32>) -> tensor<4xf32> {
    // CHECK:      onnx.Dropout
    // CHECK:      onnx.Sqrt
    // CHECK-NEXT: %[[RADIUS:.*]] = onnx.Where
    // CHECK:      onnx.Dropout
    // CHECK:      %[[COS:.*]] = onnx.Cos
    // CHECK-NEXT: onnx.Mul(%[[RADIUS]], %[[COS]])
    %y = onnx.RandomNormalLike(%x) : tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
