// RUN: torchdown-opt %s -p differentiate | filecheck %s

// CHECK-LABEL: @running(
// CHECK-DAG:   aten.flip(
// CHECK-DAG:   aten.eq.Scalar(%x,
func.func @running(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %0 = prim.constant 1 : !prim.int
  %1 = aten.cumsum(%x, %0) : tensor<2x3xf32>
  %2 = prim.constant 1 : !prim.int
  %3 = aten.cumprod(%x, %2) : tensor<2x3xf32>
  %4 = prim.constant 1 : !prim.int
  %5 = aten.logcumsumexp(%x, %4) : tensor<2x3xf32>
  %outputs = prim.list(%1, %3, %5) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<2x3xf32>
  return %dx : tensor<2x3xf32>
}

// It multiplies the other elements, and divides by none.
// CHECK-LABEL: @product(
// CHECK-DAG:   aten.constant_pad_nd(%x,
// CHECK-DAG:   aten.cumprod(
func.func @product(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %0 = prim.constant 1 : !prim.int
  %1 = aten.prod.dim_int(%x, %0) : tensor<2xf32>
  %outputs = prim.list(%1) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<2x3xf32>
  return %dx : tensor<2x3xf32>
}

// What a zero gets takes a loop where the length is symbolic.
// CHECK-LABEL: @any_length(
// CHECK:       aten.log2(
// CHECK:       prim.loop(
func.func @any_length(%x: tensor<?xf32, ["n"]>) -> (tensor<?xf32, ["n"]>) {
  %dim = prim.constant 0 : !prim.int
  %y = aten.cumprod(%x, %dim) : tensor<?xf32, ["n"]>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<?xf32, ["n"]>
  return %dx : tensor<?xf32, ["n"]>
}
