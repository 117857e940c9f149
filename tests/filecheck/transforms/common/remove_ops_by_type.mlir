// RUN: torchdown-opt --split-input-file %s -p 'remove-ops-by-type{types=Dropout,"caffe2.Copy",Add,If,"aten.dropout","aten.sum","onnx.Identity","ns::probe"}' 2>%t | filecheck %s
// RUN: filecheck %s --check-prefix=WARN --input-file=%t
// RUN: torchdown-opt --split-input-file %s --remove-ops onnx.Identity -p 'remove-ops-by-type{scope="body"}' | filecheck %s --check-prefix=SCOPED

// A chain of two types, with an in-place op and a reader in its middle. The output keeps its name.
// CHECK-LABEL: @chain
// CHECK-SAME:  outputs = ["y", "z"]
// CHECK-NEXT:  %a = caffe2.Relu(%x)
// CHECK-NEXT:  %z = caffe2.Sin(%a)
// CHECK-NEXT:  return %a, %z
// WARN: there is no operator aten.dropout to remove
func.func @chain() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y", "z"]} {
  caffe2.Relu ["x"] -> ["a"]
  caffe2.Dropout ["a"] -> ["b", "mask"]
  caffe2.Dropout ["b"] -> ["b"]
  caffe2.Sin ["b"] -> ["z"]
  caffe2.Copy ["b"] -> ["y"]
  return
}

// -----

// The reader gets what the source held when it was copied. The init net is left alone.
// CHECK-LABEL: @init
// CHECK:       caffe2.Copy
// CHECK-LABEL: @overwritten
// CHECK-NEXT:  %[[NEW:.*]] = caffe2.Sin(%x)
// CHECK-NEXT:  %y = caffe2.Sub(%x, %[[NEW]])
func.func @init() attributes {caffe2.form = "blobs"} {
  caffe2.ConstantFill [] -> ["v"]
  caffe2.Copy ["v"] -> ["w"]
  return
}
func.func @overwritten() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
  caffe2.Copy ["x"] -> ["old"]
  caffe2.Sin ["x"] -> ["x"]
  caffe2.Sub ["old", "x"] -> ["y"]
  return
}

// -----

// CHECK-LABEL: @subnet
// CHECK-NEXT:  caffe2.If(%c, %x, %y)
// CHECK-NEXT:  ^{{.*}}(%[[X:[^:]*]]: !caffe2.blob, %{{.*}}: !caffe2.blob):
// CHECK-NEXT:    caffe2.yield(%[[X]])
// WARN: caffe2.If: is not removed, since it is control flow
func.func @subnet() attributes {caffe2.form = "blobs", external_input = ["c", "x", "y"], external_output = ["y"]} {
  caffe2.If ["c"] -> [] {caffe2.nets = ["then_net"]} ({
    caffe2.Dropout ["x"] -> ["y"]
    caffe2.yield()
  })
  return
}

// -----

// CHECK-LABEL: @stays
// CHECK-NEXT:  caffe2.Dropout(%x)
// CHECK-NEXT:  caffe2.Add(%y, %mask)
// CHECK-NEXT:  caffe2.Copy()
// WARN: caffe2.Dropout: is not removed, since its output number 2 is used
// WARN: caffe2.Add: is not removed, since it has 2 inputs
// WARN: caffe2.Copy: is not removed, since it has no input
func.func @stays() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["sum", "z"]} {
  caffe2.Dropout ["x"] -> ["y", "mask"]
  caffe2.Add ["y", "mask"] -> ["sum"]
  caffe2.Copy [] -> ["z"]
  return
}

// -----

// CHECK-LABEL: @torch
// CHECK-NOT:   aten.dropout
// CHECK-NOT:   ns::probe
// CHECK:       %total = aten.sum.dim_IntList(%x, %dims)
// WARN: aten.sum.dim_IntList: is not removed, since it turns f32[2,3] into f32[3]
func.func @torch(%x: tensor<2x3xf32>, %p: !prim.float, %train: !prim.bool) -> tensor<3xf32> {
  %dims = prim.constant [0] : !prim.list<!prim.int>
  %y = aten.dropout(%x, %p, %train) : tensor<2x3xf32>
  %z = prim.custom(%p, %y) {operator = "ns::probe"} : !prim.tensor
  %total = aten.sum.dim_IntList(%z, %dims) : tensor<3xf32>
  return %total : tensor<3xf32>
}

// -----

// CHECK-LABEL: @onnx
// CHECK-NEXT:  return %x
// SCOPED-LABEL: @onnx
// SCOPED-NEXT:  %b = onnx.Identity(%x) {scope = "Net/Block[body2]"}
// SCOPED-NEXT:  return %b
func.func @onnx(%x: tensor<2xf32>) -> tensor<2xf32> {
  %a = onnx.Identity(%x) {scope = "Net/Block[body]/Identity[0]"} : tensor<2xf32>
  %b = onnx.Identity(%a) {scope = "Net/Block[body2]"} : tensor<2xf32>
  return %b : tensor<2xf32>
}
