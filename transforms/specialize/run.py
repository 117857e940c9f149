"""One interpretation of `main`, under one plan of what is state."""

from difflib import get_close_matches
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, SSAValue

from ...dialects import prim, program
from ...dialects.base import yielded
from ...dialects.diagnostics import CompileError
from ...dialects.scopes import SCOPE, scope_of
from ...dialects.specs import Spec
from .arguments import Arguments
from .machine import Machine
from .residual import flattened
from .results import as_output, leaves, output_name
from .state import State, StatePlan
from .values import UNSET, Raised, Runtime


class Run:
    def __init__(self, machine: Machine, main: FuncOp, specs: list[Spec], plan: StatePlan) -> None:
        self.machine, self.main, self.block = machine, main, Block()
        self.arguments = Arguments(machine, self.block, specs)
        self.state = State(machine, self.arguments, plan)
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
        self._run(ops[:start])
        self._require_known_names(also=self.state.tensor_names)
        self.arguments.require_all()
        self._run(ops[start:])
        m.op = root
        results = [m.values[value] for value in yielded(body)]
        if self.state.grow_plan(lambda: self._run(ops[start:])):
            return False
        self._require_known_names(also=[])
        self._name_outputs(results)
        self._warn()
        return True

    def _run(self, ops: list[Operation]) -> None:
        m = self.machine
        for op in ops:
            if isinstance(op, prim.LoadedOp):
                m.op, m.baked_training = op, bool(op.get("training"))
                self.state.loaded(m.values[op.operands[0]])
            elif isinstance(op, prim.DefaultOp):
                m.values[op.result] = self._argument(op)
            else:
                m.run(op)
                if isinstance(op, prim.ConstantOp) and isinstance(tensor := m.values[op.result], Runtime):
                    m.values[op.result] = self.state.saved_tensor(tensor, op.get("name"))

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

    def _name_outputs(self, results: list[Any]) -> None:
        m, names = self.machine, program.names(self.main, "outputs")
        tree = dict(zip(names, results)) if names else results[0] if len(results) == 1 else results
        for path, leaf in list(leaves(m, tree)):
            name = ".".join(path) if names else output_name(path)
            while name in self.outputs:
                name += "_"
            self.outputs[name] = m.ssa(as_output(m, leaf))
        self.outputs |= {f"{name}.next": m.ssa(value) for name, value in self.state.next_values().items()}
        if not self.outputs:
            raise CompileError("the model returns no tensor and no number, so a graph would have no output")

    def _warn(self) -> None:
        warnings = self.machine.warnings
        for memory in self.machine.written_memories:
            if memory.argument:
                message = f"writes to the argument '{memory.argument}', which the caller will not see in ONNX"
                warnings.setdefault(message, memory.written_by)
        for name in sorted(self.state.plan.caches):
            warnings[f"the first call fills the attribute {name} for good; in ONNX every call does"] = None

    def function(self) -> FuncOp:
        self.block.add_ops(self.machine.take())
        new = program.new_function(self.main.sym_name.data, self.block, list(self.outputs.values()))
        new.attributes.update(self.main.attributes)
        program.put(new, "inputs", list(self.arguments.inputs))
        program.put(new, "outputs", list(self.outputs))
        program.put(new, "states", [*program.names(self.main, "states"), *self.state.exposed])
        program.put(new, "defaults", [*program.get(self.main, "defaults", ()), *self.state.defaults.items()])
        return new


def _root_of(ops: list[Operation]) -> Operation:
    """A stand-in with the root module's scope, for the ops that make inputs and outputs."""
    scope = next((scope for op in ops if (scope := scope_of(op))), "").partition("/")[0]
    return prim.LoadedOp.make(**({SCOPE: scope} if scope else {}))
