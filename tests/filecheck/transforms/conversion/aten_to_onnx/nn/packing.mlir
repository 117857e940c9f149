// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The rows within their sequence's length, step by step.
// CHECK-LABEL: @pack(
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%lengths) {keepdims = 0}
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[START]], %[[LARGEST]], %[[STEP]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[STEPS]], %[[AXES]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[LIFTED]], %lengths)
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[IS_LESS]])
// CHECK:       %[[INDICES:.*]] = onnx.Transpose(%[[PLACES]]) {perm = [1, 0]}
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%x) {perm = [1, 0, 2]}
// CHECK:       %data = onnx.GatherND(%[[X_T]], %[[INDICES]]) : tensor<?x4xf32>
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[IS_LESS]]) {to = 7} : tensor<?x2xi64>
// CHECK:       %batch_sizes = onnx.ReduceSum(%[[AS_I64]], %[[AXES]]) {keepdims = 0} : tensor<?xi64>
func.func @pack(%x: tensor<2x3x4xf32>, %lengths: tensor<2xi64>) -> (!prim.tensor, !prim.tensor) {
  %batch_first = prim.constant true : !prim.bool
  %data, %batch_sizes = aten._pack_padded_sequence(%x, %lengths, %batch_first) : !prim.tensor, !prim.tensor
  return %data, %batch_sizes : !prim.tensor, !prim.tensor
}

// Places past a sequence's end read a row of the fill, which is appended to the data.
// CHECK-LABEL: @unpack(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%batch_sizes, %[[PADS]]) : tensor<4xi64>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[PADDED]], %[[ZERO]]) : tensor<i64>
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[ZERO]], %[[PICKED]], %[[STEP]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PADDED]], %[[AXES]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[STEPS]], %[[LIFTED]])
// CHECK:       %[[RUNNING:.*]] = onnx.CumSum(%[[PADDED]], %[[ZERO]]) {exclusive = 1}
// CHECK:       %[[LIFTED2:.*]] = onnx.Unsqueeze(%[[RUNNING]], %[[AXES]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[LIFTED2]], %[[STEPS]])
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<f32[1,4] [7.0, 7.0, 7.0, 7.0]>
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%data, %[[EXTRA]]) {axis = 0}
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[INDICES:.*]] = onnx.Where(%[[IS_LESS]], %[[SUM]], %[[MINUS_ONE]])
// CHECK:       %padded = onnx.Gather(%[[JOINED]], %[[INDICES]]) : tensor<4x?x4xf32>
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[IS_LESS]]) {to = 7} : tensor<4x?xi64>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %lengths = onnx.ReduceSum(%[[AS_I64]], %[[AXES2]]) {keepdims = 0} : tensor<?xi64>
func.func @unpack(%data: tensor<5x4xf32>, %batch_sizes: tensor<3xi64>) -> (!prim.tensor, !prim.tensor) {
  %batch_first = prim.constant false : !prim.bool
  %padding_value = prim.constant 7.0 : !prim.float
  %total_length = prim.constant 4 : !prim.int
  %padded, %lengths = aten._pad_packed_sequence(%data, %batch_sizes, %batch_first, %padding_value, %total_length) : !prim.tensor, !prim.tensor
  return %padded, %lengths : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @pad_sequence(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 0, 1, 0]>
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<f32[] [7.0]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%short, %[[PADS]], %[[FILL]]) : tensor<3x4xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PADDED]], %[[AXES]])
// CHECK:       %[[LONG_LIFTED:.*]] = onnx.Unsqueeze(%long, %[[AXES]])
// CHECK:       %y = onnx.Concat(%[[LIFTED]], %[[LONG_LIFTED]]) {axis = 0} : tensor<2x3x4xf32>
func.func @pad_sequence(%short: tensor<2x4xf32>, %long: tensor<3x4xf32>) -> !prim.tensor {
  %sequences = prim.list(%short, %long) : !prim.list<!prim.tensor>
  %batch_first = prim.constant true : !prim.bool
  %padding_value = prim.constant 7.0 : !prim.float
  %y = aten.pad_sequence(%sequences, %batch_first, %padding_value) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @pad_on_the_left(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [1, 0, 0, 0]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%short, %[[PADS]]) : tensor<3x4xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PADDED]], %[[AXES]])
// CHECK:       %[[LONG_LIFTED:.*]] = onnx.Unsqueeze(%long, %[[AXES]])
// CHECK:       %y = onnx.Concat(%[[LIFTED]], %[[LONG_LIFTED]]) {axis = 1} : tensor<3x2x4xf32>
func.func @pad_on_the_left(%short: tensor<2x4xf32>, %long: tensor<3x4xf32>) -> !prim.tensor {
  %sequences = prim.list(%short, %long) : !prim.list<!prim.tensor>
  %batch_first = prim.constant false : !prim.bool
  %padding_value = prim.constant 0.0 : !prim.float
  %left = prim.constant "left" : !prim.str
  %y = aten.pad_sequence(%sequences, %batch_first, %padding_value, %left) : !prim.tensor
  return %y : !prim.tensor
}

// One loop finds the longest, and the other pads each to it.
// CHECK-LABEL: @pad_any_number(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%{{.*}}, %[[GO]], %[[ZERO]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         onnx.SequenceAt(%[[XS]], %[[TRIP]])
// CHECK:         onnx.Max(%[[CARRIED]], %{{.*}})
// CHECK:       %y = onnx.Loop(%{{.*}}, %[[GO]])
// CHECK:       ^bb{{.*}}(%[[TRIP2:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:         %[[ITEM:.*]] = onnx.SequenceAt(%[[XS]], %[[TRIP2]])
// CHECK:         onnx.Sub(%[[FINAL]], %{{.*}})
// CHECK:         onnx.Pad(%[[ITEM]], %{{.*}}) : tensor<?x4xf32>
func.func @pad_any_number(%xs: !prim.list<tensor<?x4xf32>>) -> !prim.tensor {
  %batch_first = prim.constant true : !prim.bool
  %y = aten.pad_sequence(%xs, %batch_first) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<3xf32>, %lengths: tensor<2xi64>) {
  %batch_first = prim.constant true : !prim.bool
  // expected-error @+1 {{expected a batch of sequences, and one length for each}}
  %0, %1 = aten._pack_padded_sequence(%x, %lengths, %batch_first) : !prim.tensor, !prim.tensor
  return
}
