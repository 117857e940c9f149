"""Which constants are stored in the target type whoever reads them, and which of those do not fit."""

from ....ir.scopes import Scope, blocker_at
from ....support.closure import reachable
from ....support.diagnostics import Blocker, CompileError
from ....support.dtypes import DType, largest_finite
from ...exemptions import except_flag, weight_name
from . import operators as ops
from .constants import is_bulky, is_large, overflows
from .groups import Group
from .natures import Natures, is_embedding

_FORGIVING = (
    ops.MOVES | ops.TERMS | ops.PRODUCTS | {"Mul", "LayerNormalization", "RMSNormalization", "Resize"}
)
"""An element that is rounded to 0 does no harm there."""


def weights_among(candidates: list[Group], natures: Natures) -> set[Group]:
    """A vector, such as a bias, takes the type of its readers instead."""
    found: set[Group] = set()
    blockers: list[Blocker] = []
    for group in candidates:
        if (data := group.data) is None or not is_bulky(data) or group.is_exact:
            continue
        nature, (layers, others) = natures[group], _readers(group, natures)
        is_mask = nature.constant is not None and nature.constant.high == 0 and all(map(is_embedding, layers))
        if layers and nature.oversize and not is_mask:
            blockers.append(_too_large(group, nature.oversize, layers, natures.target))
        is_weight = "name" in group.op.attributes or is_large(data)
        is_plain = is_weight and not nature.is_delicate and all(x.op_type in _FORGIVING for x in others)
        if natures.fits(nature) and (layers or is_plain):
            found.add(group)
    if blockers:
        raise CompileError(*blockers)
    return found


def _readers(weight: Group, natures: Natures) -> tuple[list[Group], list[Group]]:
    """The layers that it is the weight of, also after it has been moved about, and its other readers."""
    groups = natures.groups

    def moves(group: Group) -> bool:
        return group.op_type in ops.MOVES and (groups.is_known(group) or group.op_type == "Slice")

    moved = reachable([weight], lambda each: filter(moves, groups.readers(each)))
    values = {value for each in moved for value in each.values}

    def is_layer(reader: Group) -> bool:
        if reader.op_type in ("Gemm", "Attention"):  # What they add may be a mask.
            return not values.isdisjoint(reader.operands[:2])
        return reader.op_type in ops.PRODUCTS or is_embedding(reader)

    readers = sorted(
        {reader for each in moved for reader in groups.readers(each)}, key=groups.place.__getitem__
    )
    return [*filter(is_layer, readers)], [reader for reader in readers if not is_layer(reader)]


def _too_large(weight: Group, peak: float, layers: list[Group], target: DType) -> Blocker:
    name = weight_name(weight.op)
    modules = dict.fromkeys(Scope.of(layer.op).path or name for layer in layers)
    remedies = [" ".join(except_flag([module]) for module in modules)] if all(modules) else []
    remedies += [] if overflows(peak, DType.BF16) else ["--dtype bf16"]
    advice = f"; pass {', or '.join(remedies)}" if remedies else ""
    subject = f"the weight {name!r}" if name else "a weight"
    return blocker_at(
        layers[0].op,
        f"{subject} reaches {peak:.5g}, and {target} ends at {largest_finite(target):.5g}{advice}",
    )
