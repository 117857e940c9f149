// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @view(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [3, -1]>
// CHECK:       %y = onnx.Reshape(%x, %[[SHAPE]]) : tensor<3x4xf32>
func.func @view(%x: tensor<2x6xf32>) -> !prim.tensor {
  %size = prim.constant [3, -1] : !prim.list<!prim.int>
  %y = aten.view(%x, %size) : !prim.tensor
  return %y : !prim.tensor
}

// For ONNX, a 0 would copy the input's size.
// CHECK-LABEL: @view_with_run_time_size(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[N_LIFTED:.*]] = onnx.Unsqueeze(%[[N]], %[[AXES]])
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[SHAPE:.*]] = onnx.Concat(%[[N_LIFTED]], %[[EXTRA]]) {axis = 0}
// CHECK:       %y = onnx.Reshape(%x, %[[SHAPE]]) {allowzero = 1} : tensor<?x3xf32>
func.func @view_with_run_time_size(%x: tensor<?x6xf32>, %n: !prim.int) -> !prim.tensor {
  %size = prim.constant 3 : !prim.int
  %size_list = prim.list(%n, %size) : !prim.list<!prim.int>
  %y = aten.view(%x, %size_list) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @view_as(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [4, 3]>
// CHECK:       %y = onnx.Reshape(%x, %[[SHAPE]]) : tensor<4x3xf32>
func.func @view_as(%x: tensor<2x6xf32>, %other: tensor<4x3xf32>) -> !prim.tensor {
  %y = aten.view_as(%x, %other) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @flatten_all_but_batch(
// CHECK:       %y = onnx.Flatten(%x) {axis = 1} : tensor<?x12xf32>
func.func @flatten_all_but_batch(%x: tensor<?x3x4xf32>) -> !prim.tensor {
  %start_dim = prim.constant 1 : !prim.int
  %y = aten.flatten.using_ints(%x, %start_dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @flatten_middle(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [2, 12, 5]>
// CHECK:       %y = onnx.Reshape(%x, %[[SHAPE]]) : tensor<2x12x5xf32>
func.func @flatten_middle(%x: tensor<2x3x4x5xf32>) -> !prim.tensor {
  %start_dim = prim.constant 1 : !prim.int
  %end_dim = prim.constant 2 : !prim.int
  %y = aten.flatten.using_ints(%x, %start_dim, %end_dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @unflatten(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [2, 3, 2]>
// CHECK:       %y = onnx.Reshape(%x, %[[SHAPE]]) : tensor<2x3x2xf32>
func.func @unflatten(%x: tensor<2x6xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %sizes = prim.constant [3, -1] : !prim.list<!prim.int>
  %y = aten.unflatten.int(%x, %dim, %sizes) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @unsqueeze(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %y = onnx.Unsqueeze(%x, %[[AXES]]) : tensor<2x3x1xf32>
func.func @unsqueeze(%x: tensor<2x3xf32>) -> !prim.tensor {
  %dim = prim.constant -1 : !prim.int
  %y = aten.unsqueeze(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @squeeze(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 2]>
// CHECK:       %y = onnx.Squeeze(%x, %[[AXES]]) : tensor<3xf32>
func.func @squeeze(%x: tensor<1x3x1xf32>) -> !prim.tensor {
  %y = aten.squeeze(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @nothing_to_squeeze(
// CHECK:       return %x
func.func @nothing_to_squeeze(%x: tensor<1x3xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.squeeze.dim(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// Whether the axis goes is known only at run time.
// CHECK-LABEL: @squeeze_open_size(
// CHECK:       %[[X_SHAPE:.*]] = onnx.Shape(%x) : tensor<2xi64>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[X_SHAPE]], %[[ONE]]) : tensor<i64>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[PICKED]], %[[ONE]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.If(%[[IS_EQUAL]])
// CHECK:         %[[SQUEEZED:.*]] = onnx.Squeeze(%x, %[[AXES]])
// CHECK:         onnx.Yield(%[[SQUEEZED]])
// CHECK:         %[[IDENTITY:.*]] = onnx.Identity(%x)
// CHECK:         onnx.Yield(%[[IDENTITY]])
func.func @squeeze_open_size(%x: tensor<2x?xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.squeeze.dim(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// Where PyTorch keeps a size with -1, ONNX keeps it with 1.
// CHECK-LABEL: @expand(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [2, 1, 4]>
// CHECK:       %y = onnx.Expand(%x, %[[SHAPE]]) : tensor<2x3x4xf32>
func.func @expand(%x: tensor<3x1xf32>) -> !prim.tensor {
  %size = prim.constant [2, -1, 4] : !prim.list<!prim.int>
  %y = aten.expand(%x, %size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @expand_as(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [3, 4]>
// CHECK:       %y = onnx.Expand(%x, %[[SHAPE]]) : tensor<3x4xf32>
func.func @expand_as(%x: tensor<3x1xf32>, %other: tensor<3x4xf32>) -> !prim.tensor {
  %y = aten.expand_as(%x, %other) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @broadcast_tensors(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [3, 4]>
// CHECK:       %[[X_EXPANDED:.*]] = onnx.Expand(%x, %[[SHAPE]])
// CHECK:       %[[Y_EXPANDED:.*]] = onnx.Expand(%y, %[[SHAPE]])
// CHECK:       %z = prim.list(%[[X_EXPANDED]], %[[Y_EXPANDED]]) : !prim.list<!prim.tensor>
func.func @broadcast_tensors(%x: tensor<3x1xf32>, %y: tensor<4xf32>) -> !prim.list<!prim.tensor> {
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.broadcast_tensors(%tensors) : !prim.list<!prim.tensor>
  return %z : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @permute(
// CHECK:       %y = onnx.Transpose(%x) {perm = [2, 0, 1]} : tensor<4x2x3xf32>
func.func @permute(%x: tensor<2x3x4xf32>) -> !prim.tensor {
  %dims = prim.constant [-1, 0, 1] : !prim.list<!prim.int>
  %y = aten.permute(%x, %dims) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @transpose(
// CHECK:       %y = onnx.Transpose(%x) {perm = [2, 1, 0]} : tensor<4x3x2xf32>
func.func @transpose(%x: tensor<2x3x4xf32>) -> !prim.tensor {
  %dim0 = prim.constant 0 : !prim.int
  %dim1 = prim.constant -1 : !prim.int
  %y = aten.transpose.int(%x, %dim0, %dim1) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @t(
// CHECK:       %y = onnx.Transpose(%x) {perm = [1, 0]} : tensor<3x2xf32>
func.func @t(%x: tensor<2x3xf32>) -> !prim.tensor {
  %y = aten.t(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @pixel_shuffle(
// CHECK:       %y = onnx.DepthToSpace(%x) {blocksize = 2, mode = "CRD"} : tensor<1x2x6x10xf32>
func.func @pixel_shuffle(%x: tensor<1x8x3x5xf32>) -> !prim.tensor {
  %upscale_factor = prim.constant 2 : !prim.int
  %y = aten.pixel_shuffle(%x, %upscale_factor) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @pixel_shuffle_without_batch(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[5] [2, 2, 2, 4, 5]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<2x2x2x4x5xf32>
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[X_RESHAPED]]) {perm = [0, 3, 1, 4, 2]}
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[3] [2, 8, 10]>
// CHECK:       %y = onnx.Reshape(%[[TRANSPOSED]], %[[SHAPE2]]) : tensor<2x8x10xf32>
func.func @pixel_shuffle_without_batch(%x: tensor<8x4x5xf32>) -> !prim.tensor {
  %upscale_factor = prim.constant 2 : !prim.int
  %y = aten.pixel_shuffle(%x, %upscale_factor) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @flatten_matrix(
// CHECK:       return %x
func.func @flatten_matrix(%x: tensor<2x3xf32>) -> !prim.tensor {
  %start_dim = prim.constant 1 : !prim.int
  %y = aten.flatten.using_ints(%x, %start_dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @squeeze_unknown_rank(
// CHECK:       %y = onnx.Squeeze(%x) : tensor<*xf32>
func.func @squeeze_unknown_rank(%x: tensor<*xf32>) -> !prim.tensor {
  %y = aten.squeeze(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @permute_unknown_rank(
// CHECK:       %[[IDENTITY:.*]] = onnx.Identity(%x)
// CHECK:       %y = onnx.Transpose(%[[IDENTITY]]) {perm = [1, 0]} : tensor<?x?xf32>
func.func @permute_unknown_rank(%x: tensor<*xf32>) -> !prim.tensor {
  %dims = prim.constant [1, 0] : !prim.list<!prim.int>
  %y = aten.permute(%x, %dims) : !prim.tensor
  return %y : !prim.tensor
}

// A run-time size may be -1 too.
// CHECK-LABEL: @expand_to_run_time_size(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[N_ABS:.*]] = onnx.Abs(%[[N]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[N_ABS]], %[[AXES]])
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[SHAPE:.*]] = onnx.Concat(%[[LIFTED]], %[[EXTRA]]) {axis = 0}
// CHECK:       %y = onnx.Expand(%x, %[[SHAPE]]) : tensor<3x4xf32>
func.func @expand_to_run_time_size(%x: tensor<3x1xf32>, %n: !prim.int) -> !prim.tensor {
  %size = prim.constant 4 : !prim.int
  %size_list = prim.list(%n, %size) : !prim.list<!prim.int>
  %y = aten.expand(%x, %size_list) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @expand_to_run_time_list(
// CHECK:       %[[SIZE:.*]] = builtin.unrealized_conversion_cast %size
// CHECK:       %[[SIZE_ABS:.*]] = onnx.Abs(%[[SIZE]])
// CHECK:       %y = onnx.Expand(%x, %[[SIZE_ABS]]) : tensor<*xf32>
func.func @expand_to_run_time_list(%x: tensor<3x1xf32>, %size: !prim.list<!prim.int>) -> !prim.tensor {
  %y = aten.expand(%x, %size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @expand_unknown_rank(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [2, 4]>
// CHECK:       %y = onnx.Expand(%x, %[[SHAPE]]) : tensor<2x4xf32>
func.func @expand_unknown_rank(%x: tensor<*xf32>) -> !prim.tensor {
  %size = prim.constant [2, 4] : !prim.list<!prim.int>
  %y = aten.expand(%x, %size) : !prim.tensor
  return %y : !prim.tensor
}

// Either of two open sizes may turn out to be 1.
// CHECK-LABEL: @broadcast_open_sizes(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[M:.*]] = onnx.Gather(%{{.*}}, %[[INDICES]]) : tensor<i64>
// CHECK:       %[[N:.*]] = onnx.Gather(%{{.*}}, %[[INDICES]]) : tensor<i64>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[M]], %[[ONE]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[N]], %[[M]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[SHAPE:.*]] = onnx.Unsqueeze(%[[CHOSEN]], %[[AXES]])
// CHECK:       onnx.Expand(%x, %[[SHAPE]])
// CHECK:       onnx.Expand(%y, %[[SHAPE]])
// CHECK:       return {{.*}} : !prim.list<!prim.tensor>
func.func @broadcast_open_sizes(%x: tensor<?xf32, ["m"]>, %y: tensor<?xf32, ["n"]>) -> !prim.list<!prim.tensor> {
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.broadcast_tensors(%tensors) : !prim.list<!prim.tensor>
  return %z : !prim.list<!prim.tensor>
}

// -----

func.func @refused(%x: tensor<2x3xf32>, %image: tensor<1x6x2x2xf32>) {
  %size = prim.constant [0, -1] : !prim.list<!prim.int>
  // expected-error @+1 {{a size of -1 beside a size of 0 could be anything}}
  %0 = aten.view(%x, %size) : !prim.tensor
  %size2 = prim.constant [4, 3] : !prim.list<!prim.int>
  // expected-error @+1 {{cannot expand f32[2,3] to}}
  %1 = aten.expand(%x, %size2) : !prim.tensor
  %dims = prim.constant [0, 0] : !prim.list<!prim.int>
  // expected-error @+1 {{[0, 0] is not an order of the dimensions}}
  %2 = aten.permute(%x, %dims) : !prim.tensor
  %start_dim = prim.constant 1 : !prim.int
  %end_dim = prim.constant 0 : !prim.int
  // expected-error @+1 {{start_dim 1 comes after end_dim 0}}
  %3 = aten.flatten.using_ints(%x, %start_dim, %end_dim) : !prim.tensor
  %upscale_factor = prim.constant 2 : !prim.int
  // expected-error @+1 {{are no multiple of 2 squared}}
  %4 = aten.pixel_shuffle(%image, %upscale_factor) : !prim.tensor
  return
}
