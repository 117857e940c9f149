// RUN: torchdown-opt %s -p widen-halves --split-input-file | filecheck %s

// Nothing is rounded between two ops, and the epsilon will not be either.
// CHECK-LABEL: @chain
// CHECK:       %[[WIDE:.*]] = aten.to.dtype(%x, %{{.*}}) : tensor<4xf32>
// CHECK-NEXT:  %[[SUM:.*]] = aten.add.Scalar(%[[WIDE]], %epsilon) : tensor<4xf32>
// CHECK-NEXT:  %[[ROOT:.*]] = aten.rsqrt(%[[SUM]]) : tensor<4xf32>
// CHECK:       aten.to.dtype(%[[ROOT]], %{{.*}}) : tensor<4xf16>
func.func @chain(%x: tensor<4xf16>) -> tensor<4xf16> {
  %epsilon = prim.constant 1.0e-08 : !prim.float
  %sum = aten.add.Scalar(%x, %epsilon) : tensor<4xf16>
  %y = aten.rsqrt(%sum) : tensor<4xf16>
  return %y : tensor<4xf16>
}

// -----

// CHECK-LABEL: @named_type
// CHECK:       %[[F32:.*]] = prim.constant 6
// CHECK-NEXT:  aten.full(%shape, %fill, %[[F32]]) : tensor<4xf32>
func.func @named_type() -> tensor<4xbf16> {
  %shape = prim.constant [4] : !prim.list<!prim.int>
  %fill = prim.constant 0.1 : !prim.float
  %bf16 = prim.constant 15 : !prim.int
  %y = aten.full(%shape, %fill, %bf16) : tensor<4xbf16>
  return %y : tensor<4xbf16>
}

// -----

// A view of an input, the type that is asked for, and a module that is excepted.
// CHECK-LABEL: @left_alone
// CHECK-NOT:   f32
builtin.module attributes {torchdown.dtype = "f16", torchdown.except_scopes = ["head"]} {
  func.func @left_alone(%x: tensor<2x2xbf16>, %y: tensor<4xf16>) {
    %a = aten.t(%x) : tensor<2x2xbf16>
    %b = aten.exp(%y) : tensor<4xf16>
    %c = aten.exp(%x) {scope = "Net/Head[head]"} : tensor<2x2xbf16>
    return
  }
}
