"""The inputs of a program in IR, and samples for them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from ...analysis.typed import Typed
from ...dialects.aten import AtenOp
from ...dialects.aten.layouts import Rule, rule_of
from ...ir import program, types
from ...ir.op import ConstantBase
from ...ir.tensors import Array
from ...support.closure import reachable
from ...support.diagnostics import CompileError
from ..samples import Port, Sample, Sampler, agree_on_symbols, fit_sample
from .domains import FALLING, RISING

_T = TypeVar("_T")
MOST_TRIPS = 10_000
_MIXED_TRIES, _LONG = 100, 41
_LARGEST_COUNT = 600
"""An integer may be a size."""
_RANGES = {
    "positive": ((0.05, 0.95), (1, 5)),
    "negative": ((-2, 0), (-3, 1)),
    "large": ((-20, 20), (0, 12)),
}
"""Of floats and of integers."""
_SMALL, _HALVES = 1e-3, (0, 0.5, -1.5, 1, -0.5, 2.5, -1, 1.5, 2, -2.5, -2)
_KEEPING_VALUES = ("onnx.Reshape", "onnx.Cast", "onnx.Identity", "onnx.Unsqueeze", "onnx.Mul")


@dataclass(frozen=True)
class Inputs:
    """What the user says of the inputs: sets of arrays by where they come from, or how to generate them."""

    given: Mapping[str, Mapping[str, Array]] = field(default_factory=dict[str, Mapping[str, Array]])
    sizes: Mapping[str, int] = field(default_factory=dict[str, int])
    seed: int = 0

    def __post_init__(self) -> None:
        if any(number.__class__ is not int or number < 0 for number in (self.seed, *self.sizes.values())):
            raise CompileError("the seed and the sizes are whole numbers from 0")
        if self.given and self.sizes:
            raise CompileError("sizes are for generated inputs, and given ones have their own")

    def samples(self, ports: Sequence[Port]) -> Iterator[Sample]:
        """The given ones."""
        for source, arrays in self.given.items():
            sample = fit_sample(arrays, ports, source)
            if not agree_on_symbols(ports, sample.values):
                raise CompileError(f"the arrays of {source} differ in sizes that the model has one name for")
            yield sample


def ports_of(module: ModuleOp) -> list[Port]:
    main = program.main_function(module)
    defaults, ports = program.pairs(main, "defaults"), list[Port]()
    for name, value in program.ports(main)[0].items():
        typed = Typed.of_type(value.type)
        if typed is None or typed.facts.shape is None or typed.facts.sequence:
            raise CompileError(
                f"the input '{name}' is a {value.type}, and only tensors of known rank can be fed"
            )
        ports.append(Port(name, name, typed.facts.dtype, typed.facts.shape, name in defaults, _rows(value)))
    return ports


def _rows(ids: SSAValue) -> int | None:
    """The length of the shortest embedding table that an input is looked up in."""
    shapes = (types.shape_of(op.operands[0]) for op in lookups(ids))
    return min((shape[0] for shape in shapes if shape and isinstance(shape[0], int)), default=None)


def lookups(ids: SSAValue) -> Iterator[Operation]:
    """The ops that take rows of their first operand by this input."""

    def same_values(value: SSAValue) -> Iterator[SSAValue]:
        for op in (use.operation for use in value.uses if use.index == 0):
            rule = rule_of(op.schema) if isinstance(op, AtenOp) else None
            if op.name in _KEEPING_VALUES or rule in (Rule.SAME, Rule.RESHAPE, Rule.PERMUTE, Rule.PART):
                yield from op.results

    for op in (use.operation for x in reachable([ids], same_values) for use in x.uses if use.index == 1):
        is_gather = op.name == "onnx.Gather" and not program.get(op, "axis")
        if op.name == "aten.embedding" or (is_gather and isinstance(op.operands[0].owner, ConstantBase)):
            yield op


class Generated(Sampler[_T]):
    runner, size_flag = "the program", "--size"
    fillers = (1, 0)

    def __init__(self, module: ModuleOp, inputs: Inputs, run: Callable[[Sample], _T]) -> None:
        super().__init__(ports_of(module), {}, {}, inputs.seed, run)
        if unknown := sorted(inputs.sizes.keys() - self.is_leading.keys()):
            names = ", ".join(self.is_leading) or "none"
            raise CompileError(f"the inputs have no size called {unknown[0]}; they have: {names}")
        self.known |= inputs.sizes
        self.fixed = set(inputs.sizes)

    def _bases(self) -> Iterator[dict[str, int]]:
        """No example says what works, and guards may want an odd height and an even width."""
        yield from super()._bases()
        for _ in range(_MIXED_TRIES if len(self.is_leading) - len(self.known) > 1 else 0):
            yield {name: self.known.get(name, int(self.random.integers(2, 17))) for name in self.is_leading}

    def _attempt(self, sample: Sample) -> tuple[Sample, _T] | None:
        found = super()._attempt(sample)
        if found or not (RISING in self.reason or FALLING in self.reason):
            return found
        step = 1 if RISING in self.reason else -1
        ordered = {name: np.sort(x)[..., ::step] if x.ndim else x for name, x in sample.values.items()}
        return super()._attempt(Sample(f"{sample.label}, sorted", ordered))

    def varied(self, sample: Sample) -> Iterator[tuple[Sample, _T]]:
        """Other ranges of values at the same sizes, for other branches, and for functions such as log."""
        floats = tuple(port for port in self.ports if port.dtype.is_float)
        is_text = any(port.rows for port in self.ports)  # Its other integers are masks.
        integers = tuple(port for port in self.ports if port.dtype.is_integer and not is_text)
        for label, (fractions, wholes) in _RANGES.items():
            for ports in filter(None, dict.fromkeys([floats + integers, floats])):
                values = dict(sample.values)
                for port in ports:
                    draw = self.random.uniform if port in floats else self.random.integers
                    drawn = draw(*(fractions if port in floats else wholes), size=values[port.name].shape)
                    values[port.name] = np.asarray(drawn).astype(port.dtype.numpy)
                if found := self._attempt(Sample(f"{sample.label}, {label}", values)):
                    yield found
                    break

    def special(self, sample: Sample) -> Iterator[tuple[Sample, _T]]:
        """Floats so small that an epsilon counts, and halves, which tell `>` from `>=` and ways to round."""
        floats = {port.name: sample.values[port.name] for port in self.ports if port.dtype.is_float}
        small = {name: x * _SMALL for name, x in floats.items()}
        halves = {name: self.random.permutation(np.resize(_HALVES, x.size)) for name, x in floats.items()}
        for label, drawn in {"small": small, "in halves": halves}.items() if floats else ():
            values = {name: np.asarray(drawn[name], x.dtype).reshape(x.shape) for name, x in floats.items()}
            yield from filter(
                None, [self._attempt(Sample(f"{sample.label}, {label}", sample.values | values))]
            )

    def long(self, also_batches: bool) -> Iterator[tuple[Sample, _T]]:
        """For windows and buckets of positions, which a few tokens do not fill, and for late trips."""
        short = (name for name, size in self.base.items() if size < _LONG // 2 and name not in self.fixed)
        if longer := {name: _LONG for name in short if also_batches or not self.is_leading[name]}:
            yield from filter(None, [self.generated(self.base | longer)])

    def filled(self, sample: Sample, value: float) -> tuple[Sample, _T] | None:
        """With this value in every input that can hold it."""
        ports = [
            port
            for port in self.ports
            if port.dtype.is_float or (abs(value) < _LARGEST_COUNT and not port.rows)
        ]
        with np.errstate(all="ignore"):
            full = {x.name: np.full(sample.values[x.name].shape, value).astype(x.dtype.numpy) for x in ports}
        return self._attempt(Sample(f"{sample.label}, all {value:g}", sample.values | full)) if full else None
