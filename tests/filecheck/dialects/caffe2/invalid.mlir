// RUN: torchdown-opt --split-input-file --verify-diagnostics %s | filecheck %s

// CHECK: caffe2.outputs must be a list of strings
caffe2.Relu ["x"] -> [1]

// -----
// CHECK: expected the string attribute 'caffe2.type'
caffe2.Custom ["x"] -> ["y"]

// -----
// CHECK: expected 0 results, found 1
%y = caffe2.Relu ["x"] -> ["y"] : !caffe2.blob

// -----
// CHECK: expected a condition, then_net and else_net
%c = caffe2.unset() : !caffe2.blob
caffe2.If(%c) {caffe2.nets = ["then_net"]} ({
  caffe2.yield()
})

// -----
// CHECK: a subnet may read outer values only through its arguments
%c = caffe2.unset() : !caffe2.blob
%end = caffe2.While(%c) {caffe2.nets = ["loop_net"]} ({
^bb0(%going: !caffe2.blob):
  caffe2.yield(%c)
}) : !caffe2.blob
