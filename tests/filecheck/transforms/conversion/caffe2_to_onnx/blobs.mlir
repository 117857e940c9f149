// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// A frozen number takes the type and the shape of the blob's fill.
// CHECK-LABEL: @main
// CHECK-SAME:  inputs = ["x"]
// CHECK-DAG:   %[[W:.*]] = onnx.Constant #prim.dense<f32[2] [3.0, 3.0]>
// CHECK-DAG:   %[[FLAG:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK-DAG:   %[[Y:.*]] = onnx.Mul(%{{.*}}, %[[W]])
// CHECK:       return %[[Y]], %[[FLAG]]
builtin.module attributes {torchdown.specs = ["x:f32[2]", "w=3", "flag=True"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [2], value = 1.0}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "w", "flag"], external_output = ["y", "flag"]} {
    caffe2.Mul ["x", "w"] -> ["y"]
    return
  }
}

// -----

// A copy in the init net is a weight under its own name. What nothing reads cannot block.
// CHECK-LABEL: @main
// CHECK:       %[[V:.*]] = onnx.Constant #prim.dense<f32[2] [1.0, 1.0]> {name = "v"}
// CHECK:       onnx.Add(%{{.*}}, %[[V]])
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [2], value = 1.0}
    caffe2.Copy ["w"] -> ["v"]
    caffe2.XavierFill [] -> ["unread"] {shape = [2]}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "v"], external_output = ["y"]} {
    caffe2.Add ["x", "v"] -> ["y"]
    return
  }
}

// -----

// State that grows has an open size.
// CHECK-LABEL: @main
// CHECK-SAME:  tensor<?xf32>) -> tensor<?xf32> attributes {inputs = ["x", "w"], outputs = ["w.next"]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [2], value = 1.0}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "w"], external_output = ["w"]} {
    caffe2.Concat ["w", "x"] -> ["w", "lengths"] {axis = 0}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  outputs = ["y"]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y", "mask"]} {
    // expected-warning @+1 {{its mask 'mask' is not written at inference}}
    caffe2.Dropout ["x"] -> ["y", "mask"] {is_test = 1}
    return
  }
}

// -----

// expected-error @unknown {{overwrites the weight 'w' for its next run, but it goes from f32[2] to i32[2]}}
builtin.module {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [2], value = 1.0}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["w"], external_output = ["w"]} {
    caffe2.Cast ["w"] -> ["w"] {to = "int32"}
    return
  }
}

// -----

// expected-error @unknown {{the init net computes its first value}}
builtin.module {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [2], value = 1.0}
    caffe2.Sin ["w"] -> ["w"]
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["w"], external_output = ["w"]} {
    caffe2.Tanh ["w"] -> ["w"]
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    // expected-error @+1 {{the init net reads 'data', which nothing writes}}
    caffe2.Relu ["data"] -> ["w"]
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "w"], external_output = ["y"]} {
    caffe2.Add ["x", "w"] -> ["y"]
    return
  }
}

// -----

// expected-error @unknown {{the blob 'x' can be frozen only to a number, a bool or a list}}
builtin.module attributes {torchdown.specs = ["x=None"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Relu ["x"] -> ["y"]
    return
  }
}

// -----

// expected-error @unknown {{the net has no outputs, as an init net has none}}
func.func @main() attributes {caffe2.form = "blobs"} {
  return
}
