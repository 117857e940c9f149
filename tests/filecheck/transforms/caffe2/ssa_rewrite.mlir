// RUN: torchdown-opt --split-input-file --verify-diagnostics %s -p caffe2-ssa-rewrite | filecheck %s

// Each read takes the latest write, also of an input, and a real x_1 is not a version of x.
// CHECK-LABEL: @in_place
// CHECK-SAME:  (%[[X:[^:]*]]: !caffe2.blob, %[[REAL:[^:]*]]: !caffe2.blob)
// CHECK-SAME:  inputs = ["x", "x_1"], outputs = ["old", "x"]
// CHECK-NEXT:  %[[FIRST:.*]] = caffe2.Relu(%[[X]])
// CHECK-NEXT:  %old = caffe2.Copy(%[[FIRST]])
// CHECK-NEXT:  %[[SECOND:.*]] = caffe2.Add(%[[FIRST]], %[[REAL]])
// CHECK-NEXT:  return %old, %[[SECOND]]
func.func @in_place() attributes {caffe2.form = "blobs", external_input = ["x", "x_1"], external_output = ["old", "x"]} {
  caffe2.Relu ["x"] -> ["x"]
  caffe2.Copy ["x"] -> ["old"]
  caffe2.Add ["x", "x_1"] -> ["x"]
  return
}

// -----

// What only else_net reads is an operand too. The stale lists go, and the private t is no result.
// CHECK-LABEL: @async_if
// CHECK-SAME:  outputs = ["y"]
// CHECK-NEXT:  %y = caffe2.AsyncIf(%c, %a, %b)
// CHECK-NEXT:  ^{{.*}}(%[[A:[^:]*]]: !caffe2.blob, %{{.*}}: !caffe2.blob):
// CHECK-NEXT:    %t = caffe2.Relu(%[[A]])
// CHECK-NEXT:    %[[THEN:.*]] = caffe2.Tanh(%t)
// CHECK-NEXT:    caffe2.yield(%[[THEN]]) {caffe2.name = "kept"}
// CHECK:       ^{{.*}}(%{{.*}}: !caffe2.blob, %[[B:[^:]*]]: !caffe2.blob):
// CHECK-NEXT:    %[[ELSE:.*]] = caffe2.Sin(%[[B]])
// CHECK-NEXT:    caffe2.yield(%[[ELSE]]){{$}}
// CHECK:       return %y
func.func @async_if() attributes {caffe2.form = "blobs", external_input = ["c", "a", "b"], external_output = ["y"]} {
  caffe2.AsyncIf ["c", "stale"] -> [] {caffe2.nets = ["then_net", "else_net"]} ({
    caffe2.Relu ["a"] -> ["t"]
    caffe2.Tanh ["t"] -> ["y"]
    caffe2.yield() {caffe2.name = "kept", external_input = ["a"], external_output = ["y"]}
  }, {
    caffe2.Sin ["b"] -> ["y"]
    caffe2.yield() {external_input = ["b"]}
  })
  return
}

// -----

// A missing else_net, and a branch that leaves a blob alone, yield the earlier value at every depth.
// CHECK-LABEL: @nested
// CHECK-NEXT:  %[[BEFORE:.*]] = caffe2.ConstantFill()
// CHECK-NEXT:  %[[AFTER:.*]] = caffe2.If(%c, %c, %[[BEFORE]])
// CHECK-NEXT:  ^{{.*}}(%[[C:[^:]*]]: !caffe2.blob, %[[OUTER:[^:]*]]: !caffe2.blob):
// CHECK-NEXT:    %[[MERGED:.*]] = caffe2.If(%[[C]], %[[OUTER]])
// CHECK-NEXT:    ^{{.*}}(%[[INNER:[^:]*]]: !caffe2.blob):
// CHECK-NEXT:      caffe2.yield(%[[INNER]])
// CHECK:           caffe2.Exp
// CHECK:         caffe2.yield(%[[MERGED]])
// CHECK:       ^{{.*}}(%{{.*}}: !caffe2.blob, %[[EARLIER:[^:]*]]: !caffe2.blob):
// CHECK-NEXT:    caffe2.yield(%[[EARLIER]])
// CHECK:       return %[[AFTER]]
func.func @nested() attributes {caffe2.form = "blobs", external_input = ["c"], external_output = ["y"]} {
  caffe2.ConstantFill [] -> ["y"]
  caffe2.If ["c"] -> ["y"] {caffe2.nets = ["then_net"]} ({
    caffe2.If ["c"] -> [] {caffe2.nets = ["else_net", "then_net"]} ({
      caffe2.Exp ["y"] -> ["y"]
      caffe2.yield()
    }, {
      caffe2.yield()
    })
    caffe2.yield()
  })
  return
}

// -----

// The loop carries its condition and i, and only reads n. The condition has no value before cond_net runs.
// CHECK-LABEL: @loop
// CHECK-NEXT:  %[[UNSET:.*]] = caffe2.unset()
// CHECK-NEXT:  %go, %[[LAST:.*]] = caffe2.While(%[[UNSET]], %i, %n) {caffe2.outputs = ["go", "i"]
// CHECK-NEXT:  ^{{.*}}(%[[GO:[^:]*]]: !caffe2.blob, %[[I:[^:]*]]: !caffe2.blob, %{{.*}}: !caffe2.blob):
// CHECK-NEXT:    %t = caffe2.Sqr(%[[I]])
// CHECK-NEXT:    %[[NEXT:.*]] = caffe2.Add(%[[I]], %t)
// CHECK-NEXT:    caffe2.yield(%[[GO]], %[[NEXT]])
// CHECK:         %[[TEST:.*]] = caffe2.LT(%[[SAME:[^,]*]], %{{.*}})
// CHECK-NEXT:    caffe2.yield(%[[TEST]], %[[SAME]])
// CHECK:       return %[[LAST]]
func.func @loop() attributes {caffe2.form = "blobs", external_input = ["i", "n"], external_output = ["i"]} {
  caffe2.While ["go"] -> [] {caffe2.nets = ["loop_net", "cond_net"]} ({
    caffe2.Sqr ["i"] -> ["t"]
    caffe2.Add ["i", "t"] -> ["i"]
    caffe2.yield()
  }, {
    caffe2.LT ["i", "n"] -> ["go"]
    caffe2.yield()
  })
  return
}

// -----

// An alias sees a later in-place op, and a copy does not.
// CHECK-LABEL: @alias
// CHECK:       %[[NEW:.*]] = caffe2.Relu(%x)
// CHECK-NEXT:  %[[SEEN:.*]] = caffe2.Alias(%[[NEW]])
// CHECK-NEXT:  return %[[SEEN]], %copy
func.func @alias() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["alias", "copy"]} {
  caffe2.Alias ["x"] -> ["alias"]
  caffe2.Copy ["x"] -> ["copy"]
  caffe2.Relu ["x"] -> ["x"]
  return
}

// -----

// A net that is in SSA form already stays as it is.
// CHECK-LABEL: @done
// CHECK-NEXT:  %y = caffe2.Relu(%x) : !caffe2.blob
func.func @done(%x: !caffe2.blob) -> !caffe2.blob attributes {caffe2.form = "ssa"} {
  %y = caffe2.Relu(%x) : !caffe2.blob
  return %y : !caffe2.blob
}

// -----

// CHECK:      caffe2.Relu: reads 't' before anything writes it
// CHECK-NEXT: the net lists the output 'z', but nothing writes it
func.func @faulty() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["z"]} {
  caffe2.Relu ["t"] -> ["t"]
  return
}
