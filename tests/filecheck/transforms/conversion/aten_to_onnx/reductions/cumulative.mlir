// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// CHECK-LABEL: @cumsum(
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %y = onnx.CumSum(%x, %[[AXIS]]) : tensor<4x5xf32>
func.func @cumsum(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.cumsum(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cumsum_of_bools(
// CHECK:       %[[X_I64:.*]] = onnx.Cast(%x) {to = 7} : tensor<4xi64>
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %y = onnx.CumSum(%[[X_I64]], %[[AXIS]]) : tensor<4xi64>
func.func @cumsum_of_bools(%x: tensor<4xi1>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.cumsum(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cumsum_of_halves(
// CHECK:       %[[X_F32:.*]] = onnx.Cast(%x) {to = 1} : tensor<4xf32>
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[RUNNING:.*]] = onnx.CumSum(%[[X_F32]], %[[AXIS]]) : tensor<4xf32>
// CHECK:       %y = onnx.Cast(%[[RUNNING]]) {to = 10} : tensor<4xf16>
func.func @cumsum_of_halves(%x: tensor<4xf16>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.cumsum(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// Each round doubles the reach. The work is in f64, as in PyTorch.
// CHECK-LABEL: @cumprod(
// CHECK:       %[[X_F64:.*]] = onnx.Cast(%x) {to = 11} : tensor<3xf64>
// CHECK:       %[[PREVIOUS:.*]] = onnx.Constant #prim.dense<i64[3] [0, 0, 1]>
// CHECK:       %[[ONE_BACK:.*]] = onnx.Gather(%[[X_F64]], %[[PREVIOUS]]) {axis = 0}
// CHECK:       %[[PAIRS:.*]] = onnx.Mul(%[[ONE_BACK]], %[[X_F64]])
// CHECK:       %[[FROM_SECOND:.*]] = onnx.Constant #prim.dense<bool[3] [false, true, true]>
// CHECK:       %[[ROUND_ONE:.*]] = onnx.Where(%[[FROM_SECOND]], %[[PAIRS]], %[[X_F64]])
// CHECK:       %[[FIRST:.*]] = onnx.Constant #prim.dense<i64[3] [0, 0, 0]>
// CHECK:       %[[TWO_BACK:.*]] = onnx.Gather(%[[ROUND_ONE]], %[[FIRST]]) {axis = 0}
// CHECK:       %[[TRIPLES:.*]] = onnx.Mul(%[[TWO_BACK]], %[[ROUND_ONE]])
// CHECK:       %[[FROM_THIRD:.*]] = onnx.Constant #prim.dense<bool[3] [false, false, true]>
// CHECK:       %[[ROUND_TWO:.*]] = onnx.Where(%[[FROM_THIRD]], %[[TRIPLES]], %[[ROUND_ONE]])
// CHECK:       %y = onnx.Cast(%[[ROUND_TWO]]) {to = 1} : tensor<3xf32>
func.func @cumprod(%x: tensor<3xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.cumprod(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// The rounds go on while the reach is below the length.
// CHECK-LABEL: @cumprod_of_any_length(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[LENGTH:.*]] = onnx.Gather(%{{.*}}, %[[ZERO]]) : tensor<i64>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[POSITIONS:.*]] = onnx.Range(%[[ZERO]], %[[LENGTH]], %[[ONE]])
// CHECK:       %[[GO:.*]] = onnx.Less(%[[ONE]], %[[LENGTH]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [63]>
// CHECK:       %{{.*}}, %y = onnx.Loop(%[[TRIPS]], %[[GO]], %[[ONE]], %x)
// CHECK:       ^bb{{.*}}(%{{.*}}: {{.*}}, %{{.*}}: {{.*}}, %[[REACH:[0-9]+]]: {{.*}}, %[[PRODUCTS:[0-9]+]]: {{.*}})
// CHECK:         %[[DOUBLED:.*]] = onnx.Mul(%[[REACH]], %[[TWO]])
// CHECK:         %[[SOURCE:.*]] = onnx.Sub(%[[POSITIONS]], %[[REACH]])
// CHECK:         %[[CLAMPED:.*]] = onnx.Max(%[[SOURCE]], %[[ZERO]])
// CHECK:         %[[EARLIER:.*]] = onnx.Gather(%[[PRODUCTS]], %[[CLAMPED]]) {axis = 0}
// CHECK:         %[[INSIDE:.*]] = onnx.GreaterOrEqual(%[[SOURCE]], %[[ZERO]])
// CHECK:         %[[COMBINED:.*]] = onnx.Mul(%[[EARLIER]], %[[PRODUCTS]])
// CHECK:         %[[NEXT:.*]] = onnx.Where(%[[INSIDE]], %[[COMBINED]], %[[PRODUCTS]])
// CHECK:         %[[GO_ON:.*]] = onnx.Less(%[[DOUBLED]], %[[LENGTH]])
// CHECK:         onnx.Yield(%[[GO_ON]], %[[DOUBLED]], %[[NEXT]])
func.func @cumprod_of_any_length(%x: tensor<?xi64>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.cumprod(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @logcumsumexp(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = 0}
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[PICKED]], %x)
// CHECK:       %[[SOFTPLUS:.*]] = onnx.Softplus(%{{.*}})
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[MAX]], %[[SOFTPLUS]])
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2] [false, true]>
// CHECK:       %y = onnx.Where(%[[MASK]], %[[SUM]], %x) : tensor<2xf32>
func.func @logcumsumexp(%x: tensor<2xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.logcumsumexp(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// A later element wins a tie, and a NaN wins always.
// CHECK-LABEL: @cummax(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[2] [0, 0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[ZEROS]]) {axis = 0}
// CHECK:       %[[AT_LEAST:.*]] = onnx.GreaterOrEqual(%x, %[[PICKED]])
// CHECK:       %[[X_IS_NAN:.*]] = onnx.IsNaN(%x)
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[AT_LEAST]], %[[X_IS_NAN]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[EITHER]], %x, %[[PICKED]])
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[EITHER]], %[[FILL]], %[[ZEROS]])
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2] [false, true]>
// CHECK:       %values = onnx.Where(%[[MASK]], %[[CHOSEN]], %x) : tensor<2xf32>
// CHECK:       %indices = onnx.Where(%[[MASK]], %[[CHOSEN2]], %[[FILL]]) : tensor<2xi64>
func.func @cummax(%x: tensor<2xf32>) -> (!prim.tensor, !prim.tensor) {
  %dim = prim.constant 0 : !prim.int
  %values, %indices = aten.cummax(%x, %dim) : !prim.tensor, !prim.tensor
  return %values, %indices : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @cummin(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = 0}
// CHECK:       %[[AT_MOST:.*]] = onnx.LessOrEqual(%x, %[[PICKED]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[AT_MOST]], %x, %[[PICKED]])
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2] [false, true]>
// CHECK:       %values = onnx.Where(%[[MASK]], %[[CHOSEN]], %x) : tensor<2xi64>
func.func @cummin(%x: tensor<2xi64>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %values, %unused = aten.cummin(%x, %dim) : !prim.tensor, !prim.tensor
  return %values : !prim.tensor
}

// CHECK-LABEL: @of_a_number(
// CHECK:       %indices = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       return %x, %x, %indices
func.func @of_a_number(%x: tensor<f32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %dim = prim.constant 0 : !prim.int
  %sum = aten.cumsum(%x, %dim) : !prim.tensor
  %values, %indices = aten.cummax(%x, %dim) : !prim.tensor, !prim.tensor
  return %sum, %values, %indices : !prim.tensor, !prim.tensor, !prim.tensor
}
