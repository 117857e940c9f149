// RUN: torchdown-opt %s -p onnx-cse | filecheck %s

// CHECK-LABEL: @scopes_do_not_count
// CHECK-NEXT: %a = onnx.Neg(%x) {scope = "Net/A[a]"}
// CHECK-NEXT: onnx.Add(%a, %a)
func.func @scopes_do_not_count(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = onnx.Neg(%x) {scope = "Net/A[a]"} : tensor<4xf32>
  %b = onnx.Neg(%x) {scope = "Net/B[b]"} : tensor<4xf32>
  %y = onnx.Add(%a, %b) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @tied_weights
// CHECK-NEXT: %a = onnx.Constant {{.*}}name = "embed.weight"
// CHECK-NEXT: onnx.Add(%a, %a)
func.func @tied_weights() -> tensor<1xf32> {
  %a = onnx.Constant #prim.dense<f32[1] [2.0]> {name = "embed.weight"} : tensor<1xf32>
  %b = onnx.Constant #prim.dense<f32[1] [2.0]> {name = "head.weight"} : tensor<1xf32>
  %y = onnx.Add(%a, %b) : tensor<1xf32>
  return %y : tensor<1xf32>
}

// A branch sees what comes before it, and nothing sees into a branch.
// CHECK-LABEL: @subgraphs
// CHECK:      onnx.If
// CHECK-NEXT:   onnx.Exp(%outer)
// CHECK:        onnx.Exp(%outer)
// CHECK:      %after = onnx.Exp(%outer)
func.func @subgraphs(%c: tensor<i1>, %x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %outer = onnx.Neg(%x) : tensor<f32>
  %y = onnx.If(%c) ({
    %inner = onnx.Neg(%x) : tensor<f32>
    %a = onnx.Exp(%inner) : tensor<f32>
    onnx.Yield(%a)
  }, {
    %b = onnx.Exp(%outer) : tensor<f32>
    onnx.Yield(%b)
  }) : tensor<f32>
  %after = onnx.Exp(%outer) : tensor<f32>
  return %y, %after : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @left_alone
// CHECK-COUNT-2: onnx.RandomUniformLike
// CHECK-COUNT-2: onnx.LeakyRelu
// CHECK-COUNT-2: onnx.Constant
// CHECK-COUNT-2: onnx.Custom
func.func @left_alone(%x: tensor<f32>) {
  %a = onnx.RandomUniformLike(%x) : tensor<f32>
  %b = onnx.RandomUniformLike(%x) : tensor<f32>
  %c = onnx.LeakyRelu(%x) {alpha = 0.0} : tensor<f32>
  %d = onnx.LeakyRelu(%x) {alpha = -0.0} : tensor<f32>
  %e = onnx.Constant #prim.dense<f32[] [0.0]> : tensor<f32>
  %f = onnx.Constant #prim.dense<f32[] [-0.0]> : tensor<f32>
  %g = onnx.Custom(%x) {onnx.domain = "mine", onnx.op_type = "Next"} : tensor<f32>
  %h = onnx.Custom(%x) {onnx.domain = "mine", onnx.op_type = "Next"} : tensor<f32>
  return
}
