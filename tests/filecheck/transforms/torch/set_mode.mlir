// RUN: torchdown-opt %s -p 'set-mode{mode=eval}' | filecheck %s

// Only the first call follows the mode. The second asks for dropout in any mode.
// CHECK:      %[[OFF:.*]] = prim.constant false
// CHECK-NEXT: aten.dropout(%x, %p, %[[OFF]])
// CHECK-NEXT: aten.dropout(%y, %p, %on)
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %p = prim.constant 0.5 : !prim.float
  %on = prim.constant true : !prim.bool
  %y = aten.dropout(%x, %p, %on) {training = "certain"} : tensor<4xf32>
  %z = aten.dropout(%y, %p, %on) : tensor<4xf32>
  return %z : tensor<4xf32>
}
