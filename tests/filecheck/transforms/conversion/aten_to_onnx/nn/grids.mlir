// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// A grid without inf and NaN goes straight to GridSample. Otherwise those read from far outside, and give NaN.
// CHECK-LABEL: @grid_sampler(
// CHECK:       %[[L1:.*]] = onnx.ReduceL1(%grid) {keepdims = 0}
// CHECK:       %[[TAME:.*]] = onnx.Constant #prim.dense<f32[] [1000000000000.0]>
// CHECK:       %[[IS_TAME:.*]] = onnx.Less(%[[L1]], %[[TAME]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f32[] [inf]>
// CHECK:       %[[FAR:.*]] = onnx.Constant #prim.dense<f32[] [1000.0]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[NAN:.*]] = onnx.Constant #prim.dense<f32[] [nan]>
// CHECK:       %y = onnx.If(%[[IS_TAME]])
// CHECK:         %[[PLAIN:.*]] = onnx.GridSample(%x, %grid) {mode = "linear", padding_mode = "zeros", align_corners = 0}
// CHECK:         onnx.Yield(%[[PLAIN]])
// CHECK:         %[[SIZE:.*]] = onnx.Abs(%grid)
// CHECK:         %[[IS_FINITE:.*]] = onnx.Less(%[[SIZE]], %[[INF]])
// CHECK:         %[[IS_NEAR:.*]] = onnx.Less(%[[SIZE]], %[[FAR]])
// CHECK:         %[[NEAR:.*]] = onnx.Where(%[[IS_NEAR]], %grid, %[[FAR]])
// CHECK:         %[[SAMPLED:.*]] = onnx.GridSample(%x, %[[NEAR]]) {mode = "linear", padding_mode = "zeros", align_corners = 0}
// CHECK:         %[[IS_DEFINED:.*]] = onnx.ReduceMin(%[[IS_FINITE]], %[[AXES]]) {keepdims = 0}
// CHECK:         %[[MASK:.*]] = onnx.Unsqueeze(%[[IS_DEFINED]], %[[AXES2]])
// CHECK:         %[[MARKED:.*]] = onnx.Where(%[[MASK]], %[[SAMPLED]], %[[NAN]])
// CHECK:         onnx.Yield(%[[MARKED]])
func.func @grid_sampler(%x: tensor<1x2x4x4xf32>, %grid: tensor<1x3x3x2xf32>) -> !prim.tensor {
  %interpolation_mode = prim.constant 0 : !prim.int
  %padding_mode = prim.constant 0 : !prim.int
  %align_corners = prim.constant false : !prim.bool
  %y = aten.grid_sampler(%x, %grid, %interpolation_mode, %padding_mode, %align_corners) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @nearest_at_border(
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<f32[] [-1.0]>
// CHECK:       %y = onnx.If(%{{.*}})
// CHECK:         onnx.GridSample(%x, %grid) {mode = "nearest", padding_mode = "border", align_corners = 1}
// CHECK:         %[[GRID_IS_NAN:.*]] = onnx.IsNaN(%grid)
// CHECK:         %[[INVERTED:.*]] = onnx.Not(%[[GRID_IS_NAN]])
// CHECK:         %[[CHOSEN:.*]] = onnx.Where(%[[INVERTED]], %grid, %[[MINUS_ONE]])
// CHECK:         onnx.GridSample(%x, %[[CHOSEN]]) {mode = "nearest", padding_mode = "border", align_corners = 1}
func.func @nearest_at_border(%x: tensor<1x2x4x4xf32>, %grid: tensor<1x3x3x2xf32>) -> !prim.tensor {
  %interpolation_mode = prim.constant 1 : !prim.int
  %padding_mode = prim.constant 1 : !prim.int
  %align_corners = prim.constant true : !prim.bool
  %y = aten.grid_sampler(%x, %grid, %interpolation_mode, %padding_mode, %align_corners) : !prim.tensor
  return %y : !prim.tensor
}

// The points are (x, y, 1), at the centres of the pixels.
// CHECK-LABEL: @affine_grid_generator(
// CHECK:       %[[THETA_T:.*]] = onnx.Transpose(%theta) {perm = [0, 2, 1]}
// CHECK:       %[[MATRIX:.*]] = onnx.Constant #prim.dense<f32[2,3] [-0.5, 0.0, 1.0, 0.5, 0.0, 1.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%[[MATRIX]], %[[THETA_T]])
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[4] [1, 1, 2, 2]>
// CHECK:       %y = onnx.Reshape(%[[PRODUCT]], %[[SHAPE]]) : tensor<1x1x2x2xf32>
func.func @affine_grid_generator(%theta: tensor<1x2x3xf32>) -> !prim.tensor {
  %size = prim.constant [1, 1, 1, 2] : !prim.list<!prim.int>
  %align_corners = prim.constant false : !prim.bool
  %y = aten.affine_grid_generator(%theta, %size, %align_corners) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @aligned_corners(
// CHECK:       %[[THETA_T:.*]] = onnx.Transpose(%theta) {perm = [0, 2, 1]}
// CHECK:       %[[MATRIX:.*]] = onnx.Constant #prim.dense<f32[3,3] [-1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%[[MATRIX]], %[[THETA_T]])
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[4] [1, 1, 3, 2]>
// CHECK:       %y = onnx.Reshape(%[[PRODUCT]], %[[SHAPE]]) : tensor<1x1x3x2xf32>
func.func @aligned_corners(%theta: tensor<1x2x3xf32>) -> !prim.tensor {
  %size = prim.constant [1, 1, 1, 3] : !prim.list<!prim.int>
  %align_corners = prim.constant true : !prim.bool
  %y = aten.affine_grid_generator(%theta, %size, %align_corners) : !prim.tensor
  return %y : !prim.tensor
}

// With zeros around a volume, a point that is not finite gives 0.
// CHECK-LABEL: @volume(
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<f32[] [1000.0]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:         onnx.GridSample(%x, %grid) {mode = "linear", padding_mode = "zeros", align_corners = 0}
// CHECK:         %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %grid, %[[FILL]])
// CHECK:         %[[GRID_SAMPLE:.*]] = onnx.GridSample(%x, %[[CHOSEN]]) {mode = "linear", padding_mode = "zeros", align_corners = 0}
// CHECK:         onnx.Where(%{{.*}}, %[[GRID_SAMPLE]], %[[ZERO]])
// CHECK:       return {{.*}} : tensor<1x2x3x3x3xf32>
func.func @volume(%x: tensor<1x2x4x4x4xf32>, %grid: tensor<1x3x3x3x3xf32>) -> !prim.tensor {
  %interpolation_mode = prim.constant 0 : !prim.int
  %padding_mode = prim.constant 0 : !prim.int
  %align_corners = prim.constant false : !prim.bool
  %y = aten.grid_sampler(%x, %grid, %interpolation_mode, %padding_mode, %align_corners) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(
    %x: tensor<1x2x4x4xf32>, %grid: tensor<1x3x3x3xf32>, %theta: tensor<1x3x3xf32>, %points: tensor<1x3x3x2xf32>
) {
  %interpolation_mode = prim.constant 0 : !prim.int
  %padding_mode = prim.constant 0 : !prim.int
  %align_corners = prim.constant false : !prim.bool
  // expected-error @+1 {{does not fit the input f32[1,2,4,4]}}
  %0 = aten.grid_sampler(%x, %grid, %interpolation_mode, %padding_mode, %align_corners) : !prim.tensor
  %size = prim.constant [1, 1, 2, 2] : !prim.list<!prim.int>
  // expected-error @+1 {{the matrices f32[1,3,3] do not fit the size}}
  %1 = aten.affine_grid_generator(%theta, %size, %align_corners) : !prim.tensor
  %padding_mode2 = prim.constant 3 : !prim.int
  // expected-error @+1 {{there is no such mode of interpolation or padding}}
  %2 = aten.grid_sampler(%x, %points, %interpolation_mode, %padding_mode2, %align_corners) : !prim.tensor
  %interpolation_mode2 = prim.constant 3 : !prim.int
  // expected-error @+1 {{there is no such mode of interpolation or padding}}
  %3 = aten.grid_sampler(%x, %points, %interpolation_mode2, %padding_mode, %align_corners) : !prim.tensor
  return
}
