"""Small things to ask of ONNX messages."""

from collections.abc import Iterator

from google.protobuf.message import Message
from onnx import AttributeProto, FunctionProto, GraphProto, NodeProto

from ...support.diagnostics import CompileError

STANDARD_DOMAINS = ("", "ai.onnx")


def damaged(reason: str) -> CompileError:
    return CompileError(f"this is not a valid ONNX model: {reason}")


def checked_text(text: object) -> str:
    """Protobuf gives bytes for a string that is not UTF-8."""
    if not isinstance(text, str):
        raise damaged(f"the name {text!r:.80} is not UTF-8")
    return text


def message_text(message: Message) -> str:
    from google.protobuf import text_format

    return text_format.MessageToString(message, as_one_line=True)


def subgraphs(node: NodeProto) -> Iterator[tuple[str, GraphProto]]:
    for attribute in node.attribute:
        if attribute.type == AttributeProto.GRAPH and not attribute.ref_attr_name:
            yield attribute.name, attribute.g


def graphs_below(graph: GraphProto | FunctionProto) -> Iterator[GraphProto]:
    for node in graph.node:
        for _, subgraph in subgraphs(node):
            yield subgraph
            yield from graphs_below(subgraph)
