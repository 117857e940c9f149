// RUN: torchdown-opt %s -p convert-aten-to-onnx,convert-prim-to-onnx | filecheck %s
// RUN: torchdown-opt %s -p convert-prim-to-onnx,convert-aten-to-onnx | filecheck %s

// The casts between the dialects vanish, whichever pass runs first.
// CHECK-LABEL: @number(
// CHECK-SAME:  %[[N:[0-9]+]]: tensor<i64>) -> tensor<i64>
// CHECK-NEXT:  %[[SQUARE:.*]] = onnx.Mul(%[[N]], %[[N]])
// CHECK-NEXT:  return %[[SQUARE]]
func.func @number(%n: !prim.int) -> !prim.int {
  %square = aten.mul.int(%n, %n) : !prim.int
  return %square : !prim.int
}

// A number that a lowering knows becomes a constant.
// CHECK-LABEL: @known_number(
// CHECK-NEXT:  %[[COUNT:.*]] = onnx.Constant #prim.dense<i64[] [6]>
// CHECK-NEXT:  return %[[COUNT]]
func.func @known_number(%x: tensor<2x3xf32>) -> !prim.int {
  %count = aten.numel(%x) : !prim.int
  return %count : !prim.int
}

// A list of numbers is a 1-D tensor.
// CHECK-LABEL: @numbers(
// CHECK:       %[[SIZES:.*]] = onnx.Constant #prim.dense<i64[2] [2, 3]>
// CHECK-NEXT:  return %[[SIZES]]
func.func @numbers(%x: tensor<2x3xf32>) -> !prim.list<!prim.int> {
  %sizes = aten.size(%x) : !prim.list<!prim.int>
  return %sizes : !prim.list<!prim.int>
}

// A list of tensors is a sequence.
// CHECK-LABEL: @tensors(
// CHECK:       %[[FIRST:.*]], %[[SECOND:.*]] = onnx.Split(%x,
// CHECK-NEXT:  %[[PIECES:.*]] = onnx.SequenceConstruct(%[[FIRST]], %[[SECOND]])
// CHECK-NEXT:  return %[[PIECES]]
func.func @tensors(%x: tensor<4xf32>) -> !prim.list<tensor<2xf32>> {
  %length = prim.constant 2 : !prim.int
  %pieces = aten.split.Tensor(%x, %length) : !prim.list<tensor<2xf32>>
  return %pieces : !prim.list<tensor<2xf32>>
}

// An empty list has the element type that it declares.
// CHECK-LABEL: @empty_list(
// CHECK:       %[[EMPTY:.*]] = onnx.SequenceEmpty() {dtype = 11}
// CHECK-NEXT:  onnx.SequenceInsert(%[[EMPTY]], %x)
func.func @empty_list(%x: tensor<4xf64>) -> !prim.list<tensor<4xf64>> {
  %empty = prim.list() : !prim.list<tensor<4xf64>>
  %one = prim.list(%x) : !prim.list<tensor<4xf64>>
  %joined = aten.add.t(%empty, %one) : !prim.list<tensor<4xf64>>
  return %joined : !prim.list<tensor<4xf64>>
}

// A complex tensor is a pair of real ones.
// CHECK-LABEL: @complex_constant(
// CHECK:       %[[IM:.*]] = onnx.Constant #prim.dense<f32[1] [2.0]>
// CHECK:       return %[[IM]]
func.func @complex_constant() -> tensor<1xf32> {
  %z = prim.constant #prim.dense<c64[1] "0x0000803f00000040"> : tensor<1xcomplex<f32>>
  %imag = aten.imag(%z) : tensor<1xf32>
  return %imag : tensor<1xf32>
}

// Its parts go straight from one lowering to the next.
// CHECK-LABEL: @complex_result(
// CHECK:       %[[SIN:.*]] = onnx.Sin(%angle)
// CHECK-NEXT:  %[[IM:.*]] = onnx.Mul(%radius, %[[SIN]])
// CHECK-NEXT:  return %[[IM]]
func.func @complex_result(%radius: tensor<2xf32>, %angle: tensor<2xf32>) -> tensor<2xf32> {
  %z = aten.polar(%radius, %angle) : tensor<2xcomplex<f32>>
  %imag = aten.imag(%z) : tensor<2xf32>
  return %imag : tensor<2xf32>
}
