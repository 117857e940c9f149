"""Running passes, and `to-onnx`, the pipeline that `convert` runs.

Its next step follows from the IR alone. That is why text printed after any step resumes to the same bytes,
and why ops that someone's pass has added get all the steps that they need.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, takewhile
from operator import attrgetter
from typing import ClassVar

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.passes import ModulePass

from ..analysis import stages
from ..dialects import caffe2, new_context
from ..ir import gradients, program
from ..ir.rewriting import ops_below
from ..support.diagnostics import CompileError
from . import additions
from .pass_table import PASSES
from .running import is_foreign, run_pass

ON_ATEN = (
    "canonicalize-aten",
    "simplify-checks",
    "prune-state",
    "push-packing-past-rnn",
    "scalar-type-analysis",
)
OPTIMISING = ("onnx-dce", "onnx-cse", "onnx-fold", "onnx-canonicalize", "onnx-fuse")
CHANGING_PRECISION = {"onnx-set-dtype": program.DTYPE, "onnx-quantize": program.QUANTIZE}
ON_REQUEST = {"extract-scope": program.EXTRACT, **CHANGING_PRECISION, "outline-scopes": program.OUTLINE}
"""Passes that have a place in `to-onnx`, with the attribute that asks for each until it has run."""

_MOST_IDLE_ROUNDS = 40
"""Rounds in a row that leave no fewer ops. This is against rules that would undo each other for ever."""


class Pipeline(ModulePass):
    """A pass that consists of others. Each is reported as a pass of its own, and `--after` can follow it."""

    until: ClassVar[str] = ""
    """The step that it stops before, if it leaves the rest for later."""

    @abstractmethod
    def steps(self, module: ModuleOp) -> list[str]:
        """The names of those that this module still needs. Each leaves no work for those before it."""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        run_passes(op, [self])


@dataclass(frozen=True)
class ToOnnx(Pipeline):
    """Run the whole pipeline, as far as the ops that are present need it.

    The optimising passes take turns until none finds anything. A legalized program goes without them.
    """

    name = "to-onnx"

    def steps(self, module: ModuleOp) -> list[str]:
        return route(module)


@dataclass(frozen=True)
class ToAten(Pipeline):
    """Run the steps of `to-onnx` up to `canonicalize-aten`: the level that passes are written for."""

    name = "to-aten"
    until = "simplify-checks"

    def steps(self, module: ModuleOp) -> list[str]:
        return _aten_route(module, self.name)


@dataclass(frozen=True)
class ToTorchMlir(Pipeline):
    """Run the steps of `to-onnx` on aten, and then `torch-mlir-legalize`, for `-t torch-mlir` to write."""

    name = "to-torch-mlir"

    def steps(self, module: ModuleOp) -> list[str]:
        on_aten = takewhile(lambda name: name != "convert-aten-to-onnx", _aten_route(module, self.name))
        return [*on_aten, "torch-mlir-legalize"]


def _aten_route(module: ModuleOp, pipeline: str) -> list[str]:
    if not stages.is_pytorch(module) or stages.is_past_aten(module):
        raise CompileError(f"{pipeline} needs a PyTorch program that has not been lowered to ONNX")
    return route(module)


def route(module: ModuleOp, also: str = "") -> list[str]:
    """The steps of `to-onnx` for this module."""

    def when(condition: object, *names: str) -> Sequence[str]:
        return names if condition else ()

    def on_request(name: str) -> Sequence[str]:
        return when(name == also or ON_REQUEST[name] in module.attributes, name)

    # These come before anything is merged across modules.
    selecting = when(program.OUTPUTS in module.attributes, "select-outputs")
    unchecked = when(program.NO_CHECKS in module.attributes, "remove-checks")
    cuts = [*unchecked, *on_request("extract-scope")]
    if caffe2.nets(module):
        steps = [
            "caffe2-ssa-rewrite",
            *selecting,
            "remove-ops-by-type",
            "convert-caffe2-to-onnx",
            "remove-ops-by-type",
            *cuts,
        ]
    elif stages.is_pytorch(module):
        is_new = stages.takes_specs(module) or stages.has_open_types(module)
        has_aten = not stages.is_past_aten(module)
        steps = [
            *when(is_new, "substitute-functions", "inline"),
            *when(is_new and program.MODE in module.attributes, "set-mode"),
            *when(is_new, "specialize"),
            *cuts,
            *selecting,
            *when(has_aten, "functionalize", "remove-ops-by-type"),
            *when(has_aten and stages.wants_gradients(module), "differentiate"),
            *when(program.GRAD in module.attributes, *selecting),
            *when(has_aten and program.DTYPE in module.attributes, "widen-halves"),
            *when(has_aten, *ON_ATEN),
            *("convert-aten-to-onnx", "convert-prim-to-onnx", "remove-ops-by-type"),
        ]
    else:
        steps = ["remove-ops-by-type", *cuts, *selecting]
    optimising = when(not stages.is_legalized(module), *OPTIMISING)
    # Constants are to be folded in the wider of the two types.
    steps += when(program.get(module, program.DTYPE) != "f32", *optimising)
    for name in CHANGING_PRECISION:
        steps += when(on_request(name), name, *optimising)
    return [*steps, "onnx-legalize", *on_request("outline-scopes")]


def run_passes(
    module: ModuleOp,
    passes: Sequence[ModulePass],
    after: Callable[[ModulePass], None] | None = None,
    verify: bool = True,
) -> None:
    """Run passes in order, and call `after` following each one, and each step of `to-onnx`."""
    runner = _Runner(module, after or (lambda _: None), verify)
    for each in passes:
        if isinstance(each, Pipeline):
            if program.AFTER in module.attributes:
                additions.require_none_after(module, {*route(module)} - {*each.steps(module)}, each.name)
            runner.follow(each.steps, each.until)
            continue
        if each.name == "differentiate" and program.FORMAT in module.attributes:
            gradients.request(module, getattr(each, "grad", ()))  # The steps before it must know.
            if "differentiate" in route(module):
                run_until(module, each.name)
        if each.name in ON_REQUEST and program.FORMAT in module.attributes:  # Text by hand is cut as it is.
            _prepare_for(module, each)
        _require_needs(module, each)
        runner.run(each)
        if is_foreign(each):
            runner.verify_after(each)
        runner.after(each)


def _prepare_for(module: ModuleOp, step: ModulePass) -> None:
    """Earlier steps must know of a dtype, also if only the options of its pass ask for it."""
    asked = {name: value for name, value in getattr(step, "as_settings", {}).items() if value}
    stored = {name: program.get(module, name) for name in asked}
    for name, value in asked.items():
        program.put(module, name, value)
    run_until(module, step.name)
    for name, value in stored.items():
        program.put(module, name, value)


def run_until(module: ModuleOp, name: str) -> None:
    """Run the steps of `to-onnx` that come before that one."""
    _Runner(module, lambda _: None).follow(partial(route, also=name), until=name)


def _require_needs(module: ModuleOp, step: ModulePass) -> None:
    for earlier in getattr(step, "needs", ()):
        if earlier not in stages.WORK_FOR:
            raise CompileError(f"{step.name} needs {earlier}, but can need only {', '.join(stages.WORK_FOR)}")
        if sign := next(stages.WORK_FOR[earlier](module), None):
            raise CompileError(
                replace(sign, message=f"{sign.message}; run {earlier} first, before {step.name}")
            )


class _Runner:
    def __init__(self, module: ModuleOp, after: Callable[[ModulePass], None], verify: bool = True) -> None:
        self.module, self.after, self.context = module, after, new_context(stock=True)
        self.verifies = verify

    def run(self, step: ModulePass) -> None:
        run_pass(step, self.context, self.module)

    def verify_after(self, step: ModulePass) -> None:
        """The steps to come believe the types."""
        try:
            if self.verifies:
                self.run(PASSES["verify-types"]()())
        except CompileError as error:
            raise CompileError(f"after {step.name}:", *error.blockers) from None

    def follow(self, route: Callable[[ModuleOp], list[str]], until: str = "") -> None:
        names = route(self.module)
        while True:
            if self._run_additions(names):
                names = route(self.module)  # They may have left work for any earlier step.
                continue
            if not names or names[0] == until:
                return
            group = list(takewhile(lambda name: name in OPTIMISING and name != until, names))
            if group:
                self._optimise(*(PASSES[name]()() for name in group))
            else:
                self.run(step := PASSES[names[0]]()())
                self.after(step)
            del names[: len(group) or 1]

    def _run_additions(self, to_come: Sequence[str]) -> bool:
        """The user's passes that wait for none of these steps. True if there were any."""
        ran = False
        while step := additions.take_due(self.module, to_come):
            _require_needs(self.module, step)
            self.run(step)
            self.verify_after(step)
            self.after(step)
            ran = True
        return ran

    def _optimise(self, dce: ModulePass, *others: ModulePass) -> None:
        """Always run the first pass that finds something, so that it does not matter where this starts."""
        current, reported = _snapshot(self.module), set[str]()

        def changes(step: ModulePass) -> bool:
            nonlocal current
            self.run(step)
            before, current = current, _snapshot(self.module)
            if current != before or step.name not in reported:
                reported.add(step.name)
                self.after(step)
            return current != before

        def improves(step: ModulePass) -> bool:
            before = current
            if changes(step):
                changes(dce)  # A pattern that gives up may leave dead ops, and nothing else.
            return current != before

        changes(dce)
        fewest, idle = len(current[0]), 0
        while idle < _MOST_IDLE_ROUNDS and any(map(improves, others)):
            fewest, idle = (len(current[0]), 0) if len(current[0]) < fewest else (fewest, idle + 1)


def _snapshot(module: ModuleOp) -> tuple[list[Operation], list[SSAValue], list[Attribute]]:
    """Equal as long as no op is added, removed, rewired or retyped."""
    ops = ops_below(module)
    operands, results = (chain.from_iterable(map(attrgetter(part), ops)) for part in ("operands", "results"))
    return ops, list(operands), list(map(attrgetter("type"), results))
