// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @row_is_written_as_a_slice
// CHECK:      %[[PIECE:.*]] = aten.unsqueeze(%row, {{.*}} : tensor<1x3xf32>
// CHECK:      aten.slice_scatter(%x, %[[PIECE]],
func.func @row_is_written_as_a_slice(%x: tensor<2x3xf32>, %row: tensor<3xf32>) -> tensor<2x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %y = aten.select_scatter(%x, %row, %zero, %zero) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @nothing_to_scatter
// CHECK-NEXT: return %x
func.func @nothing_to_scatter(%x: tensor<3xf32>, %empty: tensor<0xf32>) -> tensor<3xf32> {
  %zero = prim.constant 0 : !prim.int
  %y = aten.slice_scatter(%x, %empty, %zero, %zero, %zero) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// CHECK-LABEL: @index_needs_a_dimension
// CHECK:      %[[INDEX:.*]] = aten.{{unsqueeze|view}}(%one, {{.*}} : tensor<1xi64>
// CHECK:      aten.index_select(%x, %{{.*}}, %[[INDEX]])
// CHECK:      %z = aten.index_select(%x, %dim, %many)
func.func @index_needs_a_dimension(%x: tensor<3xf32>, %one: tensor<i64>, %many: tensor<2xi64>) -> (tensor<1xf32>, tensor<2xf32>) {
  %dim = prim.constant 0 : !prim.int
  %y = aten.index_select(%x, %dim, %one) : tensor<1xf32>
  %z = aten.index_select(%x, %dim, %many) : tensor<2xf32>
  return %y, %z : tensor<1xf32>, tensor<2xf32>
}
