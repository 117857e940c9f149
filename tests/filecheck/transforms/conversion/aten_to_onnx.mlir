// RUN: torchdown-opt %s -p convert-aten-to-onnx --split-input-file --verify-diagnostics --print-debuginfo | filecheck %s

// Every op that a lowering makes gets the scope and the location, constants too.
// CHECK-LABEL: @helpers
// CHECK-NEXT:  %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]> {scope = "Net/Lift[a]"} {{.*}}loc("net.py":4:0)
// CHECK-NEXT:  %y = onnx.Unsqueeze(%x, %[[AXES]]) {scope = "Net/Lift[a]"} {{.*}}loc("net.py":4:0)
func.func @helpers(%x: tensor<4xf32>) -> tensor<1x4xf32> {
  %zero = prim.constant 0 : !prim.int
  %y = aten.unsqueeze(%x, %zero) {scope = "Net/Lift[a]"} : tensor<1x4xf32> loc("net.py":4:0)
  return %y : tensor<1x4xf32>
}

// So do the ops in the regions that it makes.
// CHECK-LABEL: @regions
// CHECK:       onnx.If({{.*}}) {scope = "Net"}
// CHECK:         onnx.Squeeze({{.*}}) {scope = "Net"}
func.func @regions(%x: tensor<?xf32>) -> tensor<*xf32> {
  %zero = prim.constant 0 : !prim.int
  %y = aten.squeeze.dim(%x, %zero) {scope = "Net"} : tensor<*xf32>
  return %y : tensor<*xf32>
}

// A value that a lowering passes on keeps its own scope, and onnx ops are left alone.
// CHECK-LABEL: @passed_on
// CHECK-NEXT:  %y = onnx.Relu(%x) {scope = "Net/ReLU[a]"}
// CHECK-NEXT:  return %y
func.func @passed_on(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = onnx.Relu(%x) {scope = "Net/ReLU[a]"} : tensor<4xf32>
  %z = aten.contiguous(%y) {scope = "Net"} : tensor<4xf32>
  return %z : tensor<4xf32>
}

// -----

// All that block are reported together, but not an op that only follows from one.
// CHECK:      rare::op has no lowering
// CHECK-NEXT:   in Net/Rare[a]
// CHECK-NEXT: aten.neg_: writes to its operand
// CHECK-NEXT: aten.add.Tensor: computes in f32
func.func @refused(%x: tensor<4xf32>, %i: tensor<4xi64>) {
  %a = prim.custom(%x) {operator = "rare::op", scope = "Net/Rare[a]"} : !prim.tensor
  %b = aten.relu(%a) : !prim.tensor
  %c = aten.neg_(%x) : tensor<4xf32>
  %d = aten.add.Tensor(%x, %i) : tensor<4xf32>
  return
}

// -----

// Before opset 13 a Softmax flattens its input, and nothing legalizes a model from a file.
// CHECK: aten.softmax.int: cannot be lowered into a model from an ONNX file
builtin.module attributes {onnx.opset = 11, onnx.ir_version = 6} {
  func.func @main(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
    %dim = prim.constant 1 : !prim.int
    %y = aten.softmax.int(%x, %dim) : tensor<2x3x4xf32>
    return %y : tensor<2x3x4xf32>
  }
}
