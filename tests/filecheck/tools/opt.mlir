// RUN: torchdown-opt %s -p onnx-cse,onnx-dce --print-between-passes --time-passes 2> %t | filecheck %s
// RUN: filecheck %s --check-prefix TIME < %t
// RUN: torchdown-opt --input 'f32[4]' --opset 17 -p dce < %s | filecheck %s --check-prefix OPTIONS
// RUN: torchdown-opt --list-passes | filecheck %s --check-prefix LIST

func.func @main(%x: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
  %unused = onnx.Neg(%x) : tensor<?xf32, ["n"]>
  %y = onnx.Relu(%x) : tensor<?xf32, ["n"]>
  return %y : tensor<?xf32, ["n"]>
}

// CHECK:     // IR after onnx-cse:
// CHECK:     onnx.Neg
// CHECK:     builtin.module
// CHECK-NOT: onnx.Neg
// CHECK:     onnx.Relu

// TIME:      Pass onnx-cse took {{.*}} seconds
// TIME-NEXT: Pass onnx-dce took {{.*}} seconds

// OPTIONS: torchdown.opset = 17
// OPTIONS: onnx.Relu(%x) : tensor<4xf32>

// LIST:      {{^}}to-onnx
// LIST-NEXT: Run the whole pipeline
