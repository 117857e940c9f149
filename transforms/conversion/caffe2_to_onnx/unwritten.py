"""An output that a run does not write has no value in Caffe2. ONNX has a filler there, so the run fails."""

from collections.abc import Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue

from ....dialects import onnx
from ....ir import types
from ....ir.op import terminator
from ....ir.rewriting import add_operand, add_result
from ....ir.scopes import stamp
from ....support.closure import reachable
from ....support.dtypes import DType
from ..aten_to_onnx.bridging import check
from ..aten_to_onnx.calling import OnnxBuilder

_FLAG = types.tensor_type(DType.BOOL, ())
_LOOP_HEAD = 2  # The trip count and the condition come before the carried values.

_Slot = tuple[Operation, int]
"""An op, and the position of one of its operands."""


def require_written(function: FuncOp, names: Sequence[str], fillers: set[SSAValue]) -> None:
    flags, b, end = _Flags(fillers), OnnxBuilder(), terminator(function.body.block)
    for name, value in zip(names, end.operands):
        if fillers & reachable([value], lambda each: [op.operands[i] for op, i in _sources(each)]):
            check(b, b.wrap(flags.of(value, end)), f"a path that writes '{name}'", "the output has no value")
            for op in b.take():
                stamp(op, value.owner if isinstance(value.owner, Operation) else end)
                function.body.block.insert_op_before(op, end)


def _sources(value: SSAValue) -> list[_Slot]:
    """Where a result of an If or Loop, or an argument of a loop's body, may come from."""
    match value:
        case OpResult(op=onnx.IfOp() as op, index=index):
            return [(terminator(block), index) for block in op.blocks]
        case OpResult(op=onnx.LoopOp() as op, index=index):
            return _sources(op.blocks[0].args[_LOOP_HEAD + index])
        case BlockArgument(block=body, index=index) if index >= _LOOP_HEAD:
            op = body.parent_op()
            return [(op, index), (terminator(body), index - 1)] if isinstance(op, onnx.LoopOp) else []
        case _:
            return []


class _Flags:
    """Passes along with a value, through branches and loops, whether it is a real one."""

    def __init__(self, fillers: set[SSAValue]) -> None:
        self.fillers = fillers
        self.made: dict[SSAValue, SSAValue] = {}

    def of(self, value: SSAValue, user: Operation) -> SSAValue:
        if value not in self.made and (sources := _sources(value)):
            self._pass_along(value, sources)
        if value in self.made:
            return self.made[value]
        b = OnnxBuilder()
        flag = b.constant(value not in self.fillers).ssa
        b.insert_before(user)
        return flag

    def _pass_along(self, value: SSAValue, sources: list[_Slot]) -> None:
        """Places are taken first, since a loop's flag may depend on itself."""
        op, position = sources[0]
        if isinstance(op, onnx.LoopOp):
            body = op.blocks[0]
            self.made[op.results[position - _LOOP_HEAD]] = add_result(op, _FLAG)
            self.made[body.args[position]] = body.insert_arg(_FLAG, len(body.args))
        elif isinstance(value, OpResult):
            self.made[value] = add_result(value.op, _FLAG)
        places = [add_operand(user, user.operands[i]) for user, i in sources]
        for (user, _), place in zip(sources, places):
            user.operands[place] = self.of(user.operands[place], user)
