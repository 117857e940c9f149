// RUN: torchdown-opt %s -p verify-types --disable-verify --split-input-file --verify-diagnostics | filecheck %s

// What cannot be disproved is accepted, and stays as it was declared.
// CHECK-LABEL: @more_exact
// CHECK-NEXT:  aten.relu(%x) : tensor<5x3xf32>
func.func @more_exact(%x: tensor<?x3xf32>) -> tensor<5x3xf32> {
  %y = aten.relu(%x) : tensor<5x3xf32>
  return %y : tensor<5x3xf32>
}

// -----

// CHECK-LABEL: @less_exact
func.func @less_exact(%x: tensor<5x3xf32>) -> tensor<?x?xf32> {
  %a = aten.relu(%x) : tensor<*xf32>
  %b = aten.relu(%a) : !prim.tensor
  %y = aten.relu(%b) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// CHECK-LABEL: @names_an_unknown_size
func.func @names_an_unknown_size(%x: tensor<9xf32>) -> tensor<?x1xi64, ["found", ""]> {
  %y = aten.nonzero(%x) : tensor<?x1xi64, ["found", ""]>
  return %y : tensor<?x1xi64, ["found", ""]>
}

// -----

// CHECK-LABEL: @sizes_that_must_be_equal
func.func @sizes_that_must_be_equal(%x: tensor<?x3xf32, ["n", ""]>, %z: tensor<?x3xf32, ["m", ""]>) -> tensor<?x6xf32, ["m", ""]> {
  %y = onnx.Concat(%x, %z) {axis = 1} : tensor<?x6xf32, ["m", ""]>
  return %y : tensor<?x6xf32, ["m", ""]>
}

// -----

// CHECK-LABEL: @no_lowering
func.func @no_lowering(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %y = aten.to_sparse(%x) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @beyond_its_lowering
func.func @beyond_its_lowering(%x: tensor<4x4xf32>, %dim: !prim.int) -> tensor<4x4xf32> {
  %y = aten.softmax.int(%x, %dim) : tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// -----

// CHECK-LABEL: @left_for_the_conversion_to_refuse
func.func @left_for_the_conversion_to_refuse(%x: tensor<4x6xf32>) -> !prim.tensor {
  %y = aten.mm(%x, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @left_for_legalizing
func.func @left_for_legalizing(%x: tensor<4xi1>) -> tensor<4xi1> {
  %y = onnx.Max(%x, %x) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// -----

// CHECK-LABEL: @list_that_grows
func.func @list_that_grows(%x: tensor<4xf32>) -> tensor<8xf32> {
  %dim = prim.constant 0 : !prim.int
  %items = prim.list(%x) : !prim.list<!prim.tensor>
  %same = aten.append.t(%items, %x) : !prim.list<!prim.tensor>
  %y = aten.cat(%items, %dim) : tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// Its schema has only ints, but `specialize` uses it for every kind of number.
// CHECK-LABEL: @lowering_overrules_schema
func.func @lowering_overrules_schema(%x: tensor<?xf32>) -> !prim.list<!prim.float> {
  %y = aten._tensor_to_list(%x) : !prim.list<!prim.float>
  return %y : !prim.list<!prim.float>
}

// -----

// CHECK-LABEL: @subtypes
func.func @subtypes(%go: !prim.bool, %n: !prim.int) -> !prim.optional<!prim.int> {
  %none = prim.constant none : !prim.none
  %y = prim.if(%go) ({
    prim.yield(%n)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.int>
  return %y : !prim.optional<!prim.int>
}

// -----

// CHECK-LABEL: @branch_not_taken
func.func @branch_not_taken(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %go = prim.constant true : !prim.bool
  %y = prim.if(%go) ({
    prim.yield(%x)
  }, {
    %square = aten.mm(%x, %x) : tensor<4x4xf32>
    prim.yield(%square)
  }) : tensor<4x6xf32>
  return %y : tensor<4x6xf32>
}

// -----

// CHECK-LABEL: @branch_that_raises
func.func @branch_that_raises(%go: !prim.bool, %x: tensor<4xf32>, %z: tensor<5xf32>) -> tensor<4xf32> {
  %y = prim.if(%go) ({
    prim.yield(%x)
  }, {
    prim.raise()
    prim.yield(%z)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK-LABEL: @other_dialects
func.func @other_dialects(%x: tensor<4xindex>) -> tensor<4xindex> {
  %y = arith.addi %x, %x : tensor<4xindex>
  return %y : tensor<4xindex>
}

// -----

// An error has its place in the text, and in the model. The rules are tested with each dialect.
// CHECK: verify_types.mlir:[[# @LINE + 3]]:8: aten.relu: does not verify: result 1 is a tensor<3xf32>, but must be a tensor<4xf32>
// CHECK-NEXT: in Net/ReLU[act] at net.py:7
func.func @main(%x: tensor<4xf32>) -> tensor<3xf32> {
  %y = aten.relu(%x) {scope = "Net/ReLU[act]"} : tensor<3xf32> loc("net.py":7:0)
  return %y : tensor<3xf32>
}

// -----

// CHECK: aten.__getitem__.t: does not verify: the result is a tensor<7xi64>, but must be a tensor<2xf32>
func.func @item_of_a_list(%x: tensor<2xf32>) {
  %first = prim.constant 0 : !prim.int
  %list = prim.list(%x) : !prim.list<!prim.tensor>
  %y = aten.__getitem__.t(%list, %first) : tensor<7xi64>
  return
}

// -----

// CHECK: prim.narrow: does not verify: the result is a tensor<7xi64>, but must be a tensor<2xf32>
func.func @narrowed(%x: tensor<2xf32>) {
  %y = prim.narrow(%x) : tensor<7xi64>
  return
}

// -----

// CHECK: onnx.Optional: does not verify: operand 1 is a tensor<2xf32>
func.func @optional(%x: tensor<2xf32>) {
  %y = onnx.Optional(%x) : !onnx.optional<tensor<7xi64>>
  return
}

// -----

// CHECK: onnx.If: does not verify: the condition must have one element
func.func @many_conditions(%x: tensor<2xi1>) {
  %y = onnx.If(%x) ({
    onnx.Yield(%x)
  }, {
    onnx.Yield(%x)
  }) : tensor<2xi1>
  return
}
