// RUN: torchdown-opt %s -p 'onnx-legalize{target=openvino}' | filecheck %s
// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s --check-prefix DEFAULT

// CHECK: torchdown.target = "openvino"

// CHECK-LABEL: @volume
func.func @volume(%x: tensor<1x1x2x2x2xf32>, %grid: tensor<1x1x1x1x3xf32>) -> tensor<1x1x1x1x1xf32> {
  // CHECK-NOT: onnx.GridSample
  // CHECK:     onnx.GatherElements
  // DEFAULT:   onnx.GridSample
  %y = onnx.GridSample(%x, %grid) : tensor<1x1x1x1x1xf32>
  return %y : tensor<1x1x1x1x1xf32>
}

// CHECK-LABEL: @special_numbers
func.func @special_numbers(%x: tensor<4xf32>) -> (tensor<4xi1>, tensor<4xi1>) {
  // CHECK-NEXT: %[[SAME:.*]] = onnx.Equal(%x, %x)
  // CHECK-NEXT: %nan = onnx.Not(%[[SAME]])
  // CHECK-NEXT: %[[SIZE:.*]] = onnx.Abs(%x)
  // CHECK:      %inf = onnx.Equal(%[[SIZE]]
  // DEFAULT:    onnx.IsNaN
  %nan = onnx.IsNaN(%x) : tensor<4xi1>
  %inf = onnx.IsInf(%x) : tensor<4xi1>
  return %nan, %inf : tensor<4xi1>, tensor<4xi1>
}

// Blocks keep the error small at any length. f64 would not, since it is computed in f32.
// CHECK-LABEL: @long_sum
func.func @long_sum(%x: tensor<?xf32>) -> tensor<1xf32> {
  // CHECK-NOT: onnx.If
  // CHECK:     %[[BLOCKS:.*]] = onnx.Reshape(%x
  // CHECK:     onnx.ReduceSum(%[[BLOCKS]]
  // DEFAULT:   onnx.If
  %y = onnx.ReduceSum(%x) : tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @wrapping
func.func @wrapping(%x: tensor<4xui8>) -> (tensor<4xi8>, tensor<4xi16>) {
  // CHECK: onnx.Div
  // CHECK: %[[SIGNED:.*]] = onnx.Where
  // CHECK: %a = onnx.Cast(%[[SIGNED]])
  // CHECK: %b = onnx.Cast(%x)
  %a = onnx.Cast(%x) {to = 3} : tensor<4xi8>
  %b = onnx.Cast(%x) {to = 5} : tensor<4xi16>
  return %a, %b : tensor<4xi8>, tensor<4xi16>
}

// CHECK-LABEL: @extremes
func.func @extremes(%x: tensor<4xf32>, %y: tensor<4xf32>) -> (tensor<4xf32>, tensor<1xf32>) {
  // CHECK:      %max = onnx.Where({{.*}}, %y, %x)
  // CHECK:      %[[PLAIN:.*]] = onnx.ReduceLogSumExp(%x)
  // CHECK-NEXT: %[[TOTAL:.*]] = onnx.ReduceL1(%x)
  // CHECK:      %sum = onnx.Where({{.*}}, %[[PLAIN]], %[[TOTAL]])
  %max = onnx.Max(%x, %y) : tensor<4xf32>
  %sum = onnx.ReduceLogSumExp(%x) : tensor<1xf32>
  return %max, %sum : tensor<4xf32>, tensor<1xf32>
}

// CHECK-LABEL: @narrow_arithmetic
func.func @narrow_arithmetic(%x: tensor<4xi8>) -> tensor<4xi8> {
  // CHECK: %[[WIDE:.*]] = onnx.Cast(%x) {{.*}}xi32>
  // CHECK: onnx.Neg(%[[WIDE]])
  %y = onnx.Neg(%x) : tensor<4xi8>
  return %y : tensor<4xi8>
}

// CHECK-LABEL: @remainder
func.func @remainder(%x: tensor<4xi64>, %y: tensor<4xi64>) -> tensor<4xi64> {
  // CHECK:      onnx.Div(%x, %y)
  // CHECK:      %[[LEFT:.*]] = onnx.Sub(%x
  // CHECK-NEXT: onnx.Div(%[[LEFT]], %y)
  // CHECK-NOT:  onnx.Mod
  // CHECK:      return
  %rest = onnx.Mod(%x, %y) : tensor<4xi64>
  return %rest : tensor<4xi64>
}

// Only a check, and not any Gather.
// CHECK-LABEL: @check
func.func @check(%x: tensor<4xf32>, %fault: tensor<i64>) -> (tensor<i64>, tensor<f32>) {
  // CHECK:      onnx.Gather({{.*}}, %fault) {{.*}}a reason
  // CHECK:      onnx.Equal
  // CHECK:      %[[STEP:.*]] = onnx.Cast
  // CHECK:      onnx.Slice({{.*}}, %[[STEP]])
  // CHECK:      %y = onnx.Gather(%x, %fault)
  // CHECK-NEXT: return
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %token = onnx.Gather(%one, %fault) {onnx.notes = [["check", "a reason"]]} : tensor<i64>
  %y = onnx.Gather(%x, %fault) : tensor<f32>
  return %token, %y : tensor<i64>, tensor<f32>
}

// A product with 0.5 is exact in f32, and stays.
// CHECK-LABEL: @scaled_size
func.func @scaled_size(%n: tensor<i64>) -> (tensor<i64>, tensor<i64>) {
  // CHECK:      %halved = onnx.Mul
  // CHECK-NEXT: %a = onnx.Cast(%halved)
  // CHECK:      onnx.Abs(%n)
  // CHECK-NOT:  %scaled
  %half = onnx.Constant #prim.dense<f64[] [0.5]> : tensor<f64>
  %factor = onnx.Constant #prim.dense<f64[] [1.4]> : tensor<f64>
  %size = onnx.Cast(%n) {to = 11} : tensor<f64>
  %halved = onnx.Mul(%size, %half) : tensor<f64>
  %a = onnx.Cast(%halved) {to = 7} : tensor<i64>
  %scaled = onnx.Mul(%size, %factor) : tensor<f64>
  %b = onnx.Cast(%scaled) {to = 7} : tensor<i64>
  return %a, %b : tensor<i64>, tensor<i64>
}

// PyTorch promises no order of ties among the top few.
// CHECK-LABEL: @ties
func.func @ties(%x: tensor<4xi32>) -> (tensor<4xi64>, tensor<2xi64>) {
  // CHECK:      onnx.TopK(%x
  // CHECK:      onnx.CumSum
  // CHECK:      onnx.TopK
  // CHECK:      %top, %places = onnx.TopK(%x
  // CHECK-NEXT: return
  %all = onnx.Constant #prim.dense<i64[1] [4]> : tensor<1xi64>
  %two = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %sorted, %order = onnx.TopK(%x, %all) : tensor<4xi32>, tensor<4xi64>
  %top, %places = onnx.TopK(%x, %two) : tensor<2xi32>, tensor<2xi64>
  return %order, %places : tensor<4xi64>, tensor<2xi64>
}

// CHECK-LABEL: @draw
func.func @draw(%x: tensor<4xf32>) -> tensor<2xf32> {
  // CHECK: onnx.Reshape(%x
  // CHECK: %[[DRAW:.*]] = onnx.RandomUniform
  // CHECK: %y = onnx.Add(%[[DRAW]]
  %y = onnx.RandomUniform() {shape = [2]} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @empty
func.func @empty(%x: tensor<1xf32>) -> (tensor<2x0xi32>, tensor<f32>) {
  // CHECK:     %[[ZEROS:.*]] = onnx.ConstantOfShape
  // CHECK:     %nothing = onnx.Cast(%[[ZEROS]])
  // CHECK:     %shape = onnx.Constant
  %nothing = onnx.Constant #prim.dense<i32[2,0] []> : tensor<2x0xi32>
  %shape = onnx.Constant #prim.dense<i64[0] []> : tensor<0xi64>
  %y = onnx.Reshape(%x, %shape) : tensor<f32>
  return %nothing, %y : tensor<2x0xi32>, tensor<f32>
}

// CHECK-LABEL: @running_sum
func.func @running_sum(%long: tensor<?xf32>, %short: tensor<8xf32>) -> (tensor<?xf32>, tensor<8xf32>) {
  // CHECK: onnx.Pad(%long
  // CHECK: onnx.CumSum({{.*}}exclusive = 1
  // CHECK: %b = onnx.CumSum(%short
  %axis = onnx.Constant #prim.dense<i64[] [0]> : tensor<i64>
  %a = onnx.CumSum(%long, %axis) : tensor<?xf32>
  %b = onnx.CumSum(%short, %axis) : tensor<8xf32>
  return %a, %b : tensor<?xf32>, tensor<8xf32>
}

// CHECK-LABEL: @only_infinities
func.func @only_infinities(%x: tensor<4xf32>) -> tensor<1xf32> {
  // CHECK: %[[PLAIN:.*]] = onnx.ReduceMax(%x)
  // CHECK: onnx.ReduceL1
  // CHECK: %y = onnx.Where({{.*}}, %[[PLAIN]]
  %y = onnx.ReduceMax(%x) : tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @scaled_channels
func.func @scaled_channels(%x: tensor<8x2x3xf32>) -> (tensor<8x2xf32>, tensor<8x2xf32>) {
  // CHECK: %[[SUM:.*]] = onnx.ReduceSum(%x
  // CHECK: %sum = onnx.Max(%[[SUM]], %[[SUM]])
  // CHECK: %plain = onnx.ReduceMean(%x
  %axes = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %factors = onnx.Constant #prim.dense<f32[2] [2.0, 3.0]> : tensor<2xf32>
  %sum = onnx.ReduceSum(%x, %axes) {keepdims = 0} : tensor<8x2xf32>
  %y = onnx.Mul(%sum, %factors) : tensor<8x2xf32>
  %plain = onnx.ReduceMean(%x, %axes) {keepdims = 0} : tensor<8x2xf32>
  return %y, %plain : tensor<8x2xf32>, tensor<8x2xf32>
}

// CHECK-LABEL: @infinite_double
func.func @infinite_double(%mask: tensor<4xi1>, %x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK: %[[INF:.*]] = onnx.Div
  // CHECK: %y = onnx.Where(%mask, %x, %[[INF]])
  %inf = onnx.Constant #prim.dense<f64[] [inf]> : tensor<f64>
  %y = onnx.Where(%mask, %x, %inf) : tensor<4xf64>
  return %y : tensor<4xf64>
}
