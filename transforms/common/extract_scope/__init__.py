"""The `extract-scope` pass."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ....dialects import onnx
from ....ir import program
from ....support.diagnostics import CompileError
from .cut import Cut


@dataclass(frozen=True)
class ExtractScope(ModulePass):
    """Make one submodule the whole model: the values that enter it are the inputs, in the order of their
    first use, and those that leave it the outputs, in the order in which it computes them.

    `scope` is an attribute path, such as `encoder.layer.3`, or a scope; it defaults to the one that the
    module asks for. Weights stay weights, and state stays state. A size that can be read off an input is
    no input, and an input that the module writes in place gives the further output `NAME.next`. The module's
    own checks stay, unless they concern only the sizes of tensors that it does not read.

    The pass belongs after `specialize`, where each view and write is still in the module that made it, and
    brings a program that has just been read to that point. Later IR is cut between the ops that it has.
    """

    name = "extract-scope"

    scope: str = ""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        wanted = self.scope or str(program.get(op, program.EXTRACT, ""))
        if not wanted:
            raise CompileError('say which module to extract: extract-scope{scope="encoder.layer.3"}')
        if "*" in wanted:
            raise CompileError(f"only one module can be extracted, so its name cannot hold a *: {wanted}")
        program.put(op, program.EXTRACT, None)
        main = program.main_function(op)
        new = Cut(main, wanted).function()
        op.body.block.insert_op_before(new, main)
        main.detach()
        for note in (program.EQUAL_SIZES, program.FORMULAS, program.POSITIVE_SIZES):
            program.put(op, note, None)  # The checks that hold them stay behind.
        program.put(op, onnx.REST, None)  # It declares the old outputs.
