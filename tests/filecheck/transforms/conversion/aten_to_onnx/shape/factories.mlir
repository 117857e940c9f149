// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @zeros(
// CHECK:       %y = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
func.func @zeros() -> !prim.tensor {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.zeros(%size) : !prim.tensor
  return %y : !prim.tensor
}

// Without a dtype, the number decides.
// CHECK-LABEL: @full(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[N_LIFTED:.*]] = onnx.Unsqueeze(%[[N]], %[[AXES]])
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[SHAPE:.*]] = onnx.Concat(%[[N_LIFTED]], %[[EXTRA]]) {axis = 0}
// CHECK:       %[[FILL_VALUE:.*]] = onnx.Constant #prim.dense<i64[] [7]>
// CHECK:       %y = onnx.Expand(%[[FILL_VALUE]], %[[SHAPE]]) : tensor<?x2xi64>
func.func @full(%n: !prim.int) -> !prim.tensor {
  %size = prim.constant 2 : !prim.int
  %size_list = prim.list(%n, %size) : !prim.list<!prim.int>
  %fill_value = prim.constant 7 : !prim.int
  %y = aten.full(%size_list, %fill_value) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @ones_like(
// CHECK:       %[[X_SHAPE:.*]] = onnx.Shape(%x) : tensor<1xi64>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i32[] [1]>
// CHECK:       %y = onnx.Expand(%[[ONE]], %[[X_SHAPE]]) : tensor<?xi32>
func.func @ones_like(%x: tensor<?xi32>) -> !prim.tensor {
  %y = aten.ones_like(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @new_full(
// CHECK:       %y = onnx.Constant #prim.dense<f16[2] [7.0, 7.0]>
func.func @new_full(%x: tensor<4xf16>) -> !prim.tensor {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %fill_value = prim.constant 7 : !prim.int
  %y = aten.new_full(%x, %size, %fill_value) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @empty_like(
// CHECK:       %y = onnx.Constant #prim.dense<i64[2] [0, 0]>
func.func @empty_like(%x: tensor<2xf32>) -> !prim.tensor {
  %i64 = prim.constant 4 : !prim.int
  %y = aten.empty_like(%x, %i64) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scalar_tensor(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %y = onnx.Cast(%[[N]]) {to = 1} : tensor<f32>
func.func @scalar_tensor(%n: !prim.int) -> !prim.tensor {
  %y = aten.scalar_tensor(%n) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @tensor(
// CHECK:       %y = onnx.Constant #prim.dense<f32[1,2] [1.5, 2.0]>
func.func @tensor() -> !prim.tensor {
  %data = prim.constant [[1.5, 2.0]] : !prim.list<!prim.list<!prim.float>>
  %y = aten.tensor(%data) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @tensor_of_run_time_numbers(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[N_LIFTED:.*]] = onnx.Unsqueeze(%[[N]], %[[AXES]])
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %y = onnx.Concat(%[[N_LIFTED]], %[[EXTRA]]) {axis = 0} : tensor<2xi64>
func.func @tensor_of_run_time_numbers(%n: !prim.int) -> !prim.tensor {
  %size = prim.constant 2 : !prim.int
  %data = prim.list(%n, %size) : !prim.list<!prim.int>
  %y = aten.tensor(%data) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @shape_as_tensor(
// CHECK:       %y = onnx.Shape(%x) : tensor<2xi64>
func.func @shape_as_tensor(%x: tensor<?x3xf32>) -> !prim.tensor {
  %y = aten._shape_as_tensor(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @no_size(
// CHECK:       %y = onnx.Constant #prim.dense<f32[] [0.0]>
func.func @no_size() -> !prim.tensor {
  %size = prim.constant [] : !prim.list<!prim.int>
  %y = aten.zeros(%size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @tensor_of_run_time_list(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %y = onnx.Cast(%[[NS]]) {to = 1} : tensor<?xf32>
func.func @tensor_of_run_time_list(%ns: !prim.list<!prim.int>) -> !prim.tensor {
  %f32 = prim.constant 6 : !prim.int
  %y = aten.tensor(%ns, %f32) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused() {
  %data = prim.constant [] : !prim.list<!prim.int>
  // expected-error @+1 {{cannot tell the dtype of a tensor made from an empty list}}
  %0 = aten.tensor(%data) : !prim.tensor
  return
}
