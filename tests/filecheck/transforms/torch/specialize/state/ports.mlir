// RUN: torchdown-opt %s -p specialize --split-input-file | filecheck %s

// A number is state as a 0-d tensor, which starts from what was saved.
// CHECK-LABEL: @counter(
func.func @counter() -> !prim.int {
  %five = prim.constant 5 : !prim.int
  %one = prim.constant 1 : !prim.int
  // CHECK-SAME: states = ["calls"], defaults = [["calls", #prim.dense<i64[] [5]>]]
  %self = prim.object(%five) {fields = ["calls"]} : !prim.module<"Net">
  prim.loaded(%self)
  // CHECK-NEXT: %[[CALLS:.*]] = aten.Int.Tensor(%calls)
  %calls = prim.get_attr(%self) {name = "calls"} : !prim.int
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: %[[MORE:.*]] = aten.add.int(%[[CALLS]], %[[ONE]])
  %more = aten.add.int(%calls, %one) : !prim.int
  // CHECK:      %[[NEXT:.*]] = aten.scalar_tensor(%[[MORE]],
  prim.set_attr(%self, %more) {name = "calls"}
  return %calls : !prim.int
}

// -----

// An attribute that ends as it began is no state.
// CHECK-LABEL: @restored(
func.func @restored(%x: tensor<2xf32>) -> tensor<2xf32> {
  %five = prim.constant 5 : !prim.int
  %six = prim.constant 6 : !prim.int
  // CHECK-SAME: inputs = ["x"], outputs = ["output"]}
  %self = prim.object(%five) {fields = ["calls"]} : !prim.module<"Net">
  prim.loaded(%self)
  prim.set_attr(%self, %six) {name = "calls"}
  prim.set_attr(%self, %five) {name = "calls"}
  return %x : tensor<2xf32>
}

// -----

// State is named by its path, through modules and containers.
// CHECK-LABEL: @nested(
func.func @nested(%x: tensor<1xf32>) -> tensor<1xf32> {
  %one = prim.constant 1 : !prim.int
  %key = prim.constant "key" : !prim.str
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %four = prim.constant 4 : !prim.int
  %five = prim.constant 5 : !prim.int
  %six = prim.constant 6 : !prim.int
  // CHECK-SAME: states = ["inner.pair.0", "inner.pair.1", "table.key", "box.item"]
  %zeros = prim.constant #prim.dense<f32[1] [0.0]> : tensor<1xf32>
  %pair = prim.tuple(%zeros, %one) : !prim.tuple<!prim.tensor, !prim.int>
  %inner = prim.object(%pair) {fields = ["pair"]} : !prim.module<"Inner">
  %table = prim.dict(%key, %two) : !prim.dict<!prim.str, !prim.int>
  %box = prim.object(%three) {fields = ["item"]} : !prim.object<"Box">
  %self = prim.object(%inner, %table, %box) {fields = ["inner", "table", "box"]} : !prim.module<"Net">
  prim.loaded(%self)
  %next = prim.tuple(%x, %four) : !prim.tuple<!prim.tensor, !prim.int>
  prim.set_attr(%inner, %next) {name = "pair"}
  aten._set_item.str(%table, %key, %five)
  prim.set_attr(%box, %six) {name = "item"}
  return %x : tensor<1xf32>
}

// -----

// A buffer that is written in place is state. One that was saved as a view keeps its placement.
// CHECK-LABEL: @written_view(
func.func @written_view(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-SAME: states = ["total"], {{.*}} placements = [["total", [[2 : i64], [2 : i64], 1 : i64]]]
  %total = prim.constant #prim.dense<f32[2] [0.0, 0.0] start 1 strides [2]> {name = "total"} : tensor<2xf32>
  %self = prim.object(%total) {fields = ["total"]} : !prim.module<"Net">
  prim.loaded(%self)
  // CHECK-NEXT: aten.add_.Tensor(%total, %x)
  %same = aten.add_.Tensor(%total, %x) : !prim.tensor
  // CHECK-NEXT: return %x, %total :
  return %x : tensor<2xf32>
}

// -----

// An attribute with a spec is an input without a default, even if nothing changes it.
// CHECK-LABEL: @with_a_spec(
builtin.module attributes {torchdown.specs = ["x:f32[1]", "bias:f32[n]"]} {
  func.func @with_a_spec(%x: !prim.tensor) -> !prim.tensor {
    // CHECK-SAME: %bias: tensor<?xf32, ["n"]>) {{.*}} states = ["bias"]}
    %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "bias"} : tensor<1xf32>
    %self = prim.object(%saved) {fields = ["bias"]} : !prim.module<"Net">
    prim.loaded(%self)
    %bias = prim.get_attr(%self) {name = "bias"} : !prim.tensor
    // CHECK-NEXT: aten.add.Tensor(%x, %bias)
    %y = aten.add.Tensor(%x, %bias) : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

// Specs can say that what was saved as None holds a tuple.
// CHECK-LABEL: @tuple_by_specs(
builtin.module attributes {torchdown.specs = ["hidden.0:f32[2]", "hidden.1:f32[3]"]} {
  func.func @tuple_by_specs() -> !prim.optional<!prim.tuple<!prim.tensor, !prim.tensor>> {
    %none = prim.constant none : !prim.none
    // CHECK-SAME: -> (tensor<2xf32>, tensor<3xf32>, tensor<2xf32>, tensor<3xf32>) {{.*}} states = ["hidden.0", "hidden.1"]
    %self = prim.object(%none) {fields = ["hidden"]} : !prim.module<"Net">
    prim.loaded(%self)
    %hidden = prim.get_attr(%self) {name = "hidden"} : !prim.optional<!prim.tuple<!prim.tensor, !prim.tensor>>
    return %hidden : !prim.optional<!prim.tuple<!prim.tensor, !prim.tensor>>
  }
}

// -----

// A frozen attribute starts afresh in each call. A number fills a tensor.
// CHECK-LABEL: @frozen(
builtin.module attributes {torchdown.specs = ["calls=7", "total=2", "row=[3,4]"]} {
  func.func @frozen() -> !prim.tensor {
    %five = prim.constant 5 : !prim.int
    %eight = prim.constant 8 : !prim.int
    // CHECK-SAME: attributes {outputs = ["output"]}
    %saved_total = prim.constant #prim.dense<f32[2] [0.0, 0.0]> {name = "total"} : tensor<2xf32>
    %saved_row = prim.constant #prim.dense<f32[1] [0.0]> {name = "row"} : tensor<1xf32>
    %self = prim.object(%five, %saved_total, %saved_row) {fields = ["calls", "total", "row"]} : !prim.module<"Net">
    prim.loaded(%self)
    %calls = prim.get_attr(%self) {name = "calls"} : !prim.int
    prim.set_attr(%self, %eight) {name = "calls"}
    // CHECK-NEXT: %[[TWO:.*]] = prim.constant 2 :
    // CHECK-NEXT: aten.tensor.int(%[[TWO]])
    // CHECK:      %[[TOTAL:.*]] = aten.clone(%{{.*}}) : tensor<2xf32>
    %total = prim.get_attr(%self) {name = "total"} : !prim.tensor
    // CHECK:      %[[ROW:.*]] = aten.to.dtype(%{{.*}}) : tensor<2xf32>
    %row = prim.get_attr(%self) {name = "row"} : !prim.tensor
    // CHECK-NEXT: %[[SEVEN:.*]] = prim.constant 7 :
    // CHECK-NEXT: prim.custom(%[[SEVEN]], %[[TOTAL]], %[[ROW]])
    %y = prim.custom(%calls, %total, %row) {operator = "test::show"} : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

// A buffer that is written and then replaced is one input, and the replacement is its next value.
// CHECK-LABEL: @written_and_replaced(
func.func @written_and_replaced(%x: tensor<1xf32>) -> tensor<1xf32> {
  // CHECK-SAME: %x: tensor<1xf32>, %total: tensor<1xf32>) {{.*}} states = ["total"]
  %total = prim.constant #prim.dense<f32[1] [0.0]> {name = "total"} : tensor<1xf32>
  %self = prim.object(%total) {fields = ["total"]} : !prim.module<"Net">
  prim.loaded(%self)
  // CHECK-NEXT: aten.add_.Tensor(%total, %x)
  %same = aten.add_.Tensor(%total, %x) : !prim.tensor
  prim.set_attr(%self, %x) {name = "total"}
  // CHECK-NEXT: return %total, %x :
  return %total : tensor<1xf32>
}

// -----

// Only tensors without a name are numbered.
// CHECK-LABEL: @traced_constant_after_a_weight(
func.func @traced_constant_after_a_weight(%x: tensor<1xf32>) -> !prim.tensor {
  // CHECK-SAME: states = ["constant_0"]
  %weight = prim.constant #prim.dense<f32[1] [2.0]> {name = "weight"} : tensor<1xf32>
  %traced = prim.constant #prim.dense<f32[1] [0.0]> : tensor<1xf32>
  %y = aten.add_.Tensor(%traced, %weight) : !prim.tensor
  return %y : !prim.tensor
}
