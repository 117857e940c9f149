// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @unfold(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[THREE:.*]] = prim.constant 3 :
// CHECK:       %[[POSITIONS:.*]] = aten.arange.start_step(%[[ZERO]], %[[THREE]])
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       aten.mul.Scalar(%[[POSITIONS]], %[[TWO]])
// CHECK:       aten.add.Tensor({{.*}})
// CHECK:       %y = aten.index.Tensor(%x, %{{.*}}) : tensor<3x3xf32>
func.func @unfold(%x: tensor<7xf32>) -> tensor<3x3xf32> {
  %dimension = prim.constant 0 : !prim.int
  %size = prim.constant 3 : !prim.int
  %step = prim.constant 2 : !prim.int
  %y = aten.unfold(%x, %dimension, %size, %step) : tensor<3x3xf32>
  return %y : tensor<3x3xf32>
}

// CHECK-LABEL: @unfold_of_a_scalar(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%x, %[[ZERO]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %y = aten.slice.Tensor(%[[UNSQUEEZED]], %[[ZERO]], %[[ZERO]], %[[ONE]]) : tensor<1xf32>
func.func @unfold_of_a_scalar(%x: tensor<f32>) -> tensor<1xf32> {
  %dimension = prim.constant 0 : !prim.int
  %size = prim.constant 1 : !prim.int
  %step = prim.constant 1 : !prim.int
  %y = aten.unfold(%x, %dimension, %size, %step) : tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @tile(
// CHECK:       %[[REPEATS:.*]] = prim.constant [1, 2] :
// CHECK:       %y = aten.repeat(%x, %[[REPEATS]]) : tensor<2x6xf32>
func.func @tile(%x: tensor<2x3xf32>) -> tensor<2x6xf32> {
  %dims = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.tile(%x, %dims) : tensor<2x6xf32>
  return %y : tensor<2x6xf32>
}

// CHECK-LABEL: @repeat_interleave(
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%x, %[[TWO]])
// CHECK:       %[[SIZE:.*]] = prim.constant [-1, -1, 2] :
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%[[UNSQUEEZED]], %[[SIZE]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [2, 6] :
// CHECK:       %y = aten.view(%[[EXPANDED]], %[[SIZE2]]) : tensor<2x6xf32>
func.func @repeat_interleave(%x: tensor<2x3xf32>) -> tensor<2x6xf32> {
  %repeats = prim.constant 2 : !prim.int
  %dim = prim.constant 1 : !prim.int
  %y = aten.repeat_interleave.self_int(%x, %repeats, %dim) : tensor<2x6xf32>
  return %y : tensor<2x6xf32>
}

// CHECK-LABEL: @roll(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[THREE:.*]] = prim.constant 3 :
// CHECK:       %[[SLICE:.*]] = aten.slice.Tensor(%x, %[[ZERO]], %[[THREE]])
// CHECK:       %[[SLICE2:.*]] = aten.slice.Tensor(%x, %[[ZERO]], %[[ZERO]], %[[THREE]])
// CHECK:       %[[LIST:.*]] = prim.list(%[[SLICE]], %[[SLICE2]])
// CHECK:       %y = aten.cat(%[[LIST]]) : tensor<4xf32>
func.func @roll(%x: tensor<4xf32>) -> tensor<4xf32> {
  %shifts = prim.constant [1] : !prim.list<!prim.int>
  %dims = prim.constant [0] : !prim.list<!prim.int>
  %y = aten.roll(%x, %shifts, %dims) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @roll_of_all_elements(
// CHECK:       %[[SIZE:.*]] = prim.constant [6] :
// CHECK:       aten.view(%x, %[[SIZE]])
// CHECK:       %[[JOINED:.*]] = aten.cat(%{{.*}})
// CHECK:       %[[SIZE2:.*]] = prim.constant [2, 3] :
// CHECK:       %y = aten.view(%[[JOINED]], %[[SIZE2]]) : tensor<2x3xf32>
func.func @roll_of_all_elements(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %shifts = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.roll(%x, %shifts) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @fliplr(
// CHECK:       %[[DIMS:.*]] = prim.constant [1] :
// CHECK:       %y = aten.flip(%x, %[[DIMS]]) : tensor<2x3xf32>
func.func @fliplr(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = aten.fliplr(%x) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @flipud(
// CHECK:       %[[DIMS:.*]] = prim.constant [0] :
// CHECK:       %y = aten.flip(%x, %[[DIMS]]) : tensor<2x3xf32>
func.func @flipud(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = aten.flipud(%x) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @rot90(
// CHECK:       %[[DIMS:.*]] = prim.constant [1] :
// CHECK:       %[[FLIPPED:.*]] = aten.flip(%x, %[[DIMS]])
// CHECK:       %[[DIMS2:.*]] = prim.constant [1, 0] :
// CHECK:       %y = aten.permute(%[[FLIPPED]], %[[DIMS2]]) : tensor<3x2xf32>
func.func @rot90(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %y = aten.rot90(%x) : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @take(
// CHECK:       %[[SIZE:.*]] = prim.constant [6] :
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %[[SIZE]])
// CHECK:       %[[LIST:.*]] = prim.list(%index)
// CHECK:       %y = aten.index.Tensor(%[[VIEW]], %[[LIST]]) : tensor<4xf32>
func.func @take(%x: tensor<2x3xf32>, %index: tensor<4xi64>) -> tensor<4xf32> {
  %y = aten.take(%x, %index) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @take_along_dim(
// CHECK:       %[[SIZE:.*]] = prim.constant [2, -1] :
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%x, %[[SIZE]])
// CHECK:       %[[EXPANDED2:.*]] = aten.expand(%indices, %[[SIZE]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %y = aten.gather(%[[EXPANDED]], %[[ONE]], %[[EXPANDED2]]) : tensor<2x2xf32>
func.func @take_along_dim(%x: tensor<2x3xf32>, %indices: tensor<1x2xi64>) -> tensor<2x2xf32> {
  %dim = prim.constant 1 : !prim.int
  %y = aten.take_along_dim(%x, %indices, %dim) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @take_along_all(
// CHECK:       %[[SIZE:.*]] = prim.constant [2] :
// CHECK:       %[[VIEW:.*]] = aten.view(%indices, %[[SIZE]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [6] :
// CHECK:       %[[VIEW2:.*]] = aten.view(%x, %[[SIZE2]])
// CHECK:       %[[LIST:.*]] = prim.list(%[[VIEW]])
// CHECK:       %y = aten.index.Tensor(%[[VIEW2]], %[[LIST]]) : tensor<2xf32>
func.func @take_along_all(%x: tensor<2x3xf32>, %indices: tensor<1x2xi64>) -> tensor<2xf32> {
  %y = aten.take_along_dim(%x, %indices) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @masked_select(
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%mask, %{{.*}})
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %{{.*}})
// CHECK:       %[[VIEW2:.*]] = aten.view(%[[EXPANDED]], %{{.*}})
// CHECK:       %[[LIST:.*]] = prim.list(%[[VIEW2]])
// CHECK:       %y = aten.index.Tensor(%[[VIEW]], %[[LIST]]) : tensor<?xf32>
func.func @masked_select(%x: tensor<2x3xf32>, %mask: tensor<3xi1>) -> tensor<?xf32> {
  %y = aten.masked_select(%x, %mask) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @nonzero_numpy(
// CHECK:       %[[NONZERO:.*]] = aten.nonzero(%x)
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SELECT:.*]] = aten.select.int(%[[NONZERO]], %[[ONE]], %[[ZERO]])
// CHECK:       %[[SELECT2:.*]] = aten.select.int(%[[NONZERO]], %[[ONE]], %[[ONE]])
// CHECK:       %y = prim.list(%[[SELECT]], %[[SELECT2]]) : !prim.list<!prim.tensor>
func.func @nonzero_numpy(%x: tensor<2x3xf32>) -> !prim.list<!prim.tensor> {
  %y = aten.nonzero_numpy(%x) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @index_add(
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar(%source, %[[TWO]])
// CHECK:       %[[LIST:.*]] = prim.list(%{{.*}}, %index)
// CHECK:       %[[ACCUMULATE:.*]] = prim.constant true :
// CHECK:       %y = aten.index_put(%x, %[[LIST]], %[[PRODUCT]], %[[ACCUMULATE]]) : tensor<2x3xf32>
func.func @index_add(%x: tensor<2x3xf32>, %index: tensor<2xi64>, %source: tensor<2x2xf32>) -> tensor<2x3xf32> {
  %dim = prim.constant 1 : !prim.int
  %alpha = prim.constant 2 : !prim.int
  %y = aten.index_add(%x, %dim, %index, %source, %alpha) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @index_copy(
// CHECK:       %[[LIST:.*]] = prim.list(%index)
// CHECK:       %y = aten.index_put(%x, %[[LIST]], %source) : tensor<2x3xf32>
func.func @index_copy(%x: tensor<2x3xf32>, %index: tensor<1xi64>, %source: tensor<1x3xf32>) -> tensor<2x3xf32> {
  %dim = prim.constant 0 : !prim.int
  %y = aten.index_copy(%x, %dim, %index, %source) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// The indices of an empty tensor are ignored.
// CHECK-LABEL: @index_fill(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       prim.min.int(%{{.*}}, %[[ONE]])
// CHECK:       aten.slice.Tensor(%index, %[[ZERO]], %[[ZERO]], %{{.*}})
// CHECK:       %y = aten.index_put(%x, {{.*}}) : tensor<?xf32, ["n"]>
func.func @index_fill(%x: tensor<?xf32, ["n"]>, %index: tensor<2xi64>) -> tensor<?xf32, ["n"]> {
  %dim = prim.constant 0 : !prim.int
  %value = prim.constant 1.0 : !prim.float
  %y = aten.index_fill.int_Scalar(%x, %dim, %index, %value) : tensor<?xf32, ["n"]>
  return %y : tensor<?xf32, ["n"]>
}

// CHECK-LABEL: @put(
// CHECK:       %[[SIZE:.*]] = prim.constant [6] :
// CHECK:       %[[VIEW:.*]] = aten.view(%x, %[[SIZE]])
// CHECK:       %[[LIST:.*]] = prim.list(%index)
// CHECK:       %[[INDEX_PUT:.*]] = aten.index_put(%[[VIEW]], %[[LIST]], %source)
// CHECK:       %[[SIZE2:.*]] = prim.constant [2, 3] :
// CHECK:       %y = aten.view(%[[INDEX_PUT]], %[[SIZE2]]) : tensor<2x3xf32>
func.func @put(%x: tensor<2x3xf32>, %index: tensor<2xi64>, %source: tensor<2xf32>) -> tensor<2x3xf32> {
  %y = aten.put(%x, %index, %source) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @index_reduce(
// CHECK:       %[[SIZE:.*]] = prim.constant [-1] :
// CHECK:       %[[VIEW:.*]] = aten.view(%index, %[[SIZE]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%[[VIEW]], %[[ONE]])
// CHECK:       %[[SIZE2:.*]] = prim.constant [1, 3] :
// CHECK:       %[[EXPANDED:.*]] = aten.expand(%[[UNSQUEEZED]], %[[SIZE2]])
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[REDUCE:.*]] = prim.constant "amax" :
// CHECK:       %y = aten.scatter_reduce.two(%x, %[[ZERO]], %[[EXPANDED]], %source, %[[REDUCE]]) : tensor<2x3xf32>
func.func @index_reduce(%x: tensor<2x3xf32>, %index: tensor<1xi64>, %source: tensor<1x3xf32>) -> tensor<2x3xf32> {
  %dim = prim.constant 0 : !prim.int
  %reduce = prim.constant "amax" : !prim.str
  %y = aten.index_reduce(%x, %dim, %index, %source, %reduce) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

func.func @window_too_long(%x: tensor<4xf32>) -> !prim.tensor {
  %dimension = prim.constant 0 : !prim.int
  %size = prim.constant 5 : !prim.int
  %step = prim.constant 1 : !prim.int
  // expected-error @+1 {{no such window fits}}
  %y = aten.unfold(%x, %dimension, %size, %step) : !prim.tensor
  return %y : !prim.tensor
}

func.func @too_few_shifts(%x: tensor<2x3xf32>) -> !prim.tensor {
  %shifts = prim.constant [1] : !prim.list<!prim.int>
  %dims = prim.constant [0, 1] : !prim.list<!prim.int>
  // expected-error @+1 {{one shift for each dimension}}
  %y = aten.roll(%x, %shifts, %dims) : !prim.tensor
  return %y : !prim.tensor
}

func.func @no_plane(%x: tensor<2x3xf32>) -> !prim.tensor {
  %k = prim.constant 1 : !prim.int
  %dims = prim.constant [0] : !prim.list<!prim.int>
  // expected-error @+1 {{two dimensions to rotate in}}
  %y = aten.rot90(%x, %k, %dims) : !prim.tensor
  return %y : !prim.tensor
}
