// RUN: torchdown-opt %s -p specialize,functionalize,prune-state --split-input-file | filecheck %s

// The observer is stopped, and the scale that each call writes is never read.
// CHECK-LABEL: @stopped(
// CHECK-SAME:  inputs = ["x"], outputs = ["output"]
// CHECK:       aten._fused_moving_avg_obs_fq_helper_functional(%x,
func.func @stopped(%x: tensor<4xf32>) -> !prim.tensor {
  %least = prim.constant #prim.dense<f32[] [-1.0]> {name = "least"} : tensor<f32>
  %most = prim.constant #prim.dense<f32[] [1.0]> {name = "most"} : tensor<f32>
  %scale = prim.constant #prim.dense<f32[1] [1.0]> {name = "scale"} : tensor<1xf32>
  %zero = prim.constant #prim.dense<i32[1] [0]> {name = "zero"} : tensor<1xi32>
  %none = prim.constant none : !prim.none
  prim.loaded(%none)
  %off = prim.constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %on = prim.constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %rate = prim.constant 0.5 : !prim.float
  %0 = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %y = aten.fused_moving_avg_obs_fake_quant(%x, %off, %on, %least, %most, %scale, %zero, %rate, %0, %high, %0) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @running(
// CHECK-SAME:  states = ["least", "most"]
func.func @running(%x: tensor<4xf32>) -> !prim.tensor {
  %least = prim.constant #prim.dense<f32[] [-1.0]> {name = "least"} : tensor<f32>
  %most = prim.constant #prim.dense<f32[] [1.0]> {name = "most"} : tensor<f32>
  %scale = prim.constant #prim.dense<f32[1] [1.0]> {name = "scale"} : tensor<1xf32>
  %zero = prim.constant #prim.dense<i32[1] [0]> {name = "zero"} : tensor<1xi32>
  %none = prim.constant none : !prim.none
  prim.loaded(%none)
  %on = prim.constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %rate = prim.constant 0.5 : !prim.float
  %0 = prim.constant 0 : !prim.int
  %high = prim.constant 255 : !prim.int
  %y, %mask = aten._fused_moving_avg_obs_fq_helper(%x, %on, %on, %least, %most, %scale, %zero, %rate, %0, %high, %0) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @writes_that_change_nothing(
// CHECK-SAME:  inputs = ["x"], outputs = ["output"]
func.func @writes_that_change_nothing(%x: tensor<2xf32>) -> !prim.tensor {
  %saved = prim.constant #prim.dense<f32[2] [1.0, 2.0]> {name = "saved"} : tensor<2xf32>
  %none = prim.constant none : !prim.none
  prim.loaded(%none)
  %shape = prim.constant [2] : !prim.list<!prim.int>
  %same = aten.resize_(%saved, %shape) : !prim.tensor
  %again = aten.copy_(%saved, %same) : !prim.tensor
  %y = aten.add.Tensor(%x, %again) : !prim.tensor
  return %y : !prim.tensor
}
