// RUN: torchdown-opt %s -p convert-aten-to-onnx | filecheck %s

// The second op is not lowered anew, and still has its own operands, constants and scope.
// CHECK-LABEL: @equal_ops(
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]> {scope = "Net/A[a]"}
// CHECK-NEXT:  %[[TWICE_Y:.*]] = onnx.Mul(%y, %[[TWO]]) {scope = "Net/A[a]"}
// CHECK-NEXT:  %a = onnx.Sub(%x, %[[TWICE_Y]]) {scope = "Net/A[a]"}
// CHECK-NEXT:  %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]> {scope = "Net/B[b]"}
// CHECK-NEXT:  %[[TWICE_X:.*]] = onnx.Mul(%x, %[[TWO]]) {scope = "Net/B[b]"}
// CHECK-NEXT:  %b = onnx.Sub(%a, %[[TWICE_X]]) {scope = "Net/B[b]"}
func.func @equal_ops(%x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %alpha = prim.constant 2 : !prim.int
  %a = aten.sub.Tensor(%x, %y, %alpha) {scope = "Net/A[a]"} : tensor<4xf32>
  %b = aten.sub.Tensor(%a, %x, %alpha) {scope = "Net/B[b]"} : tensor<4xf32>
  return %b : tensor<4xf32>
}

// CHECK-LABEL: @same_operand_twice(
// CHECK-NEXT:  %square = onnx.Div(%x, %x)
// CHECK-NEXT:  %ratio = onnx.Div(%square, %x)
func.func @same_operand_twice(%x: tensor<4xf32>) -> tensor<4xf32> {
  %square = aten.div.Tensor(%x, %x) : tensor<4xf32>
  %ratio = aten.div.Tensor(%square, %x) : tensor<4xf32>
  return %ratio : tensor<4xf32>
}

// Constants that Python takes for equal are not.
// CHECK-LABEL: @sign_of_zero(
// CHECK:       onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       onnx.Constant #prim.dense<f32[] [-0.0]>
func.func @sign_of_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = prim.constant 0.0 : !prim.float
  %minus_zero = prim.constant -0.0 : !prim.float
  %a = aten.div.Scalar(%x, %zero) : tensor<4xf32>
  %b = aten.div.Scalar(%a, %minus_zero) : tensor<4xf32>
  return %b : tensor<4xf32>
}

// CHECK-LABEL: @kind_of_number(
// CHECK:       %a = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %b = onnx.Constant #prim.dense<bool[1] [true]>
// CHECK:       %c = onnx.Constant #prim.dense<f32[1] [1.0]>
func.func @kind_of_number() -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %size = prim.constant [1] : !prim.list<!prim.int>
  %int = prim.constant 1 : !prim.int
  %bool = prim.constant true : !prim.bool
  %float = prim.constant 1.0 : !prim.float
  %a = aten.full(%size, %int) : !prim.tensor
  %b = aten.full(%size, %bool) : !prim.tensor
  %c = aten.full(%size, %float) : !prim.tensor
  return %a, %b, %c : !prim.tensor, !prim.tensor, !prim.tensor
}

// This lowering looks at what makes its operand. Only for the weight does it spell the rounding out.
// CHECK-LABEL: @looks_behind_operand(
// CHECK-NOT:   onnx.Round
// CHECK:       %of_input = onnx.DequantizeLinear
// CHECK:       onnx.Round
func.func @looks_behind_operand(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %weight = prim.constant #prim.dense<f32[2] [0.25, 3.0]> : tensor<2xf32>
  %scale = prim.constant 0.1 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %most = prim.constant 255 : !prim.int
  %of_input = aten.fake_quantize_per_tensor_affine(%x, %scale, %zero, %zero, %most) : tensor<2xf32>
  %of_weight = aten.fake_quantize_per_tensor_affine(%weight, %scale, %zero, %zero, %most) : tensor<2xf32>
  return %of_input, %of_weight : tensor<2xf32>, tensor<2xf32>
}
