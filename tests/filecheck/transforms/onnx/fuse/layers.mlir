// The weights refer to this very file, and would fail their checksums if they were read.
// RUN: torchdown-opt %s -p onnx-fuse --weights %s | filecheck %s

// The scale is 6 / sqrt(3 + 1) = 3, and the bias (5 - 1) * 3 + 7.
// CHECK-LABEL: @batch_norm_after_a_bias
func.func @batch_norm_after_a_bias(%x: tensor<1x1x5xf64>) -> tensor<1x1x5xf64> {
  // CHECK-NEXT: %[[WEIGHT:.*]] = onnx.Constant #prim.dense<f64[1,1,1] [6.0]>
  // CHECK-NEXT: %[[BIAS:.*]] = onnx.Constant #prim.dense<f64[1] [19.0]> {name = "offset.folded"}
  // CHECK-NEXT: %conv = onnx.Conv(%x, %[[WEIGHT]], %[[BIAS]])
  // CHECK-NEXT: return %conv
  %w = onnx.Constant #prim.dense<f64[1,1,1] [2.0]> : tensor<1x1x1xf64>
  %bias = onnx.Constant #prim.dense<f64[1] [5.0]> {name = "offset"} : tensor<1xf64>
  %gain = onnx.Constant #prim.dense<f64[1] [6.0]> : tensor<1xf64>
  %shift = onnx.Constant #prim.dense<f64[1] [7.0]> : tensor<1xf64>
  %mean = onnx.Constant #prim.dense<f64[1] [1.0]> : tensor<1xf64>
  %variance = onnx.Constant #prim.dense<f64[1] [3.0]> : tensor<1xf64>
  %conv = onnx.Conv(%x, %w, %bias) : tensor<1x1x5xf64>
  %y = onnx.BatchNormalization(%conv, %gain, %shift, %mean, %variance) {epsilon = 1.0} : tensor<1x1x5xf64>
  return %y : tensor<1x1x5xf64>
}

// CHECK-LABEL: @epsilon_has_a_default
func.func @epsilon_has_a_default(%x: tensor<1x1x5xf32>) -> tensor<1x1x5xf32> {
  // CHECK-NEXT: #prim.dense<f32[1,1,1] [316.227
  %w = onnx.Constant #prim.dense<f32[1,1,1] [1.0]> : tensor<1x1x1xf32>
  %one = onnx.Constant #prim.dense<f32[1] [1.0]> : tensor<1xf32>
  %zero = onnx.Constant #prim.dense<f32[1] [0.0]> : tensor<1xf32>
  %conv = onnx.Conv(%x, %w) : tensor<1x1x5xf32>
  %y = onnx.BatchNormalization(%conv, %one, %zero, %zero, %zero) : tensor<1x1x5xf32>
  return %y : tensor<1x1x5xf32>
}

// CHECK-LABEL: @conv_with_two_readers
func.func @conv_with_two_readers(%x: tensor<1x1x5xf32>) -> (tensor<1x1x5xf32>, tensor<1x1x5xf32>) {
  // CHECK: onnx.BatchNormalization(%conv,
  %w = onnx.Constant #prim.dense<f32[1,1,1] [3.0]> : tensor<1x1x1xf32>
  %four = onnx.Constant #prim.dense<f32[1] [4.0]> : tensor<1xf32>
  %conv = onnx.Conv(%x, %w) : tensor<1x1x5xf32>
  %y = onnx.BatchNormalization(%conv, %four, %four, %four, %four) : tensor<1x1x5xf32>
  return %conv, %y : tensor<1x1x5xf32>, tensor<1x1x5xf32>
}

// CHECK-LABEL: @batch_norm_in_training
func.func @batch_norm_in_training(%x: tensor<1x1x5xf32>) -> tensor<1x1x5xf32> {
  // CHECK: onnx.BatchNormalization(%conv,
  %w = onnx.Constant #prim.dense<f32[1,1,1] [3.0]> : tensor<1x1x1xf32>
  %four = onnx.Constant #prim.dense<f32[1] [4.0]> : tensor<1xf32>
  %conv = onnx.Conv(%x, %w) : tensor<1x1x5xf32>
  %y, %mean, %variance = onnx.BatchNormalization(%conv, %four, %four, %four, %four) {training_mode = 1} : tensor<1x1x5xf32>, tensor<1xf32>, tensor<1xf32>
  return %y : tensor<1x1x5xf32>
}

// CHECK-LABEL: @weight_bias_or_mean_is_no_constant
func.func @weight_bias_or_mean_is_no_constant(%x: tensor<1x1x1xf32>, %vector: tensor<1xf32>) -> tensor<1x1x1xf32> {
  %w = onnx.Constant #prim.dense<f32[1,1,1] [3.0]> : tensor<1x1x1xf32>
  %four = onnx.Constant #prim.dense<f32[1] [4.0]> : tensor<1xf32>
  // CHECK: onnx.Mul(%open_weight, %w)
  %open_weight = onnx.Conv(%x, %x) : tensor<1x1x1xf32>
  %a = onnx.Mul(%open_weight, %w) : tensor<1x1x1xf32>
  // CHECK: onnx.Mul(%open_bias, %w)
  %open_bias = onnx.Conv(%a, %w, %vector) : tensor<1x1x1xf32>
  %b = onnx.Mul(%open_bias, %w) : tensor<1x1x1xf32>
  // CHECK: onnx.BatchNormalization(%conv,
  %conv = onnx.Conv(%b, %w) : tensor<1x1x1xf32>
  %y = onnx.BatchNormalization(%conv, %four, %four, %vector, %four) : tensor<1x1x1xf32>
  return %y : tensor<1x1x1xf32>
}

// The mean lies 100 deviations from 0, where the rounding of an f16 bias would show.
// CHECK-LABEL: @distant_mean_in_f16
func.func @distant_mean_in_f16(%x: tensor<1x1x5xf16>) -> tensor<1x1x5xf16> {
  %w = onnx.Constant #prim.dense<f16[1,1,1] [3.0]> : tensor<1x1x1xf16>
  %one = onnx.Constant #prim.dense<f16[1] [1.0]> : tensor<1xf16>
  %far = onnx.Constant #prim.dense<f16[1] [100.0]> : tensor<1xf16>
  // CHECK: %a = onnx.BatchNormalization(%first,
  %first = onnx.Conv(%x, %w) : tensor<1x1x5xf16>
  %a = onnx.BatchNormalization(%first, %one, %one, %far, %one) : tensor<1x1x5xf16>
  // CHECK: return %second
  %second = onnx.Conv(%a, %w) : tensor<1x1x5xf16>
  %b = onnx.BatchNormalization(%second, %one, %one, %one, %one) : tensor<1x1x5xf16>
  return %b : tensor<1x1x5xf16>
}

// CHECK-LABEL: @scale_and_shift_per_channel
func.func @scale_and_shift_per_channel(%x: tensor<1x2x5xf32>) -> tensor<1x2x5xf32> {
  // CHECK-NEXT: %[[WEIGHT:.*]] = onnx.Constant #prim.dense<f32[2,2,1] [10.0, 20.0, 300.0, 400.0]>
  // CHECK-NEXT: %[[BIAS:.*]] = onnx.Constant #prim.dense<f32[2] [50.0, 600.0]>
  // CHECK-NEXT: %conv = onnx.Conv(%x, %[[WEIGHT]], %[[BIAS]])
  // CHECK-NEXT: return %conv
  %w = onnx.Constant #prim.dense<f32[2,2,1] [1.0, 2.0, 3.0, 4.0]> : tensor<2x2x1xf32>
  %shift = onnx.Constant #prim.dense<f32[1,2,1] [5.0, 6.0]> : tensor<1x2x1xf32>
  %scale = onnx.Constant #prim.dense<f32[2,1] [10.0, 100.0]> : tensor<2x1xf32>
  %conv = onnx.Conv(%x, %w) : tensor<1x2x5xf32>
  %shifted = onnx.Add(%conv, %shift) : tensor<1x2x5xf32>
  %y = onnx.Mul(%scale, %shifted) : tensor<1x2x5xf32>
  return %y : tensor<1x2x5xf32>
}

// The vector is as long as there are channels, but it lies along the last axis.
// CHECK-LABEL: @scale_per_position
func.func @scale_per_position(%x: tensor<1x1x2xf32>) -> tensor<1x2x2xf32> {
  // CHECK: onnx.Mul(%conv, %scale)
  %w = onnx.Constant #prim.dense<f32[2,1,1] [1.0, 2.0]> : tensor<2x1x1xf32>
  %scale = onnx.Constant #prim.dense<f32[2] [10.0, 100.0]> : tensor<2xf32>
  %conv = onnx.Conv(%x, %w) : tensor<1x2x2xf32>
  %y = onnx.Mul(%conv, %scale) : tensor<1x2x2xf32>
  return %y : tensor<1x2x2xf32>
}

// CHECK-LABEL: @conv_transpose_has_its_channels_second
func.func @conv_transpose_has_its_channels_second(%x: tensor<1x2x5xf32>) -> tensor<1x2x5xf32> {
  // CHECK-NEXT: %[[WEIGHT:.*]] = onnx.Constant #prim.dense<f32[2,2,1] [10.0, 200.0, 30.0, 400.0]>
  // CHECK-NEXT: onnx.ConvTranspose(%x, %[[WEIGHT]])
  // CHECK-NEXT: return
  %w = onnx.Constant #prim.dense<f32[2,2,1] [1.0, 2.0, 3.0, 4.0]> : tensor<2x2x1xf32>
  %scale = onnx.Constant #prim.dense<f32[2,1] [10.0, 100.0]> : tensor<2x1xf32>
  %conv = onnx.ConvTranspose(%x, %w) : tensor<1x2x5xf32>
  %y = onnx.Mul(%conv, %scale) : tensor<1x2x5xf32>
  return %y : tensor<1x2x5xf32>
}

// In groups, only the weight of a Conv still has an axis for all channels.
// CHECK-LABEL: @groups
func.func @groups(%x: tensor<1x2x5xf32>) -> tensor<1x2x5xf32> {
  %w = onnx.Constant #prim.dense<f32[2,1,1] [1.0, 2.0]> : tensor<2x1x1xf32>
  %each = onnx.Constant #prim.dense<f32[2,1] [5.0, 6.0]> : tensor<2x1xf32>
  %all = onnx.Constant #prim.dense<f32[1,1] [5.0]> : tensor<1x1xf32>
  // CHECK:      %[[BIAS:.*]] = onnx.Constant #prim.dense<f32[2] [5.0, 6.0]>
  // CHECK-NEXT: %conv = onnx.Conv(%x, %w, %[[BIAS]])
  %conv = onnx.Conv(%x, %w) {group = 2} : tensor<1x2x5xf32>
  %shifted = onnx.Add(%conv, %each) : tensor<1x2x5xf32>
  // CHECK-NEXT: %transposed = onnx.ConvTranspose(%conv, %w)
  // CHECK-NEXT: onnx.Add(%transposed, %all)
  %transposed = onnx.ConvTranspose(%shifted, %w) {group = 2} : tensor<1x2x5xf32>
  %y = onnx.Add(%transposed, %all) : tensor<1x2x5xf32>
  return %y : tensor<1x2x5xf32>
}

// 300 * 2 is an f16, but 300 * 300 overflows, and 0.0001 * 0.0001 underflows.
// CHECK-LABEL: @range_of_f16
func.func @range_of_f16(%x: tensor<1x1x5xf16>) -> tensor<1x1x5xf16> {
  %large = onnx.Constant #prim.dense<f16[1,1,1] [300.0]> : tensor<1x1x1xf16>
  %two = onnx.Constant #prim.dense<f16[1,1,1] [2.0]> : tensor<1x1x1xf16>
  %tiny = onnx.Constant #prim.dense<f16[1,1,1] [0.0001]> : tensor<1x1x1xf16>
  // CHECK:      %[[WEIGHT:.*]] = onnx.Constant #prim.dense<f16[1,1,1] [600.0]>
  // CHECK-NEXT: %fits = onnx.Conv(%x, %[[WEIGHT]])
  %fits = onnx.Conv(%x, %large) : tensor<1x1x5xf16>
  %a = onnx.Mul(%fits, %two) : tensor<1x1x5xf16>
  // CHECK: onnx.Mul(%overflows, %large)
  %overflows = onnx.Conv(%a, %large) : tensor<1x1x5xf16>
  %b = onnx.Mul(%overflows, %large) : tensor<1x1x5xf16>
  // CHECK: onnx.Mul(%underflows, %tiny)
  %underflows = onnx.Conv(%b, %tiny) : tensor<1x1x5xf16>
  %c = onnx.Mul(%underflows, %tiny) : tensor<1x1x5xf16>
  return %c : tensor<1x1x5xf16>
}

// CHECK-LABEL: @large_weight_is_not_read
func.func @large_weight_is_not_read(%x: tensor<1x100x5xf32>) -> tensor<1x1x5xf32> {
  // CHECK-NEXT: %[[WEIGHT:.*]] = onnx.Constant #prim.computed<f32[1,100,1] Mul(#prim.weight<
  // CHECK-NEXT: onnx.Conv(%x, %[[WEIGHT]])
  %w = onnx.Constant #prim.weight<f32[1,100,1] "layers.mlir" offset 0 size 400 crc 0> : tensor<1x100x1xf32>
  %two = onnx.Constant #prim.dense<f32[1,1] [2.0]> : tensor<1x1xf32>
  %conv = onnx.Conv(%x, %w) : tensor<1x1x5xf32>
  %y = onnx.Mul(%conv, %two) : tensor<1x1x5xf32>
  return %y : tensor<1x1x5xf32>
}

// CHECK-LABEL: @large_weight_is_not_stored_twice
func.func @large_weight_is_not_stored_twice(%x: tensor<1x100x5xf32>) -> (tensor<1x1x5xf32>, tensor<1x100x1xf32>) {
  // CHECK: onnx.Mul(%conv, %two)
  %w = onnx.Constant #prim.weight<f32[1,100,1] "layers.mlir" offset 0 size 400 crc 0> : tensor<1x100x1xf32>
  %two = onnx.Constant #prim.dense<f32[1,1] [2.0]> : tensor<1x1xf32>
  %conv = onnx.Conv(%x, %w) : tensor<1x1x5xf32>
  %y = onnx.Mul(%conv, %two) : tensor<1x1x5xf32>
  return %y, %w : tensor<1x1x5xf32>, tensor<1x100x1xf32>
}

// CHECK-LABEL: @zero_padding_joins_that_of_the_conv
func.func @zero_padding_joins_that_of_the_conv(%x: tensor<1x1x5xf32>, %w: tensor<1x1x1xf32>) -> tensor<1x1x41xf32> {
  // CHECK-NEXT: %a = onnx.Conv(%x, %w) {pads = [1, 2]}
  // CHECK-NEXT: %b = onnx.Conv(%a, %w) {pads = [11, 22]}
  %pads = onnx.Constant #prim.dense<i64[6] [0, 0, 1, 0, 0, 2]> : tensor<6xi64>
  %zero = onnx.Constant #prim.dense<f32[] [0.0]> : tensor<f32>
  %by_default = onnx.Pad(%x, %pads) : tensor<1x1x8xf32>
  %a = onnx.Conv(%by_default, %w) : tensor<1x1x8xf32>
  %spelled_out = onnx.Pad(%a, %pads, %zero) : tensor<1x1x11xf32>
  %b = onnx.Conv(%spelled_out, %w) {pads = [10, 20]} : tensor<1x1x41xf32>
  return %b : tensor<1x1x41xf32>
}

// CHECK-LABEL: @padding_with_anything_but_zeros
func.func @padding_with_anything_but_zeros(%x: tensor<1x1x5xf32>, %w: tensor<1x1x1xf32>, %fill: tensor<f32>) -> tensor<1x1x9xf32> {
  %pads = onnx.Constant #prim.dense<i64[6] [0, 0, 1, 0, 0, 1]> : tensor<6xi64>
  // CHECK: onnx.Conv(%reflected, %w)
  %reflected = onnx.Pad(%x, %pads) {mode = "reflect"} : tensor<1x1x7xf32>
  %a = onnx.Conv(%reflected, %w) : tensor<1x1x7xf32>
  // CHECK: onnx.Conv(%filled, %w)
  %filled = onnx.Pad(%a, %pads, %fill) : tensor<1x1x9xf32>
  %b = onnx.Conv(%filled, %w) : tensor<1x1x9xf32>
  return %b : tensor<1x1x9xf32>
}

// CHECK-LABEL: @padding_that_a_conv_cannot_do
func.func @padding_that_a_conv_cannot_do(%x: tensor<1x1x5xf32>, %w: tensor<1x1x1xf32>, %unknown: tensor<6xi64>) -> tensor<?x1x?xf32> {
  %crop = onnx.Constant #prim.dense<i64[6] [0, 0, -1, 0, 0, 0]> : tensor<6xi64>
  %first = onnx.Constant #prim.dense<i64[6] [1, 0, 0, 0, 0, 0]> : tensor<6xi64>
  %last = onnx.Constant #prim.dense<i64[6] [0, 0, 1, 0, 0, 0]> : tensor<6xi64>
  %axes = onnx.Constant #prim.dense<i64[3] [2, 1, 0]> : tensor<3xi64>
  %none = onnx.NoValue() : none
  // CHECK: onnx.Conv(%cropped, %w)
  %cropped = onnx.Pad(%x, %crop) : tensor<1x1x4xf32>
  %a = onnx.Conv(%cropped, %w) : tensor<1x1x4xf32>
  // CHECK: onnx.Conv(%larger_batch, %w)
  %larger_batch = onnx.Pad(%a, %first) : tensor<2x1x4xf32>
  %b = onnx.Conv(%larger_batch, %w) : tensor<2x1x4xf32>
  // CHECK: onnx.Conv(%by_axes, %w)
  %by_axes = onnx.Pad(%b, %last, %none, %axes) : tensor<3x1x4xf32>
  %c = onnx.Conv(%by_axes, %w) : tensor<3x1x4xf32>
  // CHECK: onnx.Conv(%before_auto_pad, %w)
  %before_auto_pad = onnx.Pad(%c, %last) : tensor<3x1x5xf32>
  %d = onnx.Conv(%before_auto_pad, %w) {auto_pad = "VALID"} : tensor<3x1x5xf32>
  // CHECK: onnx.Conv(%at_run_time, %w)
  %at_run_time = onnx.Pad(%d, %unknown) : tensor<?x?x?xf32>
  %e = onnx.Conv(%at_run_time, %w) : tensor<?x1x?xf32>
  return %e : tensor<?x1x?xf32>
}

// CHECK-LABEL: @linear_layer
func.func @linear_layer(%x: tensor<2x3xf32>, %w: tensor<4x3xf32>, %bias: tensor<4xf32>) -> tensor<2x4xf32> {
  // CHECK-NEXT: onnx.Gemm(%x, %w, %bias) {transB = 1, scope = "Net/Linear[fc]"}
  // CHECK-NEXT: return
  %flipped = onnx.Transpose(%w) : tensor<3x4xf32>
  %product = onnx.MatMul(%x, %flipped) {scope = "Net/Linear[fc]"} : tensor<2x4xf32>
  %y = onnx.Add(%bias, %product) {scope = "Net"} : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// The idle beta must not scale the new bias. A second bias has no place.
// CHECK-LABEL: @gemm_takes_one_bias
func.func @gemm_takes_one_bias(%x: tensor<2x2xf32>, %first: tensor<2xf32>, %second: tensor<2xf32>) -> tensor<2x2xf32> {
  // CHECK-NEXT: %a = onnx.Gemm(%x, %x, %first) {alpha = 2.0{{[^,]*}}}
  // CHECK-NEXT: %b = onnx.Add(%a, %second)
  %product = onnx.Gemm(%x, %x) {alpha = 2.0, beta = 3.0} : tensor<2x2xf32>
  %a = onnx.Add(%product, %first) : tensor<2x2xf32>
  %b = onnx.Add(%a, %second) : tensor<2x2xf32>
  return %b : tensor<2x2xf32>
}

// Gemm cannot broadcast its product, takes only matrices, and has no kernel for integers.
// CHECK-LABEL: @products_that_are_no_gemm
func.func @products_that_are_no_gemm(%row: tensor<1x2xf32>, %w: tensor<2x2xf32>, %batch: tensor<3x2x2xf32>, %ints: tensor<2x2xi64>) -> (tensor<2x2xf32>, tensor<3x2x2xf32>, tensor<2x2xi64>) {
  // CHECK-NOT: onnx.Gemm
  %small = onnx.MatMul(%row, %w) : tensor<1x2xf32>
  %a = onnx.Add(%small, %w) : tensor<2x2xf32>
  %batched = onnx.MatMul(%w, %batch) : tensor<3x2x2xf32>
  %b = onnx.Add(%batched, %row) : tensor<3x2x2xf32>
  %exact = onnx.MatMul(%ints, %ints) : tensor<2x2xi64>
  %c = onnx.Add(%exact, %ints) : tensor<2x2xi64>
  return %a, %b, %c : tensor<2x2xf32>, tensor<3x2x2xf32>, tensor<2x2xi64>
}

// CHECK-LABEL: @transposes_flip_the_flags_of_a_gemm
func.func @transposes_flip_the_flags_of_a_gemm(%x: tensor<3x2xf32>, %w: tensor<3x4xf32>) -> tensor<2x4xf32> {
  // CHECK-NEXT: onnx.Gemm(%x, %w) {transA = 1}
  %left = onnx.Transpose(%x) {perm = [1, 0]} : tensor<2x3xf32>
  %right = onnx.Transpose(%w) : tensor<4x3xf32>
  %y = onnx.Gemm(%left, %right) {transB = 1} : tensor<2x4xf32>
  return %y : tensor<2x4xf32>
}

// CHECK-LABEL: @transpose_that_moves_nothing
func.func @transpose_that_moves_nothing(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // CHECK: onnx.Gemm(%same, %x) :
  %same = onnx.Transpose(%x) {perm = [0, 1]} : tensor<2x2xf32>
  %y = onnx.Gemm(%same, %x) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}
