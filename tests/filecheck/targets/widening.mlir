// RUN: torchdown-opt %s -p onnx-legalize --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @only_the_type_without_a_kernel_widens
func.func @only_the_type_without_a_kernel_widens(%x: tensor<4xui16>, %k: tensor<1xi64>) -> (tensor<?xui16>, tensor<?xi64>) {
  // CHECK-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 6}
  // CHECK-NEXT: %[[VALUES:.*]], %indices = onnx.TopK(%[[WIDE]], %k)
  // CHECK-NEXT: %values = onnx.Cast(%[[VALUES]]) {to = 4}
  // CHECK-NEXT: return %values, %indices
  %values, %indices = onnx.TopK(%x, %k) : tensor<?xui16>, tensor<?xi64>
  return %values, %indices : tensor<?xui16>, tensor<?xi64>
}

// A running sum wraps around in the same way, with a sign or without.
// CHECK-LABEL: @u64_goes_through_i64
func.func @u64_goes_through_i64(%x: tensor<4xui64>, %axis: tensor<i64>) -> tensor<4xui64> {
  // CHECK-NEXT: %[[SIGNED:.*]] = onnx.Cast(%x) {to = 7}
  // CHECK-NEXT: %[[SUMS:.*]] = onnx.CumSum(%[[SIGNED]], %axis)
  // CHECK-NEXT: onnx.Cast(%[[SUMS]]) {to = 13}
  %y = onnx.CumSum(%x, %axis) : tensor<4xui64>
  return %y : tensor<4xui64>
}

// -----

func.func @no_exact_stand_in(%large: tensor<4xui64>, %matrix: tensor<2x2xi16>, %items: tensor<2xbf16>) -> !onnx.sequence<tensor<2xbf16>> {
  // expected-error@below {{ONNX Runtime cannot compute this exactly in u64; have the model use one of}}
  %largest = onnx.ArgMax(%large) : tensor<1xi64>
  // expected-error@below {{ONNX Runtime cannot compute this exactly in i16}}
  %determinant = onnx.Det(%matrix) : tensor<i16>
  // expected-error@below {{ONNX has no sequences of bf16; have the model return them in f32}}
  %list = onnx.SequenceConstruct(%items) : !onnx.sequence<tensor<2xbf16>>
  return %list : !onnx.sequence<tensor<2xbf16>>
}

// -----

builtin.module attributes {torchdown.opset = 13 : i64} {
  func.func @operator_of_a_later_opset(%size: tensor<i64>) {
    // expected-error@below {{this operator needs opset 17 or later; pass --opset 17}}
    %window = onnx.HannWindow(%size) : tensor<?xf32>
    return
  }
}

// -----

builtin.module attributes {torchdown.opset = 22 : i64} {
  func.func @kernel_of_an_earlier_opset(%weights: tensor<1x3xf32>) {
    // expected-error@below {{ONNX Runtime has no kernel for this operator at opset 22; pass --opset 21}}
    %drawn = onnx.Multinomial(%weights) : tensor<1x1xi32>
    return
  }
}

// -----

// Where it has no kernel, the runtime would take ONNX's own formula, which overflows.
builtin.module attributes {torchdown.opset = 28 : i64} {
  // CHECK-LABEL: @log_sum_exp_is_shifted
  func.func @log_sum_exp_is_shifted(%x: tensor<4xf32>) -> tensor<f32> {
    // CHECK-NEXT: %[[LARGEST:.*]] = onnx.ReduceMax(%x)
    // CHECK-NEXT: %[[IS_INF:.*]] = onnx.IsInf(%[[LARGEST]])
    // CHECK:      %[[SHIFT:.*]] = onnx.Where(%[[IS_INF]], %{{.*}}, %[[LARGEST]])
    // CHECK-NEXT: onnx.Sub(%x, %[[SHIFT]])
    // CHECK:      %[[LOG:.*]] = onnx.Log
    // CHECK-NEXT: %[[KEPT:.*]] = onnx.Add(%[[LOG]], %[[SHIFT]])
    // CHECK-NEXT: onnx.Squeeze(%[[KEPT]])
    %y = onnx.ReduceLogSumExp(%x) {keepdims = 0} : tensor<f32>
    return %y : tensor<f32>
  }
}
