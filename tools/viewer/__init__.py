"""The page that `torchdown view` writes."""

import json
from base64 import b64encode
from collections import defaultdict, deque
from collections.abc import Iterable
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...backend.onnx.model import build_model
from ...dialects import onnx
from ...frontends.onnx.messages import nodes_in, notes_of
from ...ir import program
from ...ir.scopes import calls_of, module_path
from ...ir.weights import Source
from ...support.diagnostics import CompileError
from .. import api
from .listing import Line, Listing
from .quotes import texts_at

_BEFORE_LOWERING = (
    "inline",
    "specialize",
    "functionalize",
    "prune-state",
    "caffe2-ssa-rewrite",
    "extract-scope",
)


def gather(module: ModuleOp, source: Source) -> dict[str, Any]:
    """Compile `module`, and return what the page shows. A line is stored once, and stages list its number."""
    listing, numbers = Listing(), dict[tuple[Line, int], int]()

    def numbered(lines: Iterable[Line]) -> list[int]:
        repeats = defaultdict[Line, int](int)
        found: list[int] = []
        for line in lines:
            repeats[line] += 1
            found.append(numbers.setdefault((line, repeats[line]), len(numbers)))
        return found

    stages = [("read", numbered(line for _, line in listing.lines(module)))]
    nodes, error = list[int](), ""

    def note(step: ModulePass) -> None:
        stages.append((step.name, numbered(line for _, line in listing.lines(module))))

    try:
        api.run_passes(module, after=note)
        nodes = numbered(_nodes(module, listing))
    except CompileError as refusal:
        error = str(refusal)

    before = max((i for i, (name, _) in enumerate(stages) if name in _BEFORE_LOWERING), default=0)
    lines = [line for line, _ in numbers]
    shown = [lines[number] for number in (*stages[before][1], *nodes)]
    modules = _modules(line.scope for line in shown)
    owners = {scope: _nearest(scope, modules) for scope in {line.scope for line in lines}}
    places = {place: index for index, place in enumerate(dict.fromkeys(x.source for x in shown if x.source))}
    texts = texts_at(source, places)
    return {
        "title": source.path.name,
        "error": error,
        "modules": [
            [modules.get(scope.rpartition("/")[0], -1), *calls_of(scope)[-1], module_path(scope)]
            for scope in modules
        ],
        "sources": [[place, texts.get(place)] for place in places],
        "lines": [[*line[:5], owners[line.scope], places.get(line.source, -1), line.name] for line in lines],
        "stages": stages,
        "before": before,
        "nodes": nodes,
    }


def _nodes(module: ModuleOp, listing: Listing) -> list[Line]:
    """The lines of the main graph that become nodes, with the names that the writer gives those."""
    names = defaultdict[tuple[str, str], deque[str]](deque)
    for node in nodes_in(build_model(module).proto.graph):
        names[notes_of(node)[onnx.SCOPE_KEY], node.op_type].append(node.name)
    lines = dict(listing.lines(module))
    ops = list(program.main_function(module).walk())
    blocks = (region.block for op in ops for region in op.regions)  # Graph by graph, as above.
    for op in (op for block in blocks for op in block.ops):
        if isinstance(op, onnx.OnnxOp) and (waiting := names[lines[op].scope, op.op_type]):
            lines[op] = lines[op]._replace(name=waiting.popleft())
    return [lines[op] for op in ops if isinstance(op, onnx.OnnxOp)]


def _modules(scopes: Iterable[str]) -> dict[str, int]:
    """The scopes and those around them, numbered so that each is followed by those inside it."""
    tree: dict[str, Any] = {}
    for scope in filter(None, dict.fromkeys(scopes)):
        level = tree
        for step in scope.split("/"):
            level = level.setdefault(step, {})
    found: dict[str, int] = {}
    pending = list(reversed(tree.items())) or [("model", dict[str, Any]())]
    while pending:
        scope, inside = pending.pop()
        found[scope] = len(found)
        pending += [(f"{scope}/{step}", below) for step, below in reversed(inside.items())]
    return found


def _nearest(scope: str, modules: dict[str, int]) -> int:
    while scope and scope not in modules:
        scope = scope.rpartition("/")[0]
    return modules.get(scope, 0)


def page(content: dict[str, Any]) -> str:
    """The model's text is only in the JSON, where no `<` is left, and the script sets it only as text."""
    html, style, script = (
        files(__name__).joinpath(f"page.{x}").read_text("utf-8") for x in ("html", "css", "js")
    )
    return Template(html).substitute(
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        content=json.dumps(content, separators=(",", ":")).replace("<", "\\u003c"),
    )
