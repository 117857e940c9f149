"""The inputs to run a model on: given, recorded or generated, at sizes that the model accepts."""

import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from ..ir.equations import solve
from ..ir.sizes import Expr, Shape, evaluate, shape_text, symbol, symbols
from ..ir.tensors import Array
from ..support.diagnostics import CompileError
from ..support.dtypes import DType

_T = TypeVar("_T")

_FIRST_SIZES = (5, 8, 16, 32, 64, 128, 224, 256, 1024)
_ODD_SIZES = (*range(1, 16), 24, 28, 48, 96, 100, 384, 512)
"""For models whose assertions reject all of those."""
_LONG_SIZES = (65, 513)
"""For tables that a model rebuilds only when an input outgrows them."""
_MOST_ELEMENTS = 1 << 26


class Rejected(Exception):
    """The model cannot run on these inputs."""

    def __init__(self, cause: Exception | str) -> None:
        lines = [line for line in str(cause).splitlines() if line.strip()]
        super().__init__(lines[-1].strip() if lines else type(cause).__name__)


@dataclass(frozen=True)
class Port:
    """An input of the model. `name` is what a spec calls it. It may index a table of some `rows`."""

    name: str
    onnx_name: str
    dtype: DType
    shape: Shape
    has_default: bool
    rows: int | None

    def takes(self, shape: tuple[int, ...]) -> bool:
        fixed = (size == dim for dim, size in zip(self.shape, shape) if isinstance(dim, int))
        return len(shape) == len(self.shape) and all(fixed)


@dataclass(frozen=True, eq=False)
class Sample:
    label: str
    values: dict[str, Array]


def type_text(array: Array) -> str:
    return f"{array.dtype.name}[{','.join(map(str, array.shape))}]"


def agree_on_symbols(ports: Sequence[Port], values: Mapping[str, Array]) -> bool:
    """Whether the values fit their ports, with one size for each symbol, in formulas too."""
    given = [(port, values[port.name].shape) for port in ports if port.name in values]
    pairs = (pair for port, shape in given for pair in zip(port.shape, shape))
    return all(port.takes(shape) for port, shape in given) and solve(pairs) is not None


def read_arrays(path: Path) -> dict[str, Array]:
    try:
        with np.lib.npyio.NpzFile(path.open("rb"), own_fid=True) as file:
            return {name: np.asarray(file[name]) for name in file.files}
    except (ValueError, zipfile.BadZipFile, EOFError) as error:
        raise CompileError(f"cannot read {path} as an .npz file of numbers: {error}") from None


def read_sample(path: Path, ports: Sequence[Port]) -> Sample:
    return fit_sample(read_arrays(path), ports, str(path))


def fit_sample(arrays: Mapping[str, Array], ports: Sequence[Port], source: str) -> Sample:
    """Arrays are named like the inputs, or are in order, as `numpy.savez(file, x, y)` writes them."""
    by_name = {f"arr_{i}": port for i, port in enumerate(ports)} | {port.onnx_name: port for port in ports}
    values: dict[str, Array] = {}
    for name, array in arrays.items():
        if (port := by_name.get(name)) is None:
            known = ", ".join(port.onnx_name for port in ports)
            raise CompileError(f"{source} holds '{name}', but the inputs are: {known}")
        if not (port.takes(array.shape) and np.can_cast(array.dtype, port.dtype.numpy, "same_kind")):
            wanted = f"{port.dtype}{shape_text(port.shape)}"
            raise CompileError(f"'{name}' in {source} is {type_text(array)}, but the model takes {wanted}")
        if port.name in values:
            raise CompileError(f"{source} holds two arrays for '{port.onnx_name}', by name and by position")
        values[port.name] = array.astype(port.dtype.numpy)
        if port.dtype.is_integer and not np.array_equal(values[port.name], array):
            raise CompileError(f"'{name}' in {source} holds numbers that do not fit into {port.dtype}")
    if missing := [port.onnx_name for port in ports if port.name not in values and not port.has_default]:
        raise CompileError(f"{source} has no array for: {', '.join(missing)}")
    return Sample(f"inputs from {source}", values)


class Sampler(Generic[_T]):
    """Yields samples with what `run` returns for them, and passes over those that it rejects.

    `hints` are shapes that are known to work. `notes` says afterwards what could not be tried.
    """

    runner, size_flag = "PyTorch", "--input"
    """For messages: what `run` runs, and how the user gives sizes."""
    fillers: tuple[int, ...] = (1,)
    """For integers, if drawn ones are rejected. Ones are valid as lengths, masks and nearly all indices."""

    def __init__(
        self,
        ports: Sequence[Port],
        recorded: Mapping[str, Array],
        hints: Mapping[str, Shape],
        seed: int,
        run: Callable[[Sample], _T],
    ) -> None:
        self.ports = [port for port in ports if not port.has_default]
        self.recorded, self.run, self.random = recorded, run, np.random.default_rng(seed)
        self.notes: list[str] = []
        self.reason = ""
        self.base: dict[str, int] = {}
        self.shapes: dict[str, list[int | Expr]] = {}
        self.known: dict[str, int] = {}
        self.fixed: set[str] = set()
        """The sizes among those known that are not to be varied."""
        self.is_leading: dict[str, bool] = {}
        self.formulas: list[tuple[Expr, int]] = []
        for port in self.ports:
            self._learn(port, [hints.get(port.name), getattr(recorded.get(port.name), "shape", None)])
        solved = solve([*((symbol(name), size) for name, size in self.known.items()), *self.formulas])
        self.known |= {name: size for name, size in (solved or {}).items() if isinstance(size, int)}

    def _learn(self, port: Port, examples: list[Shape | None]) -> None:
        shape = self.shapes[port.name] = []
        for axis, dim in enumerate(port.shape):
            sizes = (each[axis] for each in examples if each is not None and len(each) == len(port.shape))
            size = next((each for each in sizes if isinstance(each, int)), None)
            # Unnamed sizes that look alike may well have to be equal.
            shape.append(
                dim := symbol(f"axis {axis}" + f" (was {size})" * bool(size)) if dim is None else dim
            )
            for name in sorted(symbols(dim)):
                self.is_leading[name] = self.is_leading.get(name, True) and axis == 0 < len(port.shape) - 1
                if size is not None and dim == symbol(name):
                    self.known.setdefault(name, size)
                elif size is not None and isinstance(dim, Expr):
                    self.formulas.append((dim, size))

    def __iter__(self) -> Iterator[tuple[Sample, _T]]:
        values = {port.name: self.recorded[port.name] for port in self.ports if self._is_recorded(port)}
        fits = all(self._shape(name, self.known) == value.shape for name, value in values.items())
        recorded = None
        if self.ports and len(values) == len(self.ports) and fits:
            recorded = self._attempt(Sample(_label("recorded", self.known), values))
            yield from filter(None, [recorded])
        for base in self._bases():
            if found := self.generated(base):
                yield found
                break
        else:
            if recorded is None:
                raise CompileError(
                    f"{self.runner} rejects all the inputs that were generated: {self.reason}\n"
                    f"give inputs with --data FILE.npz, or sizes that work with {self.size_flag}"
                )
            base = self.known
            self.notes.append(f"{self.runner} rejects generated inputs: {self.reason}")
        self.base = base
        for name, size in ((name, size) for name, size in base.items() if name not in self.fixed):
            larger, smaller = (size + 1, 2 * size + 1, 2 * size), (1, size - 1, size // 2)
            varied = False
            for sizes in ((*larger, 3 * size), (3,) if size == 1 else smaller):
                others = (base | {name: other} for other in dict.fromkeys(sizes) if 0 < other != size)
                if found := next(filter(None, map(self.generated, others)), None):
                    varied = True
                    yield found
            if not varied:
                why = f"{self.runner} rejects others: {self.reason}"
                self.notes.append(f"{name} was tried only at {size}; {why}")

    def longer(self, is_wanted: Callable[[], bool]) -> Iterator[tuple[Sample, _T]]:
        """After the usual samples: much larger sizes, but for batches, as long as they are wanted."""
        for long, name in product(_LONG_SIZES, self.base):
            if not self.is_leading[name] and long > 2 * self.base[name] + 1 and is_wanted():
                yield from filter(None, [self.generated(self.base | {name: long})])

    def redrawn(self, sample: Sample) -> Sample:
        """With other floats. Integers stay, since they are known to be valid."""
        floats = (port for port in self.ports if port.dtype.is_float)
        drawn = {port.name: self._values(port, sample.values[port.name].shape) for port in floats}
        return Sample(f"{sample.label}, drawn again", sample.values | drawn)

    def _is_recorded(self, port: Port) -> bool:
        value = self.recorded.get(port.name)
        return value is not None and value.dtype == port.dtype.numpy and port.takes(value.shape)

    def _bases(self) -> Iterator[dict[str, int]]:
        """First with sizes that differ, which shows mixed-up axes. Batches stay small as long as they can."""
        seen: list[dict[str, int]] = []
        for sizes, small_batches in product((_FIRST_SIZES, _ODD_SIZES), (True, False)):
            for size in sizes:
                base = {
                    name: self.known[name]
                    if self.known.get(name) or name in self.fixed
                    else (2 if leading and small_batches else size + index * (size == _FIRST_SIZES[0]))
                    for index, (name, leading) in enumerate(self.is_leading.items())
                }
                if base not in seen:
                    seen.append(base)
                    yield base

    def _shape(self, name: str, sizes: Mapping[str, int]) -> tuple[int, ...] | None:
        dims = [evaluate(str(dim), sizes) for dim in self.shapes[name]]
        numbers = tuple(dim for dim in dims if isinstance(dim, int) and dim >= 0)
        return numbers if len(numbers) == len(dims) else None

    def generated(self, sizes: dict[str, int]) -> tuple[Sample, _T] | None:
        """A sample of these sizes, if there is one that is accepted."""
        shapes = [shape for port in self.ports if (shape := self._shape(port.name, sizes)) is not None]
        too_large = sizes and any(np.prod(shape, dtype=float) > _MOST_ELEMENTS for shape in shapes)
        if too_large or len(shapes) < len(self.ports):
            return None
        has_integers = not all(port.dtype.is_float for port in self.ports)
        for filler in (None, *self.fillers * has_integers):
            values = {port.name: self._values(port, shape, filler) for port, shape in zip(self.ports, shapes)}
            if found := self._attempt(Sample(_label("generated", sizes), values)):
                return found
        return None

    def _values(self, port: Port, shape: tuple[int, ...], filler: int | None = None) -> Array:
        example = self.recorded.get(port.name, np.zeros(0)).reshape(-1)
        if port.dtype.is_float:
            values = self.random.standard_normal(shape)
            values = np.abs(values) if example.any() and example.min() >= 0 else values
        elif port.dtype.is_complex:
            values = self.random.standard_normal(shape) + 1j * self.random.standard_normal(shape)
        elif filler is not None:
            values = self.random.choice(example if example.size else [filler], shape)
        elif port.rows:
            values = self.random.integers(port.rows, size=shape)
        else:
            values = self.random.choice(example if len(np.unique(example)) > 1 else [0, 1, 1, 1], shape)
        return np.asarray(values).astype(port.dtype.numpy)

    def _attempt(self, sample: Sample) -> tuple[Sample, _T] | None:
        try:
            return sample, self.run(sample)
        except Rejected as error:
            self.reason = str(error)
            return None


def _label(kind: str, sizes: Mapping[str, int]) -> str:
    return ", ".join([f"{kind} inputs", *(f"{name}={size}" for name, size in sizes.items())])
