"""The passes that the user adds to a pipeline. They wait in an attribute of the module until they run."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ..ir import program
from ..support.diagnostics import CompileError
from ..support.tables import Table
from .pass_table import PASSES, parse_passes, pass_specs, spec_text

_NEXT = ""
"""The point of a pass whose predecessor in the same list has run."""

_GIVEN = Table[str, ModulePass]()
"""What the user has asked for, by its text. Some passes read files or start programs; text alone may not."""

_HARMLESS = ("canonicalize", "cse", "dce")


def store(module: ModuleOp, wanted: Mapping[str, Sequence[str | ModulePass]], steps: Sequence[str]) -> None:
    """`wanted` has the passes to run after each of the `steps`, or after all of `to-onnx`."""
    points = {step: step for step in steps} | {"to-onnx": steps[-1]}
    if "canonicalize-aten" in steps:  # Whoever asks for the functional level wants one spelling of it.
        points["functionalize"] = points["to-aten"] = "canonicalize-aten"
    if unknown := [step for step in wanted if step not in points]:
        raise CompileError(
            f"cannot run passes after {unknown[0]!r}, since the steps for this model are: {', '.join(points)}"
        )
    entries: list[tuple[str, str]] = []
    for point, passes in wanted.items():
        for step in _instances(passes):
            text = _text(step, len(entries))
            _GIVEN.set_in_overlay(text, step)
            entries.append((points[point], text))
    program.put(module, program.AFTER, entries)


def _instances(passes: Sequence[str | ModulePass]) -> Iterator[ModulePass]:
    for each in passes:
        yield from parse_passes(each) if isinstance(each, str) else [each]


def _text(step: ModulePass, position: int) -> str:
    """An object that no text stands for gets one that only this process can run."""
    with suppress(CompileError, TypeError, ValueError):
        if parse_passes(text := spec_text(step.spec())) == (step,):
            return text
    return f"{step.name}{{python-object={position}}}"


def waiting(module: ModuleOp) -> list[tuple[str, str]]:
    """Each pass as text, after the step that it waits for."""
    entries = program.entries(module, program.AFTER)
    if not all(isinstance(text, str) and len(pass_specs(text)) == 1 for _, text in entries):
        raise CompileError(f"the attribute {program.AFTER} must be a list of [step, pass]")
    return entries


def require_none_after(module: ModuleOp, steps: Collection[str], pipeline: str) -> None:
    for point, text in waiting(module):
        if point in steps:
            raise CompileError(f"{text} is to run after {point}, which is no step of {pipeline}")


def take_due(module: ModuleOp, to_come: Sequence[str]) -> ModulePass | None:
    """The first pass that waits for none of these steps. The others of its step are then due as well."""
    entries = waiting(module)
    if (due := next((entry for entry in entries if entry[0] not in to_come), None)) is None:
        return None
    point, text = due
    step = _GIVEN.get(text) or _named_by_text(text)
    entries.remove(due)
    program.put(module, program.AFTER, [(_NEXT if at == point else at, each) for at, each in entries])
    return step


def _named_by_text(text: str) -> ModulePass:
    name = pass_specs(text)[0].name
    if name in _HARMLESS or (name in PASSES and name != "apply-pdl"):
        return parse_passes(text)[0]
    raise CompileError(
        f"the IR asks for the pass {name}, which is not known or may not be started by text; "
        "give its --plugin, or give --after anew"
    )
