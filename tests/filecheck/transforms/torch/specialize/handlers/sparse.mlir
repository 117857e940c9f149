// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Each stored element scales the row at its column, and adds it to that at its row.
// CHECK-LABEL: @product(
func.func @product(%places: tensor<2x7xi64>, %values: tensor<7xf32>, %x: tensor<5x3xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  // CHECK: %[[ROWS:.*]] = aten.select.int(%places,
  // CHECK: %[[COLUMNS:.*]] = aten.select.int(%places,
  // CHECK: %[[WEIGHTS:.*]] = aten.unsqueeze(%values,
  // CHECK: %[[PICKED:.*]] = aten.index_select(%x, %{{.*}}, %[[COLUMNS]]) : tensor<7x3xf32>
  // CHECK: %[[TERMS:.*]] = aten.mul.Tensor(%[[PICKED]], %[[WEIGHTS]])
  // CHECK: aten.index_add(%{{.*}}, %[[ROWS]], %[[TERMS]]) : tensor<4x3xf32>
  %y = aten.mm(%a, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The transpose of CSR is CSC with the same parts, so the plain indices become the targets.
// CHECK-LABEL: @transposed(
func.func @transposed(%offsets: tensor<5xi64>, %columns: tensor<7xi64>, %values: tensor<7xf32>, %x: tensor<4xf32>) -> !prim.tensor {
  %size = prim.constant [4, 5] : !prim.list<!prim.int>
  %a = aten.sparse_csr_tensor.crow_col_value_size(%offsets, %columns, %values, %size) : !prim.tensor
  %t = aten.t(%a) : !prim.tensor
  // CHECK: %[[TARGETS:.*]] = aten.to.dtype(%columns,
  // CHECK: %[[SOURCES:.*]] = aten.repeat_interleave.Tensor({{.*}} : tensor<7xi64>
  // CHECK: aten.index_select(%x, %{{.*}}, %[[SOURCES]])
  // CHECK: aten.index_add(%{{.*}}, %[[TARGETS]], %{{.*}}) : tensor<5xf32>
  %y = aten.mv(%t, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A dense product stays, and an op on a sparse tensor blocks nothing if its result is not needed.
// CHECK-LABEL: @left_alone(
func.func @left_alone(%places: tensor<2x7xi64>, %values: tensor<7xf32>, %x: tensor<3x3xf32>) -> !prim.tensor {
  %size = prim.constant [3, 3] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  %unused = aten.relu(%a) : !prim.tensor
  // CHECK-NEXT: aten.mm(%x, %x)
  %y = aten.mm(%x, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @other_operator(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [3, 3] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  // expected-error @below {{is not supported on a sparse tensor}}
  %b = aten.relu(%a) : !prim.tensor
  %y = aten.to_dense(%b) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @values_before_coalescing(%places: tensor<2x7xi64>, %values: tensor<7xf32>) -> !prim.tensor {
  %size = prim.constant [3, 3] : !prim.list<!prim.int>
  %a = aten.sparse_coo_tensor.indices_size(%places, %values, %size) : !prim.tensor
  // expected-error @below {{needs a tensor that is coalesced}}
  %y = aten.values(%a) : !prim.tensor
  return %y : !prim.tensor
}
