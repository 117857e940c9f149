// RUN: torchdown-opt %s -p differentiate | filecheck %s

// What a branch has drawn becomes a further result, and is not drawn again.
// CHECK-LABEL: @drawn_in_a_branch(
// CHECK:       %y, %[[KEPT:.*]] = prim.if(%flag)
// CHECK:       %[[DRAWN:.*]] = aten.rand_like(%x)
// CHECK:       prim.yield(%{{.*}}, %[[DRAWN]])
// CHECK-NOT:   aten.rand_like
// CHECK:       aten.mul.Tensor(%{{.*}}, %[[KEPT]])
func.func @drawn_in_a_branch(%x: tensor<3xf32>, %flag: !prim.bool) -> tensor<3xf32> {
  %y = prim.if(%flag) ({
    %noise = aten.rand_like(%x) : tensor<3xf32>
    %noisy = aten.mul.Tensor(%x, %noise) : tensor<3xf32>
    prim.yield(%noisy)
  }, {
    prim.yield(%x)
  }) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// What each trip has drawn is recorded.
// CHECK-LABEL: @drawn_in_a_loop(
// CHECK:       prim.list(%noise)
// CHECK-NOT:   aten.rand_like
// CHECK:       %[[NOISE:.*]] = aten.__getitem__.t(
// CHECK-NOT:   aten.rand_like
// CHECK:       aten.mul.Tensor(%{{.*}}, %[[NOISE]])
func.func @drawn_in_a_loop(%x: tensor<3xf32>, %n: !prim.int) -> tensor<3xf32> {
  %true = prim.constant true : !prim.bool
  %y = prim.loop(%n, %true, %x) ({
  ^body(%trip: !prim.int, %h: tensor<3xf32>):
    %noise = aten.rand_like(%x) : tensor<3xf32>
    %next = aten.mul.Tensor(%h, %noise) : tensor<3xf32>
    prim.yield(%true, %next)
  }) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// A list that only grows, here in some trips, is not recorded: each trip had the start of the final one.
// CHECK-LABEL: @growing_list(
// CHECK:       aten.len.t(%so_far)
// CHECK:       aten.slice.t(%states,
func.func @growing_list(%x: tensor<3xf32>, %n: !prim.int, %flag: !prim.bool) -> tensor<3xf32> {
  %true = prim.constant true : !prim.bool
  %first = prim.list(%x) : !prim.list<tensor<3xf32>>
  %states = prim.loop(%n, %true, %first) ({
  ^body(%trip: !prim.int, %so_far: !prim.list<tensor<3xf32>>):
    %grown = prim.if(%flag) ({
      %h = aten.__getitem__.t(%so_far, %trip) : tensor<3xf32>
      %next = aten.sin(%h) : tensor<3xf32>
      %one = prim.list(%next) : !prim.list<tensor<3xf32>>
      %longer = aten.add.t(%so_far, %one) : !prim.list<tensor<3xf32>>
      prim.yield(%longer)
    }, {
      prim.yield(%so_far)
    }) : !prim.list<tensor<3xf32>>
    prim.yield(%true, %grown)
  }) : !prim.list<tensor<3xf32>>
  %y = aten.stack(%states) : tensor<?x3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// Any other list is recorded whole, all trips in one list.
// CHECK-LABEL: @replaced_list(
// CHECK:       aten.add.t(%{{.*}}, %old)
// CHECK:       %[[START:.*]] = aten.__getitem__.t({{.*}} : !prim.int
// CHECK:       %[[END:.*]] = aten.add.int(%[[START]],
// CHECK-NEXT:  aten.slice.t(%{{.*}}, %[[START]], %[[END]],
func.func @replaced_list(%x: tensor<3xf32>, %n: !prim.int) -> tensor<3xf32> {
  %true = prim.constant true : !prim.bool
  %first = prim.list(%x) : !prim.list<tensor<3xf32>>
  %states = prim.loop(%n, %true, %first) ({
  ^body(%trip: !prim.int, %old: !prim.list<tensor<3xf32>>):
    %h = aten.__getitem__.t(%old, %trip) : tensor<3xf32>
    %next = aten.sin(%h) : tensor<3xf32>
    %new = aten.mul.left_t(%old, %n) : !prim.list<tensor<3xf32>>
    %changed = prim.list_insert(%new, %trip, %next) : !prim.list<tensor<3xf32>>
    prim.yield(%true, %changed)
  }) : !prim.list<tensor<3xf32>>
  %y = aten.stack(%states) : tensor<?x3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}
