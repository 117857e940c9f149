// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @reshape(
// CHECK:       %[[SIZE:.*]] = prim.constant [6] :
// CHECK:       %y = aten.view(%x, %[[SIZE]]) : tensor<6xf32>
func.func @reshape(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %shape = prim.constant [6] : !prim.list<!prim.int>
  %y = aten.reshape(%x, %shape) : tensor<6xf32>
  return %y : tensor<6xf32>
}

// CHECK-LABEL: @view_as(
// CHECK:       %[[SIZE:.*]] = prim.constant [6] :
// CHECK:       %y = aten.view(%x, %[[SIZE]]) : tensor<6xf32>
func.func @view_as(%x: tensor<2x3xf32>, %other: tensor<6xf32>) -> tensor<6xf32> {
  %y = aten.view_as(%x, %other) : tensor<6xf32>
  return %y : tensor<6xf32>
}

// CHECK-LABEL: @flatten(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SIZE:.*]] = aten.sym_size.int(%x, %[[ZERO]])
// CHECK:       %[[ITEM:.*]] = prim.constant 12 :
// CHECK:       %[[LIST:.*]] = prim.list(%[[SIZE]], %[[ITEM]])
// CHECK:       %y = aten.view(%x, %[[LIST]]) : tensor<?x12xf32, ["n", ""]>
func.func @flatten(%x: tensor<?x3x4xf32, ["n", "", ""]>) -> tensor<?x12xf32, ["n", ""]> {
  %start_dim = prim.constant 1 : !prim.int
  %y = aten.flatten.using_ints(%x, %start_dim) : tensor<?x12xf32, ["n", ""]>
  return %y : tensor<?x12xf32, ["n", ""]>
}

// CHECK-LABEL: @flat_already(
// CHECK:       return %x :
func.func @flat_already(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.flatten.using_ints(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @unflatten(
// CHECK:       %[[SIZE:.*]] = prim.constant [2, 3, 1] :
// CHECK:       %y = aten.view(%x, %[[SIZE]]) : tensor<2x3x1xf32>
func.func @unflatten(%x: tensor<2x3xf32>) -> tensor<2x3x1xf32> {
  %dim = prim.constant 1 : !prim.int
  %sizes = prim.constant [-1, 1] : !prim.list<!prim.int>
  %y = aten.unflatten.int(%x, %dim, %sizes) : tensor<2x3x1xf32>
  return %y : tensor<2x3x1xf32>
}

// CHECK-LABEL: @squeeze(
// CHECK:       %[[DIM:.*]] = prim.constant [0, 2] :
// CHECK:       %y = aten.squeeze.dims(%x, %[[DIM]]) : tensor<3xf32>
func.func @squeeze(%x: tensor<1x3x1xf32>) -> tensor<3xf32> {
  %y = aten.squeeze(%x) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @atleast_3d(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%x, %[[ZERO]])
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %y = aten.unsqueeze(%[[UNSQUEEZED]], %[[TWO]]) : tensor<1x4x1xf32>
func.func @atleast_3d(%x: tensor<4xf32>) -> tensor<1x4x1xf32> {
  %y = aten.atleast_3d(%x) : tensor<1x4x1xf32>
  return %y : tensor<1x4x1xf32>
}

// CHECK-LABEL: @atleast_of_a_list(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%first, %[[ZERO]])
// CHECK:       %y = prim.list(%[[UNSQUEEZED]], %second) : !prim.list<!prim.tensor>
func.func @atleast_of_a_list(%first: tensor<4xf32>, %second: tensor<2x3xf32>) -> !prim.list<!prim.tensor> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.atleast_2d.Sequence(%tensors) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @expand_as(
// CHECK:       %[[SIZE:.*]] = prim.constant [2, 3] :
// CHECK:       %y = aten.expand(%x, %[[SIZE]]) : tensor<2x3xf32>
func.func @expand_as(%x: tensor<3xf32>, %other: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = aten.expand_as(%x, %other) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @broadcast_tensors(
// CHECK:       %[[SIZE:.*]] = prim.constant [2, 3] :
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%first, %[[SIZE]])
// CHECK:       %[[EXPANDED2:.*]] = aten.expand(%second, %[[SIZE]])
// CHECK:       %y = prim.list(%[[EXPANDED]], %[[EXPANDED2]]) : !prim.list<!prim.tensor>
func.func @broadcast_tensors(%first: tensor<2x1xf32>, %second: tensor<3xf32>) -> !prim.list<!prim.tensor> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.broadcast_tensors(%tensors) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @meshgrid(
// CHECK:       %[[SIZE:.*]] = prim.constant [3, 2] :
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%first, %[[SIZE]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%second, %[[ONE]])
// CHECK:       %[[EXPANDED2:.*]] = aten.expand(%[[UNSQUEEZED]], %[[SIZE]])
// CHECK:       %y = prim.list(%[[EXPANDED]], %[[EXPANDED2]]) : !prim.list<!prim.tensor>
func.func @meshgrid(%first: tensor<2xf32>, %second: tensor<3xf32>) -> !prim.list<!prim.tensor> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %indexing = prim.constant "xy" : !prim.str
  %y = aten.meshgrid.indexing(%tensors, %indexing) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @narrow(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[THREE:.*]] = prim.constant 3 :
// CHECK:       %y = aten.slice.Tensor(%x, %[[ZERO]], %[[ONE]], %[[THREE]]) : tensor<2xf32>
func.func @narrow(%x: tensor<4xf32>) -> tensor<2xf32> {
  %dim = prim.constant 0 : !prim.int
  %start = prim.constant -3 : !prim.int
  %length = prim.constant 2 : !prim.int
  %y = aten.narrow(%x, %dim, %start, %length) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @narrow_from_a_run_time_start(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       aten.lt.int(%start, %[[ZERO]])
// CHECK:       %[[FOUR:.*]] = prim.constant 4 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.int(%{{.*}}, %[[FOUR]])
// CHECK:       %[[SUM:.*]] = aten.add.int(%start, %[[PRODUCT]])
// CHECK:       %y = aten.slice.Tensor(%x, %[[ZERO]], %[[SUM]], %{{.*}}) : tensor<2xf32>
func.func @narrow_from_a_run_time_start(%x: tensor<4xf32>, %start: !prim.int) -> tensor<2xf32> {
  %dim = prim.constant 0 : !prim.int
  %length = prim.constant 2 : !prim.int
  %y = aten.narrow(%x, %dim, %start, %length) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @transpose(
// CHECK:       %[[DIMS:.*]] = prim.constant [2, 1, 0] :
// CHECK:       %y = aten.permute(%x, %[[DIMS]]) : tensor<4x3x2xf32>
func.func @transpose(%x: tensor<2x3x4xf32>) -> tensor<4x3x2xf32> {
  %dim0 = prim.constant 0 : !prim.int
  %dim1 = prim.constant -1 : !prim.int
  %y = aten.transpose.int(%x, %dim0, %dim1) : tensor<4x3x2xf32>
  return %y : tensor<4x3x2xf32>
}

// CHECK-LABEL: @t(
// CHECK:       %[[DIMS:.*]] = prim.constant [1, 0] :
// CHECK:       %y = aten.permute(%x, %[[DIMS]]) : tensor<3x2xf32>
func.func @t(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %y = aten.t(%x) : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @mT(
// CHECK:       %[[DIMS:.*]] = prim.constant [0, 2, 1] :
// CHECK:       %y = aten.permute(%x, %[[DIMS]]) : tensor<2x4x3xf32>
func.func @mT(%x: tensor<2x3x4xf32>) -> tensor<2x4x3xf32> {
  %y = aten.mT(%x) : tensor<2x4x3xf32>
  return %y : tensor<2x4x3xf32>
}

// CHECK-LABEL: @movedim(
// CHECK:       %[[DIMS:.*]] = prim.constant [1, 2, 0] :
// CHECK:       %y = aten.permute(%x, %[[DIMS]]) : tensor<3x4x2xf32>
func.func @movedim(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %source = prim.constant 0 : !prim.int
  %destination = prim.constant -1 : !prim.int
  %y = aten.movedim.int(%x, %source, %destination) : tensor<3x4x2xf32>
  return %y : tensor<3x4x2xf32>
}

// CHECK-LABEL: @pixel_shuffle(
// CHECK:       %[[SIZE:.*]] = prim.constant [1, 1, 2, 2, 3, 3] :
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %[[SIZE]])
// CHECK:       %[[DIMS:.*]] = prim.constant [0, 1, 4, 2, 5, 3] :
// CHECK:       %[[PERMUTED:.*]] = aten.permute(%[[VIEW]], %[[DIMS]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [1, 1, 6, 6] :
// CHECK:       %y = aten.view(%[[PERMUTED]], %[[SIZE2]]) : tensor<1x1x6x6xf32>
func.func @pixel_shuffle(%x: tensor<1x4x3x3xf32>) -> tensor<1x1x6x6xf32> {
  %upscale_factor = prim.constant 2 : !prim.int
  %y = aten.pixel_shuffle(%x, %upscale_factor) : tensor<1x1x6x6xf32>
  return %y : tensor<1x1x6x6xf32>
}

// CHECK-LABEL: @pixel_unshuffle(
// CHECK:       %[[SIZE:.*]] = prim.constant [1, 2, 2, 2, 2] :
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %[[SIZE]])
// CHECK:       %[[DIMS:.*]] = prim.constant [0, 2, 4, 1, 3] :
// CHECK:       %[[PERMUTED:.*]] = aten.permute(%[[VIEW]], %[[DIMS]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [4, 2, 2] :
// CHECK:       %y = aten.view(%[[PERMUTED]], %[[SIZE2]]) : tensor<4x2x2xf32>
func.func @pixel_unshuffle(%x: tensor<1x4x4xf32>) -> tensor<4x2x2xf32> {
  %downscale_factor = prim.constant 2 : !prim.int
  %y = aten.pixel_unshuffle(%x, %downscale_factor) : tensor<4x2x2xf32>
  return %y : tensor<4x2x2xf32>
}

// CHECK-LABEL: @channel_shuffle(
// CHECK:       %[[SIZE:.*]] = prim.constant [1, 2, 2, 3, 3] :
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %[[SIZE]])
// CHECK:       %[[DIMS:.*]] = prim.constant [0, 2, 1, 3, 4] :
// CHECK:       %[[PERMUTED:.*]] = aten.permute(%[[VIEW]], %[[DIMS]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [1, 4, 3, 3] :
// CHECK:       %y = aten.view(%[[PERMUTED]], %[[SIZE2]]) : tensor<1x4x3x3xf32>
func.func @channel_shuffle(%x: tensor<1x4x3x3xf32>) -> tensor<1x4x3x3xf32> {
  %groups = prim.constant 2 : !prim.int
  %y = aten.channel_shuffle(%x, %groups) : tensor<1x4x3x3xf32>
  return %y : tensor<1x4x3x3xf32>
}

// -----

func.func @moved_twice(%x: tensor<2x3x4xf32>) -> !prim.tensor {
  %source = prim.constant [0, 0] : !prim.list<!prim.int>
  %destination = prim.constant [1, 2] : !prim.list<!prim.int>
  // expected-error @+1 {{cannot move the dimensions}}
  %y = aten.movedim.intlist(%x, %source, %destination) : !prim.tensor
  return %y : !prim.tensor
}

func.func @too_few_channels(%x: tensor<1x4x3x3xf32>) -> !prim.tensor {
  %upscale_factor = prim.constant 3 : !prim.int
  // expected-error @+1 {{are no multiple of 3 squared}}
  %y = aten.pixel_shuffle(%x, %upscale_factor) : !prim.tensor
  return %y : !prim.tensor
}
