// RUN: torchdown-opt %s -p differentiate | filecheck %s

// The gradient of a product is computed where it is asked for, in the scope of the product.
// CHECK-LABEL: @square
// CHECK:       %[[ONES:.*]] = aten.ones_like(%y) {scope = "Net"}
// CHECK-NEXT:  %[[SLOPE:.*]] = aten.mul.Tensor(%[[ONES]], %w) {scope = "Net/Scale[scale]"}
// CHECK-NEXT:  %[[CONSTANT:.*]] = aten.detach(%[[SLOPE]])
// CHECK-NEXT:  func.return %[[CONSTANT]]
func.func @square(%x: tensor<3xf32>, %w: tensor<3xf32>) -> tensor<3xf32> {
  %y = aten.mul.Tensor(%x, %w) {scope = "Net/Scale[scale]"} : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) {scope = "Net"} : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// What does not vary with the input needs no derivative, and neither does what lies behind a detach.
// CHECK-LABEL: @only_where_a_gradient_flows
// CHECK:       %[[ONES:.*]] = aten.ones_like(%y)
// CHECK-NEXT:  %slope = aten.mul.Tensor(%[[ONES]], %factor)
// CHECK-NEXT:  func.return %slope
func.func @only_where_a_gradient_flows(%x: tensor<3xf32>) -> tensor<3xf32> {
  %odd = prim.custom(%x) {operator = "demo::odd", pure = true} : tensor<3xf32>
  %factor = aten.detach(%odd) : tensor<3xf32>
  %y = aten.mul.Tensor(%x, %factor) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %all = aten.grad(%outputs, %inputs, %none, %none, %true) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// A given gradient is summed to the shape of an operand and cast to its dtype. An unused input gets zeros.
// CHECK-LABEL: @fitted_to_the_operand
// CHECK:       %[[SUMMED:.*]] = aten.sum.dim_IntList(%given, %{{.*}}) : tensor<3xf64>
// CHECK:       %for_bias = aten.to.dtype(%[[SUMMED]], %{{.*}}) : tensor<3xf32>
// CHECK-NEXT:  %for_unused = aten.zeros_like(%unused)
func.func @fitted_to_the_operand(%x: tensor<2x3xf64>, %bias: tensor<3xf32>, %unused: tensor<5xf32>, %given: tensor<2x3xf64>) -> (tensor<3xf32>, tensor<5xf32>) {
  %y = aten.add.Tensor(%x, %bias) : tensor<2x3xf64>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%bias, %unused) : !prim.list<!prim.tensor>
  %seeds = prim.list(%given) : !prim.list<!prim.tensor>
  %true = prim.constant true : !prim.bool
  %all = aten.grad(%outputs, %inputs, %seeds, %true, %true) : !prim.list<!prim.tensor>
  %for_bias, %for_unused = prim.unpack(%all) : tensor<3xf32>, tensor<5xf32>
  return %for_bias, %for_unused : tensor<3xf32>, tensor<5xf32>
}

// The gradient of a branch is a branch on the same condition, which does not repeat the checks.
// CHECK-LABEL: @branch
// CHECK:       %y = prim.if(%flag)
// CHECK:       %[[ONES:.*]] = aten.ones_like(%y)
// CHECK-NEXT:  prim.if(%flag) ({
// CHECK-NEXT:    %[[COSINE:.*]] = aten.cos(%x)
// CHECK-NEXT:    %[[SLOPE:.*]] = aten.mul.Tensor(%[[ONES]], %[[COSINE]])
// CHECK-NEXT:    prim.yield(%[[SLOPE]])
// CHECK-NEXT:  }, {
// CHECK-NEXT:    prim.yield(%[[ONES]])
func.func @branch(%x: tensor<3xf32>, %flag: !prim.bool, %holds: !prim.bool) -> tensor<3xf32> {
  %y = prim.if(%flag) ({
    prim.check(%holds) {message = "it must hold"}
    %sine = aten.sin(%x) : tensor<3xf32>
    prim.yield(%sine)
  }, {
    prim.yield(%x)
  }) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// A loop counts its trips and records what the gradient reads. A second one takes the trips from the last.
// CHECK-LABEL: @loop
// CHECK:       %y, %[[TRIPS:.*]], %[[TAPE:.*]] = prim.loop(%count, %true, %x,
// CHECK:         %[[ONE:.*]] = prim.list(%h)
// CHECK-NEXT:    aten.add.t(%{{.*}}, %[[ONE]])
// CHECK:       %[[LAST:.*]] = aten.sub.int(%[[TRIPS]],
// CHECK:       prim.loop(%[[TRIPS]],
// CHECK-NEXT:  ^{{.*}}(%[[DONE:.*]]: !prim.int, %[[GRAD:.*]]: tensor<3xf32>):
// CHECK-NEXT:    %[[TRIP:.*]] = aten.sub.int(%[[LAST]], %[[DONE]])
// CHECK-NEXT:    %[[H:.*]] = aten.__getitem__.t(%[[TAPE]], %[[TRIP]])
// CHECK-NEXT:    %[[COSINE:.*]] = aten.cos(%[[H]])
// CHECK-NEXT:    aten.mul.Tensor(%[[GRAD]], %[[COSINE]])
func.func @loop(%x: tensor<3xf32>, %count: !prim.int) -> tensor<3xf32> {
  %true = prim.constant true : !prim.bool
  %y = prim.loop(%count, %true, %x) ({
  ^body(%trip: !prim.int, %h: tensor<3xf32>):
    %next = aten.sin(%h) : tensor<3xf32>
    prim.yield(%true, %next)
  }) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// A function that asks for no gradient stays as it is.
// CHECK-LABEL: @left_alone
// CHECK-NEXT:  %y = aten.detach(%x)
// CHECK-NEXT:  func.return %y
func.func @left_alone(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = aten.detach(%x) : tensor<3xf32>
  return %y : tensor<3xf32>
}
