// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @split_with_sizes(
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[2] [2, 3]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]] = onnx.Split(%x, %[[LENGTHS]]) {axis = 1}
// CHECK:       %y = prim.list(%[[PIECE]], %[[PIECE2]]) : !prim.list<!prim.tensor>
func.func @split_with_sizes(%x: tensor<2x5xf32>) -> !prim.list<!prim.tensor> {
  %split_sizes = prim.constant [2, 3] : !prim.list<!prim.int>
  %dim = prim.constant -1 : !prim.int
  %y = aten.split_with_sizes(%x, %split_sizes, %dim) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @split(
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[3] [2, 2, 1]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]], %[[PIECE3:.*]] = onnx.Split(%x, %[[LENGTHS]]) {axis = 0}
// CHECK:       %y = prim.list(%[[PIECE]], %[[PIECE2]], %[[PIECE3]]) : !prim.list<!prim.tensor>
func.func @split(%x: tensor<5xf32>) -> !prim.list<!prim.tensor> {
  %split_size = prim.constant 2 : !prim.int
  %y = aten.split.Tensor(%x, %split_size) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @split_any_length(
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[SPLIT_SIZE:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[START]], %{{.*}}, %[[STEP]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[STEPS]], %[[SPLIT_SIZE]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%{{.*}}, %[[PRODUCT]])
// CHECK:       %[[LENGTHS:.*]] = onnx.Min(%[[DIFFERENCE]], %[[SPLIT_SIZE]])
// CHECK:       onnx.SplitToSequence(%x, %[[LENGTHS]]) {axis = 0}
// CHECK:       return {{.*}} : !prim.list<tensor<?xf32>>
func.func @split_any_length(%x: tensor<?xf32, ["n"]>) -> !prim.list<!prim.tensor> {
  %split_size = prim.constant 2 : !prim.int
  %y = aten.split.Tensor(%x, %split_size) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// Chunks of 2 use up 6 elements after 3 of the 4.
// CHECK-LABEL: @fewer_chunks(
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[3] [2, 2, 2]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]], %[[PIECE3:.*]] = onnx.Split(%x, %[[LENGTHS]]) {axis = 0}
// CHECK:       %y = prim.list(%[[PIECE]], %[[PIECE2]], %[[PIECE3]]) : !prim.list<!prim.tensor>
func.func @fewer_chunks(%x: tensor<6xf32>) -> !prim.list<!prim.tensor> {
  %chunks = prim.constant 4 : !prim.int
  %y = aten.chunk(%x, %chunks) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @unbind(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = 1}
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%x, %[[INDICES2]]) {axis = 1}
// CHECK:       %y = prim.list(%[[PICKED]], %[[PICKED2]]) : !prim.list<!prim.tensor>
func.func @unbind(%x: tensor<3x2xf32>) -> !prim.list<!prim.tensor> {
  %dim = prim.constant 1 : !prim.int
  %y = aten.unbind.int(%x, %dim) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @unbind_any_length(
// CHECK:       %[[SPLIT_TO_SEQUENCE:.*]] = onnx.SplitToSequence(%x) {axis = 0, keepdims = 0}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SPLIT_TO_SEQUENCE]] : !onnx.sequence<tensor<2xf32>> to !prim.list<tensor<2xf32>>
func.func @unbind_any_length(%x: tensor<?x2xf32>) -> !prim.list<!prim.tensor> {
  %y = aten.unbind.int(%x) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// Unlike chunk, it gives as many as were asked for, the longer ones first.
// CHECK-LABEL: @sections(
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[4] [2, 2, 1, 1]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]], %[[PIECE3:.*]], %[[PIECE4:.*]] = onnx.Split(%x, %[[LENGTHS]]) {axis = 0}
// CHECK:       %y = prim.list(%[[PIECE]], %[[PIECE2]], %[[PIECE3]], %[[PIECE4]]) : !prim.list<!prim.tensor>
func.func @sections(%x: tensor<6xf32>) -> !prim.list<!prim.tensor> {
  %sections = prim.constant 4 : !prim.int
  %y = aten.tensor_split.sections(%x, %sections) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @split_at(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[ZEROS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[ENDS2:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[X_PART2:.*]] = onnx.Slice(%x, %[[ENDS]], %[[ENDS2]], %[[ZEROS]])
// CHECK:       %y = prim.list(%[[X_PART]], %[[X_PART2]]) : !prim.list<!prim.tensor>
func.func @split_at(%x: tensor<6xf32>) -> !prim.list<!prim.tensor> {
  %indices = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.tensor_split.indices(%x, %indices) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @split_by_tensor(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%where, %[[INDICES]]) : tensor<i64>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PICKED]], %[[ZEROS]])
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[ZEROS]], %[[LIFTED]], %[[ZEROS]])
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[X_PART2:.*]] = onnx.Slice(%x, %[[LIFTED]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %y = prim.list(%[[X_PART]], %[[X_PART2]]) : !prim.list<!prim.tensor>
func.func @split_by_tensor(%x: tensor<6xf32>, %where: tensor<1xi64>) -> !prim.list<!prim.tensor> {
  %y = aten.tensor_split.tensor_indices_or_sections(%x, %where) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @hsplit(
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[2] [3, 3]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]] = onnx.Split(%x, %[[LENGTHS]]) {axis = 1}
// CHECK:       %y = prim.list(%[[PIECE]], %[[PIECE2]]) : !prim.list<!prim.tensor>
func.func @hsplit(%x: tensor<2x6xf32>) -> !prim.list<!prim.tensor> {
  %sections = prim.constant 2 : !prim.int
  %y = aten.hsplit.int(%x, %sections) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @hsplit_of_vector(
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[2] [3, 3]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]] = onnx.Split(%x, %[[LENGTHS]]) {axis = 0}
// CHECK:       %y = prim.list(%[[PIECE]], %[[PIECE2]]) : !prim.list<!prim.tensor>
func.func @hsplit_of_vector(%x: tensor<6xf32>) -> !prim.list<!prim.tensor> {
  %sections = prim.constant 2 : !prim.int
  %y = aten.hsplit.int(%x, %sections) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @one_piece(
// CHECK:       %y = prim.list(%x) : !prim.list<!prim.tensor>
func.func @one_piece(%x: tensor<5xf32>) -> !prim.list<!prim.tensor> {
  %split_sizes = prim.constant [5] : !prim.list<!prim.int>
  %y = aten.split_with_sizes(%x, %split_sizes) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @even_chunks(
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[3] [2, 2, 2]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]], %[[PIECE3:.*]] = onnx.Split(%x, %[[LENGTHS]]) {axis = 0}
// CHECK:       %y = prim.list(%[[PIECE]], %[[PIECE2]], %[[PIECE3]]) : !prim.list<!prim.tensor>
func.func @even_chunks(%x: tensor<6xf32>) -> !prim.list<!prim.tensor> {
  %chunks = prim.constant 3 : !prim.int
  %y = aten.chunk(%x, %chunks) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// Of an empty tensor there are as many chunks as were asked for.
// CHECK-LABEL: @chunks_of_nothing(
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[3] [0, 0, 0]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]], %[[PIECE3:.*]] = onnx.Split(%x, %[[LENGTHS]]) {axis = 0}
// CHECK:       %y = prim.list(%[[PIECE]], %[[PIECE2]], %[[PIECE3]]) : !prim.list<!prim.tensor>
func.func @chunks_of_nothing(%x: tensor<0xf32>) -> !prim.list<!prim.tensor> {
  %chunks = prim.constant 3 : !prim.int
  %y = aten.chunk(%x, %chunks) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @sections_at_run_time(
// CHECK:       %[[SIX:.*]] = onnx.Constant #prim.dense<i64[] [6]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%count, %[[SIX]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[SUM]], %[[ONE]])
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[START]], %count, %[[ONE]])
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%[[DIFFERENCE]], %[[STEPS]])
// CHECK:       %[[LENGTHS:.*]] = onnx.Div(%[[DIFFERENCE2]], %count)
// CHECK:       %[[SPLIT_TO_SEQUENCE:.*]] = onnx.SplitToSequence(%x, %[[LENGTHS]]) {axis = 0}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SPLIT_TO_SEQUENCE]] : !onnx.sequence<tensor<?xf32>> to !prim.list<tensor<?xf32>>
func.func @sections_at_run_time(%x: tensor<6xf32>, %count: tensor<i64>) -> !prim.list<!prim.tensor> {
  %y = aten.tensor_split.tensor_indices_or_sections(%x, %count) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// -----

func.func @refused(%x: tensor<5xf32>) {
  %split_sizes = prim.constant [2, 2] : !prim.list<!prim.int>
  // expected-error @+1 {{the lengths do not add up to the size of dimension 0}}
  %0 = aten.split_with_sizes(%x, %split_sizes) : !prim.list<!prim.tensor>
  %chunks = prim.constant 0 : !prim.int
  // expected-error @+1 {{the number of chunks must be positive}}
  %1 = aten.chunk(%x, %chunks) : !prim.list<!prim.tensor>
  return
}
