"""Norms, each under the name of its `torch.nn.functional`, and with one result."""

from ....ir import sizes
from ....support.dtypes import DType
from ...building.matching import Match
from ...building.value import AtenValue
from ...decompositions.pieces import dim_of
from .rules import Replacement, Speller, is_weight, known, rule
from .views import has_shape, unreshaped


@rule("""
    batch_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit.no_stats
    _native_batch_norm_legit_no_training _native_batch_norm_legit_functional _batch_norm_no_update
    _batch_norm_with_update _batch_norm_with_update_functional
""")
def batch_norm(b: Speller, call: Match) -> Replacement:
    """In training it has no running statistics: `functionalize` has made their update ops of their own."""
    training = bool(getattr(call, "training", "with_update" in call.op.name))
    if call.op.name == "aten.batch_norm" and not (training and call.running_mean is not None):
        return None
    statistics = [None if training else getattr(call, name, None) for name in ("running_mean", "running_var")]
    layer = call.op.operands[:3]
    return b.instead("aten.batch_norm", *layer, *statistics, training, call.momentum, call.eps, True)


@rule("instance_norm")
def instance_norm(b: Speller, call: Match) -> Replacement:
    """One that uses running statistics is a batch norm."""
    operands = call.op.operands
    if not call.use_input_stats:
        return b.instead("aten.batch_norm", *operands)
    if call.running_mean is None:
        return None
    return b.instead("aten.instance_norm", *operands[:3], None, None, *operands[5:])


@rule("batch_norm")
def batch_of_one(b: Speller, call: Match) -> Replacement:
    x = call.input
    is_per_instance = call.training and x.rank > 2 and x.shape[0] == 1 and 0 not in x.shape
    return b.instead("aten.instance_norm", *call.op.operands) if is_per_instance else None


@rule("reshape")
def batch_as_channels(b: Speller, call: Match) -> Replacement:
    """An instance norm, as a batch of one whose parameters are repeated for each sample."""
    names = "aten.instance_norm", "aten.batch_norm"
    norm = b.source(call.self, *names)
    if not norm or (norm.op.name == "aten.batch_norm" and norm.training):
        return None
    x = unreshaped(b, norm.input)
    if x.rank < 3 or not has_shape(call.result, *x.shape):
        return None
    if not has_shape(norm.input, 1, sizes.mul(*x.shape[:2]), *x.shape[2:]):
        return None
    vectors: list[AtenValue | None] = []
    for each in map(b.wrap, norm.op.operands[1:5]):
        copies = b.source(each, "aten.repeat")
        if each is not None and not (copies and has_shape(copies.self, x.shape[1])):
            return None
        vectors.append(copies and copies.self)
    is_sole = b.source(call.self, *names, sole_use=True)
    return b.instead(norm.op.name, x, *vectors, *norm.op.operands[5:]) if is_sole else None


@rule("native_group_norm")
def group_norm(b: Speller, call: Match) -> Replacement:
    if any(map(sizes.differ, map(dim_of, (call.N, call.C)), call.input.shape)):
        return None
    return b.instead("aten.group_norm", call.input, call.group, call.weight, call.bias, call.eps)


@rule("mul.Tensor")
def rms_norm(b: Speller, call: Match) -> Replacement:
    """`x * rsqrt(x.pow(2).mean(-1, keepdim=True) + eps)`. Half precision would round after each op."""
    x, factor = call.self, b.source(call.other, "aten.rsqrt", sole_use=True)
    shifted = factor and b.source(factor.self, "aten.add.Tensor", sole_use=True)
    mean = shifted and b.source(shifted.self, "aten.mean.dim", sole_use=True)
    squares = mean and b.source(mean.self, "aten.pow.Tensor_Scalar", sole_use=True)
    if not (shifted and mean and squares) or squares.self != x or x.dtype not in (DType.F32, DType.F64):
        return None
    if squares.exponent != 2 or shifted.alpha != 1 or not isinstance(shifted.other, float):
        return None
    dims = [] if mean.dim is None else sorted(known(mean.dim))
    if not mean.keepdim or mean.dtype is not None or not dims or dims != list(range(x.rank))[-len(dims) :]:
        return None
    shape = list(x.shape[-len(dims) :])
    is_fixed = all(isinstance(size, int) for size in shape)
    return b.instead("aten.rms_norm", x, shape, None, shifted.other) if is_fixed else None


@rule("rms_norm")
def default_epsilon(b: Speller, call: Match) -> Replacement:
    is_default = call.eps == {DType.F32: 2.0**-23, DType.F64: 2.0**-52}.get(call.input.dtype, ...)
    return b.instead("aten.rms_norm", *call.op.operands[:3]) if is_default else None


@rule("mul.Tensor")
def rms_weight(b: Speller, call: Match) -> Replacement:
    for normed, weight in ((call.self, call.other), (call.other, call.self)):
        norm = b.source(normed, "aten.rms_norm")
        if not norm or norm.weight is not None or not is_weight(weight) or weight.dtype is not normed.dtype:
            continue
        fits = normed.dtype in (DType.F32, DType.F64) and has_shape(weight, *known(norm.normalized_shape))
        if fits and b.source(normed, "aten.rms_norm", sole_use=True):
            return b.instead("aten.rms_norm", *norm.op.operands[:2], weight, norm.eps)
    return None
