// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file | filecheck %s

// The other side needs a filler. A flag goes with the value, and the run fails where that is false.
// CHECK-LABEL: @main
// CHECK:       %[[Y:.*]], %[[WRITTEN:.*]] = onnx.If
// CHECK:         %[[REAL:.*]] = onnx.Relu
// CHECK:         %[[YES:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:         onnx.Yield(%[[REAL]], %[[YES]])
// CHECK:         %[[NO:.*]] = onnx.Constant #prim.dense<bool[] [false]>
// CHECK:         onnx.Yield(%{{.*}}, %[[NO]])
// CHECK:       onnx.Not(%[[WRITTEN]])
// CHECK:       onnx.Gather({{.*}}a path that writes 'y'
// CHECK:       return %[[Y]],
builtin.module attributes {torchdown.specs = ["x:f32[2]", "c:bool[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["y"]} {
    caffe2.AsyncIf ["c"] -> [] {caffe2.nets = ["then_net"]} ({
      caffe2.Relu ["x"] -> ["y"]
      caffe2.yield()
    })
    return
  }
}

// -----

// A loop may run no round.
// CHECK-LABEL: @main
// CHECK:       %[[NO:.*]] = onnx.Constant #prim.dense<bool[] [false]>
// CHECK:       %{{.*}}, %[[Y:.*]], %[[WRITTEN:.*]] = onnx.Loop({{.*}}, %[[NO]])
// CHECK:         %[[YES:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:         onnx.Yield({{.*}}, %[[YES]])
// CHECK:       onnx.Not(%[[WRITTEN]])
// CHECK:       onnx.Gather({{.*}}a path that writes 'y'
// CHECK:       return %[[Y]],
builtin.module attributes {torchdown.specs = ["x:f32[2]", "c:bool[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["y"]} {
    caffe2.While ["c"] -> [] {caffe2.nets = ["loop_net"]} ({
      caffe2.Relu ["x"] -> ["y"]
      caffe2.Not ["c"] -> ["c"]
      caffe2.yield()
    })
    return
  }
}

// -----

// Where every path writes the output, nothing is checked.
// CHECK-LABEL: @main
// CHECK-NOT:   a path that writes
// CHECK:       return %{{[0-9]+}} : tensor<2xf32>
builtin.module attributes {torchdown.specs = ["x:f32[2]", "c:bool[1]"]} {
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
