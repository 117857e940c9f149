// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @max_pool2d(
// CHECK:       %y = onnx.MaxPool(%x) {kernel_shape = [3, 2], strides = [2, 1], pads = [1, 0, 1, 0], dilations = [1, 2]} : tensor<1x2x4x6xf32>
func.func @max_pool2d(%x: tensor<1x2x8x8xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [3, 2] : !prim.list<!prim.int>
  %stride = prim.constant [2, 1] : !prim.list<!prim.int>
  %padding = prim.constant [1, 0] : !prim.list<!prim.int>
  %dilation = prim.constant [1, 2] : !prim.list<!prim.int>
  %y = aten.max_pool2d(%x, %kernel_size, %stride, %padding, %dilation) : !prim.tensor
  return %y : !prim.tensor
}

// ceil_mode becomes padding at the end. Without a stride, the kernel's is taken.
// CHECK-LABEL: @ceil_mode(
// CHECK:       %y = onnx.MaxPool(%x) {kernel_shape = [3], strides = [3], pads = [0, 2]} : tensor<1x2x3xf32>
func.func @ceil_mode(%x: tensor<1x2x7xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [3] : !prim.list<!prim.int>
  %stride = prim.constant [] : !prim.list<!prim.int>
  %padding = prim.constant [0] : !prim.list<!prim.int>
  %dilation = prim.constant [1] : !prim.list<!prim.int>
  %ceil_mode = prim.constant true : !prim.bool
  %y = aten.max_pool1d(%x, %kernel_size, %stride, %padding, %dilation, %ceil_mode) : !prim.tensor
  return %y : !prim.tensor
}

// ONNX counts through the whole tensor, and PyTorch within each channel.
// CHECK-LABEL: @indices(
// CHECK:       %{{.*}}, %[[POOLED:.*]] = onnx.MaxPool(%x) {kernel_shape = [2, 2], strides = [2, 2], pads = [0, 0, 0, 0]}
// CHECK:       %[[MODULUS:.*]] = onnx.Constant #prim.dense<i64[] [24]>
// CHECK:       %indices = onnx.Mod(%[[POOLED]], %[[MODULUS]]) : tensor<1x2x2x3xi64>
func.func @indices(%x: tensor<1x2x4x6xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %unused, %indices = aten.max_pool2d_with_indices(%x, %kernel_size) : !prim.tensor, !prim.tensor
  return %indices : !prim.tensor
}

// MaxPool takes no wide integers. An element in the padding repeats the nearest one of its window.
// CHECK-LABEL: @max_of_integers(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[1,1,6] [0, 0, 1, 1, 2, 3]>
// CHECK:       %[[PICKED:.*]] = onnx.GatherElements(%x, %[[INDICES]]) {axis = -1}
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[4] [1, 1, 2, 3]>
// CHECK:       %[[RESHAPED:.*]] = onnx.Reshape(%[[PICKED]], %[[SHAPE]]) : tensor<1x1x2x3xi64>
// CHECK:       %[[INDICES2:.*]] = onnx.ArgMax(%[[RESHAPED]]) {axis = 3}
// CHECK:       %[[PICKED2:.*]] = onnx.GatherElements(%[[RESHAPED]], %[[INDICES2]]) {axis = -1}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %y = onnx.Squeeze(%[[PICKED2]], %[[AXES]]) : tensor<1x1x2xi64>
func.func @max_of_integers(%x: tensor<1x1x4xi64>) -> !prim.tensor {
  %kernel_size = prim.constant [3] : !prim.list<!prim.int>
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [1] : !prim.list<!prim.int>
  %y, %unused = aten.max_pool1d_with_indices(%x, %kernel_size, %stride, %padding) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @avg_pool2d(
// CHECK:       %y = onnx.AveragePool(%x) {count_include_pad = 1, kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]} : tensor<1x2x4x4xf32>
func.func @avg_pool2d(%x: tensor<1x2x8x8xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [3, 3] : !prim.list<!prim.int>
  %stride = prim.constant [2, 2] : !prim.list<!prim.int>
  %padding = prim.constant [1, 1] : !prim.list<!prim.int>
  %y = aten.avg_pool2d(%x, %kernel_size, %stride, %padding) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @padding_not_counted(
// CHECK:       %y = onnx.AveragePool(%x) {count_include_pad = 0, kernel_shape = [3], strides = [2], pads = [1, 1]} : tensor<1x2x4xf32>
func.func @padding_not_counted(%x: tensor<1x2x8xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [3] : !prim.list<!prim.int>
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [1] : !prim.list<!prim.int>
  %ceil_mode = prim.constant false : !prim.bool
  %count_include_pad = prim.constant false : !prim.bool
  %y = aten.avg_pool1d(%x, %kernel_size, %stride, %padding, %ceil_mode, %count_include_pad) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @own_divisor(
// CHECK:       %[[POOLED:.*]] = onnx.AveragePool(%x) {count_include_pad = 1, kernel_shape = [2, 2], strides = [2, 2], pads = [0, 0, 0, 0]}
// CHECK:       %[[HALF:.*]] = onnx.Constant #prim.dense<f32[] [0.5]>
// CHECK:       %y = onnx.Mul(%[[POOLED]], %[[HALF]]) : tensor<1x2x2x2xf32>
func.func @own_divisor(%x: tensor<1x2x4x4xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %stride = prim.constant [] : !prim.list<!prim.int>
  %padding = prim.constant [0, 0] : !prim.list<!prim.int>
  %ceil_mode = prim.constant false : !prim.bool
  %count_include_pad = prim.constant true : !prim.bool
  %divisor_override = prim.constant 8 : !prim.int
  %y = aten.avg_pool2d(%x, %kernel_size, %stride, %padding, %ceil_mode, %count_include_pad, %divisor_override) : !prim.tensor
  return %y : !prim.tensor
}

// The last window overhangs the padding, and only two of its three elements count.
// CHECK-LABEL: @overhang(
// CHECK:       %[[POOLED:.*]] = onnx.AveragePool(%x) {count_include_pad = 1, kernel_shape = [3], strides = [2], pads = [1, 2]}
// CHECK:       %[[FACTOR:.*]] = onnx.Constant #prim.dense<f32[3] [1.0, 1.0, 1.5]>
// CHECK:       %y = onnx.Mul(%[[POOLED]], %[[FACTOR]]) : tensor<1x2x3xf32>
func.func @overhang(%x: tensor<1x2x4xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [3] : !prim.list<!prim.int>
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [1] : !prim.list<!prim.int>
  %ceil_mode = prim.constant true : !prim.bool
  %y = aten.avg_pool1d(%x, %kernel_size, %stride, %padding, %ceil_mode) : !prim.tensor
  return %y : !prim.tensor
}

// ONNX Runtime has no AveragePool in f64.
// CHECK-LABEL: @average_in_f64(
// CHECK:       %[[VALUE:.*]] = onnx.Constant #prim.dense<f64[2,3] [0.0, 1.0, 1.0, 1.0, 1.0, 1.0]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[VALUE]], %[[AXES]]) {keepdims = 0}
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f64[1] [1.0]>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[ONES]], %[[TOTAL]])
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,3] [0, 0, 1, 1, 2, 3]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = 2}
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2,3] [false, true, true, true, true, true]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[MASK]], %[[PICKED]], %[[ZERO]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[TOTAL2:.*]] = onnx.ReduceSum(%[[CHOSEN]], %[[AXES2]]) {keepdims = 0}
// CHECK:       %y = onnx.Div(%[[TOTAL2]], %[[PRODUCT]]) : tensor<1x1x2xf64>
func.func @average_in_f64(%x: tensor<1x1x4xf64>) -> !prim.tensor {
  %kernel_size = prim.constant [3] : !prim.list<!prim.int>
  %stride = prim.constant [2] : !prim.list<!prim.int>
  %padding = prim.constant [1] : !prim.list<!prim.int>
  %ceil_mode = prim.constant false : !prim.bool
  %count_include_pad = prim.constant false : !prim.bool
  %y = aten.avg_pool1d(%x, %kernel_size, %stride, %padding, %ceil_mode, %count_include_pad) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @global_average(
// CHECK:       %y = onnx.GlobalAveragePool(%x) : tensor<1x2x1x1xf32>
func.func @global_average(%x: tensor<1x2x?x?xf32>) -> !prim.tensor {
  %output_size = prim.constant [1, 1] : !prim.list<!prim.int>
  %y = aten.adaptive_avg_pool2d(%x, %output_size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @even_adaptive_average(
// CHECK:       %y = onnx.AveragePool(%x) {count_include_pad = 0, kernel_shape = [2, 3], strides = [2, 3], pads = [0, 0, 0, 0]} : tensor<1x2x2x2xf32>
func.func @even_adaptive_average(%x: tensor<1x2x4x6xf32>) -> !prim.tensor {
  %output_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %y = aten.adaptive_avg_pool2d(%x, %output_size) : !prim.tensor
  return %y : !prim.tensor
}

// The windows [0, 3) and [2, 5) overlap.
// CHECK-LABEL: @uneven_adaptive_average(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,3] [0, 1, 2, 2, 3, 4]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = 2}
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[2,3] [true, true, true, true, true, true]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[MASK]], %[[PICKED]], %[[ZERO]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[TOTAL2:.*]] = onnx.ReduceSum(%[[CHOSEN]], %[[AXES2]]) {keepdims = 0}
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<f32[2] [3.0, 3.0]>
// CHECK:       %y = onnx.Div(%[[TOTAL2]], %[[LENGTHS]]) : tensor<1x2x2xf32>
func.func @uneven_adaptive_average(%x: tensor<1x2x5xf32>) -> !prim.tensor {
  %output_size = prim.constant [2] : !prim.list<!prim.int>
  %y = aten.adaptive_avg_pool1d(%x, %output_size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @even_adaptive_max(
// CHECK:       %y = onnx.MaxPool(%x) {kernel_shape = [3], strides = [3], pads = [0, 0]} : tensor<1x2x2xf32>
func.func @even_adaptive_max(%x: tensor<1x2x6xf32>) -> !prim.tensor {
  %output_size = prim.constant [2] : !prim.list<!prim.int>
  %y, %unused = aten.adaptive_max_pool1d(%x, %output_size) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// As in PyTorch, the last NaN wins.
// CHECK-LABEL: @uneven_adaptive_max(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[1,1,6] [0, 1, 2, 2, 3, 4]>
// CHECK:       %[[FLAT:.*]] = onnx.GatherElements(%x, %[[INDICES]]) {axis = -1}
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[4] [1, 1, 2, 3]>
// CHECK:       %[[WINDOWS:.*]] = onnx.Reshape(%[[FLAT]], %[[SHAPE]]) : tensor<1x1x2x3xf32>
// CHECK:       %[[BEST:.*]] = onnx.ArgMax(%[[WINDOWS]]) {axis = 3}
// CHECK:       %[[IS_NAN:.*]] = onnx.IsNaN(%[[WINDOWS]])
// CHECK:       %[[NANS:.*]] = onnx.Cast(%[[IS_NAN]]) {to = 6} : tensor<1x1x2x3xi32>
// CHECK:       %[[LAST_NAN:.*]] = onnx.ArgMax(%[[NANS]]) {axis = 3, select_last_index = 1}
// CHECK:       %[[FOUND:.*]] = onnx.GatherElements(%[[NANS]], %[[LAST_NAN]]) {axis = -1}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i32[] [0]>
// CHECK:       %[[HAS_NAN:.*]] = onnx.Greater(%[[FOUND]], %[[ZERO]])
// CHECK:       %[[POSITION:.*]] = onnx.Where(%[[HAS_NAN]], %[[LAST_NAN]], %[[BEST]])
// CHECK:       %[[MAXIMA:.*]] = onnx.GatherElements(%[[WINDOWS]], %[[POSITION]]) {axis = -1}
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %y = onnx.Squeeze(%[[MAXIMA]], %[[AXES]]) : tensor<1x1x2xf32>
func.func @uneven_adaptive_max(%x: tensor<1x1x5xf32>) -> !prim.tensor {
  %output_size = prim.constant [2] : !prim.list<!prim.int>
  %y, %unused = aten.adaptive_max_pool1d(%x, %output_size) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// The first sample is for the width. The last window ends with the image.
// CHECK-LABEL: @fractional_max_pool2d(
// CHECK:       %[[SECOND:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[SAMPLE:.*]] = onnx.Gather(%samples, %[[SECOND]]) {axis = -1}
// CHECK:       %[[INDEX:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 1.0]>
// CHECK:       %[[SHIFTED:.*]] = onnx.Add(%[[INDEX]], %[[SAMPLE]])
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[SCALED:.*]] = onnx.Mul(%[[SHIFTED]], %[[STEP]])
// CHECK:       %[[END:.*]] = onnx.Cast(%[[SCALED]]) {to = 7} : tensor<1x1x2xi64>
// CHECK:       %[[OFFSET:.*]] = onnx.Mul(%[[SAMPLE]], %[[STEP]])
// CHECK:       %[[ORIGIN:.*]] = onnx.Cast(%[[OFFSET]]) {to = 7} : tensor<1x1x1xi64>
// CHECK:       %[[EVEN:.*]] = onnx.Sub(%[[END]], %[[ORIGIN]])
// CHECK:       %[[NOT_LAST:.*]] = onnx.Constant #prim.dense<bool[2] [true, false]>
// CHECK:       %[[LAST_START:.*]] = onnx.Constant #prim.dense<i64[] [3]>
// CHECK:       %[[STARTS:.*]] = onnx.Where(%[[NOT_LAST]], %[[EVEN]], %[[LAST_START]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[STARTS]], %[[AXES]])
// CHECK:       %[[ELEMENTS:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       onnx.Add(%[[LIFTED]], %[[ELEMENTS]])
// CHECK:       %[[FIRST:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       onnx.Gather(%samples, %[[FIRST]]) {axis = -1}
// CHECK:       %[[WIDTH:.*]] = onnx.Constant #prim.dense<i64[] [4]>
// CHECK:       %[[ROW_STARTS:.*]] = onnx.Mul(%{{.*}}, %[[WIDTH]])
// CHECK:       %[[POSITIONS:.*]] = onnx.Add(%[[ROW_STARTS]], %{{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [1, 1, 16]>
// CHECK:       %[[FLAT:.*]] = onnx.Reshape(%[[POSITIONS]], %[[SHAPE]]) : tensor<1x1x16xi64>
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[3] [1, 1, 20]>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%x, %[[SHAPE2]]) : tensor<1x1x20xf32>
// CHECK:       onnx.GatherElements(%[[X_RESHAPED]], %[[FLAT]]) {axis = -1}
// CHECK:       return {{.*}} : tensor<1x1x2x2xf32>
func.func @fractional_max_pool2d(%x: tensor<1x1x5x4xf32>, %samples: tensor<1x1x2xf32>) -> !prim.tensor {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %output_size = prim.constant [2, 2] : !prim.list<!prim.int>
  %y, %unused = aten.fractional_max_pool2d(%x, %kernel_size, %output_size, %samples) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @max_unpool2d(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [1, 1, 2]>
// CHECK:       %[[INDICES_RESHAPED:.*]] = onnx.Reshape(%indices, %[[SHAPE]]) : tensor<1x1x2xi64>
// CHECK:       %[[X_RESHAPED:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<1x1x2xf32>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[1,1,8] [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%[[ZEROS]], %[[INDICES_RESHAPED]], %[[X_RESHAPED]]) {axis = -1}
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[4] [1, 1, 2, 4]>
// CHECK:       %y = onnx.Reshape(%[[WRITTEN]], %[[SHAPE2]]) : tensor<1x1x2x4xf32>
func.func @max_unpool2d(%x: tensor<1x1x1x2xf32>, %indices: tensor<1x1x1x2xi64>) -> !prim.tensor {
  %output_size = prim.constant [2, 4] : !prim.list<!prim.int>
  %y = aten.max_unpool2d(%x, %indices, %output_size) : !prim.tensor
  return %y : !prim.tensor
}

// One maximum for each channel is a reduction.
// CHECK-LABEL: @global_max(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [2, 3]>
// CHECK:       %[[LARGEST:.*]] = onnx.ReduceMax(%x, %[[AXES]]) {keepdims = 1}
// CHECK:       %[[L1:.*]] = onnx.ReduceL1(%x, %[[AXES]]) {keepdims = 1}
// CHECK:       %y = onnx.Min(%[[LARGEST]], %[[L1]]) : tensor<1x2x1x1xf32>
func.func @global_max(%x: tensor<1x2x?x?xf32>) -> !prim.tensor {
  %output_size = prim.constant [1, 1] : !prim.list<!prim.int>
  %y, %unused = aten.adaptive_max_pool2d(%x, %output_size) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @average_over_one_axis(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %y = onnx.ReduceMean(%x, %[[AXES]]) : tensor<1x2x1x4xf32>
func.func @average_over_one_axis(%x: tensor<1x2x?x4xf32>) -> !prim.tensor {
  %output_size = prim.constant [1, 4] : !prim.list<!prim.int>
  %y = aten.adaptive_avg_pool2d(%x, %output_size) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @output_size_at_run_time(
// CHECK:       %[[SIZE:.*]] = builtin.unrealized_conversion_cast %size
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[SIZE]], %[[ZERO]]) : tensor<i64>
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       onnx.Range(%[[ZERO]], %[[PICKED]], %[[STEP]])
// CHECK:       %y = onnx.Div(%{{.*}}, %{{.*}}) : tensor<1x2x?xf32>
func.func @output_size_at_run_time(%x: tensor<1x2x5xf32>, %size: !prim.list<!prim.int>) -> !prim.tensor {
  %y = aten.adaptive_avg_pool1d(%x, %size) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<1x2x8xf32>) {
  %kernel_size = prim.constant [3] : !prim.list<!prim.int>
  %stride = prim.constant [1] : !prim.list<!prim.int>
  %padding = prim.constant [2] : !prim.list<!prim.int>
  // expected-error @+1 {{the padding is more than half of the kernel}}
  %0 = aten.max_pool1d(%x, %kernel_size, %stride, %padding) : !prim.tensor
  %kernel_size2 = prim.constant [2, 2] : !prim.list<!prim.int>
  %stride2 = prim.constant [] : !prim.list<!prim.int>
  %padding2 = prim.constant [0, 0] : !prim.list<!prim.int>
  %ceil_mode = prim.constant false : !prim.bool
  %count_include_pad = prim.constant true : !prim.bool
  %divisor_override = prim.constant 0 : !prim.int
  // expected-error @+1 {{'divisor_override' must not be 0}}
  %1 = aten.avg_pool2d(%x, %kernel_size2, %stride2, %padding2, %ceil_mode, %count_include_pad, %divisor_override) : !prim.tensor
  %kernel_size3 = prim.constant [0] : !prim.list<!prim.int>
  // expected-error @+1 {{'kernel_size' must be at least 1}}
  %2 = aten.max_pool1d(%x, %kernel_size3) : !prim.tensor
  return
}

// -----

// MaxPool takes bytes too, and runtimes keep it among their integer kernels.
// CHECK-LABEL: @max_pool_of_bytes(
func.func @max_pool_of_bytes(%x: tensor<1x2x4x4xui8>) -> tensor<1x2x2x2xui8> {
  %kernel_size = prim.constant [2, 2] : !prim.list<!prim.int>
  // CHECK-NEXT: %[[Y:.*]] = onnx.MaxPool(%x)
  // CHECK-NEXT: return %[[Y]]
  %y = aten.max_pool2d(%x, %kernel_size) : tensor<1x2x2x2xui8>
  return %y : tensor<1x2x2x2xui8>
}
