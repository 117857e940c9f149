// Results that are a view at some sizes and a copy at others, and questions about strides.
// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// The transposed tensor has the strides 1 and 3. Each axis must have size 1, or the stride of a dense tensor.
// CHECK-LABEL: @contiguous_is_a_view_for_one_row
func.func @contiguous_is_a_view_for_one_row(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
  // CHECK:      %[[OUTER_STRIDE:.*]] = prim.constant 1
  // CHECK-NEXT: %[[INNER_STRIDE:.*]] = prim.constant 3
  // CHECK:      %[[OUTER:.*]] = aten.size.int(%flipped,
  // CHECK:      %[[INNER:.*]] = aten.size.int(%flipped,
  // CHECK-NEXT: prim.constant true
  // CHECK-NEXT: %[[STEP:.*]] = prim.constant 1
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1
  // CHECK-NEXT: %[[IS_SINGLE:.*]] = aten.eq.int(%[[INNER]], %[[ONE]])
  // CHECK-NEXT: %[[IS_DENSE:.*]] = aten.eq.int(%[[INNER_STRIDE]], %[[STEP]])
  // CHECK-NEXT: aten.__or__.bool(%[[IS_SINGLE]], %[[IS_DENSE]])
  // CHECK:      %[[ROW:.*]] = aten.mul.int(%[[STEP]], %[[INNER]])
  // CHECK:      aten.eq.int(%[[OUTER_STRIDE]], %[[ROW]])
  // CHECK:      %[[IS_VIEW:.*]] = aten.__and__.bool
  // CHECK-NEXT: %[[NEW:.*]] = aten.neg(%packed)
  // CHECK:      %[[X:.*]] = prim.if(%[[IS_VIEW]])
  // CHECK-NEXT:   aten.permute(%[[NEW]],
  // CHECK:        prim.yield(%x)
  // CHECK:      return %[[X]]
  %flipped = aten.t(%x) : tensor<3x?xf32, ["", "n"]>
  %packed = aten.contiguous(%flipped) : tensor<3x?xf32, ["", "n"]>
  %same = aten.neg_(%packed) : tensor<3x?xf32, ["", "n"]>
  return %x : tensor<?x3xf32, ["n", ""]>
}

// An axis of the new shape must begin wherever the spacing of the elements changes.
// CHECK-LABEL: @reshape_is_a_view_at_some_sizes
func.func @reshape_is_a_view_at_some_sizes(%x: tensor<?x?xf32, ["n", "m"]>) -> tensor<?x?xf32, ["n", "m"]> {
  // CHECK:      %[[LENGTH:.*]] = aten.size.int(%flat,
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1
  // CHECK-NEXT: %[[ALL:.*]] = aten.mul.int(%[[ONE]], %[[LENGTH]])
  // CHECK-NEXT: prim.constant true
  // CHECK:      %[[SPAN:.*]] = aten.mul.int(%[[INNER:[^,]*]],
  // CHECK-NEXT: %[[CHANGE:.*]] = aten.sub.int(%[[SPAN]], %[[ONE]])
  // CHECK:      %[[IS_LONG:.*]] = prim.min.int
  // CHECK-NEXT: %[[ROW:.*]] = aten.mul.int(%[[ONE]], %[[INNER]])
  // CHECK-NEXT: %[[GAIN:.*]] = aten.mul.int(%[[IS_LONG]], %[[CHANGE]])
  // CHECK-NEXT: %[[EVEN:.*]] = aten.add.int(%[[ONE]], %[[GAIN]])
  // CHECK:      aten.eq.int(%{{.*}}, %[[EVEN]])
  // CHECK:      aten.eq.int(%[[ROW]], %[[ALL]])
  // CHECK:      %[[IS_VIEW:.*]] = aten.__and__.bool
  // CHECK:      prim.if(%[[IS_VIEW]])
  // CHECK-NEXT:   aten.reshape_as(%{{.*}}, %flipped)
  %flipped = aten.t(%x) : tensor<?x?xf32, ["m", "n"]>
  %flat = aten.flatten.using_ints(%flipped) : tensor<?xf32, ["m*n"]>
  %same = aten.neg_(%flat) : tensor<?xf32, ["m*n"]>
  return %x : tensor<?x?xf32, ["n", "m"]>
}

// The stride 3*n is no size of the column, but is computed from one of the tensor that it is a view of.
// CHECK-LABEL: @stride_is_a_product_of_sizes
func.func @stride_is_a_product_of_sizes(%x: tensor<?x?x3xf32, ["m", "n", ""]>) -> tensor<?x?x3xf32, ["m", "n", ""]> {
  // CHECK:      aten.contiguous(%column)
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0
  // CHECK-NEXT: %[[THREE:.*]] = prim.constant 3
  // CHECK-NEXT: %[[AXIS:.*]] = prim.constant 1
  // CHECK-NEXT: %[[N:.*]] = aten.size.int(%x, %[[AXIS]])
  // CHECK-NEXT: %[[TERM:.*]] = aten.mul.int(%[[THREE]], %[[N]])
  // CHECK-NEXT: %[[STRIDE:.*]] = aten.add.int(%[[ZERO]], %[[TERM]])
  // CHECK:      aten.eq.int(%[[STRIDE]],
  // CHECK:      prim.if
  // CHECK-NEXT:   aten.select_scatter(%x,
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %column = aten.select.int(%x, %one, %zero) : tensor<?x3xf32, ["m", ""]>
  %packed = aten.contiguous(%column) : tensor<?x3xf32, ["m", ""]>
  %same = aten.neg_(%packed) : tensor<?x3xf32, ["m", ""]>
  return %x : tensor<?x?x3xf32, ["m", "n", ""]>
}

// CHECK-LABEL: @no_branch_if_the_base_is_not_read
func.func @no_branch_if_the_base_is_not_read(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<3x?xf32, ["", "n"]> {
  // CHECK-NOT:  prim.if
  // CHECK:      %[[NEW:.*]] = aten.neg(%packed)
  // CHECK-NEXT: return %[[NEW]]
  %flipped = aten.t(%x) : tensor<3x?xf32, ["", "n"]>
  %packed = aten.contiguous(%flipped) : tensor<3x?xf32, ["", "n"]>
  %same = aten.neg_(%packed) : tensor<3x?xf32, ["", "n"]>
  return %packed : tensor<3x?xf32, ["", "n"]>
}

// CHECK-LABEL: @certain_to_be_a_copy
func.func @certain_to_be_a_copy(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  // CHECK-NEXT: return %x
  %flipped = aten.t(%x) : tensor<3x2xf32>
  %packed = aten.contiguous(%flipped) : tensor<3x2xf32>
  %same = aten.neg_(%packed) : tensor<3x2xf32>
  return %x : tensor<2x3xf32>
}

// Where it is a view, its windows must not overlap.
// CHECK-LABEL: @windows_that_are_usually_copied
func.func @windows_that_are_usually_copied(%x: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
  // CHECK:      aten.neg(%flat)
  // CHECK:      prim.if(%[[IS_VIEW:[^)]*]])
  // CHECK:        %[[WHERE:.*]] = aten.flatten.using_ints({{.*}} : tensor<?xi64>
  // CHECK:        %[[ONES:.*]] = aten.ones_like(%[[WHERE]])
  // CHECK-NEXT:   %[[MARKS:.*]] = aten.put(%{{.*}}, %[[WHERE]], %[[ONES]])
  // CHECK-NEXT:   %[[REACHED:.*]] = aten.sum(%[[MARKS]])
  // CHECK-NEXT:   %[[COUNT:.*]] = aten.numel(%[[WHERE]])
  // CHECK-NEXT:   aten.eq.Scalar(%[[REACHED]], %[[COUNT]])
  // CHECK:        prim.check({{.*}}must not share memory
  // CHECK:      }, {
  // CHECK:      prim.if(%[[IS_VIEW]])
  // CHECK:        aten.put(%x,
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %windows = aten.unfold(%x, %zero, %two, %one) : tensor<?x2xf32>
  %flat = aten.flatten.using_ints(%windows) : tensor<?xf32>
  %same = aten.neg_(%flat) : tensor<?xf32>
  return %x : tensor<?xf32, ["n"]>
}
