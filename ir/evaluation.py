"""ONNX operators on NumPy arrays, for constant folding."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ..support.dtypes import DType
from .tensors import Array, tensor_data


@dataclass(frozen=True)
class _Call:
    attributes: Mapping[str, Any]
    dtype: DType
    limit: int

    def allow(self, shape: Iterable[int]) -> None:
        """To be asked before a result that may be larger than the inputs is made."""
        if math.prod(max(int(size), 1) for size in shape) > self.limit:
            raise ValueError("the result is too large")

    def axes(self, given: Array | None) -> tuple[int, ...]:
        """They are an attribute in old opsets."""
        return tuple(self.attributes.get("axes", ()) if given is None else _integers(given))


def _integers(x: Array) -> list[int]:
    if x.ndim != 1:
        raise ValueError("sizes, axes and bounds come as vectors")
    return x.tolist()


def _divide(a: Array, b: Array) -> Array:
    return (a - _remainder(np.fmod, a, b)) // b if a.dtype.kind in "iu" else a / b


def _remainder(function: Callable[..., Array], a: Array, b: Array) -> Array:
    if a.dtype.kind in "iu" and not b.all():
        raise ValueError("division by zero")
    return function(a, b)


def _power(base: Array, exponent: Array) -> Array:
    if base.dtype.kind in "iub":
        raise ValueError("runtimes disagree on integer powers")
    return np.power(base.astype(np.float64), exponent.astype(np.float64))


def _norm(x: Array, axes: tuple[int, ...] | None, keepdims: bool) -> Array:
    return np.sqrt(np.sum(x * x, axes, keepdims=keepdims))


ELEMENTWISE: dict[str, Callable[..., Any]] = {
    **{"Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": _divide, "Pow": _power},
    **{"Neg": np.negative, "Abs": np.abs, "Sign": np.sign, "Sqrt": np.sqrt, "Reciprocal": np.reciprocal},
    **{"Floor": np.floor, "Ceil": np.ceil, "Round": np.rint, "IsNaN": np.isnan, "Where": np.where},
    **{"Exp": np.exp, "Log": np.log, "Sin": np.sin, "Cos": np.cos, "Tanh": np.tanh},
    **{"Not": np.logical_not, "And": np.logical_and, "Or": np.logical_or, "Xor": np.logical_xor},
    **{"Less": np.less, "LessOrEqual": np.less_equal, "Equal": np.equal},
    **{"Greater": np.greater, "GreaterOrEqual": np.greater_equal},
    "Min": lambda *xs: reduce(np.minimum, xs),
    "Max": lambda *xs: reduce(np.maximum, xs),
}
_REDUCTIONS: dict[str, Callable[..., Any]] = {
    **{"ReduceSum": np.sum, "ReduceProd": np.prod, "ReduceMin": np.min, "ReduceMax": np.max},
    "ReduceL2": _norm,
    "ReduceMean": np.mean,
}


def _mod(call: _Call, a: Array, b: Array) -> Array:
    call.allow(np.broadcast_shapes(a.shape, b.shape))
    return _remainder(np.fmod if call.attributes.get("fmod") else np.mod, a, b)


def _is_inf(call: _Call, x: Array) -> Array:
    positive, negative = (bool(call.attributes.get(f"detect_{side}", 1)) for side in ("positive", "negative"))
    return (x == np.inf) & positive | (x == -np.inf) & negative


def _cast(call: _Call, x: Array) -> Array:
    if call.dtype.is_integer and x.dtype.kind not in "iub":
        limits, wide = np.iinfo(call.dtype.numpy), x.astype(np.float64)
        if not ((wide >= limits.min) & (wide < limits.max + 1)).all():
            raise ValueError("the result is undefined")
    return x


def _bit_cast(call: _Call, x: Array) -> Array:
    """Unlike ONNX's, it gives a vector, and so may change the width."""
    return np.ascontiguousarray(x).reshape(-1).view(call.dtype.numpy)


def _clip(call: _Call, x: Array, low: Array | None = None, high: Array | None = None) -> Array:
    if call.attributes or any(bound is not None and bound.ndim for bound in (low, high)):
        raise ValueError("the bounds are numbers, and operands")
    x = x if low is None else np.maximum(x, low)
    return x if high is None else np.minimum(x, high)


def _quantize(call: _Call, x: Array, scale: Array, zero: Array | None = None) -> Array:
    shape = quantizing_shape(call.attributes, x.shape, scale.shape)
    if shape is None or call.dtype not in (DType.U8, DType.I8) or {x.dtype, scale.dtype} != {DType.F32.numpy}:
        raise ValueError("only f32 becomes bytes")
    levels = np.asarray(x / scale.reshape(shape))
    np.rint(levels, out=levels)
    if zero is not None:
        levels += zero.reshape(shape)
    limits = np.iinfo(call.dtype.numpy)
    return np.fmin(np.fmax(levels, limits.min, out=levels), limits.max, out=levels)


def quantizing_shape(
    attributes: Mapping[str, Any], x: tuple[int, ...], scale: tuple[int, ...]
) -> tuple[int, ...] | None:
    """In which the scale of a QuantizeLinear broadcasts. None unless it has one, or one for each channel."""
    if attributes.get("block_size") or attributes.get("precision"):
        return None
    if scale in ((), (1,)):
        return ()
    axis: int = attributes.get("axis", 1)
    fits = -len(x) <= axis < len(x) and scale == (x[axis],)
    return (x[axis], *[1] * (len(x) - 1 - axis % len(x))) if fits else None


def _reshape(call: _Call, x: Array, shape: Array) -> Array:
    copies = not call.attributes.get("allowzero")
    return x.reshape(
        [x.shape[i] if size == 0 and copies else size for i, size in enumerate(_integers(shape))]
    )


def _flatten(call: _Call, x: Array) -> Array:
    axis = call.attributes.get("axis", 1)
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def _squeeze(call: _Call, x: Array, axes: Array | None = None) -> Array:
    if axes is not None and not axes.size:
        raise ValueError("runtimes disagree on an empty list of axes")
    return x.squeeze(call.axes(axes) or None)


def slices(shape: Sequence[int], *bounds: Sequence[int] | None) -> list[range] | None:
    """The positions that Slice takes from each axis, given its starts, ends, axes and steps, if valid."""
    starts, ends, axes, steps = (*bounds, None, None)[:4]
    if starts is None or ends is None:
        return None
    columns = starts, ends, axes or range(len(starts)), steps or [1] * len(starts)
    if any(len(each) != len(starts) or {x.__class__ for x in each} - {int} for each in columns):
        return None
    taken = [range(size) for size in shape]
    for start, end, axis, step in zip(*columns):
        # Runtimes disagree on going backward to the largest integer.
        if not -len(shape) <= axis < len(shape) or step == 0 or (step < 0 and end >= 2**31 - 1):
            return None
        # Unlike in Python, a start before the first element means that element when going backward.
        taken[axis] = taken[axis][max(start, -shape[axis]) : end : step]
    return taken


def _slice(_: _Call, x: Array, *bounds: Array | None) -> Array:
    taken = slices(x.shape, *(None if each is None else _integers(each) for each in bounds))
    if taken is None:
        raise ValueError("the bounds do not fit")
    cuts = (slice(r.start, None if r.stop < 0 else r.stop, r.step) if r else slice(0) for r in taken)
    return x[*cuts, ...]


def _gather(call: _Call, x: Array, indices: Array) -> Array:
    axis = range(x.ndim)[int(call.attributes.get("axis", 0))]
    call.allow((*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :]))
    return np.asarray(np.take(x, indices, axis), x.dtype)


def _gather_elements(call: _Call, x: Array, indices: Array) -> Array:
    places = list(np.indices(indices.shape, sparse=True))
    places[call.attributes.get("axis", 0)] = indices
    return x[tuple(places)]


def _expand(call: _Call, x: Array, shape: Array) -> Array:
    wanted = np.broadcast_shapes(x.shape, tuple(_integers(shape)))
    call.allow(wanted)
    return np.broadcast_to(x, wanted)


def _fill(call: _Call, shape: Array) -> Array:
    value = tensor_data(call.attributes.get("value"))
    return _expand(call, value.read().reshape(()) if value else np.zeros(()), shape)


def _tile(call: _Call, x: Array, repeats: Array) -> Array:
    call.allow(size * count for size, count in zip(x.shape, _integers(repeats), strict=True))
    return np.tile(x, repeats)


def _range(call: _Call, start: Array, limit: Array, delta: Array) -> Array:
    if not all(math.isfinite(x.item()) for x in (start, limit, delta)):
        raise ValueError("the range has no end")
    whole = [int(x.item()) for x in (start, limit, delta)]
    exact = call.dtype.is_integer or (call.dtype.itemsize >= 4 and max(map(abs, whole)) < 2**23)
    if not exact or whole != [x.item() for x in (start, limit, delta)]:
        raise ValueError("runtimes round differently")
    call.allow([(whole[1] - whole[0]) // (whole[2] or 1)])
    return np.array(range(*whole), np.int64)


def _triangle(call: _Call, x: Array, shift: Array | None = None) -> Array:
    if x.ndim < 2:
        raise ValueError("only matrices have triangles")
    return (np.triu if call.attributes.get("upper", 1) else np.tril)(x, 0 if shift is None else shift.item())


def _matmul(call: _Call, a: Array, b: Array) -> Array:
    call.allow((*np.broadcast_shapes(a.shape[:-2], b.shape[:-2]), *a.shape[-2:-1], *b.shape[1:][-1:]))
    return np.matmul(_accumulating(a), _accumulating(b))


def _accumulating(x: Array) -> Array:
    return x if x.dtype.kind in "iub" else x.astype(np.float64)


def _reduce(function: Callable[..., Any], call: _Call, x: Array, axes: Array | None = None) -> Array:
    chosen = call.axes(axes)
    if not x.size or (x.dtype.kind in "iub" and function not in (np.sum, np.prod, np.min, np.max)):
        raise ValueError("runtimes disagree")
    chosen = chosen if chosen or call.attributes.get("noop_with_empty_axes") else None
    return function(_accumulating(x), chosen, keepdims=bool(call.attributes.get("keepdims", 1)))


def _concat(call: _Call, *parts: Array) -> Array:
    return np.concatenate(parts, call.attributes.get("axis", 1))


def _transpose(call: _Call, x: Array) -> Array:
    return x.transpose(call.attributes.get("perm"))


def _unsqueeze(call: _Call, x: Array, axes: Array | None = None) -> Array:
    return np.expand_dims(x, call.axes(axes))


_OTHERS: dict[str, Callable[..., Array]] = {
    **{"Mod": _mod, "IsInf": _is_inf, "Cast": _cast, "MatMul": _matmul, "Trilu": _triangle},
    **{"Reshape": _reshape, "Flatten": _flatten, "Squeeze": _squeeze, "Unsqueeze": _unsqueeze},
    **{"Transpose": _transpose, "Concat": _concat, "Slice": _slice},
    **{"Gather": _gather, "GatherElements": _gather_elements},
    **{"Expand": _expand, "ConstantOfShape": _fill, "Tile": _tile, "Range": _range},
    **{"BitCast": _bit_cast, "Clip": _clip, "QuantizeLinear": _quantize},
}

OPERATORS = frozenset({*ELEMENTWISE, *_REDUCTIONS, *_OTHERS}) - {"BitCast"}
"""Those that are evaluated as ONNX defines them."""

_INDEXED = frozenset({*_REDUCTIONS, *_OTHERS}) - {
    "Mod",
    "MatMul",
    "Concat",
    "Range",
    "Clip",
    "QuantizeLinear",
}
"""Their operands after the first are integers."""
_COUNTS = {  # The operands that each needs, and those that it may have. Others take one.
    **dict.fromkeys(["Add", "Sub", "Mul", "Div", "Mod", "Pow", "MatMul", "And", "Or", "Xor"], (2, 2)),
    **dict.fromkeys(["Less", "LessOrEqual", "Equal", "Greater", "GreaterOrEqual"], (2, 2)),
    **dict.fromkeys(["Reshape", "Gather", "GatherElements", "Expand", "Tile"], (2, 2)),
    **dict.fromkeys(["Squeeze", "Unsqueeze", "Trilu", *_REDUCTIONS], (1, 2)),
    **{"Where": (3, 3), "Range": (3, 3), "Slice": (3, 5), "Clip": (1, 3), "QuantizeLinear": (2, 3)},
}


def _is_well_formed(op_type: str, attributes: Mapping[str, Any], inputs: Sequence[Array | None]) -> bool:
    """A stranger's file can hold any op. Whether the shapes fit is left to NumPy."""
    count = max(len(inputs), 1) if op_type in ("Min", "Max", "Concat") else 1
    least, most = _COUNTS.get(op_type, (count, count))
    kinds = "".join("-" if x is None else x.dtype.kind for x in inputs)
    indices = kinds if op_type == "ConstantOfShape" else kinds[1:] if op_type in _INDEXED else ""
    lists = ((attributes.get("axis", 0),), attributes.get("axes", ()), attributes.get("perm", ()))
    return (
        least <= len(inputs) <= most
        and "-" not in kinds[:least]
        and set(indices) <= set("i-")
        and not (op_type in ("Sub", "Neg", "Sign") and "b" in kinds)
        and all(each.__class__ is tuple and {x.__class__ for x in each} <= {int} for each in lists)
    )


def evaluate(
    op_type: str, attributes: Mapping[str, Any], inputs: Sequence[Array | None], dtype: DType, limit: int
) -> Array | None:
    """The result as `dtype`. None if the op would fail, is not well defined, or exceeds `limit` elements.

    The operators that only move elements also take arrays of objects, and give one.
    """
    if not _is_well_formed(op_type, attributes, inputs):
        return None
    call = _Call(attributes, dtype, limit)
    try:
        with np.errstate(all="ignore"):
            if op_type in ELEMENTWISE:
                call.allow(np.broadcast_shapes(*(x.shape for x in inputs if x is not None)))
                result = ELEMENTWISE[op_type](*inputs)
            elif op_type in _REDUCTIONS:
                result = _reduce(_REDUCTIONS[op_type], call, *inputs)  # pyright: ignore[reportArgumentType]
            else:
                result = _OTHERS[op_type](call, *inputs)
            result = np.asarray(result)
            if result.size > limit:
                return None
            return result if result.dtype == object else result.astype(dtype.numpy, copy=False)
    except (ValueError, IndexError, OverflowError):  # How NumPy rejects shapes, axes and indices.
        return None
