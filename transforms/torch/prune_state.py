from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.passes import ModulePass

from ...analysis.liveness import reaching, read_by, with_effects
from ...dialects import prim
from ...ir import program
from ...ir.rewriting import ops_below
from ...ir.scopes import stamp
from .remove_dead_code import remove_dead_code


@dataclass(frozen=True)
class PruneState(ModulePass):
    """Remove state whose earlier value can never reach a result or a check, such as an unread counter.

    State that the user has given a spec stays. An argument or a traced constant that turns out not to be
    written, since the write went to a copy, loses its result `NAME.next`. The constant is then no input.
    """

    name = "prune-state"
    needs = ("inline", "specialize", "functionalize")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        main = program.main_function(op)
        _drop_unchanged(main)
        states, defaults = program.names(main, "states"), program.pairs(main, "defaults")
        body, end = main.body.block, main.body.block.last_op
        if not states or end is None:
            return
        inputs, outputs = program.ports(main)
        idle = {name for name in states if name in defaults and name in inputs}
        needed_by_effects = read_by(with_effects(ops_below(main)))
        while True:
            kept = {name: value for name, value in outputs.items() if name not in {f"{n}.next" for n in idle}}
            live = reaching([*kept.values(), *needed_by_effects])
            needed = {name for name in idle if inputs[name] in live}
            if not needed:
                break
            idle -= needed
        end.operands = list(kept.values())
        remove_dead_code(main)
        idle = {name for name in idle if inputs[name].first_use is None}
        for name in idle:
            body.erase_arg(inputs.pop(name))
        program.put(main, "inputs", list(inputs))
        program.put(main, "outputs", list(kept))
        program.put(main, "states", [name for name in states if f"{name}.next" in kept])
        program.put(main, "defaults", [pair for pair in defaults.items() if pair[0] in inputs])
        program.update_signature(main)


def _drop_unchanged(main: FuncOp) -> None:
    body, end = main.body.block, main.body.block.last_op
    assert end is not None and body.first_op is not None
    states, defaults = program.names(main, "states"), program.pairs(main, "defaults")
    inputs, outputs = program.ports(main)
    same = [name for name, value in inputs.items() if outputs.get(f"{name}.next") is value]
    constants = [name for name in same if name in defaults and program.is_traced_constant(name)]
    if not (dropped := {f"{name}.next" for name in same if name in constants or name not in states}):
        return
    end.operands = [value for name, value in outputs.items() if name not in dropped]
    for name in constants:
        argument, constant = inputs.pop(name), prim.ConstantOp.of(defaults.pop(name), None, name=name)
        stamp(constant, next((use.operation for use in argument.uses), end))
        body.insert_op_before(constant, body.first_op)
        argument.replace_all_uses_with(constant.result)
        body.erase_arg(argument)
    program.put(main, "inputs", list(inputs))
    program.put(main, "outputs", [name for name in outputs if name not in dropped])
    program.put(main, "states", [name for name in states if name in inputs])
    program.put(main, "defaults", list(defaults.items()))
    program.update_signature(main)
