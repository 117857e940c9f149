// RUN: torchdown-opt %s --split-input-file --verify-diagnostics --run | filecheck %s
// RUN: torchdown-opt %s --split-input-file --verify-diagnostics --run -p to-onnx | filecheck %s

// A write shows through every view of its memory.
func.func @main() -> (tensor<2x2xi64>, tensor<2xi64>) attributes {outputs = ["base", "row"]} {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %saved = prim.constant #prim.dense<i64[2,2] [1, 2, 3, 4]> : tensor<2x2xi64>
  %base = aten.clone(%saved) : tensor<2x2xi64>
  %row = aten.select.int(%base, %zero, %zero) : tensor<2xi64>
  %column = aten.select.int(%base, %one, %one) : tensor<2xi64>
  %written = aten.neg_(%column) : tensor<2xi64>
  return %base, %row : tensor<2x2xi64>, tensor<2xi64>
}
// CHECK:      base: int64[2,2] =
// CHECK-NEXT: {{\[}}[ 1, -2],
// CHECK-NEXT:  [ 3, -4]]
// CHECK-NEXT: row: int64[2] = [ 1, -2]

// -----

// State starts from its default, and a number is a result without axes.
func.func @main(%count: tensor<i64>) -> (!prim.int, tensor<i64>) attributes {
    outputs = ["seen", "count.next"], states = ["count"], defaults = [["count", #prim.dense<i64[] [7]>]]} {
  %seen = aten.Int.Tensor(%count) : !prim.int
  %next = aten.add.Tensor(%count, %count) : tensor<i64>
  return %seen, %next : !prim.int, tensor<i64>
}
// CHECK:      seen: int64[] = 7
// CHECK-NEXT: count.next: int64[] = 14

// -----

// Generated inputs get unlike sizes, and a loop makes a trip for each row.
func.func @main(%x: tensor<?x?xf32, ["rows", "columns"]>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %true = prim.constant true : !prim.bool
  %rows = aten.size.int(%x, %zero) : !prim.int
  %columns = aten.size.int(%x, %one) : !prim.int
  %total = prim.loop(%rows, %true, %zero) ({
  ^body(%trip: !prim.int, %sum: !prim.int):
    %more = aten.add.int(%sum, %columns) : !prim.int
    prim.yield(%true, %more)
  }) : !prim.int
  return %total : !prim.int
}
// CHECK:      // generated inputs, rows=2, columns=6
// CHECK-NEXT: output: int64[] = 12

// -----

// Sizes that a check rejects are passed over.
func.func @main(%x: tensor<?xf32, ["n"]>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %least = prim.constant 10 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %fits = aten.gt.int(%n, %least) : !prim.bool
  prim.check(%fits) {message = "too short"}
  return %n : !prim.int
}
// CHECK: output: int64[] = 16

// -----

// A check that no input passes is the result.
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %same = aten.equal(%x, %x) : !prim.bool
  %has_nan = aten.__not__(%same) : !prim.bool
  prim.check(%has_nan) {message = "needs a NaN"}
  return %x : tensor<2xf32>
}
// CHECK: the program rejects all the inputs that were generated: {{.*}}needs a NaN
