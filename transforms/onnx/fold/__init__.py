"""Folding of what is known before the model runs."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp, UnrankedTensorType
from xdsl.passes import ModulePass

from ....dialects import onnx
from ....dialects.onnx import OnnxOp
from ....dialects.onnx.matching import OLDEST_KNOWN_OPSET, Replacement, target_opset
from ....ir import program
from ....ir.rewriting import ops_below, rewrite
from . import bit_casts, constants, disputes, known_structure, size_arithmetic
from .folder import FOLDS, Folder

__all__ = ["OnnxFold", "bit_casts", "constants", "disputes", "known_structure", "size_arithmetic"]


@dataclass(frozen=True)
class OnnxFold(ModulePass):
    """Fold constants, size arithmetic, an If whose condition is known, and sequences whose elements are.

    No tensor of more than `limit` elements is read or made. An op on larger weights becomes a pending
    transform of them, unless the file would grow, as it would if the weight were needed as it is too.
    A matrix of integer weights is neither unpacked nor made floats.
    """

    name = "onnx-fold"

    limit: int = 1 << 16

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if (opset := onnx.opset_of(op)) >= OLDEST_KNOWN_OPSET:
            folder = Folder(opset, min(opset, target_opset(op)), self.limit)
            _infer_open_ranks(folder, op)
            rewrite(op, folder, _infer_and_fold if onnx.IR_VERSION in op.attributes else FOLDS.patterns)


def _infer_open_ranks(b: Folder, module: ModuleOp) -> None:
    """Someone's pass may have left them open, and an output without a rank can only be an optional."""
    for function in program.functions(module):
        if UnrankedTensorType in map(type, function.function_type.outputs):
            for op in ops_below(function):
                if UnrankedTensorType in map(type, op.result_types):
                    size_arithmetic.sharpen_types(b, op)


def _infer_and_fold(b: Folder, op: OnnxOp) -> Replacement:
    size_arithmetic.sharpen_types(b, op)
    return FOLDS.first_match(b, op)
