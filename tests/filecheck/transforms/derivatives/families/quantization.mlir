// RUN: torchdown-opt %s -p 'differentiate{grad="output:x"}' --split-input-file | filecheck %s

// The op with the mask tells what is clipped.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.fake_quantize_per_tensor_affine_cachemask(%x
// CHECK:       aten.mul.Tensor(
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %scale = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %quant_max = prim.constant 7 : !prim.int
  %y = aten.fake_quantize_per_tensor_affine(%x, %scale, %zero, %zero, %quant_max) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// A mask that is there is used.
// CHECK-LABEL: @main(
// CHECK:       aten.ones_like(
// CHECK:       aten.mul.Tensor({{.*}}, %mask)
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %scale = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %quant_max = prim.constant 7 : !prim.int
  %y, %mask = aten.fake_quantize_per_tensor_affine_cachemask(%x, %scale, %zero, %zero, %quant_max) : tensor<3xf32>, tensor<3xi1>
  return %y : tensor<3xf32>
}
