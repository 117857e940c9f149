// How a write goes back through each kind of view.
// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @reshape
func.func @reshape(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  // CHECK:      %[[NEW:.*]] = aten.neg(%flat)
  // CHECK-NEXT: %[[BASE:.*]] = aten.reshape_as(%[[NEW]], %x)
  // CHECK-NEXT: return %[[BASE]]
  %flat = aten.flatten.using_ints(%x) : tensor<6xf32>
  %same = aten.neg_(%flat) : tensor<6xf32>
  return %x : tensor<2x3xf32>
}

// CHECK-LABEL: @permutation_is_inverted
func.func @permutation_is_inverted(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  // CHECK:      %[[NEW:.*]] = aten.neg(%moved)
  // CHECK-NEXT: %[[BACK:.*]] = prim.constant [2, 0, 1]
  // CHECK-NEXT: %[[BASE:.*]] = aten.permute(%[[NEW]], %[[BACK]])
  // CHECK-NEXT: return %[[BASE]]
  %order = prim.constant [1, 2, 0] : !prim.list<!prim.int>
  %moved = aten.permute(%x, %order) : tensor<3x4x2xf32>
  %same = aten.neg_(%moved) : tensor<3x4x2xf32>
  return %x : tensor<2x3x4xf32>
}

// CHECK-LABEL: @the_tensor_itself
func.func @the_tensor_itself(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  // CHECK:      %[[NEW:.*]] = aten.neg(%first)
  // CHECK-NEXT: return %[[NEW]], %[[NEW]]
  %first = aten.detach(%x) : tensor<3xf32>
  %second = aten.detach(%x) : tensor<3xf32>
  %same = aten.neg_(%first) : tensor<3xf32>
  return %x, %second : tensor<3xf32>, tensor<3xf32>
}

// The view that was written is not taken again.
// CHECK-LABEL: @diagonal_of_a_slice
func.func @diagonal_of_a_slice(%x: tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<2xf32>) {
  // CHECK:      %[[NEW:.*]] = aten.neg(%diagonal)
  // CHECK-NEXT: %[[ROWS:.*]] = aten.diagonal_scatter(%rows, %[[NEW]])
  // CHECK-NEXT: %[[BASE:.*]] = aten.slice_scatter(%x, %[[ROWS]], %zero, %one)
  // CHECK-NEXT: return %[[BASE]], %[[NEW]]
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %rows = aten.slice.Tensor(%x, %zero, %one) : tensor<2x2xf32>
  %diagonal = aten.diagonal(%rows) : tensor<2xf32>
  %same = aten.neg_(%diagonal) : tensor<2xf32>
  return %x, %diagonal : tensor<3x2xf32>, tensor<2xf32>
}

// Where a chunk starts is not known here, so the same view of the positions says where it goes.
// CHECK-LABEL: @one_of_several_views
func.func @one_of_several_views(%x: tensor<?xf32>) -> tensor<?xf32> {
  // CHECK:      %[[NEW:.*]] = aten.neg(%right)
  // CHECK:      %[[POSITIONS:.*]] = aten.reshape_as(%{{.*}}, %x) : tensor<?xi64>
  // CHECK-NEXT: %[[CHUNKS:.*]] = aten.chunk(%[[POSITIONS]], %two)
  // CHECK-NEXT: %{{.*}}, %[[WHERE:.*]] = prim.unpack(%[[CHUNKS]]) : tensor<?xi64>, tensor<?xi64>
  // CHECK-NEXT: %[[BASE:.*]] = aten.put(%x, %[[WHERE]], %[[NEW]])
  // CHECK-NEXT: %[[AGAIN:.*]] = aten.chunk(%[[BASE]], %two)
  // CHECK-NEXT: %[[LEFT:.*]], %{{.*}} = prim.unpack(%[[AGAIN]])
  // CHECK-NEXT: return %[[LEFT]]
  %two = prim.constant 2 : !prim.int
  %chunks = aten.chunk(%x, %two) : !prim.list<tensor<?xf32>>
  %left, %right = prim.unpack(%chunks) : tensor<?xf32>, tensor<?xf32>
  %same = aten.neg_(%right) : tensor<?xf32>
  return %left : tensor<?xf32>
}

// CHECK-LABEL: @element_of_a_list
func.func @element_of_a_list(%x: tensor<3xf32>, %i: !prim.int) -> !prim.list<tensor<3xf32>> {
  // CHECK:      %[[NEW:.*]] = aten.neg(%item)
  // CHECK-NEXT: %[[LENGTH:.*]] = aten.len.t(%items)
  // CHECK-NEXT: %[[AT:.*]] = aten.remainder.int(%i, %[[LENGTH]])
  // CHECK-NEXT: %[[OTHERS:.*]] = prim.list_erase(%items, %[[AT]])
  // CHECK-NEXT: %[[ALL:.*]] = prim.list_insert(%[[OTHERS]], %[[AT]], %[[NEW]])
  // CHECK-NEXT: return %[[ALL]]
  %a = aten.sin(%x) : tensor<3xf32>
  %b = aten.cos(%x) : tensor<3xf32>
  %first = prim.list(%a) : !prim.list<tensor<3xf32>>
  %second = prim.list(%b) : !prim.list<tensor<3xf32>>
  %items = aten.add.t(%first, %second) : !prim.list<tensor<3xf32>>
  %item = aten.__getitem__.t(%items, %i) : tensor<3xf32>
  %same = aten.neg_(%item) : tensor<3xf32>
  return %items : !prim.list<tensor<3xf32>>
}

// The new value may be laid out in any way, so `as_strided` gets a contiguous copy.
// CHECK-LABEL: @strides_of_a_written_tensor
func.func @strides_of_a_written_tensor(%x: tensor<4xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  // CHECK:      %[[NEW:.*]] = aten.neg(%y)
  // CHECK:      %[[COPY:.*]] = aten.clone(%[[NEW]],
  // CHECK-NEXT: %late = aten.as_strided(%[[COPY]], %two, %two)
  // CHECK:      %[[OTHER:.*]] = aten.clone(%[[NEW]],
  // CHECK-NEXT: %[[EARLY:.*]] = aten.as_strided(%[[OTHER]], %two, %two)
  // CHECK-NEXT: return %[[EARLY]], %late
  %two = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.sin(%x) : tensor<4xf32>
  %early = aten.as_strided(%y, %two, %two) : tensor<2xf32>
  %same = aten.neg_(%y) : tensor<4xf32>
  %late = aten.as_strided(%y, %two, %two) : tensor<2xf32>
  return %early, %late : tensor<2xf32>, tensor<2xf32>
}

// A write to one row of an expanded tensor goes straight to the tensor that was expanded.
// CHECK-LABEL: @row_of_an_expanded_tensor
func.func @row_of_an_expanded_tensor(%x: tensor<3xf32>) -> tensor<3xf32> {
  // CHECK:      %[[ROW:.*]] = aten.neg(%row)
  // CHECK:      %[[ALL:.*]] = aten.expand({{.*}} : tensor<2x3xi64>
  // CHECK-NEXT: %[[WHERE:.*]] = aten.select.int(%[[ALL]], %zero, %zero)
  // CHECK-NEXT: %[[NEW:.*]] = aten.put(%x, %[[WHERE]], %[[ROW]])
  // CHECK-NEXT: return %[[NEW]]
  %zero = prim.constant 0 : !prim.int
  %sizes = prim.constant [2, 3] : !prim.list<!prim.int>
  %rows = aten.expand(%x, %sizes) : tensor<2x3xf32>
  %row = aten.select.int(%rows, %zero, %zero) : tensor<3xf32>
  %same = aten.neg_(%row) : tensor<3xf32>
  return %x : tensor<3xf32>
}

// It makes no odds how often an element is clipped, or set to zero.
// CHECK-LABEL: @idempotent_writes_to_overlapping_windows
func.func @idempotent_writes_to_overlapping_windows(%x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  // CHECK: %[[CLIPPED:.*]] = aten.relu(%first)
  // CHECK: %[[X:.*]] = aten.put(%x, %{{.*}}, %[[CLIPPED]])
  // CHECK: %[[ZEROS:.*]] = aten.zero(%second)
  // CHECK: %[[Y:.*]] = aten.put(%y, %{{.*}}, %[[ZEROS]])
  // CHECK: return %[[X]], %[[Y]]
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %first = aten.unfold(%x, %zero, %two, %one) : tensor<2x2xf32>
  %second = aten.unfold(%y, %zero, %two, %one) : tensor<2x2xf32>
  %clipped = aten.relu_(%first) : tensor<2x2xf32>
  %cleared = aten.zero_(%second) : tensor<2x2xf32>
  return %x, %y : tensor<3xf32>, tensor<3xf32>
}

// The elements that the mask leaves must not be written back over those that it fills.
// CHECK-LABEL: @masked_fill_of_an_expanded_tensor
func.func @masked_fill_of_an_expanded_tensor(%x: tensor<3xf32>, %mask: tensor<2x3xi1>, %value: !prim.float) -> tensor<3xf32> {
  // CHECK:      %[[FILLED:.*]] = aten.masked_fill.Scalar(%rows, %mask, %value)
  // CHECK:      %[[NONE:.*]] = aten.zeros_like(%rows, {{.*}} : tensor<2x3xi1>
  // CHECK-NEXT: %[[YES:.*]] = prim.constant true
  // CHECK-NEXT: %[[MARK:.*]] = aten.tensor.bool(%[[YES]])
  // CHECK-NEXT: %[[HIT:.*]] = aten.masked_fill.{{.*}}(%[[NONE]], %mask, %[[MARK]])
  // CHECK-NEXT: %[[VALUES:.*]] = aten.masked_select(%[[FILLED]], %[[HIT]])
  // CHECK:      %[[WHERE:.*]] = aten.masked_select(%{{.*}}, %[[HIT]]) : tensor<?xi64>
  // CHECK-NEXT: aten.put(%x, %[[WHERE]], %[[VALUES]])
  %rows = aten.expand_as(%x, %mask) : tensor<2x3xf32>
  %same = aten.masked_fill_.Scalar(%rows, %mask, %value) : tensor<2x3xf32>
  return %x : tensor<3xf32>
}

// CHECK-LABEL: @masked_fill_of_a_plain_tensor
func.func @masked_fill_of_a_plain_tensor(%x: tensor<3xf32>, %mask: tensor<3xi1>, %value: !prim.float) -> tensor<3xf32> {
  // CHECK-NEXT: %[[FILLED:.*]] = aten.masked_fill.Scalar(%x, %mask, %value)
  // CHECK-NEXT: return %[[FILLED]]
  %same = aten.masked_fill_.Scalar(%x, %mask, %value) : tensor<3xf32>
  return %x : tensor<3xf32>
}

// -----

func.func @overlapping_windows_are_negated(%x: tensor<3xf32>) -> tensor<3xf32> {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %windows = aten.unfold(%x, %zero, %two, %one) : tensor<2x2xf32>
  // expected-error@below {{writes to a tensor whose elements may share memory}}
  %same = aten.neg_(%windows) : tensor<2x2xf32>
  return %x : tensor<3xf32>
}

// -----

func.func @expanded_tensor_gets_several_values(%x: tensor<3xf32>, %index: tensor<2xi64>, %values: tensor<2x3xf32>) -> tensor<3xf32> {
  %rows = aten.expand_as(%x, %values) : tensor<2x3xf32>
  %indices = prim.list(%index) : !prim.list<!prim.optional<!prim.tensor>>
  // expected-error@below {{writes to a tensor whose elements may share memory}}
  %same = aten.index_put_(%rows, %indices, %values) : tensor<2x3xf32>
  return %x : tensor<3xf32>
}

// -----

// Each element has a bound for each row.
func.func @expanded_tensor_is_clamped_by_a_tensor(%x: tensor<3xf32>, %low: tensor<2x3xf32>) -> tensor<3xf32> {
  %rows = aten.expand_as(%x, %low) : tensor<2x3xf32>
  // expected-error@below {{writes to a tensor whose elements may share memory}}
  %same = aten.clamp_min_.Tensor(%rows, %low) : tensor<2x3xf32>
  return %x : tensor<3xf32>
}

// -----

// CHECK-LABEL: @unpacking_of_a_written_list
func.func @unpacking_of_a_written_list(%x: tensor<3xf32>, %i: !prim.int) -> tensor<3xf32> {
  // CHECK:      %[[ALL:.*]] = prim.list_insert
  // CHECK-NEXT: %left, %right = prim.unpack(%[[ALL]])
  %a = aten.sin(%x) : tensor<3xf32>
  %b = aten.cos(%x) : tensor<3xf32>
  %first = prim.list(%a) : !prim.list<tensor<3xf32>>
  %second = prim.list(%b) : !prim.list<tensor<3xf32>>
  %items = aten.add.t(%first, %second) : !prim.list<tensor<3xf32>>
  %item = aten.__getitem__.t(%items, %i) : tensor<3xf32>
  %same = aten.neg_(%item) : tensor<3xf32>
  %left, %right = prim.unpack(%items) : tensor<3xf32>, tensor<3xf32>
  return %left : tensor<3xf32>
}

// -----

// The loop hides which view %last is, so there is nothing without overlap to scatter into.
func.func @part_of_a_carried_tensor_that_overlaps(%x: tensor<3xf32>, %like: tensor<2x3xf32>, %trips: !prim.int, %go: !prim.bool) -> tensor<2x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %rows = aten.expand_as(%x, %like) : tensor<2x3xf32>
  %last = prim.loop(%trips, %go, %rows) ({
  ^body(%trip: !prim.int, %carried: tensor<2x3xf32>):
    prim.yield(%go, %carried)
  }) : tensor<2x3xf32>
  %row = aten.select.int(%last, %zero, %zero) : tensor<3xf32>
  // expected-error@below {{writes to a tensor whose elements may share memory}}
  %same = aten.neg_(%row) : tensor<3xf32>
  return %last : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @one_piece_is_a_slice
func.func @one_piece_is_a_slice(%x: tensor<5xf32>) -> tensor<5xf32> {
  // CHECK-DAG: %[[START:.*]] = prim.constant 3
  // CHECK-DAG: %[[NEW:.*]] = aten.neg(%second)
  // CHECK:     aten.slice_scatter(%x, %[[NEW]], %{{.*}}, %[[START]],
  %two = prim.constant 2 : !prim.int
  %pieces = aten.chunk(%x, %two) : !prim.list<!prim.tensor>
  %first, %second = prim.unpack(%pieces) : tensor<3xf32>, tensor<2xf32>
  %same = aten.neg_(%second) : tensor<2xf32>
  return %x : tensor<5xf32>
}
