"""Ops that exist only at conversion time: strings, searches of lists, and questions about the runtime."""

import operator
from collections.abc import Callable
from typing import Any, cast

from xdsl.ir import Operation

from ...dialects.aten import AtenOp
from ...dialects.aten.schema import overloads_taking
from ...dialects.diagnostics import Blocker, CompileError
from ...dialects.dtypes import DType
from ...dialects.limits import MAX_LIST_LENGTH
from ..lowerings.registry import find_lowering
from ..promotion import promote_types
from .machine import Machine, handles
from .residual import flattened
from .values import CPU, Box, Opaque, Raised

_STRING_METHODS = (
    "capitalize count endswith find index isalnum isalpha isdecimal isdigit isidentifier islower isnumeric "
    "isprintable isspace istitle isupper join lower lstrip partition replace rfind rindex rpartition rsplit "
    "rstrip split splitlines startswith strip swapcase title upper"
)
_MULTIPLYING = ("aten.replace", "aten.join")
_TOO_LONG = f"makes a string of more than {MAX_LIST_LENGTH:,} characters"
_COMPARISONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}


def _on_strings(name: str) -> list[str]:
    return overloads_taking(f"aten::{name}", "str ")


def _on_plain_lists(name: str) -> list[str]:
    return overloads_taking(f"aten::{name}", r"(?!Tensor)\w+\[\]")


def _slice(text: str, start: int | None = None, end: int | None = None, step: int = 1) -> str:
    return text[start:end:step]


def _string_method(name: str) -> Callable[..., Any]:
    def method(text: str, *arguments: Any) -> Any:
        if name in ("count", "find", "index", "rfind", "rindex", "startswith", "endswith") and arguments[
            2:
        ] == (-1,):
            arguments = arguments[:2]  # TorchScript's default for the end.
        return getattr(text, name)(*arguments)

    return method


_FUNCTIONS: dict[str, Callable[[Any, Any], Any] | Callable[..., Any]] = {
    **{op: _string_method(name) for name in _STRING_METHODS.split() for op in _on_strings(name)},
    **{f"aten.{name}.str": function for name, function in _COMPARISONS.items()},
    **{f"aten.{name}.{kind}": _COMPARISONS[name] for name in ("eq", "ne") for kind in ("device", "str_list")},
    **dict.fromkeys(_on_plain_lists("count"), list[Any].count),
    **dict.fromkeys(_on_plain_lists("index"), list[Any].index),
    **dict.fromkeys(_on_plain_lists("sorted"), sorted),
    "aten.__contains__.str_list": operator.contains,
    "aten.add.str": operator.add,
    "aten.len.str": len,
    "aten.__getitem__.str": operator.getitem,
    "aten.slice.str": _slice,
    "aten.list": list,
    "aten.ord": ord,
    "aten.chr": chr,
    "aten.Int.str": int,
    "aten.Float.str": float,
    "aten.promote_types": lambda a, b: promote_types(DType.from_torch(a), DType.from_torch(b)).torch,
}
# The model runs on the CPU, whatever it calls its device, under no_grad and without autocast.
_RUNTIME: dict[str, Any] = {
    "aten.device": CPU,
    "aten.device.with_index": CPU,
    "prim.type": "cpu",
    "prim.index": None,
    "aten.is_scripting": True,
    "aten.is_grad_enabled": False,
    "aten.is_autocast_enabled": False,
    "aten.is_autocast_cpu_enabled": False,
    "aten.get_autocast_dtype": DType.BF16.torch,
    "aten._get_tracing_state": False,
    "aten.has_torch_function": False,
    "torchvision._cuda_version": -1,
}


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, cast("list[Any]", value)))
    return isinstance(value, int | float | str | None)


def _run_time_only(op: Operation, text: str = "...") -> Opaque:
    return Opaque(Blocker.at(op, "its operands must be known when converting"), text)


@handles(*_FUNCTIONS)
def evaluate(m: Machine, op: AtenOp, *operands: Any) -> Any:
    arguments = [flattened(operand) for operand in operands]
    if not _is_plain(arguments):
        if find_lowering(op.name):
            return NotImplemented
        return _run_time_only(op) if len(op.results) == 1 else [_run_time_only(op)] * len(op.results)
    if op.name in _MULTIPLYING and len(repr(arguments[0])) * len(repr(arguments[1:])) > 100 * MAX_LIST_LENGTH:
        raise CompileError(_TOO_LONG)
    try:
        result = _FUNCTIONS[op.name](*arguments)
    except (ValueError, IndexError, OverflowError) as error:
        raise Raised(op, str(error)) from None
    return m.box(result) if isinstance(result, list) else _bounded(result)


def _bounded(result: Any) -> Any:
    if isinstance(result, str) and len(result) > MAX_LIST_LENGTH:
        raise CompileError(_TOO_LONG)
    return result


@handles(*_on_plain_lists("sort"), *_on_plain_lists("remove"))
def reorder(m: Machine, op: AtenOp, box: Box, argument: Any = False) -> None:
    items = flattened(box)
    kind = op.name.rpartition(".")[2]
    if not _is_plain([items, argument]):
        if kind not in ("int", "float") or (op.schema.base_name == "aten.sort" and not _is_plain(argument)):
            m.store(box, _run_time_only(op))
        elif op.schema.base_name == "aten.sort":
            ascending = m.emit(f"aten.sorted.{kind}", box)
            m.store(box, m.emit("aten.slice.t", ascending, None, None, -1) if argument else ascending)
        else:
            m.store(box, m.emit("prim.list_erase", box, m.emit(f"aten.index.list_{kind}", box, argument)))
    elif op.schema.base_name == "aten.sort":
        m.store(box, sorted(items, reverse=argument))
    elif argument in items:
        m.store(box, items[: items.index(argument)] + items[items.index(argument) + 1 :])
    else:
        raise Raised(op, f"{argument!r} is not in the list")


def _text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_text, cast('list[Any]', value)))}]"
    if isinstance(value, float) and value.is_integer():
        return f"{value:.0f}."
    return str(value) if _is_plain(value) else value.text if isinstance(value, Opaque) else "..."


@handles("aten.format", "aten.str", "aten.percentFormat", inspects=0)
def format_(m: Machine, op: Operation, *operands: Any) -> Any:
    """A message that holds run-time values is still good enough to report."""
    template, *values = map(flattened, ["{}", *operands] if op.name == "aten.str" else operands)
    pieces = _text(template).split("{}")
    texts = [*map(_text, values), *[""] * len(pieces)][: len(pieces) - 1]
    text = _bounded("".join(piece + filled for piece, filled in zip(pieces, [*texts, ""])))
    return (
        text
        if _is_plain([template, *values]) and op.name != "aten.percentFormat"
        else _run_time_only(op, text)
    )


@handles(*_RUNTIME, inspects=0)
def ask_runtime(m: Machine, op: Operation, *_: Any) -> Any:
    return _RUNTIME[op.name]


@handles("prim.Print", "aten._print", "aten.warn", "aten.set_grad_enabled", "aten.record_stream", inspects=0)
@handles("aten._assert_async.*", "aten._assert_scalar", "aten._assert_tensor_metadata", inspects=0)
@handles(
    "aten.sym_constrain_range", "aten.sym_constrain_range_for_size", "aten._linalg_check_errors", inspects=0
)
def without_effect(m: Machine, op: Operation, *_: Any) -> None:
    """Assertions are assumed to hold, like branches that only raise."""
