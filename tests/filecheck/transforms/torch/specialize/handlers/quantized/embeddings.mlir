// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// Level 0 stands for -zero_point * scale.
// CHECK-LABEL: @bytes(
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%zeros, %scales)
// CHECK:       aten.neg(%[[PRODUCT]])
// CHECK:       quantized.embedding.unpacked({{.*}}, %indices) : tensor<2x3x4xf32>
// CHECK:       quantized.embedding_bag.unpacked({{.*}}, %indices) : tensor<2x4xf32>
// CHECK:       quantized_decomposed.dequantize_per_channel(%{{.*}}, %scales, %zeros,
func.func @bytes(%levels: tensor<9x4xui8>, %scales: tensor<9xf32>, %zeros: tensor<9xf32>, %indices: tensor<2x3xi64>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %axis = prim.constant 0 : !prim.int
  %table = aten._make_per_channel_quantized_tensor(%levels, %scales, %zeros, %axis) {saved = true} : !prim.tensor
  %packed = quantized.embedding_bag_prepack(%table) : !prim.object<"__torch__.torch.classes.quantized.EmbeddingPackedParamsBase">
  %y = quantized.embedding_byte(%packed, %indices) : !prim.tensor
  %sums = quantized.embedding_bag_byte(%packed, %indices) : !prim.tensor
  %again = quantized.embedding_bag_unpack(%packed) : !prim.tensor
  %whole = aten.dequantize.self(%again) : !prim.tensor
  return %y, %sums, %whole : !prim.tensor, !prim.tensor, !prim.tensor
}

// -----

// With four bits, PyTorch keeps the parameters as f16.
// CHECK-LABEL: @four_bits(
// CHECK:       %[[SCALES:.*]] = aten.to.dtype(%scales, {{.*}} : tensor<9xf16>
// CHECK:       quantized.embedding.unpacked(%levels, %[[SCALES]], {{.*}} : tensor<2x3x8xf32>
// CHECK:       quantized.embedding_bag.unpacked(%levels, {{.*}} : tensor<2x8xf32>
func.func @four_bits(%levels: tensor<9x4xui8>, %scales: tensor<9xf32>, %zeros: tensor<9xf32>, %indices: tensor<2x3xi64>) -> (!prim.tensor, !prim.tensor) {
  %axis = prim.constant 0 : !prim.int
  %table = aten._make_per_channel_quantized_tensor(%levels, %scales, %zeros, %axis) {saved = true} : !prim.tensor
  %version = prim.constant 1 : !prim.int
  %bits = prim.constant [4] : !prim.list<!prim.int>
  %tensors = prim.list(%table) : !prim.list<!prim.tensor>
  %floats = prim.list() : !prim.list<!prim.float>
  %state = prim.tuple(%version, %tensors, %floats, %bits) : !prim.tuple<!prim.int, !prim.list<!prim.tensor>, !prim.list<!prim.float>, !prim.list<!prim.int>>
  %packed = prim.object(%state) {fields = ["state"]} : !prim.object<"__torch__.torch.classes.quantized.EmbeddingPackedParamsBase">
  %y = quantized.embedding_4bit(%packed, %indices) : !prim.tensor
  %sums = quantized.embedding_bag_4bit(%packed, %indices) : !prim.tensor
  return %y, %sums : !prim.tensor, !prim.tensor
}

// -----

// CHECK: reads a table of 4 bits, and gets one of 8
func.func @other_bits(%levels: tensor<9x4xui8>, %scales: tensor<9xf32>, %zeros: tensor<9xf32>, %indices: tensor<2x3xi64>) -> !prim.tensor {
  %axis = prim.constant 0 : !prim.int
  %table = aten._make_per_channel_quantized_tensor(%levels, %scales, %zeros, %axis) {saved = true} : !prim.tensor
  %packed = quantized.embedding_bag_prepack(%table) : !prim.object<"__torch__.torch.classes.quantized.EmbeddingPackedParamsBase">
  %y = quantized.embedding_4bit(%packed, %indices) : !prim.tensor
  return %y : !prim.tensor
}
