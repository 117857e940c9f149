// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// All the rows make one matrix.
// CHECK-LABEL: @linear(
// CHECK:       %[[SIZE:.*]] = aten.sym_size.int(%x, %{{.*}})
// CHECK:       aten.mul.int(%[[SIZE]], %{{.*}})
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %{{.*}})
// CHECK:       %[[PERMUTED:.*]] = aten.permute(%weight, %{{.*}})
// CHECK:       %[[ADDMM:.*]] = aten.addmm(%bias, %[[VIEW]], %[[PERMUTED]])
// CHECK:       %y = aten.view(%[[ADDMM]], %{{.*}}) : tensor<?x3x5xf32, ["n", "", ""]>
func.func @linear(%x: tensor<?x3x4xf32, ["n", "", ""]>, %weight: tensor<5x4xf32>, %bias: tensor<5xf32>) -> tensor<?x3x5xf32, ["n", "", ""]> {
  %y = aten.linear(%x, %weight, %bias) : tensor<?x3x5xf32, ["n", "", ""]>
  return %y : tensor<?x3x5xf32, ["n", "", ""]>
}

// CHECK-LABEL: @linear_without_a_bias(
// CHECK:       %[[DIMS:.*]] = prim.constant [1, 0] :
// CHECK:       %[[PERMUTED:.*]] = aten.permute(%weight, %[[DIMS]])
// CHECK:       %y = aten.mm(%x, %[[PERMUTED]]) : tensor<2x4xf32>
func.func @linear_without_a_bias(%x: tensor<2x3xf32>, %weight: tensor<4x3xf32>) -> tensor<2x4xf32> {
  %y = aten.linear(%x, %weight) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @linear_with_a_matrix_for_a_bias(
// CHECK:       %[[DIMS:.*]] = prim.constant [1, 0] :
// CHECK:       %[[PERMUTED:.*]] = aten.permute(%weight, %[[DIMS]])
// CHECK:       %[[PRODUCT:.*]] = aten.mm(%x, %[[PERMUTED]])
// CHECK:       %y = aten.add.Tensor(%[[PRODUCT]], %bias) : tensor<2x4xf32>
func.func @linear_with_a_matrix_for_a_bias(%x: tensor<2x3xf32>, %weight: tensor<4x3xf32>, %bias: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %y = aten.linear(%x, %weight, %bias) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// The batches are broadcast, and become one axis.
// CHECK-LABEL: @matmul(
// CHECK:       %[[SIZE:.*]] = prim.constant [2, 5, 3, 4] :
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%x, %[[SIZE]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [10, 3, 4] :
// CHECK:       %[[VIEW:.*]] = aten.view(%[[EXPANDED]], %[[SIZE2]])
// CHECK:       %[[PRODUCT:.*]] = aten.bmm(%[[VIEW]], %{{.*}})
// CHECK:       %[[SIZE3:.*]] = prim.constant [2, 5, 3, 6] :
// CHECK:       %y = aten.view(%[[PRODUCT]], %[[SIZE3]]) : tensor<2x5x3x6xf32>
func.func @matmul(%x: tensor<2x1x3x4xf32>, %other: tensor<5x4x6xf32>) -> tensor<2x5x3x6xf32> {
  %y = aten.matmul(%x, %other) : tensor<2x5x3x6xf32>
  return %y : tensor<2x5x3x6xf32>
}

// CHECK-LABEL: @either_batch_may_be_one(
// CHECK:       %[[MAX:.*]] = prim.max.int({{.*}})
// CHECK:       prim.min.int({{.*}})
// CHECK:       aten.mul.int(%[[MAX]], %{{.*}})
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%x, %{{.*}})
// CHECK:       %[[EXPANDED2:.*]] = aten.expand(%other, %{{.*}})
// CHECK:       %y = aten.bmm(%[[EXPANDED]], %[[EXPANDED2]]) : tensor<?x2x2xf32, ["broadcast(m,n)", "", ""]>
func.func @either_batch_may_be_one(%x: tensor<?x2x2xf32, ["m", "", ""]>, %other: tensor<?x2x2xf32, ["n", "", ""]>) -> tensor<?x2x2xf32, ["broadcast(m,n)", "", ""]> {
  %y = aten.matmul(%x, %other) : tensor<?x2x2xf32, ["broadcast(m,n)", "", ""]>
  return %y : tensor<?x2x2xf32, ["broadcast(m,n)", "", ""]>
}

// CHECK-LABEL: @dot(
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%tensor, %{{.*}})
// CHECK:       %[[UNSQUEEZED2:.*]] = aten.unsqueeze(%x, %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mm(%[[UNSQUEEZED2]], %[[UNSQUEEZED]])
// CHECK:       %[[SQUEEZED:.*]] = aten.squeeze.dim(%[[PRODUCT]], %{{.*}})
// CHECK:       %y = aten.squeeze.dim(%[[SQUEEZED]], %{{.*}}) : tensor<f32>
func.func @dot(%x: tensor<4xf32>, %tensor: tensor<4xf32>) -> tensor<f32> {
  %y = aten.dot(%x, %tensor) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @linalg_multi_dot(
// CHECK:       %[[PRODUCT:.*]] = aten.mm(%first, %second)
// CHECK:       %y = aten.mm(%[[PRODUCT]], %third) : tensor<2x2xf32>
func.func @linalg_multi_dot(%first: tensor<2x3xf32>, %second: tensor<3x4xf32>, %third: tensor<4x2xf32>) -> tensor<2x2xf32> {
  %tensors = prim.list(%first, %second, %third) : !prim.list<!prim.tensor>
  %y = aten.linalg_multi_dot(%tensors) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @baddbmm(
// CHECK:       %[[PRODUCT:.*]] = aten.bmm(%batch1, %batch2)
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Scalar(%[[PRODUCT]], %[[TWO]])
// CHECK:       %[[HALF:.*]] = prim.constant 0.5 :
// CHECK:       %[[PRODUCT3:.*]] = aten.mul.Scalar(%x, %[[HALF]])
// CHECK:       %y = aten.add.Tensor(%[[PRODUCT2]], %[[PRODUCT3]]) : tensor<2x2x4xf32>
func.func @baddbmm(%x: tensor<4xf32>, %batch1: tensor<2x2x3xf32>, %batch2: tensor<2x3x4xf32>) -> tensor<2x2x4xf32> {
  %beta = prim.constant 0.5 : !prim.float
  %alpha = prim.constant 2 : !prim.int
  %y = aten.baddbmm(%x, %batch1, %batch2, %beta, %alpha) : tensor<2x2x4xf32>
  return %y : tensor<2x2x4xf32>
}

// Then not even a NaN in x counts.
// CHECK-LABEL: @no_beta(
// CHECK:       %y = aten.bmm(%batch1, %batch2) : tensor<2x2x4xf32>
func.func @no_beta(%x: tensor<4xf32>, %batch1: tensor<2x2x3xf32>, %batch2: tensor<2x3x4xf32>) -> tensor<2x2x4xf32> {
  %beta = prim.constant 0 : !prim.int
  %y = aten.baddbmm(%x, %batch1, %batch2, %beta) : tensor<2x2x4xf32>
  return %y : tensor<2x2x4xf32>
}

// CHECK-LABEL: @beta_at_run_time(
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%{{.*}}, %vec2)
// CHECK:       %[[CHOSEN:.*]] = aten.where.self(%{{.*}}, %x, %{{.*}})
// CHECK:       %[[PRODUCT2:.*]] = aten.mul.Tensor(%[[CHOSEN]], %{{.*}})
// CHECK:       %y = aten.add.Tensor(%[[PRODUCT]], %[[PRODUCT2]]) : tensor<2x3xf32>
func.func @beta_at_run_time(%x: tensor<2x3xf32>, %vec1: tensor<2xf32>, %vec2: tensor<3xf32>, %beta: !prim.float) -> tensor<2x3xf32> {
  %y = aten.addr(%x, %vec1, %vec2, %beta) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @addmv(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%vec, %[[ONE]])
// CHECK:       %[[PRODUCT:.*]] = aten.mm(%mat, %[[UNSQUEEZED]])
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       %[[SQUEEZED:.*]] = aten.squeeze.dim(%[[PRODUCT]], %[[MINUS_ONE]])
// CHECK:       %y = aten.add.Tensor(%[[SQUEEZED]], %x) : tensor<2xf32>
func.func @addmv(%x: tensor<2xf32>, %mat: tensor<2x3xf32>, %vec: tensor<3xf32>) -> tensor<2xf32> {
  %y = aten.addmv(%x, %mat, %vec) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// PyTorch does not broadcast x then.
// CHECK-LABEL: @perhaps_an_empty_matrix(
// CHECK:       aten.mm(%mat, %{{.*}})
// CHECK:       aten.add.Tensor(%{{.*}}, %x)
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       aten.gt.int(%{{.*}}, %[[ZERO]]) : !prim.bool
func.func @perhaps_an_empty_matrix(%x: tensor<?xf32, ["n"]>, %mat: tensor<?x3xf32, ["m", ""]>, %vec: tensor<3xf32>) -> tensor<?xf32> {
  %y = aten.addmv(%x, %mat, %vec) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @addbmm(
// CHECK:       aten.bmm({{.*}})
// CHECK:       %y = aten.add.Tensor(%{{.*}}, %x) : tensor<2x4xf32>
func.func @addbmm(%x: tensor<4xf32>, %batch1: tensor<2x2x3xf32>, %batch2: tensor<2x3x4xf32>) -> tensor<2x4xf32> {
  %y = aten.addbmm(%x, %batch1, %batch2) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @outer(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%x, %[[ONE]])
// CHECK:       %y = aten.mul.Tensor(%[[UNSQUEEZED]], %vec2) : tensor<4x3xf32>
func.func @outer(%x: tensor<4xf32>, %vec2: tensor<3xf32>) -> tensor<4x3xf32> {
  %y = aten.outer(%x, %vec2) : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// CHECK-LABEL: @inner(
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %{{.*}})
// CHECK:       %[[VIEW2:.*]] = aten.view(%other, %{{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.bmm(%[[VIEW]], %[[VIEW2]])
// CHECK:       %[[LIST:.*]] = prim.list()
// CHECK:       %y = aten.view(%[[PRODUCT]], %[[LIST]]) : tensor<f32>
func.func @inner(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<f32> {
  %y = aten.inner(%x, %other) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @bilinear(
// CHECK:       aten.bmm({{.*}})
// CHECK:       aten.bmm({{.*}})
// CHECK:       %y = aten.add.Tensor(%{{.*}}, %bias) : tensor<2x5xf32>
func.func @bilinear(%input1: tensor<2x3xf32>, %input2: tensor<2x4xf32>, %weight: tensor<5x3x4xf32>, %bias: tensor<5xf32>) -> tensor<2x5xf32> {
  %y = aten.bilinear(%input1, %input2, %weight, %bias) : tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}

// CHECK-LABEL: @kron(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%x, %[[ONE]])
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[UNSQUEEZED2:.*]] = aten.unsqueeze(%other, %[[ZERO]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[UNSQUEEZED]], %[[UNSQUEEZED2]])
// CHECK:       %[[SIZE:.*]] = prim.constant [6] :
// CHECK:       %y = aten.view(%[[PRODUCT]], %[[SIZE]]) : tensor<6xf32>
func.func @kron(%x: tensor<2xf32>, %other: tensor<3xf32>) -> tensor<6xf32> {
  %y = aten.kron(%x, %other) : tensor<6xf32>
  return %y : tensor<6xf32>
}

// CHECK-LABEL: @cross(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[INDEX:.*]] = prim.constant #prim.dense<i64[3] [1, 2, 0]> :
// CHECK:       %[[PICKED:.*]] = aten.index_select(%x, %[[ONE]], %[[INDEX]])
// CHECK:       %[[INDEX2:.*]] = prim.constant #prim.dense<i64[3] [2, 0, 1]> :
// CHECK:       %[[PICKED2:.*]] = aten.index_select(%other, %[[ONE]], %[[INDEX2]])
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[PICKED]], %[[PICKED2]])
// CHECK:       %y = aten.sub.Tensor(%[[PRODUCT]], %{{.*}}) : tensor<2x3xf32>
func.func @cross(%x: tensor<2x3xf32>, %other: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = aten.cross(%x, %other) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @linalg_vecdot(
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%x, %y)
// CHECK:       %[[DIM:.*]] = prim.constant [-1] :
// CHECK:       %[[SUM:.*]] = aten.sum.dim_IntList(%[[PRODUCT]], %[[DIM]]) : tensor<2xf32>
// CHECK:       return %[[SUM]] :
func.func @linalg_vecdot(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<2xf32> {
  %y_1 = aten.linalg_vecdot(%x, %y) : tensor<2xf32>
  return %y_1 : tensor<2xf32>
}

// -----

func.func @no_dimension_of_three(%x: tensor<4xf32>, %other: tensor<4xf32>) -> !prim.tensor {
  // expected-error @+1 {{pass dim}}
  %y = aten.cross(%x, %other) : !prim.tensor
  return %y : !prim.tensor
}
