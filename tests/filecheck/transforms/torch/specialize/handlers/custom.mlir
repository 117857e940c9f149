// RUN: torchdown-opt %s -p specialize --split-input-file --verify-diagnostics | filecheck %s

// A kept operator is taken to give the dtype of its first tensor, and any rank.
// CHECK-LABEL: @kept(
builtin.module attributes {torchdown.keep_custom = true} {
  func.func @kept(%x: tensor<2x3xf16>) -> !prim.tensor {
    // CHECK-NEXT: %[[Y:.*]] = prim.custom(%x) {operator = "rare::op"} : tensor<*xf16>
    %y = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
    // CHECK-NEXT: return %[[Y]]
    return %y : !prim.tensor
  }
}

// -----

// A write needs the rank, so it is taken to be that of the first tensor, under a check.
// CHECK-LABEL: @rank_needed(
builtin.module attributes {torchdown.keep_custom = true} {
  func.func @rank_needed(%x: tensor<2x3xf32>) -> !prim.tensor {
    // CHECK-NEXT: %[[Y:.*]] = prim.custom(%x)
    %y = prim.custom(%x) {operator = "rare::op"} : !prim.tensor
    // CHECK-NEXT: %[[RANK:.*]] = aten.dim(%[[Y]])
    // CHECK-NEXT: %[[TWO:.*]] = prim.constant 2 :
    // CHECK-NEXT: %[[FITS:.*]] = aten.eq.int(%[[RANK]], %[[TWO]])
    // CHECK-NEXT: prim.check(%[[FITS]]) {message = "rare::op is taken to give the rank of its first tensor
    // CHECK:      %[[RANKED:.*]] = aten.reshape(%[[Y]], %{{.*}}) : tensor<?x?xf32>
    // CHECK-NEXT: aten.relu_(%[[RANKED]])
    %z = aten.relu_(%y) : !prim.tensor
    return %z : !prim.tensor
  }
}

// -----

// One that is to be removed stands for its first tensor, whatever its name suggests.
// CHECK-LABEL: @removed(
builtin.module attributes {torchdown.remove_ops = ["rare::observe_"]} {
  func.func @removed(%x: tensor<2x3xf32>) -> !prim.tensor {
    // CHECK-NEXT: prim.custom(%x) {operator = "rare::observe_"} : tensor<2x3xf32>
    %y = prim.custom(%x) {operator = "rare::observe_"} : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.keep_custom = true} {
  func.func @named_like_a_write(%x: tensor<2xf32>) -> !prim.tensor {
    // expected-error @below {{rare::scale_ seems to write to an argument}}
    %y = prim.custom(%x) {operator = "rare::scale_"} : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

builtin.module attributes {torchdown.keep_custom = true} {
  func.func @called_for_no_result(%x: tensor<2xf32>) -> tensor<2xf32> {
    %xs = prim.list(%x) : !prim.list<!prim.tensor>
    // expected-error @below {{rare::scale seems to write to an argument}}
    %unused = prim.custom(%xs) {operator = "rare::scale"} : !prim.tensor
    return %x : tensor<2xf32>
  }
}

// -----

builtin.module attributes {torchdown.keep_custom = true} {
  func.func @handed_a_blank(%x: tensor<2xf32>) -> (!prim.tensor, !prim.tensor) {
    %out = aten.empty_like(%x) : !prim.tensor
    // expected-error @below {{rare::fill seems to write to an argument}}
    %y = prim.custom(%x, %out) {operator = "rare::fill"} : !prim.tensor
    return %y, %out : !prim.tensor, !prim.tensor
  }
}

// -----

// No one could see a write to a temporary.
// CHECK-LABEL: @handed_a_temporary(
builtin.module attributes {torchdown.keep_custom = true} {
  func.func @handed_a_temporary(%x: tensor<2xf32>) -> !prim.tensor {
    %copy = aten.clone(%x) : !prim.tensor
    // CHECK:      prim.custom(%copy) {operator = "rare::scale_"}
    %y = prim.custom(%copy) {operator = "rare::scale_"} : !prim.tensor
    return %y : !prim.tensor
  }
}

// -----

// An idle call has nothing to write to if it gets only numbers.
// CHECK-LABEL: @handed_only_numbers(
builtin.module attributes {torchdown.keep_custom = true} {
  func.func @handed_only_numbers(%x: tensor<2xf32>) -> tensor<2xf32> {
    %two = prim.constant 2 : !prim.int
    %sizes = prim.list(%two) : !prim.list<!prim.int>
    // CHECK:      prim.custom(%{{.*}}) {operator = "rare::note"}
    %unused = prim.custom(%sizes) {operator = "rare::note"} : !prim.tensor
    return %x : tensor<2xf32>
  }
}

// -----

// An operator that gives new values for what it writes is not taken to write, whatever its name.
builtin.module attributes {torchdown.keep_custom = true} {
  // CHECK-LABEL: @renewed(
  func.func @renewed(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
    // CHECK: %[[NEW:.*]] = prim.custom(%x) {{.*}}renews = 1
    // CHECK: return %x, %[[NEW]]
    %y = prim.custom(%x) {operator = "my::scale_", renews = 1} : tensor<4xf32>
    return %x, %y : tensor<4xf32>, tensor<4xf32>
  }
}

// -----

// One that is to be removed leaves the old values.
builtin.module attributes {torchdown.remove_ops = ["my::observe_"]} {
  // CHECK-LABEL: @unrenewed(
  func.func @unrenewed(%x: tensor<4xf32>, %peak: tensor<1xf32>) -> tensor<1xf32> {
    // CHECK: return %peak
    %new = prim.custom(%x, %peak) {operator = "my::observe_", renews = 1} : tensor<1xf32>
    return %new : tensor<1xf32>
  }
}

// -----

func.func @too_many(%x: tensor<4xf32>) {
  // expected-error @+1 {{renews must count operands and results}}
  %0, %1 = prim.custom(%x) {operator = "my::op", renews = 2} : tensor<4xf32>, tensor<4xf32>
  return
}
