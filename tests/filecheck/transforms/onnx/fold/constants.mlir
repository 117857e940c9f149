// The weights refer to this very file, and would fail their checksums if they were read.
// RUN: torchdown-opt %s -p 'onnx-fold{limit=8},onnx-dce' --weights %s | filecheck %s

// CHECK-LABEL: @too_large_or_undefined
func.func @too_large_or_undefined() -> (tensor<99xf32>, tensor<1xi64>, tensor<i64>) {
  // CHECK: onnx.Expand
  // CHECK: onnx.Div
  // CHECK: onnx.Cast
  %nan = onnx.Constant #prim.dense<f32[] [nan]> : tensor<f32>
  %size = onnx.Constant #prim.dense<i64[1] [99]> : tensor<1xi64>
  %zero = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %a = onnx.Expand(%nan, %size) : tensor<99xf32>
  %b = onnx.Div(%size, %zero) : tensor<1xi64>
  %c = onnx.Cast(%nan) {to = 7} : tensor<i64>
  return %a, %b, %c : tensor<99xf32>, tensor<1xi64>, tensor<i64>
}

// CHECK-LABEL: @the_file_would_grow
func.func @the_file_would_grow(%ids: tensor<2xi64>) -> (tensor<2x4xf32>, tensor<4x3xf32>, tensor<3x4xf64>) {
  // CHECK: onnx.Transpose
  // CHECK: onnx.Cast
  %tied = onnx.Constant #prim.weight<f32[3,4] "constants.mlir" offset 0 size 48 crc 0> : tensor<3x4xf32>
  %narrow = onnx.Constant #prim.weight<f32[3,4] "constants.mlir" offset 48 size 48 crc 0> : tensor<3x4xf32>
  %rows = onnx.Gather(%tied, %ids) : tensor<2x4xf32>
  %t = onnx.Transpose(%tied) : tensor<4x3xf32>
  %wide = onnx.Cast(%narrow) {to = 11} : tensor<3x4xf64>
  return %rows, %t, %wide : tensor<2x4xf32>, tensor<4x3xf32>, tensor<3x4xf64>
}

// CHECK-LABEL: @chain_folds_in_one_run
func.func @chain_folds_in_one_run() -> tensor<2xf32> {
  // CHECK-NEXT: onnx.Constant #prim.dense<f32[2] [-1.0, -5.0]>
  // CHECK-NEXT: return
  %values = onnx.Constant #prim.dense<f32[2] [1.0, 7.0]> : tensor<2xf32>
  %five = onnx.Constant #prim.dense<f32[] [5.0]> : tensor<f32>
  %same = onnx.Identity(%values) : tensor<2xf32>
  %clipped = onnx.Min(%same, %five) : tensor<2xf32>
  %y = onnx.Neg(%clipped) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @one_operand_is_no_constant
func.func @one_operand_is_no_constant(%bound: tensor<f32>) -> tensor<2xf32> {
  // CHECK: onnx.Min(%values, %bound)
  %values = onnx.Constant #prim.dense<f32[2] [1.0, 7.0]> : tensor<2xf32>
  %y = onnx.Min(%values, %bound) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// ONNX Runtime passes on the result of an f16 Exp unrounded.
// CHECK-LABEL: @inexact_only_in_f16
func.func @inexact_only_in_f16() -> (tensor<f16>, tensor<f16>, tensor<f32>) {
  %half = onnx.Constant #prim.dense<f16[] [1.0]> : tensor<f16>
  %single = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  // CHECK:      %a = onnx.Exp(%half)
  // CHECK-NEXT: %b = onnx.Constant #prim.dense<f16[] [-1.0]>
  // CHECK-NEXT: %c = onnx.Constant #prim.dense<f32[] [2.718
  %a = onnx.Exp(%half) : tensor<f16>
  %b = onnx.Neg(%half) : tensor<f16>
  %c = onnx.Exp(%single) : tensor<f32>
  return %a, %b, %c : tensor<f16>, tensor<f16>, tensor<f32>
}

// CHECK-LABEL: @split_of_a_constant
func.func @split_of_a_constant() -> (tensor<2x1xf32>, tensor<2x2xf32>) {
  // CHECK-NEXT: %left = onnx.Constant #prim.dense<f32[2,1] [1.0, 4.0]>
  // CHECK-NEXT: %right = onnx.Constant #prim.dense<f32[2,2] [2.0, 3.0, 5.0, 6.0]>
  %whole = onnx.Constant #prim.dense<f32[2,3] [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]> : tensor<2x3xf32>
  %lengths = onnx.Constant #prim.dense<i64[2] [1, 2]> : tensor<2xi64>
  %left, %right = onnx.Split(%whole, %lengths) {axis = -1} : tensor<2x1xf32>, tensor<2x2xf32>
  return %left, %right : tensor<2x1xf32>, tensor<2x2xf32>
}

// CHECK-LABEL: @split_at_unknown_places
func.func @split_at_unknown_places(%lengths: tensor<2xi64>) -> tensor<?xf32> {
  // CHECK: onnx.Split(%whole, %lengths)
  %whole = onnx.Constant #prim.dense<f32[2] [1.0, 2.0]> : tensor<2xf32>
  %left, %right = onnx.Split(%whole, %lengths) : tensor<?xf32>, tensor<?xf32>
  return %left : tensor<?xf32>
}

// CHECK-LABEL: @parts_of_a_weight_refer_to_its_bytes
func.func @parts_of_a_weight_refer_to_its_bytes() -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  // CHECK-NEXT: %query = onnx.Constant #prim.weight<f32[2,4] "{{.*}}" offset 0 size 64 crc 0x00000000>
  // CHECK-NEXT: %key = onnx.Constant #prim.weight<f32[2,4] {{.*}} start 8
  %both = onnx.Constant #prim.weight<f32[4,4] "constants.mlir" offset 0 size 64 crc 0> : tensor<4x4xf32>
  %query, %key = onnx.Split(%both) {num_outputs = 2} : tensor<2x4xf32>, tensor<2x4xf32>
  return %query, %key : tensor<2x4xf32>, tensor<2x4xf32>
}

// CHECK-LABEL: @split_of_a_weight_that_is_needed_whole
func.func @split_of_a_weight_that_is_needed_whole() -> (tensor<2x4xf32>, tensor<4x4xf32>) {
  // CHECK: onnx.Split(%both)
  %both = onnx.Constant #prim.weight<f32[4,4] "constants.mlir" offset 0 size 64 crc 0> : tensor<4x4xf32>
  %query, %key = onnx.Split(%both) {num_outputs = 2} : tensor<2x4xf32>, tensor<2x4xf32>
  return %query, %both : tensor<2x4xf32>, tensor<4x4xf32>
}

// Strides can skip columns, but cannot run backward.
// CHECK-LABEL: @slices_of_a_weight
func.func @slices_of_a_weight() -> (tensor<4x2xf32>, tensor<2x4xf32>) {
  %w = onnx.Constant #prim.weight<f32[4,4] "constants.mlir" offset 0 size 64 crc 0> : tensor<4x4xf32>
  %zero = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %two = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %four = onnx.Constant #prim.dense<i64[1] [4]> : tensor<1xi64>
  %back = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  // CHECK-NEXT: %odd = onnx.Constant #prim.weight<f32[4,2] {{.*}} start 1 strides [4,2]>
  %odd = onnx.Slice(%w, %one, %four, %one, %two) : tensor<4x2xf32>
  // CHECK-NEXT: %reversed = onnx.Constant #prim.computed<f32[2,4] Slice(#prim.weight<{{.*}} [2]>, {{.*}} [0]>, {{.*}} [0]>, {{.*}} [-1]>)
  %reversed = onnx.Slice(%w, %two, %zero, %zero, %back) : tensor<2x4xf32>
  return %odd, %reversed : tensor<4x2xf32>, tensor<2x4xf32>
}

// CHECK-LABEL: @only_a_contiguous_weight_reshapes_in_place
func.func @only_a_contiguous_weight_reshapes_in_place() -> (tensor<1x12xf32>, tensor<1x12xf32>) {
  %plain = onnx.Constant #prim.weight<f32[3,4] "constants.mlir" offset 0 size 48 crc 0> : tensor<3x4xf32>
  %strided = onnx.Constant #prim.weight<f32[3,4] "constants.mlir" offset 0 size 48 crc 0 strides [1,3]> : tensor<3x4xf32>
  // CHECK-NEXT: %a = onnx.Constant #prim.weight<f32[1,12] {{.*}} crc 0x00000000>
  // CHECK-NEXT: %b = onnx.Constant #prim.computed<f32[1,12] Flatten(#prim.weight<{{.*}} strides [1,3]>)
  %a = onnx.Flatten(%plain) {axis = 0} : tensor<1x12xf32>
  %b = onnx.Flatten(%strided) {axis = 0} : tensor<1x12xf32>
  return %a, %b : tensor<1x12xf32>, tensor<1x12xf32>
}

// An op that fails must stay, since it may lie in a branch that is never taken.
// CHECK-LABEL: @gather_from_a_weight_must_be_in_range
func.func @gather_from_a_weight_must_be_in_range() -> (tensor<2x4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %table = onnx.Constant #prim.weight<f32[3,4] "constants.mlir" offset 0 size 48 crc 0> : tensor<3x4xf32>
  %ends = onnx.Constant #prim.dense<i64[2] [-3, 2]> : tensor<2xi64>
  %above = onnx.Constant #prim.dense<i64[] [3]> : tensor<i64>
  %below = onnx.Constant #prim.dense<i64[] [-4]> : tensor<i64>
  // CHECK:      %a = onnx.Constant #prim.computed<f32[2,4] Gather(
  // CHECK-NEXT: %b = onnx.Gather(%other, %above)
  // CHECK-NEXT: %c = onnx.Gather(%other, %below)
  %other = onnx.Constant #prim.weight<f32[3,4] "constants.mlir" offset 48 size 48 crc 0> : tensor<3x4xf32>
  %a = onnx.Gather(%table, %ends) : tensor<2x4xf32>
  %b = onnx.Gather(%other, %above) : tensor<4xf32>
  %c = onnx.Gather(%other, %below) : tensor<4xf32>
  return %a, %b, %c : tensor<2x4xf32>, tensor<4xf32>, tensor<4xf32>
}

// The weight may hold a 0 to divide by, or an index that is out of range.
// CHECK-LABEL: @unread_integers_are_only_moved
func.func @unread_integers_are_only_moved() -> (tensor<99xi64>, tensor<99xf32>, tensor<99x1xi64>) {
  %divisors = onnx.Constant #prim.weight<i64[99] "constants.mlir" offset 0 size 792 crc 0> : tensor<99xi64>
  %indices = onnx.Constant #prim.weight<i64[99] "constants.mlir" offset 0 size 792 crc 0> : tensor<99xi64>
  %moved = onnx.Constant #prim.weight<i64[99] "constants.mlir" offset 0 size 792 crc 0> : tensor<99xi64>
  %table = onnx.Constant #prim.dense<f32[2] [1.0, 2.0]> : tensor<2xf32>
  // CHECK:      %a = onnx.Div(%divisors, %divisors)
  // CHECK-NEXT: %b = onnx.GatherElements(%table, %indices)
  // CHECK-NEXT: %c = onnx.Constant #prim.weight<i64[99,1]
  %a = onnx.Div(%divisors, %divisors) : tensor<99xi64>
  %b = onnx.GatherElements(%table, %indices) : tensor<99xf32>
  %c = onnx.Flatten(%moved) : tensor<99x1xi64>
  return %a, %b, %c : tensor<99xi64>, tensor<99xf32>, tensor<99x1xi64>
}

// The weight has two readers, but both fold in the end, and its shape needs no elements.
// CHECK-LABEL: @weight_divided_by_its_norm
func.func @weight_divided_by_its_norm() -> (tensor<12xf32>, tensor<1xi64>) {
  // CHECK-NEXT: %y = onnx.Constant #prim.computed<f32[12] Div(#prim.weight<{{.*}}, #prim.computed<f32[1] ReduceSum(
  // CHECK-NEXT: %shape = onnx.Constant #prim.dense<i64[1] [12]>
  %w = onnx.Constant #prim.weight<f32[12] "constants.mlir" offset 0 size 48 crc 0> : tensor<12xf32>
  %norm = onnx.ReduceSum(%w) : tensor<1xf32>
  %y = onnx.Div(%w, %norm) : tensor<12xf32>
  %shape = onnx.Shape(%w) : tensor<1xi64>
  return %y, %shape : tensor<12xf32>, tensor<1xi64>
}

// CHECK-LABEL: @small_excerpt_of_a_weight_that_is_needed_whole
func.func @small_excerpt_of_a_weight_that_is_needed_whole() -> (tensor<f32>, tensor<16xf32>) {
  // CHECK: %first = onnx.Constant #prim.computed<f32[] Gather(
  %w = onnx.Constant #prim.weight<f32[16] "constants.mlir" offset 0 size 64 crc 0> : tensor<16xf32>
  %zero = onnx.Constant #prim.dense<i64[] [0]> : tensor<i64>
  %first = onnx.Gather(%w, %zero) : tensor<f32>
  return %first, %w : tensor<f32>, tensor<16xf32>
}

// However small they are, tied weights stay one tensor. A constant without a name is no weight.
// CHECK-LABEL: @tied_weight_is_not_transposed
func.func @tied_weight_is_not_transposed() -> (tensor<1x2xf32>, tensor<2x1xf32>, tensor<1x2xf32>, tensor<2x1xf32>) {
  %tied = onnx.Constant #prim.dense<f32[1,2] [1.0, 2.0]> {name = "embed.weight"} : tensor<1x2xf32>
  %plain = onnx.Constant #prim.dense<f32[1,2] [3.0, 4.0]> : tensor<1x2xf32>
  // CHECK:      %a = onnx.Transpose(%tied)
  // CHECK-NEXT: %b = onnx.Constant #prim.dense<f32[2,1] [3.0, 4.0]>
  %a = onnx.Transpose(%tied) : tensor<2x1xf32>
  %b = onnx.Transpose(%plain) : tensor<2x1xf32>
  return %tied, %a, %plain, %b : tensor<1x2xf32>, tensor<2x1xf32>, tensor<1x2xf32>, tensor<2x1xf32>
}

// CHECK-LABEL: @integer_weights_stay_integers
func.func @integer_weights_stay_integers() -> (tensor<2x1xf32>, tensor<2xf32>) {
  // CHECK: %[[LEVELS:.*]] = onnx.Constant #prim.dense<i8[2,1] [1, 2]>
  // CHECK: onnx.Cast(%[[LEVELS]])
  %levels = onnx.Constant #prim.dense<i8[1,2] [1, 2]> {name = "levels"} : tensor<1x2xi8>
  %turned = onnx.Transpose(%levels) : tensor<2x1xi8>
  %a = onnx.Cast(%turned) {to = 1} : tensor<2x1xf32>
  // CHECK: onnx.Constant #prim.dense<f32[2] [3.0, 4.0]>
  %zeros = onnx.Constant #prim.dense<i8[2] [3, 4]> {name = "zeros"} : tensor<2xi8>
  %b = onnx.Cast(%zeros) {to = 1} : tensor<2xf32>
  return %a, %b : tensor<2x1xf32>, tensor<2xf32>
}

// CHECK-LABEL: @quantizing_rounds_to_even_and_saturates
func.func @quantizing_rounds_to_even_and_saturates() -> tensor<2x2xui8> {
  // CHECK-NEXT: onnx.Constant #prim.dense<u8[2,2] [3, 0, 9, 200]>
  %x = onnx.Constant #prim.dense<f32[2,2] [2.5, -9.0, 7.0, inf]> : tensor<2x2xf32>
  %scale = onnx.Constant #prim.dense<f32[2] [1.0, 2.0]> : tensor<2xf32>
  %zero = onnx.Constant #prim.dense<u8[2] [1, 5]> : tensor<2xui8>
  %high = onnx.Constant #prim.dense<u8[] [200]> : tensor<ui8>
  %none = onnx.NoValue() : none
  %levels = onnx.QuantizeLinear(%x, %scale, %zero) {axis = 0} : tensor<2x2xui8>
  %y = onnx.Clip(%levels, %none, %high) : tensor<2x2xui8>
  return %y : tensor<2x2xui8>
}

// The scales are needed as they are too, but they are few.
// CHECK-LABEL: @a_weight_is_quantized_when_written
func.func @a_weight_is_quantized_when_written() -> tensor<8x9xf32> {
  // CHECK: %[[LEVELS:.*]] = onnx.Constant #prim.computed<u8[8,9] QuantizeLinear(#prim.weight<f32[8,9]
  // CHECK: onnx.DequantizeLinear(%[[LEVELS]], %scales)
  %w = onnx.Constant #prim.weight<f32[8,9] "constants.mlir" offset 0 size 288 crc 0> : tensor<8x9xf32>
  %scales = onnx.Constant #prim.weight<f32[9] "constants.mlir" offset 288 size 36 crc 0> : tensor<9xf32>
  %levels = onnx.QuantizeLinear(%w, %scales) : tensor<8x9xui8>
  %y = onnx.DequantizeLinear(%levels, %scales) : tensor<8x9xf32>
  return %y : tensor<8x9xf32>
}
