"""Element types that ONNX Runtime has no kernel for give what PyTorch or NumPy give."""

import runpy
import warnings
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn import functional

from support.onnx_graphs import assert_close, build, op_types, run, write
from torchdown import CompileError
from torchdown.dialects import onnx
from torchdown.ir import program
from torchdown.support.diagnostics import ConversionWarning
from torchdown.support.dtypes import DType

RANDOM = np.random.default_rng(0)


def computed(function, *arrays, opset=None):
    """The results, which must come without a warning."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", ConversionWarning)
        return run(write(build(function, *arrays, opset=opset)), *arrays)


def test_the_table_is_up_to_date():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "dump_kernels.py"))
    assert script["TABLE"].read_text() == script["table"]()


INTEGER_OPS = [
    (lambda b, x, y: x + y, np.add),
    (lambda b, x, y: x * y, np.multiply),
    (lambda b, x, y: b.Max(x, y), np.maximum),
    (lambda b, x, y: b.Min(x, y), np.minimum),
    (lambda b, x, y: x < y, np.less),
    (lambda b, x, y: b.Where(x > y, y, x), np.minimum),
    (lambda b, x, y: b.Abs(x), lambda x, y: np.abs(x)),
    (lambda b, x, y: b.Relu(x), lambda x, y: np.maximum(x, x.dtype.type(0))),
    (lambda b, x, y: b.Floor(x), lambda x, y: x),
    (lambda b, x, y: b.IsNaN(x), lambda x, y: np.isnan(x)),
    (lambda b, x, y: b.Gemm(x, y, x, transB=1), lambda x, y: x @ y.T + x),
    (lambda b, x, y: b.CumSum(x, 1), lambda x, y: x.cumsum(1, x.dtype)),
    (lambda b, x, y: b.ReduceMax(x, [1], keepdims=0), lambda x, y: x.max(1)),
    (lambda b, x, y: b.ArgMin(x, axis=1, keepdims=0), lambda x, y: x.argmin(1)),
    (lambda b, x, y: b.NonZero(x), lambda x, y: np.array(x.nonzero())),
    (lambda b, x, y: b.Trilu(x), lambda x, y: np.triu(x)),
    (lambda b, x, y: b.Pad(x, [1, 1, 1, 1]), lambda x, y: np.pad(x, 1)),
    (lambda b, x, y: b.Unique(x), lambda x, y: np.unique(x)),
    (lambda b, x, y: b.EyeLike(x), lambda x, y: np.eye(4, dtype=x.dtype)),
    (
        lambda b, x, y: b.ScatterND(x, [[0], [1], [2], [3]], y, reduction="add"),
        np.add,
    ),
]


@pytest.mark.parametrize("opset", [13, 20])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int8", "int16", "int32", "int64"])
def test_integers_wrap_and_keep_their_digits(dtype, opset):
    low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    x, y = RANDOM.integers(low, high, (2, 4, 4), dtype, endpoint=True)
    got = computed(lambda b, x, y: [op(b, x, y) for op, _ in INTEGER_OPS], x, y, opset=opset)
    assert_close(got, [expected(x, y) for _, expected in INTEGER_OPS])


F64_OPS = {
    **{
        name: getattr(torch, name.lower())
        for name in ["Tan", "Sinh", "Cosh", "Asin", "Acos", "Atan", "Asinh", "Acosh", "Atanh", "Erf"]
    },
    **{
        name: getattr(functional, name.lower())
        for name in ["Elu", "Celu", "Softsign", "HardSwish", "Mish", "Gelu"]
    },
    "Sigmoid": torch.sigmoid,
    "Mean": lambda x: x,
    "ThresholdedRelu": lambda x: torch.where(x > 1, x, 0),
    "Softplus": lambda x: torch.logaddexp(x, torch.zeros_like(x)),
}


@pytest.mark.parametrize("op_type", F64_OPS)
def test_f64_keeps_its_precision(op_type):
    sizes = [0, 1e-200, 1e-9, 0.3, 1 - 1e-12, 1, 1 + 1e-12, 2.5, 5.9, 40, 700]
    x = np.array([*sizes, *np.negative(sizes), np.nan])
    if op_type not in ("Tan", "Softsign", "HardSwish", "Mish", "Gelu"):
        x = np.append(x, [1e300, -1e300, np.inf, -np.inf])
    (got,) = computed(lambda b, x: b.one(op_type, x), x)
    floor = 1e-13 if op_type == "Gelu" else 1e-300  # It takes 1 + erf(x), as PyTorch does.
    np.testing.assert_allclose(got, F64_OPS[op_type](torch.from_numpy(x)), rtol=1e-12, atol=floor)


@pytest.mark.parametrize("dtype", ["float64", "int64"])
def test_convolution_is_exact(dtype):
    x, weight, bias = (
        RANDOM.normal(0, 2**28, shape).astype(dtype) for shape in [(2, 4, 7, 6), (6, 2, 3, 2), 6]
    )
    got = computed(
        lambda b, *inputs: b.Conv(*inputs, group=2, strides=[2, 1], dilations=[1, 2], pads=[1, 2, 1, 2]),
        *(x, weight, bias),
    )
    pairs = zip(torch.tensor(x).chunk(2, 1), torch.tensor(weight).chunk(2), torch.tensor(bias).chunk(2))
    want = torch.cat([functional.conv2d(*group, (2, 1), (1, 2), (1, 2)) for group in pairs], 1)
    assert_close(got, [want.numpy()], 1e-12)


@pytest.mark.parametrize("mode", ["DCR", "CRD"])
def test_depth_to_space_of_i64(mode):
    def function(b, x):
        return b.DepthToSpace(x, blocksize=2, mode=mode)

    x = np.arange(48).reshape(1, 8, 2, 3)
    assert_close(computed(function, x), [computed(function, x.astype(np.float32))[0].astype(np.int64)])


def test_f64_is_never_computed_in_f32():
    with pytest.raises(CompileError, match="exactly in f64"):
        write(build(lambda b, x: b.Det(x), np.eye(2)))


def test_i64_is_never_computed_in_floats():
    with pytest.raises(CompileError, match="exactly in i64"):
        write(build(lambda b, x: b.Det(x), np.eye(2, dtype=np.int64)))


@pytest.mark.parametrize("opset", [13, 20])
def test_bf16_rounds_after_each_op(opset):
    def function(b, x):
        half = b.cast(x, DType.BF16)
        return b.cast(b.Gelu(b.MatMul(half, half) + b.full([4], 0.1, DType.BF16)), DType.F32)

    x = RANDOM.normal(size=(4, 4)).astype(np.float32)
    half = torch.tensor(x).bfloat16()
    want = functional.gelu((half @ half + torch.full([4], 0.1).bfloat16()).float()).bfloat16().float()
    assert_close(computed(function, x, opset=opset), [want.numpy()])


def test_f16_stays_but_is_rounded_before_a_decision():
    x, big = np.float32([0.1]), np.float16([2048])
    assert op_types(write(build(lambda b, big: b.Exp(big + big), big))) == ["Add", "Exp"]
    got = computed(
        lambda b, x, big: [
            b.Equal(b.cast(x, DType.F16), 0.1),
            b.Equal(big + 1, big),
            b.cast(big + 1, DType.I64),
        ],
        *(x, big),
    )
    assert [y.item() for y in got] == [True, True, 2048]


def normalized(b, x, power=2, keepdims=1):
    centered = x - b.ReduceMean(x, [-1], keepdims=keepdims)
    variance = b.ReduceMean(b.Pow(centered, power), [-1], keepdims=keepdims)
    return centered / b.Sqrt(variance + 1e-5) * b.constant([1.0, 2, 3, 4]) + b.constant([1.0, 0, 0, 1])


@pytest.mark.parametrize(
    ("dtype", "function"),
    [
        ("float32", lambda b, x: b.MatMul(b.Transpose(x) * 2, b.Gather(x, 0))),
        ("int64", lambda b, x: b.Div(1, x) * (x + 9)),
        ("float32", lambda b, x: b.Div([[[1]]], x) * b.Exp(x)),
        ("float64", lambda b, x: b.Clip(b.Relu(x - 3), -2, 1)),
        ("float32", lambda b, x: normalized(b, x, power=4)),
        ("float32", lambda b, x: normalized(b, x, keepdims=0)),
    ],
)
def test_the_optimiser_of_the_runtime_keeps_results(dtype, function):
    x = RANDOM.uniform(1, 6, (4, 4)).astype(dtype)
    module = build(lambda b, x: -function(b, x), x)
    as_built = build(lambda b, x: -function(b, x), x)
    program.put(as_built, onnx.IR_VERSION, 9)  # Legalisation leaves such a module alone.
    assert_close(run(write(module), x), run(write(as_built), x, optimize=False))
