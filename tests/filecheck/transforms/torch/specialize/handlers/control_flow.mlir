// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// `if not x.is_contiguous(): x = x.contiguous()` needs no answer to its question.
// CHECK-LABEL: @made_contiguous(
func.func @made_contiguous(%x: tensor<2x3xf32>) -> !prim.tensor {
  %is_dense = aten.is_contiguous(%x) : !prim.bool
  %has_gaps = aten.__not__(%is_dense) : !prim.bool
  %y = prim.if(%has_gaps) ({
    %copy = aten.contiguous(%x) : !prim.tensor
    prim.yield(%copy)
  }, {
    prim.yield(%x)
  }) : !prim.tensor
  // CHECK-NEXT: %[[Y:.*]] = aten.contiguous(%x)
  // CHECK-NEXT: return %[[Y]]
  return %y : !prim.tensor
}

// -----

// It does if the copy is of another tensor, has another format, or comes with more work.
// CHECK-LABEL: @not_only_made_contiguous(
func.func @not_only_made_contiguous(%x: tensor<1x2x3x4xf32>, %other: tensor<1x2x3x4xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %channels_last = prim.constant 2 : !prim.int
  %is_dense = aten.is_contiguous(%x) : !prim.bool
  // CHECK:      prim.if
  %replaced = prim.if(%is_dense) ({
    prim.yield(%x)
  }, {
    %copy = aten.contiguous(%other) : !prim.tensor
    prim.yield(%copy)
  }) : !prim.tensor
  // CHECK:      prim.if
  %reordered = prim.if(%is_dense) ({
    prim.yield(%x)
  }, {
    %copy = aten.contiguous(%x, %channels_last) : !prim.tensor
    prim.yield(%copy)
  }) : !prim.tensor
  // CHECK:      prim.if
  %written = prim.if(%is_dense) ({
    %same = aten.relu_(%x) : !prim.tensor
    prim.yield(%x)
  }, {
    %copy = aten.contiguous(%x) : !prim.tensor
    prim.yield(%copy)
  }) : !prim.tensor
  // CHECK:      prim.if
  %swapped = prim.if(%is_dense) ({
    prim.yield(%other)
  }, {
    %copy = aten.contiguous(%x) : !prim.tensor
    prim.yield(%copy)
  }) : !prim.tensor
  return %replaced, %reordered, %written, %swapped : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// -----

// A branch on `not flag` is one on `flag` with its sides swapped, and `not not flag` is `flag`.
// CHECK-LABEL: @negation(
func.func @negation(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_flag: tensor<i1>) -> (!prim.tensor, !prim.bool) {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %off = aten.__not__(%flag) : !prim.bool
  %on = aten.__not__(%off) : !prim.bool
  // CHECK:      prim.if(%flag)
  // CHECK-NEXT: prim.yield(%b)
  %y = prim.if(%off) ({
    prim.yield(%a)
  }, {
    prim.yield(%b)
  }) : !prim.tensor
  // CHECK:      aten.scalar_tensor(%flag,
  return %y, %on : !prim.tensor, !prim.bool
}

// -----

// Each copy of the body knows the number of its trip.
// CHECK-LABEL: @unrolled(
func.func @unrolled(%x: tensor<2xf32>) -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %true = prim.constant true : !prim.bool
  %y = prim.loop(%two, %true, %x) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
    // CHECK-NEXT: %[[FIRST:.*]] = aten.add.Scalar(%x, %[[ZERO]])
    // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
    // CHECK-NEXT: %[[SECOND:.*]] = aten.add.Scalar(%[[FIRST]], %[[ONE]])
    %next = aten.add.Scalar(%last, %i) : !prim.tensor
    prim.yield(%true, %next)
  }) : !prim.tensor
  // CHECK-NEXT: return %[[SECOND]]
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @too_long_to_unroll(
func.func @too_long_to_unroll(%x: tensor<2xf32>) -> !prim.tensor {
  %c129 = prim.constant 129 : !prim.int
  %true = prim.constant true : !prim.bool
  // CHECK-NEXT: %[[TRUE:.*]] = prim.constant true :
  // CHECK-NEXT: %[[TRIPS:.*]] = prim.constant 129 :
  // CHECK-NEXT: prim.loop(%[[TRIPS]], %[[TRUE]], %x)
  %y = prim.loop(%c129, %true, %x) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    // CHECK:      aten.neg
    // CHECK-NOT:  aten.neg
    %next = aten.neg(%last) : !prim.tensor
    prim.yield(%true, %next)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The copies that an outer loop makes count too: 2 times 65 is over the limit of 128.
// CHECK-LABEL: @nested(
func.func @nested(%x: tensor<2xf32>) -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %true = prim.constant true : !prim.bool
  %c65 = prim.constant 65 : !prim.int
  %y = prim.loop(%two, %true, %x) ({
  ^body(%i: !prim.int, %outer: !prim.tensor):
    // CHECK-NEXT: %[[TRUE:.*]] = prim.constant true :
    // CHECK-NEXT: %[[TRIPS:.*]] = prim.constant 65 :
    // CHECK-NEXT: %[[FIRST:.*]] = prim.loop(%[[TRIPS]], %[[TRUE]], %x)
    // CHECK:      prim.loop(%[[TRIPS]], %[[TRUE]], %[[FIRST]])
    %z = prim.loop(%c65, %true, %outer) ({
    ^body(%j: !prim.int, %inner: !prim.tensor):
      %next = aten.neg(%inner) : !prim.tensor
      prim.yield(%true, %next)
    }) : !prim.tensor
    prim.yield(%true, %z)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A body without tensors leaves no ops, so it may run more often.
// CHECK-LABEL: @evaluated(
func.func @evaluated() -> !prim.int {
  %c200 = prim.constant 200 : !prim.int
  %true = prim.constant true : !prim.bool
  %zero = prim.constant 0 : !prim.int
  %total = prim.loop(%c200, %true, %zero) ({
  ^body(%i: !prim.int, %sum: !prim.int):
    %next = aten.add.int(%sum, %i) : !prim.int
    prim.yield(%true, %next)
  }) : !prim.int
  // CHECK-NEXT: prim.constant 19900 :
  return %total : !prim.int
}

// -----

// A `while` loop ends where its condition is known to fail.
// CHECK-LABEL: @while_known(
func.func @while_known(%x: tensor<2xf32>) -> !prim.tensor {
  %endless = prim.constant 9223372036854775807 : !prim.int
  %true = prim.constant true : !prim.bool
  %one = prim.constant 1 : !prim.int
  %y = prim.loop(%endless, %true, %x) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    // CHECK-NEXT: %[[FIRST:.*]] = aten.neg(%x)
    // CHECK-NEXT: %[[SECOND:.*]] = aten.neg(%[[FIRST]])
    %next = aten.neg(%last) : !prim.tensor
    %going = aten.lt.int(%i, %one) : !prim.bool
    prim.yield(%going, %next)
  }) : !prim.tensor
  // CHECK-NEXT: return %[[SECOND]]
  return %y : !prim.tensor
}

// -----

// Only the first trip is certain. The loop does the other four, and counts on from 1.
// CHECK-LABEL: @breaks_at_run_time(
func.func @breaks_at_run_time(%x: tensor<f32>) -> !prim.tensor {
  %five = prim.constant 5 : !prim.int
  %true = prim.constant true : !prim.bool
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[FIRST:.*]] = aten.add.Scalar(%x, %[[ZERO]])
  // CHECK-NEXT: %[[GOING:.*]] = aten.Bool.Tensor(%[[FIRST]])
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: %[[FOUR:.*]] = prim.constant 4 :
  // CHECK-NEXT: prim.loop(%[[FOUR]], %[[GOING]], %[[FIRST]])
  // CHECK-NEXT: ^bb0(%[[TRIP:.*]]: !prim.int, %[[LAST:.*]]: tensor<f32>)
  %y = prim.loop(%five, %true, %x) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    // CHECK-NEXT: %[[COUNT:.*]] = aten.add.int(%[[TRIP]], %[[ONE]])
    // CHECK-NEXT: aten.add.Scalar(%[[LAST]], %[[COUNT]])
    %next = aten.add.Scalar(%last, %i) : !prim.tensor
    %going = aten.Bool.Tensor(%next) : !prim.bool
    prim.yield(%going, %next)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A size that a trip changes is not known in any.
// CHECK-LABEL: @widened(
func.func @widened(%x: tensor<1x3xf32>, %given_n: tensor<i64>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %y = prim.loop(%n, %true, %x) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    %both = prim.list(%last, %x) : !prim.list<!prim.tensor>
    // CHECK:      aten.cat(%{{.*}}) : tensor<?x3xf32>
    %next = aten.cat(%both) : !prim.tensor
    prim.yield(%true, %next)
  }) : !prim.tensor
  // CHECK:      }) : tensor<?x3xf32>
  return %y : !prim.tensor
}

// -----

// What the body writes to an object is carried too.
// CHECK-LABEL: @carried_attribute(
func.func @carried_attribute(%x: tensor<2xf32>, %given_n: tensor<i64>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %box = prim.object(%x) {fields = ["item"]} : !prim.object<"Box">
  // CHECK:      %[[TRUE:.*]] = prim.constant true :
  // CHECK-NEXT: %[[LAST:.*]] = prim.loop(%n, %[[TRUE]], %x)
  // CHECK-NEXT: ^bb0(%{{.*}}: !prim.int, %[[ITEM:.*]]: tensor<2xf32>)
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %item = prim.get_attr(%box) {name = "item"} : !prim.tensor
    // CHECK-NEXT: %[[NEXT:.*]] = aten.neg(%[[ITEM]])
    %next = aten.neg(%item) : !prim.tensor
    // CHECK-NEXT: prim.yield(%[[TRUE]], %[[NEXT]])
    prim.set_attr(%box, %next) {name = "item"}
    prim.yield(%true)
  })
  %y = prim.get_attr(%box) {name = "item"} : !prim.tensor
  // CHECK:      return %[[LAST]]
  return %y : !prim.tensor
}

// -----

// The second trip sees what the first has written, so not even the first may go by the known contents.
// CHECK-LABEL: @written_in_a_loop(
func.func @written_in_a_loop(%given_n: tensor<i64>) -> !prim.int {
  %one = prim.constant 1 : !prim.int
  %true = prim.constant true : !prim.bool
  %zero = prim.constant 0 : !prim.int
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %count = prim.NumToTensor.Scalar(%one) : !prim.tensor
  // CHECK:      prim.loop
  %last = prim.loop(%n, %true, %zero) ({
  ^body(%i: !prim.int, %before: !prim.int):
    // CHECK:      aten.Int.Tensor(%count)
    %now = aten.Int.Tensor(%count) : !prim.int
    %same = aten.add_.Scalar(%count, %one) : !prim.tensor
    prim.yield(%true, %now)
  }) : !prim.int
  return %last : !prim.int
}

// -----

// Only the first trip writes to the argument, so it is taken out of the loop.
// CHECK-LABEL: @peeled(
func.func @peeled(%x: tensor<2xf32>, %given_n: tensor<i64>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  // CHECK:      %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[SOME:.*]] = aten.gt.int(%n, %[[ZERO]])
  // CHECK-NEXT: %[[TRUE:.*]] = prim.constant true :
  // CHECK:      %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: prim.if
  // CHECK-NEXT: aten.relu_(%x)
  // CHECK-NEXT: %[[FIRST:.*]] = aten.neg(%x)
  // CHECK-NEXT: %[[REST:.*]] = aten.sub.int(%n, %[[ONE]])
  // CHECK-NEXT: prim.loop(%[[REST]], %[[TRUE]], %[[FIRST]])
  %y = prim.loop(%n, %true, %x) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    %same = aten.relu_(%last) : !prim.tensor
    %next = aten.neg(%last) : !prim.tensor
    prim.yield(%true, %next)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A body that always raises must not be entered.
// CHECK-LABEL: @body_raises(
func.func @body_raises(%x: tensor<2xf32>, %given_n: tensor<i64>) -> tensor<2xf32> {
  %true = prim.constant true : !prim.bool
  %no_good = prim.constant "no good" : !prim.str
  %n = aten.Int.Tensor(%given_n) : !prim.int
  // CHECK:      %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[SOME:.*]] = aten.gt.int(%n, %[[ZERO]])
  // CHECK-NEXT: %[[TRUE:.*]] = prim.constant true :
  // CHECK-NEXT: %[[ENTERS:.*]] = aten.__and__.bool(%[[TRUE]], %[[SOME]])
  // CHECK-NEXT: %[[SKIPS:.*]] = aten.__not__(%[[ENTERS]])
  // CHECK-NEXT: prim.check(%[[SKIPS]]) {message = "no good"}
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    prim.raise(%no_good)
    prim.yield(%true)
  })
  // CHECK-NEXT: return %x
  return %x : tensor<2xf32>
}

// -----

// With one trip for certain, the result has the rank that a trip leaves.
// CHECK-LABEL: @at_least_one_trip(
func.func @at_least_one_trip(%start: tensor<f32>, %x: tensor<?x3xf32, ["n", ""]>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %true = prim.constant true : !prim.bool
  %n = aten.size.int(%x, %zero) : !prim.int
  %some = aten.gt.int(%n, %zero) : !prim.bool
  prim.check(%some) {message = "not empty"}
  %y = prim.loop(%n, %true, %start) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    prim.yield(%true, %x)
  }) : !prim.tensor
  // CHECK:      prim.constant 2 :
  %rank = aten.dim(%y) : !prim.int
  %shown = prim.custom(%rank) {operator = "test::show"} : !prim.tensor
  return %shown : !prim.tensor
}

// -----

// Taking a row proves that there is one.
// CHECK-LABEL: @a_row_was_taken(
func.func @a_row_was_taken(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %true = prim.constant true : !prim.bool
  %row = aten.select.int(%x, %zero, %zero) : !prim.tensor
  %n = aten.size.int(%x, %zero) : !prim.int
  %y = prim.loop(%n, %true, %row) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    prim.yield(%true, %x)
  }) : !prim.tensor
  // CHECK-NOT:  prim.loop
  // CHECK:      prim.constant 2 :
  %rank = aten.dim(%y) : !prim.int
  %shown = prim.custom(%rank) {operator = "test::show"} : !prim.tensor
  return %shown : !prim.tensor
}

// -----

// CHECK-LABEL: @perhaps_no_trip(
func.func @perhaps_no_trip(%start: tensor<f32>, %x: tensor<?x3xf32, ["n", ""]>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %true = prim.constant true : !prim.bool
  %n = aten.size.int(%x, %zero) : !prim.int
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK:      %[[TAG:.*]] = prim.loop
  %y = prim.loop(%n, %true, %start) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    prim.yield(%true, %x)
  }) : !prim.tensor
  // CHECK:      %[[IS_START:.*]] = aten.eq.int(%[[TAG]], %[[ZERO]])
  // CHECK:      prim.if(%[[IS_START]])
  %rank = aten.dim(%y) : !prim.int
  return %rank : !prim.int
}

// -----

func.func @condition_on_text(%x: tensor<2xf32>, %given_n: tensor<i64>) -> tensor<2xf32> {
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  // expected-error @below {{its operands must be known when converting}}
  %text = aten.str(%n) : !prim.str
  %going = aten.isdigit(%text) : !prim.bool
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    prim.yield(%going)
  })
  return %x : tensor<2xf32>
}

// -----

// The branch around the loop tells that there is a trip.
// CHECK-LABEL: @a_trip_by_the_branch(
func.func @a_trip_by_the_branch(%start: tensor<f32>, %x: tensor<?x3xf32, ["n", ""]>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %true = prim.constant true : !prim.bool
  %minus_one = prim.constant -1 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %some = aten.gt.int(%n, %zero) : !prim.bool
  // CHECK-NOT:  prim.loop
  // CHECK:      %[[TWO:.*]] = prim.constant 2 :
  // CHECK:      aten.scalar_tensor(%[[TWO]],
  %rank = prim.if(%some) ({
    %y = prim.loop(%n, %true, %start) ({
    ^body(%i: !prim.int, %last: !prim.tensor):
      prim.yield(%true, %x)
    }) : !prim.tensor
    %found = aten.dim(%y) : !prim.int
    prim.yield(%found)
  }, {
    prim.yield(%minus_one)
  }) : !prim.int
  return %rank : !prim.int
}

// -----

// `clone` is not `contiguous`, so the question about the layout stays.
// CHECK-LABEL: @cloned_if_not_contiguous(
func.func @cloned_if_not_contiguous(%x: tensor<2x3xf32>) -> !prim.tensor {
  %contiguous = prim.constant 0 : !prim.int
  %is_dense = aten.is_contiguous(%x) : !prim.bool
  // CHECK:      prim.if
  %y = prim.if(%is_dense) ({
    prim.yield(%x)
  }, {
    %copy = aten.clone(%x, %contiguous) : !prim.tensor
    prim.yield(%copy)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A branch that gives more than the contiguous tensor stays.
// CHECK-LABEL: @made_contiguous_and_told(
func.func @made_contiguous_and_told(%x: tensor<2x3xf32>) -> (!prim.tensor, !prim.int) {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %is_dense = aten.is_contiguous(%x) : !prim.bool
  // CHECK:      prim.if(%is_dense)
  %y, %copies = prim.if(%is_dense) ({
    prim.yield(%x, %zero)
  }, {
    %copy = aten.contiguous(%x) : !prim.tensor
    prim.yield(%copy, %one)
  }) : !prim.tensor, !prim.int
  return %y, %copies : !prim.tensor, !prim.int
}
