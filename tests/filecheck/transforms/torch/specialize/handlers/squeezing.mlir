// RUN: torchdown-opt %s -p specialize --split-input-file | filecheck %s

// `x[-1:]` has one row or none. Nothing here needs to know which.
// CHECK-LABEL: @rank_not_needed(
func.func @rank_not_needed(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %minus_one = prim.constant -1 : !prim.int
  %last = aten.slice.Tensor(%x, %zero, %minus_one) : !prim.tensor
  // CHECK-NOT:  prim.check
  // CHECK:      %[[ZERO:.*]] = prim.constant 0 :
  // CHECK:      aten.squeeze.dim(%last, %[[ZERO]]) : tensor<*xf32>
  %y = aten.squeeze.dim(%last, %zero) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A write needs the rank, so the row must be there.
// CHECK-LABEL: @rank_needed(
func.func @rank_needed(%x: tensor<3x?xf32, ["", "n"]>) -> !prim.tensor {
  %one = prim.constant 1 : !prim.int
  %minus_one = prim.constant -1 : !prim.int
  %last = aten.slice.Tensor(%x, %one, %minus_one) : !prim.tensor
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: %[[MINUS_ONE:.*]] = prim.constant -1 :
  // CHECK:      %[[SIZE:.*]] = aten.size.int(%last, %[[ONE]])
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[IS_THERE:.*]] = aten.ne.int(%[[SIZE]], %[[ZERO]])
  // CHECK-NEXT: prim.check(%[[IS_THERE]]) {message = "squeeze would keep an empty axis
  // CHECK-NEXT: %[[ONE_WIDE:.*]] = aten.narrow(%last, %[[ONE]], %[[ZERO]], %[[ONE]])
  // CHECK-NEXT: aten.squeeze.dim(%[[ONE_WIDE]], %[[MINUS_ONE]]) : tensor<3xf32>
  %y = aten.squeeze.dim(%last, %minus_one) : !prim.tensor
  %same = aten.relu_(%y) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Before opset 15, an output needs its rank too.
// CHECK-LABEL: @rank_of_an_output(
builtin.module attributes {torchdown.opset = 13} {
  func.func @rank_of_an_output(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.tensor {
    %zero = prim.constant 0 : !prim.int
    %minus_one = prim.constant -1 : !prim.int
    %last = aten.slice.Tensor(%x, %zero, %minus_one) : !prim.tensor
    // CHECK:      prim.check
    // CHECK:      aten.squeeze(%{{.*}}) : tensor<3xf32>
    %y = aten.squeeze(%last) : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

// Neither a size that may be larger nor another axis is taken to be 1.
// CHECK-LABEL: @other_sizes(
builtin.module attributes {torchdown.opset = 13} {
  func.func @other_sizes(%x: tensor<?x?xf32, ["n", "m"]>) -> !prim.tensor {
    %zero = prim.constant 0 : !prim.int
    %minus_one = prim.constant -1 : !prim.int
    %one = prim.constant 1 : !prim.int
    %last = aten.slice.Tensor(%x, %zero, %minus_one) : !prim.tensor
    // CHECK-NOT:  prim.check
    // CHECK:      %[[ONE:.*]] = prim.constant 1 :
    // CHECK-NEXT: aten.squeeze.dim(%last, %[[ONE]]) : tensor<*xf32>
    %y = aten.squeeze.dim(%last, %one) : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

// Without the rank, this model would be refused, since a dict's key must be known.
// CHECK-LABEL: @refused_without_the_rank(
func.func @refused_without_the_rank(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.dict<!prim.int, !prim.tensor> {
  %zero = prim.constant 0 : !prim.int
  %minus_one = prim.constant -1 : !prim.int
  %last = aten.slice.Tensor(%x, %zero, %minus_one) : !prim.tensor
  // CHECK:      prim.check(%{{.*}}) {message = "squeeze would keep an empty axis
  %y = aten.squeeze.dim(%last, %zero) : !prim.tensor
  %rank = aten.dim(%y) : !prim.int
  %table = prim.dict(%rank, %y) : !prim.dict<!prim.int, !prim.tensor>
  return %table : !prim.dict<!prim.int, !prim.tensor>
}

// -----

// `atleast_2d` needs the rank, so it gets a case for each. Its results have one rank, and the split ends.
// CHECK-LABEL: @split_and_joined(
func.func @split_and_joined(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.tensor {
  // CHECK:      %[[IS_ONE:.*]] = aten.eq.int
  // CHECK:      prim.if(%[[IS_ONE]])
  // CHECK-NEXT:   aten.select.int(%x
  // CHECK:      %[[MATRIX:.*]] = prim.if(%[[IS_ONE]])
  // CHECK-NEXT:   aten.atleast_2d({{.*}}) : tensor<1x3xf32>
  // CHECK:        aten.atleast_2d(%x)
  // CHECK:      aten.relu(%[[MATRIX]]) : tensor<?x3xf32>
  %y = aten.squeeze(%x) : !prim.tensor
  %matrix = aten.atleast_2d(%y) : !prim.tensor
  %z = aten.relu(%matrix) : !prim.tensor
  return %z : !prim.tensor
}
