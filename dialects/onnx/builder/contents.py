"""The elements of small results, as numbers or symbolic sizes. This is what makes size arithmetic fold."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from ....ir import sizes
from ....ir.evaluation import evaluate
from ....ir.sizes import Dim, Expr
from ....ir.tensors import Array
from ....support.dtypes import DType
from .facts import MOST_CONTENTS, Facts
from .shapes import Attributes, do_broadcast


def _decided(yes: bool, no: bool) -> bool | None:
    return True if yes else False if no else None


def _less(a: Dim, b: Dim) -> bool | None:
    return _decided(sizes.at_most(sizes.add(a, 1), b), sizes.at_most(b, a))


def _at_most(a: Dim, b: Dim) -> bool | None:
    return _less(a, sizes.add(b, 1))


def _absolute(a: Dim) -> Dim:
    return a if sizes.at_most(0, a) else None


def _where(condition: bool | None, a: Dim, b: Dim) -> Dim:
    return (a if a == b else None) if condition is None else a if condition else b


# Per operator: the function for one symbolic element of each input.
_SYMBOLIC: dict[str, Callable[[Any, Any], Any] | Callable[..., Any]] = {
    "Add": sizes.add,
    "Sub": sizes.sub,
    "Mul": sizes.mul,
    "Div": sizes.truncdiv,
    "Mod": sizes.mod,
    "Neg": partial(sizes.mul, -1),
    "Abs": _absolute,
    "Min": sizes.minimum,
    "Max": sizes.maximum,
    "Equal": lambda a, b: _decided(sizes.same(a, b), sizes.differ(a, b)),
    "Less": _less,
    "LessOrEqual": _at_most,
    "Greater": lambda a, b: _less(b, a),
    "GreaterOrEqual": lambda a, b: _at_most(b, a),
    "And": lambda a, b: _decided(bool(a and b), False in (a, b)),
    "Or": lambda a, b: _decided(bool(a or b), a is False and b is False),
    "Where": _where,
}
_NUMERIC = frozenset(
    {*_SYMBOLIC, "Not", "Xor", "Floor", "Ceil", "Round", "Sqrt", "Reciprocal", "Cast", "Range"}
)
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

TRACKED = frozenset({*_NUMERIC, *_REDUCTIONS, *_SAME_ELEMENTS, *_MOVES, "Shape", "Size"})


def contents_of(op_type: str, attributes: Attributes, inputs: Sequence[Facts | None], result: Facts) -> Facts:
    """`result`, with the contents that follow from the inputs."""
    given = [x for x in inputs if x is not None]
    if op_type not in TRACKED or not result.is_small or len(given) != len(inputs) or given[0].sequence:
        return result
    found = _compute(op_type, attributes, given, result)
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
        count = len(inputs) if op_type == "Concat" else 1
        operands = [*arrays[:count], *(x.array for x in inputs[count:])]
        if op_type == "Expand":  # Its sizes need not all be known, if those of the result are.
            operands[1] = np.array(result.static_shape, np.int64)
        is_known = all(x is not None for x in operands)
        return evaluate(op_type, attributes, operands, result.dtype, MOST_CONTENTS) if is_known else None
    if op_type in _NUMERIC and all(x.is_constant for x in inputs):
        if op_type == "Range" and not result.dtype.is_integer:
            return None
        return evaluate(op_type, attributes, [x.array for x in inputs], result.dtype, MOST_CONTENTS)
    if op_type not in _MODULAR:
        arrays = [_objects([*map(_unless_wrapped, x.flat)], x.shape) for x in arrays]
    if op_type in _REDUCTIONS:
        is_of_integers = first.dtype.is_integer and arrays[0].size
        return _objects([reduce(_REDUCTIONS[op_type], arrays[0].flat)]) if is_of_integers else None
    if op_type not in ("And", "Or", "Where") and any(x.dtype not in _SIZE_DTYPES for x in inputs):
        return None
    if op_type == "Cast":
        return _cast(arrays[0], result.dtype)
    if op_type not in _SYMBOLIC or attributes.get("fmod") or not do_broadcast(x.shape for x in arrays):
        return None
    if op_type in ("Min", "Max"):  # They take any number of inputs.
        return np.asarray(reduce(np.frompyfunc(_SYMBOLIC[op_type], 2, 1), arrays), object)
    return np.asarray(np.frompyfunc(_SYMBOLIC[op_type], len(arrays), 1)(*arrays), object)


def _cast(elements: Array, dtype: DType) -> Array | None:
    if dtype is DType.BOOL:
        return _objects([_decided(sizes.differ(dim, 0), dim == 0) for dim in elements.flat])
    return elements if dtype in _SIZE_DTYPES else None
