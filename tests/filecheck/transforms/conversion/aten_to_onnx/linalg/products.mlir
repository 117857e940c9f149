// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @matmul(
// CHECK:       %z = onnx.MatMul(%x, %y) : tensor<2x3x5xf32>
func.func @matmul(%x: tensor<2x3x4xf32>, %y: tensor<4x5xf32>) -> !prim.tensor {
  %z = aten.matmul(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @mv(
// CHECK:       %y = onnx.MatMul(%x, %v) : tensor<3xf32>
func.func @mv(%x: tensor<3x4xf32>, %v: tensor<4xf32>) -> !prim.tensor {
  %y = aten.mv(%x, %v) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @mm_in_wider_type(
// CHECK:       %[[X_F32:.*]] = onnx.Cast(%x) {to = 1} : tensor<3x4xf32>
// CHECK:       %[[Y_F32:.*]] = onnx.Cast(%y) {to = 1} : tensor<4x5xf32>
// CHECK:       %z = onnx.MatMul(%[[X_F32]], %[[Y_F32]]) : tensor<3x5xf32>
func.func @mm_in_wider_type(%x: tensor<3x4xf16>, %y: tensor<4x5xf16>) -> !prim.tensor {
  %f32 = prim.constant 6 : !prim.int
  %z = aten.mm.dtype(%x, %y, %f32) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @int_mm(
// CHECK:       %z = onnx.MatMulInteger(%x, %y) : tensor<3x5xi32>
func.func @int_mm(%x: tensor<3x4xi8>, %y: tensor<4x5xi8>) -> !prim.tensor {
  %z = aten._int_mm(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @int8_weight_mm(
// CHECK:       %[[LEVELS:.*]] = onnx.Cast({{.*}}) {to = 1} : tensor<4x5xf32>
// CHECK:       %[[SUMS:.*]] = onnx.MatMul(%x, %[[LEVELS]])
// CHECK:       %z = onnx.Mul(%[[SUMS]], %scales) : tensor<3x5xf32>
func.func @int8_weight_mm(%x: tensor<3x4xf32>, %w: tensor<5x4xi8>, %scales: tensor<5xf32>) -> !prim.tensor {
  %z = aten._weight_int8pack_mm(%x, %w, %scales) : !prim.tensor
  return %z : !prim.tensor
}

// Each run of rows meets its own matrix.
// CHECK-LABEL: @grouped_mm(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[END:.*]] = onnx.Gather(%{{.*}}, %[[INDICES]]) : tensor<i64>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[BOUNDS:.*]] = onnx.Unsqueeze(%[[END]], %[[ZEROS]])
// CHECK:       %[[FIRST_ROWS:.*]] = onnx.Slice(%x, %[[ZEROS]], %[[BOUNDS]], %[[ZEROS]])
// CHECK:       %[[FIRST_MATRIX:.*]] = onnx.Gather(%experts, %[[INDICES]]) : tensor<4x8xf32>
// CHECK:       %[[FIRST:.*]] = onnx.MatMul(%[[FIRST_ROWS]], %[[FIRST_MATRIX]])
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[OTHER_ROWS:.*]] = onnx.Slice(%x, %[[BOUNDS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[OTHER_MATRIX:.*]] = onnx.Gather(%experts, %[[INDICES2]]) : tensor<4x8xf32>
// CHECK:       %[[OTHERS:.*]] = onnx.MatMul(%[[OTHER_ROWS]], %[[OTHER_MATRIX]])
// CHECK:       %y = onnx.Concat(%[[FIRST]], %[[OTHERS]]) {axis = 0} : tensor<6x8xf32>
func.func @grouped_mm(%x: tensor<6x4xf32>, %experts: tensor<2x4x8xf32>, %ends: tensor<2xi32>) -> !prim.tensor {
  %y = aten._grouped_mm(%x, %experts, %ends) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @linear(
// CHECK:       %y = onnx.Gemm(%x, %weight, %bias) {transB = 1} : tensor<2x4xf32>
func.func @linear(%x: tensor<2x3xf32>, %weight: tensor<4x3xf32>, %bias: tensor<4xf32>) -> !prim.tensor {
  %y = aten.linear(%x, %weight, %bias) : !prim.tensor
  return %y : !prim.tensor
}

// Gemm takes only matrices.
// CHECK-LABEL: @linear_on_sequences(
// CHECK:       %[[WEIGHT_T:.*]] = onnx.Transpose(%weight) {perm = [1, 0]}
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%x, %[[WEIGHT_T]])
// CHECK:       %y = onnx.Add(%[[PRODUCT]], %bias) : tensor<2x5x4xf32>
func.func @linear_on_sequences(%x: tensor<2x5x3xf32>, %weight: tensor<4x3xf32>, %bias: tensor<4xf32>) -> !prim.tensor {
  %y = aten.linear(%x, %weight, %bias) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @addmm(
// CHECK:       %z = onnx.Gemm(%x, %y, %bias) {alpha = 2.0, beta = 0.5} : tensor<3x5xf32>
func.func @addmm(%bias: tensor<5xf32>, %x: tensor<3x4xf32>, %y: tensor<4x5xf32>) -> !prim.tensor {
  %beta = prim.constant 0.5 : !prim.float
  %alpha = prim.constant 2.0 : !prim.float
  %z = aten.addmm(%bias, %x, %y, %beta, %alpha) : !prim.tensor
  return %z : !prim.tensor
}

// With a beta of 0, not even a NaN in the bias shows.
// CHECK-LABEL: @addmm_without_bias(
// CHECK:       %z = onnx.Gemm(%x, %y) {beta = 0.0} : tensor<3x5xf32>
func.func @addmm_without_bias(%bias: tensor<5xf32>, %x: tensor<3x4xf32>, %y: tensor<4x5xf32>) -> !prim.tensor {
  %beta = prim.constant 0 : !prim.int
  %z = aten.addmm(%bias, %x, %y, %beta) : !prim.tensor
  return %z : !prim.tensor
}

// The factors of Gemm are f32 attributes.
// CHECK-LABEL: @addmm_in_f64(
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%x, %y)
// CHECK:       %[[ALPHA:.*]] = onnx.Constant #prim.dense<f64[] [0.3]>
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[PRODUCT]], %[[ALPHA]])
// CHECK:       %[[BETA:.*]] = onnx.Constant #prim.dense<f64[] [0.1]>
// CHECK:       %[[PRODUCT3:.*]] = onnx.Mul(%bias, %[[BETA]])
// CHECK:       %z = onnx.Add(%[[PRODUCT2]], %[[PRODUCT3]]) : tensor<3x5xf64>
func.func @addmm_in_f64(%bias: tensor<5xf64>, %x: tensor<3x4xf64>, %y: tensor<4x5xf64>) -> !prim.tensor {
  %beta = prim.constant 0.1 : !prim.float
  %alpha = prim.constant 0.3 : !prim.float
  %z = aten.addmm(%bias, %x, %y, %beta, %alpha) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @tensordot(
// CHECK:       %z = onnx.Einsum(%x, %y) {equation = "abc,cdb->ad"} : tensor<2x5xf32>
func.func @tensordot(%x: tensor<2x3x4xf32>, %y: tensor<4x5x3xf32>) -> !prim.tensor {
  %dims_self = prim.constant [1, 2] : !prim.list<!prim.int>
  %dims_other = prim.constant [2, 0] : !prim.list<!prim.int>
  %z = aten.tensordot(%x, %y, %dims_self, %dims_other) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @trilinear(
// CHECK:       %z = onnx.Einsum(%x, %weight, %y) {equation = "ab,cbd,ad->ac"} : tensor<2x5xf32>
func.func @trilinear(%x: tensor<2x3xf32>, %weight: tensor<5x3x4xf32>, %y: tensor<2x4xf32>) -> !prim.tensor {
  %expand1 = prim.constant [1, 3] : !prim.list<!prim.int>
  %expand2 = prim.constant [0] : !prim.list<!prim.int>
  %expand3 = prim.constant [1, 2] : !prim.list<!prim.int>
  %sumdim = prim.constant [2, 3] : !prim.list<!prim.int>
  %z = aten._trilinear(%x, %weight, %y, %expand1, %expand2, %expand3, %sumdim) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @addmm_of_integers(
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%x, %y)
// CHECK:       %z = onnx.Add(%[[PRODUCT]], %bias) : tensor<3x5xi64>
func.func @addmm_of_integers(%bias: tensor<5xi64>, %x: tensor<3x4xi64>, %y: tensor<4x5xi64>) -> !prim.tensor {
  %z = aten.addmm(%bias, %x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// -----

func.func @refused(%batch: tensor<2x3x4xf32>, %x: tensor<4x5xf32>, %weight: tensor<2x3xf32>) {
  // expected-error @+1 {{'self' must be a 2-d tensor}}
  %0 = aten.mm(%batch, %x) : !prim.tensor
  // expected-error @+1 {{the input has 5 features, but the layer takes 3}}
  %1 = aten.linear(%x, %weight) : !prim.tensor
  return
}
