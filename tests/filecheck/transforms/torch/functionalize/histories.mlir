// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// A write through `detach` gives new elements. The gradient is for the tensor as it was.
// CHECK-LABEL: @unrecorded_write
func.func @unrecorded_write(%x: tensor<f32>) -> tensor<f32> {
  %apart = aten.detach(%x) : tensor<f32>
  // CHECK:      %[[NEW:.*]] = aten.neg(%apart)
  %same = aten.neg_(%apart) : tensor<f32>
  // CHECK-NEXT: %[[READ:.*]] = prim.with_history(%[[NEW]], %x)
  // CHECK-NEXT: %y = aten.sin(%[[READ]])
  %y = aten.sin(%x) : tensor<f32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  // CHECK:      %inputs = prim.list(%x)
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %found = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%found) : tensor<f32>
  return %slope : tensor<f32>
}

// -----

// Without a gradient, histories do not matter.
// CHECK-LABEL: @no_gradient
func.func @no_gradient(%x: tensor<f32>) -> tensor<f32> {
  %apart = aten.detach(%x) : tensor<f32>
  // CHECK:      %[[NEW:.*]] = aten.neg(%apart)
  // CHECK-NEXT: return %[[NEW]]
  %same = aten.neg_(%apart) : tensor<f32>
  return %x : tensor<f32>
}

// -----

// CHECK: aten.detach: it is in doubt
func.func @doubted(%x: tensor<f32>) -> tensor<f32> {
  %y = aten.detach(%x) {doubt = "it is in doubt"} : tensor<f32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %found = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%found) : tensor<f32>
  return %slope : tensor<f32>
}
