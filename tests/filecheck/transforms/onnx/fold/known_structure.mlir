// RUN: torchdown-opt %s -p onnx-fold,onnx-dce --split-input-file | filecheck %s

// CHECK-LABEL: @known_branch
func.func @known_branch(%x: tensor<f32>) -> tensor<f32> {
  // CHECK-NEXT: onnx.Neg(%x) {scope = "Net/Else[e]"}
  // CHECK-NEXT: return
  %no = onnx.Constant #prim.dense<bool[] [false]> : tensor<i1>
  %y = onnx.If(%no) {scope = "Net"} ({
    onnx.Yield(%x)
  }, {
    %minus = onnx.Neg(%x) {scope = "Net/Else[e]"} : tensor<f32>
    onnx.Yield(%minus)
  }) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @known_sequence
func.func @known_sequence(%a: tensor<1xf32>, %b: tensor<1xf32>) -> (tensor<1xf32>, tensor<2xf32>) {
  // CHECK-NEXT: %[[ALL:.*]] = onnx.Concat(%a, %b) {axis = 0}
  // CHECK-NEXT: return %b, %[[ALL]]
  %last = onnx.Constant #prim.dense<i64[] [-1]> : tensor<i64>
  %one = onnx.SequenceConstruct(%a) : !onnx.sequence<tensor<1xf32>>
  %two = onnx.SequenceInsert(%one, %b) : !onnx.sequence<tensor<1xf32>>
  %item = onnx.SequenceAt(%two, %last) : tensor<1xf32>
  %all = onnx.ConcatFromSequence(%two) {axis = 0} : tensor<2xf32>
  return %item, %all : tensor<1xf32>, tensor<2xf32>
}

// CHECK-LABEL: @out_of_range
func.func @out_of_range(%a: tensor<1xf32>) -> tensor<1xf32> {
  // CHECK: onnx.SequenceAt
  %second = onnx.Constant #prim.dense<i64[] [1]> : tensor<i64>
  %one = onnx.SequenceConstruct(%a) : !onnx.sequence<tensor<1xf32>>
  %item = onnx.SequenceAt(%one, %second) : tensor<1xf32>
  return %item : tensor<1xf32>
}

// CHECK-LABEL: @unknown_branch
func.func @unknown_branch(%flag: tensor<i1>, %a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  // CHECK-NEXT: onnx.If(%flag)
  %y = onnx.If(%flag) ({
    onnx.Yield(%a)
  }, {
    onnx.Yield(%b)
  }) : tensor<f32>
  return %y : tensor<f32>
}

// [a] becomes [b, a], [b, c, a], [b, c] and [c]. The earlier sequences stay as they were.
// CHECK-LABEL: @inserting_and_erasing
func.func @inserting_and_erasing(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<i64>) {
  // CHECK-NEXT: %length = onnx.Constant #prim.dense<i64[] [3]>
  // CHECK-NEXT: return %c, %a, %length
  %first = onnx.Constant #prim.dense<i64[] [0]> : tensor<i64>
  %last = onnx.Constant #prim.dense<i64[] [-1]> : tensor<i64>
  %empty = onnx.SequenceEmpty() : !onnx.sequence<tensor<f32>>
  %one = onnx.SequenceInsert(%empty, %a) : !onnx.sequence<tensor<f32>>
  %two = onnx.SequenceInsert(%one, %b, %first) : !onnx.sequence<tensor<f32>>
  %three = onnx.SequenceInsert(%two, %c, %last) : !onnx.sequence<tensor<f32>>
  %shorter = onnx.SequenceErase(%three) : !onnx.sequence<tensor<f32>>
  %shortest = onnx.SequenceErase(%shorter, %first) : !onnx.sequence<tensor<f32>>
  %left = onnx.SequenceAt(%shortest, %first) : tensor<f32>
  %earlier = onnx.SequenceAt(%one, %first) : tensor<f32>
  %length = onnx.SequenceLength(%three) : tensor<i64>
  return %left, %earlier, %length : tensor<f32>, tensor<f32>, tensor<i64>
}

// CHECK-LABEL: @unknown_sequence_or_position
func.func @unknown_sequence_or_position(%given: !onnx.sequence<tensor<f32>>, %a: tensor<f32>, %i: tensor<i64>) -> (tensor<i64>, tensor<f32>, tensor<f32>) {
  %first = onnx.Constant #prim.dense<i64[] [0]> : tensor<i64>
  %one = onnx.SequenceConstruct(%a) : !onnx.sequence<tensor<f32>>
  // CHECK: onnx.SequenceLength(%longer)
  %longer = onnx.SequenceInsert(%given, %a) : !onnx.sequence<tensor<f32>>
  %length = onnx.SequenceLength(%longer) : tensor<i64>
  // CHECK: onnx.SequenceAt(%two, %first)
  // CHECK: onnx.SequenceAt(%one, %i)
  %two = onnx.SequenceInsert(%one, %a, %i) : !onnx.sequence<tensor<f32>>
  %head = onnx.SequenceAt(%two, %first) : tensor<f32>
  %any = onnx.SequenceAt(%one, %i) : tensor<f32>
  return %length, %head, %any : tensor<i64>, tensor<f32>, tensor<f32>
}

// These fail when they run, and must go on doing so.
// CHECK-LABEL: @changes_out_of_range
func.func @changes_out_of_range(%a: tensor<f32>) -> (tensor<i64>, tensor<i64>) {
  %far = onnx.Constant #prim.dense<i64[] [1]> : tensor<i64>
  %empty = onnx.SequenceEmpty() : !onnx.sequence<tensor<f32>>
  // CHECK: onnx.SequenceLength(%inserted)
  %inserted = onnx.SequenceInsert(%empty, %a, %far) : !onnx.sequence<tensor<f32>>
  %one = onnx.SequenceLength(%inserted) : tensor<i64>
  // CHECK: onnx.SequenceLength(%erased)
  %erased = onnx.SequenceErase(%empty) : !onnx.sequence<tensor<f32>>
  %none = onnx.SequenceLength(%erased) : tensor<i64>
  return %one, %none : tensor<i64>, tensor<i64>
}

// CHECK-LABEL: @last_chunk_is_shorter
func.func @last_chunk_is_shorter(%x: tensor<3x5xf32>) -> (tensor<3x?xf32>, tensor<i64>) {
  // CHECK-DAG: %[[START:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
  // CHECK-DAG: %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
  // CHECK:     %chunk = onnx.Slice(%x, %[[START]], %{{.*}}, %[[AXIS]]) : tensor<3x1xf32>
  // CHECK:     %count = onnx.Constant #prim.dense<i64[] [3]>
  %two = onnx.Constant #prim.dense<i64[] [2]> : tensor<i64>
  %last = onnx.Constant #prim.dense<i64[] [-1]> : tensor<i64>
  %chunks = onnx.SplitToSequence(%x, %two) {axis = 1} : !onnx.sequence<tensor<3x?xf32>>
  %chunk = onnx.SequenceAt(%chunks, %last) : tensor<3x?xf32>
  %count = onnx.SequenceLength(%chunks) : tensor<i64>
  return %chunk, %count : tensor<3x?xf32>, tensor<i64>
}

// With lengths, `keepdims` counts for nothing.
// CHECK-LABEL: @parts_of_given_lengths
func.func @parts_of_given_lengths(%x: tensor<5xf32>) -> tensor<?xf32> {
  // CHECK: %[[START:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
  // CHECK: %part = onnx.Slice(%x, %[[START]], {{.*}} : tensor<2xf32>
  %lengths = onnx.Constant #prim.dense<i64[2] [2, 3]> : tensor<2xi64>
  %first = onnx.Constant #prim.dense<i64[] [0]> : tensor<i64>
  %parts = onnx.SplitToSequence(%x, %lengths) {keepdims = 0} : !onnx.sequence<tensor<?xf32>>
  %part = onnx.SequenceAt(%parts, %first) : tensor<?xf32>
  return %part : tensor<?xf32>
}

// CHECK-LABEL: @single_rows
func.func @single_rows(%x: tensor<3x5xf32>) -> (tensor<5xf32>, tensor<1x5xf32>) {
  %last = onnx.Constant #prim.dense<i64[] [-1]> : tensor<i64>
  // CHECK:      %[[INDEX:.*]] = onnx.Constant #prim.dense<i64[] [2]>
  // CHECK-NEXT: %vector = onnx.Gather(%x, %[[INDEX]])
  %vectors = onnx.SplitToSequence(%x) {keepdims = 0} : !onnx.sequence<tensor<5xf32>>
  %vector = onnx.SequenceAt(%vectors, %last) : tensor<5xf32>
  // CHECK: %matrix = onnx.Slice(%x,
  %matrices = onnx.SplitToSequence(%x) : !onnx.sequence<tensor<1x5xf32>>
  %matrix = onnx.SequenceAt(%matrices, %last) : tensor<1x5xf32>
  return %vector, %matrix : tensor<5xf32>, tensor<1x5xf32>
}

// CHECK-LABEL: @unknown_number_of_parts
func.func @unknown_number_of_parts(%open: tensor<?xf32>, %x: tensor<4xf32>, %step: tensor<i64>, %lengths: tensor<?xi64>) -> (tensor<i64>, tensor<i64>, tensor<i64>) {
  // CHECK-COUNT-3: onnx.SequenceLength
  %by_size = onnx.SplitToSequence(%open) : !onnx.sequence<tensor<1xf32>>
  %a = onnx.SequenceLength(%by_size) : tensor<i64>
  %by_step = onnx.SplitToSequence(%x, %step) : !onnx.sequence<tensor<?xf32>>
  %b = onnx.SequenceLength(%by_step) : tensor<i64>
  %by_lengths = onnx.SplitToSequence(%x, %lengths) : !onnx.sequence<tensor<?xf32>>
  %c = onnx.SequenceLength(%by_lengths) : tensor<i64>
  return %a, %b, %c : tensor<i64>, tensor<i64>, tensor<i64>
}

// CHECK-LABEL: @stacking
func.func @stacking(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<3x2xf32> {
  // CHECK: %[[LEFT:.*]] = onnx.Unsqueeze(%a, {{.*}} : tensor<3x1xf32>
  // CHECK: %[[RIGHT:.*]] = onnx.Unsqueeze(%b, {{.*}} : tensor<3x1xf32>
  // CHECK: %y = onnx.Concat(%[[LEFT]], %[[RIGHT]]) {axis = 1}
  %both = onnx.SequenceConstruct(%a, %b) : !onnx.sequence<tensor<3xf32>>
  %y = onnx.ConcatFromSequence(%both) {axis = 1, new_axis = 1} : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @concatenating_an_unknown_sequence
func.func @concatenating_an_unknown_sequence(%parts: !onnx.sequence<tensor<3xf32>>) -> tensor<?xf32> {
  // CHECK-NEXT: onnx.ConcatFromSequence(%parts)
  %y = onnx.ConcatFromSequence(%parts) {axis = 0} : tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

// Before opset 13, Unsqueeze takes its axes otherwise.
builtin.module attributes {onnx.opset = 12 : i64, onnx.ir_version = 7 : i64} {
  // CHECK-LABEL: @stacking_in_an_old_file
  func.func @stacking_in_an_old_file(%a: tensor<3xf32>) -> tensor<2x3xf32> {
    // CHECK: onnx.ConcatFromSequence(%both)
    %both = onnx.SequenceConstruct(%a, %a) : !onnx.sequence<tensor<3xf32>>
    %y = onnx.ConcatFromSequence(%both) {axis = 0, new_axis = 1} : tensor<2x3xf32>
    return %y : tensor<2x3xf32>
  }
}
