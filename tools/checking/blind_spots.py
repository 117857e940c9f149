"""What the samples cannot show."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...ir.rewriting import ops_below
from ...ir.scopes import scope_of
from ...ir.tensors import Array
from ...support.diagnostics import CompileError
from ..interpreter import Outcome
from .report import counted
from .stage import Stage


def blind_spots(stage: Stage, outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Refuses if the outcomes could not tell a right pass from a wrong one."""
    elements: dict[str, list[Array]] = {}
    for name, result in (pair for each in outcomes for call in each.outputs for pair in call.items()):
        arrays = result if isinstance(result, list) else [] if result is None else [result]
        elements.setdefault(name, []).extend(array.reshape(-1) for array in arrays if array.size)
    if not any(each.outputs for each in outcomes):
        raise CompileError(
            "the program rejects every sample:", *(x.failure.line for x in outcomes if x.failure)
        )
    numbers = {name: [x[x == x] for x in arrays if (x == x).any()] for name, arrays in elements.items()}
    if not any(numbers.values()):
        raise CompileError("every output is NaN or empty on every sample; give other inputs with --data")
    for name, arrays in numbers.items():
        if not arrays:
            yield f"'{name}' is NaN or empty on every sample, and so shows little"
        elif sum(map(np.size, arrays)) > 1 and all((array == arrays[0][0]).all() for array in arrays):
            yield f"'{name}' is {arrays[0][0]} throughout on every sample, and so shows little"
    entered = set[object]().union(*(each.course.entered for each in outcomes))
    missed = [
        op
        for op in ops_below(stage.program.main)
        if op.name.endswith(("if", "If", "loop", "Loop")) and op.parent_region() in entered
        if op not in stage.program.plan.idle
        if any(
            region not in entered and region.block.first_op is not region.block.last_op
            for region in op.regions
        )
    ]
    if missed:
        place = f", the first in {scope}" if (scope := scope_of(missed[0])) else ""
        yield f"no sample runs {counted(len(missed), 'side')} of branches and loops{place}"
