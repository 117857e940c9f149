// RUN: torchdown-opt %s -p onnx-canonicalize,onnx-dce | filecheck %s

// CHECK-LABEL: @transposes
// CHECK-NEXT: %b = onnx.Transpose(%x) {perm = [2, 0, 1], scope = "Net/B[b]"}
// CHECK-NEXT: return %b, %x
func.func @transposes(%x: tensor<2x3x4xf32>) -> (tensor<4x2x3xf32>, tensor<2x3x4xf32>) {
  %a = onnx.Transpose(%x) {perm = [1, 2, 0], scope = "Net/A[a]"} : tensor<3x4x2xf32>
  %b = onnx.Transpose(%a) {perm = [1, 2, 0], scope = "Net/B[b]"} : tensor<4x2x3xf32>
  %c = onnx.Transpose(%b) {perm = [1, 2, 0]} : tensor<2x3x4xf32>
  return %b, %c : tensor<4x2x3xf32>, tensor<2x3x4xf32>
}

// CHECK-LABEL: @constant_targets
// CHECK-NEXT: #prim.dense<i64[3] [0, 2, 3]>
// CHECK-NEXT: onnx.Reshape(%x, %{{.*}}) :
// CHECK-NEXT: #prim.dense<i64[2] [-1, 3]>
// CHECK-NEXT: onnx.Reshape(%x, %{{.*}}) :
func.func @constant_targets(%x: tensor<?x6xf32, ["n", ""]>, %s: tensor<3xi64>, %t: tensor<2xi64>) -> (tensor<?x2x3xf32, ["n", "", ""]>, tensor<?x3xf32, ["2*n", ""]>) {
  %a = onnx.Reshape(%x, %s) {allowzero = 1} : tensor<?x2x3xf32, ["n", "", ""]>
  %b = onnx.Reshape(%a, %t) {allowzero = 1} : tensor<?x3xf32, ["2*n", ""]>
  return %a, %b : tensor<?x2x3xf32, ["n", "", ""]>, tensor<?x3xf32, ["2*n", ""]>
}

// [0, -1] would fail where n is 0.
// CHECK-LABEL: @target_of_a_tensor_that_may_be_empty
// CHECK-NEXT: onnx.Reshape(%x, %s) {allowzero = 1}
func.func @target_of_a_tensor_that_may_be_empty(%x: tensor<?x?x2xf32, ["n", "m", ""]>, %s: tensor<2xi64>) -> tensor<?x?xf32, ["n", "2*m"]> {
  %y = onnx.Reshape(%x, %s) {allowzero = 1} : tensor<?x?xf32, ["n", "2*m"]>
  return %y : tensor<?x?xf32, ["n", "2*m"]>
}

// CHECK-LABEL: @no_ops
// CHECK-NEXT: return %x
func.func @no_ops(%x: tensor<4xi32>, %s: tensor<1xi64>) -> tensor<4xi32> {
  %one = onnx.Constant #prim.dense<i32[] [1]> : tensor<i32>
  %a = onnx.Expand(%x, %s) : tensor<4xi32>
  %b = onnx.Slice(%a, %s, %s) : tensor<4xi32>
  %c = onnx.Cast(%b) {to = 7} : tensor<4xi64>
  %d = onnx.Cast(%c) {to = 6} : tensor<4xi32>
  %e = onnx.Mul(%one, %d) : tensor<4xi32>
  %f = onnx.Concat(%e) {axis = 0} : tensor<4xi32>
  %g = onnx.Identity(%f) : tensor<4xi32>
  return %g : tensor<4xi32>
}

// Rounding, the sign of zero, broadcasting and reversal all matter.
// CHECK-LABEL: @only_seem_to_do_nothing
// CHECK-COUNT-2: onnx.Cast
// CHECK: onnx.Add
// CHECK: onnx.Slice
// CHECK: onnx.Mul
func.func @only_seem_to_do_nothing(%x: tensor<2xf32>, %s: tensor<1xi64>) -> tensor<1x2xf32> {
  %zero = onnx.Constant #prim.dense<f32[] [0.0]> : tensor<f32>
  %ones = onnx.Constant #prim.dense<f32[1,1] [1.0]> : tensor<1x1xf32>
  %back = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %a = onnx.Cast(%x) {to = 10} : tensor<2xf16>
  %b = onnx.Cast(%a) {to = 1} : tensor<2xf32>
  %c = onnx.Add(%b, %zero) : tensor<2xf32>
  %d = onnx.Slice(%c, %back, %s, %back, %back) : tensor<2xf32>
  %e = onnx.Mul(%d, %ones) : tensor<1x2xf32>
  return %e : tensor<1x2xf32>
}

// CHECK-LABEL: @broadcasting
// CHECK-NEXT: %wide = onnx.Expand
// CHECK-NEXT: onnx.Add(%x, %row)
// CHECK-NEXT: onnx.Add(%row, %wide)
func.func @broadcasting(%x: tensor<2x3xf32>, %row: tensor<3xf32>, %s: tensor<2xi64>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %wide = onnx.Expand(%row, %s) : tensor<2x3xf32>
  %a = onnx.Add(%x, %wide) : tensor<2x3xf32>
  %b = onnx.Add(%row, %wide) : tensor<2x3xf32>
  return %a, %b : tensor<2x3xf32>, tensor<2x3xf32>
}
