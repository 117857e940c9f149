// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @abs(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_ABS:.*]] = onnx.Abs(%[[Z_RE]])
// CHECK:       %[[Z_IM_ABS:.*]] = onnx.Abs(%[[Z_IM]])
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[Z_RE_ABS]], %[[Z_IM_ABS]])
// CHECK:       %[[MIN:.*]] = onnx.Min(%[[Z_RE_ABS]], %[[Z_IM_ABS]])
// CHECK:       onnx.Div(%[[MIN]], %[[MAX]])
// CHECK:       onnx.Sqrt(%{{.*}})
// CHECK:       return {{.*}} : tensor<2xf32>
func.func @abs(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.abs(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @angle(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_IM_ABS:.*]] = onnx.Abs(%[[Z_IM]])
// CHECK:       %[[Z_RE_ABS:.*]] = onnx.Abs(%[[Z_RE]])
// CHECK:       onnx.Div(%[[Z_IM_ABS]], %[[Z_RE_ABS]])
// CHECK:       onnx.Atan(%{{.*}})
// CHECK:       return {{.*}} : tensor<2xf32>
func.func @angle(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.angle(%z) : !prim.tensor
  return %y : !prim.tensor
}

// The direction of 0 is 0.
// CHECK-LABEL: @sgn(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%{{.*}}, %[[ZERO]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[ONE]], %{{.*}})
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[Z_RE]], %[[CHOSEN]])
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%[[Z_IM]], %[[CHOSEN]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[QUOTIENT]], %[[QUOTIENT2]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @sgn(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.sgn(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @by_real(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[Z_RE]], %x)
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%[[Z_IM]], %x)
// CHECK:       %y = builtin.unrealized_conversion_cast %[[QUOTIENT]], %[[QUOTIENT2]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @by_real(%z: tensor<2xcomplex<f32>>, %x: tensor<2xf32>) -> !prim.tensor {
  %y = aten.div.Tensor(%z, %x) : !prim.tensor
  return %y : !prim.tensor
}

// Dividing by the larger part first keeps the squares in range.
// CHECK-LABEL: @reciprocal(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_ABS:.*]] = onnx.Abs(%[[Z_RE]])
// CHECK:       %[[Z_IM_ABS:.*]] = onnx.Abs(%[[Z_IM]])
// CHECK:       %[[SCALE:.*]] = onnx.Max(%[[Z_RE_ABS]], %[[Z_IM_ABS]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_ZERO:.*]] = onnx.Equal(%[[SCALE]], %[[ZERO]])
// CHECK:       %[[RE_RATIO:.*]] = onnx.Div(%[[Z_RE]], %[[SCALE]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[C:.*]] = onnx.Where(%[[IS_ZERO]], %[[ONE]], %[[RE_RATIO]])
// CHECK:       %[[IM_RATIO:.*]] = onnx.Div(%[[Z_IM]], %[[SCALE]])
// CHECK:       %[[D:.*]] = onnx.Where(%[[IS_ZERO]], %[[ZERO]], %[[IM_RATIO]])
// CHECK:       %[[MINUS_D:.*]] = onnx.Neg(%[[D]])
// CHECK:       %[[TOP_RE:.*]] = onnx.Mul(%[[ONE]], %[[C]])
// CHECK:       %[[TOP_IM:.*]] = onnx.Mul(%[[ONE]], %[[MINUS_D]])
// CHECK:       %[[C_SQUARED:.*]] = onnx.Mul(%[[C]], %[[C]])
// CHECK:       %[[D_SQUARED:.*]] = onnx.Mul(%[[D]], %[[D]])
// CHECK:       %[[NORM:.*]] = onnx.Add(%[[C_SQUARED]], %[[D_SQUARED]])
// CHECK:       %[[UNSCALED_RE:.*]] = onnx.Div(%[[TOP_RE]], %[[NORM]])
// CHECK:       %[[RE:.*]] = onnx.Div(%[[UNSCALED_RE]], %[[SCALE]])
// CHECK:       %[[UNSCALED_IM:.*]] = onnx.Div(%[[TOP_IM]], %[[NORM]])
// CHECK:       %[[IM:.*]] = onnx.Div(%[[UNSCALED_IM]], %[[SCALE]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[RE]], %[[IM]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @reciprocal(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.reciprocal(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @square(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[RE_RE:.*]] = onnx.Mul(%[[Z_RE]], %[[Z_RE]])
// CHECK:       %[[RE_IM:.*]] = onnx.Mul(%[[Z_RE]], %[[Z_IM]])
// CHECK:       %[[IM_RE:.*]] = onnx.Mul(%[[Z_IM]], %[[Z_RE]])
// CHECK:       %[[IM:.*]] = onnx.Add(%[[RE_IM]], %[[IM_RE]])
// CHECK:       %[[IM_IM:.*]] = onnx.Mul(%[[Z_IM]], %[[Z_IM]])
// CHECK:       %[[RE:.*]] = onnx.Sub(%[[RE_RE]], %[[IM_IM]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[RE]], %[[IM]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @square(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.square(%z) : !prim.tensor
  return %y : !prim.tensor
}

// A real exponent has a real result, even where that overflows.
// CHECK-LABEL: @exp(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_EXP:.*]] = onnx.Exp(%[[Z_RE]])
// CHECK:       %[[Z_IM_COS:.*]] = onnx.Cos(%[[Z_IM]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[Z_RE_EXP]], %[[Z_IM_COS]])
// CHECK:       %[[Z_IM_SIN:.*]] = onnx.Sin(%[[Z_IM]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[Z_RE_EXP]], %[[Z_IM_SIN]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[Z_IM]], %[[ZERO]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[Z_IM]], %[[PRODUCT2]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PRODUCT]], %[[CHOSEN]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @exp(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.exp(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @log(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_ABS:.*]] = onnx.Abs(%[[Z_RE]])
// CHECK:       %[[Z_IM_ABS:.*]] = onnx.Abs(%[[Z_IM]])
// CHECK:       %[[LOG:.*]] = onnx.Log(%{{.*}})
// CHECK:       onnx.Div(%[[Z_IM_ABS]], %[[Z_RE_ABS]])
// CHECK:       onnx.Atan(%{{.*}})
// CHECK:       %y = builtin.unrealized_conversion_cast %[[LOG]], %{{.*}} : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @log(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.log(%z) : !prim.tensor
  return %y : !prim.tensor
}

// The larger part comes from the magnitude, without cancelling, and the other from a quotient.
// CHECK-LABEL: @sqrt(
// CHECK:       %[[Z_RE:.*]], %{{.*}} = builtin.unrealized_conversion_cast %z
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[HALF_SIZE:.*]] = onnx.Div(%{{.*}}, %[[TWO]])
// CHECK:       %[[HALF_RE:.*]] = onnx.Div(%{{.*}}, %[[TWO]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[HALF_SIZE]], %[[HALF_RE]])
// CHECK:       %[[LARGE:.*]] = onnx.Sqrt(%[[SUM]])
// CHECK:       %[[IS_ZERO:.*]] = onnx.Equal(%[[LARGE]], %[[ZERO]])
// CHECK:       %[[TWICE:.*]] = onnx.Mul(%[[LARGE]], %[[TWO]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%{{.*}}, %[[TWICE]])
// CHECK:       %[[SMALL:.*]] = onnx.Where(%[[IS_ZERO]], %[[ZERO]], %[[QUOTIENT]])
// CHECK:       %[[IS_LEFT:.*]] = onnx.Less(%[[Z_RE]], %[[ZERO]])
// CHECK:       %[[RE:.*]] = onnx.Where(%[[IS_LEFT]], %[[SMALL]], %[[LARGE]])
// CHECK:       %[[IM:.*]] = onnx.Where(%[[IS_LEFT]], %[[LARGE]], %[[SMALL]])
// CHECK:       onnx.Abs(%[[IM]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[RE]], %{{.*}} : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @sqrt(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.sqrt(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @sin(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_SIN:.*]] = onnx.Sin(%[[Z_RE]])
// CHECK:       %[[Z_IM_COSH:.*]] = onnx.Cosh(%[[Z_IM]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[Z_RE_SIN]], %[[Z_IM_COSH]])
// CHECK:       %[[Z_RE_COS:.*]] = onnx.Cos(%[[Z_RE]])
// CHECK:       %[[Z_IM_SINH:.*]] = onnx.Sinh(%[[Z_IM]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[Z_RE_COS]], %[[Z_IM_SINH]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PRODUCT]], %[[PRODUCT2]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @sin(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.sin(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cos(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_COS:.*]] = onnx.Cos(%[[Z_RE]])
// CHECK:       %[[Z_IM_COSH:.*]] = onnx.Cosh(%[[Z_IM]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[Z_RE_COS]], %[[Z_IM_COSH]])
// CHECK:       %[[Z_RE_SIN:.*]] = onnx.Sin(%[[Z_RE]])
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[Z_RE_SIN]])
// CHECK:       %[[Z_IM_SINH:.*]] = onnx.Sinh(%[[Z_IM]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[NEGATED]], %[[Z_IM_SINH]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PRODUCT]], %[[PRODUCT2]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @cos(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.cos(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @small_power(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[RE_RE:.*]] = onnx.Mul(%[[Z_RE]], %[[Z_RE]])
// CHECK:       %[[RE_IM:.*]] = onnx.Mul(%[[Z_RE]], %[[Z_IM]])
// CHECK:       %[[IM_RE:.*]] = onnx.Mul(%[[Z_IM]], %[[Z_RE]])
// CHECK:       %[[IM:.*]] = onnx.Add(%[[RE_IM]], %[[IM_RE]])
// CHECK:       %[[IM_IM:.*]] = onnx.Mul(%[[Z_IM]], %[[Z_IM]])
// CHECK:       %[[RE:.*]] = onnx.Sub(%[[RE_RE]], %[[IM_IM]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[RE]], %[[IM]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @small_power(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %exponent = prim.constant 2 : !prim.int
  %y = aten.pow.Tensor_Scalar(%z, %exponent) : !prim.tensor
  return %y : !prim.tensor
}

// exp(w * log(z)), but 1 where w is 0, and 0 where z is.
// CHECK-LABEL: @any_power(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[W_RE:.*]], %[[W_IM:.*]] = builtin.unrealized_conversion_cast %w
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       onnx.Log(%{{.*}})
// CHECK:       onnx.Exp(%{{.*}})
// CHECK:       %[[W_RE_ZERO:.*]] = onnx.Equal(%[[W_RE]], %[[ZERO]])
// CHECK:       %[[W_IM_ZERO:.*]] = onnx.Equal(%[[W_IM]], %[[ZERO]])
// CHECK:       %[[IS_ONE:.*]] = onnx.And(%[[W_RE_ZERO]], %[[W_IM_ZERO]])
// CHECK:       %[[Z_RE_ZERO:.*]] = onnx.Equal(%[[Z_RE]], %[[ZERO]])
// CHECK:       %[[Z_IM_ZERO:.*]] = onnx.Equal(%[[Z_IM]], %[[ZERO]])
// CHECK:       %[[Z_ZERO:.*]] = onnx.And(%[[Z_RE_ZERO]], %[[Z_IM_ZERO]])
// CHECK:       %[[W_POSITIVE:.*]] = onnx.Greater(%[[W_RE]], %[[ZERO]])
// CHECK:       %[[IS_ZERO:.*]] = onnx.And(%[[Z_ZERO]], %[[W_POSITIVE]])
// CHECK:       %[[ZEROED:.*]] = onnx.Where(%[[IS_ZERO]], %[[ZERO]], %{{.*}})
// CHECK:       %[[RE:.*]] = onnx.Where(%[[IS_ONE]], %[[ONE]], %[[ZEROED]])
// CHECK:       %[[IS_SPECIAL:.*]] = onnx.Or(%[[IS_ONE]], %[[IS_ZERO]])
// CHECK:       %[[IM:.*]] = onnx.Where(%[[IS_SPECIAL]], %[[ZERO]], %{{.*}})
// CHECK:       %y = builtin.unrealized_conversion_cast %[[RE]], %[[IM]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @any_power(%z: tensor<2xcomplex<f32>>, %w: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.pow.Tensor_Tensor(%z, %w) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @ne(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[W_RE:.*]], %[[W_IM:.*]] = builtin.unrealized_conversion_cast %w
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[Z_RE]], %[[W_RE]])
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%[[Z_IM]], %[[W_IM]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[IS_EQUAL]], %[[IS_EQUAL2]])
// CHECK:       %y = onnx.Not(%[[BOTH]]) : tensor<2xi1>
func.func @ne(%z: tensor<2xcomplex<f32>>, %w: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.ne.Tensor(%z, %w) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @isreal(
// CHECK:       %{{.*}}, %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %y = onnx.Equal(%[[Z_IM]], %[[ZERO]]) : tensor<2xi1>
func.func @isreal(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.isreal(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @isnan(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_IS_NAN:.*]] = onnx.IsNaN(%[[Z_RE]])
// CHECK:       %[[Z_IM_IS_NAN:.*]] = onnx.IsNaN(%[[Z_IM]])
// CHECK:       %y = onnx.Or(%[[Z_RE_IS_NAN]], %[[Z_IM_IS_NAN]]) : tensor<2xi1>
func.func @isnan(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.isnan(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @isfinite(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[Z_RE_ABS:.*]] = onnx.Abs(%[[Z_RE]])
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f32[] [inf]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[Z_RE_ABS]], %[[INF]])
// CHECK:       %[[Z_IM_ABS:.*]] = onnx.Abs(%[[Z_IM]])
// CHECK:       %[[IS_LESS2:.*]] = onnx.Less(%[[Z_IM_ABS]], %[[INF]])
// CHECK:       %y = onnx.And(%[[IS_LESS]], %[[IS_LESS2]]) : tensor<2xi1>
func.func @isfinite(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %y = aten.isfinite(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @norm_of_magnitudes(
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f32[] [inf]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %[[INF]], %{{.*}})
// CHECK:       %y = onnx.ReduceL1(%[[CHOSEN]]) {keepdims = 0} : tensor<f32>
func.func @norm_of_magnitudes(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %ord = prim.constant 1 : !prim.int
  %y = aten.linalg_vector_norm(%z, %ord) : !prim.tensor
  return %y : !prim.tensor
}

// A real tensor counts as having an imaginary part of 0.
// CHECK-LABEL: @equal_to_real(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[Z_RE]], %x)
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%[[Z_IM]], %[[ZEROS]])
// CHECK:       %y = onnx.And(%[[IS_EQUAL]], %[[IS_EQUAL2]]) : tensor<2xi1>
func.func @equal_to_real(%z: tensor<2xcomplex<f32>>, %x: tensor<2xf32>) -> !prim.tensor {
  %y = aten.eq.Tensor(%z, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%z: tensor<2x2xcomplex<f32>>) {
  %ord = prim.constant 2 : !prim.int
  // expected-error @+1 {{this norm of a complex tensor is not supported}}
  %0 = aten.linalg_matrix_norm(%z, %ord) : !prim.tensor
  return
}
