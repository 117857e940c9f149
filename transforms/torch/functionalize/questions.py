"""What depends on strides, which must be settled while tensors still lie where PyTorch has them."""

from itertools import takewhile

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import SSAValue

from ....analysis.memory_layout import Layouts, step_to
from ....analysis.memory_layout.result_layouts import order_of_format
from ....analysis.memory_layout.storage import (
    has_usual_strides,
    is_argument,
    is_cut_from_argument,
    storage_of,
    viewed_tensors,
)
from ....analysis.memory_layout.strides import Overlap
from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.aten.layouts import CHANNELS_LAST_FORMATS, CONTIGUOUS_FORMAT, QUESTIONS, Rule
from ....dialects.prim.operands import constant_argument
from ....ir import gradients, sizes
from ....ir.rewriting import ops_below, replace
from ....ir.types import shape_of
from ...building.value import AtenSize
from ...conversion.aten_to_onnx.aten_builder import AtenBuilder
from ...decompositions.pieces import most, product
from ..remove_dead_code import remove_dead_code
from .measuring import Condition, Geometry, all_of, any_of
from .stride_checks import StrideChecks

_ADDRESSING = ("aten.as_strided", "aten.as_strided_copy", "aten.as_strided_scatter")

_Answer = tuple[AtenSize | None, Condition]
"""None if the layouts do not tell, and when it is PyTorch's."""


def settle_layouts(module: ModuleOp, function: FuncOp, has_gradients: bool) -> None:
    """Answer the questions, and give each `as_strided` all the memory that it can reach, as one tensor.

    What the layouts do not settle stays, and is refused later.
    """
    pending = [
        x for x in ops_below(function) if isinstance(x, AtenOp) and x.name in (*QUESTIONS, *_ADDRESSING)
    ]
    answers, has_changed = set[SSAValue](), False
    while pending:  # One answer may tell the layout of a later view.
        settler = _Settler(function, answers, has_gradients)
        left = [op for op in pending if not settler.settles(op)]
        if settler.loses_gradients:
            gradients.note_loss(module, "functionalize")
        if len(left) == len(pending):
            break
        pending, has_changed = left, True
    if has_changed:
        remove_dead_code(function)


class _Settler:
    def __init__(self, function: FuncOp, doubtful: set[SSAValue], has_gradients: bool) -> None:
        self.has_gradients, self.loses_gradients = has_gradients, False
        self.b, self.function, self.doubtful = AtenBuilder(), function, doubtful
        self.layouts = Layouts(function.body.block, self.b.inference)
        self.checks = StrideChecks(
            self.b, lambda x: x in doubtful or getattr(x.owner, "name", "") in QUESTIONS
        )

    def settles(self, op: AtenOp) -> bool:
        is_settled = self._answers(op) if op.name in QUESTIONS else self._widens(op)
        self.b.discard()
        return is_settled

    def _geometry(self, op: AtenOp) -> Geometry | None:
        tensor = op.operands[0]
        return None if shape_of(tensor) is None else Geometry(self.b, self.layouts, self.function, tensor)

    def _answers(self, op: AtenOp) -> bool:
        answer, is_right = self._answer(op)
        if answer is None:
            return False
        value = self.b.operand(answer)
        self.b.insert_before(op)
        self.checks.guard_uses(op, is_right)
        self.doubtful.update([] if is_right is True else [value])
        replace(op, [value])
        return True

    def _answer(self, op: AtenOp) -> _Answer:
        b, tensor, format = (
            self.b,
            op.operands[0],
            constant_argument(op, "memory_format") or CONTIGUOUS_FORMAT,
        )
        asks_density = "is_contiguous" in op.name
        if asks_density and format == CONTIGUOUS_FORMAT and self.layouts.of(tensor).contiguous is not None:
            return self.layouts.of(tensor).contiguous or b.aten.eq(b.aten.numel(tensor), 0), True
        if (geometry := self._geometry(op)) is None:
            return None, True
        if asks_density:
            return self._is_contiguous(geometry, format)
        if op.name == "aten.storage_offset":
            return geometry.offset(), is_argument(tensor) or geometry.has_elements()
        axis, rank = constant_argument(op, "dim"), geometry.tensor.rank
        return self._stride(geometry, axis % rank) if axis in range(-rank, rank) else (None, True)

    def _is_contiguous(self, geometry: Geometry, format: object) -> _Answer:
        """An empty tensor is contiguous. Whether it is channels-last goes by its strides."""
        rank = geometry.tensor.rank
        if (order := order_of_format(format, rank)) is None:
            return (False if format in CHANNELS_LAST_FORMATS.values() else None), True
        is_dense = geometry.is_dense(reversed(order))
        if is_dense is None or format != CONTIGUOUS_FORMAT:
            return is_dense, geometry.has_elements()
        return any_of([is_dense, self.b.aten.eq(self.b.aten.numel(geometry.tensor), 0)]), True

    def _stride(self, geometry: Geometry, axis: int) -> _Answer:
        tensor = geometry.tensor
        if is_argument(tensor.ssa):
            return product([most(self.b, geometry.size(i), 1) for i in range(axis + 1, tensor.rank)]), True
        stride, is_long = geometry.stride(axis), geometry.size(axis) > 1
        if isinstance(stride, int) and is_long is True and is_cut_from_argument(self.layouts, tensor.ssa):
            return stride, True
        is_usual = has_usual_strides(self.layouts, tensor.ssa)
        return stride, all_of([geometry.has_elements(), is_usual or is_long])

    def _widens(self, op: AtenOp) -> bool:
        b, tensor, layout = self.b, op.operands[0], self.layouts.of(op.operands[0])
        found, geometry = storage_of(self.layouts, tensor), self._geometry(op)
        if found is None or geometry is None:
            return False
        storage, order = found
        counts = (sizes.product(self.layouts.integers.shape(x) or ()) for x in (tensor, storage))
        if layout.contiguous and layout.offset == 0 and sizes.same(*counts):
            return False
        place = [*(geometry.stride(i) for i in range(geometry.tensor.rank)), geometry.offset()]
        is_relative, scatters = constant_argument(op, "storage_offset") is None, "scatter" in op.name
        if (is_relative and place[-1] is None) or (
            scatters and (None in place or layout.overlap is not Overlap.NONE)
        ):
            return False
        if not self._keeps_gradients(tensor, storage):
            if self.has_gradients:
                return False
            self.loses_gradients = True
        if is_relative and storage is not tensor:
            self.checks.require(op, op, [geometry.has_elements(), *self.checks.gives_nothing(op)])
        whole = storage if order == sorted(order) else b.aten.permute(storage, order).ssa
        at = op.schema.positions["storage_offset"]
        op.operands = [whole, *op.operands[1:at], b.operand(place[-1]) if is_relative else op.operands[at]]
        if scatters:  # It copies all the memory, and its result lies in the copy as its operand did.
            copy = b.call(op.name, *op.operands, type=whole.type)
            view = b.call(
                "aten.as_strided", copy, b.sizes(geometry.tensor), place[:-1], place[-1], type=op.result.type
            )
            b.insert_before(op)
            replace(op, [view])
        else:
            b.insert_before(op)
        return True

    def _keeps_gradients(self, tensor: SSAValue, storage: SSAValue) -> bool:
        """PyTorch's pass through each view, which may be a part, detached, or an input of `grad`."""
        return all(
            (step := step_to(view))
            and step.rule in (Rule.RESHAPE, Rule.PERMUTE)
            and not any(isinstance(use.operation, prim.ListOp) for use in view.uses)
            for view in takewhile(lambda each: each is not storage, viewed_tensors(self.layouts, tensor))
        )
