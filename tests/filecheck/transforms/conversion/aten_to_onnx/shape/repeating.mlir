// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// CHECK-LABEL: @repeat(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[REPEATS:.*]] = onnx.Constant #prim.dense<i64[2] [2, 4]>
// CHECK:       %y = onnx.Tile(%[[X_LIFTED]], %[[REPEATS]]) : tensor<2x12xf32>
func.func @repeat(%x: tensor<3xf32>) -> !prim.tensor {
  %repeats = prim.constant [2, 4] : !prim.list<!prim.int>
  %y = aten.repeat(%x, %repeats) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @tile(
// CHECK:       %[[REPEATS:.*]] = onnx.Constant #prim.dense<i64[2] [1, 4]>
// CHECK:       %y = onnx.Tile(%x, %[[REPEATS]]) : tensor<2x12xf32>
func.func @tile(%x: tensor<2x3xf32>) -> !prim.tensor {
  %dims = prim.constant [4] : !prim.list<!prim.int>
  %y = aten.tile(%x, %dims) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @repeat_once(
// CHECK:       return %x
func.func @repeat_once(%x: tensor<3xf32>) -> !prim.tensor {
  %repeats = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.repeat(%x, %repeats) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @repeat_interleave(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [1, 4, 1]>
// CHECK:       %[[EXPANDED:.*]] = onnx.Expand(%[[X_LIFTED]], %[[SHAPE]])
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[2] [8, 3]>
// CHECK:       %y = onnx.Reshape(%[[EXPANDED]], %[[SHAPE2]]) : tensor<8x3xf32>
func.func @repeat_interleave(%x: tensor<2x3xf32>) -> !prim.tensor {
  %repeats = prim.constant 4 : !prim.int
  %dim = prim.constant 0 : !prim.int
  %y = aten.repeat_interleave.self_int(%x, %repeats, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// The running sum of a tensor that holds, where each run starts, the jump from the run before.
// CHECK-LABEL: @owners(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.CumSum(%counts, %[[ZERO]]) : tensor<3xi64>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[STARTS:.*]] = onnx.Concat(%[[ZEROS]], %[[ENDS]]) {axis = 0}
// CHECK:       %[[IS_USED:.*]] = onnx.Greater(%counts, %[[ZERO]])
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[IS_USED]])
// CHECK:       %[[FLAT_PLACES:.*]] = onnx.Squeeze(%[[PLACES]], %[[ZEROS]])
// CHECK:       %[[RUNS:.*]] = onnx.Constant #prim.dense<i64[3] [0, 1, 2]>
// CHECK:       %[[USED:.*]] = onnx.Gather(%[[RUNS]], %[[FLAT_PLACES]]) {axis = 0}
// CHECK:       %[[SHIFTED:.*]] = onnx.Concat(%[[ZEROS]], %[[USED]]) {axis = 0}
// CHECK:       %[[ENDS2:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[PREVIOUS:.*]] = onnx.Slice(%[[SHIFTED]], %[[ZEROS]], %[[ENDS2]], %[[ZEROS]])
// CHECK:       %[[JUMPS:.*]] = onnx.Sub(%[[USED]], %[[PREVIOUS]])
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[TOTAL:.*]] = onnx.Gather(%[[STARTS]], %[[INDICES]]) : tensor<i64>
// CHECK:       %[[SHAPE:.*]] = onnx.Unsqueeze(%[[TOTAL]], %[[ZEROS]])
// CHECK:       %[[BLANK:.*]] = onnx.Expand(%[[ZERO]], %[[SHAPE]])
// CHECK:       %[[USED_STARTS:.*]] = onnx.Gather(%[[STARTS]], %[[USED]]) : tensor<?xi64>
// CHECK:       %[[MARKED:.*]] = onnx.ScatterElements(%[[BLANK]], %[[USED_STARTS]], %[[JUMPS]]) : tensor<?xi64>
// CHECK:       %y = onnx.CumSum(%[[MARKED]], %[[ZERO]]) : tensor<6xi64>
func.func @owners(%counts: tensor<3xi64>) -> !prim.tensor {
  %output_size = prim.constant 6 : !prim.int
  %y = aten.repeat_interleave.Tensor(%counts, %output_size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @by_counts(
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[INDICES:.*]] = onnx.CumSum(%{{.*}}, %[[AXIS]]) : tensor<?xi64>
// CHECK:       %y = onnx.Gather(%x, %[[INDICES]]) {axis = 1} : tensor<2x?xf32>
func.func @by_counts(%x: tensor<2x3xf32>, %counts: tensor<3xi64>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.repeat_interleave.self_Tensor(%x, %counts, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @flip(
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[2] [-1, -1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[2] [-9223372036854775807, -9223372036854775807]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 2]>
// CHECK:       %y = onnx.Slice(%x, %[[STARTS]], %[[ENDS]], %[[AXES]], %[[STARTS]]) : tensor<2x1x3xf32>
func.func @flip(%x: tensor<2x1x3xf32>) -> !prim.tensor {
  %dims = prim.constant [0, 1, -1] : !prim.list<!prim.int>
  %y = aten.flip(%x, %dims) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @one_count_for_all(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[0] []>
// CHECK:       onnx.Reshape(%count, %[[SHAPE]]) : tensor<i64>
// CHECK:       %[[EXPANDED:.*]] = onnx.Expand(%{{.*}}, %{{.*}})
// CHECK:       %y = onnx.Reshape(%[[EXPANDED]], %{{.*}}) {allowzero = 1} : tensor<?x3xf32>
func.func @one_count_for_all(%x: tensor<2x3xf32>, %count: tensor<1xi64>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.repeat_interleave.self_Tensor(%x, %count, %dim) : !prim.tensor
  return %y : !prim.tensor
}
