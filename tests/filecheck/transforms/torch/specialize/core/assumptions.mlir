// RUN: torchdown-opt %s -p specialize --split-input-file | filecheck %s

// In the `else` of `if h is None or other`, `h` is a tensor. So the result is never None.
// CHECK-LABEL: @not_none_after_or(
func.func @not_none_after_or(%x: tensor<2xf32>, %given_has: tensor<i1>, %given_other: tensor<i1>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %has = aten.Bool.Tensor(%given_has) : !prim.bool
  %other = aten.Bool.Tensor(%given_other) : !prim.bool
  %h = prim.if(%has) ({
    prim.yield(%x)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  %is_none = aten.__is__(%h, %none) : !prim.bool
  %is_stale = prim.if(%is_none) ({
    prim.yield(%true)
  }, {
    prim.yield(%other)
  }) : !prim.bool
  %kept = prim.if(%is_stale) ({
    prim.yield(%x)
  }, {
    prim.yield(%h)
  }) : !prim.optional<!prim.tensor>
  %answer = aten.__is__(%kept, %none) : !prim.bool
  // CHECK-NEXT: %[[FALSE:.*]] = prim.constant false :
  // CHECK-NEXT: prim.custom(%[[FALSE]])
  %y = prim.custom(%answer) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// In the `else` of `if h is None and other`, it may still be None.
// CHECK-LABEL: @perhaps_none_after_and(
func.func @perhaps_none_after_and(%x: tensor<2xf32>, %given_has: tensor<i1>, %given_other: tensor<i1>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %false = prim.constant false : !prim.bool
  %has = aten.Bool.Tensor(%given_has) : !prim.bool
  %other = aten.Bool.Tensor(%given_other) : !prim.bool
  %h = prim.if(%has) ({
    prim.yield(%x)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  %is_none = aten.__is__(%h, %none) : !prim.bool
  %is_stale = prim.if(%is_none) ({
    prim.yield(%other)
  }, {
    prim.yield(%false)
  }) : !prim.bool
  %kept = prim.if(%is_stale) ({
    prim.yield(%x)
  }, {
    prim.yield(%h)
  }) : !prim.optional<!prim.tensor>
  %answer = aten.__is__(%kept, %none) : !prim.bool
  // CHECK:      %[[FALSE:.*]] = prim.constant false :
  // CHECK-NEXT: %[[TRUE:.*]] = prim.constant true :
  // CHECK:      prim.custom(%[[FALSE]])
  // CHECK:      prim.custom(%[[TRUE]])
  %y = prim.custom(%answer) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The test is folded through arithmetic and lists: only a size of 4 makes the shapes equal.
// CHECK-LABEL: @through_arithmetic(
func.func @through_arithmetic(%given_flag: tensor<i1>, %given_other: tensor<i1>) -> !prim.tensor {
  %four = prim.constant 4 : !prim.int
  %five = prim.constant 5 : !prim.int
  %two = prim.constant 2 : !prim.int
  %wanted = prim.constant [4, 2] : !prim.list<!prim.int>
  %false = prim.constant false : !prim.bool
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %other = aten.Bool.Tensor(%given_other) : !prim.bool
  %n = prim.if(%flag) ({
    prim.yield(%four)
  }, {
    prim.yield(%five)
  }) : !prim.int
  %shape = prim.list(%n, %two) : !prim.list<!prim.int>
  %is_equal = aten.eq.int_list(%shape, %wanted) : !prim.bool
  %is_four = prim.if(%is_equal) ({
    prim.yield(%other)
  }, {
    prim.yield(%false)
  }) : !prim.bool
  %size = prim.if(%is_four) ({
    prim.yield(%n)
  }, {
    prim.yield(%four)
  }) : !prim.int
  // CHECK-NOT:  prim.if
  // CHECK:      %[[FOUR:.*]] = prim.constant 4 :
  // CHECK-NEXT: prim.custom(%[[FOUR]])
  %y = prim.custom(%size) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The test is folded through a list: with a size of 5, the shapes could not be equal.
// CHECK-LABEL: @through_a_list(
func.func @through_a_list(%given_flag: tensor<i1>, %given_m: tensor<i64>) -> !prim.tensor {
  %four = prim.constant 4 : !prim.int
  %five = prim.constant 5 : !prim.int
  %two = prim.constant 2 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %m = aten.Int.Tensor(%given_m) : !prim.int
  %n = prim.if(%flag) ({
    prim.yield(%four)
  }, {
    prim.yield(%five)
  }) : !prim.int
  %shape = prim.list(%n, %two) : !prim.list<!prim.int>
  %wanted = prim.list(%four, %m) : !prim.list<!prim.int>
  %is_equal = aten.eq.int_list(%shape, %wanted) : !prim.bool
  %size = prim.if(%is_equal) ({
    prim.yield(%n)
  }, {
    prim.yield(%four)
  }) : !prim.int
  // CHECK-NOT:  prim.if
  // CHECK:      %[[FOUR:.*]] = prim.constant 4 :
  // CHECK-NEXT: prim.custom(%[[FOUR]])
  %y = prim.custom(%size) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// And through a branch whose condition is not known, if both of its sides agree.
// CHECK-LABEL: @through_both_sides(
func.func @through_both_sides(%x: tensor<2xf32>, %given_has: tensor<i1>, %given_p: tensor<i1>, %given_q: tensor<i1>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %has = aten.Bool.Tensor(%given_has) : !prim.bool
  %p = aten.Bool.Tensor(%given_p) : !prim.bool
  %q = aten.Bool.Tensor(%given_q) : !prim.bool
  %h = prim.if(%has) ({
    prim.yield(%x)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  %is_none = aten.__is__(%h, %none) : !prim.bool
  %either = prim.if(%is_none) ({
    prim.yield(%true)
  }, {
    prim.yield(%q)
  }) : !prim.bool
  %is_stale = prim.if(%p) ({
    prim.yield(%either)
  }, {
    prim.yield(%is_none)
  }) : !prim.bool
  %kept = prim.if(%is_stale) ({
    prim.yield(%x)
  }, {
    prim.yield(%h)
  }) : !prim.optional<!prim.tensor>
  %answer = aten.__is__(%kept, %none) : !prim.bool
  // CHECK-NOT:  prim.if
  // CHECK:      %[[FALSE:.*]] = prim.constant false :
  // CHECK-NEXT: prim.custom(%[[FALSE]])
  %y = prim.custom(%answer) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @through_one_side_only(
func.func @through_one_side_only(%x: tensor<2xf32>, %given_has: tensor<i1>, %given_p: tensor<i1>, %given_q: tensor<i1>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %has = aten.Bool.Tensor(%given_has) : !prim.bool
  %p = aten.Bool.Tensor(%given_p) : !prim.bool
  %q = aten.Bool.Tensor(%given_q) : !prim.bool
  %h = prim.if(%has) ({
    prim.yield(%x)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  %is_none = aten.__is__(%h, %none) : !prim.bool
  %is_stale = prim.if(%p) ({
    prim.yield(%is_none)
  }, {
    prim.yield(%q)
  }) : !prim.bool
  %kept = prim.if(%is_stale) ({
    prim.yield(%x)
  }, {
    prim.yield(%h)
  }) : !prim.optional<!prim.tensor>
  %answer = aten.__is__(%kept, %none) : !prim.bool
  // CHECK:      %[[FALSE:.*]] = prim.constant false :
  // CHECK-NEXT: %[[TRUE:.*]] = prim.constant true :
  // CHECK:      prim.custom(%[[FALSE]])
  // CHECK:      prim.custom(%[[TRUE]])
  %y = prim.custom(%answer) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}
