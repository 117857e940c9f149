// RUN: torchdown-opt %s --opset 23 -p onnx-fuse | filecheck %s

// The operator takes one angle for a pair, and a table for each member of the batch.
// CHECK-LABEL: @halves
func.func @halves(%x: tensor<2x3x5x4xf32>, %half: tensor<5x2xf32>) -> tensor<2x3x5x4xf32> {
  // CHECK:      %[[COS:.*]] = onnx.Expand({{.*}} : tensor<2x5x2xf32>
  // CHECK:      %[[SIN:.*]] = onnx.Expand({{.*}} : tensor<2x5x2xf32>
  // CHECK-NEXT: %y = onnx.RotaryEmbedding(%x, %[[COS]], %[[SIN]]) :
  %angles = onnx.Concat(%half, %half) {axis = 1} : tensor<5x4xf32>
  %cos = onnx.Cos(%angles) : tensor<5x4xf32>
  %sin = onnx.Sin(%angles) : tensor<5x4xf32>
  %x1, %x2 = onnx.Split(%x) {axis = 3, num_outputs = 2} : tensor<2x3x5x2xf32>, tensor<2x3x5x2xf32>
  %negated = onnx.Neg(%x2) : tensor<2x3x5x2xf32>
  %turned = onnx.Concat(%negated, %x1) {axis = -1} : tensor<2x3x5x4xf32>
  %straight = onnx.Mul(%x, %cos) : tensor<2x3x5x4xf32>
  %crossed = onnx.Mul(%turned, %sin) : tensor<2x3x5x4xf32>
  %y = onnx.Add(%straight, %crossed) : tensor<2x3x5x4xf32>
  return %y : tensor<2x3x5x4xf32>
}

// CHECK-LABEL: @angles_that_may_differ
func.func @angles_that_may_differ(%x: tensor<2x3x5x4xf32>, %half: tensor<5x2xf32>, %other: tensor<5x2xf32>) -> tensor<2x3x5x4xf32> {
  // CHECK-NOT: onnx.RotaryEmbedding
  %angles = onnx.Concat(%half, %other) {axis = 1} : tensor<5x4xf32>
  %cos = onnx.Cos(%angles) : tensor<5x4xf32>
  %sin = onnx.Sin(%angles) : tensor<5x4xf32>
  %x1, %x2 = onnx.Split(%x) {axis = 3, num_outputs = 2} : tensor<2x3x5x2xf32>, tensor<2x3x5x2xf32>
  %negated = onnx.Neg(%x2) : tensor<2x3x5x2xf32>
  %turned = onnx.Concat(%negated, %x1) {axis = -1} : tensor<2x3x5x4xf32>
  %straight = onnx.Mul(%x, %cos) : tensor<2x3x5x4xf32>
  %crossed = onnx.Mul(%turned, %sin) : tensor<2x3x5x4xf32>
  %y = onnx.Add(%straight, %crossed) : tensor<2x3x5x4xf32>
  return %y : tensor<2x3x5x4xf32>
}

// If the halves of a table turn out to differ, the second is rotated anew.
// CHECK-LABEL: @tables_as_inputs
func.func @tables_as_inputs(%x: tensor<2x3x5x4xf32>, %cos: tensor<5x4xf32>, %sin: tensor<5x4xf32>) -> tensor<2x3x5x4xf32> {
  // CHECK: %[[USUAL:.*]] = onnx.RotaryEmbedding(%x,
  // CHECK: %y = onnx.If(
  // CHECK: %[[OTHER:.*]] = onnx.RotaryEmbedding(%x,
  // CHECK: onnx.Where({{.*}}, %[[USUAL]], %[[OTHER]])
  %x1, %x2 = onnx.Split(%x) {axis = 3, num_outputs = 2} : tensor<2x3x5x2xf32>, tensor<2x3x5x2xf32>
  %negated = onnx.Neg(%x2) : tensor<2x3x5x2xf32>
  %turned = onnx.Concat(%negated, %x1) {axis = -1} : tensor<2x3x5x4xf32>
  %straight = onnx.Mul(%x, %cos) : tensor<2x3x5x4xf32>
  %crossed = onnx.Mul(%turned, %sin) : tensor<2x3x5x4xf32>
  %y = onnx.Add(%straight, %crossed) : tensor<2x3x5x4xf32>
  return %y : tensor<2x3x5x4xf32>
}

// CHECK-LABEL: @no_rotation
func.func @no_rotation(%x: tensor<2x3x5x4xf32>, %half: tensor<5x2xf32>) -> tensor<2x3x5x4xf32> {
  // CHECK-NOT: onnx.RotaryEmbedding
  %angles = onnx.Concat(%half, %half) {axis = 1} : tensor<5x4xf32>
  %cos = onnx.Cos(%angles) : tensor<5x4xf32>
  %sin = onnx.Sin(%angles) : tensor<5x4xf32>
  %x1, %x2 = onnx.Split(%x) {axis = 3, num_outputs = 2} : tensor<2x3x5x2xf32>, tensor<2x3x5x2xf32>
  %negated = onnx.Neg(%x1) : tensor<2x3x5x2xf32>
  %turned = onnx.Concat(%negated, %x2) {axis = -1} : tensor<2x3x5x4xf32>
  %straight = onnx.Mul(%x, %cos) : tensor<2x3x5x4xf32>
  %crossed = onnx.Mul(%turned, %sin) : tensor<2x3x5x4xf32>
  %y = onnx.Add(%straight, %crossed) : tensor<2x3x5x4xf32>
  return %y : tensor<2x3x5x4xf32>
}

// CHECK-LABEL: @interleaved_with_heads_after_positions
func.func @interleaved_with_heads_after_positions(%x: tensor<2x3x5x4xf32>, %cos: tensor<3x1x2xf32>, %sin: tensor<3x1x2xf32>) -> tensor<2x3x5x4xf32> {
  // CHECK:      %[[FLAT:.*]] = onnx.Reshape(%x, {{.*}} : tensor<2x3x20xf32>
  // CHECK-NEXT: onnx.RotaryEmbedding(%[[FLAT]], {{.*}} {interleaved = 1, num_heads = 5}
  %zero = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %two = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %three = onnx.Constant #prim.dense<i64[1] [3]> : tensor<1xi64>
  %four = onnx.Constant #prim.dense<i64[1] [4]> : tensor<1xi64>
  %shape = onnx.Constant #prim.dense<i64[4] [2, 3, 5, 4]> : tensor<4xi64>
  %x1 = onnx.Slice(%x, %zero, %four, %three, %two) : tensor<2x3x5x2xf32>
  %x2 = onnx.Slice(%x, %one, %four, %three, %two) : tensor<2x3x5x2xf32>
  %a = onnx.Mul(%x1, %cos) : tensor<2x3x5x2xf32>
  %b = onnx.Mul(%x2, %sin) : tensor<2x3x5x2xf32>
  %c = onnx.Mul(%x2, %cos) : tensor<2x3x5x2xf32>
  %d = onnx.Mul(%x1, %sin) : tensor<2x3x5x2xf32>
  %real = onnx.Sub(%a, %b) : tensor<2x3x5x2xf32>
  %imaginary = onnx.Add(%c, %d) : tensor<2x3x5x2xf32>
  %first = onnx.Unsqueeze(%real, %four) : tensor<2x3x5x2x1xf32>
  %second = onnx.Unsqueeze(%imaginary, %four) : tensor<2x3x5x2x1xf32>
  %pairs = onnx.Concat(%first, %second) {axis = 4} : tensor<2x3x5x2x2xf32>
  %y = onnx.Reshape(%pairs, %shape) : tensor<2x3x5x4xf32>
  return %y : tensor<2x3x5x4xf32>
}

// CHECK-LABEL: @angles_for_each_head
func.func @angles_for_each_head(%x: tensor<2x3x5x4xf32>, %cos: tensor<3x5x2xf32>, %sin: tensor<3x5x2xf32>) -> tensor<2x3x5x4xf32> {
  // CHECK-NOT: onnx.RotaryEmbedding
  %zero = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %two = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %three = onnx.Constant #prim.dense<i64[1] [3]> : tensor<1xi64>
  %four = onnx.Constant #prim.dense<i64[1] [4]> : tensor<1xi64>
  %shape = onnx.Constant #prim.dense<i64[4] [2, 3, 5, 4]> : tensor<4xi64>
  %x1 = onnx.Slice(%x, %zero, %four, %three, %two) : tensor<2x3x5x2xf32>
  %x2 = onnx.Slice(%x, %one, %four, %three, %two) : tensor<2x3x5x2xf32>
  %a = onnx.Mul(%x1, %cos) : tensor<2x3x5x2xf32>
  %b = onnx.Mul(%x2, %sin) : tensor<2x3x5x2xf32>
  %c = onnx.Mul(%x2, %cos) : tensor<2x3x5x2xf32>
  %d = onnx.Mul(%x1, %sin) : tensor<2x3x5x2xf32>
  %real = onnx.Sub(%a, %b) : tensor<2x3x5x2xf32>
  %imaginary = onnx.Add(%c, %d) : tensor<2x3x5x2xf32>
  %first = onnx.Unsqueeze(%real, %four) : tensor<2x3x5x2x1xf32>
  %second = onnx.Unsqueeze(%imaginary, %four) : tensor<2x3x5x2x1xf32>
  %pairs = onnx.Concat(%first, %second) {axis = 4} : tensor<2x3x5x2x2xf32>
  %y = onnx.Reshape(%pairs, %shape) : tensor<2x3x5x4xf32>
  return %y : tensor<2x3x5x4xf32>
}

// CHECK-LABEL: @other_terms
func.func @other_terms(%x: tensor<2x3x5x4xf32>, %cos: tensor<5x2xf32>, %sin: tensor<5x2xf32>) -> tensor<2x3x5x4xf32> {
  // CHECK-NOT: onnx.RotaryEmbedding
  %zero = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %two = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %three = onnx.Constant #prim.dense<i64[1] [3]> : tensor<1xi64>
  %four = onnx.Constant #prim.dense<i64[1] [4]> : tensor<1xi64>
  %shape = onnx.Constant #prim.dense<i64[4] [2, 3, 5, 4]> : tensor<4xi64>
  %x1 = onnx.Slice(%x, %zero, %four, %three, %two) : tensor<2x3x5x2xf32>
  %x2 = onnx.Slice(%x, %one, %four, %three, %two) : tensor<2x3x5x2xf32>
  %a = onnx.Mul(%x1, %cos) : tensor<2x3x5x2xf32>
  %b = onnx.Mul(%x2, %sin) : tensor<2x3x5x2xf32>
  %c = onnx.Mul(%x2, %cos) : tensor<2x3x5x2xf32>
  %d = onnx.Mul(%x1, %cos) : tensor<2x3x5x2xf32>
  %real = onnx.Sub(%a, %b) : tensor<2x3x5x2xf32>
  %imaginary = onnx.Add(%c, %d) : tensor<2x3x5x2xf32>
  %first = onnx.Unsqueeze(%real, %four) : tensor<2x3x5x2x1xf32>
  %second = onnx.Unsqueeze(%imaginary, %four) : tensor<2x3x5x2x1xf32>
  %pairs = onnx.Concat(%first, %second) {axis = 4} : tensor<2x3x5x2x2xf32>
  %y = onnx.Reshape(%pairs, %shape) : tensor<2x3x5x4xf32>
  return %y : tensor<2x3x5x4xf32>
}
