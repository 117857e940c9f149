"""Emitting aten ops, for the passes that rewrite PyTorch programs."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.ir import Attribute, SSAValue

from ....analysis.typed import declared_type, describe_value, list_type, type_of
from ....dialects import aten, prim
from ....dialects.aten.schema import find_schema
from ....ir import types
from ....ir.rewriting import Emitter
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from .aten_types import TypeInference


class AtenBuilder(Emitter):
    """Operands are values of the IR, Python constants, dtypes, or lists of these."""

    def __init__(self) -> None:
        super().__init__()
        self.inference = TypeInference()

    def constant(self, value: Any) -> SSAValue:
        return self.add_outermost(
            prim.ConstantOp.of(value.torch if isinstance(value, DType) else value)
        ).result

    def operand(self, value: Any) -> SSAValue:
        if isinstance(value, SSAValue):
            return cast(SSAValue, value)
        if isinstance(value, (list, tuple)):
            items = cast("Sequence[Any]", value)
            if not items or {item.__class__ for item in items} not in ({int}, {float}, {bool}):
                operands = [self.operand(item) for item in items]
                return self.add(prim.ListOp.make(operands, [list_type([x.type for x in operands])])).result
        return self.constant(value)

    def call(self, name: str, *operands: Any, type: Attribute | None = None) -> SSAValue:
        """Emit an op with one result. Its type is inferred unless it is given."""
        if type is None:
            return self.several(name, *operands)[0]
        return self.add(aten.op_class(name).make([self.operand(x) for x in operands], [type])).result

    def several(self, name: str, *operands: Any) -> Sequence[SSAValue]:
        """Emit an op. If its lowering fails the types stay open, for `convert-aten-to-onnx` to say why."""
        schema = find_schema(name)
        assert schema is not None, name
        values = [self.operand(x) for x in operands]
        result_types = [declared_type(result.type) for result in schema.results]
        try:
            found = self.inference.results(name, [describe_value(x) for x in values], len(result_types))
            result_types = [
                open if each is None else type_of(each) for each, open in zip(found, result_types)
            ]
        except CompileError:
            pass
        return self.add(aten.op_class(name).make(values, result_types)).results

    def cast(self, tensor: SSAValue, dtype: DType) -> SSAValue:
        info = types.tensor_info(tensor.type)
        if info is None or info.dtype is dtype:
            return tensor
        return self.call("aten.to.dtype", tensor, dtype, type=types.tensor_type(dtype, info.shape))
