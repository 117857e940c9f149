// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A sparse weight sums over the last axis of the input.
// CHECK-LABEL: @linear(
// CHECK:       %[[MOVED:.*]] = aten.movedim.int(%x, {{.*}} : tensor<5x3xf32>
// CHECK:       aten.index_select(%[[MOVED]],
// CHECK:       %[[PRODUCT:.*]] = aten.movedim.int({{.*}} : tensor<3x4xf32>
// CHECK:       aten.add.Tensor(%[[PRODUCT]], %bias
func.func @linear(%places: tensor<2x7xi64>, %values: tensor<7xf32>, %x: tensor<3x5xf32>, %bias: tensor<4xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %y = aten.linear(%x, %a, %bias) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// With a beta of 0 not even a NaN in the term counts.
// CHECK-LABEL: @ignored_term(
// CHECK:       %[[PRODUCT:.*]] = aten.index_add(
// CHECK-NEXT:  func.return %[[PRODUCT]]
func.func @ignored_term(%places: tensor<2x7xi64>, %values: tensor<7xf32>, %x: tensor<5x3xf32>, %term: tensor<4x3xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %zero = prim.constant 0 : !prim.int
  %y = aten.addmm(%term, %a, %x, %zero) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A batch is one product with a block-diagonal matrix.
// CHECK-LABEL: @batch(
// CHECK:       aten.flatten.using_ints(%x, {{.*}} : tensor<10x3xf32>
// CHECK:       %[[SUMS:.*]] = aten.index_add({{.*}} : tensor<8x3xf32>
// CHECK:       aten.reshape(%[[SUMS]], {{.*}} : tensor<2x4x3xf32>
func.func @batch(%places: tensor<3x7xi64>, %values: tensor<7xf32>, %x: tensor<2x5x3xf32>) -> !prim.tensor {
  %size = prim.constant [2, 4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %y = aten.bmm(%a, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// One factor must be dense.
func.func @both_sparse(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %t = aten.t(%a) : !prim.tensor
  // expected-error @below {{multiplies two sparse tensors}}
  %y = aten.mm(%a, %t) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A gather would not notice the row that is left over.
func.func @sizes_differ(%places: tensor<2x7xi64>, %values: tensor<7xf32>, %x: tensor<6x3xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  // expected-error @below {{the sizes of the factors must match}}
  %y = aten.mm(%a, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// PyTorch does not promote the factors.
func.func @dtypes_differ(%places: tensor<2x7xi64>, %values: tensor<7xf32>, %x: tensor<5x3xf64>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  // expected-error @below {{and a dense one of}}
  %y = aten.mm(%a, %x) : !prim.tensor
  return %y : !prim.tensor
}
