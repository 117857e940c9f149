// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// A loop over time carries the log-probability of each state: 2 * length + 1 labels and blanks.
// CHECK-LABEL: @ctc_loss(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%{{.*}}, %[[TWO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[ONE]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[ZERO]], %[[SUM]], %[[ONE]])
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%[[STEPS]], %[[TWO]]) : tensor<?xi64>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[REMAINDER]], %[[ONE]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[STEPS]], %[[TWO]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LENGTHS_LIFTED:.*]] = onnx.Unsqueeze(%lengths, %[[AXES]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[QUOTIENT]], %[[LENGTHS_LIFTED]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[IS_EQUAL]], %[[IS_LESS]])
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[TARGETS_FLAT:.*]] = onnx.Reshape(%targets, %[[SHAPE]]) : tensor<2xi64>
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[TARGETS_FLAT]], %[[ZEROS]]) {axis = 0}
// CHECK:       %[[ZEROS2:.*]] = onnx.Constant #prim.dense<i64[1,1] [0]>
// CHECK:       %[[SUM2:.*]] = onnx.Add(%[[ZEROS2]], %[[QUOTIENT]])
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[INDICES:.*]] = onnx.Where(%[[BOTH]], %[[SUM2]], %[[MINUS_ONE]])
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[JOINED]], %[[INDICES]]) : tensor<1x?xi64>
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 2, 0, 0]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%[[PICKED]], %[[PADS]], %[[ZERO]]) : tensor<1x?xi64>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-2]>
// CHECK:       %[[PART:.*]] = onnx.Slice(%[[PADDED]], %[[ZEROS]], %[[ENDS]], %[[AXES]])
// CHECK:       onnx.Equal(%[[PICKED]], %[[PART]])
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [5]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%lengths, %[[TWO]])
// CHECK:       %[[INDICES2:.*]] = onnx.Unsqueeze(%[[PRODUCT2]], %[[AXES]])
// CHECK:       %[[PICKED2:.*]] = onnx.GatherElements(%{{.*}}, %[[INDICES2]]) {axis = 1}
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[PICKED2]], %[[AXES]])
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[SQUEEZED]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f32[] [inf]>
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%[[NEGATED]], %[[INF]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL2]], %[[ZERO2]], %[[NEGATED]])
// CHECK:       %[[MAX:.*]] = onnx.Max(%lengths, %[[ONE]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[MAX]]) {to = 1} : tensor<1xf32>
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%[[CHOSEN]], %[[AS_F32]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[QUOTIENT2]]) {keepdims = 0}
// CHECK:       %[[ONE2:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %y = onnx.Div(%[[TOTAL]], %[[ONE2]]) : tensor<f32>
func.func @ctc_loss(
    %log_probs: tensor<5x1x3xf32>, %targets: tensor<1x2xi64>, %steps: tensor<1xi64>, %lengths: tensor<1xi64>
) -> !prim.tensor {
  %blank = prim.constant 0 : !prim.int
  %reduction = prim.constant 1 : !prim.int
  %zero_infinity = prim.constant true : !prim.bool
  %y = aten.ctc_loss.Tensor(%log_probs, %targets, %steps, %lengths, %blank, %reduction, %zero_infinity) : !prim.tensor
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
