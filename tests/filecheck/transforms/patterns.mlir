// RUN: torchdown-opt %s --plugin %S/patterns_plugin.py -p to-aten --after functionalize=sample --split-input-file --verify-diagnostics | filecheck %s

// The pattern asks for dimension -1, which is 1 here.
// CHECK-LABEL: @matched_producer
// CHECK:      %[[FUSED:.*]] = aten.log_softmax.int(%x, {{.*}}scope = "Net/Log[log]"
// CHECK-NEXT: return %[[FUSED]]
func.func @matched_producer(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %dim = prim.constant 1 : !prim.int
  %shares = aten.softmax.int(%x, %dim) : tensor<2x3xf32>
  %y = aten.log(%shares) {scope = "Net/Log[log]"} : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @other_argument
// CHECK:      %y = aten.log(%shares)
func.func @other_argument(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %dim = prim.constant 0 : !prim.int
  %shares = aten.softmax.int(%x, %dim) : tensor<2x3xf32>
  %y = aten.log(%shares) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @second_use
// CHECK:      %y = aten.log(%shares)
func.func @second_use(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %dim = prim.constant 1 : !prim.int
  %shares = aten.softmax.int(%x, %dim) : tensor<2x3xf32>
  %y = aten.log(%shares) : tensor<2x3xf32>
  return %y, %shares : tensor<2x3xf32>, tensor<2x3xf32>
}

// -----

// The pass runs after functionalize, so it sees no tanh_.
// CHECK-LABEL: @ops_behind_the_old_one
// CHECK:      %[[OLD:.*]] = aten.tanh(
// CHECK-NEXT: %[[ROUNDED:.*]] = aten.round(%[[OLD]]) {scope = "Net"}
// CHECK-NEXT: return %[[ROUNDED]]
func.func @ops_behind_the_old_one(%x: tensor<3xf32>) -> tensor<3xf32> {
  %own = aten.neg(%x) : tensor<3xf32>
  %y = aten.tanh_(%own) {scope = "Net"} : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// CHECK-LABEL: @one_overload_wins_over_all
// CHECK:      %[[SIZES:.*]] = aten.abs(%rows)
// CHECK:      %total = aten.sum(%[[SIZES]]
// CHECK-NEXT: return %total
func.func @one_overload_wins_over_all(%x: tensor<2x3xf32>) -> tensor<f32> {
  %dims = prim.constant [1] : !prim.list<!prim.int>
  %rows = aten.sum.dim_IntList(%x, %dims) : tensor<2xf32>
  %total = aten.sum(%rows) : tensor<f32>
  return %total : tensor<f32>
}

// -----

func.func @mistakes_are_reported_together(%x: tensor<3xf32>) -> tensor<3xf32> {
  // expected-error@below {{the pattern returns a float for a tensor<3xf32>}}
  %y = aten.sin(%x) : tensor<3xf32>
  // expected-error@below {{must return a value for each result, or None: 1, not 2}}
  %z = aten.cos(%y) : tensor<3xf32>
  return %z : tensor<3xf32>
}
