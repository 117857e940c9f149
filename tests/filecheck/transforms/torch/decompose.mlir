// RUN: torchdown-opt %s -p 'decompose{ops=diff}' | filecheck %s

// The op that is named becomes simpler ops, with its scope. Other composite ops stay.
func.func @named(%x: tensor<5xf32>) -> tensor<4xf32> {
  // CHECK:      %[[BEFORE:.*]] = aten.slice.Tensor(%x, {{.*}}scope = "Net/Step[step]"
  // CHECK:      %[[AFTER:.*]] = aten.slice.Tensor(%x, {{.*}}scope = "Net/Step[step]"
  // CHECK-NEXT: %steps = aten.sub.Tensor(%[[AFTER]], %[[BEFORE]]) {scope = "Net/Step[step]"}
  // CHECK-NEXT: aten.silu(%steps)
  %steps = aten.diff(%x) {scope = "Net/Step[step]"} : tensor<4xf32>
  %y = aten.silu(%steps) {scope = "Net"} : tensor<4xf32>
  return %y : tensor<4xf32>
}
