from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...dialects import onnx, prim
from ...dialects.onnx.builder import GraphBuilder
from ...ir import program
from ...ir.rewriting import erase, ops_below, replace
from ..conversion.prim_to_onnx.check_tokens import requirement_of
from ..torch.remove_dead_code import remove_dead_code


@dataclass(frozen=True)
class RemoveChecks(ModulePass):
    """Remove every `prim.check`, and what only computes its condition. One in ONNX form is taken to pass.

    `to-onnx` runs it after `specialize` if the module has `torchdown.no_checks`, and only once:
    the checks that `functionalize` adds later keep the conversion itself right.
    """

    name = "remove-checks"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        program.put(op, program.NO_CHECKS, None)
        program.put(op, program.FORMULAS, None)
        b = GraphBuilder()
        for function in program.functions(op):
            for each in ops_below(function):
                if isinstance(each, prim.CheckOp):
                    erase(each)
                elif requirement_of(each) is not None:
                    passed = b.constant(1).ssa
                    b.insert_before(each)
                    replace(each, [passed])
            if onnx.OPSET not in op.attributes and not program.get(function, program.ENDS_IN_CHECKS):
                remove_dead_code(function)
