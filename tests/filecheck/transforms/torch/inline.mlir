// RUN: torchdown-opt %s -p inline --split-input-file --verify-diagnostics --print-debuginfo | filecheck %s

// A call on another module opens a scope. A container that is never called is part of the attribute.
// CHECK-LABEL: @main
// CHECK:       %y = aten.relu(%x) {scope = "Net/Block[blocks.0]"} {{.*}}loc("block.py":3:0)
// CHECK:       aten.relu(%y) {scope = "Net/Block[blocks.1]"}
// Functions, and methods of the same module, open none. Code of PyTorch's takes the place of its call.
// CHECK:       aten.tanh({{.*}}) {scope = "Net"} {{.*}}loc("net.py":9:0)
// CHECK-NOT:   func.func @{{m\.|tanh}}
func.func @main(%net: !prim.module<"m.Net">, %x: !prim.tensor) -> !prim.tensor {
  %blocks = prim.get_attr(%net) {name = "blocks"} : !prim.module<"m.ModuleList">
  %first = prim.get_attr(%blocks) {name = "0"} : !prim.module<"m.___torch_mangle_1.Block">
  %second = prim.get_attr(%blocks) {name = "1"} : !prim.module<"m.___torch_mangle_1.Block">
  %a = prim.call_method(%first, %x) {method = "forward"} : !prim.tensor
  %b = prim.call_method(%second, %a) {method = "forward"} : !prim.tensor
  %c = prim.call_method(%net, %b) {method = "squash"} : !prim.tensor
  return %c : !prim.tensor
}
func.func @m.___torch_mangle_1.Block.forward(%self: !prim.module<"m.___torch_mangle_1.Block">, %x: !prim.tensor) -> !prim.tensor {
  %y = aten.relu(%x) : !prim.tensor loc("block.py":3:0)
  return %y : !prim.tensor
}
func.func @m.Net.squash(%self: !prim.module<"m.Net">, %x: !prim.tensor) -> !prim.tensor {
  %z = prim.call(%x) {callee = "tanh"} : !prim.tensor loc("net.py":9:0)
  return %z : !prim.tensor
}
func.func @tanh(%x: !prim.tensor) -> !prim.tensor {
  %z = aten.tanh(%x) : !prim.tensor loc("lib/torch/nn/functional.py":70:0)
  return %z : !prim.tensor
}

// -----

// Calls inside a branch are inlined too, and a scope that an op has already stays.
// CHECK:      prim.if
// CHECK-NEXT:   aten.neg(%x) {scope = "Net"}
// CHECK:        aten.abs(%x) {scope = "Other"}
func.func @main(%net: !prim.module<"Net">, %x: !prim.tensor, %flag: !prim.bool) -> !prim.tensor {
  %r = prim.if(%flag) ({
    %a = prim.call(%x) {callee = "negate"} : !prim.tensor
    prim.yield(%a)
  }, {
    %b = aten.abs(%x) {scope = "Other"} : !prim.tensor
    prim.yield(%b)
  }) : !prim.tensor
  return %r : !prim.tensor
}
func.func @negate(%x: !prim.tensor) -> !prim.tensor {
  %y = aten.neg(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK: calls are recursive
func.func @main(%x: !prim.tensor) -> !prim.tensor {
  %y = prim.call(%x) {callee = "main"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK: no function missing takes these arguments
func.func @main(%x: !prim.tensor) -> !prim.tensor {
  %y = prim.call(%x) {callee = "missing"} : !prim.tensor
  return %y : !prim.tensor
}
