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
