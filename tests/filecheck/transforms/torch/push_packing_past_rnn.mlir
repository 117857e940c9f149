// RUN: torchdown-opt --split-input-file %s -p push-packing-past-rnn | filecheck %s

// The pack and the pad meet and vanish. batch_sizes[0] is the batch size, and its length the longest length.
// The 0 that indexed batch_sizes still starts the arange.
// CHECK-LABEL: @pack_gru_pad
func.func @pack_gru_pad(%x: tensor<7x2x3xf32>, %lengths: tensor<2xi64>, %w: tensor<9x3xf32>) -> (tensor<?x?x3xf32>, tensor<?xi64>, tensor<i64>, tensor<1xi64>) {
  // CHECK:      %zero = prim.constant 0 : !prim.int
  // CHECK-NOT:  _pack_padded_sequence
  // CHECK:      %[[MAX:.*]] = aten.max(%lengths)
  // CHECK-NEXT: %[[STEPS:.*]] = aten.Int.Tensor(%[[MAX]])
  // CHECK:      %[[CUT:.*]] = aten.slice.Tensor(%x, %{{.*}}, %{{.*}}, %[[STEPS]])
  // CHECK:      %[[SIZE:.*]] = aten.size.int(%lengths, %{{.*}})
  // CHECK-NEXT: %[[BATCH:.*]] = prim.NumToTensor.Scalar(%[[SIZE]])
  // CHECK:      %[[OUT:[^,]*]], %{{.*}} = aten.gru.padded(%[[CUT]], %lengths, %hx, %params, {{.*}}scope = "Net/GRU[rnn]"
  // CHECK-NEXT: %range = aten.arange.start(%zero, %one)
  // CHECK-NEXT: return %[[OUT]], %lengths, %[[BATCH]], %range
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %no = prim.constant false : !prim.bool
  %nothing = prim.constant 0.0 : !prim.float
  %shape = prim.constant [1, 2, 3] : !prim.list<!prim.int>
  %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %no) : tensor<?x3xf32>, tensor<?xi64>
  %steps = aten.size.int(%sizes, %zero) : !prim.int
  %batch = aten.select.int(%sizes, %zero, %zero) : tensor<i64>
  %hx = aten.zeros(%shape) : tensor<1x2x3xf32>
  %params = prim.list(%w, %w) : !prim.list<!prim.tensor>
  %out, %h = aten.gru.data(%data, %sizes, %hx, %params, %no, %one, %nothing, %no, %no) {scope = "Net/GRU[rnn]"} : tensor<?x3xf32>, tensor<1x2x3xf32>
  %y, %counted = aten._pad_packed_sequence(%out, %sizes, %no, %nothing, %steps) : tensor<?x?x3xf32>, tensor<?xi64>
  %range = aten.arange.start(%zero, %one) : tensor<1xi64>
  return %y, %counted, %batch, %range : tensor<?x?x3xf32>, tensor<?xi64>, tensor<i64>, tensor<1xi64>
}

// -----

// Ops on each row move to the padded form, with their dimension shifted. The pad then lengthens and fills.
// CHECK-LABEL: @row_by_row
func.func @row_by_row(%x: tensor<2x7x3xf32>, %lengths: tensor<2xi64>) -> tensor<?x9x3xf32> {
  // CHECK-NOT:  _pack_padded_sequence
  // CHECK:      aten.transpose.int(%x,
  // CHECK:      %[[GATE:.*]] = aten.sigmoid(%{{.*}}) {scope = "Net/Sigmoid[gate]"} : tensor<?x2x3xf32>
  // CHECK-NEXT: %[[TWO:.*]] = prim.constant 2
  // CHECK-NEXT: %[[SOFT:.*]] = aten.softmax.int(%[[GATE]], %[[TWO]])
  // CHECK:      %[[LONG:.*]] = aten.constant_pad_nd(%[[SOFT]],
  // CHECK:      %[[FILLED:.*]] = aten.masked_fill.Scalar(%[[LONG]], %{{.*}}, %fill)
  // CHECK-NEXT: %[[STEPS:.*]] = prim.constant 0
  // CHECK-NEXT: %[[BATCH:.*]] = prim.constant 1
  // CHECK-NEXT: %[[Y:.*]] = aten.transpose.int(%[[FILLED]], %[[STEPS]], %[[BATCH]])
  // CHECK-NEXT: return %[[Y]]
  %one = prim.constant 1 : !prim.int
  %nine = prim.constant 9 : !prim.int
  %yes = prim.constant true : !prim.bool
  %fill = prim.constant -1.5 : !prim.float
  %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %yes) : tensor<?x3xf32>, tensor<?xi64>
  %gate = aten.sigmoid(%data) {scope = "Net/Sigmoid[gate]"} : tensor<?x3xf32>
  %soft = aten.softmax.int(%gate, %one) : tensor<?x3xf32>
  %y, %counted = aten._pad_packed_sequence(%soft, %sizes, %yes, %fill, %nine) : tensor<?x9x3xf32>, tensor<?xi64>
  return %y : tensor<?x9x3xf32>
}

// -----

// An op across rows, or one with an operand for each row, needs the packed form.
// CHECK-LABEL: @across_rows
func.func @across_rows(%x: tensor<7x2x3xf32>, %lengths: tensor<2xi64>, %rows: tensor<?x3xf32>) -> (tensor<?x?x3xf32>, tensor<?x?x3xf32>) {
  // CHECK:      %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %no)
  // CHECK-NEXT: %soft = aten.softmax.int(%data, %zero)
  // CHECK-NEXT: %weighted = aten.mul.Tensor(%data, %rows)
  // CHECK-NEXT: aten._pad_packed_sequence(%soft, %sizes,
  // CHECK-NEXT: aten._pad_packed_sequence(%weighted, %sizes,
  %zero = prim.constant 0 : !prim.int
  %no = prim.constant false : !prim.bool
  %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %no) : tensor<?x3xf32>, tensor<?xi64>
  %soft = aten.softmax.int(%data, %zero) : tensor<?x3xf32>
  %weighted = aten.mul.Tensor(%data, %rows) : tensor<?x3xf32>
  %y, %m = aten._pad_packed_sequence(%soft, %sizes, %no, %zero, %zero) : tensor<?x?x3xf32>, tensor<?xi64>
  %z, %n = aten._pad_packed_sequence(%weighted, %sizes, %no, %zero, %zero) : tensor<?x?x3xf32>, tensor<?xi64>
  return %y, %z : tensor<?x?x3xf32>, tensor<?x?x3xf32>
}

// -----

// Data that is padded by the batch_sizes of another packing is left alone, and so is batch_sizes[1].
// CHECK-LABEL: @other_lengths
func.func @other_lengths(%x: tensor<7x2x3xf32>, %first: tensor<2xi64>, %second: tensor<2xi64>) -> (tensor<?x?x3xf32>, tensor<i64>) {
  // CHECK:      %data, %sizes = aten._pack_padded_sequence(%x, %first, %no)
  // CHECK-NEXT: %unused, %others = aten._pack_padded_sequence(%x, %second, %no)
  // CHECK-NEXT: aten._pad_packed_sequence(%data, %others,
  // CHECK-NEXT: aten.select.int(%sizes, %zero, %one)
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %no = prim.constant false : !prim.bool
  %data, %sizes = aten._pack_padded_sequence(%x, %first, %no) : tensor<?x3xf32>, tensor<?xi64>
  %unused, %others = aten._pack_padded_sequence(%x, %second, %no) : tensor<?x3xf32>, tensor<?xi64>
  %y, %n = aten._pad_packed_sequence(%data, %others, %no, %zero, %zero) : tensor<?x?x3xf32>, tensor<?xi64>
  %running = aten.select.int(%sizes, %zero, %one) : tensor<i64>
  return %y, %running : tensor<?x?x3xf32>, tensor<i64>
}

// -----

// CHECK-LABEL: @layers_on_each_row
func.func @layers_on_each_row(%x: tensor<7x2x3xf32>, %lengths: tensor<2xi64>, %w: tensor<3x3xf32>, %bias: tensor<3xf32>, %gain: tensor<1x3xf32>) -> tensor<?x?x3xf32> {
  // CHECK-NOT:  _pack_padded_sequence
  // CHECK:      %[[CUT:.*]] = aten.slice.Tensor(%x,
  // CHECK-NEXT: %[[LINEAR:.*]] = aten.linear(%[[CUT]], %w, %bias) : tensor<?x2x3xf32>
  // CHECK-NEXT: %[[NORM:.*]] = aten.layer_norm(%[[LINEAR]], %width)
  // CHECK-NEXT: %[[KEPT:.*]] = aten.dropout(%[[NORM]], %rate, %no)
  // CHECK-NEXT: %[[SCALED:.*]] = aten.mul.Tensor(%[[KEPT]], %gain)
  // CHECK:      %[[IS_PADDING:.*]] = aten.ge.Tensor(%{{.*}}, %lengths)
  // CHECK-NEXT: %[[LAST:.*]] = prim.constant 2
  // CHECK-NEXT: %[[MASK:.*]] = aten.unsqueeze(%[[IS_PADDING]], %[[LAST]])
  // CHECK-NEXT: %y = aten.masked_fill.Scalar(%[[SCALED]], %[[MASK]], %zero)
  %zero = prim.constant 0 : !prim.int
  %no = prim.constant false : !prim.bool
  %rate = prim.constant 0.5 : !prim.float
  %width = prim.constant [3] : !prim.list<!prim.int>
  %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %no) : tensor<?x3xf32>, tensor<?xi64>
  %linear = aten.linear(%data, %w, %bias) : tensor<?x3xf32>
  %norm = aten.layer_norm(%linear, %width) : tensor<?x3xf32>
  %kept = aten.dropout(%norm, %rate, %no) : tensor<?x3xf32>
  %scaled = aten.mul.Tensor(%kept, %gain) : tensor<?x3xf32>
  %y, %counted = aten._pad_packed_sequence(%scaled, %sizes, %no, %zero, %zero) : tensor<?x?x3xf32>, tensor<?xi64>
  return %y : tensor<?x?x3xf32>
}

// The padding may hold indices that are out of range, so it is cleared first.
// CHECK-LABEL: @embedding
func.func @embedding(%words: tensor<7x2xi64>, %lengths: tensor<2xi64>, %table: tensor<9x3xf32>) -> tensor<?x?x3xf32> {
  // CHECK-NOT:  _pack_padded_sequence
  // CHECK:      %[[IS_PADDING:.*]] = aten.ge.Tensor(%{{.*}}, %lengths)
  // CHECK-NEXT: %[[FIRST:.*]] = prim.constant 0
  // CHECK-NEXT: %[[CLEARED:.*]] = aten.masked_fill.Scalar(%{{.*}}, %[[IS_PADDING]], %[[FIRST]])
  // CHECK-NEXT: aten.embedding(%table, %[[CLEARED]])
  %zero = prim.constant 0 : !prim.int
  %no = prim.constant false : !prim.bool
  %data, %sizes = aten._pack_padded_sequence(%words, %lengths, %no) : tensor<?xi64>, tensor<?xi64>
  %vectors = aten.embedding(%table, %data) : tensor<?x3xf32>
  %y, %counted = aten._pad_packed_sequence(%vectors, %sizes, %no, %zero, %zero) : tensor<?x?x3xf32>, tensor<?xi64>
  return %y : tensor<?x?x3xf32>
}

// %cast has no rows, so its axis 1 stays axis 1.
// CHECK-LABEL: @only_the_dtype_of_packed_data
func.func @only_the_dtype_of_packed_data(%x: tensor<7x2x3xf32>, %lengths: tensor<2xi64>, %gate: tensor<1x3xf64>) -> tensor<?x?x3xf32> {
  // CHECK: %soft = aten.softmax.int(%cast, %one)
  // CHECK: aten.mul.Tensor(%{{.*}}, %soft) : tensor<?x2x3xf32>
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %no = prim.constant false : !prim.bool
  %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %no) : tensor<?x3xf32>, tensor<?xi64>
  %cast = aten.to.other(%gate, %data) : tensor<1x3xf32>
  %soft = aten.softmax.int(%cast, %one) : tensor<1x3xf32>
  %gated = aten.mul.Tensor(%data, %soft) : tensor<?x3xf32>
  %y, %counted = aten._pad_packed_sequence(%gated, %sizes, %no, %zero, %zero) : tensor<?x?x3xf32>, tensor<?xi64>
  return %y : tensor<?x?x3xf32>
}

// In turn: a norm over the rows too, the rows as a weight, and integers, whose padding could make an op fail.
// CHECK-LABEL: @layers_that_need_the_packed_form
func.func @layers_that_need_the_packed_form(%x: tensor<7x2x3xf32>, %lengths: tensor<2xi64>, %ids: tensor<7x2xi64>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xi64>) {
  // CHECK: aten._pad_packed_sequence(%norm,
  // CHECK: aten._pad_packed_sequence(%products,
  // CHECK: aten._pad_packed_sequence(%squares,
  %zero = prim.constant 0 : !prim.int
  %no = prim.constant false : !prim.bool
  %both = prim.constant [9, 3] : !prim.list<!prim.int>
  %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %no) : tensor<?x3xf32>, tensor<?xi64>
  %numbers, %same = aten._pack_padded_sequence(%ids, %lengths, %no) : tensor<?xi64>, tensor<?xi64>
  %norm = aten.layer_norm(%data, %both) : tensor<?x3xf32>
  %products = aten.linear(%data, %data) : tensor<?x?xf32>
  %squares = aten.mul.Tensor(%numbers, %numbers) : tensor<?xi64>
  %a, %l = aten._pad_packed_sequence(%norm, %sizes, %no, %zero, %zero) : tensor<*xf32>, tensor<?xi64>
  %b, %m = aten._pad_packed_sequence(%products, %sizes, %no, %zero, %zero) : tensor<*xf32>, tensor<?xi64>
  %c, %n = aten._pad_packed_sequence(%squares, %sizes, %no, %zero, %zero) : tensor<*xi64>, tensor<?xi64>
  return %a, %b, %c : tensor<*xf32>, tensor<*xf32>, tensor<*xi64>
}

// CHECK-LABEL: @axis_order_is_not_known
func.func @axis_order_is_not_known(%x: tensor<7x2x3xf32>, %lengths: tensor<2xi64>, %batch_first: !prim.bool, %hx: tensor<1x2x3xf32>, %w: tensor<9x3xf32>) -> tensor<1x2x3xf32> {
  // CHECK: aten._pack_padded_sequence(%x, %lengths, %batch_first)
  // CHECK: aten.gru.data(%data, %sizes,
  %one = prim.constant 1 : !prim.int
  %no = prim.constant false : !prim.bool
  %nothing = prim.constant 0.0 : !prim.float
  %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %batch_first) : tensor<?x3xf32>, tensor<?xi64>
  %params = prim.list(%w, %w) : !prim.list<!prim.tensor>
  %out, %h = aten.gru.data(%data, %sizes, %hx, %params, %no, %one, %nothing, %no, %no) : tensor<?x3xf32>, tensor<1x2x3xf32>
  return %h : tensor<1x2x3xf32>
}

// Only the end of the first axis is lengthened, and never shortened.
// CHECK-LABEL: @joined_and_lengthened
func.func @joined_and_lengthened(%x: tensor<7x2x3xf32>, %lengths: tensor<2xi64>, %total: !prim.int) -> tensor<?x?x6xf32> {
  // CHECK:      %[[CUT:.*]] = aten.slice.Tensor(%x, %{{.*}}, %{{.*}}, %[[STEPS:[^)]*]])
  // CHECK:      prim.list(%[[CUT]], %[[CUT]])
  // CHECK:      %[[JOINED:.*]] = aten.cat({{.*}} : tensor<?x2x6xf32>
  // CHECK-NEXT: %[[SHORT:.*]] = aten.sub.int(%total, %[[STEPS]])
  // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0
  // CHECK-NEXT: %[[MISSING:.*]] = prim.max.int(%[[SHORT]], %[[ZERO]])
  // CHECK:      %[[PADS:.*]] = prim.list({{%[0-9]+, %[0-9]+, %[0-9]+, %[0-9]+, %[0-9]+}}, %[[MISSING]])
  // CHECK-NEXT: aten.constant_pad_nd(%[[JOINED]], %[[PADS]]) : tensor<?x2x6xf32>
  // CHECK-NEXT: aten.add.int(%[[STEPS]], %[[MISSING]])
  %one = prim.constant 1 : !prim.int
  %no = prim.constant false : !prim.bool
  %fill = prim.constant 0.0 : !prim.float
  %data, %sizes = aten._pack_padded_sequence(%x, %lengths, %no) : tensor<?x3xf32>, tensor<?xi64>
  %twice = prim.list(%data, %data) : !prim.list<!prim.tensor>
  %joined = aten.cat(%twice, %one) : tensor<?x6xf32>
  %y, %counted = aten._pad_packed_sequence(%joined, %sizes, %no, %fill, %total) : tensor<?x?x6xf32>, tensor<?xi64>
  return %y : tensor<?x?x6xf32>
}
