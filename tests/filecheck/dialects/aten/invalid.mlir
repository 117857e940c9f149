// RUN: torchdown-opt %s --split-input-file --verify-diagnostics

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error-re @+1 {{aten.add.Tensor: does not verify: 1 operands do not fit {{.*}} in Net/Block[0] at net.py:4}}
  %y = aten.add.Tensor(%x) {scope = "Net/Block[0]"} : !prim.tensor loc("net.py":4:0)
  return
}

// -----

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error @+1 {{'dim' cannot be a !prim.tensor}}
  %y = aten.unsqueeze(%x, %x) : !prim.tensor
  return
}

// -----

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error @+1 {{expected 2 results, found 1}}
  %y = aten.max.dim(%x, %n) : !prim.tensor
  return
}

// -----

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error @+1 {{malformed scope "Net[a]"}}
  %y = aten.relu(%x) {scope = "Net[a]"} : !prim.tensor
  return
}
