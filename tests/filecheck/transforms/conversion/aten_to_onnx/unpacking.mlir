// RUN: torchdown-opt %s -p convert-aten-to-onnx --disable-verify --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @known_length(
// CHECK-NEXT:  return %y, %x
func.func @known_length(%x: tensor<4xf32>, %y: tensor<2xf32>) -> (tensor<2xf32>, tensor<4xf32>) {
  %both = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %first, %second = prim.unpack(%both) : tensor<4xf32>, tensor<2xf32>
  return %second, %first : tensor<2xf32>, tensor<4xf32>
}

// CHECK-LABEL: @sequence(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %second = onnx.SequenceAt(%{{.*}}, %[[ONE]])
func.func @sequence(%xs: !prim.list<tensor<4xf32>>) -> tensor<4xf32> {
  %first, %second = prim.unpack(%xs) : tensor<4xf32>, tensor<4xf32>
  return %second : tensor<4xf32>
}

// CHECK-LABEL: @numbers(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[SECOND:.*]] = onnx.Gather(%{{.*}}, %[[ONE]])
// CHECK:       %second = builtin.unrealized_conversion_cast %[[SECOND]] : tensor<i64> to !prim.int
func.func @numbers(%ns: !prim.list<!prim.int>) -> !prim.int {
  %first, %second = prim.unpack(%ns) : !prim.int, !prim.int
  return %second : !prim.int
}

// -----

func.func @too_few(%x: tensor<4xf32>) {
  %length = prim.constant 4 : !prim.int
  %one = aten.split.Tensor(%x, %length) : !prim.list<!prim.tensor>
  // expected-error @+1 {{cannot unpack 1 values into 2}}
  %first, %second = prim.unpack(%one) : tensor<4xf32>, tensor<4xf32>
  return
}
