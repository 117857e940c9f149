// RUN: torchdown-opt %s -p simplify-checks --split-input-file | filecheck %s

// The second check implies the first, and needs nothing but the size of the input.
// CHECK-LABEL: @implied
// CHECK:       %[[N:.*]] = aten.size.int(%x,
// CHECK:       %[[FITS:.*]] = aten.le.int(%[[N]],
// CHECK-NEXT:  prim.check(%[[FITS]]) {condition = "n <= 8", message = "at most 8"}
// CHECK-NOT:   prim.check
func.func @implied(%x: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
  %axis = prim.constant 0 : !prim.int
  %eight = prim.constant 8 : !prim.int
  %nine = prim.constant 9 : !prim.int
  %y = aten.tanh(%x) : tensor<?xf32, ["n"]>
  %n = aten.size.int(%y, %axis) : !prim.int
  %other = aten.ne.int(%n, %nine) : !prim.bool
  prim.check(%other) {message = "not 9"}
  %fits = aten.le.int(%n, %eight) : !prim.bool
  prim.check(%fits) {message = "at most 8"}
  return %y : tensor<?xf32, ["n"]>
}

// -----

// A check in a branch says nothing of the runs that take the other side.
// CHECK-LABEL: @in_a_branch
// CHECK:       prim.if
// CHECK:         prim.check{{.*}}"n < 4"
// CHECK:       prim.check{{.*}}"n < 8"
func.func @in_a_branch(%x: tensor<?xf32, ["n"]>, %flag: !prim.bool) -> tensor<?xf32, ["n"]> {
  %four = prim.constant 4 : !prim.int
  %eight = prim.constant 8 : !prim.int
  %n = aten.numel(%x) : !prim.int
  prim.if(%flag) ({
    %small = aten.lt.int(%n, %four) : !prim.bool
    prim.check(%small) {message = "small"}
    prim.yield()
  }, {
    prim.yield()
  })
  %fits = aten.lt.int(%n, %eight) : !prim.bool
  prim.check(%fits) {message = "fits"}
  return %x : tensor<?xf32, ["n"]>
}

// -----

// A condition on data keeps its ops.
// CHECK-LABEL: @on_data
// CHECK:       prim.check(%holds) {condition = "x.all()", message = "no zeros"}
func.func @on_data(%x: tensor<4xf32>) -> tensor<4xf32> {
  %all = aten.all(%x) : tensor<i1>
  %holds = aten.Bool.Tensor(%all) : !prim.bool
  prim.check(%holds) {message = "no zeros"}
  return %x : tensor<4xf32>
}

// -----

// A check outside a branch implies one inside it, wherever it stands.
// CHECK-LABEL: @implied_from_outside(
func.func @implied_from_outside(%x: tensor<?xf32, ["n"]>, %flag: !prim.bool) -> tensor<?xf32, ["n"]> {
  %eight = prim.constant 8 : !prim.int
  %four = prim.constant 4 : !prim.int
  %n = aten.numel(%x) : !prim.int
  // CHECK-NOT:  loose
  prim.if(%flag) ({
    %loose = aten.lt.int(%n, %eight) : !prim.bool
    prim.check(%loose) {message = "loose"}
    prim.yield()
  }, {
    prim.yield()
  })
  %tight = aten.lt.int(%n, %four) : !prim.bool
  // CHECK:      prim.check(%{{.*}}) {condition = "n < 4", message = "tight"}
  prim.check(%tight) {message = "tight"}
  return %x : tensor<?xf32, ["n"]>
}

// -----

// A size is computed from the inputs, and not from the tensor that has it.
// CHECK-LABEL: @computed(
func.func @computed(%x: tensor<?x?xf32, ["n", "m"]>, %y: tensor<?xf32>) -> tensor<?x?xf32, ["n", "m"]> {
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %five = prim.constant 5 : !prim.int
  %flat = aten.flatten.using_ints(%x) : tensor<?xf32, ["m*n"]>
  %size = aten.size.int(%flat, %zero) : !prim.int
  %padded = aten.add.int(%size, %three) : !prim.int
  %odd = aten.remainder.int(%padded, %five) : !prim.int
  %fits = aten.eq.int(%odd, %zero) : !prim.bool
  // CHECK-NOT:  aten.flatten
  // CHECK:      %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: %[[M:.*]] = aten.size.int(%x, %[[ONE]])
  // CHECK:      %[[N:.*]] = aten.size.int(%x, 
  // CHECK-NEXT: %[[AREA:.*]] = aten.mul.int(%[[M]], %[[N]])
  // CHECK:      %[[PADDED:.*]] = aten.add.int(
  // CHECK-NEXT: %[[FIVE:.*]] = prim.constant 5 :
  // CHECK-NEXT: %[[ODD:.*]] = aten.remainder.int(%[[PADDED]], %[[FIVE]])
  // CHECK:      %[[FITS:.*]] = aten.eq.int(%[[ODD]],
  // CHECK-NEXT: prim.check(%[[FITS]])
  prim.check(%fits) {message = "whole blocks"}
  return %x : tensor<?x?xf32, ["n", "m"]>
}

// -----

// Each part of an `and` becomes a check of its own, and an `or` stays one.
// CHECK-LABEL: @junctions(
func.func @junctions(%x: tensor<?xf32, ["n"]>, %y: tensor<?xf32, ["m"]>) -> tensor<?xf32, ["n"]> {
  %four = prim.constant 4 : !prim.int
  %eight = prim.constant 8 : !prim.int
  %one = prim.constant 1 : !prim.int
  %n = aten.numel(%x) : !prim.int
  %m = aten.numel(%y) : !prim.int
  %n_fits = aten.lt.int(%n, %four) : !prim.bool
  %m_fits = aten.lt.int(%m, %eight) : !prim.bool
  %both = aten.__and__.bool(%n_fits, %m_fits) : !prim.bool
  // CHECK:      {condition = "n < 4", message = "both"}
  // CHECK:      {condition = "m < 8", message = "both"}
  prim.check(%both) {message = "both"}
  %n_is_one = aten.eq.int(%n, %one) : !prim.bool
  %m_is_one = aten.eq.int(%m, %one) : !prim.bool
  %either = aten.__or__.bool(%n_is_one, %m_is_one) : !prim.bool
  // CHECK:      %[[EITHER:.*]] = aten.__or__.bool
  // CHECK-NEXT: prim.check(%[[EITHER]]) {condition = "n == 1 or m == 1", message = "either"}
  prim.check(%either) {message = "either"}
  return %x : tensor<?xf32, ["n"]>
}

// -----

// A size that no input has keeps its ops.
// CHECK-LABEL: @size_of_a_result(
func.func @size_of_a_result(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %at = aten.nonzero(%x) : tensor<?x1xi64, ["found", ""]>
  %found = aten.size.int(%at, %zero) : !prim.int
  %few = aten.lt.int(%found, %three) : !prim.bool
  // CHECK:      prim.check(%few) {condition = "found < 3"
  prim.check(%few) {message = "few"}
  return %x : tensor<4xf32>
}

// -----

// So does a division that a short circuit guards.
// CHECK-LABEL: @guarded_division(
func.func @guarded_division(%x: tensor<?xf32, ["n"]>, %y: tensor<?xf32, ["m"]>) -> tensor<?xf32, ["n"]> {
  %zero = prim.constant 0 : !prim.int
  %true = prim.constant true : !prim.bool
  %n = aten.numel(%x) : !prim.int
  %m = aten.numel(%y) : !prim.int
  %is_empty = aten.eq.int(%m, %zero) : !prim.bool
  %fits = prim.if(%is_empty) ({
    prim.yield(%true)
  }, {
    %rest = aten.remainder.int(%n, %m) : !prim.int
    %divides = aten.eq.int(%rest, %zero) : !prim.bool
    prim.yield(%divides)
  }) : !prim.bool
  // CHECK:      prim.check(%fits) {condition =
  prim.check(%fits) {message = "divides"}
  return %x : tensor<?xf32, ["n"]>
}

// -----

// Checks that have their conditions are done.
// CHECK-LABEL: @done(
func.func @done(%x: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
  %four = prim.constant 4 : !prim.int
  %n = aten.numel(%x) : !prim.int
  %fits = aten.lt.int(%n, %four) : !prim.bool
  // CHECK:      prim.check(%fits) {condition = "as spelled"
  prim.check(%fits) {condition = "as spelled", message = "fits"}
  return %x : tensor<?xf32, ["n"]>
}

// -----

// Nor can a function of a size that no input has be computed anew.
// CHECK-LABEL: @function_of_a_result(
func.func @function_of_a_result(%x: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %at = aten.nonzero(%x) : tensor<?x1xi64, ["found", ""]>
  %found = aten.size.int(%at, %zero) : !prim.int
  %odd = aten.remainder.int(%found, %two) : !prim.int
  %is_even = aten.eq.int(%odd, %zero) : !prim.bool
  // CHECK:      prim.check(%is_even) {condition =
  prim.check(%is_even) {message = "pairs"}
  return %x : tensor<?xf32, ["n"]>
}

// -----

// A constant term of 1 is kept, though a factor of 1 is not.
// CHECK-LABEL: @plus_one(
func.func @plus_one(%x: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
  %one = prim.constant 1 : !prim.int
  %four = prim.constant 4 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %n = aten.numel(%x) : !prim.int
  %more = aten.add.int(%n, %one) : !prim.int
  %odd = aten.remainder.int(%more, %four) : !prim.int
  %fits = aten.eq.int(%odd, %zero) : !prim.bool
  // CHECK:      %[[MORE:.*]] = aten.add.int(
  // CHECK-NEXT: %[[FOUR:.*]] = prim.constant 4 :
  // CHECK-NEXT: aten.remainder.int(%[[MORE]], %[[FOUR]])
  prim.check(%fits) {message = "whole blocks"}
  return %x : tensor<?xf32, ["n"]>
}

// -----

// Sizes that must be equal are noted for the writer. One inequality says too little.
// CHECK:       torchdown.equal_sizes = {{\[\[}}"m", "n"]]
// CHECK-LABEL: @equal_sizes
func.func @equal_sizes(%x: tensor<?x?x?xf32, ["n", "m", "k"]>) -> tensor<?x?x?xf32, ["n", "m", "k"]> {
  %first = prim.constant 0 : !prim.int
  %second = prim.constant 1 : !prim.int
  %third = prim.constant 2 : !prim.int
  %n = aten.size.int(%x, %first) : !prim.int
  %m = aten.size.int(%x, %second) : !prim.int
  %k = aten.size.int(%x, %third) : !prim.int
  %at_most = aten.le.int(%m, %n) : !prim.bool
  prim.check(%at_most) {message = "at most"}
  %at_least = aten.ge.int(%m, %n) : !prim.bool
  prim.check(%at_least) {message = "at least"}
  %fits = aten.le.int(%k, %n) : !prim.bool
  prim.check(%fits) {message = "fits"}
  return %x : tensor<?x?x?xf32, ["n", "m", "k"]>
}
