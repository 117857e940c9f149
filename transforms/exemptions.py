"""The modules that a change of precision leaves alone."""

import json
import re
import shlex
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from itertools import accumulate

from onnx import ModelProto, helper
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from ..dialects import onnx
from ..ir import program
from ..ir.op import ConstantBase
from ..ir.rewriting import ops_below
from ..ir.scopes import Scope, is_within, module_path, scope_of
from ..support.diagnostics import CompileError
from ..support.protobuf_text import merge_text, message_text


def take_request(
    module: ModuleOp, attribute: str, choice: str, except_scopes: Sequence[str]
) -> tuple[str, Callable[[Operation], bool]]:
    """The precision that a pass is to give, and a test for the ops that it must leave alone.

    What the pass's own options do not say comes from the module, which then no longer asks for the change.
    """
    choice = program.precision(attribute, choice or program.get(module, attribute))
    wanted = except_scopes or program.names(module, program.EXCEPT_SCOPES)
    program.put(module, attribute, None)
    if module.attributes.keys().isdisjoint(program.PRECISIONS):
        program.put(module, program.EXCEPT_SCOPES, None)
    ops = ops_below(module) if wanted else []
    scopes = set(map(scope_of, ops)) - {""}
    weights = {op: name for op in ops if (name := weight_name(op)) and name in wanted}
    _require_present([name for name in wanted if name not in weights.values()], scopes)
    _record(module, attribute, choice, wanted)
    exempt = {scope for scope in scopes if Scope(scope).is_within(wanted)}
    readers = {use.operation for op in weights for use in op.results[0].uses}
    return choice, lambda op: op in readers or scope_of(op) in exempt


def weight_name(op: Operation) -> str:
    """As the model has it, without the marks of folding. It stands for the ops that read the weight."""
    name = str(op.get("name", "")) if isinstance(op, ConstantBase) else ""
    return re.sub(r"(\.T|\.folded)+$", "", name)


def except_flag(paths: Sequence[str]) -> str:
    joined = ",".join(map(pattern_for, paths))
    return joined and f"--except{'=' if joined.startswith('-') else ' '}{shlex.quote(joined)}"


def pattern_for(path: str) -> str:
    """The flag would take a comma for the end of the name."""
    return path.replace(",", "*")


def _record(module: ModuleOp, key: str, choice: str, excepted: Sequence[str]) -> None:
    """So that `verify` can tell the cost that was asked for from a fault."""
    merge_text(program.get(module, onnx.REST), rest := ModelProto())
    notes = {each.key: each.value for each in rest.metadata_props if each.key != key + program.EXCEPTED}
    notes |= {key: choice} | ({key + program.EXCEPTED: json.dumps(list(excepted))} if excepted else {})
    helper.set_model_props(rest, notes)
    program.put(module, onnx.REST, message_text(rest))


def _require_present(wanted: Sequence[str], scopes: set[str]) -> None:
    """A mistyped name must not leave its module unprotected."""
    for name in wanted:
        if not any(is_within(scope, name) for scope in scopes):
            steps = (module_path(scope).split(".") for scope in scopes)
            paths = sorted({path for each in steps for path in accumulate(each, "{}.{}".format)} - {""})
            near = [path for path in paths if path.endswith(f".{name}")] or get_close_matches(name, paths)
            advice = f"; did you mean {' or '.join(near[:3])}?" if near else ""
            raise CompileError(f"cannot except {name!r}, since no node comes from such a module{advice}")
