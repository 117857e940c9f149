// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// `test::show` has no lowering, so its operands stay to be seen.

// CHECK-LABEL: @searching_a_list(
func.func @searching_a_list() -> !prim.tensor {
  %five = prim.constant 5 : !prim.int
  %seven = prim.constant 7 : !prim.int
  %numbers = prim.list(%five, %seven, %seven) : !prim.list<!prim.int>
  // CHECK:      prim.constant 2 :
  %count = aten.count.int(%numbers, %seven) : !prim.int
  // CHECK-NEXT: prim.constant 1 :
  %position = aten.index.list_int(%numbers, %seven) : !prim.int
  %y = prim.custom(%count, %position) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @not_in_the_list() -> !prim.int {
  %five = prim.constant 5 : !prim.int
  %seven = prim.constant 7 : !prim.int
  %numbers = prim.list(%five) : !prim.list<!prim.int>
  // expected-error @below {{the model raises: 7 is not in list}}
  %position = aten.index.list_int(%numbers, %seven) : !prim.int
  return %position : !prim.int
}

// -----

// With a run-time number, an op that has a lowering stays.
// CHECK-LABEL: @searching_at_run_time(
func.func @searching_at_run_time(%given_n: tensor<i64>) -> !prim.int {
  %five = prim.constant 5 : !prim.int
  %seven = prim.constant 7 : !prim.int
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %numbers = prim.list(%five, %seven) : !prim.list<!prim.int>
  // CHECK:      %[[FIVE_SEVEN:.*]] = prim.constant [5, 7] :
  // CHECK:      aten.count.int(%[[FIVE_SEVEN]], %n)
  %count = aten.count.int(%numbers, %n) : !prim.int
  return %count : !prim.int
}

// -----

// `sorted` makes a new list, and `sort` works in place.
// CHECK-LABEL: @sorting(
func.func @sorting() -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %one = prim.constant 1 : !prim.int
  %true = prim.constant true : !prim.bool
  %numbers = prim.list(%two, %three, %one) : !prim.list<!prim.int>
  // CHECK:      prim.constant [1, 2, 3]
  %ascending = aten.sorted.int(%numbers) : !prim.list<!prim.int>
  // CHECK-NEXT: prim.constant [3, 2, 1]
  aten.sort.int(%numbers, %true)
  %y = prim.custom(%ascending, %numbers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Tuples compare element by element.
// CHECK-LABEL: @sorting_tuples(
func.func @sorting_tuples() -> !prim.tensor {
  %one = prim.constant 1 : !prim.int
  %nine = prim.constant 9 : !prim.int
  %four = prim.constant 4 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %larger = prim.tuple(%one, %nine) : !prim.tuple<!prim.int, !prim.int>
  %smaller = prim.tuple(%one, %four) : !prim.tuple<!prim.int, !prim.int>
  %pairs = prim.list(%larger, %smaller) : !prim.list<!prim.tuple<!prim.int, !prim.int>>
  %ordered = aten.sorted.any(%pairs) : !prim.list<!prim.tuple<!prim.int, !prim.int>>
  %first = aten.__getitem__.t(%ordered, %zero) : !prim.tuple<!prim.int, !prim.int>
  // CHECK:      prim.constant 4 :
  %second_of_first = prim.tuple_index(%first, %one) : !prim.int
  %y = prim.custom(%second_of_first) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @sorting_at_run_time(
func.func @sorting_at_run_time(%given_n: tensor<i64>) -> !prim.list<!prim.int> {
  %five = prim.constant 5 : !prim.int
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %numbers = prim.list(%five, %n) : !prim.list<!prim.int>
  // CHECK:      %[[ASCENDING:.*]] = aten.sorted.int
  // CHECK-NEXT: %[[NONE:.*]] = prim.constant none :
  // CHECK-NEXT: %[[MINUS_ONE:.*]] = prim.constant -1 :
  // CHECK-NEXT: %[[DESCENDING:.*]] = aten.slice.t(%[[ASCENDING]], %[[NONE]], %[[NONE]], %[[MINUS_ONE]])
  aten.sort.int(%numbers, %true)
  return %numbers : !prim.list<!prim.int>
}

// -----

func.func @sorting_tuples_at_run_time(%given_n: tensor<i64>) -> !prim.list<!prim.tuple<!prim.int, !prim.int>> {
  %one = prim.constant 1 : !prim.int
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %pair = prim.tuple(%one, %n) : !prim.tuple<!prim.int, !prim.int>
  %pairs = prim.list(%pair, %pair) : !prim.list<!prim.tuple<!prim.int, !prim.int>>
  // expected-error @below {{its operands must be known when converting}}
  aten.sort.any(%pairs)
  return %pairs : !prim.list<!prim.tuple<!prim.int, !prim.int>>
}

// -----

// Only the first occurrence goes.
// CHECK-LABEL: @removing(
func.func @removing() -> !prim.tensor {
  %seven = prim.constant 7 : !prim.int
  %five = prim.constant 5 : !prim.int
  %numbers = prim.list(%seven, %five, %seven) : !prim.list<!prim.int>
  // CHECK:      prim.constant [5, 7]
  aten.remove.int(%numbers, %seven)
  %y = prim.custom(%numbers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @removing_at_run_time(
func.func @removing_at_run_time(%given_n: tensor<i64>) -> !prim.list<!prim.int> {
  %five = prim.constant 5 : !prim.int
  %seven = prim.constant 7 : !prim.int
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %numbers = prim.list(%five, %seven) : !prim.list<!prim.int>
  // CHECK:      %[[FIVE_SEVEN:.*]] = prim.constant [5, 7] :
  // CHECK:      %[[AT:.*]] = aten.index.list_int(%[[FIVE_SEVEN]], %n)
  // CHECK-NEXT: prim.list_erase(%[[FIVE_SEVEN]], %[[AT]])
  aten.remove.int(%numbers, %n)
  return %numbers : !prim.list<!prim.int>
}

// -----

func.func @removing_what_is_not_there() -> !prim.list<!prim.int> {
  %five = prim.constant 5 : !prim.int
  %seven = prim.constant 7 : !prim.int
  %numbers = prim.list(%five) : !prim.list<!prim.int>
  // expected-error @below {{7 is not in the list}}
  aten.remove.int(%numbers, %seven)
  return %numbers : !prim.list<!prim.int>
}

// -----

func.func @removing_a_flag_at_run_time(%given_flag: tensor<i1>) -> !prim.list<!prim.bool> {
  %true = prim.constant true : !prim.bool
  %false = prim.constant false : !prim.bool
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %flags = prim.list(%true, %false) : !prim.list<!prim.bool>
  // expected-error @below {{its operands must be known when converting}}
  aten.remove.bool(%flags, %flag)
  return %flags : !prim.list<!prim.bool>
}

// -----

// Values are spelled as TorchScript spells them, with `1.` for a whole float.
// CHECK-LABEL: @formatting(
func.func @formatting() -> !prim.tensor {
  %two = prim.constant 2 : !prim.int
  %three = prim.constant 3 : !prim.int
  %true = prim.constant true : !prim.bool
  %template = prim.constant "{} {} {} {} {}" : !prim.str
  %unit = prim.constant 1.0 : !prim.float
  %half = prim.constant 0.5 : !prim.float
  %none = prim.constant none : !prim.none
  %sizes = prim.list(%two, %three) : !prim.list<!prim.int>
  %single = prim.tuple(%true) : !prim.tuple<!prim.bool>
  // CHECK:      prim.constant "[2, 3] (True,) 1. 0.5 None"
  %text = aten.format(%template, %sizes, %single, %unit, %half, %none) : !prim.str
  // CHECK-NEXT: prim.constant "3"
  %number = aten.str(%three) : !prim.str
  %y = prim.custom(%text, %number) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @too_few_to_format() -> !prim.int {
  %template = prim.constant "{} {}" : !prim.str
  %one = prim.constant 1 : !prim.int
  // expected-error @below {{too few arguments for the format '{} {}'}}
  %text = aten.format(%template, %one) : !prim.str
  %n = aten.len.str(%text) : !prim.int
  return %n : !prim.int
}

// -----

// Text with run-time values is good enough for a message, where a size goes by its name.
// CHECK-LABEL: @message_at_run_time(
func.func @message_at_run_time(%x: tensor<?xf32, ["n"]>, %given_flag: tensor<i1>) -> tensor<?xf32, ["n"]> {
  %zero = prim.constant 0 : !prim.int
  %template = prim.constant "got {} of {}" : !prim.str
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %n = aten.size.int(%x, %zero) : !prim.int
  %message = aten.format(%template, %n, %x) : !prim.str
  // CHECK:      prim.check(%flag) {message = "got n of {{.*}}"}
  prim.if(%flag) ({
    prim.yield()
  }, {
    prim.raise(%message)
    prim.yield()
  })
  return %x : tensor<?xf32, ["n"]>
}

// -----

// It is not good enough for a result.
func.func @text_at_run_time(%given_n: tensor<i64>) -> !prim.int {
  %n = aten.Int.Tensor(%given_n) : !prim.int
  // expected-error @below {{its operands must be known when converting}}
  %text = aten.str(%n) : !prim.str
  %length = aten.len.str(%text) : !prim.int
  return %length : !prim.int
}

// -----

func.func @text_too_long() -> !prim.int {
  %word = prim.constant "sixteen letters." : !prim.str
  %many = prim.constant 62501 : !prim.int
  %empty_text = prim.constant "" : !prim.str
  %one_word = prim.list(%word) : !prim.list<!prim.str>
  %words = aten.mul.left_t(%one_word, %many) : !prim.list<!prim.str>
  // expected-error @below {{makes a string of more than 1,000,000 characters}}
  %text = aten.join(%empty_text, %words) : !prim.str
  %n = aten.len.str(%text) : !prim.int
  return %n : !prim.int
}

// -----

// int64 and float16 promote to float16, which has the number 5.
// CHECK-LABEL: @promote_types(
func.func @promote_types() -> !prim.tensor {
  %i64 = prim.constant 4 : !prim.int
  %f16 = prim.constant 5 : !prim.int
  // CHECK:      prim.constant 5 :
  %dtype = aten.promote_types(%i64, %f16) : !prim.int
  %y = prim.custom(%dtype) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @output_for_people(
func.func @output_for_people(%x: tensor<2xf32>) -> tensor<2xf32> {
  %careful = prim.constant "careful" : !prim.str
  prim.Print(%x)
  aten.warn(%careful)
  // CHECK-NEXT: return %x :
  return %x : tensor<2xf32>
}

// -----

// The model runs as a script and without autocast.
// CHECK-LABEL: @runtime(
func.func @runtime() -> !prim.tensor {
  %is_scripting = aten.is_scripting() : !prim.bool
  %is_autocast = aten.is_autocast_enabled() : !prim.bool
  // CHECK-NEXT: prim.constant [true, false]
  %answers = prim.list(%is_scripting, %is_autocast) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A device keeps its name, though every tensor is on the CPU.
// CHECK-LABEL: @devices(
func.func @devices(%x: tensor<2xf32>) -> !prim.tensor {
  %cuda = prim.constant "cuda" : !prim.str
  %one = prim.constant 1 : !prim.int
  %own = prim.device(%x) : !prim.device
  %second = aten.device.with_index(%cuda, %one) : !prim.device
  %kind = prim.type(%second) : !prim.str
  %number = prim.index(%second) : !prim.optional<!prim.int>
  %no_number = prim.index(%own) : !prim.optional<!prim.int>
  %is_there = aten.eq.device(%own, %second) : !prim.bool
  // CHECK-NEXT: %[[CUDA:.*]] = prim.constant "cuda" :
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: %[[NONE:.*]] = prim.constant none :
  // CHECK-NEXT: %[[FALSE:.*]] = prim.constant false :
  // CHECK-NEXT: %[[CPU:.*]] = prim.constant "cpu" :
  // CHECK-NEXT: prim.custom(%[[CUDA]], %[[ONE]], %[[NONE]], %[[FALSE]], %[[CPU]])
  %y = prim.custom(%kind, %number, %no_number, %is_there, %second) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @searching_text_at_run_time(%given_n: tensor<i64>) -> !prim.int {
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %word = prim.constant "word" : !prim.str
  // expected-error @below {{its operands must be known when converting}}
  %letter = aten.__getitem__.str(%word, %n) : !prim.str
  %code = aten.ord(%letter) : !prim.int
  return %code : !prim.int
}
