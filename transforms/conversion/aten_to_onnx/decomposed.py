"""Lowering an op through its decomposition. Each op that this calls is lowered at once, and never built."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, repeat
from typing import Any, NoReturn, cast

import numpy as np
from xdsl.ir import Block, BlockArgument, SSAValue

from ....dialects.aten.schema import Schema, find_schema
from ....dialects.onnx.builder import Complex, Facts, GraphBuilder, Value
from ....ir.sizes import Shape
from ....ir.tensors import Array
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.emitter import as_constant
from ...building.parameters import leaves
from ...building.value import AtenScalar, AtenValue
from ...decompositions.running import run
from ...decompositions.table import Decomposition
from . import bridging
from .results import conform, describe


def lower_decomposed(
    onnx: GraphBuilder,
    lower: Callable[..., Any],
    decomposition: Decomposition,
    name: str,
    arguments: Sequence[Any],
    keywords: Mapping[str, Any],
) -> Any:
    """Arguments and results are as those of a lowering. `lower(name, *arguments)` lowers another op."""
    b, schema = LoweringBuilder(onnx, lower), find_schema(name)
    lists = [each.type.required.kind == "List" for each in schema.arguments] if schema else []
    given = [b.to_aten(each, is_list) for each, is_list in zip(arguments, chain(lists, repeat(False)))]
    named = {key: b.to_aten(each) for key, each in keywords.items()}
    return b.to_onnx(run(b, decomposition, name, given, named))


class LoweringBuilder(TorchBuilder):
    """Its values only stand for those of the ONNX graph."""

    def __init__(self, onnx: GraphBuilder, lower: Callable[..., Any]) -> None:
        super().__init__(self)
        self._onnx, self._lower = onnx, lower
        self._nowhere = Block()
        self._held: dict[SSAValue, Value | Complex] = {}

    def to_aten(self, x: Any, is_list: bool = False) -> Any:
        if x.__class__ in (list, tuple):
            return [self.to_aten(item) for item in leaves(x)]
        if not isinstance(x, Value | Complex):
            return x
        stand_in = BlockArgument(describe(x, is_list and x.facts.shape != ()).type, self._nowhere, 0)
        self._held[stand_in] = x
        return AtenValue(stand_in, self)

    def to_onnx(self, x: Any) -> Any:
        if x.__class__ in (list, tuple):
            return [self.to_onnx(item) for item in leaves(x)]
        if isinstance(x, np.ndarray):
            x = self.weight(cast(Array, x))
        return self._held[x.ssa] if isinstance(x, AtenValue) else as_constant(x)

    def apply(self, schema: Schema, arguments: Sequence[object]) -> Any:
        returned = self._lower(schema.op_name, *map(self.to_onnx, arguments))
        results = [
            self.to_aten(conform(self._onnx, result, declared.type), declared.type.kind == "List")
            for result, declared in zip(returned if len(schema.results) > 1 else [returned], schema.results)
        ]
        return results[0] if len(results) == 1 else tuple(results)

    def facts_of(self, value: SSAValue, /) -> Facts:
        return self._held[value].facts

    def to(self, value: AtenScalar, dtype: DType) -> AtenValue:
        """A short cut, since a third of all calls are casts."""
        if isinstance(value, AtenValue) and not value.is_number and value.dtype is dtype:
            return value
        if dtype.is_complex or not isinstance(x := self.to_onnx(value), Value | int | float):
            return super().to(value, dtype)
        tensor = self._onnx.cast(x, dtype)
        return self.to_aten(
            Value(self._onnx, tensor.as_operand(), tensor.facts) if tensor.is_number else tensor
        )

    def weight(self, array: Array, name: str | None = None) -> AtenValue:
        if not DType.from_numpy(array.dtype).is_complex:
            return self.to_aten(self._onnx.constant(array))
        return self.to_aten(Complex(self._onnx.constant(np.real(array)), self._onnx.constant(np.imag(array))))

    def refine(self, tensor: AtenValue, shape: Shape | None) -> AtenValue:
        if shape is None:
            return tensor
        x, refine = self._held[tensor.ssa], self._onnx.refine
        return self.to_aten(
            refine(x, shape)
            if isinstance(x, Value)
            else Complex(refine(x.real, shape), refine(x.imag, shape))
        )

    def check(self, holds: AtenValue, condition: str, message: str) -> None:
        bridging.check(self._onnx, self.to_onnx(holds), condition, message)

    def branch(
        self, condition: AtenValue, then: Callable[[], AtenValue], otherwise: Callable[[], AtenValue]
    ) -> AtenValue:
        sides = (lambda: [self.to_onnx(then())]), (lambda: [self.to_onnx(otherwise())])
        return self.to_aten(self._onnx.branch(self.to_onnx(condition), *sides)[0])

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise CompileError("a decomposition can only call operators, as in b.aten.add(x, y)")

    # No op is built here, and no type inferred.
    add = add_outermost = results = _refuse
