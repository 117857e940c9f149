"""Giving the groups their types, with a cast wherever two differ."""

import math

import numpy as np
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ....dialects import onnx
from ....dialects.onnx.builder import GraphBuilder
from ....dialects.onnx.matching import add_constant, data_of, with_dtype
from ....ir import program
from ....ir.computed import attribute_of
from ....ir.op import Op
from ....ir.rewriting import erase, is_unused, replace
from ....ir.scopes import scope_of, stamp
from ....ir.tensors import INLINE_LIMIT, DenseAttr, TensorData, tensor_data
from ....ir.types import dtype_of, shape_in, tensor_type
from ....ir.xdsl_internals import retype
from ....support.dtypes import DType, largest_finite
from .choice import Choice
from .constants import converted, overflows
from .groups import Group, float_in, read_by
from .operators import MEASURES, PORT, TYPE_ATTRIBUTES


def apply(choice: Choice) -> None:
    for group, dtype in choice.items():
        # Some ops take the type of an operand that is in no group with them, unless they state their own.
        for value in group.values if dtype is not group.dtype or group.op_type in MEASURES else ():
            _set_type(value, dtype)
    casts, own_casts = _Casts(choice), [group.op for group in choice.groups if group.op_type == "Cast"]
    for op in own_casts:
        source = choice.groups.of_value.get(op.operands[0])
        if source in choice.weights:
            _keep_if_widening(op)
    for group in choice.groups:
        for use in group.reads if group.op_type != "Cast" else ():
            if float_in((value := read_by(use)).type) is not choice[group]:
                use.operation.operands[use.index] = casts.of(value, group, use.operation)
    for op in own_casts:
        if op.results[0].type == op.operands[0].type:
            replace(op, op.operands)
    for group in choice.groups:
        if group.op_type == "Constant" and is_unused(group.op):
            erase(group.op)


def _keep_if_widening(cast: Operation) -> None:
    """Folding it would store a weight in the wide type again."""
    old, new = dtype_of(cast.operands[0]), dtype_of(cast.results[0])
    if old and new and new.is_float and new.itemsize > old.itemsize:
        program.put(cast, onnx.UNFOLDED, True)


def _with_floats(type: Attribute, dtype: DType) -> Attribute:
    if isinstance(type, (onnx.SequenceType, onnx.OptionalType)):
        return type.__class__(_with_floats(type.element, dtype))
    return tensor_type(dtype, shape_in(type))


def _set_type(value: SSAValue, dtype: DType) -> None:
    retype(value, _with_floats(value.type, dtype))
    if not isinstance(op := value.owner, Op):
        return
    op_type = op.name.removeprefix("onnx.")
    if op_type in TYPE_ATTRIBUTES:
        program.put(op, TYPE_ATTRIBUTES[op_type], dtype.onnx)
    elif op_type in ("Constant", "ConstantOfShape"):
        data = tensor_data(op.attributes.get("value")) or DenseAttr.of(np.zeros(1, np.float32)).data
        op.attributes["value"] = attribute_of(converted(data, dtype))
    elif op_type == "Optional" and "type" in op.attributes:
        op.attributes["type"] = _with_floats(op.attributes["type"], dtype)
    elif op_type == "DequantizeLinear" and op.get("output_dtype"):
        program.put(op, "output_dtype", dtype.onnx)


class _Casts:
    """One for each value and type."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self._made: dict[tuple[SSAValue, DType, bool], SSAValue] = {}

    def of(self, value: SSAValue, reader: Group, user: Operation) -> SSAValue:
        choice, source = self.choice, self.choice.groups.of_value[value]
        dtype, own = choice[reader], choice[source]
        is_output = reader.op_type == PORT or bool(reader.ports)
        saturates = is_output and choice.natures[source].is_mask and overflows(largest_finite(own), dtype)
        if (key := (value, dtype, saturates)) not in self._made:
            b, data = GraphBuilder(choice.groups.opset), data_of(value)
            if saturates:
                self._made[key] = _cast(b, _clipped(b, value, dtype), dtype)
            elif data is not None and data.numel <= INLINE_LIMIT and source not in choice.weights:
                self._made[key] = _copy(b, value, converted(data, dtype))
            else:
                self._made[key] = cast = _cast(b, value, dtype)
                if isinstance(cast.owner, Operation) and choice.groups.is_known(source):
                    _keep_if_widening(cast.owner)
            _insert(b, value, source, user)
        return self._made[key]


def _cast(b: GraphBuilder, value: SSAValue, dtype: DType) -> SSAValue:
    return b.add(onnx.op_class("Cast").make([value], [with_dtype(value, dtype)], to=dtype.onnx)).result


def _copy(b: GraphBuilder, constant: SSAValue, data: TensorData) -> SSAValue:
    return add_constant(b, data, constant.owner.get("name") if isinstance(constant.owner, Op) else None)


def _clipped(b: GraphBuilder, value: SSAValue, dtype: DType) -> SSAValue:
    """Masked elements stay finite in `dtype`. Infinities and NaN stay as they are."""
    x, top = b.wrap(value), largest_finite(dtype)
    return b.Where(b.Abs(x) < math.inf, b.Where(x < -top, -top, b.Where(x > top, top, x)), x).ssa


def _insert(b: GraphBuilder, value: SSAValue, source: Group, user: Operation) -> None:
    """Where every reader can see it: right after the value. It belongs to the module that makes that."""
    owner = value.owner
    is_own = isinstance(owner, Operation) and source.op_type != "Constant" and scope_of(owner)
    is_own = is_own and not (source.is_frozen and scope_of(user))
    origin = owner if is_own and isinstance(owner, Operation) else user
    place = owner.first_op if isinstance(owner, Block) else owner.next_op
    assert place is not None and place.parent is not None
    for op in b.take():
        stamp(op, origin)
        place.parent.insert_op_before(op, place)
