// RUN: torchdown-opt --split-input-file --verify-diagnostics %s --input 'f32[n,2]' --input 'c:bool[1]' -p caffe2-ssa-rewrite,convert-caffe2-to-onnx | filecheck %s

// The spec without a name goes to x, weights keep their names, and ops their scopes.
// CHECK-NOT:  torchdown.specs
// CHECK:      @main(%[[X:[^:]*]]: tensor<?x2xf32, ["n", ""]>, %{{.*}}: tensor<1xi1>)
// CHECK-SAME: inputs = ["x", "c"], outputs = ["y", "x.next"]
// CHECK-NEXT: %[[W:.*]] = onnx.Constant #prim.dense<f32[1,2] [1.0, 2.0]> {name = "w"}
// CHECK-NEXT: %[[B:.*]] = onnx.Constant #prim.dense<f32[1] [0.0]> {name = "b"}
// CHECK-NEXT: %[[Y:.*]] = onnx.Gemm(%[[X]], %[[W]], %[[B]]) {transB = 1, scope = "Net/FC[y]"}
// CHECK-NEXT: %[[NEXT:.*]] = onnx.Relu(%[[X]])
// CHECK-NEXT: return %[[Y]], %[[NEXT]]
func.func @init() attributes {caffe2.form = "blobs"} {
  caffe2.GivenTensorFill [] -> ["w"] {shape = [1, 2], values = [1.0, 2.0]}
  caffe2.ConstantFill [] -> ["b"] {shape = [1]}
  return
}
func.func @main() attributes {caffe2.form = "blobs", external_input = ["w", "b", "c", "x"], external_output = ["y", "x"]} {
  caffe2.FC ["x", "w", "b"] -> ["y"] {scope = "Net/FC[y]"}
  caffe2.Relu ["x"] -> ["x"]
  return
}

// -----

// CHECK:      @main(%[[X:[^:]*]]: {{.*}}, %[[C:[^:]*]]: tensor<1xi1>)
// CHECK-NEXT: onnx.If(%[[C]]) ({
// CHECK-NEXT:   %[[THEN:.*]] = onnx.Tanh(%[[X]])
// CHECK-NEXT:   onnx.Yield(%[[THEN]])
// CHECK:        onnx.Yield(%[[X]])
// CHECK-NEXT: }) : tensor<?x2xf32, ["n", ""]>
func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["x"]} {
  caffe2.AsyncIf ["c"] -> [] {caffe2.nets = ["then_net"]} ({
    caffe2.Tanh ["x"] -> ["x"]
    caffe2.yield()
  })
  return
}

// -----

// cond_net runs before the Loop, and again after each round.
// CHECK:      @main
// CHECK:      onnx.Not
// CHECK:      onnx.Loop
// CHECK:        onnx.Sin
// CHECK-NEXT:   onnx.Not
// CHECK:        onnx.Yield
func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["x"]} {
  caffe2.While ["c"] -> [] {caffe2.nets = ["loop_net", "cond_net"]} ({
    caffe2.Sin ["x"] -> ["x"]
    caffe2.yield()
  }, {
    caffe2.Not ["c"] -> ["c"]
    caffe2.yield()
  })
  return
}

// -----

// Every blocker is reported, but not what merely follows from one.
// CHECK:      caffe2.Foo: is not an operator that torchdown can convert
// CHECK-NEXT:   in Net/Foo[a]
// CHECK-NEXT: caffe2.Dropout: is in training mode
// CHECK-NOT:  caffe2.Add
func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["y"]} {
  caffe2.Custom ["x"] -> ["a"] {caffe2.type = "Foo", scope = "Net/Foo[a]"}
  caffe2.Dropout ["x"] -> ["b"]
  caffe2.Add ["a", "b"] -> ["y"]
  return
}
