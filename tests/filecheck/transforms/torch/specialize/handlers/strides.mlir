// RUN: torchdown-opt %s -p specialize --split-input-file | filecheck %s

// All strides are one question for each axis, which `functionalize` answers.
// CHECK-LABEL: @all_strides(
// CHECK:       %[[OUTER:.*]] = aten.stride.int(%x,
// CHECK:       %[[INNER:.*]] = aten.stride.int(%x,
// CHECK:       aten.scalar_tensor(%[[OUTER]],
// CHECK:       aten.scalar_tensor(%[[INNER]],
func.func @all_strides(%x: tensor<2x3xf32>) -> !prim.list<!prim.int> {
  %strides = aten.stride(%x) : !prim.list<!prim.int>
  return %strides : !prim.list<!prim.int>
}

// -----

// The symbolic forms of torch.export become the plain ones.
// CHECK-LABEL: @symbolic(
// CHECK:       %offset = aten.storage_offset(%x)
// CHECK:       %is_dense = aten.is_contiguous.memory_format(%x,
func.func @symbolic(%x: tensor<2x3xf32>) -> (!prim.int, !prim.bool) {
  %offset = aten.sym_storage_offset(%x) : !prim.int
  %is_dense = aten.sym_is_contiguous(%x) : !prim.bool
  return %offset, %is_dense : !prim.int, !prim.bool
}
