// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Elements that share a position add up.
// CHECK-LABEL: @dense(
// CHECK:       %[[POSITIONS:.*]] = aten.add.Tensor(
// CHECK:       %[[FLAT:.*]] = aten.index_add(%{{.*}}, %[[POSITIONS]], %values) : tensor<20xf32>
// CHECK:       aten.reshape(%[[FLAT]], {{.*}} : tensor<4x5xf32>
func.func @dense(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %y = aten.to_dense(%a) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A dense tensor is left alone.
// CHECK-LABEL: @already_dense(
// CHECK-NEXT:  func.return %x
func.func @already_dense(%x: tensor<3xf32>) -> !prim.tensor {
  %y = aten.to_dense(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A cast and a sign apply to the values.
// CHECK-LABEL: @cast_and_negated(
// CHECK:       %[[WIDE:.*]] = aten.{{.*}}(%values, {{.*}} : tensor<7xf64>
// CHECK:       aten.neg(%[[WIDE]])
func.func @cast_and_negated(%places: tensor<2x7xi64>, %values: tensor<7xf32>, %like: tensor<1xf64>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %wide = aten.type_as(%a, %like) : !prim.tensor
  %negated = aten.neg(%wide) : !prim.tensor
  %y = aten._values(%negated) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The transpose of COO swaps the rows of its indices.
// CHECK-LABEL: @transposed(
// CHECK:       %[[ROWS:.*]] = aten.select.int(%places,
// CHECK:       %[[COLUMNS:.*]] = aten.select.int(%places,
// CHECK:       prim.list(%[[COLUMNS]], %[[ROWS]])
func.func @transposed(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %t = aten.t(%a) : !prim.tensor
  %y = aten._indices(%t) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Coalescing sums the values of each distinct position.
// CHECK-LABEL: @coalesced(
// CHECK:       %{{.*}}, %[[GROUPS:.*]], %{{.*}} = aten._unique2(
// CHECK:       aten.index_add(%{{.*}}, %[[GROUPS]], %values)
func.func @coalesced(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %sorted = aten.coalesce(%a) : !prim.tensor
  %y = aten.values(%sorted) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Only a number scales the values.
func.func @times_a_matrix(%places: tensor<2x7xi64>, %values: tensor<7xf32>, %x: tensor<4x5xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  // expected-error @below {{is not supported on a sparse tensor}}
  %product = aten.mul.Tensor(%a, %x) : !prim.tensor
  %y = aten.to_dense(%product) : !prim.tensor
  return %y : !prim.tensor
}
