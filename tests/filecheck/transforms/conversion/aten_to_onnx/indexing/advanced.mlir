// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// One tensor of integers needs no coordinates, on whichever axis it stands.
// CHECK-LABEL: @one_index(
// CHECK:       %y = onnx.Gather(%x, %i) {axis = 1} : tensor<4x2xf32>
func.func @one_index(%x: tensor<4x5xf32>, %i: tensor<2xi64>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %indices = prim.list(%none, %i) : !prim.list<!prim.optional<!prim.tensor>>
  %y = aten.index.Tensor(%x, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// An index that names all rows in order says nothing.
// CHECK-LABEL: @every_row(
// CHECK:       %y = onnx.Gather(%x, %{{.*}}) {axis = 1}
func.func @every_row(%x: tensor<?x5xf32, ["n", ""]>, %columns: tensor<1x3xi64>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %range = aten.arange(%n) : !prim.tensor
  %rows = aten.unsqueeze(%range, %one) : !prim.tensor
  %indices = prim.list(%rows, %columns) : !prim.list<!prim.tensor>
  %y = aten.index.Tensor(%x, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// As many rows, but others.
// CHECK-LABEL: @rows_from_one(
// CHECK:       onnx.GatherND
func.func @rows_from_one(%x: tensor<?x5xf32, ["n", ""]>, %columns: tensor<1x3xi64>) -> !prim.tensor {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %n = aten.size.int(%x, %zero) : !prim.int
  %end = aten.add.int(%n, %one) : !prim.int
  %range = aten.arange.start(%one, %end) : !prim.tensor
  %rows = aten.unsqueeze(%range, %one) : !prim.tensor
  %indices = prim.list(%rows, %columns) : !prim.list<!prim.tensor>
  %y = aten.index.Tensor(%x, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// A 1-D mask becomes the positions where it is true.
// CHECK-LABEL: @row_mask(
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%mask)
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[INDICES:.*]] = onnx.Squeeze(%[[PLACES]], %[[AXES]])
// CHECK:       %y = onnx.Gather(%x, %[[INDICES]]) {axis = 0} : tensor<?x5xf32>
func.func @row_mask(%x: tensor<4x5xf32>, %mask: tensor<4xi1>) -> !prim.tensor {
  %indices = prim.list(%mask) : !prim.list<!prim.tensor>
  %y = aten.index.Tensor(%x, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// GatherND indexes the leading axes. The result's axis goes back to where the adjacent indices stood.
// CHECK-LABEL: @adjacent_indices(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[I_LIFTED:.*]] = onnx.Unsqueeze(%i, %[[AXES]])
// CHECK:       %[[J_LIFTED:.*]] = onnx.Unsqueeze(%j, %[[AXES]])
// CHECK:       %[[INDICES:.*]] = onnx.Concat(%[[I_LIFTED]], %[[J_LIFTED]]) {axis = -1}
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%x) {perm = [1, 2, 0]}
// CHECK:       %[[PICKED:.*]] = onnx.GatherND(%[[X_T]], %[[INDICES]]) : tensor<2x4xf32>
// CHECK:       %y = onnx.Transpose(%[[PICKED]]) {perm = [1, 0]} : tensor<4x2xf32>
func.func @adjacent_indices(%x: tensor<4x5x6xf32>, %i: tensor<2xi64>, %j: tensor<2xi64>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %indices = prim.list(%none, %i, %j) : !prim.list<!prim.optional<!prim.tensor>>
  %y = aten.index.Tensor(%x, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// With an axis between the indices, their axis comes first.
// CHECK-LABEL: @separated_indices(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[I_LIFTED:.*]] = onnx.Unsqueeze(%i, %[[AXES]])
// CHECK:       %[[J_LIFTED:.*]] = onnx.Unsqueeze(%j, %[[AXES]])
// CHECK:       %[[INDICES:.*]] = onnx.Concat(%[[I_LIFTED]], %[[J_LIFTED]]) {axis = -1}
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%x) {perm = [1, 3, 0, 2]}
// CHECK:       %y = onnx.GatherND(%[[X_T]], %[[INDICES]]) : tensor<2x3x5xf32>
func.func @separated_indices(%x: tensor<3x4x5x6xf32>, %i: tensor<2xi64>, %j: tensor<2xi64>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %indices = prim.list(%none, %i, %none, %j) : !prim.list<!prim.optional<!prim.tensor>>
  %y = aten.index.Tensor(%x, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @matrix_mask(
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%mask)
// CHECK:       %[[INDICES:.*]] = onnx.Transpose(%[[PLACES]]) {perm = [1, 0]}
// CHECK:       %y = onnx.GatherND(%x, %[[INDICES]]) : tensor<?x6xf32>
func.func @matrix_mask(%x: tensor<4x5x6xf32>, %mask: tensor<4x5xi1>) -> !prim.tensor {
  %indices = prim.list(%mask) : !prim.list<!prim.tensor>
  %y = aten.index.Tensor(%x, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// The same values at every position of a mask need no scattering.
// CHECK-LABEL: @put_under_mask(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[MASK_LIFTED:.*]] = onnx.Unsqueeze(%mask, %[[AXES]])
// CHECK:       %y = onnx.Where(%[[MASK_LIFTED]], %values, %x) : tensor<4x5xf32>
func.func @put_under_mask(%x: tensor<4x5xf32>, %mask: tensor<4xi1>, %values: tensor<5xf32>) -> !prim.tensor {
  %indices = prim.list(%mask) : !prim.list<!prim.tensor>
  %y = aten.index_put(%x, %indices, %values) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @add_under_mask(
// CHECK:       %[[SUM:.*]] = onnx.Add(%x, %values)
// CHECK:       %y = onnx.Where(%mask, %[[SUM]], %x) : tensor<4xf32>
func.func @add_under_mask(%x: tensor<4xf32>, %mask: tensor<4xi1>, %values: tensor<f32>) -> !prim.tensor {
  %indices = prim.list(%mask) : !prim.list<!prim.tensor>
  %accumulate = prim.constant true : !prim.bool
  %y = aten.index_put(%x, %indices, %values, %accumulate) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @put_columns(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[I_LIFTED:.*]] = onnx.Unsqueeze(%i, %[[AXES]])
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%x) {perm = [1, 0]}
// CHECK:       %[[VALUES_T:.*]] = onnx.Transpose(%values) {perm = [1, 0]}
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterND(%[[X_T]], %[[I_LIFTED]], %[[VALUES_T]]) : tensor<5x4xf32>
// CHECK:       %y = onnx.Transpose(%[[WRITTEN]]) {perm = [1, 0]} : tensor<4x5xf32>
func.func @put_columns(%x: tensor<4x5xf32>, %i: tensor<2xi64>, %values: tensor<4x2xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %indices = prim.list(%none, %i) : !prim.list<!prim.optional<!prim.tensor>>
  %y = aten.index_put(%x, %indices, %values) : !prim.tensor
  return %y : !prim.tensor
}

// Repeated indices add up.
// CHECK-LABEL: @put_accumulating(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[I_LIFTED:.*]] = onnx.Unsqueeze(%i, %[[AXES]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[VALUES_LIFTED:.*]] = onnx.Unsqueeze(%values, %[[AXES2]])
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [2, 5]>
// CHECK:       %[[UPDATES:.*]] = onnx.Expand(%[[VALUES_LIFTED]], %[[SHAPE]])
// CHECK:       %y = onnx.ScatterND(%x, %[[I_LIFTED]], %[[UPDATES]]) {reduction = "add"} : tensor<4x5xf32>
func.func @put_accumulating(%x: tensor<4x5xf32>, %i: tensor<2xi64>, %values: tensor<5xf32>) -> !prim.tensor {
  %indices = prim.list(%i) : !prim.list<!prim.tensor>
  %accumulate = prim.constant true : !prim.bool
  %y = aten.index_put(%x, %indices, %values, %accumulate) : !prim.tensor
  return %y : !prim.tensor
}

// Indices are clamped, since those that the mask hides may be out of range.
// CHECK-LABEL: @masked_index(
// CHECK:       %[[TRUE:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[BOTH:.*]] = onnx.And(%mask, %[[TRUE]])
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<i64[] [-4]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[INDICES:.*]] = onnx.Clip(%i, %[[LOW]], %[[HIGH]])
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = 0}
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<f32[] [7.0]>
// CHECK:       %y = onnx.Where(%[[BOTH]], %[[PICKED]], %[[FILL]]) : tensor<2xf32>
func.func @masked_index(%x: tensor<4xf32>, %mask: tensor<2xi1>, %i: tensor<2xi64>) -> !prim.tensor {
  %indices = prim.list(%i) : !prim.list<!prim.tensor>
  %fill = prim.constant 7.0 : !prim.float
  %y = aten._unsafe_masked_index(%x, %mask, %indices, %fill) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @masked_index_add(
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<i64[] [-4]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[CLIPPED:.*]] = onnx.Clip(%i, %[[LOW]], %[[HIGH]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[UPDATES:.*]] = onnx.Where(%mask, %values, %[[ZERO]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[INDICES:.*]] = onnx.Unsqueeze(%[[CLIPPED]], %[[AXES]])
// CHECK:       %y = onnx.ScatterND(%x, %[[INDICES]], %[[UPDATES]]) {reduction = "add"} : tensor<4xf32>
func.func @masked_index_add(
    %x: tensor<4xf32>, %mask: tensor<2xi1>, %i: tensor<2xi64>, %values: tensor<2xf32>
) -> !prim.tensor {
  %indices = prim.list(%i) : !prim.list<!prim.tensor>
  %y = aten._unsafe_masked_index_put_accumulate(%x, %mask, %indices, %values) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @take(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<20xf32>
// CHECK:       %y = onnx.Gather(%[[X_FLAT]], %i) {axis = 0} : tensor<2xf32>
func.func @take(%x: tensor<4x5xf32>, %i: tensor<2xi64>) -> !prim.tensor {
  %y = aten.take(%x, %i) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @put(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<20xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[I_LIFTED:.*]] = onnx.Unsqueeze(%i, %[[AXES]])
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterND(%[[X_FLAT]], %[[I_LIFTED]], %source) : tensor<20xf32>
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[2] [4, 5]>
// CHECK:       %y = onnx.Reshape(%[[WRITTEN]], %[[SHAPE2]]) : tensor<4x5xf32>
func.func @put(%x: tensor<4x5xf32>, %i: tensor<2xi64>, %source: tensor<2xf32>) -> !prim.tensor {
  %y = aten.put(%x, %i, %source) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @masked_select(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [4, 5]>
// CHECK:       %[[MASK_EXPANDED:.*]] = onnx.Expand(%mask, %[[SHAPE]])
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE2]]) : tensor<20xf32>
// CHECK:       %[[FLAT:.*]] = onnx.Reshape(%[[MASK_EXPANDED]], %[[SHAPE2]]) : tensor<20xi1>
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[FLAT]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[INDICES:.*]] = onnx.Squeeze(%[[PLACES]], %[[AXES]])
// CHECK:       %y = onnx.Gather(%[[X_FLAT]], %[[INDICES]]) {axis = 0} : tensor<?xf32>
func.func @masked_select(%x: tensor<4x5xf32>, %mask: tensor<5xi1>) -> !prim.tensor {
  %y = aten.masked_select(%x, %mask) : !prim.tensor
  return %y : !prim.tensor
}

// Only as much of the source is read as the mask has places.
// CHECK-LABEL: @masked_scatter(
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%mask)
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[PLACES]]) {perm = [1, 0]}
// CHECK:       %[[SHAPE:.*]] = onnx.Shape(%[[TRANSPOSED]]) : tensor<2xi64>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[SHAPE]], %[[INDICES]]) : tensor<i64>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Unsqueeze(%[[PICKED]], %[[ZEROS]])
// CHECK:       %[[SOURCE_PART:.*]] = onnx.Slice(%source, %[[ZEROS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %y = onnx.ScatterND(%x, %[[TRANSPOSED]], %[[SOURCE_PART]]) : tensor<4xf32>
func.func @masked_scatter(%x: tensor<4xf32>, %mask: tensor<4xi1>, %source: tensor<6xf32>) -> !prim.tensor {
  %y = aten.masked_scatter(%x, %mask, %source) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @nonzero(
// CHECK:       %[[X_BOOL:.*]] = onnx.Cast(%x) {to = 9} : tensor<4x5xi1>
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[X_BOOL]])
// CHECK:       %y = onnx.Transpose(%[[PLACES]]) {perm = [1, 0]} : tensor<?x2xi64>
func.func @nonzero(%x: tensor<4x5xf32>) -> !prim.tensor {
  %y = aten.nonzero(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @nonzero_per_axis(
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%x)
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[PLACES]], %[[INDICES]]) {axis = 0}
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[PLACES]], %[[INDICES2]]) {axis = 0}
// CHECK:       %y = prim.list(%[[PICKED]], %[[PICKED2]]) : !prim.list<!prim.tensor>
func.func @nonzero_per_axis(%x: tensor<4x5xi1>) -> !prim.list<!prim.tensor> {
  %y = aten.nonzero_numpy(%x) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @nonzero_static(
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%x)
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[PLACES]]) {perm = [1, 0]}
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<i64[2,1] [-7, -7]>
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[TRANSPOSED]], %[[EXTRA]]) {axis = 0}
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %y = onnx.Slice(%[[JOINED]], %[[ZEROS]], %[[ENDS]], %[[ZEROS]]) : tensor<2x1xi64>
func.func @nonzero_static(%x: tensor<4xi1>) -> !prim.tensor {
  %size = prim.constant 2 : !prim.int
  %fill_value = prim.constant -7 : !prim.int
  %y = aten.nonzero_static(%x, %size, %fill_value) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4x5xf32>, %fractions: tensor<2xf32>, %mask: tensor<3xi1>, %i: tensor<2xi64>) {
  %indices = prim.list(%fractions) : !prim.list<!prim.tensor>
  // expected-error @+1 {{cannot index with f32[2]}}
  %0 = aten.index.Tensor(%x, %indices) : !prim.tensor
  %indices_list = prim.list(%mask) : !prim.list<!prim.tensor>
  // expected-error @+1 {{the mask bool[3] does not fit f32[4,5]}}
  %1 = aten.index.Tensor(%x, %indices_list) : !prim.tensor
  %items = prim.list(%i, %i, %i) : !prim.list<!prim.tensor>
  // expected-error @+1 {{too many indices for f32[4,5]}}
  %2 = aten.index.Tensor(%x, %items) : !prim.tensor
  return
}
