"""Einstein summation, as batched matrix products from left to right."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain
from string import ascii_letters
from typing import NamedTuple

from ....analysis.promotion import COMMON
from ....support.diagnostics import CompileError, invalid
from ...building.builder import TorchBuilder
from ...building.value import AtenSize, AtenValue
from ..pieces import (
    broadcast_sizes,
    expanded,
    product,
    require_any,
    total,
    viewed,
)
from ..table import decomposes

Labels = Sequence[Hashable]


def _labels(term: str, rank: int) -> list[str | int]:
    """A letter for each dimension, or for one under the ellipsis its negative place there."""
    before, ellipsis, after = term.partition("...")
    hidden = rank - len(before + after)
    if hidden < 0 or (hidden and not ellipsis) or not set(before + after) <= set(ascii_letters):
        raise invalid(f"the subscripts {term!r} do not fit a tensor of {rank} dimensions")
    return [*before, *range(-hidden, 0), *after]


def parse_equation(equation: str, ranks: Sequence[int]) -> tuple[list[Labels], Labels]:
    """The labels of each operand, and those of the result."""
    left, arrow, right = equation.replace(" ", "").partition("->")
    if len(terms := left.split(",")) != len(ranks):
        raise invalid(f"the equation {equation!r} does not have {len(ranks)} operands")
    inputs = [_labels(term, rank) for term, rank in zip(terms, ranks)]
    counts = Counter(label for labels in inputs for label in labels)
    if not arrow:
        right = "..." + "".join(sorted(x for x, n in counts.items() if isinstance(x, str) and n == 1))
    hidden = sum(isinstance(label, int) for label in counts) if "..." in right else 0
    output = _labels(right, len(right.replace("...", "")) + hidden)
    if not set(output) <= set(counts):
        raise invalid(f"the result of {equation!r} has a subscript that no operand has")
    return list(inputs), output


class _Labelled(NamedTuple):
    tensor: AtenValue
    labels: list[Hashable]

    def ordered(self, b: TorchBuilder, labels: Labels) -> AtenValue:
        order = [self.labels.index(label) for label in labels]
        return self.tensor if order == sorted(order) else b.aten.permute(self.tensor, order)

    def sizes(self, b: TorchBuilder, labels: Labels) -> list[AtenSize]:
        return [b.size(self.tensor, self.labels.index(label)) for label in labels]


def _simplified(b: TorchBuilder, x: AtenValue, labels: list[Hashable], needed: set[Hashable]) -> _Labelled:
    """With each label once, and only if it is needed."""
    for label, count in Counter(labels).items():
        for _ in range(count - 1):
            first, second, *_ = (axis for axis, each in enumerate(labels) if each == label)
            x = b.aten.diagonal(x, 0, first, second)
            labels = [*labels[:first], *labels[first + 1 : second], *labels[second + 1 :], label]
    summed = total(b, x, [axis for axis, label in enumerate(labels) if label not in needed])
    return _Labelled(summed, [label for label in labels if label in needed])


def _multiplied(b: TorchBuilder, x: _Labelled, y: _Labelled, needed: set[Hashable]) -> _Labelled:
    batch = [label for label in x.labels if label in y.labels and label in needed]
    summed = [label for label in x.labels if label in y.labels and label not in needed]
    rows, columns = ([each for each in z.labels if each not in batch + summed] for z in (x, y))
    outer, inner = (
        broadcast_sizes(b, [x.sizes(b, shared), y.sizes(b, shared)]) for shared in (batch, summed)
    )
    height, width = x.sizes(b, rows), y.sizes(b, columns)

    def stacked(z: AtenValue, *groups: list[AtenSize]) -> AtenValue:
        return viewed(b, expanded(b, z, [*chain(*groups)]), [*map(product, groups)])

    left = stacked(x.ordered(b, batch + rows + summed), outer, height, inner)
    right = stacked(y.ordered(b, batch + summed + columns), outer, inner, width)
    found = b.aten.bmm(left, right) if summed else left * right
    return _Labelled(viewed(b, found, [*outer, *height, *width]), batch + rows + columns)


@decomposes("aten.einsum", promote=COMMON)
def einsum(b: TorchBuilder, equation: str, tensors: list[AtenValue], *, path: list[int] | None) -> AtenValue:
    inputs, output = parse_equation(equation, [x.rank for x in tensors])
    operands = [
        _simplified(b, x, list(inputs[i]), {*chain(output, *inputs[:i], *inputs[i + 1 :])})
        for i, x in enumerate(tensors)
    ]
    found = operands[0]
    for i, operand in enumerate(operands[1:], 2):
        found = _multiplied(b, found, operand, {*chain(output, *inputs[i:])})
    return found.ordered(b, output)


def _contracted(
    b: TorchBuilder, operands: list[AtenValue], inputs: Sequence[Sequence[int]], output: Sequence[int]
) -> AtenValue:
    """`einsum` with numbers for labels."""
    if max(chain(*inputs), default=0) >= len(ascii_letters):
        raise CompileError(f"there cannot be more than {len(ascii_letters)} subscripts")
    *terms, result = ("".join(ascii_letters[label] for label in labels) for labels in (*inputs, output))
    return b.aten.einsum(f"{','.join(terms)}->{result}", operands)


@decomposes("aten.tensordot")
def tensordot(b: TorchBuilder, x: AtenValue, y: AtenValue, x_dims: list[int], y_dims: list[int]) -> AtenValue:
    x_labels, y_labels = list(range(x.rank)), list(range(x.rank, x.rank + y.rank))
    if x.rank and y.rank:
        for left, right in zip(x_dims, y_dims):
            y_labels[y.axis(right)] = x.axis(left)
    free = [label for label in x_labels + y_labels if (label in x_labels) != (label in y_labels)]
    return _contracted(b, [x, y], [x_labels, y_labels], free)


@decomposes("aten._trilinear")
def trilinear(
    b: TorchBuilder,
    i1: AtenValue,
    i2: AtenValue,
    i3: AtenValue,
    expand1: list[int],
    expand2: list[int],
    expand3: list[int],
    sumdim: list[int],
    unroll_dim: int,
) -> AtenValue:
    rank = i1.rank + len(expand1)

    def without(dims: list[int]) -> list[int]:
        return [axis for axis in range(rank) if axis not in dims and axis - rank not in dims]

    operands, inputs = [i1, i2, i3], [without(dims) for dims in (expand1, expand2, expand3)]
    result = _contracted(b, operands, inputs, without(sumdim))
    for axis in sorted({*without(sumdim), unroll_dim}):
        found = [b.size(x, labels.index(axis)) for x, labels in zip(operands, inputs) if axis in labels]
        for size in found[:-1]:
            ways = b.aten.ne(found[-1], 1), b.aten.eq(size, 1), b.aten.eq(size, found[-1])
            require_any(
                b, ways, "no broadcasting of a later operand", "PyTorch takes the sizes from the last"
            )
    return result
