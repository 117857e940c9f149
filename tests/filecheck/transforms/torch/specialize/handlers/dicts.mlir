// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A dict that is returned becomes one result for each key, so `outputs` and `return` show what is in it.

// A key that is set again keeps its place, and a new one comes last.
// CHECK-LABEL: @setting(
func.func @setting(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) -> !prim.dict<!prim.str, !prim.tensor> {
  %x = prim.constant "x" : !prim.str
  %y = prim.constant "y" : !prim.str
  %z = prim.constant "z" : !prim.str
  // CHECK-SAME: outputs = ["x", "y", "z"]
  %d = prim.dict(%x, %a, %y, %b) : !prim.dict<!prim.str, !prim.tensor>
  aten._set_item.str(%d, %z, %a)
  aten._set_item.str(%d, %x, %c)
  // CHECK-NEXT: return %c, %b, %a :
  return %d : !prim.dict<!prim.str, !prim.tensor>
}

// -----

// A default counts only if the key is missing, and only `setdefault` stores it.
// CHECK-LABEL: @defaults(
func.func @defaults(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.dict<!prim.str, !prim.tensor>) {
  %x = prim.constant "x" : !prim.str
  %y = prim.constant "y" : !prim.str
  %z = prim.constant "z" : !prim.str
  // CHECK-SAME: outputs = ["output_0", "output_1", "output_2", "output_3", "output_4.x", "output_4.z"]
  %d = prim.dict(%x, %a) : !prim.dict<!prim.str, !prim.tensor>
  %present = aten.get.default_str(%d, %x, %b) : !prim.tensor
  %missing = aten.get.default_str(%d, %y, %b) : !prim.tensor
  %kept = aten.setdefault.str(%d, %x, %c) : !prim.tensor
  %added = aten.setdefault.str(%d, %z, %c) : !prim.tensor
  // CHECK-NEXT: return %a, %b, %a, %c, %a, %c :
  return %present, %missing, %kept, %added, %d : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.dict<!prim.str, !prim.tensor>
}

// -----

// The other dict wins.
// CHECK-LABEL: @update(
func.func @update(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) -> !prim.dict<!prim.str, !prim.tensor> {
  %x = prim.constant "x" : !prim.str
  %y = prim.constant "y" : !prim.str
  // CHECK-SAME: outputs = ["x", "y"]
  %d = prim.dict(%x, %a, %y, %b) : !prim.dict<!prim.str, !prim.tensor>
  %other = prim.dict(%x, %c) : !prim.dict<!prim.str, !prim.tensor>
  aten.update.str(%d, %other)
  // CHECK-NEXT: return %c, %b :
  return %d : !prim.dict<!prim.str, !prim.tensor>
}

// -----

// `popitem` takes the first entry in TorchScript, where Python takes the last.
// CHECK-LABEL: @removing(
func.func @removing(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>, %d: tensor<2xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.dict<!prim.str, !prim.tensor>) {
  %w = prim.constant "w" : !prim.str
  %x = prim.constant "x" : !prim.str
  %y = prim.constant "y" : !prim.str
  %z = prim.constant "z" : !prim.str
  %table = prim.dict(%w, %a, %x, %b, %y, %c, %z, %d) : !prim.dict<!prim.str, !prim.tensor>
  %taken = aten.pop.Dict_str(%table, %y) : !prim.tensor
  %fallback = aten.pop.Dict_default_str(%table, %y, %d) : !prim.tensor
  %entry = aten.popitem.str(%table) : !prim.tuple<!prim.str, !prim.tensor>
  %key, %first = prim.unpack(%entry) : !prim.str, !prim.tensor
  aten.Delete.Dict_str(%table, %z)
  // CHECK-NEXT: return %c, %d, %a, %b :
  return %taken, %fallback, %first, %table : !prim.tensor, !prim.tensor, !prim.tensor, !prim.dict<!prim.str, !prim.tensor>
}

// -----

// CHECK-LABEL: @from_pairs(
func.func @from_pairs(%a: tensor<2xf32>, %b: tensor<2xf32>) -> !prim.dict<!prim.str, !prim.tensor> {
  %y = prim.constant "y" : !prim.str
  %x = prim.constant "x" : !prim.str
  // CHECK-SAME: outputs = ["y", "x"]
  %first = prim.tuple(%y, %a) : !prim.tuple<!prim.str, !prim.tensor>
  %second = prim.tuple(%x, %b) : !prim.tuple<!prim.str, !prim.tensor>
  %pairs = prim.list(%first, %second) : !prim.list<!prim.tuple<!prim.str, !prim.tensor>>
  %d = aten.dict.str(%pairs) : !prim.dict<!prim.str, !prim.tensor>
  // CHECK-NEXT: return %a, %b :
  return %d : !prim.dict<!prim.str, !prim.tensor>
}

// -----

// CHECK-LABEL: @questions(
func.func @questions() -> !prim.tensor {
  %seven = prim.constant 7 : !prim.int
  %one = prim.constant 1 : !prim.int
  %five = prim.constant 5 : !prim.int
  %two = prim.constant 2 : !prim.int
  %d = prim.dict(%seven, %one, %five, %two) : !prim.dict<!prim.int, !prim.int>
  // CHECK:      prim.constant [7, 5]
  %keys = aten.keys.int(%d) : !prim.list<!prim.int>
  // CHECK-NEXT: prim.constant [1, 2]
  %values = aten.values.int(%d) : !prim.list<!prim.int>
  // CHECK-NEXT: prim.constant 2
  %length = aten.len.Dict_int(%d) : !prim.int
  // CHECK-NEXT: prim.constant [true, false]
  %has_key = aten.__contains__.int(%d, %five) : !prim.bool
  %has_value = aten.__contains__.int(%d, %one) : !prim.bool
  %answers = prim.list(%has_key, %has_value) : !prim.list<!prim.bool>
  %y = prim.custom(%keys, %values, %length, %answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @missing_key(%a: tensor<2xf32>) -> !prim.tensor {
  %x = prim.constant "x" : !prim.str
  %y = prim.constant "y" : !prim.str
  %d = prim.dict(%x, %a) : !prim.dict<!prim.str, !prim.tensor>
  // expected-error @below {{the dict has no key 'y'; its keys are 'x'}}
  %item = aten.__getitem__.Dict_str(%d, %y) : !prim.tensor
  return %item : !prim.tensor
}

// -----

// A run-time key is compared with each key in turn, and must be the last if it is no other.
// CHECK-LABEL: @key_at_run_time(
func.func @key_at_run_time(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_key: tensor<i64>) -> !prim.tensor {
  %three = prim.constant 3 : !prim.int
  %five = prim.constant 5 : !prim.int
  %key = aten.Int.Tensor(%given_key) : !prim.int
  %d = prim.dict(%three, %a, %five, %b) : !prim.dict<!prim.int, !prim.tensor>
  // CHECK:      %[[THREE:.*]] = prim.constant 3 :
  // CHECK:      %[[IS_THREE:.*]] = aten.eq(%key, %[[THREE]])
  // CHECK:      %[[FIVE:.*]] = prim.constant 5 :
  // CHECK:      prim.if(%[[IS_THREE]])
  // CHECK-NEXT: prim.yield(%a)
  // CHECK:      %[[IS_FIVE:.*]] = aten.eq(%key, %[[FIVE]])
  // CHECK-NEXT: prim.check(%[[IS_FIVE]]) {message = "the dict has no such key"}
  // CHECK-NEXT: prim.yield(%b)
  %item = aten.__getitem__.Dict_int(%d, %key) : !prim.tensor
  return %item : !prim.tensor
}

// -----

// What a run-time key takes out is known, though what it leaves is not.
// CHECK-LABEL: @pop_at_run_time(
func.func @pop_at_run_time(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_key: tensor<i64>) -> !prim.tensor {
  %three = prim.constant 3 : !prim.int
  %five = prim.constant 5 : !prim.int
  %key = aten.Int.Tensor(%given_key) : !prim.int
  %d = prim.dict(%three, %a, %five, %b) : !prim.dict<!prim.int, !prim.tensor>
  // CHECK:      prim.yield(%a)
  // CHECK:      prim.yield(%b)
  %item = aten.pop.Dict_int(%d, %key) : !prim.tensor
  return %item : !prim.tensor
}

// -----

func.func @left_after_pop_at_run_time(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_key: tensor<i64>) -> !prim.dict<!prim.int, !prim.tensor> {
  %three = prim.constant 3 : !prim.int
  %five = prim.constant 5 : !prim.int
  %key = aten.Int.Tensor(%given_key) : !prim.int
  %d = prim.dict(%three, %a, %five, %b) : !prim.dict<!prim.int, !prim.tensor>
  // expected-error @below {{which keys a dict has is known only at run time}}
  %item = aten.pop.Dict_int(%d, %key) : !prim.tensor
  return %d : !prim.dict<!prim.int, !prim.tensor>
}

// -----

func.func @new_key_at_run_time(%a: tensor<2xf32>, %given_key: tensor<i64>) -> !prim.dict<!prim.int, !prim.tensor> {
  %key = aten.Int.Tensor(%given_key) : !prim.int
  // expected-error @below {{the key of a dict must be a number or string that is known when converting}}
  %d = prim.dict(%key, %a) : !prim.dict<!prim.int, !prim.tensor>
  return %d : !prim.dict<!prim.int, !prim.tensor>
}

// -----

func.func @pairs_of_varying_number(%a: tensor<2xf32>, %given_n: tensor<i64>) -> !prim.dict<!prim.str, !prim.tensor> {
  %x = prim.constant "x" : !prim.str
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %pair = prim.tuple(%x, %a) : !prim.tuple<!prim.str, !prim.tensor>
  %pairs = prim.list() : !prim.list<!prim.tuple<!prim.str, !prim.tensor>>
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %appended = aten.append.t(%pairs, %pair) : !prim.list<!prim.tuple<!prim.str, !prim.tensor>>
    prim.yield(%true)
  })
  // expected-error @below {{the keys of a dict must be known when converting}}
  %d = aten.dict.str(%pairs) : !prim.dict<!prim.str, !prim.tensor>
  return %d : !prim.dict<!prim.str, !prim.tensor>
}

// -----

// The pair is state that no input can hold, since its string changes. It must not be left out.
func.func @pair_that_is_not_known(%x: tensor<2xf32>) -> !prim.int {
  %old = prim.constant "old" : !prim.str
  %one = prim.constant 1 : !prim.int
  %new = prim.constant "new" : !prim.str
  %saved = prim.tuple(%old, %one) : !prim.tuple<!prim.str, !prim.int>
  %self = prim.object(%saved) {fields = ["pair"]} : !prim.module<"Net">
  prim.loaded(%self)
  %pair = prim.get_attr(%self) {name = "pair"} : !prim.tuple<!prim.str, !prim.int>
  %pairs = prim.list(%pair) : !prim.list<!prim.tuple<!prim.str, !prim.int>>
  // expected-error @below {{the attribute pair is state}}
  %d = aten.dict.str(%pairs) : !prim.dict<!prim.str, !prim.int>
  %next = prim.tuple(%new, %one) : !prim.tuple<!prim.str, !prim.int>
  prim.set_attr(%self, %next) {name = "pair"}
  %n = aten.len.Dict_str(%d) : !prim.int
  return %n : !prim.int
}

// -----

// CHECK-LABEL: @a_copy_outlasts_clear(
func.func @a_copy_outlasts_clear(%a: tensor<2xf32>) -> (!prim.dict<!prim.str, !prim.tensor>, !prim.dict<!prim.str, !prim.tensor>) {
  %x = prim.constant "x" : !prim.str
  // CHECK-SAME: outputs = ["output_1.x"]
  %table = prim.dict(%x, %a) : !prim.dict<!prim.str, !prim.tensor>
  %copy = aten.copy.Dict_str(%table) : !prim.dict<!prim.str, !prim.tensor>
  aten.clear.str(%table)
  return %table, %copy : !prim.dict<!prim.str, !prim.tensor>, !prim.dict<!prim.str, !prim.tensor>
}
