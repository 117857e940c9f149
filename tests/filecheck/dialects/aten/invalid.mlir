// RUN: torchdown-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: invalid.mlir:6:8: aten.add.Tensor: does not verify: 1 operands do not fit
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
