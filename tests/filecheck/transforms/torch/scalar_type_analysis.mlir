// RUN: torchdown-opt %s -p scalar-type-analysis | filecheck %s

// A shared constant is retyped for each use, without a cast, and stays an int for the user that needs one.
// CHECK-LABEL: @shared_constant
// CHECK:       %[[FLOAT:.*]] = prim.constant #prim.dense<f32[] [2.0]> {scope = "Net"}
// CHECK-NEXT:  aten.mul.Scalar(%x, %[[FLOAT]])
// CHECK-NEXT:  %[[INT:.*]] = prim.constant #prim.dense<i32[] [2]>
// CHECK-NEXT:  aten.mul.Scalar(%i, %[[INT]])
// CHECK-NEXT:  aten.select.int(%x, %zero, %two)
func.func @shared_constant(%x: tensor<4xf32>, %i: tensor<4xi32>) {
  %zero = prim.constant 0 : !prim.int
  %two = prim.constant 2 : !prim.int
  %a = aten.mul.Scalar(%x, %two) {scope = "Net"} : tensor<4xf32>
  %b = aten.mul.Scalar(%i, %two) : tensor<4xi32>
  %c = aten.select.int(%x, %zero, %two) : tensor<f32>
  return
}

// True division takes integers to f32, here for both places of one value.
// CHECK-LABEL: @both_operands
// CHECK:       %[[A:.*]] = aten.to.dtype(%i, {{.*}} : tensor<4xf32>
// CHECK:       %[[B:.*]] = aten.to.dtype(%i, {{.*}} : tensor<4xf32>
// CHECK-NEXT:  aten.div.Tensor(%[[A]], %[[B]])
func.func @both_operands(%i: tensor<4xi64>) {
  %q = aten.div.Tensor(%i, %i) : tensor<4xf32>
  return
}

// A 0-d tensor and a size rank below a tensor with dimensions. The condition of `where` takes no part.
// CHECK-LABEL: @tiers
// CHECK:       %[[NARROW:.*]] = aten.to.dtype(%double, {{.*}} : tensor<f32>
// CHECK-NEXT:  aten.where.self(%mask, %x, %[[NARROW]])
// CHECK:       %[[SIZE:.*]] = aten.scalar_tensor(%n, {{.*}} : tensor<f32>
// CHECK-NEXT:  aten.lt.Scalar(%x, %[[SIZE]])
func.func @tiers(%x: tensor<4xf32>, %double: tensor<f64>, %mask: tensor<4xi1>, %n: !prim.int) {
  %a = aten.where.self(%mask, %x, %double) : tensor<4xf32>
  %b = aten.lt.Scalar(%x, %n) : tensor<4xi1>
  return
}

// A list is promoted as a whole, inside a region too.
// CHECK-LABEL: @concatenation
// CHECK:       prim.if
// CHECK:         %[[WIDE:.*]] = aten.to.dtype(%half, {{.*}} : tensor<4xf32>
// CHECK-NEXT:    %[[BOTH:.*]] = prim.list(%[[WIDE]], %x)
// CHECK-NEXT:    aten.cat(%[[BOTH]])
func.func @concatenation(%half: tensor<4xf16>, %x: tensor<4xf32>, %flag: !prim.bool) {
  prim.if(%flag) ({
    %parts = prim.list(%half, %x) : !prim.list<!prim.tensor>
    %y = aten.cat(%parts) : tensor<8xf32>
    prim.yield()
  }, {
    prim.yield()
  })
  return
}

// Halves are multiplied by a number in f32, which 100000 fits.
// CHECK-LABEL: @half_times_number
// CHECK:       %[[PRODUCT:.*]] = aten.mul.Scalar({{.*}} : tensor<4xf32>
// CHECK:       aten.to.dtype(%[[PRODUCT]], {{.*}} : tensor<4xf16>
func.func @half_times_number(%half: tensor<4xf16>) {
  %big = prim.constant 100000.0 : !prim.float
  %y = aten.mul.Scalar(%half, %big) : tensor<4xf16>
  return
}

// Equal types are left alone, and so are matrix products, which do not promote.
// CHECK-LABEL: @untouched
// CHECK-NEXT:  aten.add.Tensor(%x, %x)
// CHECK-NEXT:  aten.mm(%x, %double)
func.func @untouched(%x: tensor<2x2xf32>, %double: tensor<2x2xf64>) {
  %a = aten.add.Tensor(%x, %x) : tensor<2x2xf32>
  %b = aten.mm(%x, %double) : tensor<2x2xf32>
  return
}

// A weight keeps its type and its name, however small it is. A tensor of unknown type stops the promotion.
// CHECK-LABEL: @weight_and_unknown_type
// CHECK:       %[[NARROW:.*]] = aten.to.dtype(%scale, {{.*}} : tensor<f32>
// CHECK-NEXT:  aten.mul.Tensor(%x, %[[NARROW]])
// CHECK-NEXT:  aten.mul.Scalar(%unknown, %two)
func.func @weight_and_unknown_type(%x: tensor<4xf32>, %unknown: !prim.tensor) {
  %scale = prim.constant #prim.dense<f64[] [2.0]> {name = "scale"} : tensor<f64>
  %two = prim.constant 2 : !prim.int
  %a = aten.mul.Tensor(%x, %scale) : tensor<4xf32>
  %b = aten.mul.Scalar(%unknown, %two) : !prim.tensor
  return
}

// A number becomes a tensor even if it has the type of the other operand.
// CHECK-LABEL: @number_of_the_same_type
// CHECK:       %[[HELD:.*]] = aten.scalar_tensor(%n, {{.*}} : tensor<i64>
// CHECK-NEXT:  aten.mul.Scalar(%i, %[[HELD]])
func.func @number_of_the_same_type(%i: tensor<4xi64>, %n: !prim.int) {
  %y = aten.mul.Scalar(%i, %n) : tensor<4xi64>
  return
}
