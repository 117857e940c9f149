"""Emitting aten ops, for the passes that rewrite PyTorch programs."""

from collections.abc import Sequence
from typing import Any, cast

from xdsl.ir import Attribute, SSAValue

from ....dialects import aten, prim
from ....dialects.aten.schema import SchemaType, find_schema
from ....dialects.onnx.builder import Facts
from ....ir import types
from ....ir.rewriting import Emitter
from ....ir.tensors import tensor_data
from ....ir.types import ListType, OptionalType
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from .aten_types import Role, Typed, TypeInference

_PLAIN_TYPES = {"Tensor": types.TENSOR, "int": types.INT, "float": types.FLOAT, "bool": types.BOOL}
_PLAIN_TYPES.update(Scalar=types.NUMBER, str=types.STR)


def declared_type(declared: SchemaType) -> Attribute:
    """All that a schema says of a result."""
    if declared.kind == "List":
        return ListType(declared_type(declared.items[0]))
    return _PLAIN_TYPES.get(declared.kind, types.ANY)


def list_type(elements: Sequence[Attribute]) -> Attribute:
    """The type of a list of known length. Its elements' own types say more."""
    present = [element for element in elements if element != types.NONE]
    if not present:
        return ListType(types.NONE if elements else types.ANY)
    if all(map(types.is_tensor, present)):
        common = types.TENSOR
    elif all(element == present[0] for element in present):
        common = present[0]
    else:
        common = types.NUMBER if all(map(types.is_number, present)) else types.ANY
    return ListType(common if len(present) == len(elements) else OptionalType(common))


def type_of(described: Any) -> Attribute:
    """The type of a result that `TypeInference` describes."""
    if isinstance(described, Typed):
        return described.type
    if isinstance(described, list):
        return list_type([type_of(item) for item in cast("list[Any]", described)])
    return prim.literal_type(described)


def describe_value(value: SSAValue) -> Any:
    """An operand as `TypeInference` takes it."""
    op = value.owner
    if isinstance(op, prim.ConstantOp):
        data = tensor_data(op.value)
        return op.value if data is None else Typed(Role.TENSOR, Facts.of_data(data))
    if isinstance(op, prim.ListOp) and (op.operands or Typed.of_type(value.type) is None):
        return [describe_value(item) for item in op.operands]
    if (typed := Typed.of_type(value.type)) is None:
        raise CompileError(f"nothing is known of an operand of type {value.type}")
    return typed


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
