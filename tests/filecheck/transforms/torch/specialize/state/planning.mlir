// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A size that a call changes is left open.
// CHECK-LABEL: @growing(
func.func @growing(%x: tensor<1x1xf32>) -> !prim.tensor {
  // CHECK-SAME: %rows: tensor<?x1xf32>)
  %saved = prim.constant #prim.dense<f32[1,1] [0.0]> {name = "rows"} : tensor<1x1xf32>
  %self = prim.object(%saved) {fields = ["rows"]} : !prim.module<"Net">
  prim.loaded(%self)
  %rows = prim.get_attr(%self) {name = "rows"} : !prim.tensor
  %both = prim.list(%rows, %x) : !prim.list<!prim.tensor>
  %more = aten.cat(%both) : !prim.tensor
  prim.set_attr(%self, %more) {name = "rows"}
  return %more : !prim.tensor
}

// -----

// Once `calls` is an input, the branch that it had closed shows more state.
// CHECK-LABEL: @found_in_a_later_run(
func.func @found_in_a_later_run(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = prim.constant 0 : !prim.int
  %false = prim.constant false : !prim.bool
  %three = prim.constant 3 : !prim.int
  %true = prim.constant true : !prim.bool
  %one = prim.constant 1 : !prim.int
  // CHECK-SAME: states = ["calls", "late"]
  %self = prim.object(%zero, %false) {fields = ["calls", "late"]} : !prim.module<"Net">
  prim.loaded(%self)
  %calls = prim.get_attr(%self) {name = "calls"} : !prim.int
  %is_late = aten.gt.int(%calls, %three) : !prim.bool
  prim.if(%is_late) ({
    prim.set_attr(%self, %true) {name = "late"}
    prim.yield()
  }, {
    prim.yield()
  })
  %more = aten.add.int(%calls, %one) : !prim.int
  prim.set_attr(%self, %more) {name = "calls"}
  return %x : tensor<2xf32>
}

// -----

func.func @another_dtype(%x: tensor<1xi64>) -> !prim.tensor {
  %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "last"} : tensor<1xf32>
  %self = prim.object(%saved) {fields = ["last"]} : !prim.module<"Net">
  prim.loaded(%self)
  %last = prim.get_attr(%self) {name = "last"} : !prim.tensor
  prim.set_attr(%self, %x) {name = "last"}
  // expected-error @unknown {{it goes from f32[1] to i64[1]; say what it holds between calls, such as --input 'last:i64[1]'}}
  return %last : !prim.tensor
}

// -----

// With a spec the user expects it as an input, so it is refused though nothing reads it.
builtin.module attributes {torchdown.specs = ["x:i64[1]", "last:f32[1]"]} {
  func.func @another_dtype_than_its_spec(%x: !prim.tensor) -> !prim.tensor {
    %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "last"} : tensor<1xf32>
    %self = prim.object(%saved) {fields = ["last"]} : !prim.module<"Net">
    prim.loaded(%self)
    prim.set_attr(%self, %x) {name = "last"}
    // expected-error @unknown {{the attribute last is state, but it goes from f32[1] to i64[1]}}
    return %x : !prim.tensor
  }
}

// -----

func.func @text() -> !prim.int {
  %old = prim.constant "old" : !prim.str
  %new = prim.constant "new" : !prim.str
  %self = prim.object(%old) {fields = ["word"]} : !prim.module<"Net">
  prim.loaded(%self)
  %word = prim.get_attr(%self) {name = "word"} : !prim.str
  prim.set_attr(%self, %new) {name = "word"}
  %length = aten.len.str(%word) : !prim.int
  // expected-error @unknown {{the attribute word is state, but it changes its type or structure; ONNX has no such state}}
  return %length : !prim.int
}

// -----

// From the second call on, a write to one would show in the other.
func.func @newly_shared(%x: tensor<2xf32>) -> !prim.list<!prim.int> {
  %one_value = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %three = prim.constant 3 : !prim.int
  %first = prim.list(%one_value) : !prim.list<!prim.int>
  %second = prim.list(%two) : !prim.list<!prim.int>
  %self = prim.object(%first, %second) {fields = ["first", "second"]} : !prim.module<"Net">
  prim.loaded(%self)
  %one = prim.get_attr(%self) {name = "first"} : !prim.list<!prim.int>
  %other = prim.get_attr(%self) {name = "second"} : !prim.list<!prim.int>
  %same = aten._set_item.t(%one, %zero, %three) : !prim.list<!prim.int>
  prim.set_attr(%self, %one) {name = "second"}
  // expected-error @unknown {{a call changes which attributes share its list, dict or object; assign a copy}}
  return %other : !prim.list<!prim.int>
}

// -----

func.func @saved_as_one_tensor(%x: tensor<1xf32>) -> tensor<1xf32> {
  %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "first"} : tensor<1xf32>
  %self = prim.object(%saved, %saved) {fields = ["first", "second"]} : !prim.module<"Net">
  prim.loaded(%self)
  %first = prim.get_attr(%self) {name = "first"} : !prim.tensor
  %same = aten.add_.Tensor(%first, %x) : !prim.tensor
  prim.set_attr(%self, %x) {name = "second"}
  // expected-error @unknown {{the attributes second and first are saved as one tensor, which is written in place}}
  return %x : tensor<1xf32>
}

// -----

func.func @reshaped_constant(%x: tensor<1xf32>) -> tensor<1xf32> {
  %zero = prim.constant 0 : !prim.int
  %traced = prim.constant #prim.dense<f32[1] [0.0]> : tensor<1xf32>
  %same = aten.unsqueeze_(%traced, %zero) : !prim.tensor
  // expected-error @unknown {{changes the shape of constant_0, a tensor that a trace keeps between calls}}
  return %traced : tensor<1xf32>
}

// -----

// Where a traced constant is read as a number, no write changes that number.
// CHECK-LABEL: @traced_number(
func.func @traced_number(%x: tensor<f32>) -> !prim.tensor {
  // CHECK-SAME: states = ["constant_0"]
  %traced = prim.constant #prim.dense<f32[] [0.5]> {index = 0} : tensor<f32>
  // CHECK-NEXT: aten.add_.Tensor(%{{.*}}, %x)
  %same = aten.add_.Tensor(%traced, %x) : !prim.tensor
  // CHECK-NEXT: %[[HALF:.*]] = prim.constant 0.5 :
  // CHECK-NEXT: aten.mul.Tensor(%x, %[[HALF]])
  %y = aten.mul.Tensor(%x, %traced) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Of a tuple, a part that stays as it is may be anything.
// CHECK-LABEL: @unchanged_part(
func.func @unchanged_part(%x: tensor<2xf32>) -> tensor<2xf32> {
  %label = prim.constant "label" : !prim.str
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  // CHECK-SAME: states = ["pair.1"]
  %saved = prim.tuple(%label, %zero) : !prim.tuple<!prim.str, !prim.int>
  %self = prim.object(%saved) {fields = ["pair"]} : !prim.module<"Net">
  prim.loaded(%self)
  %next = prim.tuple(%label, %one) : !prim.tuple<!prim.str, !prim.int>
  prim.set_attr(%self, %next) {name = "pair"}
  return %x : tensor<2xf32>
}

// -----

// An op without a lowering is reported later, and does not make the state unfit.
// CHECK-LABEL: @next_value_unknown(
func.func @next_value_unknown(%x: tensor<1xf32>) -> tensor<1xf32> {
  // CHECK-SAME: states = ["last"]
  %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "last"} : tensor<1xf32>
  %self = prim.object(%saved) {fields = ["last"]} : !prim.module<"Net">
  prim.loaded(%self)
  %unknown = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
  prim.set_attr(%self, %unknown) {name = "last"}
  return %x : tensor<1xf32>
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[n]", "first:f32[?]"]} {
  func.func @resized_and_saved_twice(%x: !prim.tensor) -> !prim.tensor {
    %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "first"} : tensor<1xf32>
    %self = prim.object(%saved, %saved) {fields = ["first", "second"]} : !prim.module<"Net">
    prim.loaded(%self)
    %first = prim.get_attr(%self) {name = "first"} : !prim.tensor
    %y = aten.neg.out(%x, %first) : !prim.tensor
    // expected-error @unknown {{out= may resize first, which is saved in one place with second}}
    return %y : !prim.tensor
  }
}

// -----

// Two attributes that are saved as one tensor may part, if nothing writes to it.
// CHECK-LABEL: @saved_as_one_and_only_read(
func.func @saved_as_one_and_only_read(%x: tensor<1xf32>) -> tensor<1xf32> {
  // CHECK-SAME: states = ["second"]
  %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "first"} : tensor<1xf32>
  %self = prim.object(%saved, %saved) {fields = ["first", "second"]} : !prim.module<"Net">
  prim.loaded(%self)
  prim.set_attr(%self, %x) {name = "second"}
  return %x : tensor<1xf32>
}
