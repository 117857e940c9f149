// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @rand(
// CHECK:       %y = onnx.RandomUniform() {shape = [2, 3], dtype = 1} : tensor<2x3xf32>
func.func @rand() -> !prim.tensor {
  %size = prim.constant [2, 3] : !prim.list<!prim.int>
  %y = aten.rand(%size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @randn(
// CHECK:       %y = onnx.RandomNormal() {shape = [2], dtype = 11} : tensor<2xf64>
func.func @randn() -> !prim.tensor {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %f64 = prim.constant 7 : !prim.int
  %y = aten.randn(%size, %f64) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @randn_like(
// CHECK:       %y = onnx.RandomNormalLike(%x) : tensor<?x3xf32>
func.func @randn_like(%x: tensor<?x3xf32>) -> !prim.tensor {
  %y = aten.randn_like(%x) : !prim.tensor
  return %y : !prim.tensor
}

// Rounding to the nearest f16 could give 1.
// CHECK-LABEL: @rand_of_halves(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 1}
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f32[] [2048.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[FACTOR]])
// CHECK:       %[[FLOOR:.*]] = onnx.Floor(%[[PRODUCT]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[FLOOR]], %[[FACTOR]])
// CHECK:       %y = onnx.Cast(%[[QUOTIENT]]) {to = 10} : tensor<2xf16>
func.func @rand_of_halves(%x: tensor<2xf16>) -> !prim.tensor {
  %y = aten.rand_like(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @uniform(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 1}
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[FOUR]])
// CHECK:       %[[FROM:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %y = onnx.Add(%[[PRODUCT]], %[[FROM]]) : tensor<2xf32>
func.func @uniform(%x: tensor<2xf32>) -> !prim.tensor {
  %from = prim.constant 3.0 : !prim.float
  %to = prim.constant 7.0 : !prim.float
  %y = aten.uniform(%x, %from, %to) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @normal_functional(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomNormal() {shape = [2], dtype = 1}
// CHECK:       %[[STD:.*]] = onnx.Constant #prim.dense<f32[] [5.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[STD]])
// CHECK:       %[[MEAN:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %y = onnx.Add(%[[PRODUCT]], %[[MEAN]]) : tensor<2xf32>
func.func @normal_functional(%x: tensor<2xf32>) -> !prim.tensor {
  %mean = prim.constant 3.0 : !prim.float
  %std = prim.constant 5.0 : !prim.float
  %y = aten.normal_functional(%x, %mean, %std) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @normal_of_tensors(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomNormal() {shape = [2, 3], dtype = 1}
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %std)
// CHECK:       %y = onnx.Add(%[[PRODUCT]], %mean) : tensor<2x3xf32>
func.func @normal_of_tensors(%mean: tensor<2x1xf32>, %std: tensor<3xf32>) -> !prim.tensor {
  %y = aten.normal.Tensor_Tensor(%mean, %std) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @normal_of_size(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomNormal() {shape = [2], dtype = 1}
// CHECK:       %[[STD:.*]] = onnx.Constant #prim.dense<f32[] [5.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[STD]])
// CHECK:       %[[MEAN:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %y = onnx.Add(%[[PRODUCT]], %[[MEAN]]) : tensor<2xf32>
func.func @normal_of_size() -> !prim.tensor {
  %mean = prim.constant 3.0 : !prim.float
  %std = prim.constant 5.0 : !prim.float
  %size = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.normal.float_float(%mean, %std, %size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @randint(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 11}
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[] [7.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[FACTOR]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[PRODUCT]]) {to = 7} : tensor<2xi64>
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %y = onnx.Add(%[[AS_I64]], %[[LOW]]) : tensor<2xi64>
func.func @randint() -> !prim.tensor {
  %low = prim.constant 3 : !prim.int
  %high = prim.constant 10 : !prim.int
  %size = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.randint.low(%low, %high, %size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @randint_like(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 11}
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<f64[] [10.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[HIGH]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[PRODUCT]]) {to = 7} : tensor<2xi64>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[AS_I64]], %[[ZERO]])
// CHECK:       %y = onnx.Cast(%[[SUM]]) {to = 1} : tensor<2xf32>
func.func @randint_like(%x: tensor<2xf32>) -> !prim.tensor {
  %high = prim.constant 10 : !prim.int
  %y = aten.randint_like(%x, %high) : !prim.tensor
  return %y : !prim.tensor
}

// Without an end, up to the largest number of the type.
// CHECK-LABEL: @random_between(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 11}
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[] [125.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[FACTOR]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[PRODUCT]]) {to = 7} : tensor<2xi64>
// CHECK:       %[[FROM:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[AS_I64]], %[[FROM]])
// CHECK:       %y = onnx.Cast(%[[SUM]]) {to = 3} : tensor<2xi8>
func.func @random_between(%x: tensor<2xi8>) -> !prim.tensor {
  %from = prim.constant 3 : !prim.int
  %none = prim.constant none : !prim.none
  %y = aten.random.from(%x, %from, %none) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @random_below(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 11}
// CHECK:       %[[TO:.*]] = onnx.Constant #prim.dense<f64[] [10.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[TO]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[PRODUCT]]) {to = 7} : tensor<2xi64>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %y = onnx.Add(%[[AS_I64]], %[[ZERO]]) : tensor<2xi64>
func.func @random_below(%x: tensor<2xi64>) -> !prim.tensor {
  %to = prim.constant 10 : !prim.int
  %y = aten.random.to(%x, %to) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @randperm(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [5], dtype = 11}
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %{{.*}}, %y = onnx.TopK(%[[DRAWN]], %[[K]]) {axis = 0, largest = 0} : tensor<5xf64>, tensor<5xi64>
func.func @randperm() -> !prim.tensor {
  %n = prim.constant 5 : !prim.int
  %y = aten.randperm(%n) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @bernoulli(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 1}
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[DRAWN]], %x)
// CHECK:       %y = onnx.Cast(%[[IS_LESS]]) {to = 1} : tensor<2xf32>
func.func @bernoulli(%x: tensor<2xf32>) -> !prim.tensor {
  %y = aten.bernoulli(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @exponential(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 11}
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[DRAWN]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[NEGATED]], %[[ONE]])
// CHECK:       onnx.Log(%[[SUM]])
// CHECK:       %[[NEGATED2:.*]] = onnx.Neg(%{{.*}})
// CHECK:       %[[LAMBD:.*]] = onnx.Constant #prim.dense<f64[] [3.0]>
// CHECK:       %y = onnx.Div(%[[NEGATED2]], %[[LAMBD]]) : tensor<2xf64>
func.func @exponential(%x: tensor<2xf64>) -> !prim.tensor {
  %lambd = prim.constant 3.0 : !prim.float
  %y = aten.exponential(%x, %lambd) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @geometric(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f64[] [1.0]>
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%{{.*}})
// CHECK:       %[[LN2:.*]] = onnx.Constant #prim.dense<f64[] [0.6931471805599453]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[NEGATED]], %[[LN2]])
// CHECK:       %[[FLOOR:.*]] = onnx.Floor(%[[QUOTIENT]])
// CHECK:       %y = onnx.Add(%[[FLOOR]], %[[ONE]]) : tensor<2xf64>
func.func @geometric(%x: tensor<2xf64>) -> !prim.tensor {
  %p = prim.constant 0.5 : !prim.float
  %y = aten.geometric(%x, %p) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @cauchy(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 1}
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[DRAWN]], %[[HALF]])
// CHECK:       %[[PI:.*]] = onnx.Constant #prim.dense<f32[] [3.1415927]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[PI]])
// CHECK:       %[[SIN:.*]] = onnx.Sin(%[[PRODUCT]])
// CHECK:       %[[COS:.*]] = onnx.Cos(%[[PRODUCT]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[SIN]], %[[COS]])
// CHECK:       %[[SIGMA:.*]] = onnx.Constant #prim.dense<f32[] [5.0]>
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[QUOTIENT]], %[[SIGMA]])
// CHECK:       %[[MEDIAN:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %y = onnx.Add(%[[PRODUCT2]], %[[MEDIAN]]) : tensor<2xf32>
func.func @cauchy(%x: tensor<2xf32>) -> !prim.tensor {
  %median = prim.constant 3.0 : !prim.float
  %sigma = prim.constant 5.0 : !prim.float
  %y = aten.cauchy(%x, %median, %sigma) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @log_normal(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomNormal() {shape = [2], dtype = 1}
// CHECK:       %[[STD:.*]] = onnx.Constant #prim.dense<f32[] [5.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[STD]])
// CHECK:       %[[MEAN:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[MEAN]])
// CHECK:       %y = onnx.Exp(%[[SUM]]) : tensor<2xf32>
func.func @log_normal(%x: tensor<2xf32>) -> !prim.tensor {
  %mean = prim.constant 3.0 : !prim.float
  %std = prim.constant 5.0 : !prim.float
  %y = aten.log_normal(%x, %mean, %std) : !prim.tensor
  return %y : !prim.tensor
}

// A race: each category finishes after an exponential time, at the rate of its weight.
// CHECK-LABEL: @multinomial(
// CHECK:       %[[X_F64:.*]] = onnx.Cast(%x) {to = 11} : tensor<4xf64>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%{{.*}}, %[[X_F64]])
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %{{.*}}, %y = onnx.TopK(%[[QUOTIENT]], %[[K]]) {axis = 0, largest = 0} : tensor<2xf64>, tensor<2xi64>
func.func @multinomial(%x: tensor<4xf32>) -> !prim.tensor {
  %num_samples = prim.constant 2 : !prim.int
  %y = aten.multinomial(%x, %num_samples) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @with_replacement(
// CHECK:       %[[X_F64:.*]] = onnx.Cast(%x) {to = 11} : tensor<4xf64>
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[RUNNING:.*]] = onnx.CumSum(%[[X_F64]], %[[AXIS]]) : tensor<4xf64>
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 11}
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[PART:.*]] = onnx.Slice(%[[RUNNING]], %[[STARTS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[PART]])
// CHECK:       %[[PART2:.*]] = onnx.Slice(%[[RUNNING]], %[[ZEROS]], %[[STARTS]], %[[ZEROS]])
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PRODUCT]], %[[STARTS]])
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[PART2]], %[[LIFTED]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_GREATER]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<2x3xi64>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.ReduceSum(%[[AS_I64]], %[[AXES]]) {keepdims = 0} : tensor<2xi64>
func.func @with_replacement(%x: tensor<4xf32>) -> !prim.tensor {
  %num_samples = prim.constant 2 : !prim.int
  %replacement = prim.constant true : !prim.bool
  %y = aten.multinomial(%x, %num_samples, %replacement) : !prim.tensor
  return %y : !prim.tensor
}

// Up to the last whole number that f32 holds exactly.
// CHECK-LABEL: @whole_floats(
// CHECK:       %[[DRAWN:.*]] = onnx.RandomUniform() {shape = [2], dtype = 11}
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f64[] [16777217.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DRAWN]], %[[FACTOR]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[PRODUCT]]) {to = 7} : tensor<2xi64>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[AS_I64]], %[[ZERO]])
// CHECK:       %y = onnx.Cast(%[[SUM]]) {to = 1} : tensor<2xf32>
func.func @whole_floats(%x: tensor<2xf32>) -> !prim.tensor {
  %y = aten.random(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%counts: tensor<2xi64>, %x: tensor<2xf32>) {
  // expected-error @+1 {{PyTorch draws no fractions of type i64}}
  %0 = aten.rand_like(%counts) : !prim.tensor
  %p = prim.constant 1.0 : !prim.float
  // expected-error @+1 {{p must lie between 0 and 1}}
  %1 = aten.geometric(%x, %p) : !prim.tensor
  return
}
