"""The gradient of a branch is a branch on the same condition, and that of a loop a loop that counts down."""

from collections.abc import Iterator, Mapping, Sequence

from xdsl.ir import Attribute, Block, Operation, SSAValue

from ...dialects import prim
from ...ir import types
from ...ir.op import yielded
from .activity import spread
from .adjoints import FLAGS, Adjoint, cleaned, flag_of, nothing
from .builder import GradientBuilder
from .ledger import Ledger, Sweep
from .replay import Replay, Tape, kept_from_branch, unrepeatable

_Adjoints = Mapping[SSAValue, Adjoint]


def _originals(block: Block) -> list[Operation]:
    return list(block.ops)[:-1]


def _arrived_at(ledger: Ledger, op: Operation) -> dict[SSAValue, Adjoint]:
    return {result: found for result in op.results if (found := ledger.get(result))}


def _swept(
    outer: Ledger, block: Block, replay: Replay, seeds: Sequence[tuple[SSAValue, Adjoint]], sweep: Sweep
) -> _Adjoints:
    ledger = Ledger(outer.b, outer.varied)
    spread(replay.ops, ledger.varied)
    with ledger.b.inside(block):
        for value, adjoint in seeds:
            ledger.add(replay[value], adjoint)
        sweep(ledger, replay.ops)
        return ledger.all()


def _from_outside(found: _Adjoints, block: Block) -> list[SSAValue]:
    return [value for value in found if not block.is_ancestor(value.owner)]


def _spelled(b: GradientBuilder, adjoint: Adjoint, has_flag: bool) -> list[SSAValue]:
    """A gradient as the operands that take it across the border of a region."""
    value = adjoint.value if adjoint.is_list else cleaned(b, adjoint)
    return [value, flag_of(b, adjoint)] if has_flag else [value]


def _types(has_flag: Mapping[SSAValue, bool]) -> Iterator[Attribute]:
    for value, is_flagged in has_flag.items():
        yield value.type
        if is_flagged:
            yield FLAGS if isinstance(value.type, types.ListType) else types.BOOL


def _gathered(values: Sequence[SSAValue], has_flag: Mapping[SSAValue, bool]) -> dict[SSAValue, Adjoint]:
    parts = iter(values)
    return {
        key: Adjoint(next(parts), next(parts) if is_flagged else None, types.is_tensor(key.type))
        for key, is_flagged in has_flag.items()
    }


def _is_doubtful(adjoint: Adjoint | None) -> bool:
    return adjoint is None or adjoint.arrived is not None


def through_branch(ledger: Ledger, op: prim.IfOp, sweep: Sweep) -> None:
    b, incoming = ledger.b, _arrived_at(ledger, op)
    blocks, sides = [Block(), Block()], list[_Adjoints]()
    for old, block in zip(op.blocks, blocks):
        replay = Replay(originals := _originals(old), block, {})
        seeds = [(x, incoming[result]) for result, x in zip(op.results, yielded(old)) if result in incoming]
        sides.append(_swept(ledger, block, replay, seeds, sweep))
        replay.finish(b, {x: kept_from_branch(b, op, x) for x in unrepeatable(originals)})
    reached = [x for side, block in zip(sides, blocks) for x in _from_outside(side, block)]
    has_flag = {x: any(_is_doubtful(side.get(x)) for side in sides) for x in reached}
    for side, block in zip(sides, blocks):
        with b.inside(block):
            parts = [_spelled(b, side.get(x) or nothing(b, x), flag) for x, flag in has_flag.items()]
            b.add(prim.YieldOp.make([each for part in parts for each in part]))
    results = b.add(prim.IfOp.make(op.operands, [*_types(has_flag)], blocks)).results
    for value, adjoint in _gathered(results, has_flag).items():
        ledger.add(value, adjoint)


def through_loop(ledger: Ledger, op: prim.LoopOp, sweep: Sweep) -> None:
    """It carries the gradients of what the loop carries, and sums for what the body reads from outside.

    Which those are shows only when the body has been swept, so that is repeated until no more are found.
    """
    b, (body,) = ledger.b, op.blocks
    originals, arguments = _originals(body), body.args
    starts, inside, ends = (
        dict[SSAValue, SSAValue](zip(op.results, x))
        for x in (op.operands[2:], arguments[1:], yielded(body)[1:])
    )
    has_flag = {result: _is_doubtful(adjoint) for result, adjoint in _arrived_at(ledger, op).items()}
    tape = Tape(b, op)
    last = b.on_ints("sub", tape.trips, 1)
    while True:
        block = Block(arg_types=[types.INT, *_types(has_flag)])
        with b.inside(block):
            trip = b.on_ints("sub", last, block.args[0])
            names: dict[SSAValue, SSAValue] = {x: tape.read(x, trip) for x in arguments[1:]}
            kept = {x: tape.read(x, trip) for x in unrepeatable(originals)}
        ledger.varied.update(new for old, new in names.items() if old in ledger.varied)
        replay = Replay(originals, block, names | {arguments[0]: trip})
        seeds = [(ends.get(key, key), x) for key, x in _gathered(block.args[1:], has_flag).items()]
        swept = _swept(ledger, block, replay, seeds, sweep)
        found = {result: swept[names[x]] for result, x in inside.items() if names[x] in swept}
        found |= {x: swept[x] for x in _from_outside(swept, block)}
        wider = {
            key: has_flag.get(key, _is_doubtful(ledger.get(key))) or _is_doubtful(found.get(key))
            for key in (*has_flag, *found)
        }
        if wider == has_flag:
            break
        has_flag = wider
        block.drop_all_references()
    first, following = list[SSAValue](), [b.constant(True)]
    for key, is_flagged in has_flag.items():
        first += _spelled(b, ledger.get(key) or nothing(b, key), is_flagged)
        with b.inside(block):
            following += _spelled(b, found.get(key) or nothing(b, replay[inside.get(key, key)]), is_flagged)
    with b.inside(block):
        b.add(prim.YieldOp.make(following))
    replay.finish(b, kept)
    loop = b.add(prim.LoopOp.make([tape.trips, following[0], *first], [*_types(has_flag)], [block]))
    totals = _gathered(loop.results, has_flag)
    ledger.gradients.update((key, total) for key, total in totals.items() if key not in starts)
    for result, start in starts.items():
        ledger.add(start, totals.get(result))
