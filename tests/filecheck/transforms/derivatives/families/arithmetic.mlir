// RUN: torchdown-opt %s -p differentiate | filecheck %s

// The gradient of what was broadcast is summed.
// CHECK-LABEL: @broadcast(
// CHECK-DAG:   aten.sum.dim_IntList({{.*}} : tensor<3xf32>
func.func @broadcast(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>) {
  %0 = aten.sub.Tensor(%x, %y) : tensor<2x3xf32>
  %1 = aten.div.Tensor(%0, %y) : tensor<2x3xf32>
  %2 = aten.mul.Tensor(%1, %x) : tensor<2x3xf32>
  %3 = aten.add.Tensor(%2, %y) : tensor<2x3xf32>
  %outputs = prim.list(%3) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dy = prim.unpack(%all) : tensor<2x3xf32>, tensor<3xf32>
  return %dx, %dy : tensor<2x3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @rounded(
// CHECK-DAG:   aten.zeros_like(
// CHECK-DAG:   prim.constant "trunc"
func.func @rounded(%x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = prim.constant "floor" : !prim.str
  %1 = aten.div.Tensor_mode(%x, %y, %0) : tensor<3xf32>
  %2 = aten.fmod.Tensor(%x, %y) : tensor<3xf32>
  %outputs = prim.list(%1, %2) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dy = prim.unpack(%all) : tensor<3xf32>, tensor<3xf32>
  return %dx, %dy : tensor<3xf32>, tensor<3xf32>
}

// An exponent or a base of 0 gives 0, and not NaN.
// CHECK-LABEL: @powers(
// CHECK-DAG:   aten.log(%x)
// CHECK-DAG:   aten.ne.Scalar(%y,
func.func @powers(%x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = aten.pow.Tensor_Tensor(%x, %y) : tensor<3xf32>
  %1 = prim.constant 3 : !prim.int
  %2 = aten.pow.Tensor_Scalar(%x, %1) : tensor<3xf32>
  %3 = prim.constant 2 : !prim.int
  %4 = aten.pow.Scalar(%3, %x) : tensor<3xf32>
  %outputs = prim.list(%0, %2, %4) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dy = prim.unpack(%all) : tensor<3xf32>, tensor<3xf32>
  return %dx, %dy : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @ties(
// CHECK-DAG:   aten.eq.Tensor(%x, %y)
// CHECK-DAG:   aten.isnan(%y)
func.func @ties(%x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = aten.maximum(%x, %y) : tensor<3xf32>
  %1 = aten.fmin(%x, %y) : tensor<3xf32>
  %outputs = prim.list(%0, %1) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dy = prim.unpack(%all) : tensor<3xf32>, tensor<3xf32>
  return %dx, %dy : tensor<3xf32>, tensor<3xf32>
}

// A bound itself lets the gradient through.
// CHECK-LABEL: @bounds(
// CHECK-DAG:   aten.le.Scalar(%x,
// CHECK-DAG:   aten.ge.Tensor(%x, %y)
func.func @bounds(%x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = prim.constant 0 : !prim.int
  %1 = prim.constant 1 : !prim.int
  %2 = aten.clamp(%x, %0, %1) : tensor<3xf32>
  %3 = aten.clamp.Tensor(%x, %y) : tensor<3xf32>
  %outputs = prim.list(%2, %3) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dy = prim.unpack(%all) : tensor<3xf32>, tensor<3xf32>
  return %dx, %dy : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @of_two(
// CHECK-DAG:   aten.reciprocal(
// CHECK-DAG:   aten.exp(
func.func @of_two(%x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = aten.atan2(%x, %y) : tensor<3xf32>
  %1 = aten.hypot(%x, %y) : tensor<3xf32>
  %2 = aten.copysign.Tensor(%x, %y) : tensor<3xf32>
  %3 = aten.logaddexp(%x, %y) : tensor<3xf32>
  %4 = aten.xlogy.Tensor(%x, %y) : tensor<3xf32>
  %5 = prim.constant 0 : !prim.int
  %6 = aten.gt.Scalar(%x, %5) : tensor<3xi1>
  %7 = aten.where.self(%6, %x, %y) : tensor<3xf32>
  %outputs = prim.list(%0, %1, %2, %3, %4, %7) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dy = prim.unpack(%all) : tensor<3xf32>, tensor<3xf32>
  return %dx, %dy : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @next_after(
// CHECK:       %[[MOVES:.*]] = aten.ne.Tensor(%x, %other)
// CHECK:       aten.where.{{.*}}(%[[MOVES]],
func.func @next_after(%x: tensor<3xf32>, %other: tensor<3xf32>) -> (tensor<3xf32>) {
  %y = aten.nextafter(%x, %other) : tensor<3xf32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<3xf32>
  return %dx : tensor<3xf32>
}
