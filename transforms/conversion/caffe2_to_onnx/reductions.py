"""Reductions over axes, and over runs of rows."""

from collections.abc import Sequence

import numpy as np

from ....dialects.onnx.builder import Value, dim_of
from ....ir import sizes
from ....support.diagnostics import invalid
from ..aten_to_onnx.calling import OnnxBuilder
from ..aten_to_onnx.indexing.scattering import index_reduce
from ..aten_to_onnx.nn.layers import trailing, widened
from ..aten_to_onnx.shape.padding import pad_axes
from ..aten_to_onnx.shape.repeating import owners
from ..aten_to_onnx.shape.views import flatten
from .converter_table import Arguments, converts, floats, indices, is_filled, require_dtype, within


def _reduce(b: OnnxBuilder, kind: str, x: Value, axes: Sequence[int], keep: bool = False) -> Value:
    """`kind` is Sum, Mean, Max, Min, L1 or L2."""
    x = floats(x) if kind in ("Mean", "L2") else x
    if not axes:
        return b.Abs(x) if kind in ("L1", "L2") else x
    return b.one(f"Reduce{kind}", x, sorted({x.axis(axis) for axis in axes}), keepdims=keep)


def _unless_empty(b: OnnxBuilder, x: Value, axes: Sequence[int], y: Value, otherwise: float) -> Value:
    """The extreme of no elements is infinite in ONNX, but not in Caffe2."""
    if is_filled(tuple(x.shape[x.axis(axis)] for axis in axes)):
        return y
    return b.Where(b.Equal(b.Size(x), 0), b.constant(otherwise, y.dtype), y)


@converts("ReduceSum ReduceMean ReduceMax ReduceMin ReduceL1 ReduceL2")
def reduce_axes(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    axes = args.integers("axes", ()) or range(x.rank)
    kind = args.op_type.removeprefix("Reduce")
    y = _reduce(b, kind, x, axes, args.flag("keepdims", True))
    if kind not in ("Max", "Min") or not x.dtype.is_float:
        return y
    largest = float(np.finfo(x.dtype.numpy).max)
    return _unless_empty(b, x, axes, y, largest if kind == "Min" else -largest)


@converts("ReduceFrontSum ReduceFrontMean ReduceFrontMax ReduceBackSum ReduceBackMean ReduceBackMax")
def reduce_end(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    if not 0 <= (count := args.integer("num_reduce_dim", 1)) <= x.rank:
        raise invalid(f"cannot reduce {count} dimensions of {x.facts.info}")
    args.ignore("num_reduce_dims")  # Caffe2 documents this name, but reads another.
    axes = range(count) if "Front" in args.op_type else range(x.rank - count, x.rank)
    kind = args.op_type.removeprefix("ReduceFront").removeprefix("ReduceBack")
    y = _reduce(b, kind, x, axes)
    return _unless_empty(b, x, axes, y, 0) if kind == "Max" else y


@converts("SumElements SumElementsInt SumSqrElements")
def sum_elements(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    terms = x * x if args.op_type == "SumSqrElements" else x
    total = b.ReduceSum(terms, keepdims=0)
    if args.op_type == "SumElementsInt" or not args.flag("average"):
        return total
    return floats(total) / b.cast(b.maximum(b.numel(x), 1), x.dtype)


@converts("LpNorm")
def lp_norm(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    """Despite its name, it takes no root."""
    if (power := args.integer("p", 2)) not in (1, 2):
        raise invalid("its argument 'p' must be 1 or 2")
    terms = flatten(b, b.Abs(x) if power == 1 else x * x)
    return _reduce(b, "Mean" if args.flag("average") else "Sum", terms, [0], keep=True)


@converts("RowwiseMax ColwiseMax")
def matrix_max(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    require_dtype(x, x.rank == 3, "three dimensions")
    return _reduce(b, "Max", x, [2 if args.op_type == "RowwiseMax" else 1])


@converts("ArgMax ArgMin")
def arg_extreme(b: OnnxBuilder, args: Arguments, x: Value) -> Value:
    axis = x.axis(args.integer("axis", -1))
    if x.shape[axis] == 0:
        raise invalid(f"dimension {axis} of {x.facts.info} has no element to pick")
    return b.one(args.op_type, x, axis=axis, keepdims=args.flag("keepdims", True))


@converts("TopK")
def top_k(b: OnnxBuilder, args: Arguments, x: Value, given: Value | None = None) -> list[Value]:
    """Where the axis turns out shorter than `k`, the values are padded with 0 and the positions with -1."""
    count = args.integer("k", None if given is None else -1)
    if count == -1 and given is not None:
        count = b.known(b.reshape(indices(b, given), []))
    if sizes.at_most(dim_of(count), 0):
        raise invalid("its k must be at least 1")
    axis = x.axis(args.integer("axis", -1))
    if sizes.at_most(sizes.add(x.shape[axis], 1), dim_of(count)):
        raise invalid(f"its k is {dim_of(count)}, more than dimension {axis} of {x.facts.info} holds")
    there = b.minimum(count, b.size(x, axis))
    values, *positions = b.several("TopK", 2, x, b.vector([there]), axis=axis)
    if args.output_count > 2:
        numbers = b.reshape(b.arange(b.numel(x)), b.Shape(x))
        positions.append(b.GatherElements(numbers, positions[0], axis=axis))
    shape = (*x.shape[:axis], dim_of(count), *x.shape[axis + 1 :])
    results = [
        b.refine(pad_axes(b, each, {axis: (0, count - there)}, 0 if each is values else -1), shape)
        for each in (values, *positions)
    ]
    return [*results[:2], *(flatten(b, each) for each in results[2:])]


def _reduce_runs(
    b: OnnxBuilder, args: Arguments, rows: Value, lengths: Value, weights: Value | None
) -> Value:
    """One row for each run of rows. An empty run gives zeros."""
    require_dtype(lengths, lengths.rank == 1 and lengths.dtype.is_integer, "lengths")
    require_dtype(rows, rows.rank > 0, "rows")
    if lengths.array is not None and sizes.differ(total := int(lengths.array.sum()), rows.shape[0]):
        raise invalid(f"its lengths add up to {total}, but it has {rows.shape[0]} rows")
    if weights is not None:
        rows *= trailing(b, flatten(b, weights), rows.rank - 1)
    kind = next((kind for name, kind in _RUN_KINDS.items() if args.op_type.endswith(name)), "sum")
    zeros = b.full([b.size(lengths, 0), *b.sizes(rows)[1:]], 0, rows.dtype)
    return index_reduce(b, zeros, 0, owners(b, lengths), rows, kind, include_self=kind == "sum")


_RUN_KINDS = {"Mean": "mean", "Max": "amax"}


@converts("LengthsSum LengthsMean LengthsMax")
def lengths_reduce(b: OnnxBuilder, args: Arguments, rows: Value, lengths: Value) -> Value:
    return _reduce_runs(b, args, rows, lengths, None)


@converts("LengthsWeightedSum")
def lengths_weighted(b: OnnxBuilder, args: Arguments, rows: Value, weights: Value, lengths: Value) -> Value:
    return _reduce_runs(b, args, rows, lengths, weights)


def _looked_up(b: OnnxBuilder, table: Value, positions: Value) -> Value:
    """A table of f16 gives rows of f32."""
    return widened(b, b.Gather(table, flatten(b, indices(b, within(table, 0, positions)))))


@converts("SparseLengthsSum SparseLengthsMean")
def sparse_lengths(b: OnnxBuilder, args: Arguments, table: Value, positions: Value, lengths: Value) -> Value:
    return _reduce_runs(b, args, _looked_up(b, table, positions), lengths, None)


@converts("SparseLengthsWeightedSum")
def sparse_lengths_weighted(
    b: OnnxBuilder, args: Arguments, table: Value, weights: Value, positions: Value, lengths: Value
) -> Value:
    return _reduce_runs(b, args, _looked_up(b, table, positions), lengths, weights)
