// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// The loop runs up to the highest degree, and each element stops at its own.
// CHECK-LABEL: @chebyshev_polynomial_t(
// CHECK:       %[[DEGREE:.*]] = onnx.Cast(%n) {to = 7} : tensor<4xi64>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_POSITIVE:.*]] = onnx.Greater(%[[DEGREE]], %[[ZERO]])
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[LINE:.*]] = onnx.Add(%x, %[[ZERO2]])
// CHECK:       %[[IS_ZERO:.*]] = onnx.Equal(%[[DEGREE]], %[[ZERO]])
// CHECK:       %[[CONSTANT:.*]] = onnx.Cast(%[[IS_ZERO]]) {to = 1} : tensor<4xf32>
// CHECK:       %[[FIRST:.*]] = onnx.Where(%[[IS_POSITIVE]], %[[LINE]], %[[CONSTANT]])
// CHECK:       %[[HIGHEST:.*]] = onnx.ReduceMax(%[[DEGREE]]) {keepdims = 0}
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[AT_LEAST_ONE:.*]] = onnx.Max(%[[HIGHEST]], %[[ONE]])
// CHECK:       %[[TRIPS:.*]] = onnx.Sub(%[[AT_LEAST_ONE]], %[[ONE]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 1.0, 1.0]>
// CHECK:       %{{.*}}, %y = onnx.Loop(%[[TRIPS]], %[[GO]], %[[ONES]], %[[FIRST]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[PREVIOUS:[0-9]+]]: {{.*}}, %[[CURRENT:[0-9]+]]: {{.*}})
// CHECK:         %[[K:.*]] = onnx.Add(%[[TRIP]], %[[ONE]])
// CHECK:         %[[IS_DUE:.*]] = onnx.Less(%[[K]], %[[DEGREE]])
// CHECK:         %[[TWICE_X:.*]] = onnx.Mul(%x, %[[TWO]])
// CHECK:         %[[LEADING:.*]] = onnx.Mul(%[[TWICE_X]], %[[CURRENT]])
// CHECK:         %[[RAISED:.*]] = onnx.Sub(%[[LEADING]], %[[PREVIOUS]])
// CHECK:         %[[NEXT:.*]] = onnx.Where(%[[IS_DUE]], %[[RAISED]], %[[CURRENT]])
// CHECK:         onnx.Yield(%[[GOING]], %[[CURRENT]], %[[NEXT]])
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
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[N:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[ONE2:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 1.0, 1.0]>
// CHECK:       %{{.*}}, %y = onnx.Loop(%[[TRIPS]], %[[GO]], %[[ONES]], %{{.*}})
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[PREVIOUS:[0-9]+]]: {{.*}}, %[[CURRENT:[0-9]+]]: {{.*}})
// CHECK:         %[[COUNT:.*]] = onnx.Add(%[[TRIP]], %[[ONE]])
// CHECK:         %[[IS_DUE:.*]] = onnx.Less(%[[COUNT]], %[[N]])
// CHECK:         %[[K:.*]] = onnx.Cast(%[[COUNT]]) {to = 1} : tensor<f32>
// CHECK:         %[[TWICE_K:.*]] = onnx.Mul(%[[K]], %[[TWO]])
// CHECK:         %[[ODD:.*]] = onnx.Add(%[[TWICE_K]], %[[ONE2]])
// CHECK:         %[[SLOPE:.*]] = onnx.Mul(%[[ODD]], %x)
// CHECK:         %[[LEADING:.*]] = onnx.Mul(%[[SLOPE]], %[[CURRENT]])
// CHECK:         %[[TRAILING:.*]] = onnx.Mul(%[[K]], %[[PREVIOUS]])
// CHECK:         %[[DIFFERENCE:.*]] = onnx.Sub(%[[LEADING]], %[[TRAILING]])
// CHECK:         %[[K_PLUS_ONE:.*]] = onnx.Add(%[[K]], %[[ONE2]])
// CHECK:         %[[RAISED:.*]] = onnx.Div(%[[DIFFERENCE]], %[[K_PLUS_ONE]])
// CHECK:         %[[NEXT:.*]] = onnx.Where(%[[IS_DUE]], %[[RAISED]], %[[CURRENT]])
// CHECK:         onnx.Yield(%[[GOING]], %[[CURRENT]], %[[NEXT]])
func.func @legendre_polynomial_p(%x: tensor<4xf32>) -> !prim.tensor {
  %n = prim.constant 3 : !prim.int
  %y = aten.special_legendre_polynomial_p.n_scalar(%x, %n) : !prim.tensor
  return %y : !prim.tensor
}
