// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The positions are [element, window], first for the columns and then for the rows.
// CHECK-LABEL: @im2col(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[6] [0, 1, 0, 0, 1, 0]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%x, %[[PADS]]) : tensor<2x5x4xf32>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,2] [0, 1, 2, 3]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[PADDED]], %[[INDICES]]) {axis = 2}
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[2,2] [0, 2, 1, 3]>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[PICKED]], %[[INDICES2]]) {axis = 1}
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[PICKED2]]) {perm = [0, 1, 3, 2, 4]}
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [8, 4]>
// CHECK:       %y = onnx.Reshape(%[[TRANSPOSED]], %[[SHAPE]]) : tensor<8x4xf32>
func.func @im2col(%x: tensor<2x3x4xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %dilation = prim.constant [1, 2] : !prim.list<!prim.int>
  %padding = prim.constant [1, 0] : !prim.list<!prim.int>
  %stride = prim.constant [2, 1] : !prim.list<!prim.int>
  %y = aten.im2col(%x, %kernel_size, %dilation, %padding, %stride) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @col2im(
// CHECK:       %[[IMAGE:.*]] = onnx.Constant #prim.dense<i64[2] [3, 4]>
// CHECK:       %[[BLOCK:.*]] = onnx.Constant #prim.dense<i64[2] [2, 2]>
// CHECK:       %y = onnx.Col2Im(%x, %[[IMAGE]], %[[BLOCK]]) {strides = [3, 1], pads = [1, 0, 1, 0], dilations = [1, 2]} : tensor<1x2x3x4xf32>
func.func @col2im(%x: tensor<1x8x4xf32>) -> !prim.tensor {
  %output_size = prim.constant [3, 4] : !prim.list<!prim.int>
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %dilation = prim.constant [1, 2] : !prim.list<!prim.int>
  %padding = prim.constant [1, 0] : !prim.list<!prim.int>
  %stride = prim.constant [3, 1] : !prim.list<!prim.int>
  %y = aten.col2im(%x, %output_size, %kernel_size, %dilation, %padding, %stride) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<1x8x5xf32>) {
  %output_size = prim.constant [3, 3] : !prim.list<!prim.int>
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %dilation = prim.constant [1, 1] : !prim.list<!prim.int>
  %padding = prim.constant [0, 0] : !prim.list<!prim.int>
  %stride = prim.constant [1, 1] : !prim.list<!prim.int>
  // expected-error @+1 {{expected 4 patches of 4 elements a channel}}
  %0 = aten.col2im(%x, %output_size, %kernel_size, %dilation, %padding, %stride) : !prim.tensor
  %kernel_size2 = prim.constant [9, 2] : !prim.list<!prim.int>
  // expected-error @+1 {{an input of size 8 is smaller than the kernel}}
  %1 = aten.im2col(%x, %kernel_size2, %dilation, %padding, %stride) : !prim.tensor
  return
}
