// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The padding index affects only gradients.
// CHECK-LABEL: @embedding(
// CHECK:       %y = onnx.Gather(%table, %indices) : tensor<2x3x4xf32>
func.func @embedding(%table: tensor<10x4xf32>, %indices: tensor<2x3xi64>) -> !prim.tensor {
  %padding_idx = prim.constant 0 : !prim.int
  %y = aten.embedding(%table, %indices, %padding_idx) : !prim.tensor
  return %y : !prim.tensor
}

// Only the rows that are looked up and too long are scaled down.
// CHECK-LABEL: @embedding_renorm(
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%table, %indices) : tensor<2x4xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[L2:.*]] = onnx.ReduceL2(%[[PICKED]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[MAX_NORM:.*]] = onnx.Constant #prim.dense<f32[] [1.5]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[L2]], %[[MAX_NORM]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f32[] [1.0e-07]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[L2]], %[[OFFSET]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[MAX_NORM]], %[[SUM]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[PICKED]], %[[QUOTIENT]])
// CHECK:       %[[UPDATES:.*]] = onnx.Where(%[[IS_GREATER]], %[[PRODUCT]], %[[PICKED]])
// CHECK:       %[[INDICES_LIFTED:.*]] = onnx.Unsqueeze(%indices, %[[AXES]])
// CHECK:       %y = onnx.ScatterND(%table, %[[INDICES_LIFTED]], %[[UPDATES]]) : tensor<10x4xf32>
func.func @embedding_renorm(%table: tensor<10x4xf32>, %indices: tensor<2xi64>) -> !prim.tensor {
  %max_norm = prim.constant 1.5 : !prim.float
  %norm_type = prim.constant 2.0 : !prim.float
  %y = aten.embedding_renorm(%table, %indices, %max_norm, %norm_type) : !prim.tensor
  return %y : !prim.tensor
}

// The last bag ends with the indices. Each row is weighted, and added to the bag that owns it.
// CHECK-LABEL: @weighted_bags(
// CHECK:       %[[COUNT:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %[[BOUNDS:.*]] = onnx.Concat(%offsets, %[[COUNT]]) {axis = 0}
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS2:.*]] = onnx.Slice(%[[BOUNDS]], %[[ONES]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[ENDS3:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[STARTS:.*]] = onnx.Slice(%[[BOUNDS]], %[[ZEROS]], %[[ENDS3]], %[[ZEROS]])
// CHECK:       onnx.Sub(%[[ENDS2]], %[[STARTS]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[OWNERS:.*]] = onnx.CumSum(%{{.*}}, %[[ZERO]]) : tensor<?xi64>
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[POSITIONS:.*]] = onnx.Range(%[[ZERO]], %{{.*}}, %[[STEP]])
// CHECK:       %[[IDS:.*]] = onnx.Gather(%indices, %[[POSITIONS]]) : tensor<?xi64>
// CHECK:       %[[ROWS:.*]] = onnx.Gather(%table, %[[IDS]]) : tensor<?x4xf32>
// CHECK:       %[[FACTORS:.*]] = onnx.Gather(%weights, %[[POSITIONS]]) : tensor<?xf32>
// CHECK:       %[[COLUMN:.*]] = onnx.Unsqueeze(%[[FACTORS]], %[[ONES]])
// CHECK:       %[[WEIGHTED:.*]] = onnx.Mul(%[[ROWS]], %[[COLUMN]])
// CHECK:       %[[OWNER_COLUMN:.*]] = onnx.Unsqueeze(%[[OWNERS]], %[[ONES]])
// CHECK:       %[[BAGS:.*]] = onnx.Expand(%[[OWNER_COLUMN]], %{{.*}})
// CHECK:       %[[ZEROS2:.*]] = onnx.Constant #prim.dense<f32[2,4] [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]>
// CHECK:       %y = onnx.ScatterElements(%[[ZEROS2]], %[[BAGS]], %[[WEIGHTED]]) {axis = 0, reduction = "add"} : tensor<2x4xf32>
func.func @weighted_bags(
    %table: tensor<10x4xf32>, %indices: tensor<5xi64>, %offsets: tensor<2xi64>, %weights: tensor<5xf32>
) -> !prim.tensor {
  %scale_grad_by_freq = prim.constant false : !prim.bool
  %mode = prim.constant 0 : !prim.int
  %sparse = prim.constant false : !prim.bool
  %y, %unused, %unused2, %unused3 = aten.embedding_bag(%table, %indices, %offsets, %scale_grad_by_freq, %mode, %sparse, %weights) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// Here -2 is row 8, which is left out of the mean.
// CHECK-LABEL: @padded_bags(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[IDS:.*]] = onnx.Gather(%indices, %{{.*}}) : tensor<?xi64>
// CHECK:       %[[ROW_8:.*]] = onnx.Constant #prim.dense<i64[] [8]>
// CHECK:       %[[IS_PADDING:.*]] = onnx.Equal(%[[IDS]], %[[ROW_8]])
// CHECK:       %[[COUNTS:.*]] = onnx.Not(%[[IS_PADDING]])
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[COUNTS]])
// CHECK:       %[[KEPT:.*]] = onnx.Squeeze(%[[PLACES]], %[[AXES]])
// CHECK:       onnx.Gather(%{{.*}}, %[[KEPT]]) {axis = 0}
// CHECK:       %[[POSITIONS:.*]] = onnx.Gather(%{{.*}}, %[[KEPT]]) {axis = 0}
// CHECK:       %[[KEPT_IDS:.*]] = onnx.Gather(%indices, %[[POSITIONS]]) : tensor<?xi64>
// CHECK:       %[[ROWS:.*]] = onnx.Gather(%table, %[[KEPT_IDS]]) : tensor<?x4xf32>
// CHECK:       %[[SUMS:.*]] = onnx.ScatterElements(%{{.*}}, %{{.*}}, %[[ROWS]]) {axis = 0, reduction = "add"}
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[2,4] [0, 0, 0, 0, 0, 0, 0, 0]>
// CHECK:       %[[SIZES:.*]] = onnx.ScatterElements(%[[ZEROS]], %{{.*}}, %{{.*}}) {axis = 0, reduction = "add"}
// CHECK:       %[[AT_LEAST_ONE:.*]] = onnx.Max(%[[SIZES]], %[[ONE]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[AT_LEAST_ONE]]) {to = 1} : tensor<2x4xf32>
// CHECK:       %y = onnx.Div(%[[SUMS]], %[[AS_F32]]) : tensor<2x4xf32>
func.func @padded_bags(%table: tensor<10x4xf32>, %indices: tensor<5xi64>, %offsets: tensor<3xi64>) -> !prim.tensor {
  %scale_grad_by_freq = prim.constant false : !prim.bool
  %mode = prim.constant 1 : !prim.int
  %sparse = prim.constant false : !prim.bool
  %none = prim.constant none : !prim.none
  %include_last_offset = prim.constant true : !prim.bool
  %padding_idx = prim.constant -2 : !prim.int
  %y, %unused, %unused2, %unused3 = aten.embedding_bag.padding_idx(%table, %indices, %offsets, %scale_grad_by_freq, %mode, %sparse, %none, %include_last_offset, %padding_idx) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%table: tensor<10x4xf32>, %fractions: tensor<2xf32>) {
  // expected-error @+1 {{takes indices of i64 or i32, and gets f32}}
  %0 = aten.embedding(%table, %fractions) : !prim.tensor
  return
}
