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
  // CHECK: onnx.Mod
  // CHECK: %[[SIGNED:.*]] = onnx.Where
  // CHECK: %a = onnx.Cast(%[[SIGNED]])
  // CHECK: %b = onnx.Cast(%x)
  %a = onnx.Cast(%x) {to = 3} : tensor<4xi8>
  %b = onnx.Cast(%x) {to = 5} : tensor<4xi16>
  return %a, %b : tensor<4xi8>, tensor<4xi16>
}
