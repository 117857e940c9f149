// RUN: torchdown-opt %s --split-input-file --verify-diagnostics

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error @+1 {{the value is not a !prim.int}}
  %y = prim.constant 1.5 : !prim.int
  return
}

// -----

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error @+1 {{the result must be a tuple with one element per operand}}
  %y = prim.tuple(%n, %n) : !prim.tuple<!prim.int>
  return
}

// -----

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error @+1 {{the condition must be a !prim.bool}}
  prim.if(%n) ({ prim.yield }, { prim.yield })
  return
}

// -----

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error @+1 {{a region must yield 1 values}}
  %y = prim.if(%go) ({ prim.yield(%n) }, { prim.yield }) : !prim.int
  return
}

// -----

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error @+1 {{expected a region with 1 arguments}}
  prim.loop(%n, %go) ({ prim.yield(%go) })
  return
}

// -----

func.func @main(%x: !prim.tensor, %n: !prim.int, %go: !prim.bool) {
  // expected-error @+1 {{expected the string attribute 'name'}}
  %y = prim.get_attr(%x) : !prim.int
  return
}
