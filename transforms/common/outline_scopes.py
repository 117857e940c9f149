"""The `outline-scopes` pass."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, groupby

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, StringAttr
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from ...dialects import onnx
from ...ir import program
from ...ir.literals import from_attribute
from ...ir.op import ConstantBase
from ...ir.rewriting import erase, erase_unused
from ...ir.scopes import SCOPE, calls_of, root_scope, scope_of
from ...ir.tensors import INLINE_LIMIT, tensor_data
from ...ir.types import tensor_info, tensor_type
from ...ir.xdsl_internals import retype
from ...support.diagnostics import CompileError
from ..conversion.prim_to_onnx.check_tokens import requirement_of
from ..onnx.legalize import mark_guarded

DOMAIN = "torchdown.modules"

_LITERALS = (ConstantBase, onnx.NoValueOp)


@dataclass(frozen=True)
class OutlineScopes(ModulePass):
    """Write each call of a module of one of the `classes` as a call of an ONNX local function.

    Weights are arguments, so calls with equal bodies share one function, which is named after the class.
    Further bodies are numbered: `Block_1`. What the optimiser has merged across several calls, such as
    a mask, stays in the caller, and so do run-time checks. `classes` defaults to those that the module
    asks for. The pass belongs at the end of `to-onnx`, and runs what is left of that first.
    """

    name = "outline-scopes"

    classes: tuple[str, ...] = ()

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        classes = list(self.classes) or program.names(op, program.OUTLINE)
        if not classes:
            raise CompileError("say which classes to outline: outline-scopes{classes=Block,Attention}")
        program.put(op, program.OUTLINE, None)
        main = program.main_function(op)
        scopes = {scope_of(each) for each in main.walk() if isinstance(each, onnx.OnnxOp)} - {""}
        steps = {(depth, call.class_name) for scope in scopes for depth, call in enumerate(calls_of(scope))}
        present = sorted({name for _, name in steps})
        if missing := [name for name in classes if name not in present]:
            raise CompileError(
                f"no node comes from a module of the class {missing[0]}; "
                f"the classes are: {', '.join(present) or 'none'}"
            )
        library = _Library(op)
        for depth in sorted({depth for depth, name in steps if name in classes}, reverse=True):
            _outline_in(main.body.block, depth, classes, library)
        erase_unused(main, lambda each: isinstance(each, _LITERALS))


def _outline_in(block: Block, depth: int, classes: Sequence[str], library: "_Library") -> None:
    checking = _defer_checks(block)

    def instance(op: Operation) -> str:
        calls = calls_of(scope_of(op))
        chosen = depth < len(calls) and calls[depth].class_name in classes and op not in checking
        return "/".join(scope_of(op).split("/")[: depth + 1]) if chosen else ""

    # Nothing else runs between neighbours, so a call can always take the place of a run of them.
    nodes = [op for op in block.ops if isinstance(op, onnx.OnnxOp)]
    runs = [(scope, list(ops)) for scope, ops in groupby(nodes, instance)]
    called = {inner for scope, ops in runs if scope for op in ops for inner in op.walk()}
    bodies = [(scope, _without_shared(ops, called)) for scope, ops in runs if scope]
    for op in nodes:
        for inner in () if op in called else op.blocks:
            _outline_in(inner, depth, classes, library)
    for scope, ops in bodies:
        _replace_by_call(ops, scope, library)


def _defer_checks(block: Block) -> set[Operation]:
    """Move the ops that only serve checks as far down as they go, out of the way of the calls."""
    checking: set[Operation] = set()
    for op in reversed([op for op in block.ops if isinstance(op, onnx.OnnxOp)]):
        users = {use.operation for result in op.results for use in result.uses}
        if requirement_of(op) or (users and users <= checking):
            checking.add(op)
    waiting: dict[Operation | Block, Operation] = {}
    for op in list(block.ops) if checking else ():
        if op in checking:
            waiting[op] = op
        elif any(x.owner in waiting for inner in op.walk() for x in inner.operands):
            for each in waiting.values():
                each.detach()
                block.insert_op_before(each, op)
            waiting.clear()
    return checking


def _is_weight(op: Operation | Block) -> bool:
    if not isinstance(op, ConstantBase):
        return False
    data = tensor_data(op.attributes["value"])
    return data is None or "name" in op.attributes or data.numel > INLINE_LIMIT


def _without_shared(ops: list[onnx.OnnxOp], called: set[Operation]) -> list[onnx.OnnxOp]:
    """Leave out what this call computes, without weights, both for itself and for other calls.

    Otherwise the first call would get a body of its own.
    """
    own = {inner for op in ops for inner in op.walk()}
    weightless: set[Operation | Block] = set()
    for op in ops:
        makers = [operand.owner for operand in op.operands]
        if not op.regions and all(x in weightless or not (x in own or _is_weight(x)) for x in makers):
            weightless.add(op)
    shared: set[Operation | Block] = set()
    for op in reversed(ops):
        users = {use.operation for result in op.results for use in result.uses}
        if op in weightless and (users & shared or (users & own and (users - own) & called)):
            shared.add(op)
    return [op for op in ops if op not in shared]


def _replace_by_call(ops: list[onnx.OnnxOp], scope: str, library: "_Library") -> None:
    inside = {inner for op in ops for inner in op.walk()}
    leaving = [x for op in ops for x in op.results if any(use.operation not in inside for use in x.uses)]
    if not leaving:
        return
    body, arguments = _body_of(ops, leaving, scope)
    call = onnx.CustomOp.make(arguments, [value.type for value in leaving], scope=scope)
    program.put(call, onnx.DOMAIN, DOMAIN)
    program.put(call, onnx.OP_TYPE, library.name_of(body, calls_of(scope)[-1].class_name))
    call.location = ops[0].location
    assert ops[-1].parent is not None
    ops[-1].parent.insert_op_after(call, ops[-1])
    for old, new in zip(leaving, call.results):
        old.replace_all_uses_with(new)
    for op in reversed(ops):
        erase(op)


def _body_of(
    ops: list[onnx.OnnxOp], leaving: Sequence[SSAValue], scope: str
) -> tuple[FuncOp, list[SSAValue]]:
    """A function with copies of `ops`, and the values to call it with: the weights come last."""
    block, copies = Block(), dict[SSAValue, SSAValue]()
    block.add_ops([op.clone(copies) for op in ops])
    made = set(copies.values())
    uses = [(op, i, x) for op in block.walk() for i, x in enumerate(op.operands) if x not in made]
    arguments: list[SSAValue] = []
    for op, position, value in sorted(uses, key=lambda use: _is_weight(use[2].owner)):
        # A weight is an argument at each use: two that are equal in one call need not be in the next.
        if _is_weight(value.owner) or not (value in copies or isinstance(value.owner, _LITERALS)):
            copies[value] = block.insert_arg(value.type, len(arguments))
            arguments.append(value)
        elif value not in copies and isinstance(value.owner, Operation) and block.first_op:
            block.insert_op_before(literal := value.owner.clone(copies), block.first_op)
            literal.attributes.pop(SCOPE, None)
        op.operands[position] = copies[value]
    root = root_scope(calls_of(scope)[-1].class_name)
    for op in block.walk():
        within = f"{scope_of(op)}/".startswith(f"{scope}/")
        program.put(op, SCOPE, root + scope_of(op).removeprefix(scope) * within)
    function = program.new_function(root, block, [copies[value] for value in leaving])
    program.put(function, SCOPE, root)
    return function, arguments


class _Library:
    """The local functions, each body once."""

    def __init__(self, module: ModuleOp) -> None:
        self.module = module
        self.functions: dict[Hashable, FuncOp] = {}

    def name_of(self, function: FuncOp, class_name: str) -> str:
        if onnx.OPSET in self.module.attributes:
            mark_guarded(function.walk())
        first = self.functions.setdefault((class_name, _structure(function)), function)
        if first is function:
            taken = {program.get(each, onnx.OP_TYPE) for each in program.functions(self.module)}
            names = (f"{class_name}_{number}" if number else class_name for number in count())
            name = next(name for name in names if name not in taken)
            program.put(function, onnx.DOMAIN, DOMAIN)
            program.put(function, onnx.OP_TYPE, name)
            function.sym_name = StringAttr(f"{DOMAIN}.{name}")
            self.module.body.block.add_op(function)
        else:
            for mine, theirs in zip(list(_values(first)), _values(function)):
                info, other = tensor_info(mine.type), tensor_info(theirs.type)
                if info and other and info != other:
                    retype(mine, tensor_type(*info.join(other)))
            program.update_signature(first)
            function.drop_all_references()
        return program.get(first, onnx.OP_TYPE)


def _values(function: FuncOp) -> Iterator[SSAValue]:
    for op in function.walk():
        yield from op.results
        for region in op.regions:
            yield from region.block.args


def _structure(function: FuncOp) -> Hashable:
    """Equal for bodies that differ at most in their labels and in the sizes of their tensors."""
    numbers = {value: number for number, value in enumerate(_values(function))}
    kinds = tuple(info.dtype if (info := tensor_info(value.type)) else value.type for value in numbers)
    return kinds, *(
        (
            op.name,
            len(op.results),
            requirement_of(op),
            tuple(numbers[operand] for operand in op.operands),
            frozenset(
                (name, tensor_data(value) or repr(from_attribute(value)))
                for name, value in op.attributes.items()
                if name not in (SCOPE, onnx.NOTES)
            ),
        )
        for op in function.body.walk()
    )
