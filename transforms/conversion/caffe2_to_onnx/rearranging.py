"""Operators that rearrange or pick elements."""

from ....dialects.onnx.builder import END, Size, Value, dim_of
from ....ir import sizes
from ....support.diagnostics import CompileError, invalid
from ....support.dtypes import DType
from ..aten_to_onnx.bridging import check
from ..aten_to_onnx.calling import OnnxBuilder
from ..aten_to_onnx.shape.splitting import split_with_sizes
from ..aten_to_onnx.shape.views import flatten
from .converter_table import Arguments, converts, indices, is_filled, within


def _elements(b: OnnxBuilder, x: Value) -> list[Size]:
    """The elements of a short tensor of integers."""
    vector = flatten(b, indices(b, x))
    if (known := vector.facts.elements) is None:
        raise CompileError(
            f"expected a few integers, whose number is known when converting, not {x.facts.info}"
        )
    return [b.known(b.Gather(vector, i)) for i in range(len(known))]


def _one_element(b: OnnxBuilder, x: Value) -> Size:
    return b.known(b.reshape(indices(b, x), []))


@converts("Reshape")
def reshape(b: OnnxBuilder, args: Arguments, x: Value, shape: Value | None = None) -> list[Value]:
    """As in ONNX, a 0 copies a dimension, but of no empty tensor. The second output is the old shape."""
    target = b.vector(args.integers("shape")) if shape is None else flatten(b, indices(b, shape))
    old = b.cast(b.Shape(x), DType.I64 if shape is None else shape.dtype)
    if 0 in (x.facts.shape or ()):
        return [b.reshape(x, b.Max(target, 0)), old]
    y, wanted = b.Reshape(x, target), target.facts.elements
    open_sizes = 2 if wanted is None else sum(not sizes.at_most(1, size) for size in wanted)
    if open_sizes > 1 and not is_filled(x.facts.shape):  # A single one can only come out as 0.
        agrees = b.Equal(b.ReduceSum(b.Shape(y) - b.Max(target, 0), keepdims=0), 0)
        message = "of an empty one, Caffe2 turns each 0 and -1 in the shape into 0"
        check(b, (b.Size(x) > 0) | agrees, "an input that is not empty", message)
    return [y, old]


@converts("ResizeLike")
def resize_like(b: OnnxBuilder, args: Arguments, x: Value, other: Value) -> Value:
    return b.refine_like(b.reshape(x, b.Shape(other)), other)


@converts("Flatten")
def to_matrix(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.Flatten(x, axis=args.integer("axis", 1))


@converts("FlattenToVec")
def to_vector(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return flatten(b, x)


@converts("PrependDim")
def prepend_dim(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    if (size := args.integer("dim_size")) < 1:
        raise invalid("its dim_size must be positive")
    return b.call("aten.unflatten.int", x, 0, [size, -1])


@converts("MergeDim")
def merge_dim(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return flatten(b, x, 0, 1)


@converts("Squeeze ExpandDims")
def change_rank(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    axes = sorted(set(args.integers("dims")))
    return b.squeeze(x, axes) if args.op_type == "Squeeze" else b.unsqueeze(x, axes)


@converts("Transpose")
def transpose(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    order = args.integers("axes", ()) or list(reversed(range(x.rank)))
    if sorted(order) != list(range(x.rank)):
        raise invalid(f"{order} is not an order of the dimensions of {x.facts.info}")
    return b.permute(x, order)


@converts("NCHW2NHWC NHWC2NCHW")
def change_order(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.move_axis(x, 1, -1) if args.op_type == "NCHW2NHWC" else b.move_axis(x, -1, 1)


@converts("Shape")
def shape_of(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    axes = args.integers("axes", ())
    return b.vector([b.size(x, axis) for axis in axes]) if axes else b.Shape(x)


@converts("Size")
def size_of(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    return b.Size(x)


def _joining_axis(args: Arguments) -> tuple[int, bool]:
    """The axis, and whether it is a new one. Caffe2 reads `add_axis` only together with `axis`."""
    if "axis" in args:
        return args.integer("axis"), args.flag("add_axis")
    args.ignore("add_axis")
    return 3 if args.channels_last else 1, False


@converts("Concat DepthConcat")
def concat(b: OnnxBuilder, args: Arguments, first: Value, *others: Value) -> list[Value]:
    axis, stacks = _joining_axis(args)
    axis = first.axis(axis, extra=stacks)
    parts = [b.unsqueeze(x, [axis] * stacks) for x in (first, *others)]
    return [b.concat(parts, axis), b.cast(b.vector([b.size(x, axis) for x in parts]), DType.I32)]


@converts("Split DepthSplit")
def split(b: OnnxBuilder, args: Arguments, x: Value, given: Value | None = None) -> list[Value]:
    (axis, unstacks), count = _joining_axis(args), args.output_count
    axis = x.axis(axis)
    lengths: list[Size] = [*args.integers("split", ())] if given is None else _elements(b, given)
    if unstacks and lengths in ([], [1] * len(lengths)):
        lengths = [1] * count
    elif not lengths and count:
        lengths = [b.size(x, axis) // count] * count
    if len(lengths) != count or not all(sizes.bounds(dim_of(each))[1] >= 0 for each in lengths):
        raise CompileError(f"needs one length that is not negative for each of its {count} outputs")
    parts = split_with_sizes(b, x, lengths, axis)
    assert not isinstance(parts, Value)
    return [b.squeeze(part, [axis] * unstacks) for part in parts]


def _bound(b: OnnxBuilder, index: Size) -> Size:
    """For Caffe2, -1 lies past the last element, and -2 at it."""
    if isinstance(index, int):
        return END if index == -1 else index + (index < 0)
    if sizes.at_most(0, dim_of(index)):
        return index
    return b.Where(b.Equal(index, -1), END, b.Where(index < 0, index + 1, index))


@converts("Slice")
def slice_(b: OnnxBuilder, args: Arguments, x: Value, *bounds: Value) -> Value:
    lists = [_elements(b, each) for each in bounds] or [args.integers("starts"), args.integers("ends")]
    args.ignore("starts", "ends")
    if len(lists) != 2 or not len(lists[0]) == len(lists[1]) == x.rank:
        raise CompileError(f"needs one start and one end for each dimension of {x.facts.info}")
    for axis, (start, end) in enumerate(zip(*lists)):
        x = b.slice(x, axis, _bound(b, start), _bound(b, end))
    return x


@converts("Tile")
def tile(
    b: OnnxBuilder, args: Arguments, x: Value, tiles: Value | None = None, axis: Value | None = None
) -> Value:
    count, dim = args.integer("tiles", 1), args.integer("axis", 0)
    count = count if tiles is None else _one_element(b, tiles)
    dim = dim if axis is None else dim_of(_one_element(b, axis))
    if not isinstance(dim, int):
        raise CompileError("its axis must be known when converting; freeze the input that gives it")
    return b.Tile(x, b.vector([count if each == x.axis(dim) else 1 for each in range(x.rank)]))


@converts("Expand")
def expand(b: OnnxBuilder, args: Arguments, x: Value, shape: Value) -> Value:
    """A size of -1 keeps that of the input, as 1 does."""
    return b.expand(x, [abs(size) if isinstance(size, int) else b.Abs(size) for size in _elements(b, shape)])


@converts("Gather BatchGather")
def gather(b: OnnxBuilder, args: Arguments, x: Value, positions: Value) -> Value:
    axis = x.axis(args.integer("axis", 0) if args.op_type == "Gather" else 1)
    args.flag("wrap_indices")  # ONNX always counts negative indices from the end.
    if args.flag("match_outer") and axis:
        raise CompileError("its argument 'match_outer' is not supported")
    positions = within(x, axis, positions)
    return b.Gather(x, positions if positions.dtype is DType.I32 else indices(b, positions), axis=axis)


@converts("OneHot")
def one_hot(b: OnnxBuilder, args: Arguments, positions: Value, count: Value) -> Value:
    column = b.unsqueeze(flatten(b, indices(b, positions)), [1])
    return b.cast(b.Equal(column, b.arange(b.maximum(_one_element(b, count), 0))), DType.F32)
