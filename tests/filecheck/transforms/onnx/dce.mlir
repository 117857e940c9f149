// RUN: torchdown-opt %s -p onnx-dce --split-input-file | filecheck %s

// CHECK-LABEL: @chain
// CHECK-NEXT: %y = onnx.Abs(%x)
// CHECK-NEXT: return
func.func @chain(%x: tensor<4xf32>, %unused: tensor<4xf32>) -> tensor<4xf32> {
  %a = onnx.Neg(%x) : tensor<4xf32>
  %b = onnx.Exp(%a) : tensor<4xf32>
  %y = onnx.Abs(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @result_of_if
// CHECK-NEXT: %y = onnx.If(%c) ({
// CHECK-NEXT:   onnx.Yield(%x)
// CHECK-NEXT: }, {
// CHECK-NEXT:   %minus = onnx.Neg(%x)
// CHECK-NEXT:   onnx.Yield(%minus)
func.func @result_of_if(%c: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %dead, %y = onnx.If(%c) ({
    %e = onnx.Exp(%x) : tensor<4xf32>
    onnx.Yield(%e, %x)
  }, {
    %minus = onnx.Neg(%x) : tensor<4xf32>
    onnx.Yield(%x, %minus)
  }) : tensor<4xf32>, tensor<4xf32>
  return %y : tensor<4xf32>
}

// The first value feeds only itself. The second is unused after the loop, but feeds the third.
// CHECK-LABEL: @carried_values
// CHECK-NEXT: %step, %y = onnx.Loop(%n, %c, %x, %x)
// CHECK-NOT: onnx.Exp
// CHECK: onnx.Yield(%going, %b2, %c2)
func.func @carried_values(%n: tensor<i64>, %c: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %dead, %step, %y, %stacked = onnx.Loop(%n, %c, %x, %x, %x) ({
  ^body(%i: tensor<i64>, %going: tensor<i1>, %a1: tensor<f32>, %b1: tensor<f32>, %c1: tensor<f32>):
    %a2 = onnx.Exp(%a1) : tensor<f32>
    %b2 = onnx.Neg(%b1) : tensor<f32>
    %c2 = onnx.Add(%c1, %b1) : tensor<f32>
    onnx.Yield(%going, %a2, %b2, %c2, %a2)
  }) : tensor<f32>, tensor<f32>, tensor<f32>, tensor<?xf32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @optional_results
// CHECK-NEXT: %y = onnx.MaxPool(%x)
// CHECK-NEXT: %z, %required = onnx.TopK
func.func @optional_results(%x: tensor<1x1x4xf32>, %k: tensor<1xi64>) -> tensor<1x1x?xf32> {
  %y, %indices = onnx.MaxPool(%x) {kernel_shape = [2]} : tensor<1x1x3xf32>, tensor<1x1x3xi64>
  %z, %required = onnx.TopK(%y, %k) : tensor<1x1x?xf32>, tensor<1x1x?xi64>
  return %z : tensor<1x1x?xf32>
}

// CHECK-LABEL: @custom_op_stays
// CHECK-NEXT: onnx.Neg
// CHECK-NEXT: onnx.Custom
func.func @custom_op_stays(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = onnx.Neg(%x) : tensor<4xf32>
  %b = onnx.Custom(%a) {onnx.domain = "mine", onnx.op_type = "Log"} : tensor<4xf32>
  return %x : tensor<4xf32>
}

// -----

// A module without subgraphs takes a quicker way, to the same end.
// CHECK-LABEL: @without_subgraphs
func.func @without_subgraphs(%x: tensor<1x1x4xf32>) -> tensor<1x1x2xi64> {
  %dead = onnx.Exp(%x) : tensor<1x1x4xf32>
  %also_dead = onnx.Neg(%dead) : tensor<1x1x4xf32>
  // CHECK-NEXT: %pooled = onnx.MaxPool(%x)
  %pooled, %unused = onnx.MaxPool(%x) {kernel_shape = [2]} : tensor<1x1x3xf32>, tensor<1x1x3xi64>
  // CHECK-NEXT: %required, %where = onnx.MaxPool(%pooled)
  %required, %where = onnx.MaxPool(%pooled) {kernel_shape = [2]} : tensor<1x1x2xf32>, tensor<1x1x2xi64>
  // CHECK-NEXT: onnx.Custom(%x)
  // CHECK-NEXT: aten.relu_(%x)
  %logged = onnx.Custom(%x) {onnx.domain = "mine", onnx.op_type = "Log"} : tensor<1x1x4xf32>
  %written = aten.relu_(%x) : tensor<1x1x4xf32>
  return %where : tensor<1x1x2xi64>
}
