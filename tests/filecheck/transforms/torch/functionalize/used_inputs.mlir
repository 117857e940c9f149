// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// Each side of a branch says whether its result comes from the input.
// CHECK-LABEL: @branch(
// CHECK:       %[[IS_LINKED:.*]] = prim.if(%flag)
// CHECK:       %[[YES:.*]] = prim.constant true
// CHECK-NEXT:  prim.yield(%[[YES]])
// CHECK:       %[[NO:.*]] = prim.constant false
// CHECK-NEXT:  prim.yield(%[[NO]])
// CHECK:       aten.__or__.bool(%{{.*}}, %[[IS_LINKED]])
func.func @branch(%x: tensor<3xf32>, %other: tensor<3xf32>, %flag: !prim.bool) -> !prim.bool {
  %picked = prim.if(%flag) ({
    %cosine = aten.cos(%x) : tensor<3xf32>
    prim.yield(%cosine)
  }, {
    prim.yield(%other)
  }) : tensor<3xf32>
  %y = aten.sin(%picked) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  %in_doubt = prim.constant false : !prim.bool
  %used = prim.is_used(%slope, %in_doubt) : !prim.bool
  return %used : !prim.bool
}

// -----

// A loop carries the answer, which is no until a trip has run.
// CHECK-LABEL: @loop(
// CHECK:       %[[NO:.*]] = prim.constant false
// CHECK:       %[[IS_LINKED:[^ ]*]] = prim.loop(%n, %go, %[[NO]])
// CHECK:       %[[YES:.*]] = prim.constant true
// CHECK:       prim.yield(%go, %[[YES]])
// CHECK:       aten.__or__.bool(%{{.*}}, %[[IS_LINKED]])
func.func @loop(%x: tensor<3xf32>, %other: tensor<3xf32>, %n: !prim.int, %go: !prim.bool) -> !prim.bool {
  %y = prim.loop(%n, %go, %other) ({
  ^body(%trip: !prim.int, %h: tensor<3xf32>):
    %next = aten.mul.Tensor(%h, %x) : tensor<3xf32>
    prim.yield(%go, %next)
  }) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  %in_doubt = prim.constant false : !prim.bool
  %used = prim.is_used(%slope, %in_doubt) : !prim.bool
  return %used : !prim.bool
}

// -----

// A path that every run takes needs no flag.
// CHECK-LABEL: @always(
// CHECK:       %[[YES:.*]] = prim.constant true
// CHECK-NEXT:  func.return %[[YES]]
func.func @always(%x: tensor<3xf32>) -> !prim.bool {
  %y = aten.sin(%x) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  %in_doubt = prim.constant false : !prim.bool
  %used = prim.is_used(%slope, %in_doubt) : !prim.bool
  return %used : !prim.bool
}

// -----

// The item that is picked may not be the one that comes from the input.
func.func @picked_item(%x: tensor<3xf32>, %other: tensor<3xf32>, %index: !prim.int) -> !prim.bool {
  %items = prim.list(%x, %other) : !prim.list<tensor<3xf32>>
  %y = aten.__getitem__.t(%items, %index) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  // expected-error @below {{it cannot be told whether an input is used}}
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  %in_doubt = prim.constant false : !prim.bool
  %used = prim.is_used(%slope, %in_doubt) : !prim.bool
  return %used : !prim.bool
}

// -----

// Unless it is to be assumed that it is.
// CHECK-LABEL: @assumed(
// CHECK:       %[[YES:.*]] = prim.constant true
// CHECK:       aten.__or__.bool(%{{.*}}, %[[YES]])
func.func @assumed(%x: tensor<3xf32>, %other: tensor<3xf32>, %index: !prim.int) -> !prim.bool {
  %items = prim.list(%x, %other) : !prim.list<tensor<3xf32>>
  %y = aten.__getitem__.t(%items, %index) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  %in_doubt = prim.constant true : !prim.bool
  %used = prim.is_used(%slope, %in_doubt) : !prim.bool
  return %used : !prim.bool
}
