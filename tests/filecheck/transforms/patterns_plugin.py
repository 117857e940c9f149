"""The pass of patterns.mlir, written with public names only."""

from dataclasses import dataclass

from xdsl.passes import ModulePass

from torchdown import AtenBuilder, register_pass, rewrite


def fuse(b, op):
    if softmax := b.match(b.match(op).self, "aten.softmax", dim=-1, sole_use=True):
        return b.aten.log_softmax(softmax.self, softmax.dim)
    return None


PATTERNS = {
    "aten.log": fuse,
    "aten.tanh": lambda b, op: b.aten.round(b.match(op).result),
    "aten.sum": lambda b, op: b.aten.abs(b.match(op).result),
    "aten.sum.default": lambda b, op: None,
    "aten.sin": lambda b, op: 0.0,
    "aten.cos": lambda b, op: [op.operands[0], op.operands[0]],
}


@register_pass
@dataclass(frozen=True)
class Sample(ModulePass):
    name = "sample"

    def apply(self, ctx, op):
        rewrite(op, AtenBuilder(), PATTERNS)
