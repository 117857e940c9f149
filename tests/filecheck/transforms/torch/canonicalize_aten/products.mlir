// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @product_of_matrices(
// CHECK:       %y = aten.matmul(%x, %z)
// CHECK-NEXT:  return %y :
func.func @product_of_matrices(%x: tensor<2x3xf32>, %z: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %y = aten.mm(%x, %z) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// `mm` takes only matrices.
// CHECK-LABEL: @product_of_unknown_rank(
// CHECK:       %y = aten.mm(%x, %z)
func.func @product_of_unknown_rank(%x: tensor<*xf32>, %z: tensor<3x4xf32>) -> tensor<*xf32> {
  %y = aten.mm(%x, %z) : tensor<*xf32>
  return %y : tensor<*xf32>
}

// CHECK-LABEL: @transposed_weight_and_bias(
// CHECK:       %y = aten.linear(%x, %weight, %bias)
// CHECK-NEXT:  return %y :
func.func @transposed_weight_and_bias(%x: tensor<?x4x2xf32, ["n", "", ""]>) -> tensor<?x4x3xf32, ["n", "", ""]> {
  %weight = prim.constant #prim.dense<f32[3,2] [2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> {name = "weight"} : tensor<3x2xf32>
  %bias = prim.constant #prim.dense<f32[3] [2.0, 3.0, 4.0]> {name = "bias"} : tensor<3xf32>
  %transposed = aten.t(%weight) : tensor<2x3xf32>
  %product = aten.matmul(%x, %transposed) : tensor<?x4x3xf32, ["n", "", ""]>
  %y = aten.add.Tensor(%product, %bias) : tensor<?x4x3xf32, ["n", "", ""]>
  return %y : tensor<?x4x3xf32, ["n", "", ""]>
}

// CHECK-LABEL: @transposed_activation(
// CHECK:       %y = aten.matmul(%x, %transposed)
func.func @transposed_activation(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %transposed = aten.transpose.int(%x, %zero, %one) : tensor<3x2xf32>
  %y = aten.matmul(%x, %transposed) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @transposed_input_with_bias(
// CHECK:       %y = aten.linear(%x, %weight, %bias)
// CHECK-NEXT:  return %y :
func.func @transposed_input_with_bias(%x: tensor<?x2xf32, ["n", ""]>, %weight: tensor<3x2xf32>, %bias: tensor<3xf32>) -> tensor<?x3xf32, ["n", ""]> {
  %transposed = aten.t(%weight) : tensor<2x3xf32>
  %y = aten.addmm(%bias, %x, %transposed) : tensor<?x3xf32, ["n", ""]>
  return %y : tensor<?x3xf32, ["n", ""]>
}

// CHECK-LABEL: @weight_stored_transposed(
// CHECK:       %[[WEIGHT:.*]] = prim.constant #prim.dense<f32[3,2] [2.0, 5.0, 3.0, 6.0, 4.0, 7.0]> {name = "weight.T"}
// CHECK-NEXT:  %y = aten.linear(%x, %[[WEIGHT]], %bias)
// CHECK-NEXT:  return %y :
func.func @weight_stored_transposed(%x: tensor<?x2xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
  %weight = prim.constant #prim.dense<f32[2,3] [2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> {name = "weight"} : tensor<2x3xf32>
  %bias = prim.constant #prim.dense<f32[3] [2.0, 3.0, 4.0]> {name = "bias"} : tensor<3xf32>
  %y = aten.addmm(%bias, %x, %weight) : tensor<?x3xf32, ["n", ""]>
  return %y : tensor<?x3xf32, ["n", ""]>
}

// CHECK-LABEL: @tied_weight_is_not_copied(
// CHECK:       %[[DIM0:.*]] = prim.constant 0
// CHECK-NEXT:  %[[DIM1:.*]] = prim.constant 1
// CHECK-NEXT:  %[[TRANSPOSE:.*]] = aten.transpose.int(%weight, %[[DIM0]], %[[DIM1]])
// CHECK-NEXT:  %y = aten.linear(%x, %[[TRANSPOSE]], %bias)
// CHECK-NEXT:  return %y, %weight :
func.func @tied_weight_is_not_copied(%x: tensor<?x2xf32, ["n", ""]>) -> (tensor<?x3xf32, ["n", ""]>, tensor<2x3xf32>) {
  %weight = prim.constant #prim.dense<f32[2,3] [2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> {name = "weight"} : tensor<2x3xf32>
  %bias = prim.constant #prim.dense<f32[3] [2.0, 3.0, 4.0]> {name = "bias"} : tensor<3xf32>
  %y = aten.addmm(%bias, %x, %weight) : tensor<?x3xf32, ["n", ""]>
  return %y, %weight : tensor<?x3xf32, ["n", ""]>, tensor<2x3xf32>
}

// CHECK-LABEL: @scaled_product(
// CHECK:       %y = aten.addmm(%bias, %x, %weight, %one, %two)
func.func @scaled_product(%x: tensor<?x2xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
  %weight = prim.constant #prim.dense<f32[2,3] [2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> {name = "weight"} : tensor<2x3xf32>
  %bias = prim.constant #prim.dense<f32[3] [2.0, 3.0, 4.0]> {name = "bias"} : tensor<3xf32>
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %y = aten.addmm(%bias, %x, %weight, %one, %two) : tensor<?x3xf32, ["n", ""]>
  return %y : tensor<?x3xf32, ["n", ""]>
}

// CHECK-LABEL: @matrix_in_place_of_a_bias(
// CHECK:       %y = aten.addmm(%z, %x, %weight)
func.func @matrix_in_place_of_a_bias(%x: tensor<?x2xf32, ["n", ""]>, %z: tensor<?x3xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
  %weight = prim.constant #prim.dense<f32[2,3] [2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> {name = "weight"} : tensor<2x3xf32>
  %y = aten.addmm(%z, %x, %weight) : tensor<?x3xf32, ["n", ""]>
  return %y : tensor<?x3xf32, ["n", ""]>
}

// CHECK-LABEL: @second_bias(
// CHECK:       %y = aten.add.Tensor(%product, %bias)
func.func @second_bias(%x: tensor<?x2xf32, ["n", ""]>) -> tensor<?x3xf32, ["n", ""]> {
  %weight = prim.constant #prim.dense<f32[3,2] [2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> {name = "weight"} : tensor<3x2xf32>
  %bias = prim.constant #prim.dense<f32[3] [2.0, 3.0, 4.0]> {name = "bias"} : tensor<3xf32>
  %product = aten.linear(%x, %weight, %bias) : tensor<?x3xf32, ["n", ""]>
  %y = aten.add.Tensor(%product, %bias) : tensor<?x3xf32, ["n", ""]>
  return %y : tensor<?x3xf32, ["n", ""]>
}

// CHECK-LABEL: @bias_that_promotes(
// CHECK:       %y = aten.add.Tensor(%product, %bias)
func.func @bias_that_promotes(%x: tensor<?x2xf32, ["n", ""]>) -> tensor<?x3xf64, ["n", ""]> {
  %weight = prim.constant #prim.dense<f32[3,2] [2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> {name = "weight"} : tensor<3x2xf32>
  %bias = prim.constant #prim.dense<f64[3] [2.0, 3.0, 4.0]> {name = "bias"} : tensor<3xf64>
  %product = aten.linear(%x, %weight) : tensor<?x3xf32, ["n", ""]>
  %y = aten.add.Tensor(%product, %bias) : tensor<?x3xf64, ["n", ""]>
  return %y : tensor<?x3xf64, ["n", ""]>
}

// CHECK-LABEL: @flattened_rows(
// CHECK:       %y = aten.linear(%x, %weight, %bias)
// CHECK-NEXT:  return %y :
func.func @flattened_rows(%x: tensor<?x4x2xf32, ["n", "", ""]>) -> tensor<?x4x3xf32, ["n", "", ""]> {
  %weight = prim.constant #prim.dense<f32[3,2] [2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> {name = "weight"} : tensor<3x2xf32>
  %bias = prim.constant #prim.dense<f32[3] [2.0, 3.0, 4.0]> {name = "bias"} : tensor<3xf32>
  %zero = prim.constant 0 : !prim.int
  %size = prim.constant [-1, 2] : !prim.list<!prim.int>
  %four = prim.constant 4 : !prim.int
  %three = prim.constant 3 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %rows = aten.view(%x, %size) : tensor<?x2xf32, ["4*n", ""]>
  %product = aten.linear(%rows, %weight, %bias) : tensor<?x3xf32, ["4*n", ""]>
  %size_1 = prim.list(%n, %four, %three) : !prim.list<!prim.int>
  %y = aten.view(%product, %size_1) : tensor<?x4x3xf32, ["n", "", ""]>
  return %y : tensor<?x4x3xf32, ["n", "", ""]>
}

// CHECK-LABEL: @vector_as_a_row(
// CHECK:       %y = aten.matmul(%x, %z)
// CHECK-NEXT:  return %y :
func.func @vector_as_a_row(%x: tensor<2xf32>, %z: tensor<2x3xf32>) -> tensor<3xf32> {
  %zero = prim.constant 0 : !prim.int
  %row = aten.unsqueeze(%x, %zero) : tensor<1x2xf32>
  %product = aten.mm(%row, %z) : tensor<1x3xf32>
  %y = aten.squeeze.dim(%product, %zero) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @rows_in_another_shape(
// CHECK:       %y = aten.reshape(%product, %shape_1)
func.func @rows_in_another_shape(%x: tensor<?x4x2xf32, ["n", "", ""]>) -> tensor<4x?x3xf32, ["", "n", ""]> {
  %weight = prim.constant #prim.dense<f32[3,2] [2.0, 3.0, 4.0, 5.0, 6.0, 7.0]> {name = "weight"} : tensor<3x2xf32>
  %bias = prim.constant #prim.dense<f32[3] [2.0, 3.0, 4.0]> {name = "bias"} : tensor<3xf32>
  %zero = prim.constant 0 : !prim.int
  %shape = prim.constant [-1, 2] : !prim.list<!prim.int>
  %four = prim.constant 4 : !prim.int
  %three = prim.constant 3 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %rows = aten.reshape(%x, %shape) : tensor<?x2xf32, ["4*n", ""]>
  %product = aten.linear(%rows, %weight) : tensor<?x3xf32, ["4*n", ""]>
  %shape_1 = prim.list(%four, %n, %three) : !prim.list<!prim.int>
  %y = aten.reshape(%product, %shape_1) : tensor<4x?x3xf32, ["", "n", ""]>
  return %y : tensor<4x?x3xf32, ["", "n", ""]>
}

// CHECK-LABEL: @rows_that_are_cut_anew(
// CHECK:       %y = aten.reshape(%product, %shape_1)
func.func @rows_that_are_cut_anew(%x: tensor<4x2xf32>, %z: tensor<4x6xf32>) -> tensor<4x3xf32> {
  %shape = prim.constant [2, 4] : !prim.list<!prim.int>
  %shape_1 = prim.constant [4, 3] : !prim.list<!prim.int>
  %rows = aten.reshape(%x, %shape) : tensor<2x4xf32>
  %product = aten.matmul(%rows, %z) : tensor<2x6xf32>
  %y = aten.reshape(%product, %shape_1) : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}

// CHECK-LABEL: @flattened_batch(
// CHECK:       %y = aten.matmul(%x, %z)
// CHECK-NEXT:  return %y :
func.func @flattened_batch(%x: tensor<2x3x4x5xf32>, %z: tensor<2x3x5x4xf32>) -> tensor<2x3x4x4xf32> {
  %shape = prim.constant [6, 4, 5] : !prim.list<!prim.int>
  %shape_1 = prim.constant [6, 5, 4] : !prim.list<!prim.int>
  %shape_2 = prim.constant [2, 3, 4, 4] : !prim.list<!prim.int>
  %left = aten.reshape(%x, %shape) : tensor<6x4x5xf32>
  %right = aten.reshape(%z, %shape_1) : tensor<6x5x4xf32>
  %product = aten.matmul(%left, %right) : tensor<6x4x4xf32>
  %y = aten.reshape(%product, %shape_2) : tensor<2x3x4x4xf32>
  return %y : tensor<2x3x4x4xf32>
}

// CHECK-LABEL: @batches_of_different_shapes(
// CHECK:       %y = aten.reshape(%product, %shape_2)
func.func @batches_of_different_shapes(%x: tensor<2x3x4x5xf32>, %z: tensor<3x2x5x4xf32>) -> tensor<2x3x4x4xf32> {
  %shape = prim.constant [6, 4, 5] : !prim.list<!prim.int>
  %shape_1 = prim.constant [6, 5, 4] : !prim.list<!prim.int>
  %shape_2 = prim.constant [2, 3, 4, 4] : !prim.list<!prim.int>
  %left = aten.reshape(%x, %shape) : tensor<6x4x5xf32>
  %right = aten.reshape(%z, %shape_1) : tensor<6x5x4xf32>
  %product = aten.matmul(%left, %right) : tensor<6x4x4xf32>
  %y = aten.reshape(%product, %shape_2) : tensor<2x3x4x4xf32>
  return %y : tensor<2x3x4x4xf32>
}

// CHECK-LABEL: @expanded_batch(
// CHECK:       %y = aten.matmul(%x, %z)
// CHECK-NEXT:  return %y :
func.func @expanded_batch(%x: tensor<2x3x4xf32>, %z: tensor<4x5xf32>) -> tensor<2x3x5xf32> {
  %size = prim.constant [2, 4, 5] : !prim.list<!prim.int>
  %copies = aten.expand(%z, %size) : tensor<2x4x5xf32>
  %y = aten.bmm(%x, %copies) : tensor<2x3x5xf32>
  return %y : tensor<2x3x5xf32>
}

// CHECK-LABEL: @expansion_that_gives_the_batch(
// CHECK:       %y = aten.matmul(%x, %copies)
func.func @expansion_that_gives_the_batch(%x: tensor<3x4xf32>, %z: tensor<4x5xf32>) -> tensor<2x3x5xf32> {
  %size = prim.constant [2, 4, 5] : !prim.list<!prim.int>
  %copies = aten.expand(%z, %size) : tensor<2x4x5xf32>
  %y = aten.matmul(%x, %copies) : tensor<2x3x5xf32>
  return %y : tensor<2x3x5xf32>
}

// CHECK-LABEL: @expanded_columns(
// CHECK:       %y = aten.matmul(%x, %copies)
func.func @expanded_columns(%x: tensor<2x3x4xf32>, %z: tensor<4x1xf32>) -> tensor<2x3x5xf32> {
  %size = prim.constant [2, 4, 5] : !prim.list<!prim.int>
  %copies = aten.expand(%z, %size) : tensor<2x4x5xf32>
  %y = aten.matmul(%x, %copies) : tensor<2x3x5xf32>
  return %y : tensor<2x3x5xf32>
}
