// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// PyTorch's gates are input, forget, cell and output. ONNX's are input, output, forget and cell.
// CHECK-LABEL: @lstm(
// CHECK:       %[[ROW_0:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ROW_2:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[INPUT:.*]] = onnx.Slice(%w, %[[ROW_0]], %[[ROW_2]], %[[ROW_0]])
// CHECK:       %[[ROW_6:.*]] = onnx.Constant #prim.dense<i64[1] [6]>
// CHECK:       %[[ROW_8:.*]] = onnx.Constant #prim.dense<i64[1] [8]>
// CHECK:       %[[OUTPUT:.*]] = onnx.Slice(%w, %[[ROW_6]], %[[ROW_8]], %[[ROW_0]])
// CHECK:       %[[ROW_4:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[FORGET:.*]] = onnx.Slice(%w, %[[ROW_2]], %[[ROW_4]], %[[ROW_0]])
// CHECK:       %[[CELL:.*]] = onnx.Slice(%w, %[[ROW_4]], %[[ROW_6]], %[[ROW_0]])
// CHECK:       %[[GATES:.*]] = onnx.Concat(%[[INPUT]], %[[OUTPUT]], %[[FORGET]], %[[CELL]]) {axis = 0}
// CHECK:       %[[WEIGHTS:.*]] = onnx.Unsqueeze(%[[GATES]], %[[ROW_0]])
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[STEPS:.*]], %h_n, %c_n = onnx.LSTM(%x, %[[WEIGHTS]], %{{.*}}, %[[NONE]], %[[NONE]], %h, %c) {hidden_size = 2} : tensor<5x1x1x2xf32>, tensor<1x1x2xf32>, tensor<1x1x2xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %y = onnx.Squeeze(%[[STEPS]], %[[AXES]]) : tensor<5x1x2xf32>
func.func @lstm(
    %x: tensor<5x1x3xf32>, %h: tensor<1x1x2xf32>, %c: tensor<1x1x2xf32>, %w: tensor<8x3xf32>, %r: tensor<8x2xf32>
) -> (!prim.tensor, !prim.tensor, !prim.tensor) {
  %hx = prim.list(%h, %c) : !prim.list<!prim.tensor>
  %params = prim.list(%w, %r) : !prim.list<!prim.tensor>
  %has_biases = prim.constant false : !prim.bool
  %num_layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %train = prim.constant false : !prim.bool
  %bidirectional = prim.constant false : !prim.bool
  %batch_first = prim.constant false : !prim.bool
  %y, %h_n, %c_n = aten.lstm.input(%x, %hx, %params, %has_biases, %num_layers, %dropout, %train, %bidirectional, %batch_first) : !prim.tensor, !prim.tensor, !prim.tensor
  return %y, %h_n, %c_n : !prim.tensor, !prim.tensor, !prim.tensor
}

// The reset and update gates change places, and the two biases are joined.
// CHECK-LABEL: @gru(
// CHECK:       %[[X_T:.*]] = onnx.Transpose(%x) {perm = [1, 0, 2]}
// CHECK:       %[[ROW_2:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[ROW_4:.*]] = onnx.Constant #prim.dense<i64[1] [4]>
// CHECK:       %[[ROW_0:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[UPDATE:.*]] = onnx.Slice(%w, %[[ROW_2]], %[[ROW_4]], %[[ROW_0]])
// CHECK:       %[[RESET:.*]] = onnx.Slice(%w, %[[ROW_0]], %[[ROW_2]], %[[ROW_0]])
// CHECK:       %[[ROW_6:.*]] = onnx.Constant #prim.dense<i64[1] [6]>
// CHECK:       %[[NEW:.*]] = onnx.Slice(%w, %[[ROW_4]], %[[ROW_6]], %[[ROW_0]])
// CHECK:       %[[GATES:.*]] = onnx.Concat(%[[UPDATE]], %[[RESET]], %[[NEW]]) {axis = 0}
// CHECK:       %[[WEIGHTS:.*]] = onnx.Unsqueeze(%[[GATES]], %[[ROW_0]])
// CHECK:       %[[W_UPDATE:.*]] = onnx.Slice(%w_bias, %[[ROW_2]], %[[ROW_4]], %[[ROW_0]])
// CHECK:       %[[R_UPDATE:.*]] = onnx.Slice(%r_bias, %[[ROW_2]], %[[ROW_4]], %[[ROW_0]])
// CHECK:       %[[BIASES:.*]] = onnx.Concat(%[[W_UPDATE]], %{{.*}}, %{{.*}}, %[[R_UPDATE]], %{{.*}}, %{{.*}}) {axis = 0}
// CHECK:       %[[BIAS:.*]] = onnx.Unsqueeze(%[[BIASES]], %[[ROW_0]])
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[STEPS:.*]], %h_n = onnx.GRU(%[[X_T]], %[[WEIGHTS]], %{{.*}}, %[[BIAS]], %[[NONE]], %h) {hidden_size = 2, linear_before_reset = 1} : tensor<5x1x1x2xf32>, tensor<1x1x2xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[STEPS]], %[[AXES]])
// CHECK:       %y = onnx.Transpose(%[[SQUEEZED]]) {perm = [1, 0, 2]} : tensor<1x5x2xf32>
func.func @gru(
    %x: tensor<1x5x3xf32>, %h: tensor<1x1x2xf32>, %w: tensor<6x3xf32>, %r: tensor<6x2xf32>, %w_bias: tensor<6xf32>,
    %r_bias: tensor<6xf32>
) -> (!prim.tensor, !prim.tensor) {
  %params = prim.list(%w, %r, %w_bias, %r_bias) : !prim.list<!prim.tensor>
  %has_biases = prim.constant true : !prim.bool
  %num_layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %train = prim.constant false : !prim.bool
  %bidirectional = prim.constant false : !prim.bool
  %batch_first = prim.constant true : !prim.bool
  %y, %h_n = aten.gru.input(%x, %h, %params, %has_biases, %num_layers, %dropout, %train, %bidirectional, %batch_first) : !prim.tensor, !prim.tensor
  return %y, %h_n : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @bidirectional(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[W_LIFTED:.*]] = onnx.Unsqueeze(%w, %[[AXES]])
// CHECK:       %[[W_BACK_LIFTED:.*]] = onnx.Unsqueeze(%w_back, %[[AXES]])
// CHECK:       %[[WEIGHTS:.*]] = onnx.Concat(%[[W_LIFTED]], %[[W_BACK_LIFTED]]) {axis = 0}
// CHECK:       %[[R_LIFTED:.*]] = onnx.Unsqueeze(%r, %[[AXES]])
// CHECK:       %[[R_BACK_LIFTED:.*]] = onnx.Unsqueeze(%r_back, %[[AXES]])
// CHECK:       %[[RECURRENCE:.*]] = onnx.Concat(%[[R_LIFTED]], %[[R_BACK_LIFTED]]) {axis = 0}
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[RNN:.*]], %h_n = onnx.RNN(%x, %[[WEIGHTS]], %[[RECURRENCE]], %[[NONE]], %[[NONE]], %h) {hidden_size = 2, direction = "bidirectional", activations = ["Relu", "Relu"]} : tensor<5x2x1x2xf32>, tensor<2x1x2xf32>
// CHECK:       %[[TRANSPOSED:.*]] = onnx.Transpose(%[[RNN]]) {perm = [0, 2, 1, 3]}
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[3] [0, 0, 4]>
// CHECK:       %y = onnx.Reshape(%[[TRANSPOSED]], %[[SHAPE]]) : tensor<5x1x4xf32>
func.func @bidirectional(
    %x: tensor<5x1x3xf32>, %h: tensor<2x1x2xf32>, %w: tensor<2x3xf32>, %r: tensor<2x2xf32>,
    %w_back: tensor<2x3xf32>, %r_back: tensor<2x2xf32>
) -> (!prim.tensor, !prim.tensor) {
  %params = prim.list(%w, %r, %w_back, %r_back) : !prim.list<!prim.tensor>
  %has_biases = prim.constant false : !prim.bool
  %num_layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %train = prim.constant false : !prim.bool
  %bidirectional = prim.constant true : !prim.bool
  %batch_first = prim.constant false : !prim.bool
  %y, %h_n = aten.rnn_relu.input(%x, %h, %params, %has_biases, %num_layers, %dropout, %train, %bidirectional, %batch_first) : !prim.tensor, !prim.tensor
  return %y, %h_n : !prim.tensor, !prim.tensor
}

// Each layer has its row of the state.
// CHECK-LABEL: @two_layers(
// CHECK:       %[[ROW_0:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ROW_1:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[H_FIRST:.*]] = onnx.Slice(%h, %[[ROW_0]], %[[ROW_1]], %[[ROW_0]])
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[STEPS:.*]], %[[LAST_FIRST:.*]] = onnx.RNN(%x, %{{.*}}, %{{.*}}, %[[NONE]], %[[NONE]], %[[H_FIRST]]) {hidden_size = 2}
// CHECK:       %[[BETWEEN:.*]] = onnx.Squeeze(%[[STEPS]], %[[ROW_1]])
// CHECK:       %[[ROW_2:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[H_SECOND:.*]] = onnx.Slice(%h, %[[ROW_1]], %[[ROW_2]], %[[ROW_0]])
// CHECK:       %[[OUTPUTS:.*]], %[[LAST_SECOND:.*]] = onnx.RNN(%[[BETWEEN]], %{{.*}}, %{{.*}}, %[[NONE]], %[[NONE]], %[[H_SECOND]]) {hidden_size = 2}
// CHECK:       %y = onnx.Squeeze(%[[OUTPUTS]], %[[ROW_1]]) : tensor<5x1x2xf32>
// CHECK:       %h_n = onnx.Concat(%[[LAST_FIRST]], %[[LAST_SECOND]]) {axis = 0} : tensor<2x1x2xf32>
func.func @two_layers(
    %x: tensor<5x1x3xf32>, %h: tensor<2x1x2xf32>, %w1: tensor<2x3xf32>, %r1: tensor<2x2xf32>, %w2: tensor<2x2xf32>,
    %r2: tensor<2x2xf32>
) -> (!prim.tensor, !prim.tensor) {
  %params = prim.list(%w1, %r1, %w2, %r2) : !prim.list<!prim.tensor>
  %has_biases = prim.constant false : !prim.bool
  %num_layers = prim.constant 2 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %train = prim.constant false : !prim.bool
  %bidirectional = prim.constant false : !prim.bool
  %batch_first = prim.constant false : !prim.bool
  %y, %h_n = aten.rnn_tanh.input(%x, %h, %params, %has_biases, %num_layers, %dropout, %train, %bidirectional, %batch_first) : !prim.tensor, !prim.tensor
  return %y, %h_n : !prim.tensor, !prim.tensor
}

// CHECK-LABEL: @packed(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[PADDED:.*]] = onnx.Gather(%{{.*}}, %{{.*}}) : tensor<2x?x3xf32>
// CHECK:       %[[AXES2:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LENGTHS:.*]] = onnx.ReduceSum(%{{.*}}, %[[AXES2]]) {keepdims = 0}
// CHECK:       %[[AS_I32:.*]] = onnx.Cast(%[[LENGTHS]]) {to = 6} : tensor<?xi32>
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[STEPS:.*]], %{{.*}} = onnx.RNN(%[[PADDED]], %{{.*}}, %{{.*}}, %[[NONE]], %[[AS_I32]], %h) {hidden_size = 2}
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[STEPS]], %[[AXES]])
// CHECK:       %y = onnx.GatherND(%[[SQUEEZED]], %{{.*}}) : tensor<3x2xf32>
func.func @packed(
    %data: tensor<3x3xf32>, %batch_sizes: tensor<2xi64>, %h: tensor<1x2x2xf32>, %w: tensor<2x3xf32>,
    %r: tensor<2x2xf32>
) -> !prim.tensor {
  %params = prim.list(%w, %r) : !prim.list<!prim.tensor>
  %has_biases = prim.constant false : !prim.bool
  %num_layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %train = prim.constant false : !prim.bool
  %bidirectional = prim.constant false : !prim.bool
  %y, %unused = aten.rnn_tanh.data(%data, %batch_sizes, %h, %params, %has_biases, %num_layers, %dropout, %train, %bidirectional) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// ONNX has no projection, so the steps are a loop.
// CHECK-LABEL: @projection(
// CHECK:       %[[PRODUCT:.*]] = onnx.MatMul(%x, %{{.*}})
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%h, %[[INDICES]]) : tensor<1x1xf32>
// CHECK:       %[[PICKED2:.*]] = onnx.Gather(%c, %[[INDICES]]) : tensor<1x2xf32>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [5]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %{{.*}}, %{{.*}}, %[[ROWS:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[PICKED]], %[[PICKED2]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}})
// CHECK:         onnx.Gather(%[[PRODUCT]], %[[TRIP]]) : tensor<1x8xf32>
// CHECK:         onnx.Gemm(%[[CARRIED]], %r) {transB = 1}
// CHECK:         %[[AFFINE:.*]] = onnx.Gemm(%{{.*}}, %p) {transB = 1}
// CHECK:         %[[ROW:.*]] = onnx.Reshape(%[[AFFINE]]
// CHECK:         onnx.Yield(%[[GOING]], %[[AFFINE]], %{{.*}}, %[[ROW]])
// CHECK:       %y = onnx.Reshape(%[[ROWS]]
func.func @projection(
    %x: tensor<5x1x3xf32>, %h: tensor<1x1x1xf32>, %c: tensor<1x1x2xf32>, %w: tensor<8x3xf32>, %r: tensor<8x1xf32>,
    %p: tensor<1x2xf32>
) -> !prim.tensor {
  %hx = prim.list(%h, %c) : !prim.list<!prim.tensor>
  %params = prim.list(%w, %r, %p) : !prim.list<!prim.tensor>
  %has_biases = prim.constant false : !prim.bool
  %num_layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %train = prim.constant false : !prim.bool
  %bidirectional = prim.constant false : !prim.bool
  %batch_first = prim.constant false : !prim.bool
  %y, %unused, %unused2 = aten.lstm.input(%x, %hx, %params, %has_biases, %num_layers, %dropout, %train, %bidirectional, %batch_first) : !prim.tensor, !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @rnn_tanh_cell(
// CHECK:       %[[AFFINE:.*]] = onnx.Gemm(%x, %w, %w_bias) {transB = 1}
// CHECK:       %[[AFFINE2:.*]] = onnx.Gemm(%h, %r, %r_bias) {transB = 1}
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[AFFINE]], %[[AFFINE2]])
// CHECK:       %y = onnx.Tanh(%[[SUM]]) : tensor<1x2xf32>
func.func @rnn_tanh_cell(
    %x: tensor<1x3xf32>, %h: tensor<1x2xf32>, %w: tensor<2x3xf32>, %r: tensor<2x2xf32>, %w_bias: tensor<2xf32>,
    %r_bias: tensor<2xf32>
) -> !prim.tensor {
  %y = aten.rnn_tanh_cell(%x, %h, %w, %r, %w_bias, %r_bias) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @rnn_relu_cell(
// CHECK:       %[[AFFINE:.*]] = onnx.Gemm(%x, %w) {transB = 1}
// CHECK:       %[[AFFINE2:.*]] = onnx.Gemm(%h, %r) {transB = 1}
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[AFFINE]], %[[AFFINE2]])
// CHECK:       %y = onnx.Relu(%[[SUM]]) : tensor<1x2xf32>
func.func @rnn_relu_cell(
    %x: tensor<1x3xf32>, %h: tensor<1x2xf32>, %w: tensor<2x3xf32>, %r: tensor<2x2xf32>
) -> !prim.tensor {
  %y = aten.rnn_relu_cell(%x, %h, %w, %r) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @gru_cell(
// CHECK:       %[[FROM_X:.*]] = onnx.Gemm(%x, %w) {transB = 1}
// CHECK:       %[[FROM_H:.*]] = onnx.Gemm(%h, %r) {transB = 1}
// CHECK:       %[[X_RESET:.*]], %[[X_KEEP:.*]], %[[X_NEW:.*]] = onnx.Split(%[[FROM_X]]) {axis = -1, num_outputs = 3}
// CHECK:       %[[H_RESET:.*]], %[[H_KEEP:.*]], %[[H_NEW:.*]] = onnx.Split(%[[FROM_H]]) {axis = -1, num_outputs = 3}
// CHECK:       %[[RESET_SUM:.*]] = onnx.Add(%[[X_RESET]], %[[H_RESET]])
// CHECK:       %[[RESET:.*]] = onnx.Sigmoid(%[[RESET_SUM]])
// CHECK:       %[[LET_THROUGH:.*]] = onnx.Mul(%[[RESET]], %[[H_NEW]])
// CHECK:       %[[NEW_SUM:.*]] = onnx.Add(%[[X_NEW]], %[[LET_THROUGH]])
// CHECK:       %[[NEW:.*]] = onnx.Tanh(%[[NEW_SUM]])
// CHECK:       %[[KEEP_SUM:.*]] = onnx.Add(%[[X_KEEP]], %[[H_KEEP]])
// CHECK:       %[[KEEP:.*]] = onnx.Sigmoid(%[[KEEP_SUM]])
// CHECK:       %[[CHANGE:.*]] = onnx.Sub(%h, %[[NEW]])
// CHECK:       %[[KEPT:.*]] = onnx.Mul(%[[KEEP]], %[[CHANGE]])
// CHECK:       %y = onnx.Add(%[[NEW]], %[[KEPT]]) : tensor<1x2xf32>
func.func @gru_cell(
    %x: tensor<1x3xf32>, %h: tensor<1x2xf32>, %w: tensor<6x3xf32>, %r: tensor<6x2xf32>
) -> !prim.tensor {
  %y = aten.gru_cell(%x, %h, %w, %r) : !prim.tensor
  return %y : !prim.tensor
}

// CHECK-LABEL: @lstm_cell(
// CHECK:       %[[FROM_X:.*]] = onnx.Gemm(%x, %w) {transB = 1}
// CHECK:       %[[FROM_H:.*]] = onnx.Gemm(%h, %r) {transB = 1}
// CHECK:       %[[GATES:.*]] = onnx.Add(%[[FROM_X]], %[[FROM_H]])
// CHECK:       %[[ADMIT:.*]], %[[KEEP:.*]], %[[NEW:.*]], %[[EMIT:.*]] = onnx.Split(%[[GATES]]) {axis = -1, num_outputs = 4}
// CHECK:       %[[KEEP_GATE:.*]] = onnx.Sigmoid(%[[KEEP]])
// CHECK:       %[[KEPT:.*]] = onnx.Mul(%[[KEEP_GATE]], %c)
// CHECK:       %[[ADMIT_GATE:.*]] = onnx.Sigmoid(%[[ADMIT]])
// CHECK:       %[[CANDIDATE:.*]] = onnx.Tanh(%[[NEW]])
// CHECK:       %[[ADMITTED:.*]] = onnx.Mul(%[[ADMIT_GATE]], %[[CANDIDATE]])
// CHECK:       %c_next = onnx.Add(%[[KEPT]], %[[ADMITTED]]) : tensor<1x2xf32>
// CHECK:       %[[EMIT_GATE:.*]] = onnx.Sigmoid(%[[EMIT]])
// CHECK:       %[[SQUASHED:.*]] = onnx.Tanh(%c_next)
// CHECK:       %h_next = onnx.Mul(%[[EMIT_GATE]], %[[SQUASHED]]) : tensor<1x2xf32>
func.func @lstm_cell(
    %x: tensor<1x3xf32>, %h: tensor<1x2xf32>, %c: tensor<1x2xf32>, %w: tensor<8x3xf32>, %r: tensor<8x2xf32>
) -> (!prim.tensor, !prim.tensor) {
  %hx = prim.list(%h, %c) : !prim.list<!prim.tensor>
  %h_next, %c_next = aten.lstm_cell(%x, %hx, %w, %r) : !prim.tensor, !prim.tensor
  return %h_next, %c_next : !prim.tensor, !prim.tensor
}

// Outside training, dropout does nothing.
// CHECK-LABEL: @dropout_at_inference(
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[RNN:.*]], %{{.*}} = onnx.RNN(%x, %{{.*}}, %{{.*}}, %[[NONE]], %[[NONE]], %{{.*}}) {hidden_size = 2}
// CHECK:       %[[SQUEEZED:.*]] = onnx.Squeeze(%[[RNN]], %[[AXES]])
// CHECK:       %[[RNN2:.*]], %{{.*}} = onnx.RNN(%[[SQUEEZED]], %{{.*}}, %{{.*}}, %[[NONE]], %[[NONE]], %{{.*}}) {hidden_size = 2}
// CHECK:       %y = onnx.Squeeze(%[[RNN2]], %[[AXES]]) : tensor<5x1x2xf32>
func.func @dropout_at_inference(
    %x: tensor<5x1x3xf32>, %h: tensor<2x1x2xf32>, %w: tensor<2x3xf32>, %r: tensor<2x2xf32>
) -> !prim.tensor {
  %params = prim.list(%w, %r, %r, %r) : !prim.list<!prim.tensor>
  %has_biases = prim.constant false : !prim.bool
  %num_layers = prim.constant 2 : !prim.int
  %dropout = prim.constant 0.5 : !prim.float
  %train = prim.constant false : !prim.bool
  %bidirectional = prim.constant false : !prim.bool
  %batch_first = prim.constant false : !prim.bool
  %y, %unused = aten.rnn_tanh.input(%x, %h, %params, %has_biases, %num_layers, %dropout, %train, %bidirectional, %batch_first) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// Past a sequence's length, its state stays and its output is 0. The backward direction starts from the last step.
// CHECK-LABEL: @loop_with_lengths(
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<f64[] [0.0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Constant #prim.dense<i64[] [2]>
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         %[[IS_RUNNING:.*]] = onnx.Less(%[[TRIP]], %{{.*}})
// CHECK:         %[[NEW:.*]] = onnx.Tanh(%{{.*}})
// CHECK:         onnx.Where(%[[IS_RUNNING]], %[[NEW]], %[[CARRIED]])
// CHECK:         onnx.Where(%[[IS_RUNNING]], %[[NEW]], %[[ZERO]])
// CHECK:       %{{.*}}, %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %{{.*}})
// CHECK:       ^bb{{.*}}(%[[TRIP2:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %{{.*}}: {{.*}})
// CHECK:         onnx.Sub(%[[ONE]], %[[TRIP2]])
// CHECK:       %[[STEPS:.*]] = onnx.Reshape(%[[FINAL]]
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-9223372036854775807]>
// CHECK:       onnx.Slice(%[[STEPS]], %[[STARTS:[0-9]+]], %[[ENDS]], %[[AXES]], %[[STARTS]])
// CHECK:       return {{.*}} : tensor<3x4xf64>
func.func @loop_with_lengths(
    %data: tensor<3x3xf64>, %batch_sizes: tensor<2xi64>, %h: tensor<2x2x2xf64>, %w: tensor<2x3xf64>,
    %r: tensor<2x2xf64>
) -> !prim.tensor {
  %params = prim.list(%w, %r, %w, %r) : !prim.list<!prim.tensor>
  %has_biases = prim.constant false : !prim.bool
  %num_layers = prim.constant 1 : !prim.int
  %dropout = prim.constant 0.0 : !prim.float
  %train = prim.constant false : !prim.bool
  %bidirectional = prim.constant true : !prim.bool
  %y, %unused = aten.rnn_tanh.data(%data, %batch_sizes, %h, %params, %has_biases, %num_layers, %dropout, %train, %bidirectional) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// -----

// A state of zeros is ONNX's default, and is left out.
// CHECK-LABEL: @zero_state(
// CHECK:       onnx.RNN(%x, %{{[0-9]+}}, %{{[0-9]+}}) {hidden_size = 2}
func.func @zero_state(%x: tensor<5x?x3xf32>, %w: tensor<2x3xf32>, %r: tensor<2x2xf32>, %batch: !prim.int) -> !prim.tensor {
  %one = prim.constant 1 : !prim.int
  %two = prim.constant 2 : !prim.int
  %no = prim.constant false : !prim.bool
  %dropout = prim.constant 0.0 : !prim.float
  %size = prim.list(%one, %batch, %two) : !prim.list<!prim.int>
  %h = aten.zeros(%size) : tensor<1x?x2xf32>
  %params = prim.list(%w, %r) : !prim.list<!prim.tensor>
  %y, %h_n = aten.rnn_tanh.input(%x, %h, %params, %no, %one, %dropout, %no, %no, %no) : !prim.tensor, !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @refused(%x: tensor<5x1x3xf32>, %h: tensor<2x1x2xf32>, %w: tensor<2x3xf32>, %r: tensor<2x2xf32>) {
  %params = prim.list(%w, %r, %r, %r) : !prim.list<!prim.tensor>
  %has_biases = prim.constant false : !prim.bool
  %num_layers = prim.constant 2 : !prim.int
  %dropout = prim.constant 0.5 : !prim.float
  %train = prim.constant true : !prim.bool
  %bidirectional = prim.constant false : !prim.bool
  %batch_first = prim.constant false : !prim.bool
  // expected-error @+1 {{applies dropout between its layers}}
  %0, %1 = aten.rnn_tanh.input(%x, %h, %params, %has_biases, %num_layers, %dropout, %train, %bidirectional, %batch_first) : !prim.tensor, !prim.tensor
  %params_list = prim.list(%w, %r) : !prim.list<!prim.tensor>
  %dropout2 = prim.constant 0.0 : !prim.float
  %train2 = prim.constant false : !prim.bool
  // expected-error @+1 {{2 weights do not fit 2 layers}}
  %2, %3 = aten.rnn_tanh.input(%x, %h, %params_list, %has_biases, %num_layers, %dropout2, %train2, %bidirectional, %batch_first) : !prim.tensor, !prim.tensor
  %items = prim.list(%r, %r) : !prim.list<!prim.tensor>
  %num_layers2 = prim.constant 1 : !prim.int
  // expected-error @+1 {{expected sequences of 2 features}}
  %4, %5 = aten.rnn_tanh.input(%x, %h, %items, %has_biases, %num_layers2, %dropout2, %train2, %bidirectional, %batch_first) : !prim.tensor, !prim.tensor
  return
}
