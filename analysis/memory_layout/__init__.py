"""How tensors lie in PyTorch's memory.

ONNX has only values. But the layout decides whether `reshape` and `contiguous` copy, which elements a
write reaches, and what `as_strided` reads. The model's inputs are taken to be contiguous.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.aten.layouts import Rule, rule_of
from ...ir import program, types
from ...ir.op import yielded
from ...ir.rewriting import ops_below
from ...ir.tensors import tensor_data
from ...ir.types import shape_of
from ..sharing import pure_form, resized_results
from ..typed import Inference
from . import result_layouts
from .index_arithmetic import Integers
from .result_layouts import Operand
from .strides import NEW, PLAIN, UNKNOWN, Layout
from .views import Step

NOT_ADDRESSABLE = (
    "depends on how its input lies in memory, which is not known; "
    "apply it to x.clone(memory_format=torch.contiguous_format), or use unfold"
)
_MOST_ROUNDS = 3


def holds_tensors(value: SSAValue) -> bool:
    type = value.type.element if isinstance(value.type, types.ListType) else value.type
    return types.is_tensor(type) or isinstance(type, types.OptionalType)


def step_to(value: SSAValue) -> Step | None:
    """The aten op that gives a tensor, itself or in a list that is unpacked."""
    op = value.owner
    unpack = op if isinstance(op, prim.UnpackOp) else None
    source = unpack.operands[0].owner if unpack else op
    return Step(source, value, unpack) if isinstance(source, AtenOp) else None


class Layouts:
    """The layouts in one function. That of a list holds of each of its tensors."""

    def __init__(self, body: Block, inference: Inference) -> None:
        self.integers = Integers(inference)
        self._layouts: dict[SSAValue, Layout | None] = dict.fromkeys(body.args, PLAIN)
        """None where there is no tensor: in an empty list, or after a `raise`."""
        self._views: dict[SSAValue, bool | None] = {}
        function = body.parent_op()
        states = _states(function) if isinstance(function, FuncOp) else []
        self._layouts.update({before: saved for before, _, saved in states})
        self._settle(body, [before for before, _, _ in states], [after for _, after, _ in states])

    def of(self, value: SSAValue) -> Layout:
        return self._layouts.get(value, UNKNOWN) or PLAIN

    def is_view(self, value: SSAValue) -> bool | None:
        """Whether a result is certainly the view that its `Step` describes, certainly new, or None."""
        return self._views.get(value)

    def is_blind(self, op: Operation) -> bool:
        """Whether this is an `as_strided` that reads memory whose order is not known."""
        if not isinstance(op, AtenOp) or not op.name.startswith("aten.as_strided"):
            return False
        return not result_layouts.is_addressable(op, self.of(op.operands[0]))

    def _joined(self, values: Iterable[SSAValue]) -> Layout | None:
        found = (self._layouts.get(value, UNKNOWN) for value in values if holds_tensors(value))
        layouts = [each for each in found if each is not None]
        return reduce(Layout.join, layouts) if layouts else None

    def _settle(self, body: Block, carried: Sequence[SSAValue], last: Sequence[SSAValue]) -> None:
        """Visit a block whose next run gets the values `last` as `carried`, until their layouts hold."""
        for attempt in range(_MOST_ROUNDS + 1):
            self._visit(body)
            joined = {a: self._joined([a, b]) for a, b in zip(carried, last) if holds_tensors(a)}
            if all(self._layouts[value] == layout for value, layout in joined.items()):
                return
            self._layouts.update(joined if attempt < _MOST_ROUNDS - 1 else dict.fromkeys(joined, UNKNOWN))

    def _visit(self, block: Block) -> None:
        for op in block.ops:
            if isinstance(op, prim.IfOp):
                for each in op.blocks:
                    self._visit(each)
                for result, *values in zip(op.results, *map(yielded, op.blocks)):
                    self._layouts[result] = self._joined(values)
            elif isinstance(op, prim.LoopOp):
                (body,) = op.blocks
                for argument, first in zip(body.args[1:], op.operands[2:]):
                    # What an inner loop has found in an earlier round still holds, and saves it rounds.
                    earlier = [argument] if argument in self._layouts else []
                    self._layouts[argument] = self._joined([first, *earlier])
                self._settle(body, body.args[1:], yielded(body)[1:])
                self._layouts.update(zip(op.results, map(self._layouts.__getitem__, body.args[1:])))
            else:
                for result in filter(holds_tensors, op.results):
                    self._layouts[result] = self._result(op, result)

    def _result(self, op: Operation, result: SSAValue) -> Layout | None:
        if isinstance(op, prim.ConstantOp):
            data = tensor_data(op.value)
            return data and Layout.saved(data.shape, *data.placement)
        if isinstance(op, prim.UninitializedOp):
            return None
        if (step := step_to(result)) is None:
            return self._joined(op.operands) if isinstance(op, (prim.ListOp, prim.UnpackOp)) else NEW
        if step.op.schema.written:
            return self._written(step)
        shared = list(filter(holds_tensors, step.sources))
        if not shared or _multiplies(step.op):
            self._views[result] = False
            rule = None if shared else step.rule
            return result_layouts.of_new_tensor(
                step.op, rule, shape_of(result), self._operands(step.op.operands)
            )
        if not step.op.schema.results[0].type.mentions("Tensor"):  # An operator on lists of anything.
            return self._joined(shared)
        base = self.of(shared[0])
        view = self._views[result] = result_layouts.is_view(step, base, self.integers)
        if view is None:
            return result_layouts.of_view_or_copy(step, self._operands(shared))
        if view:
            return result_layouts.of_view(step, base, self.integers)
        return result_layouts.of_copy(step, Operand(shared[0], base))

    def _operands(self, values: Iterable[SSAValue]) -> list[Operand]:
        return [Operand(value, self.of(value)) for value in values if holds_tensors(value)]

    def _written(self, step: Step) -> Layout:
        op = step.op
        target = self.of(op.operands[op.schema.written[min(step.index, len(op.schema.written) - 1)]])
        if step.index not in resized_results(op):
            return target
        pure = pure_form(op.schema)
        rule = Rule.FOLLOWS if pure and rule_of(pure) not in (None, Rule.KEEPS_STRIDES) else None
        return target.join(result_layouts.of_new_tensor(op, rule, None, self._operands(op.operands)))


def _multiplies(op: AtenOp) -> bool:
    """`einsum` gives a view only of a lone operand."""
    items = op.operands[1].owner if op.name == "aten.einsum" else None
    return isinstance(items, prim.ListOp) and len(items.operands) > 1


def _states(function: FuncOp) -> list[tuple[SSAValue, SSAValue, Layout]]:
    """Each piece of state before and after a call, and how it was saved."""
    if not (names := program.names(function, "states")):
        return []
    inputs, outputs = program.ports(function)
    placements = program.placements(function)
    found: list[tuple[SSAValue, SSAValue, Layout]] = []
    for name in filter(inputs.__contains__, names):
        layout = PLAIN
        if name in placements:
            layout = Layout.saved(*placements[name])
            if shape_of(inputs[name]) != placements[name][0] and not (layout.contiguous and layout.ordered):
                layout = Layout(overlap=layout.overlap)
        found.append((inputs[name], outputs.get(f"{name}.next", inputs[name]), layout))
    return found


def blind_reads(module: ModuleOp, inference: Inference) -> set[Operation]:
    """The `as_strided` ops that read memory whose order is not known."""
    found: set[Operation] = set()
    for function in program.functions(module):
        if readers := [op for op in ops_below(function) if op.name.startswith("aten.as_strided")]:
            found.update(filter(Layouts(function.body.block, inference).is_blind, readers))
    return found
