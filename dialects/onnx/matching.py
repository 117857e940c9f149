"""What the passes on the onnx dialect ask about values, and the edits that they share."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from ...ir import program
from ...ir.computed import attribute_of
from ...ir.literals import to_attribute
from ...ir.sizes import Shape, same
from ...ir.tensors import TensorData
from ...ir.types import shape_in, shape_of, static_shape_of, tensor_info, tensor_type
from ...ir.xdsl_internals import retype
from ...support.dtypes import DType
from .. import onnx
from . import OnnxOp
from .builder import GraphBuilder, Value
from .builder.facts import MOST_CONTENTS, Facts

OLDEST_KNOWN_OPSET = 9
"""Before it, even Add and Reshape meant something else. Only CSE and DCE touch older models."""

RESHAPES = ("Reshape", "Flatten", "Squeeze", "Unsqueeze")

Replacement = Sequence[SSAValue | Value] | None
Rule = Callable[[Any, OnnxOp], Replacement]
_R = TypeVar("_R", bound=Rule)


class Rules(dict[str, list[Rule]]):
    """Rewrite rules by op name. `@rules("Add Sub")` registers one; they are tried in that order."""

    def __call__(self, op_types: str) -> Callable[[_R], _R]:
        def register(rule: _R) -> _R:
            for op_type in op_types.split():
                self.setdefault(f"onnx.{op_type}", []).append(rule)
            return rule

        return register

    def __add__(self, later: "Rules") -> "Rules":
        return Rules({name: [*self.get(name, ()), *later.get(name, ())] for name in self | later})

    def first_match(self, b: GraphBuilder, op: OnnxOp) -> list[SSAValue] | None:
        for rule in self.get(op.name, ()):
            if (values := rule(b, op)) is not None:
                found = zip(inherit_types(values, op), op.results)
                return [as_declared(b, new, old.type) if _is_output(old) else new for new, old in found]
        return None

    @property
    def patterns(self) -> Mapping[str, Rule]:
        """These rules as `rewrite` takes them."""
        return dict.fromkeys(self, self.first_match)


def target_opset(module: ModuleOp) -> int:
    """The opset that the model will be written in."""
    return program.get(module, program.TARGET_OPSET, onnx.opset_of(module))


def producer(value: SSAValue | None, op_type: str) -> OnnxOp | None:
    """The op whose first result `value` is, if it is of this type."""
    op: Any = getattr(value, "op", None)
    return op if op is not None and op.name == f"onnx.{op_type}" and op.results[0] is value else None


def sole_producer(value: SSAValue | None, op_type: str, user: Operation) -> OnnxOp | None:
    """The producer, if `user` is its only reader and they run equally often."""
    op = producer(value, op_type)
    return op if op and op.parent is user.parent and op.result.has_one_use() else None


def operand(op: Operation, position: int) -> SSAValue | None:
    """None for an optional input that is left out."""
    if position >= len(op.operands):
        return None
    value = op.operands[position]
    return None if is_absent(value) else value


def is_absent(value: SSAValue) -> bool:
    return value.type.__class__ is onnx.ABSENT.__class__


def fits_into(small: Shape | None, large: Shape | None) -> bool:
    """Whether broadcasting the two is certain to give `large`."""
    if small is None or large is None:
        return small == ()
    return len(small) <= len(large) and all(a == 1 or same(a, b) for a, b in zip(small[::-1], large[::-1]))


def data_of(value: SSAValue | None) -> TensorData | None:
    """The elements of a constant, unread."""
    op: Any = getattr(value, "op", None)  # This is the most frequent question, and isinstance is slow.
    return op.attributes["value"].data if op.__class__ is onnx.ConstantOp else None


def numbers_of(value: SSAValue | None) -> list[Any] | None:
    """The elements of a small constant, flattened."""
    data = data_of(value)
    return data.read().reshape(-1).tolist() if data and data.numel <= MOST_CONTENTS else None


def number_of(value: SSAValue | None) -> Any:
    """The element of a constant that has just one, or None."""
    data = data_of(value)
    return data.read().item() if data and data.numel == 1 else None


def reduced_axes(op: OnnxOp) -> Sequence[int] | None:
    """The `axes` of an op at any opset: empty if left out, and None if not constant."""
    axes = operand(op, 1)
    return op.get("axes", ()) if axes is None else numbers_of(axes)


def transpose_order(op: OnnxOp) -> tuple[int, ...] | None:
    """None if it is unknown, or no permutation."""
    shape = shape_of(op.operands[0])
    order = op.get("perm", shape and tuple(reversed(range(len(shape)))))
    return order if order is not None and sorted(order) == list(range(len(order))) else None


def slice_cuts(op: OnnxOp) -> dict[int, tuple[int, int, int]] | None:
    """The start, end and step for each axis of a Slice, if they are all constant."""
    bounds = [numbers_of(value) for value in op.operands[1:]]
    shape = shape_of(op.operands[0])
    if len(bounds) < 2 or not shape or any(each is None for each in bounds):
        return None
    starts, ends, axes, steps = (*filter(None, bounds), None, None, None, None)[:4]
    if starts is None or ends is None:
        return None
    rows = zip(axes or range(len(starts)), starts, ends, steps or [1] * len(starts))
    return {axis % len(shape): (start, end, step) for axis, start, end, step in rows}


def with_dtype(value: SSAValue, dtype: DType) -> Attribute:
    return tensor_type(dtype, shape_of(value))


def add_constant(b: GraphBuilder, data: TensorData, name: str | None) -> SSAValue:
    return b.add(onnx.ConstantOp.of(attribute_of(data), name)).result


def derived_name(op_type: str, *operands: SSAValue) -> str | None:
    """The name for what an op makes of weights: that of the largest, with a mark if the elements change."""
    named = [x for x in operands if isinstance(x.owner, onnx.ConstantOp) and "name" in x.owner.attributes]
    if not named:
        return None
    largest: Any = max(named, key=lambda x: math.prod(static_shape_of(x) or ())).owner
    name = str(largest.get("name"))
    if op_type in RESHAPES or name.endswith(".folded"):
        return name
    if op_type == "Transpose" and name.endswith(".T") and len(static_shape_of(largest.result) or ()) == 2:
        return name.removesuffix(".T")
    return f"{name}.T" if op_type == "Transpose" else f"{name}.folded"


def remake(
    b: GraphBuilder,
    op: Operation,
    operands: Sequence[SSAValue | Value | None],
    types: Sequence[Attribute] | None = None,
    op_type: str | None = None,
    **changes: object,
) -> Sequence[SSAValue]:
    """A copy of `op` with other operands. An attribute that is changed to None is left out."""
    kept = {name: value for name, value in op.attributes.items() if name not in changes}
    new = (onnx.op_class(op_type) if op_type else op).create(
        operands=[b.no_value() if x is None else x if isinstance(x, SSAValue) else x.ssa for x in operands],
        result_types=op.result_types if types is None else types,
        attributes=kept | {name: to_attribute(value) for name, value in changes.items() if value is not None},
        location=op.location,
    )
    return b.add(new).results


def inherit_types(values: Sequence[SSAValue | Value], op: Operation) -> list[SSAValue]:
    """The values that are to replace the results of `op`, with all that those results' types said."""
    found = [value if isinstance(value, SSAValue) else value.ssa for value in values]
    for old, new in zip(op.results, found, strict=True):
        # What holds inside a branch need not hold outside it.
        own = isinstance(new, OpResult) and new.op.parent in (None, op.parent)
        if own and new.type is not old.type and (info := tensor_info(new.type)):
            better = Facts(*info).refined(shape_of(old))
            if better.shape != info.shape:
                retype(new, better.type)
    return found


def as_declared(b: GraphBuilder, value: SSAValue, declared: Attribute) -> SSAValue:
    """The value, or an Identity of it to state what more the declared type says of its shape."""
    info = tensor_info(value.type)
    if info is None or value.type is declared:
        return value
    better = Facts(*info).refined(shape_in(declared))
    if better.shape == info.shape:
        return value
    return b.add(onnx.op_class("Identity").make([value], [better.type])).result


def _is_output(value: SSAValue) -> bool:
    return any(use.operation.name == "func.return" for use in value.uses)
