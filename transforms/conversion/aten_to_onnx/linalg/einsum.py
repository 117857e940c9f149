"""Einstein summation. PyTorch broadcasts along any label and ONNX does not, so operands are made to agree."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import chain
from string import ascii_letters

from .....analysis.promotion import COMMON
from .....dialects.onnx.builder import Size, Value, dim_of
from .....ir import sizes
from .....support.diagnostics import CompileError, invalid
from .....support.dtypes import DType
from ....decompositions.families.einsum import Labels, parse_equation
from ..calling import OnnxBuilder
from ..lowering_table import lowers


def _broadcast(b: OnnxBuilder, m: Size, n: Size) -> Size:
    if sizes.same(dim_of(m), dim_of(n)) or dim_of(n) == 1:
        return m
    if isinstance(m, int) and isinstance(n, int) and m != 1:
        raise invalid(f"the sizes {m} and {n} share a subscript, but do not broadcast")
    if isinstance(m, int):
        return n if m == 1 else m
    return n if isinstance(n, int) else b.Where(b.Equal(m, 1), n, m)


def contract(b: OnnxBuilder, operands: Sequence[Value], inputs: Sequence[Labels], output: Labels) -> Value:
    """Multiply operands whose dimensions are labelled, and sum over the labels that `output` lacks."""
    if [x.rank for x in operands] != list(map(len, inputs)) or not set(output) <= set(chain(*inputs)):
        raise invalid(f"the dimensions to contract do not fit the operands {list(operands)}")
    seen: dict[Hashable, list[Size]] = {}
    own = [dict(zip(labels, b.sizes(x))) for x, labels in zip(operands, inputs)]
    for sized in own:
        for label, size in sized.items():
            seen.setdefault(label, []).append(size)
    common = {label: reduce(lambda m, n: _broadcast(b, m, n), found) for label, found in seen.items()}
    if len(common) > len(ascii_letters):
        raise CompileError(f"ONNX's Einsum cannot have more than {len(ascii_letters)} subscripts")
    letters = dict(zip(common, ascii_letters))
    uses = Counter(label for labels in (*inputs, output) for label in labels)

    agreeing: list[Value] = []
    terms: list[str] = []
    for x, labels, sized in zip(operands, inputs, own):
        stretched = [i for i, label in enumerate(labels) if x.shape[i] == 1 != dim_of(common[label])]
        kept = [label for i, label in enumerate(labels) if i not in stretched]
        x = b.squeeze(x, stretched)
        if any(sized[label] is not common[label] for label in kept):
            x = b.expand(x, [common[label] for label in kept])
        if x.dtype.is_float:  # As in PyTorch, `sum` takes the labels that occur once, and keeps their digits.
            lone = [i for i, label in enumerate(kept) if uses[label] == 1]
            x = b.call("aten.sum.dim_IntList", x, lone) if lone else x
            kept = [label for label in kept if uses[label] > 1]
        agreeing.append(x)
        terms.append("".join(letters[label] for label in kept))
    equation = f"{','.join(terms)}->{''.join(letters[label] for label in output)}"
    return b.refine(b.Einsum(*agreeing, equation=equation), tuple(dim_of(common[label]) for label in output))


@lowers("aten.einsum", promote=COMMON)
def einsum(b: OnnxBuilder, equation: str, tensors: list[Value], *, path: list[int] | None) -> Value:
    inputs, output = parse_equation(equation, [x.rank for x in tensors])
    owners = Counter(label for labels in inputs for label in set(labels) if label not in output)
    if 1 in owners.values() and not tensors[0].dtype.is_float and tensors[0].dtype is not DType.I64:
        # PyTorch sums over a label of one operand by `sum`, which widens integers.
        if len(tensors) > 1:
            raise CompileError(
                f"the result's dtype depends on sizes; convert the {tensors[0].dtype} operands to i64"
            )
        tensors = [b.cast(tensors[0], DType.I64)]
    return contract(b, tensors, inputs, output)
