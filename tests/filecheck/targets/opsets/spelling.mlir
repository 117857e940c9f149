// RUN: torchdown-opt %s -p onnx-legalize --split-input-file --verify-diagnostics | filecheck %s

builtin.module attributes {torchdown.opset = 17 : i64} {
  // CHECK-LABEL: @reduction_of_no_axes
  func.func @reduction_of_no_axes(%x: tensor<2xf32>) -> tensor<2xf32> {
    // CHECK-NEXT: return %x
    %y = onnx.ReduceMax(%x) {noop_with_empty_axes = 1} : tensor<2xf32>
    return %y : tensor<2xf32>
  }

  // The default axis was 1, and is -2 from opset 20.
  // CHECK-LABEL: @axis_of_a_fourier_transform
  func.func @axis_of_a_fourier_transform(%x: tensor<2x4x2xf32>) -> tensor<2x4x2xf32> {
    // CHECK-NEXT: onnx.DFT(%x) {axis = 1}
    %y = onnx.DFT(%x) : tensor<2x4x2xf32>
    return %y : tensor<2x4x2xf32>
  }

  // CHECK-LABEL: @mode_of_sampling
  func.func @mode_of_sampling(%image: tensor<1x1x3x3xf32>, %grid: tensor<1x2x2x2xf32>) -> tensor<1x1x2x2xf32> {
    // CHECK-NEXT: onnx.GridSample(%image, %grid) {mode = "bicubic"}
    %y = onnx.GridSample(%image, %grid) {mode = "cubic"} : tensor<1x1x2x2xf32>
    return %y : tensor<1x1x2x2xf32>
  }

  // CHECK-LABEL: @later_attributes_with_their_defaults
  func.func @later_attributes_with_their_defaults(%x: tensor<1x1x4xf32>) -> tensor<1x1x3xi64> {
    // CHECK-NEXT: onnx.AveragePool(%x) {kernel_shape = [2]}
    // CHECK-NEXT: onnx.Cast(%pooled) {to = 7}
    %pooled = onnx.AveragePool(%x) {kernel_shape = [2], dilations = [1]} : tensor<1x1x3xf32>
    %y = onnx.Cast(%pooled) {to = 7, saturate = 1} : tensor<1x1x3xi64>
    return %y : tensor<1x1x3xi64>
  }
}

// -----

// A file of opset 13 is brought up to opset 20.
builtin.module attributes {onnx.opset = 13 : i64, onnx.ir_version = 7 : i64, torchdown.opset = 20 : i64} {
  // CHECK-LABEL: @newer_spellings
  func.func @newer_spellings(%x: tensor<1x2x4x4xf32>, %boxes: tensor<1x4xf32>, %batch: tensor<1xi64>) -> (tensor<1x1x4x4xf32>, tensor<1x1x4x4xf32>, tensor<1x2x1x1xf32>) {
    // CHECK-NEXT: %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
    // CHECK-NEXT: onnx.ReduceMax(%x, %[[AXES]]) :
    // CHECK-NEXT: onnx.Split(%x) {axis = 1, num_outputs = 2}
    // CHECK-NEXT: onnx.RoiAlign({{.*}}coordinate_transformation_mode = "output_half_pixel"
    %largest = onnx.ReduceMax(%x) {axes = [1]} : tensor<1x1x4x4xf32>
    %left, %right = onnx.Split(%x) {axis = 1} : tensor<1x1x4x4xf32>, tensor<1x1x4x4xf32>
    %aligned = onnx.RoiAlign(%x, %boxes, %batch) : tensor<1x2x1x1xf32>
    return %largest, %left, %aligned : tensor<1x1x4x4xf32>, tensor<1x1x4x4xf32>, tensor<1x2x1x1xf32>
  }
}

// -----

builtin.module attributes {onnx.opset = 17 : i64, onnx.ir_version = 8 : i64, torchdown.opset = 20 : i64} {
  // CHECK-LABEL: @spellings_of_opset_20
  func.func @spellings_of_opset_20(%x: tensor<1x4x4x2xf32>) -> (tensor<1x4x4x2xf32>, tensor<1x4x4x4xf32>) {
    // CHECK:      %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [1]>
    // CHECK:      onnx.DFT(%x, %{{.*}}, %[[AXIS]])
    // CHECK-NEXT: onnx.GridSample(%x, %x) {mode = "linear"}
    %spectrum = onnx.DFT(%x) : tensor<1x4x4x2xf32>
    %sampled = onnx.GridSample(%x, %x) {mode = "bilinear"} : tensor<1x4x4x4xf32>
    return %spectrum, %sampled : tensor<1x4x4x2xf32>, tensor<1x4x4x4xf32>
  }
}

// -----

// Every blocker is reported.
builtin.module attributes {torchdown.opset = 15 : i64} {
  func.func @no_older_spelling(%x: tensor<1x2x4x4xf32>, %axes: tensor<1xi64>, %size: tensor<4xi64>, %boxes: tensor<1x4xf32>) {
    %none = onnx.NoValue() : none
    // expected-error@below {{reducing axes that are chosen at run time needs opset 18 or later; pass --opset 18}}
    %a = onnx.ReduceMax(%x, %axes) : tensor<*xf32>
    // expected-error@below {{reducing no axes needs opset 18}}
    %b = onnx.ReduceL1(%x) {noop_with_empty_axes = 1} : tensor<1x2x4x4xf32>
    // expected-error@below {{half_pixel_symmetric needs opset 19}}
    %c = onnx.Resize(%x, %none, %none, %size) {coordinate_transformation_mode = "half_pixel_symmetric"} : tensor<?x?x?x?xf32>
    // expected-error@below {{aligning to the middle of pixels needs opset 16}}
    %d = onnx.RoiAlign(%x, %boxes, %axes) : tensor<1x2x1x1xf32>
    // expected-error@below {{the attribute 'dilations' needs opset 19}}
    %e = onnx.AveragePool(%x) {kernel_shape = [2, 2], dilations = [2, 1]} : tensor<1x2x2x3xf32>
    return
  }
}

// -----

builtin.module attributes {onnx.opset = 13 : i64, onnx.ir_version = 7 : i64, torchdown.opset = 20 : i64} {
  func.func @batch_norm_in_training(%x: tensor<3x2xf32>, %w: tensor<2xf32>) {
    // expected-error@below {{its form for training changed in opset 14}}
    %y, %mean, %var, %center, %scale = onnx.BatchNormalization(%x, %w, %w, %w, %w) : tensor<3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
    return
  }
}

// -----

// expected-error@unknown {{cannot convert from opset 11 to opset 20: both must be from 13 to}}
builtin.module attributes {onnx.opset = 11 : i64, onnx.ir_version = 6 : i64, torchdown.opset = 20 : i64} {
  func.func @too_old(%x: tensor<2xf32>) {
    %y = onnx.Neg(%x) : tensor<2xf32>
    return
  }
}

// -----

builtin.module attributes {torchdown.opset = 16 : i64} {
  func.func @no_formula_for_what_only_a_run_knows(%x: tensor<1x4x2xf64>, %axis: tensor<i64>, %axes: tensor<1xi64>, %pads: tensor<2xi64>, %extents: tensor<?xi64>) {
    %none = onnx.NoValue() : none
    // expected-error@below {{this operator needs opset 17 or later}}
    %a = onnx.DFT(%x, %none, %axis) : tensor<*xf64>
    // expected-error@below {{wrapping around needs opset 19 or later}}
    %b = onnx.Pad(%x, %pads, %none, %axes) {mode = "wrap"} : tensor<?x?x?xf64>
    // expected-error@below {{this operator needs opset 18 or later}}
    %c = onnx.Col2Im(%x, %extents, %extents) : tensor<*xf64>
    return
  }
}
