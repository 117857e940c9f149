// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A check that the types settle is gone, and any other stays.
// CHECK-LABEL: @settled_or_kept(
func.func @settled_or_kept(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
  %one = prim.constant 1 : !prim.int
  %three = prim.constant 3 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %eight = prim.constant 8 : !prim.int
  %width = aten.size.int(%x, %one) : !prim.int
  %is_three = aten.eq.int(%width, %three) : !prim.bool
  // CHECK-NOT:  three
  prim.check(%is_three) {message = "three wide"}
  %n = aten.size.int(%x, %zero) : !prim.int
  %is_short = aten.lt.int(%n, %eight) : !prim.bool
  // CHECK:      %[[SHORT:.*]] = aten.lt.int
  // CHECK-NEXT: prim.check(%[[SHORT]]) {message = "short"}
  prim.check(%is_short) {message = "short"}
  return %x : tensor<?x3xf32, ["n", ""]>
}

// -----

// A guard that cannot hold is refused, with the sizes that break it.
func.func @rejected(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %is_three = aten.eq.int(%n, %three) : !prim.bool
  // expected-error @below {{three wide, but with these inputs 4 != 3}}
  prim.check(%is_three) {message = "three wide"}
  return %x : tensor<4xf32>
}

// -----

// The refusal tells which condition leads to the raise. An `assert` without a message ends in a colon.
func.func @raises_since(%x: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
  %zero = prim.constant 0 : !prim.int
  %assertionerror = prim.constant "AssertionError: " : !prim.str
  %n = aten.size.int(%x, %zero) : !prim.int
  %is_size = aten.ge.int(%n, %zero) : !prim.bool
  prim.if(%is_size) ({
    // expected-error @below {{the model raises: AssertionError, since n >= 0}}
    prim.raise(%assertionerror)
    prim.yield()
  }, {
    prim.yield()
  })
  return %x : tensor<?xf32, ["n"]>
}

// -----

// CHECK-LABEL: @asserted_tensor(
func.func @asserted_tensor(%x: tensor<f32>) -> tensor<f32> {
  %not_zero = prim.constant "not zero" : !prim.str
  // CHECK-NEXT: %[[HOLDS:.*]] = aten.Bool.Tensor(%x)
  // CHECK-NEXT: prim.check(%[[HOLDS]]) {message = "not zero"}
  aten._assert_async.msg(%x, %not_zero)
  return %x : tensor<f32>
}

// -----

// A number must not be 0, and a flag is taken as it is. A constant that holds needs no check.
// CHECK-LABEL: @asserted_numbers(
func.func @asserted_numbers(%x: tensor<2xf32>, %given_n: tensor<i64>, %given_flag: tensor<i1>) -> tensor<2xf32> {
  %number = prim.constant "number" : !prim.str
  %flag_value = prim.constant "flag" : !prim.str
  %two = prim.constant 2 : !prim.int
  %constant = prim.constant "constant" : !prim.str
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[NONZERO:.*]] = aten.ne(%n, %[[ZERO]])
  // CHECK-NEXT: prim.check(%[[NONZERO]]) {message = "number"}
  aten._assert_scalar(%n, %number)
  // CHECK-NEXT: prim.check(%flag) {message = "flag"}
  aten._assert_scalar(%flag, %flag_value)
  aten._assert_scalar(%two, %constant)
  // CHECK-NEXT: return %x
  return %x : tensor<2xf32>
}

// -----

func.func @asserted_zero(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = prim.constant 0 : !prim.int
  %constant = prim.constant "constant" : !prim.str
  // expected-error @below {{the model raises: constant}}
  aten._assert_scalar(%zero, %constant)
  return %x : tensor<2xf32>
}

// -----

// Only a size has a lower bound of its own.
// CHECK-LABEL: @ranges(
func.func @ranges(%x: tensor<2xf32>, %given_n: tensor<i64>, %given_size: tensor<i64>) -> tensor<2xf32> {
  %none = prim.constant none : !prim.none
  %nine = prim.constant 9 : !prim.int
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %size = aten.Int.Tensor(%given_size) : !prim.int
  // CHECK-NOT:  prim.check
  // CHECK:      %[[NINE:.*]] = prim.constant 9 :
  // CHECK-NEXT: %[[FITS:.*]] = aten.le(%n, %[[NINE]])
  // CHECK-NEXT: prim.check(%[[FITS]]) {message = "a number is out of its range"}
  aten.sym_constrain_range(%n, %none, %nine)
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[IS_SIZE:.*]] = aten.ge(%size, %[[ZERO]])
  // CHECK-NEXT: prim.check(%[[IS_SIZE]])
  aten.sym_constrain_range_for_size(%size)
  // CHECK-NEXT: return %x
  return %x : tensor<2xf32>
}
