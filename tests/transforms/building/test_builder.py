"""The public builder computes what the same line of PyTorch does, and refuses with a reason."""

import io

import numpy as np
import onnx
import pytest
import torch

import torchdown
from support import harness
from support.harness import f32, i64
from torchdown import AtenBuilder, CompileError, DType, rewrite

FRONT = "inline,specialize,functionalize"


def functional(model, args, via="trace", dims="named"):
    archive = io.BytesIO(harness.save(model, args, via))
    module = torchdown.load(archive, None if via == "export" else harness.specs_of(args, dims))
    return torchdown.run_passes(module, FRONT)


def finished(module):
    torchdown.save(torchdown.run_passes(module, "verify-types,to-onnx"), output := io.BytesIO())
    return onnx.load_from_string(output.getvalue())


def built(make, x):
    """A program whose result is what `make` builds from its input."""
    module = functional(torch.neg, (x,))
    rewrite(module, AtenBuilder(), {"aten.neg": lambda b, op: make(b, b.match(op).self)})
    return module


SAME_IN_PYTORCH = [
    *("x + 1", "2.5 - x", "x * x / 4", "3 / (x * x + 1)", "-x // 2", "7 // (x * x + 1)", "x % 3", "x ** 2"),
    *(
        "2.0 ** x",
        "(x < 0) | (x >= 3)",
        "~(x > 0) & (x <= 1)",
        "aten.add(x, x, alpha=2)",
        "aten.sum(x, [1], True)",
    ),
    *("aten.sum(x)", "aten.max(x, 1)[0]", "aten.cat([x, x * 1.5], -1)", "aten.where(x > 0, x, 0.5)"),
    *("aten.clamp(x, max=1)", "aten.div(x, 2, rounding_mode='trunc')", "aten.sum.dim_IntList(x, [0])"),
    *("aten.chunk(x, 2, 1)[1]", "aten.index(x, [None, aten.arange(2)])", "x * 1.0 @ aten.t(x * 1.0)"),
]


@pytest.mark.parametrize("code", SAME_IN_PYTORCH)
@pytest.mark.parametrize("make", [f32, i64])
def test_code_means_what_it_does_in_pytorch(code, make):
    x = make(3, 4)
    module = functional(torch.neg, (x,), dims="static")
    rewrite(
        module, AtenBuilder(), {"aten.neg": lambda b, op: eval(code, {"aten": b.aten, "x": b.match(op).self})}
    )
    want = eval(code, {"aten": torch.ops.aten, "x": x})
    harness.assert_same(harness.run(finished(module), (x,)), [want.numpy()])


def test_size_arithmetic_keeps_the_symbols():
    shapes = []

    def flatten_twice(b, x):
        rows, columns = b.sizes(x)
        both = b.aten.reshape(b.aten.cat([x, x]), [2 * rows * columns, 1])
        shapes.append(repr(both))
        return b.to(both, DType.F64) / (rows + 1)

    model, x = finished(built(flatten_twice, f32(3, 4))), f32(5, 2)
    assert shapes == ["f32[2*n3*n4,1]"]
    harness.assert_same(harness.run(model, (x,)), [torch.cat([x, x]).reshape(-1, 1).double().numpy() / 6])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda b, x: b.aten.rellu(x), "there is no operator aten.rellu"),
        (
            lambda b, x: b.aten.softmax(x),
            r"aten.softmax cannot be called with \(tensor<.*it takes: aten::softmax",
        ),
        (lambda b, x: b.aten.relu(x, dim=1), "cannot be called with"),
        (lambda b, x: b.aten.add(x, {}), "an operand cannot be a dict"),
        (lambda b, x: b.aten.softmax(x, 2), "the new aten.softmax.int: .*must be in"),
        (lambda b, x: b.size(x, 2), "dimension 2 is out of range"),
        (lambda b, x: x if b.size(x, 0) > 1 else -x, "known only at run time"),
        (lambda b, x: x * (x != 0), "compare elements with b.aten.eq"),
        (lambda b, x: (1 - (x == -x)) * x, "compare elements with b.aten.eq"),
        (lambda b, x: b.aten.where(x == 0, x, -x), "compare elements with b.aten.eq"),
        (lambda b, x: b.aten.reshape(x, x.shape), "b.size gives a size"),
        (lambda b, x: b.aten.max(x, 1), "a value for each result, or None: 1, not 2"),
        (lambda b, x: False, "returns a bool for a tensor"),
        (lambda b, x: b.replace_weight(b.weight(np.int8([1])), np.array([300])), "the number 300"),
        (lambda b, x: b.replace_weight(b.weight(np.float16([1])), np.array([1e5])), "the number 100000"),
        (lambda b, x: b.replace_weight(x, np.zeros(2)), "only a constant tensor can be replaced"),
    ],
)
def test_mistakes_are_named_with_the_op(make, message):
    with pytest.raises(CompileError, match=f"aten.neg: .*{message}"):
        built(make, f32(3, 4))


def test_matching():
    def model(x):
        once, twice = x.softmax(1), x.softmax(0)
        return once.relu(), twice.relu() + twice, x.max(0)[0].relu(), x.max(0)[1].relu()

    module, b = functional(model, (f32(3, 4),)), AtenBuilder()
    inputs = [b.match(op).self for op in module.walk() if op.name == "aten.relu"]

    def matching(*names, **wanted):
        return [index for index, x in enumerate(inputs) if b.match(x, *names, **wanted)]

    assert matching("aten.softmax") == matching("aten.softmax.int", "aten.sin") == [0, 1]
    assert matching("aten.softmax", dim=0, dtype=None) == [1]
    assert matching("aten.softmax", sole_use=True) == [0]
    assert matching("aten.max", keepdim=False) == matching("aten.max", "aten.softmax", keepdim=False) == [2]
    assert matching("aten.softmax", self=b.match(inputs[0]).self) == [0, 1]
    assert b.match(inputs[0]).self == b.match(inputs[1]).self and not b.match(b.match(inputs[0]).self)
    with pytest.raises(AttributeError, match="no argument 'axis' in aten::softmax"):
        matching("aten.softmax", axis=0)


def test_arguments_match_as_they_are_written_in_a_call():
    module = functional(lambda x: torch.max_pool2d(x, 2).softmax(1, torch.float64), (f32(1, 2, 4, 4),))
    b, (pool, softmax) = AtenBuilder(), [op for op in module.walk() if op.name.startswith("aten.")]
    assert (
        b.match(pool, kernel_size=2) and b.match(pool, kernel_size=(2, 2)) and not b.match(pool, dilation=2)
    )
    assert b.match(softmax, dtype=DType.F64) and not b.match(softmax, dtype=DType.F32)


def rewritten(model, patterns, x):
    module = functional(model, (x,))
    assert rewrite(module, AtenBuilder(), patterns)
    return harness.run(finished(module), (x,))


def test_a_pattern_computes_from_the_results_of_its_op():
    def model(x):
        values, indices = x.max(1)
        return values, values.exp() + indices

    def double(b, op):
        values, indices = map(b.wrap, op.results)
        return values * b.weight(np.float32([2])), indices

    x = f32(3, 4)
    values, indices = x.max(1)
    want = [(2 * values).numpy(), ((2 * values).exp() + indices).numpy()]
    harness.assert_same(rewritten(model, {"aten.max.dim": double}, x), want)


def test_a_pattern_returns_a_known_number_or_a_list():
    x = f32(3, 4)
    module = functional(lambda x: x.chunk(2, 1)[1].sum() * x.size(0), (x,), dims="static")
    assert rewrite(module, AtenBuilder(), {"aten.chunk": lambda b, op: b.aten.split(-b.match(op).self, 2, 1)})
    harness.assert_same(harness.run(finished(module), (x,)), [(-x[:, 2:].sum() * 3).numpy()])
    got = rewritten(lambda x: x * x.size(0), {"aten.size": lambda b, op: 2}, x)
    harness.assert_same(got, [(x * 2).numpy()])


def test_patterns_are_named_as_for_matching():
    x = f32(3, 4)
    patterns = {"aten.sum.default": lambda b, op: None, "aten.sum": lambda b, op: -b.match(op).result}
    got = rewritten(lambda x: (x.sum(), x.sum(1)), patterns, x)
    harness.assert_same(got, [x.sum().numpy(), -x.sum(1).numpy()])
    for name in ("aten.rleu", "aten::relu", "relu"):
        with pytest.raises(CompileError, match=f"there is no operator {name}"):
            rewritten(torch.relu, {name: lambda b, op: None}, x)


def test_users_must_fit_a_replacement_of_another_type():
    module = functional(lambda x: x.neg().exp(), (f32(3, 4),), dims="static")
    with pytest.raises(CompileError, match=r"aten.exp: .*must be a tensor<4x3xf32>"):
        rewrite(module, AtenBuilder(), {"aten.neg": lambda b, op: b.aten.t(b.match(op).self)})


class Tied(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = torch.nn.Embedding(5, 4), torch.nn.Linear(4, 5)
        self.head.weight = self.embed.weight

    def forward(self, ids):
        return self.head(self.embed(ids))


@pytest.mark.parametrize("via", ["trace", "script", "export"])
@pytest.mark.parametrize("for_all_users", [True, False])
@pytest.mark.filterwarnings("ignore:The given NumPy array is not writable")
def test_changing_a_weight(via, for_all_users):
    model, ids = Tied().eval(), torch.tensor([1, 4])

    def round_weight(b, op):
        linear = b.match(op)
        assert linear.weight.name == "embed.weight" and linear.input.array is None
        assert not linear.weight.array.flags.writeable
        torch.from_numpy(linear.weight.array).zero_()  # It ignores that flag.
        rounded = linear.weight.array.round()
        if for_all_users:
            return b.replace_weight(linear.weight, rounded.astype("f8"))
        return b.aten.linear(linear.input, b.weight(rounded, "head.rounded"), linear.bias)

    rewrite(module := functional(model, (ids,), via), AtenBuilder(), {"aten.linear": round_weight})
    table = model.embed.weight.detach()
    want = (table.round() if for_all_users else table)[ids] @ table.round().T + model.head.bias.detach()
    converted = finished(module)
    harness.assert_same(harness.run(converted, (ids,)), [want.numpy()])
    assert any("head.rounded" in each.name for each in converted.graph.initializer) != for_all_users


@pytest.mark.parametrize("array", [np.zeros((4, 5), "f"), np.zeros((5, 4), "complex64")])
def test_a_weight_keeps_its_type(array):
    module = functional(Tied().eval(), (torch.tensor([1, 4]),))
    with pytest.raises(CompileError, match=r"f32\[5,4\] cannot hold"):
        rewrite(
            module, AtenBuilder(), {"aten.linear": lambda b, op: b.replace_weight(b.match(op).weight, array)}
        )
