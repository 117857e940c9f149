// RUN: torchdown-opt %s --target opencv -p onnx-legalize | filecheck %s

// CHECK-LABEL: @special_numbers
func.func @special_numbers(%x: tensor<f32>, %row: tensor<4xf32>) -> (tensor<i1>, tensor<4xi1>) {
  // CHECK-NEXT: onnx.Equal(%x, %x)
  // CHECK:      onnx.IsNaN(%row)
  %a = onnx.IsNaN(%x) : tensor<i1>
  %b = onnx.IsNaN(%row) : tensor<4xi1>
  return %a, %b : tensor<i1>, tensor<4xi1>
}

// CHECK-LABEL: @wrapping
func.func @wrapping(%x: tensor<4xi32>) -> tensor<4xui8> {
  // CHECK:      %[[REST:.*]] = onnx.Mod(%x
  // CHECK-NEXT: onnx.Cast(%[[REST]])
  %y = onnx.Cast(%x) {to = 2} : tensor<4xui8>
  return %y : tensor<4xui8>
}

// CHECK-LABEL: @updates
func.func @updates(%short: tensor<2xf32>, %long: tensor<3xf32>, %i: tensor<3xi64>) -> (tensor<2xf32>, tensor<3xf32>) {
  // CHECK: %[[PADDED:.*]] = onnx.Pad(%short
  // CHECK: onnx.ScatterElements(%[[PADDED]]
  // CHECK: %b = onnx.ScatterElements(%long, %i, %long)
  %a = onnx.ScatterElements(%short, %i, %long) {reduction = "add"} : tensor<2xf32>
  %b = onnx.ScatterElements(%long, %i, %long) : tensor<3xf32>
  return %a, %b : tensor<2xf32>, tensor<3xf32>
}

// No If chooses by the length.
// CHECK-LABEL: @long_sum
func.func @long_sum(%x: tensor<?xf32>) -> tensor<1xf32> {
  // CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 11}
  // CHECK-NEXT: onnx.ReduceSum(%[[WIDE]])
  %y = onnx.ReduceSum(%x) : tensor<1xf32>
  return %y : tensor<1xf32>
}

// CHECK-LABEL: @missing_operator
func.func @missing_operator(%x: tensor<4x2xf32>, %lengths: tensor<2xi64>) -> tensor<4x2xf32> {
  // CHECK: %y = onnx.GatherElements(%x
  %y = onnx.ReverseSequence(%x, %lengths) : tensor<4x2xf32>
  return %y : tensor<4x2xf32>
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
