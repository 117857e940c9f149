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

// It is not known how `rot90` lays its result out, so the write may or may not reach it.
// CHECK: aten.zero_: this write may or may not change
func.func @undecided(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %turned = aten.rot90(%x) : tensor<3x3xf32>
  %packed = aten.contiguous(%turned) : tensor<3x3xf32>
  %same = aten.zero_(%packed) : tensor<3x3xf32>
  return %turned : tensor<3x3xf32>
}

// -----

// Whether `contiguous` copies depends on n, so a branch decides whether the write reaches %x.
// CHECK-LABEL: @decided_later
// CHECK:       %[[LAST:.*]] = prim.if
// CHECK:         aten.permute
// CHECK:         prim.yield(%x)
// CHECK:       return %[[LAST]]
func.func @decided_later(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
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

// -----

// A write to one row of an expanded tensor goes straight to the tensor that was expanded.
// CHECK-LABEL: @expanded
// CHECK:       %[[ROW:.*]] = aten.neg(%row)
// CHECK:       %[[ALL:.*]] = aten.expand({{.*}} : tensor<2x3xi64>
// CHECK-NEXT:  %[[WHERE:.*]] = aten.select.int(%[[ALL]], %zero, %zero)
// CHECK-NEXT:  %[[NEW:.*]] = aten.put(%x, %[[WHERE]], %[[ROW]])
// CHECK-NEXT:  return %[[NEW]]
func.func @expanded(%x: tensor<3xf32>) -> tensor<3xf32> {
  %zero = prim.constant 0 : !prim.int
  %sizes = prim.constant [2, 3] : !prim.list<!prim.int>
  %rows = aten.expand(%x, %sizes) : tensor<2x3xf32>
  %row = aten.select.int(%rows, %zero, %zero) : tensor<3xf32>
  %same = aten.neg_(%row) : tensor<3xf32>
  return %x : tensor<3xf32>
}

// Two rows are apart, or else the same, whatever the indices are.
// CHECK-LABEL: @rows
// CHECK-NOT:   prim.check
// CHECK:       aten.select_scatter
func.func @rows(%x: tensor<?x3xf32>, %i: !prim.int, %j: !prim.int) -> tensor<?x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %target = aten.select.int(%x, %zero, %i) : tensor<3xf32>
  %source = aten.select.int(%x, %zero, %j) : tensor<3xf32>
  %same = aten.add_.Tensor(%target, %source) : tensor<3xf32>
  return %x : tensor<?x3xf32>
}

// An `out=` tensor takes the size of the result. A question about an unknown layout stays.
// CHECK-LABEL: @resized
// CHECK:       %[[NEW:.*]] = aten.neg(%x)
// CHECK-DAG:   %[[YES:.*]] = prim.constant true
// CHECK-DAG:   %unknown = aten.is_contiguous(%flipped)
// CHECK:       return %[[NEW]], %[[YES]], %unknown
func.func @resized(%x: tensor<?x3xf32>, %y: tensor<0xf32>) -> (tensor<?x3xf32>, !prim.bool, !prim.bool) {
  %grown = aten.neg.out(%x, %y) {resizes = [0]} : tensor<?x3xf32>
  %known = aten.is_contiguous(%grown) : !prim.bool
  %flipped = aten.t(%x) : tensor<3x?xf32>
  %unknown = aten.is_contiguous(%flipped) : !prim.bool
  return %grown, %known, %unknown : tensor<?x3xf32>, !prim.bool, !prim.bool
}

// -----

// CHECK: aten.add_.Tensor: reads memory that it may have overwritten by then
func.func @transposed(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %flipped = aten.t(%x) : tensor<3x3xf32>
  %same = aten.add_.Tensor(%x, %flipped) : tensor<3x3xf32>
  return %x : tensor<3x3xf32>
}
