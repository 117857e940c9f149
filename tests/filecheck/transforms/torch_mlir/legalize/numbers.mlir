// RUN: torchdown-opt %s -p torch-mlir-legalize --split-input-file | filecheck %s

// CHECK-LABEL: @ports_are_tensors(%n: tensor<i64>) -> tensor<i64>
// CHECK:      %[[N:.*]] = aten.Int.Tensor(%n)
// CHECK:      %[[QUOTIENT:.*]] = aten.floordiv.int(%[[N]],
// CHECK:      %[[WHOLE:.*]] = aten.mul.int(%[[QUOTIENT]],
// CHECK-NEXT: %[[REST:.*]] = aten.sub.int(%[[N]], %[[WHOLE]])
// CHECK:      aten.scalar_tensor(%[[REST]],
func.func @ports_are_tensors(%n: !prim.int) -> !prim.int {
  %four = prim.constant 4 : !prim.int
  %rest = aten.remainder.int(%n, %four) : !prim.int
  return %rest : !prim.int
}

// -----

// CHECK-LABEL: @traced_sizes_stay_on_the_host
// CHECK:      %[[SQUARE:.*]] = aten.mul.int(%size, %size)
// CHECK-NEXT: aten.arange(%[[SQUARE]])
func.func @traced_sizes_stay_on_the_host(%x: tensor<?xf32>) -> tensor<?xi64> {
  %dim = prim.constant 0 : !prim.int
  %size = aten.size.int(%x, %dim) : !prim.int
  %held = prim.NumToTensor.Scalar(%size) : tensor<i64>
  %square = aten.mul.Tensor(%held, %held) : tensor<i64>
  %end = aten.Int.Tensor(%square) : !prim.int
  %y = aten.arange(%end) : tensor<?xi64>
  return %y : tensor<?xi64>
}

// -----

// CHECK-LABEL: @bound_that_f32_holds
// CHECK-NOT:  f64
// CHECK:      aten.gt.Tensor(%x,
// CHECK-NOT:  f64
// CHECK:      return
func.func @bound_that_f32_holds(%x: tensor<f32>) -> !prim.bool {
  %half = prim.constant 0.5 : !prim.float
  %item = aten.Float.Tensor(%x) : !prim.float
  %above = aten.gt.float(%item, %half) : !prim.bool
  return %above : !prim.bool
}

// -----

// CHECK-LABEL: @bound_that_f32_would_round
// CHECK:      %[[WIDE:.*]] = aten.to.dtype(%x, {{.*}} : tensor<f64>
// CHECK:      aten.gt.Tensor(%[[WIDE]],
func.func @bound_that_f32_would_round(%x: tensor<f32>) -> !prim.bool {
  %tenth = prim.constant 0.1 : !prim.float
  %item = aten.Float.Tensor(%x) : !prim.float
  %above = aten.gt.float(%item, %tenth) : !prim.bool
  return %above : !prim.bool
}

// -----

// CHECK-LABEL: @loop_with_a_condition
// CHECK:      ^{{.*}}(%trip: !prim.int, %sum: !prim.int, %[[COUNTER:.*]]: !prim.int):
// CHECK-NEXT:   %next = aten.add.int(%sum, %[[COUNTER]])
// CHECK:        %[[FOLLOWING:.*]] = aten.add.int(%[[COUNTER]],
// CHECK-NEXT:   %[[WITHIN:.*]] = aten.lt.int(%[[FOLLOWING]],
// CHECK-NEXT:   %[[BOTH:.*]] = aten.__and__.bool(%small, %[[WITHIN]])
// CHECK-NEXT:   prim.yield(%[[BOTH]], %next, %[[FOLLOWING]])
func.func @loop_with_a_condition(%limit: !prim.int) -> !prim.int {
  %true = prim.constant true : !prim.bool
  %zero = prim.constant 0 : !prim.int
  %total = prim.loop(%limit, %true, %zero) ({
  ^body(%trip: !prim.int, %sum: !prim.int):
    %next = aten.add.int(%sum, %trip) : !prim.int
    %small = aten.lt.int(%next, %limit) : !prim.bool
    prim.yield(%small, %next)
  }) : !prim.int
  return %total : !prim.int
}

// -----

// CHECK-LABEL: @counted_loop_stays
// CHECK:      ^{{.*}}(%trip: !prim.int, %sum: !prim.int):
// CHECK-NEXT:   %next = aten.add.int(%sum, %trip)
// CHECK-NEXT:   prim.yield(%true, %next)
func.func @counted_loop_stays(%limit: !prim.int) -> !prim.int {
  %true = prim.constant true : !prim.bool
  %total = prim.loop(%limit, %true, %limit) ({
  ^body(%trip: !prim.int, %sum: !prim.int):
    %next = aten.add.int(%sum, %trip) : !prim.int
    prim.yield(%true, %next)
  }) : !prim.int
  return %total : !prim.int
}

// -----

// CHECK-LABEL: @count_of_elements
// CHECK:      %[[ROWS:.*]] = aten.size.int(%x,
// CHECK:      aten.mul.int({{.*}}%[[ROWS]]
func.func @count_of_elements(%x: tensor<?x3xf32>) -> !prim.int {
  %count = aten.sym_numel(%x) : !prim.int
  return %count : !prim.int
}

// -----

// CHECK-LABEL: @floor_corrects_the_cast
// CHECK:      %[[CUT:.*]] = aten.to.dtype(%number, {{.*}} : tensor<i64>
// CHECK:      %[[BACK:.*]] = aten.to.dtype(%[[CUT]], {{.*}} : tensor<f64>
// CHECK:      aten.lt.Tensor(%number, %[[BACK]])
// CHECK:      aten.add.Tensor(%[[CUT]],
func.func @floor_corrects_the_cast(%number: !prim.float) -> !prim.int {
  %whole = aten.floor.float(%number) : !prim.int
  return %whole : !prim.int
}

// -----

// CHECK-LABEL: @item_of_a_vector
// CHECK:      %[[ONE:.*]] = aten.view(%n, {{.*}} : tensor<i32>
// CHECK:      %[[WIDE:.*]] = aten.to.dtype(%[[ONE]], {{.*}} : tensor<i64>
// CHECK:      aten.Int.Tensor(%[[WIDE]])
func.func @item_of_a_vector(%n: tensor<1xi32>) -> !prim.int {
  %item = aten.Int.Tensor(%n) : !prim.int
  return %item : !prim.int
}

// -----

// CHECK-LABEL: @absolute_value_on_the_host
// CHECK:      %[[N:.*]] = aten.Int.Tensor(%n)
// CHECK:      %[[NEGATIVE:.*]] = aten.sub.int(%{{.*}}, %[[N]])
// CHECK:      prim.max.int(%[[N]], %[[NEGATIVE]])
func.func @absolute_value_on_the_host(%n: !prim.int) -> !prim.int {
  %size = prim.abs.int(%n) : !prim.int
  return %size : !prim.int
}

// -----

// CHECK-LABEL: @needless_cast
// CHECK-NEXT: return %x
func.func @needless_cast(%x: tensor<4xf32>) -> tensor<4xf32> {
  %f32 = prim.constant 6 : !prim.int
  %y = aten.to.dtype(%x, %f32) : tensor<4xf32>
  return %y : tensor<4xf32>
}
