// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @cat(
// CHECK:       %z = onnx.Concat(%x, %y) {axis = 1} : tensor<2x7xf32>
func.func @cat(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) -> !prim.tensor {
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %dim = prim.constant -1 : !prim.int
  %z = aten.cat(%tensors, %dim) : !prim.tensor
  return %z : !prim.tensor
}

// PyTorch skips a 1-D empty tensor, whatever the rank of the others.
// CHECK-LABEL: @cat_skips_empty(
// CHECK:       %y = onnx.Concat(%x, %x) {axis = 1} : tensor<2x6xf32>
func.func @cat_skips_empty(%x: tensor<2x3xf32>, %empty: tensor<0xf32>) -> !prim.tensor {
  %tensors = prim.list(%x, %empty, %x) : !prim.list<!prim.tensor>
  %dim = prim.constant 1 : !prim.int
  %y = aten.cat(%tensors, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cat_sequence(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %y = onnx.ConcatFromSequence(%[[XS]]) {axis = 1} : tensor<2x?xf32>
func.func @cat_sequence(%xs: !prim.list<tensor<2x3xf32>>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.cat(%xs, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// Where the ranks are not known, a loop leaves those out.
// CHECK-LABEL: @cat_mixed_ranks(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%{{.*}}, %[[GO]], %{{.*}})
// CHECK:       ^bb{{.*}}(%{{.*}}: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         %[[IS_EQUAL:.*]] = onnx.Equal(%{{.*}}, %[[ZERO]])
// CHECK:         %[[IS_EQUAL2:.*]] = onnx.Equal(%{{.*}}, %[[ONE]])
// CHECK:         %[[BOTH:.*]] = onnx.And(%[[IS_EQUAL]], %[[IS_EQUAL2]])
// CHECK:         onnx.If(%[[BOTH]])
// CHECK:           onnx.SequenceInsert(%[[CARRIED]], %{{.*}})
// CHECK:       onnx.Greater(%{{.*}}, %[[ZERO]])
// CHECK:       %y = onnx.ConcatFromSequence(%{{.*}}) {axis = 0} : tensor<*xf32>
func.func @cat_mixed_ranks(%xs: !prim.list<tensor<*xf32>>) -> !prim.tensor {
  %y = aten.cat(%xs) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @stack(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[Y_LIFTED:.*]] = onnx.Unsqueeze(%y, %[[AXES]])
// CHECK:       %z = onnx.Concat(%[[X_LIFTED]], %[[Y_LIFTED]]) {axis = 2} : tensor<2x3x2xf32>
func.func @stack(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> !prim.tensor {
  %tensors = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %dim = prim.constant -1 : !prim.int
  %z = aten.stack(%tensors, %dim) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @stack_sequence(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %y = onnx.ConcatFromSequence(%[[XS]]) {axis = 1, new_axis = 1} : tensor<2x?x3xf32>
func.func @stack_sequence(%xs: !prim.list<tensor<2x3xf32>>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.stack(%xs, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @combinations(
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<bool[3,3] [false, true, true, false, false, true, false, false, false]>
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[VALUE]])
// CHECK:       %[[INDICES:.*]] = onnx.Transpose(%[[PLACES]]) {perm = [1, 0]}
// CHECK:       %y = onnx.Gather(%x, %[[INDICES]]) : tensor<?x2xf32>
func.func @combinations(%x: tensor<3xf32>) -> !prim.tensor {
  %r = prim.constant 2 : !prim.int
  %y = aten.combinations(%x, %r) : !prim.tensor
  return %y : !prim.tensor
}

// A 1-D tensor beside matrices can only be an empty one.
// CHECK-LABEL: @cat_skips_open_vector(
// CHECK:       %y = onnx.Concat(%x, %x) {axis = 1} : tensor<2x6xf32>
func.func @cat_skips_open_vector(%x: tensor<2x3xf32>, %vector: tensor<?xf32>) -> !prim.tensor {
  %tensors = prim.list(%x, %vector, %x) : !prim.list<!prim.tensor>
  %dim = prim.constant 1 : !prim.int
  %y = aten.cat(%tensors, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cat_of_unknown_rank(
// CHECK:       %y = onnx.Concat(%x, %unranked) {axis = -1} : tensor<?x?xf32>
func.func @cat_of_unknown_rank(%x: tensor<2x3xf32>, %unranked: tensor<*xf32>) -> !prim.tensor {
  %tensors = prim.list(%x, %unranked) : !prim.list<!prim.tensor>
  %dim = prim.constant -1 : !prim.int
  %y = aten.cat(%tensors, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @no_combinations(
// CHECK:       %y = onnx.Constant #prim.dense<f32[0] []>
func.func @no_combinations(%x: tensor<3xf32>) -> !prim.tensor {
  %r = prim.constant 0 : !prim.int
  %y = aten.combinations(%x, %r) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @combinations_with_replacement(
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<bool[2,2] [true, true, false, true]>
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[VALUE]])
// CHECK:       %[[INDICES:.*]] = onnx.Transpose(%[[PLACES]]) {perm = [1, 0]}
// CHECK:       %y = onnx.Gather(%x, %[[INDICES]]) : tensor<?x2xf32>
func.func @combinations_with_replacement(%x: tensor<2xf32>) -> !prim.tensor {
  %r = prim.constant 2 : !prim.int
  %with_replacement = prim.constant true : !prim.bool
  %y = aten.combinations(%x, %r, %with_replacement) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused() {
  %tensors = prim.constant [] : !prim.list<!prim.tensor>
  // expected-error @+1 {{expects at least one tensor}}
  %0 = aten.cat(%tensors) : !prim.tensor
  return
}
