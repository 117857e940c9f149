// RUN: torchdown-opt %s -p convert-aten-to-onnx,convert-prim-to-onnx,onnx-legalize | filecheck %s

// The input waits for the check, and the output depends on it.
// CHECK-NOT:  ends_in_checks
// CHECK:      %[[TOKEN:.*]] = onnx.Gather{{.*}}"Net needs n <= 8 (too long)"
// CHECK:      %[[SHAPE:.*]] = onnx.Mul(%{{.*}}, %[[TOKEN]])
// CHECK-NEXT: %[[X:.*]] = onnx.Reshape(%x, %[[SHAPE]])
// CHECK:      %[[SUM:.*]] = onnx.ReduceSum(%[[X]]
// CHECK:      %[[ONE:.*]] = onnx.Cast(%[[TOKEN]])
// CHECK-NEXT: %[[Y:.*]] = onnx.Mul(%[[SUM]], %[[ONE]])
// CHECK-NEXT: return %[[Y]] :
func.func @main(%x: tensor<?xf64, ["n"]>) -> tensor<f64> {
  %eight = prim.constant 8 : !prim.int
  %n = aten.numel(%x) : !prim.int
  %fits = aten.le.int(%n, %eight) : !prim.bool
  prim.check(%fits) {condition = "n <= 8", message = "too long", scope = "Net"}
  %y = aten.sum(%x) : tensor<f64>
  return %y : tensor<f64>
}
