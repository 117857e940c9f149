// An `out=` tensor takes the shape of the result.
// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @same_shape
func.func @same_shape(%x: tensor<3xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  // CHECK-NOT:  prim.check
  // CHECK:      %[[NEW:.*]] = aten.neg(%x)
  // CHECK-NEXT: aten.select_scatter(%y, %[[NEW]], %zero, %zero)
  %zero = prim.constant 0 : !prim.int
  %row = aten.select.int(%y, %zero, %zero) : tensor<3xf32>
  %same = aten.neg.out(%x, %row) : tensor<3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @marked_as_resized
func.func @marked_as_resized(%x: tensor<?x3xf32>, %empty: tensor<0xf32>) -> tensor<?x3xf32> {
  // CHECK-NEXT: %[[NEGATED:.*]] = aten.neg(%x)
  // CHECK-NEXT: %[[NEW:.*]] = aten.sin(%[[NEGATED]])
  // CHECK-NEXT: return %[[NEW]]
  %grown = aten.neg.out(%x, %empty) {resizes = [0]} : tensor<?x3xf32>
  %same = aten.sin_(%grown) : tensor<?x3xf32>
  return %grown : tensor<?x3xf32>
}

// The view is read only before the write, so nothing can tell that %out changes its shape.
// CHECK-LABEL: @no_other_name_is_read_later
func.func @no_other_name_is_read_later(%x: tensor<3xf32>, %out: tensor<?xf32>) -> (tensor<f32>, tensor<?xf32>) {
  // CHECK:      %before = aten.sum(%view)
  // CHECK-NEXT: %[[NEW:.*]] = aten.neg(%x)
  // CHECK-NEXT: %after = aten.detach(%[[NEW]])
  %view = aten.detach(%out) : tensor<?xf32>
  %before = aten.sum(%view) : tensor<f32>
  %same = aten.neg.out(%x, %out) : tensor<?xf32>
  %after = aten.detach(%out) : tensor<?xf32>
  return %before, %after : tensor<f32>, tensor<?xf32>
}

// CHECK-LABEL: @another_name_is_read_later
func.func @another_name_is_read_later(%x: tensor<2x3xf32>, %out: tensor<2x?xf32>) -> tensor<2x?xf32> {
  // CHECK:      %[[NEW:.*]] = aten.neg(%x)
  // CHECK-NEXT: %[[AXIS:.*]] = prim.constant 1
  // CHECK-NEXT: %[[OLD_SIZE:.*]] = aten.size.int(%out, %[[AXIS]])
  // CHECK:      %[[NEW_SIZE:.*]] = aten.size.int(%[[NEW]],
  // CHECK-NEXT: %[[SAME:.*]] = aten.eq.int(%[[OLD_SIZE]], %[[NEW_SIZE]])
  // CHECK-NEXT: prim.check(%[[SAME]]) {message = "an out= tensor that is also known by another name must have the shape of the result"}
  // CHECK-NEXT: %[[CHECKED:.*]] = aten.expand_as(%[[NEW]], %out)
  // CHECK-NEXT: return %[[CHECKED]]
  %view = aten.detach(%out) : tensor<2x?xf32>
  %same = aten.neg.out(%x, %out) : tensor<2x?xf32>
  return %view : tensor<2x?xf32>
}

// CHECK-LABEL: @unknown_rank
func.func @unknown_rank(%x: tensor<3xf32>, %out: tensor<*xf32>) -> tensor<*xf32> {
  // CHECK:      %[[NEW:.*]] = aten.neg(%x)
  // CHECK-NEXT: %[[OLD_SHAPE:.*]] = aten._shape_as_tensor(%out)
  // CHECK-NEXT: %[[NEW_SHAPE:.*]] = aten._shape_as_tensor(%[[NEW]])
  // CHECK-NEXT: %[[SAME:.*]] = aten.equal(%[[OLD_SHAPE]], %[[NEW_SHAPE]])
  // CHECK-NEXT: prim.check(%[[SAME]])
  %same = aten.neg.out(%x, %out) : tensor<*xf32>
  return %out : tensor<*xf32>
}

// PyTorch does not resize an operand of an elementwise op.
// CHECK-LABEL: @out_is_an_operand
func.func @out_is_an_operand(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  // CHECK:      %[[SUM:.*]] = aten.add.Tensor(%x, %y, %one)
  // CHECK-NEXT: return %[[SUM]]
  %one = prim.constant 1 : !prim.int
  %same = aten.add.out(%x, %y, %one, %y) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @view_of_a_resized_tensor_is_read(%x: tensor<3xf32>, %out: tensor<2xf32>) -> tensor<2xf32> {
  %view = aten.detach(%out) : tensor<2xf32>
  // expected-error@below {{resizes an out= tensor whose memory is read later by another name}}
  %grown = aten.neg.out(%x, %out) {resizes = [0]} : tensor<3xf32>
  return %view : tensor<2xf32>
}

// -----

func.func @resized_tensor_is_the_operand(%x: tensor<3xf32>) -> tensor<f32> {
  %none = prim.constant none : !prim.none
  %no = prim.constant false : !prim.bool
  // expected-error@below {{reads memory that it may have overwritten by then}}
  %total = aten.sum.IntList_out(%x, %none, %no, %none, %x) {resizes = [0]} : tensor<f32>
  return %total : tensor<f32>
}

// -----

// The saved state is empty, so the check of its shape would fail in the first call.
func.func @placeholder_with_another_name(%x: tensor<?xf32, ["n"]>, %out: tensor<?xf32>) -> tensor<?xf32> attributes {inputs = ["x", "out"], defaults = [["out", #prim.dense<f32[0] []>]]} {
  %view = aten.detach(%out) : tensor<?xf32>
  // expected-error@below {{resizes an out= tensor that has another name}}
  %same = aten.neg.out(%x, %out) : tensor<?xf32>
  return %view : tensor<?xf32>
}

// -----

// The first call makes a tensor in place of the blank, and that has the wrong size.
func.func @made_in_the_first_call(%x: tensor<3xf32>, %saved: tensor<?xf32>, %first: !prim.bool, %made: tensor<2xf32>) -> tensor<?xf32> attributes {inputs = ["x", "saved", "first", "made"], defaults = [["saved", #prim.dense<f32[0] []>]]} {
  %out = prim.if(%first) ({
    prim.yield(%made)
  }, {
    prim.yield(%saved)
  }) : tensor<?xf32>
  // expected-error@below {{resizes an out= tensor that has another name}}
  %same = aten.neg.out(%x, %out) : tensor<?xf32>
  return %saved : tensor<?xf32>
}
