// A write far down a chain of views goes back to the root only if that is read before the next write.
// RUN: torchdown-opt %s -p functionalize | filecheck %s

// CHECK-LABEL: @two_writes_go_back_together
func.func @two_writes_go_back_together(%x: tensor<2x2x2x2x2x2xf32>) -> tensor<2x2x2x2x2x2xf32> {
  // CHECK:         aten.neg
  // CHECK:         aten.abs
  // CHECK-COUNT-5: aten.select_scatter
  // CHECK:         %[[ROOT:.*]] = aten.select_scatter(%x,
  // CHECK-NEXT:    return %[[ROOT]]
  %zero = prim.constant 0 : !prim.int
  %a = aten.select.int(%x, %zero, %zero) : tensor<2x2x2x2x2xf32>
  %b = aten.select.int(%a, %zero, %zero) : tensor<2x2x2x2xf32>
  %c = aten.select.int(%b, %zero, %zero) : tensor<2x2x2xf32>
  %d = aten.select.int(%c, %zero, %zero) : tensor<2x2xf32>
  %e = aten.select.int(%d, %zero, %zero) : tensor<2xf32>
  %same = aten.neg_(%e) : tensor<2xf32>
  %f = aten.select.int(%e, %zero, %zero) : tensor<f32>
  %again = aten.abs_(%f) : tensor<f32>
  return %x : tensor<2x2x2x2x2x2xf32>
}
