// RUN: torchdown-opt %s -p decompose --print-debuginfo | filecheck %s --check-prefix=FAR
// RUN: torchdown-opt %s -p 'decompose{core=true keep=cumprod,"demo::op","aten.linear"}' | filecheck %s --check-prefix=KEEP
// RUN: torchdown-opt %s -p 'decompose{core=true scope=head}' | filecheck %s --check-prefix=SCOPE
// RUN: torchdown-opt %s -p 'decompose{core=true}' --verify-diagnostics | filecheck %s --check-prefix=CORE
// RUN: torchdown-opt %s -p 'decompose{ops=lineer,relu keep=gellu scope=tail}' --verify-diagnostics | filecheck %s --check-prefix=WRONG

func.func @main(%x: tensor<2x4xf32>, %weight: tensor<4x4xf32>) -> tensor<2x4xf32> {
  %dim = prim.constant 1 : !prim.int
  %hidden = aten.linear(%x, %weight) {scope = "Net/Linear[body]"} : tensor<2x4xf32> loc("net.py":7:0)
  %running = aten.cumprod(%hidden, %dim) {scope = "Net"} : tensor<2x4xf32>
  %foreign = prim.custom(%running) {operator = "demo::op", scope = "Net"} : tensor<2x4xf32>
  %y = aten.silu(%foreign) {scope = "Net/SiLU[head]"} : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// Without options, what has no decomposition stays. New ops have the location of the old one.
// FAR:      aten.permute(%weight, {{.*}} loc("net.py":7:0)
// FAR-NEXT: %hidden = aten.mm(%x, {{.*}} loc("net.py":7:0)
// FAR-NEXT: aten.cumprod
// FAR-NEXT: prim.custom
// FAR-NEXT: aten.sigmoid

// KEEP: aten.linear
// KEEP: aten.sigmoid

// SCOPE: aten.linear
// SCOPE: aten.sigmoid

// CORE-DAG: aten.cumprod: has no decomposition
// CORE-DAG: demo::op has no decomposition

// WRONG-DAG: there is no operator lineer
// WRONG-DAG: relu has no decomposition
// WRONG-DAG: there is no operator gellu
// WRONG-DAG: no op lies in tail
