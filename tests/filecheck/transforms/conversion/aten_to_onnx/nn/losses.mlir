// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// A loop over time carries the log-probability of each state: 2 * length + 1 labels and blanks.
// CHECK-LABEL: @ctc_loss(
// CHECK:       %[[BLANK:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[DOUBLED:.*]] = onnx.Mul(%{{.*}}, %[[TWO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[STATE_COUNT:.*]] = onnx.Add(%[[DOUBLED]], %[[ONE]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[STATE:.*]] = onnx.Range(%[[ZERO]], %[[STATE_COUNT]], %[[ONE]])
// CHECK:       %[[PARITY:.*]] = onnx.Mod(%[[STATE]], %[[TWO]]) : tensor<?xi64>
// CHECK:       %[[IS_ODD:.*]] = onnx.Equal(%[[PARITY]], %[[ONE]])
// CHECK:       %[[LABEL_INDEX:.*]] = onnx.Div(%[[STATE]], %[[TWO]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LENGTHS_LIFTED:.*]] = onnx.Unsqueeze(%lengths, %[[AXES]])
// CHECK:       %[[IS_LISTED:.*]] = onnx.Less(%[[LABEL_INDEX]], %[[LENGTHS_LIFTED]])
// CHECK:       %[[IS_LABEL:.*]] = onnx.And(%[[IS_ODD]], %[[IS_LISTED]])
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[TARGETS_FLAT:.*]] = onnx.Reshape(%targets, %[[SHAPE]]) : tensor<2xi64>
// CHECK:       %[[LABELS:.*]] = onnx.Concat(%[[TARGETS_FLAT]], %[[BLANK]]) {axis = 0}
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1,1] [0]>
// CHECK:       %[[OFFSETS:.*]] = onnx.Add(%[[ZEROS]], %[[LABEL_INDEX]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[INDICES:.*]] = onnx.Where(%[[IS_LABEL]], %[[OFFSETS]], %[[MINUS_ONE]])
// CHECK:       %[[STATES:.*]] = onnx.Gather(%[[LABELS]], %[[INDICES]]) : tensor<1x?xi64>
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 2, 0, 0]>
// CHECK:       %[[SHIFTED:.*]] = onnx.Pad(%[[STATES]], %[[PADS]], %[[ZERO]]) : tensor<1x?xi64>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-2]>
// CHECK:       %[[TWO_BACK:.*]] = onnx.Slice(%[[SHIFTED]], %[[BLANK]], %[[ENDS]], %[[AXES]])
// CHECK:       %[[REPEATS:.*]] = onnx.Equal(%[[STATES]], %[[TWO_BACK]])
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[MINUS_INF:.*]] = onnx.Constant #prim.dense<f32[] [-inf]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [5]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:         onnx.Where(%[[REPEATS]], %[[MINUS_INF]], %{{.*}})
// CHECK:         onnx.GatherElements(%{{.*}}, %[[STATES]]) {axis = 1}
// CHECK:       %[[LAST:.*]] = onnx.Mul(%lengths, %[[TWO]])
// CHECK:       %[[LAST_COLUMN:.*]] = onnx.Unsqueeze(%[[LAST]], %[[AXES]])
// CHECK:       %[[REACHED:.*]] = onnx.GatherElements(%{{.*}}, %[[LAST_COLUMN]]) {axis = 1}
// CHECK:       %[[LIKELIHOOD:.*]] = onnx.Squeeze(%[[REACHED]], %[[AXES]])
// CHECK:       %[[LOSS:.*]] = onnx.Neg(%[[LIKELIHOOD]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f32[] [inf]>
// CHECK:       %[[IS_IMPOSSIBLE:.*]] = onnx.Equal(%[[LOSS]], %[[INF]])
// CHECK:       %[[FINITE:.*]] = onnx.Where(%[[IS_IMPOSSIBLE]], %[[ZERO2]], %[[LOSS]])
// CHECK:       %[[LENGTHS:.*]] = onnx.Max(%lengths, %[[ONE]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[LENGTHS]]) {to = 1} : tensor<1xf32>
// CHECK:       %[[PER_LABEL:.*]] = onnx.Div(%[[FINITE]], %[[AS_F32]])
// CHECK:       %y = onnx.ReduceMean(%[[PER_LABEL]]) {keepdims = 0} : tensor<f32>
func.func @ctc_loss(
    %log_probs: tensor<5x1x3xf32>, %targets: tensor<1x2xi64>, %steps: tensor<1xi64>, %lengths: tensor<1xi64>
) -> !prim.tensor {
  %blank = prim.constant 0 : !prim.int
  %reduction = prim.constant 1 : !prim.int
  %zero_infinity = prim.constant true : !prim.bool
  %y = aten.ctc_loss.Tensor(%log_probs, %targets, %steps, %lengths, %blank, %reduction, %zero_infinity) : !prim.tensor
  return %y : !prim.tensor
}

// A state is reached from itself, from the one before, or over a blank unless the label repeats.
// CHECK-LABEL: @step(
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 2, 0, 0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-2]>
// CHECK:       %[[REPEATS:.*]] = onnx.Equal(%{{.*}}, %{{.*}})
// CHECK:       %[[MINUS_INF:.*]] = onnx.Constant #prim.dense<f32[] [-inf]>
// CHECK:       %[[PADS2:.*]] = onnx.Constant #prim.dense<i64[4] [0, 1, 0, 0]>
// CHECK:       %[[ENDS2:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [5]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[REACHED:[0-9]+]]: {{.*}})
// CHECK:         %[[SHIFTED:.*]] = onnx.Pad(%[[REACHED]], %[[PADS]], %[[MINUS_INF]]) : tensor<1x?xf32>
// CHECK:         %[[TWO_BACK:.*]] = onnx.Slice(%[[SHIFTED]], %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:         %[[SKIPPING:.*]] = onnx.Where(%[[REPEATS]], %[[MINUS_INF]], %[[TWO_BACK]])
// CHECK:         %[[SCORES:.*]] = onnx.Gather(%log_probs, %[[TRIP]]) : tensor<1x3xf32>
// CHECK:         onnx.GatherElements(%[[SCORES]], %{{.*}}) {axis = 1}
// CHECK:         %[[PADDED:.*]] = onnx.Pad(%[[REACHED]], %[[PADS2]], %[[MINUS_INF]]) : tensor<1x?xf32>
// CHECK:         %[[ONE_BACK:.*]] = onnx.Slice(%[[PADDED]], %[[STARTS]], %[[ENDS2]], %[[AXES]])
// CHECK:         onnx.Max(%[[REACHED]], %[[ONE_BACK]], %[[SKIPPING]])
// CHECK:         onnx.Less(%[[TRIP]], %steps)
// CHECK:       %y = onnx.ReduceSum(%{{.*}}) {keepdims = 0} : tensor<f32>
func.func @step(
    %log_probs: tensor<5x1x3xf32>, %targets: tensor<1x2xi64>, %steps: tensor<1xi64>, %lengths: tensor<1xi64>
) -> !prim.tensor {
  %blank = prim.constant 0 : !prim.int
  %reduction = prim.constant 2 : !prim.int
  %y = aten.ctc_loss.Tensor(%log_probs, %targets, %steps, %lengths, %blank, %reduction) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%log_probs: tensor<5xf32>, %targets: tensor<2xi64>) {
  %input_lengths = prim.constant [5] : !prim.list<!prim.int>
  %target_lengths = prim.constant [2] : !prim.list<!prim.int>
  // expected-error @+1 {{the targets i64[2] do not fit the scores f32[5]}}
  %0 = aten.ctc_loss.IntList(%log_probs, %targets, %input_lengths, %target_lengths) : !prim.tensor
  return
}
