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

// A net that lists no outputs returns the first output of each op, if nothing reads it.
// CHECK-LABEL: @unlisted_outputs
// CHECK-SAME:  inputs = ["x"], outputs = ["y"]
// expected-warning@unknown {{the net has no external_output, so it returns the blobs that nothing reads: y}}
func.func @unlisted_outputs() attributes {caffe2.form = "blobs"} {
  caffe2.Relu ["x"] -> ["t"]
  caffe2.Dropout ["t"] -> ["y", "mask"]
  return
}

// -----

// The next run sees the new value of a weight. An input is fed again.
// CHECK-LABEL: @init
// CHECK-SAME:  outputs = ["count"]
// CHECK-LABEL: @overwritten_weight
// CHECK-SAME:  inputs = ["x", "count"], outputs = ["x", "count"]{{.*}}overwritten = ["count"]
func.func @init() attributes {caffe2.form = "blobs"} {
  caffe2.ConstantFill [] -> ["count"]
  return
}
func.func @overwritten_weight() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["x"]} {
  caffe2.Add ["x", "count"] -> ["x"]
  caffe2.Copy ["x"] -> ["count"]
  return
}

// -----

// CHECK-LABEL: @operator_that_must_work_in_place
// CHECK-NEXT:  caffe2.SpatialBN({{.*}}in_place = [-1, 3, 4]
// CHECK-NEXT:  caffe2.Relu(%{{.*}}) {caffe2.outputs = ["y"]}
// CHECK-NEXT:  caffe2.SpatialBN({{.*}}) {caffe2.outputs = ["y"]}
// CHECK-NEXT:  caffe2.Custom({{.*}}in_place = [1]
// CHECK-NOT:   in_place
// CHECK:       return
func.func @operator_that_must_work_in_place() attributes {caffe2.form = "blobs", external_input = ["x", "w", "b", "mean", "var"], external_output = ["y"]} {
  caffe2.SpatialBN ["x", "w", "b", "mean", "var"] -> ["y", "mean", "var"]
  caffe2.Relu ["y"] -> ["y"]
  caffe2.SpatialBN ["y", "w", "b", "mean", "var"] -> ["y"]
  caffe2.Custom ["x", "y"] -> ["y"] {caffe2.type = "Unknown"}
  caffe2.Custom ["x"] -> ["y"] {caffe2.type = "Unknown"}
  return
}

// -----

// The private t of the Do is not the outer one.
// CHECK-LABEL: @subnet_with_its_own_workspace
// CHECK-NEXT:  %[[PRIVATE:.*]] = caffe2.Relu(%x) {caffe2.outputs = ["t_"]}
// CHECK-NEXT:  %y = caffe2.Sin(%[[PRIVATE]])
// CHECK-NEXT:  return %y, %t
func.func @subnet_with_its_own_workspace() attributes {caffe2.form = "blobs", external_input = ["x", "t"], external_output = ["y", "t"]} {
  caffe2.Do ["x", "workspace"] -> ["y", "workspace"] {caffe2.nets = ["net"], inner_blobs = ["in", "out"], outer_blobs_idx = [0, 1]} ({
    caffe2.Relu ["in"] -> ["t"]
    caffe2.Sin ["t"] -> ["out"]
    caffe2.yield()
  })
  return
}

// -----

// CHECK-LABEL: @alias_is_followed_in_a_loop
// CHECK:       caffe2.While
// CHECK:         %[[NEW:.*]] = caffe2.Relu(
// CHECK-NEXT:    %[[SEEN:.*]] = caffe2.Alias(%[[NEW]])
// CHECK-NEXT:    caffe2.yield(%{{.*}}, %[[NEW]], %[[SEEN]])
func.func @alias_is_followed_in_a_loop() attributes {caffe2.form = "blobs", external_input = ["x", "go"], external_output = ["alias"]} {
  caffe2.Alias ["x"] -> ["alias"]
  caffe2.While ["go"] -> [] {caffe2.nets = ["loop_net"]} ({
    caffe2.Relu ["x"] -> ["x"]
    caffe2.yield()
  })
  return
}

// -----

// CHECK-LABEL: @alias_keeps_its_shape
// CHECK-NEXT:  %alias = caffe2.Alias(%x)
// CHECK-NEXT:  caffe2.Flatten(%x)
// CHECK-NEXT:  return %alias,
func.func @alias_keeps_its_shape() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["alias", "x"]} {
  caffe2.Alias ["x"] -> ["alias"]
  caffe2.Flatten ["x"] -> ["x"]
  return
}

// -----

// Whether Sin reuses the memory of x depends on the sizes.
func.func @shared_blob_is_overwritten() attributes {caffe2.form = "blobs", external_input = ["x", "z"], external_output = ["alias"]} {
  caffe2.Alias ["x"] -> ["alias"]
  // expected-error@below {{writes 'x', which an Alias may have made share memory with 'alias'}}
  caffe2.Sin ["z"] -> ["x"]
  return
}

// -----

func.func @alias_on_one_path() attributes {caffe2.form = "blobs", external_input = ["c", "x", "y"], external_output = ["y"]} {
  caffe2.If ["c"] -> [] {caffe2.nets = ["then_net"]} ({
    caffe2.Alias ["x"] -> ["y"]
    caffe2.yield()
  })
  // expected-error@below {{writes 'x', which an Alias may have made share memory with 'y'}}
  caffe2.Relu ["x"] -> ["x"]
  return
}

// -----

// expected-error@unknown {{the net lists the output 'z', but nothing writes it}}
func.func @unwritten_blobs() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["z"]} {
  // expected-error@below {{reads 't' before anything writes it}}
  caffe2.Relu ["t"] -> ["t"]
  return
}

// -----

func.func @branch_without_then_net() attributes {caffe2.form = "blobs", external_output = ["c"]} {
  // expected-error@below {{needs a condition as its first input, then_net, and perhaps else_net}}
  caffe2.If ["c"] -> [] {caffe2.nets = ["else_net"]} ({
    caffe2.yield()
  })
  return
}

// -----

func.func @do_without_its_net() attributes {caffe2.form = "blobs", external_output = ["x"]} {
  // expected-error@below {{needs the subnet 'net', and no other}}
  caffe2.Do ["x", "workspace"] -> ["workspace"]
  return
}

// -----

func.func @do_that_binds_its_workspace() attributes {caffe2.form = "blobs", external_output = ["x"]} {
  // expected-error@below {{'outer_blobs_idx' must give an input or output for each of 'inner_blobs'}}
  caffe2.Do ["x", "workspace"] -> ["workspace"] {caffe2.nets = ["net"], inner_blobs = ["in"], outer_blobs_idx = [1]} ({
    caffe2.yield()
  })
  return
}

// -----

func.func @subnet_of_another_operator() attributes {caffe2.form = "blobs", external_output = ["x"]} {
  // expected-error@below {{has the subnet 'step_net', and which blobs that reads and writes is not known}}
  caffe2.Relu ["x"] -> ["x"] {caffe2.nets = ["step_net"]} ({
    caffe2.yield()
  })
  return
}

// -----

// Without an init net, a blob that is read first and has no spec may be a weight, listed or not.
// CHECK-LABEL: @weight_without_an_init_net
// CHECK-SAME:  outputs = ["y", "count"]{{.*}}overwritten = ["count"]
func.func @weight_without_an_init_net() attributes {caffe2.form = "blobs", external_output = ["y"]} {
  caffe2.Copy ["count"] -> ["y"]
  caffe2.Relu ["count"] -> ["count"]
  return
}

// -----

// t has no value when the branch begins, but has one by the time that Sin reads it.
// CHECK-LABEL: @blob_gets_its_first_value_in_a_branch
// CHECK:       caffe2.unset()
// CHECK:       %[[T:.*]] = caffe2.Relu(
// CHECK-NEXT:  caffe2.Sin(%[[T]])
func.func @blob_gets_its_first_value_in_a_branch() attributes {caffe2.form = "blobs", external_input = ["c"], external_output = ["t"]} {
  caffe2.If ["c"] -> [] {caffe2.nets = ["then_net"]} ({
    caffe2.Relu ["c"] -> ["t"]
    caffe2.Sin ["t"] -> ["t"]
    caffe2.yield()
  })
  return
}

// -----

// CHECK-LABEL: @three_names_for_one_tensor
// CHECK:       %[[NEW:.*]] = caffe2.Relu(
// CHECK-NEXT:  %[[SEEN:.*]] = caffe2.Alias(%[[NEW]]) {caffe2.outputs = ["first"]}
// CHECK:       return %[[SEEN]]
func.func @three_names_for_one_tensor() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["first"]} {
  caffe2.Alias ["x"] -> ["first"]
  caffe2.Alias ["x"] -> ["second"]
  caffe2.Relu ["second"] -> ["second"]
  return
}

// -----

// CHECK-LABEL: @do_in_a_branch
// CHECK-NOT:   caffe2.Do
// CHECK:       caffe2.Relu({{.*}}) {caffe2.outputs = ["x"]}
func.func @do_in_a_branch() attributes {caffe2.form = "blobs", external_input = ["c", "x"], external_output = ["x"]} {
  caffe2.If ["c"] -> [] {caffe2.nets = ["then_net"]} ({
    caffe2.Do ["x", "workspace"] -> ["workspace"] {caffe2.nets = ["net"], inner_blobs = ["v"], outer_blobs_idx = [0]} ({
      caffe2.Relu ["v"] -> ["v"]
      caffe2.yield()
    })
    caffe2.yield()
  })
  return
}

// -----

func.func @do_with_an_unbound_name() attributes {caffe2.form = "blobs", external_output = ["x"]} {
  // expected-error@below {{'outer_blobs_idx' must give an input or output for each of 'inner_blobs'}}
  caffe2.Do ["x", "workspace"] -> ["workspace"] {caffe2.nets = ["net"], inner_blobs = ["a", "b"], outer_blobs_idx = [0]} ({
    caffe2.yield()
  })
  return
}

// -----

func.func @condition_is_only_set_by_the_body() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["x"]} {
  // expected-error@below {{reads 'go' before anything writes it}}
  caffe2.While ["go"] -> [] {caffe2.nets = ["loop_net"]} ({
    caffe2.LT ["x", "x"] -> ["go"]
    caffe2.yield()
  })
  return
}

// -----

// The two share memory from the second trip on.
func.func @alias_from_the_last_trip() attributes {caffe2.form = "blobs", external_input = ["go", "x", "y"], external_output = ["z"]} {
  caffe2.While ["go"] -> [] {caffe2.nets = ["loop_net"]} ({
    // expected-error@below {{writes 'x', which an Alias may have made share memory with 'y'}}
    caffe2.Relu ["x"] -> ["x"]
    caffe2.Copy ["y"] -> ["z"]
    caffe2.Alias ["x"] -> ["y"]
    caffe2.yield()
  })
  return
}

// -----

// Only in place does Flatten leave the elements alone.
func.func @reshape_into_a_shared_blob() attributes {caffe2.form = "blobs", external_input = ["x", "z"], external_output = ["alias"]} {
  caffe2.Alias ["x"] -> ["alias"]
  // expected-error@below {{writes 'x', which an Alias may have made share memory}}
  caffe2.Flatten ["z"] -> ["x"]
  return
}

// -----

// An unknown operator may give its output new memory, or not.
func.func @unknown_operator_on_a_shared_blob() attributes {caffe2.form = "blobs", external_input = ["x"], external_output = ["alias"]} {
  caffe2.Alias ["x"] -> ["alias"]
  // expected-error@below {{writes 'x', which an Alias may have made share memory}}
  caffe2.Custom ["x"] -> ["x"] {caffe2.type = "Unknown"}
  return
}
