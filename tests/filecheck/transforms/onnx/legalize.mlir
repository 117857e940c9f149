// RUN: torchdown-opt %s -p 'onnx-legalize{opset=13}' | filecheck %s --check-prefixes CHECK,OLD
// RUN: torchdown-opt %s -p onnx-legalize | filecheck %s --check-prefixes CHECK,NEW

// OLD: onnx.opset = 13
// NEW: onnx.opset = 20

// CHECK-LABEL: @new_operator
// OLD-NEXT: %[[GATE:.*]] = onnx.HardSigmoid(%x) {{.*}}scope = "Net/Hardswish[act]"
// OLD-NEXT: %y = onnx.Mul(%x, %[[GATE]]) {scope = "Net/Hardswish[act]"}
// NEW-NEXT: %y = onnx.HardSwish(%x)
func.func @new_operator(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = onnx.HardSwish(%x) {scope = "Net/Hardswish[act]"} : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL: @axes_were_an_attribute
// OLD-NEXT: onnx.ReduceMean(%x) {axes = [1]}
// NEW: onnx.ReduceMean(%x, %axes)
// CHECK: onnx.ReduceSum(%{{.*}}, %{{.*}})
func.func @axes_were_an_attribute(%x: tensor<2x3xf32>, %other: tensor<1xi64>) -> tensor<?x?xf32> {
  %axes = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %mean = onnx.ReduceMean(%x, %axes) : tensor<2x1xf32>
  %y = onnx.ReduceSum(%mean, %other) : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @kernel_of_a_later_opset
// OLD-NEXT: %[[WIDE:.*]] = onnx.Cast(%x) {to = 2}
// OLD-NEXT: %[[MOST:.*]] = onnx.ReduceMax(%[[WIDE]])
// OLD-NEXT: onnx.Cast(%[[MOST]]) {to = 9}
// NEW-NEXT: onnx.ReduceMax(%x)
func.func @kernel_of_a_later_opset(%x: tensor<4xi1>) -> tensor<1xi1> {
  %y = onnx.ReduceMax(%x) : tensor<1xi1>
  return %y : tensor<1xi1>
}

// CHECK-LABEL: @bools
// CHECK-NEXT: onnx.Or(%a, %b)
// CHECK-NEXT: onnx.And(%a, %sum)
func.func @bools(%a: tensor<4xi1>, %b: tensor<4xi1>) -> tensor<4xi1> {
  %sum = onnx.Add(%a, %b) : tensor<4xi1>
  %y = onnx.Mul(%a, %sum) : tensor<4xi1>
  return %y : tensor<4xi1>
}

// CHECK-LABEL: @halves
// CHECK-NEXT: onnx.Exp(%x) : tensor<4xf16>
// CHECK-NEXT: onnx.Cast(%y) {to = 1}
// CHECK-NEXT: onnx.Exp({{.*}}) : tensor<4xf32>
// CHECK-NEXT: onnx.Cast({{.*}}) {to = 16}
func.func @halves(%x: tensor<4xf16>, %y: tensor<4xbf16>) -> (tensor<4xf16>, tensor<4xbf16>) {
  %a = onnx.Exp(%x) : tensor<4xf16>
  %b = onnx.Exp(%y) : tensor<4xbf16>
  return %a, %b : tensor<4xf16>, tensor<4xbf16>
}
