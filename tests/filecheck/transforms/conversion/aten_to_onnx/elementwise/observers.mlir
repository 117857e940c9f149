// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// The parameters follow from the range, and not from the saved scale.
// CHECK-LABEL: @stopped(
// CHECK-DAG:   %[[SCALE:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK-DAG:   %[[ZERO:.*]] = onnx.Constant #prim.dense<u8[] [4]>
// CHECK:       onnx.QuantizeLinear(%x, %[[SCALE]], %[[ZERO]])
func.func @stopped(%x: tensor<4xf32>, %scale: tensor<1xf32>, %zero: tensor<1xi32>) -> !prim.tensor {
  %off = prim.constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %on = prim.constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %least = prim.constant #prim.dense<f32[] [-1.0]> : tensor<f32>
  %most = prim.constant #prim.dense<f32[] [62.75]> : tensor<f32>
  %rate = prim.constant 0.5 : !prim.float
  %0 = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %y:6 = aten._fused_moving_avg_obs_fq_helper_functional(%x, %off, %on, %least, %most, %scale, %zero, %rate, %0, %high, %0) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %y#0 : !prim.tensor
}

// CHECK-LABEL: @running(
// CHECK:       %[[SEEN:.*]] = onnx.ReduceMax(
// CHECK:       %[[IS_FIRST:.*]] = onnx.IsInf(%most)
// CHECK:       onnx.Sub(%[[SEEN]], %most)
// CHECK:       onnx.Where(%[[IS_FIRST]], %[[SEEN]],
func.func @running(%x: tensor<4xf32>, %least: tensor<f32>, %most: tensor<f32>, %scale: tensor<1xf32>, %zero: tensor<1xi32>) -> !prim.tensor {
  %on = prim.constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %rate = prim.constant 0.5 : !prim.float
  %0 = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %y:6 = aten._fused_moving_avg_obs_fq_helper_functional(%x, %on, %on, %least, %most, %scale, %zero, %rate, %0, %high, %0) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return %y#3 : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4xf32>, %on: tensor<1xi64>, %none: tensor<0xf32>, %zero: tensor<1xi32>) {
  %rate = prim.constant 0.5 : !prim.float
  %0 = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  // expected-error @+1 {{its observer has seen no data}}
  %y:6 = aten._fused_moving_avg_obs_fq_helper_functional(%x, %on, %on, %none, %none, %none, %zero, %rate, %0, %high, %0) : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
  return
}
