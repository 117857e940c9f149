builtin.module attributes {torchdown.format = 1 : i64, torchdown.recorded = ["image:f32[1,1,8,8]"]} {
  func.func @main(%0: !prim.tensor) -> !prim.tensor attributes {inputs = ["image"]} {
    %1 = prim.constant #prim.dense<f32[4,1,3,3] [-0.002495607, 0.17881453, -0.27434838, -0.24531302, -0.1283848, 0.08938579, -0.0066043935, 0.2642965, -0.02958135, 0.08820419, -0.10073769, -0.0655218, -0.3184495, -0.2207607, -0.1374077, 0.0123478575, 0.1317784, 0.2000076, -0.22598037, -0.14515428, 0.121072374, 0.27679598, -0.06860006, 0.24943726, -0.053727787, 0.03527137, 0.3018254, -0.30922347, -0.20984599, -0.08438842, -0.12993333, 0.2880003, -0.2160599, -0.15344429, -0.23288016, -0.31218702]> {name = "features.0.weight"} : tensor<4x1x3x3xf32>
    %2 = prim.constant #prim.dense<f32[4] [-0.19458017, 0.2865327, 0.14873946, 0.16155753]> {name = "features.0.bias"} : tensor<4xf32>
    %3 = prim.constant #prim.weight<f32[10,16] "tiny.pt" offset 299 size 640 crc 0xdc659112 deflated> {name = "classifier.weight"} : tensor<10x16xf32>
    %4 = prim.constant #prim.dense<f32[10] [0.010517031, 0.16115576, -0.18898001, -0.17162806, -0.14516538, 0.17498335, -0.08986625, 0.21087217, 0.09040189, 0.031656504]> {name = "classifier.bias"} : tensor<10xf32>
    %5 = prim.object(%1, %2) {fields = ["weight", "bias"]} : !prim.module<"__torch__.torch.nn.modules.conv.Conv2d">
    %6 = prim.object() {fields = []} : !prim.module<"__torch__.torch.nn.modules.activation.ReLU">
    %7 = prim.object() {fields = []} : !prim.module<"__torch__.torch.nn.modules.pooling.MaxPool2d">
    %8 = prim.object(%5, %6, %7) {fields = ["0", "1", "2"]} : !prim.module<"__torch__.torch.nn.modules.container.Sequential">
    %9 = prim.object(%3, %4) {fields = ["weight", "bias"]} : !prim.module<"__torch__.torch.nn.modules.linear.Linear">
    %10 = prim.object(%8, %9) {fields = ["features", "classifier"]} : !prim.module<"__torch__.Net">
    prim.loaded(%10)
    %11 = prim.call_method(%10, %0) {method = "forward"} : !prim.tensor
    func.return %11 : !prim.tensor
  }
  func.func @__torch__.Net.forward(%0: !prim.module<"__torch__.Net">, %1: !prim.tensor) -> !prim.tensor attributes {inputs = ["self", "image"]} {
    %2 = prim.constant 1 : !prim.int
    %3 = prim.get_attr(%0) {name = "classifier"} : !prim.module<"__torch__.torch.nn.modules.linear.Linear">
    %4 = prim.get_attr(%0) {name = "features"} : !prim.module<"__torch__.torch.nn.modules.container.Sequential">
    %5 = prim.call_method(%4, %1) {method = "forward"} : !prim.tensor
    %6 = aten.flatten.using_ints(%5, %2) : !prim.tensor
    %7 = prim.call_method(%3, %6) {method = "forward"} : !prim.tensor
    %8 = aten.log_softmax.int(%7, %2) : !prim.tensor
    func.return %8 : !prim.tensor
  }
  func.func @__torch__.torch.nn.modules.container.Sequential.forward(%0: !prim.module<"__torch__.torch.nn.modules.container.Sequential">, %1: !prim.tensor) -> !prim.tensor attributes {inputs = ["self", "image"]} {
    %2 = prim.get_attr(%0) {name = "2"} : !prim.module<"__torch__.torch.nn.modules.pooling.MaxPool2d">
    %3 = prim.get_attr(%0) {name = "1"} : !prim.module<"__torch__.torch.nn.modules.activation.ReLU">
    %4 = prim.get_attr(%0) {name = "0"} : !prim.module<"__torch__.torch.nn.modules.conv.Conv2d">
    %5 = prim.call_method(%4, %1) {method = "forward"} : !prim.tensor
    %6 = prim.call_method(%3, %5) {method = "forward"} : !prim.tensor
    %7 = prim.call_method(%2, %6) {method = "forward"} : !prim.tensor
    func.return %7 : !prim.tensor
  }
  func.func @__torch__.torch.nn.modules.linear.Linear.forward(%0: !prim.module<"__torch__.torch.nn.modules.linear.Linear">, %1: !prim.tensor) -> !prim.tensor attributes {inputs = ["self", "input"]} {
    %2 = prim.get_attr(%0) {name = "bias"} : !prim.tensor
    %3 = prim.get_attr(%0) {name = "weight"} : !prim.tensor
    %4 = aten.linear(%1, %3, %2) : !prim.tensor
    func.return %4 : !prim.tensor
  }
  func.func @__torch__.torch.nn.modules.conv.Conv2d.forward(%0: !prim.module<"__torch__.torch.nn.modules.conv.Conv2d">, %1: !prim.tensor) -> !prim.tensor attributes {inputs = ["self", "image"]} {
    %2 = prim.constant false : !prim.bool
    %3 = prim.constant 1 : !prim.int
    %4 = prim.constant true : !prim.bool
    %5 = prim.constant [1, 1] : !prim.list<!prim.int>
    %6 = prim.constant [0, 0] : !prim.list<!prim.int>
    %7 = prim.get_attr(%0) {name = "bias"} : !prim.tensor
    %8 = prim.get_attr(%0) {name = "weight"} : !prim.tensor
    %9 = aten._convolution(%1, %8, %7, %5, %5, %5, %2, %6, %3, %2, %2, %4, %4) : !prim.tensor
    func.return %9 : !prim.tensor
  }
  func.func @__torch__.torch.nn.modules.activation.ReLU.forward(%0: !prim.module<"__torch__.torch.nn.modules.activation.ReLU">, %1: !prim.tensor) -> !prim.tensor attributes {inputs = ["self", "argument_1"]} {
    %2 = aten.relu(%1) : !prim.tensor
    func.return %2 : !prim.tensor
  }
  func.func @__torch__.torch.nn.modules.pooling.MaxPool2d.forward(%0: !prim.module<"__torch__.torch.nn.modules.pooling.MaxPool2d">, %1: !prim.tensor) -> !prim.tensor attributes {inputs = ["self", "argument_1"]} {
    %2 = prim.constant [4, 4] : !prim.list<!prim.int>
    %3 = prim.constant [0, 0] : !prim.list<!prim.int>
    %4 = prim.constant [1, 1] : !prim.list<!prim.int>
    %5 = aten.max_pool2d(%1, %2, %2, %3, %4) : !prim.tensor
    func.return %5 : !prim.tensor
  }
}
