// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @few_rows(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[X1_LIFTED:.*]] = onnx.Unsqueeze(%x1, %[[AXES]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X2_LIFTED:.*]] = onnx.Unsqueeze(%x2, %[[AXES2]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[X1_LIFTED]], %[[X2_LIFTED]])
// CHECK:       %[[AXES3:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %y = onnx.ReduceL2(%[[DIFFERENCE]], %[[AXES3]]) {keepdims = 0} : tensor<4x25xf32>
func.func @few_rows(%x1: tensor<4x3xf32>, %x2: tensor<25x3xf32>) -> !prim.tensor {
  %y = aten.cdist(%x1, %x2) : !prim.tensor
  return %y : !prim.tensor
}

// Beyond 25 rows, a matrix product spares the tensor of all differences. Its terms cancel, so it is in f64.
// CHECK-LABEL: @many_rows(
// CHECK:       %[[X1_F64:.*]] = onnx.Cast(%x1) {to = 11} : tensor<4x3xf64>
// CHECK:       %[[X2_F64:.*]] = onnx.Cast(%x2) {to = 11} : tensor<26x3xf64>
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[X2_F64]]) {perm = [1, 0]}
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X1_F64]], %[[X1_F64]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[TRANSPOSED]], %[[TRANSPOSED]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TOTAL2:.*]] = onnx.ReduceSum(%[[PRODUCT2]], %[[AXES2]]) {keepdims = 1}
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[TOTAL]], %[[TOTAL2]])
// CHECK:       %[[PRODUCT3:.*]] = onnx.MatMul(%[[X1_F64]], %[[TRANSPOSED]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[PRODUCT4:.*]] = onnx.Mul(%[[PRODUCT3]], %[[TWO]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[SUM]], %[[PRODUCT4]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[DIFFERENCE]], %[[ZERO]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[ZERO]], %[[DIFFERENCE]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[CHOSEN]])
// CHECK:       %y = onnx.Cast(%[[ROOT]]) {to = 1} : tensor<4x26xf32>
func.func @many_rows(%x1: tensor<4x3xf32>, %x2: tensor<26x3xf32>) -> !prim.tensor {
  %y = aten.cdist(%x1, %x2) : !prim.tensor
  return %y : !prim.tensor
}

// Only the Euclidean distance can be had that way.
// CHECK-LABEL: @many_rows_manhattan(
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%{{.*}}, %{{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %y = onnx.ReduceL1(%[[DIFFERENCE]], %[[AXES]]) {keepdims = 0} : tensor<4x26xf32>
func.func @many_rows_manhattan(%x1: tensor<4x3xf32>, %x2: tensor<26x3xf32>) -> !prim.tensor {
  %p = prim.constant 1.0 : !prim.float
  %y = aten.cdist(%x1, %x2, %p) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @pdist(
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<bool[3,3] [false, true, true, false, false, true, false, false, false]>
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[VALUE]])
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[INDICES2:.*]] = onnx.Gather(%[[PLACES]], %[[INDICES]]) : tensor<?xi64>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES2]]) : tensor<?x5xf32>
// CHECK:       %[[INDICES3:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[INDICES4:.*]] = onnx.Gather(%[[PLACES]], %[[INDICES3]]) : tensor<?xi64>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%x, %[[INDICES4]]) : tensor<?x5xf32>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[PICKED]], %[[PICKED2]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.ReduceL2(%[[DIFFERENCE]], %[[AXES]]) {keepdims = 0} : tensor<3xf32>
func.func @pdist(%x: tensor<3x5xf32>) -> !prim.tensor {
  %y = aten.pdist(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4x3xf32>, %other: tensor<4x2xf32>, %row: tensor<3xf32>) {
  // expected-error @+1 {{expected rows of one length}}
  %0 = aten.cdist(%x, %other) : !prim.tensor
  %p = prim.constant -1.0 : !prim.float
  // expected-error @+1 {{'p' must not be negative}}
  %1 = aten.cdist(%x, %x, %p) : !prim.tensor
  // expected-error @+1 {{expected a matrix}}
  %2 = aten.pdist(%row) : !prim.tensor
  return
}
