// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A constant list is a list like any other, and a tensor is emitted where it is first used.
// CHECK-LABEL: @constants(
func.func @constants(%x: tensor<2xf32>) -> !prim.tensor {
  // CHECK-NOT:  prim.dense<f32[1] [1.0]>
  %unused = prim.constant #prim.dense<f32[1] [1.0]> : tensor<1xf32>
  // CHECK:      %[[BIAS:.*]] = prim.constant #prim.dense<f32[1] [2.0]> {name = "bias"}
  %bias = prim.constant #prim.dense<f32[1] [2.0]> {name = "bias"} : tensor<1xf32>
  %shape = prim.constant [1, 2] : !prim.list<!prim.int>
  aten.reverse.t(%shape)
  // CHECK:      %[[TWO_ONE:.*]] = prim.constant [2, 1] :
  // CHECK:      aten.expand(%[[BIAS]], %[[TWO_ONE]])
  %y = aten.expand(%bias, %shape) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @tuples(
func.func @tuples(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) -> (!prim.tensor, !prim.tensor) {
  %minus_one = prim.constant -1 : !prim.int
  %triple = prim.tuple(%a, %b, %c) : !prim.tuple<!prim.tensor, !prim.tensor, !prim.tensor>
  %first, %second, %third = prim.unpack(%triple) : !prim.tensor, !prim.tensor, !prim.tensor
  %last = prim.tuple_index(%triple, %minus_one) : !prim.tensor
  // CHECK-NEXT: return %b, %c :
  return %second, %last : !prim.tensor, !prim.tensor
}

// -----

// CHECK-LABEL: @named_tuple(
func.func @named_tuple(%a: tensor<2xf32>, %b: tensor<2xf32>) -> !prim.tuple<"low": !prim.tensor, "high": !prim.tensor> {
  // CHECK-SAME: outputs = ["low", "high"]
  %range = prim.tuple(%a, %b) : !prim.tuple<"low": !prim.tensor, "high": !prim.tensor>
  return %range : !prim.tuple<"low": !prim.tensor, "high": !prim.tensor>
}

// -----

func.func @unpack_too_few(%a: tensor<2xf32>) -> !prim.tensor {
  %xs = prim.list() : !prim.list<!prim.tensor>
  %longer = aten.append.t(%xs, %a) : !prim.list<!prim.tensor>
  // expected-error @below {{expected 2 values to unpack, but there are 1}}
  %first, %second = prim.unpack(%xs) : !prim.tensor, !prim.tensor
  return %first : !prim.tensor
}

// -----

// If only the run knows the length, a check makes sure of it.
// CHECK-LABEL: @unpack_varying_length(
func.func @unpack_varying_length(%x: tensor<?xi64, ["n"]>) -> !prim.int {
  // CHECK:      %[[NUMBERS:.*]] = aten._tensor_to_list(%x)
  %numbers = prim.to_list(%x) : !prim.list<!prim.int>
  // CHECK:      %[[TWO:.*]] = prim.constant 2 :
  // CHECK:      %[[FITS:.*]] = aten.eq.int(%{{.*}}, %[[TWO]])
  // CHECK-NEXT: prim.check(%[[FITS]]) {message = "expected 2 values to unpack"}
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: aten.__getitem__.t(%[[NUMBERS]], %[[ONE]])
  %first, %second = prim.unpack(%numbers) : !prim.int, !prim.int
  return %second : !prim.int
}

// -----

// CHECK-LABEL: @unpack_unknown(
func.func @unpack_unknown(%x: tensor<2xf32>) -> !prim.tensor {
  // CHECK:      %[[PAIR:.*]] = prim.custom(%x)
  %pair = prim.custom(%x) {operator = "rare::op"} : !prim.tuple<!prim.tensor, !prim.tensor>
  // CHECK-NEXT: prim.unpack(%[[PAIR]])
  %first, %second = prim.unpack(%pair) : !prim.tensor, !prim.tensor
  return %second : !prim.tensor
}

// -----

func.func @index_unknown(%x: tensor<2xf32>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  // expected-error @below {{rare::op}}
  %pair = prim.custom(%x) {operator = "rare::op"} : !prim.tuple<!prim.tensor, !prim.tensor>
  // expected-error @below {{indexes the result of an operator that cannot be lowered}}
  %first = prim.tuple_index(%pair, %zero) : !prim.tensor
  return %first : !prim.tensor
}

// -----

// A read sees the last write before it.
// CHECK-LABEL: @attributes(
func.func @attributes(%a: tensor<2xf32>, %b: tensor<2xf32>) -> (!prim.tensor, !prim.tensor) {
  %box = prim.object(%a) {fields = ["item"]} : !prim.object<"Box">
  %before = prim.get_attr(%box) {name = "item"} : !prim.tensor
  prim.set_attr(%box, %b) {name = "item"}
  %after = prim.get_attr(%box) {name = "item"} : !prim.tensor
  // CHECK-NEXT: return %a, %b :
  return %before, %after : !prim.tensor, !prim.tensor
}

// -----

func.func @missing_attribute(%a: tensor<2xf32>) -> !prim.tensor {
  %box = prim.object(%a) {fields = ["item"]} : !prim.object<"Box">
  // expected-error @below {{the object has no attribute 'other'}}
  %y = prim.get_attr(%box) {name = "other"} : !prim.tensor
  return %y : !prim.tensor
}
