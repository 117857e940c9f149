// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @main
// CHECK:       %[[GIVENTENSORFILL:.*]] = onnx.Constant #prim.dense<f32[1,2] [1.5, 2.0]> {name = "giventensorfill"}
// CHECK:       %[[GIVENTENSORINT64FILL:.*]] = onnx.Constant #prim.dense<i64[2] [3, 4]> {name = "giventensorint64fill"}
// CHECK:       return %[[GIVENTENSORFILL]], %[[GIVENTENSORINT64FILL]]
builtin.module attributes {torchdown.specs = []} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = [], external_output = ["giventensorfill", "giventensorint64fill"]} {
    caffe2.GivenTensorFill [] -> ["giventensorfill"] {shape = [1, 2], values = [1.5, 2.0]}
    caffe2.GivenTensorInt64Fill [] -> ["giventensorint64fill"] {shape = [2], values = [3, 4]}
    return
  }
}

// -----

// Caffe2 stores every float argument as an f32.
// CHECK-LABEL: @main
// CHECK:       %[[Y:.*]] = onnx.Constant #prim.dense<f64[1] [0.10000000149011612]> {name = "y"}
// CHECK:       return %[[Y]]
builtin.module attributes {torchdown.specs = []} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = [], external_output = ["y"]} {
    caffe2.GivenTensorDoubleFill [] -> ["y"] {shape = [1], values = [0.1]}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK:       %[[Y:.*]] = onnx.Constant #prim.dense<u8[2] [65, 66]> {name = "y"}
// CHECK:       return %[[Y]]
builtin.module attributes {torchdown.specs = []} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = [], external_output = ["y"]} {
    caffe2.GivenTensorByteStringToUInt8Fill [] -> ["y"] {shape = [2], values = ["AB"]}
    return
  }
}

// -----

// An integer value makes a tensor of i64.
// CHECK-LABEL: @main
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]> {name = "zeros"}
// CHECK:       %[[SEVENS:.*]] = onnx.Constant #prim.dense<i64[2] [7, 7]> {name = "sevens"}
// CHECK:       return %[[ZEROS]], %[[SEVENS]]
builtin.module attributes {torchdown.specs = []} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = [], external_output = ["zeros", "sevens"]} {
    caffe2.ConstantFill [] -> ["zeros"] {shape = [2]}
    caffe2.ConstantFill [] -> ["sevens"] {shape = [2], value = 7}
    return
  }
}

// -----

// A large fill is not stored.
// CHECK-LABEL: @main
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<f32[] [7.0]>
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [300, 300]>
// CHECK:       %[[EXPANDED:.*]] = onnx.Expand(%[[FILL]], %[[SHAPE]]) : tensor<300x300xf32>
// CHECK:       return %[[EXPANDED]]
builtin.module attributes {torchdown.specs = []} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = [], external_output = ["y"]} {
    caffe2.ConstantFill [] -> ["y"] {shape = [300, 300], value = 7.0}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[LIKE:[0-9]+]]: {{.*}})
// CHECK:       %[[LIKE_SHAPE:.*]] = onnx.Shape(%[[LIKE]]) : tensor<1xi64>
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[SHAPE:.*]] = onnx.Concat(%[[LIKE_SHAPE]], %[[EXTRA]]) {axis = 0}
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<f32[] [7.0]>
// CHECK:       %[[EXPANDED:.*]] = onnx.Expand(%[[FILL]], %[[SHAPE]]) : tensor<?x3xf32, ["n", ""]>
// CHECK:       return %[[EXPANDED]]
builtin.module attributes {torchdown.specs = ["like:f32[n]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["like"], external_output = ["y"]} {
    caffe2.ConstantFill ["like"] -> ["y"] {extra_shape = [3], value = 7.0}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[SHAPE:[0-9]+]]: {{.*}}, %[[VALUE:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE_I64:.*]] = onnx.Cast(%[[SHAPE]]) {to = 7} : tensor<2xi64>
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[0] []>
// CHECK:       %[[VALUE_RESHAPED:.*]] = onnx.Reshape(%[[VALUE]], %[[SHAPE2]]) : tensor<f32>
// CHECK:       %[[EXPANDED:.*]] = onnx.Expand(%[[VALUE_RESHAPED]], %[[SHAPE_I64]]) : tensor<?x?xf32>
// CHECK:       return %[[EXPANDED]]
builtin.module attributes {torchdown.specs = ["shape:i32[2]", "value:f32[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["shape", "value"], external_output = ["y"]} {
    caffe2.ConstantFill ["shape", "value"] -> ["y"] {input_as_shape = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[STOP:[0-9]+]]: {{.*}}, %[[START:[0-9]+]]: {{.*}})
// CHECK:       %[[START2:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[START2]], %[[STOP]], %[[STEP]]) : tensor<?xi64>
// CHECK:       %[[STEPS2:.*]] = onnx.Range(%[[START]], %[[STOP]], %[[STEP]]) : tensor<?xi64>
// CHECK:       return %[[STEPS]], %[[STEPS2]]
builtin.module attributes {torchdown.specs = ["stop:i64[]", "start:i64[]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["stop", "start"], external_output = ["to_stop", "from_start"]} {
    caffe2.Range ["stop"] -> ["to_stop"]
    caffe2.Range ["start", "stop"] -> ["from_start"]
    return
  }
}

// -----

// Counting down, Caffe2 leaves out a last step that is not a whole one.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[START:[0-9]+]]: {{.*}}, %[[STOP:[0-9]+]]: {{.*}}, %[[STEP:[0-9]+]]: {{.*}})
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[STEP]], %[[ZERO]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[STOP]], %[[START]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[DIFFERENCE]], %[[STEP]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[QUOTIENT]], %[[STEP]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[START]], %[[PRODUCT]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[SUM]], %[[STOP]])
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[START]], %[[CHOSEN]], %[[STEP]]) : tensor<?xi64>
// CHECK:       return %[[STEPS]]
builtin.module attributes {torchdown.specs = ["start:i64[]", "stop:i64[]", "step:i64[]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["start", "stop", "step"], external_output = ["y"]} {
    caffe2.Range ["start", "stop", "step"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK:       %[[Y:.*]] = onnx.Constant #prim.dense<i32[2] [3, 4]> {name = "y"}
// CHECK:       return %[[Y]]
builtin.module attributes {torchdown.specs = []} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = [], external_output = ["y"]} {
    caffe2.GivenTensorFill [] -> ["y"] {shape = [2], values = [3, 4], dtype = "int32"}
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = []} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = [], external_output = ["giventensorfill", "giventensorintfill", "constantfill", "constantfill3", "constantfill4", "xavierfill"]} {
    // expected-error @+1 {{has 2 values for the shape}}
    caffe2.GivenTensorFill [] -> ["giventensorfill"] {shape = [3], values = [1.0, 2.0]}
    // expected-error @+1 {{its values are not numbers of type i32}}
    caffe2.GivenTensorIntFill [] -> ["giventensorintfill"] {shape = [1], values = [0.5]}
    // expected-error @+1 {{cannot fill the shape}}
    caffe2.ConstantFill [] -> ["constantfill"] {shape = [-1]}
    // expected-error @+1 {{which is over the limit of}}
    caffe2.ConstantFill [] -> ["constantfill3"] {shape = [100000, 100000]}
    // expected-error @+1 {{its value must be a number}}
    caffe2.ConstantFill [] -> ["constantfill4"] {shape = [1], value = "one"}
    // expected-error @+1 {{with random numbers, as a net does before it is trained}}
    caffe2.XavierFill [] -> ["xavierfill"] {shape = [2]}
    return
  }
}
