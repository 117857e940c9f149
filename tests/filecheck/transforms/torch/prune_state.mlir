// RUN: torchdown-opt %s -p prune-state --split-input-file | filecheck %s

// `calls` only feeds itself. `older` reaches the result on the next call, through `old`.
// CHECK:      @main(%old: tensor<f32>, %older: tensor<f32>)
// CHECK-SAME: outputs = ["output", "old.next", "older.next"], states = ["old", "older"]
// CHECK-NOT:  aten.exp
func.func @main(%old: tensor<f32>, %older: tensor<f32>, %calls: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) attributes {
  inputs = ["old", "older", "calls"], outputs = ["output", "old.next", "older.next", "calls.next"], states = ["old", "older", "calls"],
  defaults = [["old", #prim.dense<f32[] [0.0]>], ["older", #prim.dense<f32[] [0.0]>], ["calls", #prim.dense<f32[] [0.0]>]]
} {
  %more = aten.exp(%calls) : tensor<f32>
  return %old, %older, %older, %more : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}

// -----

// State without a default has a spec, so the user expects it.
// CHECK: outputs = ["output", "calls.next"]
func.func @main(%x: tensor<f32>, %calls: tensor<f32>) -> (tensor<f32>, tensor<f32>) attributes {
  inputs = ["x", "calls"], outputs = ["output", "calls.next"], states = ["calls"]
} {
  return %x, %calls : tensor<f32>, tensor<f32>
}

// -----

// Nothing has written `x` or the constant after all. `cache` is written, and stays an output though it is no state.
// CHECK:      @main(%x: tensor<f32>, %cache: tensor<f32>)
// CHECK-SAME: inputs = ["x", "cache"], outputs = ["output", "cache.next"]}
// CHECK-NEXT: prim.constant #prim.dense<f32[] [2.0]> {name = "constant_0"}
func.func @main(%x: tensor<f32>, %cache: tensor<f32>, %table: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) attributes {
  inputs = ["x", "cache", "constant_0"], outputs = ["output", "x.next", "cache.next", "constant_0.next"], states = ["constant_0"],
  defaults = [["constant_0", #prim.dense<f32[] [2.0]>]]
} {
  %y = aten.mul.Tensor(%x, %table) : tensor<f32>
  return %y, %x, %y, %table : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}

// -----

// A check reads `calls`, so it stays.
// CHECK-LABEL: @checked(
func.func @checked(%x: tensor<f32>, %calls: tensor<f32>) -> (tensor<f32>, tensor<f32>) attributes {inputs = ["x", "calls"], outputs = ["output", "calls.next"], states = ["calls"], defaults = [["calls", #prim.dense<f32[] [1.0]>]]} {
  %one = prim.constant 1 : !prim.int
  // CHECK-SAME: outputs = ["output", "calls.next"], states = ["calls"], defaults = [["calls",
  %holds = aten.Bool.Tensor(%calls) : !prim.bool
  prim.check(%holds) {message = "used up"}
  %fewer = aten.sub.Scalar(%calls, %one) : tensor<f32>
  return %x, %fewer : tensor<f32>, tensor<f32>
}

// -----

// A traced constant that is written is state like any other.
// CHECK-LABEL: @written_constant(
func.func @written_constant(%x: tensor<f32>, %total: tensor<f32>) -> (tensor<f32>, tensor<f32>) attributes {inputs = ["x", "constant_0"], outputs = ["output", "constant_0.next"], states = ["constant_0"], defaults = [["constant_0", #prim.dense<f32[] [1.0]>]]} {
  // CHECK-SAME: outputs = ["output", "constant_0.next"], states = ["constant_0"]
  // CHECK-NEXT: %sum = aten.add.Tensor(%total, %x)
  %sum = aten.add.Tensor(%total, %x) : tensor<f32>
  return %sum, %sum : tensor<f32>, tensor<f32>
}

// -----

// With its last piece of state, a function loses the attributes that list it.
// CHECK-LABEL: @only_a_counter(
func.func @only_a_counter(%x: tensor<f32>, %calls: tensor<f32>) -> (tensor<f32>, tensor<f32>) attributes {inputs = ["x", "calls"], outputs = ["output", "calls.next"], states = ["calls"], defaults = [["calls", #prim.dense<f32[] [0.0]>]]} {
  %one = prim.constant 1 : !prim.int
  // CHECK-SAME: %x: tensor<f32>) -> tensor<f32> attributes {inputs = ["x"], outputs = ["output"]}
  %more = aten.add.Scalar(%calls, %one) : tensor<f32>
  // CHECK-NEXT: return %x :
  return %x, %more : tensor<f32>, tensor<f32>
}
