// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @relu6(
// CHECK:       %y = aten.relu6(%x)
// CHECK-NEXT:  return %y :
func.func @relu6(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %min_val = prim.constant 0.0 : !prim.float
  %max_val = prim.constant 6.0 : !prim.float
  %y = aten.hardtanh(%x, %min_val, %max_val) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @other_bounds(
// CHECK:       %y = aten.hardtanh(%x, %zero, %five)
func.func @other_bounds(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %zero = prim.constant 0 : !prim.int
  %five = prim.constant 5 : !prim.int
  %y = aten.hardtanh(%x, %zero, %five) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @silu(
// CHECK:       %y = aten.silu(%x)
// CHECK-NEXT:  return %y :
func.func @silu(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %gate = aten.sigmoid(%x) : tensor<2x3xf32>
  %y = aten.mul.Tensor(%x, %gate) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @gate_of_another_tensor(
// CHECK:       %y = aten.mul.Tensor(%x, %gate)
func.func @gate_of_another_tensor(%x: tensor<2x3xf32>, %z: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %gate = aten.sigmoid(%z) : tensor<2x3xf32>
  %y = aten.mul.Tensor(%x, %gate) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @hardsigmoid(
// CHECK:       %y = aten.hardsigmoid(%x)
// CHECK-NEXT:  return %y :
func.func @hardsigmoid(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %three = prim.constant 3 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %none = prim.constant none : !prim.none
  %six = prim.constant 6 : !prim.int
  %shifted = aten.add.Tensor(%x, %three) : tensor<2x3xf32>
  %lower = aten.clamp(%shifted, %zero) : tensor<2x3xf32>
  %upper = aten.clamp(%lower, %none, %six) : tensor<2x3xf32>
  %y = aten.div.Tensor(%upper, %six) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @hardswish(
// CHECK:       %y = aten.hardswish(%x)
// CHECK-NEXT:  return %y :
func.func @hardswish(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %three = prim.constant 3 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %none = prim.constant none : !prim.none
  %six = prim.constant 6 : !prim.int
  %shifted = aten.add.Tensor(%x, %three) : tensor<2x3xf32>
  %lower = aten.clamp(%shifted, %zero) : tensor<2x3xf32>
  %upper = aten.clamp(%lower, %none, %six) : tensor<2x3xf32>
  %product = aten.mul.Tensor(%x, %upper) : tensor<2x3xf32>
  %y = aten.div.Tensor(%product, %six) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @hard_gate_of_another_tensor(
// CHECK:       %y = aten.div.Tensor(%product, %six)
func.func @hard_gate_of_another_tensor(%x: tensor<2x3xf32>, %z: tensor<3xf32>) -> tensor<2x3xf32> {
  %three = prim.constant 3 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %none = prim.constant none : !prim.none
  %six = prim.constant 6 : !prim.int
  %shifted = aten.add.Tensor(%x, %three) : tensor<2x3xf32>
  %lower = aten.clamp(%shifted, %zero) : tensor<2x3xf32>
  %upper = aten.clamp(%lower, %none, %six) : tensor<2x3xf32>
  %product = aten.mul.Tensor(%z, %upper) : tensor<2x3xf32>
  %y = aten.div.Tensor(%product, %six) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @other_shift(
// CHECK:       %y = aten.div.Tensor(%upper, %six)
func.func @other_shift(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %two = prim.constant 2 : !prim.int
  %zero = prim.constant 0 : !prim.int
  %none = prim.constant none : !prim.none
  %six = prim.constant 6 : !prim.int
  %shifted = aten.add.Tensor(%x, %two) : tensor<2x3xf32>
  %lower = aten.clamp(%shifted, %zero) : tensor<2x3xf32>
  %upper = aten.clamp(%lower, %none, %six) : tensor<2x3xf32>
  %y = aten.div.Tensor(%upper, %six) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @masked_fill(
// CHECK:       %[[VALUE:[0-9]+]] = prim.constant -inf
// CHECK-NEXT:  %y = aten.masked_fill.Scalar(%x, %mask, %[[VALUE]])
// CHECK-NEXT:  return %y :
func.func @masked_fill(%x: tensor<2x3xf32>, %mask: tensor<3xi1>) -> tensor<2x3xf32> {
  %minus_inf = prim.constant -inf : !prim.float
  %six = prim.constant 6 : !prim.int
  %fill = aten.scalar_tensor(%minus_inf, %six) : tensor<f32>
  %y = aten.where.self(%mask, %fill, %x) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @mask_that_adds_an_axis(
// CHECK:       %y = aten.where.ScalarSelf(%mask, %self, %x)
func.func @mask_that_adds_an_axis(%x: tensor<2x3xf32>, %mask: tensor<4x1x3xi1>) -> tensor<4x2x3xf32> {
  %self = prim.constant 0.5 : !prim.float
  %y = aten.where.ScalarSelf(%mask, %self, %x) : tensor<4x2x3xf32>
  return %y : tensor<4x2x3xf32>
}

// CHECK-LABEL: @new_zeros(
// CHECK:       %[[DTYPE:.*]] = prim.constant 3
// CHECK-NEXT:  %y = aten.zeros(%size, %[[DTYPE]])
// CHECK-NEXT:  return %y :
func.func @new_zeros(%x: tensor<2xi32>) -> tensor<2x3xi32> {
  %size = prim.constant [2, 3] : !prim.list<!prim.int>
  %y = aten.new_zeros(%x, %size) : tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

// CHECK-LABEL: @full_of_ones(
// CHECK:       %[[DTYPE:.*]] = prim.constant 6
// CHECK-NEXT:  %y = aten.ones_like(%x, %[[DTYPE]])
// CHECK-NEXT:  return %y :
func.func @full_of_ones(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %fill_value = prim.constant 1.0 : !prim.float
  %y = aten.full_like(%x, %fill_value) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @full_of_negative_zeros(
// CHECK:       %y = aten.full(%size, %fill_value, %six)
func.func @full_of_negative_zeros() -> tensor<2x3xf32> {
  %size = prim.constant [2, 3] : !prim.list<!prim.int>
  %fill_value = prim.constant -0.0 : !prim.float
  %six = prim.constant 6 : !prim.int
  %y = aten.full(%size, %fill_value, %six) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
