// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// `test::show` has no lowering, so its operands stay to be seen.

// Equal contents do not make two lists, or two tensors, the same object.
// CHECK-LABEL: @identity(
func.func @identity(%a: tensor<2xf32>, %b: tensor<2xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  %ys = prim.list(%a) : !prim.list<!prim.tensor>
  %same_list = aten.__is__(%xs, %xs) : !prim.bool
  %equal_lists = aten.__is__(%xs, %ys) : !prim.bool
  %two_tensors = aten.__is__(%a, %b) : !prim.bool
  %is_none = aten.__is__(%a, %none) : !prim.bool
  %is_not_none = aten.__isnot__(%a, %none) : !prim.bool
  // CHECK:      prim.constant [true, false, false, false, true]
  %answers = prim.list(%same_list, %equal_lists, %two_tensors, %is_none, %is_not_none) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// `flag is not True` compares values.
// CHECK-LABEL: @identity_of_a_flag(
func.func @identity_of_a_flag(%given_flag: tensor<i1>) -> !prim.bool {
  %true = prim.constant true : !prim.bool
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      %[[TRUE:.*]] = prim.constant true :
  // CHECK:      %[[IS:.*]] = aten.eq(%flag, %[[TRUE]])
  // CHECK-NEXT: aten.__not__(%[[IS]])
  %answer = aten.__isnot__(%flag, %true) : !prim.bool
  return %answer : !prim.bool
}

// -----

func.func @identity_after_a_branch(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.bool {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %either = prim.if(%flag) ({
    prim.yield(%a)
  }, {
    prim.yield(%b)
  }) : !prim.tensor
  // expected-error @below {{whether two tensors are the same object is known only at run time}}
  %answer = aten.__is__(%either, %a) : !prim.bool
  return %answer : !prim.bool
}

// -----

// The members of an enum are equal by class and name.
// CHECK-LABEL: @enums(
func.func @enums() -> !prim.tensor {
  %red_value = prim.constant "RED" : !prim.str
  %one = prim.constant 1 : !prim.int
  %blue_value = prim.constant "BLUE" : !prim.str
  %two = prim.constant 2 : !prim.int
  %red = prim.object(%red_value, %one) {fields = ["name", "value"]} : !prim.object<"Color">
  %red_again = prim.object(%red_value, %one) {fields = ["name", "value"]} : !prim.object<"Color">
  %blue = prim.object(%blue_value, %two) {fields = ["name", "value"]} : !prim.object<"Color">
  %wine = prim.object(%red_value, %one) {fields = ["name", "value"]} : !prim.object<"Wine">
  %same = aten.eq.enum(%red, %red_again) : !prim.bool
  %other_name = aten.eq.enum(%red, %blue) : !prim.bool
  %other_class = aten.eq.enum(%red, %wine) : !prim.bool
  %differ = aten.ne.enum(%red, %blue) : !prim.bool
  // CHECK-NEXT: prim.constant [true, false, false, true]
  %answers = prim.list(%same, %other_name, %other_class, %differ) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A dropout that is off returns its operand. A view, a conversion and each piece of a split are new.
// CHECK-LABEL: @results_of_ops(
func.func @results_of_ops(%x: tensor<2xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %false = prim.constant false : !prim.bool
  %f16 = prim.constant 5 : !prim.int
  %two = prim.constant 2 : !prim.int
  %dropped = aten.dropout(%x, %half, %false) : !prim.tensor
  %view = aten.t(%x) : !prim.tensor
  %narrow = aten.to.dtype(%x, %f16) : !prim.tensor
  %pieces = aten.chunk(%x, %two) : !prim.list<!prim.tensor>
  %head, %tail = prim.unpack(%pieces) : !prim.tensor, !prim.tensor
  %after_dropout = aten.__is__(%dropped, %x) : !prim.bool
  %after_view = aten.__is__(%view, %x) : !prim.bool
  %after_conversion = aten.__is__(%narrow, %x) : !prim.bool
  %of_pieces = aten.__is__(%head, %tail) : !prim.bool
  // CHECK-NEXT: prim.constant [true, false, false, false]
  %answers = prim.list(%after_dropout, %after_view, %after_conversion, %of_pieces) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @perhaps_its_operand(%x: tensor<2xf32>) -> !prim.bool {
  %dense = aten.contiguous(%x) : !prim.tensor
  // expected-error @below {{whether two tensors are the same object is known only at run time}}
  %answer = aten.__is__(%dense, %x) : !prim.bool
  return %answer : !prim.bool
}

// -----

// Each is a copy of what may have been one list.
func.func @two_copies(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.bool {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %first, %second = prim.if(%flag) ({
    %shared = prim.list(%x) : !prim.list<!prim.tensor>
    prim.yield(%shared, %shared)
  }, {
    %one = prim.list(%x) : !prim.list<!prim.tensor>
    %other = prim.list(%x) : !prim.list<!prim.tensor>
    prim.yield(%one, %other)
  }) : !prim.list<!prim.tensor>, !prim.list<!prim.tensor>
  // expected-error @below {{whether these two are the same object is known only at run time}}
  %answer = aten.__is__(%first, %second) : !prim.bool
  return %answer : !prim.bool
}

// -----

// A dropout that is on still returns its operand if that is empty.
func.func @after_a_dropout_that_is_on(%x: tensor<?xf32, ["n"]>) -> !prim.bool {
  %half = prim.constant 0.5 : !prim.float
  %true = prim.constant true : !prim.bool
  %dropped = aten.dropout(%x, %half, %true) : !prim.tensor
  // expected-error @below {{whether two tensors are the same object is known only at run time}}
  %answer = aten.__is__(%dropped, %x) : !prim.bool
  return %answer : !prim.bool
}

// -----

// A tensor is no number, and equal numbers are the same.
// CHECK-LABEL: @plain_values(
func.func @plain_values(%x: tensor<2xf32>) -> !prim.tensor {
  %c500 = prim.constant 500 : !prim.int
  %c1000 = prim.constant 1000 : !prim.int
  %size = aten.numel(%x) : !prim.int
  %large = aten.mul.int(%size, %c500) : !prim.int
  %equal = aten.__is__(%large, %c1000) : !prim.bool
  %other = aten.__is__(%large, %size) : !prim.bool
  %tensor = aten.__is__(%x, %size) : !prim.bool
  // CHECK-NEXT: prim.constant [true, false, false]
  %answers = prim.list(%equal, %other, %tensor) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}
