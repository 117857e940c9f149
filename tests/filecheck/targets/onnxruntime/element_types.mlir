// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s

// CHECK-LABEL: @arithmetic_on_bools
func.func @arithmetic_on_bools(%a: tensor<4xi1>, %b: tensor<4xi1>, %c: tensor<4xi1>) -> tensor<4xi1> {
  // CHECK-NEXT: %[[TWO:.*]] = onnx.And(%a, %b)
  // CHECK-NEXT: %least = onnx.And(%[[TWO]], %c)
  // CHECK-NEXT: %difference = onnx.Xor(%least, %a)
  // CHECK-NEXT: %y = onnx.Not(%difference)
  %least = onnx.Min(%a, %b, %c) : tensor<4xi1>
  %difference = onnx.Sub(%least, %a) : tensor<4xi1>
  %y = onnx.BitwiseNot(%difference) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @choice_between_bools
func.func @choice_between_bools(%flag: tensor<4xi1>, %a: tensor<4xi1>, %b: tensor<4xi1>) -> tensor<4xi1> {
  // CHECK-NEXT: %[[FIRST:.*]] = onnx.And(%flag, %a)
  // CHECK-NEXT: %[[UNLESS:.*]] = onnx.Not(%flag)
  // CHECK-NEXT: %[[SECOND:.*]] = onnx.And(%[[UNLESS]], %b)
  // CHECK-NEXT: onnx.Or(%[[FIRST]], %[[SECOND]])
  %y = onnx.Where(%flag, %a, %b) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @integers_are_whole_and_finite
func.func @integers_are_whole_and_finite(%x: tensor<2xi64>) -> (tensor<2xi64>, tensor<2xi1>) {
  // CHECK-NOT: onnx.IsNaN
  // CHECK:     false
  // CHECK:     return %x, %never
  %same = onnx.Floor(%x) : tensor<2xi64>
  %never = onnx.IsNaN(%x) : tensor<2xi1>
  return %same, %never : tensor<2xi64>, tensor<2xi1>
}

// CHECK-LABEL: @floats_keep_their_operators
func.func @floats_keep_their_operators(%x: tensor<2x2xf32>) -> tensor<2x?xi64> {
  // CHECK-NEXT: %a = onnx.Floor(%x)
  // CHECK-NEXT: %b = onnx.IsNaN(%a)
  // CHECK-NEXT: %c = onnx.Where(%b, %a, %x)
  // CHECK-NEXT: %d = onnx.Relu(%c)
  // CHECK-NEXT: %e = onnx.Gemm(%d, %x)
  // CHECK-NEXT: %f = onnx.EyeLike(%e)
  // CHECK-NEXT: %g = onnx.Min(%e, %f)
  // CHECK-NEXT: %y = onnx.NonZero(%g)
  %a = onnx.Floor(%x) : tensor<2x2xf32>
  %b = onnx.IsNaN(%a) : tensor<2x2xi1>
  %c = onnx.Where(%b, %a, %x) : tensor<2x2xf32>
  %d = onnx.Relu(%c) : tensor<2x2xf32>
  %e = onnx.Gemm(%d, %x) : tensor<2x2xf32>
  %f = onnx.EyeLike(%e) : tensor<2x2xf32>
  %g = onnx.Min(%e, %f) : tensor<2x2xf32>
  %y = onnx.NonZero(%g) : tensor<2x?xi64>
  return %y : tensor<2x?xi64>
}

// CHECK-LABEL: @floats_keep_their_layers
func.func @floats_keep_their_layers(%x: tensor<1x4x2x2xf32>, %w: tensor<4x4x1x1xf32>) -> !onnx.sequence<tensor<1x1x4x4xf32>> {
  // CHECK-NEXT: %a = onnx.Conv(%x, %w)
  // CHECK-NEXT: %b = onnx.ConvTranspose(%a, %w)
  // CHECK-NEXT: %c = onnx.DepthToSpace(%b)
  // CHECK-NEXT: %y = onnx.SplitToSequence(%c)
  %a = onnx.Conv(%x, %w) : tensor<1x4x2x2xf32>
  %b = onnx.ConvTranspose(%a, %w) : tensor<1x4x2x2xf32>
  %c = onnx.DepthToSpace(%b) {blocksize = 2} : tensor<1x1x4x4xf32>
  %y = onnx.SplitToSequence(%c) : !onnx.sequence<tensor<1x1x4x4xf32>>
  return %y : !onnx.sequence<tensor<1x1x4x4xf32>>
}

// CHECK-LABEL: @non_zero_of_doubles
func.func @non_zero_of_doubles(%x: tensor<4xf64>) -> tensor<1x?xi64> {
  // CHECK-NEXT: %[[FLAGS:.*]] = onnx.Cast(%x) {to = 9}
  // CHECK-NEXT: onnx.NonZero(%[[FLAGS]])
  %y = onnx.NonZero(%x) : tensor<1x?xi64>
  return %y : tensor<1x?xi64>
}

// CHECK-LABEL: @relu_without_a_kernel
func.func @relu_without_a_kernel(%x: tensor<4xui64>) -> tensor<4xui64> {
  // CHECK-NEXT: %[[ZERO:.*]] = onnx.Constant #prim.dense<u64[] [0]>
  // CHECK-NEXT: onnx.Max(%x, %[[ZERO]])
  %y = onnx.Relu(%x) : tensor<4xui64>
  return %y : tensor<4xui64>
}

// CHECK-LABEL: @gemm_of_integers
func.func @gemm_of_integers(%x: tensor<2x3xi64>, %w: tensor<4x3xi64>, %bias: tensor<4xi64>) -> tensor<2x4xi64> {
  // CHECK-NEXT: %[[FLIPPED:.*]] = onnx.Transpose(%w)
  // CHECK-NEXT: %[[PRODUCT:.*]] = onnx.MatMul(%x, %[[FLIPPED]])
  // CHECK-NEXT: %[[ALPHA:.*]] = onnx.Constant #prim.dense<i64[] [2]>
  // CHECK-NEXT: onnx.Mul(%[[PRODUCT]], %[[ALPHA]])
  // CHECK-NEXT: %[[BETA:.*]] = onnx.Constant #prim.dense<i64[] [3]>
  // CHECK-NEXT: onnx.Mul(%bias, %[[BETA]])
  %y = onnx.Gemm(%x, %w, %bias) {transB = 1, alpha = 2.0, beta = 3.0} : tensor<2x4xi64>
  return %y : tensor<2x4xi64>
}

// CHECK-LABEL: @fill_of_bf16
func.func @fill_of_bf16(%shape: tensor<1xi64>) -> (tensor<?xbf16>, tensor<?xf32>) {
  // CHECK-NEXT: %[[VALUE:.*]] = onnx.Constant #prim.dense<f32[] [2.0]>
  // CHECK-NEXT: %[[FILLED:.*]] = onnx.Expand(%[[VALUE]], %shape)
  // CHECK-NEXT: %narrow = onnx.Cast(%[[FILLED]]) {to = 16}
  // CHECK-NEXT: %plain = onnx.ConstantOfShape(%shape)
  %narrow = onnx.ConstantOfShape(%shape) {value = #prim.dense<bf16[1] [2.0]>} : tensor<?xbf16>
  %plain = onnx.ConstantOfShape(%shape) : tensor<?xf32>
  return %narrow, %plain : tensor<?xbf16>, tensor<?xf32>
}

// CHECK-LABEL: @eye_of_bools
func.func @eye_of_bools(%x: tensor<2x2xf32>) -> tensor<2x2xi1> {
  // CHECK-NEXT: %[[EYE:.*]] = onnx.EyeLike(%x) {dtype = 1}
  // CHECK-NEXT: onnx.Cast(%[[EYE]]) {to = 9}
  %y = onnx.EyeLike(%x) {dtype = 9} : tensor<2x2xi1>
  return %y : tensor<2x2xi1>
}

// The inputs of each of the 3 positions lie side by side: 2 channels by 2 taps.
// CHECK-LABEL: @convolution_of_doubles
func.func @convolution_of_doubles(%x: tensor<1x2x5xf64>, %w: tensor<7x2x2xf64>, %bias: tensor<7xf64>) -> tensor<1x7x3xf64> {
  // CHECK-NEXT: %[[PADS:.*]] = onnx.Constant #prim.dense<i64[6] [0, 0, 1, 0, 0, 0]>
  // CHECK-NEXT: %[[PADDED:.*]] = onnx.Pad(%x, %[[PADS]])
  // CHECK:      %[[TAPS:.*]] = onnx.Gather(%[[PADDED]], {{.*}}{axis = 2} : tensor<1x2x2x3xf64>
  // CHECK:      %[[COLUMNS:.*]] = onnx.Reshape(%[[TAPS]], {{.*}} : tensor<1x1x4x3xf64>
  // CHECK:      %[[MATRIX:.*]] = onnx.Reshape(%w, {{.*}} : tensor<1x7x4xf64>
  // CHECK-NEXT: onnx.MatMul(%[[MATRIX]], %[[COLUMNS]])
  // CHECK:      %[[BIAS:.*]] = onnx.Unsqueeze(%bias, {{.*}} : tensor<7x1xf64>
  // CHECK-NEXT: onnx.Add(%{{.*}}, %[[BIAS]])
  %y = onnx.Conv(%x, %w, %bias) {pads = [1, 0], strides = [2]} : tensor<1x7x3xf64>
  return %y : tensor<1x7x3xf64>
}

// The input is spread out with a zero that is appended to it, and the weight is mirrored.
// CHECK-LABEL: @transposed_convolution_of_integers
func.func @transposed_convolution_of_integers(%x: tensor<1x2x3xi64>, %w: tensor<2x5x2xi64>) -> tensor<1x5x6xi64> {
  // CHECK:     %[[WITH_ZERO:.*]] = onnx.Pad(%x, {{.*}} : tensor<1x2x4xi64>
  // CHECK:     onnx.Gather(%[[WITH_ZERO]], {{.*}}{axis = 2} : tensor<1x2x7xi64>
  // CHECK:     onnx.Gather(%w, {{.*}}{axis = 2}
  // CHECK:     onnx.Transpose({{.*}} : tensor<1x5x2x2xi64>
  // CHECK-NOT: onnx.Conv
  // CHECK:     onnx.MatMul({{.*}} : tensor<1x1x5x6xi64>
  %y = onnx.ConvTranspose(%x, %w) {strides = [2]} : tensor<1x5x6xi64>
  return %y : tensor<1x5x6xi64>
}

// CHECK-LABEL: @depth_to_space_of_integers
func.func @depth_to_space_of_integers(%x: tensor<1x12x5x7xi64>) -> (tensor<1x3x10x14xi64>, tensor<1x3x10x14xi64>) {
  // CHECK:      %[[BLOCKS_FIRST:.*]] = onnx.Reshape(%x, {{.*}} : tensor<1x2x2x3x5x7xi64>
  // CHECK-NEXT: onnx.Transpose(%[[BLOCKS_FIRST]]) {perm = [0, 3, 4, 1, 5, 2]}
  // CHECK:      %[[CHANNELS_FIRST:.*]] = onnx.Reshape(%x, {{.*}} : tensor<1x3x2x2x5x7xi64>
  // CHECK-NEXT: onnx.Transpose(%[[CHANNELS_FIRST]]) {perm = [0, 1, 4, 2, 5, 3]}
  %a = onnx.DepthToSpace(%x) {blocksize = 2} : tensor<1x3x10x14xi64>
  %b = onnx.DepthToSpace(%x) {blocksize = 2, mode = "CRD"} : tensor<1x3x10x14xi64>
  return %a, %b : tensor<1x3x10x14xi64>, tensor<1x3x10x14xi64>
}

// A sequence cannot be cast as a whole.
// CHECK-LABEL: @pieces_of_small_integers
func.func @pieces_of_small_integers(%x: tensor<?xi8>) -> !onnx.sequence<tensor<1xi8>> {
  // CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 7}
  // CHECK-NEXT: %[[PIECES:.*]] = onnx.SplitToSequence(%[[WIDE]])
  // CHECK:      onnx.Loop
  // CHECK:        %[[PIECE:.*]] = onnx.SequenceAt(%[[PIECES]],
  // CHECK-NEXT:   %[[NARROW:.*]] = onnx.Cast(%[[PIECE]]) {to = 3}
  // CHECK-NEXT:   onnx.SequenceInsert(%{{.*}}, %[[NARROW]])
  %y = onnx.SplitToSequence(%x) : !onnx.sequence<tensor<1xi8>>
  return %y : !onnx.sequence<tensor<1xi8>>
}

// CHECK-LABEL: @cosine_of_doubles
func.func @cosine_of_doubles(%x: tensor<4xf64>, %single: tensor<4xf32>) -> (tensor<4xf64>, tensor<4xf32>) {
  // CHECK-COUNT-3: onnx.Sin
  // CHECK:         %y = onnx.Where
  // CHECK-NEXT:    %z = onnx.Cos(%single)
  %y = onnx.Cos(%x) : tensor<4xf64>
  %z = onnx.Cos(%single) : tensor<4xf32>
  return %y, %z : tensor<4xf64>, tensor<4xf32>
}

// CHECK-LABEL: @norm_of_doubles
func.func @norm_of_doubles(%x: tensor<4xf64>) -> tensor<f64> {
  // CHECK-NEXT: %[[SQUARES:.*]] = onnx.Mul(%x, %x)
  // CHECK-NEXT: %[[SUM:.*]] = onnx.ReduceSum(%[[SQUARES]]) {keepdims = 0
  // CHECK-NEXT: onnx.Sqrt(%[[SUM]])
  %y = onnx.ReduceL2(%x) {keepdims = 0} : tensor<f64>
  return %y : tensor<f64>
}

// CHECK-LABEL: @position_of_the_least_i64
func.func @position_of_the_least_i64(%x: tensor<4xi64>) -> tensor<1xi64> {
  // CHECK:      %[[LEAST:.*]] = onnx.ReduceMin(%x
  // CHECK-NEXT: %[[HITS:.*]] = onnx.Equal(%x, %[[LEAST]])
  // CHECK-NEXT: %[[FLAGS:.*]] = onnx.Cast(%[[HITS]]) {to = 6}
  // CHECK-NEXT: onnx.ArgMax(%[[FLAGS]]) {select_last_index = 1}
  %y = onnx.ArgMin(%x) {select_last_index = 1} : tensor<1xi64>
  return %y : tensor<1xi64>
}

// Old versions lack both kernels. Only the first has an exact substitute.
// CHECK-LABEL: @recent_kernels
func.func @recent_kernels(%bytes: tensor<4xui8>, %x: tensor<4xui64>) -> (tensor<4xi1>, tensor<4xi1>) {
  // CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%bytes) {to = 6}
  // CHECK-NEXT: onnx.Less(%[[WIDE]], %[[WIDE]])
  // CHECK-NEXT: onnx.Less(%x, %x)
  %y = onnx.Less(%bytes, %bytes) : tensor<4xi1>
  %z = onnx.Less(%x, %x) : tensor<4xi1>
  return %y, %z : tensor<4xi1>, tensor<4xi1>
}
