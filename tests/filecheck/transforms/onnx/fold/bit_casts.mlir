// The weights refer to this very file, and would fail their checksums if they were read.
// RUN: torchdown-opt %s -p 'onnx-fold{limit=8},onnx-dce' --weights %s | filecheck %s

// CHECK-LABEL: @same_width
func.func @same_width() -> tensor<i32> {
  // CHECK-NEXT: onnx.Constant #prim.dense<i32[] [1065353216]>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %y = onnx.BitCast(%one) {to = 6} : tensor<i32>
  return %y : tensor<i32>
}

// CHECK-LABEL: @cut_into_parts
func.func @cut_into_parts() -> tensor<99x2xui8> {
  // CHECK-NEXT: onnx.Constant #prim.weight<u8[99,2] {{.*}} start 6>
  %w = onnx.Constant #prim.weight<u16[99,1] "bit_casts.mlir" offset 0 size 204 crc 0 start 3> : tensor<99x1xui16>
  %shifts = onnx.Constant #prim.dense<u16[2] [0, 8]> : tensor<2xui16>
  %parts = onnx.BitShift(%w, %shifts) {direction = "RIGHT"} : tensor<99x2xui16>
  %y = onnx.Cast(%parts) {to = 2} : tensor<99x2xui8>
  return %y : tensor<99x2xui8>
}

// The weight starts in the middle of a u16, so it is no view of its record.
// CHECK-LABEL: @join_parts
func.func @join_parts() -> tensor<99xui16> {
  // CHECK-NEXT: onnx.Constant #prim.computed<u16[99] Reshape(#prim.computed<u16[99] BitCast(#prim.weight<u8[99,2]
  %w = onnx.Constant #prim.weight<u8[99,2] "bit_casts.mlir" offset 0 size 204 crc 0 start 1> : tensor<99x2xui8>
  %places = onnx.Constant #prim.dense<u16[2] [1, 256]> : tensor<2xui16>
  %wide = onnx.Cast(%w) {to = 4} : tensor<99x2xui16>
  %y = onnx.MatMul(%wide, %places) : tensor<99xui16>
  return %y : tensor<99xui16>
}

// CHECK-LABEL: @high_byte_first
func.func @high_byte_first() -> tensor<99x2xui8> {
  // CHECK: onnx.BitShift
  %w = onnx.Constant #prim.weight<u16[99,1] "bit_casts.mlir" offset 0 size 198 crc 0> : tensor<99x1xui16>
  %shifts = onnx.Constant #prim.dense<u16[2] [8, 0]> : tensor<2xui16>
  %parts = onnx.BitShift(%w, %shifts) {direction = "RIGHT"} : tensor<99x2xui16>
  %y = onnx.Cast(%parts) {to = 2} : tensor<99x2xui8>
  return %y : tensor<99x2xui8>
}

// CHECK-LABEL: @signed_parts
func.func @signed_parts() -> tensor<99xui16> {
  // CHECK: onnx.MatMul
  %w = onnx.Constant #prim.weight<i8[99,2] "bit_casts.mlir" offset 0 size 198 crc 0> : tensor<99x2xi8>
  %places = onnx.Constant #prim.dense<u16[2] [1, 256]> : tensor<2xui16>
  %wide = onnx.Cast(%w) {to = 4} : tensor<99x2xui16>
  %y = onnx.MatMul(%wide, %places) : tensor<99xui16>
  return %y : tensor<99xui16>
}
