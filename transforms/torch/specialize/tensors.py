"""Ops on tensors: the questions that their types answer, and the default, which is to emit the op."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Operation

from ....analysis.typed import Typed
from ....dialects.aten import AtenOp
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from .machine import ANY_OTHER, Machine, handles
from .residual import flattened
from .values import CPU, Runtime, tensor_facts
from .writes import mark_statistics, write

_NEVER = "cuda ipu maia meta mkldnn mps mtia quantized sparse sparse_csr vulkan xla xpu"
_FIXED_ANSWERS: dict[str, Any] = {
    **{f"prim.is_{name}": False for name in _NEVER.split()},
    "prim.is_cpu": True,
    "prim.device": CPU,
    "prim.layout": 0,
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
# PyTorch reads a constant 0-d second operand of these as the number that it was when traced.
READING_NUMBERS = frozenset({"aten.add.Tensor", "aten.sub.Tensor", "aten.mul.Tensor", "aten.div.Tensor"})
_PRESERVE_FORMAT = 1


@handles(*_FIXED_ANSWERS)
def fixed_answer(m: Machine, op: Operation, tensor: Any) -> Any:
    return _FIXED_ANSWERS[op.name]


@handles(*_DTYPE_QUESTIONS)
def dtype_question(m: Machine, op: Operation, tensor: Any) -> Any:
    facts = tensor_facts(tensor)
    return _DTYPE_QUESTIONS[op.name](facts.dtype) if facts else NotImplemented


@handles("aten.size.int", "aten.sym_size.int", "aten.numel", "aten.sym_numel", "aten.len.Tensor")
def measure(m: Machine, op: Operation, tensor: Any, *rest: Any) -> Any:
    return m.emit(op.name, _measurable(m, tensor), *rest)


@handles("aten.dim")
def rank(m: Machine, op: Operation, tensor: Any) -> Any:
    facts = tensor_facts(tensor)
    return NotImplemented if facts is None or facts.shape is None else len(facts.shape)


@handles("aten.size", "aten.sym_size")
def sizes(m: Machine, op: Operation, tensor: Any) -> Any:
    if (facts := tensor_facts(tensor)) is None or facts.shape is None:
        return NotImplemented
    tensor, dims = _measurable(m, tensor), enumerate(facts.shape)
    return m.box([dim if isinstance(dim, int) else m.emit("aten.size.int", tensor, i) for i, dim in dims])


def _measurable(m: Machine, tensor: Any) -> Any:
    facts = tensor_facts(tensor)
    return m.emit("aten.real", tensor) if facts and facts.dtype.is_complex else tensor


@handles("aten.to.*")
def to(m: Machine, op: AtenOp, tensor: Any, *rest: Any) -> Any:
    """A conversion that changes nothing returns its operand, which tells a rewritten cache from state."""
    given = {argument.name: value for argument, value in zip(op.schema.arguments[1:], rest)}
    facts, other = tensor_facts(tensor), tensor_facts(given.get("other"))
    copies = given.get("copy", False) is not False or given.get("memory_format") not in (
        None,
        _PRESERVE_FORMAT,
    )
    if facts is None or copies or ("other" in given and other is None):
        return NotImplemented
    wanted = other.dtype.torch if other else given.get("dtype")
    return tensor if wanted in (None, facts.dtype.torch) else NotImplemented


@handles(ANY_OTHER)
def emit(m: Machine, op: Operation, *operands: Any) -> Sequence[Any]:
    arguments = list(operands)
    if not isinstance(op, AtenOp):
        return _copy_foreign(m, op, arguments)
    if op.schema.written:
        return write(m, op, arguments)
    mark_statistics(m, op, arguments)
    if op.name in READING_NUMBERS:
        arguments[1] = _as_traced(arguments[1])
    results = m.emit_several(op.name, arguments, len(op.results))
    for old, new in zip(op.results, results):
        if old.name_hint and isinstance(new, Runtime) and new.ssa:
            new.ssa.name_hint = old.name_hint
    return results


def _as_traced(value: Any) -> Any:
    if not isinstance(value, Runtime) or value.constant is None or value.constant.get("name") is not None:
        return value
    data = value.constant.value.data
    unchanged = not any(memory.written_by for memory in value.memories)
    return data.read().item() if data.shape == () and unchanged else value


def _copy_foreign(m: Machine, op: Operation, arguments: list[Any]) -> Sequence[Any]:
    """An op of another dialect keeps its types."""
    if op.regions:
        raise CompileError("cannot be specialized")
    new = op.clone_without_regions(clone_operands=False)
    new.operands = [m.ssa(flattened(each)) for each in arguments]
    return [m.runtime(result, Typed.of_type(result.type)) for result in m.place(new).results]
