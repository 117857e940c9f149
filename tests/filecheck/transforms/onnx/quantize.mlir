// RUN: torchdown-opt %s -p 'onnx-quantize{quantize=int8}' --weights %s | filecheck %s --check-prefixes CHECK,INT8
// RUN: torchdown-opt %s -p 'onnx-quantize{quantize=int4},onnx-fold,onnx-fuse' --opset 21 --weights %s -o %t
// RUN: torchdown-opt %t --weights %s | filecheck %s --check-prefixes CHECK,INT4
// RUN: torchdown-opt %s -p 'onnx-quantize{quantize=int8 except_scopes=embed}' --weights %s | filecheck %s --check-prefix EXCEPT
// RUN: not torchdown-opt %s -p 'onnx-quantize{quantize=int4}' --weights %s 2>&1 | filecheck %s --check-prefix OLD
// Each weight repeats the first bytes of this file.

// OLD: int4 weights need opset 21 or later, and this is 20; pass --opset 21

// CHECK-LABEL: @product
// INT8:      %[[LEVELS:.*]] = onnx.Constant #onnx.quantized<i8[64,8] levels of #prim.weight<{{.*}} block 64 f32>
// INT8:      %[[MATRIX:.*]] = onnx.DequantizeLinear(%[[LEVELS]], %{{.*}}) {axis = 1
// INT4:      onnx.OpaqueConstant #onnx.quantized<u8[256] levels of
// INT4:      onnx.Constant #onnx.quantized<bf16[2,8] scales of {{.*}} bits 4 block 32 bf16>
// INT4:      %[[MATRIX:.*]] = onnx.DequantizeLinear({{.*}}) {axis = 0, block_size = 32
// CHECK-NEXT: onnx.MatMul(%{{.*}}, %[[MATRIX]]) {scope = "Net/Linear[head]"}
func.func @product(%x: tensor<?x64xf32>) -> tensor<?x8xf32> {
  %w = onnx.Constant #prim.weight<f32[64,8] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0]> {name = "head.weight"} : tensor<64x8xf32>
  %y = onnx.MatMul(%x, %w) {scope = "Net/Linear[head]"} : tensor<?x8xf32>
  return %y : tensor<?x8xf32>
}

// The integer kernel takes a vector as its bias, and cannot end in a Relu.
// CHECK-LABEL: @transposed_with_a_matrix_as_bias
// CHECK:      %[[MATRIX:.*]] = onnx.DequantizeLinear({{.*}}tensor<64x8xf32>
// CHECK:      %[[PRODUCT:.*]] = onnx.Gemm(%{{.*}}, %[[MATRIX]], %{{.*}}) :
// CHECK-NEXT: %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %c)
// CHECK:      onnx.Max(%[[SUM]], %
func.func @transposed_with_a_matrix_as_bias(%x: tensor<3x64xf32>, %c: tensor<3x8xf32>) -> tensor<3x8xf32> {
  %w = onnx.Constant #prim.weight<f32[8,64] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0]> {name = "a"} : tensor<8x64xf32>
  %p = onnx.Gemm(%x, %w, %c) {transB = 1} : tensor<3x8xf32>
  %y = onnx.Relu(%p) : tensor<3x8xf32>
  return %y : tensor<3x8xf32>
}

// CHECK-LABEL: @clip_in_f16
// CHECK:      onnx.DequantizeLinear({{.*}}tensor<64x8xf16>
// CHECK:      onnx.Max(%{{.*}}, %low)
// CHECK-NEXT: onnx.Min(%{{.*}}, %high)
func.func @clip_in_f16(%x: tensor<3x64xf16>, %low: tensor<f16>, %high: tensor<f16>) -> tensor<3x8xf16> {
  %w = onnx.Constant #prim.weight<f16[64,8] "quantize.mlir" offset 0 size 2 crc 0xf81417cb strides [0,0]> {name = "b"} : tensor<64x8xf16>
  %p = onnx.MatMul(%x, %w) : tensor<3x8xf16>
  %y = onnx.Clip(%p, %low, %high) : tensor<3x8xf16>
  return %y : tensor<3x8xf16>
}

// One set of levels serves both, and only the rows that are looked up become floats.
// CHECK-LABEL: @tied
// CHECK:      name = "embed.weight.levels"
// CHECK-NOT:  .levels
// CHECK:      onnx.Gather(%{{.*}}, %ids) {{.*}}tensor<3x64x{{u?}}i8>
// CHECK:      onnx.DequantizeLinear
// EXCEPT-LABEL: @tied
// EXCEPT-NEXT:  %w = onnx.Constant #prim.weight
// EXCEPT-NOT:   quantized
// EXCEPT:       return
func.func @tied(%ids: tensor<3xi64>) -> tensor<3x10xf32> {
  %w = onnx.Constant #prim.weight<f32[10,64] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0]> {name = "embed.weight"} : tensor<10x64xf32>
  %x = onnx.Gather(%w, %ids) {scope = "Net/Embedding[embed]"} : tensor<3x64xf32>
  %t = onnx.Transpose(%w) {perm = [1, 0], scope = "Net/Linear[head]"} : tensor<64x10xf32>
  %y = onnx.MatMul(%x, %t) {scope = "Net/Linear[head]"} : tensor<3x10xf32>
  return %y : tensor<3x10xf32>
}

// A convolution gets arithmetic, which folding leaves for the runtime.
// CHECK-LABEL: @convolution
// CHECK:      levels of {{.*}} as [8,36] axis 1
// CHECK-NOT:  DequantizeLinear
// CHECK:      %[[KERNEL:.*]] = onnx.Reshape({{.*}}tensor<8x4x3x3xf32>
// CHECK-NEXT: onnx.Conv(%x, %[[KERNEL]])
func.func @convolution(%x: tensor<1x4x3x3xf32>) -> tensor<1x8x1x1xf32> {
  %w = onnx.Constant #prim.weight<f32[8,4,3,3] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0,0,0]> {name = "c"} : tensor<8x4x3x3xf32>
  %y = onnx.Conv(%x, %w) : tensor<1x8x1x1xf32>
  return %y : tensor<1x8x1x1xf32>
}

// CHECK-LABEL: @short_sums_keep_eight_bits
// CHECK:      levels of {{.*}} as [32,9] axis 1 bits 8 block 9 f32>
func.func @short_sums_keep_eight_bits(%x: tensor<1x32x9xf32>) -> tensor<1x32x1xf32> {
  %w = onnx.Constant #prim.weight<f32[32,1,9] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0,0]> {name = "d"} : tensor<32x1x9xf32>
  %y = onnx.Conv(%x, %w) {group = 32} : tensor<1x32x1xf32>
  return %y : tensor<1x32x1xf32>
}

// ONNX Runtime would fail to load a DequantizeLinear here.
// CHECK-LABEL: @product_in_a_branch
// CHECK:      levels of
// CHECK-NOT:  DequantizeLinear
// CHECK:      return
func.func @product_in_a_branch(%c: tensor<i1>, %x: tensor<3x32xf32>) -> tensor<3x32xf32> {
  %w = onnx.Constant #prim.weight<f32[32,32] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0]> {name = "e"} : tensor<32x32xf32>
  %y = onnx.If(%c) ({
    %p = onnx.MatMul(%x, %w) : tensor<3x32xf32>
    onnx.Yield(%p)
  }, {
    onnx.Yield(%x)
  }) : tensor<3x32xf32>
  return %y : tensor<3x32xf32>
}

// A small weight, a table that is only added, and the cosines of rotary positions.
// CHECK-LABEL: @left_alone
// CHECK-NOT:  quantized
// CHECK:      return
func.func @left_alone(%x: tensor<10x32xf32>, %positions: tensor<10xi64>) -> tensor<10x8xf32> {
  %small = onnx.Constant #prim.weight<f32[32,8] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0]> {name = "small.weight"} : tensor<32x8xf32>
  %table = onnx.Constant #prim.weight<f32[10,32] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0]> {name = "table"} : tensor<10x32xf32>
  %cos = onnx.Constant #prim.weight<f32[20,32] "quantize.mlir" offset 0 size 4 crc 0xfae575d3 strides [0,0]> {name = "cos"} : tensor<20x32xf32>
  %rows = onnx.Gather(%cos, %positions) : tensor<10x32xf32>
  %sum = onnx.Add(%x, %table) : tensor<10x32xf32>
  %turned = onnx.Mul(%sum, %rows) : tensor<10x32xf32>
  %y = onnx.MatMul(%turned, %small) : tensor<10x8xf32>
  return %y : tensor<10x8xf32>
}
