// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// A Python number becomes a tensor where the schema says so, and the other way round.
// CHECK-LABEL: @number_for_tensor(
// CHECK:       %y = onnx.Constant #prim.dense<f64[] [2.5]>
func.func @number_for_tensor() -> !prim.tensor {
  %a = prim.constant 2.5 : !prim.float
  %y = prim.NumToTensor.Scalar(%a) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @one_element_for_number(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[0] []>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<i32>
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[X_RESHAPED]]) {to = 7} : tensor<i64>
// CHECK:       %y = builtin.unrealized_conversion_cast %[[AS_I64]] : tensor<i64> to !prim.int
func.func @one_element_for_number(%x: tensor<1xi32>) -> !prim.number {
  %y = aten.item(%x) : !prim.number
  return %y : !prim.number
}

// -----

// A result that the lowering cannot give blocks only if it is used.
func.func @unsupported(%a: tensor<2x2xf32>) -> !prim.tensor {
  // expected-error @+1 {{its result number 2 is not supported}}
  %det, %factors, %pivots = aten._linalg_det(%a) : !prim.tensor, !prim.tensor, !prim.tensor
  return %factors : !prim.tensor
}
