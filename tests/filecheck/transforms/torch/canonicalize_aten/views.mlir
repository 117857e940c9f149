// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @copies(
// CHECK:       return %x :
func.func @copies(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %a = aten.contiguous(%x) : tensor<2x3xf32>
  %b = aten.clone(%a) : tensor<2x3xf32>
  %y = aten.detach(%b) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @copy_whose_type_says_more(
// CHECK:       %y = aten.clone(%x)
func.func @copy_whose_type_says_more(%x: tensor<?x3xf32>) -> tensor<2x3xf32> {
  %y = aten.clone(%x) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @cast_like_another(
// CHECK:       %[[DTYPE:.*]] = prim.constant 4
// CHECK-NEXT:  %y = aten.to.dtype(%x, %[[DTYPE]])
// CHECK-NEXT:  return %y :
func.func @cast_like_another(%x: tensor<2x3xf32>, %i: tensor<1xi64>) -> tensor<2x3xi64> {
  %y = aten.type_as(%x, %i) : tensor<2x3xi64>
  return %y : tensor<2x3xi64>
}

// CHECK-LABEL: @move_to_a_device(
// CHECK:       return %x :
func.func @move_to_a_device(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %cpu = prim.constant "cpu" : !prim.str
  %y = aten._to_copy(%x, %none, %zero, %cpu) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @cast(
// CHECK:       %y = aten.to.dtype(%x, %four)
func.func @cast(%x: tensor<2x3xf32>) -> tensor<2x3xi64> {
  %four = prim.constant 4 : !prim.int
  %y = aten.to.dtype(%x, %four) : tensor<2x3xi64>
  return %y : tensor<2x3xi64>
}

// CHECK-LABEL: @dropout_in_eval(
// CHECK:       return %x :
func.func @dropout_in_eval(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %p = prim.constant 0.5 : !prim.float
  %false = prim.constant false : !prim.bool
  %y = aten.dropout(%x, %p, %false) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @dropout_in_training(
// CHECK:       %y = aten.dropout(%x, %p, %true)
func.func @dropout_in_training(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %p = prim.constant 0.5 : !prim.float
  %true = prim.constant true : !prim.bool
  %y = aten.dropout(%x, %p, %true) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @view_of_the_same_shape(
// CHECK:       return %x :
func.func @view_of_the_same_shape(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %size = prim.constant [-1, 3] : !prim.list<!prim.int>
  %y = aten.view(%x, %size) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @whole_slice_of_unknown_size(
// CHECK:       return %x :
func.func @whole_slice_of_unknown_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %zero = prim.constant 0 : !prim.int
  %end = prim.constant 9223372036854775807 : !prim.int
  %y = aten.slice.Tensor(%x, %zero, %zero, %end) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// Both types are the same, and the sizes are not.
// CHECK-LABEL: @part_of_unknown_size(
// CHECK:       %y = aten.slice.Tensor(%x, %zero, %one, %end)
func.func @part_of_unknown_size(%x: tensor<?xf32>) -> tensor<?xf32> {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %end = prim.constant 9223372036854775807 : !prim.int
  %y = aten.slice.Tensor(%x, %zero, %one, %end) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @one_squeezed_axis(
// CHECK:       %[[DIM:.*]] = prim.constant 2
// CHECK-NEXT:  %y = aten.squeeze.dim(%x, %[[DIM]])
// CHECK-NEXT:  return %y :
func.func @one_squeezed_axis(%x: tensor<1x3x1xf32>) -> tensor<1x3xf32> {
  %dim = prim.constant [-1] : !prim.list<!prim.int>
  %y = aten.squeeze.dims(%x, %dim) : tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

// CHECK-LABEL: @two_squeezed_axes(
// CHECK:       %y = aten.squeeze.dims(%x, %dim)
func.func @two_squeezed_axes(%x: tensor<1x3x1xf32>) -> tensor<3xf32> {
  %dim = prim.constant [0, 2] : !prim.list<!prim.int>
  %y = aten.squeeze.dims(%x, %dim) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @flattened_samples(
// CHECK:       %[[START_DIM:.*]] = prim.constant 1
// CHECK-NEXT:  %y = aten.flatten.using_ints(%x, %[[START_DIM]])
// CHECK-NEXT:  return %y :
func.func @flattened_samples(%x: tensor<2x3x4xf32>) -> tensor<2x12xf32> {
  %size = prim.constant [2, -1] : !prim.list<!prim.int>
  %y = aten.view(%x, %size) : tensor<2x12xf32>
  return %y : tensor<2x12xf32>
}

// CHECK-LABEL: @flattened_batch(
// CHECK:       %y = aten.reshape(%x, %shape)
func.func @flattened_batch(%x: tensor<2x3x4xf32>) -> tensor<6x4xf32> {
  %shape = prim.constant [-1, 4] : !prim.list<!prim.int>
  %y = aten.reshape(%x, %shape) : tensor<6x4xf32>
  return %y : tensor<6x4xf32>
}

// CHECK-LABEL: @cast_with_a_copy(
// CHECK:       %[[DTYPE:[0-9]+]] = prim.constant 4
// CHECK-NEXT:  %y = aten.to.dtype(%x, %[[DTYPE]])
// CHECK-NEXT:  return %y :
func.func @cast_with_a_copy(%x: tensor<2x3xf32>) -> tensor<2x3xi64> {
  %four = prim.constant 4 : !prim.int
  %false = prim.constant false : !prim.bool
  %true = prim.constant true : !prim.bool
  %y = aten.to.dtype(%x, %four, %false, %true) : tensor<2x3xi64>
  return %y : tensor<2x3xi64>
}

// CHECK-LABEL: @chunks_of_known_sizes(
// CHECK:       %[[SPLIT_SIZES:.*]] = prim.constant [3, 2]
// CHECK-NEXT:  %parts = aten.split_with_sizes(%x, %[[SPLIT_SIZES]])
// CHECK-NEXT:  %y, %z = prim.unpack(%parts)
// CHECK-NEXT:  return %y :
func.func @chunks_of_known_sizes(%x: tensor<5xf32>) -> tensor<3xf32> {
  %two = prim.constant 2 : !prim.int
  %parts = aten.chunk(%x, %two) : !prim.list<!prim.tensor>
  %y, %z = prim.unpack(%parts) : tensor<3xf32>, tensor<2xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @parts_of_a_symbolic_size(
// CHECK:       %y = aten.split.Tensor(%x, %two)
func.func @parts_of_a_symbolic_size(%x: tensor<?xf32, ["n"]>) -> !prim.list<tensor<?xf32>> {
  %two = prim.constant 2 : !prim.int
  %y = aten.split.Tensor(%x, %two) : !prim.list<tensor<?xf32>>
  return %y : !prim.list<tensor<?xf32>>
}

// CHECK-LABEL: @two_axes_exchanged(
// CHECK:       %[[DIM0:.*]] = prim.constant 1
// CHECK-NEXT:  %[[DIM1:.*]] = prim.constant 2
// CHECK-NEXT:  %y = aten.transpose.int(%x, %[[DIM0]], %[[DIM1]])
// CHECK-NEXT:  return %y :
func.func @two_axes_exchanged(%x: tensor<2x3x4xf32>) -> tensor<2x4x3xf32> {
  %dims = prim.constant [0, 2, 1] : !prim.list<!prim.int>
  %y = aten.permute(%x, %dims) : tensor<2x4x3xf32>
  return %y : tensor<2x4x3xf32>
}

// CHECK-LABEL: @three_axes_moved(
// CHECK:       %y = aten.permute(%x, %dims)
func.func @three_axes_moved(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %dims = prim.constant [1, 2, 0] : !prim.list<!prim.int>
  %y = aten.permute(%x, %dims) : tensor<3x4x2xf32>
  return %y : tensor<3x4x2xf32>
}

// CHECK-LABEL: @lower_axis_first(
// CHECK:       %[[DIM0:[0-9]+]] = prim.constant 0
// CHECK-NEXT:  %[[DIM1:.*]] = prim.constant 2
// CHECK-NEXT:  %y = aten.transpose.int(%x, %[[DIM0]], %[[DIM1]])
// CHECK-NEXT:  return %y :
func.func @lower_axis_first(%x: tensor<2x3x4xf32>) -> tensor<4x3x2xf32> {
  %minus_one = prim.constant -1 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %y = aten.transpose.int(%x, %minus_one, %zero) : tensor<4x3x2xf32>
  return %y : tensor<4x3x2xf32>
}

// CHECK-LABEL: @permutation_undone(
// CHECK:       return %x :
func.func @permutation_undone(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %dims = prim.constant [1, 2, 0] : !prim.list<!prim.int>
  %dims_1 = prim.constant [2, 0, 1] : !prim.list<!prim.int>
  %a = aten.permute(%x, %dims) : tensor<3x4x2xf32>
  %y = aten.permute(%a, %dims_1) : tensor<2x3x4xf32>
  return %y : tensor<2x3x4xf32>
}

// The shape is what it was, and the order is not.
// CHECK-LABEL: @permutation_repeated(
// CHECK:       %y = aten.permute(%a, %dims)
func.func @permutation_repeated(%x: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %dims = prim.constant [1, 2, 0] : !prim.list<!prim.int>
  %a = aten.permute(%x, %dims) : tensor<2x2x2xf32>
  %y = aten.permute(%a, %dims) : tensor<2x2x2xf32>
  return %y : tensor<2x2x2xf32>
}

// CHECK-LABEL: @transposed_matrix(
// CHECK:       %[[DIM0:.*]] = prim.constant 0
// CHECK-NEXT:  %[[DIM1:.*]] = prim.constant 1
// CHECK-NEXT:  %y = aten.transpose.int(%x, %[[DIM0]], %[[DIM1]])
// CHECK-NEXT:  return %y :
func.func @transposed_matrix(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %y = aten.t(%x) : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @transposed_vector(
// CHECK:       return %x :
func.func @transposed_vector(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = aten.t(%x) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CHECK-LABEL: @transposed_unknown_rank(
// CHECK:       %y = aten.t(%x)
func.func @transposed_unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %y = aten.t(%x) : tensor<*xf32>
  return %y : tensor<*xf32>
}

// CHECK-LABEL: @transposed_batch(
// CHECK:       %[[DIM0:.*]] = prim.constant 1
// CHECK-NEXT:  %[[DIM1:.*]] = prim.constant 2
// CHECK-NEXT:  %y = aten.transpose.int(%x, %[[DIM0]], %[[DIM1]])
// CHECK-NEXT:  return %y :
func.func @transposed_batch(%x: tensor<2x3x4xf32>) -> tensor<2x4x3xf32> {
  %y = aten.mT(%x) : tensor<2x4x3xf32>
  return %y : tensor<2x4x3xf32>
}

// CHECK-LABEL: @transposed_number(
// CHECK:       %y = aten.mT(%x)
func.func @transposed_number(%x: tensor<f32>) -> tensor<f32> {
  %y = aten.mT(%x) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @moved_axis(
// CHECK:       %[[DIMS:.*]] = prim.constant [1, 2, 0]
// CHECK-NEXT:  %y = aten.permute(%x, %[[DIMS]])
// CHECK-NEXT:  return %y :
func.func @moved_axis(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %zero = prim.constant 0 : !prim.int
  %minus_one = prim.constant -1 : !prim.int
  %y = aten.movedim.int(%x, %zero, %minus_one) : tensor<3x4x2xf32>
  return %y : tensor<3x4x2xf32>
}

// CHECK-LABEL: @moved_axes(
// CHECK:       %y = aten.movedim.intlist(%x, %source, %destination)
func.func @moved_axes(%x: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  %source = prim.constant [0, 1] : !prim.list<!prim.int>
  %destination = prim.constant [1, 2] : !prim.list<!prim.int>
  %y = aten.movedim.intlist(%x, %source, %destination) : tensor<4x2x3xf32>
  return %y : tensor<4x2x3xf32>
}
