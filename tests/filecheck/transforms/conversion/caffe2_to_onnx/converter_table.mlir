// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// A data type has a name or a number.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[I:[0-9]+]]: {{.*}})
// CHECK:       %[[X_F64:.*]] = onnx.Cast(%[[X]]) {to = 11} : tensor<2xf64>
// CHECK:       %[[X_I32:.*]] = onnx.Cast(%[[X]]) {to = 6} : tensor<2xi32>
// CHECK:       %[[I_F32:.*]] = onnx.Cast(%[[I]]) {to = 1} : tensor<2xf32>
// CHECK:       return %[[X_F64]], %[[X_I32]], %[[I_F32]]
builtin.module attributes {torchdown.specs = ["x:f32[2]", "i:i64[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "i"], external_output = ["named", "numbered", "default"]} {
    caffe2.Cast ["x"] -> ["named"] {to = "double"}
    caffe2.Cast ["x"] -> ["numbered"] {to = 2}
    caffe2.Cast ["i"] -> ["default"]
    return
  }
}

// -----

// An integer serves for a number.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[THREE]]) : tensor<2xf32>
// CHECK:       return %[[PRODUCT]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Scale ["x"] -> ["y"] {scale = 3}
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["i:i32[2]", "x:f32[2,3]", "row:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["i", "x", "row"], external_output = ["mod", "softmax", "flatten", "transpose", "cast", "channelshuffle", "instancenorm", "tanh"]} {
    // expected-error @+1 {{needs the argument 'divisor'}}
    caffe2.Mod ["i"] -> ["mod"]
    // expected-error @+1 {{its argument 'axis' must be an integer}}
    caffe2.Softmax ["x"] -> ["softmax"] {axis = 0.5}
    // expected-error @+1 {{its argument 'axis' does not fit in 32 bits}}
    caffe2.Flatten ["x"] -> ["flatten"] {axis = 4294967296}
    // expected-error @+1 {{its argument 'axes' must be a list of integers}}
    caffe2.Transpose ["x"] -> ["transpose"] {axes = 1}
    // expected-error @+1 {{is the data type 'string', which is not supported}}
    caffe2.Cast ["x"] -> ["cast"] {to = "string"}
    // expected-error @+1 {{its order 'HWCN' is neither NCHW nor NHWC}}
    caffe2.ChannelShuffle ["x"] -> ["channelshuffle"] {order = "HWCN"}
    // expected-error @+1 {{expected a batch and channels, found f32[3]}}
    caffe2.InstanceNorm ["row", "row", "row"] -> ["instancenorm"]
    // expected-error @+1 {{expected a tensor of floats, found i32[2]}}
    caffe2.Tanh ["i"] -> ["tanh"]
    return
  }
}
