// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @arange(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %y = onnx.Range(%[[START]], %[[N]], %[[STEP]]) : tensor<?xi64>
func.func @arange(%n: !prim.int) -> !prim.tensor {
  %y = aten.arange(%n) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @arange_with_step(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %y = onnx.Range(%[[START]], %[[N]], %[[STEP]]) : tensor<?xi64>
func.func @arange_with_step(%n: !prim.int) -> !prim.tensor {
  %start = prim.constant 2 : !prim.int
  %step = prim.constant 3 : !prim.int
  %y = aten.arange.start_step(%start, %n, %step) : !prim.tensor
  return %y : !prim.tensor
}

// Range would add the step over and over, and its rounding errors with it.
// CHECK-LABEL: @arange_of_floats(
// CHECK:       %[[END:.*]] = builtin.unrealized_conversion_cast %end
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[END]], %[[START]])
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<f64[] [0.25]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[DIFFERENCE]], %[[STEP]])
// CHECK:       %[[CEIL:.*]] = onnx.Ceil(%[[QUOTIENT]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[CEIL]]) {to = 7} : tensor<i64>
// CHECK:       %[[START2:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[STEP2:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[START2]], %[[AS_I64]], %[[STEP2]])
// CHECK:       %[[AS_F64:.*]] = onnx.Cast(%[[STEPS]]) {to = 11} : tensor<?xf64>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[AS_F64]], %[[STEP]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[START]])
// CHECK:       %y = onnx.Cast(%[[SUM]]) {to = 1} : tensor<?xf32>
func.func @arange_of_floats(%end: !prim.float) -> !prim.tensor {
  %start = prim.constant 2.0 : !prim.float
  %step = prim.constant 0.25 : !prim.float
  %y = aten.arange.start_step(%start, %end, %step) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @closed_range(
// CHECK:       %y = onnx.Constant #prim.dense<f32[3] [1.0, 1.5, 2.0]>
func.func @closed_range() -> !prim.tensor {
  %start = prim.constant 1 : !prim.int
  %end = prim.constant 2 : !prim.int
  %step = prim.constant 0.5 : !prim.float
  %y = aten.range.step(%start, %end, %step) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @dim_arange(
// CHECK:       %y = onnx.Constant #prim.dense<i64[3] [0, 1, 2]>
func.func @dim_arange(%x: tensor<2x3xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten._dim_arange(%x, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @linspace(
// CHECK:       %y = onnx.Constant #prim.dense<f32[5] [1.0, 1.25, 1.5, 1.75, 2.0]>
func.func @linspace() -> !prim.tensor {
  %start = prim.constant 1 : !prim.int
  %end = prim.constant 2 : !prim.int
  %steps = prim.constant 5 : !prim.int
  %y = aten.linspace(%start, %end, %steps) : !prim.tensor
  return %y : !prim.tensor
}

// Each half is counted from its own end, so that both ends are exact.
// CHECK-LABEL: @linspace_of_tensors(
// CHECK:       %[[SPAN:.*]] = onnx.Sub(%last, %first)
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       %[[STEP:.*]] = onnx.Div(%[[SPAN]], %[[FOUR]])
// CHECK:       %[[FROM_FIRST:.*]] = onnx.Constant #prim.dense<f32[5] [0.0, 1.0, 2.0, 3.0, 4.0]>
// CHECK:       %[[UP:.*]] = onnx.Mul(%[[STEP]], %[[FROM_FIRST]])
// CHECK:       %[[RISING:.*]] = onnx.Add(%first, %[[UP]])
// CHECK:       %[[FROM_LAST:.*]] = onnx.Constant #prim.dense<f32[5] [4.0, 3.0, 2.0, 1.0, 0.0]>
// CHECK:       %[[DOWN:.*]] = onnx.Mul(%[[STEP]], %[[FROM_LAST]])
// CHECK:       %[[FALLING:.*]] = onnx.Sub(%last, %[[DOWN]])
// CHECK:       %[[FIRST_HALF:.*]] = onnx.Constant #prim.dense<bool[5] [true, true, false, false, false]>
// CHECK:       %y = onnx.Where(%[[FIRST_HALF]], %[[RISING]], %[[FALLING]]) : tensor<5xf32>
func.func @linspace_of_tensors(%first: tensor<f32>, %last: tensor<f32>) -> !prim.tensor {
  %steps = prim.constant 5 : !prim.int
  %y = aten.linspace.Tensor_Tensor(%first, %last, %steps) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @logspace(
// CHECK:       %[[BASE:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[EXPONENT:.*]] = onnx.Constant #prim.dense<f64[3] [1.0, 2.0, 3.0]>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[BASE]], %[[EXPONENT]])
// CHECK:       %y = onnx.Cast(%[[POWER]]) {to = 1} : tensor<3xf32>
func.func @logspace() -> !prim.tensor {
  %start = prim.constant 1 : !prim.int
  %end = prim.constant 3 : !prim.int
  %steps = prim.constant 3 : !prim.int
  %base = prim.constant 2.0 : !prim.float
  %y = aten.logspace(%start, %end, %steps, %base) : !prim.tensor
  return %y : !prim.tensor
}

// A periodic window stops one step short.
// CHECK-LABEL: @hamming_window(
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<f32[4] [0.0, 1.5707964, 3.1415927, 4.712389]>
// CHECK:       %[[COS:.*]] = onnx.Cos(%[[VALUE]])
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f32[] [0.46]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[COS]], %[[FACTOR]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f32[] [0.54]>
// CHECK:       %y = onnx.Sub(%[[OFFSET]], %[[PRODUCT]]) : tensor<4xf32>
func.func @hamming_window() -> !prim.tensor {
  %window_length = prim.constant 4 : !prim.int
  %y = aten.hamming_window(%window_length) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @hann_window(
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<f32[3] [0.0, 3.1415927, 6.2831855]>
// CHECK:       %[[COS:.*]] = onnx.Cos(%[[VALUE]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[COS]], %[[HALF]])
// CHECK:       %y = onnx.Sub(%[[HALF]], %[[PRODUCT]]) : tensor<3xf32>
func.func @hann_window() -> !prim.tensor {
  %window_length = prim.constant 3 : !prim.int
  %periodic = prim.constant false : !prim.bool
  %y = aten.hann_window.periodic(%window_length, %periodic) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @blackman_window(
// CHECK:       %[[DOUBLE_ANGLES:.*]] = onnx.Constant #prim.dense<f32[4] [0.0, 3.1415927, 6.2831855, 9.424778]>
// CHECK:       %[[FAST:.*]] = onnx.Cos(%[[DOUBLE_ANGLES]])
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f32[] [0.08]>
// CHECK:       %[[RIPPLE:.*]] = onnx.Mul(%[[FAST]], %[[FACTOR]])
// CHECK:       %[[ANGLES:.*]] = onnx.Constant #prim.dense<f32[4] [0.0, 1.5707964, 3.1415927, 4.712389]>
// CHECK:       %[[SLOW:.*]] = onnx.Cos(%[[ANGLES]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[MAIN:.*]] = onnx.Mul(%[[SLOW]], %[[HALF]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[RIPPLE]], %[[MAIN]])
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f32[] [0.42]>
// CHECK:       %y = onnx.Add(%[[DIFFERENCE]], %[[OFFSET]]) : tensor<4xf32>
func.func @blackman_window() -> !prim.tensor {
  %window_length = prim.constant 4 : !prim.int
  %y = aten.blackman_window(%window_length) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @bartlett_window(
// CHECK:       %y = onnx.Constant #prim.dense<f32[4] [0.0, 0.5, 1.0, 0.5]>
func.func @bartlett_window() -> !prim.tensor {
  %window_length = prim.constant 4 : !prim.int
  %y = aten.bartlett_window(%window_length) : !prim.tensor
  return %y : !prim.tensor
}

// The window is i0(beta * sqrt(1 - u * u)) / i0(beta), for u from -1 to 1.
// CHECK-LABEL: @kaiser_window(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       onnx.Range(%[[START]], %[[N]], %[[ONE]])
// CHECK:       %[[T:.*]] = onnx.Div(%{{.*}}, %{{.*}})
// CHECK:       %[[ONE2:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       onnx.Sub(%[[ONE2]], %[[T]])
// CHECK:       %[[WINDOW:.*]] = onnx.Div(%{{.*}}, %{{.*}}) : tensor<?xf32>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[N]], %[[ONE]])
// CHECK:       %y = onnx.Where(%[[IS_EQUAL]], %[[ONE2]], %[[WINDOW]]) : tensor<?xf32>
func.func @kaiser_window(%n: !prim.int) -> !prim.tensor {
  %periodic = prim.constant false : !prim.bool
  %beta = prim.constant 4.0 : !prim.float
  %y = aten.kaiser_window.beta(%n, %periodic, %beta) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @step_at_run_time(
// CHECK:       %[[STEP:.*]] = builtin.unrealized_conversion_cast %step
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[LIMIT:.*]] = onnx.Constant #prim.dense<i64[] [9]>
// CHECK:       %y = onnx.Range(%[[START]], %[[LIMIT]], %[[STEP]]) : tensor<?xi64>
func.func @step_at_run_time(%step: !prim.int) -> !prim.tensor {
  %start = prim.constant 0 : !prim.int
  %end = prim.constant 9 : !prim.int
  %y = aten.arange.start_step(%start, %end, %step) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @logspace_in_f64(
// CHECK:       %[[END:.*]] = onnx.Constant #prim.dense<f64[] [2.0]>
// CHECK:       %[[EXPONENT:.*]] = onnx.Constant #prim.dense<f64[2] [1.0, 2.0]>
// CHECK:       %y = onnx.Pow(%[[END]], %[[EXPONENT]]) : tensor<2xf64>
func.func @logspace_in_f64() -> !prim.tensor {
  %start = prim.constant 1 : !prim.int
  %end = prim.constant 2 : !prim.int
  %steps = prim.constant 2 : !prim.int
  %base = prim.constant 2.0 : !prim.float
  %f64 = prim.constant 7 : !prim.int
  %y = aten.logspace(%start, %end, %steps, %base, %f64) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @window_in_f64(
// CHECK:       %y = onnx.Constant #prim.dense<f64[2] [0.0, 1.0]>
func.func @window_in_f64() -> !prim.tensor {
  %window_length = prim.constant 2 : !prim.int
  %f64 = prim.constant 7 : !prim.int
  %y = aten.bartlett_window(%window_length, %f64) : !prim.tensor
  return %y : !prim.tensor
}

// The ends are truncated first, and the steps between them are not.
// CHECK-LABEL: @linspace_of_integers(
// CHECK:       %y = onnx.Constant #prim.dense<i64[3] [0, 1, 3]>
func.func @linspace_of_integers() -> !prim.tensor {
  %start = prim.constant 0.9 : !prim.float
  %end = prim.constant 3.9 : !prim.float
  %steps = prim.constant 3 : !prim.int
  %i64 = prim.constant 4 : !prim.int
  %y = aten.linspace(%start, %end, %steps, %i64) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused() {
  %start = prim.constant 0 : !prim.int
  %end = prim.constant 5 : !prim.int
  %step = prim.constant 0 : !prim.int
  // expected-error @+1 {{the step of a range must not be 0}}
  %0 = aten.arange.start_step(%start, %end, %step) : !prim.tensor
  return
}
