// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// CHECK-LABEL: @copies_are_nothing(
// CHECK:       return %x, %x, %x
func.func @copies_are_nothing(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %clone = aten.clone(%x) : !prim.tensor
  %detach = aten.detach(%x) : !prim.tensor
  %f32 = prim.constant 6 : !prim.int
  %same = aten.to.dtype(%x, %f32) : !prim.tensor
  return %clone, %detach, %same : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @to(
// CHECK:       %y = onnx.Cast(%x) {to = 6} : tensor<4xi32>
func.func @to(%x: tensor<4xf32>) -> !prim.tensor {
  %i32 = prim.constant 3 : !prim.int
  %y = aten.to.dtype(%x, %i32) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @type_as(
// CHECK:       %y = onnx.Cast(%x) {to = 10} : tensor<4xf16>
func.func @type_as(%x: tensor<4xf32>, %other: tensor<2xf16>) -> !prim.tensor {
  %y = aten.type_as(%x, %other) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @named_cast(
// CHECK:       %y = onnx.Cast(%x) {to = 7} : tensor<4xi64>
func.func @named_cast(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten._cast_Long(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @copy(
// CHECK:       %[[SOURCE_F32:.*]] = onnx.Cast(%source) {to = 1} : tensor<3xf32>
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [2, 3]>
// CHECK:       %y = onnx.Expand(%[[SOURCE_F32]], %[[SHAPE]]) : tensor<2x3xf32>
func.func @copy(%x: tensor<2x3xf32>, %source: tensor<3xi64>) -> !prim.tensor {
  %y = aten.copy(%x, %source) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @fill(
// CHECK:       %y = onnx.Constant #prim.dense<f32[2] [7.0, 7.0]>
func.func @fill(%x: tensor<2xf32>) -> !prim.tensor {
  %value = prim.constant 7 : !prim.int
  %y = aten.fill.Scalar(%x, %value) : !prim.tensor
  return %y : !prim.tensor
}
