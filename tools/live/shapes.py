"""The sizes at which a module is exported. torch.export reads no values, so the tensors are zeros."""

from collections.abc import Collection, Iterator, Mapping
from importlib import import_module
from itertools import combinations, count
from math import prod
from typing import Any, TypeAlias

from ...ir import equations, sizes
from ...ir.sizes import Dim, Expr
from ...ir.types import TensorInfo
from ...support.diagnostics import CompileError
from .structures import info_of, is_tensor, torch

sympy: Any = import_module("sympy")

Sizes: TypeAlias = dict[str, int]  # Of the symbols in the specs.
Formula: TypeAlias = Any  # A SymPy expression in those symbols, as PyTorch's own sizes are in its symbols.
Corner: TypeAlias = dict[Formula, int]  # Some symbols, each fixed to 0 or 1.

_MOST_SUMS = 2
_LARGE = 64  # An image of this size is still more than a pixel after five halvings.


class Shapes:
    """The inputs' shapes, from their specs where they have one. `given` has the sizes of the example.

    The `empty` inputs are the tensors of a cache that has none yet.
    """

    def __init__(
        self, examples: dict[str, Any], specs: Mapping[str, TensorInfo], empty: list[str], model: Any
    ) -> None:
        self._examples = examples
        self._device = next((weight.device for weight in model.parameters()), None)
        self._infos = {
            name: _fitted(name, specs.get(name), example)
            for name, example in examples.items()
            if example is None or is_tensor(example)
        }
        dims = [dim for info in self._infos.values() for dim in info.shape or () if isinstance(dim, Expr)]
        self._names = list(dict.fromkeys(name for dim in dims for name in sorted(sizes.symbols(dim))))
        self._lone = {dim.name for dim in dims}
        self._batches = {
            getattr(x.shape[0], "name", None) for x in self._infos.values() if x.shape and x.shape[1:]
        }
        pairs = [
            (dim, size)
            for name, info in self._infos.items()
            for dim, size in zip(info.shape or (), getattr(examples[name], "shape", ()))
            if isinstance(dim, Expr)
        ]
        solved = equations.solve(pairs) or {dim.name: size for dim, size in reversed(pairs) if dim.name}
        self.given: Sizes = {name: size for name, size in solved.items() if isinstance(size, int)}
        lengths = (dim for name in empty for dim in (self._infos[name].shape or ())[-2:-1])
        if self.given:
            self.given = {dim.name: 0 for dim in lengths if isinstance(dim, Expr) and dim.name} | self.given
        self.formulas: dict[str, list[Formula]] = {
            name: [self._formula(dim) for dim in info.shape or ()] for name, info in self._infos.items()
        }

    def _formula(self, dim: Dim) -> Formula:
        """A size that is no polynomial in symbols that stand alone somewhere counts as a symbol itself."""
        if not isinstance(dim, Expr):
            return sympy.Integer(dim)
        if sizes.symbols(dim) <= self._lone and not any(x.function for term in dim.terms for x in term):
            return sum(factor * prod(_symbol(x.text) for x in term) for term, factor in dim.terms.items())
        return _symbol(dim.text)

    def candidates(self) -> Iterator[Sizes]:
        """Sizes to export at, the likeliest first. None is 0 or 1, which models treat as special."""
        small = [name for name, size in self.given.items() if size < 2]
        usual = {name: size for name, size in self.given.items() if size >= 2}
        unused = (size for size in count(3) if size not in usual.values())
        apart = usual | {name: next(unused) for name in self._names if name not in usual}
        free = [name for name in self._names if name not in self.given and name not in self._batches]
        large, larger = (
            {x: (2 + i) * step // 2 for i, x in enumerate(free)} for step in (_LARGE, 4 * _LARGE)
        )
        # The model may need sizes to be related as they are in the example, though the specs do not say so.
        lengths = [name for name in self._names if name in self.given and name not in self._batches]
        found = [
            apart | {total: apart[a] + apart[b]}
            for total in reversed(lengths)
            for a, b in combinations((name for name in lengths if name != total), 2)
            if self.given[total] == self.given[a] + self.given[b] and {a, b} & {*small}
        ][:_MOST_SUMS]
        found += [apart, apart | large] if self.given else [apart | large, apart]
        found += [apart | dict.fromkeys(small + free, 2), apart | dict.fromkeys(free, _LARGE), apart | larger]
        return (each for index, each in enumerate(found) if each not in found[:index])

    def values(self, chosen: Sizes) -> dict[Formula, int]:
        """Of the symbols in `formulas`, as far as `chosen` settles them."""
        symbols = {x for shape in self.formulas.values() for formula in shape for x in formula.free_symbols}
        found = {symbol: sizes.evaluate(symbol.name, chosen) for symbol in symbols}
        return {symbol: size for symbol, size in found.items() if isinstance(size, int)}

    @torch.inference_mode(False)  # So that they count their writes.
    def zeros(self, values: Mapping[Formula, int]) -> dict[str, Any]:
        """Tensors that share nothing. torch.export would take one tensor in two places for a single input."""
        found = dict(self._examples)
        for name, shape in self.formulas.items():
            found[name] = torch.zeros(
                [int(formula.subs(values)) for formula in shape],
                dtype=getattr(torch, self._infos[name].dtype.long),
                device=getattr(found[name], "device", self._device),
                requires_grad=getattr(found[name], "requires_grad", False),
            )
        return found

    def smallest_examples(self, of_cache: Collection[str]) -> dict[str, Any]:
        """For a call with an empty cache, whose specs have those symbols. A mask of past+seq has no past."""
        chosen = {name: 0 if name in of_cache and name not in self._lone else 2 for name in self._names}
        return self.zeros(self.values(chosen | self.given))

    def examples(self) -> dict[str, Any]:
        """Copies of the user's, and zeros for those that only a spec tells of."""
        found = self.zeros(self.values(next(self.candidates()) | self.given))
        for name, example in self._examples.items():
            if is_tensor(example) and example.shape == found[name].shape:
                found[name] = example.detach().clone()
        return found


def _symbol(text: str) -> Formula:
    return sympy.Symbol(text, integer=True, nonnegative=True)


def _fitted(name: str, spec: TensorInfo | None, example: Any) -> TensorInfo:
    """The spec, with a symbol of its own for each size that it leaves open."""
    if example is not None and example.layout != torch.strided:
        raise CompileError(f"the input {name} is sparse; export the model with a dense one")
    if spec is None:
        return info_of(example)
    shape = spec.shape or ()
    if example is not None and (info_of(example).dtype is not spec.dtype or example.dim() != len(shape)):
        raise CompileError(
            f"the example of '{name}' is a {info_of(example)}, and does not fit the spec {spec}"
        )
    named = (sizes.symbol(f"{name}.size({axis})") if dim is None else dim for axis, dim in enumerate(shape))
    return TensorInfo(spec.dtype, tuple(named))
