"""Converting a net in SSA form op by op, with its branches and loops."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias, TypeVar

from xdsl.ir import Block, Operation, SSAValue

from ....dialects import caffe2, onnx
from ....dialects.caffe2 import IfOp, NetOp, WhileOp
from ....dialects.onnx.builder import END, Facts, Value
from ....ir import sizes
from ....ir.op import yielded
from ....ir.scopes import stamp
from ....support.diagnostics import Blocker, BlockerKind, CompileError, blaming, invalid
from ....support.dtypes import DType
from ....support.signatures import takes
from ..aten_to_onnx.calling import OnnxBuilder
from . import elementwise, fills, layers, rearranging, reductions, windows  # noqa: F401  # pyright: ignore[reportUnusedImport]
from .converter_table import CONVERTERS, Arguments

_Op = TypeVar("_Op", bound=Operation)

# Arguments that choose how or where Caffe2 computes, or that matter only in training or to other operators.
_HINTS = frozenset(
    """
    algo consumed_inputs convolution_transform_strategy cudnn_exhaustive_search cudnn_state deterministic
    enable_tensor_core engine exhaustive_search float16_compute force_algo force_algo_fwd force_algo_dgrad
    force_algo_wgrad from_type grad_on_w grad_on_weights is_learnable is_test momentum net_pos no_bias
    num_batches order shared_buffer spatial use_cudnn ws_nbytes_limit
    """.split()  # noqa: SIM905
)
_UNKNOWN = (
    "is not an operator that torchdown can convert; if it only passes its input on, "
    "remove it with --remove-ops"
)


@dataclass(frozen=True)
class Failed:
    """A blob that could not be converted. Whatever reads it fails for the same reasons."""

    blockers: tuple[Blocker, ...] = ()


Blob: TypeAlias = Value | Failed | None
"""None is a blob that has no value."""


class StampingBuilder(OnnxBuilder):
    """Gives each op the scope of the Caffe2 op that is being converted."""

    origin: Operation | None = None

    def add(self, op: _Op) -> _Op:
        return super().add(self._stamped(op))

    def add_outermost(self, op: _Op) -> _Op:
        return super().add_outermost(self._stamped(op))

    def _stamped(self, op: _Op) -> _Op:
        if self.origin is not None:
            stamp(op, self.origin)
        return op


class NetConverter:
    """With `lazy`, an op that cannot be converted is a blocker only if something needs its result."""

    def __init__(self, b: StampingBuilder, lazy: bool) -> None:
        self.b, self.lazy = b, lazy
        self.blockers: list[Blocker] = []
        self.fillers: set[SSAValue] = set()

    def run(self, block: Block, arguments: Sequence[Blob]) -> list[Blob]:
        blobs: dict[SSAValue, Blob] = dict(zip(block.args, arguments))
        outer = self.b.origin
        for op in caffe2.operators(block, caffe2.SSA):
            self.b.origin = op
            try:
                with blaming(place=partial(op.blocker, "")):
                    results = self._convert(op, [blobs.get(operand) for operand in op.operands])
            except CompileError as error:
                found = error.at(*op.place).blockers
                self.blockers += () if self.lazy else found
                results = [Failed(tuple(dict.fromkeys(found)))] * len(op.results)
            blobs.update(zip(op.results, results))
        self.b.origin = outer
        return [blobs.get(value) for value in yielded(block)]

    def _convert(self, op: NetOp, inputs: list[Blob]) -> Sequence[Blob]:
        if isinstance(op, IfOp):
            return [None] * len(op.results) if inputs[0] is None else self._if(op, inputs)
        if isinstance(op, WhileOp):
            return self._while(op, inputs)
        if (converter := CONVERTERS.get(op.op_type)) is None:
            raise CompileError(_UNKNOWN, kind=BlockerKind.NO_LOWERING)
        if caffe2.ODD_ARGUMENTS in op.attributes:
            raise CompileError("has an argument that is given twice, or that holds tensors or several nets")
        if any(blob is None for blob in inputs):  # Caffe2 would fail here, so this path is never taken.
            return [None] * len(op.results)
        values, args = [present(blob) for blob in inputs], Arguments(op)
        if not takes(converter, 2 + len(values)):
            raise CompileError(f"cannot be converted with {len(values)} inputs")
        made = converter(self.b, args, *values)
        if unread := sorted(args.unread - _HINTS):
            raise CompileError(
                f"has arguments whose effect is not known: {', '.join(unread)}; "
                "if they have none, remove them from the net"
            )
        results: list[Blob] = [made] if isinstance(made, Value) else list(made)
        for number in range(len(results) + 1, len(op.results) + 1):
            name = "".join(op.outputs[number - 1 : number])
            results.append(Failed((op.blocker(f"its output number {number}, '{name}', is not supported"),)))
        return results

    def _condition(self, blob: Blob) -> Value:
        x = present(blob)
        if x.dtype is not DType.BOOL or any(sizes.differ(size, 1) for size in x.facts.shape or ()):
            raise invalid(f"its condition must be one bool, but is {x.facts.info}")
        return x

    def _if(self, op: IfOp, inputs: list[Blob]) -> Sequence[Blob]:
        b = self.b
        try:
            condition = self._condition(inputs[0])
        except CompileError:
            self._look_for_blockers(op, inputs[1:])
            raise
        if condition.item is not None:
            return self.run(op.blocks[0 if condition.item else 1], inputs[1:])
        blocks, sides = [Block(), Block()], list[list[Blob]]()
        for old, new in zip(op.blocks, blocks):
            with b.inside(new):
                sides.append(self.run(old, inputs[1:]))
        results = [_common(name, pair) for name, pair in zip(_names(op), zip(*sides))]
        kept = [index for index, result in enumerate(results) if isinstance(result, Value)]
        facts: list[list[Facts]] = []
        for block, side in zip(blocks, sides):
            with b.inside(block):
                values = [self._or_filler(side[index], present(results[index])) for index in kept]
                b.add(onnx.YieldOp.make([x.ssa for x in values]))
            facts.append([x.facts for x in values])
        if not kept:
            for block in blocks:
                block.drop_all_references()
            return results
        types = [first.join(second).type for first, second in zip(*facts)]
        for index, result in zip(kept, b.add(onnx.IfOp.make([condition.ssa], types, blocks)).results):
            results[index] = b.wrap(result)
        return results

    def _while(self, op: WhileOp, inputs: list[Blob]) -> Sequence[Blob]:
        """`cond_net` runs once before the Loop, and again at the end of each round."""
        b, (body, *test) = self.b, op.blocks
        first, captured = inputs[: len(op.results)], inputs[len(op.results) :]

        def tested(state: Sequence[Blob]) -> list[Blob]:
            return self.run(test[0], [*state, *captured]) if test else list(state)

        def one_round(state: Sequence[Blob]) -> list[Blob]:
            return tested(self.run(body, [*state, *captured]))

        results = tested(first)
        if results[0] is None:
            return [None] * len(results)
        try:
            self._condition(results[0])
        except CompileError:
            self._look_for_blockers(op, inputs)
            raise
        while any(blob is None for blob in results):  # Trial rounds tell the types of what the body sets.
            with b.inside(trial := Block()):
                later = one_round(results)
            trial.drop_all_references()
            found = {i: blob for i, blob in enumerate(later) if results[i] is None and blob is not None}
            if not found:
                break
            for index, blob in found.items():
                results[index] = self._or_filler(None, blob) if isinstance(blob, Value) else blob
        kept = [index for index, blob in enumerate(results) if isinstance(blob, Value)]

        def step(_: Value, *carried: Value) -> list[Value]:
            given = dict(zip(kept, carried))
            after = one_round([given.get(index, blob) for index, blob in enumerate(results)])
            for index in kept:
                present(_common(_names(op)[index], (given[index], after[index])))
            return [self._or_filler(after[index], given[index]) for index in kept]

        def goes_on(condition: Value, *_: Value) -> Value:
            return b.reshape(self._condition(condition), [])

        final = dict(zip(kept, b.loop(END, [present(results[index]) for index in kept], step, goes_on)))
        return [final.get(index, blob) for index, blob in enumerate(results)]

    def _look_for_blockers(self, op: NetOp, arguments: list[Blob]) -> None:
        for block in op.blocks:
            self.run(block, [Failed()] * len(arguments))

    def _or_filler(self, blob: Blob, like: Value) -> Value:
        """ONNX needs a value on every path. Caffe2 could not read this one, so any of the type will do."""
        if isinstance(blob, Value):
            return blob
        shape = [size if isinstance(size, int) else 0 for size in like.facts.shape or ()]
        filler = self.b.full(shape, 0, like.dtype)
        self.fillers.add(filler.ssa)
        return filler


def unknown_operators(net: Operation) -> list[Blocker]:
    plain = [op for op in net.walk() if isinstance(op, NetOp) and not op.regions]
    return [op.blocker(_UNKNOWN, BlockerKind.NO_LOWERING) for op in plain if op.op_type not in CONVERTERS]


def present(blob: Blob) -> Value:
    if isinstance(blob, Failed):
        raise CompileError(*blob.blockers)
    if blob is None:
        raise CompileError("reads a blob that nothing has written")
    return blob


def _names(op: NetOp) -> Sequence[str]:
    return op.outputs or [f"result {index}" for index in range(len(op.results))]


def _common(name: str, versions: Sequence[Blob]) -> Blob:
    """One of the values that a blob has on different paths. They must have one element type."""
    values = [blob for blob in versions if isinstance(blob, Value)]
    if len({x.dtype for x in values}) > 1:
        found = " or ".join(str(x.dtype) for x in values)
        raise CompileError(
            f"'{name}' is {found} depending on the path taken, and ONNX needs one type; add a Cast"
        )
    return next((blob for blob in versions if isinstance(blob, Failed)), values[0] if values else None)
