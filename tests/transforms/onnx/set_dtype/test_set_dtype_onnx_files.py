"""`--dtype` on ONNX files of other producers."""

import numpy as np
import pytest
from onnx import TensorProto
from torch import nn

import torchdown
from support import harness
from support.onnx_models import load, parse, run, to_model

RANDOM = np.random.default_rng(0)
X, W = RANDOM.standard_normal((3, 40), np.float32), RANDOM.standard_normal((40, 40), np.float32) / 6

GRAPHS = {
    "local_function": """net (float[3,40] x) => (float[3,40] y) { y = local.Layer <slope = 0.3> (x, w) }
        <domain: "local", opset_import: ["" : 20]>
        Layer <slope> (a, b) => (d) { c = MatMul(a, b) d = LeakyRelu <alpha: float = @slope> (c) }""",
    "custom_op": """net (float[3,40] x) => (float[3,40] y)
        { a = MatMul(x, w) b = com.microsoft.Gelu(a) c = Relu(b) y = Add(c, a) }""",
    "scan": """net (float[3,40] x) => (float[3,40] y) {
        zero = Constant <value = float[1] {0}> () size = Constant <value = int64[1] {40}> ()
        start = Expand(zero, size)
        last, y = Scan <num_scan_inputs = 1,
            body = step (float[40] h, float[40] row) => (float[40] next, float[40] out)
            { a = MatMul(row, w) next = Add(a, h) out = Tanh(next) }> (start, x) }""",
    "optional": """net (float[3,40] x) => (float[3,40] y)
        { a = MatMul(x, w) b = Optional(a) c = OptionalGetElement(b) y = Relu(c) }""",
    "types_of_operands": """net (float[3,40] x) => (float[3,40] y) {
        a = MatMul(x, w) size = Shape(a) zeros = ConstantOfShape(size) eye = EyeLike(a)
        noise = RandomUniformLike <high = 1e-9> (a) two = Constant <value = double {2}> ()
        b = CastLike(two, a) y = Sum(a, zeros, eye, noise, b) }""",
    "quantized": """net (float[3,40] x) => (float[3,40] y) {
        step = Constant <value = float {0.03}> () zero = Constant <value = uint8 {128}> ()
        q = QuantizeLinear(x, step, zero) d = DequantizeLinear(q, step, zero) y = MatMul(d, w) }""",
}


def changed(model, **options):
    return to_model(torchdown.run_passes(load(model, **options)))


@pytest.mark.parametrize(("dtype", "stored"), [("f16", TensorProto.FLOAT16), ("bf16", TensorProto.BFLOAT16)])
@pytest.mark.parametrize("name", GRAPHS)
def test_results_stay_and_weights_shrink(name, dtype, stored):
    model = parse(GRAPHS[name], w=W)
    converted = changed(model, dtype=dtype, keep_io_types=True)
    np.testing.assert_allclose(run(converted, x=X), run(model, x=X), atol=0.02)
    assert [each.data_type for each in converted.graph.initializer if each.dims == [40, 40]] == [stored]


def test_a_sequence_as_input():
    model = parse(
        """net (seq(float[1,40]) x) => (float[?,40] y)
        { a = ConcatFromSequence <axis = 0> (x) y = MatMul(a, w) }""",
        w=W,
    )
    (y,) = run(changed(model, dtype="f16"), x=np.split(X.astype(np.float16), 3))
    np.testing.assert_allclose(y, X @ W, atol=0.01)


def test_f32_does_not_fold_in_f16():
    third = np.full(40, 3, np.float16)
    model = parse("net (float16[3,40] x) => (float16[3,40] y) { a = Reciprocal(w) y = Mul(x, a) }", w=third)
    np.testing.assert_allclose(run(changed(model, dtype="f32"), x=X)[0], X / 3, 1e-6)


def test_defaults():
    def default(value):
        model = parse("net (float[1] x) => (float[1] y) { y = Neg(x) }", x=np.array([value], np.float32))
        return run(changed(model, dtype="f16"))[0].item()

    assert (default(0.5), default(-1e30), default(np.inf)) == (-0.5, 65504, -np.inf)
    with pytest.raises(torchdown.CompileError, match=r"the default of 'x' reaches 1e\+06"):
        default(1e6)


def test_old_opsets():
    model = parse("net (float[3,40] x) => (float[3,40] y) { a = MatMul(x, w) y = Softmax(a) }", 11, w=W)
    np.testing.assert_allclose(
        run(changed(model, dtype="f16"), x=X.astype(np.float16)), run(model, x=X), atol=1e-3
    )
    with pytest.raises(torchdown.CompileError, match="bf16 needs opset 13 or later, and the model has 11"):
        changed(model, dtype="bf16")


def test_a_function_that_calls_itself_is_refused():
    text = """net (float[2] x) => (float[2] y) { y = local.F(x) }
        <domain: "local", opset_import: ["" : 20, "local" : 1]> F (a) => (b) { b = local.F(a) }"""
    with pytest.raises(torchdown.CompileError, match="cannot be inlined"):
        load(parse(text), dtype="f16")


@pytest.mark.parametrize("change", [{"dtype": "f16"}, {"quantize": "int8"}], ids=["dtype", "quantize"])
@pytest.mark.parametrize(("excepted", "floats"), [("1", {"1.0", "1.2"}), ("0.2", {"0.2"})])
def test_a_module_that_is_a_local_function_can_be_excepted(change, excepted, floats):
    blocks = (nn.Sequential(nn.Linear(40, 40), nn.ReLU(), nn.Linear(40, 40)) for _ in range(2))
    archive = harness.save(nn.Sequential(*blocks).eval(), [harness.f32(3, 40)])
    model = harness.convert(archive, ["f32[3,40]"], outline=["Sequential", "Linear"])
    weights = changed(model, **change, except_scopes=[excepted]).graph.initializer
    assert len(model.functions) == 3
    assert {x.name[:3] for x in weights if x.dims == [40, 40] and x.data_type == TensorProto.FLOAT} == floats
