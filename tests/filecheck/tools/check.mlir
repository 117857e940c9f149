// RUN: torchdown-opt %s --check -p to-onnx -o %t 2>&1 | filecheck %s --check-prefix RIGHT
// RUN: not torchdown-opt %s --check -p 'cse,remove-ops-by-type{types="aten.neg"},to-onnx' 2>&1 | filecheck %s --check-prefix WRONG
// RUN: torchdown-opt %s --check --tolerance 2.5 -p 'remove-ops-by-type{types="aten.neg"}' -o %t 2>&1 | filecheck %s --check-prefix ALLOWED
// RUN: not torchdown-opt %s --check -p remove-checks 2>&1 | filecheck %s --check-prefix UNGUARDED

func.func @main(%x: tensor<?xf32, ["n"]>) -> tensor<?xf32, ["n"]> {
  %zero = prim.constant 0 : !prim.int
  %most = prim.constant 100 : !prim.int
  %n = aten.size.int(%x, %zero) {scope = "Net"} : !prim.int
  %fits = aten.le.int(%n, %most) {scope = "Net"} : !prim.bool
  prim.check(%fits) {message = "too long", scope = "Net/Guard[guard]"}
  %a = aten.cos(%x) {scope = "Net/Wave[wave]"} : tensor<?xf32, ["n"]>
  %b = aten.neg(%a) {scope = "Net/Flip[flip]"} : tensor<?xf32, ["n"]>
  %y = aten.sin(%b) {scope = "Net/Wave[last]"} : tensor<?xf32, ["n"]>
  return %y : tensor<?xf32, ["n"]>
}

// RIGHT: the same on 9 samples and 1 that it rejects: {{.*}}convert-aten-to-onnx

// WRONG:      error: remove-ops-by-type changes the results, first in Net/Flip[flip]
// WRONG-NEXT: 'output' has a relative error of 2.0e+00
// WRONG-NOT:  func.func

// ALLOWED:      remove-ops-by-type: within 2.5
// ALLOWED:      module error in error out largest difference
// ALLOWED-NEXT: flip Flip 0 - -
// ALLOWED-NEXT: -> output 2.0e+00

// UNGUARDED:      error: remove-checks changes the results, first in Net/Guard[guard]
// UNGUARDED-NEXT: the program no longer fails a check ({{.*}}too long{{.*}}), on the generated inputs, n=101
