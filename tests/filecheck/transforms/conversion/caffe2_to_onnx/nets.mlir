// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// A known condition leaves only its side.
// CHECK-LABEL: @main
// CHECK-NOT:   {{onnx.If|onnx.Relu}}
// CHECK:       %[[Y:.*]] = onnx.Tanh
// CHECK-NEXT:  return %[[Y]]
builtin.module attributes {torchdown.specs = ["x:f32[2]", "c=False"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["y"]} {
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

// The sides may differ in their sizes.
// CHECK-LABEL: @main
// CHECK:       onnx.If
// CHECK:         %[[THEN:.*]] = onnx.Relu
// CHECK-NEXT:    onnx.Yield(%[[THEN]])
// CHECK:         %[[ELSE:.*]] = onnx.Concat
// CHECK-NEXT:    onnx.Yield(%[[ELSE]])
// CHECK-NEXT:  }) : tensor<?xf32>
builtin.module attributes {torchdown.specs = ["x:f32[2]", "c:bool[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["y"]} {
    caffe2.AsyncIf ["c"] -> [] {caffe2.nets = ["then_net", "else_net"]} ({
      caffe2.Relu ["x"] -> ["y"]
      caffe2.yield()
    }, {
      caffe2.Concat ["x", "x"] -> ["y", "lengths"] {axis = 0}
      caffe2.yield()
    })
    return
  }
}

// -----

// A branch that writes nothing vanishes.
// CHECK-LABEL: @main
// CHECK-NEXT:  return
builtin.module attributes {torchdown.specs = ["x:f32[2]", "c:bool[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["x"]} {
    caffe2.AsyncIf ["c"] -> [] {caffe2.nets = ["then_net"]} ({
      caffe2.Print ["x"] -> []
      caffe2.yield()
    })
    return
  }
}

// -----

// The blobs that the body writes go round the loop, and the condition among them decides.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: tensor<2xf32>, %[[C:[0-9]+]]: tensor<1xi1>)
// CHECK:       %[[GO:.*]] = onnx.Reshape(%[[C]],
// CHECK:       %{{.*}}, %[[LAST:.*]] = onnx.Loop(%{{.*}}, %[[GO]], %[[C]], %[[X]])
// CHECK-NEXT:  ^bb{{.*}}, %[[OLD_C:[0-9]+]]: tensor<1xi1>, %[[OLD_X:[0-9]+]]: tensor<2xf32>)
// CHECK-NEXT:    %[[NEW_X:.*]] = onnx.Sin(%[[OLD_X]])
// CHECK-NEXT:    %[[NEW_C:.*]] = onnx.Not(%[[OLD_C]])
// CHECK:         %[[GO_ON:.*]] = onnx.Reshape(%[[NEW_C]],
// CHECK-NEXT:    onnx.Yield(%[[GO_ON]], %[[NEW_C]], %[[NEW_X]])
// CHECK:       return %[[LAST]]
builtin.module attributes {torchdown.specs = ["x:f32[2]", "c:bool[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["x"]} {
    caffe2.While ["c"] -> [] {caffe2.nets = ["loop_net"]} ({
      caffe2.Sin ["x"] -> ["x"]
      caffe2.Not ["c"] -> ["c"]
      caffe2.yield()
    })
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2]", "c:bool[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["y"]} {
    // expected-error @+1 {{'y' is f32 or i32 depending on the path taken}}
    caffe2.AsyncIf ["c"] -> [] {caffe2.nets = ["then_net", "else_net"]} ({
      caffe2.Relu ["x"] -> ["y"]
      caffe2.yield()
    }, {
      caffe2.Cast ["x"] -> ["y"] {to = "int32"}
      caffe2.yield()
    })
    return
  }
}

// -----

// The blockers inside are found all the same.
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    // expected-error @+1 {{its condition must be one bool, but is f32[2]}}
    caffe2.AsyncIf ["x"] -> [] {caffe2.nets = ["then_net"]} ({
      // expected-error @+1 {{is not an operator that torchdown can convert}}
      caffe2.Custom ["x"] -> ["y"] {caffe2.type = "Foo"}
      caffe2.yield()
    })
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["x"]} {
    // expected-error @+1 {{its condition must be one bool, but is f32[2]}}
    caffe2.While ["x"] -> [] {caffe2.nets = ["loop_net"]} ({
      caffe2.Sin ["x"] -> ["x"]
      caffe2.yield()
    })
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["relu", "scale", "y", "extra"]} {
    // expected-error @+1 {{cannot be converted with 2 inputs}}
    caffe2.Relu ["x", "x"] -> ["relu"]
    // expected-error @+1 {{has arguments whose effect is not known: factor;}}
    caffe2.Scale ["x"] -> ["scale"] {factor = 2.0, engine = "CUDNN"}
    // expected-error @+1 {{its output number 2, 'extra', is not supported}}
    caffe2.Tanh ["x"] -> ["y", "extra"]
    return
  }
}
