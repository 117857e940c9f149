// RUN: torchdown-opt %s --split-input-file --readable | filecheck %s

// Types are written as in specs. Constants and lists stand where they are used.
// CHECK:      A listing: it leaves things out
// CHECK-NEXT: func @operands(%x: f32[n,4], %n: int) -> f32[?,?] {
// CHECK-NEXT:   %y = aten.reshape(%x, [%n, -1]) : f32[?,?]{{$}}
// CHECK-NEXT:   %z = aten.mul.Tensor(%y, 0.1:f32) : f32[?,?]
// CHECK-NEXT:   %unused = prim.constant() {value = "left"} : str
// CHECK-NEXT:   func.return(%z)
func.func @operands(%x: tensor<?x4xf32, ["n", ""]>, %n: !prim.int) -> tensor<?x?xf32> {
  %rest = prim.constant -1 : !prim.int
  %shape = prim.list(%n, %rest) : !prim.list<!prim.int>
  %y = aten.reshape(%x, %shape) : tensor<?x?xf32>
  %tenth = prim.constant #prim.dense<f32[] [0.1]> : tensor<f32>
  %z = aten.mul.Tensor(%y, %tenth) : tensor<?x?xf32>
  %unused = prim.constant "left" : !prim.str
  return %z : tensor<?x?xf32>
}

// -----

// A list with two uses is one list, and keeps its name.
// CHECK-LABEL: func @shared
// CHECK-NEXT:    %sizes = prim.list(%n) : list<int>
// CHECK-NEXT:    aten.reshape(%x, %sizes) : tensor
// CHECK-NEXT:    aten.reshape(%a, %sizes) : tensor
func.func @shared(%x: !prim.tensor, %n: !prim.int) {
  %sizes = prim.list(%n) : !prim.list<!prim.int>
  %a = aten.reshape(%x, %sizes) : !prim.tensor
  %b = aten.reshape(%a, %sizes) : !prim.tensor
  return
}

// -----

// A module that calls others is a heading, and any other a note. A source is given where it changes.
// CHECK-LABEL: func @scopes
// CHECK-NEXT:    // block: Block
// CHECK-NEXT:    aten.linear(%x, .weight:f32[3,3], head.bias:f32[3]) : f32[2,3] // Linear[fc] net.py:7
// CHECK-NEXT:    aten.relu(%a) : f32[2,3]{{$}}
// CHECK-NEXT:    // Net
// CHECK-NEXT:    aten.matmul(%b, const:f32[3,3]) : f32[2,3] // net.py:20
// CHECK-NEXT:    // no scope
// CHECK-NEXT:    aten.neg(%c) : f32[2,3] // no source
func.func @scopes(%x: tensor<2x3xf32>) {
  %w = prim.constant #prim.weight<f32[3,3] "listing.mlir" offset 0 size 36 crc 0x0> {name = "block.fc.weight"} : tensor<3x3xf32>
  %bias = prim.constant #prim.dense<f32[3] [1.0, 2.0, 3.0]> {name = "head.bias"} : tensor<3xf32>
  %a = aten.linear(%x, %w, %bias) {scope = "Net/Block[block]/Linear[fc]"} : tensor<2x3xf32> loc("src/net.py":7:0)
  %b = aten.relu(%a) {scope = "Net/Block[block]"} : tensor<2x3xf32> loc("src/net.py":7:0)
  %table = prim.constant #prim.weight<f32[3,3] "listing.mlir" offset 36 size 36 crc 0x0> : tensor<3x3xf32>
  %c = aten.matmul(%b, %table) {scope = "Net"} : tensor<2x3xf32> loc("src/net.py":20:0)
  %d = aten.neg(%c) : tensor<2x3xf32>
  return
}

// -----

// CHECK-LABEL: func @regions
// CHECK-NEXT:    %last = prim.loop(%n, %go, %n) : int {
// CHECK-NEXT:      ^bb0(%trip: int, %carried: int):
// CHECK-NEXT:      %next = prim.if(%go) : int {
// CHECK-NEXT:        prim.yield(%trip)
// CHECK-NEXT:      }, {
// CHECK-NEXT:        prim.yield(%carried)
// CHECK-NEXT:      }
func.func @regions(%go: !prim.bool, %n: !prim.int) {
  %last = prim.loop(%n, %go, %n) ({
  ^body(%trip: !prim.int, %carried: !prim.int):
    %next = prim.if(%go) ({ prim.yield(%trip) }, { prim.yield(%carried) }) : !prim.int
    prim.yield(%go, %next)
  }) : !prim.int
  return
}

// -----

// A name cannot break a line.
// CHECK-LABEL: func @odd_names
// CHECK-NEXT:    // a\nb: Block
func.func @odd_names(%x: !prim.tensor) {
  %y = aten.relu(%x) {scope = "Net/Block[a%0Ab]/ReLU[act]"} : !prim.tensor
  return
}
