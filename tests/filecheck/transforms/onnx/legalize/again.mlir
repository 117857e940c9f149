// RUN: torchdown-opt %s -p onnx-legalize,onnx-legalize | filecheck %s

// A later pass has added ops of opset 20 to a module that was legalized for opset 13.
builtin.module attributes {onnx.opset = 13 : i64} {
  // CHECK-LABEL: @respelled
  // CHECK-NEXT:  %kept = onnx.ReduceMean(%x) {axes = [1]}
  // CHECK-NEXT:  onnx.ReduceMax(%kept) {axes = [0]}
  // CHECK-NEXT:  return
  func.func @respelled(%x: tensor<2x3xf32>) -> tensor<1x1xf32> {
    %kept = onnx.ReduceMean(%x) {axes = [1]} : tensor<2x1xf32>
    %axes = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
    %added = onnx.ReduceMax(%kept, %axes) : tensor<1x1xf32>
    return %added : tensor<1x1xf32>
  }

  // The guard goes around the op once.
  // CHECK-LABEL: @guarded
  // CHECK:       onnx.If
  // CHECK-NEXT:  onnx.Einsum(%x, %x) {{.*}}torchdown.guarded
  // CHECK-NOT:   onnx.If
  func.func @guarded(%x: tensor<?x3xf32>) -> tensor<?x?xf32> {
    %y = onnx.Einsum(%x, %x) {equation = "ab,cb->ac"} : tensor<?x?xf32>
    return %y : tensor<?x?xf32>
  }

  // Counts fit f64, and a Range that rises from 0 is as good as a Slice.
  // CHECK-LABEL: @harmless
  // CHECK-NOT:   onnx.Mod
  // CHECK-NOT:   onnx.Max
  // CHECK:       return
  func.func @harmless(%flags: tensor<?xi1>, %x: tensor<?xf32>) -> tensor<?xf32> {
    %zero = onnx.Constant #prim.dense<i64[] [0]> : tensor<i64>
    %one = onnx.Constant #prim.dense<i64[] [1]> : tensor<i64>
    %ones = onnx.Cast(%flags) {to = 7} : tensor<?xi64>
    %count = onnx.ReduceSum(%ones) {keepdims = 0} : tensor<i64>
    %first = onnx.Range(%zero, %count, %one) : tensor<?xi64>
    %y = onnx.Gather(%x, %first) : tensor<?xf32>
    return %y : tensor<?xf32>
  }
}
