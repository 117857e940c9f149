import re
from collections.abc import Iterable
from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation
from xdsl.passes import ModulePass

from ...dialects import prim
from ...dialects.aten.schema import core_names, find_schema, op_names
from ...ir import program
from ...ir.rewriting import ops_below
from ...ir.scopes import is_within, scope_of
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
    `keep` stay, and so do those outside `scope`, a scope or an attribute path. It runs `functionalize` first.
    """

    name = "decompose"
    needs = ("inline", "specialize")

    ops: tuple[str, ...] = ()
    core: bool = False
    keep: tuple[str, ...] = ()
    scope: str = ""

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self._require_known_names(op)
        Functionalize().apply(ctx, op)
        RemoveDeadCode().apply(ctx, op)
        # What is yet to be removed must still be there to be found.
        kept = {*self.keep, *program.names(op, program.REMOVE_OPS)}

        def is_chosen(name: str) -> bool:
            spellings = _spellings(name)
            if not spellings.isdisjoint(kept):
                return False
            if not spellings.isdisjoint(self.ops) and find_decomposition(name):
                return True
            return (self.core or not self.ops) and _is_above_core(name)

        is_required = self.core or bool(self.ops)
        expand(op, TypeInference(), is_chosen, among=self._is_in_scope, is_required=lambda _: is_required)

    def _is_in_scope(self, op: Operation) -> bool:
        return not self.scope or is_within(scope_of(op), self.scope)

    def _require_known_names(self, module: ModuleOp) -> None:
        faults: list[str] = []
        if self.ops or self.keep:
            decomposed = _all_spellings(decomposed_names())
            present = map(prim.operator_name, ops_below(module))
            known = decomposed | _all_spellings([*op_names("aten"), *present])
            faults += [f"there is no operator {name}" for name in self.ops + self.keep if name not in known]
            faults += [f"{name} has no decomposition" for name in self.ops if name in known - decomposed]
        if not any(map(self._is_in_scope, ops_below(module))) and self.scope:
            faults.append(f"no op lies in {self.scope}")
        if faults:
            raise CompileError(*faults)


def _spellings(name: str) -> set[str]:
    """`layer_norm` also names the kernel `native_layer_norm` behind it, and so on."""
    return program.spellings(name) | program.spellings(_KERNEL.sub(r"aten.\1", name))


def _all_spellings(names: Iterable[str]) -> set[str]:
    return {spelling for name in names for spelling in _spellings(name)}


def _is_above_core(name: str) -> bool:
    """Core ATen says nothing of Python's numbers and lists."""
    schema = find_schema(name)
    return schema is None or (schema.is_on_tensors and name not in core_names())
