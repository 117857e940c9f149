// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// CHECK-LABEL: @topk(
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %values, %indices = onnx.TopK(%x, %[[K]]) {axis = 1} : tensor<4x2xf32>, tensor<4x2xi64>
func.func @topk(%x: tensor<4x5xf32>) -> (!prim.tensor, !prim.tensor) {
  %k = prim.constant 2 : !prim.int
  %values, %indices = aten.topk(%x, %k) : !prim.tensor, !prim.tensor
  return %values, %indices : !prim.tensor, !prim.tensor
}

// ONNX wants a positive k.
// CHECK-LABEL: @top_none(
// CHECK:       %values = onnx.Constant #prim.dense<f32[0] []>
// CHECK:       %indices = onnx.Constant #prim.dense<i64[0] []>
func.func @top_none(%x: tensor<5xf32>) -> (!prim.tensor, !prim.tensor) {
  %k = prim.constant 0 : !prim.int
  %values, %indices = aten.topk(%x, %k) : !prim.tensor, !prim.tensor
  return %values, %indices : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @sort(
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %values, %indices = onnx.TopK(%x, %[[K]]) {axis = 0, largest = 0} : tensor<4x5xf32>, tensor<4x5xi64>
func.func @sort(%x: tensor<4x5xf32>) -> (!prim.tensor, !prim.tensor) {
  %dim = prim.constant 0 : !prim.int
  %values, %indices = aten.sort(%x, %dim) : !prim.tensor, !prim.tensor
  return %values, %indices : !prim.tensor, !prim.tensor
}

// TopK takes no bools.
// CHECK-LABEL: @sort_bools(
// CHECK:       %[[X_I32:.*]] = onnx.Cast(%x) {to = 6} : tensor<5xi32>
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %[[SORTED:.*]], %unused = onnx.TopK(%[[X_I32]], %[[K]]) {axis = 0}
// CHECK:       %values = onnx.Cast(%[[SORTED]]) {to = 9} : tensor<5xi1>
func.func @sort_bools(%x: tensor<5xi1>) -> !prim.tensor {
  %dim = prim.constant -1 : !prim.int
  %descending = prim.constant true : !prim.bool
  %values, %unused = aten.sort(%x, %dim, %descending) : !prim.tensor, !prim.tensor
  return %values : !prim.tensor
}

// CHECK-LABEL: @argsort(
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %{{.*}}, %y = onnx.TopK(%x, %[[K]]) {axis = 1} : tensor<4x5xf32>, tensor<4x5xi64>
func.func @argsort(%x: tensor<4x5xf32>) -> !prim.tensor {
  %dim = prim.constant -1 : !prim.int
  %descending = prim.constant true : !prim.bool
  %y = aten.argsort(%x, %dim, %descending) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @msort(
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %y, %{{.*}} = onnx.TopK(%x, %[[K]]) {axis = 0, largest = 0} : tensor<4x5xf32>, tensor<4x5xi64>
func.func @msort(%x: tensor<4x5xf32>) -> !prim.tensor {
  %y = aten.msort(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @kthvalue(
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[SORTED:.*]], %[[ORDER:.*]] = onnx.TopK(%x, %[[K]]) {axis = 1, largest = 0}
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %values = onnx.Gather(%[[SORTED]], %[[INDICES]]) {axis = 1} : tensor<4xf32>
// CHECK:       %indices = onnx.Gather(%[[ORDER]], %[[INDICES]]) {axis = 1} : tensor<4xi64>
func.func @kthvalue(%x: tensor<4x5xf32>) -> (!prim.tensor, !prim.tensor) {
  %k = prim.constant 2 : !prim.int
  %dim = prim.constant 1 : !prim.int
  %values, %indices = aten.kthvalue(%x, %k, %dim) : !prim.tensor, !prim.tensor
  return %values, %indices : !prim.tensor, !prim.tensor
}

// The lower of the two middle elements, or else the first NaN, which is sorted after the numbers.
// CHECK-LABEL: @median(
// CHECK:       %[[X_IS_NAN:.*]] = onnx.IsNaN(%x)
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[X_IS_NAN]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<4xi64>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<i64[] [4]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[TOTAL]], %[[FOUR]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[TOTAL]], %[[ONE]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[DIFFERENCE]], %[[TWO]])
// CHECK:       %[[INDICES:.*]] = onnx.Where(%[[IS_LESS]], %[[TOTAL]], %[[QUOTIENT]])
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%x, %[[K]]) {axis = 0, largest = 0}
// CHECK:       %[[PICKED:.*]] = onnx.GatherElements(%[[SORTED]], %[[INDICES]]) {axis = 0}
// CHECK:       %values = onnx.Squeeze(%[[PICKED]], %[[AXES]]) : tensor<f32>
func.func @median(%x: tensor<4xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %values, %unused = aten.median.dim(%x, %dim) : !prim.tensor, !prim.tensor
  return %values : !prim.tensor
}

// The middle of the numbers alone.
// CHECK-LABEL: @nanmedian(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%{{.*}}, %[[AXES]]) {keepdims = 1}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[TOTAL]], %[[ZERO]])
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<i64[] [4]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_GREATER]], %[[TOTAL]], %[[FOUR]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[CHOSEN]], %[[ONE]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[INDICES:.*]] = onnx.Div(%[[DIFFERENCE]], %[[TWO]])
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%x, %[[K]]) {axis = 0, largest = 0}
// CHECK:       %[[PICKED:.*]] = onnx.GatherElements(%[[SORTED]], %[[INDICES]]) {axis = 0}
// CHECK:       %values = onnx.Squeeze(%[[PICKED]], %[[AXES]]) : tensor<f32>
func.func @nanmedian(%x: tensor<4xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %values, %unused = aten.nanmedian.dim(%x, %dim) : !prim.tensor, !prim.tensor
  return %values : !prim.tensor
}

// CHECK-LABEL: @median_of_all(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<6xi64>
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [6]>
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%[[X_FLAT]], %[[K]]) {axis = 0, largest = 0}
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[PICKED:.*]] = onnx.GatherElements(%[[SORTED]], %[[INDICES]]) {axis = 0}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %y = onnx.Squeeze(%[[PICKED]], %[[AXES]]) : tensor<i64>
func.func @median_of_all(%x: tensor<2x3xi64>) -> !prim.tensor {
  %y = aten.median(%x) : !prim.tensor
  return %y : !prim.tensor
}

// The longest run in the sorted row.
// CHECK-LABEL: @mode(
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%x, %[[K]]) {axis = 0, largest = 0}
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[SORTED]], %{{.*}})
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[ZERO]], %[[FILL]])
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2] [false, true]>
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[MASK]], %{{.*}}, %[[CHOSEN]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[FILL]], %[[CHOSEN2]])
// CHECK:       %[[INDICES:.*]] = onnx.ArgMax(%[[DIFFERENCE]]) {axis = 0, keepdims = 1}
// CHECK:       onnx.GatherElements(%[[SORTED]], %[[INDICES]]) {axis = 0}
// CHECK:       return {{.*}} : tensor<f32>
func.func @mode(%x: tensor<2xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %values, %unused = aten.mode(%x, %dim) : !prim.tensor, !prim.tensor
  return %values : !prim.tensor
}

// CHECK-LABEL: @sort_number(
// CHECK:       %indices = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       return %x, %indices
func.func @sort_number(%x: tensor<f32>) -> (!prim.tensor, !prim.tensor) {
  %values, %indices = aten.sort(%x) : !prim.tensor, !prim.tensor
  return %values, %indices : !prim.tensor, !prim.tensor
}

// The median of nothing is NaN.
// CHECK-LABEL: @median_of_any_length(
// CHECK:       %[[COUNT:.*]] = onnx.Size(%{{.*}})
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[COUNT]], %[[ZERO]])
// CHECK:       %[[NAN:.*]] = onnx.Constant #prim.dense<f32[] [nan]>
// CHECK:       %y = onnx.If(%[[IS_GREATER]])
// CHECK:         onnx.TopK(%{{.*}}, %{{.*}}) {axis = 0, largest = 0}
// CHECK:         onnx.Yield(%{{.*}})
// CHECK:         onnx.Yield(%[[NAN]])
func.func @median_of_any_length(%x: tensor<?xf32>) -> !prim.tensor {
  %y = aten.median(%x) : !prim.tensor
  return %y : !prim.tensor
}
