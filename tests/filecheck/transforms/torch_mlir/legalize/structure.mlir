// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @item_at_a_fixed_place
// CHECK-NEXT: return %y
func.func @item_at_a_fixed_place(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %last = prim.constant -1 : !prim.int
  %both = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %item = aten.__getitem__.t(%both, %last) : tensor<3xf32>
  return %item : tensor<3xf32>
}

// -----

// CHECK-LABEL: @number_at_a_computed_place
// CHECK:      %[[TABLE:.*]] = aten.cat({{.*}} : tensor<2xi64>
// CHECK:      prim.check({{.*}}out of range
// CHECK:      aten.slice.Tensor(%[[TABLE]],
func.func @number_at_a_computed_place(%place: !prim.int) -> !prim.int {
  %table = prim.constant [4, 7] : !prim.list<!prim.int>
  %item = aten.__getitem__.t(%table, %place) : !prim.int
  return %item : !prim.int
}

// -----

// CHECK-LABEL: @anything_will_do_for_what_is_never_read
// CHECK:      %[[ZERO:.*]] = prim.constant #prim.dense<f32[] [0.0]>
// CHECK:      aten.expand(%[[ZERO]], {{.*}} : tensor<2xf32>
func.func @anything_will_do_for_what_is_never_read() -> tensor<2xf32> {
  %y = prim.uninitialized() : tensor<2xf32>
  return %y : tensor<2xf32>
}
