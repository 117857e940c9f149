// RUN: torchdown-opt %s -p onnx-canonicalize,onnx-dce | filecheck %s

// CHECK-LABEL: @cast_to_the_same_type
func.func @cast_to_the_same_type(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: return %x
  %y = onnx.Cast(%x) {to = 1} : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @there_and_back_through_a_wider_type
func.func @there_and_back_through_a_wider_type(%flag: tensor<i1>, %brain: tensor<bf16>, %int: tensor<i32>) -> (tensor<i1>, tensor<bf16>, tensor<i32>) {
  // CHECK-NEXT: return %flag, %brain, %int
  %byte = onnx.Cast(%flag) {to = 3} : tensor<i8>
  %a = onnx.Cast(%byte) {to = 9} : tensor<i1>
  %single = onnx.Cast(%brain) {to = 1} : tensor<f32>
  %b = onnx.Cast(%single) {to = 16} : tensor<bf16>
  %double = onnx.Cast(%int) {to = 11} : tensor<f64>
  %c = onnx.Cast(%double) {to = 6} : tensor<i32>
  return %a, %b, %c : tensor<i1>, tensor<bf16>, tensor<i32>
}

// CHECK-LABEL: @onward_through_a_wider_type
func.func @onward_through_a_wider_type(%half: tensor<f16>, %byte: tensor<i8>) -> (tensor<i32>, tensor<ui8>, tensor<f16>) {
  // CHECK-NEXT: %a = onnx.Cast(%half) {to = 6}
  %single = onnx.Cast(%half) {to = 1} : tensor<f32>
  %a = onnx.Cast(%single) {to = 6} : tensor<i32>
  // CHECK-NEXT: %b = onnx.Cast(%byte) {to = 2}
  %long = onnx.Cast(%byte) {to = 7} : tensor<i64>
  %b = onnx.Cast(%long) {to = 2} : tensor<ui8>
  // CHECK-NEXT: %c = onnx.Cast(%byte) {to = 10}
  %double = onnx.Cast(%byte) {to = 11} : tensor<f64>
  %c = onnx.Cast(%double) {to = 10} : tensor<f16>
  return %a, %b, %c : tensor<i32>, tensor<ui8>, tensor<f16>
}

// f64 lacks the digits of i64, ui32 the sign of i16, f16 the range of bf16, and bf16 the digits of i16.
// CHECK-LABEL: @through_a_type_that_loses_values
func.func @through_a_type_that_loses_values(%long: tensor<i64>, %short: tensor<i16>, %brain: tensor<bf16>) -> (tensor<i64>, tensor<i64>, tensor<bf16>, tensor<i16>) {
  // CHECK: %a = onnx.Cast(%double)
  %double = onnx.Cast(%long) {to = 11} : tensor<f64>
  %a = onnx.Cast(%double) {to = 7} : tensor<i64>
  // CHECK: %b = onnx.Cast(%unsigned)
  %unsigned = onnx.Cast(%short) {to = 12} : tensor<ui32>
  %b = onnx.Cast(%unsigned) {to = 7} : tensor<i64>
  // CHECK: %c = onnx.Cast(%half)
  %half = onnx.Cast(%brain) {to = 10} : tensor<f16>
  %c = onnx.Cast(%half) {to = 16} : tensor<bf16>
  // CHECK: %d = onnx.Cast(%rounded)
  %rounded = onnx.Cast(%short) {to = 16} : tensor<bf16>
  %d = onnx.Cast(%rounded) {to = 5} : tensor<i16>
  return %a, %b, %c, %d : tensor<i64>, tensor<i64>, tensor<bf16>, tensor<i16>
}

// An integer that does not fit wraps around, and a float does not.
// CHECK-LABEL: @integer_narrowed_through_a_float
func.func @integer_narrowed_through_a_float(%x: tensor<i32>) -> tensor<i8> {
  // CHECK: %y = onnx.Cast(%double)
  %double = onnx.Cast(%x) {to = 11} : tensor<f64>
  %y = onnx.Cast(%double) {to = 3} : tensor<i8>
  return %y : tensor<i8>
}

// CHECK-LABEL: @cast_like
func.func @cast_like(%x: tensor<4xi64>, %like: tensor<f16>) -> tensor<4xf16> {
  // CHECK-NEXT: %y = onnx.Cast(%x) {to = 10}
  %y = onnx.CastLike(%x, %like) : tensor<4xf16>
  return %y : tensor<4xf16>
}

// CHECK-LABEL: @negated_twice
func.func @negated_twice(%x: tensor<f32>, %flag: tensor<i1>) -> (tensor<f32>, tensor<i1>) {
  // CHECK-NEXT: return %x, %flag
  %minus = onnx.Neg(%x) : tensor<f32>
  %a = onnx.Neg(%minus) : tensor<f32>
  %not = onnx.Not(%flag) : tensor<i1>
  %b = onnx.Not(%not) : tensor<i1>
  return %a, %b : tensor<f32>, tensor<i1>
}

// CHECK-LABEL: @neutral_numbers
func.func @neutral_numbers(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: return %x
  %zero = onnx.Constant #prim.dense<f32[] [0.0]> : tensor<f32>
  %ones = onnx.Constant #prim.dense<f32[2] [1.0, 1.0]> : tensor<2xf32>
  %a = onnx.Sub(%x, %zero) : tensor<2xf32>
  %b = onnx.Mul(%ones, %a) : tensor<2xf32>
  %c = onnx.Div(%b, %ones) : tensor<2xf32>
  %d = onnx.Pow(%c, %ones) : tensor<2xf32>
  return %d : tensor<2xf32>
}

// CHECK-LABEL: @neutral_bools
func.func @neutral_bools(%x: tensor<2xi1>) -> tensor<2xi1> {
  // CHECK-NEXT: return %x
  %yes = onnx.Constant #prim.dense<bool[] [true]> : tensor<i1>
  %no = onnx.Constant #prim.dense<bool[] [false]> : tensor<i1>
  %a = onnx.And(%yes, %x) : tensor<2xi1>
  %b = onnx.Or(%a, %no) : tensor<2xi1>
  %c = onnx.Xor(%no, %b) : tensor<2xi1>
  return %c : tensor<2xi1>
}

// CHECK-LABEL: @neutral_on_the_wrong_side_or_only_in_part
func.func @neutral_on_the_wrong_side_or_only_in_part(%x: tensor<2xf32>) -> tensor<2xf32> {
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %mixed = onnx.Constant #prim.dense<f32[2] [1.0, 2.0]> : tensor<2xf32>
  // CHECK:      %a = onnx.Div(%one, %x)
  // CHECK-NEXT: %b = onnx.Mul(%a, %mixed)
  %a = onnx.Div(%one, %x) : tensor<2xf32>
  %b = onnx.Mul(%a, %mixed) : tensor<2xf32>
  return %b : tensor<2xf32>
}

// CHECK-LABEL: @empty_constant_empties_the_result
func.func @empty_constant_empties_the_result(%x: tensor<1xf32>) -> tensor<0xf32> {
  // CHECK: %y = onnx.Mul(%x, %empty)
  %empty = onnx.Constant #prim.dense<f32[0] []> : tensor<0xf32>
  %y = onnx.Mul(%x, %empty) : tensor<0xf32>
  return %y : tensor<0xf32>
}

// Neither an integer nor a sum of products has a sign of zero to lose.
// CHECK-LABEL: @adding_zero
func.func @adding_zero(%count: tensor<i64>, %x: tensor<2x2xf32>) -> (tensor<i64>, tensor<2x2xf32>) {
  // CHECK-NEXT: %product = onnx.MatMul(%x, %x)
  // CHECK-NEXT: return %count, %product
  %none = onnx.Constant #prim.dense<i64[] [0]> : tensor<i64>
  %zero = onnx.Constant #prim.dense<f32[] [0.0]> : tensor<f32>
  %a = onnx.Add(%none, %count) : tensor<i64>
  %product = onnx.MatMul(%x, %x) : tensor<2x2xf32>
  %b = onnx.Add(%product, %zero) : tensor<2x2xf32>
  return %a, %b : tensor<i64>, tensor<2x2xf32>
}

// CHECK-LABEL: @known_condition
func.func @known_condition(%x: tensor<2xf32>, %y: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  // CHECK-NEXT: return %x, %y
  %yes = onnx.Constant #prim.dense<bool[] [true]> : tensor<i1>
  %no = onnx.Constant #prim.dense<bool[2] [false, false]> : tensor<2xi1>
  %a = onnx.Where(%yes, %x, %y) : tensor<2xf32>
  %b = onnx.Where(%no, %x, %y) : tensor<2xf32>
  return %a, %b : tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @side_that_is_not_taken_gives_the_shape
func.func @side_that_is_not_taken_gives_the_shape(%small: tensor<1xf32>, %large: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK: onnx.Where(%yes, %small, %large)
  %yes = onnx.Constant #prim.dense<bool[] [true]> : tensor<i1>
  %y = onnx.Where(%yes, %small, %large) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @negated_condition
func.func @negated_condition(%flags: tensor<2xi1>, %x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: onnx.Where(%flags, %y, %x)
  %not = onnx.Not(%flags) : tensor<2xi1>
  %z = onnx.Where(%not, %x, %y) : tensor<2xf32>
  return %z : tensor<2xf32>
}

// An Expand goes if the other operand brings the same axes, and stays if it alone gives the shape.
// CHECK-LABEL: @broadcasting
func.func @broadcasting(%x: tensor<2x3xf32>, %row: tensor<3xf32>, %shape: tensor<2xi64>) -> (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) {
  %wide = onnx.Expand(%row, %shape) : tensor<2x3xf32>
  // CHECK:      %a = onnx.Add(%x, %row)
  // CHECK-NEXT: %b = onnx.Add(%row, %wide)
  // CHECK-NEXT: %c = onnx.Mul(%row, %wide)
  %a = onnx.Add(%x, %wide) : tensor<2x3xf32>
  %b = onnx.Add(%row, %wide) : tensor<2x3xf32>
  %c = onnx.Mul(%wide, %wide) : tensor<2x3xf32>
  return %a, %b, %c : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @expanded_to_a_size_that_the_other_may_lack
func.func @expanded_to_a_size_that_the_other_may_lack(%x: tensor<?xf32>, %one: tensor<1xf32>, %shape: tensor<1xi64>) -> tensor<?xf32> {
  // CHECK: onnx.Add(%x, %wide)
  %wide = onnx.Expand(%one, %shape) : tensor<?xf32>
  %y = onnx.Add(%x, %wide) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @expanded_to_an_unknown_rank
func.func @expanded_to_an_unknown_rank(%x: tensor<3xf32>, %shape: tensor<?xi64>) -> tensor<*xf32> {
  // CHECK: onnx.Add(%x, %wide)
  %wide = onnx.Expand(%x, %shape) : tensor<*xf32>
  %y = onnx.Add(%x, %wide) : tensor<*xf32>
  return %y : tensor<*xf32>
}
