"""Constants whose bytes are read as another element type. Those of a weight stay where they are."""

from dataclasses import replace

import numpy as np
from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import Replacement, add_constant, data_of, derived_name, numbers_of, producer
from ....ir.computed import Computed
from ....ir.tensors import Dense, DenseAttr, TensorData, contiguous_strides
from ....ir.types import dtype_of, static_shape_of
from ....ir.weights import Weight
from ....support.dtypes import DType
from .folder import FOLDS, Folder


@FOLDS("BitCast")
def same_width(b: Folder, op: OnnxOp) -> Replacement:
    return _reinterpreted(b, op.operands[0], op.result)


@FOLDS("Cast")
def cut_into_parts(b: Folder, op: OnnxOp) -> Replacement:
    """Cast(x >> [0, 8, 16, 24]), along a last axis of one element."""
    shift = producer(op.operands[0], "BitShift")
    if shift is None or shift.get("direction") != "RIGHT":
        return None
    whole, amounts = shift.operands
    is_column = (static_shape_of(whole) or ())[-1:] == (1,)
    fits = is_column and _is_vector(amounts, _offsets(op.result, whole))
    return _reinterpreted(b, whole, op.result) if fits else None


@FOLDS("MatMul")
def join_parts(b: Folder, op: OnnxOp) -> Replacement:
    """Cast(x) @ [1, 256, ...]"""
    if (cast := producer(op.operands[0], "Cast")) is None:
        return None
    places = [1 << offset for offset in _offsets(cast.operands[0], op.result)]
    return _reinterpreted(b, cast.operands[0], op.result) if _is_vector(op.operands[1], places) else None


def _offsets(part: SSAValue, whole: SSAValue) -> list[int]:
    """The bit at which each part starts. There are none unless both types are unsigned integers."""
    narrow, wide = dtype_of(part), dtype_of(whole)
    if narrow is None or wide is None or narrow.numpy.kind + wide.numpy.kind != "uu":
        return []
    return list(range(0, 8 * wide.itemsize, 8 * narrow.itemsize))


def _is_vector(value: SSAValue, numbers: list[int]) -> bool:
    return len(numbers) > 1 and static_shape_of(value) == (len(numbers),) and numbers_of(value) == numbers


def _reinterpreted(b: Folder, source: SSAValue, result: SSAValue) -> Replacement:
    data, dtype, shape = data_of(source), dtype_of(result), static_shape_of(result)
    if data is None or dtype is None or shape is None or DType.BOOL in (dtype, data.dtype):
        return None
    viewed = _viewed(data, dtype, shape)
    return viewed and [add_constant(b, viewed, derived_name("Reshape", source))]


def _viewed(data: TensorData, dtype: DType, shape: tuple[int, ...]) -> TensorData | None:
    sizes = DenseAttr.of(np.array(shape, np.int64)).data
    flat = Computed(dtype, (data.nbytes // dtype.itemsize,), "BitCast", (data,))
    computed = Computed(dtype, shape, "Reshape", (flat, sizes), (("allowzero", 1),))
    if computed.nbytes != data.nbytes:
        return None
    if isinstance(data, Dense) or not data.numel:
        return Dense(dtype, shape, data.read().tobytes())
    if isinstance(data, Weight) and data.is_contiguous and data.span[0] % dtype.itemsize == 0:
        start = data.span[0] // dtype.itemsize
        return replace(data, dtype=dtype, shape=shape, start=start, strides=contiguous_strides(shape))
    return computed if computed.is_within_limits else None
