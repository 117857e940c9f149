// RUN: torchdown-opt %s -p 'decompose{ops="aten.diagonal_backward","aten.embedding_dense_backward","aten.gather_backward","aten.index_select_backward","aten.masked_scatter_backward","aten.masked_select_backward","aten.native_dropout_backward","aten.replication_pad1d_backward","aten.select_backward","aten.slice_backward","aten.trace_backward","aten.unfold_backward"}' | filecheck %s

// CHECK-LABEL: @slices(
// CHECK:       aten.constant_pad_nd(%grad
// CHECK:       %y = aten.constant_pad_nd(
func.func @slices(%grad: tensor<2xf32>) -> tensor<3x5xf32> {
  %input_sizes = prim.constant [5] : !prim.list<!prim.int>
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %end = prim.constant 3 : !prim.int
  %row = aten.slice_backward(%grad, %input_sizes, %zero, %one, %end, %one) : tensor<5xf32>
  %input_sizes_1 = prim.constant [3, 5] : !prim.list<!prim.int>
  %y = aten.select_backward(%row, %input_sizes_1, %zero, %one) : tensor<3x5xf32>
  return %y : tensor<3x5xf32>
}

// CHECK-LABEL: @diagonals(
// CHECK:       aten.diagonal_scatter(
// CHECK:       %y = aten.diagonal_scatter(
func.func @diagonals(%grad: tensor<f32>) -> tensor<2x2x2xf32> {
  %sizes = prim.constant [2, 2] : !prim.list<!prim.int>
  %line = aten.trace_backward(%grad, %sizes) : tensor<2x2xf32>
  %input_sizes = prim.constant [2, 2, 2] : !prim.list<!prim.int>
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %y = aten.diagonal_backward(%line, %input_sizes, %zero, %one, %two) : tensor<2x2x2xf32>
  return %y : tensor<2x2x2xf32>
}

// CHECK-LABEL: @windows(
// CHECK:       %y = aten.index_add(
func.func @windows(%grad: tensor<3x2xf32>) -> tensor<4xf32> {
  %input_sizes = prim.constant [4] : !prim.list<!prim.int>
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %one = prim.constant 1 : !prim.int
  %y = aten.unfold_backward(%grad, %input_sizes, %zero, %two, %one) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @padding(
// CHECK:       aten.clamp(
// CHECK:       %y = aten.index_add(
func.func @padding(%grad: tensor<1x6xf32>, %x: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %padding = prim.constant [1, 1] : !prim.list<!prim.int>
  %y = aten.replication_pad1d_backward(%grad, %x, %padding) : tensor<1x4xf32>
  return %y : tensor<1x4xf32>
}

// CHECK-LABEL: @lookups(
// CHECK:       %y = aten.index_add(
// CHECK:       %z = aten.scatter_add(
func.func @lookups(%grad: tensor<2xf32>, %x: tensor<4xf32>, %i: tensor<2xi64>) -> (tensor<4xf32>, tensor<4xf32>) {
  %self_sizes = prim.constant [4] : !prim.list<!prim.int>
  %zero = prim.constant 0 : !prim.int
  %y = aten.index_select_backward(%grad, %self_sizes, %zero, %i) : tensor<4xf32>
  %false = prim.constant false : !prim.bool
  %z = aten.gather_backward(%grad, %x, %zero, %i, %false) : tensor<4xf32>
  return %y, %z : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @masks(
// CHECK:       %y = aten.masked_scatter(
// CHECK:       aten.masked_select(%grad, %mask)
func.func @masks(%grad: tensor<4xf32>, %mask: tensor<4xi1>) -> (tensor<4xf32>, tensor<4xf32>) {
  %y = aten.masked_select_backward(%grad, %grad, %mask) : tensor<4xf32>
  %sizes = prim.constant [4] : !prim.list<!prim.int>
  %z = aten.masked_scatter_backward(%grad, %mask, %sizes) : tensor<4xf32>
  return %y, %z : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @frequencies(
// CHECK:       aten.index_add(
// CHECK:       aten.index_add(
// CHECK:       %y = aten.div.Tensor(
func.func @frequencies(%grad: tensor<2x3xf32>, %i: tensor<2xi64>) -> tensor<4x3xf32> {
  %num_weights = prim.constant 4 : !prim.int
  %last = prim.constant -1 : !prim.int
  %true = prim.constant true : !prim.bool
  %y = aten.embedding_dense_backward(%grad, %i, %num_weights, %last, %true) : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// CHECK-LABEL: @dropout(
// CHECK:       %[[KEPT:.*]] = aten.mul.Tensor(%grad, %mask)
// CHECK:       %y = aten.mul.Scalar(%[[KEPT]],
func.func @dropout(%grad: tensor<2xf32>, %mask: tensor<2xi1>) -> tensor<2xf32> {
  %scale = prim.constant 2.0 : !prim.float
  %y = aten.native_dropout_backward(%grad, %mask, %scale) : tensor<2xf32>
  return %y : tensor<2xf32>
}
