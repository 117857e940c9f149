"""State that shares memory from one call to the next. ONNX passes it on as separate values."""

from collections.abc import Sequence

from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue

from ....analysis.aliases import Aliases
from ....analysis.places import Root
from ....dialects import prim
from ....ir import program
from ....ir.scopes import blocker_at
from ....support.diagnostics import Blocker


def writes_to_shared_state(
    main: FuncOp, aliases: Aliases, writes: Sequence[tuple[SSAValue, Operation]]
) -> list[Blocker]:
    """The writes that a later call would make to two attributes at once. `writes` has their targets."""
    inputs, outputs = program.ports(main)
    states = [name for name in program.names(main, "states") if name in inputs and f"{name}.next" in outputs]
    before = {name: aliases.memory_of(inputs[name]) for name in states}
    after = {name: aliases.memory_of(outputs[f"{name}.next"]) for name in states}
    reached: list[tuple[set[Root], Operation]] = [(aliases.memory_of(x), op) for x, op in writes if states]
    written: dict[str, Operation] = {}
    for memory, write in reached:  # What one call leaves in a written attribute, the next one writes.
        for name in states:
            if name not in written and not memory.isdisjoint(before[name]):
                written[name] = write
                reached.append((after[name], write))
    blockers: list[Blocker] = []
    for name, write in written.items():
        read = (other for other in states if other != name and inputs[other].first_use is not None)
        others = [other for other in read if not after[other].isdisjoint(after[name])]
        saved = (root.value.owner for root in after[name])
        others += sorted(op.get("name", "a constant") for op in saved if isinstance(op, prim.ConstantOp))
        if others:
            message = (
                f"a call may leave the attribute {name} in the same memory as {others[0]}, "
                "so that this write changes both in a later call; assign a clone()"
            )
            blockers.append(blocker_at(write, message))
    return blockers
