"""The outputs of one call beside PyTorch's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...ir.tensors import Array
from ...support.dtypes import DType
from ..samples import type_text
from ..tolerance import Difference, Tolerance
from .reference import flatten
from .succession import Call

Outputs = Mapping[str, Any]


class Row(NamedTuple):
    """One tensor. Without an `output`, the file does not have what PyTorch gives."""

    output: str
    label: str
    difference: Difference

    def __str__(self) -> str:
        return f"  {'ok' if self.difference.is_tolerable else 'WRONG':5} {self.label}: {self.difference.text}"


def wrong_outputs(rows: Sequence[Row]) -> list[str]:
    return [row.output for row in rows if not row.difference.is_tolerable]


@dataclass(frozen=True)
class Comparison:
    """`names` are those of all outputs, and `returned` has the ones that give back arguments and state."""

    names: Sequence[str]
    returned: Mapping[str, str]
    tolerance: Tolerance
    coarsest: Mapping[str, DType]

    def rows(self, outputs: Outputs, call: Call, dithered: Sequence[Outputs] = ()) -> list[Row]:
        """`dithered` are the outputs of runs that are as right as this one."""
        own = [name for name in self.names if name not in self.returned.values()]
        rows = self._rows("the outputs", own, [outputs, *dithered], call.results)
        for name, want in call.following.items():
            if (output := self.returned.get(name)) is None:
                text = f"PyTorch changes it, but there is no output {name}.next"
                rows.append(Row("", f"the argument {name}", Difference(math.inf, text)))
            else:
                rows += self._rows(output, [output], [outputs, *dithered], want)
        return rows

    def _tolerance(self, name: str) -> Tolerance:
        return replace(self.tolerance, by_way_of=self.coarsest.get(name))

    def _rows(self, label: str, names: list[str], runs: list[Outputs], want: list[Array]) -> list[Row]:
        got, *others = ([(name, x) for name in names for x in flatten(run[name])] for run in runs)
        if len(got) != len(want):
            return [
                Row("", label, Difference(math.inf, f"{len(got)} tensors, but PyTorch gives {len(want)}"))
            ]
        others = [each for each in others if len(each) == len(got)]
        return [
            Row(
                name,
                f"{name} {type_text(x)}",
                self._tolerance(name).compare(x, y, [run[i][1] for run in others]),
            )
            for i, ((name, x), y) in enumerate(zip(got, want))
        ]
