// RUN: torchdown-opt %s -p convert-aten-to-onnx,onnx-cse,onnx-dce --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @length(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %[[LENGTH:.*]] = onnx.SequenceLength(%[[XS]])
// CHECK:       %tensors = builtin.unrealized_conversion_cast %[[LENGTH]] : tensor<i64> to !prim.int
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[NS_SHAPE:.*]] = onnx.Shape(%[[NS]]) : tensor<1xi64>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[NS_SHAPE]], %[[INDICES]]) : tensor<i64>
// CHECK:       %numbers = builtin.unrealized_conversion_cast %[[PICKED]] : tensor<i64> to !prim.int
func.func @length(%xs: !prim.list<tensor<4xf32>>, %ns: !prim.list<!prim.int>) -> (!prim.int, !prim.int) {
  %tensors = aten.len.t(%xs) : !prim.int
  %numbers = aten.len.t(%ns) : !prim.int
  return %tensors, %numbers : !prim.int, !prim.int
}

// CHECK-LABEL: @item(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %[[I:.*]] = builtin.unrealized_conversion_cast %i
// CHECK:       %tensor = onnx.SequenceAt(%[[XS]], %[[I]]) : tensor<4xf32>
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[I2:.*]] = builtin.unrealized_conversion_cast %i
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[NS]], %[[I2]]) : tensor<i64>
// CHECK:       %number = builtin.unrealized_conversion_cast %[[PICKED]] : tensor<i64> to !prim.int
func.func @item(
    %xs: !prim.list<tensor<4xf32>>, %i: !prim.int, %ns: !prim.list<!prim.int>
) -> (!prim.tensor, !prim.int) {
  %tensor = aten.__getitem__.t(%xs, %i) : !prim.tensor
  %number = aten.__getitem__.t(%ns, %i) : !prim.int
  return %tensor, %number : !prim.tensor, !prim.int
}

// CHECK-LABEL: @join_numbers(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[EXTRA:.*]] = onnx.Constant #prim.dense<i64[2] [1, 2]>
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[NS]], %[[EXTRA]]) {axis = 0}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[JOINED]] : tensor<?xi64> to !prim.list<!prim.int>
func.func @join_numbers(%ns: !prim.list<!prim.int>) -> !prim.list<!prim.int> {
  %b = prim.constant [1, 2] : !prim.list<!prim.int>
  %y = aten.add.t(%ns, %b) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @append_tensor(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %[[LONGER:.*]] = onnx.SequenceInsert(%[[XS]], %x)
// CHECK:       %y = builtin.unrealized_conversion_cast %[[LONGER]] : !onnx.sequence<tensor<4xf32>> to !prim.list<tensor<4xf32>>
func.func @append_tensor(%xs: !prim.list<tensor<4xf32>>, %x: tensor<4xf32>) -> !prim.list<!prim.tensor> {
  %items = prim.list(%x) : !prim.list<!prim.tensor>
  %y = aten.add.t(%xs, %items) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @join_sequences(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %[[YS:.*]] = builtin.unrealized_conversion_cast %ys
// CHECK:       %[[TRIPS:.*]] = onnx.SequenceLength(%[[YS]])
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[FINAL:.*]] = onnx.Loop(%[[TRIPS]], %[[GO]], %[[XS]])
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %[[GOING:[0-9]+]]: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         %[[ITEM:.*]] = onnx.SequenceAt(%[[YS]], %[[TRIP]])
// CHECK:         %[[LONGER:.*]] = onnx.SequenceInsert(%[[CARRIED]], %[[ITEM]])
// CHECK:         onnx.Yield(%[[GOING]], %[[LONGER]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[FINAL]] : !onnx.sequence<tensor<4xf32>> to !prim.list<tensor<4xf32>>
func.func @join_sequences(%xs: !prim.list<tensor<4xf32>>, %ys: !prim.list<tensor<4xf32>>) -> !prim.list<!prim.tensor> {
  %y = aten.add.t(%xs, %ys) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// A negative count gives an empty list.
// CHECK-LABEL: @repeat_numbers(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[COUNT:.*]] = builtin.unrealized_conversion_cast %count
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[COUNT]], %[[ZERO]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[MAX]], %[[AXES]])
// CHECK:       %[[TILE:.*]] = onnx.Tile(%[[NS]], %[[LIFTED]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[TILE]] : tensor<?xi64> to !prim.list<!prim.int>
func.func @repeat_numbers(%ns: !prim.list<!prim.int>, %count: !prim.int) -> !prim.list<!prim.int> {
  %y = aten.mul.left_t(%ns, %count) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @reverse_numbers(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-9223372036854775807]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[NS_PART:.*]] = onnx.Slice(%[[NS]], %[[STARTS]], %[[ENDS]], %[[AXES]], %[[STARTS]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[NS_PART]] : tensor<?xi64> to !prim.list<!prim.int>
func.func @reverse_numbers(%ns: !prim.list<!prim.int>) -> !prim.list<!prim.int> {
  %none = prim.constant none : !prim.none
  %step = prim.constant -1 : !prim.int
  %y = aten.slice.t(%ns, %none, %none, %step) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @slice_sequence(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %[[START:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[STEP:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[STEPS:.*]] = onnx.Range(%[[START]], %{{.*}}, %[[STEP]])
// CHECK:       %[[STARTS:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[STEPS2:.*]] = onnx.Constant #prim.dense<i64[1] [2]>
// CHECK:       %[[PART:.*]] = onnx.Slice(%[[STEPS]], %[[STARTS]], %[[ENDS]], %[[AXES]], %[[STEPS2]])
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%{{.*}}, %[[GO]], %{{.*}})
// CHECK:       ^bb{{.*}}(%[[TRIP:[0-9]+]]: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         %[[PICKED:.*]] = onnx.Gather(%[[PART]], %[[TRIP]]) : tensor<i64>
// CHECK:         %[[ITEM:.*]] = onnx.SequenceAt(%[[XS]], %[[PICKED]])
// CHECK:         onnx.SequenceInsert(%[[CARRIED]], %[[ITEM]])
// CHECK:       return {{.*}} : !prim.list<tensor<4xf32>>
func.func @slice_sequence(%xs: !prim.list<tensor<4xf32>>) -> !prim.list<!prim.tensor> {
  %start = prim.constant 1 : !prim.int
  %none = prim.constant none : !prim.none
  %step = prim.constant 2 : !prim.int
  %y = aten.slice.t(%xs, %start, %none, %step) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @insert_number(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[N_LIFTED:.*]] = onnx.Unsqueeze(%[[N]], %[[ZEROS]])
// CHECK:       %[[ONES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[NS_PART:.*]] = onnx.Slice(%[[NS]], %[[ZEROS]], %[[ONES]], %[[ZEROS]])
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[NS_PART2:.*]] = onnx.Slice(%[[NS]], %[[ONES]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[NS_PART]], %[[N_LIFTED]], %[[NS_PART2]]) {axis = 0}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[JOINED]] : tensor<?xi64> to !prim.list<!prim.int>
func.func @insert_number(%ns: !prim.list<!prim.int>, %n: !prim.int) -> !prim.list<!prim.int> {
  %idx = prim.constant 1 : !prim.int
  %y = prim.list_insert(%ns, %idx, %n) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// Python clamps the position, and SequenceInsert does not.
// CHECK-LABEL: @insert_tensor(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %[[I:.*]] = builtin.unrealized_conversion_cast %i
// CHECK:       %[[LENGTH:.*]] = onnx.SequenceLength(%[[XS]])
// CHECK:       %[[NEGATED:.*]] = onnx.Neg(%[[LENGTH]])
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[I]], %[[NEGATED]])
// CHECK:       %[[MIN:.*]] = onnx.Min(%[[MAX]], %[[LENGTH]])
// CHECK:       %[[LONGER:.*]] = onnx.SequenceInsert(%[[XS]], %x, %[[MIN]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[LONGER]] : !onnx.sequence<tensor<4xf32>> to !prim.list<tensor<4xf32>>
func.func @insert_tensor(%xs: !prim.list<tensor<4xf32>>, %i: !prim.int, %x: tensor<4xf32>) -> !prim.list<!prim.tensor> {
  %y = prim.list_insert(%xs, %i, %x) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @erase_tensor(
// CHECK:       %[[XS:.*]] = builtin.unrealized_conversion_cast %xs
// CHECK:       %[[I:.*]] = builtin.unrealized_conversion_cast %i
// CHECK:       %[[SEQUENCE_ERASE:.*]] = onnx.SequenceErase(%[[XS]], %[[I]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SEQUENCE_ERASE]] : !onnx.sequence<tensor<4xf32>> to !prim.list<tensor<4xf32>>
func.func @erase_tensor(%xs: !prim.list<tensor<4xf32>>, %i: !prim.int) -> !prim.list<!prim.tensor> {
  %y = prim.list_erase(%xs, %i) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// Unlike a remainder, the Gather fails out of range.
// CHECK-LABEL: @erase_number(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[LENGTH:.*]] = onnx.Gather(%{{.*}}, %[[ZERO]]) : tensor<i64>
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[POSITIONS:.*]] = onnx.Range(%[[ZERO]], %[[LENGTH]], %[[ONE]])
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [-1]>
// CHECK:       %[[POSITION:.*]] = onnx.Gather(%[[POSITIONS]], %[[INDICES]]) : tensor<i64>
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[END:.*]] = onnx.Unsqueeze(%[[POSITION]], %[[ZEROS]])
// CHECK:       %[[BEFORE:.*]] = onnx.Slice(%[[NS]], %[[ZEROS]], %[[END]], %[[ZEROS]])
// CHECK:       %[[NEXT:.*]] = onnx.Add(%[[POSITION]], %[[ONE]])
// CHECK:       %[[START:.*]] = onnx.Unsqueeze(%[[NEXT]], %[[ZEROS]])
// CHECK:       %[[LAST:.*]] = onnx.Constant #prim.dense<i64[1] [9223372036854775807]>
// CHECK:       %[[AFTER:.*]] = onnx.Slice(%[[NS]], %[[START]], %[[LAST]], %[[ZEROS]])
// CHECK:       %[[JOINED:.*]] = onnx.Concat(%[[BEFORE]], %[[AFTER]]) {axis = 0}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[JOINED]] : tensor<?xi64> to !prim.list<!prim.int>
func.func @erase_number(%ns: !prim.list<!prim.int>) -> !prim.list<!prim.int> {
  %idx = prim.constant -1 : !prim.int
  %y = prim.list_erase(%ns, %idx) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @reductions(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[NS]]) {keepdims = 0}
// CHECK:       %total = builtin.unrealized_conversion_cast %[[TOTAL]] : tensor<i64> to !prim.int
// CHECK:       %[[NS2:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[LEAST:.*]] = onnx.ReduceMin(%[[NS2]]) {keepdims = 0}
// CHECK:       %least = builtin.unrealized_conversion_cast %[[LEAST]] : tensor<i64> to !prim.int
// CHECK:       %[[M:.*]] = builtin.unrealized_conversion_cast %m
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[M]], %[[N]])
// CHECK:       %largest = builtin.unrealized_conversion_cast %[[MAX]] : tensor<i64> to !prim.int
func.func @reductions(%ns: !prim.list<!prim.int>, %m: !prim.int, %n: !prim.int) -> (!prim.int, !prim.int, !prim.int) {
  %total = aten.sum.int(%ns) : !prim.int
  %least = prim.min.self_int(%ns) : !prim.int
  %items = prim.list(%m, %n) : !prim.list<!prim.int>
  %largest = prim.max.self_int(%items) : !prim.int
  return %total, %least, %largest : !prim.int, !prim.int, !prim.int
}

// CHECK-LABEL: @any(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[NS_BOOL:.*]] = onnx.Cast(%[[NS]]) {to = 9} : tensor<?xi1>
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[NS_BOOL]]) {to = 7} : tensor<?xi64>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]]) {keepdims = 0}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[IS_GREATER:.*]] = onnx.Greater(%[[TOTAL]], %[[ZERO]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[IS_GREATER]] : tensor<i1> to !prim.bool
func.func @any(%ns: !prim.list<!prim.int>) -> !prim.bool {
  %y = aten.any.int(%ns) : !prim.bool
  return %y : !prim.bool
}

// CHECK-LABEL: @all(
// CHECK:       %[[FLAGS:.*]] = builtin.unrealized_conversion_cast %flags
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[FLAGS]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[INVERTED]]) {to = 7} : tensor<?xi64>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]]) {keepdims = 0}
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[IS_LESS:.*]] = onnx.Less(%[[TOTAL]], %[[ONE]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[IS_LESS]] : tensor<i1> to !prim.bool
func.func @all(%flags: !prim.list<!prim.bool>) -> !prim.bool {
  %y = aten.all.bool(%flags) : !prim.bool
  return %y : !prim.bool
}

// CHECK-LABEL: @any_of_known_length(
// CHECK:       %[[P:.*]] = builtin.unrealized_conversion_cast %p
// CHECK:       %[[Q:.*]] = builtin.unrealized_conversion_cast %q
// CHECK:       %[[FALSE:.*]] = onnx.Constant #prim.dense<bool[] [false]>
// CHECK:       %[[EITHER:.*]] = onnx.Or(%[[FALSE]], %[[P]])
// CHECK:       %[[EITHER2:.*]] = onnx.Or(%[[EITHER]], %[[Q]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[EITHER2]] : tensor<i1> to !prim.bool
func.func @any_of_known_length(%p: !prim.bool, %q: !prim.bool) -> !prim.bool {
  %items = prim.list(%p, %q) : !prim.list<!prim.bool>
  %y = aten.any.bool(%items) : !prim.bool
  return %y : !prim.bool
}

// CHECK-LABEL: @all_of_known_length(
// CHECK:       %[[P:.*]] = builtin.unrealized_conversion_cast %p
// CHECK:       %[[Q:.*]] = builtin.unrealized_conversion_cast %q
// CHECK:       %[[TRUE:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[TRUE]], %[[P]])
// CHECK:       %[[BOTH2:.*]] = onnx.And(%[[BOTH]], %[[Q]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[BOTH2]] : tensor<i1> to !prim.bool
func.func @all_of_known_length(%p: !prim.bool, %q: !prim.bool) -> !prim.bool {
  %items = prim.list(%p, %q) : !prim.list<!prim.bool>
  %y = aten.all.bool(%items) : !prim.bool
  return %y : !prim.bool
}

// CHECK-LABEL: @contains(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[ITEM:.*]] = onnx.Constant #prim.dense<i64[] [7]>
// CHECK:       onnx.Equal(%[[NS]], %[[ITEM]])
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%{{.*}}) {keepdims = 0}
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       onnx.Greater(%[[TOTAL]], %[[ZERO]])
// CHECK:       return {{.*}} : !prim.bool
func.func @contains(%ns: !prim.list<!prim.int>) -> !prim.bool {
  %item = prim.constant 7 : !prim.int
  %y = aten.__contains__.int_list(%ns, %item) : !prim.bool
  return %y : !prim.bool
}

// CHECK-LABEL: @count(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[EL:.*]] = onnx.Constant #prim.dense<i64[] [7]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[NS]], %[[EL]])
// CHECK:       %[[AS_I64:.*]] = onnx.Cast(%[[IS_EQUAL]]) {to = 7} : tensor<?xi64>
// CHECK:       %[[TOTAL:.*]] = onnx.ReduceSum(%[[AS_I64]]) {keepdims = 0}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[TOTAL]] : tensor<i64> to !prim.int
func.func @count(%ns: !prim.list<!prim.int>) -> !prim.int {
  %el = prim.constant 7 : !prim.int
  %y = aten.count.int(%ns, %el) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @index(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[EL:.*]] = onnx.Constant #prim.dense<i64[] [7]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[NS]], %[[EL]])
// CHECK:       %[[PLACES:.*]] = onnx.NonZero(%[[IS_EQUAL]])
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[FLAT:.*]] = onnx.Reshape(%[[PLACES]], %[[SHAPE]]) : tensor<?xi64>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[FLAT]], %[[INDICES]]) : tensor<i64>
// CHECK:       %y = builtin.unrealized_conversion_cast %[[PICKED]] : tensor<i64> to !prim.int
func.func @index(%ns: !prim.list<!prim.int>) -> !prim.int {
  %el = prim.constant 7 : !prim.int
  %y = aten.index.list_int(%ns, %el) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @sorted(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[NS_SHAPE:.*]] = onnx.Shape(%[[NS]]) : tensor<1xi64>
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[PICKED:.*]] = onnx.Gather(%[[NS_SHAPE]], %[[INDICES]]) : tensor<i64>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[LIFTED:.*]] = onnx.Unsqueeze(%[[PICKED]], %[[AXES]])
// CHECK:       %[[SORTED:.*]], %{{.*}} = onnx.TopK(%[[NS]], %[[LIFTED]]) {axis = 0, largest = 0}
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SORTED]] : tensor<?xi64> to !prim.list<!prim.int>
func.func @sorted(%ns: !prim.list<!prim.int>) -> !prim.list<!prim.int> {
  %y = aten.sorted.int(%ns) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// The lengths must agree, and the elements that both lists have.
// CHECK-LABEL: @equal(
// CHECK:       %[[MS:.*]] = builtin.unrealized_conversion_cast %ms
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[INDICES:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[M:.*]] = onnx.Gather(%{{.*}}, %[[INDICES]]) : tensor<i64>
// CHECK:       %[[N:.*]] = onnx.Gather(%{{.*}}, %[[INDICES]]) : tensor<i64>
// CHECK:       %[[SHARED:.*]] = onnx.Min(%[[M]], %[[N]])
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Unsqueeze(%[[SHARED]], %[[ZEROS]])
// CHECK:       %[[MS_PART:.*]] = onnx.Slice(%[[MS]], %[[ZEROS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %[[NS_PART:.*]] = onnx.Slice(%[[NS]], %[[ZEROS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       onnx.Equal(%[[MS_PART]], %[[NS_PART]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[SAME_START:.*]] = onnx.Less(%{{.*}}, %[[ONE]])
// CHECK:       %[[SAME_LENGTH:.*]] = onnx.Equal(%[[M]], %[[N]])
// CHECK:       onnx.And(%[[SAME_START]], %[[SAME_LENGTH]])
// CHECK:       return {{.*}} : !prim.bool
func.func @equal(%ms: !prim.list<!prim.int>, %ns: !prim.list<!prim.int>) -> !prim.bool {
  %y = aten.eq.int_list(%ms, %ns) : !prim.bool
  return %y : !prim.bool
}

// CHECK-LABEL: @unequal(
// CHECK:       %[[M:.*]] = builtin.unrealized_conversion_cast %m
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[M]], %[[N]])
// CHECK:       %[[TRUE:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       %[[BOTH:.*]] = onnx.And(%[[TRUE]], %[[IS_EQUAL]])
// CHECK:       %[[BOTH2:.*]] = onnx.And(%[[BOTH]], %[[TRUE]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[BOTH2]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[INVERTED]] : tensor<i1> to !prim.bool
func.func @unequal(%m: !prim.int, %n: !prim.int) -> !prim.bool {
  %size = prim.constant 2 : !prim.int
  %items = prim.list(%m, %size) : !prim.list<!prim.int>
  %b_list = prim.list(%n, %size) : !prim.list<!prim.int>
  %y = aten.ne.int_list(%items, %b_list) : !prim.bool
  return %y : !prim.bool
}

// CHECK-LABEL: @lengths_differ(
// CHECK:       %y = prim.constant false
func.func @lengths_differ(%m: !prim.int) -> !prim.bool {
  %items = prim.list(%m) : !prim.list<!prim.int>
  %size = prim.constant 2 : !prim.int
  %b_list = prim.list(%m, %size) : !prim.list<!prim.int>
  %y = aten.eq.int_list(%items, %b_list) : !prim.bool
  return %y : !prim.bool
}

// CHECK-LABEL: @broadcast_shapes(
// CHECK:       %[[M:.*]] = builtin.unrealized_conversion_cast %m
// CHECK:       %[[N:.*]] = builtin.unrealized_conversion_cast %n
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<i64[] [1]>
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[M]], %[[ONE]])
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[IS_EQUAL]], %[[N]], %[[M]])
// CHECK:       %[[KNOWN:.*]] = prim.constant 3
// CHECK:       %[[CHOSEN2:.*]] = builtin.unrealized_conversion_cast %[[CHOSEN]]
// CHECK:       %y = prim.list(%[[KNOWN]], %[[CHOSEN2]]) : !prim.list<!prim.int>
func.func @broadcast_shapes(%m: !prim.int, %n: !prim.int) -> !prim.list<!prim.int> {
  %items = prim.list(%m) : !prim.list<!prim.int>
  %size = prim.constant 3 : !prim.int
  %b_list = prim.list(%size, %n) : !prim.list<!prim.int>
  %y = aten.broadcast_shapes(%items, %b_list) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @known_length(
// CHECK:       %y = prim.constant 2
func.func @known_length(%x: tensor<4xf32>) -> !prim.int {
  %items = prim.list(%x, %x) : !prim.list<!prim.tensor>
  %y = aten.len.t(%items) : !prim.int
  return %y : !prim.int
}

// CHECK-LABEL: @item_of_known_list(
// CHECK:       %[[I:.*]] = builtin.unrealized_conversion_cast %i
// CHECK:       %[[SEQUENCE_CONSTRUCT:.*]] = onnx.SequenceConstruct(%x, %y)
// CHECK:       %z = onnx.SequenceAt(%[[SEQUENCE_CONSTRUCT]], %[[I]]) : tensor<4xf32>
func.func @item_of_known_list(%x: tensor<4xf32>, %y: tensor<4xf32>, %i: !prim.int) -> !prim.tensor {
  %list = prim.list(%x, %y) : !prim.list<!prim.tensor>
  %z = aten.__getitem__.t(%list, %i) : !prim.tensor
  return %z : !prim.tensor
}

// From before the first element, ONNX would still take that one. An end past the last makes the slice empty.
// CHECK-LABEL: @backwards_from_anywhere(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[START:.*]] = builtin.unrealized_conversion_cast %start
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[LENGTH:.*]] = onnx.Gather(%{{.*}}, %[[ZERO]]) : tensor<i64>
// CHECK:       %[[FROM_FRONT:.*]] = onnx.Add(%[[LENGTH]], %[[START]])
// CHECK:       %[[IS_BEFORE:.*]] = onnx.Less(%[[FROM_FRONT]], %[[ZERO]])
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<i64[] [-9223372036854775807]>
// CHECK:       %[[END:.*]] = onnx.Where(%[[IS_BEFORE]], %[[LENGTH]], %[[FILL]])
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[START_LIFTED:.*]] = onnx.Unsqueeze(%[[START]], %[[AXES]])
// CHECK:       %[[ENDS:.*]] = onnx.Unsqueeze(%[[END]], %[[AXES]])
// CHECK:       %[[STEPS:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[NS_PART:.*]] = onnx.Slice(%[[NS]], %[[START_LIFTED]], %[[ENDS]], %[[AXES]], %[[STEPS]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[NS_PART]] : tensor<?xi64> to !prim.list<!prim.int>
func.func @backwards_from_anywhere(%ns: !prim.list<!prim.int>, %start: !prim.int) -> !prim.list<!prim.int> {
  %none = prim.constant none : !prim.none
  %step = prim.constant -1 : !prim.int
  %y = aten.slice.t(%ns, %start, %none, %step) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @forwards(
// CHECK:       %[[NS:.*]] = builtin.unrealized_conversion_cast %ns
// CHECK:       %[[ZEROS:.*]] = onnx.Constant #prim.dense<i64[1] [0]>
// CHECK:       %[[ENDS:.*]] = onnx.Constant #prim.dense<i64[1] [-1]>
// CHECK:       %[[NS_PART:.*]] = onnx.Slice(%[[NS]], %[[ZEROS]], %[[ENDS]], %[[ZEROS]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[NS_PART]] : tensor<?xi64> to !prim.list<!prim.int>
func.func @forwards(%ns: !prim.list<!prim.int>) -> !prim.list<!prim.int> {
  %none = prim.constant none : !prim.none
  %end = prim.constant -1 : !prim.int
  %step = prim.constant 1 : !prim.int
  %y = aten.slice.t(%ns, %none, %end, %step) : !prim.list<!prim.int>
  return %y : !prim.list<!prim.int>
}

// CHECK-LABEL: @repeat_sequence(
// CHECK:       %[[COUNT:.*]] = builtin.unrealized_conversion_cast %count
// CHECK:       %[[ZERO:.*]] = onnx.Constant #prim.dense<i64[] [0]>
// CHECK:       %[[TRIPS:.*]] = onnx.Max(%[[COUNT]], %[[ZERO]])
// CHECK:       %[[EMPTY:.*]] = onnx.SequenceEmpty() {dtype = 1}
// CHECK:       %[[GO:.*]] = onnx.Constant #prim.dense<bool[] [true]>
// CHECK:       onnx.Loop(%[[TRIPS]], %[[GO]], %[[EMPTY]])
// CHECK:       ^bb{{.*}}(%{{.*}}: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED:[0-9]+]]: {{.*}})
// CHECK:         onnx.Loop(%{{.*}}, %[[GO]], %[[CARRIED]])
// CHECK:         ^bb{{.*}}(%{{.*}}: {{.*}}, %{{.*}}: {{.*}}, %[[CARRIED2:[0-9]+]]: {{.*}})
// CHECK:           onnx.SequenceInsert(%[[CARRIED2]], %{{.*}})
// CHECK:       return {{.*}} : !prim.list<tensor<4xf32>>
func.func @repeat_sequence(%xs: !prim.list<tensor<4xf32>>, %count: !prim.int) -> !prim.list<!prim.tensor> {
  %y = aten.mul.left_t(%xs, %count) : !prim.list<!prim.tensor>
  return %y : !prim.list<!prim.tensor>
}

// CHECK-LABEL: @count_of_flags(
// CHECK:       %[[P:.*]] = builtin.unrealized_conversion_cast %p
// CHECK:       %[[Q:.*]] = builtin.unrealized_conversion_cast %q
// CHECK:       %[[P_I64:.*]] = onnx.Cast(%[[P]]) {to = 7} : tensor<i64>
// CHECK:       %[[Q_I64:.*]] = onnx.Cast(%[[Q]]) {to = 7} : tensor<i64>
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[P_I64]], %[[Q_I64]])
// CHECK:       %y = builtin.unrealized_conversion_cast %[[SUM]] : tensor<i64> to !prim.int
func.func @count_of_flags(%p: !prim.bool, %q: !prim.bool) -> !prim.int {
  %items = prim.list(%p, %q) : !prim.list<!prim.bool>
  %y = aten.sum.bool(%items) : !prim.int
  return %y : !prim.int
}

// -----

func.func @refused(%xs: !prim.list<tensor<4xf32>>, %counts: tensor<4xi64>) {
  %items = prim.list(%counts) : !prim.list<!prim.tensor>
  // expected-error @+1 {{a list of varying length cannot hold both f32 and i64 values}}
  %0 = aten.add.t(%xs, %items) : !prim.list<!prim.tensor>
  return
}
