// RUN: torchdown-opt %s -p caffe2-ssa-rewrite,convert-caffe2-to-onnx,onnx-cse --split-input-file --verify-diagnostics | filecheck %s

// Caffe2's defaults are written out.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[SIGMOID:.*]] = onnx.Sigmoid(%[[X]]) : tensor<2xf32>
// CHECK:       %[[LEAKY_RELU:.*]] = onnx.LeakyRelu(%[[X]]) {alpha = 0.009999{{[0-9]*}}} : tensor<2xf32>
// CHECK:       %[[HARD_SIGMOID:.*]] = onnx.HardSigmoid(%[[X]]) {alpha = 0.200000{{[0-9]*}}, beta = 0.25} : tensor<2xf32>
// CHECK:       %[[SELU:.*]] = onnx.Selu(%[[X]]) {alpha = 1.673263{{[0-9]*}}, gamma = 2.0} : tensor<2xf32>
// CHECK:       return %[[SIGMOID]], %[[LEAKY_RELU]], %[[HARD_SIGMOID]], %[[SELU]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["sigmoid", "leakyrelu", "hardsigmoid", "selu"]} {
    caffe2.Sigmoid ["x"] -> ["sigmoid"]
    caffe2.LeakyRelu ["x"] -> ["leakyrelu"]
    caffe2.HardSigmoid ["x"] -> ["hardsigmoid"] {beta = 0.25}
    caffe2.Selu ["x"] -> ["selu"] {scale = 2.0}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[X]])
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[PRODUCT]], %[[X]]) : tensor<2xf32>
// CHECK:       %[[ROOT:.*]] = onnx.Sqrt(%[[X]])
// CHECK:       %[[RECIPROCAL:.*]] = onnx.Reciprocal(%[[ROOT]]) : tensor<2xf32>
// CHECK:       %[[SIGMOID:.*]] = onnx.Sigmoid(%[[X]])
// CHECK:       %[[PRODUCT3:.*]] = onnx.Mul(%[[X]], %[[SIGMOID]]) : tensor<2xf32>
// CHECK:       %[[X_NEGATED:.*]] = onnx.Neg(%[[X]]) : tensor<2xf32>
// CHECK:       return %[[PRODUCT2]], %[[RECIPROCAL]], %[[PRODUCT3]], %[[X_NEGATED]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["cube", "rsqrt", "swish", "negative"]} {
    caffe2.Cube ["x"] -> ["cube"]
    caffe2.Rsqrt ["x"] -> ["rsqrt"]
    caffe2.Swish ["x"] -> ["swish"]
    caffe2.Negative ["x"] -> ["negative"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[X_IS_NAN:.*]] = onnx.IsNaN(%[[X]])
// CHECK:       %[[AS_UI8:.*]] = onnx.Cast(%[[X_IS_NAN]]) {to = 2} : tensor<2xui8>
// CHECK:       %[[X_F16:.*]] = onnx.Cast(%[[X]]) {to = 10} : tensor<2xf16>
// CHECK:       return %[[AS_UI8]], %[[X_F16]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["isnan", "floattohalf"]} {
    caffe2.IsNaN ["x"] -> ["isnan"]
    caffe2.FloatToHalf ["x"] -> ["floattohalf"]
    return
  }
}

// -----

// Neither does anything at inference.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       return %[[X]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.StopGradient ["x"] -> ["copy"]
    caffe2.Dropout ["copy"] -> ["y"] {is_test = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[GELU:.*]] = onnx.Gelu(%[[X]]) : tensor<2xf32>
// CHECK:       %[[GELU2:.*]] = onnx.Gelu(%[[X]]) {approximate = "tanh"} : tensor<2xf32>
// CHECK:       return %[[GELU]], %[[GELU2]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["exact", "fast"]} {
    caffe2.Gelu ["x"] -> ["exact"]
    caffe2.Gelu ["x"] -> ["fast"] {fast_gelu = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[LENGTHS:.*]] = onnx.Constant #prim.dense<i64[2] [2, 2]>
// CHECK:       %[[PIECE:.*]], %[[PIECE2:.*]] = onnx.Split(%[[X]], %[[LENGTHS]]) {axis = 1}
// CHECK:       %[[SIGMOID:.*]] = onnx.Sigmoid(%[[PIECE2]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[PIECE]], %[[SIGMOID]]) : tensor<2x2xf32>
// CHECK:       return %[[PRODUCT]]
builtin.module attributes {torchdown.specs = ["x:f32[2,4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Glu ["x"] -> ["y"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<f32[] [0.0]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<f32[] [6.0]>
// CHECK:       %[[CLIPPED:.*]] = onnx.Clip(%[[X]], %[[LOW]], %[[HIGH]]) : tensor<2xf32>
// CHECK:       %[[NONE:.*]] = onnx.NoValue()
// CHECK:       %[[HIGH2:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[CLIPPED2:.*]] = onnx.Clip(%[[X]], %[[NONE]], %[[HIGH2]]) : tensor<2xf32>
// CHECK:       return %[[CLIPPED]], %[[CLIPPED2]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["relun", "clip"]} {
    caffe2.ReluN ["x"] -> ["relun"]
    caffe2.Clip ["x"] -> ["clip"] {max = 3.0}
    return
  }
}

// -----

// Where the bounds cross, the upper one wins.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[CLIPPED:.*]] = onnx.Clip(%[[X]], %[[THREE]], %[[THREE]]) : tensor<2xf32>
// CHECK:       return %[[CLIPPED]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Clip ["x"] -> ["y"] {min = 5.0, max = 3.0}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[LOW:.*]] = onnx.Constant #prim.dense<f32[] [0.25]>
// CHECK:       %[[HIGH:.*]] = onnx.Constant #prim.dense<f32[] [0.75]>
// CHECK:       %[[CLIPPED:.*]] = onnx.Clip(%[[X]], %[[LOW]], %[[HIGH]])
// CHECK:       %[[ONE:.*]] = onnx.Constant #prim.dense<f32[] [1.0]>
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[ONE]], %[[CLIPPED]])
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[CLIPPED]], %[[DIFFERENCE]])
// CHECK:       %[[LOG:.*]] = onnx.Log(%[[QUOTIENT]]) : tensor<2xf32>
// CHECK:       return %[[LOG]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.Logit ["x"] -> ["y"] {eps = 0.25}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[X_IS_NAN:.*]] = onnx.IsNaN(%[[X]])
// CHECK:       %[[FILL:.*]] = onnx.Constant #prim.dense<f32[] [7.0]>
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[X_IS_NAN]], %[[FILL]], %[[X]]) : tensor<2xf32>
// CHECK:       return %[[CHOSEN]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["y"]} {
    caffe2.ReplaceNaN ["x"] -> ["y"] {value = 7.0}
    return
  }
}

// -----

// The sign is that of the dividend, unless the op says otherwise.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<i32[] [3]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[X]], %[[THREE]])
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[QUOTIENT]], %[[THREE]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[X]], %[[PRODUCT]]) : tensor<2xi32>
// CHECK:       %[[REMAINDER:.*]] = onnx.Mod(%[[X]], %[[THREE]]) : tensor<2xi32>
// CHECK:       return %[[DIFFERENCE]], %[[REMAINDER]]
builtin.module attributes {torchdown.specs = ["x:i32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["plain", "following"]} {
    caffe2.Mod ["x"] -> ["plain"] {divisor = 3}
    caffe2.Mod ["x"] -> ["following"] {divisor = 3, sign_follow_divisor = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[POWER:[0-9]+]]: {{.*}})
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[POWER2:.*]] = onnx.Pow(%[[X]], %[[THREE]]) : tensor<2xf32>
// CHECK:       %[[POWER3:.*]] = onnx.Pow(%[[X]], %[[POWER]]) : tensor<2xf32>
// CHECK:       return %[[POWER2]], %[[POWER3]]
builtin.module attributes {torchdown.specs = ["x:f32[2]", "power:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "power"], external_output = ["fixed", "given"]} {
    caffe2.Pow ["x"] -> ["fixed"] {exponent = 3.0}
    caffe2.Pow ["x", "power"] -> ["given"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[OTHER:[0-9]+]]: {{.*}}, %[[P:[0-9]+]]: {{.*}}, %[[Q:[0-9]+]]: {{.*}})
// CHECK:       %[[IS_EQUAL:.*]] = onnx.Equal(%[[X]], %[[OTHER]])
// CHECK:       %[[INVERTED:.*]] = onnx.Not(%[[IS_EQUAL]]) : tensor<2xi1>
// CHECK:       %[[AT_MOST:.*]] = onnx.LessOrEqual(%[[X]], %[[OTHER]]) : tensor<2xi1>
// CHECK:       %[[XOR:.*]] = onnx.Xor(%[[P]], %[[Q]]) : tensor<2xi1>
// CHECK:       return %[[INVERTED]], %[[AT_MOST]], %[[XOR]]
builtin.module attributes {torchdown.specs = ["x:f32[2]", "other:f32[2]", "p:bool[2]", "q:bool[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "other", "p", "q"], external_output = ["ne", "le", "bitwisexor"]} {
    caffe2.NE ["x", "other"] -> ["ne"]
    caffe2.LE ["x", "other"] -> ["le"]
    caffe2.BitwiseXor ["p", "q"] -> ["bitwisexor"]
    return
  }
}

// -----

// With broadcast, the second input lines up from an axis on, or else at the end.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}}, %[[C:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[B_LIFTED:.*]] = onnx.Unsqueeze(%[[B]], %[[AXES]])
// CHECK:       %[[DIFFERENCE:.*]] = onnx.Sub(%[[X]], %[[B_LIFTED]]) : tensor<2x3x4xf32>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[X]], %[[C]]) : tensor<2x3x4xf32>
// CHECK:       return %[[DIFFERENCE]], %[[QUOTIENT]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4]", "b:f32[3]", "c:f32[4]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "b", "c"], external_output = ["from_axis", "at_end"]} {
    caffe2.Sub ["x", "b"] -> ["from_axis"] {broadcast = 1, axis = 1}
    caffe2.Div ["x", "c"] -> ["at_end"] {broadcast = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}})
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[2] [1, 2]>
// CHECK:       %[[B_LIFTED:.*]] = onnx.Unsqueeze(%[[B]], %[[AXES]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[X]], %[[B_LIFTED]]) : tensor<2x3x4x5xf32>
// CHECK:       return %[[SUM]]
builtin.module attributes {torchdown.specs = ["x:f32[2,3,4,5]", "b:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "b"], external_output = ["y"]} {
    caffe2.Add ["x", "b"] -> ["y"] {broadcast = 1, axis_str = "C"}
    return
  }
}

// -----

// A single number adds no axes.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}}, %[[FACTOR:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[0] []>
// CHECK:       %[[FACTOR_RESHAPED:.*]] = onnx.Reshape(%[[FACTOR]], %[[SHAPE]]) : tensor<f32>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[X]], %[[FACTOR_RESHAPED]]) : tensor<3xf32>
// CHECK:       return %[[PRODUCT]]
builtin.module attributes {torchdown.specs = ["x:f32[3]", "factor:f32[1,1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "factor"], external_output = ["y"]} {
    caffe2.Mul ["x", "factor"] -> ["y"] {broadcast = 1}
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}}, %[[C:[0-9]+]]: {{.*}})
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[A]], %[[B]])
// CHECK:       %[[SUM2:.*]] = onnx.Add(%[[SUM]], %[[C]])
// CHECK:       %[[THREE:.*]] = onnx.Constant #prim.dense<f32[] [3.0]>
// CHECK:       %[[QUOTIENT:.*]] = onnx.Div(%[[SUM2]], %[[THREE]]) : tensor<2xf32>
// CHECK:       %[[MAX:.*]] = onnx.Max(%[[A]], %[[B]], %[[C]]) : tensor<2xf32>
// CHECK:       return %[[QUOTIENT]], %[[MAX]]
builtin.module attributes {torchdown.specs = ["a:f32[2]", "b:f32[2]", "c:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "b", "c"], external_output = ["mean", "max"]} {
    caffe2.Mean ["a", "b", "c"] -> ["mean"]
    caffe2.Max ["a", "b", "c"] -> ["max"]
    return
  }
}

// -----

// CHECK-LABEL: @main
// CHECK-SAME:  (%[[A:[0-9]+]]: {{.*}}, %[[A_WEIGHT:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}}, %[[B_WEIGHT:[0-9]+]]: {{.*}})
// CHECK:       %[[SHAPE:.*]] = onnx.Constant #prim.dense<i64[0] []>
// CHECK:       %[[A_WEIGHT_RESHAPED:.*]] = onnx.Reshape(%[[A_WEIGHT]], %[[SHAPE]]) : tensor<f32>
// CHECK:       %[[PRODUCT:.*]] = onnx.Mul(%[[A]], %[[A_WEIGHT_RESHAPED]])
// CHECK:       %[[B_WEIGHT_RESHAPED:.*]] = onnx.Reshape(%[[B_WEIGHT]], %[[SHAPE]]) : tensor<f32>
// CHECK:       %[[PRODUCT2:.*]] = onnx.Mul(%[[B]], %[[B_WEIGHT_RESHAPED]])
// CHECK:       %[[SUM:.*]] = onnx.Add(%[[PRODUCT]], %[[PRODUCT2]]) : tensor<2xf32>
// CHECK:       return %[[SUM]]
builtin.module attributes {torchdown.specs = ["a:f32[2]", "a_weight:f32[1]", "b:f32[2]", "b_weight:f32[1]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["a", "a_weight", "b", "b_weight"], external_output = ["y"]} {
    caffe2.WeightedSum ["a", "a_weight", "b", "b_weight"] -> ["y"]
    return
  }
}

// -----

// Conditional chooses whole rows.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[MASK:[0-9]+]]: {{.*}}, %[[A:[0-9]+]]: {{.*}}, %[[B:[0-9]+]]: {{.*}}, %[[ROWS:[0-9]+]]: {{.*}})
// CHECK:       %[[CHOSEN:.*]] = onnx.Where(%[[MASK]], %[[A]], %[[B]]) : tensor<2x3xf32>
// CHECK:       %[[AXES:.*]] = onnx.Constant #prim.dense<i64[1] [1]>
// CHECK:       %[[ROWS_LIFTED:.*]] = onnx.Unsqueeze(%[[ROWS]], %[[AXES]])
// CHECK:       %[[CHOSEN2:.*]] = onnx.Where(%[[ROWS_LIFTED]], %[[A]], %[[B]]) : tensor<2x3xf32>
// CHECK:       return %[[CHOSEN]], %[[CHOSEN2]]
builtin.module attributes {torchdown.specs = ["mask:bool[2,3]", "a:f32[2,3]", "b:f32[2,3]", "rows:bool[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["mask", "a", "b", "rows"], external_output = ["where", "conditional"]} {
    caffe2.Where ["mask", "a", "b"] -> ["where"]
    caffe2.Conditional ["rows", "a", "b"] -> ["conditional"]
    return
  }
}

// -----

// Arguments that Caffe2's operator never reads have no effect.
// CHECK-LABEL: @main
// CHECK-SAME:  (%[[X:[0-9]+]]: {{.*}})
// CHECK:       %[[RELU:.*]] = onnx.Relu(%[[X]]) : tensor<2xf32>
// CHECK:       %[[TANH:.*]] = onnx.Tanh(%[[X]]) : tensor<2xf32>
// CHECK:       return %[[RELU]], %[[TANH]]
builtin.module attributes {torchdown.specs = ["x:f32[2]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["relu", "tanh"]} {
    caffe2.Relu ["x"] -> ["relu"] {alpha = 0.5}
    caffe2.Tanh ["x"] -> ["tanh"] {alpha = 0.5}
    return
  }
}

// -----

builtin.module attributes {torchdown.specs = ["x:f32[2,3]", "i:i32[2]", "row:f32[3]"]} {
  func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "i", "row"], external_output = ["dropout", "mod", "and", "add", "add4", "sum", "weightedsum"]} {
    // expected-error @+1 {{is in training mode}}
    caffe2.Dropout ["x"] -> ["dropout"]
    // expected-error @+1 {{its divisor must not be 0}}
    caffe2.Mod ["i"] -> ["mod"] {divisor = 0}
    // expected-error @+1 {{expected a tensor of bools}}
    caffe2.And ["x", "x"] -> ["and"]
    // expected-error @+1 {{cannot line f32[3] up with f32[2,3] at axis 2}}
    caffe2.Add ["x", "row"] -> ["add"] {broadcast = 1, axis = 2}
    // expected-error @+1 {{its axis_str 'T' is not a letter of its order}}
    caffe2.Add ["x", "row"] -> ["add4"] {broadcast = 1, axis_str = "T"}
    // expected-error @+1 {{its inputs must have one shape}}
    caffe2.Sum ["x", "row"] -> ["sum"]
    // expected-error @+1 {{needs a weight after each tensor}}
    caffe2.WeightedSum ["x"] -> ["weightedsum"]
    return
  }
}
