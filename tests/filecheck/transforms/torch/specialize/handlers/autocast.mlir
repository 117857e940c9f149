// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A product narrows and exp widens. The op after the region stays as it is.
// CHECK-LABEL: @region(
func.func @region(%x: tensor<2x2xf32>) -> !prim.tensor {
  %cpu = prim.constant "cpu" : !prim.str
  %on = prim.constant true : !prim.bool
  %f16 = prim.constant 5 : !prim.int
  prim.enter_autocast(%cpu, %on, %f16)
  // CHECK: %[[NARROW:.*]] = aten.to.dtype(%x, {{.*}} : tensor<2x2xf16>
  // CHECK: %product = aten.mm(%[[NARROW]], {{.*}} : tensor<2x2xf16>
  %product = aten.mm(%x, %x) : !prim.tensor
  // CHECK: %[[WIDE:.*]] = aten.to.dtype(%product, {{.*}} : tensor<2x2xf32>
  // CHECK-NEXT: %power = aten.exp(%[[WIDE]])
  %power = aten.exp(%product) : !prim.tensor
  prim.exit_autocast()
  // CHECK-NEXT: aten.mm(%power, %x) : tensor<2x2xf32>
  %y = aten.mm(%power, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// An inner region turns it off.
// CHECK-LABEL: @disabled(
func.func @disabled(%x: tensor<2x2xf32>) -> !prim.tensor {
  %cpu = prim.constant "cpu" : !prim.str
  %on = prim.constant true : !prim.bool
  %off = prim.constant false : !prim.bool
  %f16 = prim.constant 5 : !prim.int
  prim.enter_autocast(%cpu, %on, %f16)
  prim.enter_autocast(%cpu, %off, %f16)
  // CHECK-NEXT: aten.mm(%x, %x) : tensor<2x2xf32>
  %y = aten.mm(%x, %x) : !prim.tensor
  prim.exit_autocast()
  prim.exit_autocast()
  return %y : !prim.tensor
}

// -----

// That for CUDA casts nothing, but the program can see that it is on.
// CHECK-LABEL: @cuda(
func.func @cuda(%x: tensor<2x2xf32>) -> (!prim.tensor, !prim.bool) {
  %cuda = prim.constant "cuda" : !prim.str
  %on = prim.constant true : !prim.bool
  %f16 = prim.constant 5 : !prim.int
  prim.enter_autocast(%cuda, %on, %f16)
  // CHECK-NEXT: aten.mm(%x, %x) : tensor<2x2xf32>
  %y = aten.mm(%x, %x) : !prim.tensor
  // CHECK-NEXT: prim.constant true
  %is_on = aten.is_autocast_enabled() : !prim.bool
  prim.exit_autocast()
  return %y, %is_on : !prim.tensor, !prim.bool
}

// -----

func.func @cuda_inside_cpu(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %cpu = prim.constant "cpu" : !prim.str
  %cuda = prim.constant "cuda" : !prim.str
  %on = prim.constant true : !prim.bool
  %f16 = prim.constant 5 : !prim.int
  prim.enter_autocast(%cpu, %on, %f16)
  // expected-error @below {{enables autocast for CUDA inside that for the CPU}}
  prim.enter_autocast(%cuda, %on, %f16)
  prim.exit_autocast()
  prim.exit_autocast()
  return %x : tensor<2x2xf32>
}

// -----

func.func @times_one(%x: tensor<2xf16>) -> !prim.tensor {
  %cpu = prim.constant "cpu" : !prim.str
  %on = prim.constant true : !prim.bool
  %f16 = prim.constant 5 : !prim.int
  %one = prim.constant 1 : !prim.int
  prim.enter_autocast(%cpu, %on, %f16)
  // expected-error @below {{PyTorch may drop this op under autocast}}
  %y = aten.mul.Scalar(%x, %one) : !prim.tensor
  prim.exit_autocast()
  return %y : !prim.tensor
}
