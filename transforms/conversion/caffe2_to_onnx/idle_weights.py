"""Weights that a run changes for the next one, since Caffe2 keeps its workspace between runs."""

from collections.abc import Container, Iterable
from typing import cast

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....dialects import caffe2
from ....dialects.caffe2 import NetOp
from ....ir import program
from ....ir.op import terminator, yielded
from ....support.closure import reachable
from .elementwise import IDENTITIES


def drop_idle_state(main: FuncOp, fed: Container[str]) -> None:
    """Of the overwritten weights that the net does not list as outputs, keep those that a later run sees."""
    body = main.body.block
    arguments = dict(zip(program.input_names(main), body.args))
    results = dict(zip(program.output_names(main), yielded(body)))
    unlisted = [name for name in program.names(main, caffe2.OVERWRITTEN) if name in arguments]
    kept = {name for name in results if name not in unlisted}
    changing = {name for name in unlisted if name not in fed and not _settles(arguments[name], results[name])}
    while True:
        read = reachable([results[name] for name in kept], _computed_from)
        if not (found := {name for name in changing - kept if arguments[name] in read}):
            break
        kept |= found
    terminator(body).operands = [value for name, value in results.items() if name in kept]
    program.put(main, "outputs", [name for name in results if name in kept])
    program.put(main, caffe2.OVERWRITTEN, [name for name in unlisted if name in kept])


def _settles(before: SSAValue, after: SSAValue) -> bool:
    """Whether the net does the same whether it starts from one version of a blob or from the other."""
    while isinstance(op := after.owner, NetOp) and op.op_type in IDENTITIES and op.operands:
        after = op.operands[0]
    if not isinstance(op, NetOp) or len(op.operands) != 1 or after is not op.results[0]:
        return after is before
    is_idempotent = op.op_type in ("Cast", "FlattenToVec", "Reshape") and 0 not in _listed(op.get("shape"))
    is_alone = before.has_one_use() and not any(result.first_use for result in op.results[1:])
    return is_idempotent and is_alone and op.operands[0] is before


def _listed(shape: object) -> tuple[int, ...]:
    return cast("tuple[int, ...]", shape) if isinstance(shape, tuple) else ()


def _computed_from(value: SSAValue) -> Iterable[SSAValue]:
    """A subnet gets what it reads as operands."""
    return value.owner.operands if isinstance(value.owner, Operation) else ()
