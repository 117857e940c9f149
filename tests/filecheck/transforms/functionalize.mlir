// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// A write through a view reaches the base, and a view taken earlier is taken again.
// CHECK-LABEL: @views
// CHECK:       %[[ROW:.*]] = aten.neg(%row) {scope = "Net"}
// CHECK-NEXT:  %[[BASE:.*]] = aten.select_scatter(%x, %[[ROW]], %zero, %zero) {scope = "Net"}
// CHECK-NEXT:  %[[FLIPPED:.*]] = aten.t(%[[BASE]])
// CHECK-NEXT:  return %[[BASE]], %[[FLIPPED]]
func.func @views(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<3x2xf32>) {
  %zero = prim.constant 0 : !prim.int
  %flipped = aten.t(%x) : tensor<3x2xf32>
  %row = aten.select.int(%x, %zero, %zero) : tensor<3xf32>
  %same = aten.neg_(%row) {scope = "Net"} : tensor<3xf32>
  return %x, %flipped : tensor<2x3xf32>, tensor<3x2xf32>
}

// The result takes the dtype of its target. A copy made before is left alone.
// CHECK-LABEL: @dtype
// CHECK:       %[[WIDE:.*]] = aten.add.Tensor(%half, %x) : tensor<3xf32>
// CHECK:       %[[NARROW:.*]] = aten.to.dtype(%[[WIDE]], {{.*}} : tensor<3xf16>
// CHECK-NEXT:  return %[[NARROW]], %copy
func.func @dtype(%half: tensor<3xf16>, %x: tensor<3xf32>) -> (tensor<3xf16>, tensor<3xf16>) {
  %copy = aten.clone(%half) : tensor<3xf16>
  %same = aten.add_.Tensor(%half, %x) : tensor<3xf16>
  return %same, %copy : tensor<3xf16>, tensor<3xf16>
}

// A loop carries the tensor that it writes, and a branch yields it.
// CHECK-LABEL: @control
// CHECK:       %[[LAST:.*]] = prim.loop(%trips, %flag, %x)
// CHECK-NEXT:  ^{{.*}}(%trip: !prim.int, %[[CARRIED:.*]]: tensor<3xf32>)
// CHECK-NEXT:    %[[NEXT:.*]] = prim.if(%flag)
// CHECK-NEXT:      aten.sin(%[[CARRIED]])
// CHECK:           prim.yield(%[[CARRIED]])
// CHECK:         prim.yield(%flag, %[[NEXT]])
// CHECK:       return %[[LAST]]
func.func @control(%x: tensor<3xf32>, %trips: !prim.int, %flag: !prim.bool) -> tensor<3xf32> {
  prim.loop(%trips, %flag) ({
  ^body(%trip: !prim.int):
    prim.if(%flag) ({
      %same = aten.sin_(%x) : tensor<3xf32>
      prim.yield()
    }, {
      prim.yield()
    })
    prim.yield(%flag)
  })
  return %x : tensor<3xf32>
}

// -----

// Whether `contiguous` copies depends on n, so the write may or may not reach %x.
// CHECK: aten.zero_: this write may or may not change
func.func @undecided(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
  %flipped = aten.t(%x) : tensor<3x?xf32, ["", "n"]>
  %packed = aten.contiguous(%flipped) : tensor<3x?xf32, ["", "n"]>
  %same = aten.zero_(%packed) : tensor<3x?xf32, ["", "n"]>
  return %x : tensor<?x3xf32, ["n", ""]>
}

// -----

// TorchScript does not know that %kept is %y, and takes the write for dead code.
// CHECK: aten.neg_: only an alias that TorchScript does not know of
func.func @droppable(%x: tensor<3xf32>) -> tensor<3xf32> {
  %half = prim.constant 0.5 : !prim.float
  %false = prim.constant false : !prim.bool
  %y = aten.cos(%x) : tensor<3xf32>
  %kept = aten.dropout(%y, %half, %false) : tensor<3xf32>
  %same = aten.neg_(%y) : tensor<3xf32>
  return %kept : tensor<3xf32>
}
