"""What the samples cannot show."""

from collections.abc import Iterator, Sequence

import numpy as np
from xdsl.ir import Operation

from ...dialects import onnx, prim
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
    if any(elements.values()) and not any(numbers.values()):
        raise CompileError("every output is NaN on every sample; give other inputs with --data")
    for name, arrays in ((name, x) for name, x in numbers.items() if not name.endswith(".next")):
        if not arrays:
            yield f"'{name}' is {'NaN' if elements[name] else 'empty'} on every sample, and so shows little"
        elif sum(map(np.size, arrays)) > 1 and all((array == arrays[0][0]).all() for array in arrays):
            yield f"'{name}' is {arrays[0][0]} throughout on every sample, and so shows little"
    if missed := list(_missed_regions(stage, outcomes)):
        place = f", the first in {scope}" if (scope := scope_of(missed[0])) else ""
        yield f"no sample enters {counted(len(missed), 'region')} of branches and loops{place}"


def _missed_regions(stage: Stage, outcomes: Sequence[Outcome]) -> Iterator[Operation]:
    """The owner of each that could have been entered, and does more than yield."""
    entered = {region for each in outcomes for region in each.course.entered}
    for op in stage.program.main.walk():
        is_reached = op.parent_region() in entered and op not in stage.program.plan.idle
        if is_reached and isinstance(op, (prim.IfOp, prim.LoopOp, onnx.IfOp, onnx.LoopOp)):
            yield from (
                op for x in op.regions if x not in entered and x.block.first_op is not x.block.last_op
            )
