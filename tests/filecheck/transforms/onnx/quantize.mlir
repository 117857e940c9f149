// RUN: torchdown-opt %s -p 'onnx-quantize{quantize=int8}' --weights %s | filecheck %s --check-prefixes CHECK,INT8
// RUN: torchdown-opt %s -p 'onnx-quantize{quantize=int4},onnx-fold,onnx-fuse' --opset 21 --weights %s -o %t
// RUN: torchdown-opt %t --weights %s | filecheck %s --check-prefixes CHECK,INT4
// RUN: not torchdown-opt %s -p 'onnx-quantize{quantize=int4}' --weights %s 2>&1 | filecheck %s --check-prefix OLD
// Each weight repeats the first bytes of this file.

// OLD: int4 weights need opset 21 or later, and this is 20; pass --opset 21

// CHECK-LABEL: @product
// INT8:      %[[LEVELS:.*]] = onnx.Constant #onnx.quantized<i8[64,8] levels of #prim.weight<{{.*}} block 64 f32>
// INT8:      %[[MATRIX:.*]] = onnx.DequantizeLinear(%[[LEVELS]], %{{.*}}) {axis = 1
// INT4:      onnx.Constant #onnx.quantized<bf16[2,8] scales of {{.*}} bits 4 block 32 bf16>
// INT4:      onnx.OpaqueConstant #onnx.quantized<u8[256] levels of
// INT4:      %[[MATRIX:.*]] = onnx.DequantizeLinear({{.*}}) {axis = 0, block_size = 32
// CHECK-NEXT: onnx.MatMul(%{{.*}}, %[[MATRIX]]) {scope = "Net/Linear[head]"}
func.func @product(%x: tensor<?x64xf32>) -> tensor<?x8xf32> {
  %w = onnx.Constant #prim.weight<f32[64,8] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0]> {name = "head.weight"} : tensor<64x8xf32>
  %y = onnx.MatMul(%x, %w) {scope = "Net/Linear[head]"} : tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}
