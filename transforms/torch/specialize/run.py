"""One interpretation of `main`, under one plan of what is state."""

from difflib import get_close_matches
from typing import NamedTuple

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Attribute, Block, Operation, SSAValue

from ....analysis.outputs import advice_to_keep, chosen_outputs
from ....dialects import prim
from ....ir import program, types
from ....ir.gradients import requested
from ....ir.op import yielded
from ....ir.rewriting import ops_below
from ....ir.scopes import SCOPE, blaming_op, scope_of
from ....ir.specs import Spec
from ....ir.traits import ComparesIdentity, trait_of, written_operands
from ....ir.xdsl_internals import place
from ....support.diagnostics import CompileError
from ...conversion.aten_to_onnx.aten_types import TypeInference
from .core.assumptions import Assumptions
from .core.builder import Builder
from .core.compounds import flattened
from .core.emitter import TypedEmitter
from .core.heap import Heap
from .core.interpreter import Interpreter
from .core.raising import Raised
from .core.values import UNSET, Runtime, Value, content_of
from .entry.argument_changes import ArgumentChanges
from .entry.arguments import Arguments
from .entry.results import as_output, output_name, results_of
from .handlers.control_flow import Loops, Traces
from .handlers.gradient_flags import Gradients
from .handlers.recording import Recorder
from .handlers.squeezing import Ranks
from .state.caches import Call
from .state.planning import Planner
from .state.ports import State, StatePlan


class Source(NamedTuple):
    """What all runs share."""

    module: ModuleOp
    main: FuncOp
    specs: list[Spec]
    constants: dict[Operation, str]
    """What the tensors that are in no attribute are called."""
    ops: list[Operation]
    inference: TypeInference


class Run:
    def __init__(self, source: Source, plan: StatePlan, ranks: Ranks) -> None:
        self.main, self.constants, self.block = source.main, source.constants, Block()
        self.is_specialized = _is_specialized(source.main)
        heap = Heap(len(source.ops), self.is_specialized and not any(map(_needs_identity, source.ops)))
        loops, self.traces = Loops(plan.peeled), Traces()
        self.emitter = TypedEmitter(source.module, heap, source.inference)
        self.b = Builder(heap, self.emitter, Assumptions(source.inference))
        self.arguments = Arguments(self.b, self.block, source.specs)
        recorder = Recorder(self.b, source.module, source.ops, self.arguments.inputs, self.block)
        gradients = Gradients(heap, self.emitter, source.ops)
        self.interpreter = Interpreter(self.b, recorder, gradients, loops, ranks, self.traces)
        self.state = State(self.arguments, plan)
        self.planner = Planner(self.state, loops)
        self.outputs: dict[str, SSAValue] = {}
        self.choices = program.names(source.module, program.OUTPUTS)
        self.gradient_names = [each.name for each in requested(source.module)]
        self.kept: list[str] = []

    def attempt(self) -> bool:
        """False if the run has found more state, so that another is needed."""
        with blaming_op(lambda: self.emitter.op):
            try:
                return self._attempt()
            except Raised as raised:  # After an op that failed, the model's own checks may be misled.
                raise CompileError(*(self.emitter.failures or [raised.blocker])) from None
            except CompileError as error:
                raise CompileError(*self.emitter.failures, *error.blockers) from None

    def _attempt(self) -> bool:
        values, emitter, body = self.interpreter.values, self.emitter, self.main.body.block
        ops = [*iter(body.ops)][:-1]
        start = next((i + 1 for i, op in enumerate(ops) if isinstance(op, prim.LoadedOp)), 0)
        emitter.op = root = _root_of(ops)
        values.update(zip(body.args, self.arguments.bind(self.main)))
        changes = ArgumentChanges(self.arguments, program.input_names(self.main))
        self._run(ops[:start])
        self._require_known_names(also=self.state.tensor_names)
        self.arguments.require_all()
        place(emitter.take(), self.block)

        def call() -> Call | None:
            self.traces.clear()
            self._run(ops[start:])
            emitter.op = root
            if self.planner.grow_plan():
                return None
            self.state.require_unfit_apart()
            outputs = self._outputs([self._result(value) for value in yielded(body)], changes)
            return Call(emitter.take(), list(self.traces), outputs)

        if (first := call()) is None:
            return False
        if self.planner.filled:
            self.planner.judge_filled(first, call if changes.are_only_writes else lambda: None)
            return False
        self._require_known_names(also=[])
        if not first.outputs:
            raise CompileError("the model returns no tensor and no number, so a graph would have no output")
        place(first.ops, self.block)
        self.outputs = first.outputs
        return True

    def _run(self, ops: list[Operation]) -> None:
        values, emitter = self.interpreter.values, self.emitter
        for op in ops:
            if isinstance(op, prim.LoadedOp):
                emitter.op = op
                self.state.loaded(values[op.operands[0]])
            elif isinstance(op, prim.DefaultOp):
                values[op.result] = self._argument(op)
            else:
                self.interpreter.run(op)
                if isinstance(op, prim.ConstantOp) and isinstance(tensor := values[op.result], Runtime):
                    name = op.get("name", self.constants.get(op))
                    values[op.result] = tensor if name is None else self.state.saved_tensor(tensor, name)

    def _argument(self, op: prim.DefaultOp) -> Value:
        given, default = (self.interpreter.values[operand] for operand in op.operands)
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

    def _result(self, old: SSAValue) -> Value:
        """A list that has become one output stays one, though its length may be known."""
        value, typed = self.interpreter.values[old], self.emitter.declarations.typed(old.type, self.main)
        if self.is_specialized and typed and isinstance(items := content_of(value), list):
            return self.b.heap.runtime(self.emitter.list_of(items, typed.type), typed)
        return value

    def _outputs(self, results: list[Value], changes: ArgumentChanges) -> dict[str, SSAValue]:
        b, names = self.b, program.names(self.main, "outputs")
        tree: Value = dict(zip(names, results)) if names else results[0] if len(results) == 1 else results
        found = list(results_of(b, tree))
        own = [(path, x if isinstance(x, CompileError) else as_output(b, x)) for path, x in found]
        changed = changes.next_values() | self.state.next_values()
        following = {f"{name}.next": value for name, value in changed.items()}
        if self.is_specialized:  # Then it gives these next values itself.
            following = {name: value for name, value in following.items() if name not in names}
        outputs: dict[str, Runtime | CompileError] = {}
        for path, value in own:
            name = ".".join(path) if names else output_name(path)
            while name in outputs or name in following:
                name += "_"
            outputs[name] = value
        fit = {name: value for name, value in outputs.items() if isinstance(value, Runtime)}
        self.kept = self._kept(outputs, list(fit), list(following))
        return {name: self.emitter.ssa(value) for name, value in (fit | following).items()}

    def _kept(self, own: dict[str, Runtime | CompileError], fit: list[str], others: list[str]) -> list[str]:
        """The names of the outputs that the user asks for. Only those must be fit to be outputs."""
        kept = chosen_outputs(self.choices, list(own), [*others, *self.gradient_names])
        for name in kept or own:
            if isinstance(error := own.get(name), CompileError):
                raise error.reworded(after=advice_to_keep([x for x in kept or own if x in fit]))
        return kept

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


def _is_specialized(main: FuncOp) -> bool:
    """Whether it has flat, named outputs and no model to load, as this pass leaves it."""
    return "outputs" in main.attributes and not any(
        isinstance(op, prim.LoadedOp) for op in main.body.block.ops
    )


def _needs_identity(op: Operation) -> bool:
    """Whether it could tell a list, dict or object from a copy."""
    return bool(trait_of(op, ComparesIdentity)) or not all(
        types.is_tensor(x.type) for x in written_operands(op)
    )


def _merge_equal_results(function: FuncOp) -> None:
    """A tensor that leaves a branch both in a variable and in an attribute is still one tensor."""
    for op in ops_below(function):
        if isinstance(op, prim.IfOp):
            seen: dict[tuple[Attribute | SSAValue, ...], SSAValue] = {}
            for result, *sides in zip(op.results, *map(yielded, op.blocks)):
                if (first := seen.setdefault((result.type, *sides), result)) is not result:
                    result.replace_all_uses_with(first)


def _root_of(ops: list[Operation]) -> Operation:
    """A stand-in with the root module's scope, for the ops that make inputs and outputs."""
    scope = next((scope for op in ops if (scope := scope_of(op))), "").partition("/")[0]
    return prim.LoadedOp.make(**({SCOPE: scope} if scope else {}))
