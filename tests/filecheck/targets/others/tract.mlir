// RUN: torchdown-opt %s --target tract -p onnx-legalize | filecheck %s

// CHECK-LABEL: @waiting_for_a_check
func.func @waiting_for_a_check(%x: tensor<?xf32>, %fault: tensor<i64>) -> (tensor<?xf32>, tensor<?xf32>) {
  // CHECK: %other = onnx.Reshape(%x
  // CHECK: return %x, %other
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %token = onnx.Gather(%one, %fault) : tensor<i64>
  %shape = onnx.Shape(%x) : tensor<1xi64>
  %same = onnx.Mul(%shape, %token) : tensor<1xi64>
  %held = onnx.Reshape(%x, %same) : tensor<?xf32>
  %scaled = onnx.Mul(%shape, %fault) : tensor<1xi64>
  %other = onnx.Reshape(%x, %scaled) : tensor<?xf32>
  return %held, %other : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @remainders
func.func @remainders(%x: tensor<?xf32, ["n"]>, %y: tensor<?xf32, ["m"]>, %any: tensor<1xi64>) -> (tensor<1xi64>, tensor<1xi64>) {
  // CHECK: onnx.Floor
  // CHECK: %b = onnx.Mod(%any, %m)
  %n = onnx.Shape(%x) : tensor<1xi64>
  %m = onnx.Shape(%y) : tensor<1xi64>
  %a = onnx.Mod(%n, %m) : tensor<1xi64>
  %b = onnx.Mod(%any, %m) : tensor<1xi64>
  return %a, %b : tensor<1xi64>, tensor<1xi64>
}

// CHECK-LABEL: @masks
func.func @masks(%row: tensor<1x?xi1>, %column: tensor<?x1xi1>) -> (tensor<?x?xi1>, tensor<1x?xi1>) {
  // CHECK: onnx.Where(%column
  // CHECK: %b = onnx.And(%row, %row)
  %a = onnx.And(%row, %column) : tensor<?x?xi1>
  %b = onnx.And(%row, %row) : tensor<1x?xi1>
  return %a, %b : tensor<?x?xi1>, tensor<1x?xi1>
}

// CHECK-LABEL: @count
func.func @count(%flags: tensor<?xi1>, %axis: tensor<i64>) -> tensor<?xi64> {
  // CHECK: onnx.CumSum({{.*}} : tensor<?xf64>
  %wide = onnx.Cast(%flags) {to = 7} : tensor<?xi64>
  %y = onnx.CumSum(%wide, %axis) : tensor<?xi64>
  return %y : tensor<?xi64>
}

// CHECK-LABEL: @lengths
func.func @lengths(%x: tensor<5x3x1xf32>, %w: tensor<1x2x1xf32>, %r: tensor<1x2x2xf32>, %bias: tensor<1x4xf32>, %lengths: tensor<3xi32>) -> tensor<5x1x3x2xf32> {
  // CHECK: %[[NONE:.*]] = onnx.NoValue
  // CHECK: onnx.RNN(%x, %w, %r, %bias, %[[NONE]])
  // CHECK: onnx.Where
  %y = onnx.RNN(%x, %w, %r, %bias, %lengths) {hidden_size = 2} : tensor<5x1x3x2xf32>
  return %y : tensor<5x1x3x2xf32>
}

// CHECK-LABEL: @equal_sizes
func.func @equal_sizes(%x: tensor<?xf32, ["n"]>, %any: tensor<1xi64>) -> (tensor<1xi1>, tensor<1xi1>) {
  // CHECK: %[[WIDE:.*]] = onnx.Cast(%n) {to = 11}
  // CHECK: %a = onnx.Equal(%[[WIDE]]
  // CHECK: %b = onnx.Equal(%n, %any)
  %n = onnx.Shape(%x) : tensor<1xi64>
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %a = onnx.Equal(%n, %one) : tensor<1xi1>
  %b = onnx.Equal(%n, %any) : tensor<1xi1>
  return %a, %b : tensor<1xi1>, tensor<1xi1>
}

// CHECK-LABEL: @log_sum_exp
func.func @log_sum_exp(%x: tensor<4xf32>) -> tensor<1xf32> {
  // CHECK: onnx.ReduceMax(%x)
  // CHECK: %[[SHIFTED:.*]] = onnx.Sub(%x
  // CHECK: onnx.Exp(%[[SHIFTED]])
  %y = onnx.ReduceLogSumExp(%x) : tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @extremes
func.func @extremes(%x: tensor<4xf32>, %y: tensor<4xf32>, %i: tensor<4xi32>, %j: tensor<4xi32>) -> (tensor<4xf32>, tensor<4xi32>) {
  // CHECK:      onnx.Equal(%y, %y)
  // CHECK:      %least = onnx.Where({{.*}}, %y, %x)
  // CHECK-NEXT: %whole = onnx.Min(%i, %j)
  %least = onnx.Min(%x, %y) : tensor<4xf32>
  %whole = onnx.Min(%i, %j) : tensor<4xi32>
  return %least, %whole : tensor<4xf32>, tensor<4xi32>
}
