// The weights refer to this very file, and would fail their checksums if they were read.
// RUN: torchdown-opt %s -p 'onnx-fold{limit=8},onnx-dce' -o %t --weights %s && filecheck %s < %t
// RUN: torchdown-opt %t --weights %s | filecheck %s

// CHECK-LABEL: @constants
// CHECK-NEXT: onnx.Constant #prim.dense<f32[2] [3.0, 4.0]> {name = "gain.folded", scope = "Net/Norm[n]"}
// CHECK-NEXT: return
func.func @constants() -> tensor<2xf32> {
  %c = onnx.Constant #prim.dense<f32[2] [9.0, 16.0]> {name = "gain"} : tensor<2xf32>
  %y = onnx.Sqrt(%c) {scope = "Net/Norm[n]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @too_large_or_undefined
// CHECK: onnx.Expand
// CHECK: onnx.Div
// CHECK: onnx.Cast
func.func @too_large_or_undefined() -> (tensor<99xf32>, tensor<1xi64>, tensor<i64>) {
  %nan = onnx.Constant #prim.dense<f32[] [nan]> : tensor<f32>
  %size = onnx.Constant #prim.dense<i64[1] [99]> : tensor<1xi64>
  %zero = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %a = onnx.Expand(%nan, %size) : tensor<99xf32>
  %b = onnx.Div(%size, %zero) : tensor<1xi64>
  %c = onnx.Cast(%nan) {to = 7} : tensor<i64>
  return %a, %b, %c : tensor<99xf32>, tensor<1xi64>, tensor<i64>
}

// CHECK-LABEL: @pending_transforms
// CHECK-NEXT: #prim.weight<f32[4,3] {{.*}} strides [1,4]> {name = "a.weight.T"}
// CHECK-NEXT: #prim.computed<f16[3,4] Cast(#prim.weight<f32[3,4] {{.*}}>) {to = 10}> {name = "b.weight.folded"}
// CHECK-NEXT: return
func.func @pending_transforms() -> (tensor<4x3xf32>, tensor<3x4xf16>) {
  %a = onnx.Constant #prim.weight<f32[3,4] "onnx_fold.mlir" offset 0 size 48 crc 0> {name = "a.weight"} : tensor<3x4xf32>
  %b = onnx.Constant #prim.weight<f32[3,4] "onnx_fold.mlir" offset 48 size 48 crc 0> {name = "b.weight"} : tensor<3x4xf32>
  %t = onnx.Transpose(%a) : tensor<4x3xf32>
  %h = onnx.Cast(%b) {to = 10} : tensor<3x4xf16>
  return %t, %h : tensor<4x3xf32>, tensor<3x4xf16>
}

// CHECK-LABEL: @the_file_would_grow
// CHECK: onnx.Transpose
// CHECK: onnx.Cast
func.func @the_file_would_grow(%ids: tensor<2xi64>) -> (tensor<2x4xf32>, tensor<4x3xf32>, tensor<3x4xf64>) {
  %tied = onnx.Constant #prim.weight<f32[3,4] "onnx_fold.mlir" offset 0 size 48 crc 0> : tensor<3x4xf32>
  %narrow = onnx.Constant #prim.weight<f32[3,4] "onnx_fold.mlir" offset 48 size 48 crc 0> : tensor<3x4xf32>
  %rows = onnx.Gather(%tied, %ids) : tensor<2x4xf32>
  %t = onnx.Transpose(%tied) : tensor<4x3xf32>
  %wide = onnx.Cast(%narrow) {to = 11} : tensor<3x4xf64>
  return %rows, %t, %wide : tensor<2x4xf32>, tensor<4x3xf32>, tensor<3x4xf64>
}

// CHECK-LABEL: @sizes
// CHECK-NEXT: %[[N:.*]] = onnx.Shape(%x) {end = 1}
// CHECK-NEXT: %[[THREE:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK-NEXT: return %[[N]], %[[N]], %[[THREE]]
func.func @sizes(%x: tensor<?x3xf32, ["n", ""]>) -> (tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) {
  %y = onnx.Relu(%x) : tensor<?x3xf32, ["n", ""]>
  %first = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %shape = onnx.Shape(%y) : tensor<2xi64>
  %n = onnx.Gather(%shape, %first) : tensor<1xi64>
  %three = onnx.Shape(%y) {start = 1} : tensor<1xi64>
  %numel = onnx.Mul(%n, %three) : tensor<1xi64>
  %again = onnx.Div(%numel, %three) : tensor<1xi64>
  return %n, %again, %three : tensor<1xi64>, tensor<1xi64>, tensor<1xi64>
}

// CHECK-LABEL: @unnamed_sizes_may_differ
// CHECK-COUNT-2: onnx.Shape
func.func @unnamed_sizes_may_differ(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<1xi64>, tensor<1xi64>) {
  %a = onnx.Shape(%x) : tensor<1xi64>
  %b = onnx.Shape(%y) : tensor<1xi64>
  return %a, %b : tensor<1xi64>, tensor<1xi64>
}

// CHECK-LABEL: @known_branch
// CHECK-NEXT: onnx.Neg(%x) {scope = "Net/Else[e]"}
// CHECK-NEXT: return
func.func @known_branch(%x: tensor<f32>) -> tensor<f32> {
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
// CHECK-NEXT: %[[ALL:.*]] = onnx.Concat(%a, %b) {axis = 0}
// CHECK-NEXT: return %b, %[[ALL]]
func.func @known_sequence(%a: tensor<1xf32>, %b: tensor<1xf32>) -> (tensor<1xf32>, tensor<2xf32>) {
  %last = onnx.Constant #prim.dense<i64[] [-1]> : tensor<i64>
  %one = onnx.SequenceConstruct(%a) : !onnx.sequence<tensor<1xf32>>
  %two = onnx.SequenceInsert(%one, %b) : !onnx.sequence<tensor<1xf32>>
  %item = onnx.SequenceAt(%two, %last) : tensor<1xf32>
  %all = onnx.ConcatFromSequence(%two) {axis = 0} : tensor<2xf32>
  return %item, %all : tensor<1xf32>, tensor<2xf32>
}

// CHECK-LABEL: @out_of_range
// CHECK: onnx.SequenceAt
func.func @out_of_range(%a: tensor<1xf32>) -> tensor<1xf32> {
  %second = onnx.Constant #prim.dense<i64[] [1]> : tensor<i64>
  %one = onnx.SequenceConstruct(%a) : !onnx.sequence<tensor<1xf32>>
  %item = onnx.SequenceAt(%one, %second) : tensor<1xf32>
  return %item : tensor<1xf32>
}

// In i32, a size may have wrapped around.
// CHECK-LABEL: @narrow_sizes
// CHECK: onnx.Div
func.func @narrow_sizes(%x: tensor<?xf32, ["n"]>) -> tensor<1xi32> {
  %shape = onnx.Shape(%x) : tensor<1xi64>
  %n = onnx.Cast(%shape) {to = 6} : tensor<1xi32>
  %square = onnx.Mul(%n, %n) : tensor<1xi32>
  %y = onnx.Div(%square, %n) : tensor<1xi32>
  return %y : tensor<1xi32>
}

// CHECK-LABEL: @open_ranks
// CHECK:       return %{{.*}} : tensor<2x3xf32>
func.func @open_ranks(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %y = onnx.Relu(%x) : tensor<*xf32>
  %z = onnx.Neg(%y) : tensor<*xf32>
  return %z : tensor<*xf32>
}
