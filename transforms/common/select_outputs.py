from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ...analysis import stages
from ...analysis.aliases import Aliases
from ...analysis.liveness import reaching, read_by, with_effects
from ...analysis.outputs import chosen_outputs, own_outputs
from ...dialects import caffe2, prim
from ...ir import gradients, program
from ...ir.op import terminator, yielded
from ...ir.rewriting import erase_unused, ops_below
from ...ir.scopes import blocker_at
from ...support.diagnostics import CompileError
from ..conversion.aten_to_onnx.aten_types import TypeInference
from ..conversion.prim_to_onnx.check_tokens import requirement_of, return_tokens
from ..torch.remove_dead_code import remove_dead_code

_LOSES_CHECK = "only outputs that are left out carry this check; keep one of them, or add --no-checks"


@dataclass(frozen=True)
class SelectOutputs(ModulePass):
    """Keep only these of the model's own outputs, in this order, and remove what only the others need.

    Each of `keep` is a name, a key with members under it, or a position from 0. It defaults to what the
    module asks for. Each `NAME.next` stays, and so do the inputs and the checks.
    An output whose gradient is still to be taken stays until the pass runs again, after `differentiate`.
    """

    name = "select-outputs"
    needs = ("inline", "specialize", "caffe2-ssa-rewrite")

    keep: tuple[str | int, ...] = ()

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        main = program.main_function(op)
        if not (choices := [*map(str, self.keep)] or program.names(op, program.OUTPUTS)):
            raise CompileError('say which outputs to keep: select-outputs{keep="logits",2}')
        names, own = program.output_names(main), own_outputs(main)
        if caffe2.nets(op):  # State still has one name at both ends.
            own = [name for name in own if name not in program.names(main, caffe2.OVERWRITTEN)]
        others = [name for name in names if name not in own or _is_listed_state(op, main, name)]
        requests = gradients.requested(op)
        to_come = [each.name for each in requests]
        chosen = [name for name in chosen_outputs(choices, own, [*others, *to_come]) if name in own]
        program.put(op, program.OUTPUTS, [*chosen, *to_come] if requests else None)
        differentiated = [each.output for each in requests if each.output in own]
        _keep_only(op, main, list(dict.fromkeys([*chosen, *differentiated, *others])))


def _is_listed_state(module: ModuleOp, main: FuncOp, name: str) -> bool:
    return bool(caffe2.nets(module)) and name in program.input_names(main)


def _keep_only(module: ModuleOp, main: FuncOp, names: list[str]) -> None:
    outputs = program.ports(main)[1]
    terminator(main.body.block).operands = kept = [outputs[name] for name in names]
    program.put(main, "outputs", names)
    program.update_signature(main)
    idle = reaching(outputs.values()) - reaching(kept)
    if stages.is_pytorch(module) and not stages.is_past_aten(module):
        for op in _harmless_custom_ops(main, idle):
            program.put(op, "pure", True)
        remove_dead_code(main)
        return
    _keep_checks(main, idle)
    erase_unused(main, lambda each: not idle.isdisjoint(each.results))


def _harmless_custom_ops(main: FuncOp, idle: set[SSAValue]) -> set[Operation]:
    """Those that serve only the others. They may write, so nothing that stays may share their memory."""
    ops, body = ops_below(main), main.body.block
    found: set[Operation] = {
        x for x in ops if isinstance(x, prim.CustomOp) and not idle.isdisjoint(x.results)
    }
    aliases = Aliases(body, TypeInference()) if found else None
    while aliases:
        running = with_effects(op for op in ops if op not in found)
        made = (result for op in running if not op.regions for result in op.results)
        needed = reaching([*yielded(body), *body.args, *read_by(running), *made])
        seen = {root for value in needed for root in aliases.memory_of(value)}
        staying = {
            op
            for op in found
            if any(x in needed for x in op.results) or any(seen & aliases.memory_of(x) for x in op.operands)
        }
        if not staying:
            break
        found -= staying
    return found


def _keep_checks(main: FuncOp, idle: set[SSAValue]) -> None:
    """In an ONNX file of ours, the checks hang on one of the outputs."""
    lost = [op for op in ops_below(main) if requirement_of(op) is not None and op.results[0] in idle]
    if nested := [op for op in lost if op.parent is not main.body.block]:
        raise CompileError(*(blocker_at(op, _LOSES_CHECK) for op in nested))
    if lost:
        return_tokens(main, [op.results[0] for op in lost])
