// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @contraction(
// CHECK:       %[[DIMS:.*]] = prim.constant [0, 2, 1] :
// CHECK:       %[[PERMUTED:.*]] = aten.permute(%second, %[[DIMS]])
// CHECK:       %y = aten.bmm(%first, %[[PERMUTED]]) : tensor<2x3x5xf32>
func.func @contraction(%first: tensor<2x3x4xf32>, %second: tensor<2x5x4xf32>) -> tensor<2x3x5xf32> {
  %equation = prim.constant "bij,bkj->bik" : !prim.str
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.einsum(%equation, %tensors) : tensor<2x3x5xf32>
  return %y : tensor<2x3x5xf32>
}

// CHECK-LABEL: @nothing_to_sum(
// CHECK:       %[[SIZE:.*]] = prim.constant [1, 4, 1] :
// CHECK:       %[[VIEW:.*]] = aten.view(%first, %[[SIZE]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [1, 1, 3] :
// CHECK:       %[[VIEW2:.*]] = aten.view(%second, %[[SIZE2]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[VIEW]], %[[VIEW2]])
// CHECK:       %[[SIZE3:.*]] = prim.constant [4, 3] :
// CHECK:       %y = aten.view(%[[PRODUCT]], %[[SIZE3]]) : tensor<4x3xf32>
func.func @nothing_to_sum(%first: tensor<4xf32>, %second: tensor<3xf32>) -> tensor<4x3xf32> {
  %equation = prim.constant "i,j" : !prim.str
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.einsum(%equation, %tensors) : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// CHECK-LABEL: @repeated_label(
// CHECK:       %[[DIAGONAL:.*]] = aten.diagonal(%first)
// CHECK:       %[[DIM:.*]] = prim.constant [1] :
// CHECK:       %y = aten.sum.dim_IntList(%[[DIAGONAL]], %[[DIM]]) : tensor<2xf32>
func.func @repeated_label(%first: tensor<3x3x2xf32>) -> tensor<2xf32> {
  %equation = prim.constant "iij->j" : !prim.str
  %tensors = prim.list(%first) : !prim.list<!prim.tensor>
  %y = aten.einsum(%equation, %tensors) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @tensordot(
// CHECK:       %[[SIZE:.*]] = prim.constant [1, 2, 3] :
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %[[SIZE]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [1, 3, 4] :
// CHECK:       %[[VIEW2:.*]] = aten.view(%other, %[[SIZE2]])
// CHECK:       %[[PRODUCT:.*]] = aten.bmm(%[[VIEW]], %[[VIEW2]])
// CHECK:       %[[SIZE3:.*]] = prim.constant [2, 4] :
// CHECK:       %y = aten.view(%[[PRODUCT]], %[[SIZE3]]) : tensor<2x4xf32>
func.func @tensordot(%x: tensor<2x3xf32>, %other: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %dims_self = prim.constant [1] : !prim.list<!prim.int>
  %dims_other = prim.constant [0] : !prim.list<!prim.int>
  %y = aten.tensordot(%x, %other, %dims_self, %dims_other) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @trilinear(
// CHECK:       aten.bmm({{.*}})
// CHECK:       aten.bmm({{.*}}) : tensor<2x5x1xf32>
func.func @trilinear(%i1: tensor<2x3xf32>, %i2: tensor<5x3x4xf32>, %i3: tensor<2x4xf32>) -> tensor<2x5xf32> {
  %expand1 = prim.constant [1, 3] : !prim.list<!prim.int>
  %expand2 = prim.constant [0] : !prim.list<!prim.int>
  %expand3 = prim.constant [1, 2] : !prim.list<!prim.int>
  %sumdim = prim.constant [2, 3] : !prim.list<!prim.int>
  %y = aten._trilinear(%i1, %i2, %i3, %expand1, %expand2, %expand3, %sumdim) : tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}

// -----

func.func @too_few_operands(%first: tensor<4xf32>) -> !prim.tensor {
  %equation = prim.constant "i,j" : !prim.str
  %tensors = prim.list(%first) : !prim.list<!prim.tensor>
  // expected-error @+1 {{does not have 1 operands}}
  %y = aten.einsum(%equation, %tensors) : !prim.tensor
  return %y : !prim.tensor
}

func.func @wrong_rank(%first: tensor<4xf32>) -> !prim.tensor {
  %equation = prim.constant "ij" : !prim.str
  %tensors = prim.list(%first) : !prim.list<!prim.tensor>
  // expected-error @+1 {{do not fit a tensor of 1 dimensions}}
  %y = aten.einsum(%equation, %tensors) : !prim.tensor
  return %y : !prim.tensor
}

func.func @unknown_label(%first: tensor<4xf32>) -> !prim.tensor {
  %equation = prim.constant "i->j" : !prim.str
  %tensors = prim.list(%first) : !prim.list<!prim.tensor>
  // expected-error @+1 {{a subscript that no operand has}}
  %y = aten.einsum(%equation, %tensors) : !prim.tensor
  return %y : !prim.tensor
}
