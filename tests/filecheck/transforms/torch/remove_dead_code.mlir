// RUN: torchdown-opt %s -p remove-dead-code --split-input-file | filecheck %s

// The second result of the branch goes, and so does what the loop only carries.
// CHECK:     %kept = prim.if(%p)
// CHECK-NOT: aten.cos
// CHECK:     %last = prim.loop(%n, %p, %kept)
// CHECK-NOT: aten.exp
func.func @main(%x: tensor<4xf32>, %p: !prim.bool, %n: !prim.int) -> tensor<4xf32> {
  %kept, %dead = prim.if(%p) ({
    %a = aten.sin(%x) : tensor<4xf32>
    %b = aten.cos(%x) : tensor<4xf32>
    prim.yield(%a, %b)
  }, {
    prim.yield(%x, %x)
  }) : tensor<4xf32>, tensor<4xf32>
  %idle, %last = prim.loop(%n, %p, %dead, %kept) ({
  ^body(%trip: !prim.int, %u: tensor<4xf32>, %v: tensor<4xf32>):
    %c = aten.exp(%u) : tensor<4xf32>
    %d = aten.tanh(%v) : tensor<4xf32>
    prim.yield(%p, %c, %d)
  }) : tensor<4xf32>, tensor<4xf32>
  return %last : tensor<4xf32>
}

// -----

// Writes, checks and unknown operators stay, with the branch around them. So does a norm's update.
// CHECK:      prim.if(%p)
// CHECK-NEXT:   aten.relu_(%x)
// CHECK-NEXT:   prim.check(%p)
// CHECK:      operator = "my::log"
// CHECK-NOT:  my::pure
// CHECK:      aten.batch_norm
// CHECK-NOT:  aten.batch_norm
func.func @main(%x: tensor<2x4xf32>, %mean: tensor<4xf32>, %var: tensor<4xf32>, %p: !prim.bool) {
  prim.if(%p) ({
    %a = aten.relu_(%x) : tensor<2x4xf32>
    prim.check(%p) {message = "no"}
    prim.yield()
  }, {
    prim.yield()
  })
  %b = prim.custom(%x) {operator = "my::log"} : tensor<2x4xf32>
  %c = prim.custom(%x) {operator = "my::pure", pure = true} : tensor<2x4xf32>
  %none = prim.constant none : !prim.none
  %yes = prim.constant true : !prim.bool
  %no = prim.constant false : !prim.bool
  %rate = prim.constant 0.1 : !prim.float
  %d = aten.batch_norm(%x, %none, %none, %mean, %var, %yes, %rate, %rate, %no) : tensor<2x4xf32>
  %e = aten.batch_norm(%x, %none, %none, %mean, %var, %no, %rate, %rate, %no) : tensor<2x4xf32>
  return
}
