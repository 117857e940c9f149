// RUN: torchdown-opt %s --plugin %S/softcap.py -p to-onnx | filecheck %s

// CHECK:      %[[SCALED:.*]] = onnx.Div(%x, %[[CAP:.*]]) {scope = "Net"}
// CHECK-NEXT: %[[BOUNDED:.*]] = onnx.Tanh(%[[SCALED]])
// CHECK-NEXT: onnx.Mul(%[[BOUNDED]], %[[CAP]])
func.func @main(%x: tensor<4xf32>) -> !prim.tensor {
  %cap = prim.constant 30.0 : !prim.float
  %y = prim.custom(%x, %cap) {operator = "demo::softcap", scope = "Net"} : !prim.tensor
  return %y : !prim.tensor
}
