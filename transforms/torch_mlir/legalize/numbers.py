"""Python's numbers. IREE's host computes with ints and bools, and anything else goes through 0-d tensors."""

import numpy as np
from xdsl.ir import Attribute

from ....ir import types
from ....support.dtypes import DType, Kind
from ...building.matching import Match
from ...building.value import AtenScalar, AtenValue
from ...decompositions.pieces import product
from .rules import Builder, Rules, arguments

rule = Rules()
shortcut = Rules()
"""These apply to ops that IREE has too. They keep sizes on the host, and f64 out of the program."""

_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_ON_HOST = ("add", "sub", "mul", "floordiv", "min", "max", *_COMPARISONS)
_ON_TENSORS = {
    **{name: name for name in (*_ON_HOST, "div", "neg", "abs", "sqrt", "pow", "remainder", "isnan", "isinf")},
    **{"floordiv": "floor_divide", "min": "minimum", "max": "maximum", "__xor__": "bitwise_xor"},
    **{"__and__": "bitwise_and", "__or__": "bitwise_or"},
}
_OF_TENSORS = {"aten.add.Tensor": "add", "aten.sub.Tensor": "sub", "aten.mul.Tensor": "mul"}
_LONGEST_ARITHMETIC = 16


def number_of(b: Builder, x: AtenValue, type: Attribute) -> AtenScalar:
    """The one element of a tensor."""
    x = b.aten.view(x, []) if x.rank else x
    if type == types.FLOAT:
        return b.aten.Float.Tensor(x if x.dtype is DType.F32 else b.to(x, DType.F64))
    if type == types.BOOL:
        return b.aten.ne.int(b.aten.Int.Tensor(b.to(b.to(x, DType.BOOL), DType.I64)), 0)
    return b.aten.Int.Tensor(b.to(x, DType.I64))


def _is_float(x: AtenScalar) -> bool:
    return x.dtype.is_float if isinstance(x, AtenValue) else isinstance(x, float)


def _as_int(b: Builder, x: AtenScalar) -> AtenScalar:
    if not isinstance(x, AtenValue):
        return int(x.real)
    return b.aten.Int.bool(x) if x.dtype is DType.BOOL else x


def arithmetic(b: Builder, call: object) -> AtenScalar | None:
    """Any op on numbers alone."""
    if not isinstance(call, Match) or len(call.op.results) != 1 or not call.op.operands:
        return None
    if not all(x.type in (types.INT, types.FLOAT, types.BOOL) for x in (*call.op.operands, call.op.result)):
        return None
    name, given, wanted = call.op.name.split(".")[1], arguments(call), call.op.result.type
    is_float = any(map(_is_float, given)) or wanted == types.FLOAT
    if not is_float and (found := _on_host(b, name, [_as_int(b, x) for x in given])) is not None:
        return b.aten.ne.int(found, 0) if wanted == types.BOOL and name not in _COMPARISONS else found
    tensors = [b.to(x, DType.F64 if is_float else DType.I64) for x in given]
    if name in ("Int", "Float", "Bool"):
        return number_of(b, tensors[0], wanted)
    if name in ("floor", "ceil") and wanted == types.INT:
        whole = b.to(tensors[0], DType.I64)
        is_past = (
            tensors[0] < b.to(whole, DType.F64) if name == "floor" else tensors[0] > b.to(whole, DType.F64)
        )
        return number_of(b, whole + b.to(is_past, DType.I64) * (-1 if name == "floor" else 1), wanted)
    return (
        number_of(b, b.emit(f"aten.{_ON_TENSORS[name]}", *tensors), wanted) if name in _ON_TENSORS else None
    )


def _on_host(b: Builder, name: str, ints: list[AtenScalar]) -> AtenScalar | None:
    if name in _ON_HOST:
        return b.emit(f"{'prim' if name in ('min', 'max') else 'aten'}.{name}.int", *ints)
    match name, ints:
        case (("Int" | "Bool" | "floor" | "ceil"), [x]):
            return x
        case "neg", [x]:
            return 0 - x
        case "abs", [x]:
            return b.emit("prim.max.int", x, 0 - x)
        case "remainder", [x, y]:  # That of torch-mlir has the sign of x.
            return x - b.aten.floordiv.int(x, y) * y
        case "__derive_index", [index, start, step]:
            return start + index * step
        case "__range_length", [start, stop, step]:
            return b.emit("prim.max.int", 0 - b.aten.floordiv.int(start - stop, step), 0)
        case _:
            return None


@rule("Int.Tensor Float.Tensor Bool.Tensor _local_scalar_dense")
def item(b: Builder, call: Match) -> AtenScalar | None:
    wanted = call.op.result.type
    return number_of(b, arguments(call)[0], wanted) if wanted in types.NUMBER_DTYPES else None


@rule("scalar_tensor")
def tensor_of_number(b: Builder, call: Match) -> AtenValue:
    x, dtype = arguments(call)[0], call.result.dtype
    if not isinstance(x, AtenValue) or not x.is_number:
        return b.to(x, dtype)
    if x.dtype.is_float:
        return b.to(x, DType.F32 if dtype.is_float and dtype is not DType.F64 else DType.F64)
    return b.to(_as_int(b, x), DType.I64)


@rule("sym_numel")
def count(b: Builder, call: Match) -> AtenScalar:
    return product(b.sizes(call.self))


@shortcut("Int.Tensor")
def size_arithmetic(b: Builder, call: Match) -> AtenScalar | None:
    """A trace computes its sizes as tensors, and IREE would wait for the device to give each."""
    return _host_int(b, call.a, _LONGEST_ARITHMETIC)


def _host_int(b: Builder, x: AtenScalar, depth: int) -> AtenScalar | None:
    if not isinstance(x, AtenValue) or x.is_number or x.dtype is not DType.I64 or x.shape != ():
        return None
    if x.array is not None:
        return int(x.array)
    if not depth or (made := b.match(x)) is None:
        return None
    name, given = made.op.name, arguments(made)
    if name in ("aten.scalar_tensor", "prim.NumToTensor.Scalar"):
        return given[0] if made.op.operands[0].type == types.INT else None
    is_floored = name == "aten.floor_divide" or (name == "aten.div.Tensor_mode" and given[2] == "floor")
    if not is_floored and (name not in _OF_TENSORS or given[2:] not in ([], [1])):
        return None
    operands = [_host_int(b, each, depth - 1) for each in given[:2]]
    return None if None in operands else b.emit(f"aten.{_OF_TENSORS.get(name, 'floordiv')}.int", *operands)


@shortcut("scalar_tensor")
def back_to_tensor(b: Builder, call: Match) -> AtenValue | None:
    if not isinstance(call.s, AtenValue):
        return b.to(call.s, call.result.dtype)
    made = b.match(call.s, "aten.Float.Tensor")
    return made.a if made and made.a.dtype.is_float and made.a.shape == () else None


def _before_widening(b: Builder, x: AtenValue) -> AtenValue | None:
    """The same values in f32, if that holds them exactly."""
    if x.shape == () and x.array is not None:
        with np.errstate(over="ignore"):
            return b.to(x.array.item(), DType.F32) if x.array.astype(np.float32) == x.array else None
    made = b.match(x, "aten.to.dtype")
    return made.self if made and made.self.dtype is DType.F32 else None


@shortcut("to.dtype")
def needless_cast(b: Builder, call: Match) -> AtenValue | None:
    x, dtype = call.self, call.result.dtype
    if x.dtype is dtype:
        return x
    if x.shape == () and x.array is not None and (x.dtype.kind < Kind.FLOAT or dtype.is_float):
        return b.to(x.array.item(), dtype)
    return _before_widening(b, x) if x.dtype is DType.F64 else None


@shortcut(" ".join(f"{name}.Tensor" for name in _COMPARISONS))
def narrower_comparison(b: Builder, call: Match) -> AtenValue | None:
    given = arguments(call)
    if not all(isinstance(x, AtenValue) and not x.is_number and x.dtype is DType.F64 for x in given):
        return None
    narrow = [_before_widening(b, x) for x in given]
    return None if None in narrow else b.emit(call.op.name, *narrow)
