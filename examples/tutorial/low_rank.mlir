// RUN: torchdown-opt %s --plugin %S/low_rank.py -p 'low-rank{rank=1 scopes="wide"}' --check | filecheck %s

// The weight has rank 1, so --check finds no change. The second layer lies outside the scope.
// CHECK:      %[[THIN:.*]] = aten.linear(%x, %{{.*}}) {scope = "Net/Linear[wide]"} : tensor<4x1xf32>
// CHECK-NEXT: %[[NONE:.*]] = prim.constant none
// CHECK-NEXT: %a = aten.linear(%[[THIN]], %{{.*}}) {scope = "Net/Linear[wide]"} : tensor<4x3xf32>
// CHECK-NEXT: %y = aten.linear(%a, %w)
func.func @main(%x: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %w = prim.constant #prim.dense<f32[3,3] [1.0, 2.0, 3.0, 2.0, 4.0, 6.0, 3.0, 6.0, 9.0]> : tensor<3x3xf32>
  %a = aten.linear(%x, %w) {scope = "Net/Linear[wide]"} : tensor<4x3xf32>
  %y = aten.linear(%a, %w) {scope = "Net/Linear[head]"} : tensor<4x3xf32>
  return %y : tensor<4x3xf32>
}
