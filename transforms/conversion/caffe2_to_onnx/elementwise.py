"""Operators that work element by element."""

import math
from collections.abc import Callable
from functools import reduce

from ....dialects.onnx.builder import Value
from ....ir import sizes
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ..aten_to_onnx.calling import OnnxBuilder
from ..aten_to_onnx.nn.layers import trailing
from .converter_table import Arguments, converts, floats, require_dtype

_OF_FLOATS = (
    "Sigmoid Tanh Exp Log Sqrt Sin Cos Tan Asin Acos Atan Sinh Cosh Ceil Floor Erf "
    "Reciprocal Softsign Softplus"
)

IDENTITIES = (
    *("Copy", "StopGradient", "Alias", "EnsureDense", "EnsureCPUOutput"),
    *("CopyCPUToGPU", "CopyGPUToCPU", "CopyFromCPUInput"),
)

# The operators that ONNX has under the same name, with Caffe2's defaults for their arguments.
_DEFAULTS: dict[str, dict[str, float]] = {
    **{name: {} for name in _OF_FLOATS.split()},
    "Elu": {"alpha": 1.0},
    "LeakyRelu": {"alpha": 0.01},
    "ThresholdedRelu": {"alpha": 1.0},
    "HardSigmoid": {"alpha": 0.2, "beta": 0.5},
}

_FORMULAS: dict[str, Callable[[OnnxBuilder, Value], Value]] = {
    "Relu": lambda b, x: b.Relu(x),
    "Abs": lambda b, x: b.Abs(x),
    "Sign": lambda b, x: b.Sign(x),
    "Negative": lambda _, x: -x,
    "Not": lambda _, x: ~require_dtype(x, x.dtype is DType.BOOL, "bools"),
    "IsNaN": lambda b, x: b.cast(b.IsNaN(floats(x)), DType.U8),
    "Sqr": lambda _, x: x * x,
    "Cube": lambda _, x: x * x * x,
    "Rsqrt": lambda b, x: b.Reciprocal(b.Sqrt(floats(x))),
    "Swish": lambda b, x: x * b.Sigmoid(floats(x)),
    "Mish": lambda b, x: b.call("aten.mish", floats(x)),
    "FloatToHalf": lambda b, x: b.cast(x, DType.F16),
    "HalfToFloat": lambda b, x: b.cast(x, DType.F32),
}

_BINARY = {
    **{name: name for name in ("Add", "Sub", "Mul", "Div", "BitwiseAnd", "BitwiseOr", "BitwiseXor")},
    **{name: name for name in ("And", "Or", "Xor")},
    **{
        "EQ": "Equal",
        "NE": "Equal",
        "LT": "Less",
        "LE": "LessOrEqual",
        "GT": "Greater",
        "GE": "GreaterOrEqual",
    },
}


@converts(" ".join(_DEFAULTS))
def same_in_onnx(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    attributes = {name: args.number(name, default) for name, default in _DEFAULTS[args.op_type].items()}
    args.ignore_others()
    return b.one(args.op_type, floats(x), **attributes)


@converts(" ".join(_FORMULAS))
def formula(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    if args.op_type != "FloatToHalf":  # It may clip.
        args.ignore_others()
    return _FORMULAS[args.op_type](b, x)


@converts(" ".join(IDENTITIES))
def identity(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    args.ignore_others()
    return x


@converts("Dropout")
def dropout(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    if args.number("ratio", 0.5) != 0 and not args.flag("is_test"):
        raise CompileError("is in training mode; set is_test to 1, or remove it with --remove-ops Dropout")
    args.ignore_others()
    return x


@converts("Cast")
def cast(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.cast(x, args.dtype("to", DType.F32))


@converts("Selu")
def selu(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.Selu(floats(x), alpha=args.number("alpha", 1.67326324), gamma=args.number("scale", 1.05070099))


@converts("Gelu")
def gelu(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.call("aten.gelu", floats(x), approximate="tanh" if args.flag("fast_gelu") else "none")


@converts("Glu")
def glu(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.call("aten.glu", floats(x), args.integer("dim", -1))


@converts("ReluN")
def relu_n(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.Clip(floats(x), 0, args.number("n", 6))


@converts("Clip")
def clip(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    low, high = args.number("min", -math.inf), args.number("max", math.inf)
    return b.Clip(x, min(low, high) if "min" in args else None, high if "max" in args else None)


@converts("Logit")
def logit(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    margin = args.number("eps", 1e-6)
    p = b.Clip(floats(x), margin, 1 - margin)
    return b.Log(p / (1 - p))


@converts("ReplaceNaN")
def replace_nan(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.Where(b.IsNaN(floats(x)), args.number("value", 0), x)


@converts("Scale")
def scale(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return floats(x) * args.number("scale", 1)


@converts("Mod")
def mod(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    require_dtype(x, x.dtype.is_integer, "integers")
    if (divisor := args.integer("divisor")) == 0:
        raise invalid("its divisor must not be 0")
    return x % divisor if args.flag("sign_follow_divisor") else x - x / divisor * divisor


@converts("Pow")
def power(b: OnnxBuilder, args: Arguments, x: Value, y: Value | None = None) -> Value:
    args.ignore("broadcast", "axis")
    return b.Pow(floats(x), args.number("exponent") if y is None else _lined_up(b, args, x, y))


@converts(" ".join(_BINARY))
def binary(b: OnnxBuilder, args: Arguments, x: Value, y: Value) -> Value:
    op_type = _BINARY[args.op_type]
    if x.dtype is DType.BOOL:
        op_type = op_type.removeprefix("Bitwise")
    require_dtype(x, x.dtype is DType.BOOL or op_type not in ("And", "Or", "Xor"), "bools")
    result = b.one(op_type, x, _lined_up(b, args, x, y))
    return ~result if args.op_type == "NE" else result


def _lined_up(b: OnnxBuilder, args: Arguments, x: Value, y: Value) -> Value:
    """With `broadcast`, the dimensions of `y` are those of `x` from `axis` on, or else its last ones."""
    if not args.flag("broadcast"):
        args.ignore("axis", "axis_str")
        return y
    axis = args.integer("axis", -1)
    if (letter := args.text("axis_str", "")) and (axis := args.text("order", "NCHW").find(letter)) < 0:
        raise invalid(f"its axis_str {letter!r} is not a letter of its order")
    if all(size == 1 for size in y.shape):
        return b.reshape(y, []) if y.rank > x.rank else y
    spare = x.rank - y.rank
    if spare < 0 or not -1 <= axis <= spare:
        raise invalid(f"cannot line {y.facts.info} up with {x.facts.info} at axis {axis}")
    return y if axis == -1 else trailing(b, y, spare - axis)


@converts("Sum SumInt Max Min Mean")
def combine(b: OnnxBuilder, args: Arguments, first: Value, *others: Value) -> Value:
    _require_one_shape(first, *others)
    args.ignore_others()
    if args.op_type in ("Max", "Min"):
        return b.one(args.op_type, first, *others) if others else first
    total = reduce(b.Add, others, first)
    return floats(total) / (1 + len(others)) if args.op_type == "Mean" else total


def _require_one_shape(first: Value, *others: Value) -> None:
    for x in others:
        if None not in (x.facts.shape, first.facts.shape) and _differ(x.shape, first.shape):
            raise CompileError(
                f"its inputs must have one shape, but are {first.facts.info} and {x.facts.info}"
            )


def _differ(first: sizes.Shape, second: sizes.Shape) -> bool:
    return len(first) != len(second) or any(map(sizes.differ, first, second))


@converts("WeightedSum")
def weighted_sum(b: OnnxBuilder, args: Arguments, *pairs: Value) -> Value:
    if not pairs or len(pairs) % 2:
        raise invalid("needs a weight after each tensor")
    _require_one_shape(*pairs[::2])
    return reduce(b.Add, (x * b.reshape(weight, []) for x, weight in zip(pairs[::2], pairs[1::2])))


@converts("Where Conditional")
def where(b: OnnxBuilder, args: Arguments, condition: Value, x: Value, y: Value) -> Value:
    require_dtype(condition, condition.dtype is DType.BOOL, "bools")
    by_rows = args.op_type == "Conditional" or args.flag("broadcast_on_rows")
    return b.Where(trailing(b, condition, x.rank - 1) if by_rows else condition, x, y)
