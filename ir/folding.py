"""How an op's rule reaches xDSL's `canonicalize`. The rule is a `Pattern`, so our passes can run it too."""

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter, RewritePattern
from xdsl.traits import ConstantLike, HasCanonicalizationPatternsTrait, HasFolder

from .op import yielded
from .rewriting import Emitter, Pattern, replacements
from .scopes import stamp


@dataclass(frozen=True)
class Simplifies(HasCanonicalizationPatternsTrait, RewritePattern):
    """What the rule creates gets the op's scope and location, which xDSL's own folding would lose."""

    rule: Pattern[Emitter]

    @classmethod
    def get_canonicalization_patterns(cls) -> tuple[RewritePattern, ...]:
        return ()

    def get_patterns(self, op: type[Operation]) -> tuple[RewritePattern, ...]:
        return (self,)

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter) -> None:
        emitter = Emitter()
        if (values := self.rule(emitter, op)) is not None:
            for new in (made := emitter.take()):
                stamp(new, op)
            rewriter.replace(op, made, replacements(values))


class Constant(ConstantLike, HasFolder):
    @classmethod
    def fold(cls, op: Operation) -> Sequence[Attribute]:
        return [op.attributes["value"]]


def of_same_types(values: Sequence[SSAValue], op: Operation) -> Sequence[SSAValue] | None:
    """`values`, if they can replace the op's results without changing what any type says."""
    return values if tuple(value.type for value in values) == op.result_types else None


def splice(b: Emitter, block: Block) -> Sequence[SSAValue]:
    """Emit the ops of a branch that is certain to be taken, and return what it yields."""
    for op in list(block.ops)[:-1]:
        op.detach()
        b.add(op)
    return yielded(block)
