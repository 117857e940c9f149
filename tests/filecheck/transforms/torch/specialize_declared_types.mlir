// RUN: torchdown-opt %s -p specialize,specialize --split-input-file | filecheck %s

// The pass runs twice, since what it has kept must last through another run.

// Only the author knows how many elements are not zero. Later ops go by it, and a size folds.
// CHECK-LABEL: @count
// CHECK:       %at = aten.nonzero(%x) : tensor<3x2xi64>
// CHECK:       %[[THREE:.*]] = prim.constant 3 : !prim.int
// CHECK:       aten.mul.Scalar(%at, %[[THREE]]) : tensor<3x2xi64>
func.func @count(%x: tensor<4x4xf32>) -> !prim.tensor {
  %at = aten.nonzero(%x) : tensor<3x2xi64>
  %n = aten.len.Tensor(%at) : !prim.int
  %y = aten.mul.Scalar(%at, %n) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A size may get a name of its own, and what is inferred fills in the rest.
// CHECK-LABEL: @named
// CHECK:       aten.nonzero(%x) : tensor<?x2xi64, ["found", ""]>
// CHECK:       aten.cat({{.*}}) : tensor<?x2xi64, ["2*found", ""]>
func.func @named(%x: tensor<4x4xf32>) -> !prim.tensor {
  %at = aten.nonzero(%x) : tensor<?x?xi64, ["found", ""]>
  %both = prim.list(%at, %at) : !prim.list<!prim.tensor>
  %y = aten.cat(%both) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Of an op without a lowering, the declaration is all that is known.
// CHECK-LABEL: @custom
// CHECK-NEXT:  prim.custom(%x) {operator = "rare::op"} : tensor<?x5xf16, ["n", ""]>
// CHECK-NEXT:  aten.t({{.*}}) : tensor<5x?xf16, ["", "n"]>
func.func @custom(%x: tensor<?xf32, ["n"]>) -> !prim.tensor {
  %y = prim.custom(%x) {operator = "rare::op"} : tensor<?x5xf16, ["n", ""]>
  %z = aten.t(%y) : !prim.tensor
  return %z : !prim.tensor
}

// -----

// CHECK-LABEL: @branch
// CHECK:       }) : tensor<2xf32>
// CHECK-NEXT:  aten.neg({{.*}}) : tensor<2xf32>
func.func @branch(%x: tensor<2xf32>, %y: tensor<?xf32>, %flag: tensor<i1>) -> !prim.tensor {
  %first = aten.Bool.Tensor(%flag) : !prim.bool
  %r = prim.if(%first) ({
    prim.yield(%x)
  }, {
    prim.yield(%y)
  }) : tensor<2xf32>
  %z = aten.neg(%r) : !prim.tensor
  return %z : !prim.tensor
}

// -----

// A name follows the spec of the argument that had it, even if the specs use it for something else.
// CHECK-LABEL: @renamed
// CHECK-NEXT:  {operator = "rare::op"} : tensor<10x?x?xf32, ["", "n", ""]>
builtin.module attributes {torchdown.specs = ["x:f32[5]", "y:f32[n]", "z:f32[k]"]} {
  func.func @renamed(%x: tensor<?xf32, ["n"]>, %y: tensor<?xf32, ["m"]>, %z: !prim.tensor) -> !prim.tensor {
    %r = prim.custom(%x, %y, %z) {operator = "rare::op"} : tensor<?x?x?xf32, ["2*n", "m", "k"]>
    %s = aten.neg(%r) : !prim.tensor
    return %s : !prim.tensor
  }
}

// -----

// Each trip may find another number, so the name cannot stand for them all.
// CHECK-LABEL: @in_a_loop
// CHECK-NOT:   found
// CHECK:       aten.nonzero({{.*}}) : tensor<?x2xi64>
// CHECK-NOT:   found
// CHECK:       return
func.func @in_a_loop(%x: tensor<4x4xf32>) -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %true = prim.constant true : !prim.bool
  %r = prim.loop(%two, %true, %x) ({
  ^body(%trip: !prim.int, %last: !prim.tensor):
    %at = aten.nonzero(%last) : tensor<?x2xi64, ["found", ""]>
    prim.yield(%true, %at)
  }) : !prim.tensor
  return %r : !prim.tensor
}

// -----

// What is declared after a check says nothing of the tensor before it, or the check would fold away.
// CHECK-LABEL: @after_a_check
// CHECK:       aten.nonzero(%x) : tensor<?x2xi64>
// CHECK:       prim.check
func.func @after_a_check(%x: tensor<4x4xf32>) -> tensor<3x2xi64> {
  %three = prim.constant 3 : !prim.int
  %i64 = prim.constant 4 : !prim.int
  %at = aten.nonzero(%x) : !prim.tensor
  %n = aten.len.Tensor(%at) : !prim.int
  %fits = aten.eq.int(%n, %three) : !prim.bool
  prim.check(%fits) {message = "expected three"}
  %same = aten.to.dtype(%at, %i64) : tensor<3x2xi64>
  return %same : tensor<3x2xi64>
}

// -----

// A write returns its target, so what it declares holds for that.
// CHECK-LABEL: @written
// CHECK-NEXT:  aten.cos(%x) : tensor<5x3xf32>
func.func @written(%x: tensor<?x3xf32>) -> tensor<5x3xf32> {
  %new = aten.cos(%x) : tensor<?x3xf32>
  %same = aten.relu_(%new) : tensor<5x3xf32>
  return %same : tensor<5x3xf32>
}
