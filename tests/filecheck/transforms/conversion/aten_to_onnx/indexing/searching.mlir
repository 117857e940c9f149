// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Few boundaries are all compared. The comparison is negated, so that a NaN lies after every one.
// CHECK-LABEL: @searchsorted(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[AT_LEAST:.*]] = onnx.GreaterOrEqual(%boundaries, %[[X_LIFTED]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[AT_LEAST]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<3x4xi64>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.ReduceSum(%[[AS_I64]], %[[AXES2]]) {keepdims = 0} : tensor<3xi64>
func.func @searchsorted(%boundaries: tensor<4xf32>, %x: tensor<3xf32>) -> !prim.tensor {
  %y = aten.searchsorted.Tensor(%boundaries, %x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @search_from_right(
// CHECK:       %[[PICKED:.*]] = onnx.GatherElements(%boundaries, %sorter) {axis = -1}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[PICKED]], %[[X_LIFTED]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_GREATER]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<3x4xi64>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]], %[[AXES2]]) {keepdims = 0}
// CHECK:       %y = onnx.Cast(%[[TOTAL]]) {to = 6} : tensor<3xi32>
func.func @search_from_right(%boundaries: tensor<4xf32>, %x: tensor<3xf32>, %sorter: tensor<4xi64>) -> !prim.tensor {
  %out_int32 = prim.constant true : !prim.bool
  %right = prim.constant false : !prim.bool
  %right2 = prim.constant "right" : !prim.str
  %y = aten.searchsorted.Tensor(%boundaries, %x, %out_int32, %right, %right2, %sorter) : !prim.tensor
  return %y : !prim.tensor
}

// Many are bisected.
// CHECK-LABEL: @bisection(
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[LAST:.*]] = onnx.Constant #prim.dense<i64[] [999]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [64]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[BOTTOM:.*]] = onnx.Constant #prim.dense<i64[3] [0, 0, 0]>
// CHECK:       %[[TOP:.*]] = onnx.Constant #prim.dense<i64[3] [1000, 1000, 1000]>
// CHECK:       %y, %{{.*}} = onnx.Loop(%[[TRIPS]], %[[GO]], %[[BOTTOM]], %[[TOP]])
// CHECK:       ^bb{{.*}}(%{{.*}}: {{.*}}, %{{.*}}: {{.*}}, %[[LOW:[0-9]+]]: {{.*}}, %[[HIGH:[0-9]+]]: {{.*}})
// CHECK:         %[[SUM:.*]] = onnx.Add(%[[LOW]], %[[HIGH]])
// CHECK:         %[[HALFWAY:.*]] = onnx.Div(%[[SUM]], %[[TWO]])
// CHECK:         %[[MIDDLE:.*]] = onnx.Min(%[[HALFWAY]], %[[LAST]])
// CHECK:         %[[BOUNDARY:.*]] = onnx.Gather(%boundaries, %[[MIDDLE]]) {axis = -1}
// CHECK:         %[[AT_LEAST:.*]] = onnx.GreaterOrEqual(%[[BOUNDARY]], %x)
// CHECK:         %[[ABOVE:.*]] = onnx.Not(%[[AT_LEAST]])
// CHECK:         %[[NEXT:.*]] = onnx.Add(%[[MIDDLE]], %[[ONE]])
// CHECK:         %[[NEW_LOW:.*]] = onnx.Where(%[[ABOVE]], %[[NEXT]], %[[LOW]])
// CHECK:         %[[NEW_HIGH:.*]] = onnx.Where(%[[ABOVE]], %[[HIGH]], %[[MIDDLE]])
// CHECK:         onnx.Less(%[[NEW_LOW]], %[[NEW_HIGH]])
// CHECK:         onnx.Yield(%{{.*}}, %[[NEW_LOW]], %[[NEW_HIGH]])
func.func @bisection(%boundaries: tensor<1000xf32>, %x: tensor<3xf32>) -> !prim.tensor {
  %y = aten.searchsorted.Tensor(%boundaries, %x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @bucketize(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%boundaries, %[[X_LIFTED]])
// CHECK:       onnx.Not(%[[IS_GREATER]])
// CHECK:       return {{.*}} : tensor<3xi64>
func.func @bucketize(%x: tensor<3xf32>, %boundaries: tensor<4xf32>) -> !prim.tensor {
  %out_int32 = prim.constant false : !prim.bool
  %right = prim.constant true : !prim.bool
  %y = aten.bucketize.Tensor(%x, %boundaries, %out_int32, %right) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @isin(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[WANTED_FLAT:.*]] = onnx.Reshape(%wanted, %[[AXES]]) : tensor<4xf32>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[X_LIFTED]], %[[WANTED_FLAT]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[IS_EQUAL]]) {to = 7} : tensor<3x4xi64>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]], %[[AXES2]]) {keepdims = 0}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[TOTAL]], %[[ZERO]])
// CHECK:       %y = onnx.Not(%[[IS_GREATER]]) : tensor<3xi1>
func.func @isin(%x: tensor<3xf32>, %wanted: tensor<2x2xf32>) -> !prim.tensor {
  %assume_unique = prim.constant false : !prim.bool
  %invert = prim.constant true : !prim.bool
  %y = aten.isin.Tensor_Tensor(%x, %wanted, %assume_unique, %invert) : !prim.tensor
  return %y : !prim.tensor
}

// A run starts at the first element, and wherever an element differs from the one before.
// CHECK-LABEL: @unique_consecutive(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<4xi64>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[4] [0, 0, 1, 2]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[X_FLAT]], %[[INDICES]]) {axis = 0}
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[X_FLAT]], %[[PICKED]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_EQUAL]])
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<bool[4] [true, false, false, false]>
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[INVERTED]], %[[VALUE]])
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[EITHER]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[PLACES]], %[[AXES]])
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[SQUEEZED]], %[[EXTRA]]) {axis = 0}
// CHECK:       %values = onnx.Gather(%[[X_FLAT]], %[[SQUEEZED]]) {axis = 0} : tensor<?xi64>
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[PART:.*]] = onnx.Slice(%[[JOINED]], %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %counts = onnx.Sub(%[[PART]], %[[SQUEEZED]]) : tensor<?xi64>
func.func @unique_consecutive(%x: tensor<4xi64>) -> (!prim.tensor, !prim.tensor) {
  %return_inverse = prim.constant false : !prim.bool
  %return_counts = prim.constant true : !prim.bool
  %values, %unused, %counts = aten.unique_consecutive(%x, %return_inverse, %return_counts) : !prim.tensor, !prim.tensor, !prim.tensor
  return %values, %counts : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @unique_integers(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<4xi64>
// CHECK:       %values, %{{.*}}, %[[UNIQUE:.*]], %counts = onnx.Unique(%[[X_FLAT]]) : tensor<?xi64>, tensor<?xi64>, tensor<?xi64>, tensor<?xi64>
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %inverse = onnx.Reshape(%[[UNIQUE]], %[[SHAPE2]]) : tensor<4xi64>
func.func @unique_integers(%x: tensor<4xi64>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %sorted = prim.constant true : !prim.bool
  %return_inverse = prim.constant true : !prim.bool
  %return_counts = prim.constant true : !prim.bool
  %values, %inverse, %counts = aten._unique2(%x, %sorted, %return_inverse, %return_counts) : !prim.tensor, !prim.tensor, !prim.tensor
  return %values, %inverse, %counts : !prim.tensor, !prim.tensor, !prim.tensor
}

// Floats are sorted instead, since Unique does not say that each NaN is distinct.
// CHECK-LABEL: @unique_floats(
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[SORTED:.*]], %[[ORDER:.*]] = onnx.TopK(%{{.*}}, %[[K]]) {axis = 0, largest = 0}
// CHECK:       onnx.Equal(%[[SORTED]], %{{.*}})
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[RUNNING:.*]] = onnx.CumSum(%{{.*}}, %[[AXIS]]) : tensor<4xi64>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[RUNNING]], %[[ONE]])
// CHECK:       %inverse = onnx.ScatterElements(%[[DIFFERENCE]], %[[ORDER]], %[[DIFFERENCE]]) : tensor<4xi64>
// CHECK:       return %values, %inverse : tensor<?xf32>, tensor<4xi64>
func.func @unique_floats(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %sorted = prim.constant true : !prim.bool
  %return_inverse = prim.constant true : !prim.bool
  %values, %inverse = aten._unique(%x, %sorted, %return_inverse) : !prim.tensor, !prim.tensor
  return %values, %inverse : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @unique_dim(
// CHECK:       %{{.*}}, %[[INDICES:.*]], %{{.*}}, %counts = onnx.Unique(%x) {axis = 1} : tensor<4x?xi64>, tensor<?xi64>, tensor<?xi64>, tensor<?xi64>
// CHECK:       %values = onnx.Gather(%x, %[[INDICES]]) {axis = 1} : tensor<4x?xi64>
func.func @unique_dim(%x: tensor<4x3xi64>) -> (!prim.tensor, !prim.tensor) {
  %dim = prim.constant 1 : !prim.int
  %sorted = prim.constant true : !prim.bool
  %return_inverse = prim.constant false : !prim.bool
  %return_counts = prim.constant true : !prim.bool
  %values, %unused, %counts = aten.unique_dim(%x, %dim, %sorted, %return_inverse, %return_counts) : !prim.tensor, !prim.tensor, !prim.tensor
  return %values, %counts : !prim.tensor, !prim.tensor
}

// A row starts a run if any of its elements differs from the row before.
// CHECK-LABEL: @consecutive_rows(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[3] [0, 0, 1]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = 0}
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%x, %[[PICKED]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_EQUAL]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<3x2xi64>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[TOTAL]], %[[ZERO]])
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<bool[3] [true, false, false]>
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[IS_GREATER]], %[[VALUE]])
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[EITHER]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[INDICES2:.*]] = onnx.Squeeze(%[[PLACES]], %[[AXES2]])
// CHECK:       %values = onnx.Gather(%x, %[[INDICES2]]) {axis = 0} : tensor<?x2xi64>
func.func @consecutive_rows(%x: tensor<3x2xi64>) -> !prim.tensor {
  %return_inverse = prim.constant false : !prim.bool
  %return_counts = prim.constant false : !prim.bool
  %dim = prim.constant 0 : !prim.int
  %values, %unused, %unused2 = aten.unique_consecutive(%x, %return_inverse, %return_counts, %dim) : !prim.tensor, !prim.tensor, !prim.tensor
  return %values : !prim.tensor
}

// -----

func.func @refused(%boundaries: tensor<4xf32>, %x: tensor<3xf32>) {
  %out_int32 = prim.constant false : !prim.bool
  %right = prim.constant false : !prim.bool
  %middle = prim.constant "middle" : !prim.str
  // expected-error @+1 {{there is no side 'middle'}}
  %0 = aten.searchsorted.Tensor(%boundaries, %x, %out_int32, %right, %middle) : !prim.tensor
  return
}
