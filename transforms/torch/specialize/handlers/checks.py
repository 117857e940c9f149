"""Assertions and guards: settled now if the specs allow, and otherwise left as checks."""

from collections.abc import Mapping

from xdsl.ir import Operation, SSAValue

from .....analysis.conditions import Comparison, Condition, Reader, parts_of, size_text
from .....analysis.implications import Knowledge
from .....dialects import prim
from .....ir import types
from ..core.builder import Builder
from ..core.interpreter import Interpreter
from ..core.raising import Raised, Rejected
from ..core.table import handles
from ..core.values import Opaque, Runtime, Value, symbolic_size

_READING_SIZES = ("aten.size", "aten.sym_size", "aten.len", "aten.dim", "aten.numel", "aten.__getitem__")


def is_positive(b: Builder, number: Value) -> bool:
    """Whether that is certain here, given the checks so far, the branches around, and the rows taken."""
    size = number if isinstance(number, int) else symbolic_size(number)
    reader, known = Reader(lambda _: None, specs_are_bound=True), list[Condition]()
    for op in b.emitter.so_far():
        if isinstance(op, prim.CheckOp):
            known += parts_of(reader.condition(op.operands[0]), "and")
        elif op.name == "aten.select.int" and (shape := types.shape_in(op.operands[0].type)):
            axis = reader.size(op.operands[1])
            if isinstance(axis, int) and (rows := shape[axis]) is not None:
                known.append(Comparison(rows, ">", 0))
    for flag, holds in b.assumptions.conditions.items():
        known += parts_of(reader.condition(flag, holds), "and") if flag else ()
    return size is not None and Knowledge(known).implies(Comparison(size, ">", 0))


def why(values: Mapping[SSAValue, Value], flag: SSAValue, found: bool) -> str:
    """The condition that `flag`, of the old program, is `found`, with the sizes that the specs give."""

    def name(value: SSAValue) -> str | None:
        known, maker = values.get(value), getattr(value.owner, "name", "")
        if maker.startswith(_READING_SIZES) or not maker.startswith("aten."):
            if (size := symbolic_size(known)) is not None:
                return str(size) if size.atom else f"({size_text(size)})"
            return repr(known) if isinstance(known, int | float | str) else None
        return None

    reader = Reader(name, specs_are_bound=False)
    text = reader.text(reader.condition(flag, found))
    return "" if "..." in text or text in ("True", "not False") else text


def _text(message: Value) -> str:
    text = message.text if isinstance(message, Opaque) else message if isinstance(message, str) else "..."
    return text.strip().removesuffix(":")  # An `assert` without a message says "AssertionError: ".


@handles(prim.RaiseOp.name, inspects=0)
def raise_(op: Operation, message: Value = "", *_: Value) -> None:
    raise Raised(op, _text(message))


@handles(prim.CheckOp.name)
def check(interpreter: Interpreter, b: Builder, op: prim.CheckOp, holds: Value) -> None:
    because = why(interpreter.values, op.operands[0], False) if holds is False else ""
    b.require(holds, True, Rejected(op, op.get("message"), because))


@handles("aten._assert_async.*", "aten._assert_scalar", inspects=1)
def assert_(b: Builder, op: Operation, value: Value, message: Value = "an assertion fails") -> None:
    _require_nonzero(b, op, value, _text(message))


@handles("aten.sym_constrain_range", "aten.sym_constrain_range_for_size")
def constrain(b: Builder, op: Operation, size: Value, least: Value = None, most: Value = None) -> None:
    least = 0 if least is None and op.name.endswith("size") else least
    for comparison, bound in (("aten.ge", least), ("aten.le", most)):
        if bound is not None:
            _require_nonzero(b, op, b.emit(comparison, size, bound), "a number is out of its range")


def _require_nonzero(b: Builder, op: Operation, value: Value, message: str) -> None:
    if isinstance(value, Runtime) and (type := b.emitter.ssa(value).type) != types.BOOL:
        value = b.emit("aten.Bool.Tensor", value) if types.is_tensor(type) else b.emit("aten.ne", value, 0)
    b.require(value if isinstance(value, Runtime) else bool(value), True, Raised(op, message))
