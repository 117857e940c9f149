// RUN: torchdown-opt %s -p 'onnx-legalize{opset=13}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @low_bits
func.func @low_bits(%x: tensor<4xi32>) -> tensor<4xi32> {
  // CHECK: %[[SIXTEEN:.*]] = onnx.Constant #prim.dense<i32[] [16]>
  // CHECK: %y = onnx.Mod(%x, %[[SIXTEEN]])
  %mask = onnx.Constant #prim.dense<i32[] [15]> : tensor<i32>
  %y = onnx.BitwiseAnd(%mask, %x) : tensor<4xi32>
  return %y : tensor<4xi32>
}

// The one has a gap, and one more than the other is no i8.
// CHECK-LABEL: @other_masks
func.func @other_masks(%x: tensor<4xi8>) -> tensor<4xi8> {
  // CHECK-COUNT-2: onnx.MatMul
  %gap = onnx.Constant #prim.dense<i8[] [5]> : tensor<i8>
  %all = onnx.Constant #prim.dense<i8[] [127]> : tensor<i8>
  %a = onnx.BitwiseAnd(%x, %gap) : tensor<4xi8>
  %y = onnx.BitwiseAnd(%a, %all) : tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @integer_to_integer
func.func @integer_to_integer(%x: tensor<4xi8>) -> tensor<4xui8> {
  // CHECK-NEXT: %y = onnx.Cast(%x) {to = 2}
  %y = onnx.BitCast(%x) {to = 2} : tensor<4xui8>
  return %y : tensor<4xui8>
}

// CHECK-LABEL: @integer_to_float
func.func @integer_to_float(%x: tensor<4xi16>) -> tensor<4xf16> {
  // CHECK: %[[POWERS:.*]] = onnx.Constant #prim.dense<f64[32] [6.103515625e-05, 6.103515625e-05, {{.*}}, 32768.0, inf]>
  // CHECK: onnx.Gather(%[[POWERS]],
  %y = onnx.BitCast(%x) {to = 10} : tensor<4xf16>
  return %y : tensor<4xf16>
}

// -----

func.func @float_to_integer(%x: tensor<4xf32>) -> tensor<4xi32> {
  // expected-error @+1 {{reading the bits of f32 as i32 needs opset 26 or later}}
  %y = onnx.BitCast(%x) {to = 6} : tensor<4xi32>
  return %y : tensor<4xi32>
}
