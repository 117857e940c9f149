"""Local simplifications that leave every element as it is."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ....dialects import onnx
from ....dialects.onnx.builder import GraphBuilder
from ....dialects.onnx.matching import OLDEST_KNOWN_OPSET, Rules
from ....ir.rewriting import rewrite
from .elements import ELEMENTS
from .movement import LAYOUT

_RULES = Rules(LAYOUT | ELEMENTS)


@dataclass(frozen=True)
class OnnxCanonicalize(ModulePass):
    """Remove ops that do nothing, merge runs of transposes, reshapes, slices and casts where that is exact,
    and make the targets of Reshape constant. What falls out of use is left for `onnx-dce`.
    """

    name = "onnx-canonicalize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if (opset := onnx.opset_of(op)) >= OLDEST_KNOWN_OPSET:
            rewrite(op, GraphBuilder(opset), _RULES.patterns)
