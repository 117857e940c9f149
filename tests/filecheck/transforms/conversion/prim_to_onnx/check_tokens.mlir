// RUN: torchdown-opt %s -p convert-prim-to-onnx | filecheck %s

// The index is 1, and so out of range, where the condition fails.
// CHECK-LABEL: @check_is_a_gather
// CHECK-SAME:  (%{{[^:]*}}: tensor<4xf32>, %[[HOLDS:[^:]*]]: tensor<i1>)
// CHECK-SAME:  outputs = ["output", "(checks)"]{{.*}}ends_in_checks = true
func.func @check_is_a_gather(%x: tensor<4xf32>, %holds: !prim.bool) -> tensor<4xf32> attributes {outputs = ["output"]} {
  // CHECK-DAG:  %[[ONE:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
  // CHECK-DAG:  %[[FAILS:.*]] = onnx.Not(%[[HOLDS]])
  // CHECK:      %[[INDEX:.*]] = onnx.Cast(%[[FAILS]]) {to = 7
  // CHECK-NEXT: %[[TOKEN:.*]] = onnx.Gather(%[[ONE]], %[[INDEX]]) {{.*}}"Net needs n <= 8 (too long)"
  // CHECK-NEXT: return %{{.*}}, %[[TOKEN]]
  prim.check(%holds) {condition = "n <= 8", message = "too\nlong", scope = "Net"}
  return %x : tensor<4xf32>
}

// CHECK-LABEL: @no_checks
// CHECK-NOT:   ends_in_checks
func.func @no_checks(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: return %x :
  return %x : tensor<4xf32>
}

// CHECK-LABEL: @token_leaves_a_branch
func.func @token_leaves_a_branch(%flag: !prim.bool, %holds: !prim.bool) {
  // CHECK:      %[[TOKEN:.*]] = onnx.If
  // CHECK:        %[[INNER:.*]] = onnx.Gather({{.*}}"the model needs a condition to hold (no)"
  // CHECK-NEXT:   onnx.Yield(%[[INNER]])
  // CHECK:        %[[PASSED:.*]] = onnx.Constant #prim.dense<i64[] [1]>
  // CHECK-NEXT:   onnx.Yield(%[[PASSED]])
  // CHECK:      return %[[TOKEN]]
  prim.if(%flag) ({
    prim.check(%holds) {message = "no"}
    prim.yield()
  }, {
    prim.yield()
  })
  return
}

// CHECK-LABEL: @token_goes_round_a_loop
func.func @token_goes_round_a_loop(%trips: !prim.int, %holds: !prim.bool) {
  // CHECK:      %[[FIRST:.*]] = onnx.Constant #prim.dense<i64[] [1]>
  // CHECK-NEXT: %[[TOKEN:.*]] = onnx.Loop({{.*}}, %[[FIRST]])
  // CHECK-NEXT: ^{{.*}}, %[[EARLIER:[^:]*]]: tensor<i64>):
  // CHECK:        %[[OWN:.*]] = onnx.Gather
  // CHECK-NEXT:   %[[BOTH:.*]] = onnx.Min(%[[OWN]], %[[EARLIER]])
  // CHECK-NEXT:   onnx.Yield(%{{.*}}, %[[BOTH]])
  // CHECK:      return %[[TOKEN]]
  prim.loop(%trips, %holds) ({
  ^body(%trip: !prim.int):
    prim.check(%holds) {message = "no"}
    prim.yield(%holds)
  })
  return
}

// The `while` may never end for inputs that the check rejects. The `for` will.
// CHECK-LABEL: @endless_loop_waits_for_the_checks
func.func @endless_loop_waits_for_the_checks(%x: tensor<4xf32>, %go: !prim.bool) -> tensor<4xf32> {
  // CHECK:      %[[TOKEN:.*]] = onnx.Gather
  // CHECK:      %[[TRIPS:.*]] = onnx.Mul(%[[TOKEN]],
  // CHECK-NEXT: onnx.Loop(%[[TRIPS]],
  // CHECK:      %[[FEW:.*]] = onnx.Constant #prim.dense<i64[] [200]>
  // CHECK-NEXT: onnx.Loop(%[[FEW]],
  %endless = prim.constant 9223372036854775807 : !prim.int
  %few = prim.constant 200 : !prim.int
  prim.check(%go) {message = "no"}
  %while = prim.loop(%endless, %go, %x) ({
  ^body(%trip: !prim.int, %carried: tensor<4xf32>):
    prim.yield(%go, %carried)
  }) : tensor<4xf32>
  %for = prim.loop(%few, %go, %while) ({
  ^body(%trip: !prim.int, %carried: tensor<4xf32>):
    prim.yield(%go, %carried)
  }) : tensor<4xf32>
  return %for : tensor<4xf32>
}

// Passes have added a check and a result since the first conversion.
// CHECK-LABEL: @joins_an_earlier_token
// CHECK-SAME:  outputs = ["added", "(checks)"]
func.func @joins_an_earlier_token(%earlier: tensor<i64>, %x: tensor<4xf32>, %holds: !prim.bool) -> (tensor<i64>, tensor<4xf32>) attributes {outputs = ["(checks)", "added"], ends_in_checks = true} {
  // CHECK:      %[[NEW:.*]] = onnx.Gather
  // CHECK-NEXT: %[[BOTH:.*]] = onnx.Min(%{{.*}}, %[[NEW]])
  // CHECK-NEXT: return %{{.*}}, %[[BOTH]] : tensor<4xf32>, tensor<i64>
  prim.check(%holds) {message = "no"}
  return %earlier, %x : tensor<i64>, tensor<4xf32>
}
