// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Plain arithmetic, since runtimes take QuantizeLinear as leave to requantize the layers around it.
// CHECK-LABEL: @per_tensor(
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[FOUR]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%[[PRODUCT]])
// CHECK:       %[[ZERO_POINT:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[ROUNDED]], %[[ZERO_POINT]])
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<f32[] [-128.0]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<f32[] [127.0]>
// CHECK:       %[[CLIPPED:.*]] = onnx.Clip(%[[SUM]], %[[LOW]], %[[HIGH]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[CLIPPED]], %[[ZERO_POINT]])
// CHECK:       %[[SCALE:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK:       %y = onnx.Mul(%[[DIFFERENCE]], %[[SCALE]]) : tensor<4xf32>
func.func @per_tensor(%x: tensor<4xf32>) -> !prim.tensor {
  %scale = prim.constant 0.25 : !prim.float
  %zero_point = prim.constant 3 : !prim.int
  %quant_min = prim.constant -128 : !prim.int
  %quant_max = prim.constant 127 : !prim.int
  %y = aten.fake_quantize_per_tensor_affine(%x, %scale, %zero_point, %quant_min, %quant_max) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @per_channel(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[SCALE_LIFTED:.*]] = onnx.Unsqueeze(%scale, %[[AXES]])
// CHECK:       %[[ZERO_LIFTED:.*]] = onnx.Unsqueeze(%zero, %[[AXES]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[ZERO_LIFTED]]) {to = 1} : tensor<2x1xf32>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[ONE]], %[[SCALE_LIFTED]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[QUOTIENT]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%[[PRODUCT]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[ROUNDED]], %[[AS_F32]])
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<f32[] [255.0]>
// CHECK:       %[[CLIPPED:.*]] = onnx.Clip(%[[SUM]], %[[LOW]], %[[HIGH]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[CLIPPED]], %[[AS_F32]])
// CHECK:       %y = onnx.Mul(%[[DIFFERENCE]], %[[SCALE_LIFTED]]) : tensor<2x3xf32>
func.func @per_channel(%x: tensor<2x3xf32>, %scale: tensor<2xf32>, %zero: tensor<2xi32>) -> !prim.tensor {
  %axis = prim.constant 0 : !prim.int
  %quant_min = prim.constant 0 : !prim.int
  %quant_max = prim.constant 255 : !prim.int
  %y = aten.fake_quantize_per_channel_affine(%x, %scale, %zero, %axis, %quant_min, %quant_max) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<2x3xf32>, %scale: tensor<2xf32>) {
  %axis = prim.constant 0 : !prim.int
  %quant_min = prim.constant 0 : !prim.int
  %quant_max = prim.constant 255 : !prim.int
  // expected-error @+1 {{a floating-point zero point is not supported}}
  %0 = aten.fake_quantize_per_channel_affine(%x, %scale, %scale, %axis, %quant_min, %quant_max) : !prim.tensor
  return
}
