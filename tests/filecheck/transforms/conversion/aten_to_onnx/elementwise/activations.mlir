// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @one_node(
// CHECK:       %relu = onnx.Relu(%x) : tensor<4xf32>
// CHECK:       %mish = onnx.Mish(%x) : tensor<4xf32>
// CHECK:       %hardswish = onnx.HardSwish(%x) : tensor<4xf32>
func.func @one_node(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %relu = aten.relu(%x) : !prim.tensor
  %mish = aten.mish(%x) : !prim.tensor
  %hardswish = aten.hardswish(%x) : !prim.tensor
  return %relu, %mish, %hardswish : !prim.tensor, !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @hardtanh(
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<f32[] [-2.0]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %y = onnx.Clip(%x, %[[LOW]], %[[HIGH]]) : tensor<4xf32>
func.func @hardtanh(%x: tensor<4xf32>) -> !prim.tensor {
  %min_val = prim.constant -2.0 : !prim.float
  %max_val = prim.constant 3.0 : !prim.float
  %y = aten.hardtanh(%x, %min_val, %max_val) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @hardsigmoid(
// CHECK:       %y = onnx.HardSigmoid(%x) {alpha = 0.166666{{[0-9]*}}, beta = 0.5} : tensor<4xf32>
func.func @hardsigmoid(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.hardsigmoid(%x) : !prim.tensor
  return %y : !prim.tensor
}

// The parameters of ONNX's activations are f32 attributes, so f64 takes the long way.
// CHECK-LABEL: @hardsigmoid_in_f64(
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<f64[] [3.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%x, %[[THREE]])
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[SIX:.*]] = onnx.Constant #prim.dense<f64[] [6.0]>
// CHECK:       %[[CLIPPED:.*]] = onnx.Clip(%[[SUM]], %[[LOW]], %[[SIX]])
// CHECK:       %y = onnx.Div(%[[CLIPPED]], %[[SIX]]) : tensor<4xf64>
func.func @hardsigmoid_in_f64(%x: tensor<4xf64>) -> !prim.tensor {
  %y = aten.hardsigmoid(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @elu(
// CHECK:       %y = onnx.Elu(%x) {alpha = 0.5} : tensor<4xf32>
func.func @elu(%x: tensor<4xf32>) -> !prim.tensor {
  %alpha = prim.constant 0.5 : !prim.float
  %y = aten.elu(%x, %alpha) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scaled_elu(
// CHECK:       %y = onnx.Selu(%x) {alpha = 0.5, gamma = 2.0} : tensor<4xf32>
func.func @scaled_elu(%x: tensor<4xf32>) -> !prim.tensor {
  %alpha = prim.constant 0.5 : !prim.float
  %scale = prim.constant 2.0 : !prim.float
  %y = aten.elu(%x, %alpha, %scale) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @celu(
// CHECK:       %y = onnx.Celu(%x) {alpha = 0.5} : tensor<4xf32>
func.func @celu(%x: tensor<4xf32>) -> !prim.tensor {
  %alpha = prim.constant 0.5 : !prim.float
  %y = aten.celu(%x, %alpha) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @celu_in_f64(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%x, %[[ZERO]])
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f64[] [4.0]>
// CHECK:       onnx.Mul(%x, %[[FOUR]])
// CHECK:       %[[ALPHA:.*]] = onnx.Constant #prim.dense<f64[] [0.25]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%{{.*}}, %[[ALPHA]])
// CHECK:       %y = onnx.Where(%[[IS_GREATER]], %x, %[[PRODUCT]]) : tensor<4xf64>
func.func @celu_in_f64(%x: tensor<4xf64>) -> !prim.tensor {
  %alpha = prim.constant 0.25 : !prim.float
  %y = aten.celu(%x, %alpha) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @gelu(
// CHECK:       %exact = onnx.Gelu(%x) : tensor<4xf32>
// CHECK:       %approximate = onnx.Gelu(%x) {approximate = "tanh"} : tensor<4xf32>
func.func @gelu(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %exact = aten.gelu(%x) : !prim.tensor
  %tanh = prim.constant "tanh" : !prim.str
  %approximate = aten.gelu(%x, %tanh) : !prim.tensor
  return %exact, %approximate : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @leaky_relu(
// CHECK:       %y = onnx.LeakyRelu(%x) {alpha = 0.25} : tensor<4xf32>
func.func @leaky_relu(%x: tensor<4xf32>) -> !prim.tensor {
  %negative_slope = prim.constant 0.25 : !prim.float
  %y = aten.leaky_relu(%x, %negative_slope) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @slope_at_run_time(
// CHECK:       %[[SLOPE:.*]] = builtin.unrealized_conversion_cast %slope
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%x, %[[ZERO]])
// CHECK:       %[[SLOPE_F32:.*]] = onnx.Cast(%[[SLOPE]]) {to = 1} : tensor<f32>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[SLOPE_F32]])
// CHECK:       %y = onnx.Where(%[[IS_GREATER]], %x, %[[PRODUCT]]) : tensor<4xf32>
func.func @slope_at_run_time(%x: tensor<4xf32>, %slope: !prim.float) -> !prim.tensor {
  %y = aten.leaky_relu(%x, %slope) : !prim.tensor
  return %y : !prim.tensor
}

// PRelu adds no axes to its input.
// CHECK-LABEL: @prelu_kernel(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %y = onnx.PRelu(%[[X_LIFTED]], %weight) : tensor<1x4xf32>
func.func @prelu_kernel(%x: tensor<4xf32>, %weight: tensor<1x1xf32>) -> !prim.tensor {
  %y = aten._prelu_kernel(%x, %weight) : !prim.tensor
  return %y : !prim.tensor
}

// From 20 on, the two sides of the threshold are the same f32.
// CHECK-LABEL: @softplus(
// CHECK:       %[[BETA:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[BETA]])
// CHECK:       %[[SOFTPLUS:.*]] = onnx.Softplus(%[[PRODUCT]])
// CHECK:       %y = onnx.Div(%[[SOFTPLUS]], %[[BETA]]) : tensor<4xf32>
func.func @softplus(%x: tensor<4xf32>) -> !prim.tensor {
  %beta = prim.constant 2.0 : !prim.float
  %y = aten.softplus(%x, %beta) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @low_threshold(
// CHECK:       %[[BETA:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %[[BETA]])
// CHECK:       %[[SOFTPLUS:.*]] = onnx.Softplus(%[[PRODUCT]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[SOFTPLUS]], %[[BETA]])
// CHECK:       %[[THRESHOLD:.*]] = onnx.Constant #prim.dense<f32[] [5.0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[PRODUCT]], %[[THRESHOLD]])
// CHECK:       %y = onnx.Where(%[[IS_GREATER]], %x, %[[QUOTIENT]]) : tensor<4xf32>
func.func @low_threshold(%x: tensor<4xf32>) -> !prim.tensor {
  %beta = prim.constant 2.0 : !prim.float
  %threshold = prim.constant 5.0 : !prim.float
  %y = aten.softplus(%x, %beta, %threshold) : !prim.tensor
  return %y : !prim.tensor
}

// The input is converted, and not the result.
// CHECK-LABEL: @softmax(
// CHECK:       %[[X_F32:.*]] = onnx.Cast(%x) {to = 1} : tensor<2x3xf32>
// CHECK:       %y = onnx.Softmax(%[[X_F32]]) {axis = -1} : tensor<2x3xf32>
func.func @softmax(%x: tensor<2x3xf16>) -> !prim.tensor {
  %dim = prim.constant -1 : !prim.int
  %f32 = prim.constant 6 : !prim.int
  %y = aten.softmax.int(%x, %dim, %f32) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @log_softmax(
// CHECK:       %y = onnx.LogSoftmax(%x) {axis = 0} : tensor<2x3xf32>
func.func @log_softmax(%x: tensor<2x3xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.log_softmax.int(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @softmax_of_number(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[SOFTMAX:.*]] = onnx.Softmax(%[[X_LIFTED]]) {axis = 0}
// CHECK:       %y = onnx.Squeeze(%[[SOFTMAX]], %[[AXES]]) : tensor<f32>
func.func @softmax_of_number(%x: tensor<f32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.softmax.int(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @half_to_float(
// CHECK:       %[[X_F32:.*]] = onnx.Cast(%x) {to = 1} : tensor<2x3xf32>
// CHECK:       %y = onnx.Softmax(%[[X_F32]]) {axis = 1} : tensor<2x3xf32>
func.func @half_to_float(%x: tensor<2x3xf16>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %half_to_float = prim.constant true : !prim.bool
  %y = aten._softmax(%x, %dim, %half_to_float) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4xf32>, %counts: tensor<4xi64>) {
  %sigmoid = prim.constant "sigmoid" : !prim.str
  // expected-error @+1 {{there is no approximation 'sigmoid'}}
  %0 = aten.gelu(%x, %sigmoid) : !prim.tensor
  %dim = prim.constant 0 : !prim.int
  // expected-error @+1 {{PyTorch has no softmax of i64}}
  %1 = aten.softmax.int(%counts, %dim) : !prim.tensor
  %alpha = prim.constant 0.0 : !prim.float
  // expected-error @+1 {{alpha must not be 0}}
  %2 = aten.celu(%x, %alpha) : !prim.tensor
  return
}
