// RUN: torchdown-opt %s -p onnx-dce,onnx-dce,onnx-cse --print-ir-diff --print-op-stats -o %t 2>&1 | filecheck %s
// RUN: torchdown-opt %s --print-scope gate | filecheck %s --check-prefix SCOPE

func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) -> tensor<2xf32> {
  %0 = onnx.Neg(%x) {scope = "Net"} : tensor<2xf32>
  %1 = onnx.Relu(%x) {scope = "Net"} : tensor<2xf32>
  %2 = onnx.Sin(%1) {scope = "Net"} : tensor<2xf32>
  %3 = onnx.If(%go) {scope = "Net"} ({
    onnx.Yield(%2)
  }, {
    %4 = onnx.Sigmoid(%2) {scope = "Net/Sigmoid[gate]"} : tensor<2xf32>
    onnx.Yield(%4)
  }) : tensor<2xf32>
  return %3 : tensor<2xf32>
}

// The values after the one that goes keep their numbers, and the passes that change nothing say nothing.
// CHECK:      // IR after onnx-dce:
// CHECK:      - %0 = onnx.Neg(%x) : f32[2]
// CHECK-NEXT:   %1 = onnx.Relu(%x) : f32[2]
// CHECK-NEXT:   ...
// CHECK-NEXT: }
// CHECK-NEXT: // Ops after onnx-dce: 9 -> 8
// CHECK-NEXT: // -1 onnx.Neg
// CHECK-NEXT: // Ops in the result: 8
// CHECK-NEXT: // 2 onnx.Yield

// An op is shown inside the branch that holds it.
// SCOPE:      func @main
// SCOPE-NEXT:   ...
// SCOPE-NEXT:   // Net
// SCOPE-NEXT:   onnx.If(%go) : f32[2] {
// SCOPE-NEXT:     ...
// SCOPE-NEXT:   }, {
// SCOPE-NEXT:     onnx.Sigmoid(%2) : f32[2] // Sigmoid[gate]
// SCOPE-NEXT:     ...
// SCOPE-NEXT:   }
