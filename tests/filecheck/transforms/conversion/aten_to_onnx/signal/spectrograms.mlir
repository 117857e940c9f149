// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// Frames are gathered and windowed. The result has the bins before the frames.
// CHECK-LABEL: @stft(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[3,3] [0, 1, 2, 2, 3, 4, 4, 5, 6]>
// CHECK:       %[[FRAMES:.*]] = onnx.Gather(%x, %[[INDICES]]) {axis = -1}
// CHECK:       %[[WINDOWED:.*]] = onnx.Mul(%[[FRAMES]], %window)
// CHECK:       %[[COS:.*]] = onnx.Constant #prim.dense<f32[3,2] [1.0, 1.0, 1.0, -0.5, 1.0, -0.5]>
// CHECK:       %[[RE:.*]] = onnx.MatMul(%[[WINDOWED]], %[[COS]])
// CHECK:       %[[SIN:.*]] = onnx.Constant #prim.dense<f32[3,2] [0.0, 0.0, 0.0, -0.8660254, 0.0, 0.8660254]>
// CHECK:       %[[IM:.*]] = onnx.MatMul(%[[WINDOWED]], %[[SIN]])
// CHECK:       %[[RE_T:.*]] = onnx.Transpose(%[[RE]]) {perm = [1, 0]}
// CHECK:       %[[IM_T:.*]] = onnx.Transpose(%[[IM]]) {perm = [1, 0]}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[RE_T]], %[[IM_T]] : tensor<2x3xf32>, tensor<2x3xf32> to tensor<2x3xcomplex<f32>>
func.func @stft(%x: tensor<7xf32>, %window: tensor<3xf32>) -> !prim.tensor {
  %n_fft = prim.constant 3 : !prim.int
  %hop_length = prim.constant 2 : !prim.int
  %none = prim.constant none : !prim.none
  %normalized = prim.constant false : !prim.bool
  %return_complex = prim.constant true : !prim.bool
  %y = aten.stft(%x, %n_fft, %hop_length, %none, %window, %normalized, %none, %return_complex) : !prim.tensor
  return %y : !prim.tensor
}

// A centred signal is reflected by half a frame. A short window stands in the middle of its frame.
// CHECK-LABEL: @centred(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 2, 0, 2]>
// CHECK:       onnx.Pad(%{{.*}}, %[[PADS]]) {mode = "reflect"}
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[3,4] [0, 1, 2, 3, 2, 3, 4, 5, 4, 5, 6, 7]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%{{.*}}, %[[INDICES]]) {axis = -1}
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<f32[2] [1.0, 1.0]>
// CHECK:       %[[PADS2:.*]] = onnx.Constant #prim.dense<i64[2] [1, 1]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%[[ONES]], %[[PADS2]]) : tensor<4xf32>
// CHECK:       onnx.Mul(%[[PICKED]], %[[PADDED]])
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       onnx.DFT(%{{.*}}, %[[NONE]], %[[AXIS]]) {onesided = 1}
// CHECK:       return {{.*}} : tensor<3x3xcomplex<f32>>
func.func @centred(%x: tensor<4xf32>) -> !prim.tensor {
  %n_fft = prim.constant 4 : !prim.int
  %hop_length = prim.constant 2 : !prim.int
  %win_length = prim.constant 2 : !prim.int
  %none = prim.constant none : !prim.none
  %center = prim.constant true : !prim.bool
  %reflect = prim.constant "reflect" : !prim.str
  %normalized = prim.constant false : !prim.bool
  %return_complex = prim.constant true : !prim.bool
  %y = aten.stft.center(%x, %n_fft, %hop_length, %win_length, %none, %center, %reflect, %normalized, %none, %return_complex) : !prim.tensor
  return %y : !prim.tensor
}

// Frames are windowed, added where they overlap, and divided by the sum of the squared windows there.
// CHECK-LABEL: @istft(
// CHECK:       %[[N_FFT:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[FRAMES:.*]] = onnx.Div(%{{.*}}, %[[N_FFT]])
// CHECK:       %[[SQUARES:.*]] = onnx.Mul(%window, %window)
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [3, 3]>
// CHECK:       %[[REPEATED:.*]] = onnx.Expand(%[[SQUARES]], %[[SHAPE]])
// CHECK:       %[[SHAPE2:.*]] = onnx.Constant #prim.dense<i64[1] [9]>
// CHECK:       %[[FLAT_SQUARES:.*]] = onnx.Reshape(%[[REPEATED]], %[[SHAPE2]]) : tensor<9xf32>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<f32[7] [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[9] [0, 1, 2, 2, 3, 4, 4, 5, 6]>
// CHECK:       %[[OVERLAPS:.*]] = onnx.ScatterElements(%[[ZEROS]], %[[INDICES]], %[[FLAT_SQUARES]]) {axis = 0, reduction = "add"}
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENVELOPE:.*]] = onnx.Slice(%[[OVERLAPS]], %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %[[WINDOWED:.*]] = onnx.Mul(%[[FRAMES]], %window)
// CHECK:       %[[FLAT_FRAMES:.*]] = onnx.Reshape(%[[WINDOWED]], %[[SHAPE2]]) : tensor<9xf32>
// CHECK:       %[[ADDED:.*]] = onnx.ScatterElements(%[[ZEROS]], %[[INDICES]], %[[FLAT_FRAMES]]) {axis = 0, reduction = "add"}
// CHECK:       %[[SIGNAL:.*]] = onnx.Slice(%[[ADDED]], %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %y = onnx.Div(%[[SIGNAL]], %[[ENVELOPE]]) : tensor<5xf32>
func.func @istft(%spectrum: tensor<2x3xcomplex<f32>>, %window: tensor<3xf32>) -> !prim.tensor {
  %n_fft = prim.constant 3 : !prim.int
  %hop_length = prim.constant 2 : !prim.int
  %none = prim.constant none : !prim.none
  %y = aten.istft(%spectrum, %n_fft, %hop_length, %none, %window) : !prim.tensor
  return %y : !prim.tensor
}

// By default, frames are a quarter of their length apart.
// CHECK-LABEL: @default_hop(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[2,8] [0, 1, 2, 3, 4, 5, 6, 7, 2, 3, 4, 5, 6, 7, 8, 9]>
// CHECK:       onnx.Gather(%x, %[[INDICES]]) {axis = -1}
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       onnx.DFT(%{{.*}}, %[[NONE]], %[[AXIS]]) {onesided = 1}
// CHECK:       %[[DIVISOR:.*]] = onnx.Constant #prim.dense<f32[] [2.828427]>
// CHECK:       onnx.Div(%{{.*}}, %[[DIVISOR]])
// CHECK:       onnx.Div(%{{.*}}, %[[DIVISOR]])
// CHECK:       return {{.*}} : tensor<5x2xcomplex<f32>>
func.func @default_hop(%x: tensor<10xf32>) -> !prim.tensor {
  %n_fft = prim.constant 8 : !prim.int
  %none = prim.constant none : !prim.none
  %normalized = prim.constant true : !prim.bool
  %return_complex = prim.constant true : !prim.bool
  %y = aten.stft(%x, %n_fft, %none, %none, %none, %normalized, %none, %return_complex) : !prim.tensor
  return %y : !prim.tensor
}

// A normalized transform divides by the root of the frame's length. The signal is padded to the length asked for.
// CHECK-LABEL: @to_length(
// CHECK:       %[[DIVISOR:.*]] = onnx.Constant #prim.dense<f32[] [1.7320508]>
// CHECK:       onnx.Div(%{{.*}}, %[[DIVISOR]])
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[PART:.*]] = onnx.Slice(%{{.*}}, %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %[[PART2:.*]] = onnx.Slice(%{{.*}}, %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[PART2]], %[[PART]])
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[2] [0, 2]>
// CHECK:       %y = onnx.Pad(%[[QUOTIENT]], %[[PADS]]) : tensor<8xf32>
func.func @to_length(%spectrum: tensor<2x3xcomplex<f32>>) -> !prim.tensor {
  %n_fft = prim.constant 3 : !prim.int
  %hop_length = prim.constant 2 : !prim.int
  %none = prim.constant none : !prim.none
  %center = prim.constant true : !prim.bool
  %normalized = prim.constant true : !prim.bool
  %length = prim.constant 8 : !prim.int
  %y = aten.istft(%spectrum, %n_fft, %hop_length, %none, %none, %center, %normalized, %none, %length) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<7xf32>) {
  %n_fft = prim.constant 8 : !prim.int
  %hop_length = prim.constant 2 : !prim.int
  %none = prim.constant none : !prim.none
  %normalized = prim.constant false : !prim.bool
  %return_complex = prim.constant true : !prim.bool
  // expected-error @+1 {{the signal is shorter than one frame}}
  %0 = aten.stft(%x, %n_fft, %hop_length, %none, %none, %normalized, %none, %return_complex) : !prim.tensor
  %n_fft2 = prim.constant 4 : !prim.int
  %align_to_window = prim.constant true : !prim.bool
  // expected-error @+1 {{align_to_window=True is not supported}}
  %1 = aten.stft(%x, %n_fft2, %hop_length, %none, %none, %normalized, %none, %return_complex, %align_to_window) : !prim.tensor
  return
}
