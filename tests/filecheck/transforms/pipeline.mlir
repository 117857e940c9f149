// RUN: torchdown-opt %s -p to-onnx --split-input-file | filecheck %s
// RUN: torchdown-opt %s -p to-onnx,to-onnx --split-input-file | filecheck %s

// One pass makes work for an earlier one: only without the transposes are the two Relu equal.
// CHECK-LABEL: @main
// CHECK-NEXT:  %[[RELU:.*]] = onnx.Relu(%x)
// CHECK-NEXT:  onnx.Add(%[[RELU]], %[[RELU]])
func.func @main(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %t = onnx.Transpose(%x) {perm = [1, 0]} : tensor<3x2xf32>
  %u = onnx.Transpose(%t) {perm = [1, 0]} : tensor<2x3xf32>
  %a = onnx.Relu(%u) : tensor<2x3xf32>
  %b = onnx.Relu(%x) : tensor<2x3xf32>
  %y = onnx.Add(%a, %b) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// -----

// An aten op in a legalized program is promoted, lowered, and legalized for that program's opset.
// CHECK-LABEL: onnx.opset = 13
// CHECK:       onnx.Cast(%i)
// CHECK:       onnx.Add(
// CHECK-NOT:   aten.
// CHECK:       onnx.HardSigmoid(
builtin.module attributes {torchdown.format = 2, onnx.opset = 13} {
  func.func @main(%x: tensor<4xf32>, %i: tensor<4xi64>) -> tensor<4xf32> {
    %a = onnx.Neg(%x) : tensor<4xf32>
    %b = aten.add.Tensor(%a, %i) : tensor<4xf32>
    %y = aten.hardswish(%b) : tensor<4xf32>
    return %y : tensor<4xf32>
  }
}

// -----

// A legalized program is not optimised again, since that could undo a workaround.
// CHECK-LABEL: onnx.opset = 20
// CHECK:       onnx.Identity(%x)
builtin.module attributes {torchdown.format = 2, onnx.opset = 20} {
  func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
    %a = onnx.Identity(%x) : tensor<4xf32>
    %y = onnx.Relu(%a) : tensor<4xf32>
    return %y : tensor<4xf32>
  }
}
