// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// `log` grows with every call, so no input can hold it. Writes to it are left out if nothing can show them.

// CHECK-LABEL: @log(
func.func @log(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-SAME: inputs = ["x"], outputs = ["output"]}
  %saved = prim.list() : !prim.list<!prim.tensor>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.tensor>
  %entry = aten.neg(%x) : !prim.tensor
  %longer = aten.append.t(%log, %entry) : !prim.list<!prim.tensor>
  // CHECK-NEXT: return %x :
  return %x : tensor<2xf32>
}

// -----

// CHECK-LABEL: @log_that_is_trimmed(
func.func @log_that_is_trimmed(%x: tensor<2xf32>, %given_is_full: tensor<i1>) -> tensor<2xf32> {
  %one = prim.constant 1 : !prim.int
  %is_full = aten.Bool.Tensor(%given_is_full) : !prim.bool
  // CHECK-SAME: outputs = ["output"]}
  %saved = prim.list() : !prim.list<!prim.tensor>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.tensor>
  %longer = aten.append.t(%log, %x) : !prim.list<!prim.tensor>
  %tail = aten.slice.t(%log, %one) : !prim.list<!prim.tensor>
  prim.set_attr(%self, %tail) {name = "log"}
  prim.if(%is_full) ({
    %fresh = prim.list(%x) : !prim.list<!prim.tensor>
    prim.set_attr(%self, %fresh) {name = "log"}
    prim.yield()
  }, {
    prim.yield()
  })
  // CHECK-NEXT: return %x :
  return %x : tensor<2xf32>
}

// -----

func.func @log_that_is_read(%x: tensor<2xf32>) -> !prim.int {
  %saved = prim.list() : !prim.list<!prim.tensor>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.tensor>
  %longer = aten.append.t(%log, %x) : !prim.list<!prim.tensor>
  %count = aten.len.t(%log) : !prim.int
  // expected-error @unknown {{the attribute log is state, but it changes its type or structure}}
  return %count : !prim.int
}

// -----

// The entry is `x`, which the caller sees.
func.func @write_to_an_entry(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = prim.constant 0 : !prim.int
  %saved = prim.list() : !prim.list<!prim.tensor>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.tensor>
  %longer = aten.append.t(%log, %x) : !prim.list<!prim.tensor>
  %entry = aten.__getitem__.t(%log, %zero) : !prim.tensor
  // expected-error @unknown {{the attribute log is state}}
  // expected-error @below {{changes a tensor that the attribute log may share with another value}}
  %same = aten.relu_(%entry) : !prim.tensor
  return %x : tensor<2xf32>
}

// -----

// The inner list is still in a variable.
func.func @write_to_an_inner_list(%x: tensor<2xf32>) -> !prim.list<!prim.tensor> {
  %minus_one = prim.constant -1 : !prim.int
  %saved = prim.list() : !prim.list<!prim.list<!prim.tensor>>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.list<!prim.tensor>>
  %row = prim.list(%x) : !prim.list<!prim.tensor>
  %longer = aten.append.t(%log, %row) : !prim.list<!prim.list<!prim.tensor>>
  %entry = aten.__getitem__.t(%log, %minus_one) : !prim.list<!prim.tensor>
  // expected-error @unknown {{the attribute log is state}}
  // expected-error @below {{changes a list, dict or object that the attribute log may share with another value}}
  %grown = aten.append.t(%entry, %x) : !prim.list<!prim.tensor>
  return %row : !prim.list<!prim.tensor>
}

// -----

// A tensor whose rank grows is no input either. It is made anew, so the write reaches nothing else.
// CHECK-LABEL: @write_to_a_new_tensor(
func.func @write_to_a_new_tensor(%x: tensor<1xf32>) -> tensor<1xf32> {
  %zero = prim.constant 0 : !prim.int
  // CHECK-SAME: outputs = ["output"]}
  %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "total"} : tensor<1xf32>
  %self = prim.object(%saved) {fields = ["total"]} : !prim.module<"Net">
  prim.loaded(%self)
  %total = prim.get_attr(%self) {name = "total"} : !prim.tensor
  %higher = aten.unsqueeze(%total, %zero) : !prim.tensor
  %next = aten.add.Tensor(%higher, %x) : !prim.tensor
  %same = aten.relu_(%next) : !prim.tensor
  prim.set_attr(%self, %next) {name = "total"}
  // CHECK-NEXT: return %x :
  return %x : tensor<1xf32>
}

// -----

// Here the next call would write to `weight`, through a view.
func.func @write_to_what_was_taken() -> tensor<1xf32> {
  %zero = prim.constant 0 : !prim.int
  %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "total"} : tensor<1xf32>
  %weight = prim.constant #prim.dense<f32[1] [1.0]> {name = "weight"} : tensor<1xf32>
  %self = prim.object(%saved, %weight) {fields = ["total", "weight"]} : !prim.module<"Net">
  prim.loaded(%self)
  %total = prim.get_attr(%self) {name = "total"} : !prim.tensor
  // expected-error @unknown {{the attribute total is state, but it goes from f32[1] to f32[1,1]}}
  // expected-error @below {{changes a tensor that the attribute total may share with another value}}
  %same = aten.relu_(%total) : !prim.tensor
  %view = aten.unsqueeze(%weight, %zero) : !prim.tensor
  prim.set_attr(%self, %view) {name = "total"}
  return %weight : tensor<1xf32>
}

// -----

// A list that takes something from the log can no longer be read.
func.func @copied_into_a_list(%x: tensor<2xf32>) -> !prim.list<!prim.tensor> {
  %saved = prim.list() : !prim.list<!prim.tensor>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.tensor>
  %longer = aten.append.t(%log, %x) : !prim.list<!prim.tensor>
  %all = prim.list(%x) : !prim.list<!prim.tensor>
  aten.extend.t(%all, %log)
  // expected-error @unknown {{the attribute log is state}}
  return %all : !prim.list<!prim.tensor>
}

// -----

func.func @added_to_a_tensor(%x: tensor<2xf32>) -> tensor<2xf32> {
  %zero = prim.constant 0 : !prim.int
  %saved = prim.list() : !prim.list<!prim.tensor>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.tensor>
  %longer = aten.append.t(%log, %x) : !prim.list<!prim.tensor>
  %first = aten.__getitem__.t(%log, %zero) : !prim.tensor
  // expected-error @below {{the attribute log is state}}
  %same = aten.add_.Tensor(%x, %first) : !prim.tensor
  return %x : tensor<2xf32>
}

// -----

func.func @branch_on_the_log(%x: tensor<2xf32>) -> tensor<2xf32> {
  %nine = prim.constant 9 : !prim.int
  %full = prim.constant "full" : !prim.str
  %saved = prim.list() : !prim.list<!prim.tensor>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.tensor>
  %longer = aten.append.t(%log, %x) : !prim.list<!prim.tensor>
  %count = aten.len.t(%log) : !prim.int
  %is_full = aten.gt.int(%count, %nine) : !prim.bool
  // expected-error @below {{the attribute log is state}}
  prim.if(%is_full) ({
    prim.raise(%full)
    prim.yield()
  }, {
    prim.yield()
  })
  return %x : tensor<2xf32>
}

// -----

// After the branch, what is written may be `x`.
func.func @write_after_a_branch(%x: tensor<1xf32>, %given_flag: tensor<i1>) -> tensor<1xf32> {
  %zero = prim.constant 0 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "total"} : tensor<1xf32>
  %self = prim.object(%saved) {fields = ["total"]} : !prim.module<"Net">
  prim.loaded(%self)
  %total = prim.get_attr(%self) {name = "total"} : !prim.tensor
  %higher = aten.unsqueeze(%total, %zero) : !prim.tensor
  prim.set_attr(%self, %higher) {name = "total"}
  %either = prim.if(%flag) ({
    prim.yield(%total)
  }, {
    prim.yield(%x)
  }) : !prim.tensor
  // expected-error @unknown {{the attribute total is state}}
  // expected-error @below {{changes a tensor that the attribute total may share with another value}}
  %same = aten.relu_(%either) : !prim.tensor
  return %x : tensor<1xf32>
}

// -----

// A copy that is made only to be logged has no other name, so it may be changed there.
// CHECK-LABEL: @write_to_a_nameless_entry(
func.func @write_to_a_nameless_entry() -> !prim.int {
  %one = prim.constant 1 : !prim.int
  %minus_one = prim.constant -1 : !prim.int
  %two = prim.constant 2 : !prim.int
  // CHECK-SAME: outputs = ["output"]}
  %saved = prim.list() : !prim.list<!prim.list<!prim.int>>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.list<!prim.int>>
  %row = prim.list(%one) : !prim.list<!prim.int>
  %copy = aten.copy.t(%row) : !prim.list<!prim.int>
  %longer = aten.append.t(%log, %copy) : !prim.list<!prim.list<!prim.int>>
  %entry = aten.__getitem__.t(%log, %minus_one) : !prim.list<!prim.int>
  %grown = aten.append.t(%entry, %two) : !prim.list<!prim.int>
  %count = aten.len.t(%row) : !prim.int
  // CHECK-NEXT: prim.constant 1 :
  return %count : !prim.int
}

// -----

// A slice of the log is a new list, though it holds a list that has another name.
// CHECK-LABEL: @write_to_a_slice(
func.func @write_to_a_slice(%x: tensor<2xf32>) -> !prim.list<!prim.tensor> {
  %one = prim.constant 1 : !prim.int
  // CHECK-SAME: outputs = ["output_0"]}
  %saved = prim.list() : !prim.list<!prim.list<!prim.tensor>>
  %self = prim.object(%saved) {fields = ["log"]} : !prim.module<"Net">
  prim.loaded(%self)
  %log = prim.get_attr(%self) {name = "log"} : !prim.list<!prim.list<!prim.tensor>>
  %row = prim.list(%x) : !prim.list<!prim.tensor>
  %longer = aten.append.t(%log, %row) : !prim.list<!prim.list<!prim.tensor>>
  %tail = aten.slice.t(%log, %one) : !prim.list<!prim.list<!prim.tensor>>
  %grown = aten.append.t(%tail, %row) : !prim.list<!prim.list<!prim.tensor>>
  // CHECK-NEXT: return %x :
  return %row : !prim.list<!prim.tensor>
}

// -----

// What is computed with the attribute may still be a view of `x`.
func.func @write_to_a_view_of_another(%x: tensor<1xf32>) -> tensor<1xf32> {
  %zero = prim.constant 0 : !prim.int
  %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "total"} : tensor<1xf32>
  %self = prim.object(%saved) {fields = ["total"]} : !prim.module<"Net">
  prim.loaded(%self)
  %total = prim.get_attr(%self) {name = "total"} : !prim.tensor
  %higher = aten.unsqueeze(%total, %zero) : !prim.tensor
  prim.set_attr(%self, %higher) {name = "total"}
  %view = aten.expand_as(%x, %total) : !prim.tensor
  // expected-error @unknown {{the attribute total is state}}
  // expected-error @below {{changes a tensor that the attribute total may share with another value}}
  %same = aten.relu_(%view) : !prim.tensor
  return %x : tensor<1xf32>
}
