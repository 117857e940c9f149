from dataclasses import dataclass

import numpy as np
from xdsl.passes import ModulePass

from torchdown import AtenBuilder, Scope, register_pass, rewrite


@register_pass
@dataclass(frozen=True)
class LowRank(ModulePass):
    """Replace each linear layer within these scopes by two thin ones."""

    name = "low-rank"
    needs = ("inline", "specialize", "functionalize")

    rank: int
    scopes: tuple[str, ...] = ("*",)

    def apply(self, ctx, op):
        rewrite(op, AtenBuilder(), {"aten.linear": self.factor})

    def factor(self, b, op):
        linear = b.match(op)
        if not Scope.of(op).is_within(*self.scopes) or (weight := linear.weight.array) is None:
            return None
        if self.rank * sum(weight.shape) >= weight.size:
            return None  # The pair would be no smaller.
        u, s, vt = np.linalg.svd(weight, full_matrices=False)
        down = b.weight(vt[: self.rank], f"{linear.weight.name}.down")
        up = b.weight(u[:, : self.rank] * s[: self.rank], f"{linear.weight.name}.up")
        return b.aten.linear(b.aten.linear(linear.input, down), up, linear.bias)
