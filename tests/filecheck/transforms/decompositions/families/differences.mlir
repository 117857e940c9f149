// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @diff(
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SLICE:.*]] = aten.slice.Tensor(%x, %[[MINUS_ONE]], %[[ZERO]], %[[MINUS_ONE]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[SLICE2:.*]] = aten.slice.Tensor(%x, %[[MINUS_ONE]], %[[ONE]])
// CHECK:       %y = aten.sub.Tensor(%[[SLICE2]], %[[SLICE]]) : tensor<3xf32>
func.func @diff(%x: tensor<4xf32>) -> tensor<3xf32> {
  %y = aten.diff(%x) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @diff_of_bools_after_a_start(
// CHECK:       aten.cat(%{{.*}})
// CHECK:       %y = aten.logical_xor({{.*}}) : tensor<4xi1>
func.func @diff_of_bools_after_a_start(%x: tensor<4xi1>, %prepend: tensor<1xi1>) -> tensor<4xi1> {
  %n = prim.constant 1 : !prim.int
  %dim = prim.constant 0 : !prim.int
  %y = aten.diff(%x, %n, %dim, %prepend) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @trapezoid(
// CHECK:       %[[SUM:.*]] = aten.add.Tensor({{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor({{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[SUM]], %[[DIFFERENCE]])
// CHECK:       %[[SUM2:.*]] = aten.sum.dim_IntList(%[[PRODUCT]], %{{.*}})
// CHECK:       %[[TWO:.*]] = prim.constant 2.0 :
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Scalar(%[[SUM2]], %[[TWO]]) : tensor<2xf32>
// CHECK:       return %[[QUOTIENT]] :
func.func @trapezoid(%y: tensor<2x3xf32>, %x: tensor<3xf32>) -> tensor<2xf32> {
  %y_1 = aten.trapezoid.x(%y, %x) : tensor<2xf32>
  return %y_1 : tensor<2xf32>
}

// CHECK-LABEL: @cumulative_trapezoid(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor({{.*}})
// CHECK:       %[[CUMSUM:.*]] = aten.cumsum(%[[PRODUCT]], %[[ZERO]])
// CHECK:       %[[TWO:.*]] = prim.constant 2.0 :
// CHECK:       %[[QUOTIENT:.*]] = aten.div.Scalar(%[[CUMSUM]], %[[TWO]]) : tensor<3xf32>
// CHECK:       return %[[QUOTIENT]] :
func.func @cumulative_trapezoid(%y: tensor<4xf32>, %x: tensor<4xf32>) -> tensor<3xf32> {
  %y_1 = aten.cumulative_trapezoid.x(%y, %x) : tensor<3xf32>
  return %y_1 : tensor<3xf32>
}

// CHECK-LABEL: @even_trapezoid(
// CHECK:       %[[SUM:.*]] = aten.add.Tensor({{.*}})
// CHECK:       %[[FACTOR:.*]] = prim.constant 1.5 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%[[SUM]], %[[FACTOR]])
// CHECK:       %[[DIM:.*]] = prim.constant [-1] :
// CHECK:       %[[SUM2:.*]] = aten.sum.dim_IntList(%[[PRODUCT]], %[[DIM]]) : tensor<f32>
// CHECK:       return %[[SUM2]] :
func.func @even_trapezoid(%y: tensor<4xf32>) -> tensor<f32> {
  %dx = prim.constant 3 : !prim.int
  %y_1 = aten.trapezoid.dx(%y, %dx) : tensor<f32>
  return %y_1 : tensor<f32>
}

// CHECK-LABEL: @even_cumulative_trapezoid(
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       %[[SUM:.*]] = aten.add.Tensor({{.*}})
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%[[SUM]], %[[HALF]])
// CHECK:       %[[CUMSUM:.*]] = aten.cumsum(%[[PRODUCT]], %[[MINUS_ONE]]) : tensor<3xf32>
// CHECK:       return %[[CUMSUM]] :
func.func @even_cumulative_trapezoid(%y: tensor<4xf32>) -> tensor<3xf32> {
  %y_1 = aten.cumulative_trapezoid.dx(%y) : tensor<3xf32>
  return %y_1 : tensor<3xf32>
}

// CHECK-LABEL: @gradient(
// CHECK:       %[[SIZE:.*]] = prim.constant [3] :
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%{{.*}}, %[[SIZE]])
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor({{.*}})
// CHECK:       aten.div.Tensor(%[[DIFFERENCE]], %[[EXPANDED]])
// CHECK:       aten.cat(%{{.*}}) : tensor<4xf32>
func.func @gradient(%x: tensor<4xf32>) -> !prim.list<!prim.tensor> {
  %spacing = prim.constant 2.0 : !prim.float
  %dim = prim.constant none : !prim.none
  %edge_order = prim.constant 2 : !prim.int
  %y = aten.gradient.scalarint(%x, %spacing, %dim, %edge_order) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// -----

func.func @too_high_an_order(%x: tensor<4xf32>) -> !prim.tensor {
  %n = prim.constant 2000 : !prim.int
  // expected-error @+1 {{differences of order 2000 are not supported}}
  %y = aten.diff(%x, %n) : !prim.tensor
  return %y : !prim.tensor
}
