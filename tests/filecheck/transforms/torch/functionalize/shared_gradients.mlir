// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// PyTorch gives both terms of a sum the same tensor.
func.func @terms_of_a_sum(%x: tensor<3xf32>, %other: tensor<3xf32>) -> tensor<3xf32> {
  %y = aten.add.Tensor(%x, %other) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %other) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %of_x, %of_other = prim.unpack(%all) : tensor<3xf32>, tensor<3xf32>
  // expected-error @below {{may keep in the same memory as another}}
  %same = aten.neg_(%of_x) : tensor<3xf32>
  return %of_other : tensor<3xf32>
}

// -----

// The gradient may be the very tensor that was given, here through a branch.
func.func @given_gradient(%x: tensor<3xf32>, %other: tensor<3xf32>, %flag: !prim.bool, %given: tensor<3xf32>) -> tensor<3xf32> {
  %picked = prim.if(%flag) ({
    %cosine = aten.cos(%x) : tensor<3xf32>
    prim.yield(%cosine)
  }, {
    prim.yield(%other)
  }) : tensor<3xf32>
  %outputs = prim.list(%picked) : !prim.list<!prim.tensor>
  %inputs = prim.list(%other) : !prim.list<!prim.tensor>
  %seeds = prim.list(%given) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs, %seeds) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  // expected-error @below {{may keep in the same memory as another}}
  %same = aten.neg_(%slope) : tensor<3xf32>
  return %given : tensor<3xf32>
}

// -----

// The gradient of `sum` is one element, so a write to a part would change all.
func.func @part_of_an_expanded_one(%x: tensor<3xf32>) -> tensor<3xf32> {
  %zero = prim.constant 0 : !prim.int
  %y = aten.sum(%x) : tensor<f32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  %first = aten.select.int(%slope, %zero, %zero) : tensor<f32>
  // expected-error @below {{whose elements may share memory}}
  %same = aten.zero_(%first) : tensor<f32>
  return %slope : tensor<3xf32>
}

// -----

// Filling all of it gives the same either way.
// CHECK-LABEL: @all_of_an_expanded_one(
// CHECK:       %[[ZEROS:.*]] = aten.{{zero|fill|full}}{{.*}}(%slope
// CHECK:       func.return %[[ZEROS]]
func.func @all_of_an_expanded_one(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = aten.sum(%x) : tensor<f32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  %same = aten.zero_(%slope) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// -----

// The formula of a sine makes a new tensor, which may be written.
// CHECK-LABEL: @own_memory(
// CHECK:       %[[NEGATED:.*]] = aten.neg(%slope)
// CHECK-NEXT:  func.return %[[NEGATED]]
func.func @own_memory(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = aten.sin(%x) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  %same = aten.neg_(%slope) : tensor<3xf32>
  return %slope : tensor<3xf32>
}
