// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// `test::show` has no lowering, so its operands stay to be seen.

// A bool is no int in TorchScript.
// CHECK-LABEL: @type_of_plain_values(
func.func @type_of_plain_values(%x: tensor<2xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %half = prim.constant 0.5 : !prim.float
  %is_tensor = prim.isinstance(%x) {types = [!prim.int, !prim.tensor]} : !prim.bool
  %is_optional = prim.isinstance(%none) {types = [!prim.optional<!prim.tensor>]} : !prim.bool
  %is_int = prim.isinstance(%true) {types = [!prim.int]} : !prim.bool
  %is_number = prim.isinstance(%half) {types = [!prim.number]} : !prim.bool
  // CHECK:      prim.constant [true, true, false, true]
  %answers = prim.list(%is_tensor, %is_optional, %is_int, %is_number) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// An empty list or dict has only its declared type to tell by.
// CHECK-LABEL: @type_of_empty_containers(
func.func @type_of_empty_containers() -> !prim.tensor {
  %xs = prim.list() : !prim.list<!prim.int>
  %d = prim.dict() : !prim.dict<!prim.str, !prim.int>
  %of_ints = prim.isinstance(%xs) {types = [!prim.optional<!prim.list<!prim.int>>]} : !prim.bool
  %of_tensors = prim.isinstance(%xs) {types = [!prim.list<!prim.tensor>]} : !prim.bool
  %to_anything = prim.isinstance(%d) {types = [!prim.dict<!prim.str, !prim.any>]} : !prim.bool
  %to_floats = prim.isinstance(%d) {types = [!prim.dict<!prim.str, !prim.float>]} : !prim.bool
  // CHECK:      prim.constant [true, false, true, false]
  %answers = prim.list(%of_ints, %of_tensors, %to_anything, %to_floats) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Inside a tuple, the contents tell.
// CHECK-LABEL: @type_of_nested_values(
func.func @type_of_nested_values(%x: tensor<2xf32>) -> !prim.tensor {
  %x_text = prim.constant "x" : !prim.str
  %xs = prim.list(%x) : !prim.list<!prim.tensor>
  %d = prim.dict(%x_text, %x) : !prim.dict<!prim.str, !prim.tensor>
  %box = prim.object(%x) {fields = ["item"]} : !prim.object<"Box">
  %all = prim.tuple(%xs, %d, %box) : !prim.tuple<!prim.list<!prim.tensor>, !prim.dict<!prim.str, !prim.tensor>, !prim.object<"Box">>
  %fits = prim.isinstance(%all) {types = [!prim.tuple<!prim.list<!prim.tensor>, !prim.dict<!prim.str, !prim.tensor>, !prim.object<"Box">>]} : !prim.bool
  %other_list = prim.isinstance(%all) {types = [!prim.tuple<!prim.list<!prim.int>, !prim.any, !prim.any>]} : !prim.bool
  %other_dict = prim.isinstance(%all) {types = [!prim.tuple<!prim.any, !prim.dict<!prim.int, !prim.tensor>, !prim.any>]} : !prim.bool
  %other_class = prim.isinstance(%all) {types = [!prim.tuple<!prim.any, !prim.any, !prim.object<"Bag">>]} : !prim.bool
  %shorter = prim.isinstance(%all) {types = [!prim.tuple<!prim.any, !prim.any>]} : !prim.bool
  // CHECK:      prim.constant [true, false, false, false, false]
  %answers = prim.list(%fits, %other_list, %other_dict, %other_class, %shorter) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @unwrap(
func.func @unwrap(%x: tensor<2xf32>) -> !prim.tensor {
  %box = prim.object(%x) {fields = ["item"]} : !prim.object<"Box">
  %optional = prim.get_attr(%box) {name = "item"} : !prim.optional<!prim.tensor>
  %y = aten._unwrap_optional(%optional) : !prim.tensor
  // CHECK-NEXT: return %x :
  return %y : !prim.tensor
}

// -----

func.func @unwrap_none() -> !prim.tensor {
  %none = prim.constant none : !prim.none
  // expected-error @below {{unwraps an optional that is None}}
  %y = aten._unwrap_optional(%none) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Narrowing picks the tensor, with no further branch.
// CHECK-LABEL: @narrow_to_one_option(
func.func @narrow_to_one_option(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %optional = prim.if(%flag) ({
    prim.yield(%x)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  %tensor = prim.narrow(%optional) : !prim.tensor
  // CHECK-NEXT: aten.neg(%x)
  %y = aten.neg(%tensor) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Both ranks are tensors, so both remain.
// CHECK-LABEL: @narrow_to_all_options(
func.func @narrow_to_all_options(%vector: tensor<2xf32>, %matrix: tensor<2x2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %either = prim.if(%flag) ({
    prim.yield(%vector)
  }, {
    prim.yield(%matrix)
  }) : !prim.optional<!prim.tensor>
  %tensor = prim.narrow(%either) : !prim.tensor
  // CHECK:      aten.sum(%{{.*}}) : tensor<f32>
  // CHECK:      aten.sum(%{{.*}}) : tensor<f32>
  %y = aten.sum(%tensor) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Of three options, the two that are tensors remain.
// CHECK-LABEL: @narrow_to_some_options(
func.func @narrow_to_some_options(%vector: tensor<2xf32>, %matrix: tensor<2x2xf32>, %given_flag: tensor<i1>, %given_present: tensor<i1>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %present = aten.Bool.Tensor(%given_present) : !prim.bool
  %optional = prim.if(%present) ({
    %either = prim.if(%flag) ({
      prim.yield(%vector)
    }, {
      prim.yield(%matrix)
    }) : !prim.tensor
    prim.yield(%either)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  %tensor = prim.narrow(%optional) : !prim.tensor
  // CHECK:      aten.sum(%{{.*}}) : tensor<f32>
  // CHECK:      aten.sum(%{{.*}}) : tensor<f32>
  // CHECK-NOT:  aten.sum
  %y = aten.sum(%tensor) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Of a union, the elements tell which list it is. A list of ints is no list of optional ones.
// CHECK-LABEL: @member_of_a_union(
func.func @member_of_a_union(%x: tensor<2xf32>) -> !prim.tensor {
  %one = prim.constant 1 : !prim.int
  %true = prim.constant true : !prim.bool
  %xs = prim.list(%x) : !prim.list<!prim.tensor>
  %ints = prim.list(%one) : !prim.list<!prim.int>
  %either = prim.if(%true) ({
    prim.yield(%xs)
  }, {
    prim.yield(%ints)
  }) : !prim.union<[!prim.list<!prim.tensor>, !prim.list<!prim.int>]>
  %of_tensors = prim.isinstance(%either) {types = [!prim.list<!prim.tensor>]} : !prim.bool
  %of_ints = prim.isinstance(%either) {types = [!prim.list<!prim.int>]} : !prim.bool
  %of_optionals = prim.isinstance(%ints) {types = [!prim.list<!prim.optional<!prim.int>>]} : !prim.bool
  // CHECK-NEXT: prim.constant [true, false, false]
  %answers = prim.list(%of_tensors, %of_ints, %of_optionals) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @empty_member_of_a_union() -> !prim.bool {
  %one = prim.constant 1 : !prim.int
  %true = prim.constant true : !prim.bool
  %xs = prim.list() : !prim.list<!prim.tensor>
  %ints = prim.list(%one) : !prim.list<!prim.int>
  %either = prim.if(%true) ({
    prim.yield(%xs)
  }, {
    prim.yield(%ints)
  }) : !prim.union<[!prim.list<!prim.tensor>, !prim.list<!prim.int>]>
  // expected-error @below {{tests the type of a list or dict that is empty or may be}}
  %of_ints = prim.isinstance(%either) {types = [!prim.list<!prim.int>]} : !prim.bool
  return %of_ints : !prim.bool
}

// -----

// Inside a tuple, a value that may be None has the optional type.
// CHECK-LABEL: @optional_in_a_tuple(
func.func @optional_in_a_tuple(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %maybe = prim.if(%flag) ({
    prim.yield(%x)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  %single = prim.tuple(%maybe) : !prim.tuple<!prim.optional<!prim.tensor>>
  %fits = prim.isinstance(%single) {types = [!prim.tuple<!prim.optional<!prim.tensor>>]} : !prim.bool
  %is_int = prim.isinstance(%single) {types = [!prim.tuple<!prim.int>]} : !prim.bool
  // CHECK-NEXT: prim.constant [true, false]
  %answers = prim.list(%fits, %is_int) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// No run narrows None to a tensor, so that side goes.
// CHECK-LABEL: @narrow_none(
func.func @narrow_none(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %none = prim.constant none : !prim.none
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %maybe = prim.if(%true) ({
    prim.yield(%none)
  }, {
    prim.yield(%x)
  }) : !prim.optional<!prim.tensor>
  %y = prim.if(%flag) ({
    %never = prim.narrow(%maybe) : !prim.tensor
    prim.yield(%never)
  }, {
    prim.yield(%x)
  }) : !prim.tensor
  // CHECK-NEXT: return %x :
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @narrow_a_plain_tensor(
func.func @narrow_a_plain_tensor(%x: tensor<2xf32>) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %none = prim.constant none : !prim.none
  %maybe = prim.if(%true) ({
    prim.yield(%x)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  %y = prim.narrow(%maybe) : !prim.tensor
  // CHECK-NEXT: return %x :
  return %y : !prim.tensor
}

// -----

// `isinstance(xs, list)` holds for a list of anything, but not for a dict.
// CHECK-LABEL: @any_list(
func.func @any_list() -> !prim.tensor {
  %xs = prim.list() : !prim.list<!prim.tensor>
  %table = prim.dict() : !prim.dict<!prim.str, !prim.int>
  %of_list = prim.isinstance(%xs) {types = [!prim.list<!prim.any>]} : !prim.bool
  %of_dict = prim.isinstance(%table) {types = [!prim.list<!prim.any>]} : !prim.bool
  // CHECK-NEXT: prim.constant [true, false]
  %answers = prim.list(%of_list, %of_dict) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}
