// Each rule fires for opset 13, and must not for opset 20.
// RUN: torchdown-opt %s -p 'onnx-legalize{opset=13}' | filecheck %s --check-prefixes CHECK,OLD
// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s --check-prefixes CHECK,NEW

// Every opset has Cast, for more types.
// CHECK-LABEL: @cast_like
func.func @cast_like(%x: tensor<4xf32>, %like: tensor<1xi64>) -> tensor<4xi64> {
  // CHECK-NEXT: %y = onnx.Cast(%x) {to = 7}
  %y = onnx.CastLike(%x, %like) : tensor<4xi64>
  return %y : tensor<4xi64>
}

// CHECK-LABEL: @identity_of_a_sequence
func.func @identity_of_a_sequence(%items: !onnx.sequence<tensor<2xf32>>) -> !onnx.sequence<tensor<2xf32>> {
  // OLD-NEXT: return %items
  // NEW-NEXT: onnx.Identity(%items)
  %y = onnx.Identity(%items) : !onnx.sequence<tensor<2xf32>>
  return %y : !onnx.sequence<tensor<2xf32>>
}

// Before opset 14 a 0 copies the input's size, so the input gets a 0 wherever the target has one.
// CHECK-LABEL: @reshape_that_may_have_zeros
func.func @reshape_that_may_have_zeros(%x: tensor<?xf32>, %target: tensor<2xi64>) -> tensor<?x?xf32> {
  // OLD:      %[[FLAT:.*]] = onnx.Reshape(%x,
  // OLD:      %[[IS_ZERO:.*]] = onnx.Equal(%target,
  // OLD-NEXT: %[[IS_NOT:.*]] = onnx.Not(%[[IS_ZERO]])
  // OLD-NEXT: %[[ONES:.*]] = onnx.Cast(%[[IS_NOT]]) {to = 7}
  // OLD-NEXT: %[[SPREAD:.*]] = onnx.Expand(%[[FLAT]], %[[ONES]])
  // OLD-NEXT: onnx.Reshape(%[[SPREAD]], %target) :
  // NEW-NEXT: onnx.Reshape(%x, %target) {allowzero = 1}
  %y = onnx.Reshape(%x, %target) {allowzero = 1} : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @reshape_whose_zero_is_the_inputs
func.func @reshape_whose_zero_is_the_inputs(%x: tensor<?x1xf32, ["n", ""]>) -> tensor<?xf32, ["n"]> {
  // OLD:      %[[HIDDEN:.*]] = onnx.Max(%n,
  // OLD-NEXT: onnx.Reshape(%x, %[[HIDDEN]]) :
  // NEW:      onnx.Reshape(%x, %n) {allowzero = 1}
  %n = onnx.Shape(%x) {end = 1} : tensor<1xi64>
  %y = onnx.Reshape(%x, %n) {allowzero = 1} : tensor<?xf32, ["n"]>
  return %y : tensor<?xf32, ["n"]>
}

// CHECK-LABEL: @part_of_a_shape
func.func @part_of_a_shape(%x: tensor<?x?x?xf32>) -> tensor<1xi64> {
  // OLD-NEXT: %[[WHOLE:.*]] = onnx.Shape(%x) :
  // OLD-NEXT: %[[START:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
  // OLD-NEXT: %[[END:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
  // OLD:      onnx.Slice(%[[WHOLE]], %[[START]], %[[END]]
  // NEW-NEXT: onnx.Shape(%x) {start = 1, end = 2}
  %y = onnx.Shape(%x) {start = 1, end = 2} : tensor<1xi64>
  return %y : tensor<1xi64>
}

// CHECK-LABEL: @uneven_split
func.func @uneven_split(%x: tensor<2x7xf32>) -> tensor<2x1xf32> {
  // OLD-NEXT: %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[3] [3, 3, 1]>
  // OLD-NEXT: onnx.Split(%x, %[[LENGTHS]]) {axis = 1}
  // NEW-NEXT: onnx.Split(%x) {axis = 1, num_outputs = 3}
  %a, %b, %c = onnx.Split(%x) {axis = 1, num_outputs = 3} : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x1xf32>
  return %c : tensor<2x1xf32>
}

// The other axis picks the 0 that is appended to the pads.
// CHECK-LABEL: @pad_of_one_axis
func.func @pad_of_one_axis(%x: tensor<2x3xf32>, %pads: tensor<2xi64>, %fill: tensor<f32>) -> tensor<2x?xf32> {
  // OLD-NEXT: %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
  // OLD-NEXT: %[[LONGER:.*]] = onnx.Concat(%pads, %[[ZERO]])
  // OLD-NEXT: %[[PICKS:.*]] = onnx.Constant #prim.dense<i64[4] [-1, 0, -1, 1]>
  // OLD-NEXT: %[[ALL:.*]] = onnx.Gather(%[[LONGER]], %[[PICKS]])
  // OLD-NEXT: onnx.Pad(%x, %[[ALL]], %fill)
  // NEW:      onnx.Pad(%x, %pads, %fill, %axes)
  %axes = onnx.Constant #prim.dense<i64[1] [-1]> : tensor<1xi64>
  %y = onnx.Pad(%x, %pads, %fill, %axes) : tensor<2x?xf32>
  return %y : tensor<2x?xf32>
}

// CHECK-LABEL: @pad_that_wraps_around
func.func @pad_that_wraps_around(%x: tensor<2x3xf32>) -> tensor<2x6xf32> {
  // OLD-NEXT: %[[COLUMNS:.*]] = onnx.Constant #prim.dense<i64[6] [2, 0, 1, 2, 0, 1]>
  // OLD-NEXT: onnx.Gather(%x, %[[COLUMNS]]) {axis = 1}
  // NEW:      onnx.Pad(%x, %pads) {mode = "wrap"}
  %pads = onnx.Constant #prim.dense<i64[4] [0, 1, 0, 2]> : tensor<4xi64>
  %y = onnx.Pad(%x, %pads) {mode = "wrap"} : tensor<2x6xf32>
  return %y : tensor<2x6xf32>
}

// CHECK-LABEL: @triangles
func.func @triangles(%x: tensor<?x?xf32>, %k: tensor<i64>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  // OLD:      %[[ROWS:.*]] = onnx.Range
  // OLD:      %[[COLUMNS:.*]] = onnx.Range
  // OLD:      %[[ROW:.*]] = onnx.Unsqueeze(%[[ROWS]], {{.*}} : tensor<?x1xi64>
  // OLD-NEXT: %[[DIAGONAL:.*]] = onnx.Add(%[[ROW]], %k)
  // OLD-NEXT: %[[ABOVE:.*]] = onnx.GreaterOrEqual(%[[COLUMNS]], %[[DIAGONAL]])
  // OLD:      %upper = onnx.Where(%[[ABOVE]], %x,
  // OLD:      %[[BELOW:.*]] = onnx.LessOrEqual(%[[COLUMNS]],
  // OLD-NEXT: %lower = onnx.Where(%[[BELOW]], %x,
  // NEW-NEXT: %upper = onnx.Trilu(%x, %k)
  %upper = onnx.Trilu(%x, %k) : tensor<?x?xf32>
  %lower = onnx.Trilu(%x) {upper = 0} : tensor<?x?xf32>
  return %upper, %lower : tensor<?x?xf32>, tensor<?x?xf32>
}

// CHECK-LABEL: @complement
func.func @complement(%x: tensor<4xi32>) -> tensor<4xi32> {
  // OLD-NEXT: %[[ALL_SET:.*]] = onnx.Constant #prim.dense<i32[] [-1]>
  // OLD-NEXT: onnx.Sub(%[[ALL_SET]], %x)
  // NEW-NEXT: onnx.BitwiseNot(%x)
  %y = onnx.BitwiseNot(%x) : tensor<4xi32>
  return %y : tensor<4xi32>
}

// x ^ y is x + y - 2 * (x & y), and the last is a sum over the bits.
// CHECK-LABEL: @exclusive_or
func.func @exclusive_or(%x: tensor<4xi8>, %y: tensor<4xi8>) -> tensor<4xi8> {
  // OLD:      #prim.dense<u64[8] [1, 2, 4, 8, 16, 32, 64, 128]>
  // OLD:      %[[BOTH:.*]] = onnx.Squeeze
  // OLD:      onnx.Add
  // OLD:      onnx.Cast(%[[BOTH]])
  // OLD:      onnx.Mul
  // OLD:      onnx.Sub
  // NEW-NEXT: onnx.BitwiseXor(%x, %y)
  %z = onnx.BitwiseXor(%x, %y) : tensor<4xi8>
  return %z : tensor<4xi8>
}

// Each trip applies the first update that is left for each target.
// CHECK-LABEL: @scatter_that_adds
func.func @scatter_that_adds(%x: tensor<2x3xf32>, %index: tensor<2x2xi64>, %updates: tensor<2x2xf32>) -> tensor<2x3xf32> {
  // OLD:      onnx.GatherElements(%{{.*}}, %index) {axis = 1}
  // OLD:      onnx.Loop
  // OLD-NEXT: ^{{.*}}, %[[TOTAL:[^:]*]]: tensor<{{.}}xf32>, %[[TARGETS:[^:]*]]: tensor<?xi64>, %[[UPDATES:[^:]*]]: tensor<?xf32>):
  // OLD-NEXT:   %[[DISTINCT:.*]], %[[FIRST:.*]] = onnx.Unique(%[[TARGETS]])
  // OLD-NEXT:   %[[BEFORE:.*]] = onnx.Gather(%[[TOTAL]], %[[DISTINCT]])
  // OLD-NEXT:   %[[TERMS:.*]] = onnx.Gather(%[[UPDATES]], %[[FIRST]])
  // OLD-NEXT:   %[[SUMS:.*]] = onnx.Add(%[[BEFORE]], %[[TERMS]])
  // OLD:        onnx.ScatterElements(%[[TOTAL]], %[[DISTINCT]], %[[SUMS]])
  // OLD:        onnx.Compress(%[[TARGETS]],
  // NEW-NEXT: onnx.ScatterElements(%x, %index, %updates) {axis = 1, reduction = "add"}
  %y = onnx.ScatterElements(%x, %index, %updates) {axis = 1, reduction = "add"} : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @scatter_by_coordinates_that_takes_the_largest
func.func @scatter_by_coordinates_that_takes_the_largest(%x: tensor<2x3xf32>, %at: tensor<4x5x1xi64>, %updates: tensor<4x5x3xf32>) -> tensor<2x3xf32> {
  // CHECK: %[[ROWS:.*]] = onnx.Reshape(%updates, {{.*}} : tensor<20x3xf32>
  // OLD:   onnx.Loop
  // OLD:     onnx.Max
  // NEW:   onnx.ScatterElements(%x, %{{.*}}, %[[ROWS]]) {reduction = "max"}
  %y = onnx.ScatterND(%x, %at, %updates) {reduction = "max"} : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// Where each row has one index, the loop sorts rows and not elements.
// CHECK-LABEL: @scatter_of_whole_rows
func.func @scatter_of_whole_rows(%x: tensor<2x3xf32>, %rows: tensor<5x1xi64>, %updates: tensor<5x3xf32>) -> tensor<2x3xf32> {
  %shape = onnx.Constant #prim.dense<i64[2] [5, 3]> : tensor<2xi64>
  %index = onnx.Expand(%rows, %shape) : tensor<5x3xi64>
  // OLD: onnx.Loop({{.*}}, %x, %{{.*}}, %updates)
  // OLD:   onnx.ScatterND
  // NEW: onnx.ScatterElements(%x, %index, %updates)
  %y = onnx.ScatterElements(%x, %index, %updates) {reduction = "add"} : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @plain_scatter
func.func @plain_scatter(%x: tensor<3xf32>, %index: tensor<2xi64>, %updates: tensor<2xf32>) -> tensor<3xf32> {
  // CHECK-NEXT: %y = onnx.ScatterElements(%x, %index, %updates)
  %y = onnx.ScatterElements(%x, %index, %updates) : tensor<3xf32>
  return %y : tensor<3xf32>
}

// Four windows of two taps are added into a padded row of 5, which is then cut.
// CHECK-LABEL: @columns_to_image
func.func @columns_to_image(%x: tensor<1x2x4xf32>) -> tensor<1x1x4xf32> {
  // OLD:      #prim.dense<f32[1,1,5] [0.0,
  // OLD-NEXT: #prim.dense<i64[1,1,8] [0, 1, 2, 3, 1, 2, 3, 4]>
  // OLD:      onnx.Add
  // OLD:      %[[START:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
  // OLD-NEXT: %[[END:.*]] = onnx.Constant #prim.dense<i64[1] [5]>
  // OLD-NEXT: onnx.Slice(%{{.*}}, %[[START]], %[[END]],
  // NEW:      onnx.Col2Im(%x, %image, %block)
  %image = onnx.Constant #prim.dense<i64[1] [4]> : tensor<1xi64>
  %block = onnx.Constant #prim.dense<i64[1] [2]> : tensor<1xi64>
  %y = onnx.Col2Im(%x, %image, %block) {pads = [1, 0]} : tensor<1x1x4xf32>
  return %y : tensor<1x1x4xf32>
}

// CHECK-LABEL: @fourier_transform_of_real_numbers
func.func @fourier_transform_of_real_numbers(%x: tensor<1x4x1xf32>) -> tensor<1x3x2xf32> {
  // OLD:      onnx.Sin({{.*}} : tensor<3x4xf64>
  // OLD:      %[[REAL:.*]] = onnx.MatMul(%{{.*}}, %x)
  // OLD:      %[[SINES:.*]] = onnx.MatMul(%{{.*}}, %x)
  // OLD-NEXT: %[[IMAGINARY:.*]] = onnx.Neg(%[[SINES]])
  // OLD-NEXT: onnx.Concat(%[[REAL]], %[[IMAGINARY]])
  // NEW-NEXT: onnx.DFT(%x)
  %y = onnx.DFT(%x) {onesided = 1} : tensor<1x3x2xf32>
  return %y : tensor<1x3x2xf32>
}

// CHECK-LABEL: @inverse_fourier_transform
func.func @inverse_fourier_transform(%x: tensor<1x4x2xf32>) -> tensor<1x4x2xf32> {
  // OLD:      %[[COSINES:.*]] = onnx.MatMul
  // OLD:      %[[SINES:.*]] = onnx.MatMul
  // OLD-NEXT: %[[SWAP:.*]] = onnx.Constant #prim.dense<i64[2] [1, 0]>
  // OLD-NEXT: onnx.Gather(%[[SINES]], %[[SWAP]]) {axis = 2}
  // OLD-NEXT: #prim.dense<f32[2] [-1.0, 1.0]>
  // OLD:      %[[SUM:.*]] = onnx.Add(%[[COSINES]],
  // OLD-NEXT: %[[COUNT:.*]] = onnx.Constant #prim.dense<f32[] [4.0]>
  // OLD-NEXT: onnx.Div(%[[SUM]], %[[COUNT]])
  // NEW-NEXT: onnx.DFT(%x)
  %y = onnx.DFT(%x) {inverse = 1} : tensor<1x4x2xf32>
  return %y : tensor<1x4x2xf32>
}

// GridSample came in opset 16. A point mixes the 2 by 2 pixels around it, and those outside count as 0.
// CHECK-LABEL: @bilinear_sampling
func.func @bilinear_sampling(%image: tensor<1x2x3x5xf32>, %grid: tensor<1x1x7x2xf32>) -> tensor<1x2x1x7xf32> {
  // OLD:      %[[PLACE:.*]] = onnx.Floor
  // OLD-NEXT: %[[BOTH_SIDES:.*]] = onnx.Constant #prim.dense<f32[2] [0.0, 1.0]>
  // OLD-NEXT: onnx.Add(%[[PLACE]], %[[BOTH_SIDES]])
  // OLD:      %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
  // OLD:      onnx.Max(%[[POSITIONS:[^,]*]], %[[ZERO]]) : tensor<1x1x7x4xi64>
  // OLD:      onnx.GatherElements({{.*}}{axis = 2} : tensor<1x2x28xf32>
  // OLD:      %[[OUTSIDE:.*]] = onnx.Less(%[[POSITIONS]], %[[ZERO]])
  // OLD:      %[[MIXED:.*]] = onnx.Where(%[[OUTSIDE]], {{.*}} : tensor<1x2x7x4xf32>
  // OLD:      onnx.ReduceSum(%[[MIXED]], {{.*}} : tensor<1x2x7xf32>
  // NEW-NEXT: onnx.GridSample(%image, %grid)
  %y = onnx.GridSample(%image, %grid) : tensor<1x2x1x7xf32>
  return %y : tensor<1x2x1x7xf32>
}

// CHECK-LABEL: @nearest_pixel_with_reflection
func.func @nearest_pixel_with_reflection(%image: tensor<1x1x5xf32>, %grid: tensor<1x7x1xf32>) -> tensor<1x1x7xf32> {
  // OLD:      %[[PHASE:.*]] = onnx.Mod(%{{.*}}, %[[PERIOD:[^)]*]]) {fmod = 1}
  // OLD-NEXT: %[[BACK:.*]] = onnx.Sub(%[[PERIOD]], %[[PHASE]])
  // OLD-NEXT: onnx.Min(%[[PHASE]], %[[BACK]])
  // OLD:      %[[PLACE:.*]] = onnx.Clip
  // OLD-NEXT: onnx.Round(%[[PLACE]])
  // OLD:      onnx.GatherElements({{.*}} : tensor<1x1x7xf32>
  // NEW-NEXT: onnx.GridSample(%image, %grid)
  %y = onnx.GridSample(%image, %grid) {mode = "nearest", padding_mode = "reflection"} : tensor<1x1x7xf32>
  return %y : tensor<1x1x7xf32>
}

// ONNX lets bf16 out of a branch from opset 16.
// CHECK-LABEL: @bf16_leaves_a_branch
func.func @bf16_leaves_a_branch(%flag: tensor<i1>, %x: tensor<2xbf16>) -> tensor<2xbf16> {
  // CHECK-NEXT: %y = onnx.If(%flag)
  // OLD-NEXT:     %[[WIDE:.*]] = onnx.Cast(%x) {to = 1}
  // OLD-NEXT:     onnx.Yield(%[[WIDE]])
  // OLD:        }) : tensor<2xf32>
  // OLD-NEXT:   %[[NARROW:.*]] = onnx.Cast(%y) {to = 16}
  // OLD-NEXT:   return %[[NARROW]]
  // NEW-NEXT:     onnx.Yield(%x)
  %y = onnx.If(%flag) ({
    onnx.Yield(%x)
  }, {
    onnx.Yield(%x)
  }) : tensor<2xbf16>
  return %y : tensor<2xbf16>
}

// No opset has sequences of bf16.
// CHECK-LABEL: @sequence_of_bf16_goes_round_a_loop
func.func @sequence_of_bf16_goes_round_a_loop(%trips: tensor<i64>, %go: tensor<i1>, %x: tensor<2xbf16>) -> tensor<2xbf16> {
  // CHECK-NEXT: %empty = onnx.SequenceEmpty() : !onnx.sequence<tensor<{{.*}}f32>>
  // CHECK:      ^{{.*}}%items: !onnx.sequence<tensor<2xf32>>):
  // CHECK-NEXT:   %[[WIDE:.*]] = onnx.Cast(%x) {to = 1}
  // CHECK-NEXT:   onnx.SequenceInsert(%items, %[[WIDE]])
  // CHECK:      %y = onnx.SequenceAt(%all, %trips) : tensor<2xf32>
  // CHECK-NEXT: onnx.Cast(%y) {to = 16}
  %empty = onnx.SequenceEmpty() {dtype = 16} : !onnx.sequence<tensor<2xbf16>>
  %all = onnx.Loop(%trips, %go, %empty) ({
  ^body(%trip: tensor<i64>, %going: tensor<i1>, %items: !onnx.sequence<tensor<2xbf16>>):
    %more = onnx.SequenceInsert(%items, %x) : !onnx.sequence<tensor<2xbf16>>
    onnx.Yield(%going, %more)
  }) : !onnx.sequence<tensor<2xbf16>>
  %y = onnx.SequenceAt(%all, %trips) : tensor<2xbf16>
  return %y : tensor<2xbf16>
}
