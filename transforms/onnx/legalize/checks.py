"""Making a model's own outputs depend on its checks, at the least cost, so that no optimiser drops them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, SSAValue

from ....dialects import onnx
from ....dialects.onnx.builder import GraphBuilder, Value
from ....dialects.onnx.matching import number_of, producer
from ....ir import program
from ....ir.op import terminator
from ....ir.scopes import SCOPE, blocker_at, scope_of
from ....support.diagnostics import CompileError
from ....support.dtypes import DType
from ...conversion.prim_to_onnx.check_tokens import all_of, requirement_of, take_token
from ..cse import merge_equal_ops
from ..dce import remove_dead_code

_MEASURES = ("onnx.Shape", "onnx.Size")
_ARITHMETIC = ("onnx.Add", "onnx.Sub", "onnx.Mul", "onnx.Div")
_IGNORING_VALUES = (*_MEASURES, "onnx.ConstantOfShape", "onnx.Range", "onnx.EyeLike", "onnx.Random")
_USUAL_SIZE = 32
"""What a symbolic size counts as when tensors are compared."""
_FEW_ELEMENTS = 2**15


class _Operand(NamedTuple):
    user: Operation
    position: int

    @property
    def value(self) -> SSAValue:
        return self.user.operands[self.position]


def tie_checks(module: ModuleOp) -> bool:
    """Whether there were any to tie."""
    checking = [each for each in program.functions(module) if program.get(each, program.ENDS_IN_CHECKS)]
    for function in checking:
        b, body = GraphBuilder(onnx.opset_of(module)), function.body.block
        if tokens := _open_tokens(take_token(function)):
            anchor = _cheapest(b, list(_reaching_outputs(terminator(body), _needed_for(tokens, body))))
            _run_first(b, body, [token for token in tokens if _is_early(b, token, body)])
            _multiply(b, anchor, tokens)
        program.update_signature(function)
        merge_equal_ops(module)
        remove_dead_code(module)
    return bool(checking)


def _open_tokens(token: SSAValue) -> list[SSAValue]:
    """Those that folding has not settled."""
    if joined := producer(token, "Min"):
        return [each for part in joined.operands for each in _open_tokens(part)]
    if (check := producer(token, "Gather")) and number_of(check.operands[1]) == 1:
        raise CompileError(
            blocker_at(check, f"with these inputs a check always fails: {requirement_of(check)}")
        )
    return [] if number_of(token) is not None else [token]


def _needed_for(values: list[SSAValue], body: Block) -> set[Operation]:
    """The ops of `body` that compute the values, with the ops in their regions."""
    found: set[Operation] = set()
    pending = list(values)
    while pending:
        op = pending.pop().owner
        if isinstance(op, Operation) and op.parent is body and op not in found:
            found.update(op.walk())
            pending += [operand for inner in op.walk() for operand in inner.operands]
    return found


def _move_before(place: Operation, ops: set[Operation]) -> None:
    assert place.parent is not None
    block, later = place.parent, place.next_op
    while later is not None:
        op, later = later, later.next_op
        if op in ops:
            op.detach()
            block.insert_op_before(op, place)


def _is_early(b: GraphBuilder, token: SSAValue, body: Block) -> bool:
    """Whether a check needs no more than sizes of inputs, and a few numbers."""
    results = (result for op in _needed_for([token], body) for result in op.results)
    return all((facts := b.facts_of(result)) and facts.is_small for result in results)


def _run_first(b: GraphBuilder, body: Block, tokens: list[SSAValue]) -> None:
    """Have the inputs that the checks measure wait for them. Else another op may fail first, and say less.

    A Reshape copies nothing. An optimiser may see through it, so it cannot be what keeps the checks.
    """
    early = _needed_for(tokens, body)
    first = next(op for op in body.ops if op not in early)
    _move_before(first, early)
    measured = {op.operands[0] for op in early if op.name in _MEASURES}
    for argument in (argument for argument in body.args if argument in measured):
        readers = {use.operation for use in argument.uses if use.operation.name not in _MEASURES} - early
        x = b.wrap(argument)
        held = b.refine_like(b.Reshape(x, b.Shape(x) * all_of(b, tokens)), x).ssa
        for reader in readers:
            reader.operands = [held if operand is argument else operand for operand in reader.operands]
        _insert(b, first, tokens)


def _reaching_outputs(end: Operation, excluded: set[Operation]) -> Iterator[_Operand]:
    """The outputs, and the inputs and the operands of arithmetic whose values go into them."""
    pending, seen = [end], {end, *excluded}
    for op in pending:
        takes_all = op is end or op.name in _ARITHMETIC
        for position, value in enumerate(
            op.operands if takes_all or op.name == "onnx.Gather" else op.operands[:1]
        ):
            source = value.owner
            if takes_all or isinstance(source, Block):
                yield _Operand(op, position)
            if not isinstance(source, onnx.OnnxOp) or source.regions or source in seen:
                continue
            if not source.name.startswith(_IGNORING_VALUES):
                seen.add(source)
                pending.append(source)


def _cheapest(b: GraphBuilder, operands: list[_Operand]) -> _Operand:
    """A small output or input if there is one, since another factor inside the graph can prevent a fusion."""

    def cost(operand: _Operand) -> tuple[bool, float]:
        facts = b.facts_of(operand.value)
        if facts is None or facts.shape is None or facts.sequence:
            return True, math.inf
        count = math.prod(size if isinstance(size, int) else _USUAL_SIZE for size in facts.shape)
        is_port = operand.user.next_op is None or isinstance(operand.value.owner, Block)
        return (not is_port or count > _FEW_ELEMENTS, count) if count else (True, 2**63)

    return min(operands, key=cost)


def _multiply(b: GraphBuilder, operand: _Operand, tokens: list[SSAValue]) -> None:
    assert operand.user.parent is not None
    _move_before(operand.user, _needed_for(tokens, operand.user.parent))
    x = b.wrap(operand.value)
    operand.user.operands[operand.position] = _unchanged(b, x, b.cast(all_of(b, tokens), x.dtype)).ssa
    _insert(b, operand.user, tokens)


def _unchanged(b: GraphBuilder, x: Value, one: Value) -> Value:
    if x.facts.sequence:
        return b.SequenceErase(b.SequenceInsert(x, b.reshape(one, [1] * len(x.facts.shape or ()))))
    # Not by the builder, which would fold a product with a known 0, and so lose the checks.
    product = onnx.op_class("And" if x.dtype is DType.BOOL else "Mul").make([x.ssa, one.ssa], [x.ssa.type])
    return b.wrap(b.add(product).result)


def _insert(b: GraphBuilder, place: Operation, tokens: list[SSAValue]) -> None:
    """The new ops belong to the model as a whole."""
    assert place.parent is not None
    root = scope_of(tokens[0].owner).partition("/")[0] if isinstance(tokens[0].owner, Operation) else ""
    for op in b.take():
        program.put(op, SCOPE, root or None)
        place.parent.insert_op_before(op, place)
