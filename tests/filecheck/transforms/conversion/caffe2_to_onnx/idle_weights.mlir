// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file | filecheck %s

// The next run reads what this one leaves in the weight, so that is state, though the net does not list it.
// CHECK-LABEL: @main
// CHECK-SAME:  inputs = ["x", "w"], outputs = ["y", "w.next"], states = ["w"]
// CHECK-SAME:  defaults = {{.*}}"w", #prim.dense<f32[2] [1.0, 1.0]>
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [2], value = 1.0}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "w"], external_output = ["y"]} {
    caffe2.Add ["x", "w"] -> ["y"]
    caffe2.Tanh ["w"] -> ["w"]
    return
  }
}

// -----

// No output ever depends on this one.
// CHECK-LABEL: @main
// CHECK-SAME:  inputs = ["x"], outputs = ["y"]
// CHECK-NOT:   onnx.Tanh
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [2], value = 1.0}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "w"], external_output = ["y"]} {
    caffe2.Relu ["x"] -> ["y"]
    caffe2.Tanh ["w"] -> ["w"]
    return
  }
}

// -----

// Reshaping a second time changes nothing, so every run sees the same.
// CHECK-LABEL: @main
// CHECK-SAME:  inputs = ["x"], outputs = ["y"]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [2], value = 1.0}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "w"], external_output = ["y"]} {
    caffe2.Reshape ["w"] -> ["w", "old"] {shape = [2, 1]}
    caffe2.StopGradient ["w"] -> ["w"]
    caffe2.Add ["x", "w"] -> ["y"]
    return
  }
}

// -----

// Here something reads the weight before it is reshaped.
// CHECK-LABEL: @main
// CHECK-SAME:  states = ["w"]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [1], value = 1.0}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "w"], external_output = ["y"]} {
    caffe2.Add ["x", "w"] -> ["y"]
    caffe2.Reshape ["w"] -> ["w", "old"] {shape = [1]}
    return
  }
}
