"""`functionalize`: writes to tensors become new values."""

from dataclasses import dataclass, replace

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.passes import ModulePass

from ....analysis.aliases import Aliases
from ....analysis.memory_layout import NOT_ADDRESSABLE
from ....analysis.outputs import Served
from ....analysis.places import Chosen, Place, Root, View, apparent_base, is_inside
from ....analysis.sharing import pure_form, resized_results
from ....analysis.stages import wants_gradients
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.aten.effects import CHANGING_SHAPE, CHANGING_STORAGE, READING_ONLY_SHAPES
from ....ir import gradients, program, types
from ....ir.rewriting import erase, ops_below
from ....ir.scopes import blocker_at, scope_of, stamp
from ....support.diagnostics import Blocker, CompileError
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder
from ...conversion.aten_to_onnx.aten_types import TypeInference
from ..remove_dead_code import remove_dead_code
from .copies import conditions_for_views
from .gradient_checks import require_no_doubts, require_plain_inputs
from .histories import histories_for, input_of, lists_inputs, owners_of
from .questions import settle_layouts
from .resizing import mark_resizes
from .running_statistics import spell_out_updates
from .shared_gradients import writes_to_shared_gradients
from .shared_state import writes_to_shared_state
from .used_inputs import answer_uses
from .versions import Layer, Versions
from .views import contiguous_copy
from .writes import Write

_DROPPABLE = (
    "only an alias that TorchScript does not know of, such as the result of an eval-mode dropout, reads this "
    "write, so PyTorch may or may not drop it; write to a clone(), or write before the alias is made"
)
_RESHAPES = "changes the shape of its operand; run specialize first, or use the operator that returns a view"
_RESIZES = "changes the size or the memory of its operand; make a new tensor instead"
_NOT_OF_ELEMENTS = dict.fromkeys(CHANGING_SHAPE, _RESHAPES) | dict.fromkeys(CHANGING_STORAGE, _RESIZES)
"""These are refused even if no element is read afterwards: a size may be."""
_NO_PURE_FORM = "writes in place, and has no form that returns the result instead"


@dataclass(frozen=True)
class Functionalize(ModulePass):
    """Replace every write to a tensor with a new value, which later reads see through any view or alias.

    A write becomes the op's pure form, cast to the target's dtype, and is scattered back through the
    chain of views to the base. Views of the base are taken again when they are next read. A base that a
    branch or loop writes becomes one more of its results. If a value is read that may or may not share
    memory with one that was written, the write is refused. So is one whose result depends on the order
    in which PyTorch visits the elements. Norms in training write their running statistics.
    Where the layout is known, `is_contiguous`, `stride` and `storage_offset` become arithmetic on sizes, and
    `as_strided` of a view becomes that of the whole tensor behind it.
    """

    name = "functionalize"
    needs = ("inline", "specialize")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        has_gradients = wants_gradients(op)
        for function in program.functions(op):
            if has_gradients:
                require_no_doubts(op, function)
            self._remove_writes(op, function, has_gradients)
            if has_gradients:
                require_plain_inputs(function)
                answer_uses(function)

    def _remove_writes(self, module: ModuleOp, function: FuncOp, has_gradients: bool) -> None:
        settle_layouts(module, function, has_gradients)
        spell_out_updates(function)
        if not (writers := [each for each in ops_below(function) if _targets(each)]):
            return
        use_targets_for_results(function)
        mark_resizes(function)
        aliases = Aliases(function.body.block, TypeInference(), {}, has_gradients)
        if has_gradients and (shared := dict.fromkeys(writes_to_shared_gradients(aliases, function))):
            raise CompileError(*shared)
        # To decide at run time what is a view takes branches, so see first whether it is needed.
        if _may_reach_copies(aliases, writers):
            trial = function.clone()
            if _rewrite(trial, Aliases(trial.body.block, TypeInference(), {}, has_gradients), has_gradients):
                aliases = Aliases(
                    function.body.block, TypeInference(), conditions_for_views(aliases), has_gradients
                )
        if not has_gradients and histories_for(aliases, [x for each in writers for x in _targets(each)]):
            gradients.note_loss(module, self.name)
        if blockers := _rewrite(function, aliases, has_gradients):
            raise CompileError(*blockers)


def use_targets_for_results(function: FuncOp) -> None:
    """A write returns its target. Leave one name for both."""
    for op in (each for each in ops_below(function) if isinstance(each, AtenOp)):
        for result, target in zip(op.results, _targets(op)):
            if result.index not in resized_results(op):
                result.replace_all_uses_with(target)


def _may_reach_copies(aliases: Aliases, writers: list[Operation]) -> bool:
    targets = (aliases.places.get(target) for op in writers for target in _targets(op))
    written = (root for place in targets if place for root in place.roots)
    return bool(aliases.views_or_copies) and any(any(aliases.suspects(root)) for root in written)


def _rewrite(function: FuncOp, aliases: Aliases, has_gradients: bool) -> list[Blocker]:
    ops = ops_below(function)
    shared = writes_to_shared_state(function, aliases, [(x, op) for op in ops for x in _targets(op)])
    histories = histories_for(aliases, [x for op in ops for x in _targets(op)]) if has_gradients else {}
    rewriter = _Rewriter(aliases, ops, histories)
    rewriter.visit(function.body.block)
    rewriter.versions.deferred.settle()
    program.update_signature(function)
    remove_dead_code(function)
    return shared + rewriter.blockers + rewriter.needed_doubts(function)


def _targets(op: Operation) -> list[SSAValue]:
    return [op.operands[i] for i in op.schema.written] if isinstance(op, AtenOp) else []


class _Rewriter:
    def __init__(self, aliases: Aliases, ops: list[Operation], histories: dict[Place, Root]) -> None:
        self.aliases, self.b = aliases, AtenBuilder()
        self.versions = Versions(aliases, self.b, histories)
        self.blockers = [blocker_at(op, NOT_ADDRESSABLE) for op in ops if aliases.layouts.is_blind(op)]
        self.writes = {
            op: Write(self.versions, op, pure)
            for op in ops
            if isinstance(op, AtenOp) and op.schema.written and (pure := pure_form(op.schema))
            if all(types.is_tensor(target.type) for target in _targets(op))
        }
        self.doubts: dict[Operation | Block, Blocker] = {}
        """Ops that stand for a value which is not known. The program is refused unless they are dead."""
        self.unread: dict[Root, tuple[Place, Operation, bool]] = {}
        """The last write to a root, until TorchScript sees it read, and whether a hidden alias reads it."""

    def visit(self, block: Block) -> None:
        self.versions.define(block.args)
        for op in list(block.ops):
            if isinstance(op, AtenOp) and op.schema.written:
                self._visit_write(op)
                continue
            if not (isinstance(op, AtenOp) and op.schema.base_name in READING_ONLY_SHAPES):
                self._update_operands(op)
            if isinstance(op, prim.IfOp):
                self.versions.merge(op, [self._visit_region(each) for each in op.blocks])
            elif isinstance(op, prim.LoopOp):
                self._visit_loop(op)
            self.versions.define(op.results)

    def needed_doubts(self, function: FuncOp) -> list[Blocker]:
        """The writes that could not be followed, if a result depends on that."""
        left = ops_below(function) if self.doubts else []
        droppable = (blocker_at(write, _DROPPABLE) for _, write, is_read in self.unread.values() if is_read)
        doubts = {op: self.doubts[op] for op in left if op in self.doubts}
        advice = Served([function]).advice_against(*doubts) if doubts else ""
        return [*(replace(each, message=each.message + advice) for each in doubts.values()), *droppable]

    def _doubted(self, value: SSAValue, reason: Blocker) -> SSAValue:
        marked = self.b.call("aten.alias", value, type=value.type)
        self.doubts[marked.owner] = reason
        return marked

    def _update_operands(self, op: Operation) -> None:
        if isinstance(op, prim.UnpackOp) and any(
            isinstance(self.aliases.places.get(x), View) for x in op.results
        ):
            return  # Its views were taken by the op before.
        if lists_inputs(op):
            op.operands = [input_of(self.versions, op, x) for x in op.operands]
            return
        operands = [self._read_value(x) if scope_of(op) else self._read_for_return(x) for x in op.operands]
        if op.name.startswith("aten.as_strided"):
            operands[0] = contiguous_copy(self.b, operands[0])
        if operands != list(op.operands):
            op.operands = operands
        self.b.insert_before(op)

    def _read_for_return(self, value: SSAValue) -> SSAValue:
        """A `return` has no scope, so a view that is taken again for it keeps the one that it had."""
        current = self._read_value(value)
        if isinstance(origin := value.owner, Operation):
            for new in self.b.so_far():
                stamp(new, origin)
        return current

    def _read_value(self, value: SSAValue) -> SSAValue:
        place, versions = self.aliases.places.get(value), self.versions
        if place is None:
            return value
        for root in place.roots:
            if unread := self.unread.pop(root, None):
                written, read = unread[0], apparent_base(place)
                if written is not read and (isinstance(written, View) or isinstance(read, View)):
                    self.unread[root] = written, unread[1], True
        value = versions.read(place) if any(root in versions.current for root in place.roots) else value
        reason = next(filter(None, map(versions.spoiled.get, place.roots)), None)
        return self._doubted(value, reason) if reason else value

    def _visit_write(self, op: AtenOp) -> None:
        if (write := self.writes.get(op)) is None or op.schema.base_name in _NOT_OF_ELEMENTS:
            self.blockers.append(blocker_at(op, _NOT_OF_ELEMENTS.get(op.schema.base_name, _NO_PURE_FORM)))
            return
        operands = [self._read_value(each) for each in write.read]
        for target in _targets(op):
            self._read_value(target)
        write.apply(operands)
        for place in write.targets:
            if not isinstance(base := apparent_base(place), Chosen):
                self.unread[place.roots[0]] = base, op, False
        self.b.insert_before(op)
        erase(op)

    def _visit_region(self, block: Block) -> Layer:
        with self.versions.layer() as layer:
            self.visit(block)
        return layer

    def _visit_loop(self, op: prim.LoopOp) -> None:
        (body,) = op.blocks
        places, versions = self.aliases.places, self.versions
        writes = {
            root: each
            for each in ops_below(op)
            for x in _targets(each)
            if x in places
            for root in places[x].roots
        }
        targets = (places[x] for each in ops_below(op) for x in _targets(each) if x in places)
        recorded = (versions.histories.get(owner) for place in targets for owner in owners_of(place))
        changed = dict.fromkeys([*writes, *filter(None, recorded)])
        carried = [root for root in changed if not is_inside(root.value, op)]
        op.operands = [*op.operands, *map(versions.elements, carried)]
        for root, write in writes.items():  # A write late in one trip comes before a read early in the next.
            versions.spoil_suspects(root, write)
        with versions.layer() as layer:
            layer.current.update({root: body.insert_arg(root.value.type, len(body.args)) for root in carried})
            self.visit(body)
        for root in carried:
            if reason := layer.spoiled.get(root):
                layer.current[root] = self._doubted(layer.current[root], reason)
        self.b.insert_before(body.last_op or op)
        versions.merge(op, [layer])
