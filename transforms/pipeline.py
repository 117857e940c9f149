"""`to-onnx`, the pipeline that `convert` runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..dialects import caffe2
from ..ir import program
from ..ir.rewriting import ops_below
from ..support.diagnostics import blaming
from .pass_table import PASSES

_FROM_TORCH = (
    "substitute-functions",
    "inline",
    "specialize",
    "functionalize",
    "prune-state",
    "remove-ops-by-type",
    "simplify-checks",
    "scalar-type-analysis",
    "push-packing-past-rnn",
    "convert-aten-to-onnx",
    "convert-prim-to-onnx",
)
_FROM_CAFFE2 = ("caffe2-ssa-rewrite", "remove-ops-by-type", "convert-caffe2-to-onnx")
_FROM_ONNX = ("remove-ops-by-type",)
_TIDY = (
    "onnx-dce",
    "onnx-cse",
    "onnx-fold",
    "onnx-canonicalize",
    "onnx-cse",
    "onnx-dce",
    "onnx-fuse",
    "onnx-legalize",
)
_OPTIONAL = frozenset({"simplify-checks"})
"""Steps that a pipeline of the user's may have gone past."""
_ON_REQUEST = {
    "set-mode": program.MODE,
    "remove-checks": program.NO_CHECKS,
    "extract-scope": program.EXTRACT,
    "outline-scopes": program.OUTLINE,
}
"""Passes that `to-onnx` runs if the module has that attribute."""


@dataclass(frozen=True)
class ToOnnx(ModulePass):
    """Run the whole pipeline, or what is left of it for IR that was printed on the way."""

    name = "to-onnx"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        run_passes(op, [self])


def remaining_steps(module: ModuleOp, also: str = "") -> list[str]:
    """What is left of `to-onnx`, with the passes that the module asks for, and `also`, in their places."""
    history = program.names(module, program.HISTORY)
    dialects = {op.name.partition(".")[0] for op in ops_below(module)}
    if caffe2.nets(module) or _FROM_CAFFE2[-1] in history:
        steps = [*_FROM_CAFFE2, *_FROM_ONNX, *_TIDY]
    elif dialects - {"func", "onnx"} or _FROM_TORCH[-1] in history:
        steps = [*_FROM_TORCH, *_FROM_ONNX, *_TIDY]
    else:
        steps = [*_FROM_ONNX, *_TIDY]
    for name in history:
        if name in steps and _OPTIONAL.issuperset(steps[: steps.index(name)]):
            del steps[: steps.index(name) + 1]
    asked = {name for name, key in _ON_REQUEST.items() if key in module.attributes and name not in history}
    if "set-mode" in asked and "specialize" in steps:
        steps.insert(steps.index("specialize"), "set-mode")
    later = {*_FROM_TORCH[_FROM_TORCH.index("functionalize") :], *_TIDY} - {*_FROM_CAFFE2}
    for early in ("remove-checks", "extract-scope"):  # Before anything is merged across modules.
        if early in {*asked, also}:
            steps.insert(next((i for i, name in enumerate(steps) if name in later), len(steps)), early)
    return steps + ["outline-scopes"] * ("outline-scopes" in {*asked, also})


def prepare_for(module: ModuleOp, name: str) -> None:
    """Run the steps that are still to come before a pass on request. IR written by hand is left as it is."""
    if program.FORMAT in module.attributes:
        steps = remaining_steps(module, also=name)
        run_passes(module, [PASSES[step]()() for step in steps[: steps.index(name)]])


def _expanded(module: ModuleOp, passes: Sequence[ModulePass]) -> Iterator[ModulePass]:
    for each in passes:
        if isinstance(each, ToOnnx):
            yield from (PASSES[name]()() for name in remaining_steps(module))
        else:
            yield each


def run_passes(
    module: ModuleOp, passes: Sequence[ModulePass], after: Callable[[ModulePass], None] | None = None
) -> None:
    """Run passes in order, and call `after` following each one, and each step of `to-onnx`."""
    from ..dialects import new_context

    context = new_context()
    for each in _expanded(module, passes):
        with blaming(each.name):
            each.apply(context, module)
        if program.FORMAT in module.attributes:
            program.put(module, program.HISTORY, [*program.names(module, program.HISTORY), each.name])
        if after is not None:
            after(each)
