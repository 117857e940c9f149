// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @einsum(
// CHECK:       %z = onnx.Einsum(%x, %y) {equation = "abc,acd->adb"} : tensor<2x5x3xf32>
func.func @einsum(%x: tensor<2x3x4xf32>, %y: tensor<2x4x5xf32>) -> !prim.tensor {
  %equation = prim.constant "bij,bjk->bki" : !prim.str
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.einsum(%equation, %tensors) : !prim.tensor
  return %z : !prim.tensor
}

// Without an arrow, the result has the ellipsis, and then in alphabetical order the letters that occur once.
// CHECK-LABEL: @implicit_result(
// CHECK:       %z = onnx.Einsum(%x, %y) {equation = "abc,cd->adb"} : tensor<2x5x3xf32>
func.func @implicit_result(%x: tensor<2x3x4xf32>, %y: tensor<4x5xf32>) -> !prim.tensor {
  %equation = prim.constant "...kj,ji" : !prim.str
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.einsum(%equation, %tensors) : !prim.tensor
  return %z : !prim.tensor
}

// ONNX does not broadcast along a letter, so the axis of size 1 is dropped.
// CHECK-LABEL: @broadcast(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%x, %[[AXES]])
// CHECK:       %z = onnx.Einsum(%[[SQUEEZED]], %y) {equation = "a,ab->ab"} : tensor<3x4xf32>
func.func @broadcast(%x: tensor<3x1xf32>, %y: tensor<3x4xf32>) -> !prim.tensor {
  %equation = prim.constant "ij,ij->ij" : !prim.str
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.einsum(%equation, %tensors) : !prim.tensor
  return %z : !prim.tensor
}

// Either of two open sizes may turn out to be 1.
// CHECK-LABEL: @open_sizes(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%{{.*}}, %[[ONE]])
// CHECK:       onnx.Where(%[[IS_EQUAL]], %{{.*}}, %{{.*}})
// CHECK:       %[[X_EXPANDED:.*]] = onnx.Expand(%x, %{{.*}})
// CHECK:       %[[Y_EXPANDED:.*]] = onnx.Expand(%y, %{{.*}})
// CHECK:       %z = onnx.Einsum(%[[X_EXPANDED]], %[[Y_EXPANDED]]) {equation = "a,a->a"} : tensor<?xf32>
func.func @open_sizes(%x: tensor<?xf32, ["m"]>, %y: tensor<?xf32, ["n"]>) -> !prim.tensor {
  %equation = prim.constant "i,i->i" : !prim.str
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.einsum(%equation, %tensors) : !prim.tensor
  return %z : !prim.tensor
}

// What only one operand has is summed first.
// CHECK-LABEL: @lone_subscript(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%x, %[[AXES]]) {keepdims = 0}
// CHECK:       %z = onnx.Einsum(%[[TOTAL]], %y) {equation = "b,b->b"} : tensor<4xf32>
func.func @lone_subscript(%x: tensor<3x4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %equation = prim.constant "ij,j->j" : !prim.str
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.einsum(%equation, %tensors) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @integers_widen(
// CHECK:       %[[X_I64:.*]] = onnx.Cast(%x) {to = 7} : tensor<3x4xi64>
// CHECK:       %y = onnx.Einsum(%[[X_I64]]) {equation = "ab->a"} : tensor<3xi64>
func.func @integers_widen(%x: tensor<3x4xi32>) -> !prim.tensor {
  %equation = prim.constant "ij->i" : !prim.str
  %tensors = prim.list(%x) : !prim.list<!prim.tensor>
  %y = aten.einsum(%equation, %tensors) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @stretch_first(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%x, %[[AXES]])
// CHECK:       %z = onnx.Einsum(%[[SQUEEZED]], %y) {equation = ",a->a"} : tensor<4xf32>
func.func @stretch_first(%x: tensor<1xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %equation = prim.constant "i,i->i" : !prim.str
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.einsum(%equation, %tensors) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @open_with_known(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[X_EXPANDED:.*]] = onnx.Expand(%x, %[[SHAPE]])
// CHECK:       %z = onnx.Einsum(%[[X_EXPANDED]], %y) {equation = "a,a->a"} : tensor<4xf32>
func.func @open_with_known(%x: tensor<?xf32, ["n"]>, %y: tensor<4xf32>) -> !prim.tensor {
  %equation = prim.constant "i,i->i" : !prim.str
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.einsum(%equation, %tensors) : !prim.tensor
  return %z : !prim.tensor
}

// -----

func.func @refused(%x: tensor<3x4xf32>, %counts: tensor<3x4xi32>, %row: tensor<2xi32>) {
  %equation = prim.constant "ij,jk" : !prim.str
  %tensors = prim.list(%x, %x) : !prim.list<!prim.tensor>
  // expected-error @+1 {{the sizes 4 and 3 share a subscript, but do not broadcast}}
  %0 = aten.einsum(%equation, %tensors) : !prim.tensor
  %ijk = prim.constant "ijk" : !prim.str
  %tensors_list = prim.list(%x) : !prim.list<!prim.tensor>
  // expected-error @+1 {{the subscripts 'ijk' do not fit a tensor of 2 dimensions}}
  %1 = aten.einsum(%ijk, %tensors_list) : !prim.tensor
  %equation2 = prim.constant "ij->k" : !prim.str
  // expected-error @+1 {{has a subscript that no operand has}}
  %2 = aten.einsum(%equation2, %tensors_list) : !prim.tensor
  %equation3 = prim.constant "ij,k->j" : !prim.str
  %items = prim.list(%counts, %row) : !prim.list<!prim.tensor>
  // expected-error @+1 {{the result's dtype depends on sizes; convert the i32 operands to i64}}
  %3 = aten.einsum(%equation3, %items) : !prim.tensor
  return
}
