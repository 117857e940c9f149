"""Operators that make tensors, which is most of what an init net does."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ....dialects.onnx import ConstantOp
from ....dialects.onnx.builder import Value
from ....ir.computed import attribute_of
from ....ir.sizes import shape_text
from ....ir.tensors import Array, Dense, DenseAttr, TensorData, contiguous_strides, tensor_data
from ....ir.unpacked import Unpacked
from ....ir.weights import Weight
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ....support.limits import MAX_FILL_BYTES, MAX_RANK
from ..aten_to_onnx.calling import OnnxBuilder
from .converter_table import Arguments, converts, indices

_GIVEN = {
    "GivenTensorFill": DType.F32,
    "GivenTensorDoubleFill": DType.F64,
    "GivenTensorIntFill": DType.I32,
    "GivenTensorInt16Fill": DType.I16,
    "GivenTensorInt64Fill": DType.I64,
    "GivenTensorBoolFill": DType.BOOL,
    "GivenTensorByteStringToUInt8Fill": DType.U8,
}
_LARGEST_STORED_FILL = 1 << 16


def _shape(b: OnnxBuilder, args: Arguments, like: Value | None) -> Value:
    """The shape to fill: an argument, or what an input has or holds and then `extra_shape`."""
    listed = args.integers("shape" if like is None else "extra_shape", ())
    args.ignore("shape", "extra_shape", "input_as_shape")
    if min(listed, default=0) < 0 or len(listed) > MAX_RANK:
        raise CompileError(f"cannot fill the shape {shape_text(tuple(listed[:MAX_RANK]))}")
    if like is None:
        return b.vector(listed)
    shape = indices(b, like) if args.flag("input_as_shape") else b.Shape(like)
    return b.Concat(shape, listed, axis=0) if listed else shape


def _fixed(shape: Value) -> tuple[int, ...] | None:
    if shape.array is None:
        return None
    fixed = tuple(shape.array.reshape(-1).tolist())
    if min(fixed, default=0) < 0 or math.prod(size or 1 for size in fixed) > 2**60:
        raise CompileError(f"cannot fill the shape {shape_text(fixed)}")
    return fixed


def _numbers(values: Any, dtype: DType) -> Array:
    """Caffe2 stores every float argument as an f32."""
    array = np.array(values)
    if array.dtype.kind not in "bif" or (array.dtype.kind == "f" and array.size and not dtype.is_float):
        raise CompileError(f"its values are not numbers of type {dtype}")
    with np.errstate(over="ignore"):
        return (array.astype(np.float32) if array.dtype.kind == "f" else array).astype(dtype.numpy)


def _weight(b: OnnxBuilder, args: Arguments, data: TensorData) -> Value:
    return b.wrap(b.add_outermost(ConstantOp.of(attribute_of(data), args.blob)).result)


@converts(" ".join(_GIVEN))
def given_tensor_fill(b: OnnxBuilder, args: Arguments, like: Value | None = None) -> Value:
    dtype, values = _GIVEN[args.op_type], args.raw("values", ())
    dtype = args.dtype("dtype", dtype) if dtype is DType.F32 else dtype
    data = tensor_data(values)
    if (
        dtype is DType.U8
        and values.__class__ is tuple
        and len(values) == 1
        and isinstance(values[0], (str, bytes))
    ):
        raw = values[0].encode() if isinstance(values[0], str) else values[0]
        data = Dense(dtype, (len(raw),), raw)
    if not isinstance(data, (Dense, Weight, Unpacked)) or data.dtype is not dtype:
        data = DenseAttr.of(_numbers(values if data is None else data.read(), dtype)).data
    shape = _fixed(_shape(b, args, like))
    if shape is None or math.prod(shape) != data.numel:
        wanted = (
            "a shape that is known only at run time" if shape is None else f"the shape {shape_text(shape)}"
        )
        raise invalid(f"has {data.numel} values for {wanted}")
    if isinstance(data, Weight):
        return _weight(b, args, replace(data, shape=shape, strides=contiguous_strides(shape)))
    return _weight(b, args, replace(data, shape=shape))


@converts("ConstantFill")
def constant_fill(
    b: OnnxBuilder, args: Arguments, like: Value | None = None, value: Value | None = None
) -> Value:
    given = args.raw("value", 0)
    if not isinstance(given, (int, float)):
        raise CompileError("its value must be a number")
    dtype = args.dtype("dtype", DType.I64 if isinstance(given, int) and "value" in args else DType.F32)
    shape, element = _shape(b, args, like), _numbers(given, dtype)
    if (fixed := _fixed(shape)) is not None:
        if math.prod(fixed) * dtype.itemsize > MAX_FILL_BYTES:
            raise CompileError(
                f"fills {shape_text(fixed)}, which is over the limit of {MAX_FILL_BYTES >> 30} GB"
            )
        if value is None and math.prod(fixed) <= _LARGEST_STORED_FILL:
            return _weight(b, args, DenseAttr.of(np.full(fixed, element)).data)
    return b.full(shape, b.constant(element) if value is None else b.reshape(value, []), dtype)


@converts("XavierFill MSRAFill GaussianFill UniformFill UniformIntFill")
def random_fill(b: OnnxBuilder, args: Arguments, *inputs: Value) -> Value:
    raise CompileError(
        f"fills '{args.blob}' with random numbers, as a net does before it is trained; "
        "give the init net that was saved with the trained weights"
    )


@converts("Range")
def range_(
    b: OnnxBuilder, args: Arguments, first: Value, stop: Value | None = None, step: Value | None = None
) -> Value:
    if stop is None:
        return b.Range(0, b.reshape(first, []), 1)
    start, stop = b.reshape(first, []), b.reshape(stop, [])
    if step is None:
        return b.Range(start, stop, 1)
    if (step := b.reshape(step, [])).item == 0:
        raise invalid("its step must not be 0")
    if step.dtype.is_integer:  # Counting down, Caffe2 leaves out a last step that is not a whole one.
        stop = b.Where(step < 0, start + (stop - start) / step * step, stop)
    return b.Range(start, stop, step)


@converts("Print CreateScope")
def no_tensor(b: OnnxBuilder, args: Arguments, *inputs: Value) -> list[Value]:
    """These have no effect on any tensor."""
    args.ignore_others()
    return []
