// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// What is kept is scaled by 1 / (1 - p).
// CHECK-LABEL: @training(
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[4] [0.0, 0.0, 0.0, 0.0]>
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniformLike(%[[ZEROS]]) : tensor<4xf32>
// CHECK:       %[[P:.*]] = onnx.Constant #prim.dense<f32[] [0.75]>
// CHECK:       %mask = onnx.GreaterOrEqual(%[[DRAWN]], %[[P]]) : tensor<4xi1>
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%mask) {to = 1} : tensor<4xf32>
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[AS_F32]], %[[FOUR]])
// CHECK:       %y = onnx.Mul(%x, %[[PRODUCT]]) : tensor<4xf32>
func.func @training(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %p = prim.constant 0.75 : !prim.float
  %train = prim.constant true : !prim.bool
  %y, %mask = aten.native_dropout(%x, %p, %train) : !prim.tensor, !prim.tensor
  return %y, %mask : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @inference(
// CHECK:       %mask = onnx.Constant #prim.dense<bool[4] [true, true, true, true]>
// CHECK:       return %x, %mask
func.func @inference(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %p = prim.constant 0.75 : !prim.float
  %train = prim.constant false : !prim.bool
  %y, %mask = aten.native_dropout(%x, %p, %train) : !prim.tensor, !prim.tensor
  return %y, %mask : !prim.tensor, !prim.tensor
}

// -----

func.func @refused(%x: tensor<4xf32>) {
  %p = prim.constant 1.5 : !prim.float
  %train = prim.constant true : !prim.bool
  // expected-error @+1 {{the probability of dropout must be a known number from 0 to 1}}
  %0, %1 = aten.native_dropout(%x, %p, %train) : !prim.tensor, !prim.tensor
  return
}
