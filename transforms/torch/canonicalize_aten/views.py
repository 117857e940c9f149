"""Copies, casts and views. Nothing writes to a tensor any more, so a copy is as good as its original."""

from collections.abc import Sequence

from ....dialects import prim
from ....ir import sizes
from ...building.matching import Match
from ...building.value import AtenValue
from .rules import Replacement, Speller, is_tensor, known, rule

_CASTS = [f"_cast_{name}" for name in ("Byte", "Char", "Short", "Int", "Long", "Half", "Float", "Double")]
_MOVES = "to.device to.dtype_layout to.other to.prim_Device to.prim_dtype to.prim_other _to_copy type_as"


def _operand(b: Speller, call: Match) -> Replacement:
    """The first one, unless its type says less than that of the result, which readers may rely on."""
    x = call.op.operands[0]
    return AtenValue(x, b) if x.type == call.op.result.type else None


@rule("""
    clone contiguous alias alias_copy lift lift_fresh lift_fresh_copy resolve_conj resolve_neg cpu cuda
    pin_memory to.dtype
""")
def copy(b: Speller, call: Match) -> Replacement:
    return _operand(b, call)


@rule("detach detach_copy prim.data prim.with_history", changes_gradient=True)
def detached(b: Speller, call: Match) -> Replacement:
    return _operand(b, call)


@rule([*_MOVES.split(), *_CASTS, "to.dtype"])
def cast(b: Speller, call: Match) -> Replacement:
    if call.op.name == "aten.to.dtype" and len(call.op.operands) == 2:
        return None
    return b.instead("aten.to.dtype", call.op.operands[0], call.result.dtype)


@rule("dropout feature_dropout alpha_dropout feature_alpha_dropout native_dropout")
def idle_dropout(b: Speller, call: Match) -> Replacement:
    return _operand(b, call) if call.train is False or call.p == 0 else None


@rule("reshape reshape_as flatten.using_ints expand expand_as repeat slice.Tensor narrow")
def whole_view(b: Speller, call: Match) -> Replacement:
    """These move no element if they keep the shape. A slice may keep it though a size is not known."""
    x = _operand(b, call)
    if x is None:
        return None
    is_all = (
        call.op.name == "aten.slice.Tensor" and (call.start, call.step) == (0, 1) and call.end == 2**63 - 1
    )
    return x if is_all or None not in x.shape else None


@rule("reshape")
def flattened_samples(b: Speller, call: Match) -> Replacement:
    """`x.view(x.size(0), -1)`"""
    x = call.self
    is_flat = (
        x.rank > 2
        and call.result.rank == 2
        and has_shape(call.result, x.shape[0], sizes.product(x.shape[1:]))
    )
    return b.instead("aten.flatten.using_ints", x, 1) if is_flat else None


@rule("chunk split.Tensor")
def parts_of_known_sizes(b: Speller, call: Match) -> Replacement:
    x, dim, amount = call.self, int(call.dim), int(b.wrap(call.op.operands[1]))
    size = x.shape[x.axis(dim)] if x.rank else None
    is_unpacked = isinstance(call.op.result.get_user_of_unique_use(), prim.UnpackOp)
    if not isinstance(size, int) or min(size, amount) < 1 or not is_unpacked:
        return None
    step = -(-size // amount) if call.op.name == "aten.chunk" else amount
    return b.instead(
        "aten.split_with_sizes", x, [min(step, size - start) for start in range(0, size, step)], dim
    )


@rule("squeeze.dims")
def one_squeezed_axis(b: Speller, call: Match) -> Replacement:
    dims = known(call.dim)
    return b.instead("aten.squeeze.dim", call.self, *dims) if len(dims) == 1 else None


def _swap(x: AtenValue, first: int, second: int) -> list[int]:
    swapped = {x.axis(first): x.axis(second), x.axis(second): x.axis(first)}
    return [swapped.get(axis, axis) for axis in range(x.rank)]


def _order(call: Match) -> Sequence[int]:
    """Of a `permute` or a `transpose`."""
    x = call.self
    if call.op.name == "aten.transpose.int":
        return _swap(x, int(call.dim0), int(call.dim1))
    return [x.axis(dim) for dim in known(call.dims)]


@rule("permute transpose.int")
def permutation(b: Speller, call: Match) -> Replacement:
    """One that exchanges two axes is a `transpose`, with the lower first."""
    order = _order(call)
    moved = [axis for axis, source in enumerate(order) if axis != source]
    if not moved:
        return _operand(b, call)
    inner = b.source(call.self, "aten.permute", "aten.transpose.int", nearby=False)
    first = _order(inner) if inner and inner.op.operands[0].type == call.op.result.type else None
    if inner and first and [first[axis] for axis in order] == sorted(order):
        return inner.self
    if len(moved) != 2 or (call.op.name == "aten.transpose.int" and [call.dim0, call.dim1] == moved):
        return None
    return b.instead("aten.transpose.int", call.self, *moved)


@rule("t numpy_T numpy_T.a matrix_H matrix_H.a")
def reversed_axes(b: Speller, call: Match) -> Replacement:
    return b.instead("aten.permute", call.self, list(range(call.self.rank))[::-1])


@rule("mT mT.a mH mH.a adjoint")
def transposed_matrices(b: Speller, call: Match) -> Replacement:
    return b.instead("aten.permute", call.self, _swap(call.self, -2, -1))


@rule("movedim.int")
def moved_axis(b: Speller, call: Match) -> Replacement:
    x = call.self
    source, destination = x.axis(int(call.source)), x.axis(int(call.destination))
    order = [axis for axis in range(x.rank) if axis != source]
    return b.instead("aten.permute", x, [*order[:destination], source, *order[destination:]][: x.rank])


def unreshaped(b: Speller, value: AtenValue) -> AtenValue:
    """The tensor whose elements `value` shows in another shape, or else `value`."""
    view = b.source(value, "aten.reshape", "aten.unsqueeze", "aten.flatten.using_ints")
    return view.self if view and is_tensor(view.self) else value


def has_shape(value: AtenValue, *shape: sizes.Dim) -> bool:
    return sizes.same_shape(value.shape, shape)
