"""`--quantize`: how far the results are from PyTorch's, what is stored, and what ONNX Runtime runs."""

import io
import math
import random
from collections import Counter

import numpy as np
import onnx
import pytest
import torch
import torch.nn.functional as F
from torch import nn

import torchdown
from support import onnx_models
from support.harness import convert, f32, i64, leaves, run, save, specs_of
from support.quantized_programs import optimised
from torchdown import CompileError

# The error of each, relative to the result. Rounding normal weights alone gives 0.008, 0.006 and 0.08.
WAYS = {("int8", 13): 0.025, ("int8", 21): 0.02, ("int4", 21): 0.18}
INT4 = {"quantize": "int4", "opset": 21}


class Formula(nn.Module):
    def __init__(self, formula, *shape):
        super().__init__()
        self.formula, self.weight = formula, nn.Parameter(f32(*shape))

    def forward(self, *args):
        return self.formula(self.weight, *args)


class Tied(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.mix, self.head = (
            nn.Embedding(51, 40),
            nn.Linear(40, 40),
            nn.Linear(40, 51, bias=False),
        )
        self.head.weight = self.embed.weight

    def forward(self, ids):
        return self.head(self.mix(self.embed(ids)))


class InLoop(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(40, 40)

    def forward(self, x):
        for _ in range(x.size(0)):
            x = self.layer(x)
        return x


def ids(*shape):
    return i64(*shape, low=0, high=51)


def error(converted, model, args):
    with torch.no_grad():
        (got, *_), (want, *_) = run(converted, args), leaves(model(*args))
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    got, want = got.astype(np.float64), want.astype(np.float64)
    return np.linalg.norm(got - want) / np.linalg.norm(want)


def stored(converted):
    """The element types of the large matrices, largest first."""
    large = [x for x in converted.graph.initializer if math.prod(x.dims) > 256]
    large = [x for x in large if len(x.dims) > 1 and not any(word in x.name for word in ("bias", "scales"))]
    large.sort(key=lambda x: -math.prod(x.dims))
    return [onnx.TensorProto.DataType.Name(x.data_type) for x in large]


def kernels(converted):
    return Counter(optimised(converted))


# The model, its arguments, and how many integer products are to run.
LAYERS = {
    "linear": lambda: (nn.Linear(64, 24), [f32(5, 64)], 1),
    "linear_of_odd_sizes": lambda: (nn.Linear(45, 23), [f32(2, 3, 45)], 1),
    "linear_of_a_vector": lambda: (nn.Linear(64, 24, bias=False), [f32(64)], 1),
    "relu": lambda: (nn.Sequential(nn.Linear(64, 24), nn.ReLU()), [f32(5, 64)], 1),
    "relu_of_a_batch": lambda: (nn.Sequential(nn.Linear(64, 24), nn.ReLU()), [f32(2, 5, 64)], 1),
    "clamp": lambda: (Formula(lambda w, x: (x @ w).clamp(-9, 12), 40, 40), [f32(2, 5, 40)], 1),
    "wide_product": lambda: (Formula(lambda w, x: x @ w.float(), 40, 40).half(), [1e6 * f32(5, 40)], 1),
    "residual": lambda: (Formula(lambda w, x: x @ w + x, 40, 40), [f32(5, 40)], 1),
    "matrix_as_bias": lambda: (Formula(lambda w, x: torch.addmm(x, x, w.t()), 40, 40), [f32(5, 40)], 1),
    "scaled": lambda: (
        Formula(lambda w, x: torch.addmm(x, x, w, alpha=3, beta=0.5), 40, 40),
        [f32(5, 40)],
        0,
    ),
    "weight_on_the_left": lambda: (Formula(lambda w, x: w @ x, 24, 45), [f32(2, 45, 3)], 0),
    "transposed_on_the_left": lambda: (Formula(lambda w, x: w.t() @ x, 45, 24), [f32(45, 3)], 0),
    "experts": lambda: (Formula(lambda w, x: x @ w, 3, 40, 9), [f32(3, 5, 40)], 0),
    "einsum": lambda: (
        Formula(lambda w, x: torch.einsum("oij,bi,bj->bo", w, x, x), 9, 40, 40),
        [f32(5, 40)],
        0,
    ),
    "used_twice": lambda: (Formula(lambda w, x: (x @ w).relu() @ w.t(), 40, 36), [f32(5, 40)], 0),
    "also_read_otherwise": lambda: (
        Formula(lambda w, x: x @ w + (w * x[0]).sum(1), 40, 40),
        [f32(2, 5, 40)[:, 0]],
        None,
    ),
    "conv": lambda: (nn.Sequential(nn.Conv2d(6, 16, 3), nn.BatchNorm2d(16)), [f32(2, 6, 7, 7)], 0),
    "grouped_conv": lambda: (nn.Conv1d(24, 16, 3, groups=2), [f32(2, 24, 7)], 0),
    "transposed_conv": lambda: (nn.ConvTranspose2d(40, 4, 2), [f32(2, 40, 3, 3)], 0),
    "lstm": lambda: (nn.LSTM(40, 32, bidirectional=True), [f32(5, 2, 40)], 0),
    "embedding": lambda: (nn.Embedding(51, 45), [ids(3, 4)], 0),
    "bag": lambda: (nn.EmbeddingBag(51, 45), [ids(3, 4)], 0),
    "tied": lambda: (Tied(), [ids(3, 4)], 2),
    "f16": lambda: (Tied().half(), [ids(3, 4)], 2),
    "f64": lambda: (Tied().double(), [ids(3, 4)], 0),
}


@pytest.mark.parametrize("name", LAYERS)
def test_layers(name):
    torch.manual_seed(0)
    model, args, products = LAYERS[name]()
    archive = save(model.eval(), args)
    for (kind, opset), bound in WAYS.items():
        converted = convert(archive, specs_of(args), quantize=kind, opset=opset)
        assert 0 < error(converted, model, args) < bound
        assert set(stored(converted)) == {"INT8" if kind == "int8" else "UINT4"}
        ran = kernels(converted)
        assert products is None or (ran["MatMulNBits"], ran["DequantizeLinear"]) == (products, 0)


def test_random_layers_at_other_sizes():
    draw = random.Random(0)
    for _ in range(12):
        torch.manual_seed(draw.randrange(1000))
        first, second, third = (draw.randint(17, 100) for _ in range(3))
        model = nn.Sequential(nn.Embedding(51, first), nn.Linear(first, second, draw.random() < 0.5))
        model.append(nn.Linear(second, third, bias=False))
        for layer in model:  # Channels of very different sizes show a scale that is applied to the wrong one.
            layer.weight.data *= 2 ** f32(len(layer.weight), 1) * 2 ** (f32(layer.weight.shape[1]) / 2)
        (kind, opset), bound = draw.choice(list(WAYS.items()))
        via, opset = draw.choice(["trace", "script"]), draw.choice([opset, 22, 25, 28])
        converted = convert(save(model, [ids(2, 3)], via), ["i64[n,t]"], quantize=kind, opset=opset)
        assert error(converted, model, [ids(7, 9)]) < 2 * bound
        assert run(converted, [ids(0, 3)])[0].shape == (0, 3, third)


def test_a_convolution_keeps_its_fast_kernel():
    archive = save(nn.Conv2d(16, 16, 3), [f32(1, 16, 8, 8)])
    assert kernels(convert(archive, **INT4)) == kernels(convert(archive))


def test_an_embedding_is_not_restored_whole():
    converted = convert(save(nn.Embedding(51, 64), [ids(3)]), **INT4)
    assert optimised(converted).index("Gather") < optimised(converted).index("Sub")


def test_short_sums_keep_eight_bits():
    assert stored(convert(save(nn.Conv2d(32, 32, 3, groups=32), [f32(1, 32, 5, 5)]), **INT4)) == ["INT8"]


def test_a_product_in_a_loop():
    model = InLoop()
    converted = convert(save(model, via="script"), ["f32[n,40]"], quantize="int8")
    assert stored(converted) == ["INT8"]
    assert error(converted, model, [f32(3, 40)]) < 0.02


@pytest.mark.parametrize("via", ["trace", "export"])
def test_tied_weights_stay_tied(via):
    archive = save(Tied(), [ids(3, 4)], via)
    assert stored(convert(archive, **INT4)) == ["UINT4", "UINT4"]
    for scope in ("embed", "head"):
        assert stored(convert(archive, **INT4, except_scopes=[scope])) == ["FLOAT", "UINT4"]
    assert stored(convert(archive, **INT4, except_scopes=["m*"])) == ["UINT4", "FLOAT"]


def test_frozen_weights_stay_tied():
    torch.jit.save(torch.jit.freeze(torch.jit.trace(Tied().eval(), ids(3, 4))), archive := io.BytesIO())
    assert stored(convert(archive.getvalue(), ["i64[n,t]"], **INT4)) == ["UINT4", "UINT4"]


def test_a_mistyped_exception_is_refused():
    with pytest.raises(CompileError, match="cannot except 'heda'.* did you mean head"):
        convert(save(Tied(), [ids(3, 4)]), quantize="int8", except_scopes=["heda"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"quantize": "int2"}, "quantize must be int8 or int4, not 'int2'"),
        ({"quantize": "int4"}, "int4 weights need opset 21 or later, and this is 20; pass --opset 21"),
        ({"except_scopes": ["head"]}, "--except needs --dtype or --quantize"),
        ({"quantize": "int8", "keep_io_types": True}, "--keep-io-types needs --dtype"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(CompileError, match=message):
        convert(save(nn.Linear(40, 40), [f32(2, 40)]), **options)


@pytest.mark.parametrize("odd", [-math.inf, math.nan, -3e38])
def test_a_table_that_no_scale_can_hold_stays(odd):
    model = nn.Embedding(51, 40)
    model.weight.data[3, 4] = odd
    converted = convert(save(model, [torch.arange(51)]), quantize="int8")
    np.testing.assert_array_equal(run(converted, [torch.arange(51)])[0], model.weight.detach())


def test_a_table_of_few_rows_stays():
    model, args = nn.Embedding(2, 300), [torch.arange(2)]
    with pytest.warns(torchdown.ConversionWarning, match="no float weights"):
        assert error(convert(save(model, args), quantize="int8"), model, args) == 0


@pytest.mark.filterwarnings("ignore:.*no float weights")
@pytest.mark.parametrize("options", [INT4, INT4 | {"dtype": "f16"}, {"dtype": "f16", "except_scopes": ["2"]}])
def test_converting_the_result_again_keeps_its_weights(options):
    def weights(converted):
        return sorted((x.data_type, x.raw_data) for x in converted.graph.initializer if x.dims[1:])

    model = nn.Sequential(nn.Embedding(200, 64), nn.Conv1d(64, 48, 1), nn.Linear(64, 3))
    first = convert(save(model, [ids(2, 64)]), **options)
    for again in ({}, options | {"opset": None}):
        assert weights(convert(first.SerializeToString(), **again)) == weights(first)
    if "quantize" in options:
        assert convert(first.SerializeToString(), dtype="f32").ByteSize() < 1.2 * first.ByteSize()


def test_rotary_tables_and_formulas_stay():
    class Rotary(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("cos", f32(51, 40).cos())

        def forward(self, x, positions):
            return F.interpolate(
                x * self.cos[positions].unsqueeze(1), (33, 29), mode="bicubic", antialias=True
            )

    archive = save(Rotary(), [f32(1, 2, 36, 40), ids(1, 36)])
    with pytest.warns(torchdown.ConversionWarning, match="no float weights"):
        assert convert(archive, quantize="int8").graph == convert(archive).graph


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_with_another_float_type(dtype):
    model, args = Tied(), [ids(3, 4)]
    converted = convert(save(model, args), **INT4, dtype=dtype, keep_io_types=True)
    assert stored(converted) == ["UINT4", "UINT4"]
    assert error(converted, model, args) < WAYS["int4", 21]
    assert kernels(converted)["MatMulNBits"] == 2


@pytest.mark.parametrize("opset", [11, 17, 21])
def test_an_onnx_file(opset):
    weight, x = f32(64, 48).numpy(), f32(5, 48).numpy()
    text = "net (float[n,48] x) => (float[n,64] y) { y = Gemm<transB = 1>(x, w) }"
    source = onnx_models.parse(text, opset, w=weight)
    converted = convert(source.SerializeToString(), quantize="int8")
    assert stored(converted) == ["INT8"]
    assert np.linalg.norm(onnx_models.run(converted, x=x)[0] - x @ weight.T) < 0.02 * np.linalg.norm(
        x @ weight.T
    )


def test_the_advice_for_an_old_onnx_file_works():
    source = onnx_models.weighted()
    with pytest.raises(
        CompileError, match="raise that first with torchdown-opt -p 'onnx-legalize{opset=21}'"
    ):
        convert(source.SerializeToString(), quantize="int4")
    raised = onnx_models.to_bytes(torchdown.run_passes(onnx_models.load(source), "onnx-legalize{opset=21}"))
    assert stored(convert(raised, quantize="int4"))[0] == "UINT4"


def test_text_resumes_to_the_same_file(tmp_path):
    (path := tmp_path / "tied.pt").write_bytes(save(Tied(), [ids(3, 4)]))
    module, steps = torchdown.load(path, **INT4, except_scopes=["mix"]), []

    def keep(step):
        steps.append(tmp_path / f"{len(steps)}-{step.name}.mlir")
        torchdown.save(module, steps[-1])

    wanted = onnx_models.to_bytes(torchdown.run_passes(module, after=keep))
    at = next(position for position, step in enumerate(steps) if "onnx-quantize" in step.name)
    for step in (steps[0], *steps[at - 1 :]):
        torchdown.convert(step, output := io.BytesIO())
        assert output.getvalue() == wanted, step.name
