// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @parts(
// CHECK:       %real, %{{.*}} = builtin.unrealized_conversion_cast %z : tensor<2xcomplex<f32>> to tensor<2xf32>, tensor<2xf32>
// CHECK:       %{{.*}}, %imag = builtin.unrealized_conversion_cast %z : tensor<2xcomplex<f32>> to tensor<2xf32>, tensor<2xf32>
func.func @parts(%z: tensor<2xcomplex<f32>>) -> (!prim.tensor, !prim.tensor) {
  %real = aten.real(%z) : !prim.tensor
  %imag = aten.imag(%z) : !prim.tensor
  return %real, %imag : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @conj(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_IM_NEGATED:.*]] = onnx.Neg(%[[Z_IM]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[Z_RE]], %[[Z_IM_NEGATED]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @conj(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.conj(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @conj_of_real(
// CHECK:       return %x
func.func @conj_of_real(%x: tensor<2xf32>) -> !prim.tensor {
  %y = aten.conj(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @view_as_real(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[Z_RE_LIFTED:.*]] = onnx.Unsqueeze(%[[Z_RE]], %[[AXES]])
// CHECK:       %[[Z_IM_LIFTED:.*]] = onnx.Unsqueeze(%[[Z_IM]], %[[AXES]])
// CHECK:       %y = onnx.Concat(%[[Z_RE_LIFTED]], %[[Z_IM_LIFTED]]) {axis = -1} : tensor<3x2xf32>
func.func @view_as_real(%z: tensor<3xcomplex<f32>>) -> !prim.tensor {
  %y = aten.view_as_real(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @view_as_complex(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = -1}
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%x, %[[INDICES2]]) {axis = -1}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PICKED]], %[[PICKED2]] : tensor<3xf32>, tensor<3xf32> to tensor<3xcomplex<f32>>
func.func @view_as_complex(%x: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.view_as_complex(%x) : !prim.tensor
  return %y : !prim.tensor
}

// The parts broadcast.
// CHECK-LABEL: @complex(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[RE_EXPANDED:.*]] = onnx.Expand(%re, %[[SHAPE]])
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[2] [3, 1]>
// CHECK:       %[[IM_EXPANDED:.*]] = onnx.Expand(%im, %[[SHAPE2]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[RE_EXPANDED]], %[[IM_EXPANDED]] : tensor<3x2xf32>, tensor<3x2xf32> to tensor<3x2xcomplex<f32>>
func.func @complex(%re: tensor<3x1xf32>, %im: tensor<2xf32>) -> !prim.tensor {
  %y = aten.complex(%re, %im) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @polar(
// CHECK:       %[[ANGLE_COS:.*]] = onnx.Cos(%angle)
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%radius, %[[ANGLE_COS]])
// CHECK:       %[[ANGLE_SIN:.*]] = onnx.Sin(%angle)
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%radius, %[[ANGLE_SIN]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PRODUCT]], %[[PRODUCT2]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @polar(%radius: tensor<2xf32>, %angle: tensor<2xf32>) -> !prim.tensor {
  %y = aten.polar(%radius, %angle) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{expected a last dimension of size 2}}
  %0 = aten.view_as_complex(%x) : !prim.tensor
  return
}
