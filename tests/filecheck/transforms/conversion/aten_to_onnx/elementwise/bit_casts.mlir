// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @same_width(
// CHECK-NEXT:  %y = onnx.BitCast(%x) {to = 6} : tensor<4xi32>
func.func @same_width(%x: tensor<4xf32>) -> !prim.tensor {
  %i32 = prim.constant 3 : !prim.int
  %y = aten.view.dtype(%x, %i32) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @bools_are_bytes(
// CHECK-NEXT:  %y = onnx.Cast(%x) {to = 3} : tensor<4xi8>
func.func @bools_are_bytes(%x: tensor<4xi1>) -> !prim.tensor {
  %i8 = prim.constant 1 : !prim.int
  %y = aten.view_copy.dtype(%x, %i8) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @narrower(
// CHECK:       %[[SHIFTS:.*]] = onnx.Constant #prim.dense<u32[4] [0, 8, 16, 24]>
// CHECK:       %[[PARTS:.*]] = onnx.BitShift({{.*}}, %[[SHIFTS]]) {direction = "RIGHT"}
// CHECK:       onnx.Cast(%[[PARTS]]) {to = 2} : tensor<2x3x4xui8>
// CHECK:       %y = onnx.Reshape({{.*}}) : tensor<2x12xui8>
func.func @narrower(%x: tensor<2x3xi32>) -> !prim.tensor {
  %u8 = prim.constant 0 : !prim.int
  %y = aten.view.dtype(%x, %u8) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @wider(
// CHECK:       %[[PLACES:.*]] = onnx.Constant #prim.dense<u16[2] [1, 256]>
// CHECK:       %[[JOINED:.*]] = onnx.MatMul({{.*}}, %[[PLACES]])
// CHECK:       %y = onnx.BitCast(%[[JOINED]]) {to = 10} : tensor<3xf16>
func.func @wider(%x: tensor<6xui8>) -> !prim.tensor {
  %f16 = prim.constant 5 : !prim.int
  %y = aten.view.dtype(%x, %f16) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<6xui8>, %scalar: tensor<i64>) {
  %i32 = prim.constant 3 : !prim.int
  // expected-error @+1 {{a last axis of 6 elements of u8 does not fill 32-bit ones}}
  %0 = aten.view.dtype(%x, %i32) : !prim.tensor
  // expected-error @+1 {{a 0-d tensor of i64 cannot be viewed as i32}}
  %1 = aten.view.dtype(%scalar, %i32) : !prim.tensor
  return
}
