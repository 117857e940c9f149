"""Only shapes that hold for every input are folded on, or declared, whatever an ONNX file says."""

import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

import torchdown
from support.onnx_models import dims, load, parse, run, to_bytes, to_model
from support.onnx_node_cases import assert_declared, assert_same, in_runtime
from support.onnx_single_ops import DRAWS, single_op
from torchdown.dialects.onnx.builder import Facts
from torchdown.ir import program
from torchdown.ir.sizes import Expr, evaluate
from torchdown.ir.text import to_text

SAMPLES = int(os.environ.get("SAMPLES", "8"))


def converted(model, specs=None):
    return to_model(torchdown.run_passes(load(model, specs)))


def agrees(model, specs=None, **feeds):
    """The result is optimised by ONNX Runtime as well, and the original is not."""
    feeds = {
        name: np.ones(x, np.float32) if isinstance(x, tuple) else np.array(x) for name, x in feeds.items()
    }
    result = converted(model, specs)
    found = run(result, **feeds)
    assert_same(found, in_runtime(model.SerializeToString(), feeds), (1e-5, 1e-6))
    assert_declared(result, feeds, found)
    return result


def op_types(model):
    return [node.op_type for node in model.graph.node]


def check_single_op(op_type, seed):
    """False if ONNX Runtime rejects the sample."""
    model, feeds = single_op(op_type, seed)
    try:
        results = in_runtime(model.SerializeToString(), feeds)
    except Exception:
        return False
    symbols = {f"{name}_{axis}": size for name, x in feeds.items() for axis, size in enumerate(x.shape)}
    specs = [f"{name}:f32[{','.join(map(str, x.shape))}]" for name, x in feeds.items()]
    for given in (None, specs):
        returned = program.main_function(load(model, given)).body.block.last_op.operands
        for value, result in zip(returned, results):
            shape = (facts := Facts.of_type(value.type)) and facts.shape
            for each in [] if shape is None else result if isinstance(result, list) else [result]:
                for size, found in zip(shape, each.shape, strict=True):
                    size = evaluate(size.text, symbols) if isinstance(size, Expr) else size
                    assert size in (None, found), (op_type, seed, shape)
    if isinstance(results[0], np.ndarray):
        model.graph.node.append(helper.make_node("Shape", ["y0"], ["sizes"]))
        del model.graph.output[:]
        model.graph.output.append(helper.make_tensor_value_info("sizes", onnx.TensorProto.INT64, [None]))
        optimised = onnx.load_from_string(to_bytes(torchdown.run_passes(load(model, specs))))
        assert in_runtime(optimised.SerializeToString(), feeds)[0].tolist() == [*results[0].shape], seed
    return True


def test_derived_shapes_are_those_of_the_runtime():
    """The long form is SAMPLES=500."""
    ran = {op_type: sum(check_single_op(op_type, seed) for seed in range(SAMPLES)) for op_type in DRAWS}
    assert all(ran.values()) and sum(ran.values()) > 0.7 * SAMPLES * len(ran)


TWO_LENGTHS = """g (float[seq] a, float[seq] b) => (int64[1] y, float[seq] z, float[seq] both) {
    m = Shape(a)  n = Shape(b)  y = Sub(m, n)  z = Neg(b)  both = Concat<axis=0>(a, b) }"""


@pytest.mark.parametrize(
    ("specs", "written"),
    [
        (None, ["seq", "seq"]),
        (["a:f32[3]"], [3, "seq"]),
        (["a:f32[3]", "b:f32[7]"], [3, 7]),
        (["a:f32[seq_2]"], ["seq_2", "seq"]),
        (["b:f32[seq]"], ["seq", "seq"]),
    ],
)
def test_one_name_for_two_axes_proves_nothing(specs, written):
    graph = agrees(parse(TWO_LENGTHS), specs, a=(3,), b=(7,)).graph
    assert [dims(port)[0] for port in graph.input] == written
    assert dims(graph.output[1]) == written[1:]


@pytest.mark.parametrize("trips", [0, 2])
def test_released_text_is_believed_no_more_than_its_file(trips):
    result = converted((Path(__file__).parents[2] / "stored/onnx_declared_shapes.mlir").read_text())
    a, b, x = (np.ones(size, np.float32) for size in (3, 7, 5))
    *counts, stacked = run(result, a=a, b=b, xs=[x], n=np.array(trips))
    assert [each.item() for each in counts] == [-4, 5, 7] and stacked.shape == (trips, 3)
    assert [dims(port) for port in result.graph.input[:2]] == [["seq"], ["seq"]]


def test_text_keeps_what_the_specs_state():
    assert "Sub" not in op_types(converted(to_text(load(parse(TWO_LENGTHS), ["f32[n]", "f32[n]"]))))


def test_one_name_in_the_specs_does():
    assert "Sub" not in op_types(agrees(parse(TWO_LENGTHS), ["f32[n]", "f32[n]"], a=(3,), b=(3,)))


@pytest.mark.parametrize(
    ("node", "shape", "wanted"),
    [
        ("MaxPool<kernel_shape=[2,2], strides=[2,2], pads=[1,1,1,1], ceil_mode=1>(x)", (5, 6), [3, 4]),
        ("Resize(x, , scales)", (10, 30), [7, 39]),
        ('Einsum<equation="abcd,d->abcd">(x, scales)', (2, 1), [2, 4]),
    ],
)
def test_sizes_that_onnx_infers_wrongly(node, shape, wanted):
    model = parse(
        f"""g (float[1,1,h,w] x) => (float[1,1,a,b] p, float[1,1,a,b] y, int64[4] sizes) {{
            p = {node}  y = Add(p, table)  sizes = Shape(p) }}""",
        opset=17,
        scales=np.float32([1, 1, 0.7, 1.3]),
        table=np.ones(wanted, np.float32),
    )
    result = agrees(model, [f"f32[1,1,{shape[0]},{shape[1]}]"], x=(1, 1, *shape))
    assert dims(result.graph.output[0]) == [1, 1, *wanted]


def test_a_loop_keeps_only_the_sizes_that_it_does_not_change():
    model = parse("""g (float[1,2] a, int64 n) => (int64[2] k, float[1,2] r) <int64[2] z = {0, 0}> {
        r, k = Loop(n, , a, z) <body = b (int64 i, bool c, float[1,2] v, int64[2] t) =>
            (bool d, float[?,2] w, int64[2] u) {
            d = Identity(c)  w = Concat<axis=0>(v, a)  s = Shape(v)  u = Add(t, s) }> }""")
    result, feeds = converted(model), {"a": np.ones((1, 2), np.float32), "n": np.array(3)}
    assert run(result, **feeds)[0].tolist() == [6, 6]
    assert dims(result.graph.output[1]) == [None, 2]


@pytest.mark.parametrize("step", ["Neg", "com.microsoft.Gelu"])
@pytest.mark.parametrize("trips", [0, 2])
def test_what_is_stacked_over_no_trips_has_the_declared_shape(step, trips):
    model = parse(f"""g (float[m] a, int64 n) => (float[t,3] y) {{
        y = Loop(n, "") <body = b (int64 i, bool c) => (bool d, float[3] w) {{
            d = Identity(c)  w = {step}(a) }}> }}""")
    agrees(model, a=(3,), n=trips)
    agrees(model, ["f32[3]"], a=(3,), n=trips)


@pytest.mark.parametrize(
    "text",
    [
        "g (float[n] x) => (int64[1] y) <float[2] p> { p = com.microsoft.Gelu(x)  y = Shape(p) }",
        "g (float[n] x) => (int64[1] y, int64[1,2] p) { p = NonZero(x)  y = Shape<start=1>(p) }",
        "g (float[n] x) => (float[2] y) { y = com.microsoft.Gelu(x) }",
        "g (float[n] x) => (float[n] y, int64[k,k] z) { y = Concat<axis=0>(x, x)  z = NonZero(x) }",
        "g (float[n] x) => (int64 y) <float[?,?] p> { p = Squeeze(x)  s = Shape(p)  y = Size(s) }",
    ],
)
def test_stale_declarations_are_neither_folded_nor_repeated(text):
    agrees(parse(text), x=(5,))


def test_a_sequence_keeps_its_declaration_which_no_runtime_checks():
    model = parse("""g (seq(float[2]) xs) => (int64 y) <int64 first = {0}> {
        x = SequenceAt(xs, first)  y = Size(x) }""")
    result = converted(model)
    assert result.graph.input == model.graph.input
    assert run(result, xs=[np.ones(5, np.float32)]) == [5]


def test_shapes_are_derived_through_functions_scans_and_quantized_weights():
    model = parse(
        """g (float[n,3] x, float[4] first) => (float[a,b] y, float[c] last) {
            w = DequantizeLinear(packed, scale)  p = local.Project(x, w)
            last, y = Scan(first, p) <num_scan_inputs=1, body = b (float[?] s, float[?] row) =>
                (float[?] t, float[?] u) { t = Add(s, row)  u = Neg(t) }> }
        <domain: "local", opset_import: ["" : 21]> Project (x, w) => (y) { y = MatMul(x, w) }""",
        opset=21,
        scale=np.array(0.5, np.float32),
    )
    model.graph.initializer.append(helper.make_tensor("packed", onnx.TensorProto.INT4, [3, 4], [1] * 12))
    assert [*map(dims, agrees(model, x=(2, 3), first=(4,)).graph.output)] == [["n", 4], [4]]
