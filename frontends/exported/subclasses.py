"""torchao's weights are tensor subclasses. The graph computes only with the plain tensors inside them."""

from collections.abc import Iterator, Mapping

from ..saved import Tensor, Unsupported, Wrapper
from .document import Json

ACCESS = "export.access_subclass_inner_tensor"
UNWRAP = "call run_decompositions() on the exported program before saving it"


def inner_tensors(
    graph: Json, weights: Mapping[str, tuple[str, Tensor | Wrapper | Unsupported]]
) -> Iterator[tuple[str, tuple[str, Tensor | Wrapper | Unsupported]]]:
    """The values that the graph takes out of these weights. Each has a path and a payload, as they do."""
    known = dict(weights)
    for node in graph["nodes"].items():
        if node["target"].value != f"torch.ops.{ACCESS}.default":
            continue
        source, attribute = (each["arg"] for each in node["inputs"].items(2))
        path, outer = known.get(source["as_tensor"]["name"].of(str), ("", None))
        if isinstance(outer, Wrapper | Unsupported):
            name, label = (
                node["outputs"].items(1)[0]["as_tensor"]["name"].of(str),
                attribute["as_string"].of(str),
            )
            known[name] = (path, outer) if isinstance(outer, Unsupported) else _part(path, outer, label)
            yield name, known[name]


def _part(path: str, outer: Wrapper, label: str) -> tuple[str, Tensor | Wrapper | Unsupported]:
    """Another class may compute its attributes, or change them when it is loaded."""
    if not outer.class_name.startswith("torchao.") or label not in outer.parts:
        return path, outer
    return f"{path}.{label}", outer.parts[label]
