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

// The name of a weight and what is known of a size survive, whichever op had them.
// CHECK-LABEL: @first_op_learns_from_the_second
func.func @first_op_learns_from_the_second(%x: tensor<?xf32>) -> (tensor<f32>, tensor<4xf32>) {
  // CHECK-NEXT: %plain = onnx.Constant {{.*}}name = "gain"
  // CHECK-NEXT: %open = onnx.Neg(%x) : tensor<4xf32>
  // CHECK-NEXT: return %plain, %open
  %plain = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %named = onnx.Constant #prim.dense<f32[] [2.0]> {name = "gain"} : tensor<f32>
  %open = onnx.Neg(%x) : tensor<?xf32>
  %sized = onnx.Neg(%x) : tensor<4xf32>
  return %named, %sized : tensor<f32>, tensor<4xf32>
}

// CHECK-LABEL: @absent_operands_are_equal
func.func @absent_operands_are_equal(%x: tensor<4xf32>, %bound: tensor<f32>) -> tensor<4xf32> {
  // CHECK: return %a
  %none = onnx.NoValue() : none
  %nothing = onnx.NoValue() : none
  %a = onnx.Clip(%x, %none, %bound) : tensor<4xf32>
  %b = onnx.Clip(%x, %nothing, %bound) : tensor<4xf32>
  return %b : tensor<4xf32>
}

// CHECK-LABEL: @order_of_operands_and_results_count
func.func @order_of_operands_and_results_count(%x: tensor<4xf32>, %y: tensor<4xf32>) {
  // CHECK-COUNT-2: onnx.Sub
  %a = onnx.Sub(%x, %y) : tensor<4xf32>
  %b = onnx.Sub(%y, %x) : tensor<4xf32>
  // CHECK-COUNT-2: onnx.Unique
  %alone = onnx.Unique(%x) : tensor<?xf32>
  %values, %indices = onnx.Unique(%x) : tensor<?xf32>, tensor<?xi64>
  return
}

// CHECK-LABEL: @branches_on_one_condition_differ
func.func @branches_on_one_condition_differ(%flag: tensor<i1>, %x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  // CHECK: return %a, %b
  %a = onnx.If(%flag) ({ onnx.Yield(%x) }, { onnx.Yield(%y) }) : tensor<f32>
  %b = onnx.If(%flag) ({ onnx.Yield(%y) }, { onnx.Yield(%x) }) : tensor<f32>
  return %a, %b : tensor<f32>, tensor<f32>
}

// CHECK-LABEL: @empty_sequences_for_other_shapes_differ
func.func @empty_sequences_for_other_shapes_differ() {
  // CHECK-NEXT: %vectors = onnx.SequenceEmpty
  // CHECK-NEXT: %matrices = onnx.SequenceEmpty
  // CHECK-NEXT: return
  %vectors = onnx.SequenceEmpty() : !onnx.sequence<tensor<3xf32>>
  %matrices = onnx.SequenceEmpty() : !onnx.sequence<tensor<2x3xf32>>
  %again = onnx.SequenceEmpty() : !onnx.sequence<tensor<3xf32>>
  return
}
