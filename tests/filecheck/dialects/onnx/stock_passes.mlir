// RUN: torchdown-opt %s -p cse,dce,canonicalize --split-input-file | filecheck %s

// CHECK-LABEL: @pure
// CHECK-NEXT:    %a = onnx.Relu(%x)
// CHECK-NEXT:    %[[SUM:.*]] = onnx.Add(%a, %a) {scope = "Net"}
// CHECK-NEXT:    return %[[SUM]]
func.func @pure(%x: tensor<4xf32>) -> tensor<4xf32> {
  %unused = onnx.Cos(%x) : tensor<4xf32>
  %a = onnx.Relu(%x) : tensor<4xf32>
  %b = onnx.Relu(%x) : tensor<4xf32>
  %same = onnx.Identity(%b) : tensor<4xf32>
  %no = onnx.Constant #prim.dense<bool[] [false]> : tensor<i1>
  %y = onnx.If(%no) {scope = "Net"} ({
    onnx.Yield(%x)
  }, {
    %sum = onnx.Add(%a, %same) : tensor<4xf32>
    onnx.Yield(%sum)
  }) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// Draws never merge, nor do the branches that hold them. A Dropout draws only in training.
// CHECK-LABEL: @random
// CHECK:         onnx.Sum(%a, %b, %c, %d, %e, %e, %g, %h)
func.func @random(%x: tensor<4xf32>, %rate: tensor<f32>, %p: tensor<i1>) -> tensor<4xf32> {
  %a = onnx.Bernoulli(%x) : tensor<4xf32>
  %b = onnx.Bernoulli(%x) : tensor<4xf32>
  %c = onnx.Dropout(%x, %rate, %p) : tensor<4xf32>
  %d = onnx.Dropout(%x, %rate, %p) : tensor<4xf32>
  %e = onnx.Dropout(%x, %rate) : tensor<4xf32>
  %f = onnx.Dropout(%x, %rate) : tensor<4xf32>
  %g = onnx.If(%p) ({
    %noise = onnx.RandomNormalLike(%x) : tensor<4xf32>
    onnx.Yield(%noise)
  }, {
    onnx.Yield(%x)
  }) : tensor<4xf32>
  %h = onnx.If(%p) ({
    %noise = onnx.RandomNormalLike(%x) : tensor<4xf32>
    onnx.Yield(%noise)
  }, {
    onnx.Yield(%x)
  }) : tensor<4xf32>
  %y = onnx.Sum(%a, %b, %c, %d, %e, %f, %g, %h) : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// A check and an unknown operator stay, the latter with its own constants. So does an Identity that states a type.
// CHECK-LABEL: @kept
// CHECK:         onnx.Gather(%one, %failed)
// CHECK:         onnx.Custom(%x)
// CHECK-NEXT:      %own = onnx.Constant
// CHECK:         onnx.Identity(%x)
func.func @kept(%x: tensor<?xf32>, %failed: tensor<i64>) -> tensor<4xf32> {
  %one = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
  %token = onnx.Gather(%one, %failed) {onnx.notes = [["check", "Net needs n > 0"]]} : tensor<i64>
  %unused = onnx.Custom(%x) {onnx.domain = "my", onnx.op_type = "Search", onnx.graphs = ["body"]} ({
    %own = onnx.Constant #prim.dense<i64[1] [1]> : tensor<1xi64>
    onnx.Yield(%own)
  }) : tensor<4xf32>
  %y = onnx.Identity(%x) : tensor<4xf32>
  return %y : tensor<4xf32>
}
