"""The lowerings that lowering_table.mlir plugs in."""

from itertools import count

from torchdown import lowers

NUMBERS = count(2)


@lowers("aten.relu")
def relu(b, x):
    return b.Max(x, 0)


@lowers("aten.tanh")
def numbered(b, x):
    return x + next(NUMBERS)


@lowers("my::scale")
def scale(b, x, offset=0.0, factor=1.0):
    return x * factor + offset


@lowers("my::halves")
def halves(b, x):
    return b.several("Split", 2, x, num_outputs=2)
