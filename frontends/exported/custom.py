"""Operators whose schemas are not known, also in the wrappers that make those that write functional."""

from collections.abc import Sequence
from itertools import dropwhile

from xdsl.ir import Attribute, SSAValue

from ...dialects import prim
from ...ir import program, types
from ...support.diagnostics import CompileError
from .arguments import NONE, Argument, Reference, decode, type_of
from .calls import POSITIONAL, target_name
from .document import Json, info_of
from .written import Graph, Writes

AUTO_FUNCTIONALIZED = ("higher_order.auto_functionalized", "higher_order.auto_functionalized_v2")

Bindings = list[tuple[Argument, SSAValue]]


def read_custom(graph: Graph, target: str, node: Json) -> Bindings:
    inputs, outputs = node["inputs"].items(), _present(node["outputs"].items())
    keywords = [each["name"].of(str) for each in dropwhile(_is_positional, inputs)]
    operands = [graph.value(each["arg"]) for each in inputs]
    op = _add(graph, target, operands, keywords, [_recorded_type(graph, x) for x in outputs])
    return list(zip(outputs, op.results))


def read_functionalized(graph: Graph, node: Json) -> Bindings:
    """The op gives its own results, and then a new value for each argument that it writes.

    The first version of the wrapper is just that. The second gives the tensors that those arguments view.
    """
    if not (inputs := node["inputs"].items()):
        raise node.damaged("names no operator")
    if (target := target_name(inputs[0]["arg"].choice()[1])).startswith("higher_order."):
        raise CompileError(f"{target} writes to an operand; save the program before run_decompositions()")
    writes = Writes(graph, {each["name"].of(str): each["arg"] for each in inputs[1:]})
    outputs = node["outputs"].items()
    if (count := len(outputs) - len(writes.bases)) < 0:
        raise node["outputs"].damaged("lacks a tensor that the operator writes")
    own, given = _present(outputs[:count]), {name: graph.value(x) for name, x in writes.others.items()}
    written = writes.operands()
    result_types = [*(_recorded_type(graph, x) for x in own), *writes.types()]
    op = _add(graph, target, [*given.values(), *written.values()], [*given, *written], result_types)
    program.put(op, prim.CustomOp.RENEWS, len(written))
    renewed = writes.bases_after(op.results[len(own) :])
    return [*zip(own, op.results), *zip(map(decode, outputs[count:]), renewed)]


def _add(
    graph: Graph, target: str, operands: list[SSAValue], keywords: list[str], result_types: list[Attribute]
) -> prim.CustomOp:
    op = graph.emit.add(prim.CustomOp.make(operands, result_types, operator=target.replace(".", "::", 1)))
    program.put(op, "keywords", keywords)
    return op


def _present(outputs: Sequence[Json]) -> list[Argument]:
    return [output for output in map(decode, outputs) if output != NONE]


def _recorded_type(graph: Graph, output: Argument) -> Attribute:
    """No pass can infer the result of an unknown operator. The symbols are not the user's, so they go."""
    if not isinstance(output, Reference) or output.name not in graph.json["tensor_values"]:
        return type_of(output)
    dtype, shape = info_of(graph.json["tensor_values"][output.name])
    return types.tensor_type(dtype, tuple(dim if isinstance(dim, int) else None for dim in shape or ()))


def _is_positional(given: Json) -> bool:
    """Early releases do not say, but a leading tensor has no default that the call could have skipped."""
    kind = given.get("kind").value
    return kind == POSITIONAL if kind else isinstance(decode(given["arg"]), Reference)
