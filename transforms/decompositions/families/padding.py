"""Padding in all its modes. A negative amount crops."""

from ....ir import sizes
from ....support.diagnostics import invalid
from ...building.builder import TorchBuilder
from ...building.value import AtenScalar, AtenSize, AtenValue
from ..pieces import (
    dim_of,
    least,
    most,
    require_any,
)
from ..table import decomposes

_MODES = dict(enumerate(("reflect", "replicate", "circular", "constant")))


@decomposes("aten.pad", "aten._pad_enum")
def pad(
    b: TorchBuilder, x: AtenValue, pad: list[AtenSize], mode: str | int, value: AtenScalar | None = None
) -> AtenValue:
    name = mode if isinstance(mode, str) else _MODES.get(mode)
    if name == "constant":
        return b.aten.constant_pad_nd(x, pad, 0 if value is None else value)
    if name == "circular":
        return b.aten._pad_circular(x, pad)
    if name not in ("reflect", "replicate"):
        raise invalid(f"{mode!r} is not a mode of padding")
    if len(pad) not in (2, 4, 6):
        raise invalid(f"{len(pad)} amounts of padding do not fit {x}")
    return b.emit(f"aten.{'reflection' if name == 'reflect' else 'replication'}_pad{len(pad) // 2}d", x, pad)


@decomposes("aten.replication_pad1d")
def replication_pad1d(b: TorchBuilder, x: AtenValue, padding: list[AtenSize]) -> AtenValue:
    return b.aten.squeeze(b.aten.replication_pad2d(b.aten.unsqueeze(x, -2), [*padding, 0, 0]), -2)


@decomposes("aten._pad_circular")
def circular_pad(b: TorchBuilder, x: AtenValue, pad: list[AtenSize]) -> AtenValue:
    """What is cropped goes first, and is not wrapped around."""
    if len(pad) % 2 or len(pad) > 2 * x.rank:
        raise invalid(f"{len(pad)} amounts of padding do not fit {x}")
    shape, crop = list(x.shape), [least(b, amount, 0) for amount in pad]
    y = x if set(crop) <= {0} else b.aten.constant_pad_nd(x, crop)
    for axis, before, after in zip(reversed(range(x.rank)), pad[::2], pad[1::2]):
        shape[axis] = sizes.total([shape[axis], dim_of(before), dim_of(after)])
        is_cropped = not sizes.at_most(0, sizes.minimum(dim_of(before), dim_of(after)))
        before, after = most(b, before, 0), most(b, after, 0)
        # Without a crop PyTorch rejects this, and so it is worth no check at run time.
        if (fits := most(b, before, after) <= b.size(y, axis)) is False or is_cropped:
            require_any(b, [fits], "padding that wraps around at most once", "PyTorch leaves more undefined")
        start = -before if sizes.differ(dim_of(before), 0) else b.size(y, axis) - before
        head = [] if before == 0 else [b.aten.slice(y, axis, start)]
        tail = [] if after == 0 else [b.aten.slice(y, axis, 0, after)]
        y = b.aten.cat([*head, y, *tail], axis) if head or tail else y
    return b.refine(y, tuple(shape))
