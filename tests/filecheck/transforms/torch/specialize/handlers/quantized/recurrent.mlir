// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @int8_lstm(
// CHECK:       %[[BIASES:.*]] = prim.list(%bias, %bias)
// CHECK:       aten.quantized_lstm.unpacked(%x, {{.*}}, %[[BIASES]], {{.*}} : tensor<5x3x2xf32>
func.func @int8_lstm(%x: tensor<5x3x2xf32>, %h: tensor<1x3x2xf32>, %levels: tensor<8x2xi8>, %bias: tensor<8xf32>, %unused: tensor<8xf32>) -> !prim.tensor {
  %scale = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %weight = aten._make_per_tensor_quantized_tensor(%levels, %scale, %zero) {saved = true} : !prim.tensor
  %packed = quantized.linear_prepack(%weight, %bias) : !prim.object<"__torch__.torch.classes.quantized.LinearPackedParamsBase">
  %yes = prim.constant true : !prim.bool
  %no = prim.constant false : !prim.bool
  %layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %cell = quantized.make_quantized_cell_params_dynamic(%packed, %packed, %unused, %unused, %yes) : !prim.object<"__torch__.torch.classes.rnn.CellParamsBase">
  %cells = prim.list(%cell) : !prim.list<!prim.object<"__torch__.torch.classes.rnn.CellParamsBase">>
  %state = prim.list(%h, %h) : !prim.list<!prim.tensor>
  %y, %hidden, %memory = aten.quantized_lstm.input(%x, %state, %cells, %yes, %layers, %dropout, %no, %no, %no) : !prim.tensor, !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// -----

// With f16 weights nothing is quantized at run time, so the usual op serves.
// CHECK-LABEL: @half_gru(
// CHECK:       quantized.round_to_half({{.*}} : tensor<6x2xf32>
// CHECK:       aten.gru.data(%x, %sizes, %h,
func.func @half_gru(%x: tensor<7x2xf32>, %sizes: tensor<3xi64>, %h: tensor<1x3x2xf32>, %weight: tensor<6x2xf32>, %bias: tensor<6xf32>) -> !prim.tensor {
  %packed = quantized.linear_prepack_fp16(%weight, %bias) : !prim.object<"__torch__.torch.classes.quantized.LinearPackedParamsBase">
  %yes = prim.constant true : !prim.bool
  %no = prim.constant false : !prim.bool
  %layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %cell = quantized.make_quantized_cell_params_fp16(%packed, %packed) : !prim.object<"__torch__.torch.classes.rnn.CellParamsBase">
  %cells = prim.list(%cell) : !prim.list<!prim.object<"__torch__.torch.classes.rnn.CellParamsBase">>
  %y, %hidden = aten.quantized_gru.data(%x, %sizes, %h, %cells, %yes, %layers, %dropout, %no, %no) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @int8_cell(
// CHECK:       quantized.quantized_gru_cell_dynamic.unpacked(%x, %h, {{.*}} : tensor<3x2xf32>
func.func @int8_cell(%x: tensor<3x2xf32>, %h: tensor<3x2xf32>, %levels: tensor<6x2xi8>, %bias: tensor<6xf32>) -> !prim.tensor {
  %scale = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %weight = aten._make_per_tensor_quantized_tensor(%levels, %scale, %zero) {saved = true} : !prim.tensor
  %packed = quantized.linear_prepack(%weight, %bias) : !prim.object<"__torch__.torch.classes.quantized.LinearPackedParamsBase">
  %y = quantized.quantized_gru_cell_dynamic(%x, %h, %packed, %packed, %bias, %bias) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @half_cell(
// CHECK:       aten.rnn_relu_cell(%x, %h, {{.*}}, %bias, %bias)
func.func @half_cell(%x: tensor<3x2xf32>, %h: tensor<3x2xf32>, %weight: tensor<2x2xf32>, %bias: tensor<2xf32>) -> !prim.tensor {
  %packed = quantized.linear_prepack_fp16(%weight, %bias) : !prim.object<"__torch__.torch.classes.quantized.LinearPackedParamsBase">
  %y = quantized.quantized_rnn_relu_cell_dynamic(%x, %h, %packed, %packed, %bias, %bias) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK: needs weights that are all int8, or all f16
func.func @mixed(%x: tensor<2x2xf32>, %levels: tensor<2x2xi8>, %bias: tensor<2xf32>) -> !prim.tensor {
  %scale = prim.constant 0.5 : !prim.float
  %zero = prim.constant 0 : !prim.int
  %weight = aten._make_per_tensor_quantized_tensor(%levels, %scale, %zero) {saved = true} : !prim.tensor
  %packed = quantized.linear_prepack(%weight, %bias) : !prim.object<"__torch__.torch.classes.quantized.LinearPackedParamsBase">
  %half = quantized.linear_prepack_fp16(%x, %bias) : !prim.object<"__torch__.torch.classes.quantized.LinearPackedParamsBase">
  %y = quantized.quantized_rnn_tanh_cell_dynamic(%x, %x, %packed, %half, %bias, %bias) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK: takes weights of torch.jit.quantized
func.func @older_cell(%x: tensor<5x3x2xf32>, %h: tensor<1x3x2xf32>) -> !prim.tensor {
  %kind = prim.constant "quantized" : !prim.str
  %none = prim.constant none : !prim.none
  %state = prim.tuple(%kind, %none, %none, %none, %none) : !prim.tuple<!prim.str, !prim.none, !prim.none, !prim.none, !prim.none>
  %cell = prim.object(%state) {fields = ["state"]} : !prim.object<"__torch__.torch.classes.rnn.CellParamsBase">
  %cells = prim.list(%cell) : !prim.list<!prim.object<"__torch__.torch.classes.rnn.CellParamsBase">>
  %no = prim.constant false : !prim.bool
  %layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %y, %hidden = aten.quantized_gru.input(%x, %h, %cells, %no, %layers, %dropout, %no, %no, %no) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}
