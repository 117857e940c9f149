"""Ops that exist only at conversion time: strings, searches of lists, and questions about the runtime."""

import operator
from collections.abc import Callable

from xdsl.ir import Operation

from .....analysis.conditions import size_text
from .....analysis.promotion import promote_types
from .....dialects.aten import AtenOp
from .....dialects.aten.schema import overloads_taking
from .....ir.scopes import blocker_at
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from .....support.limits import MAX_LIST_LENGTH
from ....conversion.aten_to_onnx.lowering_table import find_lowering
from ..core.builder import Builder
from ..core.compounds import flattened
from ..core.heap import Heap
from ..core.raising import Raised
from ..core.table import Several, handles
from ..core.values import Box, Device, Opaque, Value, content_of, symbolic_size
from .strings import STRING_FUNCTIONS, encoded, float_text, joined

_MULTIPLYING = ("aten.replace", "aten.join")
_TOO_LONG = f"makes a string of more than {MAX_LIST_LENGTH:,} characters"


def _on_plain_lists(name: str) -> list[str]:
    return overloads_taking(f"aten::{name}", r"(?!Tensor)\w+\[\]")


def _promoted(a: int, b: int) -> int:
    return promote_types(DType.from_torch(a), DType.from_torch(b)).torch


def _numbered_device(type: str, index: int) -> Device:
    return Device(f"{type}:{index}")


def _device_type(device: Device) -> str:
    return device.split(":")[0]


def _device_index(device: Device) -> int | None:
    return int(device.partition(":")[2]) if ":" in device else None


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(_on_plain_lists("count"), list[Value].count),
    **dict.fromkeys(_on_plain_lists("index"), list[Value].index),
    **dict.fromkeys(_on_plain_lists("sorted"), sorted),
    **STRING_FUNCTIONS,
    **dict.fromkeys(("aten.eq.device", "aten.eq.str_list"), operator.eq),
    **dict.fromkeys(("aten.ne.device", "aten.ne.str_list"), operator.ne),
    "aten.__contains__.str_list": operator.contains,
    "aten.promote_types": _promoted,
    "aten.device": Device,
    "aten.device.with_index": _numbered_device,
    "prim.type": _device_type,
    "prim.index": _device_index,
}
# The model runs as a script, on the CPU, and its caller has not enabled autocast.
_RUNTIME: dict[str, Value] = {
    "aten.is_scripting": True,
    "aten.is_autocast_enabled": False,
    "aten.is_autocast_cpu_enabled": False,
    "aten.get_autocast_dtype": DType.BF16.torch,
    "aten._get_tracing_state": False,
    "aten.has_torch_function": False,
    "torchvision._cuda_version": -1,
}


def _is_plain(value: Value) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return isinstance(value, int | float | str | None)


def _run_time_only(op: Operation, text: str = "...") -> Opaque:
    return Opaque(blocker_at(op, "its operands must be known when converting"), text)


@handles(*_FUNCTIONS)
def evaluate(heap: Heap, op: AtenOp, *operands: Value) -> Value:
    arguments = [flattened(operand) for operand in operands]
    if not _is_plain(arguments):
        if find_lowering(op.name):
            return NotImplemented
        return Several([_run_time_only(op)] * len(op.results))
    if op.name in _MULTIPLYING and len(repr(arguments[0])) * len(repr(arguments[1:])) > 100 * MAX_LIST_LENGTH:
        raise CompileError(_TOO_LONG)
    try:
        result = _FUNCTIONS[op.name](*arguments)
    except (ValueError, IndexError, OverflowError) as error:
        raise Raised(op, str(error)) from None
    if isinstance(result, tuple):
        return Several(result)
    if isinstance(result, list):
        return heap.box(result)
    return _bounded(result) if isinstance(result, str) else result


def _bounded(text: str) -> str:
    if len(text) > MAX_LIST_LENGTH:
        raise CompileError(_TOO_LONG)
    return text


@handles("aten.sorted.any")
def sorted_(heap: Heap, op: Operation, box: Box, reverse: Value = False) -> Value:
    """Tuples compare element by element, and stay tuples."""
    if not isinstance(items := box.slot.value, list) or not _is_plain([flattened(box), reverse]):
        return _run_time_only(op)
    return heap.box(sorted(items, key=lambda item: encoded(flattened(item)), reverse=bool(reverse)))


@handles(*_on_plain_lists("sort"))
def sort(b: Builder, op: AtenOp, box: Box, reverse: Value = False) -> None:
    result, kind = sorted_(b.heap, op, box, reverse), op.name.rpartition(".")[2]
    if isinstance(result, Opaque) and kind in ("int", "float") and _is_plain(reverse):
        ascending = b.emit(f"aten.sorted.{kind}", box)
        result = b.emit("aten.slice.t", ascending, None, None, -1) if reverse else ascending
    b.heap.store(box, result)


@handles(*_on_plain_lists("remove"))
def remove(b: Builder, op: AtenOp, box: Box, item: Value) -> None:
    items, kind = box.slot.value, op.name.rpartition(".")[2]
    if isinstance(items, list) and _is_plain([items, item]):
        if item not in items:
            raise Raised(op, f"{item!r} is not in the list")
        b.heap.store(box, items[: items.index(item)] + items[items.index(item) + 1 :])
    elif kind in ("int", "float"):
        b.heap.store(box, b.emit("prim.list_erase", box, b.emit(f"aten.index.list_{kind}", box, item)))
    else:
        b.heap.store(box, _run_time_only(op))


def _text(value: Value) -> str:
    value = content_of(value)
    if isinstance(value, list | tuple):
        items = [_text(item) for item in value]
        if isinstance(value, list):
            return f"[{', '.join(items)}]"
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    if isinstance(value, float):
        return float_text(value)
    if (size := symbolic_size(value)) is not None:
        return size_text(size)
    return str(value) if _is_plain(value) else value.text if isinstance(value, Opaque) else "..."


@handles("aten.format", "aten.str", "aten.percentFormat", inspects=0)
def format_(op: Operation, *operands: Value) -> Value:
    """A message that holds run-time values is still good enough to report."""
    is_known = _is_plain([flattened(operand) for operand in operands]) and op.name != "aten.percentFormat"
    template, *values = ["{}", *operands] if op.name == "aten.str" else operands
    pieces = _text(template).split("{}")
    if is_known and len(values) < len(pieces) - 1:
        raise Raised(op, f"too few arguments for the format {template!r}")
    texts = [*map(_text, values), *[""] * len(pieces)][: len(pieces) - 1]
    text = _bounded(joined([piece + filled for piece, filled in zip(pieces, [*texts, ""])]))
    return text if is_known else _run_time_only(op, text)


@handles(*_RUNTIME, inspects=0)
def ask_runtime(op: Operation, *_: Value) -> Value:
    return _RUNTIME[op.name]


@handles("prim.Print", "aten._print", "aten.warn", "aten.record_stream", inspects=0)
@handles("aten._assert_tensor_metadata", "aten._linalg_check_errors", inspects=0)
def without_effect(*_: Value) -> None:
    """Output for people, and checks of what the types settle or of what goes on inside an operator."""
