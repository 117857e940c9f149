// RUN: ROUNDTRIP
// RUN: GENERIC_ROUNDTRIP

// CHECK-LABEL: @blobs
func.func @blobs() attributes {caffe2.form = "blobs", external_input = ["x", "c"], external_output = ["y"]} {
  // CHECK-NEXT: caffe2.Conv ["x", "gpu_0/w[1]"] -> ["y"] {kernels = [3, 3], order = "NHWC", scope = "Net/Conv[y]"}
  caffe2.Conv ["x", "gpu_0/w[1]"] -> ["y"] {kernels = [3, 3], order = "NHWC", scope = "Net/Conv[y]"}
  // CHECK-NEXT: caffe2.Custom [] -> [] {caffe2.type = "Foo", arg.scope = 0.5}
  caffe2.Custom [] -> [] {caffe2.type = "Foo", arg.scope = 0.5}
  // CHECK-NEXT: caffe2.If ["c"] -> [] {caffe2.nets = ["then_net"]} ({
  // CHECK-NEXT:   caffe2.yield() {external_output = ["y"]}
  caffe2.If ["c"] -> [] {caffe2.nets = ["then_net"]} ({
    caffe2.yield() {external_output = ["y"]}
  })
  return
}

// -----

// CHECK-LABEL: @ssa
func.func @ssa(%go: !caffe2.blob) -> !caffe2.blob attributes {caffe2.form = "ssa"} {
  // CHECK-NEXT: %none = caffe2.unset() : !caffe2.blob
  // CHECK-NEXT: %end, %y = caffe2.While(%go, %none) {caffe2.nets = ["loop_net"]} ({
  // CHECK:        caffe2.yield(%next, %going)
  %none = caffe2.unset() : !caffe2.blob
  %end, %y = caffe2.While(%go, %none) {caffe2.nets = ["loop_net"]} ({
  ^bb0(%going: !caffe2.blob, %last: !caffe2.blob):
    %next = caffe2.Not(%going) : !caffe2.blob
    caffe2.yield(%next, %going)
  }) : !caffe2.blob, !caffe2.blob
  return %y : !caffe2.blob
}
