// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s --check-prefixes CHECK,NEW
// RUN: torchdown-opt %s -p 'onnx-legalize{opset=17}' | filecheck %s --check-prefixes CHECK,OLD

// In f64 there is room between the infinity of f32 and that which stands for NaN.
// CHECK-LABEL: @order_of_floats
func.func @order_of_floats(%x: tensor<4xf32>, %whole: tensor<4xi32>, %k: tensor<1xi64>) -> (tensor<?xf32>, tensor<?xi64>) {
  // CHECK:      %[[KEYS:.*]] = onnx.Where
  // CHECK-NEXT: %{{.*}}, %[[PLACES:.*]] = onnx.TopK(%[[KEYS]], %k)
  // CHECK-NEXT: %y = onnx.GatherElements(%x, %[[PLACES]])
  // CHECK:      onnx.TopK(%numbers, %k)
  %y, %i = onnx.TopK(%x, %k) : tensor<?xf32>, tensor<?xi64>
  %numbers = onnx.Cast(%whole) {to = 1} : tensor<4xf32>
  %z, %j = onnx.TopK(%numbers, %k) : tensor<?xf32>, tensor<?xi64>
  return %y, %j : tensor<?xf32>, tensor<?xi64>
}

// CHECK-LABEL: @order_of_doubles
func.func @order_of_doubles(%x: tensor<4xf64>, %k: tensor<1xi64>) -> tensor<?xf64> {
  // CHECK:      %[[FLAGS:.*]] = onnx.Cast({{.*}} {to = 6}
  // CHECK:      %{{.*}}, %[[ORDER:.*]] = onnx.TopK(%[[FLAGS]]
  // CHECK-NEXT: onnx.GatherElements(%x, %[[ORDER]])
  // CHECK:      %{{.*}}, %[[PLACES:.*]] = onnx.TopK(%{{.*}}, %k)
  // CHECK-NEXT: onnx.GatherElements(%[[ORDER]], %[[PLACES]])
  %y, %i = onnx.TopK(%x, %k) : tensor<?xf64>, tensor<?xi64>
  return %y : tensor<?xf64>
}

// The root of a size is finite, and that of a norm must stay as ONNX Runtime fuses it.
// CHECK-LABEL: @roots
func.func @roots(%x: tensor<4xf32>, %size: tensor<i64>, %epsilon: tensor<f32>) -> (tensor<4xf32>, tensor<f32>, tensor<1xf32>) {
  // CHECK:     %[[IS_INF:.*]] = onnx.Equal(%x
  // CHECK:     %[[ROOT:.*]] = onnx.Sqrt(%x)
  // CHECK:     %y = onnx.Where(%[[IS_INF]], %x, %[[ROOT]])
  // CHECK-NOT: onnx.Where
  // CHECK:     return
  %y = onnx.Sqrt(%x) : tensor<4xf32>
  %count = onnx.Cast(%size) {to = 1} : tensor<f32>
  %scale = onnx.Sqrt(%count) : tensor<f32>
  %mean = onnx.ReduceMean(%x) : tensor<1xf32>
  %variance = onnx.Add(%mean, %epsilon) : tensor<1xf32>
  %deviation = onnx.Sqrt(%variance) : tensor<1xf32>
  return %y, %scale, %deviation : tensor<4xf32>, tensor<f32>, tensor<1xf32>
}

// CHECK-LABEL: @counted_pads
func.func @counted_pads(%x: tensor<1x1x3x3xf32>) -> (tensor<1x1x3x1xf32>, tensor<1x1x3x3xf32>) {
  // NEW:      %[[PADDED:.*]] = onnx.Pad(%x
  // NEW-NEXT: %uneven = onnx.AveragePool(%[[PADDED]]) {kernel_shape = [3, 3]}
  // OLD:      %uneven = onnx.AveragePool(%x)
  // CHECK:    %even = onnx.AveragePool(%x)
  %uneven = onnx.AveragePool(%x) {kernel_shape = [3, 3], pads = [1, 0, 1, 0], count_include_pad = 1} : tensor<1x1x3x1xf32>
  %even = onnx.AveragePool(%x) {kernel_shape = [3, 3], pads = [1, 1, 1, 1], count_include_pad = 1} : tensor<1x1x3x3xf32>
  return %uneven, %even : tensor<1x1x3x1xf32>, tensor<1x1x3x3xf32>
}

// CHECK-LABEL: @pad_before_pooling
func.func @pad_before_pooling(%x: tensor<1x1x3xf32>, %pads: tensor<6xi64>) -> tensor<1x1x?xf32> {
  // NEW:      %[[AXES:.*]] = onnx.Constant #prim.dense<i64[3] [0, 1, 2]>
  // NEW:      %padded = onnx.Pad(%x, %pads, %{{.*}}, %[[AXES]])
  // OLD:      %padded = onnx.Max
  // CHECK-NEXT: onnx.MaxPool(%padded)
  %padded = onnx.Pad(%x, %pads) : tensor<1x1x?xf32>
  %y = onnx.MaxPool(%padded) {kernel_shape = [2]} : tensor<1x1x?xf32>
  return %y : tensor<1x1x?xf32>
}

// CHECK-LABEL: @transposed_doubles
func.func @transposed_doubles(%x: tensor<2x2xf64>) -> tensor<2x2xf64> {
  // CHECK:      %[[SAME:.*]] = onnx.Sum(%turned)
  // CHECK-NEXT: onnx.MatMul(%[[SAME]], %x)
  %turned = onnx.Transpose(%x) : tensor<2x2xf64>
  %y = onnx.MatMul(%turned, %x) : tensor<2x2xf64>
  return %y : tensor<2x2xf64>
}
