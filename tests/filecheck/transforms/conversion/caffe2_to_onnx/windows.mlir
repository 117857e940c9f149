// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// The pads are top, left, bottom and right.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[WEIGHT:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[CONVOLVED:.*]] = onnx.Conv(%[[X]], %[[WEIGHT]], %[[BIAS]]) {kernel_shape = [3, 3], strides = [2, 1], pads = [1, 2, 3, 4], dilations = [1, 2], group = 2} : tensor<1x6x5x10xf32>
// CHECK:       return %[[CONVOLVED]]
builtin.module attributes {torchdown.specs = ["x:f32[1,4,8,8]", "weight:f32[6,2,3,3]", "bias:f32[6]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "weight", "bias"], external_output = ["y"]} {
    caffe2.Conv ["x", "weight", "bias"] -> ["y"] {kernel = 3, stride_h = 2, stride_w = 1, pad_t = 1, pad_l = 2, pad_b = 3, pad_r = 4, dilations = [1, 2], group = 2}
    return
  }
}

// -----

// With the channels last, they are last in the weight too.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[WEIGHT:[0-9]+]]: {{.*}})
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%[[X]]) {perm = [0, 3, 1, 2]}
// CHECK:       %[[WEIGHT_T:.*]] = onnx.Transpose(%[[WEIGHT]]) {perm = [0, 3, 1, 2]}
// CHECK:       %[[CONVOLVED:.*]] = onnx.Conv(%[[X_T]], %[[WEIGHT_T]]) {kernel_shape = [3, 3], strides = [1, 1], pads = [0, 0, 0, 0], group = 1}
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[CONVOLVED]]) {perm = [0, 2, 3, 1]} : tensor<1x6x6x6xf32>
// CHECK:       return %[[TRANSPOSED]]
builtin.module attributes {torchdown.specs = ["x:f32[1,8,8,2]", "weight:f32[6,3,3,2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "weight"], external_output = ["y"]} {
    caffe2.Conv ["x", "weight"] -> ["y"] {order = "NHWC"}
    return
  }
}

// -----

// legacy_pad 2 is SAME. The odd element goes at the end.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[POOLED:.*]] = onnx.MaxPool(%[[X]]) {kernel_shape = [3, 3], strides = [2, 2], pads = [0, 1, 1, 1]} : tensor<1x2x4x5xf32>
// CHECK:       return %[[POOLED]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,8,9]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.MaxPool ["x"] -> ["y"] {kernel = 3, stride = 2, legacy_pad = 2}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[POOLED:.*]] = onnx.MaxPool(%[[X]]) {kernel_shape = [3, 3], strides = [2, 2], auto_pad = "SAME_UPPER"} : tensor<1x2x?x?xf32, ["", "", "((h+1)//2)", "((w+1)//2)"]>
// CHECK:       %[[POOLED2:.*]] = onnx.MaxPool(%[[X]]) {kernel_shape = [4, 4], strides = [1, 1], pads = [1, 1, 2, 2]} : tensor<1x2x?x?xf32, ["", "", "h", "w"]>
// CHECK:       return %[[POOLED]], %[[POOLED2]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,h,w]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["open_stride", "unit_stride"]} {
    caffe2.MaxPool ["x"] -> ["open_stride"] {kernel = 3, stride = 2, legacy_pad = 2}
    caffe2.MaxPool ["x"] -> ["unit_stride"] {kernel = 4, legacy_pad = 2}
    return
  }
}

// -----

// legacy_pad 3 is Caffe's pooling, which rounds up.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[POOLED:.*]] = onnx.MaxPool(%[[X]]) {kernel_shape = [3, 3], strides = [2, 2], pads = [0, 0, 1, 0]} : tensor<1x2x4x4xf32>
// CHECK:       return %[[POOLED]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,8,9]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.MaxPool ["x"] -> ["y"] {kernel = 3, stride = 2, legacy_pad = 3}
    return
  }
}

// -----

// A run fails if no window fits.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[X_SHAPE:.*]] = onnx.Shape(%[[X]]) : tensor<3xi64>
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[X_SHAPE]], %[[TWO]]) : tensor<i64>
// CHECK:       %[[AT_LEAST:.*]] = onnx.GreaterOrEqual(%[[PICKED]], %[[TWO]])
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[AT_LEAST]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<i64>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[ONES]], %[[AS_I64]]) {onnx.notes = [["check", "the model needs an image of at least 2 along axis 2 (no window fits)"]]} : tensor<i64>
// CHECK:       %[[POOLED:.*]] = onnx.MaxPool(%[[X]]) {kernel_shape = [3], strides = [2], pads = [0, 1]} : tensor<1x2x?xf32, ["", "", "(n//2)"]>
// CHECK:       return %[[POOLED]], %[[PICKED2]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,n]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.MaxPool ["x"] -> ["y"] {kernel = 3, stride = 2, legacy_pad = 3}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[POOLED:.*]] = onnx.AveragePool(%[[X]]) {kernel_shape = [3, 3], strides = [1, 1], pads = [1, 1, 1, 1], count_include_pad = 0} : tensor<1x2x8x8xf32>
// CHECK:       return %[[POOLED]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,8,8]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.AveragePool ["x"] -> ["y"] {kernel = 3, pad = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[GLOBAL_MAX_POOL:.*]] = onnx.GlobalMaxPool(%[[X]]) : tensor<1x2x1x1xf32>
// CHECK:       %[[GLOBAL_AVERAGE_POOL:.*]] = onnx.GlobalAveragePool(%[[X]]) : tensor<1x2x1x1xf32>
// CHECK:       return %[[GLOBAL_MAX_POOL]], %[[GLOBAL_AVERAGE_POOL]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,8,8]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["maxpool", "averagepool"]} {
    caffe2.MaxPool ["x"] -> ["maxpool"] {global_pooling = 1}
    caffe2.AveragePool ["x"] -> ["averagepool"] {global_pooling = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[WEIGHT:[0-9]+]]: {{.*}}, %[[BIAS:[0-9]+]]: {{.*}})
// CHECK:       %[[CONV_TRANSPOSE:.*]] = onnx.ConvTranspose(%[[X]], %[[WEIGHT]], %[[BIAS]]) {group = 1, kernel_shape = [3, 3], strides = [2, 2], pads = [0, 0, 0, 0], output_padding = [1, 1]} : tensor<1x3x12x12xf32>
// CHECK:       return %[[CONV_TRANSPOSE]]
builtin.module attributes {torchdown.specs = ["x:f32[1,4,5,5]", "weight:f32[4,3,3,3]", "bias:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "weight", "bias"], external_output = ["y"]} {
    caffe2.ConvTranspose ["x", "weight", "bias"] -> ["y"] {kernel = 3, stride = 2, adj = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[8] [0, 0, 1, 2, 0, 0, 3, 0]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%[[X]], %[[PADS]]) {mode = "reflect"} : tensor<1x2x8x6xf32>
// CHECK:       return %[[PADDED]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,4,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.PadImage ["x"] -> ["y"] {pads = [1, 2, 3, 0], mode = "reflect"}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[SCALES:.*]] = onnx.Constant #prim.dense<f32[4] [1.0, 1.0, 2.0, 3.0]>
// CHECK:       %[[RESIZE:.*]] = onnx.Resize(%[[X]], %[[NONE]], %[[SCALES]]) {coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"} : tensor<1x2x8x12xf32>
// CHECK:       return %[[RESIZE]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,4,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.ResizeNearest ["x"] -> ["y"] {height_scale = 2.0, width_scale = 3.0}
    return
  }
}

// -----

// Runtimes round other scales differently, so the samples are gathered.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[6] [0, 0, 1, 2, 2, 3]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[X]], %[[INDICES]]) {axis = 3} : tensor<1x2x4x6xf32>
// CHECK:       return %[[PICKED]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,4,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.ResizeNearest ["x"] -> ["y"] {width_scale = 1.5}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[SIZES:.*]] = onnx.Constant #prim.dense<i64[4] [1, 2, 8, 6]>
// CHECK:       %[[RESIZE:.*]] = onnx.Resize(%[[X]], %[[NONE]], %[[NONE]], %[[SIZES]]) {mode = "linear", coordinate_transformation_mode = "align_corners"} : tensor<1x2x8x6xf32>
// CHECK:       return %[[RESIZE]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,4,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.GivenTensorFill [] -> ["scales"] {shape = [2], values = [2.0, 1.5]}
    caffe2.UpsampleBilinear ["x", "scales"] -> ["y"]
    return
  }
}

// -----

// Regions of four numbers all lie in the first image.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[REGIONS:[0-9]+]]: {{.*}})
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 1, 0, 0]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%[[REGIONS]], %[[PADS]]) : tensor<3x5xf32>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[PADDED]], %[[INDICES]]) {axis = 1}
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
// CHECK:       %[[PART:.*]] = onnx.Slice(%[[PADDED]], %[[ONES]], %[[ENDS]], %[[ONES]])
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[PART]], %[[HALF]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[PICKED]]) {to = 7} : tensor<3xi64>
// CHECK:       %[[ROI_ALIGN:.*]] = onnx.RoiAlign(%[[X]], %[[PRODUCT]], %[[AS_I64]]) {output_height = 2, output_width = 3, sampling_ratio = 2, coordinate_transformation_mode = "output_half_pixel"} : tensor<3x2x2x3xf32>
// CHECK:       return %[[ROI_ALIGN]]
builtin.module attributes {torchdown.specs = ["x:f32[1,2,8,8]", "regions:f32[3,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "regions"], external_output = ["y"]} {
    caffe2.RoIAlign ["x", "regions"] -> ["y"] {pooled_h = 2, pooled_w = 3, spatial_scale = 0.5, sampling_ratio = 2}
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[1,2,8,8]", "matrix:f32[3,4]", "open:f32[1,2,h,w]", "empty:f32[1,2,0,8]", "weight:f32[2,2,3,3]", "bias:f32[3]", "scales:f32[2]", "regions:f32[3,5]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "matrix", "open", "empty", "weight", "bias", "scales", "regions"], external_output = ["maxpool", "maxpool1", "maxpool2", "maxpool3", "maxpool4", "maxpool5", "maxpool6", "maxpool7", "maxpool8", "maxpool9", "conv", "conv11", "conv12", "convtranspose", "convtranspose14", "padimage", "padimage16", "resizenearest", "resizenearest18", "roialign"]} {
    // expected-error @+1 {{has 1 values of 'kernel', where its input calls for 2}}
    caffe2.MaxPool ["x"] -> ["maxpool"] {kernels = [3]}
    // expected-error @+1 {{expected a batch, channels and spatial dimensions}}
    caffe2.MaxPool ["matrix"] -> ["maxpool1"] {kernel = 2}
    // expected-error @+1 {{its padding must be smaller than its kernel}}
    caffe2.MaxPool ["x"] -> ["maxpool2"] {kernel = 2, pad = 2}
    // expected-error @+1 {{has a dilation only in a convolution with explicit padding}}
    caffe2.MaxPool ["x"] -> ["maxpool3"] {kernel = 2, dilation = 2}
    // expected-error @+1 {{4 is not a value of legacy_pad}}
    caffe2.MaxPool ["x"] -> ["maxpool4"] {kernel = 2, legacy_pad = 4}
    // expected-error @+1 {{cannot have both a padding and legacy_pad VALID or SAME}}
    caffe2.MaxPool ["x"] -> ["maxpool5"] {kernel = 2, pad = 1, legacy_pad = 1}
    // expected-error @+1 {{would need a negative padding}}
    caffe2.MaxPool ["x"] -> ["maxpool6"] {kernel = 1, stride = 4, legacy_pad = 2}
    // expected-error @+1 {{its last window lies outside the input}}
    caffe2.MaxPool ["x"] -> ["maxpool7"] {kernel = 1, stride = 4, legacy_pad = 3}
    // expected-error @+1 {{a stride above the kernel needs the image's sizes}}
    caffe2.MaxPool ["open"] -> ["maxpool8"] {kernel = 2, stride = 3, legacy_pad = 3}
    // expected-error @+1 {{whose images are empty}}
    caffe2.MaxPool ["empty"] -> ["maxpool9"] {global_pooling = 1}
    // expected-error @+1 {{does not fit its input and its kernel [5, 5]}}
    caffe2.Conv ["x", "weight"] -> ["conv"] {kernel = 5}
    // expected-error @+1 {{cannot be split into 3 groups}}
    caffe2.Conv ["x", "weight"] -> ["conv11"] {group = 3}
    // expected-error @+1 {{does not fit 2 output channels}}
    caffe2.Conv ["x", "weight", "bias"] -> ["conv12"]
    // expected-error @+1 {{has neither a dilation nor this legacy_pad}}
    caffe2.ConvTranspose ["x", "weight"] -> ["convtranspose"] {dilation = 2}
    // expected-error @+1 {{its adj [1, 1] must be less than its stride}}
    caffe2.ConvTranspose ["x", "weight"] -> ["convtranspose14"] {adj = 1}
    // expected-error @+1 {{its mode 'wrap' is none of constant, reflect and edge}}
    caffe2.PadImage ["x"] -> ["padimage"] {pad = 1, mode = "wrap"}
    // expected-error @+1 {{cannot pad a dimension of 8 by 8}}
    caffe2.PadImage ["x"] -> ["padimage16"] {pad = 8, mode = "reflect"}
    // expected-error @+1 {{needs an image and two positive scales}}
    caffe2.ResizeNearest ["x"] -> ["resizenearest"] {width_scale = 0.0}
    // expected-error @+1 {{its scales must be known when converting}}
    caffe2.ResizeNearest ["x", "scales"] -> ["resizenearest18"]
    // expected-error @+1 {{cannot take regions from f32[1,2,0,8], which is empty}}
    caffe2.RoIAlign ["empty", "regions"] -> ["roialign"]
    return
  }
}
