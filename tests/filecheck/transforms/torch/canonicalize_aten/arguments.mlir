// RUN: torchdown-opt %s -p canonicalize-aten | filecheck %s

// CHECK-LABEL: @trailing_defaults(
// CHECK:       %y = aten.add.Tensor(%x, %x)
// CHECK-NEXT:  return %y :
func.func @trailing_defaults(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %y = aten.add.Tensor(%x, %x, %one) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @float_for_an_int_default(
// CHECK:       %y = aten.softplus(%x)
// CHECK-NEXT:  return %y :
func.func @float_for_an_int_default(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %beta = prim.constant 1.0 : !prim.float
  %threshold = prim.constant 20.0 : !prim.float
  %y = aten.softplus(%x, %beta, %threshold) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @default_before_another_argument(
// CHECK:       %y = aten.softplus(%x, %one, %five)
func.func @default_before_another_argument(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %one = prim.constant 1 : !prim.int
  %five = prim.constant 5 : !prim.int
  %y = aten.softplus(%x, %one, %five) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// For integers, 1.0 is not the default 1.
// CHECK-LABEL: @float_bounds_of_integers(
// CHECK:       %y = aten.hardtanh(%x, %min_val, %max_val)
func.func @float_bounds_of_integers(%x: tensor<3xi64>) -> tensor<3xi64> {
  %min_val = prim.constant -1.0 : !prim.float
  %max_val = prim.constant 1.0 : !prim.float
  %y = aten.hardtanh(%x, %min_val, %max_val) : tensor<3xi64>
  return %y : tensor<3xi64>
}

// CHECK-LABEL: @negative_dimension(
// CHECK:       %[[DIM:.*]] = prim.constant 1
// CHECK-NEXT:  %y = aten.softmax.int(%x, %[[DIM]])
// CHECK-NEXT:  return %y :
func.func @negative_dimension(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %minus_one = prim.constant -1 : !prim.int
  %y = aten.softmax.int(%x, %minus_one) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @dimension_of_the_result(
// CHECK:       %[[DIM:.*]] = prim.constant 2
// CHECK-NEXT:  %y = aten.unsqueeze(%x, %[[DIM]])
// CHECK-NEXT:  return %y :
func.func @dimension_of_the_result(%x: tensor<2x3xf32>) -> tensor<2x3x1xf32> {
  %minus_one = prim.constant -1 : !prim.int
  %y = aten.unsqueeze(%x, %minus_one) : tensor<2x3x1xf32>
  return %y : tensor<2x3x1xf32>
}

// CHECK-LABEL: @one_dimension_for_a_list(
// CHECK:       %[[DIM:.*]] = prim.constant [1]
// CHECK-NEXT:  %y = aten.amax(%x, %[[DIM]])
// CHECK-NEXT:  return %y :
func.func @one_dimension_for_a_list(%x: tensor<2x3xf32>) -> tensor<2xf32> {
  %minus_one = prim.constant -1 : !prim.int
  %y = aten.amax(%x, %minus_one) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @unknown_rank(
// CHECK:       %y = aten.softmax.int(%x, %minus_one)
func.func @unknown_rank(%x: tensor<*xf32>) -> tensor<*xf32> {
  %minus_one = prim.constant -1 : !prim.int
  %y = aten.softmax.int(%x, %minus_one) : tensor<*xf32>
  return %y : tensor<*xf32>
}

// Here -1 means all axes.
// CHECK-LABEL: @minus_one_that_is_no_axis(
// CHECK:       %y = aten._weight_norm(%x, %g, %minus_one)
func.func @minus_one_that_is_no_axis(%x: tensor<2x3xf32>, %g: tensor<f32>) -> tensor<2x3xf32> {
  %minus_one = prim.constant -1 : !prim.int
  %y = aten._weight_norm(%x, %g, %minus_one) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @pooling_without_a_stride(
// CHECK:       %[[KERNEL_SIZE:.*]] = prim.constant [2, 2]
// CHECK-NEXT:  %[[STRIDE:.*]] = prim.constant [2, 2]
// CHECK-NEXT:  %y = aten.max_pool2d(%x, %[[KERNEL_SIZE]], %[[STRIDE]])
// CHECK-NEXT:  return %y :
func.func @pooling_without_a_stride(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x2x2xf32> {
  %kernel_size = prim.constant [2] : !prim.list<!prim.int>
  %stride = prim.list() : !prim.list<!prim.any>
  %y = aten.max_pool2d(%x, %kernel_size, %stride) : tensor<1x2x2x2xf32>
  return %y : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @kernel_known_at_run_time(
// CHECK:       %y = aten.max_pool2d(%x, %kernel_size)
func.func @kernel_known_at_run_time(%x: tensor<1x2x5x5xf32>, %k: !prim.int) -> tensor<1x2x?x?xf32> {
  %kernel_size = prim.list(%k, %k) : !prim.list<!prim.int>
  %y = aten.max_pool2d(%x, %kernel_size) : tensor<1x2x?x?xf32>
  return %y : tensor<1x2x?x?xf32>
}

// CHECK-LABEL: @open_slice(
// CHECK:       %[[END:.*]] = prim.constant 9223372036854775807
// CHECK-NEXT:  %y = aten.slice.Tensor(%x, %one, %one, %[[END]])
// CHECK-NEXT:  return %y :
func.func @open_slice(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %one = prim.constant 1 : !prim.int
  %y = aten.slice.Tensor(%x, %one, %one) : tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

// CHECK-LABEL: @cudnn_flag(
// CHECK:       %y = aten.layer_norm(%x, %normalized_shape)
// CHECK-NEXT:  return %y :
func.func @cudnn_flag(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %normalized_shape = prim.constant [3] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %eps = prim.constant 1.0e-05 : !prim.float
  %false = prim.constant false : !prim.bool
  %y = aten.layer_norm(%x, %normalized_shape, %none, %none, %eps, %false) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @new_tensor(
// CHECK:       %[[DTYPE:.*]] = prim.constant 6
// CHECK-NEXT:  %y = aten.zeros(%size, %[[DTYPE]])
// CHECK-NEXT:  return %y :
func.func @new_tensor() -> tensor<2x3xf32> {
  %size = prim.constant [2, 3] : !prim.list<!prim.int>
  %none = prim.constant none : !prim.none
  %zero = prim.constant 0 : !prim.int
  %cpu = prim.constant "cpu" : !prim.str
  %false = prim.constant false : !prim.bool
  %y = aten.zeros(%size, %none, %zero, %cpu, %false) : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @preserved_format(
// CHECK:       %y = aten.zeros_like(%x, %four)
// CHECK-NEXT:  return %y :
func.func @preserved_format(%x: tensor<2x3xf32>) -> tensor<2x3xi64> {
  %four = prim.constant 4 : !prim.int
  %none = prim.constant none : !prim.none
  %one = prim.constant 1 : !prim.int
  %y = aten.zeros_like(%x, %four, %none, %none, %none, %one) : tensor<2x3xi64>
  return %y : tensor<2x3xi64>
}

// CHECK-LABEL: @other_format(
// CHECK:       %y = aten.zeros_like(%x, %four, %none, %none, %none, %two)
func.func @other_format(%x: tensor<1x2x5x5xf32>) -> tensor<1x2x5x5xi64> {
  %four = prim.constant 4 : !prim.int
  %none = prim.constant none : !prim.none
  %two = prim.constant 2 : !prim.int
  %y = aten.zeros_like(%x, %four, %none, %none, %none, %two) : tensor<1x2x5x5xi64>
  return %y : tensor<1x2x5x5xi64>
}
