"""The builder that passes and decompositions on aten ops are written with."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from xdsl.ir import Block, Operation, SSAValue

from ...analysis.typed import Described, Inference, Typed, describe_value, type_of
from ...dialects import aten, prim
from ...dialects.aten.schema import Argument, Schema
from ...dialects.onnx.builder import Facts
from ...ir import types
from ...ir.sizes import Expr, Shape
from ...ir.tensors import Array, DenseAttr, tensor_data
from ...ir.traits import has_effect, may_change
from ...ir.xdsl_internals import retype
from ...support.diagnostics import BlockerKind, CompileError, invalid
from ...support.dtypes import DType, Kind
from .emitter import AtenEmitter, as_constant, result_types
from .matching import Match, as_list
from .overloads import Given, choose, schemas_named
from .value import AtenScalar, AtenSize, AtenValue

_LONGEST_ARITHMETIC = 32


@dataclass(frozen=True)
class Operator:
    """`b.aten`, `b.aten.sum` or `b.aten.sum.dim_IntList`."""

    _builder: "TorchBuilder"
    _name: str

    def __getattr__(self, name: str) -> "Operator":
        return Operator(self._builder, f"{self._name}.{name}")

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        return self._builder.emit(self._name, *arguments, **keywords)


class TorchBuilder(AtenEmitter):
    """Writes aten ops as PyTorch code reads: `b.aten.linear(x, weight) * 2`."""

    def __init__(self, inference: Inference) -> None:
        super().__init__(inference)
        self.aten = Operator(self, "aten")
        self._numbers: dict[SSAValue, Described] = {}

    def emit(self, name: str, /, *arguments: object, **keywords: object) -> Any:
        """Call an operator as in `torch.ops`. Several results are a tuple, and a known number is itself."""
        schema = choose(name, [*map(_given, arguments)], {key: _given(x) for key, x in keywords.items()})
        bound = dict(zip(schema.positions, arguments)) | keywords
        count = max((schema.positions[key] + 1 for key in bound), default=0)
        return self.apply(schema, [bound.get(each.name, each.default) for each in schema.arguments[:count]])

    def apply(self, schema: Schema, arguments: Sequence[object]) -> Any:
        """Call that very overload. All operators come through here, so a subclass can do more than emit."""
        operands = [self._argument(*pair) for pair in zip(schema.arguments, arguments)]
        found, why_open = self._infer(schema, operands, self._describe)
        if why_open and why_open.blockers[0].kind is BlockerKind.INVALID:
            raise why_open
        op = aten.op_class(schema.op_name).make(operands, result_types(schema, found))
        if found and all(isinstance(each, int | float) for each in found) and not has_effect(op):
            op.drop_all_references()
            results = found
        else:
            results = [self._result(x, each, why_open) for x, each in zip(self.add(op).results, found)]
        return results[0] if len(results) == 1 else tuple(results)

    def wrap(self, value: SSAValue) -> Any:
        """An operand to compute with: a Python constant, a list, or else an `AtenValue`."""
        op = value.owner
        if isinstance(op, prim.ConstantOp) and tensor_data(op.value) is None:
            return as_list(op.value)
        if isinstance(op, prim.ListOp):
            return [self.wrap(item) for item in op.operands]
        return AtenValue(value, self)

    def match(
        self,
        source: Operation | SSAValue | AtenValue | None,
        /,
        *names: str,
        sole_use: bool = False,
        **wanted: object,
    ) -> Match | None:
        """The call that `source` is, or is the first result of, if it has such a name and arguments.

        With `sole_use`, nothing else may use any of its results.
        """
        allowed = [schema for name in names for schema in schemas_named(name)]
        found = source.ssa if isinstance(source, AtenValue) else source
        op = found.owner if isinstance(found, SSAValue) else found
        if not isinstance(op, aten.AtenOp) or (found is not op and found is not op.result):
            return None
        if (names and op.schema not in allowed) or (
            sole_use and sum(x.uses.get_length() for x in op.results) != 1
        ):
            return None
        if any(key not in op.schema.positions and any(key in x.positions for x in allowed) for key in wanted):
            return None  # Only another of the overloads has that argument.
        call = Match(op, self.wrap)
        return call if all(call.has(key, value) for key, value in wanted.items()) else None

    def size(self, tensor: AtenValue, dim: int) -> AtenSize:
        """An int if the size is fixed. Either way it takes part in arithmetic, and can be an operand."""
        if tensor.rank == 0:
            raise invalid("a 0-d tensor has no dimension to measure")
        size = tensor.shape[tensor.axis(dim)]
        return size if isinstance(size, int) else self.aten.size.int(tensor, dim)

    def sizes(self, tensor: AtenValue) -> list[AtenSize]:
        return [self.size(tensor, dim) for dim in range(tensor.rank)]

    def facts_of(self, value: SSAValue, /) -> Facts:
        """What is known of a tensor, a number, or a list whose length is not."""
        known = self._describe(value)
        if isinstance(known, int | float):
            return Facts.of_array(np.asarray(known))
        if not isinstance(known, Typed):
            raise CompileError(f"a {value.type} has no known element type or shape")
        return known.facts

    def to(self, value: AtenScalar, dtype: DType) -> AtenValue:
        """A tensor of that element type. A number becomes a 0-d one."""
        if not isinstance(value, AtenValue) or value.is_number:
            return self.aten.scalar_tensor(value, dtype=dtype)
        return value if value.dtype is dtype else self.aten.to.dtype(value, dtype)

    def refine(self, tensor: AtenValue, shape: Shape | None) -> AtenValue:
        """State sizes of a new tensor that inference does not find. They are believed."""
        if isinstance(op := tensor.ssa.owner, aten.AtenOp) and op.parent is None:
            retype(tensor.ssa, tensor.facts.refined(shape).type)
        return tensor

    def check(self, holds: AtenValue, condition: str, message: str) -> None:
        """Have a run fail unless the bool `holds`."""
        self.add(prim.CheckOp.make([holds.ssa], condition=condition, message=message))

    def branch(
        self, condition: AtenValue, then: Callable[[], AtenValue], otherwise: Callable[[], AtenValue]
    ) -> AtenValue:
        """One of two tensors of one element type, by a bool. Only that one is computed."""
        blocks, sides = [Block(), Block()], list[Facts]()
        for block, side in zip(blocks, (then, otherwise)):
            with self.inside(block):
                sides.append((tensor := side()).facts)
                self.add(prim.YieldOp.make([tensor.ssa]))
        return self.wrap(self.add(prim.IfOp.make([condition.ssa], [Facts.join(*sides).type], blocks)).result)

    def weight(self, array: Array, name: str | None = None) -> AtenValue:
        """A new constant tensor, with a copy of the elements. Its name becomes that of the initializer."""
        named = {} if name is None else {"name": name}
        return AtenValue(
            self.add_outermost(prim.ConstantOp.of(DenseAttr.of(array), None, **named)).result, self
        )

    def replace_weight(self, weight: AtenValue, array: Array) -> None:
        """Give a weight new elements, for all its users. They are rounded to its element type."""
        op = weight.ssa.owner
        if not isinstance(op, prim.ConstantOp) or (old := tensor_data(op.value)) is None:
            raise CompileError(f"only a constant tensor can be replaced, and this {weight} is computed")
        if array.shape != old.shape or DType.from_numpy(array.dtype).kind > old.dtype.kind:
            raise CompileError(
                f"a {weight} cannot hold a {array.dtype} array of shape {array.shape}; use b.weight"
            )
        with np.errstate(over="ignore"):
            new = array.astype(old.dtype.numpy)
        lost = new != array if old.dtype.kind < Kind.FLOAT else np.isfinite(array) & ~np.isfinite(new)
        if np.any(lost):
            raise CompileError(f"a {weight} cannot hold the number {array[lost].flat[0]}")
        op.attributes["value"] = DenseAttr.of(new, old.placement)

    def _argument(self, declared: Argument, value: object) -> SSAValue:
        is_int_for_float = declared.type.required.kind == "float" and isinstance(value, int)
        return self.operand(float(cast(int, value)) if is_int_for_float else value)

    def _result(self, value: SSAValue, known: Described, why_open: CompileError | None) -> object:
        if not isinstance(known, list):
            return AtenValue(value, self, why_open)
        if not known:
            return []
        items = self.add(prim.UnpackOp.make([value], [type_of(each) for each in known])).results
        self._numbers.update((x, each) for x, each in zip(items, known) if types.is_number(x.type))
        return [AtenValue(x, self) if isinstance(each, Typed) else each for x, each in zip(items, known)]

    def _describe(self, value: SSAValue, depth: int = 0) -> Described:
        """Follows the arithmetic behind a number, so that a symbolic size keeps its name."""
        op, plain = value.owner, describe_value(value)
        if isinstance(op, prim.ListOp) and op.operands:
            return [self._describe(item, depth) for item in op.operands]
        if isinstance(op, prim.ConstantOp) and isinstance(plain, Typed) and may_change(value):
            return plain.without_contents
        is_arithmetic = isinstance(op, aten.AtenOp) and types.is_number(value.type) and len(op.results) == 1
        if is_arithmetic and value not in self._numbers and depth < _LONGEST_ARITHMETIC:
            self._numbers[value] = plain
            with suppress(CompileError):
                operands = [self._describe(each, depth + 1) for each in cast(Operation, op).operands]
                (self._numbers[value],) = self.inference.results(cast(Operation, op).name, operands, 1)
        return self._numbers.get(value, plain)


def _given(value: object) -> Given:
    if isinstance(value, AtenValue | SSAValue):
        return value.ssa.type if isinstance(value, AtenValue) else cast(SSAValue, value).type
    if isinstance(value, list | tuple):
        return [_given(item) for item in cast("Sequence[object]", value)]
    if isinstance(value, np.ndarray):
        array = cast(Array, value)
        return types.tensor_type(DType.from_numpy(array.dtype), array.shape)
    if not isinstance(plain := as_constant(value), int | float | complex | str | None):
        hint = "; b.size gives a size that can" if isinstance(value, Expr) else ""
        raise CompileError(f"an operand cannot be a {type(value).__name__}{hint}")
    return prim.literal_type(plain)
