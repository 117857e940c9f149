// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// A list of ints may be given as one int, and arguments such as `device` mean nothing in ONNX.
// CHECK-LABEL: @one_int_for_a_list(
// CHECK:       %y = onnx.MaxPool(%x) {kernel_shape = [2, 2], strides = [2, 2], pads = [0, 0, 0, 0]} : tensor<1x2x2x2xf32>
func.func @one_int_for_a_list(%x: tensor<1x2x4x4xf32>) -> !prim.tensor {
  %kernel_size = prim.constant 2 : !prim.int
  %y = aten.max_pool2d(%x, %kernel_size) : !prim.tensor
  return %y : !prim.tensor
}

// A number takes the type of the tensor.
// CHECK-LABEL: @number_is_converted(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[N_F64:.*]] = onnx.Cast(%[[N]]) {to = 11} : tensor<f64>
// CHECK:       %y = onnx.Mul(%x, %[[N_F64]]) : tensor<4xf64>
func.func @number_is_converted(%x: tensor<4xf64>, %n: !prim.int) -> !prim.tensor {
  %y = aten.mul.Scalar(%x, %n) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @device_is_ignored(
// CHECK:       %y = onnx.Constant #prim.dense<i64[2] [0, 0]>
func.func @device_is_ignored() -> !prim.tensor {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %i64 = prim.constant 4 : !prim.int
  %none = prim.constant none : !prim.none
  %cuda = prim.constant "cuda" : !prim.str
  %pin_memory = prim.constant true : !prim.bool
  %y = aten.zeros(%size, %i64, %none, %cuda, %pin_memory) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(
    %z: tensor<2xcomplex<f32>>, %a: tensor<2x2xf32>, %dim: !prim.int, %dims: !prim.list<!prim.int>,
    %counts: tensor<2xi64>, %image: tensor<1x4x2x2xf32>
) {
  // expected-error @+1 {{has no lowering for complex numbers; compute with their real parts}}
  %0 = aten.tanh(%z) : !prim.tensor
  // expected-error @+1 {{has no lowering to ONNX}}
  %1, %2 = aten.linalg_eig(%a) : !prim.tensor, !prim.tensor
  // expected-error @+1 {{its argument 'dim' must be known when converting}}
  %3 = aten.cumsum(%a, %dim) : !prim.tensor
  // expected-error @+1 {{the length of its argument 'dims' must be known when converting}}
  %4 = aten.permute(%a, %dims) : !prim.tensor
  // expected-error @+1 {{computes in f32, but its operands are not; run scalar-type-analysis first}}
  %5 = aten.add.Tensor(%a, %counts) : !prim.tensor
  %upscale_factor = prim.constant 0 : !prim.int
  // expected-error @+1 {{its argument 'upscale_factor' must be positive}}
  %6 = aten.pixel_shuffle(%image, %upscale_factor) : !prim.tensor
  return
}
