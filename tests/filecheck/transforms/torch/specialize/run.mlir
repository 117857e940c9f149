// RUN: torchdown-opt %s -p specialize,specialize --split-input-file --verify-diagnostics | filecheck %s

// The pass runs twice here: what it leaves is a program that it takes again.

// The next value of an argument is not added a second time.
// CHECK-LABEL: @written_argument(
func.func @written_argument(%x: tensor<2xf32>) -> tensor<2xf32> {
  // CHECK-SAME: outputs = ["output", "x.next"]}
  %same = aten.relu_(%x) : !prim.tensor
  // CHECK:      return %x, %x :
  return %x : tensor<2xf32>
}

// -----

// CHECK-LABEL: @state(
func.func @state(%x: tensor<1xf32>) -> !prim.tensor {
  // CHECK-SAME: outputs = ["output", "last.next"], states = ["last"], defaults = [["last", #prim.dense<f32[1] [0.0]>]]}
  %saved = prim.constant #prim.dense<f32[1] [0.0]> {name = "last"} : tensor<1xf32>
  %self = prim.object(%saved) {fields = ["last"]} : !prim.module<"Net">
  prim.loaded(%self)
  %last = prim.get_attr(%self) {name = "last"} : !prim.tensor
  prim.set_attr(%self, %x) {name = "last"}
  // CHECK-NEXT: return %last, %x :
  return %last : !prim.tensor
}

// -----

// A list that has become one output stays one, though its length is known.
// CHECK-LABEL: @list_as_one_output(
builtin.module attributes {torchdown.specs = ["xs.0:f32[2]", "xs.1:f32[2]"]} {
  func.func @list_as_one_output(%xs: !prim.list<!prim.tensor>) -> !prim.tensor {
    // CHECK-SAME: outputs = ["output", "xs.next"]
    // CHECK-NEXT: %[[REST:.*]] = prim.list(%0)
    %last = aten.pop.t(%xs) : !prim.tensor
    // CHECK-NEXT: return %1, %[[REST]] :
    return %last : !prim.tensor
  }
}

// -----

// A tensor that leaves a branch under two names is still one tensor.
// CHECK-LABEL: @equal_results(
func.func @equal_results(%a: tensor<2xf32>, %b: tensor<2xf32>, %given_flag: tensor<i1>) -> (!prim.tensor, !prim.tensor) {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      %[[EITHER:.*]] = prim.if(%flag)
  %first, %second = prim.if(%flag) ({
    prim.yield(%a, %a)
  }, {
    prim.yield(%b, %b)
  }) : !prim.tensor, !prim.tensor
  // CHECK:      return %[[EITHER]], %[[EITHER]] :
  return %first, %second : !prim.tensor, !prim.tensor
}

// -----

// The ops that make outputs belong to the root module.
// CHECK-LABEL: @scopes(
func.func @scopes(%x: tensor<?xf32, ["n"]>) -> !prim.int {
  // CHECK-NEXT: aten.numel(%x) {scope = "Net/Counter[count]"}
  %n = aten.numel(%x) {scope = "Net/Counter[count]"} : !prim.int
  // CHECK:      aten.scalar_tensor({{.*}}) {scope = "Net"}
  return %n : !prim.int
}

// -----

// After an op that failed, the model's own checks may be misled, so that op is the one to report.
func.func @raises_after_a_failure(%x: tensor<2xf32>) -> !prim.tensor {
  %no_good = prim.constant "no good" : !prim.str
  // expected-error @below {{rare::op}}
  %y = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
  prim.raise(%no_good)
  return %y : !prim.tensor
}

// -----

// An op that only follows from it is not reported.
func.func @follows_from_a_failure(%x: tensor<2xf32>) -> !prim.tensor {
  %no_good = prim.constant "no good" : !prim.str
  // expected-error @below {{rare::op}}
  %y = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
  %z = aten.neg(%y) : !prim.tensor
  prim.raise(%no_good)
  return %z : !prim.tensor
}
