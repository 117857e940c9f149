// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @bincount(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%x, %[[ONE]])
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[SUM]], %[[EXTRA]]) {axis = 0}
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[JOINED]]) {keepdims = 0}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[SHAPE:.*]] = onnx.Unsqueeze(%[[LARGEST]], %[[AXES]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[EXPANDED:.*]] = onnx.Expand(%[[ZERO]], %[[SHAPE]])
// CHECK:       %[[UPDATES:.*]] = onnx.Constant #prim.dense<i64[5] [1, 1, 1, 1, 1]>
// CHECK:       %y = onnx.ScatterElements(%[[EXPANDED]], %x, %[[UPDATES]]) {reduction = "add"} : tensor<?xi64>
func.func @bincount(%x: tensor<5xi64>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %minlength = prim.constant 3 : !prim.int
  %y = aten.bincount(%x, %none, %minlength) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @weighted_bincount(
// CHECK:       %[[WEIGHTS_F64:.*]] = onnx.Cast(%weights) {to = 11} : tensor<5xf64>
// CHECK:       %y = onnx.ScatterElements(%{{.*}}, %x, %[[WEIGHTS_F64]]) {reduction = "add"} : tensor<?xf64>
func.func @weighted_bincount(%x: tensor<5xi64>, %weights: tensor<5xf16>) -> !prim.tensor {
  %y = aten.bincount(%x, %weights) : !prim.tensor
  return %y : !prim.tensor
}

// The upper limit belongs to the last bin, and what lies outside counts 0.
// CHECK-LABEL: @histc(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<5xf32>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[AT_LEAST:.*]] = onnx.GreaterOrEqual(%[[X_FLAT]], %[[ONE]])
// CHECK:       %[[MAX:.*]] = onnx.Constant #prim.dense<f32[] [9.0]>
// CHECK:       %[[AT_MOST:.*]] = onnx.LessOrEqual(%[[X_FLAT]], %[[MAX]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[AT_LEAST]], %[[AT_MOST]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[X_FLAT]], %[[ONE]])
// CHECK:       %[[BINS:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[BINS]])
// CHECK:       %[[EIGHT:.*]] = onnx.Constant #prim.dense<f32[] [8.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[PRODUCT]], %[[EIGHT]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[BOTH]], %[[QUOTIENT]], %[[ZERO]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[CHOSEN]]) {to = 7} : tensor<5xi64>
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[INDICES:.*]] = onnx.Min(%[[AS_I64]], %[[THREE]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[BOTH]]) {to = 1} : tensor<5xf32>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[4] [0.0, 0.0, 0.0, 0.0]>
// CHECK:       %y = onnx.ScatterElements(%[[ZEROS]], %[[INDICES]], %[[AS_F32]]) {reduction = "add"} : tensor<4xf32>
func.func @histc(%x: tensor<5xf32>) -> !prim.tensor {
  %bins = prim.constant 4 : !prim.int
  %min = prim.constant 1.0 : !prim.float
  %max = prim.constant 9.0 : !prim.float
  %y = aten.histc(%x, %bins, %min, %max) : !prim.tensor
  return %y : !prim.tensor
}

// Without limits, those of the data count, and are moved apart if they are equal.
// CHECK-LABEL: @histc_of_own_range(
// CHECK:       %[[LEAST:.*]] = onnx.ReduceMin(%{{.*}}) {keepdims = 0}
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[MASK]], %[[LEAST]], %[[ZERO]])
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%{{.*}}) {keepdims = 0}
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[MASK]], %[[LARGEST]], %[[ONE]])
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[CHOSEN]], %[[CHOSEN2]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[IS_EQUAL]]) {to = 1} : tensor<f32>
// CHECK:       onnx.Sub(%[[CHOSEN]], %[[AS_F32]])
// CHECK:       onnx.Add(%[[CHOSEN2]], %[[AS_F32]])
// CHECK:       return {{.*}} : tensor<4xf32>
func.func @histc_of_own_range(%x: tensor<5xf32>) -> !prim.tensor {
  %bins = prim.constant 4 : !prim.int
  %y = aten.histc(%x, %bins) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @histogram(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<5xf32>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[AT_LEAST:.*]] = onnx.GreaterOrEqual(%[[X_FLAT]], %[[ZERO]])
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       %[[AT_MOST:.*]] = onnx.LessOrEqual(%[[X_FLAT]], %[[FOUR]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[AT_LEAST]], %[[AT_MOST]])
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f32[5] [1.0, 1.0, 1.0, 1.0, 1.0]>
// CHECK:       %[[UPDATES:.*]] = onnx.Where(%[[BOTH]], %[[ONES]], %[[ZERO]])
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[X_FLAT]], %[[SHAPE]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f32[1] [2.0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[BOUND]], %[[LIFTED]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_GREATER]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<5x1xi64>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[INDICES:.*]] = onnx.Add(%[[ZERO2]], %[[TOTAL]])
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %hist = onnx.ScatterElements(%[[ZEROS]], %[[INDICES]], %[[UPDATES]]) {reduction = "add"} : tensor<2xf32>
// CHECK:       %edges = onnx.Constant #prim.dense<f32[3] [0.0, 2.0, 4.0]>
func.func @histogram(%x: tensor<5xf32>) -> (!prim.tensor, !prim.tensor) {
  %bins = prim.constant 2 : !prim.int
  %range = prim.constant [0.0, 4.0] : !prim.list<!prim.float>
  %hist, %edges = aten.histogram.bin_ct(%x, %bins, %range) : !prim.tensor, !prim.tensor
  return %hist, %edges : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @density(
// CHECK:       %[[LAST:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[LOW:.*]] = onnx.Gather(%edges, %[[INDICES]]) : tensor<f32>
// CHECK:       %[[FROM_LOW:.*]] = onnx.GreaterOrEqual(%{{.*}}, %[[LOW]])
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[HIGH:.*]] = onnx.Gather(%edges, %[[INDICES2]]) : tensor<f32>
// CHECK:       %[[TO_HIGH:.*]] = onnx.LessOrEqual(%{{.*}}, %[[HIGH]])
// CHECK:       %[[INSIDE:.*]] = onnx.And(%[[FROM_LOW]], %[[TO_HIGH]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[WEIGHTS:.*]] = onnx.Where(%[[INSIDE]], %{{.*}}, %[[ZERO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %[[COUNTS:.*]] = onnx.ScatterElements(%[[ZEROS]], %{{.*}}, %[[WEIGHTS]]) {reduction = "add"}
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[COUNTS]]) {keepdims = 0}
// CHECK:       %[[SHARES:.*]] = onnx.Div(%[[COUNTS]], %[[TOTAL]])
// CHECK:       %[[LEFT:.*]] = onnx.Slice(%edges, %[[ZERO2]], %[[LAST]], %[[ZERO2]])
// CHECK:       %[[END:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[RIGHT:.*]] = onnx.Slice(%edges, %[[ONE]], %[[END]], %[[ZERO2]])
// CHECK:       %[[WIDTHS:.*]] = onnx.Sub(%[[RIGHT]], %[[LEFT]])
// CHECK:       %hist = onnx.Div(%[[SHARES]], %[[WIDTHS]]) : tensor<2xf32>
func.func @density(%x: tensor<5xf32>, %edges: tensor<3xf32>, %weight: tensor<5xf32>) -> !prim.tensor {
  %density = prim.constant true : !prim.bool
  %hist, %unused = aten.histogram.bins_tensor(%x, %edges, %weight, %density) : !prim.tensor, !prim.tensor
  return %hist : !prim.tensor
}

// The bins of the two coordinates make one index.
// CHECK-LABEL: @histogramdd(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       onnx.Reshape(%{{.*}}, %[[SHAPE]]) : tensor<5xf32>
// CHECK:       onnx.Reshape(%{{.*}}, %[[SHAPE]]) : tensor<5xf32>
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f32[1] [0.5]>
// CHECK:       onnx.Greater(%[[BOUND]], %{{.*}})
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[ZERO]], %{{.*}})
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[SUM]], %[[THREE]])
// CHECK:       %[[BOUND2:.*]] = onnx.Constant #prim.dense<f32[2] [1.0, 2.0]>
// CHECK:       onnx.Greater(%[[BOUND2]], %{{.*}})
// CHECK:       %[[INDICES:.*]] = onnx.Add(%[[PRODUCT]], %{{.*}})
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[6] [0.0, 0.0, 0.0, 0.0, 0.0, 0.0]>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%[[ZEROS]], %[[INDICES]], %{{.*}}) {reduction = "add"}
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[2] [2, 3]>
// CHECK:       %hist = onnx.Reshape(%[[WRITTEN]], %[[SHAPE2]]) : tensor<2x3xf32>
func.func @histogramdd(%x: tensor<5x2xf32>) -> !prim.tensor {
  %bins = prim.constant [2, 3] : !prim.list<!prim.int>
  %range = prim.constant [0.0, 1.0, 0.0, 3.0] : !prim.list<!prim.float>
  %hist, %unused = aten.histogramdd(%x, %bins, %range) : !prim.tensor, !prim.list<!prim.tensor>
  return %hist : !prim.tensor
}

// CHECK-LABEL: @one_count_for_all_axes(
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f32[1] [0.5]>
// CHECK:       onnx.Greater(%[[BOUND]], %{{.*}})
// CHECK:       %[[BOUND2:.*]] = onnx.Constant #prim.dense<f32[1] [1.5]>
// CHECK:       onnx.Greater(%[[BOUND2]], %{{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [2, 2]>
// CHECK:       %hist = onnx.Reshape(%{{.*}}, %[[SHAPE]]) : tensor<2x2xf32>
func.func @one_count_for_all_axes(%x: tensor<5x2xf32>) -> !prim.tensor {
  %bins = prim.constant 2 : !prim.int
  %range = prim.constant [0.0, 1.0, 0.0, 3.0] : !prim.list<!prim.float>
  %hist, %unused = aten.histogramdd.int_bins(%x, %bins, %range) : !prim.tensor, !prim.list<!prim.tensor>
  return %hist : !prim.tensor
}

// -----

func.func @refused(%x: tensor<5x2xf32>, %count: !prim.int) {
  %bins = prim.constant [2, 3, 4] : !prim.list<!prim.int>
  // expected-error @+1 {{needs bins for each coordinate}}
  %0, %1 = aten.histogramdd(%x, %bins) : !prim.tensor, !prim.list<!prim.tensor>
  // expected-error @+1 {{the number of bins must be known when converting}}
  %2, %3 = aten.histogram.bin_ct(%x, %count) : !prim.tensor, !prim.tensor
  return
}
