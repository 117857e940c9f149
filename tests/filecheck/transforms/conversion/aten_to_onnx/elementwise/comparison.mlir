// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// CHECK-LABEL: @orderings(
// CHECK:       %lt = onnx.Less(%x, %y) : tensor<4xi1>
// CHECK:       %le = onnx.LessOrEqual(%x, %y) : tensor<4xi1>
// CHECK:       %gt = onnx.Greater(%x, %y) : tensor<4xi1>
// CHECK:       %ge = onnx.GreaterOrEqual(%x, %y) : tensor<4xi1>
func.func @orderings(%x: tensor<4xf32>, %y: tensor<4xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %lt = aten.lt.Tensor(%x, %y) : !prim.tensor
  %le = aten.le.Tensor(%x, %y) : !prim.tensor
  %gt = aten.gt.Tensor(%x, %y) : !prim.tensor
  %ge = aten.ge.Tensor(%x, %y) : !prim.tensor
  return %lt, %le, %gt, %ge : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @equality(
// CHECK:       %[[OTHER:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %eq = onnx.Equal(%x, %[[OTHER]]) : tensor<4xi1>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %y)
// CHECK:       %ne = onnx.Not(%[[IS_EQUAL]]) : tensor<4xi1>
func.func @equality(%x: tensor<4xf32>, %y: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %other = prim.constant 3 : !prim.int
  %eq = aten.eq.Scalar(%x, %other) : !prim.tensor
  %ne = aten.ne.Tensor(%x, %y) : !prim.tensor
  return %eq, %ne : !prim.tensor, !prim.tensor
}

// ONNX does not order bools.
// CHECK-LABEL: @order_of_bools(
// CHECK:       %[[P_I32:.*]] = onnx.Cast(%p) {to = 6} : tensor<4xi32>
// CHECK:       %[[Q_I32:.*]] = onnx.Cast(%q) {to = 6} : tensor<4xi32>
// CHECK:       %y = onnx.Less(%[[P_I32]], %[[Q_I32]]) : tensor<4xi1>
func.func @order_of_bools(%p: tensor<4xi1>, %q: tensor<4xi1>) -> !prim.tensor {
  %y = aten.lt.Tensor(%p, %q) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @infinities(
// CHECK:       %isinf = onnx.IsInf(%x) : tensor<4xi1>
// CHECK:       %isposinf = onnx.IsInf(%x) {detect_negative = 0} : tensor<4xi1>
// CHECK:       %isneginf = onnx.IsInf(%x) {detect_positive = 0} : tensor<4xi1>
func.func @infinities(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %isinf = aten.isinf(%x) : !prim.tensor
  %isposinf = aten.isposinf(%x) : !prim.tensor
  %isneginf = aten.isneginf(%x) : !prim.tensor
  return %isinf, %isposinf, %isneginf : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @classes(
// CHECK:       %isnan = onnx.IsNaN(%x) : tensor<4xi1>
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[INF:.*]] = onnx.Constant #prim.dense<f32[] [inf]>
// CHECK:       %isfinite = onnx.Less(%[[X_ABS]], %[[INF]]) : tensor<4xi1>
func.func @classes(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %isnan = aten.isnan(%x) : !prim.tensor
  %isfinite = aten.isfinite(%x) : !prim.tensor
  return %isnan, %isfinite : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @classes_of_integers(
// CHECK:       %isnan = onnx.Constant #prim.dense<bool[2] [false, false]>
// CHECK:       %isfinite = onnx.Constant #prim.dense<bool[2] [true, true]>
func.func @classes_of_integers(%x: tensor<2xi64>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %isnan = aten.isnan(%x) : !prim.tensor
  %isinf = aten.isinf(%x) : !prim.tensor
  %isfinite = aten.isfinite(%x) : !prim.tensor
  return %isnan, %isinf, %isfinite : !prim.tensor, !prim.tensor, !prim.tensor
}

// The reciprocal shows the sign of a zero.
// CHECK-LABEL: @signbit(
// CHECK:       %[[RECIPROCAL:.*]] = onnx.Reciprocal(%x)
// CHECK:       %[[SUM:.*]] = onnx.Add(%x, %[[RECIPROCAL]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %y = onnx.Less(%[[SUM]], %[[ZERO]]) : tensor<4xi1>
func.func @signbit(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.signbit(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @equal(
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %y)
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_EQUAL]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<4xi64>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]]) {keepdims = 0}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%[[TOTAL]], %[[ZERO]])
// CHECK:       %z = builtin.unrealized_conversion_cast %[[IS_EQUAL2]] : tensor<i1> to !prim.bool
func.func @equal(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.bool {
  %z = aten.equal(%x, %y) : !prim.bool
  return %z : !prim.bool
}

// CHECK-LABEL: @shapes_differ(
// CHECK:       %z = prim.constant false
func.func @shapes_differ(%x: tensor<4xf32>, %y: tensor<1xf32>) -> !prim.bool {
  %z = aten.equal(%x, %y) : !prim.bool
  return %z : !prim.bool
}

// The elements are compared only if the shapes agree.
// CHECK-LABEL: @equal_of_open_sizes(
// CHECK:       %[[X_SHAPE:.*]] = onnx.Shape(%x) : tensor<1xi64>
// CHECK:       %[[Y_SHAPE:.*]] = onnx.Shape(%y) : tensor<1xi64>
// CHECK:       onnx.Equal(%[[X_SHAPE]], %[[Y_SHAPE]])
// CHECK:       %[[FALSE:.*]] = onnx.Constant #prim.dense<bool[] [false]>
// CHECK:       onnx.If(%{{.*}})
// CHECK:         onnx.Equal(%x, %y)
// CHECK:         onnx.Yield(%{{.*}})
// CHECK:         onnx.Yield(%[[FALSE]])
// CHECK:       return {{.*}} : !prim.bool
func.func @equal_of_open_sizes(%x: tensor<?xf32, ["m"]>, %y: tensor<?xf32, ["n"]>) -> !prim.bool {
  %z = aten.equal(%x, %y) : !prim.bool
  return %z : !prim.bool
}

// CHECK-LABEL: @extremes(
// CHECK:       %maximum = onnx.Max(%x, %y) : tensor<4xf32>
// CHECK:       %minimum = onnx.Min(%x, %y) : tensor<4xf32>
func.func @extremes(%x: tensor<4xf32>, %y: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %maximum = aten.maximum(%x, %y) : !prim.tensor
  %minimum = aten.minimum(%x, %y) : !prim.tensor
  return %maximum, %minimum : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @extremes_of_bools(
// CHECK:       %maximum = onnx.Or(%p, %q) : tensor<4xi1>
// CHECK:       %minimum = onnx.And(%p, %q) : tensor<4xi1>
func.func @extremes_of_bools(%p: tensor<4xi1>, %q: tensor<4xi1>) -> (!prim.tensor, !prim.tensor) {
  %maximum = aten.maximum(%p, %q) : !prim.tensor
  %minimum = aten.minimum(%p, %q) : !prim.tensor
  return %maximum, %minimum : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @clamp(
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<f32[] [-2.0]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %y = onnx.Clip(%x, %[[LOW]], %[[HIGH]]) : tensor<4xf32>
func.func @clamp(%x: tensor<4xf32>) -> !prim.tensor {
  %min = prim.constant -2.0 : !prim.float
  %max = prim.constant 3.0 : !prim.float
  %y = aten.clamp(%x, %min, %max) : !prim.tensor
  return %y : !prim.tensor
}

// Clip would take the missing bound for the largest finite number.
// CHECK-LABEL: @clamp_below(
// CHECK:       %[[MIN:.*]] = onnx.Constant #prim.dense<f32[] [-2.0]>
// CHECK:       %y = onnx.Max(%x, %[[MIN]]) : tensor<4xf32>
func.func @clamp_below(%x: tensor<4xf32>) -> !prim.tensor {
  %min = prim.constant -2.0 : !prim.float
  %y = aten.clamp(%x, %min) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @clamp_by_tensors(
// CHECK:       %[[MAX:.*]] = onnx.Max(%x, %low)
// CHECK:       %y = onnx.Min(%[[MAX]], %high) : tensor<4xf32>
func.func @clamp_by_tensors(%x: tensor<4xf32>, %low: tensor<4xf32>, %high: tensor<4xf32>) -> !prim.tensor {
  %y = aten.clamp.Tensor(%x, %low, %high) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @where(
// CHECK:       %z = onnx.Where(%condition, %x, %y) : tensor<4xf32>
func.func @where(%condition: tensor<4xi1>, %x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.where.self(%condition, %x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @clamp_integers(
// CHECK:       %[[MIN:.*]] = onnx.Constant #prim.dense<i64[] [-2]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%x, %[[MIN]])
// CHECK:       %[[MAX2:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %y = onnx.Min(%[[MAX]], %[[MAX2]]) : tensor<4xi64>
func.func @clamp_integers(%x: tensor<4xi64>) -> !prim.tensor {
  %min = prim.constant -2 : !prim.int
  %max = prim.constant 3 : !prim.int
  %y = aten.clamp(%x, %min, %max) : !prim.tensor
  return %y : !prim.tensor
}
