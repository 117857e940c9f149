// RUN: torchdown-opt %s -p 'onnx-legalize{opset=13}' | filecheck %s

// CHECK-LABEL: @kernels_for_f32_stay
func.func @kernels_for_f32_stay(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NEXT: %a = onnx.Softplus(%x)
  // CHECK-NEXT: %b = onnx.Erf(%a)
  // CHECK-NEXT: %c = onnx.Tan(%b)
  // CHECK-NEXT: return %c
  %a = onnx.Softplus(%x) : tensor<4xf32>
  %b = onnx.Erf(%a) : tensor<4xf32>
  %c = onnx.Tan(%b) : tensor<4xf32>
  return %c : tensor<4xf32>
}

// CHECK-LABEL: @halves_are_rounded_once
func.func @halves_are_rounded_once(%x: tensor<4xf16>) -> tensor<4xf16> {
  // CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 1}
  // CHECK-NEXT: %[[SOFT:.*]] = onnx.Softplus(%[[WIDE]])
  // CHECK-NEXT: %[[GATE:.*]] = onnx.Tanh(%[[SOFT]])
  // CHECK-NEXT: %[[PRODUCT:.*]] = onnx.Mul(%[[WIDE]], %[[GATE]])
  // CHECK-NEXT: onnx.Cast(%[[PRODUCT]]) {to = 10}
  %y = onnx.Mish(%x) : tensor<4xf16>
  return %y : tensor<4xf16>
}

// Exp only sees what is not positive, and so cannot overflow.
// CHECK-LABEL: @softplus
func.func @softplus(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK-NEXT: %[[POSITIVE:.*]] = onnx.Relu(%x)
  // CHECK-NEXT: %[[SIZE:.*]] = onnx.Abs(%x)
  // CHECK-NEXT: %[[BELOW:.*]] = onnx.Neg(%[[SIZE]])
  // CHECK-NEXT: onnx.Exp(%[[BELOW]])
  // CHECK:      %y = onnx.Add(%[[POSITIVE]],
  %y = onnx.Softplus(%x) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CHECK-LABEL: @a_sixth_keeps_all_its_digits
func.func @a_sixth_keeps_all_its_digits(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK-NEXT: %[[SIXTH:.*]] = onnx.Constant #prim.dense<f64[] [0.16666666666666666]>
  // CHECK-NEXT: onnx.Mul(%x, %[[SIXTH]])
  // CHECK:      %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
  // CHECK-NEXT: %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
  // CHECK-NEXT: onnx.Clip(%{{.*}}, %[[ZERO]], %[[ONE]])
  %y = onnx.HardSigmoid(%x) {alpha = 0.1666666716337204} : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CHECK-LABEL: @cosh_squares_a_root
func.func @cosh_squares_a_root(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK:      %[[HALF:.*]] = onnx.Constant #prim.dense<f64[] [0.5]>
  // CHECK:      %[[ROOT:.*]] = onnx.Exp
  // CHECK-NEXT: %[[SCALED:.*]] = onnx.Mul(%[[ROOT]], %[[HALF]])
  // CHECK-NEXT: %[[LARGE:.*]] = onnx.Mul(%[[SCALED]], %[[ROOT]])
  // CHECK-NEXT: %[[SQUARE:.*]] = onnx.Mul(%[[ROOT]], %[[ROOT]])
  // CHECK-NEXT: %[[SMALL:.*]] = onnx.Div(%[[HALF]], %[[SQUARE]])
  // CHECK-NEXT: onnx.Add(%[[LARGE]], %[[SMALL]])
  %y = onnx.Cosh(%x) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CHECK-LABEL: @atan_refines_the_result_in_f32
func.func @atan_refines_the_result_in_f32(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK:      %[[NARROW:.*]] = onnx.Atan({{.*}} : tensor<4xf32>
  // CHECK-NEXT: %[[GUESS:.*]] = onnx.Cast(%[[NARROW]]) {to = 11}
  // CHECK:      onnx.Where
  // CHECK:      %[[ERROR:.*]] = onnx.Div
  // CHECK-NEXT: onnx.Add(%[[GUESS]], %[[ERROR]])
  %y = onnx.Atan(%x) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CHECK-LABEL: @inverse_hyperbolics_do_not_square_huge_numbers
func.func @inverse_hyperbolics_do_not_square_huge_numbers(%x: tensor<4xf64>) -> (tensor<4xf64>, tensor<4xf64>) {
  // CHECK: %[[SIZE:.*]] = onnx.Abs(%x)
  // CHECK: %[[SIGN:.*]] = onnx.Sign(%x)
  // CHECK: onnx.Greater(%[[SIZE]], %[[HUGE:[^)]*]])
  // CHECK: onnx.Log(%[[SIZE]])
  // CHECK: %[[LOG_2:.*]] = onnx.Constant #prim.dense<f64[] [0.693147
  // CHECK: %odd = onnx.Mul(%[[SIGN]],
  // CHECK: %[[IS_HUGE:.*]] = onnx.Greater(%x, %[[HUGE]])
  // CHECK: %[[LOG:.*]] = onnx.Add(%{{.*}}, %[[LOG_2]])
  // CHECK: %even = onnx.Where(%[[IS_HUGE]], %[[LOG]],
  %odd = onnx.Asinh(%x) : tensor<4xf64>
  %even = onnx.Acosh(%x) : tensor<4xf64>
  return %odd, %even : tensor<4xf64>, tensor<4xf64>
}

// CHECK-LABEL: @erf_starts_from_a_table
func.func @erf_starts_from_a_table(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK:         %[[TABLE:.*]] = onnx.Constant {{.*}} : tensor<385xf64>
  // CHECK:         onnx.Gather(%[[TABLE]],
  // CHECK-COUNT-3: onnx.Exp
  // CHECK-NOT:     onnx.Exp
  // CHECK:         return
  %y = onnx.Erf(%x) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CHECK-LABEL: @gelu
func.func @gelu(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  // CHECK-NEXT: %[[ROOT_2:.*]] = onnx.Constant #prim.dense<f32[] [1.41421
  // CHECK-NEXT: %[[SCALED:.*]] = onnx.Div(%x, %[[ROOT_2]])
  // CHECK-NEXT: onnx.Erf(%[[SCALED]])
  // CHECK:      %exact = onnx.Mul
  // CHECK:      %[[THREE:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
  // CHECK-NEXT: onnx.Pow(%x, %[[THREE]])
  // CHECK-NEXT: [0.044715]
  // CHECK:      [0.79788
  // CHECK:      onnx.Tanh
  %exact = onnx.Gelu(%x) : tensor<4xf32>
  %quick = onnx.Gelu(%x) {approximate = "tanh"} : tensor<4xf32>
  return %exact, %quick : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @layer_norm_with_its_statistics
func.func @layer_norm_with_its_statistics(%x: tensor<2x3x4xf32>, %scale: tensor<3x4xf32>, %bias: tensor<3x4xf32>) -> (tensor<2x3x4xf32>, tensor<2x1x1xf32>, tensor<2x1x1xf32>) {
  // CHECK-NEXT: %mean = onnx.ReduceMean(%x) {{.*}}axes = [1, 2]}
  // CHECK-NEXT: %[[CENTERED:.*]] = onnx.Sub(%x, %mean)
  // CHECK:      %[[DEVIATION:.*]] = onnx.Sqrt
  // CHECK-NEXT: %[[NORMAL:.*]] = onnx.Div(%[[CENTERED]], %[[DEVIATION]])
  // CHECK-NEXT: %[[SCALED:.*]] = onnx.Mul(%[[NORMAL]], %scale)
  // CHECK-NEXT: %y = onnx.Add(%[[SCALED]], %bias)
  // CHECK-NEXT: %inverse = onnx.Reciprocal(%[[DEVIATION]])
  %y, %mean, %inverse = onnx.LayerNormalization(%x, %scale, %bias) {axis = 1} : tensor<2x3x4xf32>, tensor<2x1x1xf32>, tensor<2x1x1xf32>
  return %y, %mean, %inverse : tensor<2x3x4xf32>, tensor<2x1x1xf32>, tensor<2x1x1xf32>
}

// CHECK-LABEL: @rms_norm
func.func @rms_norm(%x: tensor<2x4xf32>, %scale: tensor<4xf32>) -> tensor<2x4xf32> {
  // CHECK-NEXT: %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
  // CHECK-NEXT: %[[SQUARES:.*]] = onnx.Pow(%x, %[[TWO]])
  // CHECK-NEXT: onnx.ReduceMean(%[[SQUARES]]) {{.*}}axes = [1]}
  // CHECK-NEXT: [0.25]
  // CHECK:      %[[NORMAL:.*]] = onnx.Div(%x,
  // CHECK-NEXT: onnx.Mul(%[[NORMAL]], %scale)
  %y = onnx.RMSNormalization(%x, %scale) {epsilon = 0.25} : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @instance_norm
func.func @instance_norm(%x: tensor<1x2x3x4xf64>, %scale: tensor<2xf64>, %bias: tensor<2xf64>) -> tensor<1x2x3x4xf64> {
  // CHECK-NEXT: onnx.ReduceMean(%x) {{.*}}axes = [2, 3]}
  // CHECK:      %[[SCALE:.*]] = onnx.Unsqueeze(%scale, {{.*}} : tensor<2x1x1xf64>
  // CHECK-NEXT: %[[BIAS:.*]] = onnx.Unsqueeze(%bias,
  // CHECK:      onnx.ReduceMean({{.*}}) {{.*}}axes = [2, 3]}
  // CHECK:      %[[SCALED:.*]] = onnx.Mul(%{{.*}}, %[[SCALE]])
  // CHECK-NEXT: onnx.Add(%[[SCALED]], %[[BIAS]])
  %y = onnx.InstanceNormalization(%x, %scale, %bias) : tensor<1x2x3x4xf64>
  return %y : tensor<1x2x3x4xf64>
}

// CHECK-LABEL: @rectifiers_keep_the_positive_side
func.func @rectifiers_keep_the_positive_side(%x: tensor<4xf64>) -> (tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>) {
  // CHECK-NEXT: %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
  // CHECK-NEXT: %[[POSITIVE:.*]] = onnx.Greater(%x, %[[ZERO]])
  // CHECK-NEXT: %[[ALPHA:.*]] = onnx.Constant #prim.dense<f64[] [0.25]>
  // CHECK-NEXT: %[[LEAK:.*]] = onnx.Mul(%x, %[[ALPHA]])
  // CHECK-NEXT: %leaky = onnx.Where(%[[POSITIVE]], %x, %[[LEAK]])
  // CHECK:      %[[ELU:.*]] = onnx.Where(%[[POSITIVE]], %x,
  // CHECK-NEXT: %[[GAMMA:.*]] = onnx.Constant #prim.dense<f64[] [3.0]>
  // CHECK-NEXT: %selu = onnx.Mul(%[[ELU]], %[[GAMMA]])
  // CHECK:      onnx.Div(%x, %[[ALPHA]])
  // CHECK:      %celu = onnx.Where(%[[POSITIVE]], %x,
  // CHECK-NEXT: %[[ABOVE:.*]] = onnx.Greater(%x, %[[ALPHA]])
  // CHECK-NEXT: %cut = onnx.Where(%[[ABOVE]], %x, %[[ZERO]])
  %leaky = onnx.LeakyRelu(%x) {alpha = 0.25} : tensor<4xf64>
  %selu = onnx.Selu(%x) {alpha = 0.25, gamma = 3.0} : tensor<4xf64>
  %celu = onnx.Celu(%x) {alpha = 0.25} : tensor<4xf64>
  %cut = onnx.ThresholdedRelu(%x) {alpha = 0.25} : tensor<4xf64>
  return %leaky, %selu, %celu, %cut : tensor<4xf64>, tensor<4xf64>, tensor<4xf64>, tensor<4xf64>
}

// CHECK-LABEL: @swish
func.func @swish(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK:      %[[SCALED:.*]] = onnx.Mul(%x,
  // CHECK-NEXT: %[[GATE:.*]] = onnx.Sigmoid(%[[SCALED]])
  // CHECK-NEXT: onnx.Mul(%x, %[[GATE]])
  %y = onnx.Swish(%x) {alpha = 2.0} : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @mean_of_three
func.func @mean_of_three(%a: tensor<4xf64>, %b: tensor<4xf64>, %c: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK-NEXT: %[[SUM:.*]] = onnx.Sum(%a, %b, %c)
  // CHECK-NEXT: %[[THREE:.*]] = onnx.Constant #prim.dense<f64[] [3.0]>
  // CHECK-NEXT: onnx.Div(%[[SUM]], %[[THREE]])
  %y = onnx.Mean(%a, %b, %c) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CHECK-LABEL: @global_pools
func.func @global_pools(%x: tensor<1x2x3x4xf64>) -> (tensor<1x2x1x1xf64>, tensor<1x2x1x1xf64>) {
  // CHECK-NEXT: %mean = onnx.ReduceMean(%x) {{.*}}axes = [2, 3]}
  // CHECK-NEXT: %largest = onnx.ReduceMax(%x) {axes = [2, 3]}
  %mean = onnx.GlobalAveragePool(%x) : tensor<1x2x1x1xf64>
  %largest = onnx.GlobalMaxPool(%x) : tensor<1x2x1x1xf64>
  return %mean, %largest : tensor<1x2x1x1xf64>, tensor<1x2x1x1xf64>
}
