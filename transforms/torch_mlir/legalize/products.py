"""Matrix products."""

from ...building.matching import Match
from ...building.value import AtenValue
from ...decompositions.pieces import product, with_rank
from .rules import Builder, Rules

rule = Rules()


@rule("matmul")
def matmul(b: Builder, call: Match) -> AtenValue | None:
    x, y = call.self, call.other
    if x.rank == 1:
        return b.aten.squeeze.dim(b.aten.unsqueeze(x, 0) @ y, -min(y.rank, 2))
    if y.rank == 1:
        return b.aten.squeeze.dim(x @ b.aten.unsqueeze(y, 1), -1)
    if not x.dtype.is_float:
        return b.aten.sum(b.aten.unsqueeze(x, -1) * b.aten.unsqueeze(y, -3), [-2])
    if y.rank == 2 and x.rank > 2:
        *batch, width = b.sizes(x)
        return b.aten.view(b.aten.view(x, [product(batch), width]) @ y, [*batch, b.size(y, 1)])
    return with_rank(b, x, y.rank) @ with_rank(b, y, x.rank) if x.rank != y.rank else None
