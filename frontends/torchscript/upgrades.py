"""Operators whose meaning has changed since a file was saved are written as today's with the old meaning.

PyTorch 1.13 made `floor_divide` round down instead of toward zero, and did not raise the version record
for it. A file is taken to be older, and truncates, if its debug records have the layout that went out of
use with 1.12, or if its version is below 3. Any other file cannot tell its age, and means what today's
PyTorch computes from it: it rounds down.
"""

from collections.abc import Callable
from functools import cached_property

from ...dialects import prim
from ...ir.types import FLOAT, INT, NONE, NUMBER, TENSOR, OptionalType, is_number
from ...support.diagnostics import CompileError
from .emitter import Emitter, Operand, Value
from .library import Library

_NEWEST_VERSION = 10
_DEFAULT_STEPS = 100
_RENAMED = {
    "prim::shape": "aten::size",
    "prim::Int": "aten::Int",
    "prim::Float": "aten::Float",
    "prim::Bool": "aten::Bool",
    "prim::str": "aten::str",
    "prim::ImplicitTensorToNum": "aten::ScalarImplicit",
}


class _Call:
    def __init__(self, emit: Emitter, name: str, arguments: list[Operand], keywords: list[str]) -> None:
        self.emit, self.name = emit, name
        values = [emit.materialize(argument) for argument in arguments]
        count = len(values) - len(keywords)
        self.positional, self.named = values[:count], dict(zip(keywords, values[count:]))

    def __call__(self, name: str = "", *positional: Value, **named: Value) -> Value:
        """Make the call, with another operator, other positional arguments or more keywords."""
        named = self.named | named
        arguments = [*(positional or self.positional), *named.values()]
        return self.emit.operator(name or self.name, arguments, [*named])

    @property
    def divides_tensor(self) -> bool:
        types = [value.type for value in self.positional]
        fits = len(types) == 2 and types[0] is TENSOR and (types[1] is TENSOR or is_number(types[1]))
        return fits and "rounding_mode" not in self.named

    def truncating(self) -> Value:
        name = "aten::div_" if self.name.endswith("_") else "aten::div"
        return self(name, rounding_mode=self.emit.constant("trunc"))


def _integer_division(call: _Call) -> Value:
    """Before version 4, dividing integer tensors gave an integer."""
    if not call.divides_tensor or call.positional[1].type is FLOAT:
        return call()
    emit, (dividend, divisor) = call.emit, call.positional

    def is_float(value: Value) -> Value:
        if value.type is TENSOR:
            return emit.operator("aten::is_floating_point", [value])
        return emit.is_instance(value, [FLOAT]) if value.type is NUMBER else emit.constant(False)

    either = emit.choose(is_float(dividend), lambda: emit.constant(True), lambda: is_float(divisor))
    if (out := call.named.get("out")) is not None:
        either = emit.choose(either, lambda: emit.constant(True), lambda: is_float(out))
    return emit.choose(either, call, call.truncating)


def _truncating_floor_divide(call: _Call) -> Value:
    return call.truncating() if call.divides_tensor else call()


def _float_full(call: _Call) -> Value:
    """Before version 5, `full` without a dtype gave floats whatever it was filled with."""
    emit = call.emit
    dtype = call.named.get("dtype") or emit.constant(None)
    if len(call.positional) != 2 or "out" in call.named or dtype.type is INT:
        return call()
    size, fill = call.positional

    def as_float() -> Value:
        return call("", size, fill if fill.type is FLOAT else emit.operator("aten::Float", [fill]))

    return as_float() if dtype.type is NONE else emit.choose(emit.is_instance(dtype, [NONE]), as_float, call)


def _optional_steps(call: _Call) -> Value:
    """Before versions 8 and 9, `linspace` and `logspace` could leave out their number of steps."""
    emit = call.emit
    steps = (call.positional[2:] or [call.named.pop("steps", None) or emit.constant(None)])[0]
    if steps.type is NONE:
        count = emit.constant(_DEFAULT_STEPS)
    elif isinstance(steps.type, OptionalType):
        count = emit.choose(
            emit.is_instance(steps, [NONE]),
            lambda: emit.constant(_DEFAULT_STEPS),
            lambda: emit.value(prim.NarrowOp, [steps], INT),
        )
    else:
        count = steps
    return call("", *call.positional[:2], count, *call.positional[3:])


def _expand(call: _Call) -> Value:
    """Old traces marked the expansions that broadcasting had made. TorchScript now leaves those out."""
    implicit = prim.constant_of(call.named["implicit"].ssa)
    if not isinstance(implicit, bool):
        raise CompileError("`implicit` of expand must be True or False as written; leave it out")
    return call.positional[0] if implicit and call.positional else call()


# The first version with today's meaning, and how to get the earlier one.
_CHANGES: dict[str, tuple[int, Callable[[_Call], Value]]] = {
    "aten::div": (4, _integer_division),
    "aten::div_": (4, _integer_division),
    "aten::full": (5, _float_full),
    "aten::linspace": (8, _optional_steps),
    "aten::logspace": (9, _optional_steps),
}


class Upgrader:
    def __init__(self, library: Library) -> None:
        self._library = library
        archive = library.archive
        text = archive.read(".data/version" if ".data/version" in archive else "version").strip()
        if not (text.isdigit() and len(text) < 10):
            raise archive.damaged("its version record is not a number")
        self._version = int(text)
        if self._version > _NEWEST_VERSION:
            raise CompileError(
                f"{archive.source.path.name} has the format version {self._version}, and the newest that "
                f"torchdown knows is {_NEWEST_VERSION}; save the model with an older PyTorch"
            )

    @cached_property
    def _floor_divide_truncates(self) -> bool:
        archive = self._library.archive
        if "byteorder" in archive:  # Written since PyTorch 2.1.
            return False
        records = (name for name in archive.names if name.endswith(".debug_pkl"))
        return self._version < 3 or any(self._library.source_map(name).is_old_format for name in records)

    def operator(self, emit: Emitter, name: str, arguments: list[Operand], keywords: list[str]) -> Value:
        """Call an operator, with the meaning that it had when the file was saved."""
        if name in _CHANGES and self._version < _CHANGES[name][0]:
            return _CHANGES[name][1](_Call(emit, name, arguments, keywords))
        if name in ("aten::floor_divide", "aten::floor_divide_") and self._floor_divide_truncates:
            return _truncating_floor_divide(_Call(emit, name, arguments, keywords))
        if name == "aten::expand" and "implicit" in keywords:
            return _expand(_Call(emit, name, arguments, keywords))
        return emit.operator(_RENAMED.get(name, name), arguments, keywords)
