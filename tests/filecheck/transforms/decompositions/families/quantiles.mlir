// RUN: torchdown-opt %s -p 'decompose{ops=quantile,nanquantile}' --split-input-file --verify-diagnostics | filecheck %s

// If there is a NaN, the rank is that of the first.
// CHECK-LABEL: @higher(
// CHECK:       %[[SORTED:.*]], %{{.*}} = aten.sort(
// CHECK:       %[[RANK:.*]] = aten.where.self(
// CHECK:       %[[CEIL:.*]] = aten.ceil(%[[RANK]])
// CHECK:       %[[INDEX:.*]] = aten.to.dtype(%[[CEIL]],
// CHECK:       aten.gather(%[[SORTED]], %{{.*}}, %[[INDEX]]) : tensor<1xf32>
// CHECK-NOT:   aten.lerp
func.func @higher(%x: tensor<5xf32>) -> tensor<f32> {
  %q = prim.constant 0.25 : !prim.float
  %none = prim.constant none : !prim.none
  %keepdim = prim.constant false : !prim.bool
  %higher = prim.constant "higher" : !prim.str
  %y = aten.quantile.scalar(%x, %q, %none, %keepdim, %higher) : tensor<f32>
  return %y : tensor<f32>
}

// The rank lies between two elements, and its fraction weighs them.
// CHECK-LABEL: @linear(
// CHECK:       %[[SORTED:.*]], %{{.*}} = aten.sort(
// CHECK-NOT:   aten.where
// CHECK:       aten.floor(%[[RANK:.*]])
// CHECK:       aten.ceil(%[[RANK]])
// CHECK:       %[[WEIGHT:.*]] = aten.sub.Tensor(%[[RANK]],
// CHECK:       %[[BELOW:.*]] = aten.gather(%[[SORTED]],
// CHECK:       %[[ABOVE:.*]] = aten.gather(%[[SORTED]],
// CHECK:       aten.lerp.Tensor(%[[BELOW]], %[[ABOVE]], %[[WEIGHT]]) : tensor<2xf32>
func.func @linear(%x: tensor<5xf32>, %q: tensor<2xf32>) -> tensor<2xf32> {
  %y = aten.nanquantile(%x, %q) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @refused(%x: tensor<5xf32>) -> tensor<f32> {
  %q = prim.constant 0.25 : !prim.float
  %none = prim.constant none : !prim.none
  %keepdim = prim.constant false : !prim.bool
  %cubic = prim.constant "cubic" : !prim.str
  // expected-error @+1 {{there is no interpolation 'cubic'}}
  %y = aten.quantile.scalar(%x, %q, %none, %keepdim, %cubic) : tensor<f32>
  return %y : tensor<f32>
}
