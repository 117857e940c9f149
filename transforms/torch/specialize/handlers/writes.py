"""Writes to tensors. They stay for `functionalize`; here they end what is known of the contents."""

from collections.abc import Sequence

from xdsl.ir import BlockArgument, SSAValue

from .....analysis.sharing import RESIZES, is_out_form, is_unshared, pure_form, read_arguments
from .....analysis.typed import Described, Role, Typed
from .....dialects import prim
from .....dialects.aten import AtenOp, op_class
from .....dialects.aten.effects import CHANGING_SHAPE, CHANGING_STORAGE, training_flag
from .....dialects.onnx.builder import Facts
from .....ir.sizes import differ, same_shape
from .....ir.traits import Writes, trait_of
from .....support.diagnostics import CompileError
from ..core.builder import Builder
from ..core.compounds import flattened, items_of, swapped
from ..core.heap import Heap
from ..core.values import Opaque, Runtime, Undecided, Value, expect, options_of, tensor_facts
from .squeezing import Ranks, checked

_TRACED_WRAPPERS = ("aten.detach", "aten.to")


def write(b: Builder, ranks: Ranks, op: AtenOp, operands: list[Value]) -> Sequence[Value]:
    schema, arguments = op.schema, [flattened(each) for each in operands]
    for item in items_of(arguments):
        if isinstance(item, Opaque):
            raise item.refusal()
        if isinstance(item, Undecided):
            return b.on_undecided(
                item, 0, lambda new, old=item: write(b, ranks, op, swapped(arguments, old, new))
            )
    targets = [target for i in schema.written if isinstance(target := arguments[i], Runtime)]
    if len(targets) != len(schema.written):
        raise CompileError("changes its operand in a way that cannot be followed")
    if schema.base_name in CHANGING_STORAGE:  # Even if no element is read afterwards, a size may be.
        raise CompileError("changes the size or the memory of its operand; make a new tensor instead")
    pure = pure_form(schema)
    read = [arguments[i] for i in read_arguments(schema) if i < len(arguments)]
    if pure and schema.base_name in CHANGING_SHAPE:
        if schema.base_name == "aten.squeeze_":
            read[0] = checked(b, ranks, op, *read)
        _rebind(b, targets[0], b.tensor(pure.op_name, *read))
        return targets
    found = (pure and is_out_form(schema) and b.emitter.infer(pure.op_name, read, len(targets))) or ()
    sources = [op.operands[i] for i in schema.written]
    cases = enumerate(zip(targets, sources, found))
    resized = {i: new for i, case in cases if (new := _resized(b, *case, read))}
    _mark_written(b.heap, op, [target for i, target in enumerate(targets) if i not in resized])
    values = [b.emitter.ssa(each) for each in arguments]
    results = [resized[i].type if i in resized else values[at].type for i, at in enumerate(schema.written)]
    results = [*results[: len(op.results)], *op.result_types[len(results) :]]
    placed = b.emitter.execute(op.make(values, results, **({RESIZES: list(resized)} if resized else {})))
    for i, typed in resized.items():
        _rebind(b, targets[i], b.heap.runtime(placed[i], typed))
    return targets


def write_with(b: Builder, op: AtenOp, name: str, target: Value, *operands: Value) -> None:
    """Carry out the write of `op` with the in-place op `name`, which keeps the target's type."""
    tensor = expect(target, Runtime)
    _mark_written(b.heap, op, [tensor])
    values = [b.emitter.ssa(each) for each in (tensor, *operands)]
    b.emitter.execute(op_class(name).create(operands=values, result_types=[values[0].type]))


def is_alone(b: Builder, tensor: Runtime) -> bool:
    """Whether the program has no other name for it, and no view of it."""
    return not _has_other_names(b, tensor) and is_unshared(b.emitter.ssa(tensor))


def mark_statistics(heap: Heap, op: AtenOp, operands: list[Value]) -> None:
    """A norm in training writes its running statistics, though its schema may not say so."""
    if (writes := trait_of(op, Writes)) is None:
        return
    if (
        not isinstance(flag := training_flag(op.schema), str)
        or operands[op.schema.positions[flag]] is not False
    ):
        options = (option for i in writes.positions for option in options_of(operands[i]))
        _mark_written(heap, op, [option for option in options if isinstance(option, Runtime)])


def _mark_written(heap: Heap, op: AtenOp, targets: list[Runtime]) -> None:
    for memory in (memory for target in targets for memory in target.memories if memory.written_by is None):
        if memory.overlaps:
            raise CompileError(f"writes to {memory.attribute or 'a constant'}, which overlaps another tensor")
        memory.written_by = op
        heap.written_memories.append(memory)


def _resized(
    b: Builder, target: Runtime, source: SSAValue, result: Described, read: list[Value]
) -> Typed | None:
    """PyTorch resizes an `out=` tensor of another shape, such as an empty one. This is its new type.

    If the shapes may be equal and the tensor has other names, `functionalize` sees whether they are
    read again, and if so checks that the shapes are equal.
    """
    facts = tensor_facts(target)
    if facts is None or not isinstance(result, Typed):
        return None
    old, new = facts.shape, result.facts.shape
    typed = Typed(Role.TENSOR, Facts(facts.dtype, new))
    if old is not None and new is not None:
        if same_shape(old, new):
            return None
        is_scratch = len(old) == len(new) and _is_scratch(b, target, read)
        for memory in target.memories:
            memory.may_be_resized = True
            memory.changing_axes |= {i for i in range(len(old)) if is_scratch and old[i] != new[i]}
        if is_scratch:
            return None
        if len(old) != len(new) or any(map(differ, old, new)) or 0 in old:
            return typed
    if _is_private_constant(source) and not _has_other_names(b, target):
        return typed
    if target.constant or _has_other_names(b, target) or any(x is target for x in items_of(read)):
        return None
    return typed if is_unshared(b.emitter.ssa(target)) else None


def _is_private_constant(source: SSAValue) -> bool:
    """Whether it is what a trace has left of `torch.tensor(...)`, and has no use but this one."""
    op = source.owner
    while source.has_one_use() and isinstance(op, AtenOp) and op.schema.base_name in _TRACED_WRAPPERS:
        source = op.operands[0]
        if isinstance(op := source.owner, prim.ConstantOp):
            return source.has_one_use() and op.get("name") is None
    return False


def _is_scratch(b: Builder, target: Runtime, read: list[Value]) -> bool:
    """Whether it is a saved tensor itself, of which no view was taken. Its type as state can be widened."""
    if b.heap.is_in_region or any(x is target for x in items_of(read)) or not target.is_saved:
        return False
    is_saved = target.constant is not None or isinstance(target.ssa, BlockArgument)
    return is_saved and (target.ssa is None or is_unshared(target.ssa, is_input=True))


def _has_other_names(b: Builder, target: Runtime) -> bool:
    return target.merged or bool(target.taken_from) or b.heap.is_outer(target.born) or target.is_saved


def _rebind(b: Builder, target: Runtime, new: Runtime) -> None:
    """Change the shape of a tensor: every name for it now means `new`."""
    if _has_other_names(b, target):
        raise CompileError("changes the shape of a tensor that a branch, a loop, a list or the module shares")
    target.ssa, target.constant = b.emitter.ssa(new), None
    target.typed, target.memories = new.typed, new.memories
