// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A change of shape in place becomes a view, which every name for the tensor means from then on.
// CHECK-LABEL: @changed_shape(
func.func @changed_shape(%x: tensor<2x3xf32>) -> (!prim.tensor, !prim.tensor) {
  %y = aten.neg(%x) : !prim.tensor
  // CHECK:      %[[TURNED:.*]] = aten.t(%y) : tensor<3x2xf32>
  %same = aten.t_(%y) : !prim.tensor
  // CHECK-NEXT: return %[[TURNED]], %[[TURNED]]
  return %y, %same : !prim.tensor, !prim.tensor
}

// -----

func.func @changed_shape_in_a_branch(%x: tensor<2x3xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %y = aten.neg(%x) : !prim.tensor
  prim.if(%flag) ({
    // expected-error @below {{changes the shape of a tensor that a branch, a loop, a list or the module shares}}
    %same = aten.t_(%y) : !prim.tensor
    prim.yield()
  }, {
    prim.yield()
  })
  return %y : !prim.tensor
}

// -----

// An `out=` tensor of another shape is resized, and later reads get the new one.
// CHECK-LABEL: @resized(
func.func @resized(%x: tensor<2xf32>) -> !prim.tensor {
  %empty = prim.constant [0] : !prim.list<!prim.int>
  %out = aten.zeros(%empty) : !prim.tensor
  // CHECK:      %[[NEW:.*]] = aten.neg.out(%x, %out) {resizes = [0]} : tensor<2xf32>
  %same = aten.neg.out(%x, %out) : !prim.tensor
  // CHECK-NEXT: return %[[NEW]]
  return %out : !prim.tensor
}

// -----

// CHECK-LABEL: @same_shape(
func.func @same_shape(%x: tensor<?xf32, ["n"]>) -> !prim.tensor {
  %out = aten.zeros_like(%x) : !prim.tensor
  // CHECK:      aten.neg.out(%x, %out) : tensor<?xf32, ["n"]>
  %same = aten.neg.out(%x, %out) : !prim.tensor
  // CHECK-NEXT: return %out
  return %out : !prim.tensor
}

// -----

// The shapes may be equal. If the tensor has no other name, that makes no difference.
// CHECK-LABEL: @perhaps_resized(
func.func @perhaps_resized(%x: tensor<?xf32, ["n"]>) -> !prim.tensor {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %out = aten.zeros(%size) : !prim.tensor
  // CHECK:      aten.neg.out(%x, %out) {resizes = [0]} : tensor<?xf32, ["n"]>
  %same = aten.neg.out(%x, %out) : !prim.tensor
  return %out : !prim.tensor
}

// -----

// If it has a view, or is read by the same op, it is left for `functionalize` to check.
// CHECK-LABEL: @perhaps_resized_and_shared(
func.func @perhaps_resized_and_shared(%x: tensor<?xf32, ["n"]>) -> (!prim.tensor, !prim.tensor) {
  %size = prim.constant [1] : !prim.list<!prim.int>
  %zero = prim.constant 0 : !prim.int
  %one = prim.constant 1 : !prim.int
  %viewed = aten.zeros(%size) : !prim.tensor
  %view = aten.unsqueeze(%viewed, %zero) : !prim.tensor
  // CHECK:      aten.neg.out(%x, %viewed) : tensor<1xf32>
  %same = aten.neg.out(%x, %viewed) : !prim.tensor
  %read = aten.ones(%size) : !prim.tensor
  // CHECK:      %[[ONE:.*]] = prim.constant 1 :
  // CHECK-NEXT: aten.add.out(%x, %read, %[[ONE]], %read) : tensor<1xf32>
  %sum = aten.add.out(%x, %read, %one, %read) : !prim.tensor
  return %view, %read : !prim.tensor, !prim.tensor
}

// -----

// What a trace has left of `out=torch.tensor(...)` has no other use either.
// CHECK-LABEL: @traced_scratch(
func.func @traced_scratch(%x: tensor<?xf32, ["n"]>) -> !prim.tensor {
  %traced = prim.constant #prim.dense<f32[1] [0.0]> : tensor<1xf32>
  %out = aten.detach(%traced) : !prim.tensor
  // CHECK:      aten.neg.out(%x, %out) {resizes = [0]} : tensor<?xf32, ["n"]>
  %y = aten.neg.out(%x, %out) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A buffer that `out=` resizes is state without a fixed size.
// CHECK-LABEL: @saved_scratch(
func.func @saved_scratch(%x: tensor<?xf32, ["n"]>) -> !prim.tensor {
  // CHECK-SAME: %scratch: tensor<?xf32>
  %scratch = prim.constant #prim.dense<f32[1] [0.0]> {name = "scratch"} : tensor<1xf32>
  %self = prim.object(%scratch) {fields = ["scratch"]} : !prim.module<"Net">
  prim.loaded(%self)
  // CHECK-NEXT: aten.neg.out(%x, %scratch) : tensor<?xf32>
  %y = aten.neg.out(%x, %scratch) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// A write to a tensor of either rank is one to whichever it is.
// CHECK-LABEL: @either_rank(
func.func @either_rank(%x: tensor<2xf32>, %given_flag: tensor<i1>) -> tensor<2xf32> {
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  // CHECK:      %[[VECTOR:.*]], %[[SCALAR:.*]] = prim.if(%flag)
  %y = prim.if(%flag) ({
    %negated = aten.neg(%x) : !prim.tensor
    prim.yield(%negated)
  }, {
    %total = aten.sum(%x) : !prim.tensor
    prim.yield(%total)
  }) : !prim.tensor
  // CHECK:      aten.relu_(%[[VECTOR]])
  // CHECK:      aten.relu_(%[[SCALAR]])
  %same = aten.relu_(%y) : !prim.tensor
  return %x : tensor<2xf32>
}

// -----

// A norm writes its running statistics in training, which makes them state.
// CHECK-LABEL: @statistics_in_training(
func.func @statistics_in_training(%x: tensor<4x1xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %true = prim.constant true : !prim.bool
  %half = prim.constant 0.5 : !prim.float
  %false = prim.constant false : !prim.bool
  // CHECK-SAME: states = ["mean", "variance"]
  %mean = prim.constant #prim.dense<f32[1] [0.0]> {name = "mean"} : tensor<1xf32>
  %variance = prim.constant #prim.dense<f32[1] [1.0]> {name = "variance"} : tensor<1xf32>
  %y = aten.batch_norm(%x, %none, %none, %mean, %variance, %true, %half, %half, %false) : !prim.tensor
  return %y : !prim.tensor
}

// -----

// CHECK-LABEL: @statistics_in_eval(
func.func @statistics_in_eval(%x: tensor<4x1xf32>) -> !prim.tensor {
  %none = prim.constant none : !prim.none
  %false = prim.constant false : !prim.bool
  %half = prim.constant 0.5 : !prim.float
  // CHECK-SAME: inputs = ["x"], outputs = ["output"]}
  %mean = prim.constant #prim.dense<f32[1] [0.0]> {name = "mean"} : tensor<1xf32>
  %variance = prim.constant #prim.dense<f32[1] [1.0]> {name = "variance"} : tensor<1xf32>
  %y = aten.batch_norm(%x, %none, %none, %mean, %variance, %false, %half, %half, %false) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @overlapping(%x: tensor<1xf32>) -> !prim.tensor {
  %total = prim.constant #prim.dense<f32[1] [0.0]> {name = "total", overlaps = true} : tensor<1xf32>
  // expected-error @below {{writes to total, which overlaps another tensor}}
  %y = aten.add_.Tensor(%total, %x) : !prim.tensor
  return %y : !prim.tensor
}

// -----

func.func @write_to_a_list(%x: tensor<2xf32>) -> tensor<2xf32> {
  %one = prim.constant 1 : !prim.int
  %xs = prim.list(%x) : !prim.list<!prim.tensor>
  // expected-error @below {{changes its operand in a way that cannot be followed}}
  aten._foreach_add_.Scalar(%xs, %one)
  return %x : tensor<2xf32>
}

// -----

// Only one of the two ranks would resize `out`.
func.func @either_rank_in_a_list(%x: tensor<2xf32>, %matrix: tensor<1x2xf32>, %given_flag: tensor<i1>) -> !prim.tensor {
  %size = prim.constant [2] : !prim.list<!prim.int>
  %zero = prim.constant 0 : !prim.int
  %flag = aten.Bool.Tensor(%given_flag) : !prim.bool
  %either = prim.if(%flag) ({
    prim.yield(%x)
  }, {
    prim.yield(%matrix)
  }) : !prim.tensor
  %values = prim.list(%either) : !prim.list<!prim.tensor>
  %out = aten.zeros(%size) : !prim.tensor
  // expected-error @below {{changes the shape of a tensor that a branch}}
  %same = aten.cat.out(%values, %zero, %out) : !prim.tensor
  return %out : !prim.tensor
}

// -----

// `squeeze_` needs the rank as `squeeze` does.
// CHECK-LABEL: @squeezed_in_place(
builtin.module attributes {torchdown.opset = 13} {
  func.func @squeezed_in_place(%x: tensor<?x3xf32, ["n", ""]>) -> !prim.tensor {
    %zero = prim.constant 0 : !prim.int
    %minus_one = prim.constant -1 : !prim.int
    %last = aten.slice.Tensor(%x, %zero, %minus_one) : !prim.tensor
    // CHECK-NEXT: %[[ZERO:.*]] = prim.constant 0 :
    // CHECK:      prim.check(%{{.*}}) {message = "squeeze would keep an empty axis
    // CHECK:      %[[ROW:.*]] = aten.squeeze.dim(%{{.*}}, %[[ZERO]]) : tensor<3xf32>
    %same = aten.squeeze_.dim(%last, %zero) : !prim.tensor
    // CHECK-NEXT: return %[[ROW]]
    return %last : !prim.tensor
  }
}

// -----

// Of a tensor without a rank, nothing rules out a change of shape.
// CHECK-LABEL: @out_of_any_rank(
func.func @out_of_any_rank(%x: tensor<2xf32>, %like: tensor<*xf32>) -> !prim.tensor {
  %out = aten.neg(%like) : !prim.tensor
  // CHECK:      aten.neg.out(%x, %out) {resizes = [0]} : tensor<2xf32>
  %y = aten.neg.out(%x, %out) : !prim.tensor
  return %y : !prim.tensor
}
