"""The outputs of one call beside the model's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ...ir.tensors import Array
from ...support.dtypes import DType
from ..samples import type_text
from ..tolerance import Difference, Tolerance, misfit
from .runtime import flatten
from .succession import Call

Outputs = Mapping[str, Any]


class Row(NamedTuple):
    """One tensor. Without an `output`, the file does not have what the model gives."""

    output: str
    label: str
    difference: Difference
    pair: tuple[Array, Array] | None = None
    """What the file gives, and what is expected."""

    def excused(self, reason: str) -> "Row":
        if self.difference.is_tolerable:
            return self
        text = f"{self.difference.text}, since {reason}"
        return self._replace(difference=replace(self.difference, ratio=1, text=text))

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

    def rows(
        self, outputs: Outputs, call: Call, dithered: Sequence[Outputs] = (), twin: Call | None = None
    ) -> list[Row]:
        """`dithered` are as right as `outputs`, and `twin` is as right as `call`."""
        own, runs = [name for name in self.names if name not in self.returned.values()], [outputs, *dithered]
        rows = self._rows("the outputs", own, runs, call.results, twin.results if twin else [])
        for name, want in call.following.items():
            if (output := self.returned.get(name)) is None:
                text = f"{self.tolerance.truth} changes it, but there is no output {name}.next"
                rows.append(Row("", f"the argument {name}", misfit(text)))
            else:
                rows += self._rows(output, [output], runs, want, twin.following.get(name, []) if twin else [])
        return rows

    def _rows(
        self, label: str, names: list[str], runs: list[Outputs], want: list[Array], twin: list[Array]
    ) -> list[Row]:
        got, *dithered = ([(name, x) for name in names for x in flatten(run[name])] for run in runs)
        if len(got) != len(want):
            text = f"{len(got)} tensors, but {self.tolerance.truth} gives {len(want)}"
            return [Row("", label, misfit(text))]
        rows: list[Row] = []
        for i, ((name, x), y) in enumerate(zip(got, want)):
            others = [run[i][1] for run in dithered if len(run) == len(got)]
            tolerance = replace(self.tolerance, by_way_of=self.coarsest.get(name))
            if len(twin) == len(want) and tolerance.moves_as_far(twin[i], x, y):
                with np.errstate(all="ignore"):
                    others.append(x + (twin[i] - y))
            row = Row(name, f"{name} {type_text(x)}", self.tolerance.compare(x, y, others), (x, y))
            if tolerance.by_way_of and tolerance.compare(x, y, others).is_tolerable:
                row = row.excused(f"the model computes it by way of {tolerance.by_way_of}")
            rows.append(row)
        return rows
