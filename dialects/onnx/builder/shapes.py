"""Result shapes with symbolic arithmetic, for the operators where ONNX's own inference gives up or errs.

A rule gets the attributes and the inputs, the first of known rank, and returns the first result's
shape, a list of shapes for several results, or None.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from itertools import zip_longest
from typing import Any, TypeAlias

from ....ir import sizes
from ....ir.sizes import Dim, Shape, add, bounds, floordiv, mul, shape_text, sub
from ....support.diagnostics import invalid
from .facts import Facts

Attributes: TypeAlias = Mapping[str, Any]
Rule: TypeAlias = Callable[..., Shape | list[Shape] | None]

RULES: dict[str, Rule] = {}
SINCE = {"Concat": 4, "Reshape": 5, "Tile": 6, "Slice": 10, "TopK": 10, "Pad": 11}
"""Before these opsets the operators had other operands than their rules take."""
_END = 2**62  # A slice bound beyond this means the end, whatever the size.


def rule(names: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names.split(), function))
        return function

    return register


def _dims(x: Facts) -> list[Dim]:
    return list(x.shape or ())


def checked_axes(axes: Iterable[int], x: Facts) -> list[int]:
    rank, axes = len(_dims(x)), list(axes)
    if not all(-rank <= axis < rank for axis in axes):
        raise invalid(f"a tensor of type {x.info} lacks one of the axes {axes}")
    return [axis % rank for axis in axes]


def do_broadcast(shapes: Iterable[Shape]) -> bool:
    columns = zip_longest(*(shape[::-1] for shape in shapes), fillvalue=1)
    return all(len({dim for dim in column if isinstance(dim, int)} - {1}) <= 1 for column in columns)


def broadcast_shapes(shapes: Iterable[Shape | None]) -> Shape | None:
    known = [shape for shape in shapes if shape is not None] if None not in (shapes := list(shapes)) else None
    if known is None:
        return None
    if not do_broadcast(known):
        raise invalid(f"the shapes {' and '.join(map(shape_text, known))} do not broadcast")
    columns = zip_longest(*(shape[::-1] for shape in known), fillvalue=1)
    return tuple(reduce(sizes.broadcast, column) for column in columns)[::-1]


@rule("Add Sub Mul Div Mod Pow Min Max Sum Mean Where And Or Xor BitShift BitwiseAnd BitwiseOr BitwiseXor")
@rule("Equal Less LessOrEqual Greater GreaterOrEqual")
def elementwise(_: Attributes, *inputs: Facts) -> Shape | None:
    return broadcast_shapes(x.shape for x in inputs)


@rule("PRelu")
def prelu(_: Attributes, x: Facts, slope: Facts) -> Shape | None:
    """Only the slope should broadcast, but ONNX Runtime lets either."""
    return broadcast_shapes([x.shape, slope.shape])


@rule("Expand")
def expand(_: Attributes, x: Facts, shape: Facts) -> Shape | None:
    return broadcast_shapes([x.shape, shape.elements])


@rule("ConstantOfShape")
def constant_of_shape(_: Attributes, shape: Facts) -> Shape | None:
    return shape.elements


@rule("MatMul")
def matmul(_: Attributes, a: Facts, b: Facts) -> Shape | None:
    if not a.shape or not b.shape:
        return None
    if sizes.differ(a.shape[-1], b.shape[-2:][0]):
        raise invalid(f"cannot multiply matrices of shapes {shape_text(a.shape)} and {shape_text(b.shape)}")
    batch = broadcast_shapes([a.shape[:-2], b.shape[:-2]]) or ()
    return (*batch, *a.shape[-2:-1], *b.shape[1:][-1:])


@rule("Gemm")
def gemm(attributes: Attributes, a: Facts, b: Facts, bias: Facts | None = None) -> None:
    """ONNX does not look at the bias."""
    if bias is not None and len(_dims(a)) == len(_dims(b)) == 2:
        rows, columns = _dims(a)[bool(attributes.get("transA"))], _dims(b)[not attributes.get("transB")]
        broadcast_shapes([(rows, columns), bias.shape])


@rule("Transpose")
def transpose(attributes: Attributes, x: Facts) -> None:
    """ONNX would drop the axes that are left out."""
    if len(order := attributes.get("perm", _dims(x))) != len(_dims(x)):
        raise invalid(f"{list(order)} is no order of the axes of a {x.info}")


@rule("Einsum")
def einsum(attributes: Attributes, *inputs: Facts) -> Shape | None:
    """Axes with one letter broadcast. A dot stands for all the axes of an ellipsis."""
    terms, arrow, result = attributes["equation"].replace(" ", "").replace("...", ".").partition("->")
    if terms.count(",") + 1 != len(inputs) or not set(result) <= set(terms) - {","}:
        return None
    found: dict[str, list[Shape]] = {}
    for term, x in zip(terms.split(","), inputs, strict=True):
        if x.shape is None:
            return None
        start = 0
        for letter in term:
            end = start + (len(x.shape) - len(term) + 1 if letter == "." else 1)
            found.setdefault(letter, []).append(x.shape[start:end])
            start = end
    if not arrow:
        result = sorted(letter for letter, uses in found.items() if letter == "." or len(uses) == 1)
    return tuple(dim for letter in result for dim in broadcast_shapes(found[letter]) or ())


@rule("Reshape")
def reshape(attributes: Attributes, x: Facts, shape: Facts) -> Shape | None:
    if shape.elements is None:
        return None
    old, new = _dims(x), list[Dim](shape.elements)
    if not attributes.get("allowzero"):
        for axis, dim in enumerate(new[: len(old)]):
            if dim == 0:
                new[axis] = old[axis]
            elif dim != old[axis] and not sizes.differ(dim, 0):
                new[axis] = None
    if -1 in new:
        others = Counter(dim for dim in new if dim != -1)
        shared = Counter[Dim](dim for dim in old if dim is not None and dim != 0) & others
        left, right = (sizes.product((dims - shared).elements()) for dims in (Counter(old), others))
        new[new.index(-1)] = floordiv(left, right)
    if sizes.differ(sizes.product(old), sizes.product(new)):
        raise invalid(f"cannot reshape {shape_text(tuple(old))} to {shape_text(shape.elements)}")
    return tuple(new)


@rule("Flatten")
def flatten(attributes: Attributes, x: Facts) -> Shape:
    axis = attributes.get("axis", 1)
    return sizes.product(_dims(x)[:axis]), sizes.product(_dims(x)[axis:])


def _merged(a: Facts, b: Facts) -> Facts:
    return b.refined(a.shape)


@rule("Concat")
def concat(attributes: Attributes, *parts: Facts) -> Shape | None:
    if len({len(_dims(part)) for part in parts}) != 1:
        return None
    (axis,) = checked_axes([attributes["axis"]], parts[0])
    dims = _dims(reduce(_merged, parts))
    dims[axis] = sizes.total(_dims(part)[axis] for part in parts)
    return tuple(dims)


@rule("Split")
def split(attributes: Attributes, x: Facts, lengths: Facts | None = None) -> list[Shape] | None:
    if lengths is None or lengths.elements is None:
        return None
    dims = _dims(x)
    (axis,) = checked_axes([attributes.get("axis", 0)], x)
    return [(*dims[:axis], length, *dims[axis + 1 :]) for length in lengths.elements]


def may_wrap_around(end: Dim, step: Dim) -> bool:
    """Going backward, ONNX Runtime takes the largest i32 or i64 for the far end, ONNX for the near one."""
    return end in (2**31 - 1, 2**63 - 1) and not sizes.at_most(1, step)


def slice_length(size: Dim, start: Dim, end: Dim, step: Dim) -> Dim:
    if not isinstance(step, int) or step == 0:
        return None
    if step < 0:
        return size if (start, step) == (-1, -1) and bounds(end)[1] <= -_END else None

    def position(bound: Dim) -> Dim:
        low, high = bounds(bound)
        if low >= 0:
            return size if low >= _END else sizes.minimum(bound, size)
        if bound == size:
            return size
        return sizes.maximum(add(size, bound), 0) if high < 0 else None

    stop = position(end)
    if start == 0:
        span = stop
    elif bounds(start)[1] < 0 and sizes.same(stop, size):
        span = sizes.minimum(size, mul(start, -1))
    else:
        span = sizes.maximum(sub(stop, start if bounds(start)[0] >= 0 else position(start)), 0)
    return floordiv(add(span, step - 1), step)


@rule("Slice")
def slice_(
    _: Attributes, x: Facts, starts: Facts, ends: Facts, axes: Facts | None = None, steps: Facts | None = None
) -> Shape | None:
    dims = _dims(x)
    if starts.elements is None or ends.elements is None or (axes and not axes.is_constant):
        return (None,) * len(dims)
    count = len(starts.elements)
    each_step = (steps.elements or (None,) * count) if steps else (1,) * count
    each_axis = checked_axes((axes and axes.contents) or range(count), x)
    for axis, start, end, step in zip(each_axis, starts.elements, ends.elements, each_step):
        dims[axis] = slice_length(dims[axis], start, end, step)
    return tuple(dims)


@rule("Pad")
def pad(
    _: Attributes, x: Facts, pads: Facts, _value: Facts | None = None, axes: Facts | None = None
) -> Shape:
    dims = _dims(x)
    if pads.elements is None or (axes and not axes.is_constant):
        return (None,) * len(dims)
    half = len(pads.elements) // 2
    each_axis = checked_axes((axes and axes.contents) or range(half), x)
    for axis, before, after in zip(each_axis, pads.elements, pads.elements[half:]):
        dims[axis] = sizes.total([dims[axis], before, after])
    return tuple(dims)


@rule("Tile")
def tile(_: Attributes, x: Facts, repeats: Facts) -> Shape | None:
    return tuple(map(mul, _dims(x), repeats.elements)) if repeats.elements else None


@rule("Range")
def range_(_: Attributes, start: Facts, limit: Facts, delta: Facts) -> Shape | None:
    are_integers = all(x.dtype.is_integer for x in (start, limit, delta))
    if not (are_integers and start.contents and limit.contents and delta.contents and delta.is_constant):
        return (None,)
    step = delta.contents[0]
    span = mul(sub(limit.contents[0], start.contents[0]), 1 if step > 0 else -1)
    return (sizes.maximum(floordiv(add(span, abs(step) - 1), abs(step)), 0),)


@rule("CumSum")
def cumulative(_: Attributes, x: Facts, axis: Facts) -> None:
    """ONNX's inference has the shape, but does not look at the axis."""
    checked_axes(axis.contents if axis.contents and axis.is_constant else (), x)


@rule("NonZero")
def non_zero(_: Attributes, x: Facts) -> Shape:
    """ONNX Runtime takes a scalar for a vector."""
    return len(_dims(x)) or None, None


@rule("TopK")
def top_k(attributes: Attributes, x: Facts, k: Facts) -> list[Shape]:
    dims = _dims(x)
    (axis,) = checked_axes([attributes.get("axis", -1)], x)
    dims[axis] = k.contents[0] if k.contents else None
    return [tuple(dims)] * 2
