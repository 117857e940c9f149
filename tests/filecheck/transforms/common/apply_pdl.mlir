// RUN: torchdown-opt %s --split-input-file --verify-diagnostics --print-debuginfo -p apply-pdl | filecheck %s

// x * sigmoid(x) becomes one op, with the scope and location of the product.
// CHECK-LABEL: @swish
// CHECK:       aten.silu(%x) {scope = "Net/Swish[act]"} : tensor<4xf32> loc("net.py":7:0)
// CHECK-NOT:   aten.mul
pdl.pattern @silu : benefit(1) {
  %type = pdl.type
  %x = pdl.operand
  %sigmoid = pdl.operation "aten.sigmoid"(%x : !pdl.value) -> (%type : !pdl.type)
  %gate = pdl.result 0 of %sigmoid
  %mul = pdl.operation "aten.mul.Tensor"(%x, %gate : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %mul {
    %silu = pdl.operation "aten.silu"(%x : !pdl.value) -> (%type : !pdl.type)
    pdl.replace %mul with %silu
  }
}
func.func @swish(%x: tensor<4xf32>) -> tensor<4xf32> {
  %gate = aten.sigmoid(%x) {scope = "Net/Swish[act]"} : tensor<4xf32>
  %y = aten.mul.Tensor(%x, %gate) {scope = "Net/Swish[act]"} : tensor<4xf32> loc("net.py":7:0)
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @gate_of_another_tensor
// CHECK:       aten.mul.Tensor(%x, %gate)
func.func @gate_of_another_tensor(%x: tensor<4xf32>, %z: tensor<4xf32>) -> tensor<4xf32> {
  %gate = aten.sigmoid(%z) : tensor<4xf32>
  %y = aten.mul.Tensor(%x, %gate) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// The higher benefit wins, and each op of a chain inherits from the op that the chain replaces.
// CHECK-LABEL: @chain
// CHECK-NEXT:  %[[NEGATED:.*]] = aten.neg(%x) {scope = "Net/ReLU[act]"}
// CHECK-NEXT:  %[[Y:.*]] = aten.abs(%[[NEGATED]]) {scope = "Net/ReLU[act]"}
// CHECK-NEXT:  aten.exp(%[[Y]]) {scope = "Net"}
pdl.pattern : benefit(1) {
  %type = pdl.type
  %x = pdl.operand
  %relu = pdl.operation "aten.relu"(%x : !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %relu {
    pdl.replace %relu with (%x : !pdl.value)
  }
}
pdl.pattern : benefit(2) {
  %type = pdl.type
  %x = pdl.operand
  %relu = pdl.operation "aten.relu"(%x : !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %relu {
    %neg = pdl.operation "aten.neg"(%x : !pdl.value) -> (%type : !pdl.type)
    %negated = pdl.result 0 of %neg
    %abs = pdl.operation "aten.abs"(%negated : !pdl.value) -> (%type : !pdl.type)
    pdl.replace %relu with %abs
  }
}
func.func @chain(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = aten.relu(%x) {scope = "Net/ReLU[act]"} : tensor<4xf32>
  %y = aten.exp(%a) {scope = "Net"} : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK: aten.relu: again matches again and again, without end
pdl.pattern @again : benefit(1) {
  %type = pdl.type
  %x = pdl.operand
  %relu = pdl.operation "aten.relu"(%x : !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %relu {
    %same = pdl.operation "aten.relu"(%x : !pdl.value) -> (%type : !pdl.type)
    pdl.replace %relu with %same
  }
}
func.func @endless(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.relu(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK: pdl.operation: there is no op aten.tanhh
pdl.pattern @misspelt : benefit(1) {
  %type = pdl.type
  %x = pdl.operand
  %relu = pdl.operation "aten.relu"(%x : !pdl.value) -> (%type : !pdl.type)
  pdl.rewrite %relu {
    %new = pdl.operation "aten.tanhh"(%x : !pdl.value) -> (%type : !pdl.type)
    pdl.replace %relu with %new
  }
}
func.func @unknown_op(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = aten.relu(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// CHECK: there is no pdl.pattern in the IR; give a pdl-file
func.func @no_patterns() {
  return
}
