"""The elements of small results, as numbers or symbolic sizes. This is what makes size arithmetic fold."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from ....ir import sizes
from ....ir.sizes import Dim, Expr
from ....ir.tensors import Array
from ....support.dtypes import DType
from .facts import Facts
from .shapes import Attributes

_Symbolic = Callable[[Any, Any], Any] | Callable[..., Any]


def _decided(yes: bool, no: bool) -> bool | None:
    return True if yes else False if no else None


def _less(a: Dim, b: Dim) -> bool | None:
    return _decided(sizes.at_most(sizes.add(a, 1), b), sizes.at_most(b, a))


def _at_most(a: Dim, b: Dim) -> bool | None:
    return _less(a, sizes.add(b, 1))


def _absolute(a: Dim) -> Dim:
    return a if sizes.at_most(0, a) else None


def _chained(function: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def chain(*operands: Any) -> Any:
        return reduce(function, operands)

    return chain


def _where(condition: bool | None, a: Dim, b: Dim) -> Dim:
    return (a if a == b else None) if condition is None else a if condition else b


def _divide(a: Array, b: Array) -> Array:
    return a / b if a.dtype.kind not in "iu" else (a - np.fmod(a, b)) // b


# Per operator: the NumPy function for numbers, and the function for one symbolic element of each input.
_ELEMENTWISE: dict[str, tuple[Callable[..., Any], _Symbolic | None]] = {
    "Add": (np.add, sizes.add),
    "Sub": (np.subtract, sizes.sub),
    "Mul": (np.multiply, sizes.mul),
    "Div": (_divide, sizes.truncdiv),
    "Mod": (np.mod, sizes.mod),
    "Neg": (np.negative, partial(sizes.mul, -1)),
    "Abs": (np.abs, _absolute),
    "Min": (_chained(np.minimum), _chained(sizes.minimum)),
    "Max": (_chained(np.maximum), _chained(sizes.maximum)),
    "Equal": (np.equal, lambda a, b: _decided(sizes.same(a, b), sizes.differ(a, b))),
    "Less": (np.less, _less),
    "LessOrEqual": (np.less_equal, _at_most),
    "Greater": (np.greater, lambda a, b: _less(b, a)),
    "GreaterOrEqual": (np.greater_equal, lambda a, b: _at_most(b, a)),
    "Not": (np.logical_not, None),
    "And": (np.logical_and, lambda a, b: _decided(bool(a and b), False in (a, b))),
    "Or": (np.logical_or, lambda a, b: _decided(bool(a or b), a is False and b is False)),
    "Xor": (np.logical_xor, None),
    "Where": (np.where, _where),
    "Floor": (np.floor, None),
    "Ceil": (np.ceil, None),
    "Round": (np.rint, None),
    "Sqrt": (np.sqrt, None),
    "Reciprocal": (np.reciprocal, None),
}
_REDUCTIONS = {
    "ReduceProd": sizes.mul,
    "ReduceSum": sizes.add,
    "ReduceMin": sizes.minimum,
    "ReduceMax": sizes.maximum,
}
_SAME_ELEMENTS = frozenset({"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze"})
_MOVES = frozenset({"Gather", "Concat", "Slice", "Expand", "Transpose"})
_SIZE_DTYPES = (DType.I64, DType.I32)
_MODULAR = frozenset({"Add", "Sub", "Mul", "Neg", "Where", "ReduceSum", "ReduceProd"})
"""These give the same before wrapping around as after."""
_LONG_AXIS = 2**24

TRACKED = frozenset({*_ELEMENTWISE, *_REDUCTIONS, *_SAME_ELEMENTS, *_MOVES, "Shape", "Size", "Cast", "Range"})


def contents_of(op_type: str, attributes: Attributes, inputs: Sequence[Facts | None], result: Facts) -> Facts:
    """`result`, with the contents that follow from the inputs."""
    given = [x for x in inputs if x is not None]
    if op_type not in TRACKED or not result.is_small or len(given) != len(inputs) or given[0].sequence:
        return result
    try:
        with np.errstate(all="ignore"):
            found = _compute(op_type, attributes, given, result)
    except (IndexError, ValueError, TypeError):  # Such an op fails when it runs, if it ever does.
        return result
    if found is None or found.size != math.prod(result.static_shape or ()):
        return result
    if found.dtype != object:
        return result._replace(contents=Facts.of_array(found.astype(result.dtype.numpy)).contents)
    elements = tuple(found.reshape(-1).tolist())
    if result.dtype.is_integer:
        elements = tuple(x if _fits(x, result.dtype) else None for x in elements)
    return result if elements and all(x is None for x in elements) else result._replace(contents=elements)


def _fits(element: Dim, dtype: DType) -> bool:
    """Integers wrap around and polynomials do not. Sizes are i64, so in any other type it takes a proof."""
    if element is None or (isinstance(element, Expr) and dtype is DType.I64):
        return True
    (low, high), limits = sizes.bounds(element), np.iinfo(dtype.numpy)
    return limits.min <= low and high <= limits.max


def has_at_most_bits(element: Dim, bits: int) -> bool:
    """Whether it fits at the sizes that tensors have. A product of axes does; a hash of a size does not."""
    if not isinstance(element, Expr):
        return element is not None and abs(element) < 2**bits
    powers = ((factor, max(map(term.count, term), default=0)) for term, factor in element.terms.items())
    return sum(abs(factor) * _LONG_AXIS**power for factor, power in powers) < 2**bits


def _unless_wrapped(element: Any) -> Any:
    return None if isinstance(element, Expr) and not has_at_most_bits(element, 63) else element


def _objects(elements: Sequence[Any], shape: tuple[int, ...] | None = None) -> Array:
    return np.array(elements, object).reshape((-1,) if shape is None else shape)


def _compute(op_type: str, attributes: Attributes, inputs: list[Facts], result: Facts) -> Array | None:
    first = inputs[0]
    if op_type in ("Shape", "Size"):
        if first.shape is None:
            return None
        dims = first.shape[attributes.get("start") : attributes.get("end")]
        return _objects(dims if op_type == "Shape" else [sizes.product(dims)])
    if not all(x.is_small for x in inputs) or all(x.contents is None for x in inputs):
        return None
    arrays = [_objects(x.elements or (), x.static_shape) for x in inputs]
    if op_type in _SAME_ELEMENTS:
        return arrays[0]
    if op_type in _MOVES:
        return np.asarray(_move(op_type, attributes, arrays, result), object)
    if op_type not in _MODULAR:
        arrays = [_objects([*map(_unless_wrapped, x.flat)], x.shape) for x in arrays]
    if op_type == "Cast":
        return _cast(first, arrays[0], result.dtype)
    if op_type == "Range":
        return np.array(range(*(x.item() for x in arrays)), np.int64) if result.dtype.is_integer else None
    if op_type in _REDUCTIONS:
        return _objects([reduce(_REDUCTIONS[op_type], arrays[0].flat)]) if first.dtype.is_integer else None
    numeric, symbolic = _ELEMENTWISE[op_type]
    if attributes.get("fmod"):
        numeric, symbolic = np.fmod, None
    if all(x.is_constant for x in inputs):
        if op_type in ("Div", "Mod") and first.dtype.is_integer and 0 in (inputs[1].contents or ()):
            return None
        numbers: list[Any] = [x.array for x in inputs]
        return np.asarray(numeric(*numbers))
    logical = op_type in ("And", "Or", "Where")
    if symbolic is None or not (logical or first.dtype in _SIZE_DTYPES):
        return None
    return np.asarray(np.frompyfunc(symbolic, len(arrays), 1)(*arrays), object)


def _move(op_type: str, attributes: Attributes, arrays: list[Array], result: Facts) -> Any:
    data, *rest = arrays
    if op_type == "Concat":
        return np.concatenate(arrays, attributes["axis"])
    if op_type == "Expand":
        return np.broadcast_to(data, result.static_shape or ())
    if op_type == "Transpose":
        return data.transpose(attributes.get("perm"))
    numbers = [array.astype(np.int64) for array in rest]
    if op_type == "Gather":
        return np.take(data, numbers[0], attributes.get("axis", 0))
    starts, ends, *more = (array.tolist() for array in numbers)
    axes, steps = more[0] if more else range(len(starts)), more[1] if len(more) > 1 else [1] * len(starts)
    cuts = [slice(None)] * data.ndim
    for axis, start, end, step in zip(axes, starts, ends, steps):
        cuts[axis] = slice(start, end, step)
    return data[tuple(cuts)]


def _cast(x: Facts, elements: Array, dtype: DType) -> Array | None:
    if (array := x.array) is not None:
        if x.dtype.is_float and dtype.is_integer:
            limits = np.iinfo(dtype.numpy)
            if not all(limits.min <= number <= limits.max for number in x.contents or ()):
                return None
        return array
    if x.dtype not in _SIZE_DTYPES:
        return None
    if dtype is DType.BOOL:
        return _objects([_decided(sizes.differ(dim, 0), dim == 0) for dim in elements.flat])
    return elements if dtype in _SIZE_DTYPES else None
