// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// What is the same on both sides is no result of the branch.
// CHECK-LABEL: @same_on_both_sides(
func.func @same_on_both_sides(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tuple<!prim.tensor, !prim.tensor> {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      %[[EITHER:.*]] = prim.if(%flag)
  // CHECK-NEXT: prim.yield(%a)
  // CHECK:      prim.yield(%b)
  %pair = prim.if(%flag) ({
    %first = prim.tuple(%a, %a) : !prim.tuple<!prim.tensor, !prim.tensor>
    prim.yield(%first)
  }, {
    %second = prim.tuple(%a, %b) : !prim.tuple<!prim.tensor, !prim.tensor>
    prim.yield(%second)
  }) : !prim.tuple<!prim.tensor, !prim.tensor>
  // CHECK:      return %a, %[[EITHER]] :
  return %pair : !prim.tuple<!prim.tensor, !prim.tensor>
}

// -----

// A size stays only if both sides have it.
// CHECK-LABEL: @sizes(
func.func @sizes(%a: tensor<?x2x3xf32, ["n", "", ""]>, %b: tensor<?x4x3xf32, ["n", "", ""]>, %given_flag: tensor<i1>) -> !prim.tensor {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      }) : tensor<?x?x3xf32, ["n", "", ""]>
  %y = prim.if(%flag) ({
    prim.yield(%a)
  }, {
    prim.yield(%b)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// An object that both sides make is made once, with a hole for what differs.
// CHECK-LABEL: @new_objects(
func.func @new_objects(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      %[[ITEM:.*]] = prim.if(%flag)
  %box = prim.if(%flag) ({
    %first = prim.object(%a) {fields = ["item"]} : !prim.object<"Box">
    prim.yield(%first)
  }, {
    %second = prim.object(%b) {fields = ["item"]} : !prim.object<"Box">
    prim.yield(%second)
  }) : !prim.object<"Box">
  %y = prim.get_attr(%box) {name = "item"} : !prim.tensor
  // CHECK:      return %[[ITEM]]
  return %y : !prim.tensor
}

// -----

// An older list stays itself, so a write through the result reaches one of the two.
// CHECK-LABEL: @older_lists(
func.func @older_lists(%a: tensor<2xf32>, %b: tensor<2xf32>, %new: tensor<2xf32>, %given_flag: tensor<i1>) -> (!prim.list<!prim.tensor>, !prim.list<!prim.tensor>) {
  %zero = prim.constant 0 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  %ys = prim.list(%b) : !prim.list<!prim.tensor>
  %either = prim.if(%flag) ({
    prim.yield(%xs)
  }, {
    prim.yield(%ys)
  }) : !prim.list<!prim.tensor>
  // CHECK:      %[[X:.*]], %[[Y:.*]] = prim.if(%flag)
  // CHECK-NEXT: prim.yield(%new, %b)
  // CHECK:      prim.yield(%a, %new)
  %changed = aten._set_item.t(%either, %zero, %new) : !prim.list<!prim.tensor>
  // CHECK:      return %[[X]], %[[Y]] :
  return %xs, %ys : !prim.list<!prim.tensor>, !prim.list<!prim.tensor>
}

// -----

// A new list in two places becomes two copies, so a write to one would not show in the other.
func.func @one_list_in_two_places(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.list<!prim.tensor> {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %first, %second = prim.if(%flag) ({
    %shared = prim.list(%x) : !prim.list<!prim.tensor>
    prim.yield(%shared, %shared)
  }, {
    %one = prim.list(%x) : !prim.list<!prim.tensor>
    %other = prim.list(%x) : !prim.list<!prim.tensor>
    prim.yield(%one, %other)
  }) : !prim.list<!prim.tensor>, !prim.list<!prim.tensor>
  // expected-error @below {{changes a list, dict or object that a branch or loop has put in two places}}
  aten.clear.t(%first)
  return %second : !prim.list<!prim.tensor>
}

// -----

// Lists of two lengths become a sequence, of what their elements have in common.
// CHECK-LABEL: @two_lengths(
func.func @two_lengths(%a: tensor<2x3xf32>, %b: tensor<4x3xf32>, %given_flag: tensor<i1>) -> !prim.list<!prim.tensor> {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  // CHECK:      prim.list(%a, %b)
  // CHECK:      prim.list(%a)
  // CHECK:      }) : !prim.list<tensor<?x3xf32>>
  prim.if(%flag) ({
    %longer = aten.append.t(%xs, %b) : !prim.list<!prim.tensor>
    prim.yield()
  }, {
    prim.yield()
  })
  return %xs : !prim.list<!prim.tensor>
}

// -----

func.func @two_lengths_and_dtypes(%a: tensor<2xf32>, %b: tensor<2xi64>, %given_flag: tensor<i1>) -> !prim.list<!prim.tensor> {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  // expected-error @below {{the elements of a list whose length varies at run time must be built alike}}
  prim.if(%flag) ({
    %longer = aten.append.t(%xs, %b) : !prim.list<!prim.tensor>
    prim.yield()
  }, {
    prim.yield()
  })
  return %xs : !prim.list<!prim.tensor>
}

// -----

func.func @two_sets_of_keys(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.dict<!prim.str, !prim.tensor> {
  %a = prim.constant "a" : !prim.str
  %b = prim.constant "b" : !prim.str
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %table = prim.dict(%a, %x) : !prim.dict<!prim.str, !prim.tensor>
  // expected-error @below {{which keys a dict has is known only at run time}}
  prim.if(%flag) ({
    aten._set_item.str(%table, %b, %x)
    prim.yield()
  }, {
    prim.yield()
  })
  return %table : !prim.dict<!prim.str, !prim.tensor>
}

// -----

// What ONNX cannot hold does no harm unless a result needs it.
// CHECK-LABEL: @two_sets_of_keys_unread(
func.func @two_sets_of_keys_unread(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> tensor<2xf32> {
  %a = prim.constant "a" : !prim.str
  %b = prim.constant "b" : !prim.str
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %table = prim.dict(%a, %x) : !prim.dict<!prim.str, !prim.tensor>
  prim.if(%flag) ({
    aten._set_item.str(%table, %b, %x)
    prim.yield()
  }, {
    prim.yield()
  })
  %count = aten.len.Dict_str(%table) : !prim.int
  // CHECK-NEXT: return %x :
  return %x : tensor<2xf32>
}

// -----

func.func @growing_rank(%x: tensor<2xf32>, %given_n: tensor<i64>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %zero = prim.constant 0 : !prim.int
  %n = aten.Int.Tensor(%given_n) : !prim.int
  // expected-error @below {{a value's dtype, rank or structure keeps changing at run time}}
  %y = prim.loop(%n, %true, %x) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    %next = aten.unsqueeze(%last, %zero) : !prim.tensor
    prim.yield(%true, %next)
  }) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// What follows from an op without a lowering has an open type, alone or in a list.
// CHECK-LABEL: @unknown_on_one_side(
func.func @unknown_on_one_side(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> (!prim.tensor, !prim.list<!prim.tensor>) {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %xs = prim.list() : !prim.list<!prim.tensor>
  // CHECK:      }) : !prim.tensor, !prim.list<!prim.tensor>
  %y = prim.if(%flag) ({
    %unknown = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
    %longer = aten.append.t(%xs, %unknown) : !prim.list<!prim.tensor>
    prim.yield(%unknown)
  }, {
    prim.yield(%x)
  }) : !prim.tensor
  return %y, %xs : !prim.tensor, !prim.list<!prim.tensor>
}

// -----

// Options of one kind share their place, whichever order each side has them in.
// CHECK-LABEL: @options_on_both_sides(
func.func @options_on_both_sides(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_p: tensor<i1>, %given_q: tensor<i1>) -> !prim.bool {
  %none = prim.constant none : !prim.none
  %p = aten.Bool.Tensor(%given_p) : !prim.bool
  %q = aten.Bool.Tensor(%given_q) : !prim.bool
  %first = prim.if(%q) ({
    prim.yield(%a)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  %second = prim.if(%q) ({
    prim.yield(%none)
  }, {
    prim.yield(%b)
  }) : !prim.optional<!prim.tensor>
  // CHECK:      %[[SWAPPED:.*]] = prim.constant [1, 0] :
  // CHECK-NEXT: prim.if(%p)
  // CHECK:      aten.__getitem__.t(%[[SWAPPED]],
  %either = prim.if(%p) ({
    prim.yield(%first)
  }, {
    prim.yield(%second)
  }) : !prim.optional<!prim.tensor>
  %is_none = aten.__is__(%either, %none) : !prim.bool
  return %is_none : !prim.bool
}

// -----

// Two lists that an inner branch told apart are both new to the outer one, and so join into one.
// CHECK-LABEL: @options_that_merge(
func.func @options_that_merge(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>, %given_p: tensor<i1>, %given_q: tensor<i1>) -> !prim.list<!prim.tensor> {
  %p = aten.Bool.Tensor(%given_p) : !prim.bool
  %q = aten.Bool.Tensor(%given_q) : !prim.bool
  // CHECK:      %[[Y:.*]] = prim.if(%p)
  %chosen = prim.if(%p) ({
    %xs = prim.list(%a) : !prim.list<!prim.tensor>
    %ys = prim.list(%b) : !prim.list<!prim.tensor>
    %either = prim.if(%q) ({
      prim.yield(%xs)
    }, {
      prim.yield(%ys)
    }) : !prim.list<!prim.tensor>
    // CHECK:      prim.yield(%a)
    // CHECK:      prim.yield(%b)
    prim.yield(%either)
  }, {
    %zs = prim.list(%c) : !prim.list<!prim.tensor>
    // CHECK:      prim.yield(%c)
    prim.yield(%zs)
  }) : !prim.list<!prim.tensor>
  // CHECK:      return %[[Y]] :
  return %chosen : !prim.list<!prim.tensor>
}

// -----

func.func @unknown_or_none(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.optional<!prim.tensor> {
  %none = prim.constant none : !prim.none
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // expected-error @below {{a value depends on an operator that cannot be lowered}}
  %y = prim.if(%flag) ({
    // expected-error @below {{rare::op has no lowering}}
    %unknown = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
    prim.yield(%unknown)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  return %y : !prim.optional<!prim.tensor>
}

// -----

// A program that looks specialized may take its lists for values, but not if it changes one.
// CHECK-LABEL: @older_lists_with_named_outputs(
func.func @older_lists_with_named_outputs(%a: tensor<2xf32>, %new: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor attributes {outputs = ["first"]} {
  %zero = prim.constant 0 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %xs = prim.list(%a) : !prim.list<!prim.tensor>
  %ys = prim.list(%a) : !prim.list<!prim.tensor>
  %either = prim.if(%flag) ({
    prim.yield(%xs)
  }, {
    prim.yield(%ys)
  }) : !prim.list<!prim.tensor>
  // CHECK:      %[[FIRST:.*]] = prim.if(%flag)
  // CHECK-NEXT: prim.yield(%new)
  %changed = aten._set_item.t(%either, %zero, %new) : !prim.list<!prim.tensor>
  %first = aten.__getitem__.t(%xs, %zero) : !prim.tensor
  // CHECK:      return %[[FIRST]] :
  return %first : !prim.tensor
}

// -----

// CHECK-LABEL: @named_tuples(
func.func @named_tuples(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tuple<"low": !prim.tensor, "high": !prim.tensor> {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK-SAME: outputs = ["low", "high"]
  %rising = prim.tuple(%a, %b) : !prim.tuple<"low": !prim.tensor, "high": !prim.tensor>
  %falling = prim.tuple(%b, %a) : !prim.tuple<"low": !prim.tensor, "high": !prim.tensor>
  %range = prim.if(%flag) ({
    prim.yield(%rising)
  }, {
    prim.yield(%falling)
  }) : !prim.tuple<"low": !prim.tensor, "high": !prim.tensor>
  return %range : !prim.tuple<"low": !prim.tensor, "high": !prim.tensor>
}
