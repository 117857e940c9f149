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
