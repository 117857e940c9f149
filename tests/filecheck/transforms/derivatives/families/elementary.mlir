// RUN: torchdown-opt %s -p differentiate | filecheck %s

// CHECK-LABEL: @sine(
// CHECK-DAG:   aten.cos(%x)
func.func @sine(%x: tensor<3xf32>) -> (tensor<3xf32>) {
  %0 = aten.sin(%x) : tensor<3xf32>
  %outputs = prim.list(%0) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<3xf32>
  return %dx : tensor<3xf32>
}

// CHECK-LABEL: @magnitude(
// CHECK-DAG:   aten.sgn(%x)
func.func @magnitude(%x: tensor<3xf32>) -> (tensor<3xf32>) {
  %0 = aten.abs(%x) : tensor<3xf32>
  %outputs = prim.list(%0) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<3xf32>
  return %dx : tensor<3xf32>
}

// A step passes zeros on, and a replaced element nothing.
// CHECK-LABEL: @steps(
// CHECK-DAG:   aten.zeros_like(
// CHECK-DAG:   aten.isfinite(%x)
func.func @steps(%x: tensor<3xf32>) -> (tensor<3xf32>) {
  %0 = prim.constant 1 : !prim.int
  %1 = aten.round.decimals(%x, %0) : tensor<3xf32>
  %2 = aten.nan_to_num(%x) : tensor<3xf32>
  %outputs = prim.list(%1, %2) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<3xf32>
  return %dx : tensor<3xf32>
}

// CHECK-LABEL: @special(
// CHECK-DAG:   aten.logit_backward(
// CHECK-DAG:   aten.digamma(%x)
func.func @special(%x: tensor<3xf32>) -> (tensor<3xf32>) {
  %0 = aten.logit(%x) : tensor<3xf32>
  %1 = prim.constant 1 : !prim.int
  %2 = aten.polygamma(%1, %x) : tensor<3xf32>
  %3 = prim.constant 2 : !prim.int
  %4 = aten.mvlgamma(%x, %3) : tensor<3xf32>
  %outputs = prim.list(%0, %2, %4) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<3xf32>
  return %dx : tensor<3xf32>
}

// CHECK-LABEL: @mantissa(
// CHECK:       %[[POWER:.*]] = aten.exp2(%exponent)
// CHECK:       aten.div.Tensor(%{{.*}}, %[[POWER]])
func.func @mantissa(%x: tensor<3xf32>) -> (tensor<3xf32>) {
  %y, %exponent = aten.frexp.Tensor(%x) : tensor<3xf32>, tensor<3xi32>
  %outputs = prim.list(%y) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<3xf32>
  return %dx : tensor<3xf32>
}
