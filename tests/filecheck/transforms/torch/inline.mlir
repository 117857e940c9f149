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
// CHECK-LABEL: @main(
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

func.func @main(%x: !prim.tensor) -> !prim.tensor {
  // expected-error @below {{calls are recursive}}
  %y = prim.call(%x) {callee = "main"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @main(%x: !prim.tensor) -> !prim.tensor {
  // expected-error @below {{no function missing takes these arguments}}
  %y = prim.call(%x) {callee = "missing"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Behind an interface stands the class of the module that was saved there.
// CHECK-LABEL: @main(
func.func @main(%x: !prim.tensor) -> !prim.tensor {
  %squash = prim.object() : !prim.module<"Squash">
  %self = prim.object(%squash) {fields = ["layer"]} : !prim.module<"Net">
  prim.loaded(%self)
  %layer = prim.get_attr(%self) {name = "layer"} : !prim.module<"Layer">
  // CHECK:      aten.tanh(%x) {scope = "Net/Squash[layer]"}
  %y = prim.call_method(%layer, %x) {method = "forward"} : !prim.tensor
  return %y : !prim.tensor
}
func.func @Squash.forward(%self: !prim.module<"Squash">, %x: !prim.tensor) -> !prim.tensor {
  %y = aten.tanh(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @main(%x: !prim.tensor) -> !prim.tensor {
  %squash = prim.object() : !prim.module<"Squash">
  %other = prim.object() : !prim.module<"Other">
  %self = prim.object(%squash) {fields = ["layer"]} : !prim.module<"Net">
  prim.loaded(%self)
  // expected-error @below {{which class stands behind a module interface is not known}}
  prim.set_attr(%self, %other) {name = "layer"}
  %layer = prim.get_attr(%self) {name = "layer"} : !prim.module<"Layer">
  %y = prim.call_method(%layer, %x) {method = "forward"} : !prim.tensor
  return %y : !prim.tensor
}
func.func @Squash.forward(%self: !prim.module<"Squash">, %x: !prim.tensor) -> !prim.tensor {
  return %x : !prim.tensor
}

// -----

// Scopes nest, each with the path from its parent. A callee's loop is copied with the arguments of its body.
// CHECK-LABEL: @main(
func.func @main(%net: !prim.module<"Net">, %x: !prim.tensor, %n: !prim.int) -> !prim.tensor {
  %block = prim.get_attr(%net) {name = "block"} : !prim.module<"Block">
  // CHECK:      prim.loop(%n, %true, %x)
  // CHECK-NEXT: ^bb0(%i: {{.*}}, %last: !prim.tensor
  // CHECK-NEXT: %[[NEXT:.*]] = aten.neg(%last) {scope = "Net/Block[block]/Negate[inner]"}
  // CHECK-NEXT: prim.yield(%true, %[[NEXT]]) {scope = "Net/Block[block]"}
  %y = prim.call_method(%block, %x, %n) {method = "forward"} : !prim.tensor
  return %y : !prim.tensor
}
func.func @Block.forward(%self: !prim.module<"Block">, %x: !prim.tensor, %n: !prim.int) -> !prim.tensor {
  %true = prim.constant true : !prim.bool
  %inner = prim.get_attr(%self) {name = "inner"} : !prim.module<"Negate">
  %y = prim.loop(%n, %true, %x) ({
  ^body(%i: !prim.int, %last: !prim.tensor):
    %next = prim.call_method(%inner, %last) {method = "forward"} : !prim.tensor
    prim.yield(%true, %next)
  }) : !prim.tensor
  return %y : !prim.tensor
}
func.func @Negate.forward(%self: !prim.module<"Negate">, %x: !prim.tensor) -> !prim.tensor {
  %y = aten.neg(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// The method of a plain object opens no scope.
// CHECK-LABEL: @main(
func.func @main(%net: !prim.module<"Net">, %x: !prim.tensor) -> !prim.tensor {
  %helper = prim.get_attr(%net) {name = "helper"} : !prim.object<"Helper">
  // CHECK:      aten.neg(%x) {scope = "Net"}
  %y = prim.call_method(%helper, %x) {method = "negate"} : !prim.tensor
  return %y : !prim.tensor
}
func.func @Helper.negate(%self: !prim.object<"Helper">, %x: !prim.tensor) -> !prim.tensor {
  %y = aten.neg(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Which class a run-time choice of modules has is not known.
func.func @main(%net: !prim.module<"Net">, %x: !prim.tensor, %flag: !prim.bool) -> !prim.tensor {
  %first = prim.get_attr(%net) {name = "first"} : !prim.module<"Layer">
  %second = prim.get_attr(%net) {name = "second"} : !prim.module<"Layer">
  %layer = prim.if(%flag) ({
    prim.yield(%first)
  }, {
    prim.yield(%second)
  }) : !prim.module<"Layer">
  // expected-error @below {{no function Layer.forward takes these arguments}}
  %y = prim.call_method(%layer, %x) {method = "forward"} : !prim.tensor
  return %y : !prim.tensor
}
