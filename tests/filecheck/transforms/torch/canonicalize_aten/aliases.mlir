// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @second_name(
// CHECK:       %y = aten.clamp(%x, %zero, %one)
// CHECK-NEXT:  return %y :
func.func @second_name(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %y = aten.clip(%x, %zero, %one) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @chain_of_names(
// CHECK:       %y = aten.mul.Tensor(%x, %two)
// CHECK-NEXT:  return %y :
func.func @chain_of_names(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %two = prim.constant 2 : !prim.int
  %y = aten.multiply.Scalar(%x, %two) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @view_of_the_bits(
// CHECK:       %y = aten.view.dtype(%x, %three)
func.func @view_of_the_bits(%x: tensor<3xi32>) -> tensor<3xi32> {
  %three = prim.constant 3 : !prim.int
  %y = aten.view.dtype(%x, %three) : tensor<3xi32>
  return %y : tensor<3xi32>
}

// CHECK-LABEL: @inner_softmax(
// CHECK:       %y = aten.softmax.int(%x, %one)
// CHECK-NEXT:  return %y :
func.func @inner_softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %false = prim.constant false : !prim.bool
  %y = aten._softmax(%x, %one, %false) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @softmax_that_widens(
// CHECK:       %y = aten._softmax(%x, %one, %true)
func.func @softmax_that_widens(%x: tensor<2x3xf16>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %true = prim.constant true : !prim.bool
  %y = aten._softmax(%x, %one, %true) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @range_from_zero(
// CHECK:       %[[END:[0-9]+]] = prim.constant 5
// CHECK-NEXT:  %[[DTYPE:.*]] = prim.constant 4
// CHECK-NEXT:  %y = aten.arange(%[[END]], %[[DTYPE]])
// CHECK-NEXT:  return %y :
func.func @range_from_zero() -> tensor<5xi64> {
  %zero = prim.constant 0 : !prim.int
  %five = prim.constant 5 : !prim.int
  %one = prim.constant 1 : !prim.int
  %y = aten.arange.start_step(%zero, %five, %one) : tensor<5xi64>
  return %y : tensor<5xi64>
}

// CHECK-LABEL: @range_from_two(
// CHECK:       %[[START:[0-9]+]] = prim.constant 2
// CHECK-NEXT:  %[[END:.*]] = prim.constant 5
// CHECK-NEXT:  %[[DTYPE:.*]] = prim.constant 4
// CHECK-NEXT:  %y = aten.arange.start(%[[START]], %[[END]], %[[DTYPE]])
// CHECK-NEXT:  return %y :
func.func @range_from_two() -> tensor<3xi64> {
  %two = prim.constant 2 : !prim.int
  %five = prim.constant 5 : !prim.int
  %one = prim.constant 1 : !prim.int
  %y = aten.arange.start_step(%two, %five, %one) : tensor<3xi64>
  return %y : tensor<3xi64>
}

// CHECK-LABEL: @range_with_a_step(
// CHECK:       %y = aten.arange.start_step(%zero, %five, %two, %four)
func.func @range_with_a_step() -> tensor<3xi64> {
  %zero = prim.constant 0 : !prim.int
  %five = prim.constant 5 : !prim.int
  %two = prim.constant 2 : !prim.int
  %four = prim.constant 4 : !prim.int
  %y = aten.arange.start_step(%zero, %five, %two, %four) : tensor<3xi64>
  return %y : tensor<3xi64>
}

// CHECK-LABEL: @sum_of_all(
// CHECK:       %y = aten.sum(%x)
// CHECK-NEXT:  return %y :
func.func @sum_of_all(%x: tensor<2x3xf32>) -> tensor<f32> {
  %dim = prim.list() : !prim.list<!prim.any>
  %y = aten.sum.dim_IntList(%x, %dim) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @sum_that_keeps_its_axes(
// CHECK:       %y = aten.sum.dim_IntList(%x, %none, %true)
func.func @sum_that_keeps_its_axes(%x: tensor<2x3xf32>) -> tensor<1x1xf32> {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %y = aten.sum.dim_IntList(%x, %none, %true) : tensor<1x1xf32>
  return %y : tensor<1x1xf32>
}

// CHECK-LABEL: @unbiased_variance(
// CHECK:       %[[DIM:[0-9]+]] = prim.constant [1]
// CHECK-NEXT:  %y = aten.var.dim(%x, %[[DIM]])
// CHECK-NEXT:  return %y :
func.func @unbiased_variance(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %one = prim.constant 1 : !prim.int
  %y = aten.var.correction(%x, %dim, %one) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @biased_deviation_of_all(
// CHECK:       %[[UNBIASED:.*]] = prim.constant false
// CHECK-NEXT:  %y = aten.std(%x, %[[UNBIASED]])
// CHECK-NEXT:  return %y :
func.func @biased_deviation_of_all(%x: tensor<2x3xf32>) -> tensor<f32> {
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %y = aten.std.correction(%x, %none, %zero) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @other_correction(
// CHECK:       %y = aten.var.correction(%x, %dim, %two)
func.func @other_correction(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %two = prim.constant 2 : !prim.int
  %y = aten.var.correction(%x, %dim, %two) : tensor<2xf32>
  return %y : tensor<2xf32>
}
