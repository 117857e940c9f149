// RUN: torchdown-opt %s -p 'caffe2-ssa-rewrite,remove-ops-by-type{types=Dropout}' -t netdef | torchdown-opt | filecheck %s

// CHECK: external_input = ["x", "c"], external_output = ["y", "same"]
func.func @main() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["y", "same"]} {
  // A new name avoids a real one, even one that is first written later.
  // CHECK-NEXT: caffe2.Relu ["x"] -> ["h"]
  // CHECK-NEXT: caffe2.Scale ["h"] -> ["h_2"] {scale = 0.5, caffe2.rest = "engine: \22FAST\22"
  // CHECK-NEXT: caffe2.Sin ["h_2"] -> ["h_1"]
  caffe2.Relu ["x"] -> ["h"]
  caffe2.Scale ["h"] -> ["h"] {scale = 0.5, caffe2.rest = "engine: \"FAST\""}
  caffe2.Sin ["h"] -> ["h_1"]
  // Both subnets write the parent's output under its name, though a removed op used to.
  // CHECK-NEXT: caffe2.AsyncIf ["c", "h_2", "h_1"] -> ["y"]
  // CHECK-NEXT:   caffe2.Add ["h_2", "h_1"] -> ["y"]
  // CHECK-NEXT:   caffe2.yield(){{$}}
  // CHECK:        caffe2.Copy ["h_2"] -> ["y"]
  caffe2.AsyncIf ["c"] -> [] {caffe2.nets = ["then_net"]} ({
    caffe2.Add ["h", "h_1"] -> ["h"]
    caffe2.yield() {external_input = ["h", "h_1"], external_output = ["h"]}
  })
  caffe2.Dropout ["h"] -> ["y"]
  // Only a Copy can give an input the name of an output.
  // CHECK:      caffe2.Copy ["x"] -> ["same"]
  // CHECK-NEXT: return
  caffe2.Dropout ["x"] -> ["same"]
  return
}
