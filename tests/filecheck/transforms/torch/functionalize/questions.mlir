// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @contiguity
func.func @contiguity(%x: tensor<2x3xf32>, %y: tensor<?x3xf32, ["n", ""]>) -> (!prim.bool, !prim.bool, !prim.bool) {
  // CHECK:      %dense = prim.constant true
  // CHECK:      %never = prim.constant false
  // CHECK:      %if_short = aten.__or__
  %dense = aten.is_contiguous(%x) : !prim.bool
  %flipped = aten.t(%x) : tensor<3x2xf32>
  %never = aten.is_contiguous(%flipped) : !prim.bool
  %perhaps_one_column = aten.t(%y) : tensor<3x?xf32, ["", "n"]>
  %if_short = aten.is_contiguous(%perhaps_one_column) : !prim.bool
  return %dense, %never, %if_short : !prim.bool, !prim.bool, !prim.bool
}

// CHECK-LABEL: @channels_last
func.func @channels_last(%x: tensor<2x3x4x5xf32>) -> (!prim.bool, !prim.bool) {
  // CHECK: %before = prim.constant false
  // CHECK: %after = prim.constant true
  %channels_last = prim.constant 2 : !prim.int
  %before = aten.is_contiguous.memory_format(%x, %channels_last) : !prim.bool
  %y = aten.contiguous(%x, %channels_last) : tensor<2x3x4x5xf32>
  %after = aten.is_contiguous.memory_format(%y, %channels_last) : !prim.bool
  return %before, %after : !prim.bool, !prim.bool
}

// An input has the usual stride along an axis of size 1 too.
// CHECK-LABEL: @strides
func.func @strides(%x: tensor<2x1x3xf32>, %axis: !prim.int) -> (!prim.int, !prim.int) {
  %one = prim.constant 1 : !prim.int
  // CHECK:      %known = prim.constant 3
  // CHECK-NEXT: %unknown = aten.stride.int(%x, %axis)
  %known = aten.stride.int(%x, %one) : !prim.int
  %unknown = aten.stride.int(%x, %axis) : !prim.int
  return %known, %unknown : !prim.int, !prim.int
}

// CHECK-LABEL: @stride_of_an_axis_that_may_be_short
func.func @stride_of_an_axis_that_may_be_short(%x: tensor<3x?xf32, ["", "n"]>) -> !prim.int {
  // CHECK:      %stride = prim.constant 1
  // CHECK:      prim.check
  // CHECK-NEXT: return %stride
  %zero = prim.constant 0 : !prim.int
  %turned = aten.t(%x) : tensor<?x3xf32, ["n", ""]>
  %stride = aten.stride.int(%turned, %zero) : !prim.int
  return %stride : !prim.int
}

// Any stride will do for an axis that `as_strided` does not step along.
// CHECK-LABEL: @stride_that_makes_no_odds
func.func @stride_that_makes_no_odds(%x: tensor<3x1xf32>) -> tensor<1xf32> {
  // CHECK-NOT: prim.check
  // CHECK:     aten.as_strided
  %zero = prim.constant 0 : !prim.int
  %size = prim.constant [1] : !prim.list<!prim.int>
  %turned = aten.t(%x) : tensor<1x3xf32>
  %stride = aten.stride.int(%turned, %zero) : !prim.int
  %strides = prim.list(%stride) : !prim.list<!prim.int>
  %y = aten.as_strided(%turned, %size, %strides) : tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @memory_behind_a_column
func.func @memory_behind_a_column(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  // CHECK:      %[[OFFSET:.*]] = prim.constant 1 : !prim.int
  // CHECK-NEXT: %y = aten.as_strided(%x, %two, %two, %[[OFFSET]])
  %two = prim.constant [2] : !prim.list<!prim.int>
  %one = prim.constant 1 : !prim.int
  %column = aten.select.int(%x, %one, %one) : tensor<2xf32>
  %y = aten.as_strided(%column, %two, %two) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @stride_that_may_be_any(%x: tensor<3x1xf32>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %turned = aten.t(%x) : tensor<1x3xf32>
  // expected-error @+1 {{more than one along an axis whose stride is used}}
  %stride = aten.stride.int(%turned, %zero) : !prim.int
  return %stride : !prim.int
}
