"""Run recurrent layers on padded sequences with their lengths, which is the only form that ONNX has.

An RNN on pack(x, lengths) gives pack(RNN(x, lengths), lengths). So each packed tensor gets a padded twin,
readers use the twin where they can, and a packing that nothing reads any more is erased.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.passes import ModulePass

from ...analysis.typed import input_axis
from ...dialects import prim
from ...dialects.aten import AtenOp
from ...dialects.prim import items_of
from ...ir import types
from ...ir.rewriting import erase_unused, ops_below, rewrite
from ...ir.types import shape_of
from ..conversion.aten_to_onnx.aten_builder import AtenBuilder

_PACK = "aten._pack_padded_sequence"
_RNNS = ("gru", "lstm", "rnn_relu", "rnn_tanh")
_STEP_COUNTS = ("aten.size.int", "aten.sym_size.int", "aten.len.Tensor", "aten.numel")

# Ops that treat each row by itself, and that no padding can make fail.
_ELEMENTWISE = """abs add clamp clamp_max clamp_min clone contiguous cos detach div elu exp gelu
    hardsigmoid hardswish hardtanh leaky_relu log log_sigmoid maximum minimum mish mul neg pow relu relu6
    rsqrt rsub selu sigmoid silu sin softplus sqrt square sub tanh to"""
_ALONG_DIM = "cat glu log_softmax select slice softmax"


class _Packing(NamedTuple):
    """What one `batch_sizes` means. `steps` is the longest length."""

    lengths: SSAValue
    steps: SSAValue


class _Padded(NamedTuple):
    """A [steps, batch, ...] tensor. What it holds past each length is arbitrary unless it is `zeroed`."""

    tensor: SSAValue
    packing: _Packing
    zeroed: bool = False


def _unwrapped(number: SSAValue) -> SSAValue:
    """A trace passes a size around as a 0-d tensor."""
    op = number.owner
    if isinstance(op, AtenOp) and op.name in ("aten.Int.Tensor", "prim.NumToTensor.Scalar"):
        return _unwrapped(op.operands[0])
    return number


def _batch_size(b: AtenBuilder, at: Operation, lengths: SSAValue) -> SSAValue:
    """Read from an input if one has it, as `canonicalize-aten` would have it."""
    while not isinstance(at, FuncOp) and (outer := at.parent_op()):
        at = outer
    body, size = at.regions[0].block, (shape_of(lengths) or (None,))[0]
    place = None if lengths in body.args else input_axis(body, size)
    return b.call("aten.size.int", *(place or (lengths, 0)))


def _filled(b: AtenBuilder, x: SSAValue, rank: int, packing: _Packing, fill: SSAValue | int) -> SSAValue:
    times = b.call("aten.unsqueeze", b.call("aten.arange", packing.steps), 1)
    is_padding = b.call("aten.ge.Tensor", times, packing.lengths)
    for axis in range(2, rank):
        is_padding = b.call("aten.unsqueeze", is_padding, axis)
    return b.call("aten.masked_fill.Scalar", x, is_padding, fill)


class _Pusher:
    def __init__(self) -> None:
        self.packings: dict[SSAValue, _Packing] = {}  # By batch_sizes.
        self.twins: dict[SSAValue, _Padded] = {}  # By packed data.

    def visit(self, b: AtenBuilder, op: Operation) -> Sequence[SSAValue] | None:
        if not isinstance(op, AtenOp) or not op.operands:
            return None
        name = op.name.split(".")[1]
        if op.name == _PACK:
            return self.pack(b, op)
        if op.operands[0] in self.packings:
            return self.read_batch_sizes(b, op, self.packings[op.operands[0]])
        if op.name == "aten._pad_packed_sequence":
            return self.pad(b, op)
        if name in _RNNS and op.name.endswith(".data"):
            return self.rnn(b, op)
        if op.name == "aten.embedding":
            return self.embedding(b, op)
        return self.row_by_row(b, op, name)

    def pack(self, b: AtenBuilder, op: AtenOp) -> None:
        x, lengths, batch_first = op.operands
        if prim.constant_of(batch_first) is None:
            return
        packing = _Packing(lengths, b.call("aten.Int.Tensor", b.call("aten.max", lengths)))
        x = b.call("aten.transpose.int", x, 0, 1) if prim.constant_of(batch_first) else x
        self.packings[op.results[1]] = packing
        self.twins[op.results[0]] = _Padded(b.call("aten.slice.Tensor", x, 0, 0, packing.steps), packing)

    def read_batch_sizes(self, b: AtenBuilder, op: AtenOp, packing: _Packing) -> list[SSAValue] | None:
        """No sequence is empty, so its first element is the batch size. Its length is the number of steps."""
        if op.name in _STEP_COUNTS:
            return [packing.steps]
        if op.name == "aten.select.int" and prim.constant_of(op.operands[2]) == 0:
            return [b.call("prim.NumToTensor.Scalar", _batch_size(b, op, packing.lengths))]
        return None

    def twin_for(self, op: AtenOp) -> _Padded | None:
        """The twin of an op's `data`, if its `batch_sizes` describes the same packing."""
        twin, packing = self.twins.get(op.operands[0]), self.packings.get(op.operands[1])
        return twin if twin and packing and twin.packing.lengths is packing.lengths else None

    def rnn(self, b: AtenBuilder, op: AtenOp) -> list[SSAValue] | None:
        if (twin := self.twin_for(op)) is None:
            return None
        lengths = twin.packing.lengths
        name = op.name.removesuffix("data") + "padded"
        output, *state = b.several(name, twin.tensor, lengths, *op.operands[2:])
        data = b.several(_PACK, output, lengths, False)[0]
        self.twins[data] = _Padded(output, twin.packing, zeroed=True)
        return [data, *state]

    def pad(self, b: AtenBuilder, op: AtenOp) -> list[SSAValue] | None:
        """Padding does not undo packing: it sets what lies past each length, and the number of steps."""
        twin, (batch_first, fill, total_length) = self.twin_for(op), op.operands[2:]
        if twin is None or prim.constant_of(batch_first) is None or (shape := shape_of(twin.tensor)) is None:
            return None
        x, (lengths, steps) = twin.tensor, twin.packing
        if _unwrapped(total_length) is not _unwrapped(steps) and prim.constant_of(total_length) != 0:
            missing = b.call("prim.max.int", b.call("aten.sub.int", total_length, steps), 0)
            x = b.call("aten.constant_pad_nd", x, [*[0] * (2 * len(shape) - 1), missing])
            steps = b.call("aten.add.int", steps, missing)
        if not twin.zeroed or prim.constant_of(fill) != 0:
            x = _filled(b, x, len(shape), _Packing(lengths, steps), fill)
        return [b.call("aten.transpose.int", x, 0, 1) if prim.constant_of(batch_first) else x, lengths]

    def embedding(self, b: AtenBuilder, op: AtenOp) -> None:
        """The padding may hold indices that are out of range, so it is cleared first."""
        table, indices, *options = op.operands
        if (twin := self.twins.get(indices)) and (shape := shape_of(twin.tensor)):
            cleared = _filled(b, twin.tensor, len(shape), twin.packing, 0)
            self.twins[op.result] = _Padded(b.call(op.name, table, cleared, *options), twin.packing)

    def row_by_row(self, b: AtenBuilder, op: AtenOp, name: str) -> None:
        """Give the result a twin by doing the same on the operands' twins."""
        leaves = [leaf for operand in op.operands for leaf in items_of(operand)]
        twins = [self.twins[leaf] for leaf in leaves if leaf in self.twins]
        if not twins or any(twin.packing.lengths is not twins[0].packing.lengths for twin in twins):
            return
        if not self.keeps_rows_apart(op, name):
            return
        operands: list[Any] = []
        for argument, operand in zip(op.schema.arguments, op.operands):
            padded = [self.twins[leaf].tensor if leaf in self.twins else leaf for leaf in items_of(operand)]
            if argument.name == "dim" and prim.constant_of(operand) > 0:
                operands.append(prim.constant_of(operand) + 1)
            else:
                operands.append(padded if isinstance(operand.owner, prim.ListOp) else padded[0])
        self.twins[op.result] = _Padded(b.call(op.name, *operands), twins[0].packing)

    def keeps_rows_apart(self, op: AtenOp, name: str) -> bool:
        result = types.tensor_info(op.result.type) if len(op.results) == 1 else None
        if result is None or result.shape is None or not result.dtype.is_float:
            return False
        if name == "to" and op.operands[0] not in self.twins:  # It only takes the dtype of packed data.
            return False
        if name in _ELEMENTWISE.split() or (
            name == "dropout" and prim.constant_of(op.operand("train")) is False
        ):
            rank = len(result.shape)
            return all(self.broadcasts_by_row(x, rank) for x in op.operands if types.is_tensor(x.type))
        first = items_of(op.operands[0])
        rank = len(shape_of(first[0]) or ()) if first else 0
        if any(x not in self.twins for x in first) or any(x in self.twins for x in op.operands[1:]):
            return False
        if name in _ALONG_DIM.split() and "dim" in op.schema.positions:
            dim = prim.constant_of(op.operand("dim"))
            return isinstance(dim, int) and dim not in (0, -rank)
        if name == "layer_norm":
            return rank > len(prim.constant_of(op.operands[1]) or items_of(op.operands[1]))
        bias = op.operand("bias") if name == "linear" else None
        return name == "linear" and rank > 1 and (bias is None or len(shape_of(bias) or ()) < 2)

    def broadcasts_by_row(self, operand: SSAValue, rank: int) -> bool:
        if (shape := shape_of(operand)) is None:
            return False
        return len(shape) == rank if operand in self.twins else len(shape) < rank or shape[0] == 1


@dataclass(frozen=True)
class PushPackingPastRnn(ModulePass):
    """Turn pack, RNN and pad into one RNN on padded input with lengths, such as `aten.gru.padded`.

    Ops that act on each row of the packed data move to the padded form too, and reads of `batch_sizes` are
    answered from the lengths. A packing with any other reader stays, for the general lowering to compute.
    """

    name = "push-packing-past-rnn"
    needs = ("inline", "specialize", "functionalize")

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        if any(each.name == _PACK for each in ops_below(op)):
            rewrite(op, AtenBuilder(), _Pusher().visit)
            erase_unused(op, lambda each: isinstance(each, (AtenOp, prim.ListOp, prim.ConstantOp)))
