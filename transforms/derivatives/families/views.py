"""Reshaping, permuting, repeating and copying."""

from typing import Any

from ....dialects.aten import AtenOp
from ....dialects.aten.histories import is_view
from ....dialects.aten.schema import Schema
from ....support.closure import reachable
from ....support.diagnostics import CompileError
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ...decompositions.families.backward_movement import zeros
from ...decompositions.pieces import total, viewed
from ..table import Gradients, derivative


@derivative(
    *("aten.view", "aten.reshape", "aten.view_as", "aten.reshape_as", "aten.flatten.using_ints"),
    *("aten.unflatten.int", "aten.squeeze.*"),
    generic=True,
    ignores=("other",),
    complex_too=True,
    broadcasts=False,
)
def reshape(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    x: AtenValue = arguments["self"]
    return b.aten.reshape_as(grad, x) if x.facts.shape is None else viewed(b, grad, b.sizes(x)), None


@derivative("aten.unsqueeze", complex_too=True, broadcasts=False)
def unsqueeze(b: TorchBuilder, grad: AtenValue, x: AtenValue, dim: int) -> Gradients:
    return b.aten.squeeze(grad, dim)


@derivative("aten.permute", complex_too=True, broadcasts=False)
def permute(b: TorchBuilder, grad: AtenValue, x: AtenValue, dims: list[int]) -> Gradients:
    return b.aten.permute(grad, sorted(range(len(dims)), key=lambda i: dims[i] % len(dims))) if dims else grad


@derivative(
    *("aten.transpose.int", "aten.t", "aten.flip", "aten.tril", "aten.triu"),
    generic=True,
    complex_too=True,
    broadcasts=False,
)
def own_adjoint(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    return b.apply(schema, [*(arguments | {"self": grad}).values()])


@derivative("aten.roll", complex_too=True, broadcasts=False)
def roll(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, shifts: list[AtenSize], dims: list[int]
) -> Gradients:
    return b.aten.roll(grad, [-shift for shift in shifts], dims)


@derivative("aten.expand", complex_too=True)
def expand(b: TorchBuilder, grad: AtenValue, x: AtenValue, size: list[AtenSize] | AtenValue) -> Gradients:
    return grad


@derivative("aten.repeat", complex_too=True, broadcasts=False)
def repeat(b: TorchBuilder, grad: AtenValue, x: AtenValue, repeats: list[AtenSize]) -> Gradients:
    extra = len(repeats) - x.rank
    shape, copies = repeats[:extra], list(range(extra))
    for count, size in zip(repeats[extra:], b.sizes(x)):
        copies += [len(shape)] * (count != 1)
        shape += [size] if count == 1 else [count, size]
    return total(b, viewed(b, grad, shape), copies)


@derivative(
    *("aten.to.*", "aten._to_copy", "aten.type_as", "aten.clone", "aten.contiguous", "aten.alias"),
    *("aten.cpu", "aten.cuda", "aten.pin_memory", "aten.as_tensor"),
    *(f"aten._cast_{name}" for name in ("Half", "Float", "Double")),
    generic=True,
    complex_too=True,
    ignores=("other",),
    broadcasts=False,
)
def converted(b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any]) -> Gradients:
    return grad, None


def _overwritten(b: TorchBuilder, x: AtenValue, result: AtenValue) -> Gradients:
    """Zeros, which an infinite slope turns into NaN. A part gets them from being put back in its base."""
    bases = reachable(
        [x.ssa], lambda each: op.operands[:1] if isinstance(op := each.owner, AtenOp) and is_view(op) else ()
    )
    users = (use.operation for use in result.ssa.uses)
    if any(op.name.endswith(("_scatter", "aten.put")) and op.operands[0] in bases for op in users):
        return None
    return lambda: b.aten.zeros_like(x)


@derivative("aten.copy", "aten.fill.Tensor", complex_too=True)
def copy(
    b: TorchBuilder, grad: AtenValue, x: AtenValue, source: AtenValue, *, result: AtenValue
) -> Gradients:
    return _overwritten(b, x, result), grad


@derivative("aten.fill.Scalar", "aten.zero", generic=True, complex_too=True)
def fill(
    b: TorchBuilder, grad: AtenValue, schema: Schema, arguments: dict[str, Any], *, result: AtenValue
) -> Gradients:
    return _overwritten(b, arguments["self"], result)


def _places(b: TorchBuilder, x: AtenValue, *view: object) -> AtenValue:
    """For each element of a strided view, which one of `x` it is."""
    return b.aten.as_strided(b.aten.arange(b.aten.numel(x)), *view)


@derivative("aten.as_strided", broadcasts=False)
def as_strided(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    size: list[AtenSize],
    stride: list[AtenSize],
    offset: AtenSize | None,
) -> Gradients:
    return b.aten.put(zeros(b, b.sizes(x), grad.dtype), _places(b, x, size, stride, offset), grad, True)


@derivative("aten.as_strided_scatter", broadcasts=False)
def as_strided_scatter(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    src: AtenValue,
    size: list[AtenSize],
    stride: list[AtenSize],
    offset: AtenSize | None,
    *,
    wanted: tuple[bool, bool],
) -> Gradients:
    if wanted[0]:
        raise CompileError("has no derivative for its base, to which PyTorch gives that of the part written")
    return None, b.aten.take(grad, _places(b, x, size, stride, offset))
