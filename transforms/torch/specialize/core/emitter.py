"""The program that remains: the ops that the interpreter cannot run now, with their types."""

from collections.abc import Callable, Iterable, Sequence
from types import NoneType
from typing import TypeVar

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue

from .....analysis.typed import Constant, Described, Role, Typed, declared_type, list_type, type_of
from .....dialects import aten, prim
from .....dialects.aten.effects import shared_operands
from .....dialects.onnx.builder import Facts
from .....ir import gradients, program, types
from .....ir.op import Op
from .....ir.rewriting import Emitter
from .....ir.scopes import refusal_at, stamp
from .....ir.traits import Raises
from .....ir.xdsl_internals import retype
from .....support.diagnostics import Blocker, CompileError
from ....conversion.aten_to_onnx.aten_types import TypeInference
from ....conversion.aten_to_onnx.lowering_table import find_lowering
from .compounds import items_of
from .declarations import Declarations, narrowed
from .heap import Heap
from .values import CPU, Device, Memory, Runtime, Value, content_of

_Op = TypeVar("_Op", bound=Operation)
_NUMBERS = frozenset({int, float, bool})
_OF_A_WEIGHT = ("value", "name", gradients.TIED, gradients.TWINS)
_NOT_HELD = "takes an object or a dict, which ONNX cannot hold"


class TypedEmitter(Emitter):
    """Its operands are Runtimes, constants and Python lists of these. `Builder` takes any value."""

    def __init__(self, module: ModuleOp, heap: Heap, inference: TypeInference) -> None:
        super().__init__()
        self.op: Operation = module
        """The op being interpreted, whose scope and location the new ops get."""
        self.failures: list[Blocker] = []
        """Why ops could not be typed. `convert-aten-to-onnx` reports those that are not dead by then."""
        self.declarations = Declarations()
        self.execute: Callable[[Operation], Sequence[SSAValue]] = lambda op: self.place(op).results
        """Places an op that PyTorch would run, and gives its results. Autograd steps in here."""
        self._heap, self._inference = heap, inference
        self._removed = set(program.names(module, program.REMOVE_OPS))
        self._keep_custom = bool(program.get(module, program.KEEP_CUSTOM))
        self._constants: dict[str, SSAValue] = {}

    @property
    def current(self) -> Sequence[Operation]:
        """The ops of the innermost region so far."""
        return self._open[-1]

    def place(self, op: _Op) -> _Op:
        stamp(op, self.op)
        return self.add(op)

    def ssa(self, value: Value) -> SSAValue:
        if isinstance(value, Runtime):
            if value.ssa is None:
                assert value.constant is not None
                kept = {key: x for key, x in value.constant.attributes.items() if key in _OF_A_WEIGHT}
                made = prim.ConstantOp.create(result_types=value.constant.result_types, attributes=kept)
                value.ssa = self._hoisted(made)
            return value.ssa
        if isinstance(value, list) and {item.__class__ for item in value} not in ({int}, {float}, {bool}):
            return self.list_of(value)
        if not isinstance(value, (list, Constant)):
            raise CompileError(_NOT_HELD)
        is_device = isinstance(value, Device)
        key = CPU if is_device else f"{value.__class__.__name__} {value!r}"
        if key not in self._constants:
            made = prim.ConstantOp.of(str(CPU), types.DEVICE) if is_device else prim.ConstantOp.of(value)
            self._constants[key] = self._hoisted(made)
        return self._constants[key]

    def list_of(self, items: Iterable[Value], type: Attribute | None = None) -> SSAValue:
        operands = [self.ssa(item) for item in items]
        return self.place(prim.ListOp.make(operands, [type or list_type([x.type for x in operands])])).result

    def _hoisted(self, op: Op) -> SSAValue:
        stamp(op, self.op)
        return self.add_outermost(op).result

    def infer(self, name: str, arguments: Sequence[Value], count: int) -> list[Described] | None:
        """What `TypeInference` says, or None if the op, or one before it, cannot be lowered."""
        for item in items_of(arguments):
            if type(item) is Runtime and item.typed is None:
                return None
        try:
            described = list(map(_described, arguments))
            return self._inference.results(name, described, count, self._keywords if "::" in name else ())
        except CompileError as error:
            named = error if aten.find_schema(name) else error.reworded(before=f"{name} ")
            self.failures += refusal_at(self.op, named).blockers
            return None

    def emit(self, name: str, arguments: Sequence[Value], found: list[Described] | None) -> list[Value]:
        """Add an aten op or a custom `ns::op`, unless `infer` has `found` that its results are numbers."""
        if found and _NUMBERS.issuperset(map(type, found)):
            return [each for each in found if isinstance(each, (int, float))]
        schema = aten.find_schema(name)
        if found is None or NoneType in map(type, found):
            declared = [declared_type(x.type) for x in schema.results] if schema else self.op.result_types
            found = self._assumed(name, arguments, declared) if found is None else found
            result_types = [old if each is None else type_of(each) for each, old in zip(found, declared)]
        else:
            result_types = list(map(type_of, found))
        values = list(map(self.ssa, arguments))
        if schema is None:
            op, shared = prim.CustomOp.make(values, result_types, operator=name), []
            program.put(op, "keywords", self._keywords)
            program.put(op, op.RENEWS, program.get(self.op, op.RENEWS))
            program.put(op, "pure", True if find_lowering(name) else None)
        else:
            op = aten.op_class(name).create(operands=values, result_types=result_types)
            shared = [arguments[i] for i in shared_operands(schema) if i < len(arguments)]
        memories = frozenset([m for x in items_of(shared) if isinstance(x, Runtime) for m in x.memories])
        return [self._result(ssa, each, memories) for ssa, each in zip(self.execute(op), found)]

    def keep_declared(self, type: Attribute, result: Value) -> None:
        """Add what the current op declares of a result to what was inferred."""
        new = content_of(result)
        if not (
            isinstance(new, Runtime) and new.ssa and (declared := self.declarations.typed(type, self.op))
        ):
            return
        name = self.op.get("operator") if isinstance(self.op, prim.CustomOp) else self.op.name
        typed = narrowed(new.typed, declared)
        if typed != new.typed and not self.removes(name) and self._comes_straight_here(new.ssa):
            new.typed = typed
            retype(new.ssa, typed.type)

    def _comes_straight_here(self, value: SSAValue) -> bool:
        """Whether what holds here held when it was made: no branch or check lies between."""
        stops = (op for op in reversed(self.current) if op is value.owner or op.regions or Raises.holds(op))
        return next(stops, None) is value.owner

    @property
    def _keywords(self) -> tuple[str, ...]:
        return self.op.keywords if isinstance(self.op, prim.CustomOp) else ()

    def removes(self, name: str) -> bool:
        return not self._removed.isdisjoint(program.spellings(name))

    def keeps(self, name: str) -> bool:
        return self._keep_custom and "::" in name and not self.removes(name)

    def _assumed(
        self, name: str, arguments: Sequence[Value], declared: Sequence[Attribute]
    ) -> list[Described]:
        """The types of an op without a lowering. They are known if the user wants it removed, or kept."""
        tensors = (x.typed for x in arguments if isinstance(x, Runtime) and x.has_role(Role.TENSOR))
        first = next(tensors, None)
        if first and self.removes(name):
            return [first.without_contents, *[None] * (len(declared) - 1)]
        if not self.keeps(name):
            return [None] * len(declared)
        # The file declares this dtype, so a runtime whose kernel gives another does not load it.
        alike = first and Typed(Role.TENSOR, Facts(first.facts.dtype, None))
        return [
            (self.declarations.typed(x, self.op) or alike) if types.is_tensor(x) else None for x in declared
        ]

    def _result(self, ssa: SSAValue, described: Described, memories: frozenset[Memory]) -> Value:
        if isinstance(described, (list, tuple)):
            parts = self.place(prim.UnpackOp.make([ssa], [type_of(item) for item in described])).results
            return self._heap.box([self._result(x, item, memories) for x, item in zip(parts, described)])
        if described is not None and not isinstance(described, Typed):
            return described
        value = self._heap.runtime(ssa, described, frozenset() if types.is_number(ssa.type) else memories)
        return self._heap.box(value) if ssa.type.__class__ is types.ListType else value


def _described(value: Value) -> Described:
    if isinstance(value, Runtime):
        return value.known
    if isinstance(value, Constant):
        return value
    if not isinstance(value, list):
        raise CompileError(_NOT_HELD)
    return [_described(item) for item in value]
