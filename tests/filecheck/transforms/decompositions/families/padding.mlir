// RUN: torchdown-opt %s -p 'decompose{core=true}' --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @constant(
// CHECK:       %[[PAD:.*]] = prim.constant [1, 2] :
// CHECK:       %y = aten.constant_pad_nd(%x, %[[PAD]]) : tensor<1x2x7xf32>
func.func @constant(%x: tensor<1x2x4xf32>) -> tensor<1x2x7xf32> {
  %pad = prim.constant [1, 2] : !prim.list<!prim.int>
  %mode = prim.constant "constant" : !prim.str
  %y = aten.pad(%x, %pad, %mode) : tensor<1x2x7xf32>
  return %y : tensor<1x2x7xf32>
}

// CHECK-LABEL: @reflect(
// CHECK:       %[[PADDING:.*]] = prim.constant [1, 2] :
// CHECK:       %y = aten.reflection_pad1d(%x, %[[PADDING]]) : tensor<1x2x7xf32>
func.func @reflect(%x: tensor<1x2x4xf32>) -> tensor<1x2x7xf32> {
  %pad = prim.constant [1, 2] : !prim.list<!prim.int>
  %mode = prim.constant "reflect" : !prim.str
  %y = aten.pad(%x, %pad, %mode) : tensor<1x2x7xf32>
  return %y : tensor<1x2x7xf32>
}

// CHECK-LABEL: @replicate(
// CHECK:       %[[MINUS_TWO:.*]] = prim.constant -2 :
// CHECK:       %[[UNSQUEEZED:.*]] = aten.unsqueeze(%x, %[[MINUS_TWO]])
// CHECK:       %[[PADDING:.*]] = prim.constant [1, 2, 0, 0] :
// CHECK:       %[[REPLICATION_PAD2D:.*]] = aten.replication_pad2d(%[[UNSQUEEZED]], %[[PADDING]])
// CHECK:       %y = aten.squeeze.dim(%[[REPLICATION_PAD2D]], %[[MINUS_TWO]]) : tensor<1x2x7xf32>
func.func @replicate(%x: tensor<1x2x4xf32>) -> tensor<1x2x7xf32> {
  %pad = prim.constant [1, 2] : !prim.list<!prim.int>
  %mode = prim.constant "replicate" : !prim.str
  %y = aten.pad(%x, %pad, %mode) : tensor<1x2x7xf32>
  return %y : tensor<1x2x7xf32>
}

// CHECK-LABEL: @circular(
// CHECK:       %[[ZERO:.*]] = prim.constant 0 :
// CHECK:       %[[TWO:.*]] = prim.constant 2 :
// CHECK:       %[[MINUS_ONE:.*]] = prim.constant -1 :
// CHECK:       %[[SLICE:.*]] = aten.slice.Tensor(%x, %[[TWO]], %[[MINUS_ONE]])
// CHECK:       %[[SLICE2:.*]] = aten.slice.Tensor(%x, %[[TWO]], %[[ZERO]], %[[TWO]])
// CHECK:       %[[LIST:.*]] = prim.list(%[[SLICE]], %x, %[[SLICE2]])
// CHECK:       %y = aten.cat(%[[LIST]], %[[TWO]]) : tensor<1x2x7xf32>
func.func @circular(%x: tensor<1x2x4xf32>) -> tensor<1x2x7xf32> {
  %pad = prim.constant [1, 2] : !prim.list<!prim.int>
  %mode = prim.constant "circular" : !prim.str
  %y = aten.pad(%x, %pad, %mode) : tensor<1x2x7xf32>
  return %y : tensor<1x2x7xf32>
}

// -----

func.func @unknown_mode(%x: tensor<2x3xf32>) -> !prim.tensor {
  %pad = prim.constant [1, 1] : !prim.list<!prim.int>
  %mode = prim.constant "wrap" : !prim.str
  // expected-error @+1 {{is not a mode of padding}}
  %y = aten.pad(%x, %pad, %mode) : !prim.tensor
  return %y : !prim.tensor
}

func.func @odd_amounts(%x: tensor<2x3xf32>) -> !prim.tensor {
  %pad = prim.constant [1, 1, 1] : !prim.list<!prim.int>
  %mode = prim.constant "reflect" : !prim.str
  // expected-error @+1 {{3 amounts of padding do not fit}}
  %y = aten.pad(%x, %pad, %mode) : !prim.tensor
  return %y : !prim.tensor
}
