// RUN: torchdown-opt %s -p 'onnx-set-dtype{dtype=f16}' --split-input-file --verify-diagnostics | filecheck %s

// A default takes the type of its input.
// CHECK-LABEL: @default(
// CHECK-SAME:  #prim.dense<f16[2] [0.5, 2.0]>
func.func @default(%x: tensor<2xf32>, %bias: tensor<2xf32>) -> tensor<2xf32> attributes {inputs = ["x", "bias"], defaults = [["bias", #prim.dense<f32[2] [0.5, 2.0]>]]} {
  %y = onnx.Add(%x, %bias) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// A mask stays finite.
// CHECK-LABEL: @default_mask(
// CHECK-SAME:  #prim.dense<f16[2] [0.0, -655{{[0-9]+}}.0]>
func.func @default_mask(%x: tensor<2xf32>, %bias: tensor<2xf32>) -> tensor<2xf32> attributes {inputs = ["x", "bias"], defaults = [["bias", #prim.dense<f32[2] [0.0, -1.0e+30]>]]} {
  %y = onnx.Add(%x, %bias) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK: the default of 'bias' reaches 70000, which f16 cannot hold; pass --keep-io-types
func.func @large_default(%x: tensor<2xf32>, %bias: tensor<2xf32>) -> tensor<2xf32> attributes {inputs = ["x", "bias"], defaults = [["bias", #prim.dense<f32[2] [0.0, 70000.0]>]]} {
  %y = onnx.Add(%x, %bias) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK: a constant of 70000 goes into the output 'sum', and f16 ends at 65504; pass --keep-io-types
func.func @large_output(%x: tensor<2xf32>) -> tensor<2xf32> attributes {outputs = ["sum"]} {
  %c = onnx.Constant #prim.dense<f32[] [70000.0]> : tensor<f32>
  %y = onnx.Add(%x, %c) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// State adds up from call to call, so the sum is wide.
// CHECK-LABEL: @state(
// CHECK:       %y = onnx.Add({{.*}} : tensor<2xf32>
func.func @state(%x: tensor<2xf32>, %total: tensor<2xf32>) -> tensor<2xf32> attributes {inputs = ["x", "total"], outputs = ["total.next"], states = ["total"]} {
  %y = onnx.Add(%total, %x) : tensor<2xf32>
  return %y : tensor<2xf32>
}
