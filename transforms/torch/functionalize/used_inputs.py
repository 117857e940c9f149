"""Whether an input is used, where branches and loops decide: a bool goes along with each linked value."""

from collections.abc import Iterable, Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, OpResult, SSAValue

from ....analysis.history import Histories, Link
from ....analysis.liveness import reaching
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.aten.histories import linked_operands, picks_items
from ....ir import gradients, types
from ....ir.op import terminator, yielded
from ....ir.rewriting import add_operand, add_result, ops_below, replace
from ....ir.scopes import blocker_at
from ....support.diagnostics import CompileError
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder
from ..remove_dead_code import remove_dead_code

_UNDECIDED = (
    "it cannot be told whether an input is used; leave allow_unused out, and ask only for inputs that are"
)


def answer_uses(function: FuncOp) -> None:
    questions = [op for op in ops_below(function) if op.name == gradients.IS_USED]
    for question in questions:
        gradient = question.operands[0]
        assert isinstance(gradient, OpResult)
        call = gradient.op.operands[0].owner
        assert isinstance(call, Operation)
        in_doubt = any(map(prim.constant_of, question.operands[1:]))
        flags = _Flags(function, call, prim.items_of(call.operands[1])[gradient.index], in_doubt)
        flags.visit(function.body.block.ops)
        replace(question, [flags.of([call.operands[0]], question)])
    if questions:
        remove_dead_code(function)


class _Flags:
    def __init__(self, function: FuncOp, call: Operation, source: SSAValue, in_doubt: bool) -> None:
        self._b, self._call, self._source, self._in_doubt = AtenBuilder(), call, source, in_doubt
        self._links = Histories(function.body.block.ops, lambda x: Link.SURELY if x is source else Link.NONE)
        read = reaching([call.operands[0]], lambda x: self._links.of(x) in (Link.NONE, Link.SURELY))
        self._open = {x for x in read if self._links.of(x) not in (Link.NONE, Link.SURELY)}
        self._flags: dict[SSAValue, SSAValue] = {}

    def of(self, values: Sequence[SSAValue], before: Operation) -> SSAValue:
        """Whether any of the values is linked."""
        is_sure = Link.SURELY in self._links.of(*values)
        flag = self._b.add(prim.ConstantOp.of(is_sure)).result
        for each in () if is_sure else filter(None, map(self._flags.get, values)):
            flag = self._b.call("aten.__or__.bool", flag, each, type=types.BOOL)
        self._b.insert_before(before)
        return flag

    def visit(self, ops: Iterable[Operation]) -> None:
        for op in list(ops):
            results = [result for result in op.results if result in self._open]
            if isinstance(op, prim.LoopOp):
                self._visit_loop(op)
            elif isinstance(op, prim.IfOp):
                for block in op.blocks:
                    self.visit(block.ops)
                for result in results:
                    for end in map(terminator, op.blocks):
                        add_operand(end, self.of([end.operands[result.index]], end))
                    self._flags[result] = add_result(op, types.BOOL)
            elif results and _hides_links(op) and not self._in_doubt:
                raise CompileError(blocker_at(self._call, _UNDECIDED))
            elif results:
                self._flags.update(dict.fromkeys(results, self.of(linked_operands(op), op)))

    def _visit_loop(self, op: prim.LoopOp) -> None:
        (body,) = op.blocks
        carried = [i for i, result in enumerate(op.results) if {result, body.args[i + 1]} & self._open]
        if op.is_ancestor(self._source.owner):  # That of an earlier trip is another tensor.
            carried = []
        for i in carried:
            add_operand(op, self.of([op.operands[i + 2]], op))
            self._flags[body.args[i + 1]] = body.insert_arg(types.BOOL, len(body.args))
        self.visit(body.ops)
        for i in carried:
            add_operand(terminator(body), self.of([yielded(body)[i + 1]], terminator(body)))
            self._flags[op.results[i]] = add_result(op, types.BOOL)


def _hides_links(op: Operation) -> bool:
    """Whether a result may lack the link that an operand has."""
    if isinstance(op, prim.UnpackOp):
        return not isinstance(op.operands[0].owner, AtenOp) or picks_items(op.operands[0].owner)
    return op.name == gradients.CALL or (picks_items(op) and op.name != "aten.add.t")
