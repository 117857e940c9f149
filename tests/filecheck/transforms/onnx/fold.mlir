// The weights refer to this very file, and would fail their checksums if they were read.
// RUN: torchdown-opt %s -p 'onnx-fold{limit=8},onnx-dce' -o %t --weights %s && filecheck %s < %t
// RUN: torchdown-opt %t --weights %s | filecheck %s

// CHECK-LABEL: @constants
// CHECK-NEXT: onnx.Constant #prim.dense<f32[2] [3.0, 4.0]> {name = "gain.folded", scope = "Net/Norm[n]"}
// CHECK-NEXT: return
func.func @constants() -> tensor<2xf32> {
  %c = onnx.Constant #prim.dense<f32[2] [9.0, 16.0]> {name = "gain"} : tensor<2xf32>
  %y = onnx.Sqrt(%c) {scope = "Net/Norm[n]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @pending_transforms
// CHECK-NEXT: #prim.weight<f32[4,3] {{.*}} strides [1,4]> {name = "a.weight.T"}
// CHECK-NEXT: #prim.computed<f16[3,4] Cast(#prim.weight<f32[3,4] {{.*}}>) {to = 10}> {name = "b.weight.folded"}
// CHECK-NEXT: return
func.func @pending_transforms() -> (tensor<4x3xf32>, tensor<3x4xf16>) {
  %a = onnx.Constant #prim.weight<f32[3,4] "onnx_fold.mlir" offset 0 size 48 crc 0> {name = "a.weight"} : tensor<3x4xf32>
  %b = onnx.Constant #prim.weight<f32[3,4] "onnx_fold.mlir" offset 48 size 48 crc 0> {name = "b.weight"} : tensor<3x4xf32>
  %t = onnx.Transpose(%a) : tensor<4x3xf32>
  %h = onnx.Cast(%b) {to = 10} : tensor<3x4xf16>
  return %t, %h : tensor<4x3xf32>, tensor<3x4xf16>
}

// CHECK-LABEL: @open_ranks
// CHECK:       return %{{.*}} : tensor<2x3xf32>
func.func @open_ranks(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %y = onnx.Relu(%x) : tensor<*xf32>
  %z = onnx.Neg(%y) : tensor<*xf32>
  return %z : tensor<*xf32>
}
