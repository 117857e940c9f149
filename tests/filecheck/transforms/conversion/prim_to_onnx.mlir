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

// CHECK-LABEL: @control_flow_without_results
// CHECK-NEXT:  return
func.func @control_flow_without_results(%trips: !prim.int, %flag: !prim.bool) {
  prim.if(%flag) ({
    prim.yield()
  }, {
    prim.yield()
  })
  prim.loop(%trips, %flag) ({
  ^body(%trip: !prim.int):
    prim.yield(%flag)
  })
  return
}

// What a path never sets is as small as its type allows.
// CHECK-LABEL: @unset_values
// CHECK-DAG:   %[[ITEMS:.*]] = onnx.SequenceEmpty() {dtype = 7}
// CHECK-DAG:   %[[ROWS:.*]] = onnx.Constant #prim.dense<f32[0,2] []>
// CHECK:       return %[[ITEMS]], %[[ROWS]]
func.func @unset_values() -> (!prim.list<tensor<2xi64>>, tensor<?x2xf32>) {
  %items = prim.uninitialized() : !prim.list<tensor<2xi64>>
  %rows = prim.uninitialized() : tensor<?x2xf32>
  return %items, %rows : !prim.list<tensor<2xi64>>, tensor<?x2xf32>
}

// CHECK-LABEL: @numbers_are_returned_as_tensors
// CHECK-SAME:  -> (tensor<f64>, tensor<2xi64>)
// CHECK-NEXT:  onnx.Constant #prim.dense<f64[] [0.5]>
// CHECK-NEXT:  onnx.Constant #prim.dense<i64[2] [2, 3]>
func.func @numbers_are_returned_as_tensors() -> (!prim.float, !prim.list<!prim.int>) {
  %half = prim.constant 0.5 : !prim.float
  %sizes = prim.constant [2, 3] : !prim.list<!prim.int>
  return %half, %sizes : !prim.float, !prim.list<!prim.int>
}

// CHECK-LABEL: @converted_already
// CHECK-NEXT:  %items = onnx.SequenceConstruct(%x)
// CHECK-NEXT:  return %items
func.func @converted_already(%x: tensor<4xf32>) -> !onnx.sequence<tensor<4xf32>> {
  %items = onnx.SequenceConstruct(%x) : !onnx.sequence<tensor<4xf32>>
  return %items : !onnx.sequence<tensor<4xf32>>
}

// -----

func.func @tuple(%x: tensor<4xf32>) {
  // expected-error@below {{has no form in ONNX; run specialize first}}
  %pair = prim.tuple(%x) : !prim.tuple<tensor<4xf32>>
  return
}

// -----

func.func @complex_result(%x: tensor<4xcomplex<f32>>) -> tensor<4xcomplex<f32>> {
  // expected-error@below {{ONNX Runtime cannot return complex numbers}}
  return %x : tensor<4xcomplex<f32>>
}
