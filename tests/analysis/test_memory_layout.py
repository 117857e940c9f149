"""The layout analysis and the lists of what kernels do, against PyTorch.

SAMPLES=100 takes more of PyTorch's samples for each operator.
"""

import contextlib
import os
import random
from itertools import pairwise, product

import pytest
import torch
from torch.utils._pytree import tree_map_only
from xdsl.ir import Block

from support.operator_calls import calls_by_overload, tensors_in
from torchdown.analysis.memory_layout import Layouts
from torchdown.analysis.memory_layout.storage import has_usual_strides
from torchdown.analysis.memory_layout.strides import Overlap
from torchdown.analysis.sharing import pure_form
from torchdown.dialects import aten, prim
from torchdown.dialects.aten import overlaps
from torchdown.dialects.aten.effects import shared_operands
from torchdown.dialects.aten.layouts import RULES, Rule, rule_of
from torchdown.dialects.aten.schema import find_schema, overloads
from torchdown.ir import types
from torchdown.ir.tensors import DenseAttr
from torchdown.support.dtypes import DType
from torchdown.transforms.conversion.aten_to_onnx.aten_builder import AtenBuilder
from torchdown.transforms.conversion.aten_to_onnx.lowering_table import find_lowering

pytestmark = pytest.mark.filterwarnings("ignore")

SAMPLES = int(os.environ.get("SAMPLES", "5"))
FORMATS = [torch.contiguous_format, torch.preserve_format, torch.channels_last, torch.channels_last_3d]


def plain(x):
    return x.resolve_conj().resolve_neg().clone(memory_format=torch.contiguous_format)


def in_order(x, order):
    return plain(x.permute(order)).permute([order.index(axis) for axis in range(x.dim())])


def laid_out(x, how, draw):
    """The same values elsewhere in memory, except that expanding repeats some."""
    if how == "shuffled":
        return in_order(x, draw.sample(range(x.dim()), x.dim()))
    if how == "channels last" and x.dim() > 2:
        return in_order(x, [0, *range(2, x.dim()), 1])
    if how == "gaps":
        return torch.stack([plain(x)] * 2, -1)[..., 1]
    if how == "expanded" and x.dim() and x.numel() and x.is_floating_point():
        return plain(x).narrow(draw.randrange(x.dim()), 0, 1).expand(x.shape)
    return plain(x)


def variants(args, kwargs, draw):
    ways = ["plain", "shuffled", "channels last", "gaps", "expanded"]
    for choices in (*([way] for way in ways), ways, ways):
        yield tree_map_only(
            torch.Tensor, lambda x, c=choices: laid_out(x, draw.choice(c), draw), (args, kwargs)
        )


def widened(args, draw):
    """For an elementwise operator, whose samples have few axes: operands that broadcast, with axes of 1."""
    shape = [draw.choice([1, 2, 3]) for _ in range(draw.randint(2, 4))]

    def operand(x):
        own = [draw.choice([size, size, size, 1]) for size in shape[draw.choice([0, 0, 0, 1]) :]]
        return x.flatten()[0].expand(own) if x.numel() else x

    return tree_map_only(torch.Tensor, operand, args)


def dtype_of(dtype):
    return DType.named(str(dtype).removeprefix("torch."))


def analyse(schema, args, kwargs, results):
    """The layouts in a program of that one call, and its results."""
    b = AtenBuilder()

    def operand(value):
        if torch.is_tensor(value):
            return b.constant(DenseAttr.of(value.detach().numpy(), (value.stride(), value.storage_offset())))
        if isinstance(value, list | tuple):
            return b.operand([operand(item) if torch.is_tensor(item) else item for item in value])
        if isinstance(value, torch.memory_format):
            return b.constant(FORMATS.index(value))
        return b.constant(value if isinstance(value, int | float | str) else None)

    named = dict(zip(schema.positions, args)) | kwargs
    operands = [operand(named.get(each.name, each.default)) for each in schema.arguments]
    result_types = [types.tensor_type(dtype_of(x.dtype), tuple(x.shape)) for x in results]
    listed = schema.results[0].type.kind == "List" and len(schema.results) == 1
    op = b.add(
        aten.op_class(schema.op_name).make(
            operands, [types.ListType(types.TENSOR)] if listed else result_types
        )
    )
    values = b.add(prim.UnpackOp.make(op.results, result_types)).results if listed else op.results
    return Layouts(Block(b.take()), b.inference), values


def addresses(x):
    return torch.arange(x.untyped_storage().nbytes() // x.itemsize).as_strided(
        x.shape, x.stride(), x.storage_offset()
    )


def faults_of(layout, is_view, result, operands):
    """The claims that do not hold."""
    long = [axis for axis, size in enumerate(result.shape) if size > 1]
    shares = any(x.untyped_storage().data_ptr() == result.untyped_storage().data_ptr() for x in operands)
    strides = layout.strided.strides if layout.strided else [None] * result.dim()
    counted = [result.stride(axis) for axis in (long if shares else range(result.dim()))]
    distinct = addresses(result).unique().numel()
    unrepeated = addresses(result)[tuple(slice(None if step else 1) for step in result.stride())]
    claims = {
        "view": is_view in (None, shares),
        "contiguous": layout.contiguous in (None, result.is_contiguous()),
        "ordered": not layout.ordered or all(a >= b for a, b in pairwise(filter(None, counted))),
        "offset": layout.offset in (None, result.storage_offset()),
        "strides": all(strides[axis] in (None, result.stride(axis)) for axis in long),
        "overlap": layout.overlap is Overlap.ANY
        or distinct == (unrepeated if layout.overlap else result).numel(),
    }
    return [name for name, holds in claims.items() if not holds]


def lowered_calls():
    for name, calls in calls_by_overload(SAMPLES).items():
        schema = find_schema(name)
        if schema and not schema.written and (find_lowering(name) or find_lowering(name, complex=True)):
            yield schema, calls


def test_what_the_analysis_says_is_what_pytorch_does():
    draw, faults, checked, decided = random.Random(0), {}, set(), 0
    for schema, calls in lowered_calls():
        if rule_of(schema) in (Rule.ELEMENTWISE, Rule.LIKE_FIRST):
            calls = [*calls[:2], *((op, widened(args, draw), kwargs) for op, args, kwargs in calls)]
        for op, *given in calls:
            for args, kwargs in variants(*given, draw):
                try:
                    results = tensors_in(op(*args, **kwargs))
                except (RuntimeError, IndexError, ValueError):
                    continue
                if not any(x.numel() and x.dtype != torch.complex32 for x in results):
                    continue
                layouts, values = analyse(schema, args, kwargs, results)
                operands = tensors_in(args, kwargs)
                for result, value in zip(results, values):
                    if result.numel():
                        checked |= {schema.op_name, schema.base_name}
                        decided += layouts.of(value).contiguous is not None
                        for fault in faults_of(layouts.of(value), layouts.is_view(value), result, operands):
                            seen = [(tuple(x.shape), x.stride()) for x in (*operands, result)]
                            faults.setdefault(f"{schema.op_name}: {fault}", seen)
                        if has_usual_strides(layouts, value) and result.stride() != plain(result).stride():
                            seen = [(tuple(x.shape), x.stride()) for x in (*operands, result)]
                            faults.setdefault(f"{schema.op_name}: usual strides", seen)
    assert not faults, "\n".join(f"{fault} {seen}" for fault, seen in faults.items())
    assert sorted(set(RULES) - checked) == ["aten.__getitem__.t", "aten.cuda"]
    assert decided > 20_000


def test_every_view_in_the_table_is_known_to_share_memory():
    views = (Rule.SAME, Rule.RESHAPE, Rule.PERMUTE, Rule.PART, Rule.SPREAD, Rule.ELEMENT)
    for schema, _ in lowered_calls():
        assert not rule_of(schema) or (rule_of(schema) in views) == bool(shared_operands(schema)), schema.text


def writers(selected, count=1):
    """Each form that writes, with functions that call it and its pure form, and sample operands."""
    for pure, calls in lowered_calls():
        forms = (*overloads(pure.operator), *overloads(f"{pure.operator}_"))
        forms = [x for x in forms if selected(pure) and len(x.written) == 1 and pure_form(x) is pure]
        for form, (op, args, kwargs) in product(forms, calls[-count:]):
            packet = getattr(torch.ops.aten, form.operator.removeprefix("aten::"))
            writer, out = getattr(packet, form.overload or "default"), form.arguments[form.written[0]]

            def write(target, operands, writer=writer, out=out, kwargs=kwargs):
                if out.keyword_only:
                    return writer(*operands, **kwargs, **{out.name: target})
                return writer(target, *operands[1:], **kwargs)

            yield form, write, lambda operands, op=op, kwargs=kwargs: op(*operands, **kwargs), args


def like(args, matrix):
    return [matrix.to(x.dtype) if torch.is_tensor(x) else x for x in args]


def test_elementwise_kernels_raise_on_an_expanded_target():
    accepted, count = [], 0
    for form, write, pure, args in writers(overlaps.raises_on_repeats):
        operands = like(args, torch.rand(3, 4) + 1)
        count += 1
        with contextlib.suppress(RuntimeError):
            write(pure(operands)[:1].expand(3, 4), operands)
            accepted.append(form.op_name)
    assert not accepted
    assert count > 200


def test_elementwise_kernels_read_what_lies_ahead_before_they_write_it():
    wrong, count = [], 0
    for form, write, pure, args in writers(overlaps.is_elementwise):
        for shift in (0, 1):
            memory = (torch.rand(3, 41) * 3 + 1).to(tensors_in(args)[-1].dtype)
            target, source = memory[:, :-1], memory[:, shift : 40 + shift]
            operands = like(args, source)
            if not form.arguments[form.written[0]].keyword_only:
                operands[0] = target
            try:
                want = pure(operands).clone()
                write(target, operands)
            except RuntimeError:
                continue
            count += 1
            if not torch.allclose(target, want.to(target.dtype), 1e-4, 1e-5, equal_nan=True):
                wrong.append((form.op_name, shift))
    assert not wrong
    assert count > 400


def test_kernels_that_may_overwrite_their_first_operand_do_so_in_time():
    wrong, count = [], 0
    for form, write, pure, args in writers(lambda x: x.base_name in overlaps.MAY_OVERWRITE_FIRST_OPERAND, 99):
        if form.arguments[form.written[0]].keyword_only and torch.is_tensor(args[0]):
            operands = [plain(args[0]), *args[1:]]
            torch.manual_seed(0)
            want = pure(operands).clone()
            if (want.shape, want.dtype) == (operands[0].shape, operands[0].dtype):
                torch.manual_seed(0)
                try:
                    write(operands[0], operands)
                except RuntimeError:
                    continue
                count += 1
                if not torch.allclose(operands[0], want, 1e-4, 1e-5, equal_nan=True):
                    wrong.append(form.op_name)
    assert not wrong
    assert count > 100


@pytest.mark.parametrize("name", sorted(overlaps.IDEMPOTENT | overlaps.FILLS))
def test_kernels_that_may_write_an_element_twice_change_it_once(name):
    name, signal = name.removeprefix("aten."), torch.randn(40) * 5
    numbers = {"fill": [2], "clamp": [-1], "clip": [-1], "clamp_min": [1], "clamp_max": [1]}
    numbers = [1, -2] if name == "threshold" else numbers.get(name, [])
    want = getattr(torch.ops.aten, name)(signal, *numbers)
    getattr(torch.ops.aten, f"{name}_")(signal.unfold(0, 20, 1), *numbers)
    assert torch.equal(signal, want)
