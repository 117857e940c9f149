// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// With a scale that comes at run time, a bound is quantized then too.
// CHECK-LABEL: @level_at_run_time(
// CHECK:       %[[SCALE:.*]] = aten.Float.Tensor(%step)
// CHECK:       %[[LEVEL:.*]] = quantized_decomposed.quantize_per_tensor(%{{[^,]*}}, %[[SCALE]], {{.*}} : tensor<ui8>
// CHECK:       %[[TOP:.*]] = aten.item(%[[LEVEL]])
// CHECK:       aten.clamp(%{{[^,]*}}, %{{[^,]*}}, %[[TOP]])
func.func @level_at_run_time(%x: tensor<4xui8>, %step: tensor<f32>) -> !prim.tensor {
  %three = prim.constant 3 : !prim.int
  %scale = aten.Float.Tensor(%step) : !prim.float
  %q = aten._make_per_tensor_quantized_tensor(%x, %scale, %three) : !prim.tensor
  %r = aten.relu6(%q) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// PyTorch runs this overload without its ReLU.
// CHECK-LABEL: @forgotten_relu(
// CHECK-NOT:   aten.clamp
// CHECK:       return
func.func @forgotten_relu(%x: tensor<4xui8>, %number: tensor<f32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  %r = quantized.add_scalar_relu.Tensor(%q, %number) : !prim.tensor
  %y = aten.dequantize.self(%r) : !prim.tensor
  return %y : !prim.tensor
}
