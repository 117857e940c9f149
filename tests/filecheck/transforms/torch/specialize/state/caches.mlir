// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// The first call fills `table` from constants, and otherwise does what later ones do.
// CHECK-LABEL: @cache(
func.func @cache(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %two = prim.constant 2 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK-SAME: outputs = ["output"]}
  %self = prim.object(%none) {fields = ["table"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "table"} : !prim.optional<!prim.tensor>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.if(%is_first) ({
    // CHECK:      %new = aten.arange
    %new = aten.arange(%two) : !prim.tensor
    prim.set_attr(%self, %new) {name = "table"}
    prim.yield()
  }, {
    prim.yield()
  })
  %table = prim.get_attr(%self) {name = "table"} : !prim.tensor
  %y = prim.if(%flag) ({
    // CHECK:      aten.add.Tensor(%x, %new)
    %sum = aten.add.Tensor(%x, %table) : !prim.tensor
    prim.yield(%sum)
  }, {
    prim.yield(%x)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @filled_from_an_input(
func.func @filled_from_an_input(%x: tensor<2xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  // CHECK-SAME: states = ["table"]
  %self = prim.object(%none) {fields = ["table"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "table"} : !prim.optional<!prim.tensor>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.if(%is_first) ({
    %new = aten.neg(%x) : !prim.tensor
    prim.set_attr(%self, %new) {name = "table"}
    prim.yield()
  }, {
    prim.yield()
  })
  %table = prim.get_attr(%self) {name = "table"} : !prim.tensor
  return %table : !prim.tensor
}

// -----

// CHECK-LABEL: @filled_at_random(
func.func @filled_at_random() -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %size = prim.constant [2] : !prim.list<!prim.int>
  // CHECK-SAME: states = ["table"]
  %self = prim.object(%none) {fields = ["table"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "table"} : !prim.optional<!prim.tensor>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.if(%is_first) ({
    %new = aten.rand(%size) : !prim.tensor
    prim.set_attr(%self, %new) {name = "table"}
    prim.yield()
  }, {
    prim.yield()
  })
  %table = prim.get_attr(%self) {name = "table"} : !prim.tensor
  return %table : !prim.tensor
}

// -----

// CHECK-LABEL: @written_later(
func.func @written_later(%x: tensor<2xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %size = prim.constant [2] : !prim.list<!prim.int>
  // CHECK-SAME: states = ["table"]
  %self = prim.object(%none) {fields = ["table"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "table"} : !prim.optional<!prim.tensor>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.if(%is_first) ({
    %new = aten.zeros(%size) : !prim.tensor
    prim.set_attr(%self, %new) {name = "table"}
    prim.yield()
  }, {
    prim.yield()
  })
  %table = prim.get_attr(%self) {name = "table"} : !prim.tensor
  %same = aten.add_.Tensor(%table, %x) : !prim.tensor
  return %table : !prim.tensor
}

// -----

// CHECK-LABEL: @first_call_does_more(
func.func @first_call_does_more(%x: tensor<2xf32>) -> tensor<2xf32> {
  %none = prim.constant none : !prim.none
  %one = prim.constant 1 : !prim.int
  // CHECK-SAME: states = ["seen", "seen.is_set"]
  %self = prim.object(%none) {fields = ["seen"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "seen"} : !prim.optional<!prim.int>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.if(%is_first) ({
    %same = aten.relu_(%x) : !prim.tensor
    prim.set_attr(%self, %one) {name = "seen"}
    prim.yield()
  }, {
    prim.yield()
  })
  return %x : tensor<2xf32>
}

// -----

// Both calls leave the same op, but with another constant.
// CHECK-LABEL: @first_call_uses_another_number(
func.func @first_call_uses_another_number(%x: tensor<2xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  // CHECK-SAME: states = ["seen", "seen.is_set"]
  %self = prim.object(%none) {fields = ["seen"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "seen"} : !prim.optional<!prim.int>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.set_attr(%self, %one) {name = "seen"}
  %factor = prim.if(%is_first) ({
    prim.yield(%two)
  }, {
    prim.yield(%three)
  }) : !prim.int
  %y = aten.mul.Scalar(%x, %factor) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @first_call_returns_another_tensor(
func.func @first_call_returns_another_tensor(%a: tensor<2xf32>, %b: tensor<2xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %one = prim.constant 1 : !prim.int
  // CHECK-SAME: states = ["seen", "seen.is_set"]
  %self = prim.object(%none) {fields = ["seen"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "seen"} : !prim.optional<!prim.int>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.set_attr(%self, %one) {name = "seen"}
  %y = prim.if(%is_first) ({
    prim.yield(%a)
  }, {
    prim.yield(%b)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @second_call_raises(
func.func @second_call_raises(%x: tensor<2xf32>) -> tensor<2xf32> {
  %none = prim.constant none : !prim.none
  %only_once = prim.constant "only once" : !prim.str
  %one = prim.constant 1 : !prim.int
  %self = prim.object(%none) {fields = ["seen"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "seen"} : !prim.optional<!prim.int>
  %is_later = aten.__isnot__(%saved, %none) : !prim.bool
  prim.if(%is_later) ({
    // CHECK:      prim.check(%{{.*}}) {message = "only once"}
    prim.raise(%only_once)
    prim.yield()
  }, {
    prim.yield()
  })
  prim.set_attr(%self, %one) {name = "seen"}
  return %x : tensor<2xf32>
}

// -----

// CHECK-LABEL: @first_call_differs_in_a_branch(
func.func @first_call_differs_in_a_branch(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK-SAME: states = ["seen", "seen.is_set"]
  %self = prim.object(%none) {fields = ["seen"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "seen"} : !prim.optional<!prim.int>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.set_attr(%self, %one) {name = "seen"}
  %factor = prim.if(%is_first) ({
    prim.yield(%two)
  }, {
    prim.yield(%three)
  }) : !prim.int
  %y = prim.if(%flag) ({
    %product = aten.mul.Scalar(%x, %factor) : !prim.tensor
    prim.yield(%product)
  }, {
    prim.yield(%x)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @first_call_has_a_shorter_list(
func.func @first_call_has_a_shorter_list(%x: tensor<2xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %one = prim.constant 1 : !prim.int
  %zero = prim.constant 0 : !prim.int
  // CHECK-SAME: states = ["seen", "seen.is_set"]
  %self = prim.object(%none) {fields = ["seen"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "seen"} : !prim.optional<!prim.int>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.set_attr(%self, %one) {name = "seen"}
  %extra = prim.if(%is_first) ({
    prim.yield(%zero)
  }, {
    prim.yield(%one)
  }) : !prim.int
  %ys = prim.list(%x) : !prim.list<!prim.tensor>
  %count = aten.add.int(%extra, %one) : !prim.int
  %all = aten.mul.left_t(%ys, %count) : !prim.list<!prim.tensor>
  %y = aten.cat(%all) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @first_call_has_another_output(%x: tensor<2xf32>) -> !prim.dict<!prim.str, !prim.tensor> {
  %none = prim.constant none : !prim.none
  %one = prim.constant 1 : !prim.int
  %first_value = prim.constant "first" : !prim.str
  %later_value = prim.constant "later" : !prim.str
  %self = prim.object(%none) {fields = ["seen"]} : !prim.module<"Net">
  prim.loaded(%self)
  %saved = prim.get_attr(%self) {name = "seen"} : !prim.optional<!prim.int>
  %is_first = aten.__is__(%saved, %none) : !prim.bool
  prim.set_attr(%self, %one) {name = "seen"}
  %first = prim.dict(%first_value, %x) : !prim.dict<!prim.str, !prim.tensor>
  %later = prim.dict(%later_value, %x) : !prim.dict<!prim.str, !prim.tensor>
  // expected-error @below {{an ONNX output has one type}}
  %result = prim.if(%is_first) ({
    prim.yield(%first)
  }, {
    prim.yield(%later)
  }) : !prim.dict<!prim.str, !prim.tensor>
  return %result : !prim.dict<!prim.str, !prim.tensor>
}

// -----

// Loops are compared with their bodies.
// CHECK-LABEL: @cache_and_a_loop(
func.func @cache_and_a_loop(%x: tensor<2xf32>, %given_n: tensor<i64>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %two = prim.constant 2 : !prim.int
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  // CHECK-SAME: outputs = ["output"]}
  %self = prim.object(%none) {fields = ["factor"]} : !prim.module<"Net">
  prim.loaded(%self)
  prim.set_attr(%self, %two) {name = "factor"}
  %y = prim.loop(%n, %true, %x) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    %next = aten.neg(%last) : !prim.tensor
    prim.yield(%true, %next)
  }) : !prim.tensor
  return %y : !prim.tensor
}
