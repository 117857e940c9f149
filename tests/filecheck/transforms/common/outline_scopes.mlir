// RUN: torchdown-opt %s -p 'outline-scopes{classes=Layer}' --split-input-file --verify-diagnostics | filecheck %s

// The first two layers share a function although the first computes %shift for both. The third has
// another constant, and so a function of its own. Other classes are left alone.
// CHECK-LABEL: @main
// CHECK:       %shift = onnx.Neg(%mask)
// CHECK-NEXT:  %[[A:.*]] = onnx.Custom(%x, %shift, %w0) {{.*}}onnx.op_type = "Layer", scope = "Net/Layer[0]"
// CHECK-NEXT:  %[[B:.*]] = onnx.Custom(%[[A]], %shift, %w1) {{.*}}onnx.op_type = "Layer", scope = "Net/Layer[1]"
// CHECK-NEXT:  %[[C:.*]] = onnx.Custom(%[[B]]) {{.*}}onnx.op_type = "Layer_1"
// CHECK-NEXT:  onnx.Relu(%[[C]])
// CHECK-LABEL: @torchdown.modules.Layer(
// CHECK-NEXT:  onnx.Add({{.*}}) {scope = "Layer"}
// CHECK-NEXT:  onnx.Mul({{.*}}) {scope = "Layer/Scale[scale]"}
// CHECK-LABEL: @torchdown.modules.Layer_1(
// CHECK-NEXT:  %two = onnx.Constant
// CHECK-NEXT:  onnx.Mul(%{{.*}}, %two)
// CHECK-NOT:   @torchdown.modules
func.func @main(%x: tensor<2xf32>, %mask: tensor<2xf32>) -> tensor<2xf32> {
  %w0 = onnx.Constant #prim.dense<f32[2] [1.0, 2.0]> {name = "0.scale.weight"} : tensor<2xf32>
  %w1 = onnx.Constant #prim.dense<f32[2] [3.0, 4.0]> {name = "1.scale.weight"} : tensor<2xf32>
  %two = onnx.Constant #prim.dense<f32[] [2.0]> : tensor<f32>
  %shift = onnx.Neg(%mask) {scope = "Net/Layer[0]"} : tensor<2xf32>
  %a = onnx.Add(%x, %shift) {scope = "Net/Layer[0]"} : tensor<2xf32>
  %b = onnx.Mul(%a, %w0) {scope = "Net/Layer[0]/Scale[scale]"} : tensor<2xf32>
  %c = onnx.Add(%b, %shift) {scope = "Net/Layer[1]"} : tensor<2xf32>
  %d = onnx.Mul(%c, %w1) {scope = "Net/Layer[1]/Scale[scale]"} : tensor<2xf32>
  %e = onnx.Mul(%d, %two) {scope = "Net/Layer[2]"} : tensor<2xf32>
  %y = onnx.Relu(%e) {scope = "Net/ReLU[act]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// CHECK-LABEL: @sizes_differ_between_calls
func.func @sizes_differ_between_calls(%x: tensor<2x3xf32>, %z: tensor<5x3xf32>, %i: tensor<2x3xi64>) -> (tensor<2x3xf32>, tensor<5x3xf32>, tensor<2x3xi64>) {
  // CHECK-NEXT: %a = onnx.Custom(%x) {{.*}}op_type = "Layer"{{.*}} : tensor<2x3xf32>
  // CHECK-NEXT: %b = onnx.Custom(%z) {{.*}}op_type = "Layer"{{.*}} : tensor<5x3xf32>
  // CHECK-NEXT: %c = onnx.Custom(%i) {{.*}}op_type = "Layer_1"
  // CHECK:      @torchdown.modules.Layer(%{{.*}}: tensor<?x3xf32>) -> tensor<?x3xf32>
  %a = onnx.Neg(%x) {scope = "Net/Layer[0]"} : tensor<2x3xf32>
  %b = onnx.Neg(%z) {scope = "Net/Layer[1]"} : tensor<5x3xf32>
  %c = onnx.Neg(%i) {scope = "Net/Layer[2]"} : tensor<2x3xi64>
  return %a, %b, %c : tensor<2x3xf32>, tensor<5x3xf32>, tensor<2x3xi64>
}

// -----

// CHECK-LABEL: @call_in_a_branch
func.func @call_in_a_branch(%x: tensor<2xf32>, %flag: tensor<i1>) -> tensor<2xf32> {
  // CHECK-NEXT: onnx.If(%flag)
  // CHECK-NEXT:   %a = onnx.Custom(%x) {{.*}}op_type = "Layer"
  // CHECK:        %b = onnx.Abs(%x)
  %y = onnx.If(%flag) {scope = "Net"} ({
    %a = onnx.Neg(%x) {scope = "Net/Layer[0]"} : tensor<2xf32>
    onnx.Yield(%a)
  }, {
    %b = onnx.Abs(%x) {scope = "Net"} : tensor<2xf32>
    onnx.Yield(%b)
  }) : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// The check moves out of the way, so that the two nodes around it make one call.
// CHECK-LABEL: @check_stays_in_the_caller
func.func @check_stays_in_the_caller(%x: tensor<2xi64>, %one: tensor<1xi64>, %fails: tensor<i1>) -> tensor<2xi64> {
  // CHECK-NEXT: %b = onnx.Custom(%x)
  // CHECK-NEXT: %index = onnx.Cast(%fails)
  // CHECK-NEXT: %token = onnx.Gather(%one, %index)
  // CHECK-NEXT: %y = onnx.Mul(%b, %token)
  %a = onnx.Neg(%x) {scope = "Net/Layer[0]"} : tensor<2xi64>
  %index = onnx.Cast(%fails) {to = 7, scope = "Net/Layer[0]"} : tensor<i64>
  %token = onnx.Gather(%one, %index) {onnx.notes = [["check", "Net needs n > 2"]], scope = "Net/Layer[0]"} : tensor<i64>
  %b = onnx.Abs(%a) {scope = "Net/Layer[0]"} : tensor<2xi64>
  %y = onnx.Mul(%b, %token) {scope = "Net"} : tensor<2xi64>
  return %y : tensor<2xi64>
}

// -----

// In a function the Range no longer shows that it starts at 0, so a later `onnx-legalize` must not judge it.
// CHECK-LABEL: @legalized_ops_are_marked
builtin.module attributes {onnx.opset = 20 : i64} {
  func.func @legalized_ops_are_marked(%start: tensor<i64>, %end: tensor<i64>) -> tensor<?xi64> {
    // CHECK: @torchdown.modules.Layer(
    // CHECK: onnx.Range({{.*}}torchdown.guarded
    %y = onnx.Range(%start, %end, %end) {scope = "Net/Layer[0]"} : tensor<?xi64>
    return %y : tensor<?xi64>
  }
}

// -----

// expected-error@unknown {{no node comes from a module of the class Layer; the classes are: Block, Net}}
func.func @no_such_class(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = onnx.Neg(%x) {scope = "Net/Block[0]"} : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

// Bodies that differ in an attribute are two functions. A module inside the layer is only a label.
// CHECK-LABEL: @attributes_tell_bodies_apart
func.func @attributes_tell_bodies_apart(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // CHECK-NEXT: %a = onnx.Custom(%x) {{.*}}op_type = "Layer"
  // CHECK-NEXT: %b = onnx.Custom(%a) {{.*}}op_type = "Layer_1"
  // CHECK-NEXT: %c = onnx.Custom(%b) {{.*}}op_type = "Layer"
  // CHECK:      @torchdown.modules.Layer({{.*}}scope = "Layer"
  %a = onnx.Softmax(%x) {axis = 0, scope = "Net/Layer[0]"} : tensor<2x2xf32>
  %b = onnx.Softmax(%a) {axis = 1, scope = "Net/Layer[1]"} : tensor<2x2xf32>
  %c = onnx.Softmax(%b) {axis = 0, scope = "Net/Layer[2]/Softmax[gate]"} : tensor<2x2xf32>
  return %c : tensor<2x2xf32>
}
