"""The generated inputs that a file is verified on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from ...ir.sizes import Shape
from ..samples import Port, Sample, Sampler
from .reference import Reference

_T = TypeVar("_T")


class Trials(Sampler[_T]):
    def __init__(
        self,
        reference: Reference,
        ports: Sequence[Port],
        hints: Mapping[str, Shape],
        seed: int,
        run: Callable[[Sample], _T],
    ) -> None:
        super().__init__(ports, reference.recorded, hints, seed, run)
        self.runner, self._tried = reference.name, list[dict[str, int]]()

    def generated(self, sizes: dict[str, int]) -> tuple[Sample, _T] | None:
        self._tried.append(sizes)
        return super().generated(sizes)

    def smallest(self, least: int) -> Iterator[tuple[Sample, _T]]:
        """After the usual samples: sizes of 1, which broadcast, and of 0. torch.export assumes neither.

        Each symbol goes by itself, then all at once, since some must be equal. Last, each is 0 while all
        others are 1, as when a decoder starts.
        """
        ones = dict.fromkeys(self.base, 1)
        wanted = [*(self.base | {name: 1} for name in self.base), ones]
        if least == 0:
            wanted += [*(self.base | {name: 0} for name in self.base), dict.fromkeys(self.base, 0)]
            wanted += [ones | {name: 0} for name in self.base]
        for sizes in wanted:
            if sizes not in self._tried and (found := self.generated(sizes)):
                yield found
