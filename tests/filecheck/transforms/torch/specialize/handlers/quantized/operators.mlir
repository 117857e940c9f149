// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A layer is a float op between dequantize and quantize, all in its scope. Its ReLU has no level to clamp.
// CHECK-LABEL: @linear(
func.func @linear(%x: tensor<2x4xf32>, %w: tensor<3x4xi8>, %bias: tensor<3xf32>) -> !prim.tensor {
  // CHECK: %[[NO_NAN:.*]] = aten.where.ScalarSelf({{.*}}, %x)
  // CHECK: %[[HALF:.*]] = prim.constant 0.5 :
  %half = prim.constant 0.5 : !prim.float
  %quarter = prim.constant 0.25 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %quint8 = prim.constant 13 : !prim.int
  // CHECK: %[[LEVELS:.*]] = quantized_decomposed.quantize_per_tensor(%[[NO_NAN]], %[[HALF]], {{.*}} : tensor<2x4xui8>
  %qx = aten.quantize_per_tensor(%x, %half, %zero, %quint8) : !prim.tensor
  %qw = aten._make_per_tensor_quantized_tensor(%w, %half, %zero) : !prim.tensor
  %packed = quantized.linear_prepack(%qw, %bias) : !prim.object<"LinearPackedParamsBase">
  // CHECK:     %[[X:.*]] = quantized_decomposed.dequantize_per_tensor(%[[LEVELS]], {{.*}}scope = "Net/Linear[fc]"
  // CHECK:     %[[W:.*]] = quantized_decomposed.dequantize_per_tensor({{.*}}scope = "Net/Linear[fc]"
  // CHECK:     %[[Y:.*]] = aten.linear(%[[X]], %[[W]], %bias) {scope = "Net/Linear[fc]"}
  // CHECK:     %[[QUARTER:.*]] = prim.constant 0.25
  // CHECK:     quantized_decomposed.quantize_per_tensor(%[[Y]], %[[QUARTER]], {{.*}}scope = "Net/Linear[fc]"
  // CHECK-NOT: aten.clamp
  %qy = quantized.linear_relu(%qx, %packed, %quarter, %zero) {scope = "Net/Linear[fc]"} : !prim.tensor
  %y = aten.dequantize.self(%qy) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// What is exact on the integers is done there, and a write stays a write.
// CHECK-LABEL: @on_integers(
func.func @on_integers(%x: tensor<2x4xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %seven = prim.constant 7 : !prim.int
  %quint8 = prim.constant 13 : !prim.int
  // CHECK:      %[[SEVEN:.*]] = prim.constant 7 :
  // CHECK:      %[[LEVELS:.*]] = quantized_decomposed.quantize_per_tensor(
  %q = aten.quantize_per_tensor(%x, %half, %seven, %quint8) : !prim.tensor
  // CHECK-NEXT: %[[VIEW:.*]] = aten.t(%[[LEVELS]]) : tensor<4x2xui8>
  %view = aten.t(%q) : !prim.tensor
  // CHECK:      aten.clamp_(%[[VIEW]], %[[SEVEN]],
  %written = aten.relu_(%view) : !prim.tensor
  // CHECK-NEXT: quantized_decomposed.dequantize_per_tensor(%[[LEVELS]],
  %y = aten.dequantize.self(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A product with a positive number only changes the scale.
// CHECK-LABEL: @scaled(
func.func @scaled(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %three = prim.constant 3 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %three) : !prim.tensor
  // CHECK-NOT: aten.mul
  // CHECK:     %[[SCALE:.*]] = prim.constant 1.5 :
  // CHECK:     quantized_decomposed.dequantize_per_tensor(%{{[^,]*}}, %[[SCALE]],
  %product = quantized.mul_scalar(%q, %three) : !prim.tensor
  %y = aten.dequantize.self(%product) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A branch gives the integers, and the parameters in which its sides differ.
// CHECK-LABEL: @branch(
func.func @branch(%x: tensor<4xf32>, %flag: tensor<i1>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %quint8 = prim.constant 13 : !prim.int
  %q = aten.quantize_per_tensor(%x, %half, %zero, %quint8) : !prim.tensor
  %condition = aten.Bool.Tensor(%flag) : !prim.bool
  // CHECK:      %[[LEVELS:.*]], %[[SCALE:.*]] = prim.if
  // CHECK:      }) : tensor<4xui8>, !prim.float
  // CHECK-NEXT: quantized_decomposed.dequantize_per_tensor(%[[LEVELS]], %[[SCALE]],
  %either = prim.if(%condition) ({
    %gate = aten.sigmoid(%q) : !prim.tensor
    prim.yield(%gate)
  }, {
    prim.yield(%q)
  }) : !prim.tensor
  %y = aten.dequantize.self(%either) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @unknown_operator(%x: tensor<4xui8>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %q = aten._make_per_tensor_quantized_tensor(%x, %half, %zero) : !prim.tensor
  // expected-error @+1 {{is not supported on a quantized tensor; put a DeQuantStub before it}}
  %y = aten.sin(%q) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @plain_operand(%x: tensor<4xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  // expected-error @+1 {{needs a quantized tensor, and gets a plain one}}
  %y = quantized.hardswish(%x, %half, %zero) : !prim.tensor
  return %y : !prim.tensor
}
