"""The abstract interpreter: it runs what is known now, and emits the rest as a new program."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar, cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...dialects import aten, prim, program, types
from ...dialects.aten import AtenOp
from ...dialects.base import Op, yielded
from ...dialects.diagnostics import Blocker, CompileError
from ...dialects.limits import MAX_EXTRA_STEPS
from ...dialects.scopes import stamp
from ..aliasing import shared_operands
from ..aten_builder import declared_type, list_type, type_of
from ..aten_types import Role, Typed, TypeInference
from ..rewriting import Emitter
from .values import UNSET, Box, Choice, Device, Memory, Opaque, Raised, Runtime, Slot

_F = TypeVar("_F", bound=Callable[..., Any])
_NO_MEMORY = frozenset[Memory]()
_SPECIAL = frozenset({Choice, Opaque, type(UNSET)})


class Handler(NamedTuple):
    function: Callable[..., Any]
    inspects: int | None


HANDLERS: dict[str, Handler] = {}


def handles(*names: str, inspects: int | None = None) -> Callable[[_F], _F]:
    """Register `function(machine, op, *operands)` for ops, by full name or as `aten.name.*`.

    It returns the result, a sequence of them if there are several, or NotImplemented to have the op emitted.
    If it looks only at its first `inspects` operands, the others may be choices, opaque or unset.
    """

    def register(function: _F) -> _F:
        HANDLERS.update(dict.fromkeys(names, Handler(function, inspects)))
        return function

    return register


class Region(NamedTuple):
    """A branch or loop body being interpreted, and the earlier values of the outer slots that it has written."""

    start: int
    before: dict[Slot, Any]


class Machine(Emitter):
    def __init__(self, module: ModuleOp, inference: TypeInference, size: int) -> None:
        super().__init__()
        self.inference = inference
        self.values: dict[SSAValue, Any] = {}
        self.op: Operation = module
        self.clock = 0
        self.regions: list[Region] = []
        self.unrolled = 1
        self.steps_left = 10 * size + MAX_EXTRA_STEPS
        self.written_slots: dict[Slot, Any] = {}
        self.written_memories: list[Memory] = []
        self.warnings: dict[str, Operation | None] = {}
        self.failures: list[Blocker] = []
        self.training_flags: set[SSAValue] = set()
        self.baked_training = False
        self.passed_through = set(program.names(module, program.REMOVE_OPS))
        self.keep_custom = bool(program.get(module, program.KEEP_CUSTOM))
        self._constants: dict[str, SSAValue] = {}

    # Running the old program

    def run_block(self, block: Block, arguments: Sequence[Any] = ()) -> list[Any]:
        """The values that the block yields."""
        self.values.update(zip(block.args, arguments))
        outer, last = self.op, block.last_op
        try:
            for op in block.ops:
                if op is not last:
                    self.run(op)
        finally:
            self.op = outer
        return [self.values[value] for value in yielded(block)]

    def run(self, op: Operation) -> None:
        self.op = op
        self.spend(1)
        values = self.values
        try:
            results = self.apply(op, [values[operand] for operand in op.operands])
        except CompileError as error:
            raise error.at(op) from None
        values.update(zip(op.results, results))

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise CompileError(f"the model's loops take more than {MAX_EXTRA_STEPS:,} steps to work out")

    def apply(self, op: Operation, operands: list[Any]) -> Sequence[Any]:
        handler = HANDLERS.get(op.name) or (
            HANDLERS.get(f"{op.schema.base_name}.*") if isinstance(op, AtenOp) else None
        )
        for position, value in enumerate(operands[: handler.inspects] if handler else operands):
            if value.__class__ in _SPECIAL:
                return self._apply_special(op, operands, position)
            if value.__class__ is Box and value.slot.value.__class__ is Opaque:
                self._require_pure(op, value.slot.value)
                return [value.slot.value] * len(op.results)
        if handler is not None:
            result = handler.function(self, op, *operands)
            if result is not NotImplemented:
                return [result] if len(op.results) == 1 else result or ()
        return HANDLERS["*"].function(self, op, *operands)

    def _apply_special(self, op: Operation, operands: list[Any], position: int) -> Sequence[Any]:
        value = operands[position]
        if value is UNSET:
            raise Raised(op, "reads a value that was never set")
        if isinstance(value, Opaque):
            self._require_pure(op, value)
            return [value] * len(op.results)
        return self.each_option(
            value, lambda option: self.apply(op, [option if x is value else x for x in operands])
        )

    def _require_pure(self, op: Operation, opaque: Opaque) -> None:
        """An op with an opaque operand is skipped, which loses nothing only if it writes to no tensor."""
        written = [op.schema.arguments[i] for i in op.schema.written] if isinstance(op, AtenOp) else []
        if (
            op.regions
            or isinstance(op, prim.SetAttrOp)
            or any(each.type.kind == "Tensor" for each in written)
        ):
            raise opaque.refusal()
        if written and isinstance(target := self.values[op.operands[0]], Box):
            self.write(target.slot, opaque)

    def each_option(
        self, choice: Choice, run: Callable[[Any], Sequence[Any]], first: int = 0
    ) -> Sequence[Any]:
        from .control import branch

        if first == len(choice.options) - 1:
            return run(choice.options[first])
        chosen = self.emit("aten.eq.int", choice.tag, first)
        return branch(
            self, chosen, lambda: run(choice.options[first]), lambda: self.each_option(choice, run, first + 1)
        )

    # The heap

    def now(self) -> int:
        self.clock += 1
        return self.clock

    def box(self, content: Any) -> Box:
        return Box(Slot(content, self.now()))

    def write(self, slot: Slot, value: Any) -> None:
        if self.regions and slot.born < self.regions[-1].start:
            self.regions[-1].before.setdefault(slot, slot.value)
        if slot.attribute:
            self.written_slots.setdefault(slot, slot.value)
        slot.value = value

    @contextmanager
    def region(self, block: Block) -> Iterator[Region]:
        """Emit into `block`. On leaving, the outer slots get their earlier values back, and the region the later."""
        region = Region(self.now(), {})
        self.regions.append(region)
        try:
            with self.inside(block):
                yield region
        finally:
            self.regions.pop()
            for slot, earlier in region.before.items():
                region.before[slot], slot.value = slot.value, earlier

    # Building the new program

    def place(self, op: Op) -> Op:
        stamp(op, self.op)
        return self.add(op)

    def runtime(
        self, ssa: SSAValue | None, typed: Typed | None, memories: frozenset[Memory] = _NO_MEMORY
    ) -> Runtime:
        born = self.now()
        if not memories and typed and typed.facts.contents is not None and typed.role is Role.TENSOR:
            memories = frozenset({Memory(born)})
        return Runtime(ssa, typed, born, memories)

    def ssa(self, value: Any) -> SSAValue:
        """`value`, a Runtime, a constant or a list of these, in the new program."""
        if value.__class__ is Runtime:
            if value.ssa is None:
                old = value.constant
                attributes = {key: each for key, each in old.attributes.items() if key in ("value", "name")}
                value.ssa = self._outermost(
                    prim.ConstantOp.create(result_types=old.result_types, attributes=attributes)
                )
            return value.ssa
        if isinstance(value, list):
            items = cast("list[Any]", value)
            if {item.__class__ for item in items} not in ({int}, {float}, {bool}):
                operands = [self.ssa(item) for item in items]
                return self.place(prim.ListOp.make(operands, [list_type([x.type for x in operands])])).result
        elif not isinstance(value, int | float | complex | str | None):
            raise CompileError("takes an object or a dict, which ONNX cannot hold")
        key = f"{value.__class__.__name__} {value!r}"
        if key not in self._constants:
            type = types.DEVICE if isinstance(value, Device) else None
            self._constants[key] = self._outermost(prim.ConstantOp.of(str(value) if type else value, type))
        return self._constants[key]

    def _outermost(self, op: Op) -> SSAValue:
        stamp(op, self.op)
        return self.add_outermost(op).result

    def emit(self, name: str, *operands: Any) -> Any:
        """The one result of an aten op."""
        return self.emit_op(aten.op_class(name), operands, [None])[0]

    def emit_op(
        self, kind: type[Op], operands: Sequence[Any], hints: Sequence[SSAValue | None]
    ) -> Sequence[Any]:
        """Emit an op with one result for each hint, unless all of them are known now."""
        arguments = [flattened(operand) for operand in operands]
        for item in (item for each in arguments for item in (each if each.__class__ is list else (each,))):
            if item.__class__ in _SPECIAL:
                return self._emit_special(kind, arguments, hints, item)
        custom = self.op.get("operator") if kind is prim.CustomOp and isinstance(self.op, Op) else None
        schema = aten.find_schema(kind.name)
        found = self.infer(custom or kind.name, arguments, len(hints))
        if (
            found is not None
            and all(each is not None and each.__class__ in (int, float, bool) for each in found)
            and found
        ):
            return found
        open_types = (
            [declared_type(result.type) for result in schema.results] if schema else self.op.result_types
        )
        if found is None:
            found = self._assumed(custom or kind.name, arguments, open_types)
        result_types = [open if each is None else type_of(each) for each, open in zip(found, open_types)]
        op = self.place(
            kind.make(
                [self.ssa(each) for each in arguments],
                result_types,
                **({"operator": custom} if custom else {}),
            )
        )
        shared = [arguments[i] for i in shared_operands(schema) if i < len(arguments)] if schema else ()
        memories = memories_of(shared) if shared else _NO_MEMORY
        for result, hint in zip(op.results, hints):
            if hint is not None and hint.name_hint:
                result.name_hint = hint.name_hint
        return [self._result(result, each, memories) for result, each in zip(op.results, found)]

    def _emit_special(
        self, kind: type[Op], arguments: list[Any], hints: Sequence[SSAValue | None], item: Any
    ) -> Sequence[Any]:
        if item is UNSET:
            raise Raised(self.op, "reads a value that was never set")
        if isinstance(item, Opaque):
            return [item] * len(hints)

        def substituted(value: Any, option: Any) -> Any:
            return (
                [substituted(x, option) for x in value]
                if value.__class__ is list
                else option
                if value is item
                else value
            )

        return self.each_option(
            item, lambda option: self.emit_op(kind, substituted(arguments, option), hints)
        )

    def infer(self, name: str, arguments: Sequence[Any], count: int) -> list[Any] | None:
        """What `TypeInference` says, or None. `convert-aten-to-onnx` reports a failure, if the op is not dead by then."""
        try:
            return self.inference.results(name, [_described(each) for each in arguments], count)
        except _Unknown:
            return None
        except CompileError as error:
            self.failures += error.at(self.op).blockers
            return None

    def _assumed(self, name: str, arguments: Sequence[Any], declared: Sequence[Attribute]) -> list[Any]:
        """The types of an op without a lowering that the user has asked to remove, or to keep."""
        first = next(
            (each.known for each in arguments if isinstance(each, Runtime) and each.has_role(Role.TENSOR)),
            None,
        )
        if first and not self.passed_through.isdisjoint(
            {name, name.replace("::", "."), ".".join(name.split(".")[:2])}
        ):
            return [first.without_contents, *[None] * (len(declared) - 1)]
        if not (self.keep_custom and "::" in name):
            return [Typed.of_type(type) if types.tensor_info(type) else None for type in declared]
        if any(type == types.TENSOR for type in declared):
            self.warnings.setdefault(
                f"{name} is taken to give the dtype and rank of its first tensor", self.op
            )
        known = [Typed.of_type(type) or (first if type == types.TENSOR else None) for type in declared]
        return [
            each
            and Typed(
                each.role,
                each.facts._replace(
                    contents=None, shape=each.facts.shape and (None,) * len(each.facts.shape)
                ),
            )
            for each in known
        ]

    def _result(self, ssa: SSAValue, described: Any, memories: frozenset[Memory]) -> Any:
        if described.__class__ is list:
            parts = self.place(prim.UnpackOp.make([ssa], [type_of(item) for item in described])).results
            return self.box([self._result(part, item, memories) for part, item in zip(parts, described)])
        if described is not None and described.__class__ is not Typed:
            return described
        value = self.runtime(ssa, described, _NO_MEMORY if types.is_number(ssa.type) else memories)
        return self.box(value) if isinstance(ssa.type, types.ListType) else value


class _Unknown(Exception):
    pass


def flattened(value: Any) -> Any:
    """An operand with Python lists for its lists and tuples."""
    if value.__class__ is Box:
        value = value.slot.value
    return (
        [flattened(item) for item in cast("list[Any]", value)] if isinstance(value, list | tuple) else value
    )


def memories_of(value: Any) -> frozenset[Memory]:
    if isinstance(value, list):
        return _NO_MEMORY.union(*map(memories_of, cast("list[Any]", value)))
    return value.memories if isinstance(value, Runtime) else _NO_MEMORY


def _described(value: Any) -> Any:
    if value.__class__ is Runtime:
        if value.typed is None:
            raise _Unknown
        return value.known if value.memories else value.typed
    if value.__class__ is list:
        return [_described(item) for item in value]
    return value
