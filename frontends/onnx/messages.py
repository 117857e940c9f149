"""Small things to ask of ONNX messages."""

from collections.abc import Iterator

from onnx import AttributeProto, GraphProto, NodeProto

from ...support.diagnostics import CompileError

STANDARD_DOMAINS = ("", "ai.onnx")


def damaged(reason: str) -> CompileError:
    return CompileError(f"this is not a valid ONNX model: {reason}")


def checked_text(text: object) -> str:
    """Protobuf gives bytes for a string that is not UTF-8."""
    if not isinstance(text, str):
        raise damaged(f"the name {text!r:.80} is not UTF-8")
    return text


def subgraphs(node: NodeProto) -> Iterator[tuple[str, GraphProto]]:
    for attribute in node.attribute:
        if attribute.type == AttributeProto.GRAPH and not attribute.ref_attr_name:
            yield attribute.name, attribute.g


def graphs_in(graph: GraphProto) -> list[GraphProto]:
    """The graph, and then those in its nodes, at any depth."""
    children = (child for node in graph.node for _, child in subgraphs(node))
    return [graph, *(each for child in children for each in graphs_in(child))]


def nodes_in(graph: GraphProto) -> Iterator[NodeProto]:
    return (node for each in graphs_in(graph) for node in each.node)


def notes_of(node: NodeProto) -> dict[str, str]:
    return {checked_text(entry.key): checked_text(entry.value) for entry in node.metadata_props}
