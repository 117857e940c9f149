"""`with torch.autocast(...)` in scripted code. The casts are not saved: PyTorch adds them when it runs.

It goes by where an op stands, after inlining, and by the types that the code declares.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from xdsl.ir import Operation, SSAValue

from .....dialects import prim
from .....dialects.aten import AtenOp, autocast
from .....ir import types
from .....ir.tensors import tensor_data
from .....support.diagnostics import CompileError
from .....support.dtypes import DType
from ..core.builder import Builder
from ..core.interpreter import Interpreter
from ..core.table import handles
from ..core.values import Choice, Value, is_sparse, tensor_facts
from .sparse.values import Sparse

_ENTER, _EXIT = "prim.enter_autocast", "prim.exit_autocast"
_QUESTIONS = {"cpu": "aten.is_autocast_cpu_enabled", "cuda": "aten.is_autocast_enabled"}
_NEUTRAL = {"aten.add.Scalar": 0, "aten.sub.Scalar": 0, "aten.mul.Scalar": 1, "aten.div.Scalar": 1}


def _ops_within(start: Operation) -> Iterator[AtenOp]:
    depth, op = 1, start
    while (op := op.next_op) and (depth := depth + (op.name == _ENTER) - (op.name == _EXIT)):
        yield from (each for each in op.walk() if isinstance(each, AtenOp))


@handles(_ENTER)
def enter(
    interpreter: Interpreter,
    b: Builder,
    op: Operation,
    device: str,
    enabled: Value,
    dtype: int,
    is_literal: bool = True,
) -> None:
    """One further inside runs later, and so has the last word on its own ops."""
    if not isinstance(enabled, bool):
        raise CompileError("whether autocast is enabled must be known when converting")
    if enabled and device == "cpu" and not is_literal and dtype != DType.BF16.torch:
        raise CompileError(
            "TorchScript may take bf16 in place of a dtype that is computed; write it as a literal"
        )
    for inner in _ops_within(op):
        if inner.name == _QUESTIONS.get(device):
            interpreter.instead[inner] = partial(_answer, enabled)
        elif device == "cpu" and inner.name not in _QUESTIONS.values():
            interpreter.instead.pop(inner, None)
            if enabled:
                interpreter.instead[inner] = partial(_with_casts, interpreter, b, inner, dtype)


@handles(_EXIT)
def leave() -> None:
    """`enter` has already found where its effect ends."""


def _answer(enabled: bool, _: list[Value]) -> Sequence[Value]:
    return [enabled]


def _with_casts(
    interpreter: Interpreter, b: Builder, op: AtenOp, dtype: int, operands: list[Value]
) -> Sequence[Value]:
    name = op.schema.base_name
    if op.name == _ENTER and operands[0] == "cuda" and operands[1] is True:
        raise CompileError(
            "enables autocast for CUDA inside that for the CPU, where PyTorch's casts depend on "
            "which function each is in; keep one of the two"
        )
    if name == "aten.binary_cross_entropy":
        raise CompileError("PyTorch rejects it under autocast; use binary_cross_entropy_with_logits")
    narrows = name in autocast.SCRIPT_NARROWING
    if op.schema.written or not (narrows or _widens(op)):
        return interpreter.apply(op, operands)
    cast = [
        _converted(b, x, dtype if narrows else None) if _is_cast(op, old, x) else x
        for old, x in zip(op.operands, operands)
    ]
    if op.name in _NEUTRAL and cast[0] is not operands[0] and _may_be_dropped(op):
        raise CompileError(
            "PyTorch may drop this op under autocast, and with it a cast; call float() instead"
        )
    return interpreter.apply(op, cast)


def _is_cast(op: AtenOp, operand: SSAValue, value: Value) -> bool:
    """Lists and optional tensors are passed over."""
    if types.is_tensor(operand.type):
        return True
    facts = tensor_facts(value)
    if op.schema.base_name in autocast.SCRIPT_NARROWING and facts and facts.dtype is DType.F32:
        raise CompileError(
            "in TorchScript, autocast leaves an Optional bias in f32, which PyTorch then rejects; "
            "trace or export the model"
        )
    return False


def _widens(op: AtenOp) -> bool:
    if op.schema.base_name in autocast.SCRIPT_PROMOTING:
        constants = [tensor_data(prim.constant_of(x)) for x in op.operands if types.is_tensor(x.type)]
        return any(data is None or data.dtype is DType.F32 for data in constants)
    given = op.operand("dtype") if "dtype" in op.schema.positions else None
    return op.schema.base_name in autocast.SCRIPT_WIDENING and (given is None or given.type == types.NONE)


def _may_be_dropped(op: AtenOp) -> bool:
    number = prim.constant_of(op.operands[1])
    return isinstance(number, int) and number == _NEUTRAL[op.name]


def _converted(b: Builder, x: Value, narrow: int | None) -> Value:
    """From f32 to that narrow type, or without one from either narrow type to f32."""
    if isinstance(x, Choice):
        return b.each_option(x, lambda option: [_converted(b, option, narrow)])[0]
    if is_sparse(x):
        values = _converted(b, (a := Sparse.of(x)).values, narrow)
        return x if values is a.values else a._replace(values=values).tensor(b)
    facts = tensor_facts(x)
    if facts is None or facts.dtype not in (autocast.NARROW if narrow is None else {DType.F32}):
        return x
    return b.emit("aten.to.dtype", x, DType.F32.torch if narrow is None else narrow)


@handles("aten._autocast_to_reduced_precision")
def to_reduced(b: Builder, x: Value, _on_cuda: Value, on_cpu: bool, _cuda_dtype: Value, dtype: int) -> Value:
    """A frozen module has these two in its code."""
    return _converted(b, x, dtype) if on_cpu else x


@handles("aten._autocast_to_full_precision")
def to_full(b: Builder, x: Value, _on_cuda: Value, on_cpu: bool) -> Value:
    return _converted(b, x, None) if on_cpu else x
