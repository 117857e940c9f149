// RUN: torchdown-opt %s -p specialize --split-input-file | filecheck %s

// `test::show` has no lowering, so its operands stay to be seen.

// CHECK-LABEL: @questions(
func.func @questions(%x: tensor<?x3xf16, ["n", ""]>) -> !prim.tensor {
  %one = prim.constant 1 : !prim.int
  %is_cuda = prim.is_cuda(%x) : !prim.bool
  %is_cpu = prim.is_cpu(%x) : !prim.bool
  %is_float = aten.is_floating_point(%x) : !prim.bool
  %is_complex = aten.is_complex(%x) : !prim.bool
  // CHECK-NEXT: prim.constant [false, true, true, false]
  %flags = prim.list(%is_cuda, %is_cpu, %is_float, %is_complex) : !prim.list<!prim.bool>
  %dtype = prim.dtype(%x) : !prim.int
  %bytes = aten.element_size(%x) : !prim.int
  %width = aten.size.int(%x, %one) : !prim.int
  %rank = aten.dim(%x) : !prim.int
  // CHECK-NEXT: prim.constant [5, 2, 3, 2]
  %numbers = prim.list(%dtype, %bytes, %width, %rank) : !prim.list<!prim.int>
  %y = prim.custom(%flags, %numbers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Of a shape, only the symbolic sizes are left to the run.
// CHECK-LABEL: @shape(
func.func @shape(%x: tensor<3x?xf32, ["", "n"]>) -> !prim.tensor {
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: %[[N:.*]] = aten.size.int(%x, %[[ONE]])
  // CHECK-NEXT: %[[THREE:.*]] = prim.constant 3 :
  // CHECK-NEXT: prim.list(%[[THREE]], %[[N]])
  %shape = aten.size(%x) : !prim.list<!prim.int>
  %y = prim.custom(%shape) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @questions_without_an_answer(
func.func @questions_without_an_answer(%x: tensor<*xf32>) -> !prim.tensor {
  // CHECK-NEXT: aten.dim(%x)
  %rank = aten.dim(%x) : !prim.int
  // CHECK-NEXT: aten.size(%x)
  %shape = aten.size(%x) : !prim.list<!prim.int>
  %unknown = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
  // CHECK:      prim.dtype
  %dtype = prim.dtype(%unknown) : !prim.int
  %y = prim.custom(%rank, %shape, %dtype) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A complex tensor is measured by its real part.
// CHECK-LABEL: @complex_size(
func.func @complex_size(%x: tensor<?x2xf32, ["n", ""]>) -> !prim.int {
  %zero = prim.constant 0 : !prim.int
  %z = aten.view_as_complex(%x) : !prim.tensor
  // CHECK:      %[[REAL:.*]] = aten.real(%z)
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: aten.size.int(%[[REAL]], %[[ZERO]])
  %n = aten.size.int(%z, %zero) : !prim.int
  return %n : !prim.int
}

// -----

// CHECK-LABEL: @conversions_that_change_nothing(
func.func @conversions_that_change_nothing(%x: tensor<2xf32>, %like: tensor<f32>) -> (!prim.tensor, !prim.tensor) {
  %f32 = prim.constant 6 : !prim.int
  %same_dtype = aten.to.dtype(%x, %f32) : !prim.tensor
  %same_as_other = aten.to.other(%x, %like) : !prim.tensor
  // CHECK-NEXT: return %x, %x :
  return %same_dtype, %same_as_other : !prim.tensor, !prim.tensor
}

// -----

// CHECK-LABEL: @conversions_that_stay(
func.func @conversions_that_stay(%x: tensor<2xf32>, %like: tensor<f16>) -> (!prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor) {
  %f16 = prim.constant 5 : !prim.int
  %f32 = prim.constant 6 : !prim.int
  %false = prim.constant false : !prim.bool
  %true = prim.constant true : !prim.bool
  %contiguous = prim.constant 0 : !prim.int
  // CHECK-NEXT: %[[HALF:.*]] = prim.constant 5 :
  // CHECK-NEXT: aten.to.dtype(%x, %[[HALF]]) : tensor<2xf16>
  %narrow = aten.to.dtype(%x, %f16) : !prim.tensor
  // CHECK-NEXT: aten.to.other(%x, %like) : tensor<2xf16>
  %as_other = aten.to.other(%x, %like) : !prim.tensor
  // CHECK-NEXT: %[[FLOAT:.*]] = prim.constant 6 :
  // CHECK-NEXT: %[[FALSE:.*]] = prim.constant false :
  // CHECK-NEXT: %[[TRUE:.*]] = prim.constant true :
  // CHECK-NEXT: aten.to.dtype(%x, %[[FLOAT]], %[[FALSE]], %[[TRUE]])
  %copied = aten.to.dtype(%x, %f32, %false, %true) : !prim.tensor
  // CHECK-NEXT: %[[CONTIGUOUS:.*]] = prim.constant 0 :
  // CHECK-NEXT: aten.to.dtype(%x, %[[FLOAT]], %[[FALSE]], %[[FALSE]], %[[CONTIGUOUS]])
  %dense = aten.to.dtype(%x, %f32, %false, %false, %contiguous) : !prim.tensor
  return %narrow, %as_other, %copied, %dense : !prim.tensor, !prim.tensor, !prim.tensor, !prim.tensor
}

// -----

// A trace saves the 0.5 of `x * 0.5` as a tensor, and PyTorch reads it as a number. A parameter is none.
// CHECK-LABEL: @traced_number(
func.func @traced_number(%x: tensor<f16>) -> (!prim.tensor, !prim.tensor) {
  %traced = prim.constant #prim.dense<f64[] [0.5]> {index = 0} : tensor<f64>
  %scale = prim.constant #prim.dense<f64[] [0.5]> {name = "scale"} : tensor<f64>
  // CHECK-NEXT: %[[HALF:.*]] = prim.constant 0.5 :
  // CHECK-NEXT: aten.mul.Tensor(%x, %[[HALF]]) : tensor<f16>
  %y = aten.mul.Tensor(%x, %traced) : !prim.tensor
  // CHECK:      aten.mul.Tensor(%x, %{{.*}}) : tensor<f64>
  %z = aten.mul.Tensor(%x, %scale) : !prim.tensor
  return %y, %z : !prim.tensor, !prim.tensor
}

// -----

// An op of another dialect keeps its type, and later ops go by it.
// CHECK-LABEL: @foreign(
func.func @foreign(%x: tensor<2x3xf32>) -> !prim.tensor {
  // CHECK-NEXT: %[[Y:.*]] = onnx.Relu(%x) : tensor<2x3xf32>
  %y = onnx.Relu(%x) : tensor<2x3xf32>
  // CHECK-NEXT: aten.t(%[[Y]]) : tensor<3x2xf32>
  %z = aten.t(%y) : !prim.tensor
  return %z : !prim.tensor
}
