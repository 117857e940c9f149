// RUN: torchdown-opt %s --split-input-file -p 'cse,differentiate{grad="output:w"}' | filecheck %s

// The gradient comes after the model's own outputs, and before the state.
// CHECK-LABEL: @main
// CHECK-SAME: outputs = ["output", "output.grad.w", "total.next"]
// CHECK:      %[[ONES:.*]] = aten.ones_like(%y)
// CHECK-NEXT: %[[SLOPE:.*]] = aten.mul.Tensor(%[[ONES]], %total)
// CHECK-NEXT: func.return %y, %[[SLOPE]], %y
func.func @main(%w: tensor<2xf32>, %total: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) attributes {inputs = ["w", "total"], outputs = ["output", "total.next"], states = ["total"]} {
  %y = aten.mul.Tensor(%w, %total) : tensor<2xf32>
  return %y, %y : tensor<2xf32>, tensor<2xf32>
}

// -----

// A weight is found by any of its names, also in a branch.
// CHECK-LABEL: @main
// CHECK-NEXT:  %weight = prim.constant
// CHECK:       prim.if(%flag)
// CHECK:       prim.if(%flag)
// CHECK-NEXT:    aten.mul.Tensor(%{{.*}}, %x)
func.func @main(%x: tensor<2xf32>, %flag: !prim.bool) -> tensor<2xf32> {
  %y = prim.if(%flag) ({
    %weight = prim.constant #prim.dense<f32[2] [1.0, 2.0]> {name = "first", tied = ["w"]} : tensor<2xf32>
    %scaled = aten.mul.Tensor(%x, %weight) : tensor<2xf32>
    prim.yield(%scaled)
  }, {
    prim.yield(%x)
  }) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// Stock cse must not merge a tensor that a gradient is taken for with an equal one.
// CHECK-LABEL: @main
// CHECK:       %other = aten.sin(%w)
// CHECK:       aten.mul.Tensor(%{{.*}}, %other)
// CHECK-NOT:   aten.add.Tensor
// CHECK:       func.return
func.func @main(%w: tensor<2xf32>) -> tensor<2xf32> {
  %point = aten.sin(%w) : tensor<2xf32>
  %other = aten.sin(%w) : tensor<2xf32>
  %y = aten.mul.Tensor(%point, %other) : tensor<2xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%point) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<2xf32>
  return %slope : tensor<2xf32>
}
