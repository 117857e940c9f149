// RUN: torchdown-opt %s --opset 23 -p onnx-fuse | filecheck %s --check-prefixes CHECK,NEW
// RUN: torchdown-opt %s --opset 13 -p onnx-fuse | filecheck %s --check-prefixes CHECK,OLD

// CHECK-LABEL: @hard_swish
func.func @hard_swish(%x: tensor<4xf32>) -> tensor<4xf32> {
  // NEW-NEXT: %y = onnx.HardSwish(%x)
  // OLD: %y = onnx.Mul(%gate, %x)
  %gate = onnx.HardSigmoid(%x) {alpha = 0.16666667} : tensor<4xf32>
  %y = onnx.Mul(%gate, %x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// The default slope is 0.2, and not a sixth.
// CHECK-LABEL: @gates_that_are_no_hard_swish
func.func @gates_that_are_no_hard_swish(%x: tensor<4xf32>, %other: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  // CHECK-NOT: onnx.HardSwish
  %steeper = onnx.HardSigmoid(%x) : tensor<4xf32>
  %a = onnx.Mul(%x, %steeper) : tensor<4xf32>
  %shifted = onnx.HardSigmoid(%x) {alpha = 0.16666667, beta = 0.25} : tensor<4xf32>
  %b = onnx.Mul(%x, %shifted) : tensor<4xf32>
  %foreign = onnx.HardSigmoid(%other) {alpha = 0.16666667} : tensor<4xf32>
  %c = onnx.Mul(%x, %foreign) : tensor<4xf32>
  return %a, %b, %c : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @scaled_hard_swish
func.func @scaled_hard_swish(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NOT: onnx.HardSwish
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %gate = onnx.HardSigmoid(%x) {alpha = 0.16666667} : tensor<4xf32>
  %doubled = onnx.Mul(%x, %two) : tensor<4xf32>
  %y = onnx.Mul(%doubled, %gate) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @gate_with_another_reader
func.func @gate_with_another_reader(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  // CHECK-NOT: onnx.HardSwish
  %gate = onnx.HardSigmoid(%x) {alpha = 0.16666667} : tensor<4xf32>
  %y = onnx.Mul(%x, %gate) : tensor<4xf32>
  return %y, %gate : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @doubles_have_no_kernel
func.func @doubles_have_no_kernel(%x: tensor<4xf64>) -> tensor<4xf64> {
  // CHECK-NOT: onnx.HardSwish
  %gate = onnx.HardSigmoid(%x) {alpha = 0.16666667} : tensor<4xf64>
  %y = onnx.Mul(%x, %gate) : tensor<4xf64>
  return %y : tensor<4xf64>
}

// CHECK-LABEL: @gelu_however_it_is_grouped
func.func @gelu_however_it_is_grouped(%x: tensor<4xf32>) -> tensor<4xf32> {
  // NEW-NEXT: %y = onnx.Gelu(%x) :
  // OLD: onnx.Erf
  %root = onnx.Constant #prim.dense<f32[] [0.70710678]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %scaled = onnx.Mul(%x, %root) : tensor<4xf32>
  %curve = onnx.Erf(%scaled) : tensor<4xf32>
  %gate = onnx.Add(%curve, %one) : tensor<4xf32>
  %gated = onnx.Mul(%gate, %x) : tensor<4xf32>
  %y = onnx.Div(%gated, %two) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @gelu_with_a_rough_root
func.func @gelu_with_a_rough_root(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NOT: onnx.Gelu
  %root = onnx.Constant #prim.dense<f32[] [0.707]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %scaled = onnx.Mul(%x, %root) : tensor<4xf32>
  %curve = onnx.Erf(%scaled) : tensor<4xf32>
  %gate = onnx.Add(%curve, %one) : tensor<4xf32>
  %gated = onnx.Mul(%gate, %x) : tensor<4xf32>
  %y = onnx.Div(%gated, %two) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @gelu_with_another_offset
func.func @gelu_with_another_offset(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NOT: onnx.Gelu
  %root = onnx.Constant #prim.dense<f32[] [0.70710678]> : tensor<f32>
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %scaled = onnx.Mul(%x, %root) : tensor<4xf32>
  %curve = onnx.Erf(%scaled) : tensor<4xf32>
  %gate = onnx.Add(%curve, %two) : tensor<4xf32>
  %gated = onnx.Mul(%gate, %x) : tensor<4xf32>
  %y = onnx.Div(%gated, %two) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @gelu_that_is_not_halved
func.func @gelu_that_is_not_halved(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NOT: onnx.Gelu
  %root = onnx.Constant #prim.dense<f32[] [0.70710678]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %scaled = onnx.Mul(%x, %root) : tensor<4xf32>
  %curve = onnx.Erf(%scaled) : tensor<4xf32>
  %gate = onnx.Add(%curve, %one) : tensor<4xf32>
  %y = onnx.Mul(%gate, %x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @gelu_gated_by_another_tensor
func.func @gelu_gated_by_another_tensor(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NOT: onnx.Gelu
  %root = onnx.Constant #prim.dense<f32[] [0.70710678]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %scaled = onnx.Mul(%other, %root) : tensor<4xf32>
  %curve = onnx.Erf(%scaled) : tensor<4xf32>
  %gate = onnx.Add(%curve, %one) : tensor<4xf32>
  %gated = onnx.Mul(%gate, %x) : tensor<4xf32>
  %y = onnx.Div(%gated, %two) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @gelu_whose_constant_adds_an_axis
func.func @gelu_whose_constant_adds_an_axis(%x: tensor<4xf32>) -> tensor<1x4xf32> {
  // CHECK-NOT: onnx.Gelu
  %root = onnx.Constant #prim.dense<f32[] [0.70710678]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %two = onnx.Constant #prim.dense<f32[1,1] [2.0]> : tensor<1x1xf32>
  %scaled = onnx.Mul(%x, %root) : tensor<4xf32>
  %curve = onnx.Erf(%scaled) : tensor<4xf32>
  %gate = onnx.Add(%curve, %one) : tensor<4xf32>
  %gated = onnx.Mul(%gate, %x) : tensor<4xf32>
  %y = onnx.Div(%gated, %two) : tensor<1x4xf32>
  return %y : tensor<1x4xf32>
}

// CHECK-LABEL: @tanh_gelu_with_a_cube
func.func @tanh_gelu_with_a_cube(%x: tensor<4xf32>) -> tensor<4xf32> {
  // NEW-NEXT: %y = onnx.Gelu(%x) {approximate = "tanh"}
  // OLD: onnx.Tanh
  %half = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %root = onnx.Constant #prim.dense<f32[] [0.7978845608]> : tensor<f32>
  %weight = onnx.Constant #prim.dense<f32[] [0.044715]> : tensor<f32>
  %three = onnx.Constant #prim.dense<f32[] [3.0]> : tensor<f32>
  %cube = onnx.Pow(%x, %three) : tensor<4xf32>
  %small = onnx.Mul(%weight, %cube) : tensor<4xf32>
  %sum = onnx.Add(%x, %small) : tensor<4xf32>
  %argument = onnx.Mul(%root, %sum) : tensor<4xf32>
  %curve = onnx.Tanh(%argument) : tensor<4xf32>
  %gate = onnx.Add(%one, %curve) : tensor<4xf32>
  %halved = onnx.Mul(%half, %x) : tensor<4xf32>
  %y = onnx.Mul(%halved, %gate) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @tanh_gelu_with_x_factored_out
func.func @tanh_gelu_with_x_factored_out(%x: tensor<4xf32>) -> tensor<4xf32> {
  // NEW-NEXT: %y = onnx.Gelu(%x) {approximate = "tanh"}
  // OLD: onnx.Tanh
  %half = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %root = onnx.Constant #prim.dense<f32[] [0.7978845608]> : tensor<f32>
  %weight = onnx.Constant #prim.dense<f32[] [0.044715]> : tensor<f32>
  %square = onnx.Mul(%x, %x) : tensor<4xf32>
  %small = onnx.Mul(%square, %weight) : tensor<4xf32>
  %sum = onnx.Add(%small, %one) : tensor<4xf32>
  %scaled = onnx.Mul(%x, %root) : tensor<4xf32>
  %argument = onnx.Mul(%scaled, %sum) : tensor<4xf32>
  %curve = onnx.Tanh(%argument) : tensor<4xf32>
  %gate = onnx.Add(%one, %curve) : tensor<4xf32>
  %halved = onnx.Mul(%half, %x) : tensor<4xf32>
  %y = onnx.Mul(%halved, %gate) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @tanh_gelu_with_another_weight
func.func @tanh_gelu_with_another_weight(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NOT: onnx.Gelu
  %half = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %root = onnx.Constant #prim.dense<f32[] [0.7978845608]> : tensor<f32>
  %weight = onnx.Constant #prim.dense<f32[] [0.04]> : tensor<f32>
  %three = onnx.Constant #prim.dense<f32[] [3.0]> : tensor<f32>
  %cube = onnx.Pow(%x, %three) : tensor<4xf32>
  %small = onnx.Mul(%weight, %cube) : tensor<4xf32>
  %sum = onnx.Add(%x, %small) : tensor<4xf32>
  %argument = onnx.Mul(%root, %sum) : tensor<4xf32>
  %curve = onnx.Tanh(%argument) : tensor<4xf32>
  %gate = onnx.Add(%one, %curve) : tensor<4xf32>
  %halved = onnx.Mul(%half, %x) : tensor<4xf32>
  %y = onnx.Mul(%halved, %gate) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @tanh_gelu_that_adds_another_tensor
func.func @tanh_gelu_that_adds_another_tensor(%x: tensor<4xf32>, %other: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NOT: onnx.Gelu
  %half = onnx.Constant #prim.dense<f32[] [0.5]> : tensor<f32>
  %one = onnx.Constant #prim.dense<f32[] [1.0]> : tensor<f32>
  %root = onnx.Constant #prim.dense<f32[] [0.7978845608]> : tensor<f32>
  %weight = onnx.Constant #prim.dense<f32[] [0.044715]> : tensor<f32>
  %three = onnx.Constant #prim.dense<f32[] [3.0]> : tensor<f32>
  %cube = onnx.Pow(%x, %three) : tensor<4xf32>
  %small = onnx.Mul(%weight, %cube) : tensor<4xf32>
  %sum = onnx.Add(%other, %small) : tensor<4xf32>
  %argument = onnx.Mul(%root, %sum) : tensor<4xf32>
  %curve = onnx.Tanh(%argument) : tensor<4xf32>
  %gate = onnx.Add(%one, %curve) : tensor<4xf32>
  %halved = onnx.Mul(%half, %x) : tensor<4xf32>
  %y = onnx.Mul(%halved, %gate) : tensor<4xf32>
  return %y : tensor<4xf32>
}
