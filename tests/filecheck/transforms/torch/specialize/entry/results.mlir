// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A key or a field names its output, and a position follows `output_`. None is no output.
// CHECK-LABEL: @names(
func.func @names(%x: tensor<2xf32>) -> !prim.dict<!prim.str, !prim.any> {
  %none = prim.constant none : !prim.none
  %logits = prim.constant "logits" : !prim.str
  %states_value = prim.constant "states" : !prim.str
  // CHECK-SAME: outputs = ["logits", "states.0", "states.2.item"]
  %box = prim.object(%x) {fields = ["item"]} : !prim.object<"Box">
  %states = prim.tuple(%x, %none, %box) : !prim.tuple<!prim.tensor, !prim.none, !prim.object<"Box">>
  %result = prim.dict(%logits, %x, %states_value, %states) : !prim.dict<!prim.str, !prim.any>
  return %result : !prim.dict<!prim.str, !prim.any>
}

// -----

// A number becomes a tensor, and a member of an enum its value.
// CHECK-LABEL: @numbers(
func.func @numbers() -> (!prim.float, !prim.object<"Color">) {
  %red = prim.constant "RED" : !prim.str
  %seven = prim.constant 7 : !prim.int
  %half = prim.constant 0.5 : !prim.float
  %color = prim.object(%red, %seven) {fields = ["name", "value"]} : !prim.object<"Color">
  // CHECK-NEXT: %[[HALF:.*]] = prim.constant 0.5 :
  // CHECK-NEXT: %[[SEVEN:.*]] = prim.constant 7 :
  // CHECK-NEXT: aten.scalar_tensor(%[[HALF]], {{.*}}) : tensor<f64>
  // CHECK:      aten.scalar_tensor(%[[SEVEN]], {{.*}}) : tensor<i64>
  return %half, %color : !prim.float, !prim.object<"Color">
}

// -----

// The name of a next value is taken, so the model's own output gives way.
// CHECK-LABEL: @name_that_is_taken(
func.func @name_that_is_taken(%x: tensor<2xf32>) -> !prim.dict<!prim.str, !prim.tensor> {
  %x_next = prim.constant "x.next" : !prim.str
  // CHECK-SAME: outputs = ["x.next_", "x.next"]
  %same = aten.relu_(%x) : !prim.tensor
  %result = prim.dict(%x_next, %x) : !prim.dict<!prim.str, !prim.tensor>
  return %result : !prim.dict<!prim.str, !prim.tensor>
}

// -----

// CHECK-LABEL: @either_rank(
func.func @either_rank(%a: tensor<2xf32>, %b: tensor<2x2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK-SAME: -> tensor<*xf32>
  %y = prim.if(%flag) ({
    prim.yield(%a)
  }, {
    prim.yield(%b)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @either_list(
func.func @either_list(%a: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.list<!prim.tensor> {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK-SAME: -> !prim.list<tensor<2xf32>>
  %short = prim.list(%a) : !prim.list<!prim.tensor>
  %long = prim.list(%a, %a) : !prim.list<!prim.tensor>
  %either = prim.if(%flag) ({
    prim.yield(%short)
  }, {
    prim.yield(%long)
  }) : !prim.list<!prim.tensor>
  return %either : !prim.list<!prim.tensor>
}

// -----

// CHECK-LABEL: @either_dict(
func.func @either_dict(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.dict<!prim.str, !prim.tensor> {
  %key = prim.constant "key" : !prim.str
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK-SAME: outputs = ["key"]
  %first = prim.dict(%key, %a) : !prim.dict<!prim.str, !prim.tensor>
  %second = prim.dict(%key, %b) : !prim.dict<!prim.str, !prim.tensor>
  // CHECK:      prim.yield(%a)
  // CHECK:      prim.yield(%b)
  %either = prim.if(%flag) ({
    prim.yield(%first)
  }, {
    prim.yield(%second)
  }) : !prim.dict<!prim.str, !prim.tensor>
  return %either : !prim.dict<!prim.str, !prim.tensor>
}

// -----

func.func @either_dtype(%a: tensor<2xf32>, %b: tensor<2xi64>, %given_flag: tensor<i1>) -> !prim.tensor {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // expected-error @below {{an ONNX output has one type}}
  %y = prim.if(%flag) ({
    prim.yield(%a)
  }, {
    prim.yield(%b)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @perhaps_none(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.optional<!prim.tensor> {
  %none = prim.constant none : !prim.none
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // expected-error @below {{whether a result is None}}
  %y = prim.if(%flag) ({
    prim.yield(%x)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  return %y : !prim.optional<!prim.tensor>
}

// -----

func.func @text() -> !prim.str {
  %text = prim.constant "text" : !prim.str
  // expected-error @unknown {{the model returns 'text', but an ONNX output must be a tensor or a number}}
  return %text : !prim.str
}

// -----

func.func @nothing() -> !prim.none {
  %none = prim.constant none : !prim.none
  // expected-error @unknown {{the model returns no tensor and no number}}
  return %none : !prim.none
}
