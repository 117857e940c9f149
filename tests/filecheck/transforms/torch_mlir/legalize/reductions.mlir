// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @product_of_all
// CHECK:      %[[FLAT:.*]] = aten.view(%x, {{.*}} : tensor<6xf32>
// CHECK:      aten.prod.dim_int(%[[FLAT]],
func.func @product_of_all(%x: tensor<2x3xf32>) -> tensor<f32> {
  %y = aten.prod(%x) : tensor<f32>
  return %y : tensor<f32>
}

// -----

// CHECK-LABEL: @one_element_is_its_own_sum
// CHECK:      %y = aten.cumsum(%x, %dim
// CHECK-NEXT: return %one, %y
func.func @one_element_is_its_own_sum(%one: tensor<f32>, %x: tensor<3xf32>) -> (tensor<f32>, tensor<3xf32>) {
  %dim = prim.constant 0 : !prim.int
  %same = aten.cumsum(%one, %dim) : tensor<f32>
  %y = aten.cumsum(%x, %dim) : tensor<3xf32>
  return %same, %y : tensor<f32>, tensor<3xf32>
}

// -----

// CHECK-LABEL: @softmax_of_one_element_keeps_a_nan
// CHECK:      %[[ZERO:.*]] = aten.sub.Tensor(%one, %one
// CHECK:      %[[ONE:.*]] = prim.constant #prim.dense<f32[] [1.0]>
// CHECK:      aten.add.Tensor(%[[ZERO]], %[[ONE]]
// CHECK:      %y = aten.softmax.int(%x, %dim
func.func @softmax_of_one_element_keeps_a_nan(%one: tensor<f32>, %x: tensor<3xf32>) -> (tensor<f32>, tensor<3xf32>) {
  %dim = prim.constant 0 : !prim.int
  %sure = aten.softmax.int(%one, %dim) : tensor<f32>
  %y = aten.softmax.int(%x, %dim) : tensor<3xf32>
  return %sure, %y : tensor<f32>, tensor<3xf32>
}

// -----

// CHECK-LABEL: @any_by_counting
// CHECK:      %[[ONES:.*]] = aten.to.dtype(%mask, {{.*}} : tensor<3xi64>
// CHECK:      %[[COUNT:.*]] = aten.sum.dim_IntList(%[[ONES]],
// CHECK:      aten.gt.Tensor(%[[COUNT]],
func.func @any_by_counting(%mask: tensor<3xi1>) -> tensor<i1> {
  %y = aten.any(%mask) : tensor<i1>
  return %y : tensor<i1>
}

// -----

// CHECK-LABEL: @long_sum_axis_by_axis
// CHECK:      %[[ROWS:.*]] = aten.sum.dim_IntList(%x, {{.*}} : tensor<100xf32>
// CHECK:      aten.sum.dim_IntList(%[[ROWS]], {{.*}} : tensor<f32>
func.func @long_sum_axis_by_axis(%x: tensor<100x50xf32>) -> tensor<f32> {
  %y = aten.sum(%x) : tensor<f32>
  return %y : tensor<f32>
}

// -----

// CHECK-LABEL: @short_sum_stays
// CHECK:      %y = aten.sum.dim_IntList(%x, %dims)
func.func @short_sum_stays(%x: tensor<100x50xf32>) -> tensor<100xf32> {
  %dims = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.sum.dim_IntList(%x, %dims) : tensor<100xf32>
  return %y : tensor<100xf32>
}
