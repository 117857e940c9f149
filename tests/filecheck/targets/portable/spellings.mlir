// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @axes
func.func @axes(%x: tensor<2x3xf32>, %i: tensor<2x3xi64>) -> tensor<2x3x1xf32> {
  // CHECK:      onnx.ScatterElements(%x, %i, %x) {axis = 1}
  // CHECK-NEXT: onnx.Softmax(%moved) {axis = -1}
  // CHECK-NEXT: %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
  // CHECK-NEXT: onnx.Unsqueeze(%shares, %[[AXES]])
  %last = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %moved = onnx.ScatterElements(%x, %i, %x) {axis = -1} : tensor<2x3xf32>
  %shares = onnx.Softmax(%moved) {axis = -1} : tensor<2x3xf32>
  %y = onnx.Unsqueeze(%shares, %last) : tensor<2x3x1xf32>
  return %y : tensor<2x3x1xf32>
}

// Neither 2**24 bytes nor an unknown number of flags is sure to fit.
// CHECK-LABEL: @counts
func.func @counts(%few: tensor<9xi1>, %any: tensor<?xi1>, %many: tensor<16777216xui8>) -> (tensor<9xi64>, tensor<?xi64>, tensor<16777216xi64>) {
  // CHECK: onnx.CumSum({{.*}} : tensor<9xi32>
  // CHECK: onnx.CumSum({{.*}} : tensor<?xi64>
  // CHECK: onnx.CumSum({{.*}} : tensor<16777216xi64>
  %axis = onnx.Constant #prim.dense<i64[] [0]> : tensor<i64>
  %wide_few = onnx.Cast(%few) {to = 7} : tensor<9xi64>
  %a = onnx.CumSum(%wide_few, %axis) : tensor<9xi64>
  %wide_any = onnx.Cast(%any) {to = 7} : tensor<?xi64>
  %b = onnx.CumSum(%wide_any, %axis) : tensor<?xi64>
  %wide_many = onnx.Cast(%many) {to = 7} : tensor<16777216xi64>
  %c = onnx.CumSum(%wide_many, %axis) : tensor<16777216xi64>
  return %a, %b, %c : tensor<9xi64>, tensor<?xi64>, tensor<16777216xi64>
}

// CHECK-LABEL: @bias
func.func @bias(%x: tensor<3x2xf32>, %scale: tensor<2xf32>) -> tensor<3x2xf32> {
  // CHECK-NEXT: %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
  // CHECK-NEXT: onnx.LayerNormalization(%x, %scale, %[[ZEROS]])
  %y = onnx.LayerNormalization(%x, %scale) : tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @resized_signal
func.func @resized_signal(%x: tensor<1x2x3xf32>) -> tensor<1x2x6xf32> {
  // CHECK: %[[IMAGE:.*]] = onnx.Unsqueeze(%x, {{.*}} : tensor<1x2x1x3xf32>
  // CHECK: %[[SCALES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 1.0, 2.0]>
  // CHECK: onnx.Resize(%[[IMAGE]], %{{.*}}, %[[SCALES]])
  %none = onnx.NoValue : none
  %scales = onnx.Constant #prim.dense<f32[3] [1.0, 1.0, 2.0]> : tensor<3xf32>
  %y = onnx.Resize(%x, %none, %scales) : tensor<1x2x6xf32>
  return %y : tensor<1x2x6xf32>
}
