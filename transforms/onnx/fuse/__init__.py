"""Fusion of several ops into one."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ....analysis.positive_sizes import PositiveSizes
from ....dialects import onnx
from ....dialects.onnx.matching import OLDEST_KNOWN_OPSET, target_opset
from ....ir import program
from ....ir.rewriting import rewrite
from ....targets.runtimes import target_of
from ..dce import remove_dead_code
from . import attention, formulas, layers, norms, rotary, shared_heads
from .fuser import FUSIONS, OLDEST_BUILT_OPSET, TRANSFORMER_FUSIONS, Fuser

__all__ = ["OnnxFuse", "attention", "formulas", "layers", "norms", "rotary", "shared_heads"]


@dataclass(frozen=True)
class OnnxFuse(ModulePass):
    """Fuse what follows or precedes a convolution or a matrix product into it, and replace formulas by the
    operators that the target opset has for them. Heads that share keys and values get no copies of them.
    Results may differ by rounding.

    The fused op keeps the scope of the main one. A value that something else reads is not fused away.
    """

    name = "onnx-fuse"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if (opset := onnx.opset_of(op)) < OLDEST_KNOWN_OPSET:
            return
        b = Fuser(opset, target_opset(op), target_of(op).kernels, PositiveSizes(op))
        # `onnx-set-dtype` chooses a type for each step of attention, so it must still see them.
        whole = b.has("Attention") and opset >= OLDEST_BUILT_OPSET and program.DTYPE not in op.attributes
        whole = whole and "Attention" not in target_of(op).kernels.absent
        for rules in (TRANSFORMER_FUSIONS, FUSIONS) if whole else (FUSIONS,):
            if rewrite(op, b, rules.patterns):
                remove_dead_code(op)
