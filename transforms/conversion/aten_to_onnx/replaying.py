"""Models repeat their layers, so the onnx ops that one aten op has become serve for all that are like it.

A lowering sees its operands as `Value`s and constants, and the key holds all that these tell. One that asks
a value for its place in the IR could see more, so what it makes is not remembered.
"""

import marshal
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from xdsl.ir import Attribute, Operation, SSAValue

from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.onnx.builder import Facts
from ....ir.tensors import tensor_data
from ....ir.types import tensor_info
from .bridging import Bridge
from .calling import OnnxBuilder
from .lowering_table import has_plugins


class _Step(NamedTuple):
    """One op to make. Values are numbered: first the given ones, and then the results of each step."""

    kind: type[Operation]
    operands: list[int]
    types: Sequence[Attribute]
    attributes: dict[str, Attribute]
    facts: list[Facts | None]


class _Recipe(NamedTuple):
    steps: list[_Step]
    results: list[int]


class Replayer:
    """Serves one run of a pass, during which the builder's opset and target stay as they are."""

    def __init__(self, b: OnnxBuilder) -> None:
        self._b = b
        self._is_off = has_plugins()  # Their lowerings may depend on anything.
        self._recipes: dict[Hashable, _Recipe | None] = {}
        self._seen: dict[SSAValue, tuple[Hashable, Sequence[SSAValue]]] = {}
        self._types: dict[int, Attribute] = {}

    def lowered(self, op: AtenOp, lower: Callable[[], Sequence[SSAValue]]) -> Sequence[SSAValue]:
        """The results of `lower`, which is not called if it has been for an equal op."""
        key: list[Hashable] = [op.name, op.marks]
        given: list[SSAValue] = []
        for operand in op.operands:
            known, parts = self._seen.get(operand) or self._seen.setdefault(operand, self._operand(operand))
            key.append(known)
            given += parts
        if self._is_off or None in key:
            return lower()
        for result in op.results:
            key += self._type(result), result.first_use is None
        if recipe := self._recipes.get(whole := tuple(key)):
            return self._replay(recipe, given)
        self._b.has_shown_ir = False
        results = lower()
        if not self._b.has_shown_ir:
            self._recipes[whole] = self._record(given, results)
        return results

    def _operand(self, value: SSAValue) -> tuple[Hashable, Sequence[SSAValue]]:
        """What `bridging.argument` makes of it, or None if that is not told here, and the values in that."""
        op, info = value.owner, tensor_info(value.type)
        if info is not None and not info.dtype.is_complex:
            return (self._type(value), self._b.facts_of(value)), (value,)
        if isinstance(op, prim.ConstantOp) and tensor_data(op.value) is None:
            return marshal.dumps(op.value, 2), ()  # Bytes tell 1 from True, and the sign of 0.0 and NaN.
        if not (isinstance(op, prim.ListOp | Bridge) and op.operands):
            return None, ()
        keys, parts = zip(*map(self._operand, op.operands))
        whole = (op.name, self._type(value) if isinstance(op, Bridge) else 0, *keys)
        return None if None in keys else whole, [x for part in parts for x in part]

    def _type(self, value: SSAValue) -> int:
        """Hashing a type is slow, and equal ones are nearly always one object. That is kept alive here."""
        self._types[id(value.type)] = value.type
        return id(value.type)

    def _record(self, given: list[SSAValue], results: Sequence[SSAValue]) -> _Recipe | None:
        numbers = {value: number for number, value in enumerate(given)}
        if len(numbers) < len(given):  # Of `x * x` one cannot tell which `x` has gone where.
            return None
        steps: list[_Step] = []
        for op in self._b.so_far():
            if op.regions:
                return None
            operands, facts = [numbers[x] for x in op.operands], [*map(self._b.facts.get, op.results)]
            steps.append(_Step(type(op), operands, op.result_types, dict(op.attributes), facts))
            numbers.update(zip(op.results, range(len(numbers), len(numbers) + len(op.results))))
        return _Recipe(steps, [numbers[x] for x in results])

    def _replay(self, recipe: _Recipe, values: list[SSAValue]) -> list[SSAValue]:
        b = self._b
        for kind, operands, types, attributes, facts in recipe.steps:
            op = kind.create(
                operands=[values[i] for i in operands], result_types=types, attributes=attributes
            )
            values += b.add(op).results
            for result, known in zip(op.results, facts):
                if known is not None:
                    b.facts[result] = known
        return [values[i] for i in recipe.results]
