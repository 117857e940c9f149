"""The call that `with_effects` or `auto_functionalized` wraps, and the names that releases give targets."""

import re
from collections.abc import Sequence

from ...dialects.aten.schema import find_schema
from .document import Json

POSITIONAL = 1
_HIGHER_ORDER_OF_TORCH_2_4 = re.compile(r"^torch\._higher_order_ops\.\w+\.")


def target_name(target: Json) -> str:
    """`aten.add.Tensor`, `aten.relu` or `higher_order.cond`."""
    name = target.of(str).removeprefix("torch.ops.").removesuffix(".default")
    return _HIGHER_ORDER_OF_TORCH_2_4.sub("higher_order.", name) if name.startswith("torch.") else name


def without_token(node: Json) -> tuple[str, Json]:
    """The target and the node that `with_effects` stands for. Its token only keeps calls in their order."""
    if len(inputs := node["inputs"].items()) < 2:
        raise node.damaged("names no operator")
    target = target_name(inputs[1]["arg"].choice()[1])
    schema = find_schema(target)
    names: Sequence[str] = [each.name for each in schema.arguments] if schema else ()
    named = [
        each.value
        if each["name"].of(str)
        else {"name": names[at] if at < len(names) else "", "arg": each["arg"].value, "kind": POSITIONAL}
        for at, each in enumerate(inputs[2:])
    ]
    outputs = [each.value for each in node["outputs"].items()[1:]]
    return target, Json(
        {"inputs": named, "outputs": outputs, "metadata": node["metadata"].value}, node.key, node.holder
    )
