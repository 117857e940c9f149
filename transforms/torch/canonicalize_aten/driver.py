"""Runs the rules until none applies, and holds all of them to the conditions that they share."""

from typing import Any

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....dialects import prim
from ....dialects.aten import AtenOp
from ....dialects.aten.layouts import READING_LAYOUT, rule_of
from ....dialects.aten.layouts import Rule as Layout
from ....ir import gradients, program, types
from ....ir.rewriting import erase, is_unused, ops_below
from ....ir.scopes import blaming_op
from ....ir.traits import has_effect, written_operands
from ....support.diagnostics import CompileError
from ...building.matching import Match
from .arguments import tidied
from .rules import CHANGING_GRADIENTS, RULES, Rule, Speller

_DECIDED_BY_OPERANDS = (Layout.CONTIGUOUS, Layout.FOLLOWS, Layout.ELEMENTWISE)


def canonicalize(function: FuncOp) -> None:
    while _Sweep(function).leaves_work():
        pass
    program.update_signature(function)


class _Call(Match):
    """Serves all the rules for one op, which stays as it is until one of them applies."""

    def __getattr__(self, name: str) -> Any:
        value = super().__getattr__(name)
        if value.__class__ is not list:
            vars(self)[name] = value
        return value


class _Sweep:
    def __init__(self, function: FuncOp) -> None:
        self.b, self.has_changed = Speller(function), False
        self.ops = [op for op in ops_below(function) if isinstance(op, AtenOp)]
        self.written = {x: op for op in self.ops for x in written_operands(op)}
        """After `functionalize`, only norms in training write, and to tensors that nothing else sees."""
        self.shows_layouts = any(op.schema.base_name in READING_LAYOUT for op in self.ops)

    def leaves_work(self) -> bool:
        if any(map(has_effect, self.written.values())):
            return False
        with blaming_op(lambda: self.b.root):
            for op in self.ops:
                self._visit(op)
        return self.has_changed and self.b.was_hindered

    def _visit(self, op: AtenOp) -> None:
        """An op without a type is about to be refused, and keeps the name that the user knows."""
        b = self.b
        if op.parent is None or not op.results or op.result.type is types.TENSOR or b.is_plugged_in(op.name):
            return
        b.root = op
        if (operands := tidied(b, op)) is not None:
            before, op.operands = list(op.operands), operands
            b.insert_before(op)
            self._erase_unused(before)
        if op.name in RULES and op.result not in self.written:
            call = _Call(op, b.wrap)
            any(self._applies(each, call) for each in RULES[op.name])

    def _applies(self, rule: Rule, call: Match) -> bool:
        b, op = self.b, call.op
        try:
            value = rule(b, call)
        except CompileError:  # It has asked for a rank or a constant that is not known.
            value = None
        made = [] if value is None else [each for each in b.so_far() if isinstance(each, AtenOp)]
        if value is None or not self._is_allowed(op, value.ssa, made):
            b.discard()
            return False
        if made and made[-1] is value.ssa.owner:
            made[-1].attributes.update(op.attributes)
        if rule in CHANGING_GRADIENTS and isinstance(module := op.get_toplevel_object(), ModuleOp):
            gradients.note_loss(module, "canonicalize-aten")
        b.insert_before(op)
        op.result.replace_all_uses_with(value.ssa)
        before = list(op.operands)
        erase(op)
        self._erase_unused(before)
        self.has_changed = True
        for each in made:
            self._visit(each)
        return True

    def _is_allowed(self, op: AtenOp, value: SSAValue, made: list[AtenOp]) -> bool:
        if any(result.first_use for result in op.results[1:]):
            self.b.was_hindered = True
            return False
        if any(self.b.is_plugged_in(each.name) for each in made) or any(map(_has_complex, (op, *made))):
            return False
        if not self.shows_layouts or types.is_number(value.type):
            return True
        layout = rule_of(op.schema)
        is_kept = any(each.result is value and rule_of(each.schema) is layout for each in made)
        return is_kept and layout in _DECIDED_BY_OPERANDS

    def _erase_unused(self, values: list[SSAValue]) -> None:
        while values:
            op = values.pop().owner
            is_plain = isinstance(op, AtenOp | prim.ConstantOp | prim.ListOp)
            if is_plain and op.parent is not None and is_unused(op) and not has_effect(op):
                values += op.operands
                erase(op)


def _has_complex(op: Operation) -> bool:
    """Complex operands have lowerings of their own, for fewer operators."""
    return any((dtype := types.dtype_of(x)) and dtype.is_complex for x in (*op.operands, *op.results))
