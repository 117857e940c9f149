// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @select(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %y = onnx.Gather(%x, %[[INDICES]]) {axis = 1} : tensor<4xf32>
func.func @select(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant -1 : !prim.int
  %index = prim.constant 2 : !prim.int
  %y = aten.select.int(%x, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @slice(
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [7]>
// CHECK:       %[[STEPS:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %y = onnx.Slice(%x, %[[ONES]], %[[ENDS]], %[[ONES]], %[[STEPS]]) : tensor<4x3xf32>
func.func @slice(%x: tensor<4x9xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %start = prim.constant 1 : !prim.int
  %end = prim.constant 7 : !prim.int
  %step = prim.constant 2 : !prim.int
  %y = aten.slice.Tensor(%x, %dim, %start, %end, %step) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @whole_slice(
// CHECK:       return %x
func.func @whole_slice(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.slice.Tensor(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @slice_of_unknown_rank(
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %y = onnx.Slice(%x, %[[ONES]], %[[ENDS]], %[[AXES]], %[[ONES]]) : tensor<*xf32>
func.func @slice_of_unknown_rank(%x: tensor<*xf32>) -> !prim.tensor {
  %dim = prim.constant -1 : !prim.int
  %start = prim.constant 1 : !prim.int
  %y = aten.slice.Tensor(%x, %dim, %start) : !prim.tensor
  return %y : !prim.tensor
}

// A negative start counts from the end, before the length is added.
// CHECK-LABEL: @narrow(
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.Slice(%x, %[[STARTS]], %[[ENDS]], %[[AXES]]) : tensor<4x2xf32>
func.func @narrow(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %start = prim.constant -2 : !prim.int
  %length = prim.constant 2 : !prim.int
  %y = aten.narrow(%x, %dim, %start, %length) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @narrow_at_run_time(
// CHECK:       %[[START:.*]] = builtin.unrealized_conversion_cast %start
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[START]], %[[ZERO]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[IS_LESS]]) {to = 7} : tensor<i64>
// CHECK:       %[[FIVE:.*]] = onnx.Constant #prim.dense<i64[] [5]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[AS_I64]], %[[FIVE]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[START]], %[[PRODUCT]])
// CHECK:       %[[LENGTH:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[SUM2:.*]] = onnx.Add(%[[SUM]], %[[LENGTH]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[STARTS:.*]] = onnx.Unsqueeze(%[[SUM]], %[[AXES]])
// CHECK:       %[[ENDS:.*]] = onnx.Unsqueeze(%[[SUM2]], %[[AXES]])
// CHECK:       %y = onnx.Slice(%x, %[[STARTS]], %[[ENDS]], %[[AXES]]) : tensor<2xf32>
func.func @narrow_at_run_time(%x: tensor<5xf32>, %start: !prim.int) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %length = prim.constant 2 : !prim.int
  %y = aten.narrow(%x, %dim, %start, %length) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @select_scatter(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[COLUMN:.*]] = onnx.Unsqueeze(%src, %[[AXES]])
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[END:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AFTER:.*]] = onnx.Slice(%x, %[[THREE]], %[[END]], %[[AXES]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[BEFORE:.*]] = onnx.Slice(%x, %[[ZERO]], %[[TWO]], %[[AXES]])
// CHECK:       %y = onnx.Concat(%[[BEFORE]], %[[COLUMN]], %[[AFTER]]) {axis = 1} : tensor<4x5xf32>
func.func @select_scatter(%x: tensor<4x5xf32>, %src: tensor<4xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %index = prim.constant 2 : !prim.int
  %y = aten.select_scatter(%x, %src, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// Nothing follows the last element: a slice from -1 + 1 would be all of x.
// CHECK-LABEL: @scatter_last(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[SRC_LIFTED:.*]] = onnx.Unsqueeze(%src, %[[AXES]])
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %y = onnx.Concat(%[[X_PART]], %[[SRC_LIFTED]]) {axis = 1} : tensor<4x5xf32>
func.func @scatter_last(%x: tensor<4x5xf32>, %src: tensor<4xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %index = prim.constant -1 : !prim.int
  %y = aten.select_scatter(%x, %src, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scatter_row_at_run_time(
// CHECK:       %[[INDEX:.*]] = builtin.unrealized_conversion_cast %index
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[SRC_LIFTED:.*]] = onnx.Unsqueeze(%src, %[[AXES]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[INDEX_LIFTED:.*]] = onnx.Unsqueeze(%[[INDEX]], %[[AXES2]])
// CHECK:       %y = onnx.ScatterND(%x, %[[INDEX_LIFTED]], %[[SRC_LIFTED]]) : tensor<4x5xf32>
func.func @scatter_row_at_run_time(%x: tensor<4x5xf32>, %src: tensor<5xf32>, %index: !prim.int) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.select_scatter(%x, %src, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @slice_scatter(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[ZEROS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[ENDS2:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[X_PART2:.*]] = onnx.Slice(%x, %[[STARTS]], %[[ENDS2]], %[[ZEROS]])
// CHECK:       %y = onnx.Concat(%[[X_PART]], %src, %[[X_PART2]]) {axis = 0} : tensor<6xf32>
func.func @slice_scatter(%x: tensor<6xf32>, %src: tensor<2xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %start = prim.constant 1 : !prim.int
  %end = prim.constant 3 : !prim.int
  %y = aten.slice_scatter(%x, %src, %dim, %start, %end) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scatter_to_the_end(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[ZEROS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %y = onnx.Concat(%[[X_PART]], %src) {axis = 0} : tensor<6xf32>
func.func @scatter_to_the_end(%x: tensor<6xf32>, %src: tensor<2xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %start = prim.constant 4 : !prim.int
  %y = aten.slice_scatter(%x, %src, %dim, %start) : !prim.tensor
  return %y : !prim.tensor
}

// The end lies before the start, so the rest of x follows at once.
// CHECK-LABEL: @scatter_empty_slice(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[ZEROS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[ENDS2:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[X_PART2:.*]] = onnx.Slice(%x, %[[ENDS]], %[[ENDS2]], %[[ZEROS]])
// CHECK:       %y = onnx.Concat(%[[X_PART]], %[[X_PART2]]) {axis = 0} : tensor<6xf32>
func.func @scatter_empty_slice(%x: tensor<6xf32>, %src: tensor<0xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %start = prim.constant 4 : !prim.int
  %end = prim.constant 2 : !prim.int
  %y = aten.slice_scatter(%x, %src, %dim, %start, %end) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scatter_with_step(
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%x) {perm = [1, 0]}
// CHECK:       %[[SRC_T:.*]] = onnx.Transpose(%src) {perm = [1, 0]}
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[3,1] [1, 3, 5]>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterND(%[[X_T]], %[[INDICES]], %[[SRC_T]]) : tensor<6x4xf32>
// CHECK:       %y = onnx.Transpose(%[[WRITTEN]]) {perm = [1, 0]} : tensor<4x6xf32>
func.func @scatter_with_step(%x: tensor<4x6xf32>, %src: tensor<4x3xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %start = prim.constant 1 : !prim.int
  %none = prim.constant none : !prim.none
  %step = prim.constant 2 : !prim.int
  %y = aten.slice_scatter(%x, %src, %dim, %start, %none, %step) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @select_of_unknown_rank(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %y = onnx.Gather(%x, %[[INDICES]]) {axis = -1} : tensor<*xf32>
func.func @select_of_unknown_rank(%x: tensor<*xf32>) -> !prim.tensor {
  %dim = prim.constant -1 : !prim.int
  %index = prim.constant 2 : !prim.int
  %y = aten.select.int(%x, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// A negative index is counted from the start first, so that the slice after it cannot begin at 0.
// CHECK-LABEL: @scatter_column_at_run_time(
// CHECK:       %[[INDEX:.*]] = builtin.unrealized_conversion_cast %index
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[INDEX]], %[[ZERO]])
// CHECK:       %[[FIVE:.*]] = onnx.Constant #prim.dense<i64[] [5]>
// CHECK:       %[[FROM_END:.*]] = onnx.Add(%[[INDEX]], %[[FIVE]])
// CHECK:       %[[POSITION:.*]] = onnx.Where(%[[IS_LESS]], %[[FROM_END]], %[[INDEX]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       onnx.Add(%[[POSITION]], %[[ONE]])
// CHECK:       %y = onnx.Concat(%{{.*}}, %{{.*}}, %{{.*}}) {axis = 1} : tensor<4x5xf32>
func.func @scatter_column_at_run_time(%x: tensor<4x5xf32>, %src: tensor<4xf32>, %index: !prim.int) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.select_scatter(%x, %src, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4x5xf32>) {
  %dim = prim.constant 1 : !prim.int
  %index = prim.constant 5 : !prim.int
  // expected-error @+1 {{index 5 is out of range for dimension 1 of f32[4,5]}}
  %0 = aten.select.int(%x, %dim, %index) : !prim.tensor
  %index2 = prim.constant -6 : !prim.int
  // expected-error @+1 {{index -6 is out of range}}
  %1 = aten.select.int(%x, %dim, %index2) : !prim.tensor
  %none = prim.constant none : !prim.none
  %step = prim.constant 0 : !prim.int
  // expected-error @+1 {{the step of a slice must be positive}}
  %2 = aten.slice.Tensor(%x, %dim, %none, %none, %step) : !prim.tensor
  return
}
