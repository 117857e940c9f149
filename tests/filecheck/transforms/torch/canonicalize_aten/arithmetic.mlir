// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @size_of_a_result(
// CHECK:       %[[DIM:.*]] = prim.constant 0
// CHECK-NEXT:  %y = aten.size.int(%x, %[[DIM]])
// CHECK-NEXT:  return %y :
func.func @size_of_a_result(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.int {
  %one = prim.constant 1 : !prim.int
  %a = aten.t(%x) : tensor<3x?xf32, ["", "n"]>
  %y = aten.size.int(%a, %one) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @size_that_was_read_before(
// CHECK:       %n = aten.size.int(%x, %zero)
// CHECK-NEXT:  return %n, %n :
func.func @size_that_was_read_before(%x: tensor<?x3xf32, ["n", ""]>) -> (!prim.int, !prim.int) {
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %a = aten.relu(%x) : tensor<?x3xf32, ["n", ""]>
  %again = aten.size.int(%a, %zero) : !prim.int
  return %n, %again : !prim.int, !prim.int
}

// CHECK-LABEL: @size_that_no_input_has(
// CHECK:       %y = aten.size.int(%a, %zero)
func.func @size_that_no_input_has(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %tensors = prim.list(%x, %x) : !prim.list<!prim.tensor>
  %a = aten.cat(%tensors) : tensor<?x3xf32, ["2*n", ""]>
  %y = aten.size.int(%a, %zero) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @unknown_size(
// CHECK:       %y = aten.size.int(%a, %zero)
func.func @unknown_size(%x: tensor<?x3xf32>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %end = prim.constant 9223372036854775807 : !prim.int
  %a = aten.slice.Tensor(%x, %zero, %one, %end) : tensor<?x3xf32>
  %y = aten.size.int(%a, %zero) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @wrapped_size(
// CHECK:       %n = aten.size.int(%x, %zero)
// CHECK-NEXT:  return %n :
func.func @wrapped_size(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %wrapped = prim.NumToTensor.Scalar(%n) : tensor<i64>
  %y = aten.Int.Tensor(%wrapped) : !prim.int
  return %y : !prim.int
}

// It is rounded on the way.
// CHECK-LABEL: @wrapped_float(
// CHECK:       %y = aten.Int.Tensor(%wrapped)
func.func @wrapped_float(%a: !prim.float) -> !prim.int {
  %wrapped = prim.NumToTensor.Scalar(%a) : tensor<f64>
  %y = aten.Int.Tensor(%wrapped) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @arithmetic_on_sizes(
// CHECK:       %n = aten.size.int(%x, %zero)
// CHECK-NEXT:  %[[B:.*]] = prim.constant 2
// CHECK-NEXT:  %y = aten.floordiv.int(%n, %[[B]])
// CHECK-NEXT:  return %y :
func.func @arithmetic_on_sizes(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.int {
  %divisor = prim.constant #prim.dense<i64[] [2]> : tensor<i64>
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %wrapped = prim.NumToTensor.Scalar(%n) : tensor<i64>
  %half = aten.floor_divide(%wrapped, %divisor) : tensor<i64>
  %y = aten.Int.Tensor(%half) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @size_times_a_float(
// CHECK:       %y = aten.mul.Tensor(%wrapped, %other)
func.func @size_times_a_float(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<f32> {
  %zero = prim.constant 0 : !prim.int
  %other = prim.constant 0.5 : !prim.float
  %n = aten.size.int(%x, %zero) : !prim.int
  %wrapped = prim.NumToTensor.Scalar(%n) : tensor<i64>
  %y = aten.mul.Tensor(%wrapped, %other) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @size_with_alpha(
// CHECK:       %y = aten.add.Tensor(%wrapped, %one, %two)
func.func @size_with_alpha(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<i64> {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %wrapped = prim.NumToTensor.Scalar(%n) : tensor<i64>
  %y = aten.add.Tensor(%wrapped, %one, %two) : tensor<i64>
  return %y : tensor<i64>
}

// CHECK-LABEL: @floor_division(
// CHECK:       %[[OTHER:[0-9]+]] = prim.constant 2
// CHECK-NEXT:  %y = aten.floor_divide(%x, %[[OTHER]])
// CHECK-NEXT:  return %y :
func.func @floor_division(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %two = prim.constant 2 : !prim.int
  %floor = prim.constant "floor" : !prim.str
  %y = aten.div.Tensor_mode(%x, %two, %floor) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @truncating_division(
// CHECK:       %y = aten.div.Tensor_mode(%x, %two, %trunc)
func.func @truncating_division(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %two = prim.constant 2 : !prim.int
  %trunc = prim.constant "trunc" : !prim.str
  %y = aten.div.Tensor_mode(%x, %two, %trunc) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @comparison_with_a_size(
// CHECK:       %n = aten.size.int(%x, %zero)
// CHECK-NEXT:  %y = aten.lt.Scalar(%x, %n)
// CHECK-NEXT:  return %y :
func.func @comparison_with_a_size(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<?x3xi1, ["n", ""]> {
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %wrapped = prim.NumToTensor.Scalar(%n) : tensor<i64>
  %y = aten.lt.Tensor(%x, %wrapped) : tensor<?x3xi1, ["n", ""]>
  return %y : tensor<?x3xi1, ["n", ""]>
}

// Two 0-d tensors give i64, where a number would leave i32.
// CHECK-LABEL: @size_beside_a_narrow_scalar(
// CHECK:       %y = aten.add.Tensor(%i, %wrapped)
func.func @size_beside_a_narrow_scalar(%x: tensor<?x3xf32, ["n", ""]>, %i: tensor<i32>) -> tensor<i64> {
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %wrapped = prim.NumToTensor.Scalar(%n) : tensor<i64>
  %y = aten.add.Tensor(%i, %wrapped) : tensor<i64>
  return %y : tensor<i64>
}

// `scalar-type-analysis` makes such constants.
// CHECK-LABEL: @constant_after_promotion(
// CHECK:       %y = aten.mul.Tensor(%x, %factor)
func.func @constant_after_promotion(%x: tensor<3xi64>) -> tensor<3xi64> {
  %factor = prim.constant #prim.dense<i64[] [2]> : tensor<i64>
  %y = aten.mul.Tensor(%x, %factor) : tensor<3xi64>
  return %y : tensor<3xi64>
}

// CHECK-LABEL: @power_of_a_size(
// CHECK:       %[[OTHER:.*]] = prim.constant 0.5
// CHECK-NEXT:  %y = aten.mul.Tensor(%x, %[[OTHER]])
// CHECK-NEXT:  return %y :
func.func @power_of_a_size(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %four = prim.constant 4 : !prim.int
  %exponent = prim.constant -0.5 : !prim.float
  %wrapped = prim.NumToTensor.Scalar(%four) : tensor<i64>
  %factor = aten.pow.Tensor_Scalar(%wrapped, %exponent) : tensor<f32>
  %y = aten.mul.Tensor(%x, %factor) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @power_that_is_rounded_to_f32(
// CHECK:       %y = aten.mul.Tensor(%x, %factor)
func.func @power_that_is_rounded_to_f32(%x: tensor<3xf64>) -> tensor<3xf64> {
  %four = prim.constant 4 : !prim.int
  %exponent = prim.constant -0.5 : !prim.float
  %wrapped = prim.NumToTensor.Scalar(%four) : tensor<i64>
  %factor = aten.pow.Tensor_Scalar(%wrapped, %exponent) : tensor<f32>
  %y = aten.mul.Tensor(%x, %factor) : tensor<3xf64>
  return %y : tensor<3xf64>
}

// CHECK-LABEL: @size_first(
// CHECK:       %n = aten.size.int(%x, %zero)
// CHECK-NEXT:  %y = aten.rsub.Scalar(%x, %n)
// CHECK-NEXT:  return %y :
func.func @size_first(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %wrapped = prim.NumToTensor.Scalar(%n) : tensor<i64>
  %y = aten.sub.Tensor(%wrapped, %x) : tensor<?x3xf32, ["n", ""]>
  return %y : tensor<?x3xf32, ["n", ""]>
}

// There the number is rounded to f16, and as a second operand it is not.
// CHECK-LABEL: @number_first_in_half_precision(
// CHECK:       %y = aten.mul.Tensor(%self, %x)
func.func @number_first_in_half_precision(%x: tensor<3xf16>) -> tensor<3xf16> {
  %self = prim.constant 0.1 : !prim.float
  %y = aten.mul.Tensor(%self, %x) : tensor<3xf16>
  return %y : tensor<3xf16>
}

// CHECK-LABEL: @subtraction_from_a_number(
// CHECK:       %[[OTHER:[0-9]+]] = prim.constant 1
// CHECK-NEXT:  %y = aten.rsub.Scalar(%x, %[[OTHER]])
// CHECK-NEXT:  return %y :
func.func @subtraction_from_a_number(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %negated = aten.neg(%x) : tensor<2x3xf32>
  %y = aten.add.Scalar(%negated, %one) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @negation_that_wraps_around(
// CHECK:       %y = aten.add.Tensor(%negated, %other)
func.func @negation_that_wraps_around(%x: tensor<3xui8>) -> tensor<3xf32> {
  %other = prim.constant 0.5 : !prim.float
  %negated = aten.neg(%x) : tensor<3xui8>
  %y = aten.add.Tensor(%negated, %other) : tensor<3xf32>
  return %y : tensor<3xf32>
}
