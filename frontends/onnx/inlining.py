"""Inlines local functions, so that each node lies in the scope of the call that it came from."""

from onnx import FunctionProto, GraphProto, ModelProto, NodeProto, checker, helper, inliner

from ...dialects import onnx
from ...ir.scopes import root_scope
from .messages import checked_text, damaged, notes_of, subgraphs
from .scopes import recover_scope

_MARKS = "torchdown.inlining"
"""The domain of two nodes around each call. They stay, and so tell where its body went."""


def inlined(model: ModelProto) -> ModelProto:
    local = {(function.domain, function.name) for function in model.functions}
    for body in (model.graph, *model.functions):
        _mark_calls(body, local)
    try:
        model = inliner.inline_local_functions(model)
    except (checker.ValidationError, ValueError, RuntimeError) as error:  # What C++ exceptions become.
        raise damaged(f"its local functions cannot be inlined: {error}") from None
    for body in (model.graph, *model.functions):
        _resolve_marks(body, root_scope(checked_text(body.name)), [])
    return model


def _mark_calls(body: GraphProto | FunctionProto, local: set[tuple[str, str]]) -> None:
    for index, node in reversed(list(enumerate(body.node))):
        for _, graph in subgraphs(node):
            _mark_calls(graph, local)
        if (node.domain, node.op_type) in local:
            enter = NodeProto(
                op_type="Enter",
                domain=_MARKS,
                name=checked_text(node.name),
                metadata_props=node.metadata_props,
            )
            body.node.insert(index + 1, NodeProto(op_type="Leave", domain=_MARKS))
            body.node.insert(index, enter)


def _resolve_marks(body: GraphProto | FunctionProto, root: str, calls: list[str]) -> None:
    """`calls` has the scopes of those that are open."""
    for node in body.node:
        notes = notes_of(node)
        namespace = notes.get(onnx.SCOPE_KEY, "")
        scope = recover_scope(root, checked_text(node.name), namespace)
        if calls and not namespace.startswith(": "):  # torch.export's form starts at the model.
            _, slash, inner = scope.partition("/")
            scope = calls[-1] + slash + inner
            helper.set_metadata_props(node, notes | {onnx.SCOPE_KEY: scope})
        if node.domain == _MARKS:
            calls = [*calls, scope] if node.op_type == "Enter" else calls[:-1]
        for _, graph in subgraphs(node):
            _resolve_marks(graph, root, calls)
    for index in reversed([i for i, node in enumerate(body.node) if node.domain == _MARKS]):
        del body.node[index]
