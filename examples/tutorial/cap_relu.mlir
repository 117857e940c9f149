// RUN: torchdown-opt %s --plugin %S/cap_relu.py -p 'cap-relu{limit=4}' | filecheck %s

// CHECK:      %[[LIMIT:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK-NEXT: %a = onnx.Clip(%x, %{{.*}}, %[[LIMIT]]) {scope = "Net/ReLU[act]"}
// CHECK-NEXT: %y = onnx.Tanh(%a)
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = onnx.Relu(%x) {scope = "Net/ReLU[act]"} : tensor<4xf32>
  %y = onnx.Tanh(%a) {scope = "Net"} : tensor<4xf32>
  return %y : tensor<4xf32>
}
