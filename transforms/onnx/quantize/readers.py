"""Which constants are the weights of layers, and along which axis those sum them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from xdsl.ir import Operation, SSAValue

from ....dialects import onnx
from ....dialects.onnx.matching import RESHAPES, data_of, producer, transpose_order
from ....ir.computed import Computed
from ....ir.quantized import Quantized
from ....ir.tensors import Dense, TensorData
from ....ir.types import dtype_of, shape_of, static_shape_of
from ....ir.weights import Weight
from ....support.dtypes import DType

_MOST_LEFT_ALONE = 256
"""Elements. For so few, the nodes take more room than is saved."""

_MOST_KINDS = 4
"""Rows of a table of token types, say. The error of one is in most tokens, and does not average out."""

_MOVES = frozenset(
    f"onnx.{name}"
    for name in (*RESHAPES, "Cast", "Concat", "Expand", "Gather", "Slice", "Split", "Tile", "Transpose")
)


class Reading(NamedTuple):
    """An operand that is the weight, perhaps in another float type."""

    op: Operation
    position: int
    is_transposed: bool


@dataclass(frozen=True)
class LayerWeight:
    """`data`, as a matrix of `shape`, is summed along `axis`. It may be the transpose of the constant."""

    constant: onnx.ConstantOp
    data: TensorData
    shape: tuple[int, int]
    axis: int
    is_transposed: bool
    readers: list[Operation]
    product: Operation | None
    """The one product that takes the matrix from the right."""
    lookups: list[Operation]


def layer_weight(constant: onnx.ConstantOp) -> LayerWeight | None:
    data = data_of(constant.result)
    if data is None or not data.dtype.is_float or len(data.shape) < 2 or data.numel <= _MOST_LEFT_ALONE:
        return None
    is_formula = isinstance(data, Dense) and "name" not in constant.attributes  # Such as a Fourier basis.
    if is_formula or isinstance(data, Quantized):
        return None
    readings = list(_readings(constant.result, False))
    products = [each for each in readings if _is_plain_product(each)]
    lookups = [each for each in readings if _is_lookup(each, str(constant.get("name")))]
    readers = [each.op for each in readings]
    # ONNX Runtime has its integer kernel only for a weight with one reader, and not in a subgraph.
    if len(products) == 1 and not isinstance(products[0].op.parent_op(), onnx.OnnxOp):
        product, _, is_transposed = products[0]
        is_transposed ^= bool(product.get("transB")) if isinstance(product, onnx.OnnxOp) else False
        data = _transposed(data) if is_transposed else data
        tied = [each.op for each in lookups if each.is_transposed != is_transposed]
        return LayerWeight(constant, data, _matrix(data, 1), 0, is_transposed, readers, product, tied)
    for each in readings:
        if found := (1, 1) if each in lookups else _sum_of(each, len(data.shape)):
            split, axis = found[0], found[1] ^ each.is_transposed
            rows = [lookup.op for lookup in lookups if axis ^ lookup.is_transposed]
            return LayerWeight(constant, data, _matrix(data, split), axis, False, readers, None, rows)
    return None


def _matrix(data: TensorData, split: int) -> tuple[int, int]:
    return math.prod(data.shape[:split]), math.prod(data.shape[split:])


def _transposed(data: TensorData) -> TensorData:
    if isinstance(data, Weight):
        return data.transposed((1, 0))
    return Computed(data.dtype, data.shape[::-1], "Transpose", (data,))


def _readings(value: SSAValue, is_transposed: bool) -> Iterator[Reading]:
    for use in value.uses:
        op = use.operation
        if isinstance(op, onnx.OnnxOp) and op.op_type == "Transpose" and transpose_order(op) == (1, 0):
            yield from _readings(op.result, not is_transposed)
        elif op.name == "onnx.Cast" and (dtype := dtype_of(op.results[0])) and dtype.is_float:
            yield from _readings(op.results[0], is_transposed)
        else:
            yield Reading(op, use.index, is_transposed)


def _sum_of(reading: Reading, rank: int) -> tuple[int, int] | None:
    """The first of the weight's axes that count as columns, and the axis of that matrix which is summed."""
    if not isinstance(op := reading.op, onnx.OnnxOp):
        return None
    match op.op_type, reading.position:
        case ("MatMul", 0) | ("Einsum", _) | ("LSTM" | "GRU" | "RNN", 1 | 2):
            return rank - 1, 1
        case "MatMul", 1:
            return rank - 1, 0
        case "Gemm", 0:
            return 1, 1 - op.get("transA", 0)
        case "Gemm", 1:
            return 1, op.get("transB", 0)
        case "Conv" | "DeformConv", 1:
            return 1, 1
        case "ConvTranspose", 1:
            return 1, int(op.get("group", 1) > 1)
        case _:
            return None


def _is_plain_product(reading: Reading) -> bool:
    op = reading.op
    if not isinstance(op, onnx.OnnxOp) or op.op_type not in ("MatMul", "Gemm") or reading.position != 1:
        return False
    is_plain = not op.get("transA") and op.get("alpha", 1) == op.get("beta", 1) == 1
    is_plain &= dtype_of(op.result) is not DType.F64
    return is_plain and len(shape_of(op.operands[1]) or ()) == 2 and shape_of(op.operands[0]) is not None


def _is_lookup(reading: Reading, name: str) -> bool:
    op = reading.op
    if not isinstance(op, onnx.OnnxOp) or op.op_type != "Gather" or reading.position != 0:
        return False
    shape = static_shape_of(op.operands[0]) or ()
    takes_rows = len(shape) == 2 and shape[0] > _MOST_KINDS and op.get("axis", 0) in (0, -2)
    return takes_rows and (name.endswith("weight") or not _multiplies_activations(op.result))


def _multiplies_activations(rows: SSAValue) -> bool:
    """As the sines and cosines of rotary positions do, or scales. Such a table is no embedding."""
    for op in (use.operation for use in rows.uses):
        if op.name == "onnx.RotaryEmbedding" and op.operands[0] is not rows:
            return True
        if op.name == "onnx.Mul" and not all(
            x is rows or data_of(x) or producer(x, "Gather") for x in op.operands
        ):
            return True
        if op.name in _MOVES and any(map(_multiplies_activations, op.results)):
            return True
    return False
