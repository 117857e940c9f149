// RUN: ROUNDTRIP
// RUN: GENERIC_ROUNDTRIP

// CHECK-LABEL: @attributes
func.func @attributes(%x: tensor<?x3x?xf32, ["batch", "", "2*n+1"]>, %w: tensor<4x3x1xf32>) {
  // CHECK-SAME: tensor<?x3x?xf32, ["batch", "", "2*n+1"]>
  // CHECK: %y = onnx.Conv(%x, %w) {auto_pad = "VALID", strides = [2], scope = "Net/Conv1d[gr\C3\B6\C3\9Fe]"}
  // CHECK-SAME: : tensor<*xf32> loc("net.py":7:0)
  %y = onnx.Conv(%x, %w) {scope = "Net/Conv1d[größe]", auto_pad = "VALID", strides = [2]} : tensor<*xf32> loc("net.py":7:0)
  // CHECK: onnx.HardSigmoid(%y) {alpha = -inf, beta = -0.0}
  %gate = onnx.HardSigmoid(%y) {alpha = -inf, beta = -0.0} : tensor<*xf32>
  // CHECK: onnx.Selu(%y) {alpha = nan, gamma = 1.0e-30}
  %selu = onnx.Selu(%y) {alpha = nan, gamma = 1.0e-30} : tensor<*xf32>
  // CHECK: %absent = onnx.NoValue() : none
  // CHECK: onnx.Clip(%y, %absent, %absent)
  %absent = onnx.NoValue : none
  %clip = onnx.Clip(%y, %absent, %absent) : tensor<*xf32>
  return
}

// -----

// CHECK-LABEL: @constants
func.func @constants() {
  // CHECK: #prim.dense<f32[5] [inf, -inf, nan, -0.0, 0.1]> {name = "mask"}
  %special = onnx.Constant #prim.dense<f32[5] [inf, -inf, nan, -0.0, 0.1]> {name = "mask"} : tensor<5xf32>
  // CHECK: #prim.dense<f32[] "0x0100c07f">
  %payload = onnx.Constant #prim.dense<f32[] "0x0100c07f"> : tensor<f32>
  // CHECK: #prim.dense<bf16[2] [-inf, 1.5]>
  %half = onnx.Constant #prim.dense<bf16[2] [-inf, 1.5]> : tensor<2xbf16>
  // CHECK: #prim.dense<i64[2] [-9223372036854775808, 9223372036854775807]>
  %ends = onnx.Constant #prim.dense<i64[2] [-9223372036854775808, 9223372036854775807]> : tensor<2xi64>
  // CHECK: #prim.dense<bool[2] [true, false]>
  %flags = onnx.Constant #prim.dense<bool[2] [true, false]> : tensor<2xi1>
  // CHECK: #prim.dense<f64[0,3] []>
  %empty = onnx.Constant #prim.dense<f64[0,3] []> : tensor<0x3xf64>
  // CHECK: onnx.OpaqueConstant ["a", "\FF"] : !onnx.opaque<"tensor_type { elem_type: 8 }">
  %words = onnx.OpaqueConstant ["a", "\FF"] : !onnx.opaque<"tensor_type { elem_type: 8 }">
  return
}

// -----

// CHECK-LABEL: @regions
func.func @regions(%n: tensor<i64>, %go: tensor<i1>, %xs: !onnx.sequence<tensor<2xf32>>) {
  // CHECK:      onnx.Loop(%n, %go, %xs) ({
  // CHECK-NEXT: (%trip: tensor<i64>{{.*}}, %again: tensor<i1>{{.*}}, %carried: !onnx.sequence<tensor<2xf32>>
  // CHECK-NEXT:   %next = onnx.If(%again) ({
  // CHECK-NEXT:     onnx.Yield(%carried)
  // CHECK-NEXT:   }, {
  // CHECK-NEXT:     onnx.Yield(%xs)
  // CHECK:        onnx.Yield(%again, %next)
  %last = onnx.Loop(%n, %go, %xs) ({
  ^body(%trip: tensor<i64>, %again: tensor<i1>, %carried: !onnx.sequence<tensor<2xf32>>):
    %next = onnx.If(%again) ({ onnx.Yield(%carried) }, { onnx.Yield(%xs) }) : !onnx.sequence<tensor<2xf32>>
    onnx.Yield(%again, %next)
  }) : !onnx.sequence<tensor<2xf32>>
  // CHECK: onnx.Custom(%n) {onnx.domain = "my.ops", onnx.op_type = "Twice"} : !onnx.opaque<"">
  %twice = onnx.Custom(%n) {onnx.domain = "my.ops", onnx.op_type = "Twice"} : !onnx.opaque<"">
  return
}

// -----

// Ops mean what they mean in the module's opset. Here, axes are still an attribute.
// CHECK: onnx.opset = 11
// CHECK: onnx.Squeeze(%x) {axes = [0]}
builtin.module attributes {onnx.opset = 11} {
  func.func @old(%x: tensor<1xf32>) {
    %y = onnx.Squeeze(%x) {axes = [0]} : tensor<f32>
    return
  }
}

// -----

// xDSL strips one numeric suffix from a name, and would print these three as %x, %x_1 and %x_1.
// CHECK-LABEL: @hints
func.func @hints(%x: tensor<f32>) {
  // CHECK-NEXT: %x_1 = onnx.Neg(%x)
  // CHECK-NEXT: %x_2 = onnx.Abs(%x_1)
  %x_7 = onnx.Neg(%x) : tensor<f32>
  %x_1_2 = onnx.Abs(%x_7) : tensor<f32>
  return
}
