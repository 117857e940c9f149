// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A list of varying length that holds tuples is one list for each part. A string or None takes no room.
// CHECK-LABEL: @tuples(
func.func @tuples(%x: tensor<2xf32>, %given_n: tensor<i64>, %given_at: tensor<i64>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %label = prim.constant "label" : !prim.str
  %none = prim.constant none : !prim.none
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %at = aten.Int.Tensor(%given_at) : !prim.int
  %rows = prim.list() : !prim.list<!prim.tuple<!prim.tensor, !prim.str, !prim.int, !prim.none>>
  // CHECK:      %[[TENSORS:.*]], %[[NUMBERS:.*]] = prim.loop
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %row = prim.tuple(%x, %label, %i, %none) : !prim.tuple<!prim.tensor, !prim.str, !prim.int, !prim.none>
    %longer = aten.append.t(%rows, %row) : !prim.list<!prim.tuple<!prim.tensor, !prim.str, !prim.int, !prim.none>>
    prim.yield(%true)
  })
  // CHECK:      }) : !prim.list<tensor<2xf32>>, !prim.list<!prim.int>
  // CHECK-NEXT: %[[TENSOR:.*]] = aten.__getitem__.t(%[[TENSORS]], %at)
  // CHECK-NEXT: %[[NUMBER:.*]] = aten.__getitem__.t(%[[NUMBERS]], %at)
  %taken = aten.__getitem__.t(%rows, %at) : !prim.tuple<!prim.tensor, !prim.str, !prim.int, !prim.none>
  // CHECK-NEXT: %[[LABEL:.*]] = prim.constant "label" :
  // CHECK-NEXT: %[[NONE:.*]] = prim.constant none :
  // CHECK-NEXT: prim.list(%[[TENSOR]], %[[LABEL]], %[[NUMBER]], %[[NONE]])
  %y = prim.custom(%taken) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Each change is made to every one of the lists.
// CHECK-LABEL: @changes(
func.func @changes(%x: tensor<2xf32>, %given_n: tensor<i64>, %given_at: tensor<i64>) -> !prim.tuple<!prim.tensor, !prim.int> {
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %at = aten.Int.Tensor(%given_at) : !prim.int
  %rows = prim.list() : !prim.list<!prim.tuple<!prim.tensor, !prim.int>>
  // CHECK:      %[[TENSORS:.*]], %[[NUMBERS:.*]] = prim.loop
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %row = prim.tuple(%x, %i) : !prim.tuple<!prim.tensor, !prim.int>
    %longer = aten.append.t(%rows, %row) : !prim.list<!prim.tuple<!prim.tensor, !prim.int>>
    prim.yield(%true)
  })
  // CHECK:      %[[FEWER_TENSORS:.*]] = prim.list_erase(%[[TENSORS]], %at)
  // CHECK-NEXT: %[[FEWER_NUMBERS:.*]] = prim.list_erase(%[[NUMBERS]], %at)
  aten.Delete.t(%rows, %at)
  %new = prim.tuple(%x, %n) : !prim.tuple<!prim.tensor, !prim.int>
  // CHECK-NEXT: %[[MORE_TENSORS:.*]] = prim.list_insert(%[[FEWER_TENSORS]], %at, %x)
  // CHECK-NEXT: %[[MORE_NUMBERS:.*]] = prim.list_insert(%[[FEWER_NUMBERS]], %at, %n)
  aten.insert.t(%rows, %at, %new)
  // CHECK-NEXT: aten.add.t(%[[MORE_TENSORS]], %[[MORE_TENSORS]])
  // CHECK-NEXT: aten.add.t(%[[MORE_NUMBERS]], %[[MORE_NUMBERS]])
  aten.extend.t(%rows, %rows)
  // CHECK:      prim.check(%{{.*}}) {message = "expected 2 values to unpack"}
  %first, %second = prim.unpack(%rows) : !prim.tuple<!prim.tensor, !prim.int>, !prim.tuple<!prim.tensor, !prim.int>
  return %second : !prim.tuple<!prim.tensor, !prim.int>
}

// -----

// An inner list of numbers is held as a tensor, and an empty one gets the dtype of the others.
// CHECK-LABEL: @lists_of_numbers(
func.func @lists_of_numbers(%given_n: tensor<i64>, %given_at: tensor<i64>) -> !prim.list<!prim.int> {
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %at = aten.Int.Tensor(%given_at) : !prim.int
  %empty = prim.list() : !prim.list<!prim.int>
  %rows = prim.list(%empty) : !prim.list<!prim.list<!prim.int>>
  // CHECK:      %[[LONG:.*]] = prim.constant 4 :
  // CHECK:      aten.tensor(%{{.*}}, %[[LONG]]) : tensor<0xi64>
  // CHECK:      %[[ROWS:.*]] = prim.loop
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %row = prim.list(%i, %n) : !prim.list<!prim.int>
    // CHECK:      aten.tensor(%{{.*}}, %[[LONG]]) : tensor<2xi64>
    %longer = aten.append.t(%rows, %row) : !prim.list<!prim.list<!prim.int>>
    prim.yield(%true)
  })
  // CHECK:      %[[ROW:.*]] = aten.__getitem__.t(%[[ROWS]], %at)
  // CHECK-NEXT: aten._tensor_to_list(%[[ROW]])
  %taken = aten.__getitem__.t(%rows, %at) : !prim.list<!prim.int>
  return %taken : !prim.list<!prim.int>
}

// -----

// An element is a copy, so a write to it could not reach the list.
func.func @write_to_an_element(%x: tensor<2xf32>, %given_n: tensor<i64>) -> tensor<2xf32> {
  %true = prim.constant true : !prim.bool
  %zero = prim.constant 0 : !prim.int
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %boxes = prim.list() : !prim.list<!prim.object<"Box">>
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %box = prim.object(%x) {fields = ["item"]} : !prim.object<"Box">
    %longer = aten.append.t(%boxes, %box) : !prim.list<!prim.object<"Box">>
    prim.yield(%true)
  })
  %first = aten.__getitem__.t(%boxes, %zero) : !prim.object<"Box">
  // expected-error @below {{or in a list of varying length; copy it first}}
  prim.set_attr(%first, %x) {name = "item"}
  return %x : tensor<2xf32>
}

// -----

// Nor could one to the original.
func.func @write_to_the_original(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> tensor<2xf32> {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %box = prim.object(%x) {fields = ["item"]} : !prim.object<"Box">
  %boxes = prim.list() : !prim.list<!prim.object<"Box">>
  prim.if(%flag) ({
    %longer = aten.append.t(%boxes, %box) : !prim.list<!prim.object<"Box">>
    prim.yield()
  }, {
    prim.yield()
  })
  // expected-error @below {{or in a list of varying length; copy it first}}
  prim.set_attr(%box, %x) {name = "item"}
  return %x : tensor<2xf32>
}

// -----

func.func @another_label(%x: tensor<2xf32>, %given_n: tensor<i64>) -> tensor<2xf32> {
  %true = prim.constant true : !prim.bool
  %label = prim.constant "label" : !prim.str
  %other = prim.constant "other" : !prim.str
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %rows = prim.list() : !prim.list<!prim.tuple<!prim.tensor, !prim.str>>
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %row = prim.tuple(%x, %label) : !prim.tuple<!prim.tensor, !prim.str>
    %longer = aten.append.t(%rows, %row) : !prim.list<!prim.tuple<!prim.tensor, !prim.str>>
    prim.yield(%true)
  })
  %odd = prim.tuple(%x, %other) : !prim.tuple<!prim.tensor, !prim.str>
  // expected-error @below {{must be built alike}}
  %longest = aten.append.t(%rows, %odd) : !prim.list<!prim.tuple<!prim.tensor, !prim.str>>
  return %x : tensor<2xf32>
}

// -----

func.func @labels_that_differ(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.int {
  %label = prim.constant "label" : !prim.str
  %other = prim.constant "other" : !prim.str
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %row = prim.tuple(%x, %label) : !prim.tuple<!prim.tensor, !prim.str>
  %rows = prim.list(%row) : !prim.list<!prim.tuple<!prim.tensor, !prim.str>>
  // expected-error @below {{must be built alike}}
  prim.if(%flag) ({
    %odd = prim.tuple(%x, %other) : !prim.tuple<!prim.tensor, !prim.str>
    %longer = aten.append.t(%rows, %odd) : !prim.list<!prim.tuple<!prim.tensor, !prim.str>>
    prim.yield()
  }, {
    prim.yield()
  })
  %count = aten.len.t(%rows) : !prim.int
  return %count : !prim.int
}

// -----

func.func @returned(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.list<!prim.tuple<!prim.tensor, !prim.tensor>> {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %row = prim.tuple(%x, %x) : !prim.tuple<!prim.tensor, !prim.tensor>
  %rows = prim.list(%row) : !prim.list<!prim.tuple<!prim.tensor, !prim.tensor>>
  prim.if(%flag) ({
    %longer = aten.append.t(%rows, %row) : !prim.list<!prim.tuple<!prim.tensor, !prim.tensor>>
    prim.yield()
  }, {
    prim.yield()
  })
  // expected-error @unknown {{the model returns a list of varying length that holds tuples}}
  return %rows : !prim.list<!prim.tuple<!prim.tensor, !prim.tensor>>
}

// -----

// Two such lists join if their elements are built alike.
// CHECK-LABEL: @changed_in_a_branch(
func.func @changed_in_a_branch(%x: tensor<2xf32>, %given_n: tensor<i64>, %given_flag: tensor<i1>) -> !prim.tuple<!prim.tensor, !prim.int> {
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %rows = prim.list() : !prim.list<!prim.tuple<!prim.tensor, !prim.int>>
  // CHECK:      %[[TENSORS:.*]], %[[NUMBERS:.*]] = prim.loop
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %row = prim.tuple(%x, %i) : !prim.tuple<!prim.tensor, !prim.int>
    %longer = aten.append.t(%rows, %row) : !prim.list<!prim.tuple<!prim.tensor, !prim.int>>
    prim.yield(%true)
  })
  // CHECK:      prim.if(%flag)
  prim.if(%flag) ({
    // CHECK-NEXT: %[[NO_TENSORS:.*]] = prim.list() : !prim.list<tensor<2xf32>>
    // CHECK-NEXT: %[[NO_NUMBERS:.*]] = prim.list() : !prim.list<!prim.int>
    // CHECK-NEXT: prim.yield(%[[NO_TENSORS]], %[[NO_NUMBERS]])
    aten.clear.t(%rows)
    prim.yield()
  }, {
    // CHECK:      prim.yield(%[[TENSORS]], %[[NUMBERS]])
    prim.yield()
  })
  %last = aten.pop.t(%rows) : !prim.tuple<!prim.tensor, !prim.int>
  return %last : !prim.tuple<!prim.tensor, !prim.int>
}

// -----

// The tensor that holds them would round a float among ints.
func.func @another_kind_of_number(%given_n: tensor<i64>) -> !prim.int {
  %true = prim.constant true : !prim.bool
  %half = prim.constant 0.5 : !prim.float
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %rows = prim.list() : !prim.list<!prim.list<!prim.number>>
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %row = prim.list(%i) : !prim.list<!prim.number>
    %longer = aten.append.t(%rows, %row) : !prim.list<!prim.list<!prim.number>>
    prim.yield(%true)
  })
  %odd = prim.list(%half) : !prim.list<!prim.number>
  // expected-error @below {{must be built alike}}
  %longest = aten.append.t(%rows, %odd) : !prim.list<!prim.list<!prim.number>>
  return %n : !prim.int
}

// -----

// An older object that the same branch writes cannot be copied into the list.
func.func @written_where_it_is_added(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.int {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %box = prim.object(%a) {fields = ["item"]} : !prim.object<"Box">
  %boxes = prim.list() : !prim.list<!prim.object<"Box">>
  // expected-error @below {{must be built alike}}
  prim.if(%flag) ({
    %longer = aten.append.t(%boxes, %box) : !prim.list<!prim.object<"Box">>
    prim.set_attr(%box, %b) {name = "item"}
    prim.yield()
  }, {
    prim.yield()
  })
  %count = aten.len.t(%boxes) : !prim.int
  return %count : !prim.int
}

// -----

// An inner list of tensors is one list for each position.
// CHECK-LABEL: @lists_of_tensors(
func.func @lists_of_tensors(%a: tensor<2xf32>, %b: tensor<2xi64>, %given_n: tensor<i64>) -> !prim.list<!prim.tensor> {
  %true = prim.constant true : !prim.bool
  %n = aten.Int.Tensor(%given_n) : !prim.int
  %rows = prim.list() : !prim.list<!prim.list<!prim.tensor>>
  prim.loop(%n, %true) ({
  ^body(%i: !prim.int):
    %row = prim.list(%a, %b) : !prim.list<!prim.tensor>
    %longer = aten.append.t(%rows, %row) : !prim.list<!prim.list<!prim.tensor>>
    prim.yield(%true)
  })
  // CHECK:      }) : !prim.list<tensor<2xf32>>, !prim.list<tensor<2xi64>>
  %last = aten.pop.t(%rows) : !prim.list<!prim.tensor>
  return %last : !prim.list<!prim.tensor>
}

// -----

// Strings alone leave no list that could tell the length.
func.func @only_labels(%given_flag: tensor<i1>) -> !prim.int {
  %label = prim.constant "label" : !prim.str
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %labels = prim.list(%label) : !prim.list<!prim.str>
  // expected-error @below {{must be built alike}}
  prim.if(%flag) ({
    %longer = aten.append.t(%labels, %label) : !prim.list<!prim.str>
    prim.yield()
  }, {
    prim.yield()
  })
  %count = aten.len.t(%labels) : !prim.int
  return %count : !prim.int
}
