builtin.module attributes {torchdown.format = 1 : i64, torchdown.opset = 13 : i64, torchdown.history = ["substitute-functions", "inline", "specialize", "functionalize", "prune-state", "remove-ops-by-type", "scalar-type-analysis", "push-packing-past-rnn", "convert-aten-to-onnx", "convert-prim-to-onnx", "remove-ops-by-type", "onnx-dce", "onnx-cse", "onnx-fold", "onnx-canonicalize", "onnx-cse", "onnx-dce", "onnx-fuse", "onnx-legalize"], onnx.opset = 13 : i64} {
  func.func @main(%image: tensor<1x1x8x8xf32>) -> tensor<1x10xf32> attributes {inputs = ["image"], outputs = ["output"]} {
    %0 = onnx.Constant #prim.dense<f32[4,1,3,3] [-0.002495607, 0.17881453, -0.27434838, -0.24531302, -0.1283848, 0.08938579, -0.0066043935, 0.2642965, -0.02958135, 0.08820419, -0.10073769, -0.0655218, -0.3184495, -0.2207607, -0.1374077, 0.0123478575, 0.1317784, 0.2000076, -0.22598037, -0.14515428, 0.121072374, 0.27679598, -0.06860006, 0.24943726, -0.053727787, 0.03527137, 0.3018254, -0.30922347, -0.20984599, -0.08438842, -0.12993333, 0.2880003, -0.2160599, -0.15344429, -0.23288016, -0.31218702]> {name = "features.0.weight", scope = "Net/Sequential[features]/Conv2d[0]"} : tensor<4x1x3x3xf32>
    %1 = onnx.Constant #prim.dense<f32[4] [-0.19458017, 0.2865327, 0.14873946, 0.16155753]> {name = "features.0.bias", scope = "Net/Sequential[features]/Conv2d[0]"} : tensor<4xf32>
    %2 = onnx.Conv(%image, %0, %1) {group = 1, kernel_shape = [3, 3], strides = [1, 1], pads = [1, 1, 1, 1], dilations = [1, 1], scope = "Net/Sequential[features]/Conv2d[0]"} : tensor<1x4x8x8xf32>
    %3 = onnx.Relu(%2) {scope = "Net/Sequential[features]/ReLU[1]"} : tensor<1x4x8x8xf32>
    %4 = onnx.MaxPool(%3) {kernel_shape = [4, 4], strides = [4, 4], pads = [0, 0, 0, 0], scope = "Net/Sequential[features]/MaxPool2d[2]"} : tensor<1x4x2x2xf32>
    %5 = onnx.Flatten(%4) {axis = 1, scope = "Net"} : tensor<1x16xf32>
    %6 = onnx.Constant #prim.weight<f32[10,16] "tiny.pt" offset 299 size 640 crc 0xdc659112 deflated> {name = "classifier.weight", scope = "Net/Linear[classifier]"} : tensor<10x16xf32>
    %7 = onnx.Constant #prim.dense<f32[10] [0.010517031, 0.16115576, -0.18898001, -0.17162806, -0.14516538, 0.17498335, -0.08986625, 0.21087217, 0.09040189, 0.031656504]> {name = "classifier.bias", scope = "Net/Linear[classifier]"} : tensor<10xf32>
    %8 = onnx.Gemm(%5, %6, %7) {transB = 1, scope = "Net/Linear[classifier]"} : tensor<1x10xf32>
    %9 = onnx.LogSoftmax(%8) {axis = 1, scope = "Net"} : tensor<1x10xf32>
    func.return %9 : tensor<1x10xf32>
  }
}
