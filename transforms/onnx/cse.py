"""Common subexpression elimination."""

from collections.abc import Hashable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Block, Operation
from xdsl.passes import ModulePass
from xdsl.traits import Pure

from ...dialects import onnx
from ...dialects.onnx.matching import data_of, inherit_types, is_absent
from ...ir import program
from ...ir.literals import from_attribute
from ...ir.rewriting import replace
from ...ir.scopes import SCOPE
from ...ir.tensors import tensor_data
from ...ir.traits import Draws, is_unknown, trait_of

_LABELS = (SCOPE, onnx.NOTES)


@dataclass(frozen=True)
class OnnxCse(ModulePass):
    """Replace an onnx op by an equal one that runs before it, in its own graph or one around it.

    Unlike `cse`, it merges ops that differ in their scopes, notes, declared types or names of constants:
    the first op keeps its own. Ops that can be random, custom ops and ops with subgraphs are never merged.
    """

    name = "onnx-cse"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        merge_equal_ops(op)


def merge_equal_ops(module: ModuleOp) -> None:
    for function in program.functions(module):
        _merge_in(function.body.block, {})
        program.update_signature(function)


def _merge_in(block: Block, seen: dict[Hashable, Operation]) -> list[Hashable]:
    """Returns what it has added to `seen`."""
    own: list[Hashable] = []
    for op in [*iter(block.ops)]:
        for region in op.regions:
            for inner in region.blocks:
                # The subgraph of an unknown operator may be unable to see the values around it.
                visible = {} if isinstance(op, onnx.CustomOp) else seen
                for key in _merge_in(inner, visible):
                    del visible[key]
        if (key := _identity(op)) is None:
            continue
        first = seen.setdefault(key, op)
        if first is op:
            own.append(key)
            continue
        if "name" in op.attributes:
            first.attributes.setdefault("name", op.attributes["name"])
        replace(op, inherit_types(first.results, op))
    return own


def _identity(op: Operation) -> Hashable:
    """Equal for ops with equal results, and None for an op that is like no other."""
    if op.__class__ is onnx.ConstantOp:
        return data_of(op.results[0])
    if op.__class__ is onnx.NoValueOp:
        return op.name
    if op.name == "onnx.SequenceEmpty":  # Its type says what it is going to hold.
        return op.name, op.results[0].type
    if not isinstance(op, onnx.OnnxOp) or op.regions:
        return None
    if not trait_of(op, Pure) and (trait_of(op, Draws) or is_unknown(op)):
        return None
    attributes = [(name, _plain(value)) for name, value in op.attributes.items() if name not in _LABELS]
    results = tuple(map(is_absent, op.results)) if len(op.results) > 1 else ()
    return op.name, tuple(op.operands), frozenset(attributes), results


def _plain(attribute: Attribute) -> Hashable:
    """As text, since -0.0 equals 0.0."""
    value = from_attribute(attribute)
    return value if isinstance(value, (int, str)) else tensor_data(value) or repr(value)
