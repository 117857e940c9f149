// RUN: torchdown-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: the value is not a !prim.int
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  %y = prim.constant 1.5 : !prim.int
  return
}

// -----

// CHECK: the result must be a tuple with one element per operand
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  %y = prim.tuple(%n, %n) : !prim.tuple<!prim.int>
  return
}

// -----

// CHECK: the condition must be a !prim.bool
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  prim.if(%n) ({ prim.yield }, { prim.yield })
  return
}

// -----

// CHECK: a region must yield 1 values
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  %y = prim.if(%go) ({ prim.yield(%n) }, { prim.yield }) : !prim.int
  return
}

// -----

// CHECK: expected a region with 1 arguments
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  prim.loop(%n, %go) ({ prim.yield(%go) })
  return
}

// -----

// CHECK: expected the string attribute 'name'
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  %y = prim.get_attr(%x) : !prim.int
  return
}
