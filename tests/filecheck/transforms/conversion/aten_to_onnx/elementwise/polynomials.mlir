// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// The loop runs up to the highest degree, and each element stops at its own.
// CHECK-LABEL: @chebyshev_polynomial_t(
// CHECK:       %[[N_I64:.*]] = onnx.Cast(%n) {to = 7} : tensor<4xi64>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[N_I64]], %[[ZERO]])
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%x, %[[ZERO2]])
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[N_I64]], %[[ZERO]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[IS_EQUAL]]) {to = 1} : tensor<4xf32>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_GREATER]], %[[SUM]], %[[AS_F32]])
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[N_I64]]) {keepdims = 0}
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[LARGEST]], %[[ONE]])
// CHECK:       %[[TRIPS:.*]] = onnx.Sub(%[[MAX]], %[[ONE]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 1.0, 1.0]>
// CHECK:       %{{.*}}, %y = onnx.Loop(%[[TRIPS]], %[[GO]], %[[ONES]], %[[CHOSEN]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}}, %[[CARRIED2:[0-9]+]]: {{.*}})
// CHECK:         %[[SUM2:.*]] = onnx.Add(%[[TRIP]], %[[ONE]])
// CHECK:         %[[IS_LESS:.*]] = onnx.Less(%[[SUM2]], %[[N_I64]])
// CHECK:         %[[PRODUCT:.*]] = onnx.Mul(%x, %[[TWO]])
// CHECK:         %[[PRODUCT2:.*]] = onnx.Mul(%[[PRODUCT]], %[[CARRIED2]])
// CHECK:         %[[DIFFERENCE:.*]] = onnx.Sub(%[[PRODUCT2]], %[[CARRIED]])
// CHECK:         %[[CHOSEN2:.*]] = onnx.Where(%[[IS_LESS]], %[[DIFFERENCE]], %[[CARRIED2]])
// CHECK:         onnx.Yield(%[[GOING]], %[[CARRIED2]], %[[CHOSEN2]])
func.func @chebyshev_polynomial_t(%x: tensor<4xf32>, %n: tensor<4xf32>) -> !prim.tensor {
  %y = aten.special_chebyshev_polynomial_t(%x, %n) : !prim.tensor
  return %y : !prim.tensor
}

// The argument is 2x - 1, and the first polynomial twice that plus 1.
// CHECK-LABEL: @shifted_chebyshev_polynomial_w(
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[TWO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[PRODUCT]], %[[ONE]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[TWO]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT2]], %[[ONE]])
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       onnx.Where(%[[MASK]], %[[SUM]], %[[ZERO]])
// CHECK:       return {{.*}} : tensor<4xf32>
func.func @shifted_chebyshev_polynomial_w(%x: tensor<4xf32>) -> !prim.tensor {
  %n = prim.constant 3 : !prim.int
  %y = aten.special_shifted_chebyshev_polynomial_w.n_scalar(%x, %n) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @hermite_polynomial_he(
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[N:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 1.0, 1.0]>
// CHECK:       %{{.*}}, %y = onnx.Loop(%[[TRIPS]], %[[GO]], %[[ONES]], %{{.*}})
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}}, %[[CARRIED2:[0-9]+]]: {{.*}})
// CHECK:         %[[SUM:.*]] = onnx.Add(%[[TRIP]], %[[ONE]])
// CHECK:         %[[IS_LESS:.*]] = onnx.Less(%[[SUM]], %[[N]])
// CHECK:         %[[AS_F32:.*]] = onnx.Cast(%[[SUM]]) {to = 1} : tensor<f32>
// CHECK:         %[[PRODUCT:.*]] = onnx.Mul(%x, %[[CARRIED2]])
// CHECK:         %[[PRODUCT2:.*]] = onnx.Mul(%[[AS_F32]], %[[CARRIED]])
// CHECK:         %[[DIFFERENCE:.*]] = onnx.Sub(%[[PRODUCT]], %[[PRODUCT2]])
// CHECK:         %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[DIFFERENCE]], %[[CARRIED2]])
// CHECK:         onnx.Yield(%[[GOING]], %[[CARRIED2]], %[[CHOSEN]])
func.func @hermite_polynomial_he(%x: tensor<4xf32>) -> !prim.tensor {
  %n = prim.constant 3 : !prim.int
  %y = aten.special_hermite_polynomial_he.n_scalar(%x, %n) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @legendre_polynomial_p(
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[N:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 1.0, 1.0]>
// CHECK:       %{{.*}}, %y = onnx.Loop(%[[TRIPS]], %[[GO]], %[[ONES]], %{{.*}})
// CHECK:       ^bb{{.*}}(%{{.*}}: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}}, %[[CARRIED2:[0-9]+]]: {{.*}})
// CHECK:         %[[IS_LESS:.*]] = onnx.Less(%{{.*}}, %[[N]])
// CHECK:         %[[AS_F32:.*]] = onnx.Cast(%{{.*}}) {to = 1} : tensor<f32>
// CHECK:         %[[PRODUCT:.*]] = onnx.Mul(%[[AS_F32]], %[[TWO]])
// CHECK:         %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[ONE]])
// CHECK:         %[[PRODUCT2:.*]] = onnx.Mul(%[[SUM]], %x)
// CHECK:         %[[PRODUCT3:.*]] = onnx.Mul(%[[PRODUCT2]], %[[CARRIED2]])
// CHECK:         %[[PRODUCT4:.*]] = onnx.Mul(%[[AS_F32]], %[[CARRIED]])
// CHECK:         %[[DIFFERENCE:.*]] = onnx.Sub(%[[PRODUCT3]], %[[PRODUCT4]])
// CHECK:         %[[SUM2:.*]] = onnx.Add(%[[AS_F32]], %[[ONE]])
// CHECK:         %[[QUOTIENT:.*]] = onnx.Div(%[[DIFFERENCE]], %[[SUM2]])
// CHECK:         %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[QUOTIENT]], %[[CARRIED2]])
// CHECK:         onnx.Yield(%[[GOING]], %[[CARRIED2]], %[[CHOSEN]])
func.func @legendre_polynomial_p(%x: tensor<4xf32>) -> !prim.tensor {
  %n = prim.constant 3 : !prim.int
  %y = aten.special_legendre_polynomial_p.n_scalar(%x, %n) : !prim.tensor
  return %y : !prim.tensor
}
