import re
from dataclasses import dataclass
from functools import cache

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ...dialects import prim
from ...dialects.aten.schema import core_names, find_schema, op_names
from ...ir import gradients, program
from ...ir.rewriting import ops_below
from ...ir.scopes import Scope, is_within, scope_of
from ...support.diagnostics import CompileError
from ..conversion.aten_to_onnx.aten_types import TypeInference
from ..decompositions.expanding import expand
from ..decompositions.table import decomposed_names, find_decomposition
from .functionalize import Functionalize
from .remove_dead_code import RemoveDeadCode

_KERNEL = re.compile(r"^aten\._?(?:native_)?((?:log_)?softmax|(?:batch|group|layer)_norm)(?:_legit.*)?$")


@dataclass(frozen=True)
class Decompose(ModulePass):
    """Rewrite composite ops into simpler aten ops, or report all those for which that cannot be done.

    `ops` names them, as `linear`, `"aten.softmax.int"` or `"ns::op"`. With `core`, only PyTorch's Core ATen
    set is left of the ops on tensors. With neither, it goes as far toward that set as it can. The ops in
    `keep` stay, and so do those outside `scope`: scopes or attribute paths. It runs `functionalize` first.
    """

    name = "decompose"
    needs = ("inline", "specialize", "differentiate")

    ops: tuple[str, ...] = ()
    core: bool = False
    keep: tuple[str, ...] = ()
    scope: tuple[str, ...] = ()

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self._require_known_names(op)
        Functionalize().apply(ctx, op)
        RemoveDeadCode().apply(ctx, op)
        # What is yet to be removed must still be there to be found.
        kept = {*self.keep, *program.names(op, program.REMOVE_OPS)}

        @cache
        def is_chosen(name: str) -> bool:
            if not _spellings(name).isdisjoint(kept):
                return False
            if not _spellings(name).isdisjoint(self.ops):
                return _is_above_core(name) or find_decomposition(name) is not None
            return (self.core or not self.ops) and _is_above_core(name)

        is_required = self.core or bool(self.ops)
        if expand(op, TypeInference(), is_chosen, among=self._is_in_scope, is_required=lambda _: is_required):
            gradients.note_loss(op, self.name)  # The parts of an op may have other slopes at its kinks.

    def _is_in_scope(self, op: Operation) -> bool:
        return not self.scope or Scope.of(op).is_within(self.scope)

    def _require_known_names(self, module: ModuleOp) -> None:
        ops, faults = ops_below(module), list[str]()
        decomposed = decomposed_names() if self.ops or self.keep else []
        for name in self.ops + self.keep:
            if _is_among(name, decomposed):
                continue
            if not _is_among(name, [*op_names("aten"), *map(prim.operator_name, ops)]):
                faults.append(f"there is no operator {name}")
            elif name in self.ops:
                faults.append(f"{name} has no decomposition")
        scopes = set(map(scope_of, ops))
        faults += [f"no op lies in {x}" for x in self.scope if not any(is_within(each, x) for each in scopes)]
        if faults:
            raise CompileError(*faults)


@cache
def _spellings(name: str) -> frozenset[str]:
    """`layer_norm` also names the kernel `native_layer_norm` behind it, and so on."""
    return frozenset(program.spellings(name) | program.spellings(_KERNEL.sub(r"aten.\1", name)))


def _is_among(spelling: str, names: list[str]) -> bool:
    return any(spelling in _spellings(name) for name in names)


def _is_above_core(name: str) -> bool:
    """Core ATen says nothing of Python's numbers and lists."""
    schema = find_schema(name)
    return schema is None or (schema.is_on_tensors and name not in core_names())
