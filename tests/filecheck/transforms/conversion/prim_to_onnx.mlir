// RUN: torchdown-opt %s -p convert-prim-to-onnx --split-input-file --verify-diagnostics | filecheck %s

// Numbers become 0-d tensors. The body of a Loop takes the condition too.
// CHECK-LABEL: @control(%{{.*}}: tensor<i64>, %{{.*}}: tensor<i1>, %{{.*}}: tensor<4xf32>)
// CHECK:       onnx.Loop({{.*}}) {scope = "Net"}
// CHECK-NEXT:  ^{{.*}}(%{{.*}}: tensor<i64>, %{{.*}}: tensor<i1>, %{{.*}}: tensor<4xf32>)
// CHECK-NEXT:    onnx.If({{.*}}) {scope = "Net/Gate[g]"}
// CHECK:           onnx.Constant #prim.dense<f32[4] [0.0, 0.0, 0.0, 0.0]>
// CHECK-NOT:   prim.{{[a-z]+\(}}
func.func @control(%trips: !prim.int, %flag: !prim.bool, %x: tensor<4xf32>) -> tensor<4xf32> {
  %y = prim.loop(%trips, %flag, %x) {scope = "Net"} ({
  ^body(%trip: !prim.int, %carried: tensor<4xf32>):
    %next = prim.if(%flag) {scope = "Net/Gate[g]"} ({
      prim.yield(%carried)
    }, {
      %unset = prim.uninitialized() : tensor<4xf32>
      prim.yield(%unset)
    }) : tensor<4xf32>
    prim.yield(%flag, %next)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// A weight keeps its name, and a list becomes a sequence.
// CHECK-LABEL: @lists
// CHECK-NEXT:  %w = onnx.Constant #prim.dense<f32[1] [1.0]> {name = "head.bias"}
// CHECK-NEXT:  onnx.SequenceConstruct(%w, %w) : !onnx.sequence<tensor<1xf32>>
func.func @lists() -> !prim.list<tensor<1xf32>> {
  %w = prim.constant #prim.dense<f32[1] [1.0]> {name = "head.bias"} : tensor<1xf32>
  %both = prim.list(%w, %w) : !prim.list<tensor<1xf32>>
  return %both : !prim.list<tensor<1xf32>>
}

// An aten op is left alone, with the constants that it needs.
// CHECK-LABEL: @aten
// CHECK-NEXT:  %zero = prim.constant 0
// CHECK-NEXT:  aten.softmax.int(%x, %zero)
func.func @aten(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = prim.constant 0 : !prim.int
  %y = aten.softmax.int(%x, %zero) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK: prim.tuple: has no form in ONNX; run specialize first
func.func @tuple(%x: tensor<4xf32>) {
  %pair = prim.tuple(%x) : !prim.tuple<tensor<4xf32>>
  return
}
