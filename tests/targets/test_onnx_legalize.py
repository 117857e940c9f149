"""Every opset gives what the base opset gives."""

import numpy as np
import pytest
import torch

from support.onnx_graphs import assert_close, build, run, write
from torchdown import CompileError
from torchdown.dialects import onnx
from torchdown.ir import program
from torchdown.support.dtypes import DType

RANDOM = np.random.default_rng(0)


def f32(*shape):
    return RANDOM.normal(size=shape).astype(np.float32)


def integers(dtype, *shape):
    return RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def bitwise(b, x, y):
    return [b.BitwiseAnd(x, y), b.BitwiseOr(x, y), b.BitwiseXor(x, y), b.BitwiseNot(x)]


def scatters(b, x, indices, updates):
    kinds = ("add", "mul", "max", "min")
    rows = b.Gather(indices, [0], axis=1)
    return [b.ScatterElements(x, indices, updates, axis=0, reduction=kind) for kind in kinds] + [
        b.ScatterND(x, rows, updates, reduction=kind) for kind in kinds
    ]


def through_bf16(b, x, flag):
    half = b.cast(x, DType.BF16)
    (chosen,) = b.branch(flag, lambda: [half * 3], lambda: [half])
    total, stacked = b.loop(3, [chosen], lambda _, carried: [carried + half, carried])
    pair = b.SequenceInsert(b.SequenceConstruct(total), half)
    joined = b.ConcatFromSequence(pair, axis=0)
    return [b.cast(y, DType.F32) for y in (stacked, b.SequenceAt(pair, 0), b.refine(joined, (None,)))]


CASES = {
    "activations": (
        lambda b, x: [b.Gelu(x), b.Gelu(x, approximate="tanh"), b.HardSwish(x), b.Mish(x), b.Swish(x)],
        f32(3, 4) * 3,
    ),
    "layer_norm": (
        lambda b, x, w: [*b.several("LayerNormalization", 3, x, w, w, axis=1), b.LayerNormalization(x, w)],
        f32(2, 3, 4),
        f32(4),
    ),
    "reductions": (
        lambda b, x: [
            b.ReduceMean(x, [-1, 0], keepdims=0),
            b.ReduceL2(x),
            b.ReduceLogSumExp(x * 100, [1], keepdims=0),
            b.ReduceMax(x > 0, [1]),
            b.ReduceMin(x, noop_with_empty_axes=1),
        ],
        f32(2, 3, 4),
    ),
    "split": (lambda b, x: b.several("Split", 3, x, axis=1, num_outputs=3), f32(2, 8)),
    "shape": (lambda b, x: [b.Shape(x, start=1), b.Shape(x, start=-3, end=-1)], f32(2, 3, 4)),
    "reshape": (lambda b, x, like: b.Reshape(x, b.Shape(like), allowzero=1), f32(6, 2), f32(2, 3, 2)),
    "reshape_empty": (lambda b, x, like: b.Reshape(x, b.Shape(like), allowzero=1), f32(4, 0), f32(0, 3, 0)),
    "pad": (
        lambda b, x: [
            b.Pad(x, [1, 0, 2, 3], 7.0, [-1, 0]),
            b.Pad(x, [0, 1, 2, 0, 3, 1], mode="wrap"),
            b.Pad(x, [2, 1], None, [1], mode="wrap"),
        ],
        f32(2, 3, 4),
    ),
    "trilu": (lambda b, x: [b.Trilu(x), b.Trilu(x, -1, upper=0), b.Trilu(x > 0, 2)], f32(2, 3, 4)),
    **{
        f"bitwise_{dtype}": (bitwise, integers(dtype, 3, 4), integers(dtype, 4))
        for dtype in ("int64", "int32", "uint8")
    },
    "cast_like": (lambda b, x, like: b.CastLike(x, like), f32(3) * 9, integers("int32", 2)),
    "scatter": (scatters, f32(3, 2), np.array([[0, 1], [0, -1], [2, 2], [0, 1]]), f32(4, 2)),
    "scatter_nothing": (scatters, f32(3, 2), np.zeros((0, 2), np.int64), f32(0, 2)),
    "col2im": (
        lambda b, x: b.Col2Im(x, [4, 5], [2, 2], pads=[1, 0, 1, 0], strides=[2, 1], dilations=[1, 2]),
        f32(2, 12, 9),
    ),
    "pool": (lambda b, x: b.AveragePool(x, kernel_shape=[2], dilations=[1]), f32(2, 3, 4)),
    "resize": (
        lambda b, x: b.Resize(x, None, None, [1, 1, 5, 7], mode="linear", antialias=0),
        f32(1, 1, 3, 4),
    ),
    "bf16": (through_bf16, f32(5), np.array(True)),
}
STATIC_CASES = {
    "dft": (
        lambda b, real, pairs: [
            b.DFT(real, None, 1, onesided=1),
            b.DFT(pairs, None, 2),
            b.DFT(pairs, 4, 1, inverse=1),
        ],
        f32(2, 6, 1),
        f32(2, 3, 5, 2),
    ),
}


@pytest.mark.parametrize("name", [*CASES, *STATIC_CASES])
def test_opsets_agree(name):
    function, *arrays = (CASES | STATIC_CASES)[name]
    want = run(write(build(function, *arrays)), *arrays)
    for opset in (13, 14, 16, 17, 18, 19, 22, program.NEWEST_OPSET):
        for dims in ("static", "unknown") if name in CASES and opset == 13 else ("static",):
            model = write(build(function, *arrays, dims=dims, opset=opset))
            assert [(entry.domain, entry.version) for entry in model.opset_import] == [("", opset)]
            assert_close(run(model, *arrays), want)


@pytest.mark.parametrize("name", ["reductions", "split", "dft"])
@pytest.mark.parametrize(("source", "target"), [(13, 20), (17, 23), (24, 13)])
def test_a_module_with_its_own_opset_is_converted(name, source, target):
    function, *arrays = (CASES | STATIC_CASES)[name]
    module = build(function, *arrays, opset=source)
    want = run(write(module), *arrays)
    program.put(module, program.TARGET_OPSET, target)
    assert_close(run(write(module), *arrays), want)
    assert onnx.opset_of(module) == target


@pytest.mark.parametrize(("mode", "count"), [("linear", 2), ("nearest", 2), ("cubic", 2), ("linear", 3)])
@pytest.mark.parametrize("opset", [13, 16])
def test_grid_sample(mode, count, opset):
    x, grid = f32(2, 3, *[4, 5, 1][:count]), f32(2, *[3] * count, count) * 2
    ways = [(padding, aligned) for padding in ("zeros", "border", "reflection") for aligned in (False, True)]

    def sample(b, *inputs):
        return [b.GridSample(*inputs, mode=mode, padding_mode=p, align_corners=a) for p, a in ways]

    spelled = mode if mode == "nearest" else f"bi{mode}"
    want = [
        torch.nn.functional.grid_sample(torch.tensor(x), torch.tensor(grid), spelled, *way) for way in ways
    ]
    got = run(write(build(sample, x, grid, dims="unknown", opset=opset)), x, grid)
    assert_close(got, [y.numpy() for y in want])


@pytest.mark.parametrize(
    ("function", "needed"),
    [
        (lambda b, x: b.AveragePool(x, kernel_shape=[2, 2], dilations=[2, 2]), 19),
        (lambda b, x: b.Resize(x, None, None, [1, 1, 2, 2], mode="linear", antialias=1), 18),
        (lambda b, x: b.refine(b.ReduceMax(x, b.cast(b.Reshape(x, [-1]), DType.I64)), (None,) * 4), 18),
        (lambda b, x: b.CumProd(x, 0), 26),
    ],
)
def test_refusal_names_the_opset(function, needed):
    x = f32(1, 1, 4, 4)
    with pytest.raises(CompileError, match=f"needs opset {needed} or later"):
        write(build(function, x, opset=13))
    write(build(function, x, opset=needed))


def test_random_numbers_where_their_kernels_are_missing():
    def draw(b, x):
        return [b.RandomUniformLike(x, low=1, high=3), b.RandomUniformLike(x), b.RandomNormalLike(x, scale=2)]

    x = f32(20000)
    wide, plain, normal = run(write(build(draw, x, opset=22)), x)
    assert wide.min() >= 1 and plain.max() < 1
    assert abs(np.corrcoef(wide, plain)[0, 1]) < 0.06
    assert_close(
        [np.array([wide.mean(), plain.std(), normal.std() / 2])], [np.float32([2, 12**-0.5, 1])], 0.04
    )
