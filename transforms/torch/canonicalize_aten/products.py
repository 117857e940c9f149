"""Products. One with a transposed weight is a `linear`, and any other a `matmul` of unflattened operands."""

from ....dialects import prim
from ....ir import sizes
from ....ir.computed import attribute_of
from ....ir.tensors import Dense, DenseAttr, tensor_data
from ....ir.weights import Weight
from ...building.matching import Match
from ...building.value import AtenValue
from .rules import Replacement, Speller, is_tensor, is_weight, rule
from .views import has_shape, unreshaped

_RANKS = {"aten.mm": (2, 2), "aten.bmm": (3, 3), "aten.mv": (2, 1), "aten.dot": (1, 1)}


@rule("mm bmm mv dot")
def matmul(b: Speller, call: Match) -> Replacement:
    left, right = (AtenValue(x, b) for x in call.op.operands)
    return b.instead("aten.matmul", left, right) if (left.rank, right.rank) == _RANKS[call.op.name] else None


def _untransposed(b: Speller, matrix: AtenValue) -> Replacement:
    view = b.source(matrix, "aten.transpose.int")
    return view.self if view and matrix.rank == 2 and (view.dim0, view.dim1) == (0, 1) else None


@rule("matmul")
def linear(b: Speller, call: Match) -> Replacement:
    weight = _untransposed(b, call.other)
    return b.instead("aten.linear", call.self, weight) if is_weight(weight) else None


def _is_bias(value: AtenValue, result: AtenValue) -> bool:
    return is_tensor(value) and value.dtype is result.dtype and has_shape(value, *result.shape[-1:])


@rule("addmm")
def linear_with_bias(b: Speller, call: Match) -> Replacement:
    if (call.alpha, call.beta) != (1, 1) or not _is_bias(call.self, call.result):
        return None
    weight = _untransposed(b, call.mat2)
    if weight is None and is_weight(call.mat2):  # GPT-2 stores it the other way round.
        weight = _transposed_weight(b, call.mat2)
    return None if weight is None else b.instead("aten.linear", call.mat1, weight, call.self)


def _transposed_weight(b: Speller, weight: AtenValue) -> AtenValue:
    """A constant again, so that passes can read it, unless the file would then hold the weight twice."""
    data = tensor_data(prim.constant_of(weight.ssa))
    if not isinstance(data, Weight | Dense) or not weight.ssa.has_one_use():
        return b.aten.transpose.int(weight, 0, 1)
    held = attribute_of(data.transposed((1, 0))) if isinstance(data, Weight) else DenseAttr.of(data.read().T)
    named = {} if weight.name is None else {"name": f"{weight.name}.T"}
    return AtenValue(b.add(prim.ConstantOp.of(held, None, **named)).result, b)


@rule("add.Tensor")
def added_bias(b: Speller, call: Match) -> Replacement:
    for product, bias in ((call.self, call.other), (call.other, call.self)):
        layer = b.source(product, "aten.linear")
        if not layer or layer.bias is not None or call.alpha != 1 or layer.weight.rank != 2:
            continue
        if is_weight(bias) and _is_bias(bias, product) and b.source(product, "aten.linear", sole_use=True):
            return b.instead("aten.linear", layer.input, layer.weight, bias)
    return None


@rule("reshape squeeze.dim")
def flattened_rows(b: Speller, call: Match) -> Replacement:
    """The leading axes are flattened for a product of matrices, and restored after it."""
    product = b.source(call.self, "aten.linear", "aten.matmul")
    if not product:
        return None
    rows, matrix, *bias = (AtenValue(each, b) for each in product.op.operands)
    x = unreshaped(b, rows)
    if x is rows or (rows.rank, matrix.rank) != (2, 2) or not x.rank or any(each.rank > 1 for each in bias):
        return None
    fits = sizes.same(x.shape[-1], rows.shape[1]) and has_shape(
        call.result, *x.shape[:-1], call.self.shape[1]
    )
    is_sole = fits and b.source(call.self, product.op.name, sole_use=True)
    return b.instead(product.op.name, x, matrix, *bias) if is_sole else None


@rule("reshape")
def flattened_batch(b: Speller, call: Match) -> Replacement:
    """Likewise for a product of batches of matrices."""
    product = b.source(call.self, "aten.matmul")
    if not product or (product.self.rank, product.other.rank) != (3, 3):
        return None
    batch, flat = call.result.shape[:-2], (product.self, product.other)
    factors = [unreshaped(b, each) for each in flat]
    pairs = zip([*factors, call.result], [*flat, call.self])
    fits = all(has_shape(whole, *batch, *each.shape[1:]) for whole, each in pairs)
    is_sole = fits and b.source(call.self, "aten.matmul", sole_use=True)
    return b.instead("aten.matmul", *factors) if is_sole else None


@rule("matmul")
def expanded_batch(b: Speller, call: Match) -> Replacement:
    """`matmul` broadcasts by itself."""
    factors = [call.self, call.other]
    for i, (factor, other) in enumerate(zip(factors, factors[::-1])):
        view = b.source(factor, "aten.expand")
        if not view or view.self.rank < 2 or not sizes.same_shape(view.self.shape[-2:], factor.shape[-2:]):
            continue
        if other.rank > 1 and sizes.same_shape(other.shape[:-2], call.result.shape[:-2]):
            return b.instead("aten.matmul", *factors[:i], view.self, *factors[i + 1 :])
    return None
