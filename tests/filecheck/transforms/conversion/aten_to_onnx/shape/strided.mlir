// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The elements of a window go last.
// CHECK-LABEL: @unfold(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,3] [0, 1, 2, 2, 3, 4]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = 0}
// CHECK:       %y = onnx.Transpose(%[[PICKED]]) {perm = [0, 2, 1]} : tensor<2x2x3xf32>
func.func @unfold(%x: tensor<5x2xf32>) -> !prim.tensor {
  %dimension = prim.constant 0 : !prim.int
  %size = prim.constant 3 : !prim.int
  %step = prim.constant 2 : !prim.int
  %y = aten.unfold(%x, %dimension, %size, %step) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @as_strided(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<8xf32>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,2] [2, 5, 3, 6]>
// CHECK:       %y = onnx.Gather(%[[X_FLAT]], %[[INDICES]]) : tensor<2x2xf32>
func.func @as_strided(%x: tensor<2x4xf32>) -> !prim.tensor {
  %size = prim.constant [2, 2] : !prim.list<!prim.int>
  %stride = prim.constant [1, 3] : !prim.list<!prim.int>
  %storage_offset = prim.constant 2 : !prim.int
  %y = aten.as_strided(%x, %size, %stride, %storage_offset) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @as_strided_scatter(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,1] [1, 4]>
// CHECK:       %y = onnx.ScatterND(%x, %[[INDICES]], %src) : tensor<6xf32>
func.func @as_strided_scatter(%x: tensor<6xf32>, %src: tensor<2xf32>) -> !prim.tensor {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %stride = prim.constant [3] : !prim.list<!prim.int>
  %storage_offset = prim.constant 1 : !prim.int
  %y = aten.as_strided_scatter(%x, %src, %size, %stride, %storage_offset) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<5xf32>) {
  %dimension = prim.constant 0 : !prim.int
  %size = prim.constant 6 : !prim.int
  %step = prim.constant 1 : !prim.int
  // expected-error @+1 {{no such window fits dimension 0 of f32[5]}}
  %0 = aten.unfold(%x, %dimension, %size, %step) : !prim.tensor
  %size2 = prim.constant [2] : !prim.list<!prim.int>
  %stride = prim.constant [5] : !prim.list<!prim.int>
  // expected-error @+1 {{reaches memory beyond the end of its input}}
  %1 = aten.as_strided(%x, %size2, %stride) : !prim.tensor
  return
}
