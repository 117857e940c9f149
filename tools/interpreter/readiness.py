"""Which programs can be run as they stand, and how to get there from one that has only been read."""

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ...analysis import stages
from ...analysis.sharing import pure_form
from ...analysis.typed import Typed
from ...dialects import caffe2, new_context, prim
from ...dialects.aten import AtenOp
from ...dialects.aten.layouts import QUESTIONS
from ...ir import gradients, program
from ...ir.rewriting import ops_below
from ...transforms import pipeline
from ...transforms.conversion.aten_to_onnx.lowering_table import find_lowering
from ...transforms.pass_table import PASSES
from ...transforms.running import run_pass

PREPARING = (
    *("substitute-functions", "inline", "set-mode", "specialize", "differentiate"),
    *("caffe2-ssa-rewrite", "convert-caffe2-to-onnx"),
)
"""The passes that it takes to make a model runnable."""
_RUNNABLE = (
    *(prim.ConstantOp, prim.UninitializedOp, prim.ListOp, prim.UnpackOp, prim.CustomOp),
    *(prim.CheckOp, prim.IfOp, prim.LoopOp, prim.YieldOp),
)


def is_ready(module: ModuleOp) -> bool:
    return _has_types(module) and not stages.wants_gradients(module)


def _has_types(module: ModuleOp) -> bool:
    if not stages.takes_specs(module):
        return True
    if caffe2.nets(module) or program.SPECS in module.attributes:
        return False
    arguments = program.main_function(module).body.block.args
    return all(Typed.of_type(each.type) for each in arguments) and all(map(_is_runnable, ops_below(module)))


def _is_runnable(op: Operation) -> bool:
    if not isinstance(op, AtenOp):
        return isinstance(op, _RUNNABLE) or not op.name.startswith(("prim.", "func.call"))
    if op.name == gradients.CALL:
        return True
    schema = pure_form(op.schema) if op.schema.written else op.schema
    return schema is not None and (op.name in QUESTIONS or find_lowering(schema.op_name) is not None)


def runnable_copy(module: ModuleOp) -> ModuleOp:
    """If the module is not ready, the copy has had the first steps of `to-onnx`."""
    copy = module.clone()
    if not _has_types(copy):
        steps = [name for name in pipeline.route(copy) if name in PREPARING and name != "differentiate"]
        pipeline.run_passes(copy, [PASSES[name]()() for name in steps])
    if stages.wants_gradients(
        copy
    ):  # By itself, since the user's passes that come before it are to be checked.
        run_pass(PASSES["differentiate"]()(), new_context(), copy)
    return copy
