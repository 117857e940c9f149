// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// Exporters fill a data input with a single 0. So is the bias here, but no operator takes that as its first input.
// CHECK-LABEL: @main
// CHECK-SAME:  tensor<3x2xf32>) -> tensor<3x1xf32> attributes {inputs = ["x"]
builtin.module attributes {torchdown.specs = ["f32[3,2]"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [1, 2], value = 1.0}
    caffe2.ConstantFill [] -> ["b"] {shape = [1]}
    caffe2.ConstantFill [] -> ["x"] {shape = [1]}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["w", "b", "x"], external_output = ["y"]} {
    caffe2.FC ["x", "w", "b"] -> ["y"]
    return
  }
}

// -----

// It may be read only in a branch.
// CHECK-LABEL: @main
// CHECK-SAME:  inputs = ["c", "x"]
builtin.module attributes {torchdown.specs = ["bool[1]", "f32[3]"]} {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["x"] {shape = [1]}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["c", "x"], external_output = ["y"]} {
    caffe2.AsyncIf ["c"] -> [] {caffe2.nets = ["then_net", "else_net"]} ({
      caffe2.Relu ["x"] -> ["y"]
      caffe2.yield()
    }, {
      caffe2.Tanh ["x"] -> ["y"]
      caffe2.yield()
    })
    return
  }
}

// -----

// An input that nothing reads needs no spec.
// CHECK-LABEL: @main
// CHECK-SAME:  inputs = ["x"]
builtin.module attributes {torchdown.specs = ["f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["idle", "x"], external_output = ["y"]} {
    caffe2.Relu ["x"] -> ["y"]
    return
  }
}

// -----

// expected-error @unknown {{the net has no input 'image'; its inputs are: x}}
builtin.module attributes {torchdown.specs = ["image:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Relu ["x"] -> ["y"]
    return
  }
}

// -----

// expected-error @unknown {{the input 'x' has two specs}}
builtin.module attributes {torchdown.specs = ["x:f32[3]", "x:f32[4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Relu ["x"] -> ["y"]
    return
  }
}

// -----

// expected-error @unknown {{there are 2 specs without a name, but the inputs left for them are: x}}
builtin.module attributes {torchdown.specs = ["f32[3]", "f32[4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Relu ["x"] -> ["y"]
    return
  }
}

// -----

// expected-error @unknown {{no spec, and no value: x, w, b; give the net that fills the weights with --init-net}}
builtin.module attributes {torchdown.specs = ["f32[3,2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "w", "b"], external_output = ["y"]} {
    caffe2.FC ["x", "w", "b"] -> ["y"]
    return
  }
}

// -----

// Unknown operators are reported at the same time.
// expected-error @unknown {{describe each data input: --input 'x:f32[batch,SIZE]'}}
builtin.module {
  func.func @init() attributes {caffe2.form = "blobs"} {
    caffe2.ConstantFill [] -> ["w"] {shape = [1, 2], value = 1.0}
    caffe2.ConstantFill [] -> ["b"] {shape = [1]}
    return
  }
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "w", "b"], external_output = ["y"]} {
    caffe2.FC ["x", "w", "b"] -> ["y"]
    // expected-error @+1 {{caffe2.Foo: is not an operator that torchdown can convert}}
    caffe2.Custom ["y"] -> ["y"] {caffe2.type = "Foo"}
    return
  }
}
