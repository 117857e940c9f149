// RUN: torchdown-opt %s -p onnx-canonicalize,onnx-dce | filecheck %s

// CHECK-LABEL: @identity_hands_its_type_to_the_op_before
func.func @identity_hands_its_type_to_the_op_before(%x: tensor<?xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: %minus = onnx.Neg(%x) : tensor<4xf32>
  // CHECK-NEXT: return %minus
  %minus = onnx.Neg(%x) : tensor<?xf32>
  %y = onnx.Identity(%minus) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// What holds inside a branch need not hold outside it.
// CHECK-LABEL: @identity_states_a_size_in_a_branch
func.func @identity_states_a_size_in_a_branch(%flag: tensor<i1>, %x: tensor<?xf32>) -> tensor<?xf32> {
  // CHECK-NEXT: %minus = onnx.Neg(%x) : tensor<?xf32>
  %minus = onnx.Neg(%x) : tensor<?xf32>
  %y = onnx.If(%flag) ({
    // CHECK: onnx.Identity(%minus) : tensor<4xf32>
    %four = onnx.Identity(%minus) : tensor<4xf32>
    onnx.Yield(%four)
  }, {
    onnx.Yield(%x)
  }) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @dropout_goes_only_at_inference_and_without_a_mask
func.func @dropout_goes_only_at_inference_and_without_a_mask(%x: tensor<4xf32>, %rate: tensor<f32>, %training: tensor<i1>) -> (tensor<4xf32>, tensor<4xi1>) {
  // CHECK-NEXT: %b = onnx.Dropout(%x, %rate, %training)
  // CHECK-NEXT: %c, %mask = onnx.Dropout(%b)
  %a = onnx.Dropout(%x, %rate) : tensor<4xf32>
  %b = onnx.Dropout(%a, %rate, %training) : tensor<4xf32>
  %c, %mask = onnx.Dropout(%b) : tensor<4xf32>, tensor<4xi1>
  return %c, %mask : tensor<4xf32>, tensor<4xi1>
}

// CHECK-LABEL: @sizes_are_equal_only_by_name
func.func @sizes_are_equal_only_by_name(%named: tensor<?xf32, ["n"]>, %unnamed: tensor<?xf32>, %counts: tensor<1xi64>) -> (tensor<?xf32, ["n"]>, tensor<?xf32>) {
  // CHECK-NEXT: %b = onnx.Tile(%unnamed, %counts)
  // CHECK-NEXT: return %named, %b
  %a = onnx.Tile(%named, %counts) : tensor<?xf32, ["n"]>
  %b = onnx.Tile(%unnamed, %counts) : tensor<?xf32>
  return %a, %b : tensor<?xf32, ["n"]>, tensor<?xf32>
}

// CHECK-LABEL: @repeating_once
func.func @repeating_once(%x: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<1x?xf32>) {
  %once = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %twice = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %new_axis = onnx.Constant #prim.dense<i64[2] [1, 1]> : tensor<2xi64>
  // CHECK:      %b = onnx.Tile(%x, %twice)
  // CHECK-NEXT: %c = onnx.Expand(%x, %new_axis)
  // CHECK-NEXT: return %x, %b, %c
  %a = onnx.Tile(%x, %once) : tensor<?xf32>
  %b = onnx.Tile(%x, %twice) : tensor<?xf32>
  %c = onnx.Expand(%x, %new_axis) : tensor<1x?xf32>
  return %a, %b, %c : tensor<?xf32>, tensor<?xf32>, tensor<1x?xf32>
}

// The second Pad keeps the shape, but shifts the elements.
// CHECK-LABEL: @padding_nothing
func.func @padding_nothing(%x: tensor<4xf32>, %unknown: tensor<2xi64>) -> tensor<?xf32> {
  %nothing = onnx.Constant #prim.dense<i64[2] [0, 0]> : tensor<2xi64>
  %shift = onnx.Constant #prim.dense<i64[2] [1, -1]> : tensor<2xi64>
  // CHECK:      %b = onnx.Pad(%x, %shift)
  // CHECK-NEXT: %c = onnx.Pad(%b, %unknown)
  %a = onnx.Pad(%x, %nothing) : tensor<4xf32>
  %b = onnx.Pad(%a, %shift) : tensor<4xf32>
  %c = onnx.Pad(%b, %unknown) : tensor<?xf32>
  return %c : tensor<?xf32>
}

// CHECK-LABEL: @splitting_in_one
func.func @splitting_in_one(%x: tensor<4xf32>) -> tensor<2xf32> {
  // CHECK-NEXT: %left, %right = onnx.Split(%x)
  %whole = onnx.Split(%x) {num_outputs = 1} : tensor<4xf32>
  %left, %right = onnx.Split(%whole) {num_outputs = 2} : tensor<2xf32>, tensor<2xf32>
  return %left : tensor<2xf32>
}

// The order matters: these two do not commute. Without `perm`, a Transpose reverses the axes.
// CHECK-LABEL: @transposes_compose
func.func @transposes_compose(%x: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  // CHECK-NEXT: %y = onnx.Transpose(%x) {perm = [2, 0, 1]}
  %swapped = onnx.Transpose(%x) {perm = [1, 0, 2]} : tensor<3x2x4xf32>
  %y = onnx.Transpose(%swapped) : tensor<4x2x3xf32>
  return %y : tensor<4x2x3xf32>
}

// CHECK-LABEL: @transpose_of_an_unknown_rank
func.func @transpose_of_an_unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  // CHECK: %y = onnx.Transpose(%reversed)
  %reversed = onnx.Transpose(%x) : tensor<*xf32>
  %y = onnx.Transpose(%reversed) {perm = [1, 0]} : tensor<*xf32>
  return %y : tensor<*xf32>
}

// Without axes, a Squeeze also takes those that the input had.
// CHECK-LABEL: @squeeze_undoes_only_the_same_axes
func.func @squeeze_undoes_only_the_same_axes(%x: tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) {
  %first = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %last = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %more = onnx.Unsqueeze(%x, %first) : tensor<*xf32>
  // CHECK:      %b = onnx.Squeeze(%more, %last)
  // CHECK-NEXT: %c = onnx.Squeeze(%more)
  // CHECK-NEXT: return %x, %b, %c
  %a = onnx.Squeeze(%more, %first) : tensor<*xf32>
  %b = onnx.Squeeze(%more, %last) : tensor<*xf32>
  %c = onnx.Squeeze(%more) : tensor<*xf32>
  return %a, %b, %c : tensor<*xf32>, tensor<*xf32>, tensor<*xf32>
}

// The second Unsqueeze moves the axis that the first has added.
// CHECK-LABEL: @unsqueezes_merge
func.func @unsqueezes_merge(%x: tensor<?x?xf32>) -> tensor<1x?x1x?xf32> {
  // CHECK-NEXT: %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 2]>
  // CHECK-NEXT: %y = onnx.Unsqueeze(%x, %[[AXES]])
  %middle = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %first = onnx.Constant #prim.dense<i64[1] [-4]> : tensor<1xi64>
  %more = onnx.Unsqueeze(%x, %middle) : tensor<?x1x?xf32>
  %y = onnx.Unsqueeze(%more, %first) : tensor<1x?x1x?xf32>
  return %y : tensor<1x?x1x?xf32>
}

// CHECK-LABEL: @unsqueeze_at_an_unknown_axis
func.func @unsqueeze_at_an_unknown_axis(%x: tensor<?xf32>, %axis: tensor<1xi64>) -> tensor<1x?x?xf32> {
  // CHECK: %y = onnx.Unsqueeze(%more, %first)
  %first = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %more = onnx.Unsqueeze(%x, %axis) : tensor<?x?xf32>
  %y = onnx.Unsqueeze(%more, %first) : tensor<1x?x?xf32>
  return %y : tensor<1x?x?xf32>
}

// CHECK-LABEL: @reshaped_there_and_back
func.func @reshaped_there_and_back(%x: tensor<2x3xf32>, %shape: tensor<2xi64>) -> tensor<2x3xf32> {
  // CHECK-NEXT: return %x
  %flat = onnx.Flatten(%x) {axis = 0} : tensor<1x6xf32>
  %y = onnx.Reshape(%flat, %shape) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// In a constant target, 0 copies a size and -1 takes what is left.
// CHECK-LABEL: @constant_targets
func.func @constant_targets(%x: tensor<?x6xf32, ["n", ""]>, %s: tensor<3xi64>, %t: tensor<2xi64>) -> (tensor<?x2x3xf32, ["n", "", ""]>, tensor<?x3xf32, ["2*n", ""]>) {
  // CHECK-NEXT: %[[COPYING:.*]] = onnx.Constant #prim.dense<i64[3] [0, 2, 3]>
  // CHECK-NEXT: %a = onnx.Reshape(%x, %[[COPYING]]) :
  %a = onnx.Reshape(%x, %s) {allowzero = 1} : tensor<?x2x3xf32, ["n", "", ""]>
  // CHECK-NEXT: %[[OPEN:.*]] = onnx.Constant #prim.dense<i64[2] [-1, 3]>
  // CHECK-NEXT: %b = onnx.Reshape(%x, %[[OPEN]]) :
  %b = onnx.Reshape(%a, %t) {allowzero = 1} : tensor<?x3xf32, ["2*n", ""]>
  return %a, %b : tensor<?x2x3xf32, ["n", "", ""]>, tensor<?x3xf32, ["2*n", ""]>
}

// [0, -1] would fail where n is 0.
// CHECK-LABEL: @target_of_a_tensor_that_may_be_empty
func.func @target_of_a_tensor_that_may_be_empty(%x: tensor<?x?x2xf32, ["n", "m", ""]>, %shape: tensor<2xi64>) -> tensor<?x?xf32, ["n", "2*m"]> {
  // CHECK-NEXT: onnx.Reshape(%x, %shape) {allowzero = 1}
  %y = onnx.Reshape(%x, %shape) {allowzero = 1} : tensor<?x?xf32, ["n", "2*m"]>
  return %y : tensor<?x?xf32, ["n", "2*m"]>
}

// A 0 in the target would copy the 3.
// CHECK-LABEL: @target_with_a_real_zero
func.func @target_with_a_real_zero(%x: tensor<3x0xf32>) -> tensor<0x0x2xf32> {
  // CHECK: onnx.Reshape(%x, %shape) {allowzero = 1}
  %shape = onnx.Constant #prim.dense<i64[3] [0, 0, 2]> : tensor<3xi64>
  %y = onnx.Reshape(%x, %shape) {allowzero = 1} : tensor<0x0x2xf32>
  return %y : tensor<0x0x2xf32>
}

// CHECK-LABEL: @target_is_known_from_its_elements
func.func @target_is_known_from_its_elements(%x: tensor<?xf32>) -> tensor<?x?xf32> {
  // CHECK-NEXT: %[[TARGET:.*]] = onnx.Constant #prim.dense<i64[2] [-1, 3]>
  // CHECK-NEXT: onnx.Reshape(%x, %[[TARGET]]) :
  %shape = onnx.Constant #prim.dense<i64[2] [-1, 3]> : tensor<2xi64>
  %y = onnx.Reshape(%x, %shape) {allowzero = 1} : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @reshape_skips_another_unless_it_may_copy_its_sizes
func.func @reshape_skips_another_unless_it_may_copy_its_sizes(%x: tensor<?x?x?xf32>, %shape: tensor<3xi64>) -> (tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x?x2xf32>) {
  %copying = onnx.Constant #prim.dense<i64[3] [0, -1, 2]> : tensor<3xi64>
  %flat = onnx.Flatten(%x) {axis = 2} : tensor<?x?xf32>
  // CHECK:      %a = onnx.Reshape(%x, %shape) {allowzero = 1}
  // CHECK-NEXT: %b = onnx.Reshape(%flat, %shape)
  // CHECK-NEXT: %c = onnx.Reshape(%flat, %copying)
  %a = onnx.Reshape(%flat, %shape) {allowzero = 1} : tensor<?x?x?xf32>
  %b = onnx.Reshape(%flat, %shape) : tensor<?x?x?xf32>
  %c = onnx.Reshape(%flat, %copying) : tensor<?x?x2xf32>
  return %a, %b, %c : tensor<?x?x?xf32>, tensor<?x?x?xf32>, tensor<?x?x2xf32>
}

// CHECK-LABEL: @slice_from_start_to_end
func.func @slice_from_start_to_end(%x: tensor<?xf32>) -> tensor<?xf32> {
  %zero = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %two = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %end = onnx.Constant #prim.dense<i64[1] [9223372036854775807]> : tensor<1xi64>
  // CHECK:      %even = onnx.Slice(%x, %zero, %end, %zero, %two)
  // CHECK-NEXT: return %even
  %all = onnx.Slice(%x, %zero, %end) : tensor<?xf32>
  %even = onnx.Slice(%all, %zero, %end, %zero, %two) : tensor<?xf32>
  return %even : tensor<?xf32>
}

// CHECK-LABEL: @slice_of_the_same_shape_may_reverse
func.func @slice_of_the_same_shape_may_reverse(%x: tensor<2xf32>, %unknown: tensor<1xi64>) -> tensor<2xf32> {
  // CHECK-NEXT: %y = onnx.Slice(%x, %unknown, %unknown, %unknown, %unknown)
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %forward = onnx.Slice(%x, %unknown, %unknown, %unknown, %one) : tensor<2xf32>
  %y = onnx.Slice(%forward, %unknown, %unknown, %unknown, %unknown) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @slices_along_different_axes_merge
func.func @slices_along_different_axes_merge(%x: tensor<8x8xf32>) -> tensor<2x3xf32> {
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %two = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %three = onnx.Constant #prim.dense<i64[1] [3]> : tensor<1xi64>
  %last = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  // CHECK-NEXT: %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[2] [1, 2]>
  // CHECK-NEXT: %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[2] [3, -1]>
  // CHECK-NEXT: %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
  // CHECK-NEXT: %[[STEPS:.*]] = onnx.Constant #prim.dense<i64[2] [1, 2]>
  // CHECK-NEXT: %y = onnx.Slice(%x, %[[STARTS]], %[[ENDS]], %[[AXES]], %[[STEPS]])
  %rows = onnx.Slice(%x, %one, %three) : tensor<2x8xf32>
  %y = onnx.Slice(%rows, %two, %last, %last, %two) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// Axis -1 is axis 1.
// CHECK-LABEL: @slices_along_one_axis_stay
func.func @slices_along_one_axis_stay(%x: tensor<8x8xf32>) -> tensor<8x4xf32> {
  // CHECK: %y = onnx.Slice(%inner,
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %last = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %inner = onnx.Slice(%x, %one, %last, %one) : tensor<8x6xf32>
  %y = onnx.Slice(%inner, %one, %last, %last) : tensor<8x4xf32>
  return %y : tensor<8x4xf32>
}

// CHECK-LABEL: @slice_along_an_unknown_axis_stays
func.func @slice_along_an_unknown_axis_stays(%x: tensor<8x8xf32>, %axis: tensor<1xi64>) -> tensor<?x?xf32> {
  // CHECK: %y = onnx.Slice(%inner,
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %last = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %inner = onnx.Slice(%x, %one, %last, %axis) : tensor<?x?xf32>
  %y = onnx.Slice(%inner, %one, %last, %last) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @concats_merge_along_one_axis
func.func @concats_merge_along_one_axis(%a: tensor<1x1xf32>, %b: tensor<1x1xf32>, %row: tensor<1x3xf32>) -> tensor<2x3xf32> {
  // CHECK-NEXT: %three = onnx.Concat(%a, %b, %a) {axis = 1}
  // CHECK-NEXT: %y = onnx.Concat(%three, %row) {axis = 0}
  %two = onnx.Concat(%a, %b) {axis = 1} : tensor<1x2xf32>
  %three = onnx.Concat(%two, %a) {axis = 1} : tensor<1x3xf32>
  %y = onnx.Concat(%three, %row) {axis = 0} : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// A part that is empty along another axis still adds to the size.
// CHECK-LABEL: @empty_parts
func.func @empty_parts(%x: tensor<2x3xf32>, %empty: tensor<0x3xf32>) -> (tensor<2x3xf32>, tensor<0x6xf32>, tensor<0x3xf32>) {
  // CHECK-NEXT: %b = onnx.Concat(%empty, %empty) {axis = 1}
  // CHECK-NEXT: %c = onnx.Concat(%empty, %empty) {axis = 0}
  // CHECK-NEXT: return %x, %b, %c
  %a = onnx.Concat(%empty, %x) {axis = 0} : tensor<2x3xf32>
  %b = onnx.Concat(%empty, %empty) {axis = 1} : tensor<0x6xf32>
  %c = onnx.Concat(%empty, %empty) {axis = 0} : tensor<0x3xf32>
  return %a, %b, %c : tensor<2x3xf32>, tensor<0x6xf32>, tensor<0x3xf32>
}
