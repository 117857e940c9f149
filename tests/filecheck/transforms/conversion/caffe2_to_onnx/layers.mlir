// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// The input is flattened from its axis on.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[WEIGHT:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[FLAT:.*]] = onnx.Flatten(%[[X]]) {axis = 1}
// CHECK:       %[[AFFINE:.*]] = onnx.Gemm(%[[FLAT]], %[[WEIGHT]], %[[BIAS]]) {transB = 1} : tensor<2x4xf32>
// CHECK:       return %[[AFFINE]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,2]", "weight:f32[4,6]", "bias:f32[4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "weight", "bias"], external_output = ["y"]} {
    caffe2.FC ["x", "weight", "bias"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[WEIGHT:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[WEIGHT_T:.*]] = onnx.Transpose(%[[WEIGHT]]) {perm = [1, 0]}
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[WEIGHT_T]]) {perm = [1, 0]}
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%[[X]], %[[TRANSPOSED]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[BIAS]]) : tensor<2x5x4xf32>
// CHECK:       return %[[SUM]]
builtin.module attributes {torchdown.specs = ["x:f32[2,5,3]", "weight:f32[3,4]", "bias:f32[4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "weight", "bias"], external_output = ["y"]} {
    caffe2.FCTransposed ["x", "weight", "bias"] -> ["y"] {axis = 2}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}})
// CHECK:       %[[A_T:.*]] = onnx.Transpose(%[[A]]) {perm = [1, 0]}
// CHECK:       %[[B_T:.*]] = onnx.Transpose(%[[B]]) {perm = [1, 0]}
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%[[A_T]], %[[B_T]]) : tensor<2x4xf32>
// CHECK:       return %[[PRODUCT]]
builtin.module attributes {torchdown.specs = ["a:f32[3,2]", "b:f32[4,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b"], external_output = ["y"]} {
    caffe2.MatMul ["a", "b"] -> ["y"] {trans_a = 1, trans_b = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}}, %[[V:[0-9]+]]: {{.*}})
// CHECK:       %[[B_T:.*]] = onnx.Transpose(%[[B]]) {perm = [0, 2, 1]}
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%[[A]], %[[B_T]]) : tensor<5x2x4xf32>
// CHECK:       %[[PRODUCT2:.*]] = onnx.MatMul(%[[V]], %[[V]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PRODUCT2]], %[[AXES]]) : tensor<1xf32>
// CHECK:       return %[[PRODUCT]], %[[LIFTED]]
builtin.module attributes {torchdown.specs = ["a:f32[5,2,3]", "b:f32[5,4,3]", "v:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b", "v"], external_output = ["matrices", "vectors"]} {
    caffe2.BatchMatMul ["a", "b"] -> ["matrices"] {trans_b = 1}
    caffe2.BatchMatMul ["v", "v"] -> ["vectors"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}})
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[A]], %[[B]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) {keepdims = 0} : tensor<2xf32>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[A]], %[[B]])
// CHECK:       %[[ABS:.*]] = onnx.Abs(%[[DIFFERENCE]])
// CHECK:       %[[TOTAL2:.*]] = onnx.ReduceSum(%[[ABS]], %[[AXES]]) {keepdims = 0} : tensor<2xf32>
// CHECK:       return %[[TOTAL]], %[[TOTAL2]]
builtin.module attributes {torchdown.specs = ["a:f32[2,3]", "b:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b"], external_output = ["dotproduct", "l1distance"]} {
    caffe2.DotProduct ["a", "b"] -> ["dotproduct"]
    caffe2.L1Distance ["a", "b"] -> ["l1distance"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}})
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[A]], %[[B]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[TOTAL]], %[[HALF]]) : tensor<2xf32>
// CHECK:       return %[[PRODUCT2]]
builtin.module attributes {torchdown.specs = ["a:f32[2,3]", "b:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b"], external_output = ["y"]} {
    caffe2.SquaredL2Distance ["a", "b"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}})
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[A]], %[[A]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f32[] [1.0e-12]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[TOTAL]], %[[BOUND]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[B]], %[[B]])
// CHECK:       %[[TOTAL2:.*]] = onnx.ReduceSum(%[[PRODUCT2]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[MAX2:.*]] = onnx.Max(%[[TOTAL2]], %[[BOUND]])
// CHECK:       %[[PRODUCT3:.*]] = onnx.Mul(%[[A]], %[[B]])
// CHECK:       %[[TOTAL3:.*]] = onnx.ReduceSum(%[[PRODUCT3]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[PRODUCT4:.*]] = onnx.Mul(%[[MAX]], %[[MAX2]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[PRODUCT4]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[TOTAL3]], %[[ROOT]]) : tensor<2xf32>
// CHECK:       return %[[QUOTIENT]]
builtin.module attributes {torchdown.specs = ["a:f32[2,3]", "b:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b"], external_output = ["y"]} {
    caffe2.CosineSimilarity ["a", "b"] -> ["y"]
    return
  }
}

// -----

// All the dimensions from the axis on are normalized together.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[FLAT:.*]] = onnx.Flatten(%[[X]]) {axis = 1}
// CHECK:       %[[SOFTMAX:.*]] = onnx.Softmax(%[[FLAT]]) {axis = 1}
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [2, 3, 4]>
// CHECK:       %[[RESHAPED:.*]] = onnx.Reshape(%[[SOFTMAX]], %[[SHAPE]]) : tensor<2x3x4xf32>
// CHECK:       return %[[RESHAPED]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Softmax ["x"] -> ["y"]
    return
  }
}

// -----

// No reshaping is needed where only one of them is longer than 1.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[SOFTMAX:.*]] = onnx.Softmax(%[[X]]) {axis = 2} : tensor<2x1x4x1xf32>
// CHECK:       return %[[SOFTMAX]]
builtin.module attributes {torchdown.specs = ["x:f32[2,1,4,1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Softmax ["x"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[WEIGHT:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[WEIGHT]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[BIAS]]) : tensor<2x3xf32>
// CHECK:       return %[[SUM]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3]", "weight:f32[3]", "bias:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "weight", "bias"], external_output = ["y"]} {
    caffe2.ElementwiseLinear ["x", "weight", "bias"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[SLOPE:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [1, 2]>
// CHECK:       %[[SLOPE_LIFTED:.*]] = onnx.Unsqueeze(%[[SLOPE]], %[[AXES]])
// CHECK:       %[[PRELU:.*]] = onnx.PRelu(%[[X]], %[[SLOPE_LIFTED]]) : tensor<2x3x4x4xf32>
// CHECK:       return %[[PRELU]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4,4]", "slope:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "slope"], external_output = ["y"]} {
    caffe2.PRelu ["x", "slope"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[SCALE:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[SCALE]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[BIAS]]) : tensor<2x4x4x3xf32>
// CHECK:       return %[[SUM]]
builtin.module attributes {torchdown.specs = ["x:f32[2,4,4,3]", "scale:f32[3]", "bias:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "scale", "bias"], external_output = ["y"]} {
    caffe2.AffineChannel ["x", "scale", "bias"] -> ["y"] {order = "NHWC"}
    return
  }
}

// -----

// Too few scales must fail, and not broadcast.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[SCALE:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[INDICES:.*]] = onnx.Range(%[[START]], %{{.*}}, %[[STEP]])
// CHECK:       %[[PICKED:.*]] = onnx.GatherElements(%[[SCALE]], %[[INDICES]]) : tensor<?xf32, ["c"]>
// CHECK:       %[[PICKED2:.*]] = onnx.GatherElements(%[[BIAS]], %[[INDICES]]) : tensor<?xf32, ["c"]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[PICKED]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[PICKED2]]) : tensor<2x?xf32, ["", "c"]>
// CHECK:       return %[[SUM]]
builtin.module attributes {torchdown.specs = ["x:f32[2,c]", "scale:f32[3]", "bias:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "scale", "bias"], external_output = ["y"]} {
    caffe2.AffineChannel ["x", "scale", "bias"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[5] [1, 2, 3, 2, 2]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%[[X]], %[[SHAPE]]) : tensor<1x2x3x2x2xf32>
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[X_RESHAPED]]) {perm = [0, 2, 1, 3, 4]}
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[4] [1, 6, 2, 2]>
// CHECK:       %[[RESHAPED:.*]] = onnx.Reshape(%[[TRANSPOSED]], %[[SHAPE2]]) : tensor<1x6x2x2xf32>
// CHECK:       return %[[RESHAPED]]
builtin.module attributes {torchdown.specs = ["x:f32[1,6,2,2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.ChannelShuffle ["x"] -> ["y"] {group = 2}
    return
  }
}

// -----

// With the channels last, the layer stands between two transposes.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[SCALE:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}}, %[[MEAN:[0-9]+]]: {{.*}}, %[[VARIANCE:[0-9]+]]: {{.*}})
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%[[X]]) {perm = [0, 3, 1, 2]}
// CHECK:       %[[BATCH_NORMALIZATION:.*]] = onnx.BatchNormalization(%[[X_T]], %[[SCALE]], %[[BIAS]], %[[MEAN]], %[[VARIANCE]]) {epsilon = 0.25}
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[BATCH_NORMALIZATION]]) {perm = [0, 2, 3, 1]} : tensor<2x4x4x3xf32>
// CHECK:       return %[[TRANSPOSED]]
builtin.module attributes {torchdown.specs = ["x:f32[2,4,4,3]", "scale:f32[3]", "bias:f32[3]", "mean:f32[3]", "variance:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "scale", "bias", "mean", "variance"], external_output = ["y"]} {
    caffe2.SpatialBN ["x", "scale", "bias", "mean", "variance"] -> ["y"] {is_test = 1, epsilon = 0.25, order = "NHWC"}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[SCALE:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[INSTANCE_NORMALIZATION:.*]] = onnx.InstanceNormalization(%[[X]], %[[SCALE]], %[[BIAS]]) {epsilon = 0.25} : tensor<2x3x4x4xf32>
// CHECK:       return %[[INSTANCE_NORMALIZATION]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4,4]", "scale:f32[3]", "bias:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "scale", "bias"], external_output = ["y"]} {
    caffe2.InstanceNorm ["x", "scale", "bias"] -> ["y"] {epsilon = 0.25}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[SCALE:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [2, 3, 8]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%[[X]], %[[SHAPE]]) : tensor<2x3x8xf32>
// CHECK:       %[[SCALE2:.*]] = onnx.Constant #prim.dense<f32[3] [1.0, 1.0, 1.0]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[3] [0.0, 0.0, 0.0]>
// CHECK:       %[[INSTANCE_NORMALIZATION:.*]] = onnx.InstanceNormalization(%[[X_RESHAPED]], %[[SCALE2]], %[[ZEROS]]) {epsilon = 0.25}
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[3] [2, 6, 4]>
// CHECK:       %[[RESHAPED:.*]] = onnx.Reshape(%[[INSTANCE_NORMALIZATION]], %[[SHAPE2]]) : tensor<2x6x4xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[SCALE_LIFTED:.*]] = onnx.Unsqueeze(%[[SCALE]], %[[AXES]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[RESHAPED]], %[[SCALE_LIFTED]])
// CHECK:       %[[BIAS_LIFTED:.*]] = onnx.Unsqueeze(%[[BIAS]], %[[AXES]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[BIAS_LIFTED]]) : tensor<2x6x4xf32>
// CHECK:       return %[[SUM]]
builtin.module attributes {torchdown.specs = ["x:f32[2,6,4]", "scale:f32[6]", "bias:f32[6]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "scale", "bias"], external_output = ["y"]} {
    caffe2.GroupNorm ["x", "scale", "bias"] -> ["y"] {group = 3, epsilon = 0.25}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[SCALE:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[MEAN:.*]] = onnx.ReduceMean(%[[X]], %[[AXES]]) : tensor<2x1xf32>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[X]], %[[MEAN]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[DIFFERENCE]], %[[DIFFERENCE]])
// CHECK:       %[[MEAN2:.*]] = onnx.ReduceMean(%[[PRODUCT]], %[[AXES]]) : tensor<2x1xf32>
// CHECK:       %[[OFFSET:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[MEAN2]], %[[OFFSET]])
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[SUM]]) : tensor<2x1xf32>
// CHECK:       %[[LAYER_NORMALIZATION:.*]] = onnx.LayerNormalization(%[[X]], %[[SCALE]], %[[BIAS]]) {axis = -1, epsilon = 0.25} : tensor<2x3xf32>
// CHECK:       return %[[LAYER_NORMALIZATION]], %[[MEAN]], %[[ROOT]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3]", "scale:f32[3]", "bias:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "scale", "bias"], external_output = ["y", "mean", "deviation"]} {
    caffe2.LayerNorm ["x", "scale", "bias"] -> ["y", "mean", "deviation"] {elementwise_affine = 1, epsilon = 0.25}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[L2:.*]] = onnx.ReduceL2(%[[X]], %[[AXES]]) : tensor<2x1xf32>
// CHECK:       %[[BOUND:.*]] = onnx.Constant #prim.dense<f32[] [1.0e-12]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[L2]], %[[BOUND]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[X]], %[[MAX]]) : tensor<2x3xf32>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[L1:.*]] = onnx.ReduceL1(%[[X]], %[[AXES2]]) : tensor<1x3xf32>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[L1]], %[[ZERO]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[ONE]], %[[L1]])
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%[[X]], %[[CHOSEN]]) : tensor<2x3xf32>
// CHECK:       return %[[QUOTIENT]], %[[QUOTIENT2]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["normalize", "normalizel1"]} {
    caffe2.Normalize ["x"] -> ["normalize"]
    caffe2.NormalizeL1 ["x"] -> ["normalizel1"] {axis = 0}
    return
  }
}

// -----

// The second output is the base of the divisor.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[LRN:.*]] = onnx.LRN(%[[X]]) {size = 3, alpha = 0.5, beta = 0.75, bias = 2.0} : tensor<1x4x2x2xf32>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[X]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PRODUCT]], %[[AXES]])
// CHECK:       %[[POOLED:.*]] = onnx.AveragePool(%[[LIFTED]]) {count_include_pad = 1, kernel_shape = [3, 1, 1], pads = [1, 0, 0, 1, 0, 0]}
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[POOLED]], %[[AXES]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[SQUEEZED]], %[[HALF]])
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT2]], %[[TWO]]) : tensor<1x4x2x2xf32>
// CHECK:       return %[[LRN]], %[[SUM]]
builtin.module attributes {torchdown.specs = ["x:f32[1,4,2,2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y", "base"]} {
    caffe2.LRN ["x"] -> ["y", "base"] {size = 3, alpha = 0.5, beta = 0.75, bias = 2.0}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}})
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%[[A]], %[[B]]) : tensor<5x2x4xf32>
// CHECK:       return %[[PRODUCT]]
builtin.module attributes {torchdown.specs = ["a:f32[5,2,3]", "b:f32[3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b"], external_output = ["y"]} {
    caffe2.BatchMatMul ["a", "b"] -> ["y"] {broadcast = 1}
    return
  }
}

// -----

// Of empty rows, Caffe2 gives no product at all.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}})
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[A]], %[[B]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[PRODUCT]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[A_COUNT:.*]] = onnx.Size(%[[A]])
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Unsqueeze(%[[A_COUNT]], %[[ZEROS]])
// CHECK:       %[[PART:.*]] = onnx.Slice(%[[TOTAL]], %[[ZEROS]], %[[ENDS]], %[[ZEROS]]) : tensor<?xf32, ["min(2,2*n)"]>
// CHECK:       return %[[PART]]
builtin.module attributes {torchdown.specs = ["a:f32[2,n]", "b:f32[2,n]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b"], external_output = ["y"]} {
    caffe2.DotProduct ["a", "b"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[SCALE:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[SCALE_LIFTED:.*]] = onnx.Unsqueeze(%[[SCALE]], %[[AXES]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[SCALE_LIFTED]])
// CHECK:       %[[BIAS_LIFTED:.*]] = onnx.Unsqueeze(%[[BIAS]], %[[AXES]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[BIAS_LIFTED]]) : tensor<2x3x4xf32>
// CHECK:       return %[[SUM]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4]", "scale:f32[3]", "bias:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "scale", "bias"], external_output = ["y"]} {
    caffe2.AffineChannel ["x", "scale", "bias"] -> ["y"]
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2,3]", "weight:f32[4,3]", "row:f32[3]", "image:f32[1,4,2,2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "weight", "row", "image"], external_output = ["fc", "prelu", "affinechannel", "channelshuffle", "spatialbn", "layernorm", "lrn", "lrn7"]} {
    // expected-error @+1 {{a bias of type f32[3] does not fit 4 outputs}}
    caffe2.FC ["x", "weight", "row"] -> ["fc"]
    // expected-error @+1 {{expected a batch and channels}}
    caffe2.PRelu ["row", "row"] -> ["prelu"]
    // expected-error @+1 {{needs a scale and a bias for each channel of f32[2,3]}}
    caffe2.AffineChannel ["x", "weight", "row"] -> ["affinechannel"]
    // expected-error @+1 {{its number of groups must be positive}}
    caffe2.ChannelShuffle ["x"] -> ["channelshuffle"] {group = 0}
    // expected-error @+1 {{is in training mode}}
    caffe2.SpatialBN ["x", "row", "row", "row", "row"] -> ["spatialbn"]
    // expected-error @+1 {{takes a scale and a bias if it has elementwise_affine}}
    caffe2.LayerNorm ["x", "row", "row"] -> ["layernorm"]
    // expected-error @+1 {{needs an image, an odd size}}
    caffe2.LRN ["image"] -> ["lrn"] {size = 2, alpha = 0.5, beta = 0.75}
    // expected-error @+1 {{needs an image, an odd size}}
    caffe2.LRN ["x"] -> ["lrn7"] {size = 3, alpha = 0.5, beta = 0.75}
    return
  }
}
