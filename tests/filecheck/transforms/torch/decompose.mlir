// RUN: torchdown-opt %s -p 'decompose{ops=silu,softmax,transpose,unbind}' --split-input-file --verify-diagnostics | filecheck %s

// The op that is named becomes simpler ops, with its scope. Other composite ops stay.
// CHECK-LABEL: @named(
// CHECK-NEXT:  %[[GATE:.*]] = aten.sigmoid(%x) {scope = "Net/SiLU[act]"}
// CHECK-NEXT:  %hidden = aten.mul.Tensor(%x, %[[GATE]]) {scope = "Net/SiLU[act]"}
// CHECK-NEXT:  %y = aten.hardswish(%hidden)
func.func @named(%x: tensor<4xf32>) -> tensor<4xf32> {
  %hidden = aten.silu(%x) {scope = "Net/SiLU[act]"} : tensor<4xf32>
  %y = aten.hardswish(%hidden) {scope = "Net"} : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// A name also stands for the kernel behind it, here `_softmax`. Sizes keep their symbols.
// CHECK-LABEL: @kernel(
// CHECK-NOT:   softmax
// CHECK:       aten.amax({{.*}}) : tensor<?x1xf32, ["n", ""]>
// CHECK:       %y = aten.div.Tensor({{.*}}) : tensor<?x4xf32, ["n", ""]>
func.func @kernel(%x: tensor<?x4xf32, ["n", ""]>) -> tensor<?x4xf32, ["n", ""]> {
  %dim = prim.constant 1 : !prim.int
  %y = aten.softmax.int(%x, %dim) : tensor<?x4xf32, ["n", ""]>
  return %y : tensor<?x4xf32, ["n", ""]>
}

// -----

// CHECK-LABEL: @in_a_branch(
// CHECK:       prim.if
// CHECK-NEXT:  aten.sigmoid(%x)
func.func @in_a_branch(%flag: !prim.bool, %x: tensor<4xf32>) -> tensor<4xf32> {
  %y = prim.if(%flag) ({
    %active = aten.silu(%x) : tensor<4xf32>
    prim.yield(%active)
  }, {
    prim.yield(%x)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// Writes become values first, so the form in place is decomposed too.
// CHECK-LABEL: @in_place(
// CHECK:       %[[GATE:.*]] = aten.sigmoid(%copy)
// CHECK-NEXT:  %[[NEW:.*]] = aten.mul.Tensor(%copy, %[[GATE]])
// CHECK-NEXT:  return %[[NEW]]
func.func @in_place(%x: tensor<4xf32>) -> tensor<4xf32> {
  %copy = aten.neg(%x) : tensor<4xf32>
  %same = aten.silu_(%copy) : tensor<4xf32>
  return %copy : tensor<4xf32>
}

// -----

// A list that is only unpacked is never made.
// CHECK-LABEL: @unpacked(
// CHECK:       %top = aten.select.int(%x,
// CHECK:       %bottom = aten.select.int(%x,
// CHECK-NEXT:  return %top, %bottom
func.func @unpacked(%x: tensor<2x3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %rows = aten.unbind.int(%x) : !prim.list<tensor<3xf32>>
  %top, %bottom = prim.unpack(%rows) : tensor<3xf32>, tensor<3xf32>
  return %top, %bottom : tensor<3xf32>, tensor<3xf32>
}

// -----

// No op may learn how a new tensor lies in memory.
func.func @reads_memory(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %two = prim.constant [2] : !prim.list<!prim.int>
  %turned = aten.transpose.int(%x, %zero, %one) : tensor<3x2xf32>
  %sums = aten.cumsum(%turned, %zero) : tensor<3x2xf32>
  // expected-error @+1 {{depends on how its input lies in memory}}
  %y = aten.as_strided(%sums, %two, %two) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// An op that is named and cannot be decomposed is reported.
func.func @refused(%x: tensor<4xcomplex<f32>>, %open: tensor<*xf32>) -> (!prim.tensor, !prim.tensor) {
  %zero = prim.constant 0 : !prim.int
  // expected-error @+1 {{has no decomposition for complex numbers}}
  %y = aten.silu(%x) : !prim.tensor
  // expected-error @+1 {{rank}}
  %z = aten.transpose.int(%open, %zero, %zero) : !prim.tensor
  return %y, %z : !prim.tensor, !prim.tensor
}
