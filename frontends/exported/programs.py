"""The programs of an archive that holds several, as `package_pt2` writes them."""

from ...ir import types
from ..archive import Archive
from ..methods import Method, Parameter
from . import names, records
from .arguments import Reference, decode, type_of
from .document import Json, info_of


def programs(archive: Archive) -> list[Method]:
    """Empty if there is only one, and so nothing to choose."""
    found = records.program_names(archive)
    return [_described(name, records.document(archive, name)) for name in found] if len(found) > 1 else []


def _described(name: str, document: Json) -> Method:
    module = document["graph_module"]
    graph, signature = module["graph"], module["signature"]

    def own(side: str) -> list[tuple[str, str]]:
        """The name and the type of each of the user's inputs or outputs."""
        pairs = zip(map(Json.choice, signature[f"{side}_specs"].items()), graph[f"{side}s"].items())
        return [_port(graph, x) for (kind, _), x in pairs if kind in (f"user_{side}", "constant_input")]

    inputs, results = own("input"), [type for _, type in own("output")]
    spelled = names.input_names(module, [placeholder for placeholder, _ in inputs])
    parameters = tuple(Parameter(each, type, None) for each, (_, type) in zip(spelled, inputs))
    result = results[0] if len(results) == 1 else f"({', '.join(results)})"
    return Method(name, parameters, result, name == records.DEFAULT_PROGRAM)


def _port(graph: Json, argument: Json) -> tuple[str, str]:
    leaf = decode(argument)
    name = leaf.name if isinstance(leaf, Reference) else ""
    if type_of(leaf) == types.TENSOR:
        return name, str(info_of(graph["tensor_values"][name]))
    return name, str(type_of(leaf)).removeprefix("!prim.")
