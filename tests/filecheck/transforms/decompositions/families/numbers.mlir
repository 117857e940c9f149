// RUN: torchdown-opt %s -p 'decompose{core=true}' | filecheck %s

// CHECK-LABEL: @to(
// CHECK:       %y = aten._to_copy(%x, %{{.*}}) : tensor<4xi64>
func.func @to(%x: tensor<4xf32>) -> tensor<4xi64> {
  %dtype = prim.constant 4 : !prim.int
  %y = aten.to.dtype(%x, %dtype) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CHECK-LABEL: @to_the_same_type(
// CHECK:       return %x :
func.func @to_the_same_type(%x: tensor<4xf32>) -> tensor<4xf32> {
  %dtype = prim.constant 6 : !prim.int
  %y = aten.to.dtype(%x, %dtype) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @type_as(
// CHECK:       %y = aten._to_copy(%x, %{{.*}}) : tensor<4xi64>
func.func @type_as(%x: tensor<4xf32>, %other: tensor<2xi64>) -> tensor<4xi64> {
  %y = aten.type_as(%x, %other) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CHECK-LABEL: @contiguous(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %y = aten.clone(%x, %[[ZERO]]) : tensor<2x3xf32>
func.func @contiguous(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %y = aten.contiguous(%x) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @fill(
// CHECK:       %y = aten.copy(%x, %value) : tensor<4xf32>
func.func @fill(%x: tensor<4xf32>, %value: tensor<f32>) -> tensor<4xf32> {
  %y = aten.fill.Tensor(%x, %value) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @ones(
// CHECK:       %[[SIZE:.*]] = prim.constant [2] :
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %y = aten.full(%[[SIZE]], %[[ONE]], %{{.*}}) : tensor<2xf32>
func.func @ones() -> tensor<2xf32> {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.ones(%size) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @zeros_like(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %y = aten.full_like(%x, %[[ZERO]]) : tensor<4xf32>
func.func @zeros_like(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.zeros_like(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// The element type is that of the operand.
// CHECK-LABEL: @new_zeros(
// CHECK:       %[[SIZE:.*]] = prim.constant [3] :
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %y = aten.full(%[[SIZE]], %[[ZERO]], %{{.*}}) : tensor<3xi64>
func.func @new_zeros(%x: tensor<2xi64>) -> tensor<3xi64> {
  %size = prim.constant [3] : !prim.list<!prim.int>
  %y = aten.new_zeros(%x, %size) : tensor<3xi64>
  return %y : tensor<3xi64>
}

// CHECK-LABEL: @arange(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[FOUR:.*]] = prim.constant 4 :
// CHECK:       %y = aten.arange.start_step(%[[ZERO]], %[[FOUR]]) : tensor<4xi64>
func.func @arange() -> tensor<4xi64> {
  %end = prim.constant 4 : !prim.int
  %y = aten.arange(%end) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CHECK-LABEL: @dim_arange(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SIZE:.*]] = aten.sym_size.int(%like, %[[ZERO]])
// CHECK:       %y = aten.arange.start_step(%[[ZERO]], %[[SIZE]]) : tensor<?xi64, ["n"]>
func.func @dim_arange(%like: tensor<?xf32, ["n"]>) -> tensor<?xi64, ["n"]> {
  %dim = prim.constant 0 : !prim.int
  %y = aten._dim_arange(%like, %dim) : tensor<?xi64, ["n"]>
  return %y : tensor<?xi64, ["n"]>
}

// CHECK-LABEL: @one_hot(
// CHECK:       aten.amax(%x)
// CHECK:       %[[ONE:.*]] = prim.constant 1 :
// CHECK:       %[[SUM:.*]] = aten.add.int(%{{.*}}, %[[ONE]])
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[POSITIONS:.*]] = aten.arange.start_step(%[[ZERO]], %[[SUM]])
// CHECK:       aten.eq.Tensor(%{{.*}}, %[[POSITIONS]]) : tensor<2x?xi1>
func.func @one_hot(%x: tensor<2xi64>) -> tensor<2x?xi64> {
  %y = aten.one_hot(%x) : tensor<2x?xi64>
  return %y : tensor<2x?xi64>
}

// CHECK-LABEL: @NumToTensor(
// CHECK:       %y = aten.scalar_tensor(%a, %{{.*}}) : tensor<i64>
func.func @NumToTensor(%a: !prim.int) -> tensor<i64> {
  %y = prim.NumToTensor.Scalar(%a) : tensor<i64>
  return %y : tensor<i64>
}

// CHECK-LABEL: @tensor_of_a_number(
// CHECK:       %y = aten.scalar_tensor(%t, %{{.*}}) : tensor<f32>
func.func @tensor_of_a_number(%t: !prim.float) -> tensor<f32> {
  %y = aten.tensor.float(%t) : tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @tensor_of_constants(
// CHECK:       prim.constant #prim.dense<i64[2] [1, 2]> : tensor<2xi64>
func.func @tensor_of_constants() -> tensor<2xi64> {
  %data = prim.constant [1, 2] : !prim.list<!prim.int>
  %y = aten.tensor(%data) : tensor<2xi64>
  return %y : tensor<2xi64>
}

// CHECK-LABEL: @tensor_of_numbers(
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%first, %{{.*}})
// CHECK:       %[[SCALAR2:.*]] = aten.scalar_tensor(%second, %{{.*}})
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%[[SCALAR]], %{{.*}})
// CHECK:       %[[UNSQUEEZED2:.*]] = aten.unsqueeze(%[[SCALAR2]], %{{.*}})
// CHECK:       %[[LIST:.*]] = prim.list(%[[UNSQUEEZED]], %[[UNSQUEEZED2]])
// CHECK:       %y = aten.cat(%[[LIST]]) : tensor<2xi64>
func.func @tensor_of_numbers(%first: !prim.int, %second: !prim.int) -> tensor<2xi64> {
  %data = prim.list(%first, %second) : !prim.list<!prim.int>
  %y = aten.tensor(%data) : tensor<2xi64>
  return %y : tensor<2xi64>
}

// CHECK-LABEL: @Int(
// CHECK:       %[[NUMBER:.*]] = aten._local_scalar_dense(%a)
// CHECK:       %y = aten.Int.float(%[[NUMBER]]) : !prim.int
func.func @Int(%a: tensor<f32>) -> !prim.int {
  %y = aten.Int.Tensor(%a) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @item(
// CHECK:       %y = aten._local_scalar_dense(%x) : !prim.int
func.func @item(%x: tensor<i64>) -> !prim.int {
  %y = aten.item(%x) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @size(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[SIZE:.*]] = aten.sym_size.int(%x, %[[ZERO]])
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %y = prim.list(%[[SIZE]], %[[TWO]]) : !prim.list<!prim.int>
func.func @size(%x: tensor<?x2xf32, ["n", ""]>) -> !prim.list<!prim.int> {
  %y = aten.size(%x) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @len(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %y = aten.sym_size.int(%t, %[[ZERO]]) : !prim.int
func.func @len(%t: tensor<?xf32, ["n"]>) -> !prim.int {
  %y = aten.len.Tensor(%t) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @shape_as_tensor(
// CHECK:       %[[SIZE:.*]] = aten.sym_size.int(%x, %{{.*}})
// CHECK:       %[[SCALAR:.*]] = aten.scalar_tensor(%[[SIZE]], %{{.*}})
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%[[SCALAR]], %{{.*}})
// CHECK:       %[[LIST:.*]] = prim.list(%[[UNSQUEEZED]])
// CHECK:       %y = aten.cat(%[[LIST]]) : tensor<1xi64>
func.func @shape_as_tensor(%x: tensor<?xf32, ["n"]>) -> tensor<1xi64> {
  %y = aten._shape_as_tensor(%x) : tensor<1xi64>
  return %y : tensor<1xi64>
}

// Each half is counted from its own end.
// CHECK-LABEL: @linspace(
// CHECK:       aten.div.Scalar({{.*}})
// CHECK:       %[[POSITIONS:.*]] = aten.arange.start_step({{.*}})
// CHECK:       %[[SUM:.*]] = aten.add.Tensor({{.*}})
// CHECK:       aten.sub.Tensor(%{{.*}}, %[[POSITIONS]])
// CHECK:       %y = aten.where.self(%{{.*}}, %[[SUM]], %{{.*}}) : tensor<5xf32>
func.func @linspace() -> tensor<5xf32> {
  %start = prim.constant 0 : !prim.int
  %end = prim.constant 1 : !prim.int
  %steps = prim.constant 5 : !prim.int
  %y = aten.linspace(%start, %end, %steps) : tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @logspace(
// CHECK:       %[[CHOSEN:.*]] = aten.where.self({{.*}})
// CHECK:       %[[VALUE:.*]] = prim.constant 10.0 :
// CHECK:       %[[POWER:.*]] = aten.pow.Scalar(%[[VALUE]], %[[CHOSEN]])
// CHECK:       %y = aten._to_copy(%[[POWER]], %{{.*}}) : tensor<5xf32>
func.func @logspace() -> tensor<5xf32> {
  %start = prim.constant 0 : !prim.int
  %end = prim.constant 1 : !prim.int
  %steps = prim.constant 5 : !prim.int
  %y = aten.logspace(%start, %end, %steps) : tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @randn_like(
// CHECK:       %[[SIZE:.*]] = prim.constant [4] :
// CHECK:       %y = aten.randn(%[[SIZE]], %{{.*}}) : tensor<4xf16>
func.func @randn_like(%x: tensor<4xf16>) -> tensor<4xf16> {
  %y = aten.randn_like(%x) : tensor<4xf16>
  return %y : tensor<4xf16>
}

// CHECK-LABEL: @uniform(
// CHECK:       %[[SIZE:.*]] = prim.constant [4] :
// CHECK:       %[[RAND:.*]] = aten.rand(%[[SIZE]], %{{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = aten.sub.Tensor({{.*}})
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Tensor(%[[RAND]], %[[DIFFERENCE]])
// CHECK:       %y = aten.add.Tensor(%[[PRODUCT]], %{{.*}}) : tensor<4xf32>
func.func @uniform(%x: tensor<4xf32>) -> tensor<4xf32> {
  %from = prim.constant 1.0 : !prim.float
  %to = prim.constant 3.0 : !prim.float
  %y = aten.uniform(%x, %from, %to) : tensor<4xf32>
  return %y : tensor<4xf32>
}
