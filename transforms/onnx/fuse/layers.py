"""What convolutions and matrix products can do themselves."""

from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import (
    Replacement,
    add_constant,
    data_of,
    derived_name,
    fits_into,
    number_of,
    numbers_of,
    operand,
    producer,
    remake,
    sole_producer,
)
from ....ir.computed import Computed
from ....ir.tensors import INLINE_LIMIT, Dense, DenseAttr, TensorData
from ....ir.types import dtype_of, shape_of
from ....support.dtypes import DType
from .fuser import FUSIONS, Fuser, either_way

_FLOATS = (DType.F16, DType.F32, DType.F64)
_FARTHEST_MEAN = 16  # In deviations. Beyond it the rounding of an f16 bias shows in the normalised values.


def _pending(op_type: str, dtype: DType, shape: tuple[int, ...], *inputs: TensorData) -> TensorData:
    computed = Computed(dtype, shape, op_type, inputs)
    return DenseAttr.of(computed.read()).data if all(isinstance(x, Dense) for x in inputs) else computed


def _arithmetic(op_type: str, *inputs: TensorData) -> TensorData:
    return _pending(op_type, inputs[0].dtype, np.broadcast_shapes(*(x.shape for x in inputs)), *inputs)


def _cast(data: TensorData, dtype: DType) -> TensorData:
    return data if data.dtype is dtype else _pending("Cast", dtype, data.shape, data)


def _reshape(data: TensorData, *shape: int) -> TensorData:
    return (
        data
        if data.shape == shape
        else _pending("Reshape", data.dtype, shape, data, _dense(shape, DType.I64))
    )


def _dense(numbers: Any, dtype: DType) -> TensorData:
    return DenseAttr.of(np.array(numbers, dtype.numpy)).data


def _f16_holds(data: TensorData, channel_axis: int | None) -> bool:
    """Whether no element overflows, and no channel is so small that it loses digits."""
    exact = data.read()
    with np.errstate(all="ignore"):
        error = np.abs(exact.astype(np.float16) - exact)
    others = tuple(axis for axis in range(exact.ndim) if axis != channel_axis)
    scale = np.maximum(np.abs(exact), 1) if channel_axis is None else np.abs(exact).max(others, keepdims=True)
    return bool((error <= scale * np.finfo(np.float16).eps).all())


class _Convolution:
    """A Conv or ConvTranspose with constant weights, and the changes to them.

    Nothing is read meanwhile, unless the weights are f16, whose range the changed ones may leave.
    """

    def __init__(self, op: OnnxOp, weight: TensorData, bias: TensorData | None) -> None:
        self.op, self.axis = op, int(op.op_type == "ConvTranspose")
        self.dtype, self.wide = weight.dtype, DType.F64 if weight.dtype is DType.F64 else DType.F32
        self.rank, self.channels = len(weight.shape), weight.shape[self.axis]
        self.scale: TensorData | None = None
        self.weight, self.bias = weight, bias and _cast(bias, self.wide)

    @staticmethod
    def before(user: OnnxOp, value: SSAValue) -> "_Convolution | None":
        op = sole_producer(value, "Conv", user) or sole_producer(value, "ConvTranspose", user)
        if op is None or (op.op_type == "ConvTranspose" and op.get("group", 1) != 1):
            return None
        weight, bias = data_of(op.operands[1]), data_of(operand(op, 2))
        if weight is None or weight.dtype not in _FLOATS or (bias is None) != (operand(op, 2) is None):
            return None
        shared = weight.numel > INLINE_LIMIT and not op.operands[1].has_one_use()  # It would be stored twice.
        if shared or len(weight.shape) < 3 or not weight.numel:
            return None
        found = _Convolution(op, weight, bias)
        return found if bias is None or bias.shape == (found.channels,) else None

    def multiply(self, scale: TensorData) -> None:
        self.scale, self.bias = scale, self.bias and _arithmetic("Mul", self.bias, scale)

    def add(self, shift: TensorData) -> None:
        self.bias = _arithmetic("Add", self.bias, shift) if self.bias else shift

    def finish(self, b: Fuser) -> Replacement:
        op, weight = self.op, self.weight
        if self.scale:
            column = _reshape(self.scale, self.scale.numel, *[1] * (self.rank - 1 - self.axis))
            weight = _arithmetic("Mul", _cast(weight, self.wide), column)
        changed = [(self.scale and weight, self.axis), (self.bias, None)]
        if self.dtype is DType.F16 and not all(_f16_holds(data, axis) for data, axis in changed if data):
            return None
        weight, bias = _cast(weight, self.dtype), self.bias and _cast(self.bias, self.dtype)
        if any(isinstance(data, Computed) and not data.is_within_limits for data in (weight, bias)):
            return None
        name = derived_name("Mul", op.operands[1])
        bias_name = derived_name("Add", *op.operands[2:]) or (name and name.replace("weight", "bias"))
        operands = [op.operands[0], add_constant(b, weight, name) if self.scale else op.operands[1]]
        op.operands = [*operands, add_constant(b, bias, bias_name)] if bias else operands
        b.insert_before(op)
        return op.results


@FUSIONS("BatchNormalization")
def conv_batch_norm(b: Fuser, op: OnnxOp) -> Replacement:
    conv = _Convolution.before(op, op.operands[0])
    if conv is None or len(op.results) > 1 or op.get("training_mode"):
        return None
    vectors = [
        _cast(x, conv.wide) for x in map(data_of, op.operands[1:]) if x and x.shape == (conv.channels,)
    ]
    if len(vectors) != 4:
        return None
    gain, shift, mean, variance = vectors
    epsilon = _dense(np.float32(op.get("epsilon", 1e-5)), conv.wide)
    deviation = _arithmetic("Sqrt", _arithmetic("Add", variance, epsilon))
    conv.add(_arithmetic("Neg", mean))
    offset = conv.bias if conv.dtype is DType.F16 else None
    if offset and (abs(offset.read()) > _FARTHEST_MEAN * deviation.read()).any():
        return None
    conv.multiply(_arithmetic("Div", gain, deviation))
    conv.add(shift)
    return conv.finish(b)


@FUSIONS("Mul Add")
def conv_per_channel(b: Fuser, op: OnnxOp) -> Replacement:
    for x, other in either_way(op):
        if (data := data_of(other)) and (conv := _Convolution.before(op, x)):
            per_channel = (conv.channels, *[1] * (conv.rank - 2))
            if data.shape in (per_channel, (1, *per_channel)):
                vector = _cast(_reshape(data, conv.channels), conv.wide)
                (conv.multiply if op.op_type == "Mul" else conv.add)(vector)
                return conv.finish(b)
    return None


@FUSIONS("Conv")
def pad_conv(b: Fuser, op: OnnxOp) -> Replacement:
    pad = sole_producer(op.operands[0], "Pad", op)
    if pad is None or pad.get("mode", "constant") != "constant" or op.get("auto_pad", "NOTSET") != "NOTSET":
        return None
    pads, fill = numbers_of(operand(pad, 1)), operand(pad, 2)
    if (
        not pads
        or min(pads) < 0
        or operand(pad, 3) is not None
        or (fill is not None and number_of(fill) != 0)
    ):
        return None
    before, after = pads[: len(pads) // 2], pads[len(pads) // 2 :]
    if any(before[:2] + after[:2]):
        return None
    spatial = before[2:] + after[2:]
    total = [more + own for more, own in zip(spatial, op.get("pads", [0] * len(spatial)))]
    operands, op.operands = [pad.operands[0], *op.operands[1:]], op.operands[:1]  # Its weight is not shared.
    return remake(b, op, operands, pads=total)


def _is_matrix(value: SSAValue) -> bool:
    return len(shape_of(value) or ()) == 2


@FUSIONS("Add")
def product_plus_bias(b: Fuser, op: OnnxOp) -> Replacement:
    for x, bias in either_way(op):
        product = sole_producer(x, "MatMul", op) or sole_producer(x, "Gemm", op)
        if product is None or operand(product, 2) is not None or dtype_of(x) not in _FLOATS:
            continue
        if all(map(_is_matrix, product.operands[:2])) and fits_into(shape_of(bias), shape_of(x)):
            return _gemm(b, product, [*product.operands[:2], bias], beta=None)
    return None


@FUSIONS("Gemm")
def transposed_gemm(b: Fuser, op: OnnxOp) -> Replacement:
    return _gemm(b, op, list(op.operands)) if any(map(_untransposed, op.operands[:2])) else None


def _untransposed(matrix: SSAValue) -> SSAValue | None:
    transpose = producer(matrix, "Transpose")
    return transpose.operands[0] if transpose and transpose.get("perm", (1, 0)) == (1, 0) else None


def _gemm(b: Fuser, product: OnnxOp, operands: list[SSAValue], **attributes: Any) -> Replacement:
    for position, flag in enumerate(("transA", "transB")):
        if (plain := _untransposed(operands[position])) is not None:
            operands[position], attributes[flag] = plain, None if product.get(flag) else 1
    return remake(b, product, operands, op_type="Gemm", **attributes)
