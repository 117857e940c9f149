// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s
// RUN: not torchdown-opt %s -p 'onnx-legalize{opset=13}' 2>&1 | filecheck %s --check-prefix OLD

// A module from an ONNX file keeps its opset, and its types. For another opset, every blocker is reported.
// CHECK: onnx.opset = 19
// CHECK: onnx.Erf(%x) : tensor<1x1x4xf64>
// OLD-DAG: the attribute 'dilations' needs opset 19 or later
// OLD-DAG: the attribute 'antialias' needs opset 18 or later
builtin.module attributes {onnx.opset = 19 : i64, onnx.ir_version = 9 : i64} {
  func.func @main(%x: tensor<1x1x4xf64>, %y: tensor<1x1x4xf32>, %size: tensor<3xi64>) -> (tensor<1x1x4xf64>, tensor<?x?x?xf32>) {
    %none = onnx.NoValue() : none
    %a = onnx.Erf(%x) : tensor<1x1x4xf64>
    %b = onnx.AveragePool(%y) {kernel_shape = [2], dilations = [2]} : tensor<1x1x2xf32>
    %c = onnx.Resize(%b, %none, %none, %size) {mode = "linear", antialias = 1} : tensor<?x?x?xf32>
    return %a, %c : tensor<1x1x4xf64>, tensor<?x?x?xf32>
  }
}
