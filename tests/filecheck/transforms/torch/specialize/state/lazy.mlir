// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// State that is saved as None starts empty. Its fixed size tells whether a call has created it.
// CHECK-LABEL: @told_by_its_size(
func.func @told_by_its_size(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  // CHECK-SAME: %hidden: tensor<?x?xf32>) {{.*}} states = ["hidden"], defaults = [["hidden", #prim.dense<f32[0,0]
  %self = prim.object(%none) {fields = ["hidden"]} : !prim.module<"Net">
  prim.loaded(%self)
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: %[[WIDTH:.*]] = aten.size.int(%hidden, %[[ONE]])
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[IS_SET:.*]] = aten.ne.int(%[[WIDTH]], %[[ZERO]])
  // CHECK:      prim.if(%[[IS_SET]])
  // CHECK:      aten.view(%hidden, %{{.*}}) : tensor<?x3xf32>
  %hidden = prim.get_attr(%self) {name = "hidden"} : !prim.optional<!prim.tensor>
  %is_first = aten.__is__(%hidden, %none) : !prim.bool
  %y = prim.if(%is_first) ({
    prim.yield(%x)
  }, {
    prim.yield(%hidden)
  }) : !prim.tensor
  prim.set_attr(%self, %x) {name = "hidden"}
  return %y : !prim.tensor
}

// -----

// Without a fixed size, one more input tells. A call that leaves the state blank clears that flag.
// CHECK-LABEL: @told_by_a_flag(
func.func @told_by_a_flag(%x: tensor<?xf32, ["n"]>, %given_keep: tensor<i1>) -> tensor<?xf32, ["n"]> {
  %none = prim.constant none : !prim.none
  %keep = aten.Bool.Tensor(%given_keep) : !prim.bool
  // CHECK-SAME: states = ["last", "last.is_set"]
  %self = prim.object(%none) {fields = ["last"]} : !prim.module<"Net">
  prim.loaded(%self)
  %next = prim.if(%keep) ({
    prim.yield(%x)
  }, {
    prim.yield(%none)
  }) : !prim.optional<!prim.tensor>
  // CHECK:      %[[TRUE:.*]] = prim.constant true :
  // CHECK:      %[[EMPTY:.*]] = prim.constant [0] :
  // CHECK:      %[[FALSE:.*]] = prim.constant false :
  // CHECK:      aten.scalar_tensor(%[[TRUE]],
  // CHECK:      aten.zeros(%[[EMPTY]],
  // CHECK-NEXT: aten.scalar_tensor(%[[FALSE]],
  prim.set_attr(%self, %next) {name = "last"}
  return %x : tensor<?xf32, ["n"]>
}

// -----

// A tuple has an input for each part, and one size tells for them all.
// CHECK-LABEL: @parts(
func.func @parts(%x: tensor<2xf32>, %given_n: tensor<i64>) -> !prim.tuple<!prim.int, !prim.list<!prim.tensor>> {
  %none = prim.constant none : !prim.none
  %n = aten.Int.Tensor(%given_n) : !prim.int
  // CHECK-SAME: %0: tensor<i64>, %1: tensor<?xf32>) {{.*}} states = ["last.0", "last.1.0"]
  %self = prim.object(%none) {fields = ["last"]} : !prim.module<"Net">
  prim.loaded(%self)
  %last = prim.get_attr(%self) {name = "last"} : !prim.optional<!prim.tuple<!prim.int, !prim.list<!prim.tensor>>>
  %xs = prim.list(%x) : !prim.list<!prim.tensor>
  %next = prim.tuple(%n, %xs) : !prim.tuple<!prim.int, !prim.list<!prim.tensor>>
  prim.set_attr(%self, %next) {name = "last"}
  // CHECK:      aten.Int.Tensor(%0)
  %is_first = aten.__is__(%last, %none) : !prim.bool
  %earlier = prim.if(%is_first) ({
    prim.yield(%next)
  }, {
    prim.yield(%last)
  }) : !prim.tuple<!prim.int, !prim.list<!prim.tensor>>
  return %earlier : !prim.tuple<!prim.int, !prim.list<!prim.tensor>>
}

// -----

// An empty tensor is blank too, and may have another rank than what replaces it.
// CHECK-LABEL: @saved_empty(
func.func @saved_empty(%x: tensor<2x3xf32>) -> !prim.int {
  // CHECK-SAME: %rows: tensor<?x3xf32>) {{.*}} states = ["rows"]
  %saved = prim.constant #prim.dense<f32[0] []> {name = "rows"} : tensor<0xf32>
  %self = prim.object(%saved) {fields = ["rows"]} : !prim.module<"Net">
  prim.loaded(%self)
  %rows = prim.get_attr(%self) {name = "rows"} : !prim.tensor
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: aten.size.int(%rows, %[[ZERO]])
  %count = aten.numel(%rows) : !prim.int
  prim.set_attr(%self, %x) {name = "rows"}
  return %count : !prim.int
}

// -----

// ONNX has no complex inputs, so the state is held as pairs.
// CHECK-LABEL: @complex(
func.func @complex(%x: tensor<?x2xf32, ["n", ""]>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  // CHECK-SAME: %last: tensor<?x?xf32>)
  %self = prim.object(%none) {fields = ["last"]} : !prim.module<"Net">
  prim.loaded(%self)
  // CHECK:      aten.view_as_complex(%{{.*}}) : tensor<?xcomplex<f32>>
  %last = prim.get_attr(%self) {name = "last"} : !prim.optional<!prim.tensor>
  // CHECK-NEXT: %z = aten.view_as_complex(%x)
  %z = aten.view_as_complex(%x) : !prim.tensor
  %is_first = aten.__is__(%last, %none) : !prim.bool
  %earlier = prim.if(%is_first) ({
    prim.yield(%z)
  }, {
    prim.yield(%last)
  }) : !prim.tensor
  %y = aten.real(%earlier) : !prim.tensor
  // CHECK:      aten.view_as_real(%z)
  prim.set_attr(%self, %z) {name = "last"}
  return %y : !prim.tensor
}

// -----

func.func @list_of_varying_length(%x: tensor<?xf32, ["n"]>) -> !prim.bool {
  %none = prim.constant none : !prim.none
  %self = prim.object(%none) {fields = ["last"]} : !prim.module<"Net">
  prim.loaded(%self)
  %last = prim.get_attr(%self) {name = "last"} : !prim.optional<!prim.list<!prim.float>>
  %numbers = prim.to_list(%x) : !prim.list<!prim.float>
  prim.set_attr(%self, %numbers) {name = "last"}
  %is_first = aten.__is__(%last, %none) : !prim.bool
  // expected-error @unknown {{the attribute last is state, but it changes its type or structure}}
  return %is_first : !prim.bool
}

// -----

// Once it is created, a write to the list counts as a change of the state, whose length must stay.
func.func @created_list_that_grows(%x: tensor<2xf32>) -> tensor<2xf32> {
  %none = prim.constant none : !prim.none
  %self = prim.object(%none) {fields = ["rows"]} : !prim.module<"Net">
  prim.loaded(%self)
  %rows = prim.get_attr(%self) {name = "rows"} : !prim.optional<!prim.list<!prim.tensor>>
  %is_first = aten.__is__(%rows, %none) : !prim.bool
  // expected-error @below {{the attribute rows is state, but it changes its type or structure}}
  prim.if(%is_first) ({
    %new = prim.list(%x) : !prim.list<!prim.tensor>
    prim.set_attr(%self, %new) {name = "rows"}
    prim.yield()
  }, {
    %list = prim.narrow(%rows) : !prim.list<!prim.tensor>
    %longer = aten.append.t(%list, %x) : !prim.list<!prim.tensor>
    prim.yield()
  })
  return %x : tensor<2xf32>
}
