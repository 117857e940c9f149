// RUN: ROUNDTRIP
// RUN: GENERIC_ROUNDTRIP

// CHECK-LABEL: @literals
func.func @literals() {
  // CHECK-NEXT: prim.constant -inf : !prim.float
  %low = prim.constant -inf : !prim.float
  // CHECK-NEXT: prim.constant nan : !prim.float
  %nan = prim.constant nan : !prim.float
  // CHECK-NEXT: prim.constant [-0.0, 1.0e+300] : !prim.list<!prim.float>
  %floats = prim.constant [-0.0, 1.0e+300] : !prim.list<!prim.float>
  // CHECK-NEXT: prim.constant true : !prim.bool
  %yes = prim.constant true : !prim.bool
  // CHECK-NEXT: prim.constant none : !prim.none
  %none = prim.constant none : !prim.none
  // CHECK-NEXT: prim.constant "\E5\90\8D \22\0A" : !prim.str
  %text = prim.constant "名 \"\n" : !prim.str
  // CHECK-NEXT: prim.constant [1.0, -2.0] : !prim.complex
  %complex = prim.constant [1.0, -2.0] : !prim.complex
  // A reference is not read until the weight is needed, so any file beside this one will do.
  // CHECK-NEXT: #prim.weight<f32[2,3] "{{.*}}roundtrip.mlir" offset 64 size 96 crc 0x0000beef deflated start 4 strides [1,2]>
  %w = prim.constant #prim.weight<f32[2,3] "roundtrip.mlir" offset 64 size 96 crc 0xbeef deflated start 4 strides [1,2]> : tensor<2x3xf32>
  return
}

// -----

// CHECK-LABEL: @operators
func.func @operators(%x: !prim.tensor, %n: !prim.int) -> !prim.tensor {
  // CHECK-NEXT: %sum = aten.add_.Tensor(%x, %x) {scope = "Net/Block[a%2Fb]"} : !prim.tensor loc("m\C3\A9.py":3:0)
  %sum = aten.add_.Tensor(%x, %x) {scope = "Net/Block[a%2Fb]"} : !prim.tensor loc("mé.py":3:0)
  // CHECK-NEXT: aten.__and__.Tensor(%x, %sum)
  %both = aten.__and__.Tensor(%x, %sum) : !prim.tensor
  // CHECK-NEXT: %values, %indices = aten.max.dim(%x, %n) : tensor<*xf32>, tensor<?xi64>
  %values, %indices = aten.max.dim(%x, %n) : tensor<*xf32>, tensor<?xi64>
  return %sum : !prim.tensor
}

// -----

// CHECK-LABEL: @structure
func.func @structure(%self: !prim.module<"my.Net">, %go: !prim.bool, %n: !prim.int) {
  // CHECK-NEXT: prim.get_attr(%self) {name = "table"} : !prim.dict<!prim.str, !prim.optional<!prim.tensor>>
  %table = prim.get_attr(%self) {name = "table"} : !prim.dict<!prim.str, !prim.optional<!prim.tensor>>
  // CHECK-NEXT: prim.tuple(%n, %go) : !prim.tuple<"size": !prim.int, "ok": !prim.bool>
  %pair = prim.tuple(%n, %go) : !prim.tuple<"size": !prim.int, "ok": !prim.bool>
  // CHECK-NEXT: prim.loop(%n, %go, %n) ({
  // CHECK:        %next = prim.if(%go) ({
  // CHECK-NEXT:     prim.yield(%trip)
  // CHECK:        prim.yield(%go, %next)
  %last = prim.loop(%n, %go, %n) ({
  ^body(%trip: !prim.int, %carried: !prim.int):
    %next = prim.if(%go) ({ prim.yield(%trip) }, { prim.yield(%carried) }) : !prim.int
    prim.yield(%go, %next)
  }) : !prim.int
  return
}
