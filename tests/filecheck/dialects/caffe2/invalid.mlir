// RUN: torchdown-opt --split-input-file --verify-diagnostics %s

// expected-error @+1 {{caffe2.outputs must be a list of strings}}
caffe2.Relu ["x"] -> [1]

// -----
// expected-error @+1 {{expected the string attribute 'caffe2.type'}}
caffe2.Custom ["x"] -> ["y"]

// -----
// expected-error @+1 {{expected 0 results, found 1}}
%y = caffe2.Relu ["x"] -> ["y"] : !caffe2.blob

// -----
%c = caffe2.unset() : !caffe2.blob
// expected-error @+1 {{expected a condition, then_net and else_net}}
caffe2.If(%c) {caffe2.nets = ["then_net"]} ({
  caffe2.yield()
})

// -----
%c = caffe2.unset() : !caffe2.blob
// expected-error @+1 {{a subnet may read outer values only through its arguments}}
%end = caffe2.While(%c) {caffe2.nets = ["loop_net"]} ({
^bb0(%going: !caffe2.blob):
  caffe2.yield(%c)
}) : !caffe2.blob
