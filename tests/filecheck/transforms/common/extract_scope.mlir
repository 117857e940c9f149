// RUN: torchdown-opt %s --split-input-file -p 'extract-scope{scope="layer.1"}' | filecheck %s
// RUN: not torchdown-opt %s --split-input-file -p 'extract-scope{scope="layer.2"}' 2>&1 | filecheck %s --check-prefix=UNKNOWN

// UNKNOWN: no module called 'layer.2' computes anything; among those that do are {{.*}}layer.1

// What enters is an input, what leaves is an output, and a weight stays a weight. layer.10 is another module.
// CHECK:      @main({{.*}}) -> (tensor<2xf32>, tensor<2xf32>)
// CHECK-SAME: inputs = ["input", "mask"], outputs = ["output_0", "output_1"]
// CHECK-NEXT: %w = prim.constant {{.*}}name = "layer.1.weight"
// CHECK-NEXT: %b = aten.mul.Tensor(%{{.*}}, %w)
// CHECK-NEXT: %c = aten.add.Tensor(%b, %{{.*}})
// CHECK-NEXT: %d = aten.relu(%c)
// CHECK-NEXT: func.return %b, %d
func.func @main(%x: tensor<2xf32>, %mask: tensor<2xf32>) -> tensor<2xf32> {
  %w = prim.constant #prim.dense<f32[2] [1.0, 2.0]> {name = "layer.1.weight"} : tensor<2xf32>
  %a = aten.sin(%x) {scope = "Net/Layer[layer.0]"} : tensor<2xf32>
  %b = aten.mul.Tensor(%a, %w) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  %c = aten.add.Tensor(%b, %mask) {scope = "Net/Layer[layer.1]"} : tensor<2xf32>
  %d = aten.relu(%c) {scope = "Net/Layer[layer.1]/ReLU[act]"} : tensor<2xf32>
  %y = aten.add.Tensor(%b, %d) {scope = "Net/Layer[layer.10]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// A size that an input has is read off that input. Another number enters as a tensor.
// CHECK:      @main(%[[A:.*]]: tensor<?xf32, ["n"]>, %[[M:.*]]: tensor<i64>)
// CHECK:      %[[N:.*]] = aten.size.int(%[[A]],
// CHECK-NEXT: %b = aten.mul.Scalar(%[[A]], %[[N]])
// CHECK-NEXT: %[[NUMBER:.*]] = aten.Int.Tensor(%[[M]])
// CHECK-NEXT: aten.mul.Scalar(%b, %[[NUMBER]])
func.func @main(%x: tensor<?xf32, ["n"]>, %z: tensor<?xf32, ["m"]>) -> tensor<?xf32, ["n"]> {
  %zero = prim.constant 0 : !prim.int
  %n = aten.size.int(%x, %zero) {scope = "Net"} : !prim.int
  %m = aten.size.int(%z, %zero) {scope = "Net"} : !prim.int
  %a = aten.sin(%x) {scope = "Net"} : tensor<?xf32, ["n"]>
  %b = aten.mul.Scalar(%a, %n) {scope = "Net/Layer[layer.1]"} : tensor<?xf32, ["n"]>
  %y = aten.mul.Scalar(%b, %m) {scope = "Net/Layer[layer.1]"} : tensor<?xf32, ["n"]>
  return %y : tensor<?xf32, ["n"]>
}

// -----

// A view that is written leaves as itself, and the written input as `input.next`. Another module's write stays out.
// CHECK:      @main(%[[A:.*]]: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>)
// CHECK-SAME: inputs = ["input"], outputs = ["output", "input.next"]
// CHECK-NEXT: %v = aten.t(%[[A]])
// CHECK-NEXT: aten.relu_(%v)
// CHECK-NEXT: func.return %v, %[[A]]
func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %a = aten.sin(%x) {scope = "Net"} : tensor<2x2xf32>
  %v = aten.t(%a) {scope = "Net/Layer[layer.1]"} : tensor<2x2xf32>
  %w = aten.relu_(%v) {scope = "Net/Layer[layer.1]"} : tensor<2x2xf32>
  %y = aten.neg_(%w) {scope = "Net"} : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
