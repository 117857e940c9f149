// RUN: torchdown-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: aten.add.Tensor: does not verify: 1 operands do not fit
// CHECK-NEXT: in Net/Block[0] at net.py:4
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  %y = aten.add.Tensor(%x) {scope = "Net/Block[0]"} : !prim.tensor loc("net.py":4:0)
  return
}

// -----

// CHECK: 'dim' cannot be a !prim.tensor
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  %y = aten.unsqueeze(%x, %x) : !prim.tensor
  return
}

// -----

// CHECK: expected 2 results, found 1
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  %y = aten.max.dim(%x, %n) : !prim.tensor
  return
}

// -----

// CHECK: malformed scope "Net[a]"
func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  %y = aten.relu(%x) {scope = "Net[a]"} : !prim.tensor
  return
}

// -----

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
