// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A nested tensor is the batch and its padding, which is all from the first gap on.
// CHECK-LABEL: @padded_again(
func.func @padded_again(%x: tensor<2x3x4xf32>, %present: tensor<2x3xi1>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %size = prim.constant [2, 3, 4] : !prim.list<!prim.int>
  // CHECK-NEXT: %[[ABSENT:.*]] = aten.logical_not(%present)
  // CHECK-NEXT: %[[ONE:.*]] = prim.constant 1 :
  // CHECK:      %[[GAPS:.*]] = aten.cumsum(%[[ABSENT]], %[[ONE]],
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[PADDING:.*]] = aten.gt.Scalar(%[[GAPS]], %[[ZERO]])
  %nested = aten._nested_tensor_from_mask(%x, %present) : !prim.tensor
  // CHECK-NEXT: %[[TWO:.*]] = prim.constant 2 :
  // CHECK-NEXT: %[[ROWS:.*]] = aten.unsqueeze(%[[PADDING]], %[[TWO]])
  // CHECK-NEXT: %[[HALF:.*]] = prim.constant 0.5 :
  // CHECK-NEXT: %[[FILLED:.*]] = aten.masked_fill.Scalar(%x, %[[ROWS]], %[[HALF]])
  // CHECK-NEXT: %[[SIZE:.*]] = prim.constant [2, 3, 4] :
  // CHECK-NEXT: aten.reshape(%[[FILLED]], %[[SIZE]])
  %y = aten.to_padded_tensor(%nested, %half, %size) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @is_nested(
func.func @is_nested(%x: tensor<2x3x4xf32>, %present: tensor<2x3xi1>) -> !prim.tensor {
  %nested = aten._nested_tensor_from_mask(%x, %present) : !prim.tensor
  %before = prim.is_nested(%x) : !prim.bool
  %after = prim.is_nested(%nested) : !prim.bool
  // CHECK-NEXT: prim.constant [false, true]
  %answers = prim.list(%before, %after) : !prim.list<!prim.bool>
  %y = prim.custom(%answers) {operator = "test::show"} : !prim.tensor
  return %y : !prim.tensor
}

// -----

// Nothing may be present after a gap.
// CHECK-LABEL: @left_aligned(
func.func @left_aligned(%x: tensor<2x3x4xf32>, %present: tensor<2x3xi1>) -> !prim.bool {
  // CHECK:      %[[PADDING:.*]] = aten.gt.Scalar
  // CHECK-NEXT: %[[STRAY:.*]] = aten.logical_and(%present, %[[PADDING]])
  // CHECK-NEXT: %[[ANY:.*]] = aten.any(%[[STRAY]])
  // CHECK-NEXT: %[[HAS_STRAY:.*]] = aten.Bool.Tensor(%[[ANY]])
  // CHECK-NEXT: aten.__not__(%[[HAS_STRAY]])
  %answer = aten._nested_tensor_from_mask_left_aligned(%x, %present) : !prim.bool
  return %answer : !prim.bool
}

// -----

// The layer gets the padding as its key mask, which is type 1. On a plain tensor it stays as it is.
// CHECK-LABEL: @layer(
func.func @layer(%x: tensor<2x3x4xf32>, %present: tensor<2x3xi1>, %qkv: tensor<12x4xf32>, %qkv_bias: tensor<12xf32>, %w: tensor<4x4xf32>, %b: tensor<4xf32>) -> !prim.tensor {
  %four = prim.constant 4 : !prim.int
  %two = prim.constant 2 : !prim.int
  %false = prim.constant false : !prim.bool
  %half = prim.constant 0.5 : !prim.float
  %size = prim.constant [2, 3, 4] : !prim.list<!prim.int>
  // CHECK:      %[[TWO:.*]] = prim.constant 2 :
  // CHECK:      %[[PLAIN:.*]] = aten._transformer_encoder_layer_fwd(%x, {{.*}}, %w, %b) :
  %plain = aten._transformer_encoder_layer_fwd(%x, %four, %two, %qkv, %qkv_bias, %w, %b, %false, %false, %half, %b, %b, %b, %b, %w, %b, %w, %b) : !prim.tensor
  // CHECK:      %[[ONE:.*]] = prim.constant 1 :
  // CHECK:      %[[ZERO:.*]] = prim.constant 0 :
  // CHECK-NEXT: %[[PADDING:.*]] = aten.gt.Scalar
  %nested = aten._nested_tensor_from_mask(%plain, %present) : !prim.tensor
  // CHECK-NEXT: %[[ROWS:.*]] = aten.unsqueeze(%[[PADDING]], %[[TWO]])
  // CHECK-NEXT: %[[CLEARED:.*]] = aten.masked_fill.Scalar(%[[PLAIN]], %[[ROWS]], %[[ZERO]])
  // CHECK-NEXT: aten._transformer_encoder_layer_fwd(%[[CLEARED]], {{.*}}, %w, %b, %[[PADDING]], %[[ONE]]) :
  %encoded = aten._transformer_encoder_layer_fwd(%nested, %four, %two, %qkv, %qkv_bias, %w, %b, %false, %false, %half, %b, %b, %b, %b, %w, %b, %w, %b) : !prim.tensor
  %y = aten.to_padded_tensor(%encoded, %half, %size) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @layer_with_a_mask(%x: tensor<2x3x4xf32>, %present: tensor<2x3xi1>, %qkv: tensor<12x4xf32>, %qkv_bias: tensor<12xf32>, %w: tensor<4x4xf32>, %b: tensor<4xf32>) -> !prim.tensor {
  %four = prim.constant 4 : !prim.int
  %two = prim.constant 2 : !prim.int
  %false = prim.constant false : !prim.bool
  %half = prim.constant 0.5 : !prim.float
  %nested = aten._nested_tensor_from_mask(%x, %present) : !prim.tensor
  // expected-error @below {{a nested tensor takes no mask}}
  %y = aten._transformer_encoder_layer_fwd(%nested, %four, %two, %qkv, %qkv_bias, %w, %b, %false, %false, %half, %b, %b, %b, %b, %w, %b, %w, %b, %present) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @padding_a_plain_tensor(%x: tensor<2x3x4xf32>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  // expected-error @below {{the tensor is not nested}}
  %y = aten.to_padded_tensor(%x, %half) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @padding_without_a_size(%x: tensor<2x3x4xf32>, %present: tensor<2x3xi1>) -> !prim.tensor {
  %half = prim.constant 0.5 : !prim.float
  %nested = aten._nested_tensor_from_mask(%x, %present) : !prim.tensor
  // expected-error @below {{needs the size to pad to}}
  %y = aten.to_padded_tensor(%nested, %half) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @rank(
func.func @rank(%x: tensor<2x3x4xf32>, %present: tensor<2x3xi1>) -> !prim.int {
  %nested = aten._nested_tensor_from_mask(%x, %present) : !prim.tensor
  // CHECK:      prim.constant 3 :
  %rank = aten.dim(%nested) : !prim.int
  return %rank : !prim.int
}
