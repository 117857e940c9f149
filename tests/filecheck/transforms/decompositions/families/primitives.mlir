// RUN: torchdown-opt %s -p decompose | filecheck %s

// CHECK-LABEL: @prim_moves(
// CHECK-DAG:   aten.expand({{.*}} : tensor<2x4x3xf32>
// CHECK-DAG:   aten.flip(%x,
func.func @prim_moves(%x: tensor<2x3xf32>) -> (tensor<2x4x3xf32>, tensor<2x1x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf64>) {
  %0 = prim.constant [2, 4, 3] : !prim.list<!prim.int>
  %1 = prim.constant [0, 2] : !prim.list<!prim.int>
  %2 = prims.broadcast_in_dim(%x, %0, %1) : tensor<2x4x3xf32>
  %3 = prim.constant 0 : !prim.int
  %4 = prim.constant 2 : !prim.int
  %5 = prims.split_dim(%x, %3, %4) : tensor<2x1x3xf32>
  %6 = prim.constant [0] : !prim.list<!prim.int>
  %7 = prims.rev(%x, %6) : tensor<2x3xf32>
  %8 = prims.clone(%x) : tensor<2x3xf32>
  %9 = prim.constant 7 : !prim.int
  %10 = prims.convert_element_type(%x, %9) : tensor<2x3xf64>
  func.return %2, %5, %7, %8, %10 : tensor<2x4x3xf32>, tensor<2x1x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf64>
}

// Integers stay integers.
// CHECK-LABEL: @prim_division(
// CHECK-DAG:   prim.constant "trunc"
func.func @prim_division(%x: tensor<3xi64>) -> tensor<3xi64> {
  %0 = prims.div(%x, %x) : tensor<3xi64>
  func.return %0 : tensor<3xi64>
}

// CHECK-LABEL: @prim_reductions(
// CHECK-DAG:   aten.sum.dim_IntList(%x,
// CHECK-DAG:   aten.prod.dim_int(%x,
func.func @prim_reductions(%x: tensor<2x3xf32>) -> (tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<2xf32>) {
  %0 = prim.constant [1] : !prim.list<!prim.int>
  %1 = prims.sum(%x, %0) : tensor<2xf32>
  %2 = prim.constant [0, 1] : !prim.list<!prim.int>
  %3 = prims.prod(%x, %2) : tensor<f32>
  %4 = prim.constant none : !prim.none
  %5 = prims.prod(%x, %4) : tensor<f32>
  %6 = prim.constant [1] : !prim.list<!prim.int>
  %7 = prim.constant 0.0 : !prim.float
  %8 = prims.var(%x, %6, %7) : tensor<2xf32>
  func.return %1, %3, %5, %8 : tensor<2xf32>, tensor<f32>, tensor<f32>, tensor<2xf32>
}

// CHECK-LABEL: @prim_factories(
// CHECK-DAG:   aten.arange.start_step({{.*}} : tensor<3xi32>
func.func @prim_factories(%x: tensor<2x3xf32>) -> (tensor<3xi32>, tensor<2xi32>, tensor<2x3xi32>, tensor<f32>) {
  %0 = prim.constant 3 : !prim.int
  %1 = prim.constant 1 : !prim.int
  %2 = prim.constant 2 : !prim.int
  %3 = prim.constant 3 : !prim.int
  %4 = prim.constant "cpu" : !prim.str
  %5 = prim.constant false : !prim.bool
  %6 = prims.iota(%0, %1, %2, %3, %4, %5) : tensor<3xi32>
  %7 = prim.constant [2] : !prim.list<!prim.int>
  %8 = prim.constant 1 : !prim.int
  %9 = prim.constant 3 : !prim.int
  %10 = prim.constant "cpu" : !prim.str
  %11 = prim.constant false : !prim.bool
  %12 = prims.full(%7, %8, %9, %10, %11) : tensor<2xi32>
  %13 = prim.constant 1 : !prim.int
  %14 = prim.constant 3 : !prim.int
  %15 = prim.constant "cpu" : !prim.str
  %16 = prim.constant false : !prim.bool
  %17 = prims.full_like(%x, %13, %14, %15, %16) : tensor<2x3xi32>
  %18 = prim.constant 1 : !prim.int
  %19 = prim.constant 6 : !prim.int
  %20 = prims.scalar_tensor(%18, %19) : tensor<f32>
  func.return %6, %12, %17, %20 : tensor<3xi32>, tensor<2xi32>, tensor<2x3xi32>, tensor<f32>
}
