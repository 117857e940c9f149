// RUN: torchdown-opt %s -p 'set-mode{mode=eval}' | filecheck %s
// RUN: torchdown-opt %s -p 'set-mode{mode=saved}' | filecheck %s --check-prefix SAVED
// RUN: torchdown-opt %s -p set-mode --verify-diagnostics | filecheck %s --check-prefix NEITHER

// Only the first call follows the mode. The second asks for dropout in any mode.
// CHECK:      %[[OFF:.*]] = prim.constant false
// CHECK-NEXT: aten.dropout(%x, %p, %[[OFF]])
// CHECK-NEXT: aten.dropout(%y, %p, %on)
// SAVED:      aten.dropout(%x, %p, %on)
// NEITHER:    give --mode eval {{.*}} or --mode saved
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %p = prim.constant 0.5 : !prim.float
  %on = prim.constant true : !prim.bool
  %y = aten.dropout(%x, %p, %on) {training = "certain"} : tensor<4xf32>
  %z = aten.dropout(%y, %p, %on) : tensor<4xf32>
  return %z : tensor<4xf32>
}
