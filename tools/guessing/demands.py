"""The sizes that a lowered program's weights and operators ask of its inputs."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from xdsl.ir import Operation

from ...dialects import onnx
from ...ir import sizes
from ...ir.sizes import Dim, Expr, Shape
from ...ir.specs import Spec
from ...ir.types import TensorInfo, shape_of
from .candidates import Guess
from .trials import Trial

_BROADCASTING = ("Add", "Sub", "Mul", "Div", "Where", "And", "Or", "Max", "Min")
_AXES = {
    **dict.fromkeys(("LSTM", "GRU", "RNN"), (2, 2)),
    **dict.fromkeys(("ConvTranspose", "BatchNormalization", "InstanceNormalization"), (1, 0)),
    "LayerNormalization": (-1, -1),
}
"""Of the first operand and the second, the axes that must be equal."""
_LARGEST_SIDE = 1024


def demanded(trial: Trial) -> Iterator[Guess]:
    """The guess with those sizes, if there are any. An input of one element is first taken to be 0-d."""
    values: dict[str, Dim] = {}
    order = [name for spec in trial.guess for size in spec.shape for name in sizes.symbols(size)]
    for op in trial.lowered.walk() if trial.lowered else ():
        for pair in _equal_sizes(op):
            a, b = (_at(size, values) for size in pair)
            found = {name: x for name, x in _meeting(a, b, order).items() if name in order}
            values = {name: _at(size, found) for name, size in values.items()} | found
    if not values:
        return
    sized = tuple(_shaped(spec, tuple(_at(size, values) for size in spec.shape)) for spec in trial.guess)
    scalars = tuple(_shaped(spec, ()) if sizes.product(spec.shape) == 1 else spec for spec in sized)
    yield from [scalars] * (scalars != sized) + [sized]


def _shaped(spec: Spec, shape: Shape) -> Spec:
    return Spec(spec.name, TensorInfo(spec.info.dtype, shape)) if spec.info else spec


def _at(size: Dim, values: Mapping[str, Dim]) -> Dim:
    return sizes.evaluate(size.text, values) if values and isinstance(size, Expr) else size


def _meeting(a: Dim, b: Dim, order: list[str]) -> Mapping[str, Dim]:
    """Values that make two sizes equal. An image that is flattened is taken to be square."""
    a, b = (b, a) if isinstance(a, int) else (a, b)
    if not isinstance(a, Expr) or a == b:
        return {}
    if isinstance(b, int):
        names = {x for x in sizes.symbols(a) if b == 1 or not x.startswith("batch")} or sizes.symbols(a)
        tries = (dict.fromkeys(names, n) for n in (b, *range(1, _LARGEST_SIDE + 1)))
        return next((values for values in tries if _at(a, values) == b), dict[str, int]())
    if isinstance(b, Expr) and a.text in order and b.text in order:
        first, second = sorted((a.text, b.text), key=order.index)
        return {second: sizes.symbol(first)}
    return {}


def _equal_sizes(op: Operation) -> Iterator[tuple[Dim, Dim]]:
    shapes = [shape for operand in op.operands if (shape := shape_of(operand))]
    if not isinstance(op, onnx.OnnxOp) or not shapes:
        return
    if op.name == "onnx.If" or (op.name == "onnx.Reshape" and shape_of(op.result) in ((), (1,))):
        yield sizes.product(shape_of(op.operands[0]) or ()), 1
    if len(shapes) < 2:
        return
    kind, x, w = op.name.removeprefix("onnx."), shapes[0], shapes[1]
    if kind in _AXES:
        yield x[_AXES[kind][0]], w[_AXES[kind][1]]
    elif kind == "Conv":
        yield x[1], sizes.mul(w[1], op.get("group", 1))
    elif kind == "MatMul":
        yield x[-1], w[-2:][0]
    elif kind == "Gemm":
        yield x[1 - op.get("transA", 0)], w[op.get("transB", 0)]
    elif kind == "Concat":
        along = op.get("axis") % len(x)
        yield from (pair for y in shapes for axis, pair in enumerate(zip(x, y)) if axis != along)
    elif kind in _BROADCASTING:
        pairs = (pair for a, b in combinations(shapes, 2) for pair in zip(reversed(a), reversed(b)))
        yield from (pair for pair in pairs if 1 not in pair)
