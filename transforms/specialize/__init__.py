"""`specialize`: an abstract interpreter. `machine` is its core, and the other modules teach it ops."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation
from xdsl.passes import ModulePass

from ...dialects import prim, program
from ...dialects.base import yielded
from ...dialects.diagnostics import CompileError, warn
from ...dialects.specs import Spec
from ..aten_types import TypeInference
from ..liveness import remove_dead_code
from ..rewriting import ops_below
from . import control, dicts, lists, pieces, python_ops, structure, tensors
from .arguments import Arguments, name_specs
from .machine import Machine, flattened
from .results import as_output, leaves, output_name
from .state import State, StatePlan
from .values import UNSET, Raised, Runtime

__all__ = ["Specialize", "control", "dicts", "lists", "pieces", "python_ops", "structure", "tensors"]

_MOST_RUNS = 50


@dataclass(frozen=True)
class Specialize(ModulePass):
    """Bind the input specs to `main`, and compute all that follows from them.

    Types, sizes and constants go forward; decided branches fold, and short loops unroll; objects, tuples,
    dicts and lists of known length dissolve; attributes that the call changes become inputs and outputs.
    What remains is aten ops on tensors and numbers, `prim.if` and `prim.loop`. Writes to tensors stay.
    An op that cannot be lowered gives `!prim.tensor`, and is reported later unless it turns out dead.
    """

    name = "specialize"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        main = program.main_function(op)
        specs = name_specs(main, program.specs(op), program.specs(op, program.RECORDED))
        inference, plan, size = TypeInference(), StatePlan(), len(ops_below(main))
        for _ in range(_MOST_RUNS):
            run = _Run(Machine(op, inference, size), main, specs, plan)
            if run.attempt():
                break
        else:
            raise CompileError("the types of the model's state do not settle; give each a spec")
        new = run.function()
        op.body.block.insert_op_before(new, main)
        main.detach()
        program.put(op, program.SPECS, None)
        program.put(op, program.RECORDED, None)
        remove_dead_code(new)
        for message, place in run.machine.warnings.items():
            warn(message, place)


class _Run:
    """One interpretation of `main`, under one plan of what is state."""

    def __init__(self, machine: Machine, main: FuncOp, specs: list[Spec], plan: StatePlan) -> None:
        self.machine, self.main, self.block = machine, main, Block()
        self.arguments = Arguments(machine, self.block, specs)
        self.state = State(machine, self.arguments, plan)
        self.outputs: dict[str, Any] = {}

    def attempt(self) -> bool:
        """False if the run has found more state."""
        m, body = self.machine, self.main.body.block
        ops = list(body.ops)[:-1]
        loading = next((i + 1 for i, op in enumerate(ops) if isinstance(op, prim.LoadedOp)), 0)
        m.op = next(
            (
                op
                for op in reversed(ops)
                if "scope" in op.attributes and "/" not in op.attributes["scope"].data
            ),
            m.op,
        )  # pyright: ignore
        outermost = m.op
        try:
            m.values.update(zip(body.args, self.arguments.bind(self.main)))
            self._run(ops[:loading])
            self._check_names()
            self._run(ops[loading:])
            m.op = outermost
            results = [m.values[value] for value in yielded(body)]
            if self.state.grow_plan(lambda: self._run(ops[loading:])):
                return False
            self._check_names(finally_=True)
            self._name_outputs(results)
        except Raised as raised:
            raise CompileError(*(m.failures or [raised.blocker])) from None
        except CompileError as error:
            raise CompileError(*dict.fromkeys([*m.failures, *error.blockers])) from None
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
                if (
                    isinstance(op, prim.ConstantOp)
                    and (name := op.get("name"))
                    and isinstance(m.values[op.result], Runtime)
                ):
                    m.values[op.result] = self.state.saved_tensor(m.values[op.result], name)

    def _argument(self, op: prim.DefaultOp) -> Any:
        given, default = (self.machine.values[operand] for operand in op.operands)
        if given is not UNSET and op.get("fixed") and flattened(given) != flattened(default):
            name = dict(zip(self.main.body.block.args, program.input_names(self.main))).get(op.operands[0])
            if not isinstance(given, Runtime):
                raise CompileError(
                    f"the model was exported for {name}={default!r}, and cannot take {given!r}"
                )
            raise CompileError(f"the model was exported for {name}={default!r}, so that cannot be an input")
        return default if given is UNSET else given

    def _check_names(self, finally_: bool = False) -> None:
        arguments, state = self.arguments, self.state
        unknown = [
            name
            for name in arguments.specs
            if name not in arguments.used and (finally_ or name not in state.tensor_names)
        ]
        if unknown:
            attributes = get_close_matches(unknown[0], [*state.attributes, *state.tensor_names], 5)
            raise CompileError(
                f"no argument or attribute is called '{unknown[0]}'; "
                f"the arguments are {', '.join(program.input_names(self.main)) or 'none'}"
                + (
                    f", and among the attributes are {', '.join(dict.fromkeys(attributes))}"
                    if attributes
                    else ""
                )
            )
        arguments.require_all()

    def _name_outputs(self, results: list[Any]) -> None:
        m = self.machine
        names = program.names(self.main, "outputs")
        tree = dict(zip(names, results)) if names else results[0] if len(results) == 1 else results
        for path, leaf in list(leaves(m, tree)):
            name = ".".join(path) if names else output_name(path)
            while name in self.outputs:
                name += "_"
            self.outputs[name] = m.ssa(as_output(m, leaf))
        self.outputs |= {f"{name}.next": m.ssa(value) for name, value in self.state.next_values().items()}
        if not self.outputs:
            raise CompileError(
                "the model returns no tensor and no number, so an ONNX graph would have no output"
            )
        for memory in m.written_memories:
            if memory.argument:
                message = f"the model writes to its argument '{memory.argument}'; the caller of an ONNX model never sees that"
                m.warnings.setdefault(message, memory.written_by)
        for name in sorted(self.state.plan.caches):
            m.warnings.setdefault(
                f"the attribute {name} is a cache that the first call fills; the ONNX model fills it on every call",
                None,
            )

    def function(self) -> FuncOp:
        self.block.add_ops(self.machine.take())
        inputs = self.arguments.inputs
        new = program.new_function(self.main.sym_name.data, self.block, list(self.outputs.values()))
        new.attributes.update(self.main.attributes)
        program.put(new, "inputs", list(inputs))
        program.put(new, "outputs", list(self.outputs))
        program.put(new, "states", [*program.names(self.main, "states"), *self.state.exposed])
        program.put(new, "defaults", [*program.get(self.main, "defaults", ()), *self.state.defaults.items()])
        return new
