// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @words_of_a_sum_are_added_apart
func.func @words_of_a_sum_are_added_apart(%x: tensor<4xi64>) -> tensor<1xi64> {
  // CHECK-NEXT: %[[WORD:.*]] = onnx.Constant #prim.dense<i64[] [4294967296]>
  // CHECK-NEXT: %[[HIGH:.*]] = onnx.Div(%x, %[[WORD]])
  // CHECK-NEXT: %[[LOW:.*]] = onnx.Mod(%x, %[[WORD]]) {fmod = 1}
  // CHECK-NEXT: %[[HIGH_SUM:.*]] = onnx.ReduceSum(%[[HIGH]])
  // CHECK-NEXT: %[[LOW_SUM:.*]] = onnx.ReduceSum(%[[LOW]])
  // CHECK-NEXT: %[[SHIFTED:.*]] = onnx.Mul(%[[HIGH_SUM]], %[[WORD]])
  // CHECK-NEXT: onnx.Add(%[[SHIFTED]], %[[LOW_SUM]])
  %y = onnx.ReduceSum(%x) : tensor<1xi64>
  return %y : tensor<1xi64>
}

// Millions of words add up to more than an f64 holds.
// CHECK-LABEL: @many_terms_have_shorter_parts
func.func @many_terms_have_shorter_parts(%x: tensor<?x4xi32>) -> (tensor<?x1xi64>, tensor<1x1xi64>) {
  // CHECK:      %few = onnx.ReduceSum(%wide, %last)
  // CHECK-NEXT: %[[UNIT:.*]] = onnx.Constant #prim.dense<i64[] [4194304]>
  // CHECK-NEXT: %[[HIGH:.*]] = onnx.Div(%wide, %[[UNIT]])
  // CHECK-NEXT: %[[LOW:.*]] = onnx.Mod(%wide, %[[UNIT]])
  // CHECK-NEXT: onnx.ReduceSum(%[[HIGH]])
  // CHECK-NEXT: onnx.ReduceSum(%[[LOW]])
  %last = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %wide = onnx.Cast(%x) {to = 7} : tensor<?x4xi64>
  %few = onnx.ReduceSum(%wide, %last) : tensor<?x1xi64>
  %many = onnx.ReduceSum(%wide) : tensor<1x1xi64>
  return %few, %many : tensor<?x1xi64>, tensor<1x1xi64>
}

// CHECK-LABEL: @sizes_and_counts_fit_f64
func.func @sizes_and_counts_fit_f64(%flags: tensor<?x?xi1, ["n", "m"]>) -> (tensor<1x1xi64>, tensor<1xi64>) {
  // CHECK: %count = onnx.ReduceSum(%ones)
  // CHECK: %area = onnx.ReduceProd(%shape)
  %ones = onnx.Cast(%flags) {to = 7} : tensor<?x?xi64>
  %count = onnx.ReduceSum(%ones) : tensor<1x1xi64>
  %shape = onnx.Shape(%flags) : tensor<2xi64>
  %area = onnx.ReduceProd(%shape) : tensor<1xi64>
  return %count, %area : tensor<1x1xi64>, tensor<1xi64>
}

// CHECK-LABEL: @floats_cast_to_integers_may_be_large
func.func @floats_cast_to_integers_may_be_large(%x: tensor<4xf32>) -> tensor<1xi64> {
  // CHECK: onnx.Mod(%whole,
  %whole = onnx.Cast(%x) {to = 7} : tensor<4xi64>
  %y = onnx.ReduceSum(%whole) : tensor<1xi64>
  return %y : tensor<1xi64>
}

// CHECK-LABEL: @product_multiplies_neighbours
func.func @product_multiplies_neighbours(%x: tensor<2x3xi64>) -> tensor<2xi64> {
  // CHECK:      %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 0, 0, 1]>
  // CHECK-NEXT: %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
  // CHECK-NEXT: %[[START:.*]] = onnx.Pad(%x, %[[PADS]], %[[ONE]])
  // CHECK:      %[[LAST:.*]] = onnx.Loop({{.*}}, %[[START]])
  // CHECK:        %[[EVEN:.*]] = onnx.Slice
  // CHECK:        %[[ODD:.*]] = onnx.Slice
  // CHECK-NEXT:   onnx.Mul(%[[EVEN]], %[[ODD]])
  // CHECK:      onnx.Squeeze(%[[LAST]], {{.*}} : tensor<2xi64>
  %axes = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %y = onnx.ReduceProd(%x, %axes) {keepdims = 0} : tensor<2xi64>
  return %y : tensor<2xi64>
}

// CHECK-LABEL: @power_squares_and_multiplies
func.func @power_squares_and_multiplies(%x: tensor<4xi64>, %exponent: tensor<4xi64>) -> tensor<4xi64> {
  // CHECK:      %[[COUNT:.*]] = onnx.Abs(%exponent)
  // CHECK:      onnx.Loop({{.*}}, %x, %[[COUNT]])
  // CHECK-NEXT: ^{{.*}}, %[[TOTAL:[^:]*]]: tensor<4xi64>, %[[BASE:[^:]*]]: tensor<4xi64>, %[[LEFT:[^:]*]]: tensor<4xi64>):
  // CHECK:        %[[IS_ODD:.*]] = onnx.Equal
  // CHECK-NEXT:   %[[MORE:.*]] = onnx.Mul(%[[TOTAL]], %[[BASE]])
  // CHECK-NEXT:   onnx.Where(%[[IS_ODD]], %[[MORE]], %[[TOTAL]])
  // CHECK-NEXT:   onnx.Mul(%[[BASE]], %[[BASE]])
  // CHECK-NEXT:   onnx.Div(%[[LEFT]],
  %y = onnx.Pow(%x, %exponent) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CHECK-LABEL: @floats_are_left_alone
func.func @floats_are_left_alone(%x: tensor<4xf32>, %exponent: tensor<4xi64>) -> tensor<1xf32> {
  // CHECK-NEXT: %powers = onnx.Pow(%x, %exponent)
  // CHECK-NEXT: %y = onnx.ReduceProd(%powers)
  %powers = onnx.Pow(%x, %exponent) : tensor<4xf32>
  %y = onnx.ReduceProd(%powers) : tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @zero_divisor_fails_only_when_run
func.func @zero_divisor_fails_only_when_run(%x: tensor<?x2xi64>) -> tensor<?x2xi64> {
  // CHECK:     %[[SAFE:.*]] = onnx.Constant #prim.dense<i64[2] [3, 1]>
  // CHECK:     %[[QUOTIENT:.*]] = onnx.Div(%x, %[[SAFE]])
  // CHECK:     %[[ONES:.*]] = onnx.Gather({{.*}}needs a divisor that is not 0
  // CHECK:     %y = onnx.Mul(%[[QUOTIENT]], %[[ONES]])
  %divisor = onnx.Constant #prim.dense<i64[2] [3, 0]> : tensor<2xi64>
  %y = onnx.Div(%x, %divisor) : tensor<?x2xi64>
  return %y : tensor<?x2xi64>
}
