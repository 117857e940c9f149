// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// An unused input leaves the call, and its gradient is None.
// CHECK-LABEL: @unused(
func.func @unused(%x: tensor<f32>, %other: tensor<f32>) -> !prim.bool {
  %none = prim.constant none : !prim.none
  %yes = prim.constant true : !prim.bool
  %a = aten.requires_grad_(%x) : !prim.tensor
  %b = aten.requires_grad_(%other) : !prim.tensor
  %y = aten.sin(%a) : !prim.tensor
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%a, %b) : !prim.list<!prim.tensor>
  // CHECK:      %[[INPUTS:.*]] = prim.list(%x)
  // CHECK:      aten.grad(%{{.*}}, %[[INPUTS]], {{.*}} : !prim.list<!prim.tensor>
  // CHECK-NEXT: %[[SLOPE:.*]] = prim.unpack
  %found = aten.grad(%outputs, %inputs, %none, %none, %yes, %yes) : !prim.list<!prim.optional<!prim.tensor>>
  %first, %second = prim.unpack(%found) : !prim.optional<!prim.tensor>, !prim.optional<!prim.tensor>
  // CHECK:      prim.custom(%[[SLOPE]], %[[NONE:[^ ,]*]])
  %shown = prim.custom(%first, %second) {operator = "test::show"} : !prim.bool
  return %shown : !prim.bool
}

// -----

// CHECK: output 0 of autograd.grad does not require a gradient
func.func @never_flagged(%x: tensor<f32>) -> !prim.list<!prim.optional<!prim.tensor>> {
  %both = prim.list(%x) : !prim.list<!prim.tensor>
  %found = aten.grad(%both, %both) : !prim.list<!prim.optional<!prim.tensor>>
  return %found : !prim.list<!prim.optional<!prim.tensor>>
}

// -----

// CHECK-LABEL: @doubt_stays(
// CHECK-NEXT:  aten.detach(%x) {doubt = "unknown"}
func.func @doubt_stays(%x: tensor<f32>) -> !prim.tensor {
  %y = aten.detach(%x) {doubt = "unknown"} : !prim.tensor
  return %y : !prim.tensor
}
