"""Alias makes two blobs share memory, so that a write to one shows in the other. This spells that out."""

from typing import TypeAlias

from xdsl.ir import Block

from ....dialects import caffe2
from ....dialects.caffe2 import NetOp, WhileOp
from ....ir.scopes import stamp
from .live_blobs import Liveness, ops_of, plain_ops

_Sharing: TypeAlias = dict[tuple[str, str], bool]
"""Each pair of blobs that may share memory, in both orders, and whether they surely are the same tensor."""

# In place, these leave the elements alone and change the shape of just the one blob.
_RESHAPING = frozenset(["Reshape", "Squeeze", "ExpandDims", "Flatten", "FlattenToVec", "ResizeLike"])


def follow_aliases(net: Block, outputs: list[str]) -> None:
    """After each in-place op on shared memory, make the other blobs aliases of its result."""
    ops = [plain for op in ops_of(net) for plain in plain_ops(op)]
    names = frozenset(name for op in ops if op.op_type == "Alias" for name in (*op.inputs, *op.outputs))
    if not names:
        return
    follower = _Follower(Liveness(net, outputs, names))
    follower.run(net, {})
    for op, pairs in follower.updates.items():
        assert op.parent is not None
        for source, alias in pairs:
            lists = {caffe2.INPUTS: [source], caffe2.OUTPUTS: [alias]}
            update = caffe2.op_class("Alias").make(**lists)
            stamp(update, op)
            op.parent.insert_op_after(update, op)


class _Follower:
    def __init__(self, liveness: Liveness) -> None:
        self.liveness = liveness
        self.updates: dict[NetOp, list[tuple[str, str]]] = {}

    def run(self, block: Block, sharing: _Sharing) -> _Sharing:
        for op in ops_of(block):
            if isinstance(op, WhileOp):
                before = None
                while sharing != before:
                    before = sharing
                    for inner in op.blocks:
                        sharing = _merged(sharing, self.run(inner, sharing))
            elif op.regions:
                ends = [self.run(inner, sharing) for inner in op.blocks]
                sharing = _merged(ends[0], [*ends, sharing][1])
            elif op.op_type == "Alias" and len(op.inputs) == len(op.outputs) == 1:
                sharing = _aliased(sharing, op.inputs[0], op.outputs[0])
            else:
                sharing = self._write(op, sharing)
        return sharing

    def _write(self, op: NetOp, sharing: _Sharing) -> _Sharing:
        sharing, self.updates[op] = dict(sharing), []
        for (name, other), same in list(sharing.items()):
            if name not in op.outputs:
                continue
            in_place = name in op.inputs and not isinstance(op, caffe2.CustomOp)
            if in_place and op.op_type in _RESHAPING:
                sharing[name, other] = sharing[other, name] = False
            elif other in self.liveness.after[op]:
                if not (in_place and same):
                    raise op.refusal(
                        f"writes '{name}', which an Alias may have made share memory with '{other}'; "
                        "whether that changes too depends on the run, so use Copy in place of Alias"
                    )
                self.updates[op].append((name, other))
        return sharing


def _aliased(sharing: _Sharing, source: str, alias: str) -> _Sharing:
    if source == alias:
        return sharing
    kept = {pair: same for pair, same in sharing.items() if alias not in pair}
    partners = {source: True} | {other: same for (name, other), same in kept.items() if name == source}
    return kept | {
        pair: same for other, same in partners.items() for pair in ((alias, other), (other, alias))
    }


def _merged(first: _Sharing, second: _Sharing) -> _Sharing:
    return {pair: first.get(pair, False) and second.get(pair, False) for pair in first | second}
