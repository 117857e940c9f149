"""Ops on tensors: the questions that their types answer, and the default, which is to emit the op."""

from collections.abc import Callable

from xdsl.ir import Operation

from .....analysis.typed import Typed
from .....dialects.aten import AtenOp
from .....dialects.aten.layouts import PRESERVE_FORMAT
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from ..core.builder import Builder
from ..core.compounds import flattened
from ..core.table import ANY_OTHER, Several, handles
from ..core.values import CPU, Runtime, Value, tensor_facts
from .squeezing import Ranks
from .writes import mark_statistics, write

_NEVER = "cuda ipu maia meta mkldnn mps mtia quantized sparse sparse_csr vulkan xla xpu"
_FIXED_ANSWERS: dict[str, Value] = {
    **{f"prim.is_{name}": False for name in _NEVER.split()},
    "prim.is_cpu": True,
    "prim.device": CPU,
    "prim.layout": 0,
    "prim.grad": None,
    "aten.get_device": -1,
}
_DTYPE_QUESTIONS: dict[str, Callable[[DType], Value]] = {
    "prim.dtype": lambda dtype: dtype.torch,
    "aten.is_floating_point": lambda dtype: dtype.is_float,
    "aten.is_complex": lambda dtype: dtype.is_complex,
    "aten.is_signed": lambda dtype: dtype.numpy.kind not in "bu",
    "aten.element_size": lambda dtype: dtype.itemsize,
    "prim.itemsize": lambda dtype: dtype.itemsize,
}
# TorchScript reads a 0-d constant of its archive, as second operand of these, as the number that was traced.
READING_NUMBERS = frozenset({"aten.add.Tensor", "aten.sub.Tensor", "aten.mul.Tensor", "aten.div.Tensor"})


@handles(*_FIXED_ANSWERS)
def fixed_answer(op: Operation, tensor: Value) -> Value:
    return _FIXED_ANSWERS[op.name]


@handles(*_DTYPE_QUESTIONS)
def dtype_question(op: Operation, tensor: Value) -> Value:
    facts = tensor_facts(tensor)
    return _DTYPE_QUESTIONS[op.name](facts.dtype) if facts else NotImplemented


@handles("aten.size.int", "aten.sym_size.int", "aten.numel", "aten.sym_numel", "aten.len.Tensor")
def measure(b: Builder, op: Operation, tensor: Value, *rest: Value) -> Value:
    return b.emit(op.name, _measurable(b, tensor), *rest)


@handles("aten.dim")
def rank(tensor: Value) -> Value:
    facts = tensor_facts(tensor)
    return NotImplemented if facts is None or facts.shape is None else len(facts.shape)


@handles("aten.size", "aten.sym_size")
def sizes(b: Builder, tensor: Value) -> Value:
    if (facts := tensor_facts(tensor)) is None or facts.shape is None:
        return NotImplemented
    tensor, dims = _measurable(b, tensor), enumerate(facts.shape)
    return b.heap.box(
        [dim if isinstance(dim, int) else b.emit("aten.size.int", tensor, i) for i, dim in dims]
    )


def _measurable(b: Builder, tensor: Value) -> Value:
    facts = tensor_facts(tensor)
    return b.emit("aten.real", tensor) if facts and facts.dtype.is_complex else tensor


@handles("aten.to.*")
def to(op: AtenOp, tensor: Value, *rest: Value) -> Value:
    """A conversion that changes nothing returns its operand, which tells a rewritten cache from state."""
    given = {argument.name: value for argument, value in zip(op.schema.arguments[1:], rest)}
    is_aimless = op.name.startswith("aten.to.prim_") and given.get("dtype") is given.get("device") is None
    if is_aimless and given.get("copy", False) is not False:
        raise CompileError("TorchScript gives a copy without a dtype or a device any dtype; use clone()")
    facts, other = tensor_facts(tensor), tensor_facts(given.get("other"))
    keeps_format = given.get("memory_format") in (None, PRESERVE_FORMAT)
    copies = given.get("copy", False) is not False or not keeps_format
    if facts is None or copies or ("other" in given and other is None):
        return NotImplemented
    wanted = other.dtype.torch if other else given.get("dtype")
    return tensor if wanted in (None, facts.dtype.torch) else NotImplemented


@handles(ANY_OTHER)
def emit(b: Builder, ranks: Ranks, op: Operation, *operands: Value) -> Several:
    arguments = list(operands)
    if not isinstance(op, AtenOp):
        return _copy_foreign(b, op, arguments)
    if op.schema.written:
        return Several(write(b, ranks, op, arguments))
    mark_statistics(b.heap, op, arguments)
    if op.name in READING_NUMBERS:
        arguments[1] = _as_traced(arguments[1])
    results = b.emit_several(op.name, arguments, len(op.results))
    for old, new in zip(op.results, results):
        if old.name_hint and isinstance(new, Runtime) and new.ssa:
            new.ssa.name_hint = old.name_hint
    return Several(results)


def _as_traced(value: Value) -> Value:
    if not isinstance(value, Runtime) or value.constant is None or value.constant.get("index") is None:
        return value
    data = value.constant.value.data
    return data.read().item() if data.shape == () and not value.is_written else value


def _copy_foreign(b: Builder, op: Operation, arguments: list[Value]) -> Several:
    """An op of another dialect keeps its types."""
    if op.regions:
        raise CompileError("cannot be specialized")
    new = op.clone_without_regions(clone_operands=False)
    new.operands = [b.emitter.ssa(flattened(each)) for each in arguments]
    return Several(b.heap.runtime(x, Typed.of_type(x.type)) for x in b.emitter.place(new).results)
