"""One interpretation of `main`, under one plan of what is state."""

from difflib import get_close_matches
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ....dialects import prim
from ....ir import program
from ....ir.op import yielded
from ....ir.rewriting import ops_below
from ....ir.scopes import SCOPE, scope_of
from ....ir.specs import Spec
from ....support.diagnostics import CompileError
from .argument_changes import ArgumentChanges
from .arguments import Arguments
from .caches import Call
from .constants import name_constants
from .machine import Machine
from .planning import Planner
from .residual import flattened
from .results import as_output, leaves, output_name
from .state import State, StatePlan
from .values import UNSET, Raised, Runtime


class Run:
    def __init__(self, machine: Machine, main: FuncOp, specs: list[Spec], plan: StatePlan) -> None:
        self.machine, self.main, self.block = machine, main, Block()
        self.arguments = Arguments(machine, self.block, specs)
        self.state = State(machine, self.arguments, plan)
        machine.peeled = plan.peeled
        self.planner = Planner(self.state)
        if plan.constants is None:
            plan.constants = name_constants(main)
        self.constants = plan.constants
        self.outputs: dict[str, SSAValue] = {}

    def attempt(self) -> bool:
        """False if the run has found more state, so that another is needed."""
        try:
            return self._attempt()
        except Raised as raised:  # After an op that failed, the model's own checks may be misled.
            raise CompileError(*(self.machine.failures or [raised.blocker])) from None
        except CompileError as error:
            raise CompileError(*self.machine.failures, *error.blockers) from None

    def _attempt(self) -> bool:
        m, body = self.machine, self.main.body.block
        ops = list(body.ops)[:-1]
        start = next((i + 1 for i, op in enumerate(ops) if isinstance(op, prim.LoadedOp)), 0)
        m.op = root = _root_of(ops)
        m.values.update(zip(body.args, self.arguments.bind(self.main)))
        changes = ArgumentChanges(self.arguments, program.input_names(self.main))
        self._run(ops[:start])
        self._require_known_names(also=self.state.tensor_names)
        self.arguments.require_all()
        self.block.add_ops(m.take())

        def call() -> Call | None:
            m.traces = []
            self._run(ops[start:])
            m.op = root
            if self.planner.grow_plan():
                return None
            self.state.require_unfit_apart()
            outputs = self._outputs([m.values[value] for value in yielded(body)], changes)
            return Call(m.take(), m.traces, outputs)

        if (first := call()) is None:
            return False
        if self.planner.filled:
            self.planner.judge_filled(first, call if changes.are_only_writes else lambda: None)
            return False
        self._require_known_names(also=[])
        if not first.outputs:
            raise CompileError("the model returns no tensor and no number, so a graph would have no output")
        self.block.add_ops(first.ops)
        self.outputs = first.outputs
        return True

    def _run(self, ops: list[Operation]) -> None:
        m = self.machine
        for op in ops:
            if isinstance(op, prim.LoadedOp):
                m.op = op
                self.state.loaded(m.values[op.operands[0]])
            elif isinstance(op, prim.DefaultOp):
                m.values[op.result] = self._argument(op)
            else:
                m.run(op)
                if isinstance(op, prim.ConstantOp) and isinstance(tensor := m.values[op.result], Runtime):
                    name = op.get("name", self.constants.get(op))
                    m.values[op.result] = tensor if name is None else self.state.saved_tensor(tensor, name)

    def _argument(self, op: prim.DefaultOp) -> Any:
        given, default = (self.machine.values[operand] for operand in op.operands)
        if given is not UNSET and op.get("fixed") and flattened(given) != flattened(default):
            names: dict[SSAValue, str] = dict(zip(self.main.body.block.args, program.input_names(self.main)))
            name = names.get(op.operands[0])
            raise CompileError(f"the model was exported for {name}={default!r}, and takes no other value")
        return default if given is UNSET else given

    def _require_known_names(self, also: list[str]) -> None:
        for name in self.arguments.specs:
            if name not in self.arguments.used and name not in also:
                similar = get_close_matches(name, {*self.state.attributes, *self.state.tensor_names}, 5)
                raise CompileError(
                    f"no argument or attribute is called '{name}'; "
                    f"the arguments are {', '.join(program.input_names(self.main)) or 'none'}"
                    + (f", and among the attributes are {', '.join(similar)}" if similar else "")
                )

    def _outputs(self, results: list[Any], changes: ArgumentChanges) -> dict[str, SSAValue]:
        m, names = self.machine, program.names(self.main, "outputs")
        tree = dict(zip(names, results)) if names else results[0] if len(results) == 1 else results
        own = [(path, as_output(m, leaf)) for path, leaf in list(leaves(m, tree))]
        following = {
            f"{name}.next": x for name, x in (changes.next_values() | self.state.next_values()).items()
        }
        outputs: dict[str, Runtime] = {}
        for path, value in own:
            name = ".".join(path) if names else output_name(path)
            while name in outputs or name in following:
                name += "_"
            outputs[name] = value
        return {name: m.ssa(value) for name, value in (outputs | following).items()}

    def function(self) -> FuncOp:
        new = program.new_function(self.main.sym_name.data, self.block, list(self.outputs.values()))
        _merge_equal_results(new)
        new.attributes.update(self.main.attributes)
        program.put(new, "inputs", list(self.arguments.inputs))
        program.put(new, "outputs", list(self.outputs))
        program.put(new, "states", [*program.names(self.main, "states"), *self.state.exposed])
        program.put(new, "defaults", [*program.get(self.main, "defaults", ()), *self.state.defaults.items()])
        placements = program.placements(self.main) | self.state.placements
        program.put(new, "placements", list(placements.items()))
        return new


def _merge_equal_results(function: FuncOp) -> None:
    """A tensor that leaves a branch both in a variable and in an attribute is still one tensor."""
    for op in ops_below(function):
        if isinstance(op, prim.IfOp):
            seen: dict[tuple[object, ...], SSAValue] = {}
            for result, *sides in zip(op.results, *map(yielded, op.blocks)):
                if (first := seen.setdefault((result.type, *sides), result)) is not result:
                    result.replace_all_uses_with(first)


def _root_of(ops: list[Operation]) -> Operation:
    """A stand-in with the root module's scope, for the ops that make inputs and outputs."""
    scope = next((scope for op in ops if (scope := scope_of(op))), "").partition("/")[0]
    return prim.LoadedOp.make(**({SCOPE: scope} if scope else {}))
