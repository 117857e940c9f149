"""From a node of an ONNX file back to the author's program, by compiling the model again."""

from contextlib import suppress

from xdsl.dialects.builtin import ModuleOp

from ...analysis import stages
from ...backend.onnx.model import build_model
from ...dialects import onnx
from ...frontends.onnx.messages import nodes_in, notes_of
from ...ir.scopes import module_path, scope_of, source_of
from ...support.diagnostics import CompileError
from .. import api
from .divergence import Divergence, place_of


def describe(found: Divergence, module: ModuleOp | None) -> list[str]:
    """`module` is the model as it was read, with its specs, if that may have source lines."""
    if module is not None and stages.is_pytorch(module) and stages.takes_specs(module):
        api.run_passes(module, "substitute-functions,inline")
    lines: dict[str, str] = {}
    for op in module.walk() if module else ():
        if op.name.startswith("aten.") and source_of(op):
            lines.setdefault(scope_of(op), source_of(op))
    path, node = module_path(found.scope), found.node
    within = (line for scope, line in lines.items() if f"{module_path(scope)}.".startswith(f"{path}."))
    own = _line_of_node(node.name, found.scope, module) if module else notes_of(node).get(onnx.SOURCE_KEY)
    source = own or lines.get(found.scope) or next(within, "")
    absorbed = {
        module_path(scope): line for scope, line in lines.items() if place_of(scope) in found.absorbed
    }
    return [
        f"the first module that diverges is {path or 'the model itself'}",
        f"    in {found.scope}",
        f"    at {source or 'a line that the file does not record'}",
        f"    node {node.name or node.op_type}" + (f": {found.difference.text}" if found.difference else ""),
        *(f"    which has {name} fused into it, at {line}" for name, line in absorbed.items()),
    ]


def _line_of_node(name: str, scope: str, module: ModuleOp) -> str:
    with suppress(CompileError):
        graph = build_model(api.run_passes(module), source_paths=True).proto.graph
        for node in nodes_in(graph):
            notes = notes_of(node)
            if node.name == name and notes[onnx.SCOPE_KEY] == scope:
                return notes.get(onnx.SOURCE_KEY, "")
    return ""
