"""Fusion of several ops into one."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ....dialects import onnx
from ....dialects.onnx.matching import OLDEST_KNOWN_OPSET, target_opset
from ....ir.rewriting import rewrite
from ..dce import remove_dead_code
from . import formulas, layers
from .fuser import FUSIONS, Fuser

__all__ = ["OnnxFuse", "formulas", "layers"]


@dataclass(frozen=True)
class OnnxFuse(ModulePass):
    """Fuse what follows or precedes a convolution or a matrix product into it, and replace formulas by the
    operators that the target opset has for them. Results may differ by rounding.

    The fused op keeps the scope of the main one. A value that something else reads is not fused away.
    """

    name = "onnx-fuse"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        opset = onnx.opset_of(op)
        if opset >= OLDEST_KNOWN_OPSET and rewrite(op, Fuser(opset, target_opset(op)), FUSIONS.patterns):
            remove_dead_code(op)
