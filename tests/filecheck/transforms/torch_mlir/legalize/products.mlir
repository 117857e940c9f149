// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @vector_times_matrix
// CHECK:      %[[ROW:.*]] = aten.unsqueeze(%v, {{.*}} : tensor<1x2xf32>
// CHECK:      %[[PRODUCT:.*]] = aten.matmul(%[[ROW]], %m)
// CHECK:      aten.squeeze.dim(%[[PRODUCT]],
func.func @vector_times_matrix(%v: tensor<2xf32>, %m: tensor<2x3xf32>) -> tensor<3xf32> {
  %y = aten.matmul(%v, %m) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// -----

// CHECK-LABEL: @integers_are_multiplied_and_summed
// CHECK:      %[[TERMS:.*]] = aten.mul.Tensor({{.*}} : tensor<2x3x4xi64>
// CHECK:      aten.sum.dim_IntList(%[[TERMS]], {{.*}} : tensor<2x4xi64>
func.func @integers_are_multiplied_and_summed(%a: tensor<2x3xi64>, %b: tensor<3x4xi64>) -> tensor<2x4xi64> {
  %y = aten.matmul(%a, %b) : tensor<2x4xi64>
  return %y : tensor<2x4xi64>
}

// -----

// CHECK-LABEL: @batch_becomes_rows
// CHECK:      %[[ROWS:.*]] = aten.view(%x, {{.*}} : tensor<10x3xf32>
// CHECK:      %[[PRODUCT:.*]] = aten.matmul(%[[ROWS]], %m)
// CHECK:      aten.view(%[[PRODUCT]], {{.*}} : tensor<5x2x4xf32>
func.func @batch_becomes_rows(%x: tensor<5x2x3xf32>, %m: tensor<3x4xf32>) -> tensor<5x2x4xf32> {
  %y = aten.matmul(%x, %m) : tensor<5x2x4xf32>
  return %y : tensor<5x2x4xf32>
}

// -----

// CHECK-LABEL: @matrix_times_batch
// CHECK:      %[[COPIES:.*]] = aten.expand({{.*}} : tensor<5x2x3xf32>
// CHECK:      aten.matmul(%[[COPIES]],
func.func @matrix_times_batch(%m: tensor<2x3xf32>, %x: tensor<5x3x4xf32>) -> tensor<5x2x4xf32> {
  %y = aten.matmul(%m, %x) : tensor<5x2x4xf32>
  return %y : tensor<5x2x4xf32>
}

// -----

// CHECK-LABEL: @two_matrices_stay
// CHECK-NEXT: %y = aten.matmul(%a, %b) :
func.func @two_matrices_stay(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %y = aten.matmul(%a, %b) : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}
