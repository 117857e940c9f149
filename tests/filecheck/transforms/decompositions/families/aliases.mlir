// RUN: torchdown-opt %s -p 'decompose{core=true}' | filecheck %s

// CHECK-LABEL: @absolute(
// CHECK:       %y = aten.abs(%x) : tensor<4xf32>
func.func @absolute(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.absolute(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// The arguments pick the overload of the other operator.
// CHECK-LABEL: @divide(
// CHECK:       %[[ROUNDING_MODE:.*]] = prim.constant "floor" :
// CHECK:       %y = aten.div.Tensor_mode(%x, %other, %[[ROUNDING_MODE]]) : tensor<4xf32>
func.func @divide(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %rounding_mode = prim.constant "floor" : !prim.str
  %y = aten.divide.Tensor_mode(%x, %other, %rounding_mode) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// A copy of a view is that view, which is then decomposed in turn.
// CHECK-LABEL: @transpose_copy(
// CHECK:       %[[DIMS:.*]] = prim.constant [1, 0] :
// CHECK:       %y = aten.permute(%x, %[[DIMS]]) : tensor<3x2xf32>
func.func @transpose_copy(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %dim0 = prim.constant 0 : !prim.int
  %dim1 = prim.constant 1 : !prim.int
  %y = aten.transpose_copy.int(%x, %dim0, %dim1) : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @max(
// CHECK:       %y = aten.maximum(%x, %other) : tensor<4xf32>
func.func @max(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.max.other(%x, %other) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @size(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %y = aten.sym_size.int(%x, %[[ZERO]]) : !prim.int
func.func @size(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.int {
  %dim = prim.constant 0 : !prim.int
  %y = aten.size.int(%x, %dim) : !prim.int
  return %y : !prim.int
}
