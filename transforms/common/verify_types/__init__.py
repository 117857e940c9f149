"""`verify-types`: declared types are held against the rules that infer them."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block
from xdsl.passes import ModulePass
from xdsl.utils.exceptions import VerifyException

from ....dialects import onnx, prim
from ....ir import structure
from ....ir.scopes import blaming_op
from ....support.diagnostics import blaming
from .agreement import require_well_formed
from .onnx_rules import OnnxRules
from .torch_rules import TorchRules


@dataclass(frozen=True)
class VerifyTypes(ModulePass):
    """Reject IR that is malformed, or whose types contradict what its ops make of their operands.

    A type may say less than can be inferred, or more. What cannot be inferred is believed, and so are the ops
    of a branch that is never taken. `torchdown-opt` does this on reading, and after every pass.
    """

    name = "verify-types"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        verify_types(op)


def verify_types(module: ModuleOp) -> None:
    structure.verify(module)
    with blaming(VerifyTypes.name):
        _verify_block(module.body.block, TorchRules(module), OnnxRules(module))


def _verify_block(block: Block, torch_rules: TorchRules, onnx_rules: OnnxRules) -> None:
    for op in block.ops:
        rules = onnx_rules if isinstance(op, onnx.OnnxOp) else torch_rules
        blocks = [inner for region in op.regions for inner in region.blocks]
        if isinstance(op, (prim.IfOp, onnx.IfOp)) and (known := rules.truth_of(op.operands[0])) is not None:
            blocks = [blocks[0 if known else 1]]
        for inner in blocks:
            _verify_block(inner, torch_rules, onnx_rules)
        with blaming_op(lambda op=op: op):
            try:
                for value in (*op.results, *(argument for inner in blocks for argument in inner.args)):
                    require_well_formed(value.type)
                rules.check(op, blocks)
            except VerifyException as error:
                raise structure.rejection(op, error) from None
        if isinstance(op, prim.RaiseOp):
            return
