// RUN: torchdown-opt %s -p decompose | filecheck %s

// CHECK-LABEL: @gates(
// CHECK-DAG:   aten.le.Scalar(%x,
// CHECK-DAG:   aten.where.self({{.*}}%grad
func.func @gates(%grad: tensor<3xf32>, %x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %0 = prim.constant 0 : !prim.int
  %1 = aten.threshold_backward(%grad, %x, %0) : tensor<3xf32>
  %2 = prim.constant -1 : !prim.int
  %3 = prim.constant 1 : !prim.int
  %4 = aten.hardtanh_backward(%grad, %x, %2, %3) : tensor<3xf32>
  %5 = prim.constant 0.5 : !prim.float
  %6 = aten.hardshrink_backward(%grad, %x, %5) : tensor<3xf32>
  %7 = aten.hardsigmoid_backward(%grad, %x) : tensor<3xf32>
  %8 = aten.hardswish_backward(%grad, %x) : tensor<3xf32>
  %9 = prim.constant 0.1 : !prim.float
  %10 = prim.constant false : !prim.bool
  %11 = aten.leaky_relu_backward(%grad, %x, %9, %10) : tensor<3xf32>
  %12, %13 = aten._prelu_kernel_backward(%grad, %x, %x) : tensor<3xf32>, tensor<3xf32>
  %14 = aten.logit_backward(%grad, %x) : tensor<3xf32>
  func.return %1, %4, %6, %7, %8, %11, %12, %13, %14 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// The side that is dropped cannot overflow.
// CHECK-LABEL: @elu(
// CHECK-DAG:   %[[LOW:.*]] = aten.where.self(%{{.*}}, %x,
// CHECK-DAG:   aten.exp(%[[LOW]])
func.func @elu(%grad: tensor<3xf32>, %x: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %0 = prim.constant 1 : !prim.int
  %1 = prim.constant 1 : !prim.int
  %2 = prim.constant 1 : !prim.int
  %3 = prim.constant false : !prim.bool
  %4 = aten.elu_backward(%grad, %0, %1, %2, %3, %x) : tensor<3xf32>
  %5 = prim.constant 1 : !prim.int
  %6 = prim.constant 1 : !prim.int
  %7 = prim.constant 1 : !prim.int
  %8 = prim.constant true : !prim.bool
  %9 = aten.elu_backward(%grad, %5, %6, %7, %8, %x) : tensor<3xf32>
  func.return %4, %9 : tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @smooth(
// CHECK-DAG:   aten.sigmoid(%x)
// CHECK-DAG:   aten.erf(
// CHECK-DAG:   aten.split_with_sizes(%both,
func.func @smooth(%grad: tensor<3xf32>, %x: tensor<3xf32>, %both: tensor<6xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<6xf32>) {
  %0 = aten.tanh_backward(%grad, %x) : tensor<3xf32>
  %1 = aten.silu_backward(%grad, %x) : tensor<3xf32>
  %2 = aten.mish_backward(%grad, %x) : tensor<3xf32>
  %3 = aten.gelu_backward(%grad, %x) : tensor<3xf32>
  %4 = prim.constant "tanh" : !prim.str
  %5 = aten.gelu_backward(%grad, %x, %4) : tensor<3xf32>
  %6 = prim.constant 1 : !prim.int
  %7 = prim.constant 20 : !prim.int
  %8 = aten.softplus_backward(%grad, %x, %6, %7) : tensor<3xf32>
  %9 = aten.log_sigmoid_backward(%grad, %x, %x) : tensor<3xf32>
  %10 = prim.constant 0 : !prim.int
  %11 = aten.glu_backward(%grad, %both, %10) : tensor<6xf32>
  func.return %0, %1, %2, %3, %5, %8, %9, %11 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<6xf32>
}
