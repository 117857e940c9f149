// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @conv2d(
// CHECK:       %y = onnx.Conv(%x, %weight, %bias) {group = 2, kernel_shape = [3, 3], strides = [2, 1], pads = [1, 0, 1, 0], dilations = [1, 2]} : tensor<1x6x4x4xf32>
func.func @conv2d(%x: tensor<1x4x8x8xf32>, %weight: tensor<6x2x3x3xf32>, %bias: tensor<6xf32>) -> !prim.tensor {
  %stride = prim.constant [2, 1] : !prim.list<!prim.int>
  %padding = prim.constant [1, 0] : !prim.list<!prim.int>
  %dilation = prim.constant [1, 2] : !prim.list<!prim.int>
  %groups = prim.constant 2 : !prim.int
  %y = aten.conv2d(%x, %weight, %bias, %stride, %padding, %dilation, %groups) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @without_batch(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[CONVOLVED:.*]] = onnx.Conv(%[[X_LIFTED]], %weight) {group = 1, kernel_shape = [3], strides = [1], pads = [0, 0], dilations = [1]}
// CHECK:       %y = onnx.Squeeze(%[[CONVOLVED]], %[[AXES]]) : tensor<4x6xf32>
func.func @without_batch(%x: tensor<2x8xf32>, %weight: tensor<4x2x3xf32>) -> !prim.tensor {
  %y = aten.conv1d(%x, %weight) : !prim.tensor
  return %y : !prim.tensor
}

// An odd amount of padding has its extra element at the end.
// CHECK-LABEL: @same_padding(
// CHECK:       %y = onnx.Conv(%x, %weight) {group = 1, kernel_shape = [4], strides = [1], pads = [1, 2], dilations = [1]} : tensor<1x4x8xf32>
func.func @same_padding(%x: tensor<1x2x8xf32>, %weight: tensor<4x2x4xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %same = prim.constant "same" : !prim.str
  %y = aten.conv1d.padding(%x, %weight, %none, %stride, %same) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @same_padding_of_open_kernel(
// CHECK:       %[[TWO:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%{{.*}}, %[[ONE]])
// CHECK:       %[[DIFFERENCE2:.*]] = onnx.Sub(%[[DIFFERENCE]], %{{.*}})
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[DIFFERENCE2]], %[[TWO]])
// CHECK:       onnx.Sub(%[[DIFFERENCE]], %[[QUOTIENT]])
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[PADS:.*]] = onnx.Concat(%[[ZEROS]], %[[ZEROS]], %{{.*}}, %[[ZEROS]], %[[ZEROS]], %{{.*}}) {axis = 0}
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%x, %[[PADS]]) : tensor<1x2x?xf32, ["", "", "k+7"]>
// CHECK:       %y = onnx.Conv(%[[PADDED]], %weight) {group = 1, strides = [1], pads = [0, 0], dilations = [1]} : tensor<1x4x8xf32>
func.func @same_padding_of_open_kernel(
    %x: tensor<1x2x8xf32>, %weight: tensor<4x2x?xf32, ["", "", "k"]>
) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %same = prim.constant "same" : !prim.str
  %y = aten.conv1d.padding(%x, %weight, %none, %stride, %same) : !prim.tensor
  return %y : !prim.tensor
}

// The groups divide the input channels, so there are 2 * 3 output channels.
// CHECK-LABEL: @conv_transpose2d(
// CHECK:       %y = onnx.ConvTranspose(%x, %weight, %bias) {group = 2, kernel_shape = [3, 3], strides = [2, 2], pads = [1, 0, 1, 0], dilations = [1, 1], output_padding = [1, 0]} : tensor<1x6x10x11xf32>
func.func @conv_transpose2d(
    %x: tensor<1x4x5x5xf32>, %weight: tensor<4x3x3x3xf32>, %bias: tensor<6xf32>
) -> !prim.tensor {
  %stride = prim.constant [2, 2] : !prim.list<!prim.int>
  %padding = prim.constant [1, 0] : !prim.list<!prim.int>
  %output_padding = prim.constant [1, 0] : !prim.list<!prim.int>
  %groups = prim.constant 2 : !prim.int
  %y = aten.conv_transpose2d.input(%x, %weight, %bias, %stride, %padding, %output_padding, %groups) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @transposed_by_flag(
// CHECK:       %y = onnx.ConvTranspose(%x, %weight) {group = 1, kernel_shape = [3], strides = [2], pads = [1, 1], dilations = [1]} : tensor<1x3x9xf32>
func.func @transposed_by_flag(%x: tensor<1x4x5xf32>, %weight: tensor<4x3x3xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [1] : !prim.list<!prim.int>
  %dilation = prim.constant [1] : !prim.list<!prim.int>
  %transposed = prim.constant true : !prim.bool
  %output_padding = prim.constant [0] : !prim.list<!prim.int>
  %groups = prim.constant 1 : !prim.int
  %y = aten.convolution(%x, %weight, %none, %stride, %padding, %dilation, %transposed, %output_padding, %groups) : !prim.tensor
  return %y : !prim.tensor
}

// ONNX's group is an attribute, so a number that is known only at run time needs a loop.
// CHECK-LABEL: @open_groups(
// CHECK:       %[[GROUPS:.*]] = builtin.unrealized_conversion_cast %groups
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[GROUPS]], %[[GO]])
// CHECK:         %[[X_PART:.*]] = onnx.Slice(%x, %{{.*}}, %{{.*}}, %[[AXES2]])
// CHECK:         %[[WEIGHT_PART:.*]] = onnx.Slice(%weight, %{{.*}}, %{{.*}}, %[[AXES]])
// CHECK:         onnx.Conv(%[[X_PART]], %[[WEIGHT_PART]]) {group = 1, kernel_shape = [3], strides = [1], pads = [0, 0], dilations = [1]}
// CHECK:       onnx.Transpose(%[[FINAL]]) {perm = [1, 0, 2, 3]}
// CHECK:       return {{.*}} : tensor<1x?x6xf32>
func.func @open_groups(%x: tensor<1x4x8xf32>, %weight: tensor<6x2x3xf32>, %groups: !prim.int) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %padding = prim.constant [0] : !prim.list<!prim.int>
  %dilation = prim.constant [1] : !prim.list<!prim.int>
  %y = aten.conv1d(%x, %weight, %none, %stride, %padding, %dilation, %groups) : !prim.tensor
  return %y : !prim.tensor
}

// Without input channels, PyTorch gives no output channels.
// CHECK-LABEL: @no_channels(
// CHECK:       %y = onnx.Constant #prim.dense<f32[1,0,6] []>
func.func @no_channels(%x: tensor<1x0x8xf32>, %weight: tensor<4x0x3xf32>) -> !prim.tensor {
  %y = aten.conv1d(%x, %weight) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @open_channels(
// CHECK:       %[[CONVOLVED:.*]] = onnx.Conv(%x, %weight) {group = 1, kernel_shape = [3], strides = [1], pads = [0, 0], dilations = [1]}
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[MIN:.*]] = onnx.Min(%{{.*}}, %[[ONE]])
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<i64[] [4]>
// CHECK:       onnx.Mul(%[[MIN]], %[[FOUR]])
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.Slice(%[[CONVOLVED]], %[[STARTS]], %{{.*}}, %[[AXES]]) : tensor<1x?x6xf32, ["", "4*min(1,c)", ""]>
func.func @open_channels(
    %x: tensor<1x?x8xf32, ["", "c", ""]>, %weight: tensor<4x?x3xf32, ["", "c", ""]>
) -> !prim.tensor {
  %y = aten.conv1d(%x, %weight) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @open_groups_transposed(
// CHECK:       %[[GROUPS:.*]] = builtin.unrealized_conversion_cast %groups
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[GROUPS]], %[[GO]])
// CHECK:         %[[X_PART:.*]] = onnx.Slice(%x, %{{.*}}, %{{.*}}, %[[AXES2]])
// CHECK:         %[[WEIGHT_PART:.*]] = onnx.Slice(%weight, %{{.*}}, %{{.*}}, %[[AXES]])
// CHECK:         onnx.ConvTranspose(%[[X_PART]], %[[WEIGHT_PART]]) {group = 1, kernel_shape = [3], strides = [2], pads = [0, 0], dilations = [1]}
// CHECK:       return {{.*}} : tensor<1x?x11xf32>
func.func @open_groups_transposed(
    %x: tensor<1x4x5xf32>, %weight: tensor<4x3x3xf32>, %groups: !prim.int
) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [0] : !prim.list<!prim.int>
  %output_padding = prim.constant [0] : !prim.list<!prim.int>
  %y = aten.conv_transpose1d(%x, %weight, %none, %stride, %padding, %output_padding, %groups) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(
    %x: tensor<1x2x8xf32>, %weight: tensor<4x2x3xf32>, %bias: tensor<3xf32>, %halves: tensor<4x2x3xf16>,
    %row: tensor<8xf32>, %kernels: tensor<2x5x3xf32>
) {
  %none = prim.constant none : !prim.none
  %stride = prim.constant [0] : !prim.list<!prim.int>
  // expected-error @+1 {{'stride' must be at least 1}}
  %0 = aten.conv1d(%x, %weight, %none, %stride) : !prim.tensor
  // expected-error @+1 {{a bias of type f32[3] does not fit 4 output channels}}
  %1 = aten.conv1d(%x, %weight, %bias) : !prim.tensor
  // expected-error @+1 {{the input is f32, but the convolution's weight is f16}}
  %2 = aten.conv1d(%x, %halves) : !prim.tensor
  %stride2 = prim.constant [2] : !prim.list<!prim.int>
  %same = prim.constant "same" : !prim.str
  // expected-error @+1 {{padding='same' needs a stride of 1}}
  %3 = aten.conv1d.padding(%x, %weight, %none, %stride2, %same) : !prim.tensor
  %stride3 = prim.constant [1, 1] : !prim.list<!prim.int>
  // expected-error @+1 {{'stride' has 2 values, but there are 1 spatial dimensions}}
  %4 = aten.conv1d(%x, %weight, %none, %stride3) : !prim.tensor
  // expected-error @+1 {{expected channels and 1 spatial dimensions}}
  %5 = aten.conv1d(%row, %weight) : !prim.tensor
  %stride4 = prim.constant [1] : !prim.list<!prim.int>
  %padding = prim.constant [-1] : !prim.list<!prim.int>
  // expected-error @+1 {{'padding' must be at least 0}}
  %6 = aten.conv1d(%x, %weight, %none, %stride4, %padding) : !prim.tensor
  // expected-error @+1 {{a bias of type f32[3] does not fit 5 output channels}}
  %7 = aten.conv_transpose1d(%x, %kernels, %bias) : !prim.tensor
  return
}
