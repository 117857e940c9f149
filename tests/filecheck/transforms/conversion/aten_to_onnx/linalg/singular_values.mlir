// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The default tolerance is the longer side times the epsilon of f32, relative to the largest value.
// CHECK-LABEL: @matrix_rank(
// CHECK:       %[[LARGEST:.*]] = onnx.Slice(%[[VALUES:[0-9]+]], {{.*}} : tensor<1xf64>
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[1] [3.5762786865234375e-07]>
// CHECK:       %[[RELATIVE:.*]] = onnx.Mul(%[[FACTOR]], %[[LARGEST]])
// CHECK:       %[[CUTOFF:.*]] = onnx.Max(%{{.*}}, %[[RELATIVE]])
// CHECK:       onnx.Greater(%[[VALUES]], %[[CUTOFF]])
// CHECK:       return {{.*}} : tensor<i64>
func.func @matrix_rank(%a: tensor<3x2xf32>) -> !prim.tensor {
  %y = aten.linalg_matrix_rank.atol_rtol_float(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @rank_above_tolerance(
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f64[1] [0.25]>
// CHECK:       %[[CUTOFF:.*]] = onnx.Max(%[[BOUND]], %{{.*}})
// CHECK:       onnx.Greater(%{{.*}}, %[[CUTOFF]])
func.func @rank_above_tolerance(%a: tensor<3x2xf32>) -> !prim.tensor {
  %tol = prim.constant 0.25 : !prim.float
  %y = aten.linalg_matrix_rank(%a, %tol) : !prim.tensor
  return %y : !prim.tensor
}

// Values up to the cutoff count as 0, and the others are inverted.
// CHECK-LABEL: @pinv(
// CHECK:       %[[ATOL:.*]] = onnx.Constant #prim.dense<f64[1] [0.25]>
// CHECK:       %[[CUTOFF:.*]] = onnx.Max(%[[ATOL]], %{{.*}})
// CHECK:       %[[GOES:.*]] = onnx.LessOrEqual(%[[VALUES:.*]], %[[CUTOFF]])
// CHECK:       %[[INVERTED:.*]] = onnx.Div(%{{.*}}, %[[VALUES]])
// CHECK:       onnx.Where(%[[GOES]], %{{.*}}, %[[INVERTED]])
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(
// CHECK:       %y = onnx.Cast(%[[PRODUCT]]) {to = 1} : tensor<2x3xf32>
func.func @pinv(%a: tensor<3x2xf32>) -> !prim.tensor {
  %atol = prim.constant 0.25 : !prim.float
  %y = aten.linalg_pinv.atol_rtol_float(%a, %atol) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @pinverse(
// CHECK:       %[[LARGEST:.*]] = onnx.Slice({{.*}} : tensor<1xf64>
// CHECK:       %[[RCOND:.*]] = onnx.Constant #prim.dense<f64[1] [0.25]>
// CHECK:       onnx.Mul(%[[RCOND]], %[[LARGEST]])
// CHECK:       return {{.*}} : tensor<3x2xf32>
func.func @pinverse(%a: tensor<2x3xf32>) -> !prim.tensor {
  %rcond = prim.constant 0.25 : !prim.float
  %y = aten.pinverse(%a, %rcond) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @norm_of_vector(
// CHECK:       %y = onnx.ReduceL1(%x) {keepdims = 0} : tensor<f32>
func.func @norm_of_vector(%x: tensor<3xf32>) -> !prim.tensor {
  %ord = prim.constant 1 : !prim.int
  %y = aten.linalg_norm(%x, %ord) : !prim.tensor
  return %y : !prim.tensor
}
