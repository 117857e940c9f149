// RUN: torchdown-opt %s -p differentiate | filecheck %s

// Each item of a stacked list gets its row of the gradient.
// CHECK-LABEL: @stacked(
// CHECK:       %[[ONES:.*]] = aten.ones_like(%y)
// CHECK:       ^{{.*}}(%[[INDEX:[^:]*]]: !prim.int
// CHECK:       aten.select.int(%[[ONES]], %{{.*}}, %[[INDEX]])
func.func @stacked(%x: tensor<3xf32>, %n: !prim.int) -> tensor<3xf32> {
  %once = prim.list(%x) : !prim.list<tensor<3xf32>>
  %items = aten.mul.left_t(%once, %n) : !prim.list<tensor<3xf32>>
  %y = aten.stack(%items) : tensor<?x3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// Each item of a joined list gets a slice that starts where the last one ended.
// CHECK-LABEL: @joined(
// CHECK:       %[[ONES:.*]] = aten.ones_like(%y)
// CHECK:       %[[END:.*]] = aten.add.int(%[[START:[^,]*]],
// CHECK:       aten.slice.Tensor(%[[ONES]], %{{.*}}, %[[START]], %[[END]]
func.func @joined(%x: tensor<3xf32>, %n: !prim.int) -> tensor<3xf32> {
  %once = prim.list(%x) : !prim.list<tensor<3xf32>>
  %items = aten.mul.left_t(%once, %n) : !prim.list<tensor<3xf32>>
  %y = aten.cat(%items) : tensor<?xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// Only the item that is read has a gradient. The others are zeros when the rows are stacked again.
// CHECK-LABEL: @one_row(
// CHECK:       %[[PLACE:.*]] = aten.remainder.int(%index,
// CHECK:       prim.list_insert(%{{.*}}, %[[PLACE]],
// CHECK:       %[[HAS_ANY:.*]] = aten.any.bool(
// CHECK:       prim.if(%[[HAS_ANY]])
// CHECK:       aten.stack(
func.func @one_row(%x: tensor<?x3xf32>, %index: !prim.int) -> tensor<?x3xf32> {
  %rows = aten.unbind.int(%x) : !prim.list<tensor<3xf32>>
  %y = aten.__getitem__.t(%rows, %index) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<?x3xf32>
  return %slope : tensor<?x3xf32>
}

// Every piece has a gradient, so the only question is whether there are pieces.
// CHECK-LABEL: @all_pieces(
// CHECK-NOT:   aten.any.bool
// CHECK:       %[[HAS_ANY:.*]] = aten.gt.int(
// CHECK:       prim.if(%[[HAS_ANY]])
// CHECK-NEXT:  aten.cat(
func.func @all_pieces(%x: tensor<?xf32>) -> tensor<?xf32> {
  %two = prim.constant 2 : !prim.int
  %pieces = aten.split.Tensor(%x, %two) : !prim.list<tensor<?xf32>>
  %y = aten.cat(%pieces) : tensor<?xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<?xf32>
  return %slope : tensor<?xf32>
}

// An index that only a run knows may be negative, and counts from the end then.
// CHECK-LABEL: @picked_from_a_literal(
// CHECK:       %[[PLACE:.*]] = aten.remainder.int(%index,
// CHECK:       prim.list_insert(%{{.*}}, %[[PLACE]],
func.func @picked_from_a_literal(%x: tensor<3xf32>, %other: tensor<3xf32>, %index: !prim.int) -> tensor<3xf32> {
  %items = prim.list(%x, %other) : !prim.list<tensor<3xf32>>
  %y = aten.__getitem__.t(%items, %index) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// What is appended gets the last gradient.
// CHECK-LABEL: @appended(
// CHECK:       prim.loop(
// CHECK:       %[[LAST:.*]] = prim.constant -1
// CHECK:       aten.__getitem__.t(%{{.*}}, %[[LAST]])
func.func @appended(%x: tensor<3xf32>, %items: !prim.list<tensor<3xf32>>) -> tensor<3xf32> {
  %last = prim.list(%x) : !prim.list<tensor<3xf32>>
  %longer = aten.add.t(%items, %last) : !prim.list<tensor<3xf32>>
  %y = aten.stack(%longer) : tensor<?x3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// The second of two lists gets the gradients behind those of the first.
// CHECK-LABEL: @concatenated(
// CHECK:       %[[MIDDLE:.*]] = aten.sub.int(
// CHECK:       aten.slice.t(%{{[^,]*}}, %[[MIDDLE]]
func.func @concatenated(%x: tensor<3xf32>, %n: !prim.int, %front: !prim.list<tensor<3xf32>>) -> tensor<3xf32> {
  %once = prim.list(%x) : !prim.list<tensor<3xf32>>
  %items = aten.mul.left_t(%once, %n) : !prim.list<tensor<3xf32>>
  %both = aten.add.t(%front, %items) : !prim.list<tensor<3xf32>>
  %y = aten.stack(%both) : tensor<?x3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// An index beyond the list is clamped, as a slice clamps it.
// CHECK-LABEL: @inserted(
// CHECK:       %[[BEFORE:.*]] = aten.slice.t(%{{.*}}, %index
// CHECK:       %[[PLACE:.*]] = aten.len.t(%[[BEFORE]])
// CHECK:       aten.__getitem__.t(%{{.*}}, %[[PLACE]])
func.func @inserted(%x: tensor<3xf32>, %items: !prim.list<tensor<3xf32>>, %index: !prim.int) -> tensor<3xf32> {
  %longer = prim.list_insert(%items, %index, %x) : !prim.list<tensor<3xf32>>
  %y = aten.stack(%longer) : tensor<?x3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// An erased item gets its place back, without a gradient.
// CHECK-LABEL: @erased(
// CHECK:       %[[PLACE:.*]] = aten.remainder.int(%index,
// CHECK:       %[[ZEROS:.*]] = aten.zeros_like(
// CHECK:       prim.list_insert(%{{.*}}, %[[PLACE]], %[[ZEROS]])
func.func @erased(%x: tensor<3xf32>, %n: !prim.int, %index: !prim.int) -> tensor<3xf32> {
  %once = prim.list(%x) : !prim.list<tensor<3xf32>>
  %items = aten.mul.left_t(%once, %n) : !prim.list<tensor<3xf32>>
  %shorter = prim.list_erase(%items, %index) : !prim.list<tensor<3xf32>>
  %y = aten.stack(%shorter) : tensor<?x3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}

// A list that is read twice gets the sum of two lists of gradients, item by item.
// CHECK-LABEL: @read_twice(
// CHECK:       %[[FIRST:.*]] = aten.__getitem__.t(%{{.*}}, %[[INDEX:.*]]) : tensor<3xf32>
// CHECK-NEXT:  %[[SECOND:.*]] = aten.__getitem__.t(%{{.*}}, %[[INDEX]])
// CHECK-NEXT:  aten.add.Tensor(%[[FIRST]], %[[SECOND]])
func.func @read_twice(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %rows = aten.unbind.int(%x) : !prim.list<tensor<3xf32>>
  %y = aten.stack(%rows) : tensor<?x3xf32>
  %z = aten.cat(%rows) : tensor<?xf32>
  %outputs = prim.list(%y, %z) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<?x3xf32>
  return %slope : tensor<?x3xf32>
}

// A list that is written out needs no loop.
// CHECK-LABEL: @known_length(
// CHECK-NOT:   prim.loop
// CHECK:       func.return
func.func @known_length(%x: tensor<3xf32>, %other: tensor<3xf32>) -> tensor<3xf32> {
  %items = prim.list(%other, %x) : !prim.list<tensor<3xf32>>
  %y = aten.stack(%items) : tensor<2x3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %slope = prim.unpack(%all) : tensor<3xf32>
  return %slope : tensor<3xf32>
}
