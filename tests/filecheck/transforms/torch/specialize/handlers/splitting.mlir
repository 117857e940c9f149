// RUN: torchdown-opt %s -p specialize --split-input-file | filecheck %s

// Each chunk but the last has ceil(n / 3) elements. With too few for the last, the unpacking would fail.
// CHECK-LABEL: @chunk(
func.func @chunk(%x: tensor<?xf32, ["n"]>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %three = prim.constant 3 : !prim.int
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[N:.*]] = aten.size.int(%x, %[[ZERO]])
  // CHECK-NEXT: %[[TWO:.*]] = prim.constant 2 :
  // CHECK-NEXT: %[[ROUNDED:.*]] = aten.add.int(%[[N]], %[[TWO]])
  // CHECK-NEXT: %[[THREE:.*]] = prim.constant 3 :
  // CHECK-NEXT: %[[STEP:.*]] = aten.floordiv.int(%[[ROUNDED]], %[[THREE]])
  // CHECK-NEXT: %[[TAKEN:.*]] = aten.mul.int(%[[STEP]], %[[TWO]])
  // CHECK-NEXT: %[[REST:.*]] = aten.sub.int(%[[N]], %[[TAKEN]])
  // CHECK-NEXT: %[[ODD:.*]] = aten.remainder.int(%[[N]], %[[THREE]])
  // CHECK-NEXT: %[[IS_EVEN:.*]] = aten.eq.int(%[[ODD]], %[[ZERO]])
  // CHECK-NEXT: %[[HAS_REST:.*]] = aten.gt.int(%[[REST]], %[[ZERO]])
  // CHECK-NEXT: %[[FITS:.*]] = aten.__or__.bool(%[[IS_EVEN]], %[[HAS_REST]])
  // CHECK-NEXT: prim.check(%[[FITS]]) {message = "expected 3 values to unpack"}
  // CHECK-NEXT: %[[SIZES:.*]] = prim.list(%[[STEP]], %[[STEP]], %[[REST]])
  // CHECK-NEXT: aten.split_with_sizes(%x, %[[SIZES]], %[[ZERO]])
  %pieces = aten.chunk(%x, %three) : !prim.list<!prim.tensor>
  %a, %b, %c = prim.unpack(%pieces) : !prim.tensor, !prim.tensor, !prim.tensor
  return %a, %b, %c : !prim.tensor, !prim.tensor, !prim.tensor
}

// -----

// CHECK-LABEL: @split(
func.func @split(%x: tensor<3x?xf32, ["", "n"]>) -> (!prim.tensor, !prim.tensor) {
  %four = prim.constant 4 : !prim.int
  %one = prim.constant 1 : !prim.int
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: %[[N:.*]] = aten.size.int(%x, %[[ONE]])
  // CHECK-NEXT: %[[FOUR:.*]] = prim.constant 4 :
  // CHECK-NEXT: %[[REST:.*]] = aten.sub.int(%[[N]], %[[FOUR]])
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[FITS:.*]] = aten.gt.int(%[[REST]], %[[ZERO]])
  // CHECK-NEXT: prim.check(%[[FITS]]) {message = "expected 2 values to unpack"}
  // CHECK-NEXT: %[[LAST:.*]] = prim.min.int(%[[FOUR]], %[[REST]])
  // CHECK-NEXT: %[[SIZES:.*]] = prim.list(%[[FOUR]], %[[LAST]])
  // CHECK-NEXT: aten.split_with_sizes(%x, %[[SIZES]], %[[ONE]])
  %pieces = aten.split.Tensor(%x, %four, %one) : !prim.list<!prim.tensor>
  %a, %b = prim.unpack(%pieces) : !prim.tensor, !prim.tensor
  return %a, %b : !prim.tensor, !prim.tensor
}

// -----

// CHECK-LABEL: @unbind(
func.func @unbind(%x: tensor<?x3xf32, ["n", ""]>) -> (!prim.tensor, !prim.tensor) {
  // CHECK-NEXT: %[[ONES:.*]] = prim.constant [1, 1] :
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[PIECES:.*]] = aten.split_with_sizes(%x, %[[ONES]], %[[ZERO]])
  // CHECK-NEXT: %[[A:.*]], %[[B:.*]] = prim.unpack(%[[PIECES]])
  // CHECK-NEXT: aten.squeeze.dim(%[[A]], %[[ZERO]]) : tensor<3xf32>
  // CHECK-NEXT: aten.squeeze.dim(%[[B]], %[[ZERO]]) : tensor<3xf32>
  %rows = aten.unbind.int(%x) : !prim.list<!prim.tensor>
  %a, %b = prim.unpack(%rows) : !prim.tensor, !prim.tensor
  return %a, %b : !prim.tensor, !prim.tensor
}

// -----

// A fixed size tells the count by itself.
// CHECK-LABEL: @fixed_size(
func.func @fixed_size(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %two = prim.constant 2 : !prim.int
  // CHECK-NEXT: %[[TWO:.*]] = prim.constant 2 :
  // CHECK-NEXT: aten.split.Tensor(%x, %[[TWO]])
  %pieces = aten.split.Tensor(%x, %two) : !prim.list<!prim.tensor>
  %a, %b = prim.unpack(%pieces) : !prim.tensor, !prim.tensor
  return %a, %b : !prim.tensor, !prim.tensor
}

// -----

// CHECK-LABEL: @fewer_than_asked_for(
func.func @fewer_than_asked_for(%x: tensor<?xf32, ["n"]>) -> (!prim.tensor, !prim.tensor) {
  %three = prim.constant 3 : !prim.int
  // CHECK-NOT:  split_with_sizes
  // CHECK:      %[[THREE:.*]] = prim.constant 3 :
  // CHECK-NEXT: aten.chunk(%x, %[[THREE]]
  %pieces = aten.chunk(%x, %three) : !prim.list<!prim.tensor>
  %a, %b = prim.unpack(%pieces) : !prim.tensor, !prim.tensor
  return %a, %b : !prim.tensor, !prim.tensor
}

// -----

// An unpacking on one side of a branch says nothing of the other.
// CHECK-LABEL: @unpacked_in_a_branch(
func.func @unpacked_in_a_branch(%x: tensor<?xf32, ["n"]>, %given_flag: tensor<i1>) -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      %[[TWO:.*]] = prim.constant 2 :
  // CHECK-NEXT: aten.split.Tensor(%x, %[[TWO]])
  %pieces = aten.split.Tensor(%x, %two) : !prim.list<!prim.tensor>
  %y = prim.if(%flag) ({
    %a, %b = prim.unpack(%pieces) : !prim.tensor, !prim.tensor
    prim.yield(%a)
  }, {
    prim.yield(%x)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @axis_at_run_time(
func.func @axis_at_run_time(%x: tensor<?x?xf32, ["n", "m"]>, %given_axis: tensor<i64>) -> (!prim.tensor, !prim.tensor) {
  %two = prim.constant 2 : !prim.int
  %axis = aten.Int.Tensor(%given_axis) : !prim.int
  // CHECK:      %[[TWO:.*]] = prim.constant 2 :
  // CHECK-NEXT: aten.chunk(%x, %[[TWO]], %axis)
  %pieces = aten.chunk(%x, %two, %axis) : !prim.list<!prim.tensor>
  %a, %b = prim.unpack(%pieces) : !prim.tensor, !prim.tensor
  return %a, %b : !prim.tensor, !prim.tensor
}
