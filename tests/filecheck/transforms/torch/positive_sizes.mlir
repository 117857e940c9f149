// RUN: torchdown-opt %s --opset 23 -p simplify-checks | filecheck %s

// PyTorch cannot work out a -1 beside a 0, and a check rejects a short k. Nothing keeps m from being 0.
// CHECK: torchdown.positive_sizes = ["k", "n"]
func.func @main(%x: tensor<?x?x?xf32, ["n", "m", "k"]>) -> tensor<?x?xf32> {
  %first = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %rest = prim.constant -1 : !prim.int
  %n = aten.size.int(%x, %first) : !prim.int
  %k = aten.size.int(%x, %two) : !prim.int
  %is_long = aten.ge.int(%k, %two) : !prim.bool
  prim.check(%is_long) {message = "too short"}
  %shape = prim.list(%n, %rest) : !prim.list<!prim.int>
  %y = aten.reshape(%x, %shape) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
