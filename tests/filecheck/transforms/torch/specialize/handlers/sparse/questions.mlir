// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Sizes and counts are known from the parts. `test::show` has no lowering, so its operand stays to be seen.
// CHECK-LABEL: @measures(
// CHECK-NEXT:  prim.constant [2, 2, 0, 20, 7, 5]
func.func @measures(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %last = prim.constant -1 : !prim.int
  %rank = aten.dim(%a) : !prim.int
  %sparse_rank = aten.sparse_dim(%a) : !prim.int
  %dense_rank = aten.dense_dim(%a) : !prim.int
  %elements = aten.numel(%a) : !prim.int
  %stored = aten._nnz(%a) : !prim.int
  %width = aten.size.int(%a, %last) : !prim.int
  %answers = prim.list(%rank, %sparse_rank, %dense_rank, %elements, %stored, %width) : !prim.list<!prim.int>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// COO is sparse, but not CSR, and not coalesced until it is said to be.
// CHECK-LABEL: @kind(
// CHECK-NEXT:  prim.constant [true, false, false, true]
func.func @kind(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %is_sparse = prim.is_sparse(%a) : !prim.bool
  %is_csr = prim.is_sparse_csr(%a) : !prim.bool
  %is_coalesced = aten.is_coalesced(%a) : !prim.bool
  %is_float = aten.is_floating_point(%a) : !prim.bool
  %answers = prim.list(%is_sparse, %is_csr, %is_coalesced, %is_float) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Each layout has its own parts.
func.func @part_of_another_layout(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  // expected-error @below {{a COO tensor has no crow_indices()}}
  %y = aten.crow_indices(%a) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A write is refused even if its result is not needed.
func.func @written(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  // expected-error @below {{is not supported on a sparse tensor}}
  %same = aten.relu_(%a) : !prim.tensor
  %y = aten._values(%a) : !prim.tensor
  return %y : !prim.tensor
}
