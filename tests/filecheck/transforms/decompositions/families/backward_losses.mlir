// RUN: torchdown-opt %s -p decompose | filecheck %s

// CHECK-LABEL: @of_errors(
// CHECK-DAG:   aten.sub.Tensor(%x, %y
// CHECK-DAG:   aten.clamp(
// CHECK-DAG:   aten.sign(
func.func @of_errors(%grad: tensor<f32>, %x: tensor<3xf32>, %y: tensor<3xf32>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  %0 = prim.constant 1 : !prim.int
  %1 = aten.mse_loss_backward(%grad, %x, %y, %0) : tensor<3xf32>
  %2 = prim.constant 2 : !prim.int
  %3 = prim.constant 0.5 : !prim.float
  %4 = aten.smooth_l1_loss_backward(%grad, %x, %y, %2, %3) : tensor<3xf32>
  %5 = prim.constant 2 : !prim.int
  %6 = prim.constant 0.0 : !prim.float
  %7 = aten.smooth_l1_loss_backward(%grad, %x, %y, %5, %6) : tensor<3xf32>
  %8 = prim.constant 2 : !prim.int
  %9 = aten.soft_margin_loss_backward(%grad, %x, %y, %8) : tensor<3xf32>
  %10 = aten.binary_cross_entropy_backward(%grad, %x, %y) : tensor<3xf32>
  func.return %1, %4, %7, %9, %10 : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @of_classes(
// CHECK-DAG:   aten.ne.Scalar(%target,
// CHECK-DAG:   aten.scatter.src(
func.func @of_classes(%grad: tensor<f32>, %x: tensor<2x3xf32>, %target: tensor<2xi64>) -> tensor<2x3xf32> {
  %0 = prim.constant none : !prim.none
  %1 = prim.constant 1 : !prim.int
  %2 = prim.constant -100 : !prim.int
  %3 = aten.nll_loss_backward(%grad, %x, %target, %0, %1, %2, %grad) : tensor<2x3xf32>
  func.return %3 : tensor<2x3xf32>
}
