// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Types go forward, and a branch on the rank folds before its other side can be found wanting.
// CHECK-LABEL: @rank
// CHECK-NEXT:  %y = aten.t(%x) {scope = "Net"} : tensor<3x?xf32, ["", "n"]>
// CHECK-NEXT:  return %y
func.func @rank(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %rank = aten.dim(%x) : !prim.int
  %is_matrix = aten.eq.int(%rank, %two) : !prim.bool
  %r = prim.if(%is_matrix) ({
    %y = aten.t(%x) {scope = "Net"} : !prim.tensor
    prim.yield(%y)
  }, {
    %z = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
    prim.yield(%z)
  }) : !prim.tensor
  return %r : !prim.tensor
}

// -----

// A branch on a symbolic size stays, with what its sides have in common as its type.
// CHECK-LABEL: @size
// CHECK:       prim.if
// CHECK:       }) : tensor<?x3xf32>
func.func @size(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %many = aten.gt.int(%n, %two) : !prim.bool
  %r = prim.if(%many) ({
    %head = aten.slice.Tensor(%x, %zero, %zero, %two) : !prim.tensor
    prim.yield(%head)
  }, {
    prim.yield(%x)
  }) : !prim.tensor
  return %r : !prim.tensor
}

// -----

// Objects and lists dissolve, and a short loop unrolls.
// CHECK-LABEL: @containers
// CHECK-NEXT:  %[[ALL:.*]] = prim.list(%x, %x)
// CHECK-NEXT:  aten.cat(%[[ALL]]) : tensor<8xf32>
func.func @containers(%x: tensor<4xf32>) -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %true = prim.constant true : !prim.bool
  %empty = prim.list() : !prim.list<!prim.tensor>
  %holder = prim.object(%empty) {fields = ["items"]} : !prim.object<"Holder">
  prim.loop(%two, %true) ({
  ^body(%trip: !prim.int):
    %items = prim.get_attr(%holder) {name = "items"} : !prim.list<!prim.tensor>
    %same = aten.append.t(%items, %x) : !prim.list<!prim.tensor>
    prim.yield(%true)
  })
  %y = aten.cat(%empty) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// An attribute that the call rebinds becomes an input and an output.
// CHECK-LABEL: @state
// CHECK-SAME:  inputs = ["x", "total"], outputs = ["output", "total.next"], states = ["total"]
// CHECK-NEXT:  %sum = aten.add.Tensor(%total, %x)
// CHECK-NEXT:  return %sum, %sum
func.func @state(%x: tensor<1xf32>) -> !prim.tensor {
  %start = prim.constant #prim.dense<f32[1] [0.0]> {name = "total"} : tensor<1xf32>
  %self = prim.object(%start) {fields = ["total"]} : !prim.module<"Net">
  prim.loaded(%self)
  %old = prim.get_attr(%self) {name = "total"} : !prim.tensor
  %sum = aten.add.Tensor(%old, %x) : !prim.tensor
  prim.set_attr(%self, %sum) {name = "total"}
  return %sum : !prim.tensor
}

// -----

// A write is left alone, and what was known of the tensor's contents is not used after it.
// CHECK-LABEL: @write
// CHECK:       aten.add_.Scalar(%count
// CHECK-NEXT:  aten.Int.Tensor(%count)
func.func @write() -> !prim.int {
  %one = prim.constant 1 : !prim.int
  %count = prim.NumToTensor.Scalar(%one) : !prim.tensor
  %same = aten.add_.Scalar(%count, %one) : !prim.tensor
  %n = aten.Int.Tensor(%count) : !prim.int
  return %n : !prim.int
}

// -----

// An op without a lowering is left for a later pass to replace or report.
// CHECK-LABEL: @unknown
// CHECK-NEXT:  prim.custom(%x) {operator = "rare::op"} : !prim.tensor
func.func @unknown(%x: tensor<4xf32>) -> !prim.tensor {
  %y = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK: the model raises: no good
func.func @raises(%x: tensor<4xf32>) -> tensor<4xf32> {
  %message = prim.constant "no good" : !prim.str
  prim.raise(%message)
  return %x : tensor<4xf32>
}

// -----

// CHECK-LABEL: @may_raise
// CHECK:       %[[ZERO:.*]] = aten.__not__
// CHECK-NEXT:  prim.check(%[[ZERO]]) {message = "no good"}
// CHECK-NOT:   prim.if
func.func @may_raise(%x: tensor<f32>) -> tensor<f32> {
  %message = prim.constant "no good" : !prim.str
  %bad = aten.Bool.Tensor(%x) : !prim.bool
  prim.if(%bad) ({
    prim.raise(%message)
    prim.yield()
  }, {
    prim.yield()
  })
  return %x : tensor<f32>
}

// -----

// An argument that is written comes back, and one that is only read does not.
// CHECK-LABEL: @written_argument
// CHECK-SAME:  inputs = ["x", "cache"], outputs = ["output", "cache.next"]}
// CHECK:       return %x, %cache
func.func @written_argument(%x: tensor<4xf32>, %cache: tensor<4xf32>) -> tensor<4xf32> {
  %same = aten.add_.Tensor(%cache, %x) : !prim.tensor
  return %x : tensor<4xf32>
}

// -----

// Constants with one index are one tensor, which is state once it is written. An equal one stays a constant.
// CHECK-LABEL: @written_constant
// CHECK-SAME:  inputs = ["x", "constant_0"], outputs = ["output", "constant_0.next"], states = ["constant_0"]
// CHECK:       aten.add_.Tensor(%[[TOTAL:.*]], %x)
// CHECK-NEXT:  %[[OTHER:.*]] = prim.constant
// CHECK-NEXT:  aten.mul.Tensor(%[[TOTAL]], %[[OTHER]])
func.func @written_constant(%x: tensor<1xf32>) -> !prim.tensor {
  %total = prim.constant #prim.dense<f32[1] [1.0]> {index = 0} : tensor<1xf32>
  %same = aten.add_.Tensor(%total, %x) : !prim.tensor
  %again = prim.constant #prim.dense<f32[1] [1.0]> {index = 0} : tensor<1xf32>
  %other = prim.constant #prim.dense<f32[1] [1.0]> {index = 1} : tensor<1xf32>
  %y = aten.mul.Tensor(%again, %other) : !prim.tensor
  return %y : !prim.tensor
}
