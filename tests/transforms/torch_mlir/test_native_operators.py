"""The operators that IREE is trusted with, and the rules for the others, give PyTorch's values.

Starting the compiler is what costs, so each test has many results.
"""

import math

import torch
import torch.nn.functional as F

from support.harness import bools, f32, i64
from support.native import check

SIZES = [0, 1e-8, 0.3, 0.5, 1, 1.5, 2, 2.5, 3, 7.7, 100, 12345.6, 8388609, math.inf]
EDGES = torch.tensor([*SIZES, *(-1.0 * size for size in SIZES), math.nan])
INTEGERS = torch.tensor([1, -1, 2, -2, 7, -7, 100, 2**24 + 1, -(2**40) - 3])


def test_functions_of_one_number():
    names = (
        "abs neg exp exp2 expm1 log log2 log10 log1p sqrt rsqrt reciprocal sin cos asin acos atan sinh cosh"
    )
    names += " tanh asinh acosh atanh erf sigmoid floor ceil round trunc sign relu isnan isinf logical_not"
    activations = F.silu, F.hardswish, F.hardsigmoid, F.mish, F.elu, F.softplus

    def model(x, y):
        activated = [each(y) for each in (*activations, torch.tan)] + [
            F.gelu(y),
            F.gelu(y, approximate="tanh"),
        ]
        return *(getattr(torch, name)(x) for name in names.split()), *activated

    check(model, (EDGES, f32(len(EDGES)) * 3))


def test_functions_of_two_numbers():
    def model(x, y):
        results = [
            getattr(torch, name)(x, y) for name in ("maximum", "minimum", "fmod", "remainder", "atan2")
        ]
        results += [x + y, x - y, x * y, x / y, x == y, x != y, x < y, x <= y, x > y, x >= y]
        results += [x == x, x <= x, x >= x, x - x, x / x, x * 0, torch.where(x < y, x, x)]
        results += [x // y, torch.div(x, y, rounding_mode="trunc"), x.logical_xor(y), x.clamp(y, 2 * y)]
        return *results, x.clamp(-9, 9) ** y.clamp(-9, 9), x**3, x**-0.5, x**0, x % 2, x.fmod(2)

    check(model, (EDGES.repeat_interleave(len(EDGES)), EDGES.repeat(len(EDGES))))


def test_large_and_negative_integers():
    def model(x, y):
        results = [
            -x,
            x.abs(),
            x.relu(),
            x.sign(),
            x.floor(),
            ~x,
            x & y,
            x | y,
            x ^ y,
            x.maximum(y),
            x.minimum(y),
        ]
        return (
            *results,
            x // y,
            x % y,
            x.fmod(y),
            torch.div(x, y, rounding_mode="trunc"),
            x.add(y, alpha=3),
            x**2,
        )

    check(model, (INTEGERS.repeat_interleave(len(INTEGERS)), INTEGERS.repeat(len(INTEGERS))))


def test_narrow_types():
    def model(u, s, h, flag, x):
        unsigned = [u > 100, u.float(), (u + u).long(), u.amax().int(), u.sum(), (u // 3).short(), u.half()]
        signed = [
            s * s,
            s.float(),
            s.byte().int(),
            x.char(),
            x.bool(),
            x.abs().byte().long(),
            x.bfloat16().float(),
        ]
        return (
            *unsigned,
            *signed,
            h.exp(),
            h.sum(),
            h.long(),
            flag + flag,
            flag.float(),
            flag > ~flag,
            flag.sum(),
        )

    numbers = torch.tensor([0, 1, 127, 128, 200, 255])
    check(model, (numbers.byte(), numbers.char(), f32(6).half() * 3, bools(6), f32(6) * 30))


def test_small_numbers_in_half_precision():
    def model(x):
        return x.half().float() * 2**24, 1 / (x.half() * 0 + 2e-5), x[1].half().float() * 2**24

    check(model, (torch.tensor([1e-8, 3e-6, -2e-5, 2.5 * 2**-24, 6.103e-5, 7e-5, -1, math.inf, math.nan]),))


def test_reductions():
    def model(x, n):
        results = [x.sum(), x.prod(1), x.amax(1), x.amin(0), x.cumsum(1), x.mean(1), x.var(1), x.softmax(1)]
        results += [x.log_softmax(0), x.argmax(1), *x.min(0), *x.sort(stable=True), *x[0].topk(2)]
        return (
            *results,
            n.cumsum(0),
            n.prod(),
            n.amax(),
            (n > 0).any(1),
            n.all(),
            x[0, 0].sum(0),
            x[0, 0].softmax(0),
        )

    x = torch.tensor([[3, -1, 2, 0.5], [1, math.nan, 1, math.nan], [-math.inf, 4, 4, -2]])
    check(model, (x, i64(3, 4).int()))


def test_long_sums():
    check(lambda x: (x.sum(), x.flatten().mean(0, True)), (torch.full((1001, 999), 0.1),))


def test_shapes_and_indices():
    def model(x, rows, columns):
        written, summed = x.clone(), x.index_put((rows, columns), f, accumulate=True)
        written[:, 1] = 7
        written[1:, ::2] *= 2
        written[written > 1] = -1
        results = [
            written,
            summed,
            x[rows, columns],
            x[:, columns],
            x[rows, :, columns],
            x.flip(0, 2),
            x.diagonal(1),
        ]
        results += [x.gather(1, rows.abs().view(1, 2, 2)), F.embedding(rows.abs(), x[0]), x.repeat(2, 1, 2)]
        results += [x.scatter_add(1, rows.abs().view(2, 2, 1), x), torch.cat([x, x[:0], x[1:]]), x[:0], x.mT]
        return *results, *x.split([1, 3], 1), x[-1].tril(), torch.arange(0.5, 3, 0.7), torch.arange(9, 0, -2)

    f = f32(5)
    check(model, (f32(3, 4, 5), torch.tensor([0, -1, 2, 0]), torch.tensor([1, -2, 3, 1])))


def test_products():
    def model(x, w, n):
        linear = F.linear(x, w, w[:, 0]), F.linear(x[0, 0], w), F.layer_norm(x, [4], w[0], w[1])
        return *linear, x @ w.T, x @ x[:1].mT, w @ x.mT, x @ w[0], n @ n.T

    check(model, (f32(2, 3, 4), f32(5, 4), i64(2, 3) * 2**24 + 1))


def test_windows():
    def model(x, w):
        results = [F.conv2d(x, w, w[:, 0, 0, 0], 2, 1, groups=2), F.conv2d(x[:, :2, :4, :3], w, stride=2)]
        results += [F.conv_transpose2d(x, w, None, 2, 1, 1, 2), F.conv1d(x[:, :2, 0], w[:, :, 0], dilation=2)]
        results += [F.max_pool2d(x, 3, 2, 1, ceil_mode=True), F.max_pool3d(x, 2), F.avg_pool3d(x, 2)]
        results += [F.avg_pool2d(x, 3, 2, 1, True, counts) for counts in (True, False)]
        volume, cubes = x.view(2, 4, 2, 3, 7), w.view(4, 2, 1, 3, 3)
        results += [
            F.conv3d(volume, cubes, w[:, 0, 0, 0], groups=2),
            F.conv_transpose3d(volume, cubes, groups=2),
        ]
        results += [F.avg_pool1d(x[0], 2), F.adaptive_avg_pool2d(x, (4, 1)), F.adaptive_max_pool2d(x, 4)[0]]
        return *results, *(F.pad(x, (2, -1, 0, 3), mode) for mode in ("constant", "reflect", "replicate"))

    check(model, (f32(2, 4, 6, 7), f32(4, 2, 3, 3)))
