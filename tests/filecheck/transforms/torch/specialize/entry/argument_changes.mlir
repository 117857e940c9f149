// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A member that is replaced or written comes back, and a new one after the others. The rest do not.
// CHECK-LABEL: @members(
builtin.module attributes {torchdown.specs = ["table.a:f32[2]", "table.b:f32[2]", "table.c:f32[2]", "x:f32[2]"]} {
  func.func @members(%table: !prim.dict<!prim.str, !prim.tensor>, %x: !prim.tensor) -> !prim.tensor {
    %new = prim.constant "new" : !prim.str
    %c = prim.constant "c" : !prim.str
    %a_value = prim.constant "a" : !prim.str
    // CHECK-SAME: outputs = ["output", "table.a.next", "table.c.next", "table.new.next", "x.next"]
    aten._set_item.str(%table, %new, %x)
    aten._set_item.str(%table, %c, %x)
    %a = aten.__getitem__.Dict_str(%table, %a_value) : !prim.tensor
    %written = aten.relu_(%a) : !prim.tensor
    %same = aten.relu_(%x) : !prim.tensor
    return %x : !prim.tensor
  }
}

// -----

// CHECK-LABEL: @member_of_a_named_tuple(
builtin.module attributes {torchdown.specs = ["pair.low:f32[2]", "pair.high:f32[2]"]} {
  func.func @member_of_a_named_tuple(%pair: !prim.tuple<"low": !prim.tensor, "high": !prim.tensor>) -> !prim.tensor {
    %one = prim.constant 1 : !prim.int
    // CHECK-SAME: outputs = ["output", "pair.high.next"]
    %high = prim.tuple_index(%pair, %one) : !prim.tensor
    %same = aten.relu_(%high) : !prim.tensor
    return %high : !prim.tensor
  }
}

// -----

// CHECK-LABEL: @changed_shape(
func.func @changed_shape(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  // CHECK-SAME: outputs = ["output", "x.next"]
  %same = aten.t_(%x) : !prim.tensor
  return %x : tensor<2x3xf32>
}

// -----

// A list of numbers goes back as it came, in one tensor, unless it ends as it began.
// CHECK-LABEL: @lists_of_numbers(
builtin.module attributes {torchdown.specs = ["sizes:i32[1]", "same:i64[1]"]} {
  func.func @lists_of_numbers(%sizes: !prim.list<!prim.int>, %same: !prim.list<!prim.int>) -> !prim.int {
    // CHECK-SAME: outputs = ["output", "sizes.next"]
    %last = aten.pop.t(%same) : !prim.int
    %restored = aten.append.t(%same, %last) : !prim.list<!prim.int>
    // CHECK:      aten.tensor(%{{.*}}) : tensor<2xi32>
    %longer = aten.append.t(%sizes, %last) : !prim.list<!prim.int>
    return %last : !prim.int
  }
}

// -----

// A list that has shrunk comes back whole.
// CHECK-LABEL: @shrunk(
builtin.module attributes {torchdown.specs = ["xs.0:f32[2]", "xs.1:f32[3]", "xs.2:f32[4]"]} {
  func.func @shrunk(%xs: !prim.list<!prim.tensor>) -> !prim.tensor {
    // CHECK-SAME: outputs = ["output", "xs.next"]
    // CHECK-NEXT: prim.list(%0, %1) : !prim.list<tensor<?xf32>>
    %last = aten.pop.t(%xs) : !prim.tensor
    return %last : !prim.tensor
  }
}

// -----

// CHECK-LABEL: @varying_length(
builtin.module attributes {torchdown.specs = ["xs.0:f32[2]", "flag:bool[]"]} {
  func.func @varying_length(%xs: !prim.list<!prim.tensor>, %flag: !prim.bool) -> !prim.tensor {
    %zero = prim.constant 0 : !prim.int
    // CHECK-SAME: -> (tensor<2xf32>, !prim.list<tensor<2xf32>>) {{.*}} outputs = ["output", "xs.next"]
    %first = aten.__getitem__.t(%xs, %zero) : !prim.tensor
    prim.if(%flag) ({
      %longer = aten.append.t(%xs, %first) : !prim.list<!prim.tensor>
      prim.yield()
    }, {
      prim.yield()
    })
    return %first : !prim.tensor
  }
}

// -----

// What is frozen starts afresh in each call.
// CHECK-LABEL: @frozen(
builtin.module attributes {torchdown.specs = ["x:f32[2]", "sizes=[1]"]} {
  func.func @frozen(%x: !prim.tensor, %sizes: !prim.list<!prim.int>) -> !prim.tensor {
    %two = prim.constant 2 : !prim.int
    // CHECK-SAME: outputs = ["output"]
    %longer = aten.append.t(%sizes, %two) : !prim.list<!prim.int>
    return %x : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.specs = ["xs.0:f32[2]", "xs.1:i64[2]", "xs.2:f32[2]"]} {
  func.func @shrunk_to_unlike_tensors(%xs: !prim.list<!prim.tensor>) -> !prim.tensor {
    %last = aten.pop.t(%xs) : !prim.tensor
    // expected-error @unknown {{changes the argument 'xs' in a way that no output can show: it removes members}}
    return %last : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.specs = ["table.a:f32[2]"]} {
  func.func @removed_key(%table: !prim.dict<!prim.str, !prim.tensor>) -> !prim.tensor {
    %a_value = prim.constant "a" : !prim.str
    %a = aten.pop.Dict_str(%table, %a_value) : !prim.tensor
    // expected-error @unknown {{changes the argument 'table' in a way that no output can show: it removes members}}
    return %a : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.specs = ["xs.0:f32[2]"]} {
  func.func @replaced_by_none(%xs: !prim.list<!prim.optional<!prim.tensor>>) -> !prim.optional<!prim.tensor> {
    %zero = prim.constant 0 : !prim.int
    %none = prim.constant none : !prim.none
    %first = aten.__getitem__.t(%xs, %zero) : !prim.optional<!prim.tensor>
    %same = aten._set_item.t(%xs, %zero, %none) : !prim.list<!prim.optional<!prim.tensor>>
    // expected-error @unknown {{changes the argument 'xs.0' in a way that no output can show: it leaves nothing in it}}
    return %first : !prim.optional<!prim.tensor>
  }
}

// -----

builtin.module attributes {torchdown.specs = ["xs.0:f32[2]"]} {
  func.func @given_a_string(%xs: !prim.list<!prim.any>) -> !prim.any {
    %zero = prim.constant 0 : !prim.int
    %text = prim.constant "text" : !prim.str
    %first = aten.__getitem__.t(%xs, %zero) : !prim.any
    %longer = aten.append.t(%xs, %text) : !prim.list<!prim.any>
    // expected-error @unknown {{it gives it a value that ONNX cannot hold}}
    // expected-error @unknown {{the model returns 'text'}}
    return %first : !prim.any
  }
}

// -----

builtin.module attributes {torchdown.specs = ["rows.0:i64[2]"]} {
  func.func @numbers_replaced_by_none(%rows: !prim.list<!prim.optional<!prim.list<!prim.int>>>) -> !prim.int {
    %zero = prim.constant 0 : !prim.int
    %none = prim.constant none : !prim.none
    %same = aten._set_item.t(%rows, %zero, %none) : !prim.list<!prim.optional<!prim.list<!prim.int>>>
    // expected-error @unknown {{changes the argument 'rows.0' in a way that no output can show: it replaces it with a value of another kind}}
    return %zero : !prim.int
  }
}
