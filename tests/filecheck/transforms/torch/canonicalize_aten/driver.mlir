// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @scope_is_kept(
// CHECK:       %y = aten.abs(%x) {scope = "Net/Abs[act]"}
// CHECK-NEXT:  return %y :
func.func @scope_is_kept(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = aten.absolute(%x) {scope = "Net/Abs[act]"} : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @ops_of_two_modules(
// CHECK:       %y = aten.mul.Tensor(%x, %gate) {scope = "Net"}
func.func @ops_of_two_modules(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %gate = aten.sigmoid(%x) {scope = "Net/Sigmoid[gate]"} : tensor<2x3xf32>
  %y = aten.mul.Tensor(%x, %gate) {scope = "Net"} : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @inner_result_is_used(
// CHECK:       %gate = aten.sigmoid(%x)
// CHECK-NEXT:  %y = aten.mul.Tensor(%x, %gate)
func.func @inner_result_is_used(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %gate = aten.sigmoid(%x) : tensor<2x3xf32>
  %y = aten.mul.Tensor(%x, %gate) : tensor<2x3xf32>
  return %y, %gate : tensor<2x3xf32>, tensor<2x3xf32>
}

// That use goes after the product has had its turn.
// CHECK-LABEL: @inner_result_is_only_measured(
// CHECK:       %y = aten.silu(%x)
// CHECK-NEXT:  %[[DIM:.*]] = prim.constant 0
// CHECK-NEXT:  %n = aten.size.int(%x, %[[DIM]])
// CHECK-NEXT:  return %y, %n :
func.func @inner_result_is_only_measured(%x: tensor<?x3xf32, ["n", ""]>) -> (tensor<?x3xf32, ["n", ""]>, !prim.int) {
  %zero = prim.constant 0 : !prim.int
  %gate = aten.sigmoid(%x) : tensor<?x3xf32, ["n", ""]>
  %y = aten.mul.Tensor(%x, %gate) : tensor<?x3xf32, ["n", ""]>
  %n = aten.size.int(%gate, %zero) : !prim.int
  return %y, %n : tensor<?x3xf32, ["n", ""]>, !prim.int
}

// CHECK-LABEL: @indices_are_used(
// CHECK:       %y, %indices = aten.max_pool2d_with_indices(%x, %twos, %twos)
func.func @indices_are_used(%x: tensor<1x2x5x5xf32>) -> (tensor<1x2x2x2xf32>, tensor<1x2x2x2xi64>) {
  %twos = prim.constant [2, 2] : !prim.list<!prim.int>
  %y, %indices = aten.max_pool2d_with_indices(%x, %twos, %twos) : tensor<1x2x2x2xf32>, tensor<1x2x2x2xi64>
  return %y, %indices : tensor<1x2x2x2xf32>, tensor<1x2x2x2xi64>
}

// CHECK-LABEL: @complex_operand(
// CHECK:       %y = aten.mH(%x)
func.func @complex_operand(%x: tensor<2x3xcomplex<f32>>) -> tensor<3x2xcomplex<f32>> {
  %y = aten.mH(%x) : tensor<3x2xcomplex<f32>>
  return %y : tensor<3x2xcomplex<f32>>
}

// The report will name the op that the file has.
// CHECK-LABEL: @op_to_be_refused(
// CHECK:       %y = aten.view(%x, %size)
func.func @op_to_be_refused(%x: tensor<2x3xf32>) -> !prim.tensor {
  %size = prim.constant [7] : !prim.list<!prim.int>
  %y = aten.view(%x, %size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @copy_that_decides_the_layout(
// CHECK:       %y = aten.contiguous(%transposed)
// CHECK-NEXT:  %z = aten.as_strided(%y, %size, %stride)
func.func @copy_that_decides_the_layout(%x: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<2xf32>) {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %transposed = aten.t(%x) : tensor<3x2xf32>
  %y = aten.contiguous(%transposed) : tensor<3x2xf32>
  %z = aten.as_strided(%y, %size, %stride) : tensor<2xf32>
  return %y, %z : tensor<3x2xf32>, tensor<2xf32>
}

// CHECK-LABEL: @same_layout_under_another_name(
// CHECK:       %product = aten.matmul(%x, %z)
// CHECK-NEXT:  %y = aten.as_strided(%product, %size, %stride)
// CHECK-NEXT:  return %y :
func.func @same_layout_under_another_name(%x: tensor<2x3xf32>, %z: tensor<3x2xf32>) -> tensor<2xf32> {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %product = aten.mm(%x, %z) : tensor<2x2xf32>
  %y = aten.as_strided(%product, %size, %stride) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// `functionalize` has yet to spell out their update.
// CHECK-LABEL: @visible_statistics(
// CHECK:       %copy = aten.clone(%mean)
// CHECK-NEXT:  %y = aten.batch_norm(%x, %none, %none, %copy, %var, %true, %momentum, %eps, %true)
func.func @visible_statistics(%x: tensor<2x3x4xf32>, %mean: tensor<3xf32>, %var: tensor<3xf32>) -> (tensor<2x3x4xf32>, tensor<3xf32>) {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %copy = aten.clone(%mean) : tensor<3xf32>
  %y = aten.batch_norm(%x, %none, %none, %copy, %var, %true, %momentum, %eps, %true) : tensor<2x3x4xf32>
  return %y, %copy : tensor<2x3x4xf32>, tensor<3xf32>
}

// CHECK-LABEL: @copy_that_hides_an_update(
// CHECK:       %y, %batch_mean, %0 = aten.native_batch_norm(%x, %none, %none, %means, %vars, %true, %momentum, %eps)
func.func @copy_that_hides_an_update(%x: tensor<2x3x4xf32>, %mean: tensor<3xf32>, %var: tensor<3xf32>) -> (tensor<2x3x4xf32>, tensor<3xf32>) {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %momentum = prim.constant 0.1 : !prim.float
  %eps = prim.constant 1.0e-05 : !prim.float
  %means = aten.clone(%mean) : tensor<3xf32>
  %vars = aten.clone(%var) : tensor<3xf32>
  %y, %batch_mean, %0 = aten.native_batch_norm(%x, %none, %none, %means, %vars, %true, %momentum, %eps) : tensor<2x3x4xf32>, tensor<3xf32>, tensor<3xf32>
  return %y, %batch_mean : tensor<2x3x4xf32>, tensor<3xf32>
}
