// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @stack(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%first, %[[ONE]])
// CHECK:       %[[UNSQUEEZED2:.*]] = aten.unsqueeze(%second, %[[ONE]])
// CHECK:       %[[LIST:.*]] = prim.list(%[[UNSQUEEZED]], %[[UNSQUEEZED2]])
// CHECK:       %y = aten.cat(%[[LIST]], %[[ONE]]) : tensor<4x2xf32>
func.func @stack(%first: tensor<4xf32>, %second: tensor<4xf32>) -> tensor<4x2xf32> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %dim = prim.constant 1 : !prim.int
  %y = aten.stack(%tensors, %dim) : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}

// CHECK-LABEL: @hstack(
// CHECK:       %[[LIST:.*]] = prim.list(%first, %second)
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %y = aten.cat(%[[LIST]], %[[ONE]]) : tensor<2x6xf32>
func.func @hstack(%first: tensor<2x3xf32>, %second: tensor<2x3xf32>) -> tensor<2x6xf32> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.hstack(%tensors) : tensor<2x6xf32>
  return %y : tensor<2x6xf32>
}

// CHECK-LABEL: @vstack(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%first, %[[ZERO]])
// CHECK:       %[[LIST:.*]] = prim.list(%[[UNSQUEEZED]], %second)
// CHECK:       %y = aten.cat(%[[LIST]]) : tensor<3x3xf32>
func.func @vstack(%first: tensor<3xf32>, %second: tensor<2x3xf32>) -> tensor<3x3xf32> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.vstack(%tensors) : tensor<3x3xf32>
  return %y : tensor<3x3xf32>
}

// CHECK-LABEL: @dstack(
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%first, %[[TWO]])
// CHECK:       %[[UNSQUEEZED2:.*]] = aten.unsqueeze(%second, %[[TWO]])
// CHECK:       %[[LIST:.*]] = prim.list(%[[UNSQUEEZED]], %[[UNSQUEEZED2]])
// CHECK:       %y = aten.cat(%[[LIST]], %[[TWO]]) : tensor<2x3x2xf32>
func.func @dstack(%first: tensor<2x3xf32>, %second: tensor<2x3xf32>) -> tensor<2x3x2xf32> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.dstack(%tensors) : tensor<2x3x2xf32>
  return %y : tensor<2x3x2xf32>
}

// CHECK-LABEL: @column_stack(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%first, %[[ONE]])
// CHECK:       %[[LIST:.*]] = prim.list(%[[UNSQUEEZED]], %second)
// CHECK:       %y = aten.cat(%[[LIST]], %[[ONE]]) : tensor<2x4xf32>
func.func @column_stack(%first: tensor<2xf32>, %second: tensor<2x3xf32>) -> tensor<2x4xf32> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.column_stack(%tensors) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @block_diag(
// CHECK:       %[[PAD:.*]] = prim.constant [0, 1] :
// CHECK:       %[[PADDED:.*]] = aten.constant_pad_nd(%first, %[[PAD]])
// CHECK:       %[[PAD2:.*]] = prim.constant [3, 0] :
// CHECK:       %[[PADDED2:.*]] = aten.constant_pad_nd(%second, %[[PAD2]])
// CHECK:       %[[LIST:.*]] = prim.list(%[[PADDED]], %[[PADDED2]])
// CHECK:       %y = aten.cat(%[[LIST]]) : tensor<3x4xf32>
func.func @block_diag(%first: tensor<2x3xf32>, %second: tensor<1x1xf32>) -> tensor<3x4xf32> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.block_diag(%tensors) : tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}

// CHECK-LABEL: @cartesian_prod(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[SIZE:.*]] = prim.constant [4, 3] :
// CHECK:       aten.expand(%{{.*}}, %[[SIZE]])
// CHECK:       aten.expand(%second, %[[SIZE]])
// CHECK:       %y = aten.cat(%{{.*}}, %[[ONE]]) : tensor<12x2xf32>
func.func @cartesian_prod(%first: tensor<4xf32>, %second: tensor<3xf32>) -> tensor<12x2xf32> {
  %tensors = prim.list(%first, %second) : !prim.list<!prim.tensor>
  %y = aten.cartesian_prod(%tensors) : tensor<12x2xf32>
  return %y : tensor<12x2xf32>
}

// CHECK-LABEL: @product_of_one(
// CHECK:       return %first :
func.func @product_of_one(%first: tensor<4xf32>) -> tensor<4xf32> {
  %tensors = prim.list(%first) : !prim.list<!prim.tensor>
  %y = aten.cartesian_prod(%tensors) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @chunk_cat(
// CHECK:       %[[PAD:.*]] = prim.constant [0, 0, 0, 1] :
// CHECK:       %[[PADDED:.*]] = aten.constant_pad_nd(%first, %[[PAD]])
// CHECK:       %[[SIZE:.*]] = prim.constant [2, 4] :
// CHECK:       %[[VIEW:.*]] = aten.view(%[[PADDED]], %[[SIZE]])
// CHECK:       %[[LIST:.*]] = prim.list(%[[VIEW]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %y = aten.cat(%[[LIST]], %[[ONE]]) : tensor<2x4xf32>
func.func @chunk_cat(%first: tensor<3x2xf32>) -> tensor<2x4xf32> {
  %tensors = prim.list(%first) : !prim.list<!prim.tensor>
  %dim = prim.constant 0 : !prim.int
  %num_chunks = prim.constant 2 : !prim.int
  %y = aten._chunk_cat(%tensors, %dim, %num_chunks) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @split(
// CHECK:       %[[SPLIT_SIZES:.*]] = prim.constant [2, 2, 1] :
// CHECK:       %[[SPLIT_WITH_SIZES:.*]] = aten.split_with_sizes(%x, %[[SPLIT_SIZES]])
// CHECK:       %[[UNPACK:[^,]*]], {{.*}} = prim.unpack(%[[SPLIT_WITH_SIZES]])
// CHECK:       %y = prim.list(%[[UNPACK]], {{.*}}) : !prim.list<!prim.tensor>
func.func @split(%x: tensor<5xf32>) -> !prim.list<!prim.tensor> {
  %split_size = prim.constant 2 : !prim.int
  %y = aten.split.Tensor(%x, %split_size) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// There are fewer chunks than were asked for.
// CHECK-LABEL: @chunk(
// CHECK:       %[[SPLIT_SIZES:.*]] = prim.constant [2, 2] :
// CHECK:       %[[SPLIT_WITH_SIZES:.*]] = aten.split_with_sizes(%x, %[[SPLIT_SIZES]])
// CHECK:       %[[UNPACK:[^,]*]], {{.*}} = prim.unpack(%[[SPLIT_WITH_SIZES]])
// CHECK:       %y = prim.list(%[[UNPACK]], %{{.*}}) : !prim.list<!prim.tensor>
func.func @chunk(%x: tensor<4xf32>) -> !prim.list<!prim.tensor> {
  %chunks = prim.constant 3 : !prim.int
  %y = aten.chunk(%x, %chunks) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @unbind(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SELECT:.*]] = aten.select.int(%x, %[[ZERO]], %[[ZERO]])
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[SELECT2:.*]] = aten.select.int(%x, %[[ZERO]], %[[ONE]])
// CHECK:       %y = prim.list(%[[SELECT]], %[[SELECT2]]) : !prim.list<!prim.tensor>
func.func @unbind(%x: tensor<2x3xf32>) -> !prim.list<!prim.tensor> {
  %y = aten.unbind.int(%x) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @tensor_split(
// CHECK:       %[[SPLIT_SIZES:.*]] = prim.constant [2, 2, 1] :
// CHECK:       %[[SPLIT_WITH_SIZES:.*]] = aten.split_with_sizes(%x, %[[SPLIT_SIZES]])
// CHECK:       %[[UNPACK:[^,]*]], {{.*}} = prim.unpack(%[[SPLIT_WITH_SIZES]])
// CHECK:       %y = prim.list(%[[UNPACK]], {{.*}}) : !prim.list<!prim.tensor>
func.func @tensor_split(%x: tensor<5xf32>) -> !prim.list<!prim.tensor> {
  %sections = prim.constant 3 : !prim.int
  %y = aten.tensor_split.sections(%x, %sections) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @hsplit(
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[SLICE:.*]] = aten.slice.Tensor(%x, %[[ONE]], %{{.*}}, %[[ONE]])
// CHECK:       %[[SLICE2:.*]] = aten.slice.Tensor(%x, %[[ONE]], %[[ONE]])
// CHECK:       %y = prim.list(%[[SLICE]], %[[SLICE2]]) : !prim.list<!prim.tensor>
func.func @hsplit(%x: tensor<2x3xf32>) -> !prim.list<!prim.tensor> {
  %indices = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.hsplit.array(%x, %indices) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// -----

func.func @unknown_count(%x: tensor<?xf32, ["n"]>) -> !prim.list<!prim.tensor> {
  // expected-error @+1 {{the number of pieces must be known}}
  %y = aten.unbind.int(%x) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}
