"""Ops on tensors: questions that their types answer, writes, and the default, which is to emit the op."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Operation

from ...dialects import aten, prim
from ...dialects.aten import AtenOp
from ...dialects.base import Op
from ...dialects.diagnostics import CompileError
from ...dialects.dtypes import DType
from ...dialects.sizes import differ
from ..aliasing import is_out_form, pure_form, read_arguments
from ..aten_types import Role, Typed
from ..builder import Facts
from .machine import Machine, flattened, handles
from .training import for_inference, note_training_use
from .values import CPU, Choice, Opaque, Runtime

_NEVER = "cuda ipu maia meta mkldnn mps mtia nested quantized sparse sparse_csr vulkan xla xpu"
_FIXED_ANSWERS: dict[str, Any] = {
    **{f"prim.is_{name}": False for name in _NEVER.split()},
    "prim.is_cpu": True,
    "prim.device": CPU,
    "prim.layout": 0,
    "prim.requires_grad": False,
    "prim.grad": None,
    "aten.get_device": -1,
}
_DTYPE_QUESTIONS: dict[str, Callable[[DType], Any]] = {
    "prim.dtype": lambda dtype: dtype.torch,
    "aten.is_floating_point": lambda dtype: dtype.is_float,
    "aten.is_complex": lambda dtype: dtype.is_complex,
    "aten.is_signed": lambda dtype: dtype.numpy.kind not in "bu",
    "aten.element_size": lambda dtype: dtype.itemsize,
    "prim.itemsize": lambda dtype: dtype.itemsize,
}
_CHANGING_SHAPE = frozenset(
    f"aten.{name}_"
    for name in ("squeeze", "unsqueeze", "t", "transpose", "swapaxes", "swapdims", "as_strided")
)
# PyTorch reads a constant 0-d second operand of these as the number that it was when traced.
_READING_NUMBERS = frozenset({"aten.add.Tensor", "aten.sub.Tensor", "aten.mul.Tensor", "aten.div.Tensor"})


@handles(*_FIXED_ANSWERS)
def fixed_answer(m: Machine, op: Operation, tensor: Runtime) -> Any:
    return _FIXED_ANSWERS[op.name]


@handles(*_DTYPE_QUESTIONS)
def dtype_question(m: Machine, op: Operation, tensor: Runtime) -> Any:
    return _DTYPE_QUESTIONS[op.name](tensor.typed.facts.dtype) if tensor.typed else NotImplemented


def _facts(tensor: Any) -> Facts | None:
    typed = tensor.typed if isinstance(tensor, Runtime) else None
    return typed.facts if typed and typed.role is Role.TENSOR else None


def _measured(m: Machine, tensor: Runtime) -> Runtime:
    """The lowerings that measure a tensor take a real one."""
    facts = _facts(tensor)
    return m.emit("aten.real", tensor) if facts and facts.dtype.is_complex else tensor


@handles("aten.size", "aten.sym_size")
def sizes(m: Machine, op: Operation, tensor: Runtime) -> Any:
    if (facts := _facts(tensor)) is None or facts.shape is None:
        return NotImplemented
    dims = enumerate(facts.shape)
    return m.box(
        [dim if isinstance(dim, int) else m.emit("aten.size.int", _measured(m, tensor), i) for i, dim in dims]
    )


@handles("aten.size.int", "aten.sym_size.int", "aten.dim", "aten.numel", "aten.sym_numel", "aten.len.Tensor")
def measure(m: Machine, op: Operation, tensor: Runtime, *rest: Any) -> Any:
    return m.emit(op.name, _measured(m, tensor), *rest)


@handles("aten.detach_", "aten.requires_grad_")
def same_tensor(m: Machine, op: Operation, tensor: Runtime, *_: Any) -> Any:
    return tensor


@handles("aten.to.*")
def to(m: Machine, op: AtenOp, tensor: Runtime, *rest: Any) -> Any:
    """A conversion that changes nothing returns its operand, which tells a rewritten cache from state."""
    given = {argument.name: value for argument, value in zip(op.schema.arguments[1:], rest)}
    facts, other = _facts(tensor), _facts(given.get("other"))
    if facts is None or given.get("copy", False) is not False or given.get("memory_format") not in (None, 1):
        return NotImplemented
    wanted = (other and other.dtype.torch) if "other" in given else given.get("dtype")
    unchanged = wanted == facts.dtype.torch or (wanted is None and "other" not in given)
    return tensor if unchanged else NotImplemented


@handles("*")
def emit(m: Machine, op: Operation, *operands: Any) -> Sequence[Any]:
    arguments = list(operands)
    if not isinstance(op, AtenOp):
        return (
            m.emit_op(type(op), arguments, op.results)
            if isinstance(op, prim.CustomOp)
            else _foreign(m, op, arguments)
        )
    if m.training_flags:
        note_training_use(m, op)
    if m.baked_training:
        for_inference(m, op, arguments)
    if op.schema.written:
        return _write(m, op, arguments)
    if op.name in _READING_NUMBERS:
        arguments[1] = _as_traced(arguments[1])
    return m.emit_op(type(op), arguments, op.results)


def _as_traced(value: Any) -> Any:
    constant = value.constant if isinstance(value, Runtime) else None
    if not isinstance(constant, Op) or constant.get("name") is not None or value.known.facts.shape != ():
        return value
    return (
        value
        if any(memory.written_by for memory in value.memories)
        else constant.get("value").data.read().item()
    )


def _foreign(m: Machine, op: Operation, arguments: list[Any]) -> Sequence[Any]:
    """An op of another dialect is copied, and keeps its types."""
    if op.regions:
        raise CompileError("cannot be specialized")
    operands = [m.ssa(flattened(each)) for each in arguments]
    new = op.create(
        operands=operands, result_types=op.result_types, attributes=op.attributes, properties=op.properties
    )
    return [m.runtime(result, Typed.of_type(result.type)) for result in m.place(new).results]


def _write(m: Machine, op: AtenOp, arguments: list[Any]) -> Sequence[Any]:
    """Writes stay in the program, for `functionalize`. Here they end what is known of the contents."""
    schema, pure = op.schema, pure_form(op.schema)
    arguments = [flattened(each) for each in arguments]
    for item in (item for each in arguments for item in (each if isinstance(each, list) else [each])):
        if isinstance(item, Choice | Opaque):
            raise CompileError("writes values whose types are known only at run time")
    targets = [arguments[i] for i in schema.written]
    if not all(isinstance(target, Runtime) for target in targets):
        raise CompileError("changes its operand in a way that cannot be followed")
    read = [arguments[i] for i in read_arguments(schema) if i < len(arguments)]
    if pure and (
        schema.base_name in _CHANGING_SHAPE
        or (is_out_form(schema) and _resizes(m, pure.op_name, read, targets))
    ):
        for target, new in zip(targets, m.emit_op(aten.op_class(pure.op_name), read, [None] * len(targets))):
            _rebind(m, target, new)
        return targets
    for memory in (memory for target in targets for memory in target.memories if memory.written_by is None):
        if memory.overlaps:
            raise CompileError(
                f"writes to {memory.attribute or 'a constant'}, which shares memory with another"
            )
        memory.written_by = op
        m.written_memories.append(memory)
    operands = [m.ssa(each) for each in arguments]
    results = [operands[i].type for i in schema.written][: len(op.results)]
    m.place(op.make(operands, [*results, *op.result_types[len(results) :]]))
    return targets


def _resizes(m: Machine, name: str, read: list[Any], targets: list[Runtime]) -> bool:
    """Whether an `out=` tensor is one that PyTorch resizes, such as an empty one."""
    for target, found in zip(targets, m.infer(name, read, len(targets)) or ()):
        old, new = (
            target.typed and target.typed.facts.shape,
            found.facts.shape if isinstance(found, Typed) else None,
        )
        if (
            old is not None
            and new is not None
            and (len(old) != len(new) or any(map(differ, old, new)) or (0 in old and old != new))
        ):
            return True
    return False


def _rebind(m: Machine, target: Runtime, new: Runtime) -> None:
    """Change the shape of a tensor: every name for it now means `new`."""
    outlives = any(memory.attribute for memory in target.memories)
    if target.merged or outlives or (m.regions and target.born < m.regions[-1].start):
        raise CompileError("changes the shape of a tensor that a branch, a loop or the module shares")
    if target.typed and new.typed and target.typed.facts.dtype is not new.typed.facts.dtype:
        new = m.emit("aten.to.dtype", new, target.typed.facts.dtype.torch)
    target.ssa, target.typed, target.memories, target.constant = m.ssa(new), new.typed, new.memories, None
