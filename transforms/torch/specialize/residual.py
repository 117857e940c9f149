"""The program that remains: the ops that the interpreter cannot run now, with their types."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue

from ....analysis.typed import Role, Typed, declared_type, list_type, type_of
from ....dialects import aten, prim
from ....dialects.aten.effects import shared_operands
from ....dialects.onnx.builder import Facts
from ....ir import program, types
from ....ir.op import Op
from ....ir.program import spellings
from ....ir.scopes import refusal_at, stamp
from ....support.diagnostics import Blocker, CompileError
from ....support.limits import MAX_LIST_LENGTH
from ...conversion.aten_to_onnx.aten_types import TypeInference
from ...conversion.aten_to_onnx.lowering_table import find_lowering
from .deduction import deduced
from .heap import Heap
from .values import (
    NO_MEMORY,
    UNDECIDED,
    Box,
    Choice,
    Columns,
    Device,
    Memory,
    Object,
    Opaque,
    Runtime,
    Switch,
    Unreachable,
)

_Op = TypeVar("_Op", bound=Operation)
Results = Callable[[], Sequence[Any]]


class Residual(Heap, ABC):
    def __init__(self, module: ModuleOp, inference: TypeInference) -> None:
        super().__init__()
        self.inference = inference
        self.op: Operation = module
        """The op being interpreted, whose scope and location the new ops get."""
        self.failures: list[Blocker] = []
        """Why ops could not be typed. `convert-aten-to-onnx` reports those that are not dead by then."""
        self.switches: dict[SSAValue | None, Switch] = {}
        self.assumed: dict[SSAValue | None, bool] = {}
        """The conditions of the branches around the current op."""
        self._removed = set(program.names(module, program.REMOVE_OPS))
        self._keep_custom = bool(program.get(module, program.KEEP_CUSTOM))
        self._constants: dict[str, SSAValue] = {}

    @abstractmethod
    def branch(self, condition: Any, then: Results, otherwise: Results) -> Sequence[Any]: ...

    def each_option(
        self, choice: Choice, run: Callable[[Any], Sequence[Any]], first: int = 0
    ) -> Sequence[Any]:
        if choice.tag.ssa in self.switches:
            return self.each_case(choice.tag, lambda tag: run(choice.options[tag]))
        if first == len(choice.options) - 1:
            return run(choice.options[first])
        return self.branch(
            self.emit("aten.eq.int", choice.tag, first),
            lambda: run(choice.options[first]),
            lambda: self.each_option(choice, run, first + 1),
        )

    def each_case(self, number: Runtime, run: Callable[[Any], Sequence[Any]]) -> Sequence[Any]:
        """Branch on the condition behind a switch, so that all that it has decided stays in step."""
        condition, then, otherwise = self.switches[number.ssa]
        return self.branch(self.decided(condition), lambda: run(then), lambda: run(otherwise))

    def decided(self, condition: Runtime) -> Runtime | bool:
        """Its value, if the branches around leave it only one."""
        found = deduced(self.inference, self.assumed, self.ssa(condition))
        return condition if found is None else found

    def place(self, op: _Op) -> _Op:
        stamp(op, self.op)
        return self.add(op)

    def ssa(self, value: Any) -> SSAValue:
        """A Runtime, a constant or a list of these, as a value of the new program."""
        if isinstance(value, Runtime):
            if value.ssa is None:
                assert value.constant is not None
                kept = {key: x for key, x in value.constant.attributes.items() if key in ("value", "name")}
                made = prim.ConstantOp.create(result_types=value.constant.result_types, attributes=kept)
                value.ssa = self._hoisted(made)
            return value.ssa
        if value.__class__ is list and {item.__class__ for item in value} not in ({int}, {float}, {bool}):
            operands = [self.ssa(item) for item in value]
            return self.place(prim.ListOp.make(operands, [list_type([x.type for x in operands])])).result
        if value.__class__ not in (int, list, bool, type(None), float, str, Device, complex):
            raise CompileError("takes an object or a dict, which ONNX cannot hold")
        key = f"{value.__class__.__name__} {value!r}"
        if key not in self._constants:
            device = isinstance(value, Device)
            made = prim.ConstantOp.of(str(value), types.DEVICE) if device else prim.ConstantOp.of(value)
            self._constants[key] = self._hoisted(made)
        return self._constants[key]

    def _hoisted(self, op: Op) -> SSAValue:
        stamp(op, self.op)
        return self.add_outermost(op).result

    def emit(self, name: str, *operands: Any) -> Any:
        """The one result of an aten op."""
        return self.emit_several(name, operands, 1)[0]

    def emit_several(self, name: str, operands: Sequence[Any], count: int) -> Sequence[Any]:
        """Emit an aten op or a custom `ns::op`, unless its results are numbers that are known now."""
        arguments = [flattened(operand) for operand in operands]

        def again(old: Any, new: Any) -> Sequence[Any]:
            return self.emit_several(name, swapped(arguments, old, new), count)

        for item in items_of(arguments):
            if item.__class__ in UNDECIDED:
                return self.on_undecided(item, count, partial(again, item))
            if isinstance(item, (Object, dict, Columns)):
                raise CompileError("takes an object, a dict or a nested list, which ONNX cannot hold")
        failures = len(self.failures)
        found = self.infer(name, arguments, count)
        if self.switches:
            unknown = [item for item in items_of(arguments) if isinstance(item, Runtime)]
            switched = [item for item in unknown if item.ssa in self.switches]
            # Case by case, arithmetic on switches folds, and a lowering gets the constant that it may need.
            if switched and (len(self.failures) > failures or switched == unknown):
                del self.failures[failures:]
                return self.each_case(switched[0], partial(again, switched[0]))
        for flag in items_of(arguments) if len(self.failures) > failures else ():
            if isinstance(flag, Runtime) and flag.typed and flag.typed.type == types.BOOL:
                del self.failures[failures:]
                return self.branch(flag, partial(again, flag, True), partial(again, flag, False))
        if found and all(each.__class__ in (int, float, bool) for each in found):
            return found
        schema = aten.find_schema(name)
        declared = (
            [declared_type(result.type) for result in schema.results] if schema else self.op.result_types
        )
        if found is None:
            found = self._assumed(name, arguments, declared)
        result_types = [type if each is None else type_of(each) for each, type in zip(found, declared)]
        values = [self.ssa(each) for each in arguments]
        if schema is None:
            op, shared = prim.CustomOp.make(values, result_types, operator=name), []
            program.put(op, "keywords", self._keywords)
            program.put(op, "pure", True if find_lowering(name) else None)
        else:
            op = aten.op_class(name).create(operands=values, result_types=result_types)
            shared = [arguments[i] for i in shared_operands(schema) if i < len(arguments)]
        memories = NO_MEMORY.union(*(x.memories for x in items_of(shared) if isinstance(x, Runtime)))
        return [self._result(ssa, each, memories) for ssa, each in zip(self.place(op).results, found)]

    def on_undecided(self, value: Any, count: int, run: Callable[[Any], Sequence[Any]]) -> Sequence[Any]:
        """The results of an op that needs a choice, an opaque value or an unset one."""
        if isinstance(value, Choice):
            results = self.each_option(value, run)
            # A tag that is a switch was set by this branch alone.
            return [
                replace(x, origin=value.origin) if isinstance(x, Choice) and x.tag.ssa in self.switches else x
                for x in results
            ]
        if isinstance(value, Opaque):
            return [Opaque(value.reason, value.text)] * count
        raise Unreachable(self.op)

    def infer(self, name: str, arguments: Sequence[Any], count: int) -> list[Any] | None:
        """What `TypeInference` says, or None if the op, or one before it, cannot be lowered."""
        if any(isinstance(item, Runtime) and item.typed is None for item in items_of(arguments)):
            return None
        try:
            described = [_described(each) for each in arguments]
            return self.inference.results(name, described, count, self._keywords if "::" in name else ())
        except CompileError as error:
            self.failures += refusal_at(self.op, error).blockers
            return None

    @property
    def _keywords(self) -> tuple[str, ...]:
        return self.op.keywords if isinstance(self.op, prim.CustomOp) else ()

    def removes(self, name: str) -> bool:
        return not self._removed.isdisjoint(spellings(name))

    def keeps(self, name: str) -> bool:
        return self._keep_custom and "::" in name and not self.removes(name)

    def _assumed(self, name: str, arguments: Sequence[Any], declared: Sequence[Attribute]) -> list[Any]:
        """The types of an op without a lowering. They are known if the user wants it removed, or kept."""
        tensors = (x.typed for x in arguments if isinstance(x, Runtime) and x.has_role(Role.TENSOR))
        first = next(tensors, None)
        if first and self.removes(name):
            return [first.without_contents, *[None] * (len(declared) - 1)]
        if not self.keeps(name):
            return [None] * len(declared)
        # The file declares this dtype, so a runtime whose kernel gives another does not load it.
        alike = first and Typed(Role.TENSOR, Facts(first.facts.dtype, None))
        return [(Typed.of_type(type) or alike) if types.is_tensor(type) else None for type in declared]

    def _result(self, ssa: SSAValue, described: Any, memories: frozenset[Memory]) -> Any:
        if described.__class__ is list:
            parts = self.place(prim.UnpackOp.make([ssa], [type_of(item) for item in described])).results
            return self.box([self._result(part, item, memories) for part, item in zip(parts, described)])
        if described is not None and described.__class__ is not Typed:
            return described
        value = self.runtime(
            ssa, described, memories if memories and not types.is_number(ssa.type) else NO_MEMORY
        )
        return self.box(value) if ssa.type.__class__ is types.ListType else value


def flattened(value: Any, room: int = MAX_LIST_LENGTH) -> Any:
    """An operand with Python lists for its lists and tuples."""
    if value.__class__ is Box:
        value = value.slot.value
    if isinstance(value, (list, tuple)):
        items = cast("list[Any]", value)
        if len(items) > room:  # A list can hold one list many times over.
            raise CompileError(f"takes nested lists of more than {MAX_LIST_LENGTH:,} elements")
        return [flattened(item, room // len(items)) for item in items]
    return value


def items_of(arguments: Sequence[Any]) -> Iterator[Any]:
    """Flattened operands, with the elements of a list in place of it."""
    for each in arguments:
        if each.__class__ is list:
            yield from items_of(each)
        else:
            yield each


def swapped(values: list[Any], old: Any, new: Any) -> list[Any]:
    return [swapped(x, old, new) if x.__class__ is list else new if x is old else x for x in values]


def _described(value: Any) -> Any:
    if value.__class__ is Runtime:
        return value.known
    return [_described(item) for item in value] if value.__class__ is list else value
