from dataclasses import dataclass
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects import pdl
from xdsl.dialects.builtin import ModuleOp
from xdsl.interpreters.pdl import PDLRewritePattern
from xdsl.ir import Operation
from xdsl.parser import Parser
from xdsl.passes import ModulePass
from xdsl.pattern_rewriter import PatternRewriter, PatternRewriteWalker, RewritePattern
from xdsl.utils.exceptions import DiagnosticException, InterpretationError, ParseError

from ...dialects.aten.schema import overloads
from ...ir.inheritance import inheriting
from ...ir.rewriting import ops_below
from ...ir.scopes import blocker_at
from ...support.diagnostics import CompileError

_MOST_REWRITES_PER_OP = 50


@dataclass(frozen=True)
class ApplyPdl(ModulePass):
    """Apply the PDL patterns of a file, or else those that stand in the module, until none matches.

    Those of a higher benefit are tried first. Ops that a pattern has only matched stay, for `dce` to remove.
    """

    name = "apply-pdl"

    pdl_file: str | None = None

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        holder = op if self.pdl_file is None else _read(ctx, self.pdl_file)
        patterns = [each for each in holder.ops if isinstance(each, pdl.PatternOp)]
        if not patterns:
            raise CompileError(f"there is no pdl.pattern in {self.pdl_file or 'the IR; give a pdl-file'}")
        for pattern in patterns:
            _require_usable(ctx, pattern)
            pattern.detach()
        applier = _Patterns(ctx, ModuleOp([*patterns]), len(ops_below(op)) * _MOST_REWRITES_PER_OP)
        with inheriting(op):
            PatternRewriteWalker(applier).rewrite_module(op)
        if applier.refusal:
            raise applier.refusal


def _require_usable(ctx: Context, pattern: pdl.PatternOp) -> None:
    """xDSL would pass over these in silence, as patterns that never match."""
    for op in pattern.walk():
        if isinstance(op, pdl.RewriteOp) and op.name_ is not None:
            raise CompileError(blocker_at(op, f"there is no native rewrite {op.name_.data}; write it in PDL"))
        if isinstance(op, pdl.OperationOp) and op.opName and not ctx.get_optional_op(name := op.opName.data):
            names = [schema.op_name for schema in overloads(name.replace(".", "::", 1))]
            advice = f"; name one overload: {', '.join(names)}" if names else ""
            raise CompileError(blocker_at(op, f"there is no op {name}{advice}"))


def _read(ctx: Context, file: str) -> ModuleOp:
    try:
        module = Parser(ctx, Path(file).read_text("utf-8-sig"), file).parse_module()
        module.verify()
    except (ParseError, DiagnosticException, UnicodeDecodeError) as error:
        raise CompileError(f"cannot read the patterns in {file}: {error}") from None
    return module


class _Patterns(RewritePattern):
    """Keeps its refusal for later, since the walker would print the whole module into it."""

    def __init__(self, ctx: Context, holder: ModuleOp, most_rewrites: int) -> None:
        patterns = [each for each in holder.ops if isinstance(each, pdl.PatternOp)]
        self.patterns = [
            (each.sym_name.data if each.sym_name else "a pattern", PDLRewritePattern(end, ctx))
            for each in sorted(patterns, key=lambda each: -each.benefit.value.data)
            if isinstance(end := each.body.block.last_op, pdl.RewriteOp)
        ]
        self.rewrites_left = most_rewrites
        self.refusal: CompileError | None = None

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        for name, pattern in () if self.refusal else self.patterns:
            try:
                pattern.match_and_rewrite(op, rewriter)
            except (InterpretationError, AssertionError, ValueError) as error:
                # xDSL asserts where it lacks a feature, such as ranges of operands.
                reason = str(error).partition("\n")[0] or "xDSL does not support all of its PDL ops"
                self.refusal = CompileError(blocker_at(op, f"cannot apply {name}: {reason}"))
                return
            if rewriter.has_done_action:
                self.rewrites_left -= 1
                if not self.rewrites_left:
                    self.refusal = CompileError(
                        blocker_at(op, f"{name} matches again and again, without end")
                    )
                return
