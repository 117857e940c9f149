// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// ONNX's windows are attributes, so one that is known only at run time is gathered.
// CHECK-LABEL: @open_kernel(
// CHECK:       %[[KERNEL:.*]] = builtin.unrealized_conversion_cast %kernel
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       onnx.Range(%[[START]], %{{.*}}, %[[STEP]])
// CHECK:       onnx.Range(%[[START]], %[[KERNEL]], %[[STEP]])
// CHECK:       onnx.GatherElements(%x, %{{.*}}) {axis = -1}
// CHECK:       %[[INDICES:.*]] = onnx.ArgMax(%{{.*}}) {axis = 3}
// CHECK:       onnx.GatherElements(%{{.*}}, %[[INDICES]]) {axis = -1}
// CHECK:       return {{.*}} : tensor<1x1x?xi64>
func.func @open_kernel(%x: tensor<1x1x8xi64>, %kernel: !prim.int) -> !prim.tensor {
  %kernel_size = prim.list(%kernel) : !prim.list<!prim.int>
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %y, %unused = aten.max_pool1d_with_indices(%x, %kernel_size, %stride) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @open_average(
// CHECK:       %[[KERNEL:.*]] = builtin.unrealized_conversion_cast %kernel
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       onnx.Range(%[[START]], %{{.*}}, %[[STEP]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       onnx.Range(%[[START]], %[[KERNEL]], %[[STEP]])
// CHECK:       onnx.ReduceSum(%{{.*}}, %[[AXES]]) {keepdims = 0}
// CHECK:       onnx.Gather(%x, %{{.*}}) {axis = 2}
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%{{.*}}, %[[AXES2]]) {keepdims = 0}
// CHECK:       %y = onnx.Div(%[[TOTAL]], %{{.*}}) : tensor<1x1x?xf32>
func.func @open_average(%x: tensor<1x1x8xf32>, %kernel: !prim.int) -> !prim.tensor {
  %kernel_size = prim.list(%kernel) : !prim.list<!prim.int>
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.avg_pool1d(%x, %kernel_size, %stride) : !prim.tensor
  return %y : !prim.tensor
}

// ONNX Runtime takes no padding as wide as the kernel, which ceil_mode can call for under a dilation.
// CHECK-LABEL: @wide_padding(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[1,1,4] [0, 4, 4, 4]>
// CHECK:       onnx.GatherElements(%x, %[[INDICES]]) {axis = -1}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %y = onnx.Squeeze(%{{.*}}, %[[AXES]]) : tensor<1x1x2xf32>
func.func @wide_padding(%x: tensor<1x1x6xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [2] : !prim.list<!prim.int>
  %stride = prim.constant [4] : !prim.list<!prim.int>
  %padding = prim.constant [0] : !prim.list<!prim.int>
  %dilation = prim.constant [4] : !prim.list<!prim.int>
  %ceil_mode = prim.constant true : !prim.bool
  %y = aten.max_pool1d(%x, %kernel_size, %stride, %padding, %dilation, %ceil_mode) : !prim.tensor
  return %y : !prim.tensor
}

// Without a known size, ceil_mode pads as much as a window could need.
// CHECK-LABEL: @ceil_mode_of_open_size(
// CHECK:       %y = onnx.MaxPool(%x) {kernel_shape = [3], strides = [2], pads = [1, 2]} : tensor<1x1x?xf32>
func.func @ceil_mode_of_open_size(%x: tensor<1x1x?xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [3] : !prim.list<!prim.int>
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [1] : !prim.list<!prim.int>
  %dilation = prim.constant [1] : !prim.list<!prim.int>
  %ceil_mode = prim.constant true : !prim.bool
  %y = aten.max_pool1d(%x, %kernel_size, %stride, %padding, %dilation, %ceil_mode) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @window_sizes(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,2] [0, 1, 3, 4]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = 2}
// CHECK:       %[[INDICES2:.*]] = onnx.Constant #prim.dense<i64[1,1] [0]>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[PICKED]], %[[INDICES2]]) {axis = 1}
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[PICKED2]]) {perm = [0, 1, 3, 2, 4]}
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [2, 2]>
// CHECK:       %y = onnx.Reshape(%[[TRANSPOSED]], %[[SHAPE]]) : tensor<2x2xf32>
func.func @window_sizes(%x: tensor<1x1x5xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [1, 2] : !prim.list<!prim.int>
  %dilation = prim.constant [1, 3] : !prim.list<!prim.int>
  %padding = prim.constant [0, 0] : !prim.list<!prim.int>
  %stride = prim.constant [1, 1] : !prim.list<!prim.int>
  %y = aten.im2col(%x, %kernel_size, %dilation, %padding, %stride) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%counts: tensor<1x1x4xi64>) {
  %output_size = prim.constant [2] : !prim.list<!prim.int>
  // expected-error @+1 {{expected a floating-point tensor, found i64[1,1,4]}}
  %0 = aten.adaptive_avg_pool1d(%counts, %output_size) : !prim.tensor
  return
}
