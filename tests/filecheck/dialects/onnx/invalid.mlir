// RUN: torchdown-opt %s --split-input-file --verify-diagnostics | filecheck %s

// CHECK: onnx.Add: does not verify: Add cannot have 1 inputs
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Add(%x) : tensor<2xf32>
  return
}

// -----

// CHECK: Relu cannot have 2 outputs
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y, %z = onnx.Relu(%x) : tensor<2xf32>, tensor<2xf32>
  return
}

// -----

// CHECK: Relu has no attribute 'alpha'
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Relu(%x) {alpha = 1.0} : tensor<2xf32>
  return
}

// -----

// CHECK: the attribute 'perm' must be of kind INTS
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Transpose(%x) {perm = [0.5]} : tensor<2xf32>
  return
}

// -----

// CHECK: Cast needs the attribute 'to'
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Cast(%x) : tensor<2xf32>
  return
}

// -----

// CHECK: ONNX has no type !prim.tensor
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Relu(%x) : !prim.tensor
  return
}

// -----

// CHECK: the value is not a tensor<2xf32>
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Constant #prim.dense<f32[1] [1.0]> : tensor<2xf32>
  return
}

// -----

// CHECK: expected 2 regions, found 1
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.If(%go) ({ onnx.Yield(%x) }) : tensor<2xf32>
  return
}

// -----

// CHECK: a branch takes no arguments, and yields one value per result
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.If(%go) ({ onnx.Yield(%x) }, { onnx.Yield(%x, %x) }) : tensor<2xf32>
  return
}

// -----

// CHECK: expected the string attribute 'onnx.domain'
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Custom(%x) {onnx.op_type = "Mine"} : tensor<2xf32>
  return
}

// -----

// CHECK: malformed scope "Net/Relu"
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Relu(%x) {scope = "Net/Relu"} : tensor<2xf32>
  return
}

// -----

// CHECK: malformed scope ""
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Relu(%x) {scope = ""} : tensor<2xf32>
  return
}

// -----

// CHECK: malformed scope 3
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = onnx.Relu(%x) {scope = 3} : tensor<2xf32>
  return
}

// -----

// CHECK: an operand is used before its definition
func.func @main(%x: tensor<2xf32>, %go: tensor<i1>) {
  %y = "onnx.Relu"(%y) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// CHECK: expected neither properties nor successors
func.func @main(%x: tensor<2xf32>) {
  %y = "onnx.Elu"(%x) <{alpha = 0.5 : f64}> : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// CHECK: a function is one block that ends in func.return
func.func @main(%x: tensor<2xf32>) {
  onnx.Yield(%x)
}

// -----

// CHECK: onnx.opset must be the number of an opset
builtin.module attributes {onnx.opset = -1} {}

// -----

// CHECK: func.return: does not verify: a part is missing or malformed: 'function_type'
"func.func"() <{sym_name = "main"}> ({ return }) : () -> ()
