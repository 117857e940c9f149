// RUN: torchdown-opt %s -p onnx-fold,onnx-dce --split-input-file | filecheck %s

// CHECK-LABEL: @sizes
func.func @sizes(%x: tensor<?x3xf32, ["n", ""]>) -> (tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) {
  // CHECK-NEXT: %[[N:.*]] = onnx.Shape(%x) {end = 1}
  // CHECK-NEXT: %[[THREE:.*]] = onnx.Constant #prim.dense<i64[1] [3]>
  // CHECK-NEXT: return %[[N]], %[[N]], %[[THREE]]
  %y = onnx.Relu(%x) : tensor<?x3xf32, ["n", ""]>
  %first = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
  %shape = onnx.Shape(%y) : tensor<2xi64>
  %n = onnx.Gather(%shape, %first) : tensor<1xi64>
  %three = onnx.Shape(%y) {start = 1} : tensor<1xi64>
  %numel = onnx.Mul(%n, %three) : tensor<1xi64>
  %again = onnx.Div(%numel, %three) : tensor<1xi64>
  return %n, %again, %three : tensor<1xi64>, tensor<1xi64>, tensor<1xi64>
}

// CHECK-LABEL: @unnamed_sizes_may_differ
func.func @unnamed_sizes_may_differ(%x: tensor<?xf32>, %y: tensor<?xf32>) -> (tensor<1xi64>, tensor<1xi64>) {
  // CHECK-COUNT-2: onnx.Shape
  %a = onnx.Shape(%x) : tensor<1xi64>
  %b = onnx.Shape(%y) : tensor<1xi64>
  return %a, %b : tensor<1xi64>, tensor<1xi64>
}

// In i32, a size may have wrapped around.
// CHECK-LABEL: @narrow_sizes
func.func @narrow_sizes(%x: tensor<?xf32, ["n"]>) -> tensor<1xi32> {
  // CHECK: onnx.Div
  %shape = onnx.Shape(%x) : tensor<1xi64>
  %n = onnx.Cast(%shape) {to = 6} : tensor<1xi32>
  %square = onnx.Mul(%n, %n) : tensor<1xi32>
  %y = onnx.Div(%square, %n) : tensor<1xi32>
  return %y : tensor<1xi32>
}

// CHECK-LABEL: @sizes_are_read_off_an_input
func.func @sizes_are_read_off_an_input(%x: tensor<?x?x?xf32, ["n", "h", "w"]>) -> (tensor<3xi64>, tensor<2xi64>) {
  // CHECK-NEXT: %all = onnx.Shape(%x) :
  // CHECK-NEXT: %image = onnx.Shape(%x) {{{.*}}start = 1
  %y = onnx.Relu(%x) : tensor<?x?x?xf32, ["n", "h", "w"]>
  %all = onnx.Shape(%y) : tensor<3xi64>
  %image = onnx.Shape(%y) {start = -2} : tensor<2xi64>
  return %all, %image : tensor<3xi64>, tensor<2xi64>
}

// A Shape would give a vector of i64.
// CHECK-LABEL: @size_as_a_scalar_stays_one
func.func @size_as_a_scalar_stays_one(%x: tensor<?xf32, ["n"]>) -> tensor<i64> {
  // CHECK-NEXT: %n = onnx.Size(%x)
  %n = onnx.Size(%x) : tensor<i64>
  return %n : tensor<i64>
}

// CHECK-LABEL: @size_from_inside_a_branch_is_not_used_outside
func.func @size_from_inside_a_branch_is_not_used_outside(%flag: tensor<i1>, %x: tensor<?xf32, ["n"]>, %other: tensor<i64>) -> (tensor<i64>, tensor<i64>) {
  %y = onnx.If(%flag) ({
    %inside = onnx.Size(%x) : tensor<i64>
    onnx.Yield(%inside)
  }, {
    onnx.Yield(%other)
  }) : tensor<i64>
  // CHECK: return %y, %outside
  %outside = onnx.Size(%x) : tensor<i64>
  return %y, %outside : tensor<i64>, tensor<i64>
}

// CHECK-LABEL: @size_from_outside_is_used_in_a_branch
func.func @size_from_outside_is_used_in_a_branch(%flag: tensor<i1>, %x: tensor<?xf32, ["n"]>, %other: tensor<i64>) -> tensor<i64> {
  %outside = onnx.Size(%x) : tensor<i64>
  %y = onnx.If(%flag) ({
    // CHECK: onnx.Yield(%outside)
    %inside = onnx.Size(%x) : tensor<i64>
    onnx.Yield(%inside)
  }, {
    onnx.Yield(%other)
  }) : tensor<i64>
  return %y : tensor<i64>
}

// -----

// Shape takes no `start` or `end` before opset 15.
builtin.module attributes {onnx.opset = 14 : i64, onnx.ir_version = 8 : i64} {
  // CHECK-LABEL: @part_of_a_shape_in_an_old_file
  func.func @part_of_a_shape_in_an_old_file(%x: tensor<?x3xf32, ["n", ""]>) -> tensor<1xi64> {
    // CHECK: %n = onnx.Gather(%shape, %first)
    %first = onnx.Constant #prim.dense<i64[1] [0]> : tensor<1xi64>
    %shape = onnx.Shape(%x) : tensor<2xi64>
    %n = onnx.Gather(%shape, %first) : tensor<1xi64>
    return %n : tensor<1xi64>
  }

  // The file leaves sizes open that follow once its target is folded. What a custom op gives stays open.
  // CHECK-LABEL: @open_sizes_of_a_file_are_inferred
  func.func @open_sizes_of_a_file_are_inferred(%x: tensor<6xf32>, %like: tensor<2x3xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
    // CHECK:      onnx.Reshape(%x, %shape) : tensor<2x3xf32>
    // CHECK-NEXT: onnx.Custom(%y) {{.*}} : tensor<?x?xf32>
    %shape = onnx.Shape(%like) : tensor<2xi64>
    %y = onnx.Reshape(%x, %shape) : tensor<?x?xf32>
    %z = onnx.Custom(%y) {onnx.domain = "mine", onnx.op_type = "Relu"} : tensor<?x?xf32>
    return %y, %z : tensor<?x?xf32>, tensor<?x?xf32>
  }

  // CHECK-LABEL: @result_of_unknown_type
  func.func @result_of_unknown_type(%x: !onnx.opaque<"">) -> !onnx.opaque<""> {
    // CHECK-NEXT: %y = onnx.Add(%x, %x)
    %y = onnx.Add(%x, %x) : !onnx.opaque<"">
    return %y : !onnx.opaque<"">
  }
}
