// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @gather(
// CHECK:       %y = onnx.GatherElements(%x, %index) {axis = 1} : tensor<4x2xf32>
func.func @gather(%x: tensor<4x5xf32>, %index: tensor<4x2xi64>) -> !prim.tensor {
  %dim = prim.constant -1 : !prim.int
  %y = aten.gather(%x, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// Unlike gather, it broadcasts along the other axes.
// CHECK-LABEL: @take_along_dim(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [4, 1]>
// CHECK:       %[[INDEX_EXPANDED:.*]] = onnx.Expand(%index, %[[SHAPE]])
// CHECK:       %y = onnx.GatherElements(%x, %[[INDEX_EXPANDED]]) {axis = 1} : tensor<4x2xf32>
func.func @take_along_dim(%x: tensor<4x5xf32>, %index: tensor<1x2xi64>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.take_along_dim(%x, %index, %dim) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @take_along_no_dim(
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[X_FLAT:.*]] = onnx.Reshape(%x, %[[SHAPE]]) : tensor<20xf32>
// CHECK:       %y = onnx.Gather(%[[X_FLAT]], %index) {axis = 0} : tensor<2xf32>
func.func @take_along_no_dim(%x: tensor<4x5xf32>, %index: tensor<2xi64>) -> !prim.tensor {
  %y = aten.take_along_dim(%x, %index) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @index_select(
// CHECK:       %y = onnx.Gather(%x, %index) {axis = 1} : tensor<4x2xf32>
func.func @index_select(%x: tensor<4x5xf32>, %index: tensor<2xi64>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.index_select(%x, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scatter(
// CHECK:       %y = onnx.ScatterElements(%x, %index, %src) {axis = 1} : tensor<4x5xf32>
func.func @scatter(%x: tensor<4x5xf32>, %index: tensor<4x2xi64>, %src: tensor<4x2xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.scatter.src(%x, %dim, %index, %src) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scatter_larger_source(
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[2] [0, 0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[2] [4, 2]>
// CHECK:       %[[SRC_PART:.*]] = onnx.Slice(%src, %[[STARTS]], %[[ENDS]])
// CHECK:       %y = onnx.ScatterElements(%x, %index, %[[SRC_PART]]) {axis = 1} : tensor<4x5xf32>
func.func @scatter_larger_source(%x: tensor<4x5xf32>, %index: tensor<4x2xi64>, %src: tensor<4x3xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.scatter.src(%x, %dim, %index, %src) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scatter_number(
// CHECK:       %[[UPDATES:.*]] = onnx.Constant #prim.dense<f32[2] [7.0, 7.0]>
// CHECK:       %y = onnx.ScatterElements(%x, %index, %[[UPDATES]]) {axis = 0} : tensor<4xf32>
func.func @scatter_number(%x: tensor<4xf32>, %index: tensor<2xi64>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %value = prim.constant 7.0 : !prim.float
  %y = aten.scatter.value(%x, %dim, %index, %value) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scatter_nothing(
// CHECK:       return %x
func.func @scatter_nothing(%x: tensor<4x5xf32>, %index: tensor<0xi64>, %src: tensor<4x3xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.scatter.src(%x, %dim, %index, %src) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @scatter_add(
// CHECK:       %y = onnx.ScatterElements(%x, %index, %src) {axis = 1, reduction = "add"} : tensor<4x5xf32>
func.func @scatter_add(%x: tensor<4x5xf32>, %index: tensor<4x2xi64>, %src: tensor<4x2xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.scatter_add(%x, %dim, %index, %src) : !prim.tensor
  return %y : !prim.tensor
}

// Without include_self, the neutral element first overwrites the places that are written.
// CHECK-LABEL: @product_without_self(
// CHECK:       %[[UPDATES:.*]] = onnx.Constant #prim.dense<f32[2] [1.0, 1.0]>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%x, %index, %[[UPDATES]]) {axis = 0}
// CHECK:       %y = onnx.ScatterElements(%[[WRITTEN]], %index, %src) {axis = 0, reduction = "mul"} : tensor<4xf32>
func.func @product_without_self(%x: tensor<4xf32>, %index: tensor<2xi64>, %src: tensor<2xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %prod = prim.constant "prod" : !prim.str
  %include_self = prim.constant false : !prim.bool
  %y = aten.scatter_reduce.two(%x, %dim, %index, %src, %prod, %include_self) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @integer_max_without_self(
// CHECK:       %[[UPDATES:.*]] = onnx.Constant #prim.dense<i32[2] [-2147483648, -2147483648]>
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%x, %index, %[[UPDATES]]) {axis = 0}
// CHECK:       %y = onnx.ScatterElements(%[[WRITTEN]], %index, %src) {axis = 0, reduction = "max"} : tensor<4xi32>
func.func @integer_max_without_self(%x: tensor<4xi32>, %index: tensor<2xi64>, %src: tensor<2xi32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %amax = prim.constant "amax" : !prim.str
  %include_self = prim.constant false : !prim.bool
  %y = aten.scatter_reduce.two(%x, %dim, %index, %src, %amax, %include_self) : !prim.tensor
  return %y : !prim.tensor
}

// ONNX leaves open whether NaN wins, so the NaNs are added afterwards.
// CHECK-LABEL: @min_keeps_nan(
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%x, %index, %src) {axis = 0, reduction = "min"}
// CHECK:       %[[X_IS_NAN:.*]] = onnx.IsNaN(%x)
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[X_IS_NAN]], %x, %[[ZERO]])
// CHECK:       %[[SRC_IS_NAN:.*]] = onnx.IsNaN(%src)
// CHECK:       %[[UPDATES:.*]] = onnx.Where(%[[SRC_IS_NAN]], %src, %[[ZERO]])
// CHECK:       %[[WRITTEN2:.*]] = onnx.ScatterElements(%[[CHOSEN]], %index, %[[UPDATES]]) {axis = 0, reduction = "add"}
// CHECK:       %y = onnx.Add(%[[WRITTEN]], %[[WRITTEN2]]) : tensor<4xf32>
func.func @min_keeps_nan(%x: tensor<4xf32>, %index: tensor<2xi64>, %src: tensor<2xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %amin = prim.constant "amin" : !prim.str
  %y = aten.scatter_reduce.two(%x, %dim, %index, %src, %amin) : !prim.tensor
  return %y : !prim.tensor
}

// Each element counts itself once.
// CHECK-LABEL: @scatter_mean(
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterElements(%x, %index, %src) {axis = 0, reduction = "add"}
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[4] [1, 1, 1, 1]>
// CHECK:       %[[UPDATES:.*]] = onnx.Constant #prim.dense<i64[2] [1, 1]>
// CHECK:       %[[WRITTEN2:.*]] = onnx.ScatterElements(%[[ONES]], %index, %[[UPDATES]]) {axis = 0, reduction = "add"}
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[WRITTEN2]], %[[ONE]])
// CHECK:       %[[AS_F32:.*]] = onnx.Cast(%[[MAX]]) {to = 1} : tensor<4xf32>
// CHECK:       %y = onnx.Div(%[[WRITTEN]], %[[AS_F32]]) : tensor<4xf32>
func.func @scatter_mean(%x: tensor<4xf32>, %index: tensor<2xi64>, %src: tensor<2xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %mean = prim.constant "mean" : !prim.str
  %y = aten.scatter_reduce.two(%x, %dim, %index, %src, %mean) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @index_reduce(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[INDEX_LIFTED:.*]] = onnx.Unsqueeze(%index, %[[AXES]])
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[2] [2, 5]>
// CHECK:       %[[INDICES:.*]] = onnx.Expand(%[[INDEX_LIFTED]], %[[SHAPE]])
// CHECK:       %y = onnx.ScatterElements(%x, %[[INDICES]], %source) {axis = 0, reduction = "mul"} : tensor<4x5xf32>
func.func @index_reduce(%x: tensor<4x5xf32>, %index: tensor<2xi64>, %source: tensor<2x5xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %prod = prim.constant "prod" : !prim.str
  %y = aten.index_reduce(%x, %dim, %index, %source, %prod) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @index_add(
// CHECK:       %[[ALPHA:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[UPDATES:.*]] = onnx.Mul(%source, %[[ALPHA]])
// CHECK:       %y = onnx.ScatterElements(%x, %index, %[[UPDATES]]) {axis = 0, reduction = "add"} : tensor<4xf32>
func.func @index_add(%x: tensor<4xf32>, %index: tensor<2xi64>, %source: tensor<2xf32>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %alpha = prim.constant 3.0 : !prim.float
  %y = aten.index_add(%x, %dim, %index, %source, %alpha) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @index_copy(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[INDEX_LIFTED:.*]] = onnx.Unsqueeze(%index, %[[AXES]])
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%x) {perm = [1, 0]}
// CHECK:       %[[SOURCE_T:.*]] = onnx.Transpose(%source) {perm = [1, 0]}
// CHECK:       %[[WRITTEN:.*]] = onnx.ScatterND(%[[X_T]], %[[INDEX_LIFTED]], %[[SOURCE_T]]) : tensor<5x4xf32>
// CHECK:       %y = onnx.Transpose(%[[WRITTEN]]) {perm = [1, 0]} : tensor<4x5xf32>
func.func @index_copy(%x: tensor<4x5xf32>, %index: tensor<2xi64>, %source: tensor<4x2xf32>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.index_copy(%x, %dim, %index, %source) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @index_fill(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[INDEX_LIFTED:.*]] = onnx.Unsqueeze(%index, %[[AXES]])
// CHECK:       %[[UPDATES:.*]] = onnx.Constant #prim.dense<f32[2,5] [7.0, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0, 7.0]>
// CHECK:       %y = onnx.ScatterND(%x, %[[INDEX_LIFTED]], %[[UPDATES]]) : tensor<4x5xf32>
func.func @index_fill(%x: tensor<4x5xf32>, %index: tensor<2xi64>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %value = prim.constant 7.0 : !prim.float
  %y = aten.index_fill.int_Scalar(%x, %dim, %index, %value) : !prim.tensor
  return %y : !prim.tensor
}

// Only an empty index may differ from the input in rank.
// CHECK-LABEL: @gather_nothing(
// CHECK:       %y = onnx.Constant #prim.dense<f32[0] []>
func.func @gather_nothing(%x: tensor<4x5xf32>, %index: tensor<0xi64>) -> !prim.tensor {
  %dim = prim.constant 1 : !prim.int
  %y = aten.gather(%x, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @gather_from_number(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[X_LIFTED:.*]] = onnx.Unsqueeze(%x, %[[AXES]])
// CHECK:       %[[INDEX_LIFTED:.*]] = onnx.Unsqueeze(%index, %[[AXES]])
// CHECK:       %[[PICKED:.*]] = onnx.GatherElements(%[[X_LIFTED]], %[[INDEX_LIFTED]]) {axis = 0}
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[0] []>
// CHECK:       %y = onnx.Reshape(%[[PICKED]], %[[SHAPE]]) : tensor<f32>
func.func @gather_from_number(%x: tensor<f32>, %index: tensor<i64>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %y = aten.gather(%x, %dim, %index) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @mean_of_integers(
// CHECK:       %[[SUMS:.*]] = onnx.ScatterElements(%{{.*}}, %index, %src) {axis = 0, reduction = "add"}
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[4] [0, 0, 0, 0]>
// CHECK:       %[[UPDATES:.*]] = onnx.Constant #prim.dense<i64[2] [1, 1]>
// CHECK:       %[[COUNTS:.*]] = onnx.ScatterElements(%[[ZEROS]], %index, %[[UPDATES]]) {axis = 0, reduction = "add"}
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[COUNTS]], %[[ONE]])
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%[[SUMS]], %[[MAX]]) : tensor<4xi64>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[SUMS]], %[[REMAINDER]])
// CHECK:       %y = onnx.Div(%[[DIFFERENCE]], %[[MAX]]) : tensor<4xi64>
func.func @mean_of_integers(%x: tensor<4xi64>, %index: tensor<2xi64>, %src: tensor<2xi64>) -> !prim.tensor {
  %dim = prim.constant 0 : !prim.int
  %mean = prim.constant "mean" : !prim.str
  %include_self = prim.constant false : !prim.bool
  %y = aten.scatter_reduce.two(%x, %dim, %index, %src, %mean, %include_self) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<4xf32>, %index: tensor<2xi64>, %src: tensor<2xf32>) {
  %dim = prim.constant 0 : !prim.int
  %median = prim.constant "median" : !prim.str
  // expected-error @+1 {{'median' is not a reduction}}
  %0 = aten.scatter_reduce.two(%x, %dim, %index, %src, %median) : !prim.tensor
  return
}
