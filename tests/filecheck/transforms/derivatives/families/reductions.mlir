// RUN: torchdown-opt %s -p differentiate | filecheck %s

// CHECK-LABEL: @ties_share(
// CHECK-DAG:   aten.eq.Tensor(%x,
// CHECK-DAG:   aten.isnan(%x)
func.func @ties_share(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %0 = prim.constant [1] : !prim.list<!prim.int>
  %1 = aten.amax(%x, %0) : tensor<2xf32>
  %2 = aten.max(%x) : tensor<f32>
  %3 = aten.mean(%x) : tensor<f32>
  %outputs = prim.list(%1, %2, %3) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<2x3xf32>
  return %dx : tensor<2x3xf32>
}

// CHECK-LABEL: @by_index(
// CHECK-DAG:   aten.scatter.src(
// CHECK-DAG:   aten.scatter_add(
func.func @by_index(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %0 = prim.constant 1 : !prim.int
  %1, %2 = aten.max.dim(%x, %0) : tensor<2xf32>, tensor<2xi64>
  %3 = prim.constant 1 : !prim.int
  %4, %5 = aten.cummax(%x, %3) : tensor<2x3xf32>, tensor<2x3xi64>
  %outputs = prim.list(%1, %4) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<2x3xf32>
  return %dx : tensor<2x3xf32>
}

// CHECK-LABEL: @spreads(
// CHECK-DAG:   aten.exp(
// CHECK-DAG:   aten.sign(%x)
func.func @spreads(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>) {
  %0 = prim.constant [1] : !prim.list<!prim.int>
  %1 = aten.logsumexp(%x, %0) : tensor<2xf32>
  %2 = aten.std(%x) : tensor<f32>
  %3 = prim.constant 1 : !prim.int
  %4 = aten.linalg_vector_norm(%x, %3) : tensor<f32>
  %5 = prim.constant 2 : !prim.int
  %6 = aten.linalg_vector_norm(%x, %5) : tensor<f32>
  %7 = prim.constant 3 : !prim.int
  %8 = aten.linalg_vector_norm(%x, %7) : tensor<f32>
  %9 = prim.constant inf : !prim.float
  %10 = aten.linalg_vector_norm(%x, %9) : tensor<f32>
  %outputs = prim.list(%1, %2, %4, %6, %8, %10) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx = prim.unpack(%all) : tensor<2x3xf32>
  return %dx : tensor<2x3xf32>
}
