// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Without a size, an axis ends behind its largest index. The padding serves a tensor that stores nothing.
// CHECK-LABEL: @least_size(
// CHECK:       %[[PADDED:.*]] = aten.constant_pad_nd(
// CHECK-NEXT:  %[[LARGEST:.*]] = aten.max(%[[PADDED]])
// CHECK-NEXT:  %[[INDEX:.*]] = aten.Int.Tensor(%[[LARGEST]])
// CHECK:       aten.add.int(%[[INDEX]],
func.func @least_size(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %a = aten.sparse_coo_tensor.indices(%places, %values) : !prim.tensor
  %height = aten.size.int(%a, %zero) : !prim.int
  return %height : !prim.int
}

// -----

// CSR has one row fewer than offsets.
// CHECK-LABEL: @rows_from_offsets(
// CHECK:       %[[HEIGHT:.*]] = prim.constant 4
// CHECK:       aten.scalar_tensor(%[[HEIGHT]],
func.func @rows_from_offsets(%offsets: tensor<5xi64>, %columns: tensor<7xi64>, %values: tensor<7xf32>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %a = aten.sparse_csr_tensor.crow_col_value(%offsets, %columns, %values) : !prim.tensor
  %height = aten.size.int(%a, %zero) : !prim.int
  return %height : !prim.int
}

// -----

// The rank must be known.
func.func @unknown_rank(%places: tensor<?x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  // expected-error @below {{needs a size, or indices with a fixed number of rows}}
  %a = aten.sparse_coo_tensor.indices(%places, %values) : !prim.tensor
  %y = aten.to_dense(%a) : !prim.tensor
  return %y : !prim.tensor
}
