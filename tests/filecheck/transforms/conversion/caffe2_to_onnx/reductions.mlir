// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// Unlike in PyTorch, the dimensions are kept by default.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[X]], %[[AXES]]) {keepdims = 1} : tensor<2x1xf32>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[L2:.*]] = onnx.ReduceL2(%[[X]], %[[AXES2]]) {keepdims = 0} : tensor<f32>
// CHECK:       %[[AXES3:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LEAST:.*]] = onnx.ReduceMin(%[[X]], %[[AXES3]]) {keepdims = 1} : tensor<1x3xf32>
// CHECK:       return %[[TOTAL]], %[[L2]], %[[LEAST]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["reducesum", "reducel2", "reducemin"]} {
    caffe2.ReduceSum ["x"] -> ["reducesum"] {axes = [-1]}
    caffe2.ReduceL2 ["x"] -> ["reducel2"] {keepdims = 0}
    caffe2.ReduceMin ["x"] -> ["reducemin"] {axes = [0]}
    return
  }
}

// -----

// The maximum of nothing is the lowest finite number.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[X]], %[[AXES]]) {keepdims = 1}
// CHECK:       %[[X_COUNT:.*]] = onnx.Size(%[[X]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[X_COUNT]], %[[ZERO]])
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<f32[] [-3.4028235e+38]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[FILL]], %[[LARGEST]]) : tensor<1xf32>
// CHECK:       return %[[CHOSEN]]
builtin.module attributes {torchdown.specs = ["x:f32[n]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.ReduceMax ["x"] -> ["y"] {axes = [0]}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[X]], %[[AXES]]) {keepdims = 0} : tensor<4xf32>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[MEAN:.*]] = onnx.ReduceMean(%[[X]], %[[AXES2]]) {keepdims = 0} : tensor<2x3xf32>
// CHECK:       return %[[TOTAL]], %[[MEAN]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["reducefrontsum", "reducebackmean"]} {
    caffe2.ReduceFrontSum ["x"] -> ["reducefrontsum"] {num_reduce_dim = 2}
    caffe2.ReduceBackMean ["x"] -> ["reducebackmean"]
    return
  }
}

// -----

// Here it is 0.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[X]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[X_COUNT:.*]] = onnx.Size(%[[X]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[X_COUNT]], %[[ZERO]])
// CHECK:       %[[ZERO2:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[ZERO2]], %[[LARGEST]]) : tensor<2xf32>
// CHECK:       return %[[CHOSEN]]
builtin.module attributes {torchdown.specs = ["x:f32[2,n]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.ReduceBackMax ["x"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       return %[[X]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.ReduceFrontSum ["x"] -> ["y"] {num_reduce_dim = 0}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[X]]) {keepdims = 0} : tensor<f32>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[X]])
// CHECK:       %[[TOTAL2:.*]] = onnx.ReduceSum(%[[PRODUCT]]) {keepdims = 0}
// CHECK:       %[[SIX:.*]] = onnx.Constant #prim.dense<f32[] [6.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[TOTAL2]], %[[SIX]]) : tensor<f32>
// CHECK:       return %[[TOTAL]], %[[QUOTIENT]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["sumelements", "sumsqrelements"]} {
    caffe2.SumElements ["x"] -> ["sumelements"]
    caffe2.SumSqrElements ["x"] -> ["sumsqrelements"] {average = 1}
    return
  }
}

// -----

// Despite its name, it takes no root.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[X]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) {keepdims = 1} : tensor<1xf32>
// CHECK:       %[[X_ABS:.*]] = onnx.Abs(%[[X]])
// CHECK:       %[[MEAN:.*]] = onnx.ReduceMean(%[[X_ABS]], %[[AXES]]) {keepdims = 1} : tensor<1xf32>
// CHECK:       return %[[TOTAL]], %[[MEAN]]
builtin.module attributes {torchdown.specs = ["x:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["squares", "magnitudes"]} {
    caffe2.LpNorm ["x"] -> ["squares"]
    caffe2.LpNorm ["x"] -> ["magnitudes"] {p = 1, average = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%[[X]], %[[AXES]]) {keepdims = 0} : tensor<2x3xf32>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LARGEST2:.*]] = onnx.ReduceMax(%[[X]], %[[AXES2]]) {keepdims = 0} : tensor<2x4xf32>
// CHECK:       return %[[LARGEST]], %[[LARGEST2]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["rowwisemax", "colwisemax"]} {
    caffe2.RowwiseMax ["x"] -> ["rowwisemax"]
    caffe2.ColwiseMax ["x"] -> ["colwisemax"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[ARG_MAX:.*]] = onnx.ArgMax(%[[X]]) {axis = 1, keepdims = 1} : tensor<2x1xi64>
// CHECK:       %[[ARG_MIN:.*]] = onnx.ArgMin(%[[X]]) {axis = 0, keepdims = 0} : tensor<3xi64>
// CHECK:       return %[[ARG_MAX]], %[[ARG_MIN]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["argmax", "argmin"]} {
    caffe2.ArgMax ["x"] -> ["argmax"]
    caffe2.ArgMin ["x"] -> ["argmin"] {axis = 0, keepdims = 0}
    return
  }
}

// -----

// The third output has the positions in the flat tensor.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[K:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[SORTED:.*]], %[[ORDER:.*]] = onnx.TopK(%[[X]], %[[K]]) {axis = 1} : tensor<2x2xf32>, tensor<2x2xi64>
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<i64[2,3] [0, 1, 2, 3, 4, 5]>
// CHECK:       %[[PICKED:.*]] = onnx.GatherElements(%[[VALUE]], %[[ORDER]]) {axis = 1}
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[FLAT:.*]] = onnx.Reshape(%[[PICKED]], %[[SHAPE]]) : tensor<4xi64>
// CHECK:       return %[[SORTED]], %[[ORDER]], %[[FLAT]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["values", "positions", "flat"]} {
    caffe2.TopK ["x"] -> ["values", "positions", "flat"] {k = 2}
    return
  }
}

// -----

// Where the axis turns out shorter than k, the values are padded with 0 and the positions with -1.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[MIN:.*]] = onnx.Min(%[[TWO]], %{{.*}})
// CHECK:       %[[SORTED:.*]], %[[ORDER:.*]] = onnx.TopK(%[[X]], %{{.*}}) {axis = 0}
// CHECK:       onnx.Sub(%[[TWO]], %[[MIN]])
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%[[SORTED]], %{{.*}}) : tensor<2xf32>
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[PADDED2:.*]] = onnx.Pad(%[[ORDER]], %{{.*}}, %[[FILL]]) : tensor<2xi64>
// CHECK:       return %[[PADDED]], %[[PADDED2]]
builtin.module attributes {torchdown.specs = ["x:f32[n]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["values", "positions"]} {
    caffe2.TopK ["x"] -> ["values", "positions"] {k = 2}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[K:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[0] []>
// CHECK:       %[[K_RESHAPED:.*]] = onnx.Reshape(%[[K]], %[[SHAPE]]) : tensor<i64>
// CHECK:       %[[FIVE:.*]] = onnx.Constant #prim.dense<i64[] [5]>
// CHECK:       onnx.Min(%[[K_RESHAPED]], %[[FIVE]])
// CHECK:       onnx.TopK(%[[X]], %{{.*}}) {axis = 0}
// CHECK:       return {{.*}} : tensor<?xf32>, tensor<?xi64>
builtin.module attributes {torchdown.specs = ["x:f32[5]", "k:i64[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "k"], external_output = ["values", "positions"]} {
    caffe2.TopK ["x", "k"] -> ["values", "positions"]
    return
  }
}

// -----

// Each row is added to the run that owns it.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[ROWS:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       onnx.CumSum(%{{.*}}, %[[AXIS]]) : tensor<2xi64>
// CHECK:       onnx.CumSum(%{{.*}}, %[[AXIS]]) : tensor<?xi64>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%[[ZEROS]], %{{.*}}, %[[ROWS]]) {axis = 0, reduction = "add"} : tensor<2xf32>
// CHECK:       return %[[WRITTEN]]
builtin.module attributes {torchdown.specs = ["rows:f32[5]", "lengths:i32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["rows", "lengths"], external_output = ["y"]} {
    caffe2.LengthsSum ["rows", "lengths"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[ROWS:[0-9]+]]: {{.*}}, %[[WEIGHTS:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:       %[[UPDATES:.*]] = onnx.Mul(%[[ROWS]], %[[WEIGHTS]])
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       onnx.CumSum(%{{.*}}, %[[AXIS]]) : tensor<?xi64>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%[[ZEROS]], %{{.*}}, %[[UPDATES]]) {axis = 0, reduction = "add"} : tensor<2xf32>
// CHECK:       return %[[WRITTEN]]
builtin.module attributes {torchdown.specs = ["rows:f32[5]", "weights:f32[5]", "lengths:i32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["rows", "weights", "lengths"], external_output = ["y"]} {
    caffe2.LengthsWeightedSum ["rows", "weights", "lengths"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[ROWS:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       onnx.CumSum(%{{.*}}, %[[AXIS]]) : tensor<?xi64>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %[[UPDATES:.*]] = onnx.Constant #prim.dense<f32[5] [-inf, -inf, -inf, -inf, -inf]>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%[[ZEROS]], %{{.*}}, %[[UPDATES]]) {axis = 0}
// CHECK:       onnx.ScatterElements(%[[WRITTEN]], %{{.*}}, %[[ROWS]]) {axis = 0, reduction = "max"}
// CHECK:       return {{.*}} : tensor<2xf32>
builtin.module attributes {torchdown.specs = ["rows:f32[5]", "lengths:i32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["rows", "lengths"], external_output = ["y"]} {
    caffe2.LengthsMax ["rows", "lengths"] -> ["y"]
    return
  }
}

// -----

// A table of f16 gives rows of f32.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[TABLE:[0-9]+]]: {{.*}}, %[[POSITIONS:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[TABLE]], %[[POSITIONS]]) : tensor<5xf16>
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[PICKED]]) {to = 1} : tensor<5xf32>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%{{.*}}, %{{.*}}, %[[AS_F32]]) {axis = 0, reduction = "add"}
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[2] [0, 0]>
// CHECK:       %[[UPDATES:.*]] = onnx.Constant #prim.dense<i64[5] [1, 1, 1, 1, 1]>
// CHECK:       %[[WRITTEN2:.*]] = onnx.ScatterElements(%[[ZEROS]], %{{.*}}, %[[UPDATES]]) {axis = 0, reduction = "add"}
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[WRITTEN2]], %[[ONE]])
// CHECK:       %[[AS_F32_2:.*]] = onnx.Cast(%[[MAX]]) {to = 1} : tensor<2xf32>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[WRITTEN]], %[[AS_F32_2]]) : tensor<2xf32>
// CHECK:       return %[[QUOTIENT]]
builtin.module attributes {torchdown.specs = ["table:f16[9]", "positions:i64[5]", "lengths:i32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["table", "positions", "lengths"], external_output = ["y"]} {
    caffe2.SparseLengthsMean ["table", "positions", "lengths"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[TABLE:[0-9]+]]: {{.*}}, %[[WEIGHTS:[0-9]+]]: {{.*}}, %[[POSITIONS:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[TABLE]], %[[POSITIONS]]) : tensor<5xf32>
// CHECK:       %[[UPDATES:.*]] = onnx.Mul(%[[PICKED]], %[[WEIGHTS]])
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 0.0]>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%[[ZEROS]], %{{.*}}, %[[UPDATES]]) {axis = 0, reduction = "add"} : tensor<2xf32>
// CHECK:       return %[[WRITTEN]]
builtin.module attributes {torchdown.specs = ["table:f32[9]", "weights:f32[5]", "positions:i64[5]", "lengths:i32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["table", "weights", "positions", "lengths"], external_output = ["y"]} {
    caffe2.SparseLengthsWeightedSum ["table", "weights", "positions", "lengths"] -> ["y"]
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2,3]", "empty:f32[2,0]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "empty"], external_output = ["reducefrontsum", "lpnorm", "argmax", "topk", "topk4"]} {
    // expected-error @+1 {{cannot reduce 3 dimensions of f32[2,3]}}
    caffe2.ReduceFrontSum ["x"] -> ["reducefrontsum"] {num_reduce_dim = 3}
    // expected-error @+1 {{its argument 'p' must be 1 or 2}}
    caffe2.LpNorm ["x"] -> ["lpnorm"] {p = 3}
    // expected-error @+1 {{has no element to pick}}
    caffe2.ArgMax ["empty"] -> ["argmax"]
    // expected-error @+1 {{its k must be at least 1}}
    caffe2.TopK ["x"] -> ["topk"] {k = 0}
    // expected-error @+1 {{its k is 4, more than dimension 1 of f32[2,3] holds}}
    caffe2.TopK ["x"] -> ["topk4"] {k = 4}
    return
  }
}
