// RUN: torchdown-opt %s --split-input-file --verify-diagnostics --print-debuginfo | filecheck %s

// Aliases before and after their use. A range is read as its start, and metadata is dropped.
// CHECK:      @main(%arg0: !prim.tensor loc("x"))
// CHECK-NEXT:   aten.relu{{.*}} loc("a.py":1:2)
// CHECK-NEXT:   aten.sin{{.*}} loc(callsite("inner"("b.py":3:4) at "a.py":1:2))
// CHECK-NEXT:   aten.cos{{.*}} loc(fused["b.py":3:4, "c.py":5:6, "d.py":7:0])
#loc = loc("x")
module {
  func.func @main(%arg0: !prim.tensor loc(#loc)) {
    %0 = "aten.relu"(%arg0) : (!prim.tensor) -> !prim.tensor loc(#loc1)
    %1 = "aten.sin"(%0) : (!prim.tensor) -> !prim.tensor loc(#loc4)
    %2 = "aten.cos"(%1) : (!prim.tensor) -> !prim.tensor loc(#loc5)
    return loc(unknown)
  } loc(#loc1)
} loc(#loc1)
#loc1 = loc("a.py":1:2)
#loc2 = loc("b.py":3:4 to 5:6)
#loc3 = loc("inner"(#loc2))
#loc4 = loc(callsite(#loc3 at #loc1))
#loc5 = loc(fused<"cse">[#loc2, "c.py":5:6 to :9, "d.py":7])

// -----

// A message gives the innermost line.
func.func @main(%x: tensor<2xf32>) {
  // expected-error @+1 {{at b.py:3}}
  %y = aten.relu(%x) : tensor<3xf32> loc(callsite(fused["name", "inner"("b.py":3:4)] at "a.py":1:2))
  return
}

// -----

func.func @main() {
  return loc(#lost) // expected-error {{the location #lost is never defined}}
}

// -----

func.func @main() {
  return loc(#circle)
}
#circle = loc("name"(#circle)) // expected-error {{the location #circle is defined by itself}}

// -----

// Floats as MLIR spells them.
// CHECK: prim.constant [-inf, nan, -0.0, 5.0e-324, 16777216.0, 1.2345678901234568e+17]
"prim.constant"() {value = [0xFFF0000000000000 : f64, 0x7FF8000000000000 : f64, -0.000000e+00, 4.940660e-324,
  0x4170000000000000 : f64, 1.2345678901234568E+17]} : () -> !prim.list<!prim.float>
