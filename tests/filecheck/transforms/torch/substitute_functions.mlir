// RUN: torchdown-opt %s --split-input-file -p substitute-functions | filecheck %s

// Each overload has a mangled name, and becomes the op that takes its types. The op keeps the call's scope.
// CHECK-LABEL: func.func @overloads
func.func @overloads(%x: !prim.tensor, %sizes: !prim.list<!prim.int>, %scale: !prim.float, %mode: !prim.str) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  // CHECK:      aten.__interpolate.size_list(%x, %sizes, %none, %mode, {{.*}}) {scope = "Net/Upsample[up]"}
  %y = prim.call(%x, %sizes, %none, %mode) {callee = "__torch__.torch.nn.functional.interpolate", scope = "Net/Upsample[up]"} : !prim.tensor
  // CHECK:      aten.__interpolate(%{{.*}}, %none, %scale, %mode, {{.*}}) : !prim.tensor
  // CHECK-NOT:  prim.call
  %z = prim.call(%y, %none, %scale, %mode) {callee = "__torch__.torch.nn.functional.___torch_mangle_12.interpolate"} : !prim.tensor
  func.return %z : !prim.tensor
}

// The callees stay as they are.
// CHECK:      func.func @__torch__.torch.nn.functional.interpolate
// CHECK-NEXT:   func.return %input
func.func @__torch__.torch.nn.functional.interpolate(%input: !prim.tensor, %size: !prim.optional<!prim.list<!prim.int>>, %scale: !prim.optional<!prim.float>, %mode: !prim.str) -> !prim.tensor attributes {inputs = ["input", "size", "scale_factor", "mode"]} {
  func.return %input : !prim.tensor
}
func.func @__torch__.torch.nn.functional.___torch_mangle_12.interpolate(%input: !prim.tensor, %size: !prim.optional<!prim.int>, %scale: !prim.optional<!prim.float>, %mode: !prim.str) -> !prim.tensor attributes {inputs = ["input", "size", "scale_factor", "mode"]} {
  func.return %input : !prim.tensor
}

// -----

// Calls in loops and branches are found. Arguments go by name, and those that a release lacked take their defaults.
// CHECK-LABEL: func.func @nested
func.func @nested(%x: !prim.tensor, %n: !prim.int, %flag: !prim.bool, %mode: !prim.str) -> !prim.tensor {
  // CHECK:      prim.loop
  // CHECK:      prim.if
  // CHECK-NEXT:   %[[SCALE:.*]] = prim.constant none
  // CHECK-NEXT:   %[[ALIGN:.*]] = prim.constant none
  // CHECK-NEXT:   %[[RECOMPUTE:.*]] = prim.constant none
  // CHECK-NEXT:   %[[ANTIALIAS:.*]] = prim.constant false
  // CHECK-NEXT:   %[[RESIZED:.*]] = aten.__interpolate(%carried, %n, %[[SCALE]], %mode, %[[ALIGN]], %[[RECOMPUTE]], %[[ANTIALIAS]])
  // CHECK-NEXT:   prim.yield(%[[RESIZED]])
  %y = prim.loop(%n, %flag, %x) ({
  ^body(%trip: !prim.int, %carried: !prim.tensor):
    %next = prim.if(%flag) ({
      %resized = prim.call(%mode, %carried, %n) {callee = "__torch__.torch.nn.functional.interpolate"} : !prim.tensor
      prim.yield(%resized)
    }, {
      prim.yield(%carried)
    }) : !prim.tensor
    prim.yield(%flag, %next)
  }) : !prim.tensor
  func.return %y : !prim.tensor
}
func.func @__torch__.torch.nn.functional.interpolate(%mode: !prim.str, %input: !prim.tensor, %size: !prim.int) -> !prim.tensor attributes {inputs = ["mode", "input", "size"]} {
  func.return %input : !prim.tensor
}

// -----

// Left alone: similar names, a parameter that the op lacks, and an argument that it cannot take.
// CHECK-LABEL: func.func @left_alone
func.func @left_alone(%x: !prim.tensor, %text: !prim.str) -> !prim.tensor {
  // CHECK-NEXT: %a = prim.call
  // CHECK-NEXT: %b = prim.call
  // CHECK-NEXT: %c = prim.call
  // CHECK-NEXT: %d = prim.call
  %a = prim.call(%x) {callee = "__torch__.mytorch.nn.functional.interpolate"} : !prim.tensor
  %b = prim.call(%a) {callee = "__torch__.torch.nn.functional.interpolate_signed"} : !prim.tensor
  %c = prim.call(%b, %text) {callee = "__torch__.torch.nn.functional.interpolate"} : !prim.tensor
  %d = prim.call(%c, %text) {callee = "__torch__.torch.nn.functional.___torch_mangle_0.interpolate"} : !prim.tensor
  func.return %d : !prim.tensor
}
func.func @__torch__.mytorch.nn.functional.interpolate(%input: !prim.tensor) -> !prim.tensor attributes {inputs = ["input"]} {
  func.return %input : !prim.tensor
}
func.func @__torch__.torch.nn.functional.interpolate_signed(%input: !prim.tensor) -> !prim.tensor attributes {inputs = ["input"]} {
  func.return %input : !prim.tensor
}
func.func @__torch__.torch.nn.functional.interpolate(%input: !prim.tensor, %border: !prim.str) -> !prim.tensor attributes {inputs = ["input", "border"]} {
  func.return %input : !prim.tensor
}
func.func @__torch__.torch.nn.functional.___torch_mangle_0.interpolate(%input: !prim.tensor, %size: !prim.str) -> !prim.tensor attributes {inputs = ["input", "size"]} {
  func.return %input : !prim.tensor
}

// -----

// Left alone too: a result that the op does not give.
// CHECK-LABEL: @other_result(
func.func @other_result(%x: !prim.tensor) -> !prim.str {
  // CHECK-NEXT: %word = prim.call
  %word = prim.call(%x) {callee = "__torch__.torch.nn.functional.interpolate"} : !prim.str
  return %word : !prim.str
}
func.func @__torch__.torch.nn.functional.interpolate(%input: !prim.tensor) -> !prim.str attributes {inputs = ["input"]} {
  %text = prim.constant "text" : !prim.str
  return %text : !prim.str
}
