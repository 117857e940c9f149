// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// A write through a view reaches the base, and a view taken earlier is taken again.
// CHECK-LABEL: @views
// CHECK:       %[[ROW:.*]] = aten.neg(%row) {scope = "Net"}
// CHECK-NEXT:  %[[BASE:.*]] = aten.select_scatter(%x, %[[ROW]], %zero, %zero) {scope = "Net"}
// CHECK-NEXT:  %[[FLIPPED:.*]] = aten.t(%[[BASE]])
// CHECK-NEXT:  return %[[BASE]], %[[FLIPPED]]
func.func @views(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<3x2xf32>) {
  %zero = prim.constant 0 : !prim.int
  %flipped = aten.t(%x) : tensor<3x2xf32>
  %row = aten.select.int(%x, %zero, %zero) : tensor<3xf32>
  %same = aten.neg_(%row) {scope = "Net"} : tensor<3xf32>
  return %x, %flipped : tensor<2x3xf32>, tensor<3x2xf32>
}

// The result takes the dtype of its target. A copy made before is left alone.
// CHECK-LABEL: @dtype
// CHECK:       %[[WIDE:.*]] = aten.add.Tensor(%half, %x) : tensor<3xf32>
// CHECK:       %[[NARROW:.*]] = aten.to.dtype(%[[WIDE]], {{.*}} : tensor<3xf16>
// CHECK-NEXT:  return %[[NARROW]], %copy
func.func @dtype(%half: tensor<3xf16>, %x: tensor<3xf32>) -> (tensor<3xf16>, tensor<3xf16>) {
  %copy = aten.clone(%half) : tensor<3xf16>
  %same = aten.add_.Tensor(%half, %x) : tensor<3xf16>
  return %same, %copy : tensor<3xf16>, tensor<3xf16>
}

// A loop carries the tensor that it writes, and a branch yields it.
// CHECK-LABEL: @control
// CHECK:       %[[LAST:.*]] = prim.loop(%trips, %flag, %x)
// CHECK-NEXT:  ^{{.*}}(%trip: !prim.int, %[[CARRIED:.*]]: tensor<3xf32>)
// CHECK-NEXT:    %[[NEXT:.*]] = prim.if(%flag)
// CHECK-NEXT:      aten.sin(%[[CARRIED]])
// CHECK:           prim.yield(%[[CARRIED]])
// CHECK:         prim.yield(%flag, %[[NEXT]])
// CHECK:       return %[[LAST]]
func.func @control(%x: tensor<3xf32>, %trips: !prim.int, %flag: !prim.bool) -> tensor<3xf32> {
  prim.loop(%trips, %flag) ({
  ^body(%trip: !prim.int):
    prim.if(%flag) ({
      %same = aten.sin_(%x) : tensor<3xf32>
      prim.yield()
    }, {
      prim.yield()
    })
    prim.yield(%flag)
  })
  return %x : tensor<3xf32>
}

// A loop that writes only what it makes itself carries nothing more.
// CHECK-LABEL: @write_to_a_tensor_of_the_trip
// CHECK:       %last = prim.loop(%trips, %flag, %x) (
// CHECK:         %[[NEW:.*]] = aten.neg(%own)
// CHECK-NEXT:    prim.yield(%flag, %[[NEW]]){{$}}
func.func @write_to_a_tensor_of_the_trip(%x: tensor<3xf32>, %trips: !prim.int, %flag: !prim.bool) -> tensor<3xf32> {
  %last = prim.loop(%trips, %flag, %x) ({
  ^body(%trip: !prim.int, %carried: tensor<3xf32>):
    %own = aten.sin(%carried) : tensor<3xf32>
    %same = aten.neg_(%own) : tensor<3xf32>
    prim.yield(%flag, %own)
  }) : tensor<3xf32>
  return %last : tensor<3xf32>
}

// CHECK-LABEL: @read_before_the_write
// CHECK-NEXT:  %before = aten.cos(%x)
// CHECK-NEXT:  %[[NEW:.*]] = aten.neg(%x)
// CHECK-NEXT:  %after = aten.add.Tensor(%[[NEW]], %before)
// CHECK-NEXT:  %count = aten.numel(%x)
func.func @read_before_the_write(%x: tensor<3xf32>) -> (tensor<3xf32>, !prim.int) {
  %before = aten.cos(%x) : tensor<3xf32>
  %same = aten.neg_(%x) : tensor<3xf32>
  %after = aten.add.Tensor(%x, %before) : tensor<3xf32>
  %count = aten.numel(%x) : !prim.int
  return %after, %count : tensor<3xf32>, !prim.int
}

// CHECK-LABEL: @result_declared_with_more
// CHECK-NEXT:  aten.neg(%x) : tensor<3xf32>
func.func @result_declared_with_more(%x: tensor<?xf32>) -> tensor<3xf32> {
  %same = aten.neg_(%x) : tensor<3xf32>
  return %same : tensor<3xf32>
}

// CHECK-LABEL: @write_to_one_of_two_tensors
// CHECK:       %[[NEW:.*]] = aten.neg(%either)
// CHECK-NEXT:  %[[X:.*]], %[[Y:.*]] = prim.if(%flag)
// CHECK-NEXT:    prim.yield(%[[NEW]], %y)
// CHECK:         prim.yield(%x, %[[NEW]])
// CHECK:       return %[[X]], %[[Y]], %[[NEW]]
func.func @write_to_one_of_two_tensors(%x: tensor<3xf32>, %y: tensor<3xf32>, %flag: !prim.bool) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %either = prim.if(%flag) ({
    prim.yield(%x)
  }, {
    prim.yield(%y)
  }) : tensor<3xf32>
  %same = aten.neg_(%either) : tensor<3xf32>
  return %x, %y, %either : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @choice_is_made_again_after_a_write
// CHECK-NEXT:  %[[NEW:.*]] = aten.neg(%x)
// CHECK-NEXT:  %[[EITHER:.*]] = prim.if(%flag)
// CHECK-NEXT:    prim.yield(%[[NEW]])
// CHECK:         prim.yield(%y)
// CHECK:       return %[[EITHER]]
func.func @choice_is_made_again_after_a_write(%x: tensor<3xf32>, %y: tensor<3xf32>, %flag: !prim.bool) -> tensor<3xf32> {
  %either = prim.if(%flag) ({
    prim.yield(%x)
  }, {
    prim.yield(%y)
  }) : tensor<3xf32>
  %same = aten.neg_(%x) : tensor<3xf32>
  return %either : tensor<3xf32>
}

// It is not known how `rot90` lays its result out, so the write may or may not reach it. Nothing can tell.
// CHECK-LABEL: @undecided_but_unread
// CHECK:       %[[NEW:.*]] = aten.neg(%packed)
// CHECK-NEXT:  return %[[NEW]]
func.func @undecided_but_unread(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %turned = aten.rot90(%x) : tensor<3x3xf32>
  %packed = aten.contiguous(%turned) : tensor<3x3xf32>
  %same = aten.neg_(%packed) : tensor<3x3xf32>
  %dead = aten.sin(%turned) : tensor<3x3xf32>
  return %packed : tensor<3x3xf32>
}

// TorchScript sees %y read, and so keeps the write.
// CHECK-LABEL: @hidden_alias_and_a_plain_read
// CHECK:       %[[NEW:.*]] = aten.neg(%y)
// CHECK:       return %[[NEW]], %[[NEW]]
func.func @hidden_alias_and_a_plain_read(%x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %half = prim.constant 0.5 : !prim.float
  %false = prim.constant false : !prim.bool
  %y = aten.cos(%x) : tensor<3xf32>
  %kept = aten.dropout(%y, %half, %false) : tensor<3xf32>
  %same = aten.neg_(%y) : tensor<3xf32>
  return %kept, %y : tensor<3xf32>, tensor<3xf32>
}

// The attributes lie in one tensor after a call, but no call writes to either.
// CHECK-LABEL: @shared_state_that_is_only_read
// CHECK:       return %[[SUM:.*]], %[[SUM]] :
func.func @shared_state_that_is_only_read(%a: tensor<3xf32>, %b: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) attributes {inputs = ["a", "b"], outputs = ["a.next", "b.next"], states = ["a", "b"]} {
  %sum = aten.add.Tensor(%a, %b) : tensor<3xf32>
  %same = aten.neg_(%sum) : tensor<3xf32>
  return %sum, %sum : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @written_state_that_stays_apart
// CHECK-NEXT:  %[[SUM:.*]] = aten.add.Tensor(%a, %b)
// CHECK-NEXT:  return %b, %[[SUM]] :
func.func @written_state_that_stays_apart(%a: tensor<3xf32>, %b: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) attributes {inputs = ["a", "b"], outputs = ["a.next", "b.next"], states = ["a", "b"]} {
  %same = aten.add_.Tensor(%a, %b) : tensor<3xf32>
  return %b, %a : tensor<3xf32>, tensor<3xf32>
}

// -----

func.func @written_state_that_is_shared(%a: tensor<3xf32>, %b: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) attributes {inputs = ["a", "b"], outputs = ["a.next", "b.next"], states = ["a", "b"]} {
  // expected-error@below {{a call may leave the attribute a in the same memory as b}}
  %same = aten.add_.Tensor(%a, %b) : tensor<3xf32>
  return %a, %a : tensor<3xf32>, tensor<3xf32>
}

// -----

func.func @written_state_that_becomes_a_weight(%a: tensor<1xf32>) -> (tensor<1xf32>, tensor<1xf32>) attributes {inputs = ["a"], outputs = ["output", "a.next"], states = ["a"]} {
  %start = prim.constant #prim.dense<f32[1] [1.0]> {name = "start"} : tensor<1xf32>
  // expected-error@below {{a call may leave the attribute a in the same memory as start}}
  %same = aten.neg_(%a) : tensor<1xf32>
  return %a, %start : tensor<1xf32>, tensor<1xf32>
}

// -----

func.func @undecided_and_read(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %turned = aten.rot90(%x) : tensor<3x3xf32>
  %packed = aten.contiguous(%turned) : tensor<3x3xf32>
  // expected-error@below {{this write may or may not change a tensor that is read later}}
  %same = aten.zero_(%packed) : tensor<3x3xf32>
  return %turned : tensor<3x3xf32>
}

// -----

// The write of one trip comes before the read of the next.
func.func @undecided_and_read_in_the_next_trip(%x: tensor<3x3xf32>, %trips: !prim.int, %go: !prim.bool) -> tensor<3x3xf32> {
  %turned = aten.rot90(%x) : tensor<3x3xf32>
  %packed = aten.contiguous(%turned) : tensor<3x3xf32>
  %last = prim.loop(%trips, %go, %x) ({
  ^body(%trip: !prim.int, %carried: tensor<3x3xf32>):
    %seen = aten.sin(%turned) : tensor<3x3xf32>
    // expected-error@below {{this write may or may not change}}
    %same = aten.neg_(%packed) : tensor<3x3xf32>
    prim.yield(%go, %seen)
  }) : tensor<3x3xf32>
  return %last : tensor<3x3xf32>
}

// -----

// TorchScript does not know that %kept is %y, and takes the write for dead code.
func.func @only_a_hidden_alias_reads_the_write(%x: tensor<3xf32>) -> tensor<3xf32> {
  %half = prim.constant 0.5 : !prim.float
  %false = prim.constant false : !prim.bool
  %y = aten.cos(%x) : tensor<3xf32>
  %kept = aten.dropout(%y, %half, %false) : tensor<3xf32>
  // expected-error@below {{only an alias that TorchScript does not know of}}
  %same = aten.neg_(%y) : tensor<3xf32>
  return %kept : tensor<3xf32>
}

// -----

func.func @no_pure_form(%x: tensor<3xf32>) -> tensor<3xf32> {
  // expected-error@below {{writes in place, and has no form that returns the result instead}}
  %same = aten._no_grad_zero_(%x) : tensor<3xf32>
  return %x : tensor<3xf32>
}

// -----

// `specialize` leaves none of these, but a later pass may add one. %row must not become a column.
func.func @change_of_shape_in_place(%x: tensor<3x3xf32>) -> tensor<3xf32> {
  %zero = prim.constant 0 : !prim.int
  %row = aten.select.int(%x, %zero, %zero) : tensor<3xf32>
  // expected-error@below {{changes the shape of its operand; run specialize first}}
  %same = aten.t_(%x) : tensor<3x3xf32>
  return %row : tensor<3xf32>
}

// -----

func.func @change_of_storage(%x: tensor<3xf32>, %y: tensor<2xf32>) -> !prim.int {
  // expected-error@below {{changes the size or the memory of its operand}}
  %same = aten.set_.source_Tensor(%x, %y) : !prim.tensor
  %count = aten.numel(%x) : !prim.int
  return %count : !prim.int
}

// -----

func.func @undecided_in_a_branch_and_read_after_it(%x: tensor<3x3xf32>, %flag: !prim.bool) -> tensor<3x3xf32> {
  %turned = aten.rot90(%x) : tensor<3x3xf32>
  %packed = aten.contiguous(%turned) : tensor<3x3xf32>
  prim.if(%flag) ({
    // expected-error@below {{this write may or may not change}}
    %same = aten.neg_(%packed) : tensor<3x3xf32>
    prim.yield()
  }, {
    prim.yield()
  })
  return %turned : tensor<3x3xf32>
}
