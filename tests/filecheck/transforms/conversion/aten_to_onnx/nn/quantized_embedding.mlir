// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Rows are gathered as bytes, and only then become floats.
// CHECK-LABEL: @embedding(
// CHECK:       %[[SCALE:.*]] = onnx.Gather(%{{.*}}, %indices) : tensor<3x1xf32>
// CHECK:       %[[LOWEST:.*]] = onnx.Gather(%{{.*}}, %indices) : tensor<3x1xf32>
// CHECK:       %[[BYTES:.*]] = onnx.Gather(%table, %indices) : tensor<3x4xui8>
// CHECK:       %[[LEVELS:.*]] = onnx.Cast(%[[BYTES]])
// CHECK:       %[[SCALED:.*]] = onnx.Mul(%[[LEVELS]], %[[SCALE]])
// CHECK:       %y = onnx.Add(%[[SCALED]], %[[LOWEST]])
func.func @embedding(%table: tensor<9x4xui8>, %scales: tensor<9xf32>, %lowest: tensor<9xf32>, %indices: tensor<3xi64>) -> !prim.tensor {
  %bits = prim.constant 8 : !prim.int
  %y = quantized.embedding.unpacked(%table, %scales, %lowest, %bits, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// Each byte looks up its two levels. Bags of one length are a plain sum.
// CHECK-LABEL: @four_bit_bags(
// CHECK:       onnx.Gather(%table, %indices) : tensor<3x5x4xui8>
// CHECK:       %[[OF_BYTE:.*]] = onnx.Constant #prim.dense<f32[256,2]
// CHECK:       onnx.Gather(%[[OF_BYTE]], {{.*}} : tensor<3x5x4x2xf32>
// CHECK:       %y = onnx.ReduceSum({{.*}} : tensor<3x8xf32>
func.func @four_bit_bags(%table: tensor<9x4xui8>, %scales: tensor<9xf16>, %lowest: tensor<9xf16>, %indices: tensor<3x5xi64>) -> !prim.tensor {
  %bits = prim.constant 4 : !prim.int
  %y = quantized.embedding_bag.unpacked(%table, %scales, %lowest, %bits, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// Of 12 bytes, 8 are parameters if those are f32, and 4 if they are f16.
// CHECK-LABEL: @fused_bags(
// CHECK-SAME:  -> (tensor<2x4xf32>, tensor<2x16xf32>, tensor<2x32xf32>)
// CHECK:       onnx.Gather(%table, %indices) : tensor<5x12xui8>
// CHECK:       onnx.Scatter{{.*}}reduction = "add"
func.func @fused_bags(%table: tensor<9x12xui8>, %indices: tensor<5xi64>, %offsets: tensor<2xi64>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %eight = quantized.embedding_bag_byte_rowwise_offsets(%table, %indices, %offsets) : !prim.tensor
  %four = quantized.embedding_bag_4bit_rowwise_offsets(%table, %indices, %offsets) : !prim.tensor
  %two = quantized.embedding_bag_2bit_rowwise_offsets(%table, %indices, %offsets) : !prim.tensor
  return %eight, %four, %two : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @pruned(
// CHECK:       %[[ROWS:.*]] = onnx.Gather(%mapping, %indices)
// CHECK:       onnx.Equal(%[[ROWS]],
// CHECK:       onnx.Gather(%table, %[[ROWS]])
func.func @pruned(%table: tensor<9x12xui8>, %indices: tensor<2x5xi64>, %mapping: tensor<20xi64>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %no = prim.constant false : !prim.bool
  %yes = prim.constant true : !prim.bool
  %mode = prim.constant 0 : !prim.int
  %y = quantized.embedding_bag_byte_rowwise_offsets(%table, %indices, %none, %no, %mode, %yes, %none, %mapping) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @there_and_back(
// CHECK:       %eight = onnx.Concat({{.*}} : tensor<9x16xui8>
// CHECK:       %four = onnx.Concat({{.*}} : tensor<9x8xui8>
// CHECK:       %two = onnx.Concat({{.*}} : tensor<9x6xui8>
// CHECK:       %a = onnx.Add({{.*}} : tensor<9x8xf32>
// CHECK:       %b = onnx.Add({{.*}} : tensor<9x8xf32>
// CHECK:       %c = onnx.Add({{.*}} : tensor<9x8xf32>
func.func @there_and_back(%table: tensor<9x8xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %eight = quantized.embedding_bag_byte_prepack(%table) : !prim.tensor
  %four = quantized.embedding_bag_4bit_prepack(%table) : !prim.tensor
  %two = quantized.embedding_bag_2bit_prepack(%table) : !prim.tensor
  %a = quantized.embedding_bag_byte_unpack(%eight) : !prim.tensor
  %b = quantized.embedding_bag_4bit_unpack(%four) : !prim.tensor
  %c = quantized.embedding_bag_2bit_unpack(%two) : !prim.tensor
  return %a, %b, %c : !prim.tensor, !prim.tensor, !prim.tensor
}

// -----

// CHECK: takes a vector of indices with offsets, or a matrix of them without
func.func @no_offsets(%table: tensor<9x12xui8>, %indices: tensor<5xi64>) -> !prim.tensor {
  %y = quantized.embedding_bag_byte_rowwise_offsets(%table, %indices) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK: is not a packed table
func.func @only_parameters(%table: tensor<9x8xui8>) -> !prim.tensor {
  %y = quantized.embedding_bag_byte_unpack(%table) : !prim.tensor
  return %y : !prim.tensor
}
