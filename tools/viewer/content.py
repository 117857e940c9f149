"""What the page shows, as the JSON that `page/model.js` reads."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias, TypedDict

from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass

from ...backend.onnx.model import build_model
from ...dialects import onnx
from ...frontends.onnx.messages import nodes_in, notes_of
from ...ir.scopes import calls_of, module_path
from ...ir.weights import Source
from ...support.diagnostics import CompileError
from .. import api
from .history import History
from .listing import Key, Line, Listing, op_of
from .quotes import Quote, quotes_at

_AS_WRITTEN = ("inline", "specialize", "caffe2-ssa-rewrite", "extract-scope")
"""After the last of these, the ops have their scopes and types, and are still the author's."""

_Tree: TypeAlias = dict[str, "_Tree"]


class Content(TypedDict):
    """Modules, sources, lines and ops are referred to by number. An op has a line for each of its looks."""

    title: str
    error: str
    blockers: list[tuple[str, str, int, int]]
    modules: list[tuple[int, str, str, str]]
    sources: list[tuple[str, Quote]]
    lines: list[tuple[int, int, str, str, str, str, int, int, str, str]]
    stages: list[tuple[str, list[int]]]
    before: int
    nodes: list[int]
    steps: list[tuple[int, int, str, list[int]]]


def gather(module: ModuleOp, source: Source) -> Content:
    """Compile `module`, as far as that goes."""
    listing, history = Listing(), History()
    numbers, stages = dict[tuple[Key, Line], int](), list[tuple[str, list[int]]]()

    def numbered(lines: Iterable[tuple[Key, Line]]) -> list[int]:
        return [numbers.setdefault(each, len(numbers)) for each in lines]

    def note(step: ModulePass | None) -> None:
        name = step.name if step else "read"
        if listing.sees_change(module):
            history.note(len(stages), lines := dict(listing.lines(module)))
            stages.append((name, numbered(lines.items())))
        else:
            stages.append((name, stages[-1][1]))

    note(None)
    nodes, refusal = list[int](), CompileError()
    try:
        with history.listening():
            api.run_passes(module, after=note)
        nodes = numbered(_nodes(module, listing))
    except CompileError as error:
        refusal = error

    names, lines = [name for name, _ in stages], [line for _, line in numbers]
    before = max((i for i, name in enumerate(names) if name in _AS_WRITTEN), default=0)
    shown = [*(lines[number] for number in (*stages[before][1], *nodes)), *refusal.blockers]
    # A module whose ops are all dropped early, as a dropout's are, keeps its place in the tree.
    inlined = stages[names.index("inline")][1] if "inline" in names and "extract-scope" not in names else ()
    modules = _modules(each.scope for each in (*(lines[number] for number in inlined), *shown))
    owners = {scope: _nearest(scope, modules) for scope in {each.scope for each in (*lines, *shown)}}
    places = {
        x: i for i, x in enumerate(dict.fromkeys(each.source for each in (*shown, *lines) if each.source))
    }
    ops = {key: index for index, key in enumerate(dict.fromkeys(key for key, _ in numbers))}
    return Content(
        title=source.path.name,
        error=str(refusal),
        blockers=[
            (x.headline, x.operator, owners[x.scope] if x.scope else -1, places.get(x.source, -1))
            for x in dict.fromkeys(refusal.blockers)
        ],
        modules=[
            (modules.get(scope.rpartition("/")[0], -1), call.class_name, call.attribute, module_path(scope))
            for scope in modules
            for call in calls_of(scope)[-1:]
        ],
        sources=list(quotes_at(source, places).items()),
        lines=[
            (ops[key], *x[:5], owners[x.scope], places.get(x.source, -1), x.name, x.aliases)
            for key, x in numbers
        ],
        stages=stages,
        before=before,
        nodes=nodes,
        steps=[
            (ops[key], stage, fate, [ops[each] for each in heirs])
            for key, steps in history.steps.items()
            for stage, fate, heirs in steps
        ],
    )


def _nodes(module: ModuleOp, listing: Listing) -> Iterator[tuple[Key, Line]]:
    """The lines that become nodes, with their names. Then the nodes that the writer adds, such as copies."""
    model = build_model(module)
    written = {node.name: node for node in nodes_in(model.proto.graph)}
    outputs = {port.name for port in model.proto.graph.output}
    for key, line in listing.lines(module):
        if (op := op_of(key)) and (name := model.node_names.get(op)):
            given = [x for x in written.pop(name).output if x in outputs] if name in written else []
            yield key, line._replace(name=name, aliases=" ".join([line.aliases, *given]).strip())
    for name, node in written.items():
        rest, scope = f"({', '.join(node.input)})", notes_of(node)[onnx.SCOPE_KEY]
        yield name, Line(1, ", ".join(node.output), f"onnx.{node.op_type}", rest, "", scope, "", name)


def _modules(scopes: Iterable[str]) -> dict[str, int]:
    """The scopes and those around them, numbered so that each is followed by those inside it."""
    tree: _Tree = {}
    for scope in filter(None, dict.fromkeys(scopes)):
        level = tree
        for step in scope.split("/"):
            level = level.setdefault(step, {})
    found: dict[str, int] = {}
    pending: list[tuple[str, _Tree]] = list(reversed(tree.items())) or [("model", {})]
    while pending:
        scope, inside = pending.pop()
        found[scope] = len(found)
        pending += [(f"{scope}/{step}", below) for step, below in reversed(inside.items())]
    return found


def _nearest(scope: str, modules: dict[str, int]) -> int:
    while scope and scope not in modules:
        scope = scope.rpartition("/")[0]
    return modules.get(scope, 0)
