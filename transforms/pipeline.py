"""Running passes, and `to-onnx`, the pipeline that `convert` runs.

Its next step follows from the IR alone. That is why text printed after any step resumes to the same bytes,
and why ops that someone's pass has added get all the steps that they need.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, groupby
from operator import attrgetter

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.passes import ModulePass

from ..analysis import stages
from ..dialects import caffe2, new_context
from ..ir import program
from ..ir.rewriting import ops_below
from ..support.diagnostics import CompileError, blaming
from .pass_table import PASSES

ON_ATEN = (
    *("functionalize", "remove-ops-by-type", "simplify-checks", "prune-state"),
    *("push-packing-past-rnn", "scalar-type-analysis"),
)
OPTIMISING = ("onnx-dce", "onnx-cse", "onnx-fold", "onnx-canonicalize", "onnx-fuse")
ON_REQUEST = {"extract-scope": program.EXTRACT, "outline-scopes": program.OUTLINE}
"""Passes that have a place in `to-onnx`, with the attribute that asks for each until it has run."""

_MOST_IDLE_ROUNDS = 40
"""Rounds in a row that leave no fewer ops. This is against rules that would undo each other for ever."""


@dataclass(frozen=True)
class ToOnnx(ModulePass):
    """Run the whole pipeline, as far as the ops that are present need it.

    The optimising passes take turns until none finds anything. A legalized program goes without them.
    """

    name = "to-onnx"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        run_passes(op, [self])


def route(module: ModuleOp, also: str = "") -> list[str]:
    """The steps of `to-onnx` for this module. Each leaves no work for those before it."""

    def when(condition: object, *names: str) -> Sequence[str]:
        return names if condition else ()

    def on_request(name: str) -> Sequence[str]:
        return when(name == also or ON_REQUEST[name] in module.attributes, name)

    # These come before anything is merged across modules.
    cuts = [*when(program.NO_CHECKS in module.attributes, "remove-checks"), *on_request("extract-scope")]
    if caffe2.nets(module):
        steps = [
            "caffe2-ssa-rewrite",
            "remove-ops-by-type",
            "convert-caffe2-to-onnx",
            "remove-ops-by-type",
            *cuts,
        ]
    elif stages.is_pytorch(module):
        is_new = stages.takes_specs(module) or stages.has_open_types(module)
        steps = [
            *when(is_new, "substitute-functions", "inline"),
            *when(is_new and program.MODE in module.attributes, "set-mode"),
            *when(is_new, "specialize"),
            *cuts,
            *when(not stages.is_past_aten(module), *ON_ATEN),
            *("convert-aten-to-onnx", "convert-prim-to-onnx", "remove-ops-by-type"),
        ]
    else:
        steps = ["remove-ops-by-type", *cuts]
    return [
        *steps,
        *when(not stages.is_legalized(module), *OPTIMISING),
        "onnx-legalize",
        *on_request("outline-scopes"),
    ]


def run_passes(
    module: ModuleOp, passes: Sequence[ModulePass], after: Callable[[ModulePass], None] | None = None
) -> None:
    """Run passes in order, and call `after` following each one, and each step of `to-onnx`."""
    runner = _Runner(module, after or (lambda _: None))
    for each in passes:
        if isinstance(each, ToOnnx):
            runner.follow(route(module))
            continue
        if each.name in ON_REQUEST and program.FORMAT in module.attributes:  # Text by hand is cut as it is.
            run_until(module, each.name)
        _require_needs(module, each)
        runner.run(each)
        runner.after(each)


def run_until(module: ModuleOp, name: str) -> None:
    """Run the steps of `to-onnx` that come before that one."""
    steps = route(module, also=name)
    _Runner(module, lambda _: None).follow(steps[: steps.index(name)])


def _require_needs(module: ModuleOp, step: ModulePass) -> None:
    for earlier in getattr(step, "needs", ()):
        if earlier not in stages.WORK_FOR:
            raise CompileError(f"{step.name} needs {earlier}, but can need only {', '.join(stages.WORK_FOR)}")
        if sign := next(stages.WORK_FOR[earlier](module), None):
            raise CompileError(
                replace(sign, message=f"{sign.message}; run {earlier} first, before {step.name}")
            )


class _Runner:
    def __init__(self, module: ModuleOp, after: Callable[[ModulePass], None]) -> None:
        self.module, self.after, self.context = module, after, new_context()

    def run(self, step: ModulePass) -> None:
        with blaming(step.name):
            step.apply(self.context, self.module)

    def follow(self, names: Sequence[str]) -> None:
        for is_optimising, group in groupby(names, OPTIMISING.__contains__):
            steps = [PASSES[name]()() for name in group]
            if is_optimising:
                self._optimise(*steps)
                continue
            for step in steps:
                self.run(step)
                self.after(step)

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
