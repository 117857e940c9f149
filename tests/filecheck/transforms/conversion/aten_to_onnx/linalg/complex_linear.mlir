// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @on_each_part(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_T:.*]] = onnx.Transpose(%[[Z_RE]]) {perm = [1, 0]}
// CHECK:       %[[Z_IM_T:.*]] = onnx.Transpose(%[[Z_IM]]) {perm = [1, 0]}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[Z_RE_T]], %[[Z_IM_T]] : tensor<3x2xf32>, tensor<3x2xf32> to tensor<3x2xcomplex<f32>>
func.func @on_each_part(%z: tensor<2x3xcomplex<f32>>) -> !prim.tensor {
  %y = aten.t(%z) : !prim.tensor
  return %y : !prim.tensor
}

// A real number has no imaginary part to add.
// CHECK-LABEL: @plus_real_number(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[OTHER:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[Z_RE]], %[[OTHER]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[SUM2:.*]] = onnx.Add(%[[Z_IM]], %[[ZERO]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SUM]], %[[SUM2]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @plus_real_number(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %other = prim.constant 3.0 : !prim.float
  %y = aten.add.Scalar(%z, %other) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @from_real_part(
// CHECK:       %y = prim.constant 6
func.func @from_real_part(%z: tensor<2x3xcomplex<f32>>) -> !prim.int {
  %y = aten.numel(%z) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @real_factory(
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f32[2] [1.0, 1.0]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %y = builtin.unrealized_conversion_cast %[[ONES]], %[[ZEROS]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @real_factory(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.ones_like(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @product(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[W_RE:.*]], %[[W_IM:.*]] = builtin.unrealized_conversion_cast %w
// CHECK:       %[[RE_RE:.*]] = onnx.MatMul(%[[Z_RE]], %[[W_RE]])
// CHECK:       %[[RE_IM:.*]] = onnx.MatMul(%[[Z_RE]], %[[W_IM]])
// CHECK:       %[[IM_RE:.*]] = onnx.MatMul(%[[Z_IM]], %[[W_RE]])
// CHECK:       %[[IM:.*]] = onnx.Add(%[[RE_IM]], %[[IM_RE]])
// CHECK:       %[[IM_IM:.*]] = onnx.MatMul(%[[Z_IM]], %[[W_IM]])
// CHECK:       %[[RE:.*]] = onnx.Sub(%[[RE_RE]], %[[IM_IM]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[RE]], %[[IM]] : tensor<2x4xf32>, tensor<2x4xf32> to tensor<2x4xcomplex<f32>>
func.func @product(%z: tensor<2x3xcomplex<f32>>, %w: tensor<3x4xcomplex<f32>>) -> !prim.tensor {
  %y = aten.mm(%z, %w) : !prim.tensor
  return %y : !prim.tensor
}

// The first factor is conjugated.
// CHECK-LABEL: @vdot(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[W_RE:.*]], %[[W_IM:.*]] = builtin.unrealized_conversion_cast %w
// CHECK:       %[[Z_IM_NEGATED:.*]] = onnx.Neg(%[[Z_IM]])
// CHECK:       %[[RE_RE:.*]] = onnx.MatMul(%[[Z_RE]], %[[W_RE]])
// CHECK:       %[[RE_IM:.*]] = onnx.MatMul(%[[Z_RE]], %[[W_IM]])
// CHECK:       %[[IM_RE:.*]] = onnx.MatMul(%[[Z_IM_NEGATED]], %[[W_RE]])
// CHECK:       %[[IM:.*]] = onnx.Add(%[[RE_IM]], %[[IM_RE]])
// CHECK:       %[[IM_IM:.*]] = onnx.MatMul(%[[Z_IM_NEGATED]], %[[W_IM]])
// CHECK:       %[[RE:.*]] = onnx.Sub(%[[RE_RE]], %[[IM_IM]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[RE]], %[[IM]] : tensor<f32>, tensor<f32> to tensor<complex<f32>>
func.func @vdot(%z: tensor<3xcomplex<f32>>, %w: tensor<3xcomplex<f32>>) -> !prim.tensor {
  %y = aten.vdot(%z, %w) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @linear(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[W_RE:.*]], %[[W_IM:.*]] = builtin.unrealized_conversion_cast %w
// CHECK:       %[[BIAS_RE:.*]], %[[BIAS_IM:.*]] = builtin.unrealized_conversion_cast %bias
// CHECK:       %[[W_RE_T:.*]] = onnx.Transpose(%[[W_RE]]) {perm = [1, 0]}
// CHECK:       %[[W_IM_T:.*]] = onnx.Transpose(%[[W_IM]]) {perm = [1, 0]}
// CHECK:       %[[RE_RE:.*]] = onnx.MatMul(%[[Z_RE]], %[[W_RE_T]])
// CHECK:       %[[RE_IM:.*]] = onnx.MatMul(%[[Z_RE]], %[[W_IM_T]])
// CHECK:       %[[IM_RE:.*]] = onnx.MatMul(%[[Z_IM]], %[[W_RE_T]])
// CHECK:       %[[IM:.*]] = onnx.Add(%[[RE_IM]], %[[IM_RE]])
// CHECK:       %[[IM_IM:.*]] = onnx.MatMul(%[[Z_IM]], %[[W_IM_T]])
// CHECK:       %[[RE:.*]] = onnx.Sub(%[[RE_RE]], %[[IM_IM]])
// CHECK:       %[[SHIFTED_RE:.*]] = onnx.Add(%[[RE]], %[[BIAS_RE]])
// CHECK:       %[[SHIFTED_IM:.*]] = onnx.Add(%[[IM]], %[[BIAS_IM]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SHIFTED_RE]], %[[SHIFTED_IM]] : tensor<2x4xf32>, tensor<2x4xf32> to tensor<2x4xcomplex<f32>>
func.func @linear(
    %z: tensor<2x3xcomplex<f32>>, %w: tensor<4x3xcomplex<f32>>, %bias: tensor<4xcomplex<f32>>
) -> !prim.tensor {
  %y = aten.linear(%z, %w, %bias) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @adjoint(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_T:.*]] = onnx.Transpose(%[[Z_RE]]) {perm = [1, 0]}
// CHECK:       %[[Z_IM_T:.*]] = onnx.Transpose(%[[Z_IM]]) {perm = [1, 0]}
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[Z_IM_T]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[Z_RE_T]], %[[NEGATED]] : tensor<3x2xf32>, tensor<3x2xf32> to tensor<3x2xcomplex<f32>>
func.func @adjoint(%z: tensor<2x3xcomplex<f32>>) -> !prim.tensor {
  %y = aten.adjoint(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @to_complex(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %y = builtin.unrealized_conversion_cast %x, %[[ZEROS]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @to_complex(%x: tensor<2xf32>) -> !prim.tensor {
  %c64 = prim.constant 9 : !prim.int
  %y = aten.to.dtype(%x, %c64) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @to_bool(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_BOOL:.*]] = onnx.Cast(%[[Z_RE]]) {to = 9} : tensor<2xi1>
// CHECK:       %[[Z_IM_BOOL:.*]] = onnx.Cast(%[[Z_IM]]) {to = 9} : tensor<2xi1>
// CHECK:       %y = onnx.Or(%[[Z_RE_BOOL]], %[[Z_IM_BOOL]]) : tensor<2xi1>
func.func @to_bool(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %bool = prim.constant 11 : !prim.int
  %y = aten.to.dtype(%z, %bool) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @to_real(
// CHECK:       %[[Z_RE:.*]], %{{.*}} = builtin.unrealized_conversion_cast %z
// CHECK:       %y = onnx.Cast(%[[Z_RE]]) {to = 11} : tensor<2xf64>
func.func @to_real(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %f64 = prim.constant 7 : !prim.int
  %y = aten.to.dtype(%z, %f64) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @list_operand(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[W_RE:.*]], %[[W_IM:.*]] = builtin.unrealized_conversion_cast %w
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[Z_RE]], %[[W_RE]]) {axis = 0}
// CHECK:       %[[JOINED2:.*]] = onnx.Concat(%[[Z_IM]], %[[W_IM]]) {axis = 0}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[JOINED]], %[[JOINED2]] : tensor<5xf32>, tensor<5xf32> to tensor<5xcomplex<f32>>
func.func @list_operand(%z: tensor<2xcomplex<f32>>, %w: tensor<3xcomplex<f32>>) -> !prim.tensor {
  %tensors = prim.list(%z, %w) : !prim.list<!prim.tensor>
  %y = aten.cat(%tensors) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @complex_dtype(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %y = builtin.unrealized_conversion_cast %[[ZEROS]], %[[ZEROS]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @complex_dtype() -> !prim.tensor {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %c64 = prim.constant 9 : !prim.int
  %y = aten.zeros(%size, %c64) : !prim.tensor
  return %y : !prim.tensor
}

// The tensor that is written decides the type.
// CHECK-LABEL: @copy_into_real(
// CHECK:       %y, %{{.*}} = builtin.unrealized_conversion_cast %z : tensor<2xcomplex<f32>> to tensor<2xf32>, tensor<2xf32>
func.func @copy_into_real(%x: tensor<2xf32>, %z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.copy(%x, %z) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%z: tensor<2xcomplex<f32>>, %open: tensor<?xcomplex<f32>>) {
  %f32 = prim.constant 6 : !prim.int
  // expected-error @+1 {{cannot reinterpret complex numbers}}
  %0 = aten.view.dtype(%z, %f32) : !prim.tensor
  %alpha = prim.constant [0.0, 2.0] : !prim.complex
  // expected-error @+1 {{its argument 'alpha' must be real}}
  %1 = aten.add.Tensor(%z, %z, %alpha) : !prim.tensor
  %split_size = prim.constant 2 : !prim.int
  // expected-error @+1 {{the number of complex pieces must be known when converting}}
  %2 = aten.split.Tensor(%open, %split_size) : !prim.list<!prim.tensor>
  return
}
