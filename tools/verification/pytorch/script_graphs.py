"""The graph of a TorchScript method, as PyTorch holds it."""

import re
from collections.abc import Iterator
from typing import Any

from ..reference import Place
from .tensors import torch

_CALL = re.compile(r"([^.()]+)\([^()]*\)")
_NOT_MODULES = ("SELF", "UNKNOWN_INSTANCE")
_COMPUTING = ("prim::ListUnpack", "prim::If", "prim::Loop", "prim::ConstantChunk")
_WRITTEN, _ALIASING = re.compile(r"\(\w+!"), re.compile(r"\([a*][!) ]")

ENDLESS = "a while loop has not ended after 100000 trips"
_BOUND = f"def bound(trip: int):\n    assert trip < 100000, '{ENDLESS}'\n"
_WHILE = 2**63 - 1
"""The trip count of such a loop."""


def nodes_of(block: Any) -> Iterator[Any]:
    for node in block.nodes():
        for inner in node.blocks():
            yield from nodes_of(inner)
        yield node


def with_numbers(graph: Any) -> None:
    """A trace stores the number in `x * 0.5` as an f64 tensor, and only the optimiser turns it back."""
    torch._C._jit_pass_inline(graph)
    torch._C._jit_pass_canonicalize_graph_fuser_ops(graph)


def with_bounded_loops(graph: Any) -> None:
    """Generated inputs may keep a `while` going for ever, and not even a signal interrupts TorchScript."""
    for loop in [node for node in nodes_of(graph) if node.kind() == "prim::Loop"]:
        if loop.inputsAt(0).toIValue() == _WHILE:
            (body,) = loop.blocks()
            graph.setInsertPoint(body.returnNode())
            graph.insertGraph(torch.jit.CompilationUnit(_BOUND).bound.graph, [next(body.inputs())])


def keeps_state(graph: Any) -> bool:
    """Whether it sets an attribute, or writes to what may be an attribute or a constant."""
    return any(
        node.kind() == "prim::SetAttr" or (_WRITTEN.search(node.schema()) and _outlives(node.inputsAt(0)))
        for node in nodes_of(graph)
    )


def _outlives(value: Any) -> bool:
    node = value.node()
    while node.inputsSize() and node.kind() != "prim::GetAttr" and _ALIASING.search(node.schema()):
        node = node.inputsAt(0).node()
    return node.kind().startswith("prim::") and node.kind() not in ("prim::ListConstruct", "prim::Param")


def _place(node: Any) -> Place:
    return tuple(name for name in _CALL.findall(node.getModuleHierarchy()) if name not in _NOT_MODULES)


def with_probes(graph: Any) -> tuple[Any, list[tuple[Place, bool]]]:
    """A function that returns copies of the tensors that `graph` computes, each with the number of its site.

    A loaded module takes no hooks, so the recording is put into its graph.
    """
    tensor_type = torch._C.TensorType.get()
    computing = [x for x in nodes_of(graph) if x.kind() in _COMPUTING or not x.kind().startswith("prim::")]
    sites = [(node, value) for node in computing for value in node.outputs() if value.type() == tensor_type]
    described = [(_place(node), _leaves(value, _place(node))) for node, value in sites]

    def add(kind: str, operands: list[Any], type: Any) -> Any:
        return graph.insertNode(graph.create(kind, operands)).output().setType(type)

    graph.setInsertPoint(next(iter(graph.nodes()), graph.return_node()))
    logs = [
        add("prim::ListConstruct", [], each) for each in (torch.ListType.ofInts(), torch.ListType.ofTensors())
    ]
    none = graph.insertConstant(None)
    following = {
        node: after
        for block in (graph.block(), *(inner for node in nodes_of(graph) for inner in node.blocks()))
        for node, after in zip(block.nodes(), [*list(block.nodes())[1:], block.returnNode()])
    }
    for number, (node, value) in enumerate(sites):
        graph.setInsertPoint(following[node])
        entry = graph.insertConstant(number), add("aten::clone", [value, none], tensor_type)
        for log, item in zip(logs, entry):
            add("aten::append", [log, item], log.type())
    graph.setInsertPoint(graph.return_node())
    graph.eraseOutput(0)
    graph.registerOutput(add("prim::TupleConstruct", logs, torch.TupleType([log.type() for log in logs])))
    return torch._C._create_function_from_graph("probed", graph), described


def _leaves(value: Any, place: Place) -> bool:
    users = [use.user for use in value.uses()]
    return not users or any(user.kind().startswith("prim::") or _place(user) != place for user in users)
