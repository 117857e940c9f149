"""Mending any op: numbers for tensors and back, element types, and results without elements."""

from typing import Any

import numpy as np

from ....ir import types
from ....support.dtypes import DType
from ....targets import iree
from ....targets.iree.faults import GUARDED
from ....targets.iree.operators import CHANGING_TYPE, NO_DATA, OPERATORS
from ...building.matching import Match
from ...building.value import AtenValue
from .rules import Builder, arguments, option

_WIDER = {
    **dict.fromkeys((DType.F16, DType.BF16), DType.F32),
    **dict.fromkeys((DType.BOOL, DType.U8, DType.I8, DType.I16), DType.I32),
}

_WITH_SCALARS = "add sub mul div remainder fmod eq ne lt le gt ge bitwise_and bitwise_or bitwise_xor"
RENAMED = {
    **{f"aten.{name}.Scalar": f"aten.{name}.Tensor" for name in _WITH_SCALARS.split()},
    **{"aten.div.Scalar_mode": "aten.div.Tensor_mode", "aten.sym_size.int": "aten.size.int"},
    **{"aten.reshape": "aten.view", "aten.mm": "aten.matmul", "aten.bmm": "aten.matmul"},
}
"""Ops that take the same operands as another."""


def respell(b: Builder, call: object) -> object:
    if not isinstance(call, Match) or len(call.op.results) != 1:
        return None
    op = call.op
    shape = types.static_shape_of(op.result)
    if shape is not None and 0 in shape:
        return b.wrap(b.constant(np.empty(shape, call.result.dtype.numpy)))
    if op.name in RENAMED:
        return b.wrap(b.call(RENAMED[op.name], *op.operands, type=op.result.type))
    if op.name not in OPERATORS or op.name in CHANGING_TYPE or not types.is_tensor(op.result.type):
        return None
    given, dtype = arguments(call), _computing_type(call)
    mended = [
        None if each.name == "dtype" else _mended(b, value, each.name, each.type.mentions("Tensor"), dtype)
        for each, value in zip(op.schema.arguments, given)
    ]
    if mended == given:
        return None
    result = b.apply(op.schema, mended)
    return b.guarded(result) if GUARDED in op.attributes else result


def _computing_type(call: Match) -> DType:
    """That of the result, or for a comparison of the operands, or else a wider one that IREE has."""
    dtype, allowed = call.result.dtype, OPERATORS[call.op.name].dtypes
    if dtype is DType.BOOL and option(call, "dtype") is None:
        dtype = next(filter(None, map(types.dtype_of, iree.data_of(call.op))), dtype)
    wider = _WIDER.get(dtype)
    if dtype in allowed or wider is None or wider not in allowed:
        return dtype
    # A sum of i32 would be an i64 again.
    return DType.I64 if wider is DType.I32 and "dtype" in call.op.schema.positions else wider


def _mended(b: Builder, value: Any, name: str, is_tensor: bool, dtype: DType) -> object:
    if value.__class__ is list:
        return [_mended(b, item, name, is_tensor, dtype) for item in value]
    if not is_tensor:
        literal = value.array if isinstance(value, AtenValue) else None
        return value if literal is None else literal.item()
    if not isinstance(value, AtenValue | int | float):
        return value
    if name == "condition":
        return b.to(value, DType.BOOL)
    if name in NO_DATA:
        is_mask = isinstance(value, AtenValue) and value.dtype in (DType.BOOL, DType.U8)
        return value if is_mask else b.to(value, DType.I64)
    return b.to(value, dtype)
