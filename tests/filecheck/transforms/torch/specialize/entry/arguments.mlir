// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A spec without a name takes the next argument that has none. Inputs come in the order of the specs.
// CHECK-LABEL: @by_name_and_position(
builtin.module attributes {torchdown.specs = ["y:i64[2]", "f32[n]"]} {
  func.func @by_name_and_position(%y: !prim.tensor, %x: !prim.tensor) -> (!prim.tensor, !prim.tensor) {
    // CHECK-SAME: %y: tensor<2xi64>, %x: tensor<?xf32, ["n"]>)
    return %x, %y : !prim.tensor, !prim.tensor
  }
}

// -----

// CHECK-LABEL: @numbers(
builtin.module attributes {torchdown.specs = ["n:i64[]", "scale:f32[]", "flag:bool[]", "any:f64[]"]} {
  func.func @numbers(%n: !prim.int, %scale: !prim.float, %flag: !prim.bool, %any: !prim.number) -> (!prim.int, !prim.float, !prim.bool, !prim.number) {
    // CHECK-NEXT: aten.Int.Tensor(%n)
    // CHECK-NEXT: aten.Float.Tensor(%scale)
    // CHECK-NEXT: aten.Bool.Tensor(%flag)
    // CHECK-NEXT: aten.item(%any) : !prim.float
    return %n, %scale, %flag, %any : !prim.int, !prim.float, !prim.bool, !prim.number
  }
}

// -----

// A list of numbers comes as one tensor. With a fixed size it has a known length.
// CHECK-LABEL: @lists_of_numbers(
builtin.module attributes {torchdown.specs = ["fixed:i64[2]", "varying:f64[n]"]} {
  func.func @lists_of_numbers(%fixed: !prim.list<!prim.int>, %varying: !prim.list<!prim.float>) -> (!prim.list<!prim.int>, !prim.list<!prim.float>) {
    // CHECK-SAME: outputs = ["output_0.0", "output_0.1", "output_1"]
    // CHECK-NEXT: %[[FIXED:.*]] = aten._tensor_to_list(%fixed)
    // CHECK:      %[[ONE:.*]] = prim.constant 1 :
    // CHECK-NEXT: aten.__getitem__.t(%[[FIXED]], %[[ONE]])
    // CHECK-NEXT: aten._tensor_to_list(%varying) : !prim.list<!prim.float>
    return %fixed, %varying : !prim.list<!prim.int>, !prim.list<!prim.float>
  }
}

// -----

// A dotted name reaches into a container. A key may have dots of its own.
// CHECK-LABEL: @containers(
builtin.module attributes {torchdown.specs = ["pair.high:f32[1]", "pair.low:f32[2]", "xs.0:f32[3]", "table.a.b:f32[4]"]} {
  func.func @containers(%pair: !prim.tuple<"low": !prim.tensor, "high": !prim.tensor>, %xs: !prim.optional<!prim.list<!prim.tensor>>, %table: !prim.dict<!prim.str, !prim.tensor>) -> (!prim.tuple<"low": !prim.tensor, "high": !prim.tensor>, !prim.optional<!prim.list<!prim.tensor>>, !prim.dict<!prim.str, !prim.tensor>) {
    // CHECK-SAME: -> (tensor<2xf32>, tensor<1xf32>, tensor<3xf32>, tensor<4xf32>)
    // CHECK-SAME: outputs = ["output_0.low", "output_0.high", "output_1.0", "output_2.a.b"]
    return %pair, %xs, %table : !prim.tuple<"low": !prim.tensor, "high": !prim.tensor>, !prim.optional<!prim.list<!prim.tensor>>, !prim.dict<!prim.str, !prim.tensor>
  }
}

// -----

// CHECK-LABEL: @number_as_a_key(
builtin.module attributes {torchdown.specs = ["table.7:f32[2]"]} {
  func.func @number_as_a_key(%table: !prim.dict<!prim.int, !prim.tensor>) -> !prim.tensor {
    %seven = prim.constant 7 : !prim.int
    // CHECK-NEXT: return %0 :
    %y = aten.__getitem__.Dict_int(%table, %seven) : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

// A frozen value takes the type of its argument.
// CHECK-LABEL: @frozen(
builtin.module attributes {torchdown.specs = ["scale=2", "sizes=[3,4]", "pair=(5,'a')", "bias=6", "mask=None", "place='cuda:1'"]} {
  func.func @frozen(%scale: !prim.float, %sizes: !prim.list<!prim.int>, %pair: !prim.tuple<!prim.int, !prim.str>, %bias: !prim.tensor, %mask: !prim.optional<!prim.tensor>, %place: !prim.device) -> !prim.tensor {
    %one = prim.constant 1 : !prim.int
    %kind = prim.type(%place) : !prim.str
    %second = prim.tuple_index(%pair, %one) : !prim.str
    // CHECK-NEXT: %[[SIX:.*]] = prim.constant 6 :
    // CHECK-NEXT: %[[BIAS:.*]] = aten.tensor.int(%[[SIX]])
    // CHECK-NEXT: %[[FLOAT_TWO:.*]] = prim.constant 2.0 :
    // CHECK-NEXT: %[[THREE_FOUR:.*]] = prim.constant [3, 4] :
    // CHECK-NEXT: %[[A:.*]] = prim.constant "a" :
    // CHECK-NEXT: %[[NONE:.*]] = prim.constant none :
    // CHECK-NEXT: %[[CUDA:.*]] = prim.constant "cuda" :
    // CHECK-NEXT: prim.custom(%[[FLOAT_TWO]], %[[THREE_FOUR]], %[[A]], %[[BIAS]], %[[NONE]], %[[CUDA]])
    %y = prim.custom(%scale, %sizes, %second, %bias, %mask, %kind) {operator = "test::show"} : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

// CHECK-LABEL: @defaults(
builtin.module attributes {torchdown.specs = ["given=3"]} {
  func.func @defaults(%given: !prim.int, %left_out: !prim.int) -> !prim.tensor {
    %one = prim.constant 1 : !prim.int
    %two = prim.constant 2 : !prim.int
    %first = prim.default(%given, %one) : !prim.int
    %second = prim.default(%left_out, %two) : !prim.int
    // CHECK-NEXT: prim.constant [3, 2]
    %both = prim.list(%first, %second) : !prim.list<!prim.int>
    %y = prim.custom(%both) {operator = "test::show"} : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.specs = ["n=3"]} {
  func.func @exported_for_one_value(%n: !prim.int) -> !prim.int {
    %one = prim.constant 1 : !prim.int
    // expected-error @unknown {{the model was exported for n=1, and takes no other value}}
    %fixed = prim.default(%n, %one) {fixed = true} : !prim.int
    return %fixed : !prim.int
  }
}

// -----

// All that is missing is named at once, with a spec to start from.
func.func @missing(%x: !prim.tensor, %n: !prim.int, %mask: !prim.optional<!prim.tensor>, %sizes: !prim.list<!prim.int>, %rows: !prim.list<!prim.tuple<!prim.tensor, !prim.tensor>>, %table: !prim.dict<!prim.str, !prim.float>) -> !prim.tensor {
  // expected-error @unknown {{the file does not record the types of some arguments}}
  return %x : !prim.tensor
}

// -----

builtin.module attributes {torchdown.specs = ["rows:f32[2]"]} {
  func.func @tensor_for_a_container(%rows: !prim.list<!prim.dict<!prim.str, !prim.tuple<!prim.int, !prim.tensor>>>) -> !prim.list<!prim.dict<!prim.str, !prim.tuple<!prim.int, !prim.tensor>>> {
    // expected-error @unknown {{the argument 'rows' cannot be a f32[2]; write it like rows.0.KEY.0=1}}
    return %rows : !prim.list<!prim.dict<!prim.str, !prim.tuple<!prim.int, !prim.tensor>>>
  }
}

// -----

builtin.module attributes {torchdown.specs = ["n:f32[]"]} {
  func.func @float_for_an_int(%n: !prim.int) -> !prim.int {
    // expected-error @unknown {{the argument 'n' cannot be a f32[]; write it like n=1}}
    return %n : !prim.int
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x='text'"]} {
  func.func @text_for_a_tensor(%x: !prim.tensor) -> !prim.tensor {
    // expected-error @unknown {{'x' cannot be 'text'; write it like x:f32[batch,SIZE]}}
    return %x : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:complex64[2]"]} {
  func.func @complex_input(%x: !prim.tensor) -> !prim.tensor {
    // expected-error @unknown {{cannot take the complex input 'x'}}
    return %x : !prim.tensor
  }
}

// -----

// An exported program holds only for what it has recorded.
builtin.module attributes {torchdown.specs = ["x:f16[2]"]} {
  func.func @another_dtype(%x: tensor<2xf32>) -> tensor<2xf32> {
    // expected-error @unknown {{the argument 'x' was exported as f32[2], and cannot be f16[2]}}
    return %x : tensor<2xf32>
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2,n]"]} {
  func.func @another_size(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
    // expected-error @unknown {{dimension 1 of 'x' was fixed to 3 when the model was exported; write 3 for n}}
    return %x : tensor<2x3xf32>
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2]", "y:f32[3]"]} {
  func.func @one_symbol_for_two_sizes(%x: tensor<?xf32, ["n"]>, %y: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
    // expected-error @unknown {{dimension 0 of 'y' must be 2, like that of 'x'}}
    return %x : tensor<?xf32, ["n"]>
  }
}

// -----

// What the file records fills in for a spec that is left out.
// CHECK-LABEL: @recorded(
builtin.module attributes {torchdown.specs = ["x:f32[5]"], torchdown.recorded = ["x:f32[2]", "y:f32[3]"]} {
  func.func @recorded(%x: !prim.tensor, %y: !prim.tensor) -> (!prim.tensor, !prim.tensor) {
    // CHECK-SAME: %x: tensor<5xf32>, %y: tensor<3xf32>)
    return %x, %y : !prim.tensor, !prim.tensor
  }
}

// -----

// An argument whose name an old tracer has lost takes that of a spec.
// CHECK-LABEL: @nameless(
builtin.module attributes {torchdown.specs = ["image:f32[2]"]} {
  func.func @nameless(%x: !prim.tensor) -> !prim.tensor attributes {inputs = ["argument_1"], nameless = ["argument_1"]} {
    // CHECK-SAME: {inputs = ["image"], outputs = ["output"]}
    return %x : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.specs = ["f32[2]", "f32[2]", "f32[2]"]} {
  func.func @too_many_specs(%pair: !prim.tuple<!prim.tensor, !prim.tensor>) -> !prim.tuple<!prim.tensor, !prim.tensor> {
    // expected-error @unknown {{there are more input specs than arguments, which are: pair.0, pair.1}}
    return %pair : !prim.tuple<!prim.tensor, !prim.tensor>
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2]", "x:f32[3]"]} {
  func.func @two_specs_for_one(%x: !prim.tensor) -> !prim.tensor {
    // expected-error @unknown {{there are two input specs for 'x'}}
    return %x : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2]", "totl:f32[1]"]} {
  func.func @misspelt(%x: !prim.tensor) -> !prim.tensor {
    %total = prim.constant #prim.dense<f32[1] [0.0]> {name = "total"} : tensor<1xf32>
    %self = prim.object(%total) {fields = ["total"]} : !prim.module<"Net">
    prim.loaded(%self)
    // expected-error @unknown {{no argument or attribute is called 'totl'; the arguments are x, and among the attributes are total}}
    return %x : !prim.tensor
  }
}

// -----

// CHECK-LABEL: @the_value_that_was_exported(
builtin.module attributes {torchdown.specs = ["n=1"]} {
  func.func @the_value_that_was_exported(%n: !prim.int) -> !prim.int {
    %one = prim.constant 1 : !prim.int
    // CHECK-NEXT: prim.constant 1 :
    %fixed = prim.default(%n, %one) {fixed = true} : !prim.int
    return %fixed : !prim.int
  }
}

// -----

// A spec for a member takes the argument, so one without a name goes to the next.
// CHECK-LABEL: @position_after_a_member(
builtin.module attributes {torchdown.specs = ["xs.0:f32[2]", "f32[3]"]} {
  func.func @position_after_a_member(%xs: !prim.list<!prim.tensor>, %y: !prim.tensor) -> (!prim.list<!prim.tensor>, !prim.tensor) {
    // CHECK-SAME: inputs = ["xs.0", "y"]
    return %xs, %y : !prim.list<!prim.tensor>, !prim.tensor
  }
}
