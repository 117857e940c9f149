// RUN: torchdown-opt %s -p 'decompose{core=true}' | filecheck %s

// CHECK-LABEL: @eye(
// CHECK:       %[[POSITIONS:.*]] = aten.arange.start_step({{.*}})
// CHECK:       %[[POSITIONS2:.*]] = aten.arange.start_step({{.*}})
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%[[POSITIONS]], %{{.*}})
// CHECK:       %[[EQUAL:.*]] = aten.eq.Tensor(%[[UNSQUEEZED]], %[[POSITIONS2]])
// CHECK:       %y = aten._to_copy(%[[EQUAL]], %{{.*}}) : tensor<3x3xf32>
func.func @eye() -> tensor<3x3xf32> {
  %n = prim.constant 3 : !prim.int
  %y = aten.eye(%n) : tensor<3x3xf32>
  return %y : tensor<3x3xf32>
}

// CHECK-LABEL: @tril(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor({{.*}})
// CHECK:       %[[AT_MOST:.*]] = aten.le.Scalar(%[[DIFFERENCE]], %[[ONE]])
// CHECK:       %y = aten.where.self(%[[AT_MOST]], %x, %{{.*}}) : tensor<2x3xf32>
func.func @tril(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %diagonal = prim.constant 1 : !prim.int
  %y = aten.tril(%x, %diagonal) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @triu(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor({{.*}})
// CHECK:       %[[AT_LEAST:.*]] = aten.ge.Scalar(%[[DIFFERENCE]], %[[ZERO]])
// CHECK:       %y = aten.where.self(%[[AT_LEAST]], %x, %{{.*}}) : tensor<2x3xf32>
func.func @triu(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = aten.triu(%x) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @diag(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[PAD:.*]] = prim.constant [1, 0] :
// CHECK:       aten.constant_pad_nd(%x, %[[PAD]])
// CHECK:       %[[EQUAL:.*]] = aten.eq.Scalar(%{{.*}}, %[[ONE]])
// CHECK:       %y = aten.where.self(%[[EQUAL]], {{.*}}) : tensor<5x5xf32>
func.func @diag(%x: tensor<4xf32>) -> tensor<5x5xf32> {
  %diagonal = prim.constant 1 : !prim.int
  %y = aten.diag(%x, %diagonal) : tensor<5x5xf32>
  return %y : tensor<5x5xf32>
}

// CHECK-LABEL: @diagflat(
// CHECK:       %[[SIZE:.*]] = prim.constant [6] :
// CHECK:       aten.view(%x, %[[SIZE]])
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[EQUAL:.*]] = aten.eq.Scalar(%{{.*}}, %[[ZERO]])
// CHECK:       %y = aten.where.self(%[[EQUAL]], {{.*}}) : tensor<6x6xf32>
func.func @diagflat(%x: tensor<2x3xf32>) -> tensor<6x6xf32> {
  %y = aten.diagflat(%x) : tensor<6x6xf32>
  return %y : tensor<6x6xf32>
}

// CHECK-LABEL: @trace(
// CHECK:       %[[DIAGONAL:.*]] = aten.diagonal(%x)
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %y = aten.sum.dim_IntList(%[[DIAGONAL]], %[[LIST]]) : tensor<f32>
func.func @trace(%x: tensor<2x3xf32>) -> tensor<f32> {
  %y = aten.trace(%x) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @diagonal_scatter(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %[[POSITIONS:.*]] = aten.arange.start_step(%[[ZERO]], %[[TWO]])
// CHECK:       aten.add.Scalar(%[[POSITIONS]], %[[ZERO]])
// CHECK:       %y = aten.index_put(%x, %{{.*}}, %src) : tensor<2x3xf32>
func.func @diagonal_scatter(%x: tensor<2x3xf32>, %src: tensor<2xf32>) -> tensor<2x3xf32> {
  %offset = prim.constant 1 : !prim.int
  %y = aten.diagonal_scatter(%x, %src, %offset) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
