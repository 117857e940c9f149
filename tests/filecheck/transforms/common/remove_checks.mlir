// RUN: torchdown-opt %s -p remove-checks | filecheck %s

// CHECK:      @main
// CHECK-NEXT:   %y = aten.log(%x)
// CHECK-NEXT:   return %y
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.log(%x) : tensor<4xf32>
  %all = aten.all(%y) : tensor<i1>
  %holds = aten.Bool.Tensor(%all) : !prim.bool
  prim.check(%holds) {message = "no ones"}
  return %y : tensor<4xf32>
}
