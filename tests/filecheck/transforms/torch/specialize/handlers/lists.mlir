// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A list that is returned becomes one result for each element, so `return` shows what is in it.

// A list of known length dissolves, and each change shows through every name for it.
// CHECK-LABEL: @growing(
func.func @growing(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>, %d: tensor<2xf32>) -> !prim.list<!prim.tensor> {
  %minus_one = prim.constant -1 : !prim.int
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  %alias = aten.append.t(%xs, %b) : !prim.list<!prim.tensor>
  aten.insert.t(%alias, %minus_one, %c)
  %more = prim.list(%d) : !prim.list<!prim.tensor>
  aten.extend.t(%xs, %more)
  // CHECK-NEXT: return %a, %c, %b, %d :
  return %xs : !prim.list<!prim.tensor>
}

// -----

// `pop` takes the last element unless it is told another.
// CHECK-LABEL: @shrinking(
func.func @shrinking(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>, %d: tensor<2xf32>, %e: tensor<2xf32>) -> (!prim.tensor, !prim.tensor, !prim.list<!prim.tensor>) {
  %one = prim.constant 1 : !prim.int
  %minus_two = prim.constant -2 : !prim.int
  %xs = prim.list(%a, %b, %c, %d, %e) : !prim.list<!prim.tensor>
  %last = aten.pop.t(%xs) : !prim.tensor
  %second = aten.pop.t(%xs, %one) : !prim.tensor
  aten.Delete.t(%xs, %minus_two)
  // CHECK-NEXT: return %e, %b, %a, %d :
  return %last, %second, %xs : !prim.tensor, !prim.tensor, !prim.list<!prim.tensor>
}

// -----

// A negative index counts from the end.
// CHECK-LABEL: @indexing(
func.func @indexing(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) -> (!prim.tensor, !prim.list<!prim.tensor>) {
  %minus_one = prim.constant -1 : !prim.int
  %xs = prim.list(%a, %b) : !prim.list<!prim.tensor>
  %old = aten.__getitem__.t(%xs, %minus_one) : !prim.tensor
  %changed = aten._set_item.t(%xs, %minus_one, %c) : !prim.list<!prim.tensor>
  // CHECK-NEXT: return %b, %a, %c :
  return %old, %xs : !prim.tensor, !prim.list<!prim.tensor>
}

// -----

// A copy and a sum are new lists, which stay as they are when the original is cleared.
// CHECK-LABEL: @copies(
func.func @copies(%a: tensor<2xf32>, %b: tensor<2xf32>) -> (!prim.list<!prim.tensor>, !prim.list<!prim.tensor>, !prim.list<!prim.tensor>) {
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  %ys = prim.list(%b) : !prim.list<!prim.tensor>
  %copy = aten.copy.t(%xs) : !prim.list<!prim.tensor>
  %sum = aten.add.t(%ys, %xs) : !prim.list<!prim.tensor>
  aten.clear.t(%xs)
  // CHECK-NEXT: return %a, %b, %a :
  return %xs, %copy, %sum : !prim.list<!prim.tensor>, !prim.list<!prim.tensor>, !prim.list<!prim.tensor>
}

// -----

// `xs[1::2]` is a new list, and `reverse` works in place.
// CHECK-LABEL: @slice_and_reverse(
func.func @slice_and_reverse(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>, %d: tensor<2xf32>) -> (!prim.list<!prim.tensor>, !prim.list<!prim.tensor>) {
  %one = prim.constant 1 : !prim.int
  %none = prim.constant none : !prim.none
  %two = prim.constant 2 : !prim.int
  %xs = prim.list(%a, %b, %c, %d) : !prim.list<!prim.tensor>
  %odd = aten.slice.t(%xs, %one, %none, %two) : !prim.list<!prim.tensor>
  aten.reverse.t(%xs)
  // CHECK-NEXT: return %b, %d, %d, %c, %b, %a :
  return %odd, %xs : !prim.list<!prim.tensor>, !prim.list<!prim.tensor>
}

// -----

// `2 * xs` leaves `xs` alone, and `ys *= 3` does not.
// CHECK-LABEL: @repeating(
func.func @repeating(%a: tensor<2xf32>, %b: tensor<2xf32>) -> (!prim.list<!prim.tensor>, !prim.list<!prim.tensor>, !prim.list<!prim.tensor>) {
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  %ys = prim.list(%b) : !prim.list<!prim.tensor>
  %twice = aten.mul.right_(%two, %xs) : !prim.list<!prim.tensor>
  %same = aten.mul_.t(%ys, %three) : !prim.list<!prim.tensor>
  // CHECK-NEXT: return %a, %a, %a, %b, %b, %b :
  return %xs, %twice, %ys : !prim.list<!prim.tensor>, !prim.list<!prim.tensor>, !prim.list<!prim.tensor>
}

// -----

func.func @index_past_the_end(%a: tensor<2xf32>, %b: tensor<2xf32>) -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %xs = prim.list(%a, %b) : !prim.list<!prim.tensor>
  // expected-error @below {{index 2 is out of range for a list of length 2}}
  %y = aten.__getitem__.t(%xs, %two) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @index_before_the_start(%a: tensor<2xf32>, %b: tensor<2xf32>) -> !prim.list<!prim.tensor> {
  %minus_three = prim.constant -3 : !prim.int
  %xs = prim.list(%a, %b) : !prim.list<!prim.tensor>
  // expected-error @below {{index -3 is out of range for a list of length 2}}
  aten.Delete.t(%xs, %minus_three)
  return %xs : !prim.list<!prim.tensor>
}

// -----

func.func @step_of_zero(%a: tensor<2xf32>, %b: tensor<2xf32>) -> !prim.list<!prim.tensor> {
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %xs = prim.list(%a, %b) : !prim.list<!prim.tensor>
  // expected-error @below {{the step of a slice cannot be 0}}
  %ys = aten.slice.t(%xs, %none, %none, %zero) : !prim.list<!prim.tensor>
  return %ys : !prim.list<!prim.tensor>
}

// -----

func.func @too_long(%a: tensor<2xf32>) -> !prim.list<!prim.tensor> {
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  %many = prim.constant 1000001 : !prim.int
  // expected-error @below {{makes a list of more than 1,000,000 elements}}
  %ys = aten.mul.left_t(%xs, %many) : !prim.list<!prim.tensor>
  return %ys : !prim.list<!prim.tensor>
}

// -----

// A run-time index into a few tensors is a branch, so that a write to the element would reach the tensor
// itself. Looking the index up in [0, 1] makes it positive, and fails out of range.
// CHECK-LABEL: @few_tensors_at_run_time(
func.func @few_tensors_at_run_time(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_i: tensor<i64>) -> !prim.tensor {
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %xs = prim.list(%a, %b) : !prim.list<!prim.tensor>
  // CHECK:      %[[ZERO_ONE:.*]] = prim.constant [0, 1] :
  // CHECK:      %[[AT:.*]] = aten.__getitem__.t(%[[ZERO_ONE]], %i)
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[IS_FIRST:.*]] = aten.eq.int(%[[AT]], %[[ZERO]])
  // CHECK-NEXT: prim.if(%[[IS_FIRST]])
  // CHECK-NEXT: prim.yield(%a)
  // CHECK:      prim.yield(%b)
  %y = aten.__getitem__.t(%xs, %i) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// With one element there is no branch, and a check keeps the index in range.
// CHECK-LABEL: @one_tensor_at_run_time(
func.func @one_tensor_at_run_time(%a: tensor<2xf32>, %given_i: tensor<i64>) -> !prim.tensor {
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  // CHECK:      %[[ZERO_LIST:.*]] = prim.constant [0] :
  // CHECK:      %[[AT:.*]] = aten.__getitem__.t(%[[ZERO_LIST]], %i)
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[FITS:.*]] = aten.eq.int(%[[AT]], %[[ZERO]])
  // CHECK-NEXT: prim.check(%[[FITS]]) {message = "list index out of range"}
  // CHECK-NEXT: return %a :
  %y = aten.__getitem__.t(%xs, %i) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Numbers of one kind need no branch.
// CHECK-LABEL: @numbers_at_run_time(
func.func @numbers_at_run_time(%given_i: tensor<i64>) -> !prim.int {
  %three = prim.constant 3 : !prim.int
  %five = prim.constant 5 : !prim.int
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %sizes = prim.list(%three, %five) : !prim.list<!prim.int>
  // CHECK:      %[[THREE_FIVE:.*]] = prim.constant [3, 5] :
  // CHECK:      aten.__getitem__.t(%[[THREE_FIVE]], %i)
  // CHECK-NOT:  prim.if
  %size = aten.__getitem__.t(%sizes, %i) : !prim.int
  return %size : !prim.int
}

// -----

func.func @empty_at_run_time(%given_i: tensor<i64>) -> !prim.tensor {
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %xs = prim.list() : !prim.list<!prim.tensor>
  // expected-error @below {{the list is empty}}
  %y = aten.__getitem__.t(%xs, %i) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @many_unlike_things_at_run_time(%given_i: tensor<i64>) -> !prim.int {
  %cat = prim.constant "cat" : !prim.str
  %many = prim.constant 33 : !prim.int
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %one_name = prim.list(%cat) : !prim.list<!prim.str>
  %names = aten.mul.left_t(%one_name, %many) : !prim.list<!prim.str>
  // expected-error @below {{indexes a long list of unlike things}}
  %name = aten.__getitem__.t(%names, %i) : !prim.str
  %n = aten.len.str(%name) : !prim.int
  return %n : !prim.int
}

// -----

// Either element may be replaced, and the length stays known.
// CHECK-LABEL: @set_at_run_time(
func.func @set_at_run_time(%a: tensor<2xf32>, %b: tensor<2xf32>, %new: tensor<2xf32>, %given_i: tensor<i64>) -> !prim.list<!prim.tensor> {
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %xs = prim.list(%a, %b) : !prim.list<!prim.tensor>
  // CHECK:      %[[FIRST:.*]], %[[SECOND:.*]] = prim.if
  // CHECK-NEXT: prim.yield(%new, %b)
  // CHECK:      prim.yield(%a, %new)
  // CHECK:      return %[[FIRST]], %[[SECOND]] :
  %changed = aten._set_item.t(%xs, %i, %new) : !prim.list<!prim.tensor>
  return %xs : !prim.list<!prim.tensor>
}

// -----

// Where an element goes in or out is not known, so the list stays.
// CHECK-LABEL: @insert_and_delete_at_run_time(
func.func @insert_and_delete_at_run_time(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_i: tensor<i64>, %given_j: tensor<i64>) -> !prim.list<!prim.tensor> {
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %j = aten.Int.Tensor(%given_j) : !prim.int
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  // CHECK:      %[[XS:.*]] = prim.list(%a)
  // CHECK-NEXT: %[[LONGER:.*]] = prim.list_insert(%[[XS]], %i, %b)
  aten.insert.t(%xs, %i, %b)
  // CHECK-NEXT: %[[SHORTER:.*]] = prim.list_erase(%[[LONGER]], %j)
  aten.Delete.t(%xs, %j)
  // CHECK-NEXT: return %[[SHORTER]] :
  return %xs : !prim.list<!prim.tensor>
}

// -----

// A list of varying length is a value, and each change makes a new one.
// CHECK-LABEL: @varying_length(
func.func @varying_length(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_n: tensor<i64>) -> !prim.int {
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %single = prim.list(%a) : !prim.list<!prim.tensor>
  // CHECK:      %[[XS:.*]] = aten.mul.left_t(%{{.*}}, %n)
  %xs = aten.mul.left_t(%single, %n) : !prim.list<!prim.tensor>
  // CHECK-NEXT: %[[TAIL:.*]] = prim.list(%b)
  // CHECK-NEXT: %[[LONGER:.*]] = aten.add.t(%[[XS]], %[[TAIL]])
  %appended = aten.append.t(%xs, %b) : !prim.list<!prim.tensor>
  // CHECK-NEXT: %[[NONE:.*]] = prim.constant none :
  // CHECK-NEXT: %[[MINUS_ONE:.*]] = prim.constant -1 :
  // CHECK-NEXT: %[[REVERSED:.*]] = aten.slice.t(%[[LONGER]], %[[NONE]], %[[NONE]], %[[MINUS_ONE]])
  aten.reverse.t(%xs)
  // CHECK-NEXT: aten.len.t(%[[REVERSED]])
  %length = aten.len.t(%xs) : !prim.int
  return %length : !prim.int
}

// -----

// The new element goes in where the old one was, counted from the start.
// CHECK-LABEL: @set_in_varying_length(
func.func @set_in_varying_length(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_n: tensor<i64>, %given_i: tensor<i64>) -> !prim.list<!prim.tensor> {
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %single = prim.list(%a) : !prim.list<!prim.tensor>
  // CHECK:      %[[XS:.*]] = aten.mul.left_t(%{{.*}}, %n)
  %xs = aten.mul.left_t(%single, %n) : !prim.list<!prim.tensor>
  // CHECK-NEXT: %[[LENGTH:.*]] = aten.len.t(%[[XS]])
  // CHECK-NEXT: %[[AT:.*]] = aten.remainder.int(%i, %[[LENGTH]])
  // CHECK-NEXT: %[[WITHOUT:.*]] = prim.list_erase(%[[XS]], %i)
  // CHECK-NEXT: prim.list_insert(%[[WITHOUT]], %[[AT]], %b)
  %changed = aten._set_item.t(%xs, %i, %b) : !prim.list<!prim.tensor>
  return %xs : !prim.list<!prim.tensor>
}

// -----

// `xs[i] += 1` puts back the tensor that it took, so the list stays as it is.
// CHECK-LABEL: @put_back(
func.func @put_back(%a: tensor<2xf32>, %given_n: tensor<i64>, %given_i: tensor<i64>) -> !prim.list<!prim.tensor> {
  %one = prim.constant 1 : !prim.int
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %single = prim.list(%a) : !prim.list<!prim.tensor>
  // CHECK:      %[[XS:.*]] = aten.mul.left_t(%{{.*}}, %n)
  %xs = aten.mul.left_t(%single, %n) : !prim.list<!prim.tensor>
  %item = aten.__getitem__.t(%xs, %i) : !prim.tensor
  // CHECK:      aten.add_.Scalar
  %raised = aten.add_.Scalar(%item, %one) : !prim.tensor
  // CHECK-NEXT: return %[[XS]]
  %changed = aten._set_item.t(%xs, %i, %raised) : !prim.list<!prim.tensor>
  return %xs : !prim.list<!prim.tensor>
}

// -----

// The rows that `unbind` gives are views, so that neither their number nor one of them needs a sequence.
// CHECK-LABEL: @rows(
func.func @rows(%x: tensor<3x?xf32, ["", "n"]>, %given_i: tensor<i64>) -> (!prim.int, !prim.tensor) {
  %one = prim.constant 1 : !prim.int
  %i = aten.Int.Tensor(%given_i) : !prim.int
  // CHECK-NOT:  aten.unbind
  %columns = aten.unbind.int(%x, %one) : !prim.list<!prim.tensor>
  // CHECK:      %[[ONE:.*]] = prim.constant 1 :
  // CHECK:      aten.size.int(%x, %[[ONE]])
  %n = aten.len.t(%columns) : !prim.int
  // CHECK-NEXT: aten.select.int(%x, %[[ONE]], %i)
  %column = aten.__getitem__.t(%columns, %i) : !prim.tensor
  return %n, %column : !prim.int, !prim.tensor
}

// -----

// `tolist` of a fixed size gives one number for each element.
// CHECK-LABEL: @tolist(
func.func @tolist(%x: tensor<2xi64>) -> !prim.int {
  %one = prim.constant 1 : !prim.int
  // CHECK:      %[[ZERO:.*]] = prim.constant 0 :
  // CHECK:      %[[ONE:.*]] = prim.constant 1 :
  // CHECK:      %[[CELL:.*]] = aten.select.int(%x, %[[ZERO]], %[[ONE]])
  // CHECK-NEXT: aten.item(%[[CELL]]) : !prim.int
  %numbers = prim.to_list(%x) : !prim.list<!prim.int>
  %second = aten.__getitem__.t(%numbers, %one) : !prim.int
  return %second : !prim.int
}

// -----

// CHECK-LABEL: @tolist_of_varying_length(
func.func @tolist_of_varying_length(%x: tensor<?xi64, ["n"]>) -> !prim.list<!prim.int> {
  // CHECK-NEXT: aten._tensor_to_list(%x) : !prim.list<!prim.int>
  %numbers = prim.to_list(%x) : !prim.list<!prim.int>
  return %numbers : !prim.list<!prim.int>
}

// -----

// A list of lists is held as the rows of a copy, in the precision of Python's numbers.
// CHECK-LABEL: @tolist_of_rows(
func.func @tolist_of_rows(%x: tensor<?x2xf32, ["n", ""]>, %given_i: tensor<i64>) -> !prim.list<!prim.float> {
  %i = aten.Int.Tensor(%given_i) : !prim.int
  // CHECK:      %[[TRUE:.*]] = prim.constant true :
  // CHECK:      %[[COPY:.*]] = aten.to.dtype(%x, %{{.*}}, %{{.*}}, %[[TRUE]]) : tensor<?x2xf64
  // CHECK-NEXT: %[[ROWS:.*]] = aten.unbind.int(%[[COPY]])
  %rows = prim.to_list(%x) : !prim.list<!prim.list<!prim.float>>
  // CHECK-NEXT: %[[ROW:.*]] = aten.__getitem__.t(%[[ROWS]], %i)
  // CHECK-NEXT: aten._tensor_to_list(%[[ROW]])
  %row = aten.__getitem__.t(%rows, %i) : !prim.list<!prim.float>
  return %row : !prim.list<!prim.float>
}

// -----

// After an op without a lowering nothing is known, and a later pass reports that op.
// CHECK-LABEL: @tolist_of_unknown(
func.func @tolist_of_unknown(%x: tensor<2xf32>) -> !prim.list<!prim.int> {
  %y = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
  // CHECK:      prim.to_list
  %numbers = prim.to_list(%y) : !prim.list<!prim.int>
  return %numbers : !prim.list<!prim.int>
}

// -----

// Many tensors of one rank are looked up in a sequence. With two ranks they need a branch.
// CHECK-LABEL: @many_tensors_at_run_time(
func.func @many_tensors_at_run_time(%a: tensor<2xf32>, %scalar: tensor<f32>, %given_i: tensor<i64>) -> (!prim.tensor, !prim.tensor) {
  %nine = prim.constant 9 : !prim.int
  %i = aten.Int.Tensor(%given_i) : !prim.int
  %single = prim.list(%a) : !prim.list<!prim.tensor>
  %xs = aten.mul.left_t(%single, %nine) : !prim.list<!prim.tensor>
  // CHECK:      %[[XS:.*]] = prim.list(%a, %a,
  // CHECK-NEXT: aten.__getitem__.t(%[[XS]], %i)
  %alike = aten.__getitem__.t(%xs, %i) : !prim.tensor
  %longer = aten.append.t(%xs, %scalar) : !prim.list<!prim.tensor>
  // CHECK:      prim.if
  %unlike = aten.__getitem__.t(%xs, %i) : !prim.tensor
  return %alike, %unlike : !prim.tensor, !prim.tensor
}

// -----

// What an attribute holds may not be what its type says.
func.func @not_a_list(%x: tensor<2xf32>) -> !prim.tensor {
  %x_value = prim.constant "x" : !prim.str
  %zero = prim.constant 0 : !prim.int
  %table = prim.dict(%x_value, %x) : !prim.dict<!prim.str, !prim.tensor>
  %box = prim.object(%table) {fields = ["item"]} : !prim.object<"Box">
  %anything = prim.get_attr(%box) {name = "item"} : !prim.list<!prim.tensor>
  // expected-error @below {{takes a value whose kind is another, or is known only at run time}}
  %y = aten.__getitem__.t(%anything, %zero) : !prim.tensor
  return %y : !prim.tensor
}
