// RUN: torchdown-opt %s -p functionalize --split-input-file | filecheck %s

// A stride that is a product of sizes is computed from those of the argument.
// CHECK-LABEL: @product_of_sizes(
// CHECK:       %[[STRIDE:.*]] = aten.mul.int(
// CHECK:       func.return %[[STRIDE]]
func.func @product_of_sizes(%x: tensor<?x?x?xf32>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %view = aten.transpose.int(%x, %zero, %two) : tensor<?x?x?xf32>
  %stride = aten.stride.int(%view, %two) : !prim.int
  return %stride : !prim.int
}

// -----

// Each view adds its part to the offset.
// CHECK-LABEL: @sum_of_offsets(
// CHECK:       aten.mul.int(
// CHECK:       %[[OFFSET:.*]] = aten.add.int(
// CHECK:       func.return %[[OFFSET]]
func.func @sum_of_offsets(%x: tensor<4x?xf32>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %row = aten.select.int(%x, %zero, %two) : tensor<?xf32>
  %element = aten.select.int(%row, %zero, %two) : tensor<f32>
  %offset = aten.storage_offset(%element) : !prim.int
  return %offset : !prim.int
}

// -----

// A transposed matrix is contiguous in the runs in which a size is 1, or 0.
// CHECK-LABEL: @contiguous_in_some_runs(
// CHECK:       aten.eq.int(
// CHECK:       aten.numel(
// CHECK:       %[[ANSWER:.*]] = aten.__or__.bool(
// CHECK-NEXT:  func.return %[[ANSWER]]
func.func @contiguous_in_some_runs(%x: tensor<?x?xf32>) -> !prim.bool {
  %view = aten.t(%x) : tensor<?x?xf32>
  %answer = aten.is_contiguous(%view) : !prim.bool
  return %answer : !prim.bool
}
