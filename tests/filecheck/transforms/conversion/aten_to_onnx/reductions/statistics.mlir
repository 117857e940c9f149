// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Four elements have three degrees of freedom.
// CHECK-LABEL: @var(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[MEAN:.*]] = onnx.ReduceMean(%x, %[[AXES]]) {keepdims = 1}
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%x, %[[MEAN]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %y = onnx.Div(%[[TOTAL]], %[[THREE]]) : tensor<2xf32>
func.func @var(%x: tensor<2x4xf32>) -> !prim.tensor {
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.var.dim(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @std_mean(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %mean = onnx.ReduceMean(%x, %[[AXES]]) {keepdims = 1} : tensor<2x1xf32>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%x, %mean)
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[TOTAL]], %[[FOUR]])
// CHECK:       %std = onnx.Sqrt(%[[QUOTIENT]]) : tensor<2x1xf32>
func.func @std_mean(%x: tensor<2x4xf32>) -> (!prim.tensor, !prim.tensor) {
  %dim = prim.constant [1] : !prim.list<!prim.int>
  %correction = prim.constant 0 : !prim.int
  %keepdim = prim.constant true : !prim.bool
  %std, %mean = aten.std_mean.correction(%x, %dim, %correction, %keepdim) : !prim.tensor, !prim.tensor
  return %std, %mean : !prim.tensor, !prim.tensor
}

// The segments go along one axis and the elements along the next, with a mask of who belongs where.
// CHECK-LABEL: @segment_sum(
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[RUNNING:.*]] = onnx.CumSum(%lengths, %[[AXIS]]) : tensor<2xi64>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[RUNNING]], %lengths)
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[DIFFERENCE]], %[[AXES]])
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<i64[3] [0, 1, 2]>
// CHECK:       %[[AT_LEAST:.*]] = onnx.GreaterOrEqual(%[[BOUND]], %[[LIFTED]])
// CHECK:       %[[LIFTED2:.*]] = onnx.Unsqueeze(%[[RUNNING]], %[[AXES]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[BOUND]], %[[LIFTED2]])
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[AT_LEAST]], %[[IS_LESS]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES2]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[BOTH]], %[[X_LIFTED]], %[[ZERO]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[CHOSEN]], %[[AXES]]) {keepdims = 0}
// CHECK:       %y = onnx.Add(%[[TOTAL]], %[[ZERO]]) : tensor<2xf32>
func.func @segment_sum(%x: tensor<3xf32>, %lengths: tensor<2xi64>) -> !prim.tensor {
  %sum = prim.constant "sum" : !prim.str
  %y = aten.segment_reduce(%x, %sum, %lengths) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @segment_prod(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       onnx.Slice(%offsets, %[[ZEROS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS2:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       onnx.Slice(%offsets, %[[ONES]], %[[ENDS2]], %[[ZEROS]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %{{.*}}, %[[ONE]])
// CHECK:       %[[PRODUCT:.*]] = onnx.ReduceProd(%[[CHOSEN]], %[[ONES]]) {keepdims = 0}
// CHECK:       %[[INITIAL:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %y = onnx.Mul(%[[PRODUCT]], %[[INITIAL]]) : tensor<2xf32>
func.func @segment_prod(%x: tensor<3xf32>, %offsets: tensor<3xi64>) -> !prim.tensor {
  %prod = prim.constant "prod" : !prim.str
  %none = prim.constant none : !prim.none
  %axis = prim.constant 0 : !prim.int
  %unsafe = prim.constant false : !prim.bool
  %initial = prim.constant 2.0 : !prim.float
  %y = aten.segment_reduce(%x, %prod, %none, %none, %offsets, %axis, %unsafe, %initial) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @segment_max(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[MINUS_INF:.*]] = onnx.Constant #prim.dense<f32[] [-inf]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%{{.*}}, %{{.*}}, %[[MINUS_INF]])
// CHECK:       onnx.ReduceMax(%[[CHOSEN]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[INITIAL:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %y = onnx.Max(%{{.*}}, %[[INITIAL]]) : tensor<2xf32>
func.func @segment_max(%x: tensor<3xf32>, %lengths: tensor<2xi64>) -> !prim.tensor {
  %max = prim.constant "max" : !prim.str
  %none = prim.constant none : !prim.none
  %axis = prim.constant 0 : !prim.int
  %unsafe = prim.constant false : !prim.bool
  %initial = prim.constant 2.0 : !prim.float
  %y = aten.segment_reduce(%x, %max, %lengths, %none, %none, %axis, %unsafe, %initial) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<3xf32>) {
  %sum = prim.constant "sum" : !prim.str
  // expected-error @+1 {{needs lengths or offsets}}
  %0 = aten.segment_reduce(%x, %sum) : !prim.tensor
  return
}
