"""The backward ops of resizing and of sampling at a grid."""

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import Any, NamedTuple

from ....dialects.aten.schema import Schema
from ....support.diagnostics import invalid
from ....support.dtypes import DType
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ..pieces import in_f32, product, trailing, viewed
from ..table import decomposes
from .backward_movement import added_at, zeros
from .resampling import ANTIALIASED, FILTERS, Axis, small_image_sources, taps_of

RESIZINGS = {
    **{name: (kind, False) for name, kind in FILTERS.items()},
    **{f"_upsample_{mode}2d_aa": (kind, True) for mode, kind in ANTIALIASED.items()},
}
"""Each operator's filter, and whether it antialiases."""

_EVEN_FACTORS = range(1, 33)  # f32 rounding gives each sample that many copies.
_LINEAR, _NEAREST, _CUBIC = range(3)
_ZEROS, _BORDER, _REFLECTION = range(3)


@in_f32
def resize_backward(
    b: TorchBuilder, grad: AtenValue, axes: Sequence[Axis], kind: str, align_corners: bool, antialias: bool
) -> AtenValue:
    """Where a scale leaves a size as it is, PyTorch copies in other cases than it does forwards."""
    for axis in axes:
        dim, factor = axis.dim, axis.whole_factor
        if factor == 1:
            continue
        if kind.startswith("nearest") and factor in _EVEN_FACTORS:
            grad = b.aten.sum(b.aten.unflatten(grad, dim, [axis.size, factor]), [dim + 1])
        elif kind.startswith("nearest"):
            sources = b.to(small_image_sources(b, axis, kind == "nearest-exact"), DType.I64)
            grad = added_at(b, grad, dim, b.aten.clamp(sources, None, axis.size - 1), axis.size)
        else:
            copied_with = [] if antialias else [axis] if kind == "linear" else axes
            taps, weights = taps_of(b, axis, grad.dtype, kind, align_corners, antialias, copied_with)
            shares = b.aten.unsqueeze(grad, dim + 1) * trailing(b, weights, grad.rank - 1 - dim)
            grad = added_at(b, b.aten.flatten(shares, dim, dim + 1), dim, b.aten.flatten(taps), axis.size)
    return grad


def scales_among(arguments: dict[str, Any]) -> list[float | None]:
    """Those of `scales_h`, `scales_w` and so on."""
    return [x if x and x > 0 else None for name, x in arguments.items() if name.startswith("scales")]


def _register(name: str, kind: str, antialias: bool) -> None:
    @decomposes(f"aten.{name}_backward", generic=True)
    def backward(b: TorchBuilder, schema: Schema, arguments: dict[str, Any]) -> AtenValue:
        grad, lengths, shape, *_ = arguments.values()
        each = enumerate(zip(shape[2:], lengths, scales_among(arguments)), 2)
        axes = [Axis(dim, size, length, scale) for dim, (size, length, scale) in each]
        return resize_backward(b, grad, axes, kind, arguments.get("align_corners", False), antialias)


for _name, _how in RESIZINGS.items():
    _register(_name, *_how)


class _Taps(NamedTuple):
    """[batch, neighbour, point]: along one axis, the pixels that a point is mixed from."""

    pixels: AtenValue
    weights: AtenValue
    slopes: AtenValue
    """The derivatives of the weights for the grid's coordinate."""


def _bounded(
    b: TorchBuilder, place: AtenValue, size: AtenValue, padding: int, align_corners: bool
) -> tuple[AtenValue, AtenValue | int]:
    """A coordinate moved into the image, and its derivative. That is 0 on the border itself."""
    if padding == _ZEROS:
        return place, 1
    direction = b.to(1, place.dtype)
    if padding == _REFLECTION:
        margin, period = (0.0, b.aten.clamp(size - 1, 1) * 2) if align_corners else (0.5, size * 2)
        ahead = b.aten.fmod(abs(place + margin), period)
        direction = b.aten.where(b.aten.ne(ahead > period - ahead, place + margin < 0), -direction, direction)
        place = b.aten.minimum(ahead, period - ahead) - margin
    is_inside = (place > 0) & (place < size - 1)
    return b.aten.minimum(b.aten.clamp(place, 0), size - 1), b.aten.where(is_inside, direction, 0)


def _grid_taps(
    b: TorchBuilder, coordinate: AtenValue, size: AtenValue, mode: int, padding: int, align_corners: bool
) -> _Taps:
    scale = (size - 1) / 2 if align_corners else size / 2
    place = (coordinate + 1) * scale if align_corners else (coordinate + 1) * scale - 0.5
    if mode == _CUBIC:  # The neighbours are bounded, and not the point.
        first = b.aten.floor(place)
        t, u = place - first, first + 1 - place
        pixels = first + trailing(b, b.to(b.aten.arange(-1, 3), place.dtype), 1)
        weights = [
            t * u * u * -0.75,
            (t * 1.25 - 2.25) * t * t + 1,
            (u * 1.25 - 2.25) * u * u + 1,
            u * t * t * -0.75,
        ]
        slopes = [
            u * (u - t * 2) * -0.75,
            (t * 3.75 - 4.5) * t,
            (u * -3.75 + 4.5) * u,
            t * (t - u * 2) * 0.75,
        ]
        pixels, _ = _bounded(b, pixels, size, padding, align_corners)
        return _Taps(pixels, b.aten.cat(weights, 1), b.aten.cat(slopes, 1) * scale)
    place, slope = _bounded(b, place, size, padding, align_corners)
    if mode == _NEAREST:
        return _Taps(b.aten.round(place), b.aten.ones_like(place), b.aten.zeros_like(place))
    first, slope = b.aten.floor(place), b.aten.ones_like(place) * (scale * slope)
    pairs = (first, first + 1), (first + 1 - place, place - first), (-slope, slope)
    return _Taps(*(b.aten.cat(list(pair), 1) for pair in pairs))


@decomposes("aten.grid_sampler_2d_backward", "aten.grid_sampler_3d_backward")
@in_f32
def grid_sampler_backward(
    b: TorchBuilder,
    grad: AtenValue,
    x: AtenValue,
    grid: AtenValue,
    interpolation_mode: int,
    padding_mode: int,
    align_corners: bool,
    output_mask: list[bool],
) -> tuple[AtenValue, AtenValue]:
    if x.rank not in (4, 5) or not x.rank == grid.rank == grad.rank:
        raise invalid(f"cannot sample {x} at {grid} for the gradient {grad}")
    (batch, channels, *spatial), count = b.sizes(x), x.rank - 2
    points = b.aten.transpose(b.aten.flatten(grid, 1, -2), 1, 2)
    taps, inside, flat = list[_Taps](), list[AtenValue](), b.to(0, DType.I64)
    for axis, size in enumerate(spatial):  # Each gets an axis of its own for its neighbours.
        coordinate = b.aten.slice(points, 1, count - 1 - axis, count - axis)
        found = _grid_taps(
            b, coordinate, b.to(size, x.dtype), interpolation_mode, padding_mode, align_corners
        )
        layout = [-1 if each == axis else 1 for each in range(count)]
        taps.append(found := _Taps(*(b.aten.unflatten(each, 1, layout) for each in found)))
        inside.append((found.pixels >= 0) & (found.pixels < size))
        flat = flat * size + b.to(b.aten.where(inside[-1], found.pixels, 0), DType.I64)
    is_read, weights = reduce(lambda x, y: x & y, inside), [each.weights for each in taps]
    grad, pixels = (
        b.aten.unflatten(b.aten.flatten(grad, 2), 2, [*[1] * count, b.size(points, 2)]),
        b.aten.flatten(x, 2),
    )
    shares = grad * b.aten.unsqueeze(b.aten.where(is_read, reduce(mul, weights), 0), 1)
    places = b.aten.expand(b.aten.unsqueeze(b.aten.flatten(flat, 1), 1), [-1, channels, -1])
    blank = zeros(b, [batch, channels, product(spatial)], x.dtype)
    for_x = viewed(b, b.aten.scatter_add(blank, 2, places, b.aten.flatten(shares, 2)), b.sizes(x))
    values = viewed(b, b.aten.gather(pixels, 2, places), b.sizes(shares))
    effects = b.aten.where(is_read, b.aten.sum(values * grad, [1]), 0)
    for_grid = [
        b.aten.sum(
            reduce(mul, weights[:axis] + weights[axis + 1 :], effects * each.slopes), [*range(1, count + 1)]
        )
        for axis, each in enumerate(taps)
    ]
    return for_x, viewed(b, b.aten.stack(for_grid[::-1], -1), b.sizes(grid))


@decomposes("aten.affine_grid_generator_backward")
@in_f32
def affine_grid_backward(
    b: TorchBuilder, grad: AtenValue, size: list[AtenSize], align_corners: bool
) -> AtenValue:
    count = len(size) - 2
    identity = b.aten.unsqueeze(b.aten.eye(count, count + 1, dtype=grad.dtype), 0)
    points = b.aten.flatten(b.aten.affine_grid_generator(identity, [1, *size[1:]], align_corners), 0, -2)
    return b.aten.mT(b.aten.flatten(grad, 1, -2)) @ b.aten.constant_pad_nd(points, [0, 1], 1)
