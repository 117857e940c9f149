// RUN: torchdown-opt %s -p 'outline-scopes{classes=Layer}' | filecheck %s

// The first two layers share a function although the first computes %shift for both. The third has
// another constant, and so a function of its own. Other classes are left alone.
// CHECK-LABEL: @main
// CHECK:       %shift = onnx.Neg(%mask)
// CHECK-NEXT:  %[[A:.*]] = onnx.Custom(%x, %shift, %w0) {{.*}}onnx.op_type = "Layer", scope = "Net/Layer[0]"
// CHECK-NEXT:  %[[B:.*]] = onnx.Custom(%[[A]], %shift, %w1) {{.*}}onnx.op_type = "Layer", scope = "Net/Layer[1]"
// CHECK-NEXT:  %[[C:.*]] = onnx.Custom(%[[B]]) {{.*}}onnx.op_type = "Layer_1"
// CHECK-NEXT:  onnx.Relu(%[[C]])
// CHECK-LABEL: @torchdown.modules.Layer(
// CHECK-NEXT:  onnx.Add({{.*}}) {scope = "Layer"}
// CHECK-NEXT:  onnx.Mul({{.*}}) {scope = "Layer/Scale[scale]"}
// CHECK-LABEL: @torchdown.modules.Layer_1(
// CHECK-NEXT:  %two = onnx.Constant
// CHECK-NEXT:  onnx.Mul(%{{.*}}, %two)
// CHECK-NOT:   func.func
func.func @main(%x: tensor<2xf32>, %mask: tensor<2xf32>) -> tensor<2xf32> {
  %w0 = onnx.Constant #prim.dense<f32[2] [1.0, 2.0]> {name = "0.scale.weight"} : tensor<2xf32>
  %w1 = onnx.Constant #prim.dense<f32[2] [3.0, 4.0]> {name = "1.scale.weight"} : tensor<2xf32>
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %shift = onnx.Neg(%mask) {scope = "Net/Layer[0]"} : tensor<2xf32>
  %a = onnx.Add(%x, %shift) {scope = "Net/Layer[0]"} : tensor<2xf32>
  %b = onnx.Mul(%a, %w0) {scope = "Net/Layer[0]/Scale[scale]"} : tensor<2xf32>
  %c = onnx.Add(%b, %shift) {scope = "Net/Layer[1]"} : tensor<2xf32>
  %d = onnx.Mul(%c, %w1) {scope = "Net/Layer[1]/Scale[scale]"} : tensor<2xf32>
  %e = onnx.Mul(%d, %two) {scope = "Net/Layer[2]"} : tensor<2xf32>
  %y = onnx.Relu(%e) {scope = "Net/ReLU[act]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}
