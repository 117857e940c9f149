// RUN: torchdown-opt %s -p onnx-legalize,onnx-legalize | filecheck %s

// CHECK-LABEL: @symbolic_size
func.func @symbolic_size(%flag: tensor<i1>, %x: tensor<?xf32>) -> tensor<?xf32> {
  // CHECK-NEXT: %[[RESULT:.*]], %[[SHAPE:.*]] = onnx.If(%flag)
  // CHECK:        onnx.Shape(%minus)
  // CHECK:        onnx.Shape(%x)
  // CHECK:      %[[HELD:.*]] = onnx.Reshape(%[[RESULT]], %[[SHAPE]])
  // CHECK-NEXT: return %[[HELD]]
  %y = onnx.If(%flag) ({
    %minus = onnx.Neg(%x) : tensor<?xf32>
    onnx.Yield(%minus)
  }, {
    onnx.Yield(%x)
  }) : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @fixed_size
func.func @fixed_size(%flag: tensor<i1>, %x: tensor<3xf32>) -> tensor<3xf32> {
  // CHECK-NOT: onnx.Reshape
  // CHECK:     return %y
  %y = onnx.If(%flag) ({
    %minus = onnx.Neg(%x) : tensor<3xf32>
    onnx.Yield(%minus)
  }, {
    onnx.Yield(%x)
  }) : tensor<3xf32>
  return %y : tensor<3xf32>
}
