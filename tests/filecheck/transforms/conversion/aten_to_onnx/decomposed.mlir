// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce | filecheck %s

// An op without a lowering goes through its decomposition, whose ops are lowered at once.
// CHECK-LABEL: @formula(
// CHECK:       %[[SIGMOID:.*]] = onnx.Sigmoid(%x)
// CHECK:       %y = onnx.Mul(%x, %[[SIGMOID]]) : tensor<4xf32>
func.func @formula(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.silu(%x) : !prim.tensor
  return %y : !prim.tensor
}

// An array in a decomposition becomes a constant.
// CHECK-LABEL: @array(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[3] [1, 2, 0]>
// CHECK:       onnx.Gather(%x, %[[INDICES]]) {axis = 0}
// CHECK:       return {{.*}} : tensor<3xf32>
func.func @array(%x: tensor<3xf32>, %y: tensor<3xf32>) -> !prim.tensor {
  %z = aten.linalg_cross(%x, %y) : !prim.tensor
  return %z : !prim.tensor
}

// What it states of a shape holds for the ONNX value.
// CHECK-LABEL: @stated_shape(
// CHECK:       %y = onnx.Concat(%{{.*}}, %{{.*}}) {axis = 0} : tensor<?xf32, ["n"]>
func.func @stated_shape(%x: tensor<?xf32, ["n"]>) -> !prim.tensor {
  %shifts = prim.constant [1] : !prim.list<!prim.int>
  %dims = prim.constant [0] : !prim.list<!prim.int>
  %y = aten.roll(%x, %shifts, %dims) : !prim.tensor
  return %y : !prim.tensor
}

// Its branches become an If, and its checks stay.
// CHECK-LABEL: @branch(
// CHECK:       %[[RESHAPED:.*]] = onnx.Reshape(%{{.*}}, %{{.*}}) {allowzero = 1} : tensor<1x?x?x?xf32, ["", "4*c", "(h//2)", "(w//2)"]>
// CHECK:       %y = onnx.If(%{{.*}})
// CHECK:         onnx.Yield(%[[RESHAPED]])
// CHECK:         onnx.Yield(%x)
func.func @branch(%x: tensor<1x?x?x?xf32, ["", "c", "h", "w"]>) -> !prim.tensor {
  %downscale_factor = prim.constant 2 : !prim.int
  %y = aten.pixel_unshuffle(%x, %downscale_factor) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @check(
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%{{.*}}, %[[ZERO]])
// CHECK:       %[[IS_GREATER2:.*]] = builtin.unrealized_conversion_cast %[[IS_GREATER]]
// CHECK:       prim.check(%[[IS_GREATER2]]) {condition = "operands that are not empty", message = "for those, PyTorch gives a result of another type"}
// CHECK:       return {{.*}} : tensor<3xf32>
func.func @check(
    %bias: tensor<1xf32>, %matrix: tensor<3x?xf32, ["", "n"]>, %vector: tensor<?xf32, ["n"]>
) -> !prim.tensor {
  %y = aten.addmv(%bias, %matrix, %vector) : !prim.tensor
  return %y : !prim.tensor
}
