"""Packed sequences in general. `push-packing-past-rnn` removes the need for these where it can.

Packed data is the rows of a padded [time, batch, ...] tensor that lie within their sequence's length,
in order. `batch_sizes` counts those rows for each step.
"""

from .....dialects.onnx.builder import Scalar, Size, Value, dim_of
from .....support.diagnostics import invalid
from .....support.dtypes import DType
from ..calling import OnnxBuilder
from ..lowering_table import lowers
from ..reductions.totals import count_true
from ..shape.padding import pad_axes


@lowers("aten._pack_padded_sequence")
def pack(b: OnnxBuilder, x: Value, lengths: Value, batch_first: bool) -> tuple[Value, Value]:
    if x.rank < 2 or lengths.rank != 1:
        raise invalid("expected a batch of sequences, and one length for each")
    lengths = b.cast(lengths, DType.I64)
    within = b.unsqueeze(b.arange(b.ReduceMax(lengths, keepdims=0)), [1]) < lengths
    places = b.Transpose(b.NonZero(within), perm=[1, 0])
    data = b.GatherND(b.move_axis(x, 0, 1) if batch_first else x, places)
    return b.refine(data, (None, *x.shape[2:])), count_true(b, within, 1)


@lowers("aten._pad_packed_sequence")
def unpack(
    b: OnnxBuilder, data: Value, batch_sizes: Value, batch_first: bool, fill: Scalar, total_length: Size
) -> tuple[Value, Value]:
    if isinstance(total_length, Value) or total_length > 0:
        missing = b.maximum(total_length - b.size(batch_sizes, 0), 0)
        batch_sizes = b.Pad(batch_sizes, [0, missing])
        if isinstance(total_length, int):
            batch_sizes = b.refine(batch_sizes, (total_length,))
    columns = b.arange(b.Gather(batch_sizes, 0))
    within = columns < b.unsqueeze(batch_sizes, [1])
    rows = b.unsqueeze(b.CumSum(batch_sizes, 0, exclusive=1), [1]) + columns
    filler = b.full([1, *b.sizes(data)[1:]], fill, data.dtype)
    padded = b.Gather(b.concat([data, filler], 0), b.Where(within, rows, -1))
    return b.move_axis(padded, 0, 1) if batch_first else padded, count_true(b, within, 0)


@lowers("aten.pad_sequence")
def pad_sequence(
    b: OnnxBuilder, sequences: list[Value] | Value, batch_first: bool, fill: Scalar, padding_side: str
) -> Value:
    def lengthen(x: Value, steps: Size) -> Value:
        missing = steps - b.size(x, 0)
        amounts = (missing, 0) if padding_side == "left" else (0, missing)
        return b.refine(pad_axes(b, x, {0: amounts}, fill), (dim_of(steps), *x.shape[1:]))

    if isinstance(sequences, Value):
        count = b.SequenceLength(sequences)

        def longer(i: Value, steps: Value) -> list[Value]:
            return [b.Max(steps, b.size(b.SequenceAt(sequences, i), 0))]

        [longest] = b.loop(count, [b.constant(0)], longer)

        def row(i: Value) -> list[Value]:
            return [lengthen(b.SequenceAt(sequences, i), longest)]

        [batch] = b.loop(count, [], row)
        return batch if batch_first else b.move_axis(batch, 0, 1)
    if not sequences:
        raise invalid("there must be at least one sequence")
    steps: Size = 0
    for x in sequences:
        steps = b.maximum(steps, b.size(x, 0))
    axis = 0 if batch_first else 1
    rows = [b.unsqueeze(lengthen(b.cast(x, sequences[0].dtype), steps), [axis]) for x in sequences]
    return b.concat(rows, axis)
