// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// A 0 copies a dimension. The second output is the old shape.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [0, -1]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%[[X]], %[[SHAPE]]) : tensor<2x12xf32>
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<i64[3] [2, 3, 4]>
// CHECK:       return %[[X_RESHAPED]], %[[VALUE]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y", "old"]} {
    caffe2.Reshape ["x"] -> ["y", "old"] {shape = [0, -1]}
    return
  }
}

// -----

// Of an empty tensor, Caffe2 turns each 0 and -1 into 0.
// CHECK-LABEL: @main
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<f32[0,0,2] []>
// CHECK:       return %[[VALUE]]
builtin.module attributes {torchdown.specs = ["x:f32[0,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Reshape ["x"] -> ["y"] {shape = [-1, 0, 2]}
    return
  }
}

// -----

// Where that may happen at run time, a check fails the run.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [0, 2, -1]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%[[X]], %[[SHAPE]]) : tensor<?x2x?xf32, ["n", "", "(m//2)"]>
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<i64[3] [0, 2, 0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%{{.*}}, %[[OFFSET]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[DIFFERENCE]]) {keepdims = 0}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[TOTAL]], %[[ZERO]])
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%{{.*}}, %[[ZERO]])
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[IS_GREATER]], %[[IS_EQUAL]])
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[EITHER]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<i64>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[ONES]], %[[AS_I64]]) {onnx.notes = [["check", "the model needs an input that is not empty (of an empty one, Caffe2 turns each 0 and -1 in the shape into 0)"]]} : tensor<i64>
// CHECK:       return %[[X_RESHAPED]], %[[PICKED]]
builtin.module attributes {torchdown.specs = ["x:f32[n,m]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Reshape ["x"] -> ["y"] {shape = [0, 2, -1]}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[CUBE:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [2, 3]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%[[X]], %[[SHAPE]]) : tensor<2x3xf32>
// CHECK:       %[[FLAT:.*]] = onnx.Flatten(%[[CUBE]]) {axis = 2} : tensor<6x4xf32>
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[CUBE_FLAT:.*]] = onnx.Reshape(%[[CUBE]], %[[SHAPE2]]) : tensor<24xf32>
// CHECK:       return %[[X_RESHAPED]], %[[FLAT]], %[[CUBE_FLAT]]
builtin.module attributes {torchdown.specs = ["x:f32[6]", "other:f32[2,3]", "cube:f32[2,3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "other", "cube"], external_output = ["resizelike", "flatten", "flattentovec"]} {
    caffe2.ResizeLike ["x", "other"] -> ["resizelike"]
    caffe2.Flatten ["cube"] -> ["flatten"] {axis = 2}
    caffe2.FlattenToVec ["cube"] -> ["flattentovec"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[CUBE:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [2, 3, 4]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%[[X]], %[[SHAPE]]) : tensor<2x3x4xf32>
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[2] [6, 4]>
// CHECK:       %[[CUBE_RESHAPED:.*]] = onnx.Reshape(%[[CUBE]], %[[SHAPE2]]) : tensor<6x4xf32>
// CHECK:       return %[[X_RESHAPED]], %[[CUBE_RESHAPED]]
builtin.module attributes {torchdown.specs = ["x:f32[6,4]", "cube:f32[2,3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "cube"], external_output = ["prependdim", "mergedim"]} {
    caffe2.PrependDim ["x"] -> ["prependdim"] {dim_size = 2}
    caffe2.MergeDim ["cube"] -> ["mergedim"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [0, 2]>
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[X]], %[[AXES]]) : tensor<3xf32>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%[[X]], %[[AXES2]]) : tensor<1x1x3x1xf32>
// CHECK:       return %[[SQUEEZED]], %[[X_LIFTED]]
builtin.module attributes {torchdown.specs = ["x:f32[1,3,1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["squeeze", "expanddims"]} {
    caffe2.Squeeze ["x"] -> ["squeeze"] {dims = [2, 0]}
    caffe2.ExpandDims ["x"] -> ["expanddims"] {dims = [1]}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%[[X]]) {perm = [2, 1, 0]} : tensor<4x3x2xf32>
// CHECK:       %[[X_T2:.*]] = onnx.Transpose(%[[X]]) {perm = [0, 2, 1]} : tensor<2x4x3xf32>
// CHECK:       return %[[X_T]], %[[X_T2]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["reversed", "ordered"]} {
    caffe2.Transpose ["x"] -> ["reversed"]
    caffe2.Transpose ["x"] -> ["ordered"] {axes = [0, 2, 1]}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%[[X]]) {perm = [0, 2, 3, 1]} : tensor<1x3x4x2xf32>
// CHECK:       %[[X_T2:.*]] = onnx.Transpose(%[[X]]) {perm = [0, 3, 1, 2]} : tensor<1x4x2x3xf32>
// CHECK:       return %[[X_T]], %[[X_T2]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["nchw2nhwc", "nhwc2nchw"]} {
    caffe2.NCHW2NHWC ["x"] -> ["nchw2nhwc"]
    caffe2.NHWC2NCHW ["x"] -> ["nhwc2nchw"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[X_SHAPE:.*]] = onnx.Shape(%[[X]]) : tensor<2xi64>
// CHECK:       %[[X_COUNT:.*]] = onnx.Size(%[[X]]) : tensor<i64>
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       return %[[X_SHAPE]], %[[VALUE]], %[[X_COUNT]]
builtin.module attributes {torchdown.specs = ["x:f32[n,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["whole", "part", "size"]} {
    caffe2.Shape ["x"] -> ["whole"]
    caffe2.Shape ["x"] -> ["part"] {axes = [1]}
    caffe2.Size ["x"] -> ["size"]
    return
  }
}

// -----

// Without an axis, along the channels. The second output has the lengths.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}})
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[A]], %[[B]]) {axis = 3} : tensor<1x2x2x7xf32>
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<i32[2] [3, 4]>
// CHECK:       return %[[JOINED]], %[[VALUE]]
builtin.module attributes {torchdown.specs = ["a:f32[1,2,2,3]", "b:f32[1,2,2,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b"], external_output = ["y", "lengths"]} {
    caffe2.Concat ["a", "b"] -> ["y", "lengths"] {order = "NHWC"}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[A_LIFTED:.*]] = onnx.Unsqueeze(%[[A]], %[[AXES]])
// CHECK:       %[[B_LIFTED:.*]] = onnx.Unsqueeze(%[[B]], %[[AXES]])
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[A_LIFTED]], %[[B_LIFTED]]) {axis = 2} : tensor<2x3x2xf32>
// CHECK:       return %[[JOINED]]
builtin.module attributes {torchdown.specs = ["a:f32[2,3]", "b:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b"], external_output = ["y"]} {
    caffe2.Concat ["a", "b"] -> ["y"] {axis = -1, add_axis = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[2] [3, 3]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]] = onnx.Split(%[[X]], %[[LENGTHS]]) {axis = 1} : tensor<2x3xf32>, tensor<2x3xf32>
// CHECK:       return %[[PIECE]], %[[PIECE2]]
builtin.module attributes {torchdown.specs = ["x:f32[2,6]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["first", "second"]} {
    caffe2.Split ["x"] -> ["first", "second"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[2] [2, 3]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]] = onnx.Split(%[[X]], %[[LENGTHS]]) {axis = 0} : tensor<2x2xf32>, tensor<3x2xf32>
// CHECK:       return %[[PIECE]], %[[PIECE2]]
builtin.module attributes {torchdown.specs = ["x:f32[5,2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["first", "second"]} {
    caffe2.Split ["x"] -> ["first", "second"] {axis = 0, split = [2, 3]}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[2] [1, 1]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]] = onnx.Split(%[[X]], %[[LENGTHS]]) {axis = 0}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[PIECE]], %[[AXES]]) : tensor<3xf32>
// CHECK:       %[[SQUEEZED2:.*]] = onnx.Squeeze(%[[PIECE2]], %[[AXES]]) : tensor<3xf32>
// CHECK:       return %[[SQUEEZED]], %[[SQUEEZED2]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["first", "second"]} {
    caffe2.Split ["x"] -> ["first", "second"] {axis = 0, add_axis = 1}
    return
  }
}

// -----

// For Caffe2, -1 lies past the last element, and -2 at it.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%[[X]], %[[ONES]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[ENDS2:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[PART:.*]] = onnx.Slice(%[[X_PART]], %[[ZEROS]], %[[ENDS2]], %[[ONES]]) : tensor<3x4xf32>
// CHECK:       return %[[PART]]
builtin.module attributes {torchdown.specs = ["x:f32[4,5]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Slice ["x"] -> ["y"] {starts = [1, 0], ends = [-1, -2]}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[STARTS:[0-9]+]]: {{.*}}, %[[ENDS:[0-9]+]]: {{.*}})
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[STARTS]], %[[ZERO]]) : tensor<i64>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[ENDS]], %[[ZERO]]) : tensor<i64>
// CHECK:       %[[MINUS_ONE:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[PICKED]], %[[MINUS_ONE]])
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[PICKED]], %[[ZERO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PICKED]], %[[ONE]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_LESS]], %[[SUM]], %[[PICKED]])
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<i64[] [9223372036854775807]>
// CHECK:       onnx.Where(%[[IS_EQUAL]], %[[FILL]], %[[CHOSEN]])
// CHECK:       %[[IS_EQUAL2:.*]] = onnx.Equal(%[[PICKED2]], %[[MINUS_ONE]])
// CHECK:       %[[IS_LESS2:.*]] = onnx.Less(%[[PICKED2]], %[[ZERO]])
// CHECK:       %[[SUM2:.*]] = onnx.Add(%[[PICKED2]], %[[ONE]])
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[IS_LESS2]], %[[SUM2]], %[[PICKED2]])
// CHECK:       onnx.Where(%[[IS_EQUAL2]], %[[FILL]], %[[CHOSEN2]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%[[X]], %{{.*}}, %{{.*}}, %[[AXES]]) : tensor<?xf32>
// CHECK:       return %[[X_PART]]
builtin.module attributes {torchdown.specs = ["x:f32[4]", "starts:i64[1]", "ends:i64[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "starts", "ends"], external_output = ["y"]} {
    caffe2.Slice ["x", "starts", "ends"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[REPEATS:.*]] = onnx.Constant #prim.dense<i64[2] [1, 4]>
// CHECK:       %[[TILE:.*]] = onnx.Tile(%[[X]], %[[REPEATS]]) : tensor<2x12xf32>
// CHECK:       return %[[TILE]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Tile ["x"] -> ["y"] {tiles = 4, axis = 1}
    return
  }
}

// -----

// A size of -1 keeps that of the input, as 1 does.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[SHAPE:[0-9]+]]: {{.*}})
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[SHAPE]], %[[INDICES]]) : tensor<i64>
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[SHAPE]], %[[INDICES2]]) : tensor<i64>
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[PICKED]])
// CHECK:       %[[ABS2:.*]] = onnx.Abs(%[[PICKED2]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[ABS]], %[[AXES]])
// CHECK:       %[[LIFTED2:.*]] = onnx.Unsqueeze(%[[ABS2]], %[[AXES]])
// CHECK:       %[[SHAPE2:.*]] = onnx.Concat(%[[LIFTED]], %[[LIFTED2]]) {axis = 0}
// CHECK:       %[[X_EXPANDED:.*]] = onnx.Expand(%[[X]], %[[SHAPE2]]) : tensor<3x?xf32>
// CHECK:       return %[[X_EXPANDED]]
builtin.module attributes {torchdown.specs = ["x:f32[3,1]", "shape:i64[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "shape"], external_output = ["y"]} {
    caffe2.Expand ["x", "shape"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[I:[0-9]+]]: {{.*}})
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[X]], %[[I]]) {axis = 0} : tensor<2x5xf32>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[X]], %[[I]]) {axis = 1} : tensor<4x2xf32>
// CHECK:       return %[[PICKED]], %[[PICKED2]]
builtin.module attributes {torchdown.specs = ["x:f32[4,5]", "i:i32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "i"], external_output = ["gather", "batchgather"]} {
    caffe2.Gather ["x", "i"] -> ["gather"]
    caffe2.BatchGather ["x", "i"] -> ["batchgather"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[I:[0-9]+]]: {{.*}}, %[[COUNT:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[I_LIFTED:.*]] = onnx.Unsqueeze(%[[I]], %[[AXES]])
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[COUNT]], %[[ZERO]])
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[ZERO]], %[[MAX]], %[[STEP]])
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[I_LIFTED]], %[[STEPS]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[IS_EQUAL]]) {to = 1} : tensor<2x?xf32>
// CHECK:       return %[[AS_F32]]
builtin.module attributes {torchdown.specs = ["i:i64[2]", "count:i64[]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["i", "count"], external_output = ["y"]} {
    caffe2.OneHot ["i", "count"] -> ["y"]
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2,3]", "n:i64[]", "shape:i64[rank]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "n", "shape"], external_output = ["prependdim", "transpose", "a", "b", "slice", "tile", "expand", "gather"]} {
    // expected-error @+1 {{its dim_size must be positive}}
    caffe2.PrependDim ["x"] -> ["prependdim"] {dim_size = 0}
    // expected-error @+1 {{[0, 0] is not an order of the dimensions}}
    caffe2.Transpose ["x"] -> ["transpose"] {axes = [0, 0]}
    // expected-error @+1 {{needs one length that is not negative for each of its 2 outputs}}
    caffe2.Split ["x"] -> ["a", "b"] {split = [3]}
    // expected-error @+1 {{needs one start and one end for each dimension}}
    caffe2.Slice ["x"] -> ["slice"] {starts = [0], ends = [1]}
    // expected-error @+1 {{its axis must be known when converting}}
    caffe2.Tile ["x", "n", "n"] -> ["tile"]
    // expected-error @+1 {{expected a few integers, whose number is known when converting}}
    caffe2.Expand ["x", "shape"] -> ["expand"]
    // expected-error @+1 {{its argument 'match_outer' is not supported}}
    caffe2.Gather ["x", "n"] -> ["gather"] {axis = 1, match_outer = 1}
    return
  }
}
