"""Random graphs give the same results before and after tidying, at several sizes. None may be refused."""

import io
import os
import random

import numpy as np
import onnx
import pytest

import torchdown
from support import stock_passes
from support.onnx_graphs import TIDY, assert_close, build, run, write
from support.onnx_node_cases import assert_declared
from torchdown.dialects import new_context
from torchdown.dialects.onnx.builder import END
from torchdown.frontends.onnx.messages import graphs_in
from torchdown.ir import text
from torchdown.support.dtypes import DType
from torchdown.transforms.pass_table import PASSES
from torchdown.transforms.pipeline import run_passes

DTYPES = [DType.F32, DType.F64, DType.I64, DType.I32, DType.U8, DType.BOOL]


class Grower:
    """Each method adds ops that read `x`. Elements stay small whole numbers, so that results are exact."""

    def __init__(self, b, values, seed):
        self.b, self.values, self.random = b, list(values), random.Random(seed)

    def pick(self):
        return self.random.choice(self.values[-3:] if self.random.random() < 0.7 else self.values)

    def axis(self, x):
        return self.random.randrange(-x.rank, x.rank)

    def constant(self, x):
        shape = [size if isinstance(size, int) and self.random.random() < 0.7 else 1 for size in x.shape]
        shape = shape[self.random.randint(0, len(shape)) :] if self.random.random() < 0.8 else [1, *shape]
        choices = self.random.choice([[0], [1], [0, 1, 2, 3]])
        return self.b.constant(
            np.reshape(self.random.choices(choices, k=int(np.prod(shape))), shape), x.dtype
        )

    def transpose(self, x):
        return self.b.Transpose(x, perm=self.random.sample(range(x.rank), x.rank))

    def reshape(self, x):
        target = self.b.sizes(x)
        if self.random.random() < 0.4:
            self.random.shuffle(target)
        first = self.random.randint(0, x.rank)
        last = self.random.randint(first, x.rank)
        target[first:last] = [self.b.product(target[first:last])]
        return self.b.Reshape(x, self.b.vector(target), allowzero=1)

    def flatten(self, x):
        return self.b.Flatten(x, axis=self.random.randint(0, x.rank))

    def unsqueeze(self, x):
        return self.b.Unsqueeze(x, [self.random.randint(-x.rank - 1, x.rank)])

    def squeeze(self, x):
        return self.b.Squeeze(x, [x.shape.index(1)]) if 1 in x.shape else x

    def expand(self, x):
        return self.b.Expand(x, self.random.choice([self.b.Shape(x), [1], [2, *[1] * x.rank]]))

    def slice(self, x):
        bounds = [(0, END, 1), (1, END, 1), (0, -1, 1), (0, 3, 2), (-1, -END, -1), (-9, -END, -1), (0, 3, 1)]
        start, end, step = self.random.choice(bounds)
        return self.b.Slice(x, [start], [end], [self.axis(x)], [step])

    def concat(self, x):
        return self.b.Concat(*[x] * self.random.randint(1, 2), axis=self.axis(x))

    def cast(self, x):
        return self.b.Cast(x, to=self.random.choice(DTYPES))

    def arithmetic(self, x):
        other = self.random.choice([self.constant(x), self.b.Expand(self.constant(x), self.b.Shape(x)), x])
        names = ["And", "Or", "Xor"] if x.dtype is DType.BOOL else ["Add", "Mul", "Max", "Less", "Equal"]
        return self.b.one(self.random.choice(names), *self.random.sample([x, other], 2))

    def where(self, x):
        condition = self.b.cast(self.random.choice([x, self.constant(x)]), DType.BOOL)
        return self.b.Where(~condition, x, self.constant(x))

    def measure(self, x):
        return self.random.choice([self.b.Shape(x), self.b.Size(x), self.b.Shape(x, start=1)])

    def product(self, x):
        if not isinstance(x.shape[-1], int) or not x.shape[-1]:
            return x
        y = self.b.MatMul(self.b.cast(x, DType.F32), np.eye(x.shape[-1], 3, dtype=np.float32))
        return y + self.constant(y)

    def sequence(self, x):
        items = self.b.SequenceInsert(self.b.SequenceConstruct(x), x + x, self.random.choice([None, 0, -1]))
        if self.random.random() < 0.5:
            return self.b.refine(self.b.SequenceAt(items, self.random.randint(-2, 1)), x.shape)
        return self.b.refine(self.b.ConcatFromSequence(items, axis=0, new_axis=1), (2, *x.shape))

    def branch(self, x):
        known = self.b.Identity(self.b.Size(x)) > self.random.choice([-1, 4])
        sides = self.b.branch(known, lambda: [x + x, self.b.Shape(x)], lambda: [x, self.b.Shape(x)])
        return self.random.choice(sides)

    def loop(self, x):
        return self.random.choice(self.b.loop(2, [x, x, x], lambda _, p, q, r: [p + q, q + x, r, q]))

    def grow(self, count):
        any_rank = [
            self.reshape,
            self.flatten,
            self.unsqueeze,
            self.squeeze,
            self.expand,
            self.cast,
            self.where,
        ]
        any_rank += [self.arithmetic, self.constant, self.measure, self.sequence, self.branch, self.loop]
        for _ in range(count):
            x = self.pick()
            steps = [
                *any_rank,
                *([self.transpose, self.slice, self.concat, self.product] * 2 if x.rank else ()),
            ]
            y = self.random.choice(steps)(x)
            if y.facts.shape is not None and y.rank <= 5:
                self.values.append(y)
        return self.values[-3:] + self.random.sample(self.values, 2)


def graph(seed, dims):
    example = np.zeros((2, 3, 4), np.float32)
    return build(lambda b, *inputs: Grower(b, inputs, seed).grow(16), example, example[0], dims=dims)


def with_first_sizes_declared(model, inputs):
    """As an exporter leaves it: all symbols have one name, and other sizes are those of the first run."""
    model = onnx.shape_inference.infer_shapes(model)
    for port, result in zip(model.graph.output, run(model, *inputs, optimize=False)):
        port.CopyFrom(
            onnx.helper.make_tensor_value_info(port.name, port.type.tensor_type.elem_type, result.shape)
        )
    for graph in graphs_in(model.graph):
        for port in (*graph.input, *graph.value_info):
            for dim in (dim for dim in port.type.tensor_type.shape.dim if not dim.HasField("dim_value")):
                if graph is model.graph and port in graph.input:
                    dim.dim_param = "n"
                else:
                    dim.dim_value = 2
    return model


def check(seed, dims):
    plain, tidy = write(graph(seed, dims)), write(graph(seed, dims), *TIDY)
    reread = write(torchdown.load(io.BytesIO(plain.SerializeToString())), *TIDY)  # Few sizes are stated now.
    first = np.zeros((2, 3, 4), np.float32)
    stale = with_first_sizes_declared(plain, [first, first[0]])
    mistrusted = write(torchdown.load(io.BytesIO(stale.SerializeToString())), *TIDY)
    numbers = np.random.default_rng(seed)
    for shape in [(2, 3, 4), *([] if dims == "static" else [(3, 1, 2), (0, 2, 3), (2, 0, 0)])]:
        inputs = [numbers.integers(0, 3, each).astype(np.float32) for each in (shape, shape[1:])]
        want = run(plain, *inputs, optimize=False)
        assert_close(run(tidy, *inputs), want, 0)
        for model in (reread, mistrusted):
            assert_declared(model, dict(zip((port.name for port in model.graph.input), inputs)), want)
        assert_close(run(reread, *inputs), want, 0)
        assert_close(run(mistrusted, *inputs), want, 0)


@pytest.mark.parametrize("dims", ["static", "named", "unknown"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("GRAPHS", "15"))))
def test_tidying_keeps_results(seed, dims):
    check(seed, dims)


@pytest.mark.parametrize("seed", range(4))
def test_printing_between_passes_changes_nothing(seed):
    module = graph(seed, "named")
    for name in TIDY:
        run_passes(module, [PASSES[name]()()])
        module = text.TextParser(new_context(), text.to_text(module), "printed", None).parse_module()
    assert write(module) == write(graph(seed, "named"), *TIDY)


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRAPHS", "10"))))
def test_stock_passes_keep_results(seed):
    plain = write(graph(seed, "named"))
    simplified = stock_passes.lower(graph(seed, "named"), ("read", "onnx-fold", "onnx-legalize"))
    numbers = np.random.default_rng(seed)
    for shape in [(2, 3, 4), (3, 1, 2), (0, 2, 3)]:
        inputs = [numbers.integers(0, 3, each).astype(np.float32) for each in (shape, shape[1:])]
        assert_close(run(simplified, *inputs), run(plain, *inputs, optimize=False), 0)
