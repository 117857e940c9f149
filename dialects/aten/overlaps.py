"""What PyTorch's kernels do when the memory that they write overlaps itself, or memory that they read.

Most go through their elements in an order of their own, and read what they have already written.
A test holds these lists to PyTorch.
"""

from .layouts import Rule, rule_of
from .schema import Schema, named

IDEMPOTENT = named("""
    abs ceil clamp clamp_max clamp_min clip floor hardtanh relu relu6 round sign threshold trunc
""")
"""With no tensor but their target, these give the same if they are applied to an element twice."""
FILLS = named("fill zero")
PARTIAL_FILLS = {"aten.masked_fill": "value", "aten.index_fill": "value", "aten.index_put": "values"}
"""These assign that argument to some elements, and leave the others."""
MAY_OVERWRITE_FIRST_OPERAND = named("""
    addbmm addmm addmv addr baddbmm cumprod cumsum index_add index_copy index_fill index_put masked_scatter
    renorm scatter scatter_add scatter_reduce sort tril triu softmax log_softmax _softmax _log_softmax
""")
"""Besides the elementwise ones, these give their usual result if `out=` is their first operand."""


def is_elementwise(pure: Schema) -> bool:
    """Whether it reads one element of each operand and writes one, from low addresses to high ones."""
    return rule_of(pure) is Rule.ELEMENTWISE or pure.base_name in ("aten.copy", "aten.masked_fill")


def raises_on_repeats(pure: Schema) -> bool:
    """Whether it rejects a target with an expanded axis."""
    return is_elementwise(pure) and pure.base_name not in ("aten.masked_fill", "aten.threshold")
