"""The types of an ONNX model get their shapes from its inputs, and not from what the file declares."""

from xdsl.dialects.builtin import ModuleOp

from ...analysis.onnx_shapes import derived_facts, settles
from ...dialects import onnx
from ...dialects.onnx.builder import Facts
from ...ir import program
from ...ir.rewriting import ops_below, replace
from ...ir.xdsl_internals import retype


def derive_shapes(module: ModuleOp) -> None:
    """Give each tensor and sequence in `main` the shape that it has for every input."""
    main, facts = program.main_function(module), derived_facts(module)
    for op in ops_below(main):
        for value in (*op.results, *(argument for region in op.regions for argument in region.block.args)):
            if (old := Facts.of_type(value.type)) is not None:
                found = facts.get(value)
                retype(value, old._replace(shape=found and found.shape).type)
        if onnx.is_declaration(op) and settles(facts.get(op.operands[0]), op.results[0].type):
            replace(op, op.operands)
    program.update_signature(main)
