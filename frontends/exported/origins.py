"""The scope and source line of a node, from the call stacks in its metadata."""

import re
from typing import NamedTuple

from xdsl.dialects.builtin import FileLineColLoc

from ...ir.scopes import child_scope, root_scope, source_line
from ..call_stacks import Frame, own_frame
from .document import Json

_FRAME = re.compile(
    r'^ *File "(.*)", line (\d{1,9})\b(?:, in (.*))?(?:\n {4}(?! *File ")(.*))?', re.MULTILINE
)
_TORCH_FILE = re.compile(r"(-packages|pytorch)[/\\]torch[/\\]|^torch/|^<eval_with_key>")
_FIELD = re.compile(r"(?:\([^()]{0,200}\)|[^,])*+,")  # A path can hold `slice(None, 2, None)`.
_ROOT_VARIABLE = re.compile(r"^L\['\w+'\]|^_export_root\b")
_SUBSCRIPT = re.compile(r"\['?(\w+)'?\]")
_NO_STACK = "_empty_nn_module_stack"
_DEEPEST_SCOPE = 200
_UNNAMED_ROOT = "Model"


class Origin(NamedTuple):
    scope: str
    location: FileLineColLoc | None = None


class Reuse(NamedTuple):
    """A call of a shared region. Its nodes have the scopes of the call that was `traced`."""

    traced: str
    called: str

    def moved(self, origin: Origin) -> Origin:
        is_inside = f"{origin.scope}/".startswith(f"{self.traced}/")
        return origin._replace(scope=self.called + origin.scope.removeprefix(self.traced) * is_inside)


class Origins:
    """Works out each distinct stack once, since a layer's nodes share theirs."""

    def __init__(self, graph: Json) -> None:
        stacks = (_modules(noted(node, "nn_module_stack")) for node in graph["nodes"].items())
        classes = (name for stack in stacks for path, name in stack if not path)
        self.root = Origin(root_scope(next(classes, _UNNAMED_ROOT)))
        self._scopes: dict[str, str] = {}
        self._locations: dict[str, FileLineColLoc | None] = {}

    def of(self, node: Json, outer: Origin) -> Origin:
        """What the node does not record is taken from `outer`, the branch or loop that it lies in."""
        stack, trace = noted(node, "nn_module_stack"), noted(node, "stack_trace")
        if stack not in self._scopes:
            self._scopes[stack] = self._scope(stack)
        if trace not in self._locations:
            self._locations[trace] = _location(trace)
        return Origin(self._scopes[stack] or outer.scope, self._locations[trace] or outer.location)

    def _scope(self, stack: str) -> str:
        modules = _modules(stack)
        scope, parent = self.root.scope, ""
        for path, class_name in modules:
            if path and path != parent:
                scope, parent = child_scope(scope, class_name, path.removeprefix(f"{parent}.")), path
        return scope if modules else ""


def noted(node: Json, key: str) -> str:
    return node["metadata"].get(key, "").of(str)


def _modules(stack: str) -> list[tuple[str, str]]:
    """The attribute path and class name of each module that was running, outermost first."""
    found: list[tuple[str, str]] = []
    for item in stack.split(";")[:_DEEPEST_SCOPE]:
        key = _FIELD.match(item)
        path, comma, class_name = item[key.end() if key else 0 :].rpartition(",")
        if comma and not item.startswith(_NO_STACK):
            found.append((_dotted(path), class_name.rpartition(".")[2]))
    return found


def _dotted(path: str) -> str:
    """Strict export can leave a path as Python: `L['self'].blocks[0]`."""
    path = _SUBSCRIPT.sub(r".\1", _ROOT_VARIABLE.sub("", path))
    return ".".join(step for step in path.split(".") if step and step != "_modules")


def frames_of(trace: str) -> list[Frame]:
    return [Frame(file, int(line), function, text) for file, line, function, text in _FRAME.findall(trace)]


def _location(trace: str) -> FileLineColLoc | None:
    own = own_frame(frames_of(trace), _TORCH_FILE.search)
    return own and source_line(own.file, own.line)
