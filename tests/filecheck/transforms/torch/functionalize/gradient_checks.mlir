// RUN: torchdown-opt %s -p functionalize --split-input-file --verify-diagnostics | filecheck %s

// In some runs the input is `%other` itself, and then that path counts too.
func.func @two_names(%start: tensor<3xf32>, %other: tensor<3xf32>, %flag: !prim.bool) -> tensor<3xf32> {
  %x = prim.if(%flag) ({
    prim.yield(%start)
  }, {
    prim.yield(%other)
  }) : tensor<3xf32>
  %y = aten.mul.Tensor(%x, %other) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  // expected-error @below {{may or may not be the same as another one}}
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// -----

// PyTorch would follow what is carried back through all earlier trips.
func.func @earlier_trips(%x: tensor<3xf32>, %n: !prim.int, %go: !prim.bool) -> tensor<3xf32> {
  %last = prim.loop(%n, %go, %x) ({
  ^body(%trip: !prim.int, %h: tensor<3xf32>):
    %y = aten.mul.Tensor(%h, %x) : tensor<3xf32>
    %outputs = prim.list(%y) : !prim.list<!prim.tensor>
    %inputs = prim.list(%x) : !prim.list<!prim.tensor>
    // expected-error @below {{takes a gradient in a loop, through values that the loop carries}}
    %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
    %slope = prim.unpack(%all) : tensor<3xf32>
    %next = aten.add.Tensor(%y, %slope) : tensor<3xf32>
    prim.yield(%go, %next)
  }) : tensor<3xf32>
  return %last : tensor<3xf32>
}

// -----

// Once that is detached, each trip stands alone.
// CHECK-LABEL: @detached_trips(
// CHECK:       prim.loop(
// CHECK:       aten.grad(%outputs, %inputs)
func.func @detached_trips(%x: tensor<3xf32>, %n: !prim.int, %go: !prim.bool) -> tensor<3xf32> {
  %last = prim.loop(%n, %go, %x) ({
  ^body(%trip: !prim.int, %h: tensor<3xf32>):
    %apart = aten.detach(%h) : tensor<3xf32>
    %y = aten.mul.Tensor(%apart, %x) : tensor<3xf32>
    %outputs = prim.list(%y) : !prim.list<!prim.tensor>
    %inputs = prim.list(%x) : !prim.list<!prim.tensor>
    %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
    %slope = prim.unpack(%all) : tensor<3xf32>
    prim.yield(%go, %slope)
  }) : tensor<3xf32>
  return %last : tensor<3xf32>
}

// -----

// A doubt does not matter where no gradient arrives.
// CHECK-LABEL: @doubt_elsewhere(
// CHECK:       aten.grad(%outputs, %inputs)
func.func @doubt_elsewhere(%x: tensor<3xf32>, %other: tensor<3xf32>) -> tensor<3xf32> {
  %factor = aten.detach(%other) {doubt = "it is in doubt"} : tensor<3xf32>
  %y = aten.mul.Tensor(%x, %factor) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}
