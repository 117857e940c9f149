// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// TorchScript's strings are bytes, and differ from Python's in small ways. `test::show` keeps the answers.

// Lengths and positions count bytes, and only ASCII has cases.
// CHECK-LABEL: @bytes(
func.func @bytes() -> !prim.tensor {
  %r = prim.constant "r" : !prim.str
  %text = prim.constant "bär" : !prim.str
  // CHECK:      prim.constant 4 :
  %length = aten.len.str(%text) : !prim.int
  // CHECK-NEXT: prim.constant 3 :
  %position = aten.find(%text, %r) : !prim.int
  // CHECK-NEXT: prim.constant "B\C3\A4R"
  %upper = aten.upper(%text) : !prim.str
  %y = prim.custom(%length, %position, %upper) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Bytes that meet spell their character again.
// CHECK-LABEL: @half_a_character(
func.func @half_a_character() -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %text = prim.constant "ä" : !prim.str
  %head = aten.__getitem__.str(%text, %zero) : !prim.str
  %tail = aten.slice.str(%text, %one) : !prim.str
  // CHECK:      prim.constant "\C3\A4"
  %whole = aten.add.str(%head, %tail) : !prim.str
  %y = prim.custom(%whole) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// An end of -1 lies after the last byte. For `count`, an occurrence need only begin before the end.
// CHECK-LABEL: @searching(
func.func @searching() -> !prim.tensor {
  %a = prim.constant "a" : !prim.str
  %one = prim.constant 1 : !prim.int
  %c = prim.constant "c" : !prim.str
  %zero = prim.constant 0 : !prim.int
  %minus_one = prim.constant -1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %bc = prim.constant "bc" : !prim.str
  %five = prim.constant 5 : !prim.int
  %text = prim.constant "abcabc" : !prim.str
  %from_one = aten.find(%text, %a, %one) : !prim.int
  %to_the_end = aten.rfind(%text, %c, %zero, %minus_one) : !prim.int
  %absent = aten.find(%text, %c, %zero, %two) : !prim.int
  %across_the_end = aten.count(%text, %bc, %zero, %five) : !prim.int
  // CHECK:      prim.constant [3, 5, -1, 2]
  %answers = prim.list(%from_one, %to_the_end, %absent, %across_the_end) : !prim.list<!prim.int>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @testing(
func.func @testing() -> !prim.tensor {
  %lay = prim.constant "lay" : !prim.str
  %one = prim.constant 1 : !prim.int
  %layer = prim.constant "layer" : !prim.str
  %zero = prim.constant 0 : !prim.int
  %five = prim.constant 5 : !prim.int
  %text = prim.constant "layer_one" : !prim.str
  %starts = aten.startswith(%text, %lay) : !prim.bool
  %starts_later = aten.startswith(%text, %lay, %one) : !prim.bool
  %ends_earlier = aten.endswith(%text, %layer, %zero, %five) : !prim.bool
  // Unlike in Python, an underscore is not allowed.
  %is_name = aten.isidentifier(%text) : !prim.bool
  // CHECK:      prim.constant [true, false, true, false]
  %answers = prim.list(%starts, %starts_later, %ends_earlier, %is_name) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @splitting(
func.func @splitting() -> !prim.tensor {
  %dash = prim.constant "-" : !prim.str
  %dot = prim.constant "." : !prim.str
  %one = prim.constant 1 : !prim.int
  %text = prim.constant "a.b  c.d" : !prim.str
  %words = aten.split.str(%text) : !prim.list<!prim.str>
  // CHECK:      prim.constant "a.b-c.d"
  %by_blanks = aten.join(%dash, %words) : !prim.str
  %head_and_rest = aten.split.str(%text, %dot, %one) : !prim.list<!prim.str>
  // CHECK-NEXT: prim.constant "a-b  c.d"
  %from_left = aten.join(%dash, %head_and_rest) : !prim.str
  %rest_and_tail = aten.rsplit(%text, %dot, %one) : !prim.list<!prim.str>
  // CHECK-NEXT: prim.constant "a.b  c-d"
  %from_right = aten.join(%dash, %rest_and_tail) : !prim.str
  %y = prim.custom(%by_blanks, %from_left, %from_right) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A line break that is kept is an element of its own.
// CHECK-LABEL: @lines(
func.func @lines() -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %dash = prim.constant "-" : !prim.str
  %text = prim.constant "a\nb\n" : !prim.str
  %bare = aten.splitlines(%text) : !prim.list<!prim.str>
  %kept = aten.splitlines(%text, %true) : !prim.list<!prim.str>
  // CHECK:      prim.constant "a-b"
  %without_ends = aten.join(%dash, %bare) : !prim.str
  // CHECK-NEXT: prim.constant "a-\0A-b-\0A"
  %with_ends = aten.join(%dash, %kept) : !prim.str
  %y = prim.custom(%without_ends, %with_ends) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @partitioning(
func.func @partitioning() -> !prim.tensor {
  %dot = prim.constant "." : !prim.str
  %text = prim.constant "a.b.c" : !prim.str
  // CHECK:      prim.constant "b.c"
  %head, %first_dot, %after_first = aten.partition(%text, %dot) : !prim.str, !prim.str, !prim.str
  // CHECK-NEXT: prim.constant "a.b"
  %before_last, %last_dot, %tail = aten.rpartition(%text, %dot) : !prim.str, !prim.str, !prim.str
  %y = prim.custom(%after_first, %before_last) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @editing(
func.func @editing() -> !prim.tensor {
  %x = prim.constant "x" : !prim.str
  %dash = prim.constant "-" : !prim.str
  %three = prim.constant 3 : !prim.int
  %text = prim.constant "xxaxx" : !prim.str
  // CHECK:      prim.constant "axx"
  %stripped = aten.lstrip(%text, %x) : !prim.str
  // CHECK-NEXT: prim.constant "--a-x"
  %replaced = aten.replace(%text, %x, %dash, %three) : !prim.str
  %y = prim.custom(%stripped, %replaced) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Floats are read as C reads them, and `chr` wraps round.
// CHECK-LABEL: @numbers(
func.func @numbers() -> !prim.tensor {
  %a = prim.constant "a" : !prim.str
  %c321 = prim.constant 321 : !prim.int
  %integer = prim.constant " -12" : !prim.str
  %hexadecimal = prim.constant "0x1.8p1" : !prim.str
  // CHECK:      prim.constant -12 :
  %n = aten.Int.str(%integer) : !prim.int
  // CHECK-NEXT: prim.constant 3.0 :
  %f = aten.Float.str(%hexadecimal) : !prim.float
  // CHECK-NEXT: prim.constant 97 :
  %code = aten.ord(%a) : !prim.int
  // CHECK-NEXT: prim.constant "A"
  %letter = aten.chr(%c321) : !prim.str
  %y = prim.custom(%n, %f, %code, %letter) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @no_integer() -> !prim.int {
  %text = prim.constant "1_000" : !prim.str
  // expected-error @below {{'1_000' is no integer of 64 bits}}
  %n = aten.Int.str(%text) : !prim.int
  return %n : !prim.int
}

// -----

func.func @float_out_of_range() -> !prim.float {
  %text = prim.constant "1e999" : !prim.str
  // expected-error @below {{'1e999' is no float}}
  %f = aten.Float.str(%text) : !prim.float
  return %f : !prim.float
}

// -----

func.func @ord_of_two_bytes() -> !prim.int {
  %text = prim.constant "ä" : !prim.str
  // expected-error @below {{ord takes a string of one byte, and this one has 2}}
  %code = aten.ord(%text) : !prim.int
  return %code : !prim.int
}

// -----

func.func @negative_chr() -> !prim.int {
  %minus_one = prim.constant -1 : !prim.int
  // expected-error @below {{-1 is no character}}
  %letter = aten.chr(%minus_one) : !prim.str
  %n = aten.len.str(%letter) : !prim.int
  return %n : !prim.int
}

// -----

func.func @search_after_the_end() -> !prim.int {
  %ab = prim.constant "ab" : !prim.str
  %b = prim.constant "b" : !prim.str
  %three = prim.constant 3 : !prim.int
  %five = prim.constant 5 : !prim.int
  // expected-error @below {{the search starts after the end of the string}}
  %position = aten.find(%ab, %b, %three, %five) : !prim.int
  return %position : !prim.int
}

// -----

func.func @comparison_after_the_end() -> !prim.bool {
  %ab = prim.constant "ab" : !prim.str
  %b = prim.constant "b" : !prim.str
  %three = prim.constant 3 : !prim.int
  // expected-error @below {{the comparison starts after the end of the string}}
  %starts = aten.startswith(%ab, %b, %three) : !prim.bool
  return %starts : !prim.bool
}

// -----

func.func @endless_count() -> !prim.int {
  %ab = prim.constant "ab" : !prim.str
  %empty_text = prim.constant "" : !prim.str
  // expected-error @below {{looks for every empty string in a string}}
  %n = aten.count(%ab, %empty_text) : !prim.int
  return %n : !prim.int
}
