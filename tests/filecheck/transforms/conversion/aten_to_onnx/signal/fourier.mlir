// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// DFT takes a batch axis and an axis for the parts. The first and middle bins are made exactly real.
// CHECK-LABEL: @fft_rfft(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[X_LIFTED]], %[[AXES2]])
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[DFT:.*]] = onnx.DFT(%[[LIFTED]], %[[NONE]], %[[ONE]]) {onesided = 1}
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[DFT]], %[[AXES2]])
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[SQUEEZED]], %[[INDICES]]) {axis = -1}
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[SQUEEZED]], %[[ONE]]) {axis = -1}
// CHECK:       %[[MASK:.*]] = onnx.Constant #prim.dense<bool[3] [true, false, true]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[MASK]], %[[ZERO]], %[[PICKED2]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PICKED]], %[[CHOSEN]] : tensor<3xf32>, tensor<3xf32> to tensor<3xcomplex<f32>>
func.func @fft_rfft(%x: tensor<4xf32>) -> !prim.tensor {
  %y = aten.fft_rfft(%x) : !prim.tensor
  return %y : !prim.tensor
}

// ONNX Runtime is slow where the length is no power of two, so short ones are products with a matrix.
// CHECK-LABEL: @by_matrix(
// CHECK:       %[[MATRIX:.*]] = onnx.Constant #prim.dense<f32[3,2] [1.0, 1.0, 1.0, -0.5, 1.0, -0.5]>
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%x, %[[MATRIX]])
// CHECK:       %[[MATRIX2:.*]] = onnx.Constant #prim.dense<f32[3,2] [0.0, 0.0, 0.0, -0.8660254, 0.0, 0.8660254]>
// CHECK:       %[[PRODUCT2:.*]] = onnx.MatMul(%x, %[[MATRIX2]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PRODUCT]], %[[PRODUCT2]] : tensor<2x2xf32>, tensor<2x2xf32> to tensor<2x2xcomplex<f32>>
func.func @by_matrix(%x: tensor<2x3xf32>) -> !prim.tensor {
  %y = aten.fft_rfft(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @complex_by_matrix(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[COS:.*]] = onnx.Constant #prim.dense<f32[3,3] [1.0, 1.0, 1.0, 1.0, -0.5, -0.5, 1.0, -0.5, -0.5]>
// CHECK:       %[[RE_COS:.*]] = onnx.MatMul(%[[Z_RE]], %[[COS]])
// CHECK:       %[[SIN:.*]] = onnx.Constant #prim.dense<f32[3,3] [0.0, 0.0, 0.0, 0.0, -0.8660254, 0.8660254, 0.0, 0.8660254, -0.8660254]>
// CHECK:       %[[IM_SIN:.*]] = onnx.MatMul(%[[Z_IM]], %[[SIN]])
// CHECK:       %[[RE:.*]] = onnx.Sub(%[[RE_COS]], %[[IM_SIN]])
// CHECK:       %[[RE_SIN:.*]] = onnx.MatMul(%[[Z_RE]], %[[SIN]])
// CHECK:       %[[IM_COS:.*]] = onnx.MatMul(%[[Z_IM]], %[[COS]])
// CHECK:       %[[IM:.*]] = onnx.Add(%[[RE_SIN]], %[[IM_COS]])
// CHECK:       %[[ROOT_OF_3:.*]] = onnx.Constant #prim.dense<f32[] [1.7320508]>
// CHECK:       %[[SCALED_RE:.*]] = onnx.Div(%[[RE]], %[[ROOT_OF_3]])
// CHECK:       %[[SCALED_IM:.*]] = onnx.Div(%[[IM]], %[[ROOT_OF_3]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SCALED_RE]], %[[SCALED_IM]] : tensor<3xf32>, tensor<3xf32> to tensor<3xcomplex<f32>>
func.func @complex_by_matrix(%z: tensor<3xcomplex<f32>>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %dim = prim.constant -1 : !prim.int
  %ortho = prim.constant "ortho" : !prim.str
  %y = aten.fft_fft(%z, %none, %dim, %ortho) : !prim.tensor
  return %y : !prim.tensor
}

// The inverse is the forward transform with the parts swapped, divided by the length.
// CHECK-LABEL: @fft_ifft(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[Z_IM_LIFTED:.*]] = onnx.Unsqueeze(%[[Z_IM]], %[[AXES]])
// CHECK:       %[[Z_RE_LIFTED:.*]] = onnx.Unsqueeze(%[[Z_RE]], %[[AXES]])
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[Z_IM_LIFTED]], %[[Z_RE_LIFTED]]) {axis = -1}
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[DFT:.*]] = onnx.DFT(%[[JOINED]], %[[NONE]], %[[ONE]]) : tensor<2x4x2xf32>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[DFT]], %[[INDICES]]) {axis = -1}
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%[[DFT]], %[[ONE]]) {axis = -1}
// CHECK:       %[[FOUR:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[PICKED2]], %[[FOUR]])
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%[[PICKED]], %[[FOUR]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[QUOTIENT]], %[[QUOTIENT2]] : tensor<2x4xf32>, tensor<2x4xf32> to tensor<2x4xcomplex<f32>>
func.func @fft_ifft(%z: tensor<2x4xcomplex<f32>>) -> !prim.tensor {
  %y = aten.fft_ifft(%z) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @padded(
// CHECK:       %[[PADS:.*]] = onnx.Constant #prim.dense<i64[2] [0, 1]>
// CHECK:       %[[PADDED:.*]] = onnx.Pad(%x, %[[PADS]]) : tensor<3xf32>
// CHECK:       %[[MATRIX:.*]] = onnx.Constant #prim.dense<f32[3,2] [1.0, 1.0, 1.0, -0.5, 1.0, -0.5]>
// CHECK:       onnx.MatMul(%[[PADDED]], %[[MATRIX]])
// CHECK:       %[[MATRIX2:.*]] = onnx.Constant #prim.dense<f32[3,2] [0.0, 0.0, 0.0, -0.8660254, 0.0, 0.8660254]>
// CHECK:       onnx.MatMul(%[[PADDED]], %[[MATRIX2]])
// CHECK:       return {{.*}} : tensor<2xcomplex<f32>>
func.func @padded(%x: tensor<2xf32>) -> !prim.tensor {
  %n = prim.constant 3 : !prim.int
  %y = aten.fft_rfft(%x, %n) : !prim.tensor
  return %y : !prim.tensor
}

// The second half mirrors the first, with the imaginary part negated.
// CHECK-LABEL: @fft_irfft(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[MIRRORED:.*]] = onnx.Constant #prim.dense<i64[3] [0, 1, 1]>
// CHECK:       %[[RE:.*]] = onnx.Gather(%[[Z_RE]], %[[MIRRORED]]) {axis = 0}
// CHECK:       %[[IM:.*]] = onnx.Gather(%[[Z_IM]], %[[MIRRORED]]) {axis = 0}
// CHECK:       %[[DIRECTION:.*]] = onnx.Constant #prim.dense<i64[3] [3, 1, -1]>
// CHECK:       %[[SIGN:.*]] = onnx.Sign(%[[DIRECTION]])
// CHECK:       %[[SIGNS:.*]] = onnx.Cast(%[[SIGN]]) {to = 1} : tensor<3xf32>
// CHECK:       %[[CONJUGATE:.*]] = onnx.Mul(%[[IM]], %[[SIGNS]])
// CHECK:       %[[COS:.*]] = onnx.Constant #prim.dense<f32[3,3] [1.0, 1.0, 1.0, 1.0, -0.5, -0.5, 1.0, -0.5, -0.5]>
// CHECK:       %[[SIN:.*]] = onnx.Constant #prim.dense<f32[3,3] [0.0, 0.0, 0.0, 0.0, -0.8660254, 0.8660254, 0.0, 0.8660254, -0.8660254]>
// CHECK:       %[[BY_SIN:.*]] = onnx.MatMul(%[[CONJUGATE]], %[[SIN]])
// CHECK:       %[[BY_COS:.*]] = onnx.MatMul(%[[RE]], %[[COS]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[BY_SIN]], %[[BY_COS]])
// CHECK:       %[[N:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %y = onnx.Div(%[[SUM]], %[[N]]) : tensor<3xf32>
func.func @fft_irfft(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %n = prim.constant 3 : !prim.int
  %y = aten.fft_irfft(%z, %n) : !prim.tensor
  return %y : !prim.tensor
}

// Only the last axis is halved, and it goes first.
// CHECK-LABEL: @fft_rfft2(
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       onnx.DFT(%{{.*}}, %[[NONE]], %[[AXIS]]) {onesided = 1}
// CHECK:       onnx.Transpose(%{{.*}}) {perm = [1, 0]}
// CHECK:       onnx.Transpose(%{{.*}}) {perm = [1, 0]}
// CHECK:       onnx.DFT(%{{.*}}, %[[NONE]], %[[AXIS]]) : tensor<5x4x2xf32>
// CHECK:       onnx.Transpose(%{{.*}}) {perm = [1, 0]}
// CHECK:       onnx.Transpose(%{{.*}}) {perm = [1, 0]}
// CHECK:       return {{.*}} : tensor<4x5xcomplex<f32>>
func.func @fft_rfft2(%x: tensor<4x8xf32>) -> !prim.tensor {
  %y = aten.fft_rfft2(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @real_to_complex(
// CHECK:       %[[COS:.*]] = onnx.Constant #prim.dense<f32[3,2] [1.0, 1.0, 1.0, -0.5, 1.0, -0.5]>
// CHECK:       %[[RE:.*]] = onnx.MatMul(%x, %[[COS]])
// CHECK:       %[[SIN:.*]] = onnx.Constant #prim.dense<f32[3,2] [0.0, 0.0, 0.0, -0.8660254, 0.0, 0.8660254]>
// CHECK:       %[[IM:.*]] = onnx.MatMul(%x, %[[SIN]])
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[SCALED_RE:.*]] = onnx.Div(%[[RE]], %[[THREE]])
// CHECK:       %[[SCALED_IM:.*]] = onnx.Div(%[[IM]], %[[THREE]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SCALED_RE]], %[[SCALED_IM]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @real_to_complex(%x: tensor<3xf32>) -> !prim.tensor {
  %dim = prim.constant [0] : !prim.list<!prim.int>
  %normalization = prim.constant 2 : !prim.int
  %onesided = prim.constant true : !prim.bool
  %y = aten._fft_r2c(%x, %dim, %normalization, %onesided) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @complex_to_complex(
// CHECK:       %[[Z_RE:.*]], %[[Z_IM:.*]] = builtin.unrealized_conversion_cast %z
// CHECK:       %[[COS:.*]] = onnx.Constant #prim.dense<f32[3,3] [1.0, 1.0, 1.0, 1.0, -0.5, -0.5, 1.0, -0.5, -0.5]>
// CHECK:       %[[IM_COS:.*]] = onnx.MatMul(%[[Z_IM]], %[[COS]])
// CHECK:       %[[SIN:.*]] = onnx.Constant #prim.dense<f32[3,3] [0.0, 0.0, 0.0, 0.0, -0.8660254, 0.8660254, 0.0, 0.8660254, -0.8660254]>
// CHECK:       %[[RE_SIN:.*]] = onnx.MatMul(%[[Z_RE]], %[[SIN]])
// CHECK:       %[[IM:.*]] = onnx.Sub(%[[IM_COS]], %[[RE_SIN]])
// CHECK:       %[[IM_SIN:.*]] = onnx.MatMul(%[[Z_IM]], %[[SIN]])
// CHECK:       %[[RE_COS:.*]] = onnx.MatMul(%[[Z_RE]], %[[COS]])
// CHECK:       %[[RE:.*]] = onnx.Add(%[[IM_SIN]], %[[RE_COS]])
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[SCALED_RE:.*]] = onnx.Div(%[[RE]], %[[THREE]])
// CHECK:       %[[SCALED_IM:.*]] = onnx.Div(%[[IM]], %[[THREE]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SCALED_RE]], %[[SCALED_IM]] : tensor<3xf32>, tensor<3xf32> to tensor<3xcomplex<f32>>
func.func @complex_to_complex(%z: tensor<3xcomplex<f32>>) -> !prim.tensor {
  %dim = prim.constant [0] : !prim.list<!prim.int>
  %normalization = prim.constant 2 : !prim.int
  %forward = prim.constant false : !prim.bool
  %y = aten._fft_c2c(%z, %dim, %normalization, %forward) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @complex_to_real(
// CHECK:       %[[Z_RE:.*]], %{{.*}} = builtin.unrealized_conversion_cast %z
// CHECK:       %[[MIRRORED:.*]] = onnx.Constant #prim.dense<i64[3] [0, 1, 1]>
// CHECK:       %[[RE:.*]] = onnx.Gather(%[[Z_RE]], %[[MIRRORED]]) {axis = 0}
// CHECK:       %[[COS:.*]] = onnx.Constant #prim.dense<f32[3,3] [1.0, 1.0, 1.0, 1.0, -0.5, -0.5, 1.0, -0.5, -0.5]>
// CHECK:       %[[BY_COS:.*]] = onnx.MatMul(%[[RE]], %[[COS]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%{{.*}}, %[[BY_COS]])
// CHECK:       %[[ROOT_OF_3:.*]] = onnx.Constant #prim.dense<f32[] [1.7320508]>
// CHECK:       %y = onnx.Div(%[[SUM]], %[[ROOT_OF_3]]) : tensor<3xf32>
func.func @complex_to_real(%z: tensor<2xcomplex<f32>>) -> !prim.tensor {
  %dim = prim.constant [0] : !prim.list<!prim.int>
  %normalization = prim.constant 1 : !prim.int
  %last_dim_size = prim.constant 3 : !prim.int
  %y = aten._fft_c2r(%z, %dim, %normalization, %last_dim_size) : !prim.tensor
  return %y : !prim.tensor
}

// The two shifts differ at an odd length.
// CHECK-LABEL: @fft_fftshift(
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[STARTS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[X_PART2:.*]] = onnx.Slice(%x, %[[ZEROS]], %[[STARTS]], %[[ZEROS]])
// CHECK:       %y = onnx.Concat(%[[X_PART]], %[[X_PART2]]) {axis = 0} : tensor<5xf32>
func.func @fft_fftshift(%x: tensor<5xf32>) -> !prim.tensor {
  %y = aten.fft_fftshift(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @fft_ifftshift(
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[STARTS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[X_PART2:.*]] = onnx.Slice(%x, %[[ZEROS]], %[[STARTS]], %[[ZEROS]])
// CHECK:       %y = onnx.Concat(%[[X_PART]], %[[X_PART2]]) {axis = 0} : tensor<5xf32>
func.func @fft_ifftshift(%x: tensor<5xf32>) -> !prim.tensor {
  %y = aten.fft_ifftshift(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @fft_fftfreq(
// CHECK:       %y = onnx.Constant #prim.dense<f32[4] [0.0, 0.5, -1.0, -0.5]>
func.func @fft_fftfreq() -> !prim.tensor {
  %n = prim.constant 4 : !prim.int
  %d = prim.constant 0.5 : !prim.float
  %y = aten.fft_fftfreq(%n, %d) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @fft_rfftfreq(
// CHECK:       %y = onnx.Constant #prim.dense<f32[3] [0.0, 0.5, 1.0]>
func.func @fft_rfftfreq() -> !prim.tensor {
  %n = prim.constant 4 : !prim.int
  %d = prim.constant 0.5 : !prim.float
  %y = aten.fft_rfftfreq(%n, %d) : !prim.tensor
  return %y : !prim.tensor
}

// Of a real signal, the inverse is the conjugate.
// CHECK-LABEL: @fft_ihfft(
// CHECK:       %[[MATRIX:.*]] = onnx.Constant #prim.dense<f32[3,2] [1.0, 1.0, 1.0, -0.5, 1.0, -0.5]>
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%x, %[[MATRIX]])
// CHECK:       %[[MATRIX2:.*]] = onnx.Constant #prim.dense<f32[3,2] [0.0, 0.0, 0.0, -0.8660254, 0.0, 0.8660254]>
// CHECK:       %[[PRODUCT2:.*]] = onnx.MatMul(%x, %[[MATRIX2]])
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[PRODUCT2]])
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[PRODUCT]], %[[THREE]])
// CHECK:       %[[QUOTIENT2:.*]] = onnx.Div(%[[NEGATED]], %[[THREE]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[QUOTIENT]], %[[QUOTIENT2]] : tensor<2xf32>, tensor<2xf32> to tensor<2xcomplex<f32>>
func.func @fft_ihfft(%x: tensor<3xf32>) -> !prim.tensor {
  %y = aten.fft_ihfft(%x) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @integers(
// CHECK:       %[[X_F32:.*]] = onnx.Cast(%x) {to = 1} : tensor<3xf32>
// CHECK:       %[[MATRIX:.*]] = onnx.Constant #prim.dense<f32[3,2] [1.0, 1.0, 1.0, -0.5, 1.0, -0.5]>
// CHECK:       onnx.MatMul(%[[X_F32]], %[[MATRIX]])
// CHECK:       return {{.*}} : tensor<2xcomplex<f32>>
func.func @integers(%x: tensor<3xi64>) -> !prim.tensor {
  %y = aten.fft_rfft(%x) : !prim.tensor
  return %y : !prim.tensor
}

// Without dimensions, the lengths are those of the last ones. A longer axis is cut.
// CHECK-LABEL: @cut(
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[X_PART:.*]] = onnx.Slice(%x, %[[STARTS]], %[[ENDS]], %[[AXES]])
// CHECK:       %[[MATRIX:.*]] = onnx.Constant #prim.dense<f32[3,3] [1.0, 1.0, 1.0, 1.0, -0.5, -0.5, 1.0, -0.5, -0.5]>
// CHECK:       onnx.MatMul(%[[X_PART]], %[[MATRIX]])
// CHECK:       return {{.*}} : tensor<2x3xcomplex<f32>>
func.func @cut(%x: tensor<2x5xf32>) -> !prim.tensor {
  %s = prim.constant [3] : !prim.list<!prim.int>
  %y = aten.fft_fftn(%x, %s) : !prim.tensor
  return %y : !prim.tensor
}

// A length of -1 is that of the input, also at run time.
// CHECK-LABEL: @length_at_run_time(
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[N]], %[[ZERO]])
// CHECK:       %[[EIGHT:.*]] = onnx.Constant #prim.dense<i64[] [8]>
// CHECK:       onnx.Where(%[[IS_LESS]], %[[EIGHT]], %[[N]])
// CHECK:       onnx.Pad(%x, %{{.*}}) : tensor<?xf32>
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       onnx.DFT(%{{.*}}, %[[NONE]], %[[AXIS]]) {onesided = 1}
// CHECK:       return {{.*}} : tensor<?xcomplex<f32>>
func.func @length_at_run_time(%x: tensor<8xf32>, %n: !prim.int) -> !prim.tensor {
  %s = prim.list(%n) : !prim.list<!prim.int>
  %y = aten.fft_rfftn(%x, %s) : !prim.tensor
  return %y : !prim.tensor
}

// By default, 3 bins stand for a signal of 4.
// CHECK-LABEL: @default_length(
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[4] [0, 1, 2, 1]>
// CHECK:       onnx.Gather(%x, %[[INDICES]]) {axis = 0}
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[AXIS:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       onnx.DFT(%{{.*}}, %[[NONE]], %[[AXIS]]) : tensor<1x4x2xf32>
// CHECK:       return {{.*}} : tensor<4xf32>
func.func @default_length(%x: tensor<3xf32>) -> !prim.tensor {
  %y = aten.fft_hfft(%x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4xf32>, %z: tensor<4xcomplex<f32>>) {
  %none = prim.constant none : !prim.none
  %dim = prim.constant -1 : !prim.int
  %unit = prim.constant "unit" : !prim.str
  // expected-error @+1 {{'unit' is not a normalization}}
  %0 = aten.fft_fft(%x, %none, %dim, %unit) : !prim.tensor
  // expected-error @+1 {{takes a real input}}
  %1 = aten.fft_rfft(%z) : !prim.tensor
  %dim2 = prim.constant [0, 0] : !prim.list<!prim.int>
  // expected-error @+1 {{cannot transform these dimensions of f32[4]}}
  %2 = aten.fft_fftn(%x, %none, %dim2) : !prim.tensor
  %s = prim.constant [4, 4] : !prim.list<!prim.int>
  %dim3 = prim.constant [0] : !prim.list<!prim.int>
  // expected-error @+1 {{cannot transform these dimensions of f32[4]}}
  %3 = aten.fft_fftn(%x, %s, %dim3) : !prim.tensor
  return
}
