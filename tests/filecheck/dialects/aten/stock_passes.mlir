// RUN: torchdown-opt %s -p cse,dce,canonicalize --split-input-file | filecheck %s

// Nothing is written, so equal ops merge, also views and into a branch. Unused ones go.
// CHECK-LABEL: @pure
// CHECK-NEXT:    %a = aten.relu(%x)
// CHECK-NEXT:    %view = aten.t(%a)
// CHECK-NEXT:    %y = prim.if(%p)
// CHECK-NEXT:      prim.yield(%view)
func.func @pure(%x: tensor<4xf32>, %p: !prim.bool) -> (tensor<4xf32>, tensor<4xf32>) {
  %unused = aten.cos(%x) : tensor<4xf32>
  %a = aten.relu(%x) : tensor<4xf32>
  %view = aten.t(%a) : tensor<4xf32>
  %y = prim.if(%p) ({
    %b = aten.relu(%x) : tensor<4xf32>
    %again = aten.t(%b) : tensor<4xf32>
    prim.yield(%again)
  }, {
    prim.yield(%x)
  }) : tensor<4xf32>
  return %view, %y : tensor<4xf32>, tensor<4xf32>
}

// -----

// `b` is written through a view. Of its three sums, only the two before the write are one.
// CHECK-LABEL: @written
// CHECK:         %b = aten.relu(%x)
// CHECK:         aten.neg_(%view)
// CHECK:         return %a, %first, %first, %third
func.func @written(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %a = aten.relu(%x) : tensor<4xf32>
  %b = aten.relu(%x) : tensor<4xf32>
  %view = aten.t(%b) : tensor<4xf32>
  %first = aten.sum(%b) : tensor<f32>
  %second = aten.sum(%b) : tensor<f32>
  %same = aten.neg_(%view) : tensor<4xf32>
  %third = aten.sum(%b) : tensor<f32>
  return %a, %first, %second, %third : tensor<4xf32>, tensor<f32>, tensor<f32>, tensor<f32>
}

// -----

// A dropout draws only in training.
// CHECK-LABEL: @random
// CHECK:         return %a, %b, %c, %c
func.func @random(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %rate = prim.constant 0.5 : !prim.float
  %on = prim.constant true : !prim.bool
  %off = prim.constant false : !prim.bool
  %a = aten.dropout(%x, %rate, %on) : tensor<4xf32>
  %b = aten.dropout(%x, %rate, %on) : tensor<4xf32>
  %c = aten.dropout(%x, %rate, %off) : tensor<4xf32>
  %d = aten.dropout(%x, %rate, %off) : tensor<4xf32>
  return %a, %b, %c, %d : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// -----

// CHECK-LABEL: @modes_and_assertions
// CHECK:         aten.set_grad_enabled(%on)
// CHECK:         aten._assert_async(%x)
// CHECK:         return %before, %after
func.func @modes_and_assertions(%x: tensor<i1>, %on: !prim.bool) -> (!prim.bool, !prim.bool) {
  %before = aten.is_grad_enabled() : !prim.bool
  aten.set_grad_enabled(%on)
  %after = aten.is_grad_enabled() : !prim.bool
  aten._assert_async(%x)
  return %before, %after : !prim.bool, !prim.bool
}

// -----

// An overflow and a division by zero are left for run time.
// CHECK-LABEL: @arithmetic
// CHECK:         prim.constant -4 {scope = "Net"} : !prim.int
// CHECK-NEXT:    prim.constant true : !prim.bool
// CHECK-NEXT:    aten.mul.int(%huge, %two)
// CHECK-NEXT:    aten.remainder.int(%two, %zero)
func.func @arithmetic() -> (!prim.int, !prim.bool, !prim.int, !prim.int) {
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %odd = prim.constant -7 : !prim.int
  %huge = prim.constant 4611686018427387904 : !prim.int
  %a = aten.floordiv.int(%odd, %two) {scope = "Net"} : !prim.int
  %b = aten.lt.int(%a, %zero) : !prim.bool
  %c = aten.mul.int(%huge, %two) : !prim.int
  %d = aten.remainder.int(%two, %zero) : !prim.int
  return %a, %b, %c, %d : !prim.int, !prim.bool, !prim.int, !prim.int
}

// -----

// A norm in training writes its statistics, even if nothing else reads them.
// CHECK-LABEL: @statistics
// CHECK:         aten.batch_norm(%x, %none, %none, %mean, %var,
func.func @statistics(%x: tensor<2x4xf32>, %n: !prim.list<!prim.int>) -> tensor<4xf32> {
  %none = prim.constant none : !prim.none
  %yes = prim.constant true : !prim.bool
  %rate = prim.constant 0.1 : !prim.float
  %ones = aten.ones(%n) : tensor<4xf32>
  %mean = aten.ones(%n) : tensor<4xf32>
  %var = aten.ones(%n) : tensor<4xf32>
  %y = aten.batch_norm(%x, %none, %none, %mean, %var, %yes, %rate, %rate, %yes) : tensor<2x4xf32>
  return %ones : tensor<4xf32>
}
