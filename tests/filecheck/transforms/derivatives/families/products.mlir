// RUN: torchdown-opt %s -p differentiate | filecheck %s

// The weight takes one product over the whole batch.
// CHECK-LABEL: @linear(
// CHECK-DAG:   aten.reshape(%x, {{.*}} : tensor<8x3xf32>
func.func @linear(%x: tensor<4x2x3xf32>, %w: tensor<5x3xf32>) -> (tensor<4x2x3xf32>, tensor<5x3xf32>) {
  %0 = aten.linear(%x, %w) : tensor<4x2x5xf32>
  %outputs = prim.list(%0) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %w) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dw = prim.unpack(%all) : tensor<4x2x3xf32>, tensor<5x3xf32>
  return %dx, %dw : tensor<4x2x3xf32>, tensor<5x3xf32>
}

// CHECK-LABEL: @vectors(
// CHECK-DAG:   aten.unsqueeze(%y,
func.func @vectors(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>) {
  %0 = aten.matmul(%x, %y) : tensor<2xf32>
  %outputs = prim.list(%0) : !prim.list<!prim.tensor>
  %inputs = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %all = aten.grad(%outputs, %inputs) : !prim.list<!prim.tensor>
  %dx, %dy = prim.unpack(%all) : tensor<2x3xf32>, tensor<3xf32>
  return %dx, %dy : tensor<2x3xf32>, tensor<3xf32>
}
