"""Numbers and sizes. The tracer wraps them in tensors, and each frontend has its own overloads for them."""

from ....analysis.typed import input_axis
from ....dialects import prim
from ....ir import types
from ....support.dtypes import DType
from ...building.matching import Match
from ...building.value import AtenSize, AtenValue
from .rules import Replacement, Speller, is_tensor, rule

_WRAP = "prim.NumToTensor.Scalar"
_ON_INTS = {
    **{f"{name}.Tensor": name for name in ("add", "sub", "mul")},
    **{"floor_divide": "floordiv", "remainder.Scalar": "remainder"},
}
_WITH_NUMBER = {
    f"{name}.Tensor": f"{name}.Scalar" for name in ("eq", "ne", "lt", "le", "gt", "ge", "remainder", "rsub")
}
_WITH_EITHER = "add.Tensor sub.Tensor mul.Tensor div.Tensor div.Tensor_mode floor_divide"


def _short_name(call: Match) -> str:
    return call.op.name.removeprefix("aten.")


@rule("size.int")
def size_of_input(b: Speller, call: Match) -> Replacement:
    """A size that an input has too is read there, so that it is no use of another tensor.

    Reads of inputs are not merged: later steps add some, and must leave no work for this one.
    """
    x = call.self
    size = x.shape[x.axis(int(call.dim))] if x.rank else None
    if x.ssa in b.body.args:
        b.measured.setdefault(size, call.op)
        return None
    if (place := input_axis(b.body, size)) is None:
        return None
    earlier = b.measured.get(size)
    if earlier and earlier.parent in (call.op.parent, b.body):
        return AtenValue(earlier.result, b)
    return b.instead("aten.size.int", *place)


def _wrapped_int(b: Speller, value: object) -> AtenSize | None:
    wrapping = b.source(value, _WRAP, nearby=False)
    return wrapping.a if wrapping and wrapping.op.operands[0].type == types.INT else None


def _as_int(b: Speller, value: object) -> AtenSize | None:
    """The int that an operand is, wraps, or holds as a constant."""
    if not isinstance(value, AtenValue):
        return value if isinstance(value, int) and not isinstance(value, bool) else None
    if value.ssa.type == types.INT:
        return value
    if not isinstance(value.ssa.owner, prim.ConstantOp):
        return _wrapped_int(b, value)
    is_literal = value.name is None and value.shape == () and value.dtype is DType.I64
    return int(array) if is_literal and (array := value.array) is not None else None


@rule("Int.Tensor IntImplicit ScalarImplicit")
def unwrapped(b: Speller, call: Match) -> Replacement:
    number = _wrapped_int(b, b.wrap(call.op.operands[0]))
    return None if number is None or call.op.result.type != types.INT else AtenValue(b.operand(number), b)


@rule(_ON_INTS)
def size_arithmetic(b: Speller, call: Match) -> Replacement:
    if len(call.op.operands) > 2 or all(_wrapped_int(b, x) is None for x in (call.self, call.other)):
        return None
    left, right, name = _as_int(b, call.self), _as_int(b, call.other), _ON_INTS[_short_name(call)]
    if left is None or right is None:
        return None
    return b.instead(_WRAP, b.emit(f"aten.{name}.int", left, right))


@rule("div.Tensor_mode")
def floor_division(b: Speller, call: Match) -> Replacement:
    return b.instead("aten.floor_divide", call.self, call.other) if call.rounding_mode == "floor" else None


@rule([*_WITH_EITHER.split(), *_WITH_NUMBER])
def number_operand(b: Speller, call: Match) -> Replacement:
    """Beside an i64 or a tensor with dimensions, a 0-d i64 promotes as an int does."""
    name, (x, other, *rest) = _short_name(call), call.op.operands
    number = b.wrap(other)
    if is_tensor(number):
        # Only `//` gets a literal as a tensor. Elsewhere it is the work of `scalar-type-analysis`.
        number = _as_int(b, number) if name == "floor_divide" else _wrapped_int(b, number)
        if number is None or not (types.shape_of(x) or types.dtype_of(x) is DType.I64):
            return None
    elif name not in _WITH_NUMBER or not types.is_tensor(x.type):
        return None
    return b.instead(f"aten.{_WITH_NUMBER.get(name, name)}", x, number, *rest)


@rule("mul.Tensor div.Tensor")
def power_of_a_size(b: Speller, call: Match) -> Replacement:
    """`x * x.size(-1) ** -0.5`, whose factor the tracer leaves to a tensor."""
    power = b.source(call.other, "aten.pow.Tensor_Scalar", nearby=False)
    size = power and _wrapped_int(b, power.self)
    if not (power and isinstance(size, int) and isinstance(power.exponent, float) and is_tensor(call.self)):
        return None
    is_plain = size > 0 and abs(power.exponent) <= 1 and call.self.dtype is DType.F32
    return b.instead(call.op.name, call.self, size**power.exponent) if is_plain else None


@rule("add.Tensor sub.Tensor mul.Tensor")
def number_first(b: Speller, call: Match) -> Replacement:
    number = _wrapped_int(b, call.self) if is_tensor(call.self) else call.self
    if number is None or len(call.op.operands) > 2 or not is_tensor(x := call.other) or not x.rank:
        return None
    if call.op.name == "aten.mul.Tensor" and x.dtype in (DType.F16, DType.BF16):
        return None  # Only a second operand escapes being rounded to half precision.
    return b.instead("aten.rsub.Scalar" if call.op.name == "aten.sub.Tensor" else call.op.name, x, number)


@rule("add.Tensor")
def subtraction_from_number(b: Speller, call: Match) -> Replacement:
    """TorchScript writes `1 - x` as `-x + 1`."""
    negation = b.source(call.self, "aten.neg")
    if not negation or is_tensor(call.other) or call.alpha != 1 or call.self.dtype is not call.result.dtype:
        return None
    return b.instead("aten.rsub.Scalar", negation.self, call.other)
