// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// PyTorch lists pairs from the last axis backwards, and ONNX all starts and then all ends.
// CHECK-LABEL: @constant_pad_nd(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [3, 1, -1, 2]>
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<f32[] [7.0]>
// CHECK:       %y = onnx.Pad(%x, %[[PADS]], %[[FILL]]) : tensor<5x7xf32>
func.func @constant_pad_nd(%x: tensor<3x4xf32>) -> !prim.tensor {
  %pad = prim.constant [1, 2, 3, -1] : !prim.list<!prim.int>
  %value = prim.constant 7.0 : !prim.float
  %y = aten.constant_pad_nd(%x, %pad, %value) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @nothing_to_pad(
// CHECK:       return %x
func.func @nothing_to_pad(%x: tensor<3x4xf32>) -> !prim.tensor {
  %pad = prim.constant [0, 0] : !prim.list<!prim.int>
  %y = aten.pad(%x, %pad) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @reflection_pad1d(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 1, 0, 2]>
// CHECK:       %y = onnx.Pad(%x, %[[PADS]]) {mode = "reflect"} : tensor<1x7xf32>
func.func @reflection_pad1d(%x: tensor<1x4xf32>) -> !prim.tensor {
  %padding = prim.constant [1, 2] : !prim.list<!prim.int>
  %y = aten.reflection_pad1d(%x, %padding) : !prim.tensor
  return %y : !prim.tensor
}

// What is cropped at one end can still be repeated at the other, so cropping comes last.
// CHECK-LABEL: @replicate_and_crop(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 2, 0, 0]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%x, %[[PADS]]) {mode = "edge"}
// CHECK:       %[[PADS2:.*]] = onnx.Constant #prim.dense<i64[4] [0, 0, 0, -1]>
// CHECK:       %y = onnx.Pad(%[[PADDED]], %[[PADS2]]) : tensor<1x5xf32>
func.func @replicate_and_crop(%x: tensor<1x4xf32>) -> !prim.tensor {
  %padding = prim.constant [2, -1] : !prim.list<!prim.int>
  %y = aten.replication_pad1d(%x, %padding) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @circular(
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %[[STARTS2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_PART2:.*]] = onnx.Slice(%x, %[[STARTS2]], %[[AXES]], %[[AXES]])
// CHECK:       %y = onnx.Concat(%[[X_PART]], %x, %[[X_PART2]]) {axis = 2} : tensor<1x1x7xf32>
func.func @circular(%x: tensor<1x1x4xf32>) -> !prim.tensor {
  %pad = prim.constant [1, 2] : !prim.list<!prim.int>
  %circular = prim.constant "circular" : !prim.str
  %y = aten.pad(%x, %pad, %circular) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<1x4xf32>) {
  %padding = prim.constant [4, 0] : !prim.list<!prim.int>
  // expected-error @+1 {{dimension 1 of f32[1,4] is too short to reflect that far}}
  %0 = aten.reflection_pad1d(%x, %padding) : !prim.tensor
  %pad = prim.constant [1, 2, 3] : !prim.list<!prim.int>
  // expected-error @+1 {{3 amounts of padding do not fit}}
  %1 = aten.constant_pad_nd(%x, %pad) : !prim.tensor
  %pad2 = prim.constant [1, 1] : !prim.list<!prim.int>
  %mirror = prim.constant "mirror" : !prim.str
  // expected-error @+1 {{'mirror' is not a mode of padding}}
  %2 = aten.pad(%x, %pad2, %mirror) : !prim.tensor
  return
}
