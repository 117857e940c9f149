"""The operators of a model, and whether each can be converted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation

from ...analysis.sharing import pure_form
from ...dialects import caffe2, onnx, prim
from ...dialects.aten import AtenOp
from ...ir.op import ConstantBase
from ...ir.scopes import module_path, scope_of, source_of
from ...support.diagnostics import Blocker
from ...transforms.conversion.aten_to_onnx.lowering_table import find_lowering
from ...transforms.torch.specialize.core.table import ON_QUANTIZED, ON_SPARSE, find_handler

SUPPORTED, NO_LOWERING, REFUSED = "supported", "no lowering", "refused"
NOT_NEEDED, UNKNOWN = "not needed", "unknown"

_STRUCTURE = ("func.", "builtin.", "prim.", "onnx.NoValue", "onnx.Yield", "caffe2.unset")


@dataclass
class Operator:
    """`has_rule` is None where only converting can tell. `spellings` are its names in a refusal."""

    name: str
    spellings: set[str]
    has_rule: bool | None
    places: list[tuple[str, str]] = field(default_factory=list[tuple[str, str]])

    def as_json(self, blockers: Sequence[Blocker], lowered: bool, converts: bool) -> dict[str, Any]:
        """`lowered` says that the pipeline has tried every op that remains once the specs are applied."""
        blocked = {(each.scope, each.source) for each in blockers if each.operator in self.spellings}
        places = [place for place in dict.fromkeys(self.places) if place in blocked]
        if self.has_rule is False:
            status = NOT_NEEDED if lowered and not places else NO_LOWERING
        else:
            status = REFUSED if places else SUPPORTED if self.has_rule or converts else UNKNOWN
        return {
            "name": self.name,
            "count": len(self.places),
            "status": status,
            "places": [
                {"module": module_path(scope), "scope": scope, "source": source or None}
                for scope, source in places or dict.fromkeys(self.places)
            ],
        }


def operators_of(main: FuncOp) -> list[Operator]:
    """The most frequent first."""
    found: dict[str, Operator] = {}
    for op in main.walk():
        if name := _name(op):
            if name not in found:
                found[name] = _describe(name, op)
            found[name].places.append((scope_of(op), source_of(op)))
    return sorted(found.values(), key=lambda each: (-len(each.places), each.name))


def _name(op: Operation) -> str:
    if isinstance(op, prim.CustomOp):
        return op.get("operator")
    if isinstance(op, caffe2.NetOp):
        return f"caffe2.{op.op_type}"
    if isinstance(op, onnx.CustomOp):
        return f"{op.get(onnx.DOMAIN) or 'onnx'}.{op.op_type}"
    is_structure = isinstance(op, ConstantBase) or op.name.startswith(_STRUCTURE) or op.next_op is None
    return op.name if isinstance(op, AtenOp) or not is_structure else ""


def _describe(name: str, op: Operation) -> Operator:
    if isinstance(op, caffe2.NetOp):
        from ...transforms.conversion.caffe2_to_onnx.nets import unknown_operators

        return Operator(name, {op.blocker("").operator}, bool(op.regions) or not unknown_operators(op))
    if not isinstance(op, (AtenOp, prim.CustomOp)):
        return Operator(name, {op.name}, True if isinstance(op, onnx.OnnxOp) else None)
    pure = pure_form(op.schema) if isinstance(op, AtenOp) and op.schema.written else None
    names = {name, pure.op_name} if pure else {name}
    has_rule = bool(find_handler(op) or find_handler(op, ON_QUANTIZED) or find_handler(op, ON_SPARSE)) or any(
        find_lowering(x) or find_lowering(x, complex=True) for x in names
    )
    return Operator(name, {op.name, *names, name.replace("::", ".")}, has_rule)
