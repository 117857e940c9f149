// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @known(
// CHECK:       %floor = prim.constant -4
// CHECK:       %wrapped = prim.constant -9223372036854775808
// CHECK:       %power = prim.constant 81
func.func @known() -> (!prim.int, !prim.int, !prim.int) {
  %a = prim.constant -7 : !prim.int
  %b = prim.constant 2 : !prim.int
  %floor = aten.floordiv.int(%a, %b) : !prim.int
  %a2 = prim.constant 4611686018427387904 : !prim.int
  %wrapped = aten.mul.int(%a2, %b) : !prim.int
  %a3 = prim.constant 3 : !prim.int
  %b2 = prim.constant 4 : !prim.int
  %power = aten.pow.int_to_int(%a3, %b2) : !prim.int
  return %floor, %wrapped, %power : !prim.int, !prim.int, !prim.int
}

// CHECK-LABEL: @integer_with_float(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[F:.*]] = builtin.unrealized_conversion_cast %f
// CHECK:       %[[N_F64:.*]] = onnx.Cast(%[[N]]) {to = 11} : tensor<f64>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[N_F64]], %[[F]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SUM]] : tensor<f64> to !prim.float
func.func @integer_with_float(%n: !prim.int, %f: !prim.float) -> !prim.float {
  %y = aten.add.int_float(%n, %f) : !prim.float
  return %y : !prim.float
}

// CHECK-LABEL: @true_division(
// CHECK:       %[[M:.*]] = builtin.unrealized_conversion_cast %m
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[M_F64:.*]] = onnx.Cast(%[[M]]) {to = 11} : tensor<f64>
// CHECK:       %[[N_F64:.*]] = onnx.Cast(%[[N]]) {to = 11} : tensor<f64>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[M_F64]], %[[N_F64]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[QUOTIENT]] : tensor<f64> to !prim.float
func.func @true_division(%m: !prim.int, %n: !prim.int) -> !prim.float {
  %y = aten.div.int(%m, %n) : !prim.float
  return %y : !prim.float
}

// CHECK-LABEL: @comparisons(
// CHECK:       %[[M:.*]] = builtin.unrealized_conversion_cast %m
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[M]], %[[N]])
// CHECK:       %lt = builtin.unrealized_conversion_cast %[[IS_LESS]] : tensor<i1> to !prim.bool
// CHECK:       %[[M2:.*]] = builtin.unrealized_conversion_cast %m
// CHECK:       %[[N2:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[AT_LEAST:.*]] = onnx.GreaterOrEqual(%[[M2]], %[[N2]])
// CHECK:       %ge = builtin.unrealized_conversion_cast %[[AT_LEAST]] : tensor<i1> to !prim.bool
// CHECK:       %[[M3:.*]] = builtin.unrealized_conversion_cast %m
// CHECK:       %[[N3:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[M3]], %[[N3]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_EQUAL]])
// CHECK:       %ne = builtin.unrealized_conversion_cast %[[INVERTED]] : tensor<i1> to !prim.bool
func.func @comparisons(%m: !prim.int, %n: !prim.int) -> (!prim.bool, !prim.bool, !prim.bool) {
  %lt = aten.lt.int(%m, %n) : !prim.bool
  %ge = aten.ge.int(%m, %n) : !prim.bool
  %ne = aten.ne.int(%m, %n) : !prim.bool
  return %lt, %ge, %ne : !prim.bool, !prim.bool, !prim.bool
}

// CHECK-LABEL: @rounding(
// CHECK:       %[[F:.*]] = builtin.unrealized_conversion_cast %f
// CHECK:       %[[FLOOR:.*]] = onnx.Floor(%[[F]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[FLOOR]]) {to = 7} : tensor<i64>
// CHECK:       %floor = builtin.unrealized_conversion_cast %[[AS_I64]] : tensor<i64> to !prim.int
// CHECK:       %[[F2:.*]] = builtin.unrealized_conversion_cast %f
// CHECK:       %[[CEIL:.*]] = onnx.Ceil(%[[F2]])
// CHECK:       %[[AS_I64_2:.*]] = onnx.Cast(%[[CEIL]]) {to = 7} : tensor<i64>
// CHECK:       %ceil = builtin.unrealized_conversion_cast %[[AS_I64_2]] : tensor<i64> to !prim.int
func.func @rounding(%f: !prim.float) -> (!prim.int, !prim.int) {
  %floor = aten.floor.float(%f) : !prim.int
  %ceil = aten.ceil.float(%f) : !prim.int
  return %floor, %ceil : !prim.int, !prim.int
}

// CHECK-LABEL: @logarithm_with_base(
// CHECK:       %[[F:.*]] = builtin.unrealized_conversion_cast %f
// CHECK:       %[[BASE:.*]] = builtin.unrealized_conversion_cast %base
// CHECK:       %[[F_LOG:.*]] = onnx.Log(%[[F]])
// CHECK:       %[[BASE_LOG:.*]] = onnx.Log(%[[BASE]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[F_LOG]], %[[BASE_LOG]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[QUOTIENT]] : tensor<f64> to !prim.float
func.func @logarithm_with_base(%f: !prim.float, %base: !prim.float) -> !prim.float {
  %y = aten.log.float_float(%f, %base) : !prim.float
  return %y : !prim.float
}

// A Python float is an f64, also in the lowerings for tensors.
// CHECK-LABEL: @as_for_tensors(
// CHECK:       %[[F:.*]] = builtin.unrealized_conversion_cast %f
// CHECK:       %[[TANH:.*]] = onnx.Tanh(%[[F]])
// CHECK:       %tanh = builtin.unrealized_conversion_cast %[[TANH]] : tensor<f64> to !prim.float
// CHECK:       %[[F2:.*]] = builtin.unrealized_conversion_cast %f
// CHECK:       %[[G:.*]] = builtin.unrealized_conversion_cast %g
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%[[F2]], %[[G]]) {fmod = 1}
// CHECK:       %fmod = builtin.unrealized_conversion_cast %[[REMAINDER]] : tensor<f64> to !prim.float
func.func @as_for_tensors(%f: !prim.float, %g: !prim.float) -> (!prim.float, !prim.float) {
  %tanh = aten.tanh.float(%f) : !prim.float
  %fmod = aten.fmod.float(%f, %g) : !prim.float
  return %tanh, %fmod : !prim.float, !prim.float
}

// CHECK-LABEL: @square(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[N]], %[[N]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PRODUCT]] : tensor<i64> to !prim.int
func.func @square(%n: !prim.int) -> !prim.int {
  %b = prim.constant 2 : !prim.int
  %y = aten.pow.int_to_int(%n, %b) : !prim.int
  return %y : !prim.int
}

// Mod has the sign of the divisor, so taking it off first makes Div round down.
// CHECK-LABEL: @divmod(
// CHECK:       %[[M:.*]] = builtin.unrealized_conversion_cast %m
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%[[M]], %[[N]]) : tensor<i64>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[M]], %[[REMAINDER]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[DIFFERENCE]], %[[N]])
// CHECK:       %quotient = builtin.unrealized_conversion_cast %[[QUOTIENT]] : tensor<i64> to !prim.int
// CHECK:       %remainder = builtin.unrealized_conversion_cast %[[REMAINDER]] : tensor<i64> to !prim.int
func.func @divmod(%m: !prim.int, %n: !prim.int) -> (!prim.int, !prim.int) {
  %quotient, %remainder = aten.divmod.int(%m, %n) : !prim.int, !prim.int
  return %quotient, %remainder : !prim.int, !prim.int
}

// CHECK-LABEL: @range_length(
// CHECK:       %[[START:.*]] = builtin.unrealized_conversion_cast %start
// CHECK:       %[[STOP:.*]] = builtin.unrealized_conversion_cast %stop
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[STOP]], %[[START]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[DIFFERENCE]], %[[ZERO]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[MAX]], %[[TWO]])
// CHECK:       %[[MAX2:.*]] = onnx.Max(%[[SUM]], %[[ZERO]])
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%[[MAX2]], %[[STEP]]) : tensor<i64>
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%[[MAX2]], %[[REMAINDER]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[DIFFERENCE2]], %[[STEP]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[QUOTIENT]] : tensor<i64> to !prim.int
func.func @range_length(%start: !prim.int, %stop: !prim.int) -> !prim.int {
  %step = prim.constant 3 : !prim.int
  %y = aten.__range_length(%start, %stop, %step) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @range_length_downwards(
// CHECK:       %y = prim.constant 5
func.func @range_length_downwards() -> !prim.int {
  %lo = prim.constant 9 : !prim.int
  %hi = prim.constant 0 : !prim.int
  %step = prim.constant -2 : !prim.int
  %y = aten.__range_length(%lo, %hi, %step) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @derive_index(
// CHECK:       %[[TRIP:.*]] = builtin.unrealized_conversion_cast %trip
// CHECK:       %[[START:.*]] = builtin.unrealized_conversion_cast %start
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[TRIP]], %[[STEP]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[START]], %[[PRODUCT]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SUM]] : tensor<i64> to !prim.int
func.func @derive_index(%trip: !prim.int, %start: !prim.int) -> !prim.int {
  %step = prim.constant 3 : !prim.int
  %y = aten.__derive_index(%trip, %start, %step) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @int_of_float(
// CHECK:       %[[F:.*]] = builtin.unrealized_conversion_cast %f
// CHECK:       %[[F_I64:.*]] = onnx.Cast(%[[F]]) {to = 7} : tensor<i64>
// CHECK:       %y = builtin.unrealized_conversion_cast %[[F_I64]] : tensor<i64> to !prim.int
func.func @int_of_float(%f: !prim.float) -> !prim.int {
  %y = aten.Int.float(%f) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @number_of_tensor(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[0] []>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<f32>
// CHECK:       %[[AS_F64:.*]] = onnx.Cast(%[[X_RESHAPED]]) {to = 11} : tensor<f64>
// CHECK:       %y = builtin.unrealized_conversion_cast %[[AS_F64]] : tensor<f64> to !prim.float
func.func @number_of_tensor(%x: tensor<1x1xf32>) -> !prim.float {
  %y = aten.Float.Tensor(%x) : !prim.float
  return %y : !prim.float
}

// CHECK-LABEL: @tensor_of_number(
// CHECK:       %y = builtin.unrealized_conversion_cast %n : !prim.int to tensor<i64>
func.func @tensor_of_number(%n: !prim.int) -> !prim.tensor {
  %y = prim.NumToTensor.Scalar(%n) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @sizes(
// CHECK:       %[[X_SHAPE:.*]] = onnx.Shape(%x) : tensor<2xi64>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[X_SHAPE]], %[[INDICES]]) : tensor<i64>
// CHECK:       %open = builtin.unrealized_conversion_cast %[[PICKED]] : tensor<i64> to !prim.int
// CHECK:       %known = prim.constant 5
func.func @sizes(%x: tensor<?x5xf32>) -> (!prim.int, !prim.int) {
  %dim = prim.constant 0 : !prim.int
  %open = aten.size.int(%x, %dim) : !prim.int
  %dim2 = prim.constant -1 : !prim.int
  %known = aten.size.int(%x, %dim2) : !prim.int
  return %open, %known : !prim.int, !prim.int
}

// CHECK-LABEL: @size_along_any_axis(
// CHECK:       %[[DIM:.*]] = builtin.unrealized_conversion_cast %dim
// CHECK:       %[[TABLE:.*]] = onnx.Constant #prim.dense<i64[2] [4, 5]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[TABLE]], %[[DIM]]) : tensor<i64>
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PICKED]] : tensor<i64> to !prim.int
func.func @size_along_any_axis(%x: tensor<4x5xf32>, %dim: !prim.int) -> !prim.int {
  %y = aten.size.int(%x, %dim) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @all_sizes(
// CHECK:       %[[KNOWN:.*]] = prim.constant 4
// CHECK:       %[[KNOWN2:.*]] = prim.constant 5
// CHECK:       %y = prim.list(%[[KNOWN]], %[[KNOWN2]]) : !prim.list<!prim.int>
func.func @all_sizes(%x: tensor<4x5xf32>) -> !prim.list<!prim.int> {
  %y = aten.size(%x) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @len(
// CHECK:       %y = prim.constant 4
func.func @len(%x: tensor<4x5xf32>) -> !prim.int {
  %y = aten.len.Tensor(%x) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @numel(
// CHECK:       %y = prim.constant 20
func.func @numel(%x: tensor<4x5xf32>) -> !prim.int {
  %y = aten.numel(%x) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @rank(
// CHECK:       %known = prim.constant 2
// CHECK:       %[[UNRANKED_SHAPE:.*]] = onnx.Shape(%unranked) : tensor<?xi64>
// CHECK:       %[[COUNT:.*]] = onnx.Size(%[[UNRANKED_SHAPE]])
// CHECK:       %open = builtin.unrealized_conversion_cast %[[COUNT]] : tensor<i64> to !prim.int
func.func @rank(%x: tensor<4x5xf32>, %unranked: tensor<*xf32>) -> (!prim.int, !prim.int) {
  %known = aten.dim(%x) : !prim.int
  %open = aten.dim(%unranked) : !prim.int
  return %known, %open : !prim.int, !prim.int
}

// CHECK-LABEL: @to_list(
// CHECK:       %[[X_I64:.*]] = onnx.Cast(%x) {to = 7} : tensor<4xi64>
// CHECK:       %y = builtin.unrealized_conversion_cast %[[X_I64]] : tensor<4xi64> to !prim.list<!prim.int>
func.func @to_list(%x: tensor<4xi32>) -> !prim.list<!prim.int> {
  %y = aten._tensor_to_list(%x) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @factorial(
// CHECK:       %y = prim.constant 120
func.func @factorial() -> !prim.int {
  %a = prim.constant 5 : !prim.int
  %y = aten.factorial.int(%a) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @size_of_unknown_rank(
// CHECK:       %[[X_SHAPE:.*]] = onnx.Shape(%x) : tensor<?xi64>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[X_SHAPE]], %[[INDICES]]) : tensor<i64>
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PICKED]] : tensor<i64> to !prim.int
func.func @size_of_unknown_rank(%x: tensor<*xf32>) -> !prim.int {
  %dim = prim.constant -1 : !prim.int
  %y = aten.size.int(%x, %dim) : !prim.int
  return %y : !prim.int
}

// -----

func.func @refused(%n: !prim.int, %x: tensor<4xf32>) {
  // expected-error @+1 {{its operands must be known when converting}}
  %0 = aten.factorial.int(%n) : !prim.int
  %step = prim.constant 0 : !prim.int
  // expected-error @+1 {{the step of a range is 0}}
  %1 = aten.__range_length(%n, %n, %step) : !prim.int
  // expected-error @+1 {{a tensor of type f32[4] is not one number}}
  %2 = aten.item(%x) : !prim.number
  return
}
