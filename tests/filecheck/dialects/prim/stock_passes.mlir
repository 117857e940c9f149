// RUN: torchdown-opt %s -p cse,dce,canonicalize --split-input-file | filecheck %s

// CHECK-LABEL: @folds
// CHECK-NEXT:    %[[SINE:.*]] = aten.sin(%x) {scope = "Net/Act[act]"}
// CHECK-NEXT:    return %[[SINE]], %y, %y
func.func @folds(%x: tensor<4xf32>, %y: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %yes = prim.constant true : !prim.bool
  %last = prim.constant -1 : !prim.int
  prim.check(%yes) {message = "cannot fail"}
  %pair = prim.tuple(%x, %y) : !prim.tuple<tensor<4xf32>, tensor<4xf32>>
  %a, %b = prim.unpack(%pair) : tensor<4xf32>, tensor<4xf32>
  %c = prim.tuple_index(%pair, %last) : tensor<4xf32>
  %taken = prim.if(%yes) {scope = "Net"} ({
    %sine = aten.sin(%a) {scope = "Net/Act[act]"} : tensor<4xf32>
    prim.yield(%sine)
  }, {
    prim.yield(%b)
  }) : tensor<4xf32>
  return %taken, %b, %c : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// -----

// A list that is changed is like no other, and no longer holds what it was made of.
// CHECK-LABEL: @lists
// CHECK:         %a, %b = prim.unpack(%changed)
// CHECK-NEXT:    return %first, %first, %a
func.func @lists(%m: !prim.int, %n: !prim.int) -> (!prim.list<!prim.int>, !prim.list<!prim.int>, !prim.int) {
  %first = prim.list(%m, %n) : !prim.list<!prim.int>
  %second = prim.list(%m, %n) : !prim.list<!prim.int>
  %changed = prim.list(%m, %n) : !prim.list<!prim.int>
  aten.reverse.t(%changed)
  %a, %b = prim.unpack(%changed) : !prim.int, !prim.int
  return %first, %second, %a : !prim.list<!prim.int>, !prim.list<!prim.int>, !prim.int
}

// -----

// CHECK-LABEL: @effects
// CHECK:         prim.loaded(%self)
// CHECK:         prim.set_attr(%self, %n)
// CHECK:         prim.custom(%n)
// CHECK:         prim.check(%p)
// CHECK:         prim.raise()
// CHECK:         return %old, %old, %new
func.func @effects(%n: !prim.int, %m: !prim.int, %p: !prim.bool) -> (!prim.int, !prim.int, !prim.int) {
  %self = prim.object(%m) {fields = ["count"]} : !prim.module<"Net">
  prim.loaded(%self)
  %old = prim.get_attr(%self) {name = "count"} : !prim.int
  %again = prim.get_attr(%self) {name = "count"} : !prim.int
  prim.set_attr(%self, %n) {name = "count"}
  %new = prim.get_attr(%self) {name = "count"} : !prim.int
  %unused = prim.custom(%n) {operator = "my::log"} : !prim.int
  prim.check(%p) {message = "no"}
  prim.if(%p) ({
    prim.raise()
    prim.yield()
  }, {
    prim.yield()
  })
  return %old, %again, %new : !prim.int, !prim.int, !prim.int
}

// -----

// Constants with one index are one tensor. Weights with other names stay apart.
// CHECK-LABEL: @constants
// CHECK:         return %before, %after, %v, %w
func.func @constants() -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %read = prim.constant #prim.dense<f32[] [1.0]> {index = 0} : tensor<f32>
  %written = prim.constant #prim.dense<f32[] [1.0]> {index = 0} : tensor<f32>
  %before = aten.sin(%read) : tensor<f32>
  %same = aten.neg_(%written) : tensor<f32>
  %after = aten.sin(%read) : tensor<f32>
  %v = prim.constant #prim.dense<f32[] [1.0]> {name = "v"} : tensor<f32>
  %w = prim.constant #prim.dense<f32[] [1.0]> {name = "w"} : tensor<f32>
  return %before, %after, %v, %w : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}
