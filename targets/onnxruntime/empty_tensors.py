"""Kernels of ONNX Runtime that fail, kill the process or leave garbage on an empty tensor."""

from collections.abc import Callable, Sequence

from ...dialects.onnx import OnnxOp
from ...dialects.onnx.builder import Value
from ...dialects.onnx.matching import Replacement, remake
from ...ir import sizes
from ...ir.types import dtype_of, shape_of
from ...support.dtypes import DType
from ..legalizer import Legalizer
from ..target import Workarounds
from .quantized.grids import dequantized, sole_reader

EMPTY_TENSORS = Workarounds()


def _may_be_empty(x: Value, first_axis: int = 0) -> bool:
    return x.facts.shape is None or not all(sizes.differ(size, 0) for size in x.shape[first_axis:])


def _unless_empty(
    b: Legalizer, op: OnnxOp, inputs: Sequence[Value], instead: Callable[[], Sequence[Value]]
) -> Replacement:
    """`instead()` where any of these inputs is empty."""
    doubtful = list(filter(_may_be_empty, inputs))
    if not doubtful:
        return None
    counts = [b.Size(x) for x in doubtful]
    fewest = b.Min(*counts) if len(counts) > 1 else counts[0]
    return b.branch(fewest > 0, lambda: [*map(b.wrap, remake(b, op, op.operands))], instead)


@EMPTY_TENSORS("GRU LSTM", seen_in="1.19 1.20 1.24 1.32")
def empty_batch(b: Legalizer, op: OnnxOp) -> Replacement:
    """An empty batch ends the process."""
    x, width = b.inputs(op)[0], op.get("hidden_size")
    if op.get("layout") or width is None or not all(map(dtype_of, op.results)):
        return None  # ONNX Runtime loads neither of the first two, and no lowering leaves a result out.
    directions = 2 if op.get("direction") == "bidirectional" else 1

    def no_rows() -> list[Value]:
        output = b.Reshape(b.Unsqueeze(x, [1]), [0, directions, 0, width])
        # Without any step there is no final state: Gather then fails, and so does PyTorch.
        return [output, *[b.Gather(output, 0)] * (len(op.results) - 1)]

    return _unless_empty(b, op, [x], no_rows)


@EMPTY_TENSORS("Einsum", seen_in="1.19 1.20 1.24 1.32")
def empty_contraction(b: Legalizer, op: OnnxOp) -> Replacement:
    """An empty operand ends the process."""
    terms, arrow, output = op.get("equation").replace(" ", "").partition("->")
    operands = b.inputs(op)
    if not arrow or "." in terms or any(x.facts.shape is None for x in operands):
        return None  # A lowering spells out every axis.

    def zeros() -> list[Value]:
        axes = {
            label: (x, axis) for x, term in zip(operands, terms.split(",")) for axis, label in enumerate(term)
        }
        return [b.full([b.size(*axes[label]) for label in output], 0, operands[0].dtype)]

    return _unless_empty(b, op, operands, zeros)


def _has_terms_or_no_result(terms: sizes.Dim, shape: sizes.Shape) -> bool:
    """As in self-attention, where no keys means no queries."""
    zeros = {name: 0 for name in sizes.symbols(terms) if sizes.at_most(sizes.symbol(name), terms)}
    return sizes.differ(terms, 0) or any(
        sizes.at_most(size, terms) or sizes.evaluate(str(size or ""), zeros) == 0 for size in shape
    )


def _product_or_zeros(b: Legalizer, x: Value, y: Value) -> Value:
    return b.Where(b.Gather(b.Shape(x), -1) > 0, b.MatMul(x, y), 0)


@EMPTY_TENSORS("MatMul", seen_in="1.19 1.20 1.24")
def product_without_terms(b: Legalizer, op: OnnxOp) -> Replacement:
    """Over an axis of size 0, it leaves part of the result uninitialised."""
    left, right = (shape_of(x) or (None,) for x in op.operands)
    shape = shape_of(op.result) or ()
    if any(_has_terms_or_no_result(terms, shape) for terms in (left[-1], right[-2:][0])):
        return None
    if all(map(dequantized, op.operands)) and sole_reader(op.result, "QuantizeLinear"):
        return None  # It becomes an integer kernel, which a Where would prevent.
    return [_product_or_zeros(b, *b.inputs(op))]


@EMPTY_TENSORS("Gemm", seen_in="1.19 1.20 1.24")
def bias_without_terms(b: Legalizer, op: OnnxOp) -> Replacement:
    """Over an axis of size 0, it fails or ignores `beta`."""
    left, right = (shape_of(x) or (None, None) for x in op.operands[:2])
    if sizes.differ(left[not op.get("transA")], 0) or sizes.differ(right[bool(op.get("transB"))], 0):
        return None
    dtype = b.wrap(op.result).dtype
    x, y, *bias = (b.cast(m, DType.F32) if dtype in (DType.F16, DType.BF16) else m for m in b.inputs(op))
    x, y = (b.Transpose(m) if op.get(flag) else m for m, flag in ((x, "transA"), (y, "transB")))
    product = _product_or_zeros(b, x, y) * op.get("alpha", 1)
    return [b.cast(product + bias[0] * op.get("beta", 1) if bias else product, dtype)]


@EMPTY_TENSORS("InstanceNormalization", seen_in="1.19 1.20 1.24 1.32")
def empty_instances(b: Legalizer, op: OnnxOp) -> Replacement:
    """An image without positions ends the process."""
    x = b.inputs(op)[0]
    has_kernel = x.dtype is not DType.F64
    return _unless_empty(b, op, [x], lambda: [x]) if has_kernel and _may_be_empty(x, 2) else None


@EMPTY_TENSORS("LayerNormalization RMSNormalization", seen_in="1.24 1.32")
def empty_rows(b: Legalizer, op: OnnxOp) -> Replacement:
    """It fails on rows without elements."""
    x, scale = b.inputs(op, 2)
    if len(op.results) > 1 or not _may_be_empty(x, op.get("axis", -1)):
        return None
    return _unless_empty(b, op, [scale], lambda: [x])  # A lowering's scale has the shape of a row.
