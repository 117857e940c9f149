// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @add(
// CHECK:       %[[ALPHA:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%y, %[[ALPHA]])
// CHECK:       %z = onnx.Add(%x, %[[PRODUCT]]) : tensor<4xf32>
func.func @add(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %alpha = prim.constant 3 : !prim.int
  %z = aten.add.Tensor(%x, %y, %alpha) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @sub(
// CHECK:       %[[OTHER:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %y = onnx.Sub(%x, %[[OTHER]]) : tensor<4xf32>
func.func @sub(%x: tensor<4xf32>) -> !prim.tensor {
  %other = prim.constant 3 : !prim.int
  %y = aten.sub.Scalar(%x, %other) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @mul(
// CHECK:       %z = onnx.Mul(%x, %y) : tensor<4xf32>
func.func @mul(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.mul.Tensor(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @of_bools(
// CHECK:       %add = onnx.Or(%p, %q) : tensor<4xi1>
// CHECK:       %mul = onnx.And(%p, %q) : tensor<4xi1>
func.func @of_bools(%p: tensor<4xi1>, %q: tensor<4xi1>) -> (!prim.tensor, !prim.tensor) {
  %add = aten.add.Tensor(%p, %q) : !prim.tensor
  %mul = aten.mul.Tensor(%p, %q) : !prim.tensor
  return %add, %mul : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @div(
// CHECK:       %z = onnx.Div(%x, %y) : tensor<4xf32>
func.func @div(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.div.Tensor(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @div_towards_zero(
// CHECK:       %z = onnx.Div(%x, %y) : tensor<4xi64>
func.func @div_towards_zero(%x: tensor<4xi64>, %y: tensor<4xi64>) -> !prim.tensor {
  %trunc = prim.constant "trunc" : !prim.str
  %z = aten.div.Tensor_mode(%x, %y, %trunc) : !prim.tensor
  return %z : !prim.tensor
}

// Div truncates. That is one too high where the two kinds of remainder differ.
// CHECK-LABEL: @div_downwards(
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%x, %y)
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%x, %y) : tensor<4xi64>
// CHECK:       %[[REMAINDER2:.*]] = onnx.Mod(%x, %y) {fmod = 1}
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[REMAINDER]], %[[REMAINDER2]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_EQUAL]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<4xi64>
// CHECK:       %z = onnx.Sub(%[[QUOTIENT]], %[[AS_I64]]) : tensor<4xi64>
func.func @div_downwards(%x: tensor<4xi64>, %y: tensor<4xi64>) -> !prim.tensor {
  %floor = prim.constant "floor" : !prim.str
  %z = aten.div.Tensor_mode(%x, %y, %floor) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @trunc(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[POSITIVE:.*]] = onnx.Greater(%x, %[[ZERO]])
// CHECK:       %[[FLOOR:.*]] = onnx.Floor(%x)
// CHECK:       %[[CEIL:.*]] = onnx.Ceil(%x)
// CHECK:       %y = onnx.Where(%[[POSITIVE]], %[[FLOOR]], %[[CEIL]]) : tensor<4xf32>
func.func @trunc(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.trunc(%x) : !prim.tensor
  return %y : !prim.tensor
}

// Floor(x / y) is one too high where the quotient rounds up to a whole number, as in 1 // 0.1.
// CHECK-LABEL: @floor_divide(
// CHECK:       %[[OTHER:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%x, %[[OTHER]]) {fmod = 1}
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%x, %[[REMAINDER]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[DIFFERENCE]], %[[OTHER]])
// CHECK:       %[[ROUNDED:.*]] = onnx.Round(%[[QUOTIENT]])
// CHECK:       %[[SIGN:.*]] = onnx.Sign(%[[OTHER]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[REMAINDER]], %[[SIGN]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[PRODUCT]], %[[ZERO]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[IS_LESS]]) {to = 1} : tensor<4xf32>
// CHECK:       %[[FLOOR:.*]] = onnx.Sub(%[[ROUNDED]], %[[AS_F32]])
// CHECK:       %y = onnx.Where(%{{.*}}, %[[FLOOR]], %{{.*}}) : tensor<4xf32>
func.func @floor_divide(%x: tensor<4xf32>) -> !prim.tensor {
  %other = prim.constant 3.0 : !prim.float
  %y = aten.floor_divide.Scalar(%x, %other) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @remainder_of_integers(
// CHECK:       %z = onnx.Mod(%x, %y) : tensor<4xi64>
func.func @remainder_of_integers(%x: tensor<4xi64>, %y: tensor<4xi64>) -> !prim.tensor {
  %z = aten.remainder.Tensor(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// The result has the sign of the divisor.
// CHECK-LABEL: @remainder(
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%x, %y) {fmod = 1}
// CHECK:       %[[Y_SIGN:.*]] = onnx.Sign(%y)
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[REMAINDER]], %[[Y_SIGN]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[PRODUCT]], %[[ZERO]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[REMAINDER]], %y)
// CHECK:       %z = onnx.Where(%[[IS_LESS]], %[[SUM]], %[[REMAINDER]]) : tensor<4xf32>
func.func @remainder(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.remainder.Tensor(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @fmod(
// CHECK:       %z = onnx.Mod(%x, %y) {fmod = 1} : tensor<4xi64>
func.func @fmod(%x: tensor<4xi64>, %y: tensor<4xi64>) -> !prim.tensor {
  %z = aten.fmod.Tensor(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @pow(
// CHECK:       %z = onnx.Pow(%x, %y) : tensor<4xf32>
func.func @pow(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.pow.Tensor_Tensor(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// Unlike Pow, these give NaN at -inf, as PyTorch does.
// CHECK-LABEL: @roots(
// CHECK:       %root = onnx.Sqrt(%x) : tensor<4xf32>
// CHECK:       %inverse = onnx.Reciprocal(%root) : tensor<4xf32>
func.func @roots(%x: tensor<4xf32>) -> (!prim.tensor, !prim.tensor) {
  %exponent = prim.constant 0.5 : !prim.float
  %root = aten.pow.Tensor_Scalar(%x, %exponent) : !prim.tensor
  %exponent2 = prim.constant -0.5 : !prim.float
  %inverse = aten.pow.Tensor_Scalar(%x, %exponent2) : !prim.tensor
  return %root, %inverse : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @integer_power(
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%x, %x)
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[PRODUCT]], %[[PRODUCT]])
// CHECK:       %y = onnx.Mul(%[[PRODUCT2]], %x) : tensor<4xi64>
func.func @integer_power(%x: tensor<4xi64>) -> !prim.tensor {
  %exponent = prim.constant 5 : !prim.int
  %y = aten.pow.Tensor_Scalar(%x, %exponent) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @power_of_two(
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<i64[] [64]>
// CHECK:       %[[INDICES:.*]] = onnx.Clip(%x, %[[LOW]], %[[HIGH]])
// CHECK:       %y = onnx.Gather(%{{.*}}, %[[INDICES]]) : tensor<4xi64>
func.func @power_of_two(%x: tensor<4xi64>) -> !prim.tensor {
  %number = prim.constant 2 : !prim.int
  %y = aten.pow.Scalar(%number, %x) : !prim.tensor
  return %y : !prim.tensor
}

// Euclid's algorithm, until every remainder is 0.
// CHECK-LABEL: @gcd(
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%x)
// CHECK:       %[[Y_ABS:.*]] = onnx.Abs(%y)
// CHECK:       %[[LARGER:.*]] = onnx.Max(%[[X_ABS]], %[[Y_ABS]])
// CHECK:       %[[SMALLER:.*]] = onnx.Min(%[[X_ABS]], %[[Y_ABS]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[MOST_STEPS:.*]] = onnx.Constant #prim.dense<i64[] [93]>
// CHECK:       %z, %{{.*}} = onnx.Loop(%[[MOST_STEPS]], %{{.*}}, %[[LARGER]], %[[SMALLER]])
// CHECK:       ^bb{{.*}}(%{{.*}}: {{.*}}, %{{.*}}: {{.*}}, %[[LARGE:[0-9]+]]: {{.*}}, %[[SMALL:[0-9]+]]: {{.*}})
// CHECK:         %[[IS_OPEN:.*]] = onnx.Greater(%[[SMALL]], %[[ZERO]])
// CHECK:         %[[NEXT_LARGE:.*]] = onnx.Where(%[[IS_OPEN]], %[[SMALL]], %[[LARGE]])
// CHECK:         %[[DIVISOR:.*]] = onnx.Max(%[[SMALL]], %[[ONE]])
// CHECK:         %[[REMAINDER:.*]] = onnx.Mod(%[[LARGE]], %[[DIVISOR]]) : tensor<4xi64>
// CHECK:         %[[NEXT_SMALL:.*]] = onnx.Where(%[[IS_OPEN]], %[[REMAINDER]], %[[ZERO]])
// CHECK:         onnx.Greater(%[[NEXT_SMALL]], %[[ZERO]])
// CHECK:         %[[GO_ON:.*]] = onnx.Greater(%{{.*}}, %[[ZERO]])
// CHECK:         onnx.Yield(%[[GO_ON]], %[[NEXT_LARGE]], %[[NEXT_SMALL]])
func.func @gcd(%x: tensor<4xi64>, %y: tensor<4xi64>) -> !prim.tensor {
  %z = aten.gcd(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @lcm(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [93]>
// CHECK:       %[[FINAL:.*]], %{{.*}} = onnx.Loop(%[[TRIPS]], %{{.*}}, %{{.*}}, %{{.*}})
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[FINAL]], %[[ONE]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%x, %[[MAX]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[QUOTIENT]], %y)
// CHECK:       %z = onnx.Abs(%[[PRODUCT]]) : tensor<4xi64>
func.func @lcm(%x: tensor<4xi64>, %y: tensor<4xi64>) -> !prim.tensor {
  %z = aten.lcm(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// A divisor of 0 gives what true division gives.
// CHECK-LABEL: @floor_divide_by_tensor(
// CHECK:       %[[QUOTIENT:.*]] = onnx.Round(%{{.*}})
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[QUOTIENT]], %{{.*}})
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%x, %y)
// CHECK:       %[[SIGNED:.*]] = onnx.Where(%{{.*}}, %[[DIFFERENCE]], %{{.*}})
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%y, %[[ZERO]])
// CHECK:       %z = onnx.Where(%[[IS_EQUAL]], %[[QUOTIENT2]], %[[SIGNED]]) : tensor<4xf32>
func.func @floor_divide_by_tensor(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %z = aten.floor_divide(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @no_rounding(
// CHECK:       %z = onnx.Div(%x, %y) : tensor<4xf32>
func.func @no_rounding(%x: tensor<4xf32>, %y: tensor<4xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %z = aten.div.Tensor_mode(%x, %y, %none) : !prim.tensor
  return %z : !prim.tensor
}

// CHECK-LABEL: @zeroth_power(
// CHECK:       %y = onnx.Constant #prim.dense<i64[2] [1, 1]>
func.func @zeroth_power(%x: tensor<2xi64>) -> !prim.tensor {
  %exponent = prim.constant 0 : !prim.int
  %y = aten.pow.Tensor_Scalar(%x, %exponent) : !prim.tensor
  return %y : !prim.tensor
}

// Pow is computed in i64.
// CHECK-LABEL: @power_of_integers(
// CHECK:       %[[X_I64:.*]] = onnx.Cast(%x) {to = 7} : tensor<4xi64>
// CHECK:       %[[Y_I64:.*]] = onnx.Cast(%y) {to = 7} : tensor<4xi64>
// CHECK:       %[[POWER:.*]] = onnx.Pow(%[[X_I64]], %[[Y_I64]])
// CHECK:       %z = onnx.Cast(%[[POWER]]) {to = 6} : tensor<4xi32>
func.func @power_of_integers(%x: tensor<4xi32>, %y: tensor<4xi32>) -> !prim.tensor {
  %z = aten.pow.Tensor_Tensor(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// -----

func.func @refused(%p: tensor<4xi1>, %x: tensor<4xf32>) {
  // expected-error @+1 {{PyTorch does not subtract bools}}
  %0 = aten.sub.Tensor(%p, %p) : !prim.tensor
  %ceil = prim.constant "ceil" : !prim.str
  // expected-error @+1 {{there is no rounding mode 'ceil'}}
  %1 = aten.div.Tensor_mode(%x, %x, %ceil) : !prim.tensor
  return
}
