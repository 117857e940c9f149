// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Inside a branch its condition is known, for an inner branch as for a check.
// CHECK-LABEL: @known_inside(
func.func @known_inside(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      prim.if(%flag)
  %y = prim.if(%flag) ({
    prim.check(%flag) {message = "holds"}
    %inner = prim.if(%flag) ({
      prim.yield(%a)
    }, {
      prim.yield(%b)
    }) : !prim.tensor
    // CHECK-NEXT: prim.yield(%a)
    prim.yield(%inner)
  }, {
    %other = prim.if(%flag) ({
      prim.yield(%b)
    }, {
      prim.yield(%c)
    }) : !prim.tensor
    // CHECK:      prim.yield(%c)
    prim.yield(%other)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// If the second side raises, the first takes the place of the branch, with its writes.
// CHECK-LABEL: @second_side_raises(
func.func @second_side_raises(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.list<!prim.tensor> {
  %no_good = prim.constant "no good" : !prim.str
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %xs = prim.list() : !prim.list<!prim.tensor>
  // CHECK:      prim.check(%flag) {message = "no good"}
  prim.if(%flag) ({
    // CHECK-NEXT: %[[Y:.*]] = aten.neg(%x)
    %y = aten.neg(%x) : !prim.tensor
    %longer = aten.append.t(%xs, %y) : !prim.list<!prim.tensor>
    prim.yield()
  }, {
    prim.raise(%no_good)
    prim.yield()
  })
  // CHECK-NEXT: return %[[Y]] :
  return %xs : !prim.list<!prim.tensor>
}

// -----

// What a side that raises has written is taken back.
// CHECK-LABEL: @first_side_raises(
func.func @first_side_raises(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.list<!prim.tensor> {
  %no_good = prim.constant "no good" : !prim.str
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  // CHECK:      %[[FINE:.*]] = aten.__not__(%flag)
  // CHECK-NEXT: prim.check(%[[FINE]]) {message = "no good"}
  prim.if(%flag) ({
    %longer = aten.append.t(%xs, %b) : !prim.list<!prim.tensor>
    prim.raise(%no_good)
    prim.yield()
  }, {
    prim.yield()
  })
  // CHECK-NEXT: return %a :
  return %xs : !prim.list<!prim.tensor>
}

// -----

// No run reads a value that was never set, so that side goes without a check.
// CHECK-LABEL: @never_set(
func.func @never_set(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %unset = prim.uninitialized() : !prim.tensor
  // CHECK-NOT:  prim.
  // CHECK:      %[[Y:.*]] = aten.neg(%x)
  %y = prim.if(%flag) ({
    %never = aten.abs(%unset) : !prim.tensor
    prim.yield(%never)
  }, {
    %negated = aten.neg(%x) : !prim.tensor
    prim.yield(%negated)
  }) : !prim.tensor
  // CHECK-NEXT: return %[[Y]]
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @repeated_condition(
func.func @repeated_condition(%given_flag: tensor<i1>) -> !prim.bool {
  %true = prim.constant true : !prim.bool
  %false = prim.constant false : !prim.bool
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK-NOT:  prim.if
  // CHECK:      aten.scalar_tensor(%flag,
  %same = prim.if(%flag) ({
    prim.yield(%true)
  }, {
    prim.yield(%false)
  }) : !prim.bool
  return %same : !prim.bool
}

// -----

// Arithmetic on one of two constants folds, case by case.
// CHECK-LABEL: @switch(
func.func @switch(%given_flag: tensor<i1>) -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %n = prim.if(%flag) ({
    prim.yield(%two)
  }, {
    prim.yield(%three)
  }) : !prim.int
  // CHECK:      %[[FOUR:.*]] = prim.constant 4 :
  // CHECK-NEXT: %[[NINE:.*]] = prim.constant 9 :
  // CHECK-NEXT: prim.if(%flag)
  // CHECK-NEXT: prim.custom(%[[FOUR]])
  // CHECK:      prim.custom(%[[NINE]])
  %square = aten.mul.int(%n, %n) : !prim.int
  %y = prim.custom(%square) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A lowering that needs a constant gets each in turn.
// CHECK-LABEL: @switch_as_an_axis(
func.func @switch_as_an_axis(%x: tensor<2x3xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %one = prim.constant 1 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %axis = prim.if(%flag) ({
    prim.yield(%one)
  }, {
    prim.yield(%zero)
  }) : !prim.int
  // CHECK:      %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: prim.if(%flag)
  // CHECK-NEXT: aten.softmax.int(%x, %[[ONE]])
  // CHECK:      aten.softmax.int(%x, %[[ZERO]])
  %y = aten.softmax.int(%x, %axis) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// One that can take the number at run time is emitted once.
// CHECK-LABEL: @switch_as_a_factor(
func.func @switch_as_a_factor(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      %[[FACTOR:.*]] = prim.if(%flag)
  %factor = prim.if(%flag) ({
    prim.yield(%two)
  }, {
    prim.yield(%three)
  }) : !prim.int
  // CHECK:      aten.mul.Scalar(%x, %[[FACTOR]])
  %y = aten.mul.Scalar(%x, %factor) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @flag_that_must_be_constant(
func.func @flag_that_must_be_constant(%x: tensor<3xf32>, %given_descending: tensor<i1>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %descending = aten.Bool.Tensor(%given_descending) : !prim.bool
  // CHECK:      %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[TRUE:.*]] = prim.constant true :
  // CHECK-NEXT: %[[FALSE:.*]] = prim.constant false :
  // CHECK-NEXT: prim.if(%descending)
  // CHECK-NEXT: aten.sort(%x, %[[ZERO]], %[[TRUE]])
  // CHECK:      aten.sort(%x, %[[ZERO]], %[[FALSE]])
  %sorted, %order = aten.sort(%x, %zero, %descending) : !prim.tensor, !prim.tensor
  return %sorted : !prim.tensor
}

// -----

// An op on one of three ranks is emitted for each, under tests of the tag.
// CHECK-LABEL: @three_options(
func.func @three_options(%a: tensor<f32>, %b: tensor<2xf32>, %c: tensor<2x2xf32>, %given_p: tensor<i1>, %given_q: tensor<i1>) -> !prim.tensor {
  %p = aten.Bool.Tensor(%given_p) : !prim.bool
  %q = aten.Bool.Tensor(%given_q) : !prim.bool
  %inner = prim.if(%q) ({
    prim.yield(%b)
  }, {
    prim.yield(%c)
  }) : !prim.tensor
  // CHECK:      %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK:      %[[TAG:.*]] = prim.if(%p)
  %any = prim.if(%p) ({
    prim.yield(%a)
  }, {
    prim.yield(%inner)
  }) : !prim.tensor
  // CHECK:      %[[IS_FIRST:.*]] = aten.eq.int(%[[TAG]], %[[ZERO]])
  // CHECK-NEXT: prim.if(%[[IS_FIRST]])
  // CHECK-NEXT: aten.sum(%a)
  // CHECK:      %[[IS_SECOND:.*]] = aten.eq.int(%[[TAG]], %[[ONE]])
  // CHECK-NEXT: prim.if(%[[IS_SECOND]])
  // CHECK-NEXT: aten.sum(%b)
  // CHECK:      aten.sum(%c)
  %y = aten.sum(%any) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// So is one that takes them inside a list.
// CHECK-LABEL: @option_in_a_list(
func.func @option_in_a_list(%a: tensor<2xf32>, %b: tensor<2x2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %either = prim.if(%flag) ({
    prim.yield(%a)
  }, {
    prim.yield(%b)
  }) : !prim.tensor
  %both = prim.list(%either, %either) : !prim.list<!prim.tensor>
  // CHECK:      aten.cat(%{{.*}}) : tensor<4xf32>
  // CHECK:      aten.cat(%{{.*}}) : tensor<4x2xf32>
  %y = aten.cat(%both) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @object_as_an_operand(%x: tensor<2xf32>) -> !prim.tensor {
  %box = prim.object(%x) {fields = ["item"]} : !prim.object<"Box">
  // expected-error @below {{takes an object, a dict or a nested list, which ONNX cannot hold}}
  %y = prim.custom(%box) {operator = "rare::op"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// An op on a list that holds what ONNX cannot is not emitted, and its result cannot be held either.
func.func @opaque_in_a_list(%given_n: tensor<i64>) -> !prim.tensor {
  %n = aten.Int.Tensor(%given_n) : !prim.int
  // expected-error @below {{its operands must be known when converting}}
  %text = aten.str(%n) : !prim.str
  %length = aten.len.str(%text) : !prim.int
  %shape = prim.list(%length) : !prim.list<!prim.int>
  %y = aten.zeros(%shape) : !prim.tensor
  return %y : !prim.tensor
}
