// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// CHECK-LABEL: @logical(
// CHECK:       %[[X_BOOL:.*]] = onnx.Cast(%x) {to = 9} : tensor<4xi1>
// CHECK:       %logical_and = onnx.And(%[[X_BOOL]], %p) : tensor<4xi1>
// CHECK:       %logical_or = onnx.Or(%p, %q) : tensor<4xi1>
// CHECK:       %logical_xor = onnx.Xor(%p, %q) : tensor<4xi1>
// CHECK:       %logical_not = onnx.Not(%[[X_BOOL]]) : tensor<4xi1>
func.func @logical(
    %x: tensor<4xf32>, %p: tensor<4xi1>, %q: tensor<4xi1>
) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %logical_and = aten.logical_and(%x, %p) : !prim.tensor
  %logical_or = aten.logical_or(%p, %q) : !prim.tensor
  %logical_xor = aten.logical_xor(%p, %q) : !prim.tensor
  %logical_not = aten.logical_not(%x) : !prim.tensor
  return %logical_and, %logical_or, %logical_xor, %logical_not : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @bitwise(
// CHECK:       %bitwise_and = onnx.BitwiseAnd(%x, %y) : tensor<4xi32>
// CHECK:       %bitwise_or = onnx.BitwiseOr(%x, %y) : tensor<4xi32>
// CHECK:       %bitwise_xor = onnx.BitwiseXor(%x, %y) : tensor<4xi32>
func.func @bitwise(%x: tensor<4xi32>, %y: tensor<4xi32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %bitwise_and = aten.bitwise_and.Tensor(%x, %y) : !prim.tensor
  %bitwise_or = aten.bitwise_or.Tensor(%x, %y) : !prim.tensor
  %bitwise_xor = aten.bitwise_xor.Tensor(%x, %y) : !prim.tensor
  return %bitwise_and, %bitwise_or, %bitwise_xor : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @bitwise_on_bools(
// CHECK:       %bitwise_and = onnx.And(%p, %q) : tensor<4xi1>
// CHECK:       %bitwise_not = onnx.Not(%p) : tensor<4xi1>
func.func @bitwise_on_bools(%p: tensor<4xi1>, %q: tensor<4xi1>) -> (!prim.tensor, !prim.tensor) {
  %bitwise_and = aten.bitwise_and.Tensor(%p, %q) : !prim.tensor
  %bitwise_not = aten.bitwise_not(%p) : !prim.tensor
  return %bitwise_and, %bitwise_not : !prim.tensor, !prim.tensor
}

// Unlike BitwiseNot, this exists in every opset.
// CHECK-LABEL: @bitwise_not(
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<i32[] [-1]>
// CHECK:       %y = onnx.Sub(%[[MINUS_ONE]], %x) : tensor<4xi32>
func.func @bitwise_not(%x: tensor<4xi32>) -> !prim.tensor {
  %y = aten.bitwise_not(%x) : !prim.tensor
  return %y : !prim.tensor
}

// BitShift takes no signed integers.
// CHECK-LABEL: @shift_left(
// CHECK:       %[[OTHER:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<i64[] [64]>
// CHECK:       %[[INDICES:.*]] = onnx.Clip(%[[OTHER]], %[[LOW]], %[[HIGH]])
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%{{.*}}, %[[INDICES]]) : tensor<i64>
// CHECK:       %[[AS_I32:.*]] = onnx.Cast(%[[PICKED]]) {to = 6} : tensor<i32>
// CHECK:       %y = onnx.Mul(%x, %[[AS_I32]]) : tensor<4xi32>
func.func @shift_left(%x: tensor<4xi32>) -> !prim.tensor {
  %other = prim.constant 3 : !prim.int
  %y = aten.__lshift__.Scalar(%x, %other) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @shift_right(
// CHECK:       %[[EIGHT:.*]] = onnx.Constant #prim.dense<i64[] [8]>
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%x, %[[EIGHT]]) : tensor<4xi64>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%x, %[[REMAINDER]])
// CHECK:       %y = onnx.Div(%[[DIFFERENCE]], %[[EIGHT]]) : tensor<4xi64>
func.func @shift_right(%x: tensor<4xi64>) -> !prim.tensor {
  %other = prim.constant 3 : !prim.int
  %y = aten.__rshift__.Scalar(%x, %other) : !prim.tensor
  return %y : !prim.tensor
}

// A shift by less than 0 or more than 62 leaves only the sign.
// CHECK-LABEL: @shift_right_by_tensor(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<i64[] [62]>
// CHECK:       %[[CLIPPED:.*]] = onnx.Clip(%bits, %[[ZERO]], %[[HIGH]])
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[HIGH2:.*]] = onnx.Constant #prim.dense<i64[] [64]>
// CHECK:       %[[INDICES:.*]] = onnx.Clip(%[[CLIPPED]], %[[LOW]], %[[HIGH2]])
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%{{.*}}, %[[INDICES]]) : tensor<4xi64>
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%x, %[[PICKED]]) : tensor<4xi64>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%x, %[[REMAINDER]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[DIFFERENCE]], %[[PICKED]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%x, %[[ZERO]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[IS_LESS]]) {to = 7} : tensor<4xi64>
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[AS_I64]])
// CHECK:       %[[IS_LESS2:.*]] = onnx.Less(%bits, %[[ZERO]])
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%bits, %[[HIGH]])
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[IS_LESS2]], %[[IS_GREATER]])
// CHECK:       %y = onnx.Where(%[[EITHER]], %[[NEGATED]], %[[QUOTIENT]]) : tensor<4xi64>
func.func @shift_right_by_tensor(%x: tensor<4xi64>, %bits: tensor<4xi64>) -> !prim.tensor {
  %y = aten.bitwise_right_shift.Tensor(%x, %bits) : !prim.tensor
  return %y : !prim.tensor
}

// Old versions of PyTorch could shift floats.
// CHECK-LABEL: @shift_floats(
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[TWO]], %bits)
// CHECK:       %left = onnx.Mul(%x, %[[POWER]]) : tensor<4xf32>
// CHECK:       %right = onnx.Div(%x, %[[POWER]]) : tensor<4xf32>
func.func @shift_floats(%x: tensor<4xf32>, %bits: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %left = aten.__lshift__.Tensor(%x, %bits) : !prim.tensor
  %right = aten.__rshift__.Tensor(%x, %bits) : !prim.tensor
  return %left, %right : !prim.tensor, !prim.tensor
}
