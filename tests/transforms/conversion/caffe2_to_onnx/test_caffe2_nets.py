"""Whole Caffe2 nets: files, inputs and outputs, control flow, refusals, and the way back to a NetDef."""

import codecs
import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from google.protobuf import text_format

import torchdown
from support.caffe2_nets import convert, fill, net, op, outputs_of, source
from support.onnx_graphs import assert_close, op_types, run
from torchdown import CompileError
from torchdown.backend.netdef import netdef_bytes
from torchdown.dialects.caffe2 import netdef
from torchdown.ir import text
from torchdown.support import limits
from torchdown.support.diagnostics import ConversionWarning
from torchdown.transforms.pass_table import PASSES
from torchdown.transforms.pipeline import route

pytestmark = pytest.mark.filterwarnings("error::torchdown.ConversionWarning")

RANDOM = np.random.default_rng(0)
X, W, B = (RANDOM.standard_normal(shape).astype(np.float32) for shape in ((2, 80), (70, 80), (70,)))
PREDICT = net([op("FC", "gpu/x gpu/w b", "gpu/y"), op("Relu", "gpu/y", "gpu/y")], "gpu/w gpu/x b", "gpu/y")
INIT = net([fill("gpu/w", W), fill("b", B)])
Y = np.maximum(X @ W.T + B, 0)
V = np.float32([1, -2])


def names(values):
    return [value.name for value in values]


def load(proto, init=None, **options):
    return torchdown.load(source(proto), init_net=init and source(init, "init.pb"), **options)


def rewritten(proto, passes="caffe2-ssa-rewrite"):
    return netdef.new_message("NetDef").FromString(netdef_bytes(torchdown.run_passes(load(proto), passes)))


# Files


def test_weights_and_nodes_keep_their_names():
    model = convert(PREDICT, ["f32[n,80]"], INIT)
    assert (names(model.graph.input), names(model.graph.output)) == (["gpu/x"], ["gpu/y"])
    assert names(model.graph.initializer) == ["gpu/w", "b"]
    assert names(model.graph.node) == ["/gpu/y/Gemm", "/gpu/y/Relu"]
    assert_close(run(model, X), [Y], 1e-4)


def test_a_name_scope_can_be_extracted():
    predict = net([op("Sqr", "x", "inner/t"), op("Negative", "inner/t", "y")], "x", "y")
    assert_close(run(convert(predict, ["f32[2]"], extract="inner"), V), [V * V])


def test_a_large_fill_stays_in_the_file():
    assert '#caffe2.unpacked<f32[5600] #prim.weight<u8[28000] "init.pb"' in text.to_text(load(PREDICT, INIT))


def test_packed_floats():
    def field(number, content):
        size = len(content)
        return bytes([number << 3 | 2, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + content

    shaped = op("GivenTensorFill", "", "gpu/w", shape=list(W.shape)).SerializeToString()
    init = field(2, shaped + field(5, field(1, b"values") + field(5, W.tobytes())))
    model = convert(PREDICT, ["f32[n,80]"], init + net([fill("b", B)]).SerializeToString())
    assert_close(run(model, X), [Y], 1e-4)


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda content: codecs.BOM_UTF8 + content.replace("\n", "\r\n").encode(),
        lambda content: content.replace("\n", "\r").encode(),
        lambda content: f"\n# Grüße\n{content}".encode("utf-16"),
    ],
)
def test_text_format(save):
    assert text.to_text(load(save(text_format.MessageToString(PREDICT)))) == text.to_text(load(PREDICT))


ODD_NET = r"""
name: "odd/net" type: "dag" num_workers: 4 device_option { device_type: 1 cuda_gpu_id: 2 }
arg { name: "note" s: "kept" }
op {
  input: "a[0]" output: "é" name: "first" type: "Not.Known" engine: "CUDNN" control_input: "z"
  arg { name: "scope" s: "\377\000" }  arg { name: "caffe2.inputs" i: -9223372036854775808 }
  arg { name: "f" f: 0.1 }  arg { name: "floats" floats: [1, -inf, nan, -0.0] }  arg { name: "empty" }
  arg { name: "strings" strings: ["a", "\377"] }
  arg { name: "t" t { dims: 1 data_type: INT32 int32_data: 3 } }  arg { name: "f" f: 0.2 }
  arg { name: "step_net" n { name: "inner" op { type: "Relu" input: "p" output: "q" } external_input: "p" } }
}
external_input: "a[0]" external_output: "é"
"""


def test_everything_survives_reading_printing_and_writing():
    module = load(ODD_NET.encode())
    printed = text.to_text(module)
    written = netdef_bytes(load(printed.encode()))
    assert text.to_text(load(written)) == printed
    original = text_format.Parse(ODD_NET.replace("cuda_gpu_id", "device_id"), netdef.new_message("NetDef"))
    assert written == original.SerializeToString()


def test_an_init_net_is_written_back_as_it_was():
    init = net([*INIT.op, fill("ids", np.arange(100))])
    assert netdef_bytes(load(init)) == init.SerializeToString()


def test_text_from_after_any_pass_resumes_to_the_same_bytes(tmp_path):
    loop = op("While", "go", loop_net=[op("Sqr", "gpu/y", "z"), op("Not", "go", "go")])
    branch = op("If", "go", then_net=[op("Dropout", "gpu/y", "z"), op("Neg.X", "z", "z"), loop])
    predict = net([*PREDICT.op, op("Sin", "gpu/y", "z"), branch, op("Cos", "z", "z")], "gpu/x go", "z")
    (init := tmp_path / "init.pb").write_bytes(INIT.SerializeToString())
    options = {"inputs": ["f32[n,80]", "bool[]"], "remove_ops": ["Dropout", "Neg.X", "onnx.Cos"], "opset": 17}
    torchdown.convert(source(predict), whole := io.BytesIO(), init_net=init, **options)
    module = torchdown.load(source(predict), init_net=init, **options)
    for step in [*route(module), None]:
        torchdown.save(module, tmp_path / "step.mlir")
        torchdown.convert(tmp_path / "step.mlir", resumed := io.BytesIO())
        assert resumed.getvalue() == whole.getvalue(), f"before {step}"
        torchdown.run_passes(module, [PASSES[step]()()] if step else [])
    assert b"Cos" not in whole.getvalue()


# Inputs and outputs


@pytest.mark.parametrize("spec", ["f32[n,80]", "gpu/x:f32[n,80]"])
def test_a_spec_wins_over_the_dummy_that_the_init_net_writes(spec):
    init = net([*INIT.op, op("ConstantFill", "", "gpu/x", shape=[1])])
    assert_close(run(convert(PREDICT, [spec], init), X), [Y], 1e-4)
    with pytest.raises(CompileError, match="--input 'gpu/x:f32"):
        convert(PREDICT, [], init)


def test_a_dummy_without_a_spec_keeps_its_zero():
    init = net([op("ConstantFill", "", "a", shape=[1])])
    assert_close(run(convert(net([op("Add", "a x", "y")], "a x", "y"), ["f32[2]"], init), V), [V])


def test_inputs_come_in_the_order_of_the_specs():
    model = convert(PREDICT, ["b:f32[70]", "f32[n,80]"], INIT)
    assert_close(run(model, B + 1, X), [np.maximum(X @ W.T + B + 1, 0)], 1e-4)


def test_frozen_inputs():
    ops = [op("Mul", "x k", "y"), op("If", "flag", then_net=[op("Add", "y w", "y")])]
    predict, init = net(ops, "x k flag w", "y"), net([fill("w", V)])
    model = convert(predict, ["k=0.5", "flag=true", "w=3", "f32[2]"], init)
    assert "If" not in op_types(model)
    assert_close(run(model, V), [V / 2 + 3])


def test_an_output_that_is_also_an_input_gains_next():
    model = convert(net([op("Add", "h x", "h"), op("Sqr", "h", "y")], "x h", "h y x"), ["f32[2]"] * 2)
    assert names(model.graph.output) == ["h.next", "y", "x.next"]
    assert_close(run(model, V, V + 1), [2 * V + 1, (2 * V + 1) ** 2, V])


def test_a_weight_that_is_updated_and_returned_is_state_with_a_default():
    model = convert(net([op("Add", "h x", "h")], "x h", "h"), ["f32[2]"], net([fill("h", V)]))
    assert (names(model.graph.input), names(model.graph.output)) == (["x", "h"], ["h.next"])
    assert_close(run(model, V), [2 * V])


def calls(model, x, count=3, **feeds):
    """The first output of successive runs, with the state fed back."""
    session, state = onnxruntime.InferenceSession(model.SerializeToString()), {}
    for _ in range(count):
        results = dict(zip(names(model.graph.output), session.run(None, {"x": x, **feeds, **state})))
        state = {name.removesuffix(".next"): y for name, y in results.items() if name.endswith(".next")}
        yield results["y"]


def test_a_weight_that_is_only_updated_is_state_too():
    ops = [op("Add", "g h", "g"), op("Add", "h x", "h"), op("Copy", "g", "y"), op("Add", "idle x", "idle")]
    init = net([fill(name, V) for name in ("g", "h", "idle")])
    model = convert(net(ops, "x g h idle", "y"), ["f32[2]"], init)
    assert names(model.graph.output) == ["y", "g.next", "h.next"]
    assert_close(list(calls(model, V)), [2 * V, 4 * V, 7 * V])


def test_released_text_that_only_lists_its_overwritten_weights():
    torchdown.convert(
        Path(__file__).parents[3] / "stored/caffe2_overwritten_weights.mlir", output := io.BytesIO()
    )
    model = onnx.load_from_string(output.getvalue())
    assert names(model.graph.output) == ["y", "g.next", "h.next"]
    for flag in (False, True):
        g, h, expected = V, V, []
        for _ in range(3):
            expected.append(y := (g + h) * V)
            g, h = (g + V, -y) if flag else (g, h)
        assert_close(list(calls(model, V, c=np.array(flag))), expected)


def test_a_weight_that_is_updated_through_an_alias_is_state():
    predict = net([op("Alias", "h", "a"), op("Add", "a x", "a"), op("Copy", "a", "y")], "x h", "y")
    assert_close(list(calls(convert(predict, ["f32[2]"], net([fill("h", V)])), V)), [2 * V, 3 * V, 4 * V])


def test_a_netdef_keeps_updates_without_the_init_net():
    written = rewritten(net([op("Add", "h x", "h"), op("Negative", "h", "y")], "x h", "y"))
    assert written.external_output == [b"y"]
    assert_close(list(calls(convert(written, ["f32[2]"], net([fill("h", V)])), V)), [-2 * V, -3 * V, -4 * V])


def test_state_may_grow_or_be_large():
    predict = net([op("Concat", "h x", "h sizes", axis=0), op("Size", "h", "y")], "x h", "y")
    for size in (1, 100_000):
        model = convert(predict, ["f32[2]"], net([op("ConstantFill", "", "h", shape=[size], value=1.0)]))
        assert list(calls(model, V)) == [size + 2, size + 4, size + 6]


@pytest.mark.parametrize("update", [op("StopGradient", "h", "h"), op("Reshape", "h", "h old", shape=[1, 2])])
def test_a_weight_that_ends_up_the_same_on_every_run_is_no_state(update):
    model = convert(net([update, op("Add", "h x", "y")], "x h", "y"), ["f32[2]"], net([fill("h", V)]))
    assert (names(model.graph.input), names(model.graph.output)) == (["x"], ["y"])


def test_an_input_that_is_overwritten_is_no_state():
    init = net([op("ConstantFill", "", "x", shape=[1])])
    model = convert(net([op("Sqr", "x", "x"), op("Sqr", "x", "y")], "x", "y"), ["f32[2]"], init)
    assert names(model.graph.output) == ["y"]


@pytest.mark.parametrize(
    ("update", "init", "message"),
    [
        (op("ExpandDims", "h", "h", dims=[0]), [], r"it goes from f32\[2\] to f32\[1,2\]"),
        (op("Sqr", "h", "h"), [op("Sin", "h", "h")], "the init net computes its first value"),
    ],
)
def test_state_that_cannot_be_an_optional_input_is_refused(update, init, message):
    with pytest.raises(CompileError, match=f"overwrites the weight 'h' .*{message}"):
        convert(net([update, op("Add", "h x", "y")], "x h", "y"), ["f32[2]"], net([fill("h", V), *init]))


def test_a_dropout_mask_is_left_out_of_the_outputs_and_cannot_be_read():
    dropout = op("Dropout", "x", "y mask", is_test=1)
    with pytest.warns(ConversionWarning, match="mask 'mask' is not written"):
        assert_close(outputs_of(net([dropout], "x", "mask y"), x=V), [V])
    with pytest.raises(CompileError, match="output number 2, 'mask'"):
        outputs_of(net([dropout, op("Not", "mask", "y")], "x", "y"), x=V)


def test_a_net_without_lists_of_inputs_and_outputs():
    with pytest.warns(ConversionWarning, match="nothing reads: gpu/y"):
        assert_close(run(convert(net(PREDICT.op), ["f32[n,80]"], INIT), X), [Y], 1e-4)


def test_the_init_net_may_hold_what_cannot_be_converted_if_nothing_needs_it():
    init = net([op("XavierFill", "", "b", shape=[70]), op("CreateMutex", "", "lock"), *INIT.op])
    assert_close(run(convert(PREDICT, ["f32[n,80]"], init), X), [Y], 1e-4)


def test_an_unknown_argument_is_refused_unless_the_operator_reads_none():
    assert_close(outputs_of(net([op("Relu", "x", "y", sharpness=2)], "x", "y"), x=V), [V.clip(0)])
    fused = op("Conv", "x x", "y", kernel=1, activation="Relu", use_cudnn=1)
    with pytest.raises(CompileError, match="caffe2.Conv: .* not known: activation;"):
        convert(net([fused], "x", "y"), ["f32[1,1,1,1]"])


# Control flow and shared memory


@pytest.mark.parametrize("flag", [False, True])
def test_a_blob_that_only_one_branch_writes_can_be_read_under_the_same_condition(flag):
    ops = [op("If", "c", then_net=[op("Cast", "x", "t", to=10)]), op("Copy", "x", "y")]
    predict = net(
        [*ops, op("If", "c", then_net=[op("Cast", "t", "y", to=1), op("Sqr", "y", "y")])], "x c", "y"
    )
    for proto in (predict, rewritten(predict)):
        assert_close(outputs_of(proto, x=V, c=flag), [V * V if flag else V])


def test_a_round_may_read_what_an_earlier_one_wrote():
    later = op("If", "again", then_net=[op("Add", "y before", "y"), op("Copy", "again", "stop")])
    body = [later, op("Sqr", "x", "before"), op("Not", "again", "again"), op("Not", "stop", "go")]
    predict = net([op("Not", "stop", "go"), op("While", "go", loop_net=body)], "x y again stop", "y")
    for proto in (predict, rewritten(predict)):
        assert_close(outputs_of(proto, x=V, y=V, again=False, stop=False), [V + V * V])


def test_a_blob_may_grow_in_a_loop():
    grow = [op("Concat", "y x", "y sizes", axis=0)]
    test = [op("Size", "y", "size"), op("LT", "size most", "go")]
    predict = net([op("Copy", "x", "y"), op("While", "go", loop_net=grow, cond_net=test)], "x most", "y")
    assert_close(outputs_of(predict, x=V, most=5), [np.tile(V, 3)])


def test_a_do_has_private_blobs():
    inner = [op("Sqr", "a", "t"), op("Add", "t a", "b")]
    scoped = op("Do", "x ws", "y ws", net=inner, inner_blobs=["a", "b"], outer_blobs_idx=[0, 1])
    ops = [op("CreateScope", "", "ws"), op("Negative", "x", "t"), op("If", "c", then_net=[scoped])]
    predict = net([*ops, op("Print", "t")], "x c", "y t")
    assert_close(outputs_of(predict, x=V, c=True), [V * V + V, -V])


def test_a_run_that_does_not_write_an_output_fails():
    body = [op("If", "c", then_net=[op("Sqr", "x", "y")]), op("Not", "go", "go")]
    predict, specs = net([op("While", "go", loop_net=body)], "x go c", "y"), ["f32[2]", "bool[]", "bool[]"]
    model, unchecked = convert(predict, specs), convert(predict, specs, checks=False)
    assert_close(run(model, V, True, True), [V * V])
    for flags in ((True, False), (False, True)):
        with pytest.raises(Exception, match="a path that writes 'y'"):
            run(model, V, *flags)
        assert_close(run(unchecked, V, *flags), [np.zeros(2, np.float32)])


@pytest.mark.parametrize("flag", [False, True])
def test_an_alias_sees_what_is_done_in_place(flag):
    ops = [op("Negative", "x", "a"), op("Alias", "a", "b"), op("Alias", "b", "y"), op("Relu", "a", "a")]
    predict = net([*ops, op("If", "c", then_net=[op("Sqr", "y", "y")])], "x c", "a y")
    for proto in (predict, rewritten(predict)):
        assert_close(outputs_of(proto, x=V, c=flag), [np.maximum(-V, 0) ** (1 + flag)] * 2)


def test_an_unknown_op_that_worked_in_place_still_does():
    ops = [op("Relu", "x", "a"), op("Copy", "a", "b"), op("Update", "a", "a"), op("Update", "a", "a")]
    passes = "remove-ops-by-type{types=Copy}"
    written = rewritten(net([*ops, op("Add", "a b", "y")], "x", "y"), passes)
    expected = [ops[0], op("Copy", "a", "a_1"), *[op("Update", "a_1", "a_1")] * 2, op("Add", "a_1 a", "y")]
    assert list(written.op) == expected


# Refusals


def nested(kind, subnet, depth):
    ops = [op("Not", "c", "c")]
    for _ in range(depth):
        ops = [op(kind, "c", **{subnet: ops})]
    return net(ops, "x c", "c")


def test_the_deepest_nesting_converts():
    for proto in (
        nested("If", "then_net", limits.MAX_SUBNET_NESTING),
        nested("While", "loop_net", limits.MAX_LOOP_NESTING),
    ):
        assert_close(outputs_of(proto, x=V, c=True), [np.array(False)])


@pytest.mark.parametrize(
    ("ops", "message"),
    [
        ([op("Relu", "t", "y"), op("Relu", "x", "t")], "caffe2.Relu: reads 't' before anything writes it"),
        ([op("If", "c", then_net=[op("Add", "y x", "y")])], "caffe2.Add: reads 'y' before"),
        ([op("Relu", "x", "t")], "lists the output 'y', but nothing writes it"),
        (
            [op("Foo", "x", "t"), op("If", "c", then_net=[op("Bar", "t", "y")])],
            "(?s)caffe2.Foo: .*caffe2.Bar: ",
        ),
        (
            [op("Foo", "x", "t"), op("While", "t", loop_net=[op("Bar", "t", "y")])],
            "(?s)caffe2.Foo: .*caffe2.Bar: ",
        ),
        ([op("If", "x", then_net=[op("Relu", "x", "y")])], r"condition must be one bool, but is f32\[2\]"),
        ([op("If", "c", else_net=[op("Relu", "x", "y")])], "needs a condition .*then_net"),
        ([op("Copy", "x", "y"), op("If", "c", then_net=[op("Copy", "c", "y")])], "'y' is bool or f32"),
        ([op("Copy", "x", "y"), op("While", "c", loop_net=[op("Copy", "c", "y")])], "'y' is f32 or bool"),
        (
            [op("RecurrentNetwork", "x", "y", step_net=[])],
            "caffe2.RecurrentNetwork: has the subnet 'step_net'",
        ),
        ([op("Alias", "x", "y"), op("Cast", "c", "x")], "writes 'x', .* share memory with 'y'"),
        ([op("", "x", "y")], "has no type"),
        (nested("If", "then_net", limits.MAX_SUBNET_NESTING + 1).op, "nested over 24 deep"),
        (nested("While", "loop_net", limits.MAX_LOOP_NESTING + 1).op, "nested over 4 deep"),
    ],
)
def test_a_faulty_net_is_refused(ops, message):
    with warnings.catch_warnings(action="ignore"), pytest.raises(CompileError, match=message):
        convert(net(ops, "x c", "y"), ["f32[2]", "bool[]"])


@pytest.mark.parametrize(
    ("predict", "specs", "init", "message"),
    [
        (PREDICT, ["gpu/x:f32[n,80]"], None, "no value: gpu/w, b; .* --init-net"),
        (PREDICT, ["f32[n,80]"], None, "gpu/w, gpu/x, b; .* --init-net"),
        (PREDICT, [], INIT, "no spec: gpu/x; .*--input 'gpu/x:f32"),
        (PREDICT, ["x:f32[n,80]"], INIT, "no input 'x'; its inputs are: gpu/x, gpu/w, b"),
        (PREDICT, ["f32[n,80]"] * 2, INIT, "2 specs without a name"),
        (PREDICT, ["gpu/x='a'"], INIT, "frozen only to a number"),
        (PREDICT, ["f32[n,8]"], INIT, "caffe2.FC: the input has 8 features"),
        (PREDICT, ["f32[n,80]"], net([INIT.op[0], op("MSRAFill", "", "b")]), "fills 'b' with random numbers"),
        (INIT, ["f32[n,80]"], None, "give the predict net as the model"),
        (INIT, ["f32[n,80]"], PREDICT, "give the predict net as the model"),
        (PREDICT.SerializeToString()[:20], [], None, "net.pb is cut short"),
        (PREDICT, ["f32[n,80]"], INIT.SerializeToString()[:9000], "init.pb is cut short"),
        (
            INIT.SerializeToString() + b"\x12\x02\x0a\x05",
            [],
            None,
            "damaged.* near the operator that writes 'b'",
        ),
        (b'op { type: "Relu" input: "x"', [], None, "not the text of a Caffe2 net: 1:"),
        (b"op { arg { n { " * 2000, [], None, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_command_is_refused(predict, specs, init, message):
    with pytest.raises(CompileError, match=message):
        convert(predict, specs, init)


def test_only_a_net_is_written_as_a_netdef():
    with pytest.raises(CompileError, match="only before it is lowered"):
        netdef_bytes(torchdown.run_passes(load(PREDICT, INIT, inputs=["f32[n,80]"])))
