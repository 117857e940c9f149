"""Quantized tensors in scripts: through branches, loops, lists, aliases and the module's state."""

import pytest
import torch
import torch.ao.nn.quantized as nnq
from torch import Tensor, nn

from support.harness import assert_same, check, convert, f32, leaves, load, run, save, session
from torchdown import CompileError

X = f32(4, 6)
RUNS = [(X,), (-X,), (f32(2, 6).abs(),), (-f32(5, 6).abs(),)]


def q(x: Tensor, scale: float = 0.0231, zero_point: int = 117):
    return torch.quantize_per_tensor(x, scale, zero_point, torch.quint8)


def same_scale_on_both_sides(x):
    y = q(x)
    return (y.relu() if x.sum() > 0 else y.flip(1)).dequantize()


def other_scale_on_each_side(x):
    y = q(x)
    if x.sum() > 0:
        y = y.sigmoid()
    z = torch.ops.quantized.add(y, y.relu(), 0.0517, 100)
    return z.dequantize(), y.q_scale(), y.q_zero_point(), torch.ops.quantized.mul_scalar(y, -2.0).dequantize()


def other_type_on_each_side(x):
    y = q(x) if x.sum() > 0 else torch.quantize_per_tensor(x, 0.03, 0, torch.qint8)
    return torch.cat([y, y]).relu().dequantize(), y.dtype == torch.qint8


def quantized_on_one_side(x):
    y = q(x) if x.sum() > 0 else x
    return y.relu().dequantize(), y.is_quantized, y.size(0)


def other_rank_on_each_side(x):
    y = q(x)
    y = y[0] if x.sum() > 0 else y
    return y.flatten().relu_().dequantize(), y is None


def optional(x):
    y: Tensor | None = None
    if x.sum() > 0:
        y = q(x)
    return x if y is None else y.dequantize()


def carried_by_a_loop(x):
    total = q(x[0])
    for i in range(x.size(0)):
        total = torch.ops.quantized.add(total, q(x[i], 0.0173), 0.0613, 128)
    return total.dequantize()


def collected_in_a_loop(x):
    rows = []
    for i in range(x.size(0)):
        rows.append(q(x[i]).tanh())
    return torch.stack(rows).dequantize(), rows[-1].dequantize(), len(rows)


def collected_with_other_scales(x):
    rows = []
    for i in range(x.size(0)):
        rows.append(q(x[i], 0.03125 * (i + 1)))
    return rows[-1].dequantize()


def split_along_a_symbol(x):
    y = q(x)
    first, second = y.chunk(2)
    total = x[0] * 0
    for row in y.unbind(0):
        total = total + row.dequantize()
    return first.dequantize(), second.int_repr(), torch.cat(y.split(3)).dequantize(), total


def in_containers(x):
    held = {"a": (q(x), [q(-x, 0.05)])}
    held["a"][1].append(held["a"][0])
    return torch.dequantize(held["a"][1]), torch.dequantize((held["a"][0], x)), torch.dequantize(held["a"][0])


def written_through_a_view(x):
    y = q(x)
    before = y.int_repr()
    y[1:, ::2].relu_()
    y[0].fill_(0.5)
    return before, y.dequantize()


def written_under_two_names(x):
    y, other = q(x), q(-x)
    either = y if x.sum() > 0 else other
    either.relu_()
    return y.dequantize(), other.dequantize()


def copies_are_not_written(x):
    levels = q(x).int_repr()
    y = torch._make_per_tensor_quantized_tensor(levels, 0.1, 128)
    copies = [torch.ops.quantized.mul_scalar(y, 2.0), y.clamp(-99, 99), torch.cat([y]), y.clone()]
    y.relu_()
    return levels, y.dequantize(), [each.dequantize() for each in copies]


def rescaled_in_place(x):
    y = q(x)
    torch.nn.functional.hardsigmoid(y, inplace=True)
    return y.dequantize()


def questions(x):
    y = q(x)
    facts = [y.is_quantized, x.is_quantized, y.is_floating_point(), y.is_cuda, y.requires_grad]
    facts += [
        isinstance(y, Tensor),
        isinstance(y, int),
        y is y,
        y is y.clone(),
        y is x,
        y.dtype == torch.quint8,
    ]
    facts += [torch.equal(y, y.clone()), torch.equal(y, y.relu()), torch.equal(q(x * 0, 0.1), q(x * 0, 0.2))]
    channels = torch.quantize_per_channel(x, torch.ones(6), torch.zeros(6).long(), 1, torch.qint8)
    numbers = [y.dim(), y.numel(), len(y), y.shape[1], y.element_size(), channels.q_per_channel_axis()]
    return torch.tensor(facts), torch.tensor(numbers), float(y[0, 0].item()), float(y[0, 1])


@pytest.mark.parametrize(
    "function",
    [
        *(same_scale_on_both_sides, other_scale_on_each_side, other_type_on_each_side, quantized_on_one_side),
        *(other_rank_on_each_side, optional, carried_by_a_loop, collected_in_a_loop),
        *(collected_with_other_scales, split_along_a_symbol, in_containers, written_through_a_view),
        *(written_under_two_names, copies_are_not_written, rescaled_in_place, questions),
    ],
)
def test_scripts(function):
    check(function, *RUNS, inputs=["f32[n,6]"], via="script")


class Remembering(nn.Module):
    def __init__(self):
        super().__init__()
        self.last, self.peak = q(f32(6), 0.05, 3), q(f32(6))

    def forward(self, x):
        before = self.last.dequantize() + self.peak.dequantize()
        self.last = q(x)
        self.peak.masked_fill_(x > 0, 1.0)
        return before


def test_state_is_its_integers_and_parameters():
    archive = save(Remembering().eval(), via="script")
    runner, reference, state = session(convert(archive, ["f32[6]"])), load(archive), {}
    for x in X:
        output, *following = runner.run(None, {"x": x.numpy(), **state})
        state = {port.name.removesuffix(".next"): y for port, y in zip(runner.get_outputs()[1:], following)}
        assert_same([output], leaves(reference(x)))
    assert set(state) == {"last.integers", "last.scale", "last.zero_point", "peak.integers"}


class Flattening(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nnq.Conv2d(2, 2, 1)
        self.conv.zero_point = 100

    def forward(self, x):
        y = self.conv(q(x))
        y.flatten(1).relu_()
        return y.dequantize()


def test_a_write_that_depends_on_a_kernels_layout_is_refused():
    with pytest.raises(CompileError, match="whether they share memory"):
        convert(save(Flattening().eval(), via="script"), ["f32[1,2,3,3]"])


@pytest.mark.parametrize("via", ["trace", "script"])
def test_a_quantized_input_is_refused(via):
    archive = save(nn.Sequential(nnq.Linear(6, 2), nnq.DeQuantize()).eval(), [q(X)], via)
    with pytest.raises(CompileError, match="an ONNX input is never quantized.* QuantStub"):
        convert(archive, ["u8[4,6]"])
    with pytest.raises(CompileError, match="does not record the types"):
        convert(archive)


def test_an_unknown_op_blocks_only_if_it_is_needed():
    def function(x, debug: bool = False):
        order = q(x).argsort()
        return order.float() if debug else x + 1

    archive = save(function, via="script")
    assert_same(run(convert(archive, ["f32[4,6]", "debug=False"]), [X]), leaves(X + 1))
    with pytest.raises(CompileError, match="aten.argsort: is not supported on a quantized tensor"):
        convert(archive, ["f32[4,6]", "debug=True"])


def test_removing_operators():
    library = torch.library.Library("quantized_tests", "DEF")
    library.define("watch(Tensor x) -> Tensor")
    library.impl("watch", torch.clone, "QuantizedCPU")
    archive = save(lambda x: torch.ops.quantized_tests.watch(q(x)).relu().dequantize(), [X])
    model = convert(archive, remove_ops=["quantized_tests::watch"])
    assert_same(run(model, [X]), leaves(load(archive)(X)))
    with pytest.raises(CompileError, match="quantized_tests::watch is not supported on a quantized tensor"):
        convert(archive, keep_custom_ops=True)
    with pytest.raises(CompileError, match="aten.relu: takes a quantized tensor, so --remove-ops cannot"):
        convert(archive, remove_ops=["quantized_tests::watch", "aten.relu"])
