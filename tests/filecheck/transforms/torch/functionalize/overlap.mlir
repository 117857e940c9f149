// Writes that read the memory which they change: they are harmless, checked at run time, or refused.
// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @tensor_is_added_to_itself
func.func @tensor_is_added_to_itself(%x: tensor<3xf32>) -> tensor<3xf32> {
  // CHECK-NEXT: %[[SUM:.*]] = aten.add.Tensor(%x, %x)
  // CHECK-NEXT: return %[[SUM]]
  %same = aten.add_.Tensor(%x, %x) : tensor<3xf32>
  return %x : tensor<3xf32>
}

// CHECK-LABEL: @two_rows_are_apart_or_the_same
func.func @two_rows_are_apart_or_the_same(%x: tensor<?x3xf32>, %i: !prim.int, %j: !prim.int) -> tensor<?x3xf32> {
  // CHECK:      %[[SUM:.*]] = aten.add.Tensor(%target, %source)
  // CHECK-NEXT: %[[BASE:.*]] = aten.select_scatter(%x, %[[SUM]], %zero, %i)
  // CHECK-NEXT: return %[[BASE]]
  %zero = prim.constant 0 : !prim.int
  %target = aten.select.int(%x, %zero, %i) : tensor<3xf32>
  %source = aten.select.int(%x, %zero, %j) : tensor<3xf32>
  %same = aten.add_.Tensor(%target, %source) : tensor<3xf32>
  return %x : tensor<?x3xf32>
}

// CHECK-LABEL: @equal_views_taken_twice
func.func @equal_views_taken_twice(%x: tensor<?xf32>, %start: !prim.int) -> tensor<?xf32> {
  // CHECK-NOT: prim.check
  // CHECK:     return
  %zero = prim.constant 0 : !prim.int
  %target = aten.slice.Tensor(%x, %zero, %start) : tensor<?xf32>
  %source = aten.slice.Tensor(%x, %zero, %start) : tensor<?xf32>
  %same = aten.mul_.Tensor(%target, %source) : tensor<?xf32>
  return %x : tensor<?xf32>
}

// CHECK-LABEL: @reshaped_source_is_in_step
func.func @reshaped_source_is_in_step(%x: tensor<?xf32>) -> tensor<?xf32> {
  // CHECK-NOT: prim.check
  // CHECK:     return
  %zero = prim.constant 0 : !prim.int
  %row = aten.unsqueeze(%x, %zero) : tensor<1x?xf32>
  %same = aten.add_.Tensor(%row, %x) : tensor<1x?xf32>
  return %x : tensor<?xf32>
}

// If the element is among those that are filled, it is assigned to itself.
// CHECK-LABEL: @fill_with_an_element
func.func @fill_with_an_element(%x: tensor<3xf32>, %i: !prim.int) -> tensor<3xf32> {
  // CHECK:      %[[FILLED:.*]] = aten.fill.Tensor(%x, %element)
  // CHECK-NEXT: return %[[FILLED]]
  %zero = prim.constant 0 : !prim.int
  %element = aten.select.int(%x, %zero, %i) : tensor<f32>
  %same = aten.fill_.Tensor(%x, %element) : tensor<3xf32>
  return %x : tensor<3xf32>
}

// Whichever way the branch goes, one is a view of %x and the other of %y.
// CHECK-LABEL: @choices_that_exclude_each_other
func.func @choices_that_exclude_each_other(%x: tensor<3x3xf32>, %y: tensor<3x3xf32>, %flag: !prim.bool) -> tensor<3x3xf32> {
  // CHECK-NOT: prim.check
  // CHECK:     aten.add.Tensor(%target, %flipped)
  // CHECK-NOT: prim.check
  // CHECK:     return
  %target, %source = prim.if(%flag) ({
    prim.yield(%x, %y)
  }, {
    prim.yield(%y, %x)
  }) : tensor<3x3xf32>, tensor<3x3xf32>
  %flipped = aten.t(%source) : tensor<3x3xf32>
  %same = aten.add_.Tensor(%target, %flipped) : tensor<3x3xf32>
  return %x : tensor<3x3xf32>
}

// The first two rows are apart from the last two, unless there are few. One column stands for all of them.
// CHECK-LABEL: @apart_at_large_sizes
func.func @apart_at_large_sizes(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
  // CHECK:      %[[LINE:.*]] = aten.arange(
  // CHECK:      %[[WRITTEN:.*]] = aten.slice.Tensor(%[[LINE]], %{{.*}}, %last)
  // CHECK:      %[[READ:.*]] = aten.slice.Tensor(%{{.*}}, %{{.*}}, %zero, %two)
  // CHECK:      %[[CHANGES:.*]] = aten.ne.Tensor(%[[WRITTEN]], %[[READ]])
  // CHECK-NEXT: %[[MARKS:.*]] = aten.put(%{{.*}}, %[[WRITTEN]], %[[CHANGES]])
  // CHECK-NEXT: %[[SPOILED:.*]] = aten.take(%[[MARKS]], %[[READ]])
  // CHECK-NEXT: %[[LATE:.*]] = aten.lt.Tensor(%[[READ]], %[[WRITTEN]])
  // CHECK-NEXT: %[[BOTH:.*]] = aten.logical_and(%[[SPOILED]], %[[LATE]])
  // CHECK-NEXT: %[[ANY:.*]] = aten.any(%[[BOTH]])
  // CHECK-NEXT: %[[NONE:.*]] = aten.logical_not(%[[ANY]])
  // CHECK-NEXT: %[[HOLDS:.*]] = aten.Bool.Tensor(%[[NONE]])
  // CHECK-NEXT: prim.check(%[[HOLDS]]) {message = "a write in place must not change an operand before reading it"}
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %last = prim.constant -2 : !prim.int
  %all = aten.slice.Tensor(%x, %one) : tensor<?x3xf32, ["n", ""]>
  %tail = aten.slice.Tensor(%all, %zero, %last) : tensor<?x3xf32>
  %head = aten.slice.Tensor(%x, %zero, %zero, %two) : tensor<?x3xf32>
  %same = aten.copy_(%tail, %head) : tensor<?x3xf32>
  return %x : tensor<?x3xf32, ["n", ""]>
}

// Only on one side of the branch do the two lie in one tensor.
// CHECK-LABEL: @check_under_a_condition
func.func @check_under_a_condition(%x: tensor<?x3xf32, ["n", ""]>, %y: tensor<?x3xf32, ["n", ""]>, %flag: !prim.bool) -> tensor<?x3xf32, ["n", ""]> {
  // CHECK:      aten.add.Tensor(%tail, %row)
  // CHECK:      %[[NOWHERE:.*]] = prim.constant -1
  // CHECK-NEXT: prim.if(%flag)
  // CHECK-NEXT:   prim.yield()
  // CHECK-NEXT: }, {
  // CHECK:        %[[WRITTEN:.*]] = aten.slice.Tensor({{.*}}, %zero, %last) : tensor<?x3xi64>
  // CHECK:        %[[READ:.*]] = aten.select.int({{.*}}, %zero, %zero) : tensor<3xi64>
  // CHECK:        aten.ne.Tensor(%[[WRITTEN]], %[[NOWHERE]])
  // CHECK:        aten.lt.Tensor(%[[READ]], %[[WRITTEN]])
  // CHECK:        prim.check
  %zero = prim.constant 0 : !prim.int
  %last = prim.constant -2 : !prim.int
  %either = prim.if(%flag) ({
    prim.yield(%y)
  }, {
    prim.yield(%x)
  }) : tensor<?x3xf32, ["n", ""]>
  %tail = aten.slice.Tensor(%x, %zero, %last) : tensor<?x3xf32>
  %row = aten.select.int(%either, %zero, %zero) : tensor<3xf32>
  %same = aten.add_.Tensor(%tail, %row) : tensor<?x3xf32>
  return %x : tensor<?x3xf32, ["n", ""]>
}

// CHECK-LABEL: @constant_indices_miss_the_source
func.func @constant_indices_miss_the_source(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // CHECK-NOT: prim.check
  // CHECK:     %[[PUT:.*]] = aten.index_put(%x, %indices, %source)
  // CHECK-NEXT: return %[[PUT]]
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %none = prim.constant none : !prim.none
  %saved = prim.constant #prim.dense<i64[2] [1, 0]> : tensor<2xi64>
  %columns = aten.detach(%saved) : tensor<2xi64>
  %indices = prim.list(%none, %columns) : !prim.list<!prim.optional<!prim.tensor>>
  %source = aten.slice.Tensor(%x, %one, %two) : tensor<4x2xf32>
  %same = aten.index_put_(%x, %indices, %source) : tensor<4x4xf32>
  return %x : tensor<4x4xf32>
}

// CHECK-LABEL: @range_and_list_miss_the_source
func.func @range_and_list_miss_the_source(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK:      %[[ADDED:.*]] = aten.index_add(%x, %zero, %range, %source)
  // CHECK-NEXT: %[[SOURCE:.*]] = aten.slice.Tensor(%[[ADDED]], %zero, %two)
  // CHECK-NEXT: %[[COPIED:.*]] = aten.index_copy(%[[ADDED]], %zero, %listed, %[[SOURCE]])
  // CHECK-NEXT: return %[[COPIED]]
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %numbers = prim.constant [1, 0] : !prim.list<!prim.int>
  %range = aten.arange(%two) : tensor<2xi64>
  %listed = aten.tensor(%numbers) : tensor<2xi64>
  %source = aten.slice.Tensor(%x, %zero, %two) : tensor<2xf32>
  %added = aten.index_add_(%x, %zero, %range, %source) : tensor<4xf32>
  %copied = aten.index_copy_(%x, %zero, %listed, %source) : tensor<4xf32>
  return %x : tensor<4xf32>
}

// Each trip's %last is a row of %x, and so is apart from another row or the same.
// CHECK-LABEL: @row_carried_from_the_last_trip
func.func @row_carried_from_the_last_trip(%x: tensor<4x3xf32>, %start: tensor<3xf32>, %trips: !prim.int, %go: !prim.bool) -> tensor<4x3xf32> {
  // CHECK: %[[SUM:.*]] = aten.add.Tensor(%row, %last)
  // CHECK: aten.select_scatter(%{{.*}}, %[[SUM]], %zero, %trip)
  %zero = prim.constant 0 : !prim.int
  %end = prim.loop(%trips, %go, %start) ({
  ^body(%trip: !prim.int, %last: tensor<3xf32>):
    %row = aten.select.int(%x, %zero, %trip) : tensor<3xf32>
    %same = aten.add_.Tensor(%row, %last) : tensor<3xf32>
    prim.yield(%go, %row)
  }) : tensor<3xf32>
  return %x : tensor<4x3xf32>
}

// A running sum gives its usual result if `out=` is its operand.
// CHECK-LABEL: @out_is_the_first_operand
func.func @out_is_the_first_operand(%x: tensor<3xf32>) -> tensor<3xf32> {
  // CHECK:      %[[SUMS:.*]] = aten.cumsum(%x, %zero, %none)
  // CHECK-NEXT: return %[[SUMS]]
  %zero = prim.constant 0 : !prim.int
  %none = prim.constant none : !prim.none
  %same = aten.cumsum.out(%x, %zero, %none, %x) : tensor<3xf32>
  return %x : tensor<3xf32>
}

// With two axes sliced, no single line stands for the others.
// CHECK-LABEL: @check_of_two_axes
func.func @check_of_two_axes(%x: tensor<?x4xf32, ["n", ""]>) -> tensor<?x4xf32, ["n", ""]> {
  // CHECK: aten.reshape_as(%{{.*}}, %x) : tensor<?x4xi64
  // CHECK: prim.check
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %last = prim.constant -2 : !prim.int
  %right = aten.slice.Tensor(%x, %one, %one) : tensor<?x3xf32, ["n", ""]>
  %tail = aten.slice.Tensor(%right, %zero, %last) : tensor<?x3xf32>
  %head = aten.slice.Tensor(%right, %zero, %zero, %two) : tensor<?x3xf32>
  %same = aten.add_.Tensor(%tail, %head) : tensor<?x3xf32>
  return %x : tensor<?x4xf32, ["n", ""]>
}

// -----

func.func @transposed_source(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %flipped = aten.t(%x) : tensor<3x3xf32>
  // expected-error@below {{reads memory that it may have overwritten by then}}
  %same = aten.add_.Tensor(%x, %flipped) : tensor<3x3xf32>
  return %x : tensor<3x3xf32>
}

// -----

func.func @source_lags_behind(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %three = prim.constant 3 : !prim.int
  %tail = aten.slice.Tensor(%x, %zero, %one) : tensor<3xf32>
  %head = aten.slice.Tensor(%x, %zero, %zero, %three) : tensor<3xf32>
  // expected-error@below {{reads memory that it may have overwritten by then}}
  %same = aten.add_.Tensor(%tail, %head) : tensor<3xf32>
  return %x : tensor<4xf32>
}

// -----

// A matrix product reads each element many times.
func.func @product_into_its_operand(%x: tensor<3x3xf32>, %y: tensor<3x3xf32>) -> tensor<3x3xf32> {
  // expected-error@below {{reads memory that it may have overwritten by then}}
  %same = aten.mm.out(%x, %y, %x) : tensor<3x3xf32>
  return %x : tensor<3x3xf32>
}

// -----

func.func @constant_indices_hit_the_source(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %index = prim.constant #prim.dense<i64[2] [-1, 0]> : tensor<2xi64>
  %indices = prim.list(%index) : !prim.list<!prim.optional<!prim.tensor>>
  %source = aten.slice.Tensor(%x, %zero, %two) : tensor<2xf32>
  // expected-error@below {{reads memory that it may have overwritten by then}}
  %same = aten.index_put_(%x, %indices, %source) : tensor<4xf32>
  return %x : tensor<4xf32>
}

// -----

// The range would miss the source, if it were not changed first.
func.func @indices_are_written(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %range = aten.arange(%two) : tensor<2xi64>
  %moved = aten.add_.Scalar(%range, %two) : tensor<2xi64>
  %source = aten.slice.Tensor(%x, %zero, %two) : tensor<2xf32>
  // expected-error@below {{reads memory that it may have overwritten by then}}
  %same = aten.index_add_(%x, %zero, %range, %source) : tensor<4xf32>
  return %x : tensor<4xf32>
}

// -----

// The mask stands for two axes, so the constant indexes the third and not the second.
func.func @index_after_a_mask(%x: tensor<2x2x2xf32>, %mask: tensor<2x2xi1>) -> tensor<2x2x2xf32> {
  %one = prim.constant 1 : !prim.int
  %first = prim.constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %indices = prim.list(%mask, %first) : !prim.list<!prim.optional<!prim.tensor>>
  %plane = aten.select.int(%x, %one, %one) : tensor<2x2xf32>
  %source = aten.select.int(%plane, %one, %one) : tensor<2xf32>
  // expected-error@below {{reads memory that it may have overwritten by then}}
  %same = aten.index_put_(%x, %indices, %source) : tensor<2x2x2xf32>
  return %x : tensor<2x2x2xf32>
}

// -----

// It is not known whether `contiguous` copies, so there is no condition to check under.
func.func @source_may_be_a_copy(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %turned = aten.rot90(%x) : tensor<3x3xf32>
  %flipped = aten.t(%turned) : tensor<3x3xf32>
  %packed = aten.contiguous(%flipped) : tensor<3x3xf32>
  // expected-error@below {{reads memory that it may have overwritten by then}}
  %same = aten.add_.Tensor(%turned, %packed) : tensor<3x3xf32>
  return %turned : tensor<3x3xf32>
}

// -----

// The element grows while it is being added.
func.func @accumulation_of_an_element(%x: tensor<4xf32>, %index: tensor<2xi64>) -> tensor<4xf32> {
  %zero = prim.constant 0 : !prim.int
  %accumulate = prim.constant true : !prim.bool
  %indices = prim.list(%index) : !prim.list<!prim.optional<!prim.tensor>>
  %element = aten.select.int(%x, %zero, %zero) : tensor<f32>
  // expected-error@below {{reads memory that it may have overwritten by then}}
  %same = aten.index_put_(%x, %indices, %element, %accumulate) : tensor<4xf32>
  return %x : tensor<4xf32>
}

// -----

// Two parts of one split are different views, and lie apart.
// CHECK-LABEL: @two_chunks
func.func @two_chunks(%x: tensor<4x2xf32>, %w: tensor<2x2xf32>) -> tensor<4x2xf32> {
  // CHECK: aten.mm(%right, %w)
  %two = prim.constant 2 : !prim.int
  %chunks = aten.chunk(%x, %two) : !prim.list<!prim.tensor>
  %left, %right = prim.unpack(%chunks) : tensor<2x2xf32>, tensor<2x2xf32>
  %same = aten.mm.out(%right, %w, %left) : tensor<2x2xf32>
  return %x : tensor<4x2xf32>
}
