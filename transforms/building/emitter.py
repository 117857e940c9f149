"""Emitting aten ops by their exact names, on the IR's own values."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from xdsl.ir import Attribute, SSAValue

from ...analysis.typed import Described, Inference, declared_type, describe_value, list_type, type_of
from ...dialects import aten, prim
from ...dialects.aten.schema import Schema, find_schema
from ...ir import types
from ...ir.rewriting import Emitter
from ...ir.tensors import Array, DenseAttr
from ...support.diagnostics import CompileError
from ...support.dtypes import DType
from .value import AtenValue, Sameness


class AtenEmitter(Emitter):
    """Operands are values, Python constants, NumPy arrays, dtypes, or lists of these.

    It is handed the inference of result types, since that lies with the lowerings.
    """

    def __init__(self, inference: Inference) -> None:
        super().__init__()
        self.inference = inference

    def constant(self, value: object) -> SSAValue:
        return self.add_outermost(prim.ConstantOp.of(as_constant(value))).result

    def operand(self, value: object) -> SSAValue:
        if isinstance(value, AtenValue):
            return value.ssa
        if isinstance(value, SSAValue):
            return cast(SSAValue, value)
        if isinstance(value, (list, tuple)):
            items = cast("Sequence[object]", value)
            if not items or {item.__class__ for item in items} not in ({int}, {float}, {bool}):
                operands = [self.operand(item) for item in items]
                return self.add(prim.ListOp.make(operands, [list_type([x.type for x in operands])])).result
        return self.constant(cast(object, value))

    def call(self, name: str, *operands: object, type: Attribute | None = None) -> SSAValue:
        """Emit an op with one result. Its type is inferred unless it is given."""
        if type is None:
            return self.several(name, *operands)[0]
        return self.add(aten.op_class(name).make([self.operand(x) for x in operands], [type])).result

    def several(self, name: str, *operands: object) -> Sequence[SSAValue]:
        """Emit an op. If its lowering fails the types stay open, for `convert-aten-to-onnx` to say why."""
        schema = find_schema(name)
        assert schema is not None, name
        values = [self.operand(x) for x in operands]
        found, _ = self._infer(schema, values, describe_value)
        return self.add(aten.op_class(name).make(values, result_types(schema, found))).results

    def cast(self, tensor: SSAValue, dtype: DType) -> SSAValue:
        info = types.tensor_info(tensor.type)
        if info is None or info.dtype is dtype:
            return tensor
        return self.call("aten.to.dtype", tensor, dtype, type=types.tensor_type(dtype, info.shape))

    def _infer(
        self, schema: Schema, operands: Sequence[SSAValue], describe: Callable[[SSAValue], Described]
    ) -> tuple[list[Described], CompileError | None]:
        """What is known of each result, or else why nothing is."""
        try:
            described = [describe(each) for each in operands]
            return self.inference.results(schema.op_name, described, len(schema.results)), None
        except CompileError as error:
            return [None] * len(schema.results), error.reworded(before=f"the new {schema.op_name}: ")


def result_types(schema: Schema, found: Sequence[Described]) -> list[Attribute]:
    return [
        declared_type(x.type) if each is None else type_of(each) for x, each in zip(schema.results, found)
    ]


def as_constant(value: object) -> object:
    """A constant in the form that `prim.constant` holds."""
    if isinstance(value, Sameness):
        value.refuse()
    if isinstance(value, np.ndarray):
        return DenseAttr.of(cast(Array, value))
    if isinstance(value, np.generic):
        return cast(object, value.item())
    return value.torch if isinstance(value, DType) else value
