// RUN: torchdown-opt %s -p onnx-set-dtype,onnx-fold --split-input-file --verify-diagnostics | filecheck %s

// The module's attributes are the options, and go. A cast belongs to the module that is not excepted.
// CHECK:      builtin.module attributes {onnx.rest = "{{.*}}"} {
// CHECK-NEXT: @excepted(%x: tensor<2x2xf32>) -> tensor<2x2xf32>
// CHECK:      %a = onnx.MatMul({{.*}} : tensor<2x2xf16>
// CHECK-NEXT: %[[A:.*]] = onnx.Cast(%a) {to = 1, scope = "Net/Body[body]"}
// CHECK-NEXT: onnx.MatMul(%[[A]], %x) {{.*}} : tensor<2x2xf32>
builtin.module attributes {torchdown.dtype = "f16", torchdown.keep_io_types = true, torchdown.except_scopes = ["head"]} {
  func.func @excepted(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %a = onnx.MatMul(%x, %x) {scope = "Net/Body[body]"} : tensor<2x2xf32>
    %y = onnx.MatMul(%a, %x) {scope = "Net/Head[head]"} : tensor<2x2xf32>
    return %y : tensor<2x2xf32>
  }
}

// -----

// ONNX Runtime has no product of bf16. Folding does not widen the weight again.
// CHECK-LABEL: @stored_in_bf16(%x: tensor<2x2xbf16>)
// CHECK: onnx.Constant #prim.dense<bf16[2,2]
// CHECK: onnx.MatMul({{.*}}) : tensor<2x2xf32>
builtin.module attributes {torchdown.dtype = "bf16"} {
  func.func @stored_in_bf16(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %w = onnx.Constant #prim.dense<f32[2,2] [1.0, 2.0, 3.0, 1.0e+06]> : tensor<2x2xf32>
    %y = onnx.MatMul(%x, %w) : tensor<2x2xf32>
    return %y : tensor<2x2xf32>
  }
}

// -----

// Rounding goes. The f64 that the program chooses for one step stays.
// CHECK-LABEL: @to_f32(%x: tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT: onnx.Cast(%x) {to = 11}
// CHECK-NEXT: onnx.Sqrt({{.*}}) : tensor<2xf64>
// CHECK-NEXT: onnx.Cast({{.*}}) {to = 1}
builtin.module attributes {torchdown.dtype = "f32"} {
  func.func @to_f32(%x: tensor<2xbf16>) -> tensor<2xbf16> {
    %half = onnx.Cast(%x) {to = 10} : tensor<2xf16>
    %double = onnx.Cast(%half) {to = 11} : tensor<2xf64>
    %root = onnx.Sqrt(%double) : tensor<2xf64>
    %y = onnx.Cast(%root) {to = 16} : tensor<2xbf16>
    return %y : tensor<2xbf16>
  }
}

// -----

builtin.module attributes {torchdown.dtype = "f16"} {
  func.func @too_large(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
    %w = onnx.Constant #prim.dense<f32[2,2] [1.0, 2.0, 3.0, 65520.0]> {name = "fc.weight.T"} : tensor<2x2xf32>
    // expected-error@below {{the weight 'fc.weight' reaches 65520, and f16 ends at 65504; pass --except fc, or --dtype bf16}}
    %y = onnx.MatMul(%x, %w) {scope = "Net/Linear[fc]"} : tensor<2x2xf32>
    return %y : tensor<2x2xf32>
  }
}
