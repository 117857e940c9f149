// RUN: torchdown-opt %s -t torch-mlir --split-input-file --verify-diagnostics | filecheck %s

// Arguments that were left out get their defaults. A scope is a location around the source line.
// CHECK-LABEL: func.func @main(%0: !torch.vtensor<[?,2],si32>) -> (!torch.vtensor<[?,2],si32>)
// CHECK-SAME:  torchdown.inputs = ["x"], torchdown.outputs = ["output"]
// CHECK-NEXT:  %[[ALPHA:.*]] = torch.constant.int 1
// CHECK-NEXT:  torch.aten.add.Tensor %0, %0, %[[ALPHA]] : {{.*}}, !torch.int -> {{.*}} loc("Net/Add[add]"("net.py":7:0))
func.func @main(%x: tensor<?x2xi32, ["n", ""]>) -> tensor<?x2xi32, ["n", ""]> {
  %y = aten.add.Tensor(%x, %x) {scope = "Net/Add[add]"} : tensor<?x2xi32, ["n", ""]> loc("/home/me/net.py":7:0)
  return %y : tensor<?x2xi32, ["n", ""]>
}

// -----

// CHECK-LABEL: func.func @main
// CHECK-SAME:  torchdown.outputs = ["\22\C3\A9\5C\0A", "b", "c", "d", "e"]
// CHECK-NEXT:  literal(dense<true> : tensor<i1>) : !torch.vtensor<[],i1>
// CHECK-NEXT:  literal(dense<[true, false]> : tensor<2xi1>)
// CHECK-NEXT:  literal(dense<0xFF800000> : tensor<f32>)
// CHECK-NEXT:  literal(dense_resource<"fc.w___"> : tensor<2xsi16>)
// CHECK-NEXT:  literal(dense_resource<"fc.w___"> : tensor<2xsi16>)
// CHECK:       builtin: {
// CHECK-NEXT:    "fc.w___": "0x400000000100ffff"
// CHECK-NEXT:  }
func.func @main() -> (tensor<i1>, tensor<2xi1>, tensor<f32>, tensor<2xi16>, tensor<2xi16>) attributes {outputs = ["\"é\\\n", "b", "c", "d", "e"]} {
  %flag = prim.constant #prim.dense<bool[] [true]> : tensor<i1>
  %mask = prim.constant #prim.dense<bool[2] [true, false]> : tensor<2xi1>
  %lowest = prim.constant #prim.dense<f32[] [-inf]> : tensor<f32>
  %weight = prim.constant #prim.dense<i16[2] [1, -1]> {name = "fc.w \"é"} : tensor<2xi16>
  %tied = prim.constant #prim.dense<i16[2] [1, -1]> {name = "head.w"} : tensor<2xi16>
  return %flag, %mask, %lowest, %weight, %tied : tensor<i1>, tensor<2xi1>, tensor<f32>, tensor<2xi16>, tensor<2xi16>
}

// -----

// CHECK-LABEL: func.func @main
// CHECK:       torch.runtime.assert %[[HOLDS:.*]], "too small"
// CHECK-NEXT:  torch.prim.If %[[HOLDS]] -> (!torch.vtensor<[?],f32>) {
// CHECK-NEXT:    %[[CAST:.*]] = torch.tensor_static_info_cast %0 : !torch.vtensor<[2],f32> to !torch.vtensor<[?],f32>
// CHECK-NEXT:    torch.prim.If.yield %[[CAST]]
// CHECK-NEXT:  } else {
// CHECK-NEXT:    torch.prim.If.yield %1
// CHECK:       func.func @defaults() -> (!torch.vtensor<[2],f32>) attributes {torchdown.outputs = ["state"]}
func.func @main(%state: tensor<2xf32>, %x: tensor<?xf32>) -> tensor<?xf32> attributes {defaults = [["state", #prim.dense<f32[2] [0.0, 1.0]>]]} {
  %zero = prim.constant 0 : !prim.int
  %size = aten.size.int(%x, %zero) : !prim.int
  %holds = aten.gt.int(%size, %zero) : !prim.bool
  prim.check(%holds) {message = "too small"}
  %y = prim.if(%holds) ({
    prim.yield(%state)
  }, {
    prim.yield(%x)
  }) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error@below {{aten.maximum: is not computed correctly by IREE for f32; run to-torch-mlir first}}
  %y = aten.maximum(%x, %x) : tensor<4xf32>
  return %y : tensor<4xf32>
}
