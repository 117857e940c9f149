"""An output that a run does not write has no value in Caffe2. ONNX has a filler there, so the run fails."""

from collections.abc import Container, Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ....dialects import onnx
from ....ir import types
from ....ir.op import yielded
from ....ir.rewriting import add_result
from ....ir.scopes import stamp
from ....support.dtypes import DType
from ..aten_to_onnx.calling import OnnxBuilder
from .converter_table import check

_FLAG = types.tensor_type(DType.BOOL, ())
_LOOP_HEAD = 2  # The trip count and the condition come before the carried values.


def require_written(function: FuncOp, names: Sequence[str], fillers: Container[SSAValue]) -> None:
    flags, b, end = _Flags(fillers), OnnxBuilder(), function.body.block.last_op
    assert end is not None
    for name, value in zip(names, end.operands):
        if _may_be_filler(value, fillers):
            check(b, b.wrap(flags.of(value, end)), f"a path that writes '{name}'", "the output has no value")
            for op in b.take():
                stamp(op, value.owner if isinstance(value.owner, Operation) else end)
                function.body.block.insert_op_before(op, end)


def _sources(value: SSAValue) -> list[SSAValue]:
    """What a result of an If or Loop, or an argument of a loop's body, may be."""
    owner = value.owner
    op = owner.parent_op() if isinstance(owner, Block) else owner
    if isinstance(op, onnx.IfOp):
        return [yielded(block)[op.results.index(value)] for block in op.blocks]
    if not isinstance(op, onnx.LoopOp):
        return []
    index = op.results.index(value) if owner is op else op.blocks[0].args.index(value) - _LOOP_HEAD
    return [op.operands[_LOOP_HEAD + index], yielded(op.blocks[0])[1 + index]] if index >= 0 else []


def _may_be_filler(value: SSAValue, fillers: Container[SSAValue]) -> bool:
    pending = [value]
    seen = set(pending)
    for each in pending:
        new = [source for source in _sources(each) if source not in seen]
        seen.update(new)
        pending += new
    return any(each in fillers for each in pending)


class _Flags:
    """Passes along with a value, through branches and loops, whether it is a real one."""

    def __init__(self, fillers: Container[SSAValue]) -> None:
        self.fillers = fillers
        self.made: dict[SSAValue, SSAValue] = {}

    def of(self, value: SSAValue, user: Operation) -> SSAValue:
        if value not in self.made and (sources := _sources(value)):
            op = value.owner.parent_op() if isinstance(value.owner, Block) else value.owner
            assert isinstance(op, onnx.OnnxOp)
            self._add_result(op, value, sources)
        if value in self.made:
            return self.made[value]
        b = OnnxBuilder()
        flag = b.constant(value not in self.fillers).ssa
        b.insert_before(user)
        return flag

    def _add_result(self, op: onnx.OnnxOp, value: SSAValue, sources: list[SSAValue]) -> None:
        """Places are taken first, since a loop's flag may depend on itself."""
        flag, ends = add_result(op, _FLAG), [block.last_op for block in op.blocks if block.last_op]
        users: list[Operation] = [*ends]
        if isinstance(op, onnx.LoopOp):
            body, users = op.blocks[0], [op, *ends]
            index = op.results.index(value) if value.owner is op else body.args.index(value) - _LOOP_HEAD
            self.made[op.results[index]] = flag
            self.made[body.args[_LOOP_HEAD + index]] = body.insert_arg(_FLAG, len(body.args))
        else:
            self.made[value] = flag
        places = [len(user.operands) for user in users]
        for user, source in zip(users, sources):
            user.operands = [*user.operands, source]
        for user, place, source in zip(users, places, sources):
            user.operands[place] = self.of(source, user)
